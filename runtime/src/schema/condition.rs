//! The JSON Schema keywords that cannot be merged into a [`Shape`]'s kind, such as `not` and `if`.
//!
//! Their subschemas are read literally: an object in them is open, and `1.0` is an integer. Being
//! stricter than the schema there would let a wrong value through a `not`.

use std::ops::RangeInclusive;

use super::Shape;
use super::pattern::Pattern;

#[derive(Clone, PartialEq)]
pub(crate) enum Condition {
    /// How many of `shapes` take the value: `allOf`, `anyOf`, `oneOf` and `not`.
    Matches {
        shapes: Vec<Shape>,
        count: RangeInclusive<usize>,
    },
    If {
        test: Box<Shape>,
        then: Box<Shape>,
        otherwise: Box<Shape>,
    },
    /// How many of a list's items `item` takes.
    Contains {
        item: Box<Shape>,
        count: RangeInclusive<usize>,
    },
    /// What an object that has `key` must also be: `dependentRequired` and `dependentSchemas`.
    Dependent { key: String, then: Box<Shape> },
    /// The names under `properties`. This asks nothing: it tells `UnevaluatedKeys` to pass them.
    Properties(Vec<String>),
    /// `propertyNames`.
    KeyNames(Box<Shape>),
    /// One entry of `patternProperties`.
    PatternKeys { pattern: Pattern, value: Box<Shape> },
    /// `additionalProperties`: the values under keys that have none of these names and patterns.
    OtherKeys {
        names: Vec<String>,
        patterns: Vec<Pattern>,
        value: Box<Shape>,
    },
    /// `unevaluatedProperties`: the values under keys that the rest of the shape says nothing about.
    UnevaluatedKeys(Box<Shape>),
}

impl Condition {
    pub(super) fn also(shape: Shape) -> Self {
        Self::Matches {
            shapes: vec![shape],
            count: 1..=1,
        }
    }

    /// Known without a value, so that a union can say for all its branches whether it takes null.
    pub(super) fn admits_null(&self) -> bool {
        match self {
            Self::Matches { shapes, count } => {
                count.contains(&shapes.iter().filter(|shape| shape.takes_null()).count())
            }
            Self::If { test, then, .. } if test.takes_null() => then.takes_null(),
            Self::If { otherwise, .. } => otherwise.takes_null(),
            _ => true,
        }
    }
}
