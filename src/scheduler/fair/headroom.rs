//! Headroom: how much more an AM is told that it could get. Models `FSAppAttempt.getHeadroom`.
//!
//! Transcript: `tests/transcripts/fair/fair_shares.txt`.

use super::FairScheduler;
use crate::config::FairPolicy;
use crate::model::{NodeId, Resource};
use crate::scheduler::{Cluster, SchedulerApplication, SchedulerApplicationAttempt};

/// The blacklisted nodes, whose room does not count.
///
/// Quirk: `subtractResourcesOnBlacklistedNodes` looks the nodes up only when the AM has changed its blacklist. So a
/// node that has left since goes on counting, as an empty node.
#[derive(Clone, Debug, Default)]
pub struct BlacklistedNodes {
    edits_seen: u32,
    /// Each node's id, until the node leaves, and its size.
    nodes: Vec<(Option<NodeId>, Resource)>,
}

impl BlacklistedNodes {
    /// Takes note of nodes that have left or changed their size.
    pub fn follow(&mut self, cluster: &Cluster) {
        for (id, size) in &mut self.nodes {
            match id.and_then(|id| cluster.nodes.get(&id)) {
                Some(node) => *size = node.size,
                None => *id = None,
            }
        }
    }

    fn subtract_resources_on_blacklisted_nodes(
        &mut self,
        free: Resource,
        attempt: &SchedulerApplicationAttempt,
        cluster: &Cluster,
    ) -> Resource {
        if self.edits_seen != attempt.blacklist_edits {
            self.edits_seen = attempt.blacklist_edits;
            let nodes = cluster.nodes.values().filter(|node| attempt.is_place_blacklisted(node));
            self.nodes = nodes.map(|node| (Some(node.id), node.size)).collect();
        }
        let room = |&(id, size): &(Option<NodeId>, Resource)| id.map_or(size, |id| cluster.nodes[&id].free());
        self.nodes.iter().map(room).fold(free, Resource::subtract_non_negative)
    }
}

impl FairScheduler {
    /// `getHeadroom`: what is left of the queue's fair share, as far as the queue's maximum and the cluster allow. Only
    /// `drf` applies the share to vcores, and the extra types are left out.
    pub(super) fn headroom_of(&mut self, app: &SchedulerApplication, cluster: &Cluster) -> Resource {
        let mut free = cluster.size() - self.allocated;
        if let Some(fs_attempt) = self.attempts.get_mut(&app.id) {
            free = fs_attempt.blacklisted_nodes.subtract_resources_on_blacklisted_nodes(free, &app.attempt, cluster);
        }
        let queue = &self.queues[app.queue];
        let reachable = free.componentwise_min(queue.max_share(cluster).zip(queue.used, i64::saturating_sub));
        let due = queue.fair_share.subtract_non_negative(queue.used).componentwise_min(reachable);
        Resource::new(due.memory(), if queue.policy == FairPolicy::Drf { due } else { reachable }.vcores())
    }
}
