//! Hadoop's own words: its log, its diagnostics, its exceptions and its commands.
//!
//! Users search for these texts, so each format is Hadoop's to the letter, odd spaces included. The oracle checks them;
//! see `docs/hadoop-log.md`.

mod audit;
mod commands;
mod diagnostics;
mod line;
mod log;
mod refusals;
mod summary;
#[cfg(test)]
mod tests;
mod values;

pub use commands::command_of_action;
pub use line::{Level, LogLine};

use super::Words;

/// Writes the ids and sizes of one run as Hadoop does.
#[derive(Clone, Copy)]
pub struct HadoopWords<'a>(Words<'a>);

impl<'a> Words<'a> {
    pub fn hadoop(self) -> HadoopWords<'a> {
        HadoopWords(self)
    }
}
