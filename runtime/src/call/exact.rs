//! Finds the numbers in a result that JSON would change.
//!
//! serde_json writes NaN and infinity as `null`, where nothing tells them from `None` any more, and
//! its values hold an integer past 64 bits as a float. So a result is first serialized into this
//! serializer, which writes nothing.

use std::fmt::{self, Display};

use serde::Serialize;
use serde::ser;

/// Why a result has no exact JSON.
#[derive(Debug)]
pub(super) enum Inexact {
    Number {
        /// Such as `.rows[2].mean`.
        path: String,
        /// Completes "The field is ...".
        problem: String,
    },
    /// The type's own `Serialize` failed.
    Custom(String),
}

type Checked = Result<(), Inexact>;

/// Checks every number in `value`.
pub(super) fn check<T: Serialize + ?Sized>(value: &T) -> Checked {
    value.serialize(Numbers)
}

fn float(value: f64) -> Checked {
    if value.is_finite() {
        return Ok(());
    }
    let problem = format!("{value}, for which JSON has no number");
    Err(Inexact::Number {
        path: String::new(),
        problem,
    })
}

fn wide_integer(value: &dyn Display, fits_64_bits: bool) -> Checked {
    if fits_64_bits {
        return Ok(());
    }
    let problem = format!("{value}, which a JSON number would round");
    Err(Inexact::Number {
        path: String::new(),
        problem,
    })
}

/// Puts `step` before the path of a fault.
fn under(mut checked: Checked, step: fmt::Arguments) -> Checked {
    if let Err(Inexact::Number { path, .. }) = &mut checked {
        path.insert_str(0, &step.to_string());
    }
    checked
}

struct Numbers;

/// Where the serializer is inside a list, a map or a struct.
#[derive(Default)]
struct Members {
    next_index: usize,
    key: String,
}

impl Members {
    fn item(&mut self, checked: Checked) -> Checked {
        self.next_index += 1;
        under(checked, format_args!("[{}]", self.next_index - 1))
    }
}

macro_rules! always_exact {
    ($($method:ident($($ignored:ty),*))*) => {$(
        fn $method(self, $(_: $ignored),*) -> Checked {
            Ok(())
        }
    )*};
}

macro_rules! has_members {
    ($($associated:ident: $method:ident($($ignored:ty),*))*) => {$(
        type $associated = Members;

        fn $method(self, $(_: $ignored),*) -> Result<Members, Inexact> {
            Ok(Members::default())
        }
    )*};
}

impl ser::Serializer for Numbers {
    type Ok = ();
    type Error = Inexact;

    always_exact! {
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_none() serialize_unit() serialize_unit_struct(&'static str)
        serialize_unit_variant(&'static str, u32, &'static str)
    }

    has_members! {
        SerializeSeq: serialize_seq(Option<usize>)
        SerializeTuple: serialize_tuple(usize)
        SerializeTupleStruct: serialize_tuple_struct(&'static str, usize)
        SerializeTupleVariant: serialize_tuple_variant(&'static str, u32, &'static str, usize)
        SerializeMap: serialize_map(Option<usize>)
        SerializeStruct: serialize_struct(&'static str, usize)
        SerializeStructVariant: serialize_struct_variant(&'static str, u32, &'static str, usize)
    }

    fn serialize_f32(self, value: f32) -> Checked {
        float(value.into())
    }

    fn serialize_f64(self, value: f64) -> Checked {
        float(value)
    }

    fn serialize_i128(self, value: i128) -> Checked {
        wide_integer(
            &value,
            i64::try_from(value).is_ok() || u64::try_from(value).is_ok(),
        )
    }

    fn serialize_u128(self, value: u128) -> Checked {
        wide_integer(&value, u64::try_from(value).is_ok())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Checked {
        check(value)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Checked {
        check(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Checked {
        under(check(value), format_args!(".{variant}"))
    }

    fn collect_str<T: Display + ?Sized>(self, _: &T) -> Checked {
        Ok(())
    }
}

macro_rules! has_items {
    ($($name:ident: $method:ident)*) => {$(
        impl ser::$name for Members {
            type Ok = ();
            type Error = Inexact;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Checked {
                self.item(check(value))
            }

            fn end(self) -> Checked {
                Ok(())
            }
        }
    )*};
}

has_items! {
    SerializeSeq: serialize_element
    SerializeTuple: serialize_element
    SerializeTupleStruct: serialize_field
    SerializeTupleVariant: serialize_field
}

macro_rules! has_fields {
    ($($name:ident)*) => {$(
        impl ser::$name for Members {
            type Ok = ();
            type Error = Inexact;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Checked {
                under(check(value), format_args!(".{key}"))
            }

            fn end(self) -> Checked {
                Ok(())
            }
        }
    )*};
}

has_fields!(SerializeStruct SerializeStructVariant);

impl ser::SerializeMap for Members {
    type Ok = ();
    type Error = Inexact;

    /// A key goes out as a string, so it is exact whatever its type.
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Checked {
        self.key = serde_json::to_string(key).unwrap_or_default();
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Checked {
        under(check(value), format_args!("[{}]", self.key))
    }

    fn end(self) -> Checked {
        Ok(())
    }
}

impl ser::Error for Inexact {
    fn custom<T: Display>(message: T) -> Self {
        Self::Custom(message.to_string())
    }
}

impl Display for Inexact {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number { path, problem } if path.is_empty() => {
                write!(formatter, "it is {problem}")
            }
            Self::Number { path, problem } => {
                write!(formatter, "{} is {problem}", path.trim_start_matches('.'))
            }
            Self::Custom(message) => formatter.write_str(message),
        }
    }
}

impl std::error::Error for Inexact {}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[derive(Serialize)]
    struct Row {
        mean: Option<f32>,
        ids: (u128, i128),
    }

    fn row(mean: Option<f32>, wide: u128) -> BTreeMap<u128, Vec<Row>> {
        let ids = (wide, i64::MIN.into());
        [(u128::MAX, vec![Row { mean, ids }])].into()
    }

    #[test]
    fn what_json_holds_passes() {
        assert!(check(&row(None, u64::MAX.into())).is_ok());
        assert!(check(&row(Some(f32::MAX), 0)).is_ok());
    }

    #[test]
    fn what_json_would_change_is_named() {
        let fault = |mean, wide| check(&row(mean, wide)).unwrap_err().to_string();
        assert!(
            fault(Some(f32::NAN), 0).ends_with("][0].mean is NaN, for which JSON has no number")
        );
        assert!(fault(None, 1 << 64).contains("][0].ids[0] is 18446744073709551616,"));
        assert!(
            check(&f64::INFINITY)
                .unwrap_err()
                .to_string()
                .starts_with("it is inf")
        );
    }
}
