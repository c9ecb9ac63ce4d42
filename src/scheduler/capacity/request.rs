//! Whether one of an application's requests should have a container on a node now, a reservation, or wait.
//! Models `RegularContainerAllocator`.

use super::commit::{Intent, Proposal};
use super::partition::Access;
use super::queue::Queue;
use crate::config::CapacitySettings;
use crate::kernel::Kernel;
use crate::model::{AppId, Calculator, Decision, Label, Limit, Locality, NodeId, Place, RequestKey, Resource};
use crate::scheduler::cluster::Placement;
use crate::scheduler::demand::{Want, Wants};
use crate::scheduler::{Attempt, Cluster};

/// A node offered to an application.
pub struct Offer<'a> {
    pub app: AppId,
    pub node: NodeId,
    pub access: Access,
    pub queue: &'a Queue,
    pub settings: &'a CapacitySettings,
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
    SkipKey,
    /// The application's later keys must not overtake this one.
    SkipApp,
    SkipQueue,
}

type Skip = (Verdict, Limit);

impl Offer<'_> {
    pub fn try_requests(&self, budget: &Budget, cluster: &mut Cluster, kernel: &mut Kernel) -> Verdict {
        let mut previous = None;
        while let Some(key) = self.attempt(cluster).demand.next_key(previous) {
            match self.try_key(key, Some(budget), cluster, kernel) {
                Verdict::SkipKey => previous = Some(key),
                verdict => return verdict,
            }
        }
        Verdict::SkipApp
    }

    /// Without a `budget` the node is already reserved for this key, and the limits were paid back then.
    pub fn try_key(
        &self,
        key: RequestKey,
        budget: Option<&Budget>,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Verdict {
        let mut unlabelled_offers = None;
        let checked = self.check_key(key, budget, &mut unlabelled_offers, cluster);
        if let Some(offers) = unlabelled_offers {
            cluster.app_mut(self.app).attempt.patience(key).unlabelled_offers = offers;
        }
        let judged = checked.and_then(|()| {
            let missed = self.attempt(cluster).patience_so_far(key).missed.saturating_add(1);
            let judged = self.place(key, missed, budget, cluster);
            let missed = match &judged {
                _ if budget.is_none() => missed,
                Ok(proposal) if self.restarts_delay(proposal.placement.locality) => 0,
                Err((Verdict::SkipKey, _)) => missed - 1,
                _ => missed,
            };
            let patience = cluster.app_mut(self.app).attempt.patience(key);
            patience.missed = missed;
            if judged.is_ok() && budget.is_some() && self.access.label == Label::NONE {
                patience.unlabelled_offers = 0;
            }
            judged
        });
        judged.map_or_else(
            |(verdict, limit)| {
                kernel.decided(|| Decision::Blocked { node: Some(self.node), app: Some(self.app), limit });
                verdict
            },
            Verdict::Propose,
        )
    }

    /// What [`Self::try_key`] would say, without counting the offer.
    pub fn judge(&self, key: RequestKey, budget: &Budget, cluster: &Cluster) -> Result<Proposal, Limit> {
        let missed = self.attempt(cluster).patience_so_far(key).missed.saturating_add(1);
        self.check_key(key, Some(budget), &mut None, cluster)
            .and_then(|()| self.place(key, missed, Some(budget), cluster))
            .map_err(|(_, limit)| limit)
    }

    fn attempt<'a>(&self, cluster: &'a Cluster) -> &'a Attempt {
        &cluster.apps[&self.app].attempt
    }

    fn restarts_delay(&self, locality: Locality) -> bool {
        locality == Locality::Node || (locality == Locality::Rack && self.settings.rack_locality_full_reset)
    }

    /// The checks that come before an offer counts as a missed opportunity. If it counts towards borrowing,
    /// `offers` gets the new count.
    fn check_key(
        &self,
        key: RequestKey,
        budget: Option<&Budget>,
        offers: &mut Option<u32>,
        cluster: &Cluster,
    ) -> Result<(), Skip> {
        let attempt = self.attempt(cluster);
        if let (Some(budget), Some(Want { size: need, label, .. })) = (budget, attempt.demand.total(key)) {
            if self.access.borrows && attempt.awaits_master && !cluster.settings.labels.masters_borrow {
                return Err((Verdict::SkipApp, Limit::MasterCannotBorrow { label: self.access.label }));
            }
            if !self.settings.look_past_reservations && !self.wants_another(key, need, cluster) {
                return Err((Verdict::SkipKey, Limit::AlreadyReserved { need }));
            }
            if !cluster.scale.calculator.fits(need, budget.headroom + budget.tradable) {
                let queue = self.queue.settings.path.clone();
                return Err((Verdict::SkipQueue, Limit::QueueHeadroom { queue, need, headroom: budget.headroom }));
            }
            self.check_label(key, label, offers, cluster)?;
            cluster.check_constraints(self.app, key, self.node).map_err(|limit| (Verdict::SkipKey, limit))?;
        }
        let is_avoided = self.attempt(cluster).avoids(&cluster.nodes[&self.node]);
        if is_avoided { Err((Verdict::SkipApp, Limit::Blacklisted)) } else { Ok(()) }
    }

    /// A request without a label borrows a labelled node only after as many offers as there are nodes.
    fn check_label(
        &self,
        key: RequestKey,
        wanted: Label,
        offers: &mut Option<u32>,
        cluster: &Cluster,
    ) -> Result<(), Skip> {
        let mut count_offer =
            || *offers.insert(self.attempt(cluster).patience_so_far(key).unlabelled_offers.saturating_add(1));
        let Access { label, borrows } = self.access;
        if wanted != self.access.asked() {
            // Quirk: a labelled request keeps the application's later ones from borrowing.
            let verdict = if borrows { Verdict::SkipApp } else { Verdict::SkipKey };
            if wanted == Label::NONE {
                count_offer();
            }
            return Err((verdict, Limit::OtherLabel { wanted, offered: label }));
        } else if wanted == Label::NONE && cluster.settings.labels.enabled {
            let (offers, patience) = (count_offer(), cluster.nodes.len() as u32);
            if borrows && offers < patience {
                return Err((Verdict::SkipApp, Limit::BorrowingDelay { label, offers, patience }));
            }
        }
        Ok(())
    }

    /// Tries the ask for this host, then the one for its rack, then the one for anywhere.
    fn place(
        &self,
        key: RequestKey,
        missed: u32,
        budget: Option<&Budget>,
        cluster: &Cluster,
    ) -> Result<Proposal, Skip> {
        let strict = || (Verdict::SkipKey, Limit::StrictLocality);
        let wants = self.attempt(cluster).demand.wants(key).ok_or_else(strict)?;
        let fit = |want: &Want, locality| {
            let placement = Placement { app: self.app, key, node: self.node, size: want.size, locality };
            self.fit(&placement, budget, cluster).map(|intent| Proposal { placement, intent })
        };
        let mut refusal = None;
        if let Some(rack) = wants.open_at(cluster.nodes[&self.node].rack) {
            if let Some(host) = wants.open_at(self.node) {
                match fit(host, Locality::Node) {
                    Ok(proposal) => return Ok(proposal),
                    Err(limit) => refusal = Some(limit),
                }
            }
            if !rack.relax {
                return Err(refusal.map_or_else(strict, |limit| (Verdict::SkipKey, limit)));
            }
            match self.check_rack_delay(missed, cluster).and_then(|()| fit(rack, Locality::Rack)) {
                Ok(proposal) => return Ok(proposal),
                Err(limit) => refusal = refusal.or(Some(limit)),
            }
        }
        let Some(total) = wants.open_at(Place::ANY).filter(|total| total.relax) else {
            return Err(refusal.map_or_else(strict, |limit| (Verdict::SkipKey, limit)));
        };
        let delay = if budget.is_some() { self.check_off_switch_delay(missed, wants, total, cluster) } else { Ok(()) };
        delay
            .and_then(|()| fit(total, Locality::OffSwitch))
            .map_err(|limit| (Verdict::SkipApp, refusal.unwrap_or(limit)))
    }

    fn check_rack_delay(&self, missed: u32, cluster: &Cluster) -> Result<(), Limit> {
        check_delay(Locality::Rack, missed, self.settings.node_locality_delay.into(), cluster)
    }

    fn check_off_switch_delay(&self, missed: u32, wants: &Wants, total: &Want, cluster: &Cluster) -> Result<(), Limit> {
        let patience = match self.settings.rack_locality_additional_delay {
            _ if wants.places() == 1 => return Ok(()),
            Some(more) => i64::from(self.settings.node_locality_delay) + i64::from(more),
            // The more containers and the more places a request names, the longer it is worth waiting.
            None => (total.count as f32 * ((wants.places() - 1) as f32 / cluster.nodes.len() as f32).min(1.0)) as i64,
        };
        check_delay(Locality::OffSwitch, missed, patience, cluster)
    }

    /// Whether to allocate or to reserve, and at what price.
    fn fit(&self, placement: &Placement, budget: Option<&Budget>, cluster: &Cluster) -> Result<Intent, Limit> {
        let (scale, node, need) = (&cluster.scale, &cluster.nodes[&self.node], placement.size);
        if !scale.calculator.fits(need, node.size) {
            return Err(Limit::NodeTooSmall { need, size: node.size });
        }
        let has_room = scale.calculator.has_room(need, node.free());
        let Some(budget) = budget else {
            return Ok(if has_room { Intent::Allocate { instead_of: None } } else { Intent::Reserve });
        };
        let wants_another = self.wants_another(placement.key, need, cluster);
        let shortfall = scale.max(need - budget.headroom, budget.over_user_limit);
        let trading = self.settings.look_past_reservations;
        let must_trade = trading && scale.calculator.any_above_zero(shortfall);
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
        let mut reservations = self.attempt(cluster).reserved_for(placement.key);
        let traded = reservations.find(|reserved| scale.calculator.fits(price, reserved.size));
        traded
            .map(|reserved| Intent::Allocate { instead_of: Some(reserved.node) })
            .ok_or(Limit::NothingToUnreserve { need })
    }

    fn wants_another(&self, key: RequestKey, size: Resource, cluster: &Cluster) -> bool {
        let range = (cluster.min_allocation(), self.queue.settings.max_allocation);
        wants_another(self.attempt(cluster), key, size, range, cluster.scale.calculator)
    }
}

/// Whether the key wants more containers than it has reservations. One that has been waiting on them for
/// long may reserve extra nodes, the sooner the smaller its containers are between `min` and `max`.
pub fn wants_another(
    attempt: &Attempt,
    key: RequestKey,
    size: Resource,
    (min, max): (Resource, Resource),
    calculator: Calculator,
) -> bool {
    let wanted = i64::from(attempt.demand.total(key).map_or(0, |total| total.count));
    let reserved = attempt.reserved_for(key).count() as i64;
    if wanted > reserved {
        return true;
    }
    let largeness = calculator.ratio(size, max).min(calculator.ratio(max - min, max));
    let starvation = attempt.patience_so_far(key).renewals as f32 / reserved as f32 * (1.0 - largeness);
    wanted + i64::from(starvation as i32) > reserved
}

/// Nobody waits for longer than it takes every node to heartbeat once.
fn check_delay(offered: Locality, missed: u32, patience: i64, cluster: &Cluster) -> Result<(), Limit> {
    let patience = patience.min(cluster.nodes.len() as i64);
    if i64::from(missed) > patience {
        Ok(())
    } else {
        Err(Limit::LocalityDelay { offered, missed, patience: patience as u32 })
    }
}
