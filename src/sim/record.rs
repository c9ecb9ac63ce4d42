//! What happened, as data. The page, the command line and the tests all read the same record. This module models
//! nothing in Hadoop.

use super::AmNote;
use crate::model::{AppId, AttemptId, Millis, NodeId, Note};
use crate::rm::{Call, Reply, YarnException};
use crate::scenario::ActionKind;

#[derive(Clone, Debug)]
pub struct Entry {
    pub time: Millis,
    pub what: Occurrence,
}

#[derive(Clone, Debug)]
pub enum Occurrence {
    Call(Actor, Call),
    /// A sub-step inside the ResourceManager.
    Inside(Note),
    Answer(Actor, Result<Reply, YarnException>),
    Am(AttemptId, AmNote),
    /// An action that involves no call of its own.
    Action(ActionKind),
    /// An action that could not even be attempted.
    ImpossibleAction(ActionKind, &'static str),
}

/// Who makes a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Actor {
    Administrator,
    /// The user of this application.
    Client(AppId),
    Node(NodeId),
    Am(AttemptId),
    Launcher,
    /// The clock, and Hadoop's background threads.
    Timer,
}

/// `None` while nobody watches.
#[derive(Clone, Debug, Default)]
pub struct Log(Option<Vec<Entry>>);

impl Log {
    pub fn watch(&mut self, watching: bool) {
        self.0 = watching.then(Vec::new);
    }

    pub fn is_watched(&self) -> bool {
        self.0.is_some()
    }

    pub fn add(&mut self, time: Millis, what: impl FnOnce() -> Occurrence) {
        if let Some(entries) = &mut self.0 {
            entries.push(Entry { time, what: what() });
        }
    }

    pub fn take(&mut self) -> Vec<Entry> {
        self.0.as_mut().map(std::mem::take).unwrap_or_default()
    }
}
