//! Parsed TOML to typed values.
//!
//! `toml`'s own deserializer offers every kind of value to every type, which compiles to a tenth of the page's code.
//! This one offers a type only the kind that it asks for.

use std::fmt::Display;

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, Expected, Unexpected, Visitor};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// A cause, and the offset in the text of what it is about.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.0)]
pub struct ReadError(pub Box<(String, Option<usize>)>);

impl ReadError {
    fn or_at(mut self, offset: usize) -> Self {
        self.0.1.get_or_insert(offset);
        self
    }
}

impl de::Error for ReadError {
    fn custom<T: Display>(cause: T) -> Self {
        Self(Box::new((cause.to_string(), None)))
    }
}

pub fn from_toml<T: de::DeserializeOwned>(text: &str) -> Result<T, ReadError> {
    Value(&parse(text)?).read(std::marker::PhantomData)
}

fn parse(text: &str) -> Result<Spanned<DeValue<'_>>, ReadError> {
    let root = DeTable::parse(text)
        .map_err(|error| ReadError(Box::new((error.message().into(), error.span().map(|span| span.start)))))?;
    Ok(Spanned::new(root.span(), DeValue::Table(root.into_inner())))
}

#[derive(Clone, Copy)]
struct Value<'a>(&'a Spanned<DeValue<'a>>);

impl<'a> Value<'a> {
    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, ReadError> {
        seed.deserialize(self).map_err(|error| error.or_at(self.0.span().start))
    }

    fn kind(self) -> Result<Unexpected<'a>, ReadError> {
        Ok(match self.0.get_ref() {
            DeValue::String(text) => Unexpected::Str(text),
            DeValue::Integer(number) => {
                let (digits, radix) = (number.as_str(), number.radix());
                let signed = i64::from_str_radix(digits, radix).map(Unexpected::Signed);
                let either = signed.or_else(|_| u64::from_str_radix(digits, radix).map(Unexpected::Unsigned));
                either.map_err(|_| ReadError::custom(format_args!("the number {number} is too large")))?
            }
            DeValue::Float(number) => match number.as_str().parse::<f64>() {
                Ok(float) if !float.is_infinite() || number.as_str().contains("inf") => Unexpected::Float(float),
                _ => return Err(ReadError::custom(format_args!("the number {number} is too large"))),
            },
            DeValue::Boolean(flag) => Unexpected::Bool(*flag),
            DeValue::Datetime(_) => Unexpected::Other("a date or a time of day"),
            DeValue::Array(_) => Unexpected::Seq,
            DeValue::Table(_) => Unexpected::Map,
        })
    }

    #[inline(never)]
    fn is_not(self, expected: &dyn Expected) -> ReadError {
        self.kind().map_or_else(|error| error, |kind| ReadError::invalid_type(kind, expected))
    }

    /// A list stands for a record with the given `fields`, in their order.
    #[inline(never)]
    fn entries(self, fields: &'static [&str], expected: &dyn Expected) -> Result<Entries<'a>, ReadError> {
        let mut rest: Vec<_> = match self.0.get_ref() {
            DeValue::Table(table) => {
                table.iter().map(|(key, value)| (&**key.get_ref(), key.span().start, Value(value))).collect()
            }
            DeValue::Array(items) if items.len() <= fields.len() => {
                fields.iter().zip(items.iter()).map(|(&key, item)| (key, item.span().start, Value(item))).collect()
            }
            _ => return Err(self.is_not(expected)),
        };
        rest.reverse();
        Ok(Entries { rest, value: self })
    }
}

macro_rules! forward {
    ($target:ident: $($method:ident)*) => {
        $(fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> { self.$target(visitor) })*
    };
}

impl<'de> Deserializer<'de> for Value<'_> {
    type Error = ReadError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match self.kind()? {
            Unexpected::Str(text) => visitor.visit_str(text),
            Unexpected::Bool(flag) => visitor.visit_bool(flag),
            Unexpected::Seq => self.deserialize_seq(visitor),
            Unexpected::Map => self.deserialize_map(visitor),
            _ => self.deserialize_f64(visitor),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match self.kind()? {
            Unexpected::Signed(number) => visitor.visit_i64(number),
            Unexpected::Unsigned(number) => visitor.visit_u64(number),
            Unexpected::Float(number) => visitor.visit_f64(number),
            _ => Err(self.is_not(&visitor)),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match self.0.get_ref() {
            DeValue::String(text) => visitor.visit_str(text),
            _ => Err(self.is_not(&visitor)),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match self.0.get_ref() {
            DeValue::Array(items) => visitor.visit_seq(Items(items.iter())),
            _ => Err(self.is_not(&visitor)),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        let mut entries = self.entries(&[], &visitor)?;
        visitor.visit_map(&mut entries)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        let mut entries = self.entries(fields, &visitor)?;
        visitor.visit_map(&mut entries)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, ReadError> {
        match self.0.get_ref() {
            DeValue::String(name) => visitor.visit_enum(StrDeserializer::new(name)),
            DeValue::Table(table) if table.len() == 1 => {
                let mut entries = self.entries(&[], &visitor)?;
                visitor.visit_enum(MapAccessDeserializer::new(&mut entries))
            }
            _ => Err(self.is_not(&"a name, or a table with one key")),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_unit()
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match self.entries(&[], &visitor)?.rest[..] {
            [] => visitor.visit_unit(),
            _ => Err(self.is_not(&"an empty table")),
        }
    }

    forward!(deserialize_str: deserialize_string deserialize_identifier);
    forward!(deserialize_f64: deserialize_f32 deserialize_i32 deserialize_i64);
    forward!(deserialize_f64: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    serde::forward_to_deserialize_any!(bool i8 i16 char bytes byte_buf unit_struct tuple tuple_struct);
}

struct Items<'a>(std::slice::Iter<'a, Spanned<DeValue<'a>>>);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = ReadError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, ReadError> {
        self.0.next().map(|item| Value(item).read(seed)).transpose()
    }
}

struct Entries<'a> {
    /// Each key with its offset and its value, the next one last.
    rest: Vec<(&'a str, usize, Value<'a>)>,
    /// Of the key that was read last.
    value: Value<'a>,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = ReadError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, ReadError> {
        let Some((key, offset, value)) = self.rest.pop() else { return Ok(None) };
        self.value = value;
        seed.deserialize(StrDeserializer::<ReadError>::new(key)).map(Some).map_err(|error| error.or_at(offset))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, ReadError> {
        self.value.read(seed)
    }
}
