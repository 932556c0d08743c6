//! A serde deserializer over a borrowed JSON value.
//!
//! serde_json's own would do, but for three things. This one knows the path of a fault at no cost
//! to a clean call, says faults without serde's vocabulary, and calls one visitor method where
//! serde_json calls several, so the user's crate has less code to compile for each derived type.

use std::str::FromStr;

use serde::de::{self, Deserializer, Visitor};
use serde_json::{Number, Value};

use super::access::{Entries, Items, Variant};
use super::error::{Blame, ReadError};

/// A string that is read as something that no type takes. Put in a value's place, it shows by the
/// errors that follow whether and how serde reads that place.
pub(crate) const UNREADABLE: &str = "\0toolspec: unreadable\0";

#[derive(Clone, Copy)]
pub enum Reader<'a> {
    /// Only an `Option` can be read from nothing, which is how a type is asked if it is optional.
    Absent,
    Value(&'a Value),
    Key(&'a str),
    /// See [`UNREADABLE`].
    Unreadable,
}

impl<'a> Reader<'a> {
    pub(crate) fn of(value: &'a Value) -> Self {
        match value {
            Value::String(text) if text == UNREADABLE => Self::Unreadable,
            _ => Self::Value(value),
        }
    }

    pub(crate) fn is_null(self) -> bool {
        matches!(self, Self::Value(Value::Null))
    }

    fn text(self) -> Option<&'a str> {
        match self {
            Self::Key(text) => Some(text),
            Self::Value(value) => value.as_str(),
            Self::Absent | Self::Unreadable => None,
        }
    }

    fn number(self) -> Option<Number> {
        match self {
            Self::Key(digits) => parse_exactly(digits),
            Self::Value(value) => value.as_number().cloned(),
            Self::Absent | Self::Unreadable => None,
        }
    }

    fn boolean(self) -> Option<bool> {
        match self {
            Self::Key(word) => word.parse().ok(),
            Self::Value(value) => value.as_bool(),
            Self::Absent | Self::Unreadable => None,
        }
    }

    fn items(self) -> Option<Items<'a>> {
        let Self::Value(Value::Array(items)) = self else {
            return None;
        };
        Some(Items::new(items))
    }

    fn entries(self) -> Option<Entries<'a>> {
        let Self::Value(Value::Object(entries)) = self else {
            return None;
        };
        Some(Entries::new(entries))
    }

    fn variant(self) -> Option<Variant<'a>> {
        let (name, content) = match self {
            Self::Value(Value::Object(entries)) if entries.len() == 1 => {
                let (name, content) = entries.iter().next()?;
                (name.as_str(), Self::of(content))
            }
            _ => (self.text()?, Self::Absent),
        };
        Some(Variant { name, content })
    }

    fn fields(self, names: &'static [&'static str]) -> Result<Entries<'a>, ReadError> {
        let Self::Value(Value::Object(entries)) = self else {
            return Err(ReadError::unsaid(Blame::NoStruct(names)));
        };
        // A struct without fields has the same schema as a free-form object, so it is closed here.
        match entries.keys().next() {
            Some(key) if names.is_empty() => Err(de::Error::unknown_field(key, names)),
            _ => Ok(Entries::new(entries)),
        }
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
fn wide<T: FromStr + ToString>(reader: Reader<'_>) -> Option<T> {
    match reader.text() {
        Some(digits) => parse_exactly(digits),
        None => reader.number()?.to_string().parse().ok(),
    }
}

/// Only a number's usual spelling, since the keys `"1"` and `"01"` would become one entry.
fn parse_exactly<T: FromStr + ToString>(digits: &str) -> Option<T> {
    let number: T = digits.parse().ok()?;
    (number.to_string() == digits).then_some(number)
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
            // Bytes that are not UTF-8 survive serde's buffering, and fit no type that JSON can fill.
            Self::Unreadable => visitor.visit_bytes(&[0xff]),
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
        match self.fields(fields) {
            Ok(entries) => visitor.visit_map(entries),
            Err(error) => Err(error),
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
            None => Err(ReadError::unsaid(Blame::Value)),
        }
    }

    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match self.text() {
            Some(name) => visitor.visit_str(name),
            None => Err(ReadError::unsaid(Blame::Value)),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_unit()
    }
}
