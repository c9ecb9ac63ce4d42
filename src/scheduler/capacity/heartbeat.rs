//! What a node's heartbeat sets off: containers are proposed and committed one by one. Models
//! `CapacityScheduler.allocateContainersToNode`.
//!
//! Transcripts: `tests/transcripts/capacity/assign_multiple.txt` and `reservations.txt`.

use super::assign_containers::CsAssignment;
use super::candidate_node_set::CandidateNodeSet;
use super::commit::{CommitKind, ResourceCommitRequest};
use super::queue_capacities::SchedulingMode;
use super::queue_manager::ROOT;
use super::regular_container_allocator::RegularContainerAllocator;
use super::{CapacityScheduler, activities};
use crate::config::Change;
use crate::kernel::Kernel;
use crate::model::{Label, LastRound, Limit, NodeId, NodeType, Note, SchedulingStep};
use crate::scheduler::cluster::ContainerAllocation;
use crate::scheduler::{Cluster, Exclusivity, RmContainer};

/// A refused proposal is simply made again. Hadoop would go on for ever if no cap on assignments is set.
const MAX_REFUSALS: u32 = 1000;

/// What one search comes to.
pub(super) enum SearchResult {
    /// With whether the commit has refused the proposal already.
    Proposed(ResourceCommitRequest, bool),
    Stopped(LastRound),
}

impl CapacityScheduler {
    /// `allocateContainersToNode`: places containers one by one, starting from the root each time.
    ///
    /// As in `canAllocateMore`, the heartbeat ends after a reservation, after `maximum-container-assignments`
    /// proposals, or after `maximum-offswitch-assignments` proposals that were neither node-local nor rack-local.
    pub(super) fn allocate_containers_to_node(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        let mut candidates = self.candidates_beside(node, cluster, kernel);
        let mut off_switch = 0;
        let mut refusals = 0;
        for round in 0..self.settings.assignments_per_heartbeat {
            let (proposal, is_refused) = match self.search(&mut candidates, round == 0, cluster, kernel) {
                SearchResult::Proposed(proposal, is_refused) => (proposal, is_refused),
                SearchResult::Stopped(_) if round == 0 => return,
                SearchResult::Stopped(why) => return kernel.stopped(node, why),
            };
            refusals += u32::from(is_refused);
            off_switch += u32::from(proposal.placement.locality == NodeType::OffSwitch);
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

    /// `allocateContainerOnSingleNode` and `allocateContainersOnMultiNodes`: looks for one container. A reserved node is
    /// offered to the holder of its reservation, and to nobody else.
    pub(super) fn search(
        &mut self,
        candidates: &mut CandidateNodeSet,
        is_first: bool,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> SearchResult {
        let node = candidates.first();
        let mode = SchedulingMode::respecting_exclusivity(candidates.label);
        let was_reserved = cluster.nodes[&node].reserved.is_some();
        let is_full = || self.queues[ROOT].is_full(candidates.label, cluster);
        // Quirk: before 3.4, multi-node placement looks at reservations only once the partition is full.
        let (tries_reserved, tries_others) = match self.multi_node {
            None => (true, !was_reserved),
            Some(_) if cluster.has(Change::PassesOverPartitions) => (true, true),
            Some(_) => (is_full(), !is_full()),
        };
        if tries_reserved && cluster.reserved_nodes > 0 {
            for &node in &candidates.nodes {
                self.allocate_from_reserved_container(cluster, node, kernel);
            }
        }
        // `AbstractParentQueue.canAssign`.
        let is_single = candidates.nodes.len() == 1;
        let free = cluster.nodes[&node].free();
        if !tries_others || (is_single && cluster.nodes[&node].reserved.is_some()) {
            return SearchResult::Stopped(LastRound::Reserved);
        } else if is_single && !cluster.scale.calculator.has_room(cluster.min_allocation(), free) {
            if is_first && self.queues[ROOT].has_pending_resource_request(mode, cluster) {
                kernel.blocked(Some(node), None, Limit::NodeFull { free });
            }
            return SearchResult::Stopped(LastRound::NodeFull { free });
        }
        if self.committer.is_none() {
            candidates.sort(cluster, kernel);
        }
        let Some(proposal) = self.allocate_or_reserve_new_containers(candidates, cluster, kernel) else {
            return SearchResult::Stopped(LastRound::NobodyTakes);
        };
        let ContainerAllocation { app, node, size, .. } = proposal.placement;
        let (is_reservation, is_queued) = (proposal.kind == CommitKind::Reserve, self.committer.is_some());
        kernel.note(|| Note::Proposed { app, node, size, is_reservation, is_queued });
        let is_applied = self.submit_resource_commit_request(proposal, cluster, kernel);
        if !is_applied {
            self.visit_satisfied_apps(cluster.apps[&app].queue, proposal.mode, cluster);
        }
        let is_refused = !is_applied && self.committer.is_none();
        if is_refused {
            // The proposal has reset its count of missed offers, so the present is not idle.
            kernel.mark_activity();
        }
        SearchResult::Proposed(proposal, is_refused)
    }

    /// `allocateOrReserveNewContainers`: requests for the nodes' label come first. If none takes a node and the label
    /// is not exclusive, requests without a label may borrow one.
    fn allocate_or_reserve_new_containers(
        &mut self,
        candidates: &CandidateNodeSet,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Option<ResourceCommitRequest> {
        let label = candidates.label;
        let lends = cluster.labels[label].exclusivity == Some(Exclusivity::NonExclusive);
        let mut offer = |mode: SchedulingMode| {
            if kernel.is_watched() && self.queues[ROOT].has_pending_resource_request(mode, cluster) {
                activities::record_offer(candidates, mode, cluster, kernel);
            }
            let limit = cluster.labels[mode.requested_partition()].size;
            match self.assign_containers(ROOT, limit, candidates, mode, cluster, kernel) {
                CsAssignment::Proposed(proposal) => Some(proposal),
                CsAssignment::Blocked(_) | CsAssignment::Nothing => None,
            }
        };
        match offer(SchedulingMode::respecting_exclusivity(label)) {
            None if lends => offer(SchedulingMode { label, ignores_exclusivity: true }),
            proposal => proposal,
        }
    }

    /// `allocateFromReservedContainer`: the node's reservation is fulfilled if the container now fits, dropped if the
    /// container is no longer wanted, and otherwise renewed.
    fn allocate_from_reserved_container(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        let Some(&RmContainer { id, key, size, .. }) = cluster.reservation(node) else { return };
        if self.multi_node.is_some() {
            kernel.scheduled(node, || SchedulingStep::OfferedToHolder);
        }
        let app = &cluster.apps[&id.app()];
        self.queues[app.queue].update_current_resource_limits(cluster.labels[Label::NONE].size, cluster);
        let mode = SchedulingMode::respecting_exclusivity(cluster.label_of(node));
        let proposal = if app.attempt.scheduling_info.total(key).is_none() {
            let placement = ContainerAllocation { app: app.id, key, node, size, locality: NodeType::OffSwitch };
            ResourceCommitRequest { placement, kind: CommitKind::Unreserve(id), attempt: app.attempt.id, mode }
        } else {
            let queue = &self.queues[app.queue];
            let allocator = RegularContainerAllocator { app: app.id, mode, queue, settings: &self.settings };
            let Some(proposal) = allocator.allocate_reserved(id, key, node, cluster, kernel) else { return };
            proposal
        };
        if let CommitKind::Renew(container) = proposal.kind {
            let limit =
                Limit::NodeReserved { container, need: proposal.placement.size, free: cluster.nodes[&node].free() };
            kernel.blocked(Some(node), Some(id.app()), limit);
        }
        self.submit_resource_commit_request(proposal, cluster, kernel);
    }

    /// `submitResourceCommitRequest`: returns whether the proposal has been applied at once.
    fn submit_resource_commit_request(
        &mut self,
        proposal: ResourceCommitRequest,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> bool {
        match proposal.kind {
            CommitKind::Allocate { .. } => self.log_proposal(&proposal.placement, None, cluster, kernel),
            CommitKind::Fulfil(id) => self.log_proposal(&proposal.placement, Some(id), cluster, kernel),
            CommitKind::Reserve | CommitKind::Renew(_) | CommitKind::Unreserve(_) => {}
        }
        let Some(committer) = &mut self.committer else { return self.try_commit(&proposal, cluster, kernel) };
        committer.add_new_commit_request(proposal);
        false
    }
}
