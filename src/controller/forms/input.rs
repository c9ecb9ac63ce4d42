//! What has been typed into a form, and reading it as numbers, sizes and times.

use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::Sheet;
use super::field::{OTHER, WHEN};
use crate::config::value_for_hadoop;
use crate::model::units;
use crate::scenario::{Extras, Memory, Overrides, Scalar, Span};
use crate::text::sentence;

#[derive(Clone, Default)]
pub struct Input {
    typed: FxHashMap<String, String>,
    initial: FxHashMap<String, String>,
    /// The fields that stand for a Hadoop key, with that key.
    keys: Vec<(String, String)>,
    errors: FxHashMap<String, String>,
    /// The Hadoop keys that the user has set in earlier forms, oldest first.
    pub(super) typed_earlier: Vec<String>,
}

pub type Parser<T> = fn(&str) -> Result<T, String>;

pub fn whole<T: FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("“{text}” is not a whole number in range"))
}

pub fn at_least_one(text: &str) -> Result<u32, String> {
    Some(whole(text)?).filter(|&count| count > 0).ok_or("must be at least 1".into())
}

pub fn memory(text: &str) -> Result<Memory, String> {
    units::parse_memory(text).map(Memory)
}

pub fn span(text: &str) -> Result<Span, String> {
    units::parse_duration(text).map(Span)
}

impl Input {
    pub(super) fn after(typed_earlier: Vec<String>) -> Self {
        Self { typed_earlier, ..Self::default() }
    }

    /// Empty for a field that is not on the sheet, whatever was once typed into it.
    pub fn get(&self, id: &str) -> &str {
        self.initial.get(id).map_or("", |initial| self.typed.get(id).unwrap_or(initial))
    }

    pub fn error(&self, id: &str) -> Option<&str> {
        self.errors.get(id).map(String::as_str)
    }

    pub(super) fn type_in(&mut self, id: String, value: String) {
        self.errors.remove(&id);
        self.typed.insert(id, value);
    }

    pub(super) fn follow(&mut self, sheet: &Sheet) {
        self.initial = sheet.fields().map(|field| (field.id.clone(), field.initial.clone())).collect();
        self.keys = sheet.fields().filter_map(|field| Some((field.id.clone(), field.key.clone()?))).collect();
    }

    pub(super) fn clear_errors(&mut self) {
        self.errors.clear();
    }

    pub(super) fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub(super) fn refuse(&mut self, id: &str, why: &str) {
        let why = why.strip_prefix("must ").map_or(why.into(), |rest| format!("it must {rest}"));
        self.errors.entry(id.into()).or_insert_with(|| sentence(&why));
    }

    pub(super) fn is_checked(&self, id: &str) -> bool {
        self.get(id) == "true"
    }

    pub(super) fn is_now(&self) -> bool {
        self.get(WHEN) == "now"
    }

    pub(super) fn is_changed(&self, id: &str) -> bool {
        self.typed.get(id).is_some_and(|typed| Some(typed) != self.initial.get(id))
    }

    /// `None` if the field is empty.
    pub(super) fn text(&self, id: &str) -> Option<String> {
        Some(self.get(id).trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// The same as [`Self::picked_or_typed`], for a sheet, where nothing is refused.
    pub(super) fn choice(&self, id: &str) -> &str {
        if self.get(id) == OTHER { self.get(&format!("{id}{OTHER}")).trim() } else { self.get(id) }
    }

    pub(super) fn picked_or_typed(&mut self, id: &str) -> String {
        let id = if self.get(id) == OTHER { format!("{id}{OTHER}") } else { id.into() };
        self.required(&id, |text| Ok(text.into()))
    }

    pub(super) fn list(&self, id: &str) -> Vec<String> {
        self.get(id).split([',', ' ']).filter(|item| !item.is_empty()).map(Into::into).collect()
    }

    pub(super) fn optional<T>(&mut self, id: &str, parse: Parser<T>) -> Option<T> {
        parse(&self.text(id)?).inspect_err(|why| self.refuse(id, why)).ok()
    }

    /// After an error the value is a stand-in, so that the other fields get checked too.
    pub(super) fn required<T: Default>(&mut self, id: &str, parse: Parser<T>) -> T {
        if self.text(id).is_none() {
            self.refuse(id, "this needs a value");
        }
        self.optional(id, parse).unwrap_or_default()
    }

    /// Entries such as `name=value`, one after each `separator`.
    pub(super) fn pairs(&mut self, id: &str, separator: char) -> Vec<(String, String)> {
        let text = self.get(id).to_owned();
        let entries = text.split(separator).map(str::trim).filter(|entry| !entry.is_empty());
        let pairs = entries.filter_map(|entry| {
            let pair = entry.split_once('=').map(|(name, value)| (name.trim().into(), value.trim().into()));
            if pair.is_none() {
                self.refuse(id, &format!("“{entry}” is not of the form name=value"));
            }
            pair
        });
        pairs.collect()
    }

    pub(super) fn extras(&mut self, id: &str) -> Extras {
        let pairs = self.pairs(id, ',').into_iter();
        pairs
            .filter_map(|(name, amount)| Some((name, whole(&amount).inspect_err(|why| self.refuse(id, why)).ok()?)))
            .collect()
    }

    pub(super) fn has_changes(&self) -> bool {
        self.typed.keys().any(|id| self.is_changed(id))
    }

    pub fn changed_keys(&self) -> Vec<String> {
        self.keys.iter().filter(|(id, _)| self.is_changed(id)).map(|(_, key)| key.clone()).collect()
    }

    /// The Hadoop settings that the user has changed, as Hadoop reads them.
    pub(super) fn overrides(&mut self) -> Overrides {
        let changed: Vec<_> = self.keys.iter().filter(|(id, _)| self.is_changed(id)).cloned().collect();
        let setting = |(id, key): (String, String)| {
            let value = value_for_hadoop(&key, self.get(&id)).inspect_err(|why| self.refuse(&id, why)).ok()?;
            Some((key, Scalar(value)))
        };
        changed.into_iter().filter_map(setting).collect()
    }
}

/// What [`Input::pairs`] reads.
pub fn write_pairs<'a>(pairs: impl IntoIterator<Item = (&'a String, impl ToString)>, separator: &str) -> String {
    let entries: Vec<_> = pairs.into_iter().map(|(name, value)| format!("{name}={}", value.to_string())).collect();
    entries.join(separator)
}
