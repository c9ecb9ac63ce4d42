//! Headroom: how much more an AM is told that it could get. Models `CapacityHeadroomProvider`, and the methods of
//! `AbstractLeafQueue` that feed it.
//!
//! Transcript: `tests/transcripts/capacity/headroom.txt`.

use super::CapacityScheduler;
use super::cs_queue::CsQueue;
use super::queue_capacities::SchedulingMode;
use super::queue_manager::ROOT;
use super::user_limit::UserSet;
use super::users_manager::UserRef;
use crate::model::{Label, Resource};
use crate::scheduler::{Cluster, QueueId, SchedulerApplication};

impl CapacityScheduler {
    /// `CapacityHeadroomProvider.getHeadroom`: the sum over the partitions that the application has asked for. In no
    /// partition is the headroom more than what is free there.
    pub(super) fn headroom_of(&mut self, app: &SchedulerApplication, cluster: &Cluster) -> Resource {
        let Some(&(queue, user)) = self.headroom_providers.get(&app.id) else { return Resource::ZERO };
        let partitions = match app.attempt.scheduling_info.requested_partitions.as_slice() {
            [] => &[Label::NONE],
            requested => requested,
        };
        let mut headroom = Resource::ZERO;
        for &label in partitions {
            let scale = cluster.scale_of(label);
            let free = scale.whole - self.queues[ROOT].partitions[label].used;
            headroom += scale.min(free, self.queues[queue].headroom(user, label, cluster));
        }
        headroom.0[0] = headroom.memory().max(0);
        headroom
    }

    /// `computeUserLimitAndSetHeadroom`: from now on, the application's headroom follows from its user's figures in
    /// this leaf.
    pub(super) fn compute_user_limit_and_set_headroom(
        &mut self,
        id: QueueId,
        app: &SchedulerApplication,
        mode: SchedulingMode,
        cluster: &Cluster,
    ) {
        let queue = &mut self.queues[id];
        if let Some(user) = queue.leaf().users.reference(app.user) {
            queue.set_queue_resource_limits_info();
            queue.computed_user_limit(UserSet::Active, mode, cluster);
            self.headroom_providers.insert(app.id, (id, user));
        }
    }
}

impl CsQueue {
    /// `AbstractLeafQueue.getHeadroom`: what is left of the user limit or of the queue's limit, whichever is less.
    pub fn headroom(&mut self, user: UserRef, label: Label, cluster: &Cluster) -> Resource {
        let limit = self.resource_limit_for_user(
            UserSet::Active,
            user.id,
            SchedulingMode::respecting_exclusivity(label),
            cluster,
        );
        let for_user = limit.subtract_non_negative(self.leaf().users.used_through(user, label));
        let reachable = if label == Label::NONE { self.leaf().queue_current_limit } else { self.partitions[label].max };
        let for_queue = reachable.subtract_non_negative(self.partitions[label].used);
        cluster.scale.calculator.round_down(for_user.componentwise_min(for_queue), cluster.min_allocation())
    }

    /// `updateCurrentResourceLimits`: remembers how far the parent would let this leaf grow just now.
    ///
    /// Quirk: `getHeadroom` uses the figure for the unlabelled nodes, whichever partition the figure came from.
    pub fn update_current_resource_limits(&mut self, limit: Resource, cluster: &Cluster) {
        let max = cluster.scale.calculator.round_down(self.partitions[Label::NONE].max, cluster.min_allocation());
        self.leaf_mut().cached_limit_for_headroom = cluster.scale.min(max, limit);
    }

    /// `setQueueResourceLimitsInfo`: the headroom and the AM limit go by the remembered figure from now on.
    pub fn set_queue_resource_limits_info(&mut self) {
        let leaf = self.leaf_mut();
        leaf.queue_current_limit = leaf.cached_limit_for_headroom;
    }
}
