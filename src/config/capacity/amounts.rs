//! The bracketed forms of a capacity: `[memory=4096,vcores=4]`, and vectors such as `[memory=30%,vcores=2w]`. Hadoop
//! reads such a value twice, by slightly different rules, and so do we. Models `CapacitySchedulerConfiguration` for the
//! first reading, and `QueueCapacityConfigParser` for the second.

use super::QueueProblem;
use crate::config::ResourceTypes;
use crate::config::reader::trim;
use crate::model::{MAX_RESOURCE_TYPES, Resource};

/// An amount of each resource type.
pub type CapacityVector = [(CapacityUnit, f64); MAX_RESOURCE_TYPES];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CapacityUnit {
    Absolute,
    Percent,
    Weight,
}

pub fn uniform_vector(unit: CapacityUnit, value: f32) -> CapacityVector {
    [(unit, value.into()); MAX_RESOURCE_TYPES]
}

/// What is between the brackets, if the text has no other punctuation than is usual in names and in `extra`.
fn bracketed<'a>(text: &'a str, extra: &str) -> Option<&'a str> {
    let inner = text.strip_prefix('[')?.strip_suffix(']').filter(|inner| !inner.is_empty())?;
    inner.chars().all(|c| c.is_ascii_alphanumeric() || "_.,-= /".contains(c) || extra.contains(c)).then_some(inner)
}

fn pairs(inner: &str) -> impl Iterator<Item = (&str, &str)> {
    trim(inner).split(',').filter_map(|pair| {
        let mut parts = pair.split('=');
        Some((trim(parts.next()?), parts.next().filter(|value| !value.is_empty())?))
    })
}

fn type_index(name: &str, resources: &ResourceTypes) -> Option<usize> {
    if name == "memory" { Some(0) } else { resources.index_of(name) }
}

/// Quirk: `CapacitySchedulerConfiguration.updateResourceValuesFromConfig` converts a unit to mebibytes whatever the
/// resource type.
fn in_mebibytes(amount: i64, unit: &str) -> Option<i64> {
    let power = |units: &[&str]| units.iter().position(|known| *known == unit).map(|index| index as u32 + 1);
    let bytes = match unit {
        "" => return Some(amount),
        "m" | "u" | "n" | "p" => i128::from(amount) / 1000_i128.pow(power(&["m", "u", "n", "p"])?),
        _ if unit.ends_with('i') => i128::from(amount) * 1024_i128.pow(power(&["Ki", "Mi", "Gi", "Ti", "Pi"])?),
        _ => i128::from(amount) * 1000_i128.pow(power(&["k", "M", "G", "T", "P"])?),
    };
    Some((bytes >> 20).try_into().unwrap_or(i64::MAX))
}

pub fn is_size(text: &str) -> bool {
    bracketed(text, "").is_some()
}

pub fn is_bracketed(text: &str) -> bool {
    is_size(text) || vector_body(text).is_some()
}

/// The absolute resources in a value; zero if the value is of another form, or gives no memory.
pub fn size(text: &str, resources: &ResourceTypes) -> Result<Resource, QueueProblem> {
    let mut size = Resource::ZERO;
    for (name, value) in bracketed(text, "").into_iter().flat_map(pairs) {
        let digits = value.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let unit = &value[digits.len()..];
        if let Some(index) = type_index(name, resources).filter(|_| in_mebibytes(0, unit).is_some()) {
            let amount = digits.parse().ok().and_then(|amount| in_mebibytes(amount, unit));
            size.0[index] = amount.ok_or(QueueProblem::NotAWholeAmount { value: value.into(), name: name.into() })?;
        }
    }
    Ok(if size.memory() == 0 { Resource::ZERO } else { size })
}

fn vector_body(text: &str) -> Option<String> {
    let text = text.replace(' ', "");
    let inner = bracketed(&text, "%")?;
    let pieces: Vec<_> = inner.split('=').collect();
    let is_end = |index| index == 0 || index == pieces.len() - 1;
    let all_filled = pieces.iter().enumerate().all(|(index, piece)| piece.len() >= if is_end(index) { 1 } else { 2 });
    (pieces.len() > 1 && all_filled).then(|| inner.to_owned())
}

/// The names in brackets that are no resource type.
pub fn unknown_types(text: &str, resources: &ResourceTypes) -> Vec<String> {
    let body = vector_body(text).unwrap_or_default();
    pairs(&body).filter(|(name, _)| type_index(name, resources).is_none()).map(|(name, _)| name.into()).collect()
}

/// Any form of capacity as a vector; `None` if the text has none of the forms.
pub fn vector(text: &str, resources: &ResourceTypes) -> Result<Option<CapacityVector>, QueueProblem> {
    let split = |value: &str| {
        let suffix = value.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        (value[..value.len() - suffix.len()].parse::<f32>().ok(), suffix.to_owned())
    };
    let Some(body) = vector_body(text) else {
        return Ok(match split(&text.replace(' ', "")) {
            (Some(value), suffix) if suffix.is_empty() => Some(uniform_vector(CapacityUnit::Percent, value)),
            (Some(value), suffix) if suffix == "w" => Some(uniform_vector(CapacityUnit::Weight, value)),
            _ => None,
        });
    };
    let mut vector = uniform_vector(CapacityUnit::Absolute, 0.0);
    for (name, value) in pairs(&body) {
        let (number, suffix) = split(value);
        if suffix.contains(|c: char| c.is_ascii_digit() || c == '.') {
            continue;
        }
        let number = number
            .filter(|number| number.is_finite())
            .ok_or(QueueProblem::NotAnAmount { value: value.into(), name: name.into() })?;
        let (unit, number) = match suffix.as_str() {
            "%" => (CapacityUnit::Percent, number),
            "w" => (CapacityUnit::Weight, number),
            "" => (CapacityUnit::Absolute, number),
            unit => (CapacityUnit::Absolute, in_mebibytes(number as i64, unit).map_or(number, |amount| amount as f32)),
        };
        if let Some(index) = type_index(name, resources) {
            vector[index] = (unit, number.into());
        }
    }
    Ok(Some(vector))
}
