//! What the ways of picking containers share during one round.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::Naming;
use super::ideal::{Ledger, Rules};
use crate::config::CapacityPreemption;
use crate::kernel::Kernel;
use crate::model::{AttemptId, Beneficiary, ContainerId, IdealShare, Millis, NodeId, Resource, Victim, sort};
use crate::scheduler::capacity::CapacityScheduler;
use crate::scheduler::policy::QueueId;
use crate::scheduler::{Cluster, RmContainer, SchedulerApplication};

pub struct Round<'a> {
    pub capacity: &'a mut CapacityScheduler,
    pub settings: &'a CapacityPreemption,
    pub cluster: &'a Cluster,
    pub kernel: &'a mut Kernel,
    /// One for each partition.
    pub ledgers: Vec<Ledger>,
    /// The queue behind each ledger's accounts, and the way back.
    pub queues: Vec<QueueId>,
    pub accounts: FxHashMap<QueueId, usize>,
    /// The leaves' accounts, in the order in which they give containers up.
    pub leaves: Vec<usize>,
    /// How much more this round may take.
    pub allowance: Resource,
    pub picks: IndexMap<ContainerId, Victim>,
    /// Where in `picks` those of the way that is at work begin.
    pub settled: usize,
}

/// How much a leaf has yet to give up on each partition; `None` once that is enough.
pub struct Debt {
    pub by_partition: Vec<Option<Resource>>,
    /// Whether a container is taken only while some of every type is owed.
    pub conservative: bool,
}

impl Debt {
    pub fn is_paid(&self) -> bool {
        self.by_partition.iter().all(Option::is_none)
    }
}

/// The least important first, and among equals the newest.
pub fn in_order_of_loss(app: &SchedulerApplication) -> Vec<&RmContainer> {
    let mut containers: Vec<_> = app.attempt.live.values().collect();
    sort::by_key(&mut containers, |container| Reverse((container.key, container.id)));
    containers
}

impl Round<'_> {
    /// Works out every queue's ideal share, and how much each leaf is to give up in this round.
    pub fn assess(&mut self, rules: Rules) {
        for ledger in &mut self.ledgers {
            ledger.assess(rules, self.allowance, self.settings, &self.cluster.scale);
        }
    }

    pub fn debt_of(&self, leaf: usize) -> Debt {
        let owed =
            |ledger: &Ledger| Some(ledger.accounts[leaf].to_take).filter(|&it| self.cluster.scale.above_zero(it));
        Debt { by_partition: self.ledgers.iter().map(owed).collect(), conservative: self.settings.conservative }
    }

    fn account_of(&self, id: ContainerId) -> Option<usize> {
        self.accounts.get(&self.capacity.preemption.queue_and_age(id, self.cluster)?.0).copied()
    }

    /// A container that does not carry its queue's path is put down to root, which owes nothing and has no rank.
    pub fn account_named_by(&self, id: ContainerId) -> Option<usize> {
        if self.capacity.preemption.misnamed.contains_key(&id) { Some(0) } else { self.account_of(id) }
    }

    /// The partition, account and size of each pick so far. Quirk: one whose queue cannot be found ends the round.
    pub fn earlier_picks(&self) -> Result<Vec<(usize, usize, Resource)>, String> {
        for &id in self.picks.keys() {
            let naming = self.capacity.preemption.misnamed.get(&id);
            if let Some(&naming) = naming.filter(|&&naming| self.capacity.is_lost(id, naming, self.cluster)) {
                let why = match naming {
                    Naming::Short => "another queue has the same short name",
                    Naming::Missing => "the placement processor did not record it",
                };
                return Err(format!(
                    "this round of preemption cannot find the queue of a container it chose, as {why}"
                ));
            }
        }
        let locate = |it: &Victim| Some((self.partition_of(it.node), self.account_of(it.container)?, it.size));
        Ok(self.picks.values().filter_map(locate).collect())
    }

    pub fn pick(
        &mut self,
        (container, node, size): (ContainerId, NodeId, Resource),
        beneficiary: Beneficiary,
        wait: Millis,
    ) {
        let (chosen, due) = (self.kernel.now, self.kernel.now.saturating_add(wait));
        self.picks.entry(container).or_insert(Victim { container, node, size, beneficiary, chosen, due });
    }

    /// Picks the container if that lessens the debt and the round can afford it; returns whether it did.
    pub fn collect(&mut self, container: &RmContainer, debt: &mut Debt, claimant: &Beneficiary, wait: Millis) -> bool {
        let (&RmContainer { id, node, size, .. }, scale) = (container, &self.cluster.scale);
        let slot = &mut debt.by_partition[self.partition_of(node)];
        let Some(owed) = slot.as_mut().filter(|_| !self.picks.contains_key(&id)) else { return false };
        // A type of which nothing is owed must not keep the debt alive.
        owed.0[..scale.types].iter_mut().filter(|amount| **amount == 0).for_each(|amount| *amount = -1);
        let helps = match debt.conservative {
            true => !self.lacks_a_type(*owed),
            false => scale
                .less_than((*owed - size).componentwise_max(Resource::ZERO), owed.componentwise_max(Resource::ZERO)),
        };
        if !helps
            || !scale.calculator.is_any_major_resource_above_zero(*owed)
            || !scale.calculator.fits_in(size, self.allowance)
        {
            return false;
        }
        *slot = Some(*owed - size).filter(|&left| scale.above_zero(left));
        self.allowance -= size;
        self.pick((id, node, size), claimant.clone(), wait);
        true
    }

    /// Whether there is none of some type that the calculator counts.
    pub fn lacks_a_type(&self, size: Resource) -> bool {
        let mut one_of_each = Resource::ZERO;
        one_of_each.0[..self.cluster.scale.types].fill(1);
        !self.cluster.scale.calculator.fits_in(one_of_each, size.componentwise_min(one_of_each))
    }

    /// Ends one way of picking. Its picks are acted on attempt by attempt.
    pub fn settle(&mut self) {
        let mut turns = FxHashMap::<AttemptId, usize>::default();
        let mut latest: Vec<_> = self.picks.drain(self.settled..).collect();
        latest.iter().enumerate().for_each(|(turn, (id, _))| _ = turns.entry(id.attempt).or_insert(turn));
        sort::by_key(&mut latest, |(id, _)| turns[&id.attempt]);
        self.picks.extend(latest);
        self.settled = self.picks.len();
    }

    pub fn ideal_shares(&self) -> Vec<IdealShare> {
        let mut shares = Vec::new();
        for ledger in &self.ledgers {
            shares.extend(ledger.accounts.iter().map(|account| IdealShare {
                queue: account.path.clone(),
                partition: ledger.label,
                used: account.used,
                ideal: account.ideal,
                to_take: account.to_take,
            }));
        }
        shares
    }

    pub fn into_victims(self) -> Vec<Victim> {
        self.picks.into_values().collect()
    }
}
