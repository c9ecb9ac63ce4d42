//! What each queue would have if room could change hands at once. Models `PreemptableResourceCalculator`.
//!
//! From the root down, each child first keeps what it uses of its guarantee. What is left of the parent's ideal
//! share is then poured out, always to those with the least for their guarantee, as far as they want it.

use std::cmp::Ordering;

use indexmap::IndexSet;

use crate::config::CapacityPreemption;
use crate::model::{Label, MAX_RESOURCE_TYPES, Resource, ResourceCalculator, Scale, Text};
use crate::scheduler::heap::Heap;

/// The queues' figures on one partition.
pub struct Ledger {
    pub label: Label,
    pub size: Resource,
    /// Root first, and parents before their children.
    pub accounts: Vec<Account>,
    /// The accounts that wanted more than they were first left with, in the order in which that came up.
    pub underserved: IndexSet<usize>,
}

#[derive(Default)]
pub struct Account {
    pub path: Text,
    pub children: Vec<usize>,
    pub is_leaf: bool,
    pub is_exempt: bool,
    /// Zero unless its parent goes by priority.
    pub priority: i32,
    pub guaranteed: Resource,
    /// The guarantee as a part of the partition.
    pub fraction: f32,
    pub max: Resource,
    pub used: Resource,
    pub reserved: Resource,
    /// What is asked for within the user limits; and the part of that which has no reservation.
    pub pending: Resource,
    pub unreserved: Resource,
    /// Its use beyond the guarantee, split by whether that may be taken.
    pub untouchable: Resource,
    pub touchable: Resource,
    pub ideal: Resource,
    /// What it would give up if nothing ended by itself, and what it is to give up.
    pub excess: Resource,
    pub to_take: Resource,
}

#[derive(Clone, Copy)]
pub struct Rules {
    /// Whether a reserved container counts as wanted, though it counts as used already.
    pub counts_reserved: bool,
    /// Whether a leaf may claim more than its guarantee, or than it has now.
    pub beyond_guarantee: bool,
}

impl Account {
    /// Adds as much of `offer` to its ideal share as it wants and may have; returns that.
    fn accept(&mut self, offer: Resource, rules: Rules, scale: &Scale) -> Resource {
        let wanted = self.used + if rules.counts_reserved { self.pending } else { self.unreserved } - self.ideal;
        let mut taken =
            scale.min(offer, wanted).componentwise_min((self.max - self.ideal).componentwise_max(Resource::ZERO));
        if !rules.beyond_guarantee && self.children.is_empty() {
            taken = scale.min(taken, scale.max(scale.max(self.used, self.guaranteed) - self.ideal, Resource::ZERO));
        }
        let taken = taken.componentwise_max(Resource::ZERO).componentwise_min(offer);
        self.ideal += taken;
        taken
    }

    /// The needier comes first. Priority decides unless only one of them has its guarantee.
    fn compare(&self, other: &Self, scale: &Scale) -> Ordering {
        let [own, theirs] = [self, other].map(|account| match scale.above_zero(account.guaranteed) {
            true => scale.divide(account.ideal, account.guaranteed),
            false => i32::MAX as f32,
        });
        if self.priority != other.priority && ((own < 1.0 && theirs < 1.0) || (own >= 1.0 && theirs >= 1.0)) {
            return other.priority.cmp(&self.priority);
        }
        own.partial_cmp(&theirs).unwrap_or(own.is_nan().cmp(&theirs.is_nan()))
    }
}

impl Ledger {
    /// `allowance` is what the round may still take.
    pub fn assess(&mut self, rules: Rules, allowance: Resource, settings: &CapacityPreemption, scale: &Scale) {
        (0..self.accounts.len()).rev().for_each(|index| self.split_extra(index, &scale.of(self.size)));
        self.accounts[0].ideal = self.accounts[0].guaranteed;
        for index in 0..self.accounts.len() {
            self.divide(index, rules, allowance, &scale.of(self.accounts[index].ideal));
        }
        for leaf in self.accounts.iter_mut().filter(|account| account.is_leaf && !account.is_exempt) {
            leaf.to_take = if !scale.less_than(leaf.guaranteed.multiply(1.0 + settings.dead_zone), leaf.used) {
                Resource::ZERO
            } else if rules.counts_reserved || !scale.above_zero(leaf.excess) {
                leaf.excess
            } else {
                scale.calculator.multiply_and_normalize_up(
                    leaf.excess,
                    settings.natural_termination,
                    Resource::new(1, 1),
                )
            };
        }
    }

    fn split_extra(&mut self, index: usize, scale: &Scale) {
        let account = &self.accounts[index];
        let extra = Some(account.used - account.guaranteed).filter(|&extra| !scale.less_than(extra, Resource::ZERO));
        let extra = extra.unwrap_or_default();
        let below = account.children.iter().map(|&child| self.accounts[child].touchable).sum();
        let parts = match account.children.is_empty() {
            true if account.is_exempt => (extra, Resource::ZERO),
            true => (Resource::ZERO, extra),
            false if scale.less_than(below, extra) => (extra - below, below),
            false => (Resource::ZERO, scale.min(below, extra)),
        };
        (self.accounts[index].untouchable, self.accounts[index].touchable) = parts;
    }

    /// Divides a queue's ideal share, which is what `scale` measures by, among its children.
    fn divide(&mut self, parent: usize, rules: Rules, allowance: Resource, scale: &Scale) {
        let children = self.accounts[parent].children.clone();
        let (entitled, others): (Vec<_>, Vec<_>) =
            children.iter().partition(|&&child| scale.above_zero(self.accounts[child].guaranteed));
        let left = self.pour(scale.cluster, &entitled, false, rules, scale);
        if scale.above_zero(left) {
            self.pour(left, &others, true, rules, scale);
        }
        let over = children.iter().map(|&child| &self.accounts[child]).filter(|it| scale.less_than(it.ideal, it.used));
        let needed: Resource = over.map(|account| account.used - account.ideal).sum();
        let affordable = if scale.less_than(allowance, needed) { scale.divide(allowance, needed) } else { 1.0 };
        for child in children {
            let account = &mut self.accounts[child];
            let floor = scale.max(scale.min(account.used + account.pending, account.guaranteed), account.ideal);
            let is_over = scale.less_than(floor, account.used);
            account.excess = if is_over { (account.used - floor).multiply(affordable) } else { Resource::ZERO };
        }
    }

    /// Returns what is left for others. Quirk: that is as it stood after the first offer, however many followed.
    fn pour(&mut self, mut pool: Resource, among: &[usize], evenly: bool, rules: Rules, scale: &Scale) -> Resource {
        let mut thirsty = Heap::default();
        for &index in among {
            let account = &mut self.accounts[index];
            account.ideal = match scale.less_than(account.guaranteed, account.used) {
                true => account.guaranteed.componentwise_min(account.used) + account.untouchable,
                false => account.used,
            };
            pool -= account.ideal;
            if scale.less_than(account.ideal, account.used + account.pending) {
                thirsty.push(index, self.by_need(scale));
            }
        }
        let mut reported = None;
        while !thirsty.items().is_empty() && scale.above_zero(pool) {
            let whole = pool;
            let weights = Weights::among(thirsty.items().iter().map(|&index| &self.accounts[index]), evenly);
            for index in self.pop_neediest(&mut thirsty, scale) {
                if !scale.calculator.is_any_major_resource_above_zero(pool) {
                    break;
                }
                let offer = weights.part_of(whole, &self.accounts[index], scale.calculator).componentwise_min(pool);
                let taken = self.accounts[index].accept(offer, rules, scale);
                if scale.above_zero(taken) {
                    thirsty.push(index, self.by_need(scale));
                }
                reported.get_or_insert(pool - taken);
                pool = (pool - taken).componentwise_max(Resource::ZERO);
            }
        }
        while let Some(index) = thirsty.pop(self.by_need(scale)) {
            self.underserved.insert(index);
        }
        reported.unwrap_or(pool)
    }

    fn by_need(&self, scale: &Scale) -> impl Fn(&usize, &usize) -> Ordering {
        move |&a, &b| self.accounts[a].compare(&self.accounts[b], scale)
    }

    /// The neediest, and all that tie with it.
    fn pop_neediest(&mut self, thirsty: &mut Heap<usize>, scale: &Scale) -> Vec<usize> {
        let mut neediest = Vec::new();
        while let Some(index) = thirsty.pop(self.by_need(scale)) {
            neediest.push(index);
            let next = thirsty.items().first();
            self.underserved.extend(std::iter::once(&index).chain(next));
            if next.is_some_and(|next| self.by_need(scale)(&index, next).is_lt()) {
                break;
            }
        }
        neediest
    }
}

/// How one pouring is split among the queues that still want more.
struct Weights {
    basis: [Basis; MAX_RESOURCE_TYPES],
    guaranteed: Resource,
    fraction: f32,
    queues: usize,
}

#[derive(Clone, Copy)]
enum Basis {
    Guarantee,
    /// Some queue's guarantee of this type was rounded down to nothing.
    Fraction,
    Even,
}

impl Weights {
    fn among<'a>(rivals: impl Iterator<Item = &'a Account> + Clone, evenly: bool) -> Self {
        let guaranteed: Resource = rivals.clone().map(|account| account.guaranteed).sum();
        let fraction = rivals.clone().fold(0.0, |sum, account| sum + account.fraction);
        let basis = std::array::from_fn(|kind| match guaranteed.0[kind] {
            total if evenly || total == 0 || fraction == 0.0 => Basis::Even,
            _ if rivals.clone().any(|it| it.guaranteed.0[kind] == 0 && it.fraction != 0.0) => Basis::Fraction,
            _ => Basis::Guarantee,
        });
        Self { basis, guaranteed, fraction, queues: rivals.count() }
    }

    fn part_of(&self, pool: Resource, account: &Account, calculator: ResourceCalculator) -> Resource {
        let part = |kind: usize| {
            let weight = match self.basis[kind] {
                Basis::Guarantee => account.guaranteed.0[kind] as f32 / self.guaranteed.0[kind] as f32,
                Basis::Fraction => account.fraction / self.fraction,
                Basis::Even => 1.0 / self.queues as f32,
            };
            pool.0[kind] as f64 * f64::from(weight)
        };
        match calculator {
            ResourceCalculator::Memory => calculator.round_up(Resource::new((part(0) + 0.5) as i64, 0), Resource::ZERO),
            ResourceCalculator::Dominant => Resource(std::array::from_fn(|kind| part(kind).ceil() as i64)),
        }
    }
}
