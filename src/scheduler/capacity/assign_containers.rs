//! The walk from the root to an application that can use the node. Models `assignContainers` of
//! `AbstractParentQueue` and `AbstractLeafQueue`.

use super::CapacityScheduler;
use super::commit::ResourceCommitRequest;
use super::queue_capacities::SchedulingMode;
use super::queue_ordering_policy::SortedQueue;
use super::regular_container_allocator::{
    AllocationResult, AllocationState, RegularContainerAllocator, ResourceLimits,
};
use crate::kernel::Kernel;
use crate::model::{Decision, Label, NodeId, Resource};
use crate::scheduler::{Cluster, QueueId, SchedulerApplication};

pub enum CsAssignment {
    Proposed(ResourceCommitRequest),
    /// A request was too large for the queue's headroom. So much is kept from the queues that follow, or they
    /// could starve it with small containers.
    Blocked(Resource),
    Nothing,
}

impl CapacityScheduler {
    /// Looks for one container to put on the node. `limit` is what the queue's parent has left for it.
    pub(super) fn assign_containers(
        &mut self,
        id: QueueId,
        limit: &Resource,
        (node, mode): (NodeId, SchedulingMode),
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> CsAssignment {
        let queue = &mut self.queues[id];
        if queue.leaf.is_some() {
            queue.update_current_resource_limits(*limit, cluster);
        }
        if !queue.has_pending_resource_request(mode, cluster) {
            CsAssignment::Nothing
        } else if queue.leaf.is_some() {
            self.assign_containers_in_leaf(id, limit, (node, mode), cluster, kernel)
        } else {
            self.assign_containers_to_child_queues(id, limit, (node, mode), cluster, kernel)
        }
    }

    /// Reservations can be given up for room only if the scheduler may look past them.
    pub(super) fn unreservable(&self, reserved: Resource) -> Resource {
        if self.settings.reservations_continue_looking { reserved } else { Resource::ZERO }
    }

    fn assign_containers_to_child_queues(
        &mut self,
        id: QueueId,
        limit: &Resource,
        (node, mode): (NodeId, SchedulingMode),
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> CsAssignment {
        let queue = &self.queues[id];
        // Quirk: this figure comes from the queue's metrics, which leave out the extra resource types.
        let unreservable =
            || self.unreservable(Resource::new(queue.unreservable.memory(), queue.unreservable.vcores()));
        if let Err(limit) = queue.can_assign_to_this_queue(mode, limit, unreservable, cluster) {
            kernel.decided(|| Decision::Blocked { node: Some(node), app: None, limit });
            return CsAssignment::Nothing;
        }
        self.queues.sort_children(id, mode.label, cluster);
        let own = &self.queues[id].partitions[mode.label];
        let mut left = *cluster.scale.min(limit, &own.max) - own.used;
        let (mut blocked, mut first) = (None, true);
        for index in 0..self.queues[id].children.len() {
            let SortedQueue { id: child, used_capacity, .. } = self.queues[id].sorted_children[mode.label][index];
            let queue = &self.queues[child];
            if queue.has_pending_resource_request(mode, cluster) {
                let first = std::mem::take(&mut first);
                kernel.decided(move || Decision::QueueTried {
                    node,
                    queue: queue.settings.path.clone(),
                    used_share: used_capacity,
                    first,
                });
            } else if !self.has_placement_processor {
                continue;
            }
            let child_limit = queue.resource_limits_of_child(&left, mode.label, cluster);
            match self.assign_containers(child, &child_limit, (node, mode), cluster, kernel) {
                CsAssignment::Nothing => {}
                CsAssignment::Blocked(headroom) => {
                    let kept = cluster.scale.max(headroom, Resource::ZERO);
                    *blocked.get_or_insert_default() += kept;
                    left -= kept;
                }
                proposed => return proposed,
            }
        }
        blocked.map_or(CsAssignment::Nothing, CsAssignment::Blocked)
    }

    fn assign_containers_in_leaf(
        &mut self,
        id: QueueId,
        limit: &Resource,
        (node, mode): (NodeId, SchedulingMode),
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> CsAssignment {
        self.queues.reorder_schedulable_entities(id, cluster);
        let queue = &mut self.queues[id];
        let satisfied = queue.leaf_mut().count_satisfied();
        let room = queue.can_assign_to_this_queue(mode, limit, || Resource::ZERO, cluster).ok();
        let mut outcome = CsAssignment::Nothing;
        // The satisfied applications have no reservations to give up.
        for index in (if room.is_some() { satisfied } else { 0 })..queue.leaf().active.len() {
            let Some(app) = self.queues[id].leaf().active[index].current(cluster).filter(|app| app.queue == id) else {
                continue;
            };
            let reserved = Some(&app.attempt).filter(|attempt| !attempt.reserved.is_empty());
            let (reserved, unreservable) = reserved.map_or((Resource::ZERO, Resource::ZERO), |attempt| {
                // Quirk: on any node, the queue's and the user's limits count on the reservations on unlabelled ones.
                (cluster.reserved_in(attempt, Label::NONE), self.unreservable(cluster.reserved_in(attempt, mode.label)))
            });
            let after_unreserving =
                || self.queues[id].can_assign_to_this_queue(mode, limit, || self.unreservable(reserved), cluster);
            let headroom = match room.map_or_else(after_unreserving, Ok) {
                Ok(headroom) => headroom,
                Err(limit) => {
                    kernel.decided(|| Decision::Blocked { node: Some(node), app: None, limit });
                    return CsAssignment::Nothing;
                }
            };
            let over_user_limit = self.check_user_limit(id, app, mode, reserved, cluster);
            let (queue, app_id) = (&mut self.queues[id], app.id);
            if app.attempt.scheduling_info.pending_in[mode.requested_partition()].is_used_up() {
                queue.leaf_mut().note_if_satisfied(index, app);
                continue;
            } else if let Some(limit) = queue.leaf().users.cached_refusal(app.user, mode, reserved) {
                kernel.decided(|| Decision::Blocked { node: Some(node), app: Some(app_id), limit: limit.clone() });
                continue;
            }
            let allocator = RegularContainerAllocator { app: app_id, node, mode, queue, settings: &self.settings };
            match allocator.assign_containers(
                &ResourceLimits { headroom, unreservable, amount_needed_unreserve: over_user_limit },
                cluster,
                kernel,
            ) {
                AllocationResult::Propose(proposal) => return CsAssignment::Proposed(proposal),
                AllocationResult::Skip(AllocationState::QueueSkipped) => {
                    outcome = CsAssignment::Blocked(headroom);
                    break;
                }
                AllocationResult::Skip(_) => {}
            }
        }
        if satisfied > 0 {
            self.visit_satisfied_apps(id, mode, cluster);
        }
        outcome
    }

    /// How far the application's user is over its limit, if giving up what it has `reserved` would make up for that.
    /// Otherwise the leaf notes a refusal.
    fn check_user_limit(
        &mut self,
        id: QueueId,
        app: &SchedulerApplication,
        mode: SchedulingMode,
        reserved: Resource,
        cluster: &Cluster,
    ) -> Resource {
        self.compute_user_limit_and_set_headroom(id, app, mode, cluster);
        let queue = &mut self.queues[id];
        if queue.leaf().users.cached_refusal(app.user, mode, reserved).is_none() {
            let unreserving = self.settings.reservations_continue_looking.then_some((Label::NONE, reserved));
            match queue.can_assign_to_user(app.user, mode, unreserving, cluster) {
                Ok(excess) => return excess,
                Err(limit) => queue.leaf_mut().users.cache_refusal(app.user, mode, reserved, limit),
            }
        }
        Resource::ZERO
    }

    /// Hadoop looks at the applications that want nothing too. That leaves only figures which the next container
    /// wipes out, so it is made up for if there is no such container.
    pub(super) fn visit_satisfied_apps(&mut self, id: QueueId, mode: SchedulingMode, cluster: &Cluster) {
        for index in 0.. {
            let Some(place) = self.queues[id].leaf().representative(index) else { return };
            if let Some(app) = self.queues[id].leaf().active[place].current(cluster).filter(|app| app.queue == id) {
                self.check_user_limit(id, app, mode, Resource::ZERO, cluster);
            }
        }
    }
}
