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
use crate::model::{
    AppId, AttemptId, ContainerId, Decision, Label, Limit, NodeId, NodeType, Place, Resource, Staleness,
};
use crate::scheduler::cluster::ContainerAllocation;
use crate::scheduler::{Cluster, RmContainer, YarnScheduler};

/// `ResourceCommitRequest`: a proposal for one container.
#[derive(Clone, Copy, Debug)]
pub struct ResourceCommitRequest {
    pub placement: ContainerAllocation,
    pub kind: CommitKind,
    pub attempt: AttemptId,
    pub mode: SchedulingMode,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CommitKind {
    /// Allocate, and give up the application's reservation on another node if `instead_of` names that reservation.
    Allocate {
        instead_of: Option<ContainerId>,
    },
    Reserve,
    // What becomes of the reservation that the node holds.
    Fulfil(ContainerId),
    Renew(ContainerId),
    Unreserve(ContainerId),
}

impl CapacityScheduler {
    /// `tryCommit`: applies a proposal if the application, the node, the user and the queues all accept it, and returns
    /// whether they did.
    pub(super) fn try_commit(
        &mut self,
        proposal: &ResourceCommitRequest,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> bool {
        let ContainerAllocation { app, node, key, .. } = proposal.placement;
        let verdict = check_not_stale(proposal, cluster).and_then(|()| self.accept(proposal, cluster)).and_then(|()| {
            // Quirk: only `apply` asks whether a reservation is still wanted.
            let is_wanted = cluster.apps[&app].attempt.scheduling_info.total(key).is_some();
            require(is_wanted || matches!(proposal.kind, CommitKind::Unreserve(_)), Staleness::NoLongerWanted)
        });
        match verdict {
            Ok(()) => self.apply(proposal, cluster, kernel),
            Err(ref limit) => {
                kernel.decided(|| Decision::Blocked { node: Some(node), app: Some(app), limit: limit.clone() })
            }
        }
        verdict.is_ok()
    }

    /// `attemptAllocationOnNode`: the queues' last word on a container that the placement processor has found a node
    /// for. If they accept the container, they are charged for it.
    pub fn attempt_allocation_on_node(
        &mut self,
        cluster: &Cluster,
        placement: &ContainerAllocation,
        kernel: &Kernel,
    ) -> Result<(), Limit> {
        let app = &cluster.apps[&placement.app];
        let node = &cluster.nodes[&placement.node];
        if node.is_decommissioning {
            return Err(Limit::Decommissioning);
        }
        let kind = CommitKind::Allocate { instead_of: None };
        let mode = SchedulingMode::respecting_exclusivity(node.label);
        self.accept(&ResourceCommitRequest { placement: *placement, kind, attempt: app.attempt.id, mode }, cluster)?;
        self.allocate_resource(app, placement.node, placement.size, cluster, kernel);
        self.note_queue_name(app.attempt.latest_container_id(), QueueNameKind::Missing, cluster);
        Ok(())
    }

    /// `accept`. A reservation that the proposal gives up counts as released already.
    fn accept(&mut self, proposal: &ResourceCommitRequest, cluster: &Cluster) -> Result<(), Limit> {
        let ContainerAllocation { app, node, size: need, .. } = proposal.placement;
        let app = &cluster.apps[&app];
        let calculator = cluster.scale.calculator;
        let mode = proposal.mode;
        let label = mode.label;

        // `FiCaSchedulerApp.commonCheckContainerAllocation`: an allocation must fit on the node.
        let free = cluster.nodes[&node].free();
        if matches!(proposal.kind, CommitKind::Allocate { .. } | CommitKind::Fulfil(_))
            && !calculator.fits_in(need, free)
        {
            return Err(Limit::NoRoom { need, free });
        }
        let released = match proposal.kind {
            CommitKind::Allocate { instead_of: Some(id) } => {
                to_release(id, cluster).map_or(Resource::ZERO, |it| it.size)
            }
            CommitKind::Allocate { instead_of: None } | CommitKind::Reserve => Resource::ZERO,
            // The queues and the user have been charged since the reservation was made, so no limit is checked.
            CommitKind::Fulfil(_) | CommitKind::Renew(_) | CommitKind::Unreserve(_) => return Ok(()),
        };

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
        let ResourceCommitRequest { placement, kind, .. } = proposal;
        match *kind {
            CommitKind::Allocate { instead_of } => {
                self.allocate(placement, None, cluster, kernel);
                let reserved = &cluster.apps[&placement.app].attempt.reserved;
                if let Some(other) = reserved.iter().find(|reserved| Some(reserved.id) == instead_of) {
                    self.unreserve_node(cluster, other.node, kernel);
                }
            }
            CommitKind::Fulfil(id) => return self.fulfil_reservation(id, placement, cluster, kernel),
            CommitKind::Renew(_) => return cluster.reserve(placement, kernel),
            CommitKind::Unreserve(_) => return self.unreserve_node(cluster, placement.node, kernel),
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

    /// The container gets the size that was reserved, even if the ask has changed since.
    fn fulfil_reservation(
        &mut self,
        id: ContainerId,
        placement: &ContainerAllocation,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) {
        let Some(reserved) = self.unreserve(cluster, placement.node) else { return };
        kernel.log(|_| cluster.unreserved_statement(&reserved, cluster.node_figures(placement.node)));
        self.allocate(&ContainerAllocation { size: reserved.size, ..*placement }, Some(id), cluster, kernel);
        if self.queues.has_ambiguous_names {
            self.note_queue_name(id, QueueNameKind::Short, cluster);
        }
        if cluster.label_of(placement.node) != Label::NONE {
            self.preemption.records.reservation_fulfilled(id, cluster);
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

fn require(holds: bool, otherwise: Staleness) -> Result<(), Limit> {
    if holds { Ok(()) } else { Err(Limit::Stale(otherwise)) }
}

/// The reservation that a proposal gives up, unless it has gone meanwhile.
fn to_release(id: ContainerId, cluster: &Cluster) -> Option<&RmContainer> {
    cluster.apps.get(&id.app())?.attempt.reserved.iter().find(|reserved| reserved.id == id)
}

/// The first half of `FiCaSchedulerApp.accept`: what the proposal counted on must still be so.
fn check_not_stale(proposal: &ResourceCommitRequest, cluster: &Cluster) -> Result<(), Limit> {
    let ContainerAllocation { app, key, node, locality, .. } = proposal.placement;
    let app = cluster.apps.get(&app).filter(|app| app.attempt.id == proposal.attempt);
    let app = app.ok_or(Limit::Stale(Staleness::AttemptEnded))?;
    let node = cluster.nodes.get(&node).ok_or(Limit::Stale(Staleness::NodeGone))?;
    if node.is_decommissioning && !matches!(proposal.kind, CommitKind::Unreserve(_)) {
        return Err(Limit::Decommissioning);
    }
    if let CommitKind::Allocate { .. } | CommitKind::Fulfil(_) = proposal.kind {
        // `AppSchedulingInfo.checkAllocation`. Quirk: a reservation whose constraint no longer holds is refused here but
        // not dropped, so it blocks the node until the constraint holds again.
        let asks = app.attempt.scheduling_info.asks(key);
        let is_open = |place: Place| asks.is_some_and(|asks| asks.open_at(place).is_some());
        let is_wanted = is_open(Place::ANY)
            && (locality == NodeType::OffSwitch || is_open(node.rack.into()))
            && (locality != NodeType::Node || is_open(node.id.into()));
        require(is_wanted, Staleness::NoLongerWanted)?;
        cluster.precheck_node(app, key, node)?;
    }
    match proposal.kind {
        CommitKind::Allocate { instead_of } => {
            require(node.reserved.is_none(), Staleness::NodeReserved)?;
            require(instead_of.is_none_or(|id| to_release(id, cluster).is_some()), Staleness::ReservationGone)
        }
        CommitKind::Reserve => require(node.reserved.is_none(), Staleness::NodeReserved),
        CommitKind::Fulfil(id) | CommitKind::Renew(id) | CommitKind::Unreserve(id) => {
            require(node.reserved == Some(id), Staleness::ReservationGone)
        }
    }
}
