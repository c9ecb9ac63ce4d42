//! Whether one of an application's requests should have a container on a node now, a reservation, or wait.
//! Models `RegularContainerAllocator`.

use super::commit::{Intent, Proposal};
use super::partition::Access;
use super::queue::Queue;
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
pub struct Offer<'a> {
    pub app: AppId,
    pub node: NodeId,
    pub access: Access,
    pub queue: &'a Queue,
    pub settings: &'a CapacitySettings,
}

/// The same with everything looked up, for the checks, which change nothing.
pub struct Trial<'a> {
    pub app: &'a SchedulerApplication,
    pub node: &'a SchedulerNode,
    pub access: Access,
    pub queue: &'a Queue,
    pub settings: &'a CapacitySettings,
    pub cluster: &'a Cluster,
}

/// What the queue's and the user's limits leave for a new container.
pub struct Budget {
    pub headroom: Resource,
    /// The application's reservations, if they may be given up to make room.
    pub tradable: Resource,
    pub over_user_limit: Resource,
}

pub enum Verdict {
    Propose(Proposal),
    Skip(Skipped),
}

pub enum Skipped {
    Key,
    /// The application's later keys must not overtake this one.
    App,
    Queue,
}

type Skip = (Skipped, Limit);

fn strict() -> Skip {
    (Skipped::Key, Limit::StrictLocality)
}

impl Offer<'_> {
    pub fn try_requests(&self, budget: &Budget, cluster: &mut Cluster, kernel: &mut Kernel) -> Verdict {
        let mut previous = None;
        while let Some(key) = cluster.apps[&self.app].attempt.scheduling_info.next_key(previous) {
            match self.try_key(key, Some(budget), cluster, kernel) {
                Verdict::Skip(Skipped::Key) => previous = Some(key),
                verdict => return verdict,
            }
        }
        Verdict::Skip(Skipped::App)
    }

    /// Without a `budget` the node is already reserved for this key, and the limits were paid back then.
    #[inline(always)]
    pub fn try_key(
        &self,
        key: SchedulerRequestKey,
        budget: Option<&Budget>,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Verdict {
        let Self { access, queue, settings, .. } = *self;
        let (app, node) = (&cluster.apps[&self.app], &cluster.nodes[&self.node]);
        let (trial, mut opportunities) =
            (Trial { app, node, access, queue, settings, cluster }, app.attempt.opportunities(key));
        let judged = trial.count_and_judge(key, budget, &mut opportunities);
        if judged.as_ref().is_err_and(|refusal| trial.is_delay(key, refusal)) {
            kernel.last_delay = kernel.now;
        }
        *cluster.app_mut(self.app).attempt.scheduling_opportunities(key) = opportunities;
        match judged {
            Ok(proposal) => Verdict::Propose(proposal),
            Err((verdict, limit)) => {
                kernel.decided(|| Decision::Blocked { node: Some(self.node), app: Some(self.app), limit });
                Verdict::Skip(verdict)
            }
        }
    }
}

impl Trial<'_> {
    /// What [`Offer::try_key`] would say, without counting the offer.
    pub fn judge(&self, key: SchedulerRequestKey, budget: &Budget) -> Result<Proposal, Limit> {
        self.count_and_judge(key, Some(budget), &mut self.app.attempt.opportunities(key)).map_err(|(_, limit)| limit)
    }

    #[inline]
    fn count_and_judge(
        &self,
        key: SchedulerRequestKey,
        budget: Option<&Budget>,
        opportunities: &mut SchedulingOpportunities,
    ) -> Result<Proposal, Skip> {
        let wants = self.app.attempt.scheduling_info.asks(key);
        self.check_key(
            key,
            wants.and_then(|wants| wants.open_at(Place::ANY)),
            budget,
            &mut opportunities.missed_non_partitioned,
        )?;
        let missed = opportunities.missed.saturating_add(1);
        let judged = wants.ok_or_else(strict).and_then(|wants| self.place(key, wants, missed, budget));
        opportunities.missed = match &judged {
            _ if budget.is_none() => missed,
            Ok(proposal) if self.restarts_delay(proposal.placement.locality) => 0,
            Err((Skipped::Key, _)) => missed - 1,
            _ => missed,
        };
        if judged.is_ok() && budget.is_some() && self.access.label == Label::NONE {
            opportunities.missed_non_partitioned = 0;
        }
        judged
    }

    /// Whether the refusal ends by itself, once enough offers or renewals have been counted.
    fn is_delay(&self, key: SchedulerRequestKey, refusal: &Skip) -> bool {
        let (attempt, cluster) = (&self.app.attempt, self.cluster);
        match *refusal {
            // An offer that skips only the key is not counted.
            (Skipped::App, Limit::LocalityDelay { .. } | Limit::BorrowingDelay { .. }) => true,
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

    fn restarts_delay(&self, locality: NodeType) -> bool {
        locality == NodeType::Node || (locality == NodeType::Rack && self.settings.rack_locality_full_reset)
    }

    /// The checks that come before an offer counts as a missed opportunity. If it counts towards borrowing, it is
    /// added to `offers`.
    #[inline(always)]
    fn check_key(
        &self,
        key: SchedulerRequestKey,
        total: Option<&PendingAsk>,
        budget: Option<&Budget>,
        offers: &mut u32,
    ) -> Result<(), Skip> {
        let (attempt, cluster) = (&self.app.attempt, self.cluster);
        if let (Some(budget), Some(&PendingAsk { size: need, label, .. })) = (budget, total) {
            if self.access.borrows && attempt.is_waiting_for_am_container && !cluster.settings.labels.masters_borrow {
                return Err((Skipped::App, Limit::MasterCannotBorrow { label: self.access.label }));
            }
            if !self.settings.look_past_reservations && !self.wants_another(key, need) {
                return Err((Skipped::Key, Limit::AlreadyReserved { need }));
            }
            if !cluster.scale.calculator.fits_in(need, budget.headroom + budget.tradable) {
                let queue = self.queue.settings.path.clone();
                return Err((Skipped::Queue, Limit::QueueHeadroom { queue, need, headroom: budget.headroom }));
            }
            self.check_label(label, offers)?;
            cluster.precheck_node(self.app, key, self.node).map_err(|limit| (Skipped::Key, limit))?;
        }
        if attempt.is_place_blacklisted(self.node) { Err((Skipped::App, Limit::Blacklisted)) } else { Ok(()) }
    }

    /// A request without a label borrows a labelled node only after as many offers as there are nodes.
    #[inline(always)]
    fn check_label(&self, wanted: Label, offers: &mut u32) -> Result<(), Skip> {
        let Access { label, borrows } = self.access;
        if wanted != self.access.asked() {
            // Quirk: a labelled request keeps the application's later ones from borrowing.
            let skipped = if borrows { Skipped::App } else { Skipped::Key };
            *offers = offers.saturating_add(u32::from(wanted == Label::NONE));
            return Err((skipped, Limit::OtherLabel { wanted, offered: label }));
        } else if wanted == Label::NONE && self.cluster.settings.labels.enabled {
            *offers = offers.saturating_add(1);
            let (offers, threshold) = (*offers, self.cluster.nodes.len() as u32);
            if borrows && offers < threshold {
                return Err((Skipped::App, Limit::BorrowingDelay { label, offers, threshold }));
            }
        }
        Ok(())
    }

    /// Tries the ask for this host, then the one for its rack, then the one for anywhere.
    #[inline(always)]
    fn place(
        &self,
        key: SchedulerRequestKey,
        wants: &AppPlacementAllocator,
        missed: u32,
        budget: Option<&Budget>,
    ) -> Result<Proposal, Skip> {
        let propose = |ask: &PendingAsk, locality, intent| Proposal {
            placement: ContainerAllocation { app: self.app.id, key, node: self.node.id, size: ask.size, locality },
            intent,
            is_user_cleared: budget.is_some_and(|budget| budget.over_user_limit.is_zero()),
        };
        let mut refusal = None;
        if let Some(rack) = wants.open_at(self.node.rack) {
            if let Some(host) = wants.open_at(self.node.id) {
                match self.fit(key, host, budget) {
                    Ok(intent) => return Ok(propose(host, NodeType::Node, intent)),
                    Err(limit) => refusal = Some(limit),
                }
            }
            if !rack.relax {
                return Err(refusal.map_or_else(strict, |limit| (Skipped::Key, limit)));
            }
            match self.check_rack_delay(missed).and_then(|()| self.fit(key, rack, budget)) {
                Ok(intent) => return Ok(propose(rack, NodeType::Rack, intent)),
                Err(limit) => refusal = refusal.or(Some(limit)),
            }
        }
        let Some(total) = wants.open_at(Place::ANY).filter(|total| total.relax) else {
            return Err(refusal.map_or_else(strict, |limit| (Skipped::Key, limit)));
        };
        let delay = if budget.is_some() { self.check_off_switch_delay(missed, wants, total) } else { Ok(()) };
        match delay.and_then(|()| self.fit(key, total, budget)) {
            Ok(intent) => Ok(propose(total, NodeType::OffSwitch, intent)),
            Err(limit) => Err((Skipped::App, refusal.unwrap_or(limit))),
        }
    }

    fn check_rack_delay(&self, missed: u32) -> Result<(), Limit> {
        check_delay(NodeType::Rack, missed, self.settings.node_locality_delay.into(), self.cluster)
    }

    fn check_off_switch_delay(
        &self,
        missed: u32,
        wants: &AppPlacementAllocator,
        total: &PendingAsk,
    ) -> Result<(), Limit> {
        let nodes = self.cluster.nodes.len();
        let patience = match self.settings.rack_locality_additional_delay {
            _ if wants.unique_location_asks() == 1 => return Ok(()),
            Some(more) => i64::from(self.settings.node_locality_delay) + i64::from(more),
            // The more containers and the more places a request names, the longer it is worth waiting.
            None => (total.count as f32 * ((wants.unique_location_asks() - 1) as f32 / nodes as f32).min(1.0)) as i64,
        };
        check_delay(NodeType::OffSwitch, missed, patience, self.cluster)
    }

    /// Whether to allocate or to reserve, and at what price.
    fn fit(&self, key: SchedulerRequestKey, ask: &PendingAsk, budget: Option<&Budget>) -> Result<Intent, Limit> {
        let (scale, node, need) = (&self.cluster.scale, self.node, ask.size);
        if !scale.calculator.fits_in(&ask.size, &node.size) {
            return Err(Limit::NodeTooSmall { need, size: node.size });
        }
        let has_room = scale.calculator.has_room(need, node.free());
        let Some(budget) = budget else {
            return Ok(if has_room { Intent::Allocate { instead_of: None } } else { Intent::Reserve });
        };
        let wants_another = self.wants_another(key, need);
        let shortfall = scale.max(need - budget.headroom, budget.over_user_limit);
        let trading = self.settings.look_past_reservations;
        let must_trade = trading && scale.calculator.is_any_major_resource_above_zero(shortfall);
        if !has_room {
            return if wants_another && !must_trade {
                Ok(Intent::Reserve)
            } else {
                Err(Limit::NoRoom { need, free: node.free() })
            };
        }
        if !must_trade && (wants_another || !trading) {
            return Ok(Intent::Allocate { instead_of: None });
        }
        let price = if must_trade { shortfall } else { need };
        let traded = self.app.attempt.reserved_for(key).find(|reserved| scale.calculator.fits_in(price, reserved.size));
        traded
            .map(|reserved| Intent::Allocate { instead_of: Some(reserved.node) })
            .ok_or(Limit::NothingToUnreserve { need })
    }

    /// The key is known to want a container.
    #[inline]
    fn wants_another(&self, key: SchedulerRequestKey, size: Resource) -> bool {
        let (attempt, cluster) = (&self.app.attempt, self.cluster);
        let range = || (cluster.min_allocation(), self.queue.settings.max_allocation);
        attempt.reserved.is_empty() || wants_another(attempt, key, size, range(), cluster.scale.calculator)
    }
}

/// Whether the key wants more containers than it has reservations. One that has been waiting on them for
/// long may reserve extra nodes, the sooner the smaller its containers are between `min` and `max`.
pub fn wants_another(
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
fn check_delay(offered: NodeType, missed: u32, patience: i64, cluster: &Cluster) -> Result<(), Limit> {
    let patience = patience.min(cluster.nodes.len() as i64);
    if i64::from(missed) > patience {
        Ok(())
    } else {
        Err(Limit::LocalityDelay { offered, missed, threshold: patience as u32 })
    }
}
