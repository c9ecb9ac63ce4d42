//! Picking for other applications of the same leaf. Models `IntraQueueCandidatesSelector` and its plug-in.
//!
//! What the leaf keeps is dealt out afresh to its applications, in order and within the users' limits. Those that
//! get more than they have are then matched with those that have more than they get.

use std::cmp::{Ordering, Reverse};

use rustc_hash::FxHashMap;

use super::round::{Debt, Round, in_order_of_loss};
use crate::config::WithinQueues;
use crate::model::{AppId, Beneficiary, Resource, Scale, UserId};
use crate::scheduler::capacity::leaf_queue::SchedulableEntity;
use crate::scheduler::heap::Heap;
use crate::scheduler::{SchedulerApplication, tree_sort};

/// An application's figures on one partition.
#[derive(Clone, Copy)]
pub struct Tenant<'a> {
    pub app: &'a SchedulerApplication,
    pub entry: SchedulableEntity,
    pub used: Resource,
    pub master: Resource,
    pub pending: Resource,
    /// What has been picked from it for other queues.
    pub picked: Resource,
}

/// A user's figures on one partition.
#[derive(Default)]
pub struct Holder {
    pub used: Resource,
    pub masters: Resource,
    /// The user's part if all users of the leaf had work, masters included.
    pub limit: Resource,
    pub dealt: Resource,
    pub picked: Resource,
    /// Whether applications of equal priority have had all that the user is over the limit.
    pub is_drained: bool,
}

/// What comes of dealing for one application.
#[derive(Clone, Copy, Default)]
struct Hand {
    ideal: Resource,
    picked: Resource,
    lacks: Resource,
    spare: Resource,
    owes: Resource,
    creditor: Option<AppId>,
}

/// One leaf on one partition.
#[derive(Default)]
pub struct Household<'a> {
    pub tenants: Vec<Tenant<'a>>,
    pub holders: FxHashMap<UserId, Holder>,
    /// The tenants' indexes, from the one with the least claim up.
    hands: Vec<(usize, Hand)>,
}

impl Holder {
    fn in_tasks(&self) -> Resource {
        self.used - self.masters
    }

    fn limit_for_tasks(&self) -> Resource {
        self.limit - self.masters
    }
}

impl<'a> Round<'a> {
    pub fn pick_within_queues(&mut self, settings: &WithinQueues) -> Result<(), String> {
        let mut households = FxHashMap::default();
        let underserved = self.ledgers.iter().enumerate().flat_map(|(partition, ledger)| {
            ledger
                .underserved
                .iter()
                .filter(|&&index| ledger.accounts[index].is_leaf)
                .map(move |&leaf| (partition, leaf))
        });
        let underserved: Vec<_> = underserved.collect();
        for &(partition, leaf) in &underserved {
            if self.fullness(partition, leaf) >= settings.threshold {
                households.extend(self.plan(partition, leaf, settings).map(|it| ((partition, leaf), it)));
            }
        }
        for (partition, leaf, size) in self.earlier_picks()? {
            let scale = self.cluster.scale.of(self.ledgers[partition].size);
            // Quirk: each earlier pick is counted off the debt of every application in the leaf.
            let hands = households.get_mut(&(partition, leaf)).into_iter().flat_map(|it| &mut it.hands);
            hands.filter(|(_, hand)| scale.less_than(size, hand.owes)).for_each(|(_, hand)| hand.owes -= size);
        }
        for (partition, leaf) in underserved {
            if !self.is_exempt_within(leaf) {
                self.collect_within(partition, leaf, &households, settings);
            }
        }
        self.settle();
        Ok(())
    }

    fn plan(&mut self, partition: usize, leaf: usize, settings: &WithinQueues) -> Option<Household<'a>> {
        let (mut household, scale) = (self.household(partition, leaf)?, &self.cluster.scale);
        let account = &self.ledgers[partition].accounts[leaf];
        let by_use = self.order_by_use(leaf).filter(|_| settings.user_limit_first);
        let order = |a: &usize, b: &usize| {
            let (a, b) = (&household.tenants[*a], &household.tenants[*b]);
            let [own, theirs] = [a, b].map(|tenant| household.holders[&tenant.app.user].in_tasks());
            match by_use {
                None => (Reverse(a.app.priority), a.app.id).cmp(&(Reverse(b.app.priority), b.app.id)),
                Some(order) if a.app.user == b.app.user => a.entry.compare(&b.entry, order),
                Some(_) if own == theirs => a.app.id.cmp(&b.app.id),
                Some(_) => {
                    if scale.less_than(own, theirs) {
                        Ordering::Less
                    } else {
                        Ordering::Greater
                    }
                }
            }
        };
        let mut heap = Heap::default();
        (0..household.tenants.len()).for_each(|index| heap.push(index, order));
        let turns: Vec<_> = std::iter::from_fn(|| heap.pop(order)).collect();
        let mut weakest_first = turns.clone();
        tree_sort::sort(&mut weakest_first, |a, b| order(b, a));
        let masters: Resource = self.masters_in(partition, leaf).map(|(_, size)| size).sum();
        let hands = self.deal(&mut household, account.used - account.to_take - masters, &turns, settings);
        household.hands = weakest_first.into_iter().map(|index| (index, hands[index])).collect();
        let most = account.guaranteed.multiply(settings.most);
        let most = if scale.less_than(account.to_take, most) { most - account.to_take } else { Resource::ZERO };
        let cushion = if settings.user_limit_first { self.cluster.min_allocation() } else { Resource::ZERO };
        household.find_spare(scale.min(most, self.allowance), cushion, scale);
        household.match_up(settings.user_limit_first, scale);
        Some(household)
    }

    fn deal(
        &self,
        household: &mut Household,
        mut pool: Resource,
        turns: &[usize],
        settings: &WithinQueues,
    ) -> Vec<Hand> {
        let (scale, mut hands) = (&self.cluster.scale, vec![Hand::default(); turns.len()]);
        for &index in turns {
            if !scale.above_zero(pool) || (settings.conservative && self.lacks_a_type(pool)) {
                break;
            }
            let (tenant, hand) = (&household.tenants[index], &mut hands[index]);
            let Some(holder) = household.holders.get_mut(&tenant.app.user) else { continue };
            hand.picked = tenant.picked;
            holder.picked += tenant.picked;
            if scale.less_than(holder.dealt, holder.limit_for_tasks()) {
                let keeps = tenant.used - tenant.master - tenant.picked;
                hand.ideal =
                    scale.min(pool, scale.min(keeps + tenant.pending, holder.limit_for_tasks() - holder.dealt));
                hand.lacks = if scale.less_than(keeps, hand.ideal) { hand.ideal - keeps } else { Resource::ZERO };
                holder.dealt += hand.ideal;
                pool = pool.subtract_non_negative(hand.ideal);
            }
        }
        hands
    }

    fn collect_within(
        &mut self,
        partition: usize,
        leaf: usize,
        households: &FxHashMap<(usize, usize), Household>,
        settings: &WithinQueues,
    ) {
        let Some(household) = households.get(&(partition, leaf)) else { return };
        let mut debt = Debt { by_partition: vec![None; self.ledgers.len()], conservative: settings.conservative };
        debt.by_partition[partition] = Some(household.hands.iter().map(|(_, hand)| hand.owes).sum());
        let mut left: FxHashMap<_, _> = household.holders.iter().map(|(&user, holder)| (user, holder.used)).collect();
        for &(index, Hand { owes, creditor, .. }) in &household.hands {
            let (app, Some(creditor)) = (household.tenants[index].app, creditor) else { continue };
            let used = left.entry(app.user).or_default();
            for container in in_order_of_loss(app).into_iter().filter(|it| !it.is_master && owes != Resource::ZERO) {
                if self.picks.contains_key(&container.id) {
                    continue;
                }
                let here = households.get(&(self.partition_of(container.node), leaf));
                let limit = here.and_then(|it| it.holders.get(&app.user)).filter(|_| settings.user_limit_first);
                // Quirk: a user is left with more than the limit, never with just that.
                if limit.is_some_and(|holder| !self.cluster.scale.less_than(holder.limit, *used - container.size)) {
                    break;
                } else if self.collect(container, &mut debt, &Beneficiary::SameQueue(creditor), self.settings.wait) {
                    *used -= container.size;
                }
            }
        }
    }
}

impl Household<'_> {
    /// What each could give up, with `cushion` to spare, until `most` is reached.
    fn find_spare(&mut self, mut most: Resource, cushion: Resource, scale: &Scale) {
        for (index, hand) in &mut self.hands {
            let Tenant { used, master, .. } = self.tenants[*index];
            if scale.above_zero(most) && scale.above_zero(used) {
                let spare =
                    [hand.picked, master, cushion].into_iter().fold(used - hand.ideal, Resource::subtract_non_negative);
                hand.spare = scale.min(scale.max(spare, Resource::ZERO), most);
                most = most.subtract_non_negative(hand.spare);
            }
        }
    }

    /// Covers what the strongest lack from what the weakest can spare.
    fn match_up(&mut self, user_limit_first: bool, scale: &Scale) {
        for taker in (0..self.hands.len()).rev() {
            let (claimant, mut lacks) = (self.tenants[self.hands[taker].0].app, self.hands[taker].1.lacks);
            if !scale.above_zero(lacks) {
                continue;
            }
            for (index, hand) in &mut self.hands {
                let app = self.tenants[*index].app;
                let Some(holder) = self.holders.get_mut(&app.user) else { continue };
                let is_over = scale.less_than(holder.limit_for_tasks(), holder.in_tasks());
                let yields = if app.user == claimant.user {
                    app.priority < claimant.priority
                } else {
                    is_over || !user_limit_first
                };
                if !yields
                    || lacks == Resource::ZERO
                    || !scale.above_zero(hand.spare)
                    || !scale.less_than(hand.owes, hand.spare)
                {
                    continue;
                }
                let mut available = hand.spare - hand.owes;
                if is_over && app.priority == claimant.priority {
                    let over = holder.in_tasks() - holder.picked - holder.limit_for_tasks();
                    let over = if holder.is_drained { Resource::ZERO } else { over };
                    holder.is_drained |= scale.less_than(over, available);
                    available = scale.min(available, over);
                }
                if scale.above_zero(available) {
                    let given = scale.min(lacks, available);
                    (lacks, hand.owes) = (lacks - given, hand.owes + given);
                    hand.creditor.get_or_insert(claimant.id);
                }
            }
        }
    }
}
