//! How much more a master is told that it could get.

use super::FairScheduler;
use crate::config::FairPolicy;
use crate::model::{NodeId, Resource};
use crate::scheduler::{Cluster, SchedulerApplication, SchedulerApplicationAttempt};

/// The blacklisted nodes, whose room does not count. Quirk: they are looked up only when the master changes
/// its blacklist, so a node that has left since goes on counting, as an empty one.
#[derive(Clone, Debug, Default)]
pub struct BlacklistedNodes {
    edits_seen: u32,
    /// Each one's id, until it leaves, and its size.
    nodes: Vec<(Option<NodeId>, Resource)>,
}

impl BlacklistedNodes {
    /// Takes note of nodes that have left or changed their size.
    pub fn follow(&mut self, cluster: &Cluster) {
        for (id, size) in &mut self.nodes {
            let node = id.and_then(|id| cluster.nodes.get(&id));
            (*id, *size) = node.map_or((None, *size), |node| (Some(node.id), node.size));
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
    /// What is left of the queue's share, as far as its maximum and the cluster allow. Extra types are left out.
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
