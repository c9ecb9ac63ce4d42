//! A value that is drawn from the seed, the same on every platform.

use std::fmt;
use std::marker::PhantomData;

use rand_core::RngCore;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize};

use super::{FieldProblem, Memory, Span};

/// How many standard deviations above the median the 95th percentile of a normal distribution lies.
const P95_DEVIATIONS: f64 = 1.644_853_626_951_472_2;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Draw<T> {
    Fixed(T),
    /// Each entry is equally likely.
    OneOf(Vec<T>),
    Shaped(Shape<T>),
}

/// Exponential with `mean`, log-normal with `median` and `p95`, else uniform. `min` and `max` clamp the first two.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shape<T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    mean: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    median: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    p95: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    min: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<T>,
}

/// A whole number of some unit.
pub trait Quantity: Copy {
    fn number(self) -> f64;
    /// Stops at the most that the scenario format can write.
    fn of(number: f64) -> Self;
}

impl Quantity for u32 {
    fn number(self) -> f64 {
        self.into()
    }

    fn of(number: f64) -> Self {
        number as u32
    }
}

impl Quantity for Memory {
    fn number(self) -> f64 {
        self.0 as f64
    }

    fn of(number: f64) -> Self {
        Self((number as i64).min(1 << 30))
    }
}

impl Quantity for Span {
    fn number(self) -> f64 {
        self.0 as f64
    }

    fn of(number: f64) -> Self {
        Self((number as u64).min(3650 * 86_400_000))
    }
}

/// Two numbers strictly between 0 and 1. Every draw takes both, so that changing one distribution changes no other.
fn roll(random: &mut impl RngCore) -> [f64; 2] {
    [(); 2].map(|()| ((random.next_u64() >> 12) as f64 + 0.5) / (1u64 << 52) as f64)
}

impl<T: Clone> Draw<T> {
    /// For values that are not numbers.
    pub fn pick(&self, random: &mut impl RngCore) -> Result<T, FieldProblem> {
        let [chance, _] = roll(random);
        match self {
            Self::Fixed(value) => Ok(value.clone()),
            Self::OneOf(values) => {
                values.get((chance * values.len() as f64) as usize).cloned().ok_or(FieldProblem::EmptyList)
            }
            Self::Shaped(_) => Err(FieldProblem::NotAName),
        }
    }
}

impl<T: Quantity> Draw<T> {
    /// What comes from a distribution is at least 1: a container, a megabyte, a millisecond.
    pub fn draw(&self, random: &mut impl RngCore) -> Result<T, FieldProblem> {
        let Self::Shaped(shape) = self else { return self.pick(random) };
        let [mean, median, p95, min, max] =
            [shape.mean, shape.median, shape.p95, shape.min, shape.max].map(|value| value.map(T::number));
        let [first, second] = roll(random);
        let number = match (mean, median, p95, min.zip(max)) {
            (.., Some((min, max))) if min > max => return Err(FieldProblem::MinAboveMax),
            (None, None, None, Some((min, max))) => min - 0.5 + first * (max - min + 1.0),
            (Some(mean), None, None, _) => -mean * libm::log(first),
            (None, Some(median), Some(p95), _) if median > 0.0 && p95 >= median => {
                let normal = libm::sqrt(-2.0 * libm::log(first)) * libm::cos(std::f64::consts::TAU * second);
                median * libm::exp(normal * libm::log(p95 / median) / P95_DEVIATIONS)
            }
            (None, Some(_), Some(_), _) => return Err(FieldProblem::BadMedian),
            _ => return Err(FieldProblem::UnknownDistribution),
        };
        Ok(T::of(libm::round(number).max(min.unwrap_or(1.0)).min(max.unwrap_or(f64::MAX))))
    }
}

/// By hand rather than `untagged`, which would hide what is wrong with the value inside.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Draw<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyForm(PhantomData))
    }
}

struct AnyForm<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for AnyForm<T> {
    type Value = Draw<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value, a list to choose from, or a distribution")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Draw<T>, E> {
        T::deserialize(text.into_deserializer()).map(Draw::Fixed)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Draw<T>, E> {
        T::deserialize(number.into_deserializer()).map(Draw::Fixed)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Draw<T>, E> {
        T::deserialize(number.into_deserializer()).map(Draw::Fixed)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Draw<T>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(Draw::OneOf)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Draw<T>, A::Error> {
        Shape::deserialize(MapAccessDeserializer::new(table)).map(Draw::Shaped)
    }
}

#[cfg(test)]
mod tests {
    use rand_core::SeedableRng;
    use rand_pcg::Pcg32;

    use super::*;

    fn sorted_draws(json: &str) -> Vec<u32> {
        let (draw, random) = (serde_json::from_str::<Draw<u32>>(json).unwrap(), &mut Pcg32::seed_from_u64(1));
        let mut numbers: Vec<_> = (0..20_000).map(|_| draw.draw(random).unwrap()).collect();
        numbers.sort_unstable();
        numbers
    }

    fn is_near(found: u32, wanted: u32) -> bool {
        found.abs_diff(wanted) * 20 < wanted
    }

    #[test]
    fn each_distribution_has_the_figures_that_name_it() {
        let exponential = sorted_draws(r#"{"mean": 1000}"#);
        assert!(is_near(exponential.iter().sum::<u32>() / 20_000, 1000) && is_near(exponential[10_000], 693));
        let log_normal = sorted_draws(r#"{"median": 1000, "p95": 5000, "max": 9000}"#);
        assert!(is_near(log_normal[10_000], 1000) && is_near(log_normal[19_000], 5000));
        assert_eq!(log_normal[19_999], 9000);
        for even in [r#"{"min": 2, "max": 5}"#, "[2, 3, 4, 5]"].map(sorted_draws) {
            assert!((2..=5).all(|value| is_near(even.iter().filter(|&&drawn| drawn == value).count() as u32, 5000)));
        }
    }
}
