//! Whether one of an application's requests gets a container on a node now, reserves the node, or waits. Models
//! `RegularContainerAllocator`, which holds Capacity's delay scheduling and its rules for reservations.
//!
//! Transcripts: `tests/transcripts/capacity/delay_scheduling.txt`, `reservations.txt` and `continue_looking.txt`.

use super::candidate_node_set::CandidateNodeSet;
use super::commit::{CommitKind, ResourceCommitRequest};
use super::cs_queue::CsQueue;
use super::queue_capacities::SchedulingMode;
use crate::config::{CapacitySettings, Change};
use crate::kernel::Kernel;
use crate::model::{
    AppId, ContainerId, Label, Limit, NodeId, NodeType, Place, Resource, ResourceCalculator, SchedulerRequestKey,
};
use crate::scheduler::app_scheduling_info::{AppPlacementAllocator, PendingAsk};
use crate::scheduler::cluster::ContainerAllocation;
use crate::scheduler::scheduler_application::SchedulingOpportunities;
use crate::scheduler::{Cluster, SchedulerApplication, SchedulerApplicationAttempt, SchedulerNode};

/// An offer to an application.
pub struct RegularContainerAllocator<'a> {
    pub app: AppId,
    pub mode: SchedulingMode,
    pub queue: &'a CsQueue,
    pub settings: &'a CapacitySettings,
}

/// The offer of one node, with everything looked up. Its methods change nothing, so an inquiry can call them too.
pub struct RequestCheck<'a> {
    pub app: &'a SchedulerApplication,
    pub node: &'a SchedulerNode,
    pub mode: SchedulingMode,
    pub queue: &'a CsQueue,
    pub settings: &'a CapacitySettings,
    pub cluster: &'a Cluster,
}

/// `ResourceLimits`: what the queue's and the user's limits leave for a new container.
pub struct ResourceLimits {
    pub headroom: Resource,
    /// The application's reservations, if they may be given up to make room.
    pub unreservable: Resource,
    /// How far the user is over the user limit.
    pub amount_needed_unreserve: Resource,
}

pub enum AllocationResult {
    Propose(ResourceCommitRequest),
    Skip(AllocationState),
}

/// `AllocationState`: how far a refusal reaches.
#[allow(clippy::enum_variant_names, reason = "these are Hadoop's names")]
pub enum AllocationState {
    /// The application's next key is tried.
    PrioritySkipped,
    /// The next application is tried, so that this application's later keys do not overtake.
    AppSkipped,
    /// The next queue is tried.
    QueueSkipped,
}

type Skip = (AllocationState, Limit);

fn strict() -> Skip {
    (AllocationState::PrioritySkipped, Limit::StrictLocality)
}

impl RegularContainerAllocator<'_> {
    /// `assignContainers`: tries the application's request keys in order of priority.
    pub fn assign_containers(
        &self,
        candidates: &CandidateNodeSet,
        limits: &ResourceLimits,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> AllocationResult {
        let nodes = candidates.preferred(self.queue.settings.sorts_nodes);
        let mut previous = None;
        while let Some(key) = cluster.apps[&self.app].attempt.scheduling_info.next_key(previous) {
            match self.allocate(key, nodes, Some(limits), cluster, kernel) {
                AllocationResult::Skip(AllocationState::PrioritySkipped) => previous = Some(key),
                verdict => return verdict,
            }
        }
        AllocationResult::Skip(AllocationState::AppSkipped)
    }

    /// What to do with the reservation that a node holds. The limits were checked when it was made.
    pub fn allocate_reserved(
        &self,
        id: ContainerId,
        key: SchedulerRequestKey,
        node: NodeId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Option<ResourceCommitRequest> {
        let AllocationResult::Propose(proposal) = self.allocate(key, &[node], None, cluster, kernel) else {
            return None;
        };
        let kind = if proposal.kind == CommitKind::Reserve { CommitKind::Renew(id) } else { CommitKind::Fulfil(id) };
        Some(ResourceCommitRequest { kind, ..proposal })
    }

    /// `allocate`: offers the nodes to one request key, and counts the offers. Without `limits`, the node is reserved for
    /// this key already.
    fn allocate(
        &self,
        key: SchedulerRequestKey,
        nodes: &[NodeId],
        limits: Option<&ResourceLimits>,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> AllocationResult {
        let mut opportunities = cluster.apps[&self.app].attempt.opportunities(key);
        let result = self.try_nodes(key, nodes, limits, &mut opportunities, cluster, kernel);
        *cluster.apps[&self.app].attempt.scheduling_opportunities(key) = opportunities;
        result
    }

    /// The first node with room gets the container. Quirk: only the last node's answer counts otherwise, so a request
    /// can reserve no other node.
    fn try_nodes(
        &self,
        key: SchedulerRequestKey,
        nodes: &[NodeId],
        limits: Option<&ResourceLimits>,
        opportunities: &mut SchedulingOpportunities,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) -> AllocationResult {
        let Self { mode, queue, settings, .. } = *self;
        let app = &cluster.apps[&self.app];
        let offer = |node| RequestCheck { app, node: &cluster.nodes[&node], mode, queue, settings, cluster };
        if let Err(refusal) = offer(nodes[0]).check_before_nodes(key, limits, opportunities) {
            return offer(nodes[0]).skip(key, refusal, kernel);
        }
        let skips_reserved = settings.multi_node.is_some_and(|it| it.skips_reserved_nodes);
        let mut result = AllocationResult::Skip(AllocationState::PrioritySkipped);
        for (index, check) in nodes.iter().map(|&node| offer(node)).enumerate() {
            let is_last = index + 1 == nodes.len();
            if !is_last && skips_reserved && check.node.reserved.is_some() {
                continue;
            }
            result = match check.try_allocate_on_node(key, limits, opportunities) {
                Ok(proposal) if proposal.kind == CommitKind::Reserve && !is_last => {
                    let limit = Limit::NoRoom { need: proposal.placement.size, free: check.node.free() };
                    check.skip(key, (AllocationState::AppSkipped, limit), kernel)
                }
                Ok(proposal) => {
                    // A reserved node never resets the counts.
                    if limits.is_some() {
                        check.reset_opportunities(proposal.placement.locality, opportunities);
                    }
                    return AllocationResult::Propose(proposal);
                }
                Err(refusal) => check.skip(key, refusal, kernel),
            };
        }
        result
    }
}

impl RequestCheck<'_> {
    /// What [`RegularContainerAllocator::allocate`] would say of this node, without counting the offer.
    pub fn evaluate(&self, key: SchedulerRequestKey, limits: &ResourceLimits) -> Result<ResourceCommitRequest, Limit> {
        let opportunities = &mut self.app.attempt.opportunities(key);
        let result = self.check_before_nodes(key, Some(limits), opportunities);
        result.and_then(|()| self.try_allocate_on_node(key, Some(limits), opportunities)).map_err(|(_, limit)| limit)
    }

    fn skip(&self, key: SchedulerRequestKey, refusal: Skip, kernel: &mut Kernel) -> AllocationResult {
        if self.is_delay(key, &refusal) {
            kernel.last_delay = kernel.now;
        }
        kernel.blocked(Some(self.node.id), Some(self.app.id), refusal.1);
        AllocationResult::Skip(refusal.0)
    }

    fn check_before_nodes(
        &self,
        key: SchedulerRequestKey,
        limits: Option<&ResourceLimits>,
        opportunities: &mut SchedulingOpportunities,
    ) -> Result<(), Skip> {
        let (Some(limits), Some(total)) = (limits, self.app.attempt.scheduling_info.total(key)) else { return Ok(()) };
        // A borrowed node can be taken back at any time, which would cost an AM its whole attempt.
        let is_am = self.app.attempt.is_waiting_for_am_container;
        if self.mode.ignores_exclusivity && is_am && !self.cluster.settings.labels.ams_borrow {
            return Err((AllocationState::AppSkipped, Limit::AmCannotBorrow { label: self.mode.label }));
        }
        if self.cluster.has(Change::RequestCheckedBeforeNodes) {
            self.pre_check_request(key, &total, limits, &mut opportunities.missed_non_partitioned)?;
        }
        Ok(())
    }

    /// `preCheckForNode` and `tryAllocateOnNode`. An offer that gets past the checks counts as missed, unless the node
    /// was of no use to this key.
    fn try_allocate_on_node(
        &self,
        key: SchedulerRequestKey,
        limits: Option<&ResourceLimits>,
        opportunities: &mut SchedulingOpportunities,
    ) -> Result<ResourceCommitRequest, Skip> {
        let asks = self.app.attempt.scheduling_info.asks(key).ok_or_else(strict)?;
        if let (Some(limits), Some(total)) = (limits, asks.open_at(Place::ANY)) {
            self.pre_check_for_node(key, total.label).map_err(|limit| (AllocationState::PrioritySkipped, limit))?;
            if !self.cluster.has(Change::RequestCheckedBeforeNodes) {
                self.pre_check_request(key, total, limits, &mut opportunities.missed_non_partitioned)?;
            }
        }
        // `checkIfNodeBlackListed`.
        if self.app.attempt.is_place_blacklisted(self.node) {
            return Err((AllocationState::AppSkipped, Limit::Blacklisted));
        }
        let missed = opportunities.missed.saturating_add(1);
        let result = self.assign_containers_on_node(key, asks, missed, limits);
        if limits.is_none() || !matches!(result, Err((AllocationState::PrioritySkipped, _))) {
            opportunities.missed = missed;
        }
        result
    }

    /// Whether the refusal ends by itself, once enough offers or renewals have been counted.
    fn is_delay(&self, key: SchedulerRequestKey, refusal: &Skip) -> bool {
        let attempt = &self.app.attempt;
        let cluster = self.cluster;
        match *refusal {
            // An offer that skips only the key is not counted.
            (AllocationState::AppSkipped, Limit::LocalityDelay { .. } | Limit::BorrowingDelay { .. }) => true,
            // A reservation on a blacklisted node is never renewed.
            (_, Limit::AlreadyReserved { need }) => {
                cluster.scale.calculator.has_room(need, self.node.free())
                    && attempt
                        .reserved_for(key)
                        .any(|reserved| !attempt.is_place_blacklisted(&cluster.nodes[&reserved.node]))
            }
            _ => false,
        }
    }

    /// The end of `doAllocation`. An off-switch container never resets the missed offers, so that the key's other
    /// containers need not wait again.
    fn reset_opportunities(&self, locality: NodeType, opportunities: &mut SchedulingOpportunities) {
        if locality == NodeType::Node || (locality == NodeType::Rack && self.settings.rack_locality_full_reset) {
            opportunities.missed = 0;
        }
        if self.mode.label == Label::NONE {
            opportunities.missed_non_partitioned = 0;
        }
    }

    /// `preCheckRequest`: the checks that are the same for each node. An offer that counts towards borrowing is added
    /// to `offers`.
    fn pre_check_request(
        &self,
        key: SchedulerRequestKey,
        &PendingAsk { size: need, label: wanted, .. }: &PendingAsk,
        limits: &ResourceLimits,
        offers: &mut u32,
    ) -> Result<(), Skip> {
        if !self.settings.reservations_continue_looking && !self.should_alloc_or_reserve_new_container(key, need) {
            return Err((AllocationState::PrioritySkipped, Limit::AlreadyReserved { need }));
        }
        if !self.cluster.has_headroom(need, limits.headroom + limits.unreservable) {
            let limit =
                Limit::QueueHeadroom { queue: self.queue.settings.path.clone(), need, headroom: limits.headroom };
            return Err((AllocationState::QueueSkipped, limit));
        }
        if wanted == Label::NONE && self.cluster.settings.labels.enabled {
            *offers = offers.saturating_add(1);
        }
        // A request without a label borrows a node only after as many offers as the cluster has nodes.
        let SchedulingMode { label, ignores_exclusivity } = self.mode;
        let threshold = self.cluster.nodes.len() as u32;
        if ignores_exclusivity && wanted != Label::NONE {
            // Quirk: `preCheckRequest` never counts an offer for a labelled request, and so skips the whole application
            // while borrowing. The application's later keys cannot borrow either.
            Err((AllocationState::AppSkipped, Limit::OtherLabel { wanted, offered: label }))
        } else if ignores_exclusivity && *offers < threshold {
            Err((AllocationState::AppSkipped, Limit::BorrowingDelay { label, offers: *offers, threshold }))
        } else {
            Ok(())
        }
    }

    /// `preCheckForNode`: a request takes only nodes of its own partition, and that satisfy its constraint.
    fn pre_check_for_node(&self, key: SchedulerRequestKey, wanted: Label) -> Result<(), Limit> {
        if wanted != self.mode.requested_partition() {
            return Err(Limit::OtherLabel { wanted, offered: self.mode.label });
        }
        self.cluster.precheck_node(self.app, key, self.node)
    }

    /// `assignContainersOnNode`: tries the ask for this host, then the ask for its rack, and then the ask for anywhere.
    /// An ask with `relax` off closes its own level and every wider level.
    fn assign_containers_on_node(
        &self,
        key: SchedulerRequestKey,
        asks: &AppPlacementAllocator,
        missed: u32,
        limits: Option<&ResourceLimits>,
    ) -> Result<ResourceCommitRequest, Skip> {
        let propose = |ask: &PendingAsk, locality, kind| ResourceCommitRequest {
            placement: ContainerAllocation { app: self.app.id, key, node: self.node.id, size: ask.size, locality },
            kind,
            attempt: self.app.attempt.id,
            mode: self.mode,
        };
        let mut refusal = None;
        if let Some(rack) = asks.open_at(self.node.rack) {
            if let Some(host) = asks.open_at(self.node.id) {
                match self.assign_container(key, host, limits) {
                    Ok(kind) => return Ok(propose(host, NodeType::Node, kind)),
                    Err(limit) => refusal = Some(limit),
                }
            }
            if !rack.relax {
                return Err(refusal.map_or_else(strict, |limit| (AllocationState::PrioritySkipped, limit)));
            }
            match self.can_assign_rack_local(missed).and_then(|()| self.assign_container(key, rack, limits)) {
                Ok(kind) => return Ok(propose(rack, NodeType::Rack, kind)),
                Err(limit) => refusal = refusal.or(Some(limit)),
            }
        }
        let Some(total) = asks.open_at(Place::ANY).filter(|total| total.relax) else {
            return Err(refusal.map_or_else(strict, |limit| (AllocationState::PrioritySkipped, limit)));
        };
        let delay = if limits.is_some() { self.can_assign_off_switch(missed, asks, total) } else { Ok(()) };
        match delay.and_then(|()| self.assign_container(key, total, limits)) {
            Ok(kind) => Ok(propose(total, NodeType::OffSwitch, kind)),
            Err(limit) => Err((AllocationState::AppSkipped, refusal.unwrap_or(limit))),
        }
    }

    /// `canAssign`, for `RACK_LOCAL`: delay scheduling lets `node-locality-delay` offers pass in the hope of a named
    /// host.
    fn can_assign_rack_local(&self, missed: u32) -> Result<(), Limit> {
        check_delay(NodeType::Rack, missed, self.settings.node_locality_delay.into(), self.cluster)
    }

    /// `canAssign`, for `OFF_SWITCH`: a key that names hosts or racks lets `rack-locality-additional-delay` more offers
    /// pass. A key that names none does not wait.
    fn can_assign_off_switch(
        &self,
        missed: u32,
        asks: &AppPlacementAllocator,
        total: &PendingAsk,
    ) -> Result<(), Limit> {
        let nodes = self.cluster.nodes.len();
        let threshold = match self.settings.rack_locality_additional_delay {
            _ if asks.unique_location_asks() == 1 => return Ok(()),
            Some(more) => i64::from(self.settings.node_locality_delay) + i64::from(more),
            // `getLocalityWaitFactor`: the more containers and places a key names, the longer it is worth waiting.
            None => (total.count as f32 * ((asks.unique_location_asks() - 1) as f32 / nodes as f32).min(1.0)) as i64,
        };
        check_delay(NodeType::OffSwitch, missed, threshold, self.cluster)
    }

    /// `assignContainer`: allocates if the container fits in the node's free room, and otherwise reserves the node.
    ///
    /// With `reservations-continue-look-all-nodes`, a key may come this far although its queue or user is at a limit,
    /// or although all its containers are reserved. The key must then give up a reservation on another node
    /// (`findNodeToUnreserve`), and may not reserve again.
    fn assign_container(
        &self,
        key: SchedulerRequestKey,
        ask: &PendingAsk,
        limits: Option<&ResourceLimits>,
    ) -> Result<CommitKind, Limit> {
        let scale = &self.cluster.scale;
        let node = self.node;
        let need = ask.size;
        if !scale.calculator.fits_in(need, node.size) {
            return Err(Limit::NodeTooSmall { need, size: node.size });
        }
        let has_room = scale.calculator.has_room(need, node.free());
        let Some(limits) = limits else {
            return Ok(if has_room { CommitKind::Allocate { instead_of: None } } else { CommitKind::Reserve });
        };
        let wants_another = self.should_alloc_or_reserve_new_container(key, need);
        let shortfall = scale.max(need - limits.headroom, limits.amount_needed_unreserve);
        let continues_looking = self.settings.reservations_continue_looking;
        let must_unreserve = continues_looking && scale.calculator.is_any_major_resource_above_zero(shortfall);
        if !has_room {
            return if wants_another && !must_unreserve {
                Ok(CommitKind::Reserve)
            } else {
                Err(Limit::NoRoom { need, free: node.free() })
            };
        }
        if !must_unreserve && (wants_another || !continues_looking) {
            return Ok(CommitKind::Allocate { instead_of: None });
        }
        let minimum_unreserved = if must_unreserve { shortfall } else { need };
        let to_unreserve = self
            .app
            .attempt
            .reserved_for(key)
            .find(|reserved| scale.calculator.fits_in(minimum_unreserved, reserved.size));
        to_unreserve
            .map(|reserved| CommitKind::Allocate { instead_of: Some(reserved.id) })
            .ok_or(Limit::NothingToUnreserve { need })
    }

    /// The rule of the same name below. The key is known to want a container, so without reservations the answer is yes.
    fn should_alloc_or_reserve_new_container(&self, key: SchedulerRequestKey, size: Resource) -> bool {
        let attempt = &self.app.attempt;
        let cluster = self.cluster;
        let range = || (cluster.min_allocation(), self.queue.settings.max_allocation);
        attempt.reserved.is_empty()
            || should_alloc_or_reserve_new_container(attempt, key, size, range(), cluster.scale.calculator)
    }
}

impl Cluster {
    /// `checkHeadroom`.
    pub(super) fn has_headroom(&self, need: Resource, headroom: Resource) -> bool {
        match self.has(Change::HeadroomInEveryResource) {
            true => self.scale.calculator.fits_in(need, headroom),
            false => !self.scale.less_than(headroom, need),
        }
    }
}

/// `shouldAllocOrReserveNewContainer`: whether the key wants more containers than it has reservations. A key whose
/// reservations have often been renewed is starving, and may reserve extra nodes. The smaller its containers are,
/// between `min` and `max`, the sooner that happens.
pub fn should_alloc_or_reserve_new_container(
    attempt: &SchedulerApplicationAttempt,
    key: SchedulerRequestKey,
    size: Resource,
    (min, max): (Resource, Resource),
    calculator: ResourceCalculator,
) -> bool {
    let wanted = i64::from(attempt.scheduling_info.total(key).map_or(0, |total| total.count));
    let reserved = attempt.reserved_for(key).count() as i64;
    if wanted > reserved {
        return true;
    }
    // starvation = renewals per reservation × (1 − size / max). The size counts as at most `max − min`, so that even the
    // largest containers starve in the end. Without reservations the quotient is NaN, which Java and Rust cast to 0.
    let largeness = calculator.ratio(size, max).min(calculator.ratio(max - min, max));
    let starvation = attempt.opportunities(key).re_reservations as f32 / reserved as f32 * (1.0 - largeness);
    wanted + i64::from(starvation as i32) > reserved
}

/// `getActualNodeLocalityDelay` and `getActualRackLocalityDelay`: no delay lasts longer than one heartbeat from every
/// node.
fn check_delay(offered: NodeType, missed: u32, threshold: i64, cluster: &Cluster) -> Result<(), Limit> {
    let threshold = threshold.min(cluster.nodes.len() as i64);
    if i64::from(missed) > threshold {
        Ok(())
    } else {
        Err(Limit::LocalityDelay { offered, missed, threshold: threshold as u32 })
    }
}
