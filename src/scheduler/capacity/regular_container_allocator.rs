//! Whether one of an application's requests gets a container on a node now, reserves the node, or waits. Models
//! `RegularContainerAllocator`, which holds Capacity's delay scheduling and its rules for reservations.
//!
//! Transcripts: `tests/transcripts/capacity/delay_scheduling.txt`, `reservations.txt` and `continue_looking.txt`.

use super::commit::{CommitKind, ResourceCommitRequest};
use super::cs_queue::CsQueue;
use super::queue_capacities::SchedulingMode;
use crate::config::CapacitySettings;
use crate::kernel::Kernel;
use crate::model::{AppId, Label, Limit, NodeId, NodeType, Place, Resource, ResourceCalculator, SchedulerRequestKey};
use crate::scheduler::app_scheduling_info::{AppPlacementAllocator, PendingAsk};
use crate::scheduler::cluster::ContainerAllocation;
use crate::scheduler::scheduler_application::SchedulingOpportunities;
use crate::scheduler::{Cluster, SchedulerApplication, SchedulerApplicationAttempt, SchedulerNode};

/// A node offered to an application.
pub struct RegularContainerAllocator<'a> {
    pub app: AppId,
    pub node: NodeId,
    pub mode: SchedulingMode,
    pub queue: &'a CsQueue,
    pub settings: &'a CapacitySettings,
}

/// The same offer with everything looked up. Its methods change nothing, so an inquiry can call them too.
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
        limits: &ResourceLimits,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> AllocationResult {
        let mut previous = None;
        while let Some(key) = cluster.apps[&self.app].attempt.scheduling_info.next_key(previous) {
            match self.allocate(key, Some(limits), cluster, kernel) {
                AllocationResult::Skip(AllocationState::PrioritySkipped) => previous = Some(key),
                verdict => return verdict,
            }
        }
        AllocationResult::Skip(AllocationState::AppSkipped)
    }

    /// `allocate`: offers the node to one request key, and counts the offer. Without `limits`, the node is reserved for
    /// this key already, and the limits were checked when it was reserved.
    pub fn allocate(
        &self,
        key: SchedulerRequestKey,
        limits: Option<&ResourceLimits>,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> AllocationResult {
        let Self { mode, queue, settings, .. } = *self;
        let app = &cluster.apps[&self.app];
        let node = &cluster.nodes[&self.node];
        let check = RequestCheck { app, node, mode, queue, settings, cluster };
        let mut opportunities = app.attempt.opportunities(key);
        let result = check.count_and_evaluate(key, limits, &mut opportunities);
        if result.as_ref().is_err_and(|refusal| check.is_delay(key, refusal)) {
            kernel.last_delay = kernel.now;
        }
        *cluster.apps[&self.app].attempt.scheduling_opportunities(key) = opportunities;
        match result {
            Ok(proposal) => AllocationResult::Propose(proposal),
            Err((verdict, limit)) => {
                kernel.blocked(Some(self.node), Some(self.app), limit);
                AllocationResult::Skip(verdict)
            }
        }
    }
}

impl RequestCheck<'_> {
    /// What [`RegularContainerAllocator::allocate`] would say, without counting the offer.
    pub fn evaluate(&self, key: SchedulerRequestKey, limits: &ResourceLimits) -> Result<ResourceCommitRequest, Limit> {
        self.count_and_evaluate(key, Some(limits), &mut self.app.attempt.opportunities(key)).map_err(|(_, limit)| limit)
    }

    /// `tryAllocateOnNode`, with the counting of `handleNewContainerAllocation`. The offer counts as missed unless it
    /// gives a container that is local enough.
    fn count_and_evaluate(
        &self,
        key: SchedulerRequestKey,
        limits: Option<&ResourceLimits>,
        opportunities: &mut SchedulingOpportunities,
    ) -> Result<ResourceCommitRequest, Skip> {
        let asks = self.app.attempt.scheduling_info.asks(key);
        self.pre_check_request(
            key,
            asks.and_then(|asks| asks.open_at(Place::ANY)),
            limits,
            &mut opportunities.missed_non_partitioned,
        )?;
        let missed = opportunities.missed.saturating_add(1);
        let result = asks.ok_or_else(strict).and_then(|asks| self.assign_containers_on_node(key, asks, missed, limits));
        opportunities.missed = match &result {
            // A reserved node never resets the count.
            _ if limits.is_none() => missed,
            Ok(proposal) if self.resets_scheduling_opportunities(proposal.placement.locality) => 0,
            // `subtractSchedulingOpportunity`: the node was of no use to this key, so nothing was missed.
            Err((AllocationState::PrioritySkipped, _)) => missed - 1,
            _ => missed,
        };
        if result.is_ok() && limits.is_some() && self.mode.label == Label::NONE {
            opportunities.missed_non_partitioned = 0;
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

    /// An off-switch container never resets the count, so that the key's other containers need not wait again.
    fn resets_scheduling_opportunities(&self, locality: NodeType) -> bool {
        locality == NodeType::Node || (locality == NodeType::Rack && self.settings.rack_locality_full_reset)
    }

    /// `preCheckRequest` and `preCheckForNode`: the checks that come before an offer counts as missed. An offer that
    /// counts towards borrowing is added to `offers`.
    fn pre_check_request(
        &self,
        key: SchedulerRequestKey,
        total: Option<&PendingAsk>,
        limits: Option<&ResourceLimits>,
        offers: &mut u32,
    ) -> Result<(), Skip> {
        let attempt = &self.app.attempt;
        let cluster = self.cluster;
        if let (Some(limits), Some(&PendingAsk { size: need, label, .. })) = (limits, total) {
            // A borrowed node can be taken back at any time, which would cost an AM its whole attempt.
            if self.mode.ignores_exclusivity
                && attempt.is_waiting_for_am_container
                && !cluster.settings.labels.ams_borrow
            {
                return Err((AllocationState::AppSkipped, Limit::AmCannotBorrow { label: self.mode.label }));
            }
            if !self.settings.reservations_continue_looking && !self.should_alloc_or_reserve_new_container(key, need) {
                return Err((AllocationState::PrioritySkipped, Limit::AlreadyReserved { need }));
            }
            // `checkHeadroom`.
            if !cluster.scale.calculator.fits_in(need, limits.headroom + limits.unreservable) {
                let limit =
                    Limit::QueueHeadroom { queue: self.queue.settings.path.clone(), need, headroom: limits.headroom };
                return Err((AllocationState::QueueSkipped, limit));
            }
            self.check_label(label, offers)?;
            cluster
                .precheck_node(self.app, key, self.node)
                .map_err(|limit| (AllocationState::PrioritySkipped, limit))?;
        }
        // `checkIfNodeBlackListed`.
        if attempt.is_place_blacklisted(self.node) {
            return Err((AllocationState::AppSkipped, Limit::Blacklisted));
        }
        Ok(())
    }

    /// A request takes only nodes of its own partition. A request without a label may also borrow a node with a
    /// non-exclusive label, but only after as many offers as the cluster has nodes.
    fn check_label(&self, wanted: Label, offers: &mut u32) -> Result<(), Skip> {
        let SchedulingMode { label, ignores_exclusivity } = self.mode;
        if wanted != self.mode.requested_partition() {
            // Quirk: `preCheckRequest` never counts an offer for a labelled request, and so skips the whole application
            // while borrowing. The application's later keys cannot borrow either.
            let skipped =
                if ignores_exclusivity { AllocationState::AppSkipped } else { AllocationState::PrioritySkipped };
            if wanted == Label::NONE {
                *offers = offers.saturating_add(1);
            }
            return Err((skipped, Limit::OtherLabel { wanted, offered: label }));
        } else if wanted == Label::NONE && self.cluster.settings.labels.enabled {
            *offers = offers.saturating_add(1);
            let offers = *offers;
            let threshold = self.cluster.nodes.len() as u32;
            if ignores_exclusivity && offers < threshold {
                return Err((AllocationState::AppSkipped, Limit::BorrowingDelay { label, offers, threshold }));
            }
        }
        Ok(())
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
            .map(|reserved| CommitKind::Allocate { instead_of: Some(reserved.node) })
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
