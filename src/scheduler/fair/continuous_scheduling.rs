//! A thread that offers the nodes between their heartbeats. Models `FairScheduler.continuousSchedulingAttempt`.
//!
//! Transcript: `tests/transcripts/fair/continuous_scheduling.txt`.

use std::cmp::Reverse;

use super::FairScheduler;
use crate::kernel::Kernel;
use crate::scheduler::{Cluster, YarnScheduler};

impl FairScheduler {
    /// One pass: each node with room is offered as on its heartbeat, the emptiest first.
    ///
    /// Quirk: `sortedNodeSet` keeps only the first of the nodes that have the same free memory.
    pub fn continuous_scheduling_attempt(&mut self, cluster: &mut Cluster, kernel: &mut Kernel) {
        if self.settings.continuous_interval.is_none() {
            return;
        }
        let mut nodes: Vec<_> = cluster.nodes.values().map(|node| (node.free().memory(), node.id)).collect();
        nodes.sort_by_key(|&(free, _)| Reverse(free));
        nodes.dedup_by_key(|&mut (free, _)| free);
        for (_, node) in nodes {
            if cluster.min_allocation().fits_in(cluster.nodes[&node].free()) {
                self.node_update(cluster, node, kernel);
            }
        }
    }
}
