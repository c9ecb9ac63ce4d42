//! Filling a node: proposals are checked once more against the hard limits, then applied.

use super::CapacityScheduler;
use super::assign_containers::CsAssignment;
use super::preemption::QueueNameKind;
use super::queue_capacities::SchedulingMode;
use super::queue_manager::ROOT;
use super::regular_container_allocator::{AllocationResult, RegularContainerAllocator};
use crate::kernel::Kernel;
use crate::model::{AppId, ContainerId, Decision, Label, Limit, NodeId, NodeType, Resource};
use crate::scheduler::cluster::ContainerAllocation;
use crate::scheduler::{Cluster, Exclusivity, RmContainer, YarnScheduler};

/// A refused proposal is simply made again. Hadoop would do so for ever if no cap on assignments is set.
const MAX_REFUSALS: u32 = 1000;

#[derive(Clone, Copy, Debug)]
pub struct ResourceCommitRequest {
    pub placement: ContainerAllocation,
    pub kind: CommitKind,
    /// Whether its user has just been found within the limit, without giving up a reservation.
    pub is_within_user_limit: bool,
}

impl ResourceCommitRequest {
    pub fn new(placement: ContainerAllocation, kind: CommitKind) -> Self {
        Self { placement, kind, is_within_user_limit: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CommitKind {
    /// Allocate, giving up the application's reservation on another node if one is named.
    Allocate {
        instead_of: Option<NodeId>,
    },
    Reserve,
}

impl CapacityScheduler {
    /// Places containers one by one, starting from the root each time, until the heartbeat's allowance is used up.
    pub(super) fn allocate_containers_to_node(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        let (mut off_switch, mut refusals) = (0, 0);
        let label = cluster.label_of(node);
        for round in 0..self.settings.assignments_per_heartbeat {
            let free = cluster.nodes[&node].free();
            if !cluster.scale.calculator.has_room(cluster.min_allocation(), free) {
                if round == 0
                    && self.queues[ROOT]
                        .has_pending_resource_request(SchedulingMode::respecting_exclusivity(label), cluster)
                {
                    kernel.decided(|| Decision::Blocked {
                        node: Some(node),
                        app: None,
                        limit: Limit::NodeFull { free },
                    });
                }
                return;
            }
            let Some((proposal, mode)) = self.allocate_or_reserve_new_containers(node, label, cluster, kernel) else {
                return;
            };
            if let Err(limit) = self.try_commit(&proposal, mode, cluster, kernel) {
                refusals += 1;
                self.visit_satisfied_apps(cluster.apps[&proposal.placement.app].queue, mode, cluster);
                // The proposal has restarted its delay, so a count of missed offers no longer only grows.
                kernel.mark_activity();
                kernel.decided(|| Decision::Blocked { node: Some(node), app: Some(proposal.placement.app), limit });
            }
            off_switch += u32::from(proposal.placement.locality == NodeType::OffSwitch);
            let allowance_used = off_switch >= self.settings.off_switch_per_heartbeat || refusals >= MAX_REFUSALS;
            if allowance_used || proposal.kind == CommitKind::Reserve {
                return;
            }
        }
    }

    /// Requests for the node's label come first. If it is not exclusive, those without one may have what is left.
    fn allocate_or_reserve_new_containers(
        &mut self,
        node: NodeId,
        label: Label,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Option<(ResourceCommitRequest, SchedulingMode)> {
        let lends = cluster.labels[label].exclusivity == Some(Exclusivity::NonExclusive);
        for pass in 0..1 + u8::from(lends) {
            let mode = SchedulingMode { label, ignores_exclusivity: pass == 1 };
            let limit = cluster.labels[mode.requested_partition()].size;
            if let CsAssignment::Proposed(proposal) =
                self.assign_containers(ROOT, &limit, (node, mode), cluster, kernel)
            {
                return Some((proposal, mode));
            }
        }
        None
    }

    /// A reserved node is offered to the holder of the reservation and to nobody else.
    pub(super) fn allocate_from_reserved_container(
        &mut self,
        cluster: &mut Cluster,
        node: NodeId,
        kernel: &mut Kernel,
    ) {
        let Some(&RmContainer { id, key, size, .. }) = cluster.reservation(node) else { return };
        let app = &cluster.apps[&id.app()];
        let queue = app.queue;
        self.queues[queue].update_current_resource_limits(cluster.labels[Label::NONE].size, cluster);
        if app.attempt.scheduling_info.total(key).is_none() {
            return self.unreserve_node(cluster, node, kernel);
        }
        let mode = SchedulingMode::respecting_exclusivity(cluster.label_of(node));
        let allocator =
            RegularContainerAllocator { app: app.id, node, mode, queue: &self.queues[queue], settings: &self.settings };
        let AllocationResult::Propose(ResourceCommitRequest { placement, kind, .. }) =
            allocator.allocate(key, None, cluster, kernel)
        else {
            return;
        };
        let free = cluster.nodes[&node].free();
        if kind == CommitKind::Reserve {
            let limit = Limit::NodeReserved { container: id, need: placement.size, free };
            kernel.decided(|| Decision::Blocked { node: Some(node), app: Some(id.app()), limit });
            cluster.reserve(&placement, kernel);
        } else if let Err(limit) = cluster.precheck_node(&cluster.apps[&id.app()], key, &cluster.nodes[&node]) {
            // Quirk: the reservation stays, and blocks the node until the constraint holds again.
            kernel.decided(|| Decision::Blocked { node: Some(node), app: Some(id.app()), limit });
        } else if cluster.scale.calculator.fits_in(placement.size, free) {
            // The queues have been paying for it since it was reserved.
            self.unreserve(cluster, node);
            self.allocate(&ContainerAllocation { size, ..placement }, Some(id), cluster, kernel);
            if self.queues.has_ambiguous_names {
                self.note_queue_name(id, QueueNameKind::Short, cluster);
            }
            if mode.label != Label::NONE {
                self.preemption.reservation_fulfilled(id, cluster);
            }
        }
    }

    /// Applies a proposal if the node, the user and the queues still accept it.
    fn try_commit(
        &mut self,
        proposal: &ResourceCommitRequest,
        mode: SchedulingMode,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Result<(), Limit> {
        self.accept(proposal, mode, cluster)?;
        self.apply(proposal, cluster, kernel);
        Ok(())
    }

    /// `attemptAllocationOnNode`: the queues' last word on a container that the placement processor has found a node
    /// for. If they accept the container, they are charged for it.
    pub fn attempt_allocation_on_node(
        &mut self,
        cluster: &Cluster,
        placement: &ContainerAllocation,
        kernel: &Kernel,
    ) -> Result<(), Limit> {
        let proposal = ResourceCommitRequest::new(*placement, CommitKind::Allocate { instead_of: None });
        self.accept(&proposal, SchedulingMode::respecting_exclusivity(cluster.label_of(placement.node)), cluster)?;
        let app = &cluster.apps[&placement.app];
        self.allocate_resource(app, placement.node, placement.size, cluster, kernel);
        self.note_queue_name(app.attempt.latest_container_id(), QueueNameKind::Missing, cluster);
        Ok(())
    }

    pub(super) fn accept(
        &mut self,
        proposal: &ResourceCommitRequest,
        mode: SchedulingMode,
        cluster: &Cluster,
    ) -> Result<(), Limit> {
        let ContainerAllocation { app, node, size: need, .. } = proposal.placement;
        let (app, scale, free) = (&cluster.apps[&app], &cluster.scale, cluster.nodes[&node].free());
        let unreserved = match proposal.kind {
            CommitKind::Allocate { .. } if !scale.calculator.fits_in(need, free) => {
                return Err(Limit::NoRoom { need, free });
            }
            CommitKind::Allocate { instead_of: Some(other) } => {
                cluster.reservation(other).map(|reserved| reserved.size)
            }
            _ => None,
        };
        let unreserved = unreserved.unwrap_or(Resource::ZERO);
        let label = mode.label;
        if !proposal.is_within_user_limit {
            self.compute_user_limit_and_set_headroom(app.queue, app, mode, cluster);
            self.queues[app.queue].can_assign_to_user(app.user, mode, Some((label, unreserved)), cluster)?;
        }
        let net_need = need - unreserved;
        self.queues.upwards(app.queue).try_for_each(|queue| {
            let part = &queue.partitions[label];
            let max = if mode.ignores_exclusivity { &cluster.labels[label].size } else { &part.max };
            match scale.calculator.fits_beside(&net_need, &part.used, max) {
                true => Ok(()),
                false => {
                    Err(Limit::QueueHeadroom { queue: queue.settings.path.clone(), need, headroom: *max - part.used })
                }
            }
        })
    }

    fn apply(&mut self, proposal: &ResourceCommitRequest, cluster: &mut Cluster, kernel: &mut Kernel) {
        let ResourceCommitRequest { placement, kind, .. } = proposal;
        match *kind {
            CommitKind::Allocate { instead_of } => {
                self.allocate(placement, None, cluster, kernel);
                if let Some(other) = instead_of {
                    self.unreserve_node(cluster, other, kernel);
                }
            }
            CommitKind::Reserve => {
                cluster.reserve(placement, kernel);
                self.inc_reserved_resource(placement.app, placement.node, placement.size, cluster);
            }
        }
        let app = &cluster.apps[&placement.app];
        self.allocate_resource(app, placement.node, placement.size, cluster, kernel);
        if self.queues.has_ambiguous_names {
            self.note_queue_name(app.attempt.latest_container_id(), QueueNameKind::Short, cluster);
        }
    }

    fn allocate(
        &mut self,
        placement: &ContainerAllocation,
        id: Option<ContainerId>,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) {
        let change = cluster.allocate(placement, id, kernel);
        self.update_pending_resources(&cluster.apps[&placement.app], change, kernel);
    }

    /// `killReservedContainer`: drops the node's reservation, if the node has one, and stops charging the queues for
    /// it.
    pub fn unreserve_node(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        let Some(container) = self.unreserve(cluster, node) else { return };
        kernel.decided(|| Decision::Unreserved { container: container.id, node });
        kernel.mark_activity();
        self.completed_container_internal(cluster, &container, kernel);
    }

    pub(super) fn unreserve(&mut self, cluster: &mut Cluster, node: NodeId) -> Option<RmContainer> {
        let container = cluster.unreserve(node)?;
        self.inc_reserved_resource(container.id.app(), node, -container.size, cluster);
        Some(container)
    }

    fn inc_reserved_resource(&mut self, app: AppId, node: NodeId, size: Resource, cluster: &Cluster) {
        let label = cluster.label_of(node);
        self.queues.update_upwards(cluster.apps[&app].queue, |queue| {
            queue.partitions[label].reserved += size;
            if label == Label::NONE {
                queue.unreservable += size;
            }
        });
    }
}
