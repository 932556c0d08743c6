//! One exact schema per tool, from which come validation, repair and what clients see.
//!
//! JSON Schema says the same thing in many ways (`allOf`, `$ref` with siblings, type arrays).
//! `parse` reduces them to a [`Shape`], which everything else reads.

mod condition;
mod docs;
mod formats;
mod generate;
mod limits;
mod merge;
mod numbers;
mod parse;
pub(crate) mod pattern;
mod render;

use std::collections::BTreeMap;

use serde_json::Value;

pub(crate) use self::condition::Condition;
pub(crate) use self::docs::plain_doc;
pub(crate) use self::generate::Generator;
pub(crate) use self::limits::Limits;
pub(crate) use self::numbers::{
    Bound, EXACT_FLOATS_END, IntegerType, compare_numbers, integer_of, is_same_value,
    significant_digits,
};
pub(crate) use self::pattern::{Pattern, TooCostly};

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
    /// A closed set of values, never empty.
    Enum(Vec<Constant>),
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

/// One value of an enum.
#[derive(Clone, PartialEq)]
pub(crate) struct Constant {
    pub(crate) value: Value,
    pub(crate) doc: String,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Object {
    pub(crate) fields: Vec<Field>,
    /// The entries beside the fields. Without them the object is closed.
    pub(crate) rest: Option<Box<Map>>,
    pub(crate) extra_keys: ExtraKeys,
    /// Whether this is a named struct, which serde also reads from a list of its fields' values.
    pub(crate) is_struct: bool,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Map {
    pub(crate) key: Shape,
    pub(crate) value: Shape,
}

/// What an object's JSON Schema says about keys that are not among its `properties`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ExtraKeys {
    /// Nothing, and it has no `properties`: the object is free-form.
    Unsaid,
    /// It forbids them, and serde refuses them.
    Denied,
    /// Nothing. serde would skip them without a word, so the validator refuses them.
    #[default]
    Skipped,
    /// It gives them a schema.
    Declared,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Field {
    pub(crate) name: String,
    /// Other names that are accepted, and never published.
    pub(crate) aliases: Vec<String>,
    pub(crate) shape: Shape,
    pub(crate) required: bool,
}

/// A required field with one possible value, which tells a union's branches apart.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Tag<'a> {
    pub(crate) name: &'a str,
    pub(crate) value: &'a Value,
}

impl Schema {
    /// The shape itself, or the type that it refers to.
    pub(crate) fn resolve<'a>(&'a self, shape: &'a Shape) -> &'a Shape {
        match &shape.kind {
            Kind::Recursive(name) => &self.recursive[name],
            _ => shape,
        }
    }

    /// Whether any shape of this schema passes `test`.
    pub(crate) fn any(&self, test: &mut dyn FnMut(&Shape) -> bool) -> bool {
        self.root.any(test) || self.recursive.values().any(|shape| shape.any(test))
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
        let conditions = &self.limits.conditions;
        self.null != Null::Refused
            || matches!(self.kind, Kind::Any) && conditions.iter().all(Condition::admits_null)
    }

    /// A union's branches, or else the shape alone.
    pub(crate) fn branches(&self) -> &[Shape] {
        match &self.kind {
            Kind::Union(branches) => branches,
            _ => std::slice::from_ref(self),
        }
    }

    fn branches_mut(&mut self) -> &mut [Shape] {
        match self.kind {
            Kind::Union(ref mut branches) => branches,
            _ => std::slice::from_mut(self),
        }
    }

    /// An enum's values, or none.
    pub(crate) fn constants(&self) -> &[Constant] {
        match &self.kind {
            Kind::Enum(constants) => constants,
            _ => &[],
        }
    }

    /// The tags of this object, or none.
    pub(crate) fn tags(&self) -> impl Iterator<Item = Tag<'_>> {
        let fields = self.object().map_or(&[][..], |object| &object.fields);
        fields.iter().filter_map(Field::tag)
    }

    /// Whether this is a string of no particular form.
    pub(crate) fn is_free_text(&self) -> bool {
        self.kind == Kind::String && self.limits.pattern.is_none() && self.limits.format.is_none()
    }

    /// Whether this takes objects with keys and values of any kind.
    pub(crate) fn is_free_form_object(&self) -> bool {
        let objects = self.branches().iter().filter_map(Shape::object);
        let mut maps = objects.filter_map(|object| object.rest.as_deref());
        maps.any(|map| map.value.kind == Kind::Any)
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
        field.tag().is_some() || is_variant && object.fields.len() - branch.tags().count() == 1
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
        if test(self) {
            return true;
        }
        match &self.kind {
            Kind::List { head, item } => {
                let mut members = head.iter().chain(item.as_deref());
                members.any(|member| member.any(test))
            }
            Kind::Object(object) => {
                let map = object.rest.as_deref();
                object.fields.iter().any(|field| field.shape.any(test))
                    || map.is_some_and(|map| map.key.any(test) || map.value.any(test))
            }
            Kind::Union(branches) => branches.iter().any(|branch| branch.any(test)),
            _ => false,
        }
    }

    /// Gives `change` each object in this shape. Recursive types are not entered.
    pub(crate) fn change_objects(&mut self, change: &mut dyn FnMut(&mut Object)) {
        match &mut self.kind {
            Kind::List { head, item } => {
                for member in head.iter_mut().chain(item.as_deref_mut()) {
                    member.change_objects(change);
                }
            }
            Kind::Object(object) => {
                change(object);
                for field in &mut object.fields {
                    field.shape.change_objects(change);
                }
                if let Some(map) = &mut object.rest {
                    map.value.change_objects(change);
                }
            }
            Kind::Union(branches) => {
                for branch in branches {
                    branch.change_objects(change);
                }
            }
            _ => {}
        }
    }
}

impl Kind {
    /// The enum that has just this value.
    pub(crate) fn constant(value: &Value) -> Self {
        Self::Enum(vec![Constant {
            value: value.clone(),
            doc: String::new(),
        }])
    }
}

impl Object {
    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The field that has `key` as its name or as an alias.
    pub(crate) fn field_called(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.is_called(key))
    }

    /// The shape of the value under `key`, be it a field or a map's entry.
    pub(crate) fn value(&self, key: &str) -> Option<&Shape> {
        match self.field_called(key) {
            Some(field) => Some(&field.shape),
            None => self.rest.as_deref().map(|map| &map.value),
        }
    }
}

impl Field {
    pub(crate) fn new(name: &str, shape: Shape) -> Self {
        Self {
            name: name.into(),
            aliases: Vec::new(),
            shape,
            required: false,
        }
    }

    /// Its name, then its aliases.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let names = std::iter::once(&self.name).chain(&self.aliases);
        names.map(String::as_str)
    }

    pub(crate) fn is_called(&self, key: &str) -> bool {
        self.name == key || self.aliases.iter().any(|alias| alias == key)
    }

    pub(crate) fn tag(&self) -> Option<Tag<'_>> {
        match self.shape.constants() {
            [only] if self.required => Some(Tag {
                name: &self.name,
                value: &only.value,
            }),
            _ => None,
        }
    }
}
