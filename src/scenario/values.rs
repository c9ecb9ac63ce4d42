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

/// What a clock on the wall shows, as milliseconds since midnight. It is written `"22:00"`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TimeOfDay(pub Millis);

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

impl TimeOfDay {
    const DAY: Millis = 24 * 3_600_000;

    /// Reads `22:00`, `6:00:30` or `10 pm`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let unreadable = || format!("`{text}` is not a time of day; write `06:00`");
        let lower = text.trim().to_ascii_lowercase();
        let half =
            [("am", 0), ("pm", 12)].into_iter().find_map(|(mark, hours)| Some((lower.strip_suffix(mark)?, hours)));
        let numbers: Option<Vec<u8>> =
            half.map_or(&*lower, |it| it.0).split(':').map(|it| it.trim().parse().ok()).collect();
        let (hours, rest) = match (numbers.as_deref(), half) {
            (Some(&[hours @ 1..=12, ref rest @ ..]), Some((_, later))) => (hours % 12 + later, rest),
            (Some(&[hours, ref rest @ ..]), None) if !rest.is_empty() => (hours, rest),
            _ => return Err(unreadable()),
        };
        let [minutes, seconds] = [0, 1].map(|place| Millis::from(rest.get(place).copied().unwrap_or(0)));
        let millis = ((Millis::from(hours) * 60 + minutes) * 60 + seconds) * 1000;
        let is_valid = rest.len() <= 2 && minutes < 60 && seconds < 60 && millis <= Self::DAY;
        is_valid.then_some(Self(millis % Self::DAY)).ok_or_else(unreadable)
    }

    /// What the clock shows so much later.
    pub fn after(self, millis: Millis) -> Self {
        Self((self.0 + millis % Self::DAY) % Self::DAY)
    }

    /// How long it is until the clock next shows `other`. That is a whole day if it does so now.
    pub fn until(self, other: Self) -> Millis {
        (other.0 + Self::DAY - self.0 - 1) % Self::DAY + 1
    }
}

impl fmt::Display for TimeOfDay {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:02}:{:02}", self.0 / 3_600_000, self.0 / 60_000 % 60)?;
        match self.0 / 1000 % 60 {
            0 => Ok(()),
            seconds => write!(f, ":{seconds:02}"),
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
scalar!(TimeOfDay, "a time of day in quotes, such as \"06:00\"", TimeOfDay::parse, TimeOfDay::to_string);
scalar!(
    Scalar,
    "text, a number or a boolean (a key with dots in it needs quotes)",
    |text| Ok(Scalar(text.into())),
    |scalar| scalar.0.clone()
);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_of_day_is_read_as_people_write_it() {
        let read = |text| TimeOfDay::parse(text).map(|time| time.to_string()).unwrap_or_default();
        let texts = ["6:00", " 22:00:30", "10 PM", "12:15am", "24:00"];
        assert_eq!(texts.map(read), ["06:00", "22:00:30", "22:00", "00:15", "00:00"]);
        assert_eq!(["6", "25:00", "24:01", "6:60", "13pm", "1:2:3:4", ""].map(read), [""; 7]);
    }

    #[test]
    fn the_next_time_that_the_clock_shows_may_be_tomorrow() {
        let [evening, morning] = ["22:00", "06:00"].map(|text| TimeOfDay::parse(text).unwrap());
        assert_eq!(
            [evening.until(morning), morning.until(evening), evening.until(evening)].map(|it| it / 3_600_000),
            [8, 16, 24]
        );
    }
}
