//! The nodes that one search for a container is for. Models `CandidateNodeSet`, and for multi-node placement
//! `MultiNodeSortingManager` with `ResourceUsageMultiNodeLookupPolicy`.
//!
//! Transcript: `tests/transcripts/capacity/multi_node.txt`.

use super::CapacityScheduler;
use crate::config::Change;
use crate::kernel::Kernel;
use crate::model::{Few, Label, NodeId};
use crate::scheduler::{Cluster, SchedulerNode};

/// Never empty.
pub struct CandidateNodeSet {
    pub label: Label,
    /// In the order in which they joined the cluster.
    pub nodes: Few<NodeId>,
    /// The same, least used first; empty for a single node. Hadoop sorts them once a second by default, and the oracle
    /// and we do so for each search.
    by_usage: Vec<NodeId>,
}

impl CandidateNodeSet {
    fn single(node: NodeId, cluster: &Cluster) -> Self {
        Self { label: cluster.label_of(node), nodes: [node].into(), by_usage: Vec::new() }
    }

    /// The steps that concern no particular node are told of as this node's.
    pub fn first(&self) -> NodeId {
        self.nodes[0]
    }

    /// `getPreferredNodeIterator`. Quirk: without a sorting policy, a request tries the first node and no other.
    pub fn preferred(&self, is_sorted: bool) -> &[NodeId] {
        if is_sorted && !self.by_usage.is_empty() { &self.by_usage } else { &self.nodes[..1] }
    }

    /// Sorts the nodes again after their use has changed.
    pub fn sort(&mut self, cluster: &Cluster, kernel: &Kernel) {
        self.by_usage.sort_by_key(|&node| (cluster.nodes[&node].used.0, kernel.names.place(node)));
    }
}

impl CapacityScheduler {
    /// `getCandidateNodeSet`, for a node.
    pub(super) fn candidates_beside(&self, node: NodeId, cluster: &Cluster, kernel: &Kernel) -> CandidateNodeSet {
        let partition = self.multi_node.and_then(|_| self.candidates_in(cluster.label_of(node), cluster, kernel));
        partition.unwrap_or_else(|| CandidateNodeSet::single(node, cluster))
    }

    /// `getCandidateNodeSet`, for a partition.
    pub(super) fn candidates_in(&self, label: Label, cluster: &Cluster, kernel: &Kernel) -> Option<CandidateNodeSet> {
        let takes_all = !cluster.has(Change::PassesOverPartitions);
        let is_candidate = |node: &&SchedulerNode| {
            node.label == label && (takes_all || !should_skip_node_schedule(node, cluster, kernel))
        };
        let nodes: Few<_> = cluster.nodes.values().filter(is_candidate).map(|node| node.id).collect();
        let by_usage = if nodes.len() > 1 { nodes.to_vec() } else { Vec::new() };
        let mut candidates = Some(CandidateNodeSet { label, nodes, by_usage }).filter(|it| !it.nodes.is_empty())?;
        candidates.sort(cluster, kernel);
        Some(candidates)
    }
}

/// `shouldSkipNodeSchedule`: a node that has missed some heartbeats may be gone, and a draining node takes nothing.
pub fn should_skip_node_schedule(node: &SchedulerNode, cluster: &Cluster, kernel: &Kernel) -> bool {
    cluster.is_silent(node, kernel.now) || (node.is_decommissioning && cluster.has(Change::PassesOverPartitions))
}
