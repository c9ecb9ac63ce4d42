//! The labels that exist, which nodes have them, and how large each partition is. Models `RMNodeLabelsManager`.

use std::collections::BTreeMap;
use std::ops::Index;

use super::SchedulerNode;
use crate::model::{ByLabel, Label, NodeId, Resource};

#[derive(Clone, Debug, Default)]
pub struct NodeLabelsManager {
    partitions: ByLabel<Partition>,
    /// A node keeps its label while it is away from the cluster.
    assigned: BTreeMap<NodeId, Label>,
}

/// The nodes that have one label.
#[derive(Clone, Debug, Default)]
pub struct Partition {
    /// `None` for the unlabelled nodes, and for a label that has not been added.
    pub exclusivity: Option<Exclusivity>,
    pub nodes: usize,
    pub size: Resource,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exclusivity {
    Exclusive,
    /// Requests without a label may borrow what is idle.
    NonExclusive,
}

impl NodeLabelsManager {
    /// The unlabelled partition, then each label that has been added.
    pub fn iter(&self) -> impl Iterator<Item = (Label, &Partition)> {
        self.partitions.iter().filter(|(label, partition)| *label == Label::NONE || partition.exclusivity.is_some())
    }

    pub fn add(&mut self, label: Label, sharing: Exclusivity) {
        self.partitions[label].exclusivity = Some(sharing);
    }

    /// `replaceLabelsOnNode`: returns whether the label is new to the node. The scheduler's node follows when the
    /// scheduler handles the event.
    pub fn assign(&mut self, node: NodeId, label: Label) -> bool {
        self.assigned.insert(node, label) != Some(label)
    }

    pub fn assigned_to(&self, node: NodeId) -> Label {
        self.assigned.get(&node).copied().unwrap_or_default()
    }

    /// The nodes that have been given a label, whether or not they are in the cluster.
    pub fn assignments(&self) -> impl Iterator<Item = (NodeId, Label)> {
        self.assigned.iter().map(|(&node, &label)| (node, label)).filter(|&(_, label)| label != Label::NONE)
    }

    /// The labels and their assignments, which outlast a restart.
    pub(super) fn stored(&self) -> Self {
        let mut stored = Self { assigned: self.assignments().collect(), ..Self::default() };
        for (label, partition) in self.iter() {
            stored.partitions[label].exclusivity = partition.exclusivity;
        }
        stored
    }

    /// Counts a node into its partition, or with a `sign` of -1 out of its partition.
    pub(super) fn count(&mut self, node: &SchedulerNode, sign: i8) {
        let partition = &mut self.partitions[node.label];
        partition.nodes = partition.nodes.saturating_add_signed(sign.into());
        partition.size += node.size.times(sign);
    }
}

impl Index<Label> for NodeLabelsManager {
    type Output = Partition;

    fn index(&self, label: Label) -> &Partition {
        &self.partitions[label]
    }
}
