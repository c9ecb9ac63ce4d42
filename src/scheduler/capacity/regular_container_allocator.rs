//! Whether one of an application's requests should have a container on a node now, a reservation, or wait.
//! Models `RegularContainerAllocator`.

use super::commit::{CommitKind, ResourceCommitRequest};
use super::cs_queue::CsQueue;
use super::queue_capacities::SchedulingMode;
use crate::config::CapacitySettings;
use crate::kernel::Kernel;
use crate::model::{
    AppId, Decision, Label, Limit, NodeId, NodeType, Place, Resource, ResourceCalculator, SchedulerRequestKey,
};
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

/// The same with everything looked up, for the checks, which change nothing.
pub struct RequestCheck<'a> {
    pub app: &'a SchedulerApplication,
    pub node: &'a SchedulerNode,
    pub mode: SchedulingMode,
    pub queue: &'a CsQueue,
    pub settings: &'a CapacitySettings,
    pub cluster: &'a Cluster,
}

/// What the queue's and the user's limits leave for a new container.
pub struct ResourceLimits {
    pub headroom: Resource,
    /// The application's reservations, if they may be given up to make room.
    pub unreservable: Resource,
    pub amount_needed_unreserve: Resource,
}

pub enum AllocationResult {
    Propose(ResourceCommitRequest),
    Skip(AllocationState),
}

#[allow(clippy::enum_variant_names, reason = "these are Hadoop's names")]
pub enum AllocationState {
    PrioritySkipped,
    /// The application's later keys must not overtake this one.
    AppSkipped,
    QueueSkipped,
}

type Skip = (AllocationState, Limit);

fn strict() -> Skip {
    (AllocationState::PrioritySkipped, Limit::StrictLocality)
}

impl RegularContainerAllocator<'_> {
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

    /// Without `limits` the node is already reserved for this key, and the limits were paid back then.
    pub fn allocate(
        &self,
        key: SchedulerRequestKey,
        limits: Option<&ResourceLimits>,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> AllocationResult {
        let Self { mode, queue, settings, .. } = *self;
        let (app, node) = (&cluster.apps[&self.app], &cluster.nodes[&self.node]);
        let (check, mut opportunities) =
            (RequestCheck { app, node, mode, queue, settings, cluster }, app.attempt.opportunities(key));
        let result = check.count_and_evaluate(key, limits, &mut opportunities);
        if result.as_ref().is_err_and(|refusal| check.is_delay(key, refusal)) {
            kernel.last_delay = kernel.now;
        }
        *cluster.app_mut(self.app).attempt.scheduling_opportunities(key) = opportunities;
        match result {
            Ok(proposal) => AllocationResult::Propose(proposal),
            Err((verdict, limit)) => {
                kernel.decided(|| Decision::Blocked { node: Some(self.node), app: Some(self.app), limit });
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
            _ if limits.is_none() => missed,
            Ok(proposal) if self.resets_scheduling_opportunities(proposal.placement.locality) => 0,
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
        let (attempt, cluster) = (&self.app.attempt, self.cluster);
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

    fn resets_scheduling_opportunities(&self, locality: NodeType) -> bool {
        locality == NodeType::Node || (locality == NodeType::Rack && self.settings.rack_locality_full_reset)
    }

    /// The checks that come before an offer counts as a missed opportunity. If it counts towards borrowing, it is
    /// added to `offers`.
    fn pre_check_request(
        &self,
        key: SchedulerRequestKey,
        total: Option<&PendingAsk>,
        limits: Option<&ResourceLimits>,
        offers: &mut u32,
    ) -> Result<(), Skip> {
        let (attempt, cluster) = (&self.app.attempt, self.cluster);
        if let (Some(limits), Some(&PendingAsk { size: need, label, .. })) = (limits, total) {
            if self.mode.ignores_exclusivity
                && attempt.is_waiting_for_am_container
                && !cluster.settings.labels.ams_borrow
            {
                return Err((AllocationState::AppSkipped, Limit::AmCannotBorrow { label: self.mode.label }));
            }
            if !self.settings.reservations_continue_looking && !self.should_alloc_or_reserve_new_container(key, need) {
                return Err((AllocationState::PrioritySkipped, Limit::AlreadyReserved { need }));
            }
            if !cluster.scale.calculator.fits_in(need, limits.headroom + limits.unreservable) {
                let queue = self.queue.settings.path.clone();
                return Err((
                    AllocationState::QueueSkipped,
                    Limit::QueueHeadroom { queue, need, headroom: limits.headroom },
                ));
            }
            self.check_label(label, offers)?;
            cluster
                .precheck_node(self.app, key, self.node)
                .map_err(|limit| (AllocationState::PrioritySkipped, limit))?;
        }
        if attempt.is_place_blacklisted(self.node) {
            Err((AllocationState::AppSkipped, Limit::Blacklisted))
        } else {
            Ok(())
        }
    }

    /// A request without a label borrows a labelled node only after as many offers as there are nodes.
    fn check_label(&self, wanted: Label, offers: &mut u32) -> Result<(), Skip> {
        let SchedulingMode { label, ignores_exclusivity } = self.mode;
        if wanted != self.mode.requested_partition() {
            // Quirk: a labelled request keeps the application's later ones from borrowing.
            let skipped =
                if ignores_exclusivity { AllocationState::AppSkipped } else { AllocationState::PrioritySkipped };
            *offers = offers.saturating_add(u32::from(wanted == Label::NONE));
            return Err((skipped, Limit::OtherLabel { wanted, offered: label }));
        } else if wanted == Label::NONE && self.cluster.settings.labels.enabled {
            *offers = offers.saturating_add(1);
            let (offers, threshold) = (*offers, self.cluster.nodes.len() as u32);
            if ignores_exclusivity && offers < threshold {
                return Err((AllocationState::AppSkipped, Limit::BorrowingDelay { label, offers, threshold }));
            }
        }
        Ok(())
    }

    /// Tries the ask for this host, then the one for its rack, then the one for anywhere.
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
            is_within_user_limit: limits.is_some_and(|limits| limits.amount_needed_unreserve.is_zero()),
        };
        let mut refusal = None;
        if let Some(rack) = asks.open_at(self.node.rack) {
            if let Some(host) = asks.open_at(self.node.id) {
                match self.assign_container(key, host, limits) {
                    Ok(intent) => return Ok(propose(host, NodeType::Node, intent)),
                    Err(limit) => refusal = Some(limit),
                }
            }
            if !rack.relax {
                return Err(refusal.map_or_else(strict, |limit| (AllocationState::PrioritySkipped, limit)));
            }
            match self.can_assign_rack_local(missed).and_then(|()| self.assign_container(key, rack, limits)) {
                Ok(intent) => return Ok(propose(rack, NodeType::Rack, intent)),
                Err(limit) => refusal = refusal.or(Some(limit)),
            }
        }
        let Some(total) = asks.open_at(Place::ANY).filter(|total| total.relax) else {
            return Err(refusal.map_or_else(strict, |limit| (AllocationState::PrioritySkipped, limit)));
        };
        let delay = if limits.is_some() { self.can_assign_off_switch(missed, asks, total) } else { Ok(()) };
        match delay.and_then(|()| self.assign_container(key, total, limits)) {
            Ok(intent) => Ok(propose(total, NodeType::OffSwitch, intent)),
            Err(limit) => Err((AllocationState::AppSkipped, refusal.unwrap_or(limit))),
        }
    }

    fn can_assign_rack_local(&self, missed: u32) -> Result<(), Limit> {
        check_delay(NodeType::Rack, missed, self.settings.node_locality_delay.into(), self.cluster)
    }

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
            // The more containers and the more places a request names, the longer it is worth waiting.
            None => (total.count as f32 * ((asks.unique_location_asks() - 1) as f32 / nodes as f32).min(1.0)) as i64,
        };
        check_delay(NodeType::OffSwitch, missed, threshold, self.cluster)
    }

    /// Whether to allocate or to reserve, and at what price.
    fn assign_container(
        &self,
        key: SchedulerRequestKey,
        ask: &PendingAsk,
        limits: Option<&ResourceLimits>,
    ) -> Result<CommitKind, Limit> {
        let (scale, node, need) = (&self.cluster.scale, self.node, ask.size);
        if !scale.calculator.fits_in(&ask.size, &node.size) {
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

    /// The key is known to want a container.
    fn should_alloc_or_reserve_new_container(&self, key: SchedulerRequestKey, size: Resource) -> bool {
        let (attempt, cluster) = (&self.app.attempt, self.cluster);
        let range = || (cluster.min_allocation(), self.queue.settings.max_allocation);
        attempt.reserved.is_empty()
            || should_alloc_or_reserve_new_container(attempt, key, size, range(), cluster.scale.calculator)
    }
}

/// Whether the key wants more containers than it has reservations. One that has been waiting on them for
/// long may reserve extra nodes, the sooner the smaller its containers are between `min` and `max`.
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
    let largeness = calculator.ratio(size, max).min(calculator.ratio(max - min, max));
    let starvation = attempt.opportunities(key).re_reservations as f32 / reserved as f32 * (1.0 - largeness);
    wanted + i64::from(starvation as i32) > reserved
}

/// Nobody waits for longer than it takes every node to heartbeat once.
fn check_delay(offered: NodeType, missed: u32, threshold: i64, cluster: &Cluster) -> Result<(), Limit> {
    let threshold = threshold.min(cluster.nodes.len() as i64);
    if i64::from(missed) > threshold {
        Ok(())
    } else {
        Err(Limit::LocalityDelay { offered, missed, threshold: threshold as u32 })
    }
}
