//! Hands serde the members of a list, an object or an enum's variant.
//!
//! The generic methods here are compiled in the user's crate for each derived type, so whatever
//! need not be generic is in a plain function.

use std::any::type_name;
use std::collections::HashSet;
use std::net::Ipv6Addr;
use std::str::FromStr;

use serde::de::{self, DeserializeSeed, Deserializer, Visitor};
use serde_json::{Value, map};

use super::error::ReadError;
use super::path::Step;
use super::reader::Reader;
use crate::text::JsonObject;

/// `map_err`, without a closure to instantiate for every type.
macro_rules! or_place {
    ($result:expr, $error:ident => $placed:expr) => {
        match $result {
            Ok(value) => value,
            Err($error) => return Err($placed),
        }
    };
}

pub(super) struct Items<'a> {
    items: &'a [Value],
    read: usize,
}

impl<'a> Items<'a> {
    pub(super) fn new(items: &'a [Value]) -> Self {
        Self { items, read: 0 }
    }

    fn advance(&mut self) -> Option<Reader<'a>> {
        let item = self.items.get(self.read)?;
        self.read += 1;
        Some(Reader::of(item))
    }
}

impl<'a> de::SeqAccess<'a> for Items<'a> {
    type Error = ReadError;

    fn next_element_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ReadError> {
        let Some(item) = self.advance() else {
            return Ok(None);
        };
        let index = self.read - 1;
        let item = or_place!(seed.deserialize(item), error => error.at(Step::Index(index)));
        Ok(Some(item))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len() - self.read)
    }
}

pub(super) struct Entries<'a> {
    entries: map::Iter<'a>,
    key: &'a str,
    value: Reader<'a>,
    /// The keys so far that are a UUID, an IPv6 address, a date or a time, each in its usual spelling.
    identifiers: Option<HashSet<Value>>,
}

impl<'a> Entries<'a> {
    pub(super) fn new(entries: &'a JsonObject) -> Self {
        Self {
            entries: entries.iter(),
            key: "",
            value: Reader::Absent,
            identifiers: None,
        }
    }

    /// Moves to the next entry, and says whether there is one.
    fn advance(&mut self, key_type: &str) -> Result<bool, ReadError> {
        let Some((key, value)) = self.entries.next() else {
            return Ok(false);
        };
        self.key = key;
        self.value = Reader::of(value);
        // A map keeps one of two keys that parse to the same thing. Text keys stay apart. Inside a
        // tagged or untagged enum, serde buffers the keys, and their type is not known.
        if let Some(identifier) = usual_spelling(key)
            && !key_type.starts_with("alloc::")
            && !key_type.starts_with("serde_json")
            && !self.identifiers.get_or_insert_default().insert(identifier)
        {
            let error: ReadError = de::Error::custom("another key means the same");
            return Err(error.at_key(key));
        }
        Ok(true)
    }
}

fn usual_spelling(key: &str) -> Option<Value> {
    if let Ok(uuid) = uuid::Uuid::try_parse(key) {
        return Some(uuid.to_string().into());
    }
    if key.contains(':') {
        let spelling = respelt::<Ipv6Addr>(key)
            .or_else(|| respelt::<jiff::Timestamp>(key))
            .or_else(|| respelt::<jiff::civil::DateTime>(key))
            .or_else(|| respelt::<jiff::civil::Time>(key));
        return spelling.map(Value::String);
    }
    // chrono reads `2024-1-1` as a date too.
    let (year, rest) = key.split_once('-')?;
    let (month, day) = rest.split_once('-')?;
    let [year, month, day] = [year, month, day].map(|part| part.trim().parse::<u16>().ok());
    let (year, month, day) = (year?, month?, day?);
    let is_a_date = year >= 1000 && (1..=12).contains(&month) && (1..=31).contains(&day);
    is_a_date.then(|| vec![year, month, day].into())
}

fn respelt<T: FromStr + ToString>(key: &str) -> Option<String> {
    Some(key.parse::<T>().ok()?.to_string())
}

impl<'a> de::MapAccess<'a> for Entries<'a> {
    type Error = ReadError;

    fn next_key_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ReadError> {
        if !or_place!(self.advance(type_name::<S::Value>()), error => error) {
            return Ok(None);
        }
        let key = Reader::Key(self.key);
        let key = or_place!(seed.deserialize(key), error => error.at_key(self.key));
        Ok(Some(key))
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, ReadError> {
        Ok(or_place!(seed.deserialize(self.value), error => error.under(self.key)))
    }
}

pub(super) struct Variant<'a> {
    pub(super) name: &'a str,
    pub(super) content: Reader<'a>,
}

impl<'a> de::EnumAccess<'a> for Variant<'a> {
    type Error = ReadError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<(S::Value, Self), ReadError> {
        let name = or_place!(seed.deserialize(Reader::Key(self.name)), error => error);
        Ok((name, self))
    }
}

impl<'a> de::VariantAccess<'a> for Variant<'a> {
    type Error = ReadError;

    fn unit_variant(self) -> Result<(), ReadError> {
        if matches!(self.content, Reader::Absent) || self.content.is_null() {
            Ok(())
        } else {
            Err(ReadError::wants(&"null").under(self.name))
        }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, ReadError> {
        Ok(or_place!(seed.deserialize(self.content), error => error.under(self.name)))
    }

    fn tuple_variant<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, ReadError> {
        Ok(or_place!(self.content.deserialize_seq(visitor), error => error.under(self.name)))
    }

    fn struct_variant<V: Visitor<'a>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        let read = self.content.deserialize_struct("", fields, visitor);
        Ok(or_place!(read, error => error.under(self.name)))
    }
}

#[cfg(test)]
mod tests {
    use super::usual_spelling;

    #[test]
    fn a_date_is_the_same_without_its_zeros() {
        assert_eq!(usual_spelling("2024-1-1"), usual_spelling("2024-01-01"));
        assert_ne!(usual_spelling("2024-1-1"), usual_spelling("2024-01-10"));
        assert_eq!(usual_spelling("1-02-3"), None);
    }

    #[test]
    fn a_moment_is_the_same_in_every_zone_and_without_its_seconds() {
        for (one, other, is_same) in [
            ("2024-01-01T00:00:00Z", "2024-01-01T02:00:00+02:00", true),
            ("2024-01-01T00:00:00", "2024-01-01T00:00:00.000", true),
            ("2024-01-01T10:00:00", "2024-01-02T10:00:00", false),
            ("10:00", "10:00:00", true),
        ] {
            let spellings = [one, other].map(|key| usual_spelling(key).unwrap());
            assert_eq!(spellings[0] == spellings[1], is_same, "{one}");
        }
    }
}
