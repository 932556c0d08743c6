//! A tool for each shape that serde and schemars can produce. Each takes a `value` and gives back
//! its JSON as it arrived.

mod types;

use std::collections::{BTreeMap, BTreeSet};
use std::num::{NonZeroI8, NonZeroU32};
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use arbitrary::{Result, Unstructured};
use serde_json::{Value, json};
use toolspec::{Registry, ToolError};

use crate::types::*;

/// A tool's name, and how to make the JSON of a value of its type.
pub struct Animal {
    /// The tool's name.
    pub name: &'static str,
    /// Makes a value and serializes it.
    pub sample: fn(&mut Unstructured) -> Result<String>,
    /// The type's schema as schemars writes it.
    pub raw_schema: fn() -> schemars::Schema,
    /// How the tool relates to its published schema.
    pub temper: Temper,
}

/// How a tool relates to its published schema.
#[derive(Clone, Copy, PartialEq)]
pub enum Temper {
    /// It takes what the schema allows.
    Exact,
    /// The schema allows more than it takes.
    Loosened,
    /// serde reads some of its own values back as others, so the tool has to refuse those.
    Treacherous,
}

macro_rules! zoo {
    ($($temper:ident => { $($name:ident: $ty:ty,)* })*) => {
        $($(
            #[toolspec::tool(what = "Echo a value.", use_when = "testing.", not_for = "work.", output = "its JSON.", gotcha = "it is a test.")]
            async fn $name(
                /// The value.
                value: $ty,
                /// Sent as a string, this takes the call through repair.
                _extra: Option<u8>,
            ) -> serde_json::Result<String> {
                serde_json::to_string(&value)
            }
        )*)*

        /// Every tool that takes a `value`.
        pub const ANIMALS: &[Animal] = &[$($(Animal {
            name: stringify!($name),
            sample: |u| Ok(serde_json::to_string(&u.arbitrary::<$ty>()?).unwrap()),
            raw_schema: || schemars::schema_for!($ty),
            temper: Temper::$temper,
        },)*)*];
    };
}

zoo! {
    Exact => {
        text: String, character: char, flag: bool, byte: i8, unsigned: u64, float: Float, positive: NonZeroU32,
        optional: Option<u16>, colour: Colour, twins: Twins, newtype: Meters, point: Point, strict: Strict, open: Open,
        internal: Internal, adjacent: Adjacent, untagged: Untagged, limit: Limit, lists: Lists, flat: Flat,
        array: [u8; 3], set: BTreeSet<i16>, holes: Vec<Option<Point>>, map: BTreeMap<String, Vec<u8>>,
        generic: Page<Colour>, generic_again: Page<Point>, namesakes: Namesakes, constrained: Constrained,
        exacting: Exacting, anything: Anything, result: std::result::Result<u8, String>,
    }
    Loosened => {
        signed: i64, wide: u128, wide_signed: i128, not_zero: NonZeroI8, unit: Marker, empty: Empty, external: External,
        tuple: (u8, String), integer_keys: BTreeMap<i8, bool>, enum_keys: BTreeMap<Colour, u8>,
        tree: Tree, filter: Filter, overlap: Overlap, formats: Formats, even: Vec<Even>, route: Route,
        queries: Vec<Query>, references: Vec<Reference>, wide_keys: BTreeMap<u128, bool>,
    }
    Treacherous => {
        shadowed: Vec<Shadowed>, one_or_many: OneOrMany, size: Size,
    }
}

/// Its arguments are a union, and an `Option` of a struct beside it.
#[toolspec::tool(
    what = "Echo the arguments.",
    use_when = "testing.",
    not_for = "work.",
    output = "their JSON.",
    gotcha = "it is a test."
)]
async fn root_union(
    #[arg(flatten)] lookup: Lookup,
    #[arg(flatten)] cursor: Option<Cursor>,
) -> serde_json::Result<String> {
    serde_json::to_string(&RootUnion { lookup, cursor })
}

/// Valid arguments for the tool `root_union`.
pub fn root_union_sample(u: &mut Unstructured) -> Result<Value> {
    Ok(json!(u.arbitrary::<RootUnion>()?))
}

/// A registry of the zoo.
pub fn registry() -> Registry {
    Registry::builder(toolspec::tools!()).build().unwrap()
}

/// These tools never wait, so they need no runtime.
pub fn call(
    registry: &Registry,
    name: &str,
    arguments: &Value,
) -> std::result::Result<String, ToolError> {
    match pin!(registry.call(name, arguments.clone())).poll(&mut Context::from_waker(Waker::noop()))
    {
        Poll::Ready(result) => result.map(|output| output.text()),
        Poll::Pending => unreachable!(),
    }
}

/// A value as a model might get it wrong.
pub fn junk(u: &mut Unstructured, depth: usize) -> Result<Value> {
    let scalars = json!([
        null,
        true,
        0,
        7,
        -1,
        300,
        7.0,
        0.5,
        1e30,
        u64::MAX,
        "",
        "7",
        " 7 ",
        "x",
        "RED",
        "Mb",
        "False",
        "[1]",
        "{}",
        "[",
        "Unit",
        "a\nb"
    ]);
    Ok(match u.int_in_range(0..=if depth == 0 { 5 } else { 7 })? {
        6 => (0..u.int_in_range(0..=3)?)
            .map(|_| junk(u, depth - 1))
            .collect::<Result<_>>()?,
        7 => (0..u.int_in_range(0..=2)?)
            .map(|_| {
                Ok((
                    *u.choose(&["x", "name", "kind", "1", "a b"])?,
                    junk(u, depth - 1)?,
                ))
            })
            .collect::<Result<_>>()?,
        _ => u.choose(scalars.as_array().unwrap())?.clone(),
    })
}

/// Spoils one place in `value`.
pub fn spoil(u: &mut Unstructured, value: &mut Value) -> Result<()> {
    match (u.int_in_range(0..=9)?, &mut *value) {
        (0..=5, Value::Array(items)) if !items.is_empty() => {
            let index = u.choose_index(items.len())?;
            spoil(u, &mut items[index])?;
        }
        (choice @ 0..=7, Value::Object(entries)) if !entries.is_empty() => {
            let key = entries
                .keys()
                .nth(u.choose_index(entries.len())?)
                .unwrap()
                .clone();
            match choice {
                6 => _ = entries.remove(&key),
                7 => {
                    let value = entries.remove(&key).unwrap();
                    entries.insert(format!("{key}s"), value);
                }
                _ => spoil(u, &mut entries[&key])?,
            }
        }
        (0 | 1 | 8, _) => *value = value.to_string().into(),
        _ => *value = junk(u, 2)?,
    }
    Ok(())
}

/// Does what a refusal says, as a model would.
pub fn mend(arguments: &mut Value, refusal: &str) {
    for line in refusal.lines() {
        if let Some(rest) = line.strip_prefix("Unknown argument ") {
            put(arguments, &split_path(rest).0, None);
        }
        let (_, example) = line
            .rsplit_once(" Example: ")
            .unwrap_or_else(|| panic!("no example in {line:?}"));
        if let Some(path) = example.strip_prefix("omit ") {
            put(arguments, &split_path(path).0, None);
        } else {
            let (path, rest) = split_path(example);
            put(
                arguments,
                &path,
                Some(serde_json::from_str(&rest[1..]).unwrap()),
            );
        }
    }
}

fn split_path(mut text: &str) -> (Vec<Value>, &str) {
    let mut steps = Vec::new();
    while !text.is_empty() && !text.starts_with(['=', ' ']) && !text.starts_with(". ") {
        if let Some(inside) = text.strip_prefix('[') {
            let mut values = serde_json::Deserializer::from_str(inside).into_iter();
            steps.push(values.next().unwrap().unwrap());
            text = &inside[values.byte_offset() + 1..];
        } else {
            text = text.trim_start_matches('.');
            let (key, rest) = text.split_at(text.find(['.', '[', '=', ' ']).unwrap_or(text.len()));
            steps.push(key.into());
            text = rest;
        }
    }
    (steps, text)
}

fn put(holder: &mut Value, path: &[Value], value: Option<Value>) {
    if let Value::String(json) = holder {
        *holder = serde_json::from_str(json.trim()).unwrap_or_default();
    }
    match (path, value) {
        ([Value::String(key)], None) => _ = holder.as_object_mut().unwrap().remove(key),
        ([step, rest @ ..], value) => {
            let member = match step.as_u64() {
                Some(index) => &mut holder[index as usize],
                None => &mut holder[step.as_str().unwrap()],
            };
            if rest.is_empty() {
                *member = value.unwrap()
            } else {
                put(member, rest, value)
            }
        }
        ([], _) => unreachable!(),
    }
}

/// What has to hold for any arguments at all.
pub fn check_call(registry: &Registry, name: &str, arguments: &Value) {
    match call(registry, name, arguments) {
        Ok(arrived) => {
            let again = call(registry, name, &json!({ "value": as_sent(&arrived) }));
            assert_eq!(
                again.ok().as_ref(),
                Some(&arrived),
                "{name}: {arguments} does not stay as repaired"
            );
        }
        Err(error) => {
            let refusal = error.to_string();
            assert_eq!(
                error.kind(),
                toolspec::ErrorKind::InvalidArguments,
                "{name}: {arguments}"
            );
            assert!(
                refusal.lines().count() <= 10 && refusal.len() < 8000,
                "{refusal}"
            );
            // A key that was cut short cannot be named, and an eleventh fault is not shown.
            if !refusal.contains("More faults") && !refusal.contains("...\"]") {
                let mut retry = arguments.clone();
                mend(&mut retry, &refusal);
                if let Err(again) = call(registry, name, &retry) {
                    panic!("{name}: {arguments}\n{refusal}\n{retry}\n{again}");
                }
            }
        }
    }
}

/// Serialized JSON as a caller sends it: an integer past 64 bits goes in a string.
pub fn as_sent(json: &str) -> Value {
    let value: Value = serde_json::from_str(json).unwrap();
    if value.is_f64() && !json.contains(['.', 'e']) {
        json.into()
    } else {
        value
    }
}
