//! The scalar types of the scenario format.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::model::{Millis, units};

/// Megabytes, written as a number or as text such as `"8 GB"`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Memory(pub i64);

/// A length of time, or a moment counted from the start, such as `"30s"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span(pub Millis);

/// How long a task runs; `None` is written `"forever"`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Duration(pub Option<Millis>);

/// A setting's value, which may be written as text, a number or a boolean.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scalar(pub String);

impl Duration {
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.trim() == "forever" {
            Ok(Self(None))
        } else {
            units::parse_duration(text).map(|millis| Self(Some(millis)))
        }
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.map_or_else(|| "forever".into(), units::duration))
    }
}

/// Accepts any scalar, and parses its text.
struct AsText<T>(&'static str, fn(&str) -> Result<T, String>);

impl<T> de::Visitor<'_> for AsText<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        (self.1)(text).map_err(E::custom)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }
}

macro_rules! scalar {
    ($type:ty, $expected:literal, $read:expr, $write:expr) => {
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any(AsText($expected, $read))
            }
        }

        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let write: fn(&$type) -> String = $write;
                serializer.serialize_str(&write(self))
            }
        }
    };
}

scalar!(Memory, "memory, such as \"8 GB\"", |text| units::parse_memory(text).map(Memory), |mb| units::memory(mb.0));
scalar!(Span, "a time, such as \"30s\"", |text| units::parse_duration(text).map(Span), |span| units::duration(span.0));
scalar!(Duration, "a time, such as \"30s\", or \"forever\"", Duration::parse, Duration::to_string);
scalar!(
    Scalar,
    "text, a number or a boolean (a key with dots in it needs quotes)",
    |text| Ok(Scalar(text.into())),
    |scalar| scalar.0.clone()
);
