//! One exact schema per tool, and its two renderings: for the validator, and for clients.
//!
//! schemars says the same thing in many ways (`allOf`, `$ref` with siblings, type arrays). `parse`
//! reduces them to a [`Shape`], which everything else reads.

mod docs;
mod formats;
mod generate;
mod limits;
mod merge;
mod parse;
mod pattern;
mod render;
mod validator;

use std::collections::BTreeMap;

use serde_json::Value;

pub(crate) use docs::plain_doc;
pub(crate) use generate::Generator;
pub(crate) use limits::{Bound, IntegerType, Limits, compare_numbers, integer_of};
pub(crate) use validator::Validator;

/// A shape, and the recursive types that it refers to.
#[derive(Clone, Default)]
pub(crate) struct Schema {
    pub(crate) root: Shape,
    pub(crate) recursive: BTreeMap<String, Shape>,
}

/// The values that one position takes.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Shape {
    pub(crate) kind: Kind,
    pub(crate) limits: Limits,
    pub(crate) null: Null,
    pub(crate) doc: String,
    pub(crate) default: Option<Value>,
    pub(crate) example: Option<Value>,
    pub(crate) secret: bool,
}

/// What `null` does at a position.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Null {
    #[default]
    Refused,
    /// Taken, but not advertised: leaving the value out does the same.
    Tolerated,
    /// It means something of its own, so clients are told.
    Meaningful,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) enum Kind {
    #[default]
    Any,
    /// No value but, perhaps, null.
    Nothing,
    Boolean,
    Integer(IntegerType),
    /// With the largest magnitude that the float type holds.
    Number(f64),
    String,
    /// A closed set of values, each with its doc.
    Choice(Vec<(Value, String)>),
    /// A tuple's members, then any number of `item`.
    List {
        head: Vec<Shape>,
        item: Option<Box<Shape>>,
    },
    Object(Object),
    /// Never directly inside another union.
    Union(Vec<Shape>),
    /// A key of [`Schema::recursive`].
    Recursive(String),
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Object {
    pub(crate) fields: Vec<Field>,
    /// The keys and values of a map. Without it the object is closed.
    pub(crate) rest: Option<Box<(Shape, Shape)>>,
    /// Whether serde skips keys that it does not know. The schema refuses them all the same.
    pub(crate) is_lenient: bool,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) shape: Shape,
    pub(crate) required: bool,
}

impl Schema {
    /// The shape itself, or the type that it refers to.
    pub(crate) fn resolve<'a>(&'a self, shape: &'a Shape) -> &'a Shape {
        match &shape.kind {
            Kind::Recursive(name) => &self.recursive[name],
            _ => shape,
        }
    }

    /// Whether `shape` is a secret or has one inside. A recursive type may lead to any other.
    pub(crate) fn holds_secret(&self, shape: &Shape) -> bool {
        let has_own = |shape: &Shape| shape.any(&mut |inner| inner.secret);
        let recurses = || shape.any(&mut |inner| matches!(inner.kind, Kind::Recursive(_)));
        has_own(shape) || self.recursive.values().any(has_own) && recurses()
    }
}

impl From<Kind> for Shape {
    fn from(kind: Kind) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }
}

impl Shape {
    pub(crate) fn takes_null(&self) -> bool {
        self.null != Null::Refused || matches!(self.kind, Kind::Any)
    }

    /// A union's branches, or else the shape alone.
    pub(crate) fn branches(&self) -> &[Shape] {
        match &self.kind {
            Kind::Union(branches) => branches,
            _ => std::slice::from_ref(self),
        }
    }

    pub(crate) fn object(&self) -> Option<&Object> {
        match &self.kind {
            Kind::Object(object) => Some(object),
            _ => None,
        }
    }

    /// The fields of this object, or of all its branches.
    pub(crate) fn fields(&self) -> impl Iterator<Item = &Field> {
        self.branches()
            .iter()
            .filter_map(Shape::object)
            .flat_map(|object| &object.fields)
    }

    /// Whether `field`, in `branch` of this shape, needs no doc of its own: its variant's doc speaks
    /// for a tag, and for the one key that holds a variant's content.
    pub(crate) fn speaks_for(&self, branch: &Shape, field: &Field) -> bool {
        let Some(object) = branch.object() else {
            return false;
        };
        let is_variant = self.object().is_none() && !branch.doc.is_empty();
        object.tags().any(|(tag, _)| tag == field.name)
            || is_variant && object.fields.len() - object.tags().count() == 1
    }

    /// The shape of a list's item at `index`.
    pub(crate) fn item(&self, index: usize) -> Option<&Shape> {
        match &self.kind {
            Kind::List { head, item } => head.get(index).or(item.as_deref()),
            _ => None,
        }
    }

    /// Whether this shape, or one inside it, passes `test`. Recursive types are not entered.
    pub(crate) fn any(&self, test: &mut dyn FnMut(&Shape) -> bool) -> bool {
        test(self)
            || match &self.kind {
                Kind::List { head, item } => head
                    .iter()
                    .chain(item.as_deref())
                    .any(|shape| shape.any(test)),
                Kind::Object(Object { fields, rest, .. }) => {
                    fields.iter().any(|field| field.shape.any(test))
                        || rest
                            .as_deref()
                            .is_some_and(|(key, value)| key.any(test) || value.any(test))
                }
                Kind::Union(branches) => branches.iter().any(|branch| branch.any(test)),
                _ => false,
            }
    }
}

impl Object {
    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The shape of the value under `key`, be it a field or a map's entry.
    pub(crate) fn value(&self, key: &str) -> Option<&Shape> {
        self.field(key)
            .map(|field| &field.shape)
            .or(self.rest.as_deref().map(|(_, value)| value))
    }

    /// Whether serde, trying this variant of an untagged enum first, could take a value of `later`
    /// and drop some of its keys.
    pub(crate) fn may_shadow(&self, later: &Self) -> bool {
        self.is_lenient
            && self.tags().next().is_none()
            && self
                .fields
                .iter()
                .all(|field| !field.required || later.value(&field.name).is_some())
            && (later.rest.is_some()
                || later
                    .fields
                    .iter()
                    .any(|field| self.field(&field.name).is_none()))
    }

    /// The required fields that have one possible value, and so tell a union's branches apart.
    pub(crate) fn tags(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.fields
            .iter()
            .filter(|field| field.required)
            .filter_map(|field| match &field.shape.kind {
                Kind::Choice(values) if values.len() == 1 => {
                    Some((field.name.as_str(), &values[0].0))
                }
                _ => None,
            })
    }
}
