//! What happened, as data. The page, the command line and the tests all read the same record.

use super::MasterNote;
use crate::model::{AppId, AttemptId, Millis, NodeId, Note};
use crate::rm::{Call, Reply, YarnException};
use crate::scenario::Deed;

#[derive(Clone, Debug)]
pub struct Entry {
    pub time: Millis,
    pub what: Happening,
}

#[derive(Clone, Debug)]
pub enum Happening {
    Call(Actor, Call),
    /// A sub-step inside the ResourceManager.
    Inside(Note),
    Answer(Actor, Result<Reply, YarnException>),
    Master(AttemptId, MasterNote),
    /// An action that involves no call of its own.
    Deed(Deed),
    /// An action that could not even be attempted.
    Futile(Deed, &'static str),
}

/// Who makes a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Actor {
    Administrator,
    /// The user of this application.
    Client(AppId),
    Node(NodeId),
    Master(AttemptId),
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

    #[inline]
    pub fn add(&mut self, time: Millis, what: impl FnOnce() -> Happening) {
        if let Some(entries) = &mut self.0 {
            push(entries, time, what);
        }
    }

    pub fn take(&mut self) -> Vec<Entry> {
        self.0.as_mut().map(std::mem::take).unwrap_or_default()
    }
}

/// Out of line, as the kernel's notes are.
#[cold]
#[inline(never)]
fn push(entries: &mut Vec<Entry>, time: Millis, what: impl FnOnce() -> Happening) {
    entries.push(Entry { time, what: what() });
}
