//! Committing a proposal: the hard limits are checked once more, and then the container is made. Models
//! `CapacityScheduler.tryCommit`, with `accept` and `apply` of `FiCaSchedulerApp` and of the queues.
//!
//! Hadoop separates proposing from committing so that several threads can propose at once. The commit's checks are also
//! stricter than the proposal's: a parent passes the search while it is below its maximum, but the commit needs the whole
//! container to fit under it. So even a single thread can see a proposal refused.
//!
//! Transcript: `tests/transcripts/capacity/commit.txt`.

use super::CapacityScheduler;

use super::preemption::QueueNameKind;
use super::queue_capacities::SchedulingMode;
use super::user_limit::Unreserving;
use crate::kernel::Kernel;
use crate::model::{AppId, ContainerId, Decision, Label, Limit, NodeId, Note, Resource};
use crate::scheduler::cluster::ContainerAllocation;
use crate::scheduler::{Cluster, RmContainer, YarnScheduler};

/// `ResourceCommitRequest`: a proposal for one container.
#[derive(Clone, Copy, Debug)]
pub struct ResourceCommitRequest {
    pub placement: ContainerAllocation,
    pub kind: CommitKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CommitKind {
    /// Allocate, and give up the application's reservation on another node if `instead_of` names that node.
    Allocate {
        instead_of: Option<NodeId>,
    },
    Reserve,
}

impl CapacityScheduler {
    /// `tryCommit`: applies a proposal if the node, the user and the queues all accept it.
    pub(super) fn try_commit(
        &mut self,
        proposal: &ResourceCommitRequest,
        mode: SchedulingMode,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Result<(), Limit> {
        let ContainerAllocation { app, node, size, .. } = proposal.placement;
        kernel.note(|| Note::Proposed { app, node, size, is_reservation: proposal.kind == CommitKind::Reserve });
        if proposal.kind != CommitKind::Reserve {
            self.log_proposal(&proposal.placement, None, cluster, kernel);
        }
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
        let proposal = ResourceCommitRequest { placement: *placement, kind: CommitKind::Allocate { instead_of: None } };
        self.accept(&proposal, SchedulingMode::respecting_exclusivity(cluster.label_of(placement.node)), cluster)?;
        let app = &cluster.apps[&placement.app];
        self.allocate_resource(app, placement.node, placement.size, cluster, kernel);
        self.note_queue_name(app.attempt.latest_container_id(), QueueNameKind::Missing, cluster);
        Ok(())
    }

    /// `accept`. A reservation that the proposal gives up counts as released already.
    fn accept(
        &mut self,
        proposal: &ResourceCommitRequest,
        mode: SchedulingMode,
        cluster: &Cluster,
    ) -> Result<(), Limit> {
        let ContainerAllocation { app, node, size: need, .. } = proposal.placement;
        let app = &cluster.apps[&app];
        let calculator = cluster.scale.calculator;
        let label = mode.label;

        // `FiCaSchedulerApp.commonCheckContainerAllocation`: an allocation must fit on the node.
        let mut released = Resource::ZERO;
        if let CommitKind::Allocate { instead_of } = proposal.kind {
            let free = cluster.nodes[&node].free();
            if !calculator.fits_in(need, free) {
                return Err(Limit::NoRoom { need, free });
            }
            if let Some(reserved) = instead_of.and_then(|other| cluster.reservation(other)) {
                released = reserved.size;
            }
        }

        // `AbstractLeafQueue.accept`: the user must not be over the user limit.
        self.compute_user_limit_and_set_headroom(app.queue, app, mode, cluster);
        self.queues[app.queue].can_assign_to_user(
            app.user,
            mode,
            Some(Unreserving { label, size: released }),
            cluster,
        )?;

        // `AbstractCSQueue.accept`: the whole container must fit under the maximum of the leaf and of each ancestor.
        for queue in self.queues.upwards(app.queue) {
            let part = &queue.partitions[label];
            let max = if mode.ignores_exclusivity { cluster.labels[label].size } else { part.max };
            let headroom = max - part.used;
            if !calculator.fits_in(need - released, headroom) {
                return Err(Limit::QueueHeadroom { queue: queue.settings.path.clone(), need, headroom });
            }
        }
        Ok(())
    }

    /// `apply`: makes the container or the reservation. The queues and the user are charged for either.
    fn apply(&mut self, proposal: &ResourceCommitRequest, cluster: &mut Cluster, kernel: &mut Kernel) {
        let ResourceCommitRequest { placement, kind } = proposal;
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

    /// Makes the container, and counts it off what the queues have pending. `allocate_resource` charges them for it.
    pub(super) fn allocate(
        &mut self,
        placement: &ContainerAllocation,
        id: Option<ContainerId>,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) {
        let change = cluster.allocate(placement, id, kernel);
        self.update_pending_resources(&cluster.apps[&placement.app], change, kernel);
        self.count_allocation(placement.app, id, cluster, kernel);
    }

    /// The end of `FiCaSchedulerApp.apply`: counts and logs the `reserved` container, or else the newest.
    pub fn count_allocation(
        &self,
        app: AppId,
        reserved: Option<ContainerId>,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) {
        cluster.apps[&app].meter.ended.allocated_containers += 1;
        cluster.log_allocated(app, reserved, || self.path_of(cluster.apps[&app].queue), kernel);
    }

    /// `killReservedContainer`: drops the node's reservation, if the node has one, and stops charging the queues for
    /// it.
    pub fn unreserve_node(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        let Some(container) = self.unreserve(cluster, node) else { return };
        kernel.decided(|| Decision::Unreserved { container: container.id, node });
        kernel.log(|_| cluster.unreserved_statement(&container, cluster.node_figures(node)));
        kernel.mark_activity();
        self.completed_container_internal(cluster, &container, kernel);
    }

    /// `FiCaSchedulerApp.unreserve`. The queues stay charged for the size.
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
