//! An application's diagnostics alone, as the smallest scenario in which it waits or fails for the same reason.

mod failures;
mod waits;

use super::Note;
use crate::config::Problems;
use crate::scenario::Scenario;

/// In megabytes.
#[derive(Clone, Debug, PartialEq)]
pub enum Diagnosis {
    NoNodes,
    AmLimit { asked: u64, used: u64, limit: u64, is_users: bool, partition: Option<String> },
    TooLarge,
    OverMemoryLimit,
}

/// `None` if the text has no diagnostics.
pub fn read(file: &str, text: &str) -> Result<Option<(Scenario, Note)>, Problems> {
    match failures::read(text) {
        Some((scenario, diagnosis)) => Ok(Some((scenario, Note::Diagnosed(diagnosis)))),
        None => waits::looks_like(text).then(|| waits::read(file, text)).transpose(),
    }
}

/// A report is often wrapped over several lines.
fn in_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
