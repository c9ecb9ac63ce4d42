//! A scenario's node labels.

use serde::{Deserialize, Serialize};

use super::{ActionKind, Scenario};

/// What `[labels]` says of one label.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LabelSpec {
    /// If not, requests without a label may borrow its idle nodes.
    pub exclusive: bool,
}

impl Default for LabelSpec {
    fn default() -> Self {
        Self { exclusive: true }
    }
}

impl Scenario {
    /// Whether the scenario declares a label, or ever labels a node. Either turns node labels on.
    pub(super) fn has_labels(&self) -> bool {
        let by_action = self.actions.iter().any(|action| match &action.kind {
            ActionKind::AddNodes(spec) => spec.label.is_some(),
            ActionKind::LabelNode { label, .. } => label.is_some(),
            _ => false,
        });
        by_action || !self.labels.is_empty() || self.nodes.iter().any(|spec| spec.label.is_some())
    }
}
