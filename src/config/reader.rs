//! Typed look-ups that collect every problem instead of stopping at the first, and remember which keys were used.

use rustc_hash::FxHashSet;

use super::{CAPACITY, Cause, Change, Circumstance, Expected, Origin, Problem, Properties, ValueProblem, known};
use crate::model::{Millis, units};

pub struct Reader<'a> {
    pub properties: &'a Properties,
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
    used: FxHashSet<String>,
    sorted_keys: Vec<&'a str>,
}

impl<'a> Reader<'a> {
    pub fn new(properties: &'a Properties) -> Self {
        let mut sorted_keys: Vec<_> = properties.keys().collect();
        sorted_keys.sort();
        let warnings = properties.warnings.clone();
        Self { properties, errors: Vec::new(), warnings, used: FxHashSet::default(), sorted_keys }
    }

    pub fn keys_under(&self, prefix: &str) -> Vec<&'a str> {
        let first = self.sorted_keys.partition_point(|key| *key < prefix);
        self.sorted_keys[first..].iter().copied().take_while(|key| key.starts_with(prefix)).collect()
    }

    pub fn has(&self, change: Change) -> bool {
        self.properties.hadoop.has(change)
    }

    /// Refuses a value that only a later release accepts.
    pub fn refuse_without(&mut self, change: Change, key: &str) {
        let text = trim(&self.properties.get(key).unwrap_or_default()).into();
        self.refuse(key, ValueProblem::NotInRelease { text, release: self.properties.hadoop.release, change });
    }

    pub fn has_used(&self, key: &str) -> bool {
        self.used.contains(key)
    }

    fn problem(&self, key: &str, cause: Cause) -> Problem {
        self.properties.origin(key).cloned().unwrap_or_else(Origin::default).problem(cause).about(key)
    }

    pub fn refuse(&mut self, key: &str, cause: impl Into<Cause>) {
        let value = self.properties.get(key).unwrap_or_default();
        let circumstance = if value.contains(&format!("${{{key}}}")) {
            Some(Circumstance::SelfDefined)
        } else if value.contains("${") {
            Some(Circumstance::UndefinedVariable)
        } else {
            ["{{", "[%", "<%", "%{"].iter().any(|mark| value.contains(mark)).then_some(Circumstance::UnfilledTemplate)
        };
        let problem = Problem { circumstance, ..self.problem(key, cause.into()) };
        // A key that many queues inherit is still one mistake.
        if !self.errors.iter().take(100).any(|earlier| *earlier == problem) {
            self.errors.push(problem);
        }
    }

    pub fn warn(&mut self, key: &str, cause: impl Into<Cause>) {
        self.warnings.push(self.problem(key, cause.into()));
    }

    /// The value as written, padding included.
    pub fn text(&mut self, key: &str) -> Option<String> {
        // A link leaves every other key out.
        debug_assert!(key.starts_with(CAPACITY) || known::is_about_scheduling(key), "`known` lacks {key}");
        let value = self.properties.get(key).filter(|_| self.properties.hadoop.lacks_for(key).is_none())?;
        self.used.insert(key.to_owned());
        Some(value)
    }

    /// The trimmed value through `parse`; a value that fails is reported and counts as unset.
    pub fn parsed<T>(&mut self, key: &str, expected: Expected, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let text = self.text(key)?;
        let value = parse(trim(&text));
        if value.is_none() {
            self.refuse(key, ValueProblem::Unreadable { text: trim(&text).into(), expected });
        }
        value
    }

    pub fn long(&mut self, key: &str) -> Option<i64> {
        self.parsed(key, Expected::Long, whole_number)
    }

    pub fn int(&mut self, key: &str) -> Option<i32> {
        self.parsed(key, Expected::Int, |text| whole_number(text)?.try_into().ok())
    }

    pub fn float(&mut self, key: &str) -> Option<f32> {
        self.parsed(key, Expected::Number, float)
    }

    pub fn millis(&mut self, key: &str) -> Option<Millis> {
        self.parsed(key, Expected::Millis, |text| whole_number(text)?.try_into().ok())
    }

    /// Milliseconds, or a number with a unit such as `15m`.
    pub fn duration(&mut self, key: &str) -> Option<Millis> {
        self.parsed(key, Expected::Duration, |text| text.parse().ok().or_else(|| units::parse_duration(text).ok()))
    }

    /// Hadoop takes anything but `true` and `false` as unset.
    pub fn flag(&mut self, key: &str) -> Option<bool> {
        let text = self.text(key)?;
        let flag = trim(&text).to_ascii_lowercase().parse().ok();
        if flag.is_none() {
            self.warn(key, ValueProblem::NotAFlag(trim(&text).into()));
        }
        flag
    }

    /// The trimmed items of a comma-separated list.
    pub fn list(&mut self, key: &str) -> Vec<String> {
        let text = self.text(key).unwrap_or_default();
        text.split(',').filter(|item| !item.is_empty()).map(|item| trim(item).to_owned()).collect()
    }
}

/// Trims as Java does: control characters and spaces, but no other white space.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c| c <= ' ')
}

fn whole_number(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
        Some(hex) => i64::from_str_radix(hex, 16).ok()?.checked_mul(sign),
        None => text.parse().ok(),
    }
}

/// A finite number, which may end in Java's `f` or `d`.
pub fn float(text: &str) -> Option<f32> {
    text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text).parse().ok().filter(|number: &f32| number.is_finite())
}
