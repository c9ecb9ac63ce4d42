//! The nodes that the scheduler does not count, in words.

use super::CauseWriter;
use crate::model::units;
use crate::sim::NodeManager;
use crate::text::listed;

/// Why a node is not among the scheduler's.
#[derive(Clone, Copy, PartialEq)]
enum Absence {
    Unhealthy,
    Silent,
    Gone,
    Joining,
}

impl Absence {
    fn of(node: &NodeManager) -> Self {
        match node {
            NodeManager { is_on: false, .. } => Self::Gone,
            NodeManager { is_silent: true, .. } => Self::Silent,
            NodeManager { is_healthy: false, .. } => Self::Unhealthy,
            _ => Self::Joining,
        }
    }
}

impl CauseWriter<'_> {
    pub(super) fn no_nodes(&self) -> String {
        if self.world.nodes.iter().len() == 0 {
            return "No NodeManager has registered, so the cluster has 0 MB. Submissions are accepted all the same."
                .into();
        }
        let kinds = [Absence::Unhealthy, Absence::Silent, Absence::Gone, Absence::Joining];
        format!("No node is registered and healthy, so the cluster has 0 MB: {}.", listed(&self.absent(&kinds)))
    }

    /// A sentence on the nodes that could be mended, with a space in front; nothing if there are none.
    pub(super) fn broken_nodes(&self) -> String {
        match &self.absent(&[Absence::Unhealthy, Absence::Silent])[..] {
            [] => String::new(),
            parts => format!(" Not counted: {}.", listed(parts)),
        }
    }

    fn absent(&self, kinds: &[Absence]) -> Vec<String> {
        let counted = &self.world.rm.scheduler.cluster.nodes;
        let absent = self.world.nodes.iter().filter(|node| !counted.contains_key(&node.id));
        let describe = |&kind: &Absence| {
            let count = absent.clone().filter(|node| Absence::of(node) == kind).count();
            let (is, has) = if count == 1 { ("is", "has") } else { ("are", "have") };
            let nodes = units::counted(count, "node");
            (count > 0).then(|| match kind {
                Absence::Unhealthy => format!("{nodes} {is} unhealthy"),
                Absence::Silent => format!("{nodes} {has} fallen silent"),
                Absence::Gone => format!("{nodes} {has} been removed or shut down"),
                Absence::Joining => format!("{nodes} {has} yet to join"),
            })
        };
        kinds.iter().filter_map(describe).collect()
    }
}
