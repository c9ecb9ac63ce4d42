//! What to run until.

use serde::Deserialize;

use crate::text::{Line, Machine, Weight, Words};

/// A description of a line. Whatever is left out does not matter.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cue {
    /// The name of the call or the event.
    pub event: Option<String>,
    pub app: Option<String>,
    pub node: Option<String>,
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
    pub fn matches(&self, line: &Line, words: Words) -> bool {
        let change = line.change.filter(|change| change.from != change.to);
        self.event.as_ref().is_none_or(|event| line.label == *event)
            && self.app.as_ref().is_none_or(|name| line.app.is_some_and(|app| words.app(app) == *name))
            && self.node.as_ref().is_none_or(|name| line.node.is_some_and(|node| words.place(node) == name))
            && self.changes.is_none_or(|machine| change.is_some_and(|change| Machine::of(change.subject) == machine))
            && self.becomes.as_ref().is_none_or(|state| change.is_some_and(|change| change.to == state))
            && self.says.as_ref().is_none_or(|text| line.text.contains(text))
            && (!self.trouble || line.weight == Weight::Trouble)
    }
}
