//! The administrator's part in node labels. This module stands in for `yarn rmadmin`.

use super::{Actor, World};
use crate::model::NodeId;
use crate::rm::{Call, Reply, YarnException};

impl World {
    /// Adding a label leaves no events, so these calls can follow the start at once.
    pub(super) fn add_declared_labels(&mut self) {
        for (label, spec) in &self.plan.clone().scenario.labels {
            _ = self.call(Actor::Administrator, Call::AddLabel { label: label.clone(), exclusive: spec.exclusive });
        }
    }

    /// A label that does not exist yet is added first, as an exclusive label.
    pub(super) fn label_node(&mut self, node: NodeId, label: Option<&str>) -> Result<Reply, YarnException> {
        if let Some(name) = label.filter(|name| self.rm.existing_label(name).is_err()) {
            self.call(Actor::Administrator, Call::AddLabel { label: name.into(), exclusive: true })?;
        }
        self.call(Actor::Administrator, Call::LabelNode { node, label: label.map(str::to_owned) })
    }
}
