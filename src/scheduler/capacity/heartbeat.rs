//! What a node's heartbeat sets off: containers are proposed and committed one by one. Models
//! `CapacityScheduler.allocateContainersToNode`.
//!
//! Transcripts: `tests/transcripts/capacity/assign_multiple.txt` and `reservations.txt`.

use super::assign_containers::CsAssignment;
use super::commit::{CommitKind, ResourceCommitRequest};
use super::preemption::QueueNameKind;
use super::queue_capacities::SchedulingMode;
use super::queue_manager::ROOT;
use super::regular_container_allocator::{AllocationResult, RegularContainerAllocator};
use super::{CapacityScheduler, activities};
use crate::kernel::Kernel;
use crate::model::{Label, LastRound, Limit, NodeId, NodeType};
use crate::scheduler::cluster::ContainerAllocation;
use crate::scheduler::{Cluster, Exclusivity, RmContainer};

/// A refused proposal is simply made again. Hadoop would go on for ever if no cap on assignments is set.
const MAX_REFUSALS: u32 = 1000;

impl CapacityScheduler {
    /// `allocateContainersToNode`: places containers one by one, starting from the root each time.
    ///
    /// As in `canAllocateMore`, the heartbeat ends after a reservation, after `maximum-container-assignments`
    /// proposals, or after `maximum-offswitch-assignments` proposals that were neither node-local nor rack-local.
    pub(super) fn allocate_containers_to_node(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        let label = cluster.label_of(node);
        let mut off_switch = 0;
        let mut refusals = 0;
        for round in 0..self.settings.assignments_per_heartbeat {
            let free = cluster.nodes[&node].free();
            if !cluster.scale.calculator.has_room(cluster.min_allocation(), free) {
                let mode = SchedulingMode::respecting_exclusivity(label);
                if round > 0 {
                    kernel.stopped(node, LastRound::NodeFull { free });
                } else if self.queues[ROOT].has_pending_resource_request(mode, cluster) {
                    kernel.blocked(Some(node), None, Limit::NodeFull { free });
                }
                return;
            }
            let Some((proposal, mode)) = self.allocate_or_reserve_new_containers(node, label, cluster, kernel) else {
                if round > 0 {
                    kernel.stopped(node, LastRound::NobodyTakes);
                }
                return;
            };
            if let Err(limit) = self.try_commit(&proposal, mode, cluster, kernel) {
                refusals += 1;
                self.visit_satisfied_apps(cluster.apps[&proposal.placement.app].queue, mode, cluster);
                // The proposal has reset its count of missed offers, so the present is not idle.
                kernel.mark_activity();
                kernel.blocked(Some(node), Some(proposal.placement.app), limit);
            }
            if proposal.placement.locality == NodeType::OffSwitch {
                off_switch += 1;
            }
            if proposal.kind == CommitKind::Reserve {
                return kernel.stopped(node, LastRound::Reserved);
            } else if off_switch >= self.settings.off_switch_per_heartbeat {
                return activities::record_cap(LastRound::MaxOffSwitch(off_switch), node, cluster, kernel);
            } else if refusals >= MAX_REFUSALS {
                return kernel.stopped(node, LastRound::NobodyTakes);
            }
        }
        kernel.stopped(node, LastRound::MaxAssignments(self.settings.assignments_per_heartbeat));
    }

    /// `allocateOrReserveNewContainers`: requests for the node's label come first. If none takes the node and the label
    /// is not exclusive, requests without a label may borrow the node.
    fn allocate_or_reserve_new_containers(
        &mut self,
        node: NodeId,
        label: Label,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Option<(ResourceCommitRequest, SchedulingMode)> {
        let lends = cluster.labels[label].exclusivity == Some(Exclusivity::NonExclusive);
        let mut offer = |mode: SchedulingMode| {
            if kernel.is_watched() && self.queues[ROOT].has_pending_resource_request(mode, cluster) {
                activities::record_offer(node, mode, cluster, kernel);
            }
            let limit = cluster.labels[mode.requested_partition()].size;
            match self.assign_containers(ROOT, limit, node, mode, cluster, kernel) {
                CsAssignment::Proposed(proposal) => Some((proposal, mode)),
                CsAssignment::Blocked(_) | CsAssignment::Nothing => None,
            }
        };
        match offer(SchedulingMode::respecting_exclusivity(label)) {
            None if lends => offer(SchedulingMode { label, ignores_exclusivity: true }),
            proposal => proposal,
        }
    }

    /// `allocateFromReservedContainer`: a reserved node is offered to the holder of the reservation and to nobody else.
    /// The reservation is fulfilled if the container now fits, dropped if the container is no longer wanted, and
    /// otherwise renewed.
    pub(super) fn allocate_from_reserved_container(
        &mut self,
        cluster: &mut Cluster,
        node: NodeId,
        kernel: &mut Kernel,
    ) {
        let Some(&RmContainer { id, key, size, .. }) = cluster.reservation(node) else { return };
        let app = &cluster.apps[&id.app()];
        self.queues[app.queue].update_current_resource_limits(cluster.labels[Label::NONE].size, cluster);
        if app.attempt.scheduling_info.total(key).is_none() {
            self.unreserve_node(cluster, node, kernel);
            return;
        }
        let mode = SchedulingMode::respecting_exclusivity(cluster.label_of(node));
        let allocator = RegularContainerAllocator {
            app: app.id,
            node,
            mode,
            queue: &self.queues[app.queue],
            settings: &self.settings,
        };
        let AllocationResult::Propose(ResourceCommitRequest { placement, kind }) =
            allocator.allocate(key, None, cluster, kernel)
        else {
            return;
        };
        let free = cluster.nodes[&node].free();
        if kind == CommitKind::Reserve {
            kernel.blocked(
                Some(node),
                Some(id.app()),
                Limit::NodeReserved { container: id, need: placement.size, free },
            );
            cluster.reserve(&placement, kernel);
        } else if let Err(limit) = cluster.precheck_node(&cluster.apps[&id.app()], key, &cluster.nodes[&node]) {
            // Quirk: `FiCaSchedulerApp.accept` refuses the container but leaves the reservation, which blocks the node
            // until the constraint holds again.
            kernel.blocked(Some(node), Some(id.app()), limit);
        } else if cluster.scale.calculator.fits_in(placement.size, free) {
            // The queues and the user have been charged since the reservation was made, so no limit is checked.
            self.log_proposal(&placement, Some(id), cluster, kernel);
            if let Some(container) = self.unreserve(cluster, node) {
                kernel.log(|_| cluster.unreserved_statement(&container, cluster.node_figures(node)));
            }
            self.allocate(&ContainerAllocation { size, ..placement }, Some(id), cluster, kernel);
            if self.queues.has_ambiguous_names {
                self.note_queue_name(id, QueueNameKind::Short, cluster);
            }
            if mode.label != Label::NONE {
                self.preemption.records.reservation_fulfilled(id, cluster);
            }
        }
    }
}
