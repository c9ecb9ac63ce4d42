//! What to run until.

use serde::{Deserialize, Serialize};

use crate::model::{AttemptId, ContainerId};
use crate::scenario::Memory;
use crate::text::Words;
use crate::trace::{FactKind, Machine, Record, Weight};

/// A description of a record. Whatever is left out does not matter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cue {
    /// The name of the call or the event.
    pub event: Option<String>,
    pub fact: Option<FactKind>,
    /// A `Class.method` that is the innermost on the stack.
    pub frame: Option<String>,
    pub app: Option<String>,
    pub attempt: Option<AttemptId>,
    pub container: Option<ContainerId>,
    pub node: Option<String>,
    /// The class of a service.
    pub service: Option<String>,
    pub count: Option<i64>,
    pub memory: Option<Memory>,
    /// A machine of this kind changes its state.
    pub changes: Option<Machine>,
    /// A machine enters this state.
    pub becomes: Option<String>,
    /// The sentence has these words in it.
    pub says: Option<String>,
    /// Something is refused, lost or invalid.
    pub trouble: bool,
}

impl Cue {
    pub fn matches(&self, record: &Record, words: Words) -> bool {
        let Record { fact, change, .. } = record;
        // A cue that was written before a kind of line existed must not stop at such a line.
        (fact.kind().is_numbered() || self.fact.is_some() || self.frame.is_some())
            && self.frame.as_ref().is_none_or(|name| record.frames.last().is_some_and(|frame| frame.name() == name))
            && self.event.as_ref().is_none_or(|event| fact.name() == event)
            && self.fact.is_none_or(|kind| fact.kind() == kind)
            && self.app.as_ref().is_none_or(|name| record.app.is_some_and(|app| words.app(app) == *name))
            && self.attempt.is_none_or(|attempt| record.attempt == Some(attempt))
            && self.container.is_none_or(|container| record.containers.contains(&container))
            && self.node.as_ref().is_none_or(|name| record.node.is_some_and(|node| words.place(node) == name))
            && self.service.as_deref().is_none_or(|class| fact.service().map(<&str>::from) == Some(class))
            && self.count.is_none_or(|count| fact.count() == Some(count))
            && self.memory.is_none_or(|memory| fact.size().is_some_and(|size| size.memory() == memory.0))
            && self.changes.is_none_or(|machine| change.is_some_and(|change| Machine::of(change.subject) == machine))
            && self.becomes.as_ref().is_none_or(|state| change.is_some_and(|change| change.to == state))
            && (!self.trouble || record.weight == Weight::Trouble)
            && self.says.as_ref().is_none_or(|text| words.fact(fact).contains(text))
    }
}
