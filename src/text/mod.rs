//! All the prose. The modules below report what they did as data, and this module puts that data into words.
//!
//! Data that names everything in full has a `Display` here. Data with ids needs the [`Words`] of its run. Nothing reads
//! these words back to decide anything.

/// Has JSON show values of these types as their words.
macro_rules! serialize_as_text {
    ($($type:ty),*) => {$(
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )*};
}

mod cluster;
mod code;
mod conversion;
pub mod glossary;
pub mod hadoop;
mod import;
mod knobs;
mod limits;
mod machines;
mod parts;
mod phrases;
mod problems;
mod records;
mod releases;
mod scenario;
mod solve;
mod ticket;
mod verdicts;
mod whatif;
mod why;
mod words;

pub use cluster::WHAT_YARN_IS;
pub use code::Object;
pub use import::checklist::{ChecklistItem, checklist};
pub use knobs::{knob_label, knob_value};
pub use phrases::{listed, sentence, strings};
pub use ticket::{Ticket, TicketFix, executors_of};
pub use verdicts::{ToldVerdict, VerdictKind, VerdictLine, verdict_lines};
pub use why::RequestAnswers;
pub use words::{Worded, Words};
