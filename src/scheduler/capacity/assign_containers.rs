//! The walk from the root to an application that can use the node. Models `assignContainers` of `AbstractParentQueue`
//! and `AbstractLeafQueue`.
//!
//! Transcripts: `tests/transcripts/capacity/queue_ordering.txt` and `maximum_capacity.txt`.

use super::candidate_node_set::CandidateNodeSet;
use super::commit::ResourceCommitRequest;
use super::queue_capacities::SchedulingMode;
use super::regular_container_allocator::{
    AllocationResult, AllocationState, RegularContainerAllocator, ResourceLimits,
};
use super::user_limit::Unreserving;
use super::{CapacityScheduler, activities};
use crate::config::Change;
use crate::kernel::Kernel;
use crate::model::{Decision, Label, Resource};
use crate::scheduler::{Cluster, QueueId, SchedulerApplication};

/// `CSAssignment`: what a queue makes of an offer.
pub enum CsAssignment {
    Proposed(ResourceCommitRequest),
    /// `SkippedType.QUEUE_LIMIT`: a request was too large for the queue's headroom. That headroom is kept from the
    /// queues that follow, or they could starve the request with small containers.
    Blocked(Resource),
    Nothing,
}

impl CapacityScheduler {
    /// `assignContainers`: looks for one container to put on the node. `limit` is how far the queue's parent would let
    /// the queue grow.
    pub(super) fn assign_containers(
        &mut self,
        id: QueueId,
        limit: Resource,
        candidates: &CandidateNodeSet,
        mode: SchedulingMode,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> CsAssignment {
        let queue = &mut self.queues[id];
        if queue.leaf.is_some() {
            queue.update_current_resource_limits(limit, cluster);
        }
        if !queue.has_pending_resource_request(mode, cluster) {
            CsAssignment::Nothing
        } else if queue.leaf.is_some() {
            self.assign_containers_in_leaf(id, limit, candidates, mode, cluster, kernel)
        } else {
            self.assign_containers_to_child_queues(id, limit, candidates, mode, cluster, kernel)
        }
    }

    /// `assignContainersToChildQueues`: a parent below its maximum offers the node to each child in turn, neediest
    /// first, until a child proposes a container.
    fn assign_containers_to_child_queues(
        &mut self,
        id: QueueId,
        limit: Resource,
        candidates: &CandidateNodeSet,
        mode: SchedulingMode,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> CsAssignment {
        let node = candidates.first();
        let queue = &self.queues[id];
        // Quirk: `AbstractParentQueue.assignContainers` leaves the extra resource types out of this figure.
        let reserved = Resource::new(queue.unreservable.memory(), queue.unreservable.vcores());
        match queue.can_assign_to_this_queue(mode, limit, self.unreservable(reserved), cluster) {
            Ok(headroom) => self.record_queue_max(id, headroom, node, mode, kernel),
            Err(limit) => {
                kernel.blocked(Some(node), None, limit);
                return CsAssignment::Nothing;
            }
        }
        let mut left = queue.left_for_children(limit, mode.label, cluster);
        let mut blocked = None;
        let mut first = true;
        self.queues.update_sorted_children(id, mode.label, cluster);
        self.record_child_order(id, node, mode, cluster, kernel);
        for place in 0..self.queues[id].children.len() {
            let sorted = self.queues[id].sorted_children[mode.label].get(place);
            let child = &self.queues[sorted.id];
            if child.has_pending_resource_request(mode, cluster) {
                kernel.decided(|| Decision::QueueTried {
                    node,
                    queue: child.settings.path.clone(),
                    used_share: sorted.used_capacity(),
                    first,
                });
                first = false;
            } else if !self.has_placement_processor && self.committer.is_none() {
                // A child that wants nothing would only remember its limit, and nothing else would read the figure.
                continue;
            }
            let child_limit = child.resource_limits_of_child(left, mode.label, cluster);
            match self.assign_containers(sorted.id, child_limit, candidates, mode, cluster, kernel) {
                CsAssignment::Proposed(proposal) => return CsAssignment::Proposed(proposal),
                CsAssignment::Blocked(headroom) => {
                    let kept = cluster.scale.max(headroom, Resource::ZERO);
                    *blocked.get_or_insert_default() += kept;
                    left -= kept;
                }
                CsAssignment::Nothing => {}
            }
        }
        blocked.map_or(CsAssignment::Nothing, CsAssignment::Blocked)
    }

    /// `AbstractLeafQueue.assignContainers`: offers the node to each active application in turn. An application must
    /// pass the queue's maximum and then its user's limit, before its requests are looked at.
    fn assign_containers_in_leaf(
        &mut self,
        id: QueueId,
        limit: Resource,
        candidates: &CandidateNodeSet,
        mode: SchedulingMode,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> CsAssignment {
        let node = candidates.first();
        self.queues.reorder_schedulable_entities(id, cluster);
        // See `satisfied_apps`. Nobody is skipped in a full queue, where the first visit ends the offer.
        let satisfied = self.queues[id].leaf_mut().count_satisfied();
        let skips =
            satisfied > 0 && self.queues[id].can_assign_to_this_queue(mode, limit, Resource::ZERO, cluster).is_ok();
        let first = if skips { satisfied } else { 0 };

        let mut outcome = CsAssignment::Nothing;
        let mut is_first_visit = true;
        for place in first..self.queues[id].leaf().active.len() {
            let is_offered = |app: &&SchedulerApplication| app.queue == id || !cluster.has(Change::SkipsDepartedApps);
            let Some(app) = self.queues[id].leaf().active[place].current(cluster).filter(is_offered) else {
                continue;
            };
            // Quirk: `getCurrentReservation` gives the reservations on unlabelled nodes, whichever node is on offer.
            let reserved = cluster.reserved_in(&app.attempt, Label::NONE);
            let headroom =
                match self.queues[id].can_assign_to_this_queue(mode, limit, self.unreservable(reserved), cluster) {
                    Ok(headroom) => headroom,
                    Err(limit) => {
                        kernel.blocked(Some(node), None, limit);
                        return CsAssignment::Nothing;
                    }
                };
            if std::mem::take(&mut is_first_visit) {
                self.record_queue_max(id, headroom, node, mode, kernel);
                self.record_app_order(id, node, mode, cluster, kernel);
            }
            let amount_needed_unreserve = self.check_user_limit(id, app, mode, reserved, cluster);
            if !self.wants_more(app, mode) {
                if app.queue == id {
                    self.queues[id].leaf_mut().note_if_satisfied(place, app);
                }
                continue;
            }
            if let Some(limit) = self.queues[id].leaf().users.cache.refusal(app.user, mode, reserved) {
                kernel.decided(|| Decision::Blocked { node: Some(node), app: Some(app.id), limit: limit.clone() });
                continue;
            }
            self.record_user_limit(app, node, mode, cluster, kernel);
            let queue = &self.queues[app.queue];
            let unreservable = self.unreservable(cluster.reserved_in(&app.attempt, mode.label));
            let limits = ResourceLimits { headroom, unreservable, amount_needed_unreserve };
            let allocator = RegularContainerAllocator { app: app.id, mode, queue, settings: &self.settings };
            match allocator.assign_containers(candidates, &limits, cluster, kernel) {
                AllocationResult::Propose(proposal) => {
                    activities::record_proposal(&proposal, &limits, cluster, kernel);
                    return CsAssignment::Proposed(proposal);
                }
                AllocationResult::Skip(AllocationState::QueueSkipped) => {
                    outcome = CsAssignment::Blocked(headroom);
                    break;
                }
                AllocationResult::Skip(AllocationState::AppSkipped | AllocationState::PrioritySkipped) => {}
            }
        }
        if satisfied > 0 {
            self.visit_satisfied_apps(id, mode, cluster);
        }
        outcome
    }

    /// Puts the application's user to `canAssignToUser`, and returns how much the application must unreserve in order
    /// to pass. A refusal goes into the leaf's cache, where the user's other applications find it too.
    pub(super) fn check_user_limit(
        &mut self,
        id: QueueId,
        app: &SchedulerApplication,
        mode: SchedulingMode,
        reserved: Resource,
        cluster: &Cluster,
    ) -> Resource {
        self.compute_user_limit_and_set_headroom(id, app, mode, cluster);
        let unreserving = self.unreserving(reserved);
        let queue = &mut self.queues[id];
        if queue.leaf().users.cache.refusal(app.user, mode, reserved).is_none() {
            match queue.can_assign_to_user(app.user, mode, unreserving, cluster) {
                Ok(amount_needed_unreserve) => return amount_needed_unreserve,
                Err(limit) => queue.leaf_mut().users.cache.add_refusal(app.user, mode, reserved, limit),
            }
        }
        Resource::ZERO
    }

    /// A queue counts on giving up reservations only with `reservations-continue-look-all-nodes`.
    pub(super) fn unreservable(&self, reserved: Resource) -> Resource {
        if self.settings.reservations_continue_looking { reserved } else { Resource::ZERO }
    }

    /// The same for a user. Quirk: `canAssignToUser` subtracts the reservations from what the user has on unlabelled
    /// nodes, whichever node is on offer.
    pub(super) fn unreserving(&self, reserved: Resource) -> Option<Unreserving> {
        self.settings.reservations_continue_looking.then_some(Unreserving { label: Label::NONE, size: reserved })
    }
}
