//! A serde deserializer over a borrowed JSON value.
//!
//! serde_json's own would do, but for three things. This one knows the path of a fault at no cost
//! to a clean call, says faults without serde's vocabulary, and calls one visitor method where
//! serde_json calls several, so the user's crate has less code to compile for each derived type.

use std::fmt::{self, Display};

use serde::de::{self, DeserializeSeed, Deserializer, Expected, Unexpected, Visitor};
use serde_json::{Number, Value, map};

use super::path::Step;
use crate::text::listed;

#[derive(Clone, Copy)]
pub enum Reader<'a> {
    /// Only an `Option` can be read from nothing, which is how a type is asked if it is optional.
    Absent,
    Value(&'a Value),
    Key(&'a str),
}

#[derive(Debug)]
pub struct ReadError(pub(crate) Box<Details>);

#[derive(Debug)]
pub(crate) struct Details {
    /// Innermost step first.
    pub(crate) steps: Vec<Step>,
    pub(crate) reason: String,
    /// The last step's key is at fault, not its value.
    pub(crate) is_key: bool,
}

impl ReadError {
    fn at(mut self, step: Step) -> Self {
        self.0.steps.push(step);
        self
    }

    fn under(self, key: &str) -> Self {
        self.at(Step::Key(key.into()))
    }

    fn at_key(mut self, key: &str) -> Self {
        self.0.is_key = true;
        self.under(key)
    }

    fn new(reason: String) -> Self {
        Self(Box::new(Details {
            steps: Vec::new(),
            reason,
            is_key: false,
        }))
    }

    /// For what the schema says better. Asking a derived visitor would compile two more functions.
    fn unsaid() -> Self {
        Self::new(String::new())
    }

    fn wants(expected: &dyn Expected) -> Self {
        let expected = expected.to_string();
        // Derived and primitive visitors name a Rust type, which the schema says in better words.
        let is_rust = !expected.contains(' ')
            || ["struct ", "enum ", "tuple ", "variant ", "unit "]
                .iter()
                .any(|word| expected.contains(word));
        Self::new(if is_rust {
            String::new()
        } else {
            format!("it must be {expected}")
        })
    }
}

impl de::Error for ReadError {
    fn custom<T: Display>(reason: T) -> Self {
        Self::new(reason.to_string())
    }

    fn invalid_type(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::wants(expected)
    }

    fn invalid_value(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::wants(expected)
    }

    fn invalid_length(_: usize, expected: &dyn Expected) -> Self {
        Self::wants(expected)
    }

    fn unknown_variant(_: &str, known: &'static [&'static str]) -> Self {
        Self::new(format!(
            "it must be one of: {}",
            listed(known.iter().map(ToString::to_string))
        ))
    }

    fn unknown_field(field: &str, _: &'static [&'static str]) -> Self {
        Self::unsaid().at_key(field)
    }

    fn missing_field(field: &'static str) -> Self {
        Self::new(format!("it lacks {field}"))
    }
}

impl Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.reason)
    }
}

impl std::error::Error for ReadError {}

impl<'a> Reader<'a> {
    pub(crate) fn is_null(self) -> bool {
        matches!(self, Self::Value(Value::Null))
    }

    fn text(self) -> Option<&'a str> {
        match self {
            Self::Key(text) => Some(text),
            Self::Value(value) => value.as_str(),
            Self::Absent => None,
        }
    }

    fn number(self) -> Option<Number> {
        match self {
            Self::Key(digits) => digits.parse().ok(),
            Self::Value(value) => value.as_number().cloned(),
            Self::Absent => None,
        }
    }

    fn boolean(self) -> Option<bool> {
        match self {
            Self::Key(word) => word.parse().ok(),
            Self::Value(value) => value.as_bool(),
            Self::Absent => None,
        }
    }

    fn items(self) -> Option<Items<'a>> {
        let Self::Value(Value::Array(items)) = self else {
            return None;
        };
        Some(Items { items, read: 0 })
    }

    fn entries(self) -> Option<Entries<'a>> {
        let Self::Value(Value::Object(entries)) = self else {
            return None;
        };
        Some(Entries {
            entries: entries.iter(),
            key: "",
            value: Self::Absent,
        })
    }

    fn variant(self) -> Option<Variant<'a>> {
        match self {
            Self::Value(Value::Object(entries)) if entries.len() == 1 => entries
                .iter()
                .next()
                .map(|(name, value)| Variant(name, Self::Value(value))),
            _ => self.text().map(|name| Variant(name, Self::Absent)),
        }
    }

    /// A struct without fields has the same schema as a free-form object, so it is closed here.
    fn key_of_empty_struct(self, fields: &[&str]) -> Option<ReadError> {
        let (key, _) = self
            .entries()
            .filter(|_| fields.is_empty())?
            .entries
            .next()?;
        Some(de::Error::unknown_field(key, &[]))
    }

    fn visit_number<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ReadError> {
        let Some(number) = self.number() else {
            return Err(ReadError::wants(&visitor));
        };
        match (number.as_u64(), number.as_i64(), number.as_f64()) {
            (Some(unsigned), ..) => visitor.visit_u64(unsigned),
            (_, Some(signed), _) => visitor.visit_i64(signed),
            (.., Some(float)) => visitor.visit_f64(float),
            _ => Err(ReadError::wants(&visitor)),
        }
    }
}

macro_rules! same_as {
    ($target:ident: $($method:ident($($ignored:ty),*))*) => {$(
        fn $method<V: Visitor<'a>>(self, $(_: $ignored,)* visitor: V) -> Result<V::Value, ReadError> {
            self.$target(visitor)
        }
    )*};
}

macro_rules! read {
    ($($method:ident: $get:expr => $visit:ident,)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ReadError> {
            match $get(self) {
                Some(input) => visitor.$visit(input),
                None => Err(ReadError::wants(&visitor)),
            }
        }
    )*};
}

/// A 128-bit integer, from a number or from its digits.
fn wide<T: std::str::FromStr>(reader: Reader<'_>) -> Option<T> {
    reader
        .text()
        .map(String::from)
        .or_else(|| Some(reader.number()?.to_string()))?
        .parse()
        .ok()
}

impl<'a> Deserializer<'a> for Reader<'a> {
    type Error = ReadError;

    read! {
        deserialize_bool: Self::boolean => visit_bool,
        deserialize_str: Self::text => visit_borrowed_str,
        deserialize_seq: Self::items => visit_seq,
        deserialize_map: Self::entries => visit_map,
        deserialize_i128: wide => visit_i128,
        deserialize_u128: wide => visit_u128,
    }

    same_as!(visit_number: deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_f32());
    same_as!(visit_number: deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_f64());
    same_as!(deserialize_str: deserialize_char() deserialize_string());
    same_as!(deserialize_seq: deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize));
    same_as!(deserialize_any: deserialize_bytes() deserialize_byte_buf());
    same_as!(deserialize_unit: deserialize_unit_struct(&'static str));

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match self {
            Self::Absent | Self::Value(Value::Null) => self.deserialize_unit(visitor),
            Self::Key(_) | Self::Value(Value::String(_)) => self.deserialize_str(visitor),
            Self::Value(Value::Bool(_)) => self.deserialize_bool(visitor),
            Self::Value(Value::Number(_)) => self.visit_number(visitor),
            Self::Value(Value::Array(_)) => self.deserialize_seq(visitor),
            Self::Value(Value::Object(_)) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_unit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ReadError> {
        if self.is_null() {
            visitor.visit_unit()
        } else {
            Err(ReadError::wants(&visitor))
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match self {
            Self::Absent | Self::Value(Value::Null) => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        match self {
            Self::Absent => Err(ReadError::wants(&visitor)),
            // `RawValue` speaks a private protocol with serde_json.
            Self::Value(value) if name.starts_with("$serde_json") => value
                .deserialize_newtype_struct(name, visitor)
                .map_err(de::Error::custom),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        match self.key_of_empty_struct(fields) {
            Some(error) => Err(error),
            None => match self.entries() {
                Some(entries) => visitor.visit_map(entries),
                None => Err(ReadError::unsaid()),
            },
        }
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        match self.variant() {
            Some(variant) => visitor.visit_enum(variant),
            None => Err(ReadError::unsaid()),
        }
    }

    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match self.text() {
            Some(name) => visitor.visit_str(name),
            None => Err(ReadError::unsaid()),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_unit()
    }
}

/// `map_err`, without a closure to instantiate for every type.
macro_rules! or_place {
    ($result:expr, $error:ident => $placed:expr) => {
        match $result {
            Ok(value) => value,
            Err($error) => return Err($placed),
        }
    };
}

struct Items<'a> {
    items: &'a [Value],
    read: usize,
}

impl<'a> de::SeqAccess<'a> for Items<'a> {
    type Error = ReadError;

    fn next_element_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ReadError> {
        let Some(item) = self.items.get(self.read) else {
            return Ok(None);
        };
        self.read += 1;
        Ok(Some(
            or_place!(seed.deserialize(Reader::Value(item)), error => error.at(Step::Index(self.read - 1))),
        ))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len() - self.read)
    }
}

struct Entries<'a> {
    entries: map::Iter<'a>,
    key: &'a str,
    value: Reader<'a>,
}

impl<'a> de::MapAccess<'a> for Entries<'a> {
    type Error = ReadError;

    fn next_key_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ReadError> {
        let Some((key, value)) = self.entries.next() else {
            return Ok(None);
        };
        (self.key, self.value) = (key, Reader::Value(value));
        Ok(Some(
            or_place!(seed.deserialize(Reader::Key(key)), error => error.at_key(key)),
        ))
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, ReadError> {
        Ok(or_place!(seed.deserialize(self.value), error => error.under(self.key)))
    }
}

struct Variant<'a>(&'a str, Reader<'a>);

impl<'a> de::EnumAccess<'a> for Variant<'a> {
    type Error = ReadError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<(S::Value, Self), ReadError> {
        Ok((
            or_place!(seed.deserialize(Reader::Key(self.0)), error => error),
            self,
        ))
    }
}

impl<'a> de::VariantAccess<'a> for Variant<'a> {
    type Error = ReadError;

    fn unit_variant(self) -> Result<(), ReadError> {
        if matches!(self.1, Reader::Absent) || self.1.is_null() {
            Ok(())
        } else {
            Err(ReadError::wants(&"null").under(self.0))
        }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, ReadError> {
        Ok(or_place!(seed.deserialize(self.1), error => error.under(self.0)))
    }

    fn tuple_variant<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, ReadError> {
        Ok(or_place!(self.1.deserialize_seq(visitor), error => error.under(self.0)))
    }

    fn struct_variant<V: Visitor<'a>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        Ok(or_place!(self.1.deserialize_struct("", fields, visitor), error => error.under(self.0)))
    }
}
