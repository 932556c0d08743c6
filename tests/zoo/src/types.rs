//! The animals.

use std::collections::{BTreeMap, BTreeSet};

use arbitrary::{Arbitrary, Result, Unstructured};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

macro_rules! derived {
    ($($item:item)*) => {$(
        #[derive(Serialize, Deserialize, JsonSchema, Arbitrary)]
        $item
    )*};
}

derived! {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    #[serde(rename_all = "lowercase")]
    pub enum Colour {
        /// Like blood.
        Red,
        Green,
        Blue,
    }

    pub enum Twins { #[serde(rename = "mb")] Millibit, #[serde(rename = "MB")] Megabyte }

    pub struct Point { x: i16, y: Option<i16> }

    pub struct Meters(u16);

    pub struct Marker;

    pub struct Empty {}

    pub enum External { Unit, Newtype(u8), Tuple(u8, String), Struct { flag: bool }, Nothing {} }

    #[serde(tag = "kind")]
    pub enum Internal { Unit, Newtype(Point), Struct { count: u32, note: Option<String> }, Wrapped(Marker), Nested(Inner) }

    #[serde(tag = "inner")]
    pub enum Inner { One { one: u8 }, Two { two: String } }

    #[serde(tag = "t", content = "c")]
    pub enum Adjacent { Unit, Newtype(Colour), Tuple(u8, u8), Struct { flag: bool } }

    #[serde(untagged)]
    pub enum Untagged { Integer(u8), Text(String), List(Vec<u8>), Point(Point), Named { name: String } }

    #[serde(untagged)]
    pub enum Limit { Word(Colour), Count(u8) }

    #[serde(untagged)]
    pub enum Lists { Numbers(Vec<u8>), Texts(Vec<String>) }

    pub struct Flat { id: u8, #[serde(flatten)] point: Point, #[serde(flatten)] inner: Inner, #[serde(flatten)] side: Side }

    pub enum Side { Left(u8), Right(String) }

    #[serde(deny_unknown_fields)]
    pub struct Strict { #[serde(default)] count: u8, #[serde(rename = "any key")] odd: bool }

    pub struct Open {
        id: u8,
        #[serde(flatten)]
        #[arbitrary(with = |u: &mut Unstructured| Ok([("other".into(), u.arbitrary()?)].into()))]
        rest: BTreeMap<String, bool>,
    }

    pub struct Tree { name: String, #[serde(default)] kids: Vec<Tree>, next: Option<Box<Tree>> }

    #[serde(tag = "op")]
    pub enum Filter { Is { field: String }, Not { of: Box<Filter> }, And { all: Vec<Filter> }, Or { all: Vec<Filter> } }

    /// Its branches share a key, so serde may read each level twice.
    #[serde(untagged)]
    pub enum Overlap { Leaf(bool), Left { inner: Box<Overlap>, left: bool }, Right { inner: Box<Overlap>, right: bool } }

    pub struct Page<T> { items: Vec<T>, first: T }

    pub struct Namesakes { a: north::Item, b: south::Item }

    pub struct Constrained {
        #[schemars(range(min = 10, max = 20))]
        #[arbitrary(with = |u: &mut Unstructured| u.int_in_range(10..=20))]
        range: u64,
        #[schemars(range(min = 0.25, max = 0.5))]
        #[arbitrary(value = 0.375)]
        share: f32,
        #[schemars(length(min = 6, max = 8))]
        #[arbitrary(value = "季度报告草稿".into())]
        length: String,
        #[schemars(regex(pattern = r"^[A-Z]{2}-\d+$"), length(min = 7))]
        #[arbitrary(value = "AB-12345".into())]
        code: String,
        #[schemars(length(min = 3), inner(length(max = 1)))]
        #[arbitrary(value = ["x", "y", ""].map(String::from).into())]
        set: BTreeSet<String>,
        #[schemars(email)]
        #[arbitrary(value = "a@example.com".into())]
        email: String,
    }

    /// Limits that floats and simple regular expressions get wrong.
    pub struct Exacting {
        #[schemars(range(max = 9_007_199_254_740_992_u64))]
        #[arbitrary(with = |u: &mut Unstructured| u.int_in_range(0..=1 << 53))]
        huge: u64,
        #[schemars(extend("multipleOf" = 0.1, "exclusiveMinimum" = 0))]
        #[arbitrary(value = 0.3)]
        step: f64,
        #[schemars(regex(pattern = r"^(?=.*\d)(?=.*[A-Z])\w{8,}$"))]
        #[arbitrary(value = "Passw0rd".into())]
        ahead: String,
    }

    #[serde(tag = "via")]
    pub enum Route { Direct { label: String, address: std::net::SocketAddrV4 }, Never }

    pub struct Formats {
        #[arbitrary(with = |u: &mut Unstructured| u.arbitrary().map(uuid::Uuid::from_u128))]
        id: uuid::Uuid,
        #[arbitrary(value = "https://例え.jp/a|b?q[]=1".parse().unwrap())]
        url: url::Url,
        #[arbitrary(with = moment)]
        at: chrono::DateTime<chrono::Utc>,
        #[arbitrary(with = |u: &mut Unstructured| Ok(moment(u)?.naive_utc()))]
        local: chrono::NaiveDateTime,
        #[arbitrary(with = |u: &mut Unstructured| Ok(moment(u)?.date_naive()))]
        day: chrono::NaiveDate,
        ip: std::net::IpAddr,
    }

    pub struct Anything(#[arbitrary(with = |u: &mut Unstructured| crate::junk(u, 2))] Value);

    pub struct Float(#[arbitrary(with = |u: &mut Unstructured| Ok(f64::from(u.arbitrary::<i32>()?) / 7.0))] f64);

    pub struct Cursor {
        /// The last row seen.
        after: u8,
        /// Rows a page.
        step: Option<u8>,
    }

    pub struct Parity { even: Option<Even>, note: Option<String> }

    /// serde turns any error in a flattened `Option` into `None`.
    pub struct Query {
        live: Option<bool>,
        #[serde(flatten)]
        cursor: Option<Cursor>,
        #[serde(flatten)]
        #[arbitrary(with = |u: &mut Unstructured| u.arbitrary().map(Some))]
        parity: Option<Parity>,
        limit: Option<Limit>,
    }

    #[serde(tag = "by")]
    pub enum Lookup {
        Id { /** Its number. */ id: u8 },
        Name { /** Its start. */ name: String, /** Its colour. */ colour: Option<Colour> },
    }

    pub struct RootUnion { #[serde(flatten)] pub lookup: Lookup, #[serde(flatten)] pub cursor: Option<Cursor> }

    /// Its first variants check their own limits, so serde does get to the later ones.
    #[serde(untagged)]
    pub enum Reference {
        Id(#[arbitrary(with = |u: &mut Unstructured| u.arbitrary().map(uuid::Uuid::from_u128))] uuid::Uuid),
        Initial(char),
        Pair([u8; 2]),
        Named { name: u8 },
        Text(String),
        Path(Vec<u8>),
    }

    pub struct Brief { id: Option<u8> }

    pub struct Full { id: Option<u8>, force: bool }

    /// serde reads `Full` as `Brief`, and drops `force`.
    #[serde(untagged)]
    pub enum Shadowed { Brief { row: Brief }, Full { row: Full } }

    /// serde reads `[7]` as `One`.
    #[serde(untagged)]
    pub enum OneOrMany { One(Brief), Many(Vec<u8>) }

    /// serde reads any `n` as `Small`, which shows by serializing as at most 5.
    #[serde(untagged)]
    pub enum Size {
        Small { #[schemars(range(max = 5))] #[serde(serialize_with = "at_most_5")] n: u8 },
        Large { #[schemars(range(min = 6))] n: u8 },
    }

    /// Stricter than its schema.
    #[serde(try_from = "u8")]
    pub struct Even(#[arbitrary(with = |u: &mut Unstructured| Ok(u.arbitrary::<u8>()? & !1))] u8);
}

mod north {
    use super::*;
    derived! { pub struct Item { size: u8 } }
}

mod south {
    use super::*;
    derived! { pub struct Item { name: String } }
}

impl TryFrom<u8> for Even {
    type Error = &'static str;

    fn try_from(number: u8) -> std::result::Result<Self, Self::Error> {
        if number.is_multiple_of(2) {
            Ok(Self(number))
        } else {
            Err("it must be even")
        }
    }
}

fn at_most_5<S: serde::Serializer>(n: &u8, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.serialize_u8(5.min(*n))
}

fn moment(u: &mut Unstructured) -> Result<chrono::DateTime<chrono::Utc>> {
    Ok(chrono::DateTime::from_timestamp_nanos(u.arbitrary()?))
}
