//! A step with its place in Hadoop's code, as `run --steps` and `rm --stacks` write it.

use serde::Serialize;

use super::Event;
use crate::text::{Object, Words};
use crate::trace::{Record, Thread};

#[derive(Serialize)]
pub struct Step {
    #[serde(flatten)]
    event: Event,
    /// Whose thread takes the step: `resourcemanager` or `master`.
    process: Option<&'static str>,
    thread: &'static str,
    frames: Vec<&'static str>,
    /// The release of the frames, if that is not the one that is modelled.
    #[serde(skip_serializing_if = "Option::is_none")]
    hadoop: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    object: Option<Object>,
}

impl Step {
    pub(super) fn new(record: &Record, words: Words) -> Self {
        let process = if record.thread.is_masters() { "master" } else { "resourcemanager" };
        Self {
            event: Event::new(record, words),
            process: (record.thread != Thread::Outside).then_some(process),
            thread: record.thread.name(),
            frames: record.frames.iter().map(|frame| frame.name()).collect(),
            hadoop: record.frames.iter().any(|frame| frame.is_of_2_6()).then_some("2.6"),
            object: words.object(record),
        }
    }
}
