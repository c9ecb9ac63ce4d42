//! What a watcher is told of a heartbeat's search: each order, and each check that passes. Plays the part of
//! `ActivitiesLogger`. Nothing here changes a run.

use super::CapacityScheduler;
use super::candidate_node_set::CandidateNodeSet;
use super::commit::{CommitKind, ResourceCommitRequest};
use super::queue_capacities::SchedulingMode;
use super::regular_container_allocator::ResourceLimits;
use super::user_limit::UserSet;
use crate::config::OrderingPolicy;
use crate::kernel::Kernel;
use crate::model::{
    Candidate, Check, LastRound, NodeId, Order, OrderRule, Resource, Schedulable, SchedulingStep, Standing,
};
use crate::scheduler::{Cluster, QueueId, SchedulerApplication};

impl CapacityScheduler {
    /// For a queue that has passed `canAssignToThisQueue` with so much `headroom`.
    pub(super) fn record_queue_max(
        &self,
        id: QueueId,
        headroom: Resource,
        node: NodeId,
        mode: SchedulingMode,
        kernel: &mut Kernel,
    ) {
        kernel.checked(Some(node), None, || {
            let used = self.queues[id].partitions[mode.label].used;
            Check::QueueMax { queue: self.queues[id].settings.path.clone(), used, limit: used + headroom }
        });
    }

    /// For a parent whose `sorted_children` are up to date.
    pub(super) fn record_child_order(
        &self,
        id: QueueId,
        node: NodeId,
        mode: SchedulingMode,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        kernel.sorted(node, || {
            let parent = &self.queues[id];
            let ranks = (0..parent.children.len()).map(|place| parent.sorted_children[mode.label].get(place));
            let wanting = ranks.filter(|rank| self.queues[rank.id].has_pending_resource_request(mode, cluster));
            let candidates = wanting.map(|rank| {
                let child = &self.queues[rank.id];
                let part = &child.partitions[mode.label];
                let standing = Standing::Capacity {
                    guaranteed: part.guaranteed,
                    used_capacity: rank.used_capacity(),
                    priority: child.settings.priority,
                };
                Candidate { who: Schedulable::Queue(child.settings.path.clone()), used: part.used, standing }
            });
            let rule = match parent.settings.children_by_priority {
                true => OrderRule::PriorityUtilization,
                false => OrderRule::Utilization,
            };
            Order::new(&parent.settings.path, rule, candidates)
        });
    }

    /// For a leaf whose applications have been sorted.
    pub(super) fn record_app_order(
        &self,
        id: QueueId,
        node: NodeId,
        mode: SchedulingMode,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        kernel.sorted(node, || {
            let queue = &self.queues[id];
            let order = queue.leaf().settings.order;
            let candidates = queue.leaf().active.iter().filter_map(|entry| {
                let app = entry.current(cluster).filter(|app| app.queue == id)?;
                let (used, standing) = match order {
                    OrderingPolicy::Fifo => (app.attempt.used, Standing::Priority(entry.priority)),
                    OrderingPolicy::Fair { .. } => (Resource::new(entry.cached_used, 0), Standing::Nothing),
                };
                let wants = !app.attempt.scheduling_info.pending_in[mode.requested_partition()].is_used_up();
                wants.then_some(Candidate { who: Schedulable::App(app.id), used, standing })
            });
            let rule = match order {
                OrderingPolicy::Fifo => OrderRule::PriorityThenSubmission,
                OrderingPolicy::Fair { size_based_weight } => OrderRule::LeastMemory { size_based_weight },
            };
            Order::new(&queue.settings.path, rule, candidates)
        });
    }

    /// For a user who has just passed `canAssignToUser`, which has left the limit in the leaf's cache.
    pub(super) fn record_user_limit(
        &mut self,
        app: &SchedulerApplication,
        node: NodeId,
        mode: SchedulingMode,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        kernel.checked(Some(node), Some(app.id), || {
            let queue = &mut self.queues[app.queue];
            let limit = queue.resource_limit_for_user(UserSet::Active, app.user, mode, cluster);
            Check::UserLimit { user: app.user, used: queue.leaf().users.used_by(app.user, mode.label), limit }
        });
    }
}

/// The checks that a proposal has passed in `RegularContainerAllocator`.
pub(super) fn record_proposal(
    ResourceCommitRequest { placement, kind, .. }: &ResourceCommitRequest,
    limits: &ResourceLimits,
    cluster: &Cluster,
    kernel: &mut Kernel,
) {
    let check = || Check::Headroom { need: placement.size, headroom: limits.headroom + limits.unreservable };
    kernel.checked(Some(placement.node), Some(placement.app), check);
    cluster.record_locality_and_room(placement, *kind != CommitKind::Reserve, kernel);
}

/// The search for one container begins.
pub(super) fn record_offer(
    candidates: &CandidateNodeSet,
    mode: SchedulingMode,
    cluster: &Cluster,
    kernel: &mut Kernel,
) {
    let is_lent = mode.ignores_exclusivity;
    kernel.scheduled(candidates.first(), || match *candidates.nodes {
        [node] => SchedulingStep::Offered { free: cluster.nodes[&node].free(), is_lent },
        ref nodes => SchedulingStep::OfferedPartition { nodes: nodes.len(), is_lent },
    });
}

/// A cap has ended the heartbeat. If the node is full as well, that is the plainer reason.
pub(super) fn record_cap(cap: LastRound, node: NodeId, cluster: &Cluster, kernel: &mut Kernel) {
    kernel.scheduled(node, || {
        let free = cluster.nodes[&node].free();
        let has_room = cluster.scale.calculator.has_room(cluster.min_allocation(), free);
        SchedulingStep::Stopped(if has_room { cap } else { LastRound::NodeFull { free } })
    });
}
