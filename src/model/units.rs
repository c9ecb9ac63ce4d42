//! Sizes and durations as people write them. This module models nothing in Hadoop.

use super::{Millis, Resource};

/// One pebibyte, in MB: far above any node, and far below where sums would overflow.
const MAX_MEGABYTES: f64 = (1_u64 << 30) as f64;
/// Ten years.
const MAX_MILLIS: f64 = 3.2e11;

const MEMORY_UNITS: &[(&[&str], f64)] = &[
    (&["", "m", "mb", "mi", "mib"], 1.0),
    (&["g", "gb", "gi", "gib"], 1024.0),
    (&["t", "tb", "ti", "tib"], 1024.0 * 1024.0),
];
const TIME_UNITS: &[(&[&str], f64)] = &[
    (&["ms", "millisecond", "milliseconds"], 1.0),
    (&["s", "sec", "secs", "second", "seconds"], 1e3),
    (&["m", "min", "mins", "minute", "minutes"], 6e4),
    (&["h", "hr", "hrs", "hour", "hours"], 3.6e6),
    (&["d", "day", "days"], 8.64e7),
];

/// Takes a number and its unit off the front of `text`; returns their product and the rest.
fn quantity<'a>(text: &'a str, units: &[(&[&str], f64)]) -> Option<(f64, &'a str)> {
    let split =
        |text: &'a str, belongs: fn(char) -> bool| text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()));
    let (number, rest) = split(text.trim_start(), |c| c.is_ascii_digit() || c == '.');
    let (unit, rest) = split(rest.trim_start(), |c| c.is_ascii_alphabetic());
    let (_, factor) = units.iter().find(|(names, _)| names.iter().any(|name| name.eq_ignore_ascii_case(unit)))?;
    Some((number.parse::<f64>().ok()? * factor, rest.trim_start()))
}

/// Reads `8192`, `8 GB` or `1.5g` as megabytes.
pub fn parse_memory(text: &str) -> Result<i64, String> {
    match quantity(text, MEMORY_UNITS) {
        Some((megabytes, "")) if megabytes > MAX_MEGABYTES => Err(format!("`{text}` is over the limit of 1024 TB")),
        Some((megabytes, "")) => Ok(megabytes.ceil() as i64),
        _ => Err(format!("`{text}` is not an amount of memory; write `8 GB`, or `8192` for MB")),
    }
}

/// Reads `500ms`, `30 seconds`, `1m 30s` or `2h`.
pub fn parse_duration(text: &str) -> Result<Millis, String> {
    if text.trim() == "0" {
        return Ok(0);
    }
    let mut total = 0.0;
    let mut rest = text;
    loop {
        let Some((part, tail)) = quantity(rest, TIME_UNITS) else {
            return Err(format!("`{text}` is not a length of time; write `500ms`, `30s`, `5m` or `2h`"));
        };
        total += part;
        rest = tail;
        if total > MAX_MILLIS {
            return Err(format!("`{text}` is over the limit of ten years"));
        } else if rest.is_empty() {
            return Ok(total.round() as Millis);
        }
    }
}

/// Writes megabytes exactly, in GB where that takes at most two decimals.
pub fn memory(megabytes: i64) -> String {
    if megabytes.unsigned_abs() >= 1024 && megabytes % 256 == 0 {
        format!("{} GB", megabytes as f64 / 1024.0)
    } else {
        format!("{megabytes} MB")
    }
}

/// Writes a duration exactly, in the form that [`parse_duration`] reads.
pub fn duration(millis: Millis) -> String {
    let hours = millis / 3_600_000;
    let minutes = millis / 60_000 % 60;
    let seconds = (millis % 60_000) as f64 / 1000.0;
    let parts = [(hours as f64, "h"), (minutes as f64, "m"), (seconds, "s")];
    let written: Vec<_> =
        parts.iter().filter(|(amount, _)| *amount > 0.0).map(|(n, unit)| format!("{n}{unit}")).collect();
    if written.is_empty() { "0s".into() } else { written.join(" ") }
}

/// Writes a moment as `01:02.345`, with hours in front once there are any.
pub fn clock(millis: Millis) -> String {
    let hours = millis / 3_600_000;
    let minutes = millis / 60_000 % 60;
    let seconds = millis / 1000 % 60;
    let hours = if hours > 0 { format!("{hours}:") } else { String::new() };
    format!("{hours}{minutes:02}:{seconds:02}.{:03}", millis % 1000)
}

/// Writes `1 node` or `3 nodes`.
pub fn counted(count: impl TryInto<i64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(i64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Writes `a, b and c`, or `a, b and 7 more` if there are more than `most`.
pub fn some_of(items: impl IntoIterator<Item = impl AsRef<str>>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(most).map(|item| item.as_ref().to_owned()).collect();
    let rest = items.count();
    let last = if rest > 0 { format!("{rest} more") } else { shown.pop().unwrap_or_default() };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

/// Writes `2 GB, 1 vcore`, followed by those of the extra `types` that it has any of.
pub fn size(size: Resource, types: &[impl AsRef<str>]) -> String {
    let extras = types.iter().zip(size.0).skip(2).filter(|(_, amount)| *amount != 0);
    let mut parts = vec![memory(size.memory()), counted(size.vcores(), "vcore")];
    parts.extend(extras.map(|(name, amount)| format!("{amount} {}", name.as_ref())));
    parts.join(", ")
}

/// Writes a fraction as a percentage with at most one decimal.
pub fn percent(fraction: f32) -> String {
    format!("{}%", (f64::from(fraction) * 1000.0).round() / 10.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_reads_with_or_without_a_unit() {
        assert_eq!(["8192", "8 GB", " 8g ", "1.5GiB"].map(parse_memory), [Ok(8192), Ok(8192), Ok(8192), Ok(1536)]);
        for bad in ["", "GB", "-1", "8 GB 2", "8,192", "1e9", "9999 TB", "８"] {
            assert!(parse_memory(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn what_is_written_reads_back() {
        for millis in [0, 1, 1500, 90_000, 3_600_001, 200_000_000] {
            assert_eq!(parse_duration(&duration(millis)), Ok(millis));
        }
        for megabytes in [0, 512, 1500, 1536, 1 << 20] {
            assert_eq!(parse_memory(&memory(megabytes)), Ok(megabytes));
        }
    }

    #[test]
    fn a_duration_needs_its_unit() {
        assert_eq!(parse_duration("1m30s"), Ok(90_000));
        assert_eq!(
            ["30 seconds", "1 Minute 30 secs", "2 hours"].map(parse_duration),
            [30_000, 90_000, 7_200_000].map(Ok)
        );
        assert!(parse_duration("30").is_err());
    }
}
