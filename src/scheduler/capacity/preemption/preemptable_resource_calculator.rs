//! Each queue's _ideal share_: what the queue would have if room could change hands at once. Models
//! `PreemptableResourceCalculator` and `AbstractPreemptableResourceCalculator`.
//!
//! From the root down, each child first keeps what it uses of its guarantee. What is left of the parent's ideal share
//! is then handed out step by step, always to the children whose ideal share ÷ guarantee is lowest, as far as they
//! want it.
//!
//! Transcript: `tests/transcripts/capacity/preemption_between_queues.txt`.

use std::cmp::Ordering;

use indexmap::IndexSet;

use crate::config::CapacityPreemption;
use crate::config::{Change, Hadoop};
use crate::java::PriorityQueue;
use crate::model::{Label, MAX_RESOURCE_TYPES, Resource, ResourceCalculator, Scale, Text, index_id};

index_id! {
    /// A queue's position in each [`PartitionSnapshot`] of one round.
    TempQueueId
}

impl TempQueueId {
    pub const ROOT: Self = Self(0);
}

index_id! {
    /// A partition's position among the snapshots of one round.
    PartitionId
}

/// The queues' figures on one partition.
pub struct PartitionSnapshot {
    pub hadoop: Hadoop,
    pub label: Label,
    pub size: Resource,
    /// Root first, and parents before their children.
    pub queues: Vec<TempQueuePerPartition>,
    /// The queues that wanted more than they were first left with, in the order in which that came up.
    pub underserved: IndexSet<TempQueueId>,
}

/// `TempQueuePerPartition`: one queue's figures on one partition, during one round.
#[derive(Default)]
pub struct TempQueuePerPartition {
    pub path: Text,
    pub children: Vec<TempQueueId>,
    pub is_leaf: bool,
    pub preemption_disabled: bool,
    /// Zero unless the queue's parent goes by priority.
    pub priority: i32,
    pub guaranteed: Resource,
    /// The guarantee as a part of the partition.
    pub abs_capacity: f32,
    pub max: Resource,
    pub used: Resource,
    pub reserved: Resource,
    /// What is asked for within the user limits.
    pub pending: Resource,
    /// The part of `pending` that has no reservation.
    pub pending_deduct_reserved: Resource,
    /// The use beyond the guarantee that may not be taken, because preemption is disabled there.
    pub untouchable_extra: Resource,
    /// The rest of the use beyond the guarantee.
    pub preemptable_extra: Resource,
    pub ideal_assigned: Resource,
    /// What the queue would give up if no container ended by itself.
    pub to_be_preempted: Resource,
    /// What this round sets out to take.
    pub actually_to_be_preempted: Resource,
}

#[derive(Clone, Copy)]
pub struct CalculatorOptions {
    /// Whether a reserved container counts as wanted, though it counts as used already.
    pub considers_reserved: bool,
    /// Whether a leaf may claim more than its guarantee, or than it has now.
    pub allows_balance_after_satisfied: bool,
}

impl TempQueuePerPartition {
    /// `TempQueuePerPartition.offer`: adds as much of `offer` to the ideal share as the queue wants and may have, and
    /// returns that amount.
    fn offer(&mut self, offer: Resource, options: CalculatorOptions, scale: &Scale) -> Resource {
        let wanted = self.used + if options.considers_reserved { self.pending } else { self.pending_deduct_reserved }
            - self.ideal_assigned;
        let mut taken = scale
            .min(offer, wanted)
            .componentwise_min((self.max - self.ideal_assigned).componentwise_max(Resource::ZERO));
        if !options.allows_balance_after_satisfied && self.children.is_empty() {
            taken = scale
                .min(taken, scale.max(scale.max(self.used, self.guaranteed) - self.ideal_assigned, Resource::ZERO));
        }
        let taken = taken.componentwise_max(Resource::ZERO).componentwise_min(offer);
        self.ideal_assigned += taken;
        taken
    }

    /// `TQComparator`: the queue with less for its guarantee comes first. Priority decides instead, unless only one of
    /// the two queues has its guarantee.
    fn compare(&self, other: &Self, scale: &Scale) -> Ordering {
        let [own, theirs] = [self, other].map(|temp_queue| {
            if scale.above_zero(temp_queue.guaranteed) {
                scale.divide(temp_queue.ideal_assigned, temp_queue.guaranteed)
            } else {
                i32::MAX as f32
            }
        });
        if self.priority != other.priority && ((own < 1.0 && theirs < 1.0) || (own >= 1.0 && theirs >= 1.0)) {
            return other.priority.cmp(&self.priority);
        }
        own.partial_cmp(&theirs).unwrap_or(own.is_nan().cmp(&theirs.is_nan()))
    }
}

impl PartitionSnapshot {
    /// `computeIdealAllocation`. `total_preemption_allowed` is what the round may still take.
    pub fn compute_ideal_allocation(
        &mut self,
        options: CalculatorOptions,
        total_preemption_allowed: Resource,
        settings: &CapacityPreemption,
        scale: &Scale,
    ) {
        for index in (0..self.queues.len()).map(TempQueueId).rev() {
            self.update_preemptable_extras(index, &scale.of(self.size));
        }
        self.queues[TempQueueId::ROOT].ideal_assigned = self.queues[TempQueueId::ROOT].guaranteed;
        for index in (0..self.queues.len()).map(TempQueueId) {
            self.compute_ideal_resource_distribution(
                index,
                options,
                total_preemption_allowed,
                &scale.of(self.queues[index].ideal_assigned),
            );
        }
        // `calculateResToObtainByPartitionForLeafQueues`: a leaf within `max_ignored_over_capacity` of its guarantee is
        // left alone. From any other leaf only `natural_termination_factor` of the excess is taken, since containers
        // also end by themselves.
        for leaf in self.queues.iter_mut().filter(|temp_queue| temp_queue.is_leaf && !temp_queue.preemption_disabled) {
            leaf.actually_to_be_preempted =
                if !scale.less_than(leaf.guaranteed.multiply(1.0 + settings.max_ignored_over_capacity), leaf.used) {
                    Resource::ZERO
                } else if options.considers_reserved || !scale.above_zero(leaf.to_be_preempted) {
                    leaf.to_be_preempted
                } else {
                    scale.calculator.multiply_and_normalize_up(
                        leaf.to_be_preempted,
                        settings.natural_termination_factor,
                        Resource::new(1, 1),
                    )
                };
        }
    }

    /// `updatePreemptableExtras`: splits a queue's use beyond its guarantee by whether it may be taken.
    fn update_preemptable_extras(&mut self, index: TempQueueId, scale: &Scale) {
        let temp_queue = &self.queues[index];
        let extra =
            Some(temp_queue.used - temp_queue.guaranteed).filter(|&extra| !scale.less_than(extra, Resource::ZERO));
        let extra = extra.unwrap_or_default();
        let below = temp_queue.children.iter().map(|&child| self.queues[child].preemptable_extra).sum();
        let (untouchable, preemptable) = match temp_queue.children.is_empty() {
            true if temp_queue.preemption_disabled => (extra, Resource::ZERO),
            true => (Resource::ZERO, extra),
            false if scale.less_than(below, extra) => (extra - below, below),
            false => (Resource::ZERO, scale.min(below, extra)),
        };
        self.queues[index].untouchable_extra = untouchable;
        self.queues[index].preemptable_extra = preemptable;
    }

    /// `computeIdealResourceDistribution`: divides a parent's ideal share, which `scale` measures by, among its
    /// children. Children without a guarantee share what the others leave. If the round cannot afford every excess,
    /// each excess is cut in proportion.
    fn compute_ideal_resource_distribution(
        &mut self,
        parent: TempQueueId,
        options: CalculatorOptions,
        total_preemption_allowed: Resource,
        scale: &Scale,
    ) {
        let children = self.queues[parent].children.clone();
        let (entitled, others): (Vec<_>, Vec<_>) =
            children.iter().partition(|&&child| scale.above_zero(self.queues[child].guaranteed));
        let left = self.compute_fixpoint_allocation(scale.whole, &entitled, false, options, scale);
        if scale.above_zero(left) {
            self.compute_fixpoint_allocation(left, &others, true, options, scale);
        }
        let over =
            children.iter().map(|&child| &self.queues[child]).filter(|it| scale.less_than(it.ideal_assigned, it.used));
        let needed: Resource = over.map(|temp_queue| temp_queue.used - temp_queue.ideal_assigned).sum();
        let affordable = if scale.less_than(total_preemption_allowed, needed) {
            scale.divide(total_preemption_allowed, needed)
        } else {
            1.0
        };
        for child in children {
            let temp_queue = &mut self.queues[child];
            let floor = scale
                .max(scale.min(temp_queue.used + temp_queue.pending, temp_queue.guaranteed), temp_queue.ideal_assigned);
            let is_over = scale.less_than(floor, temp_queue.used);
            temp_queue.to_be_preempted =
                if is_over { (temp_queue.used - floor).multiply(affordable) } else { Resource::ZERO };
        }
    }

    /// `computeFixpointAllocation`: offers `unassigned` to the neediest queues, again and again, until nothing is left
    /// or no queue wants more. Each offer is split by guarantee, or equally with `ignore_guarantee`. Queues that were
    /// offered room or still want some go into `underserved`, which preemption within a queue reads.
    ///
    /// Quirk: `computeFixpointAllocation` tells its caller what was left after the first offer, however many offers
    /// follow. So the queues without a guarantee are then offered room that has been handed out already.
    fn compute_fixpoint_allocation(
        &mut self,
        mut unassigned: Resource,
        among: &[TempQueueId],
        ignore_guarantee: bool,
        options: CalculatorOptions,
        scale: &Scale,
    ) -> Resource {
        let mut ordered_by_need = PriorityQueue::default();
        for &index in among {
            let temp_queue = &mut self.queues[index];
            temp_queue.ideal_assigned = if scale.less_than(temp_queue.guaranteed, temp_queue.used) {
                temp_queue.guaranteed.componentwise_min(temp_queue.used) + temp_queue.untouchable_extra
            } else {
                temp_queue.used
            };
            unassigned -= temp_queue.ideal_assigned;
            if scale.less_than(temp_queue.ideal_assigned, temp_queue.used + temp_queue.pending) {
                ordered_by_need.push(index, self.by_need(scale));
            }
        }
        let mut left_after_first_offer = None;
        while !ordered_by_need.items().is_empty() && scale.above_zero(unassigned) {
            let whole = unassigned;
            let weights = NormalizedGuarantees::reset_capacity(
                ordered_by_need.items().iter().map(|&index| &self.queues[index]),
                ignore_guarantee,
                &self.hadoop,
            );
            for index in self.most_underserved_queues(&mut ordered_by_need, scale) {
                if !scale.calculator.is_any_major_resource_above_zero(unassigned) {
                    break;
                }
                let offer = weights.part_of(whole, &self.queues[index], scale.calculator).componentwise_min(unassigned);
                let taken = self.queues[index].offer(offer, options, scale);
                if scale.above_zero(taken) {
                    ordered_by_need.push(index, self.by_need(scale));
                }
                left_after_first_offer.get_or_insert(unassigned - taken);
                unassigned = (unassigned - taken).componentwise_max(Resource::ZERO);
            }
        }
        while let Some(index) = ordered_by_need.pop(self.by_need(scale)) {
            self.underserved.insert(index);
        }
        left_after_first_offer.unwrap_or(unassigned)
    }

    fn by_need(&self, scale: &Scale) -> impl Fn(&TempQueueId, &TempQueueId) -> Ordering {
        move |&a, &b| self.queues[a].compare(&self.queues[b], scale)
    }

    /// `getMostUnderservedQueues`: the neediest queue, and all that tie with it.
    fn most_underserved_queues(
        &mut self,
        ordered_by_need: &mut PriorityQueue<TempQueueId>,
        scale: &Scale,
    ) -> Vec<TempQueueId> {
        let mut neediest = Vec::new();
        while let Some(index) = ordered_by_need.pop(self.by_need(scale)) {
            neediest.push(index);
            let next = ordered_by_need.items().first();
            self.underserved.extend(std::iter::once(&index).chain(next));
            if next.is_some_and(|next| self.by_need(scale)(&index, next).is_lt()) {
                break;
            }
        }
        neediest
    }
}

/// `resetCapacity`: how one step of `compute_fixpoint_allocation` is split among the queues that still want more.
struct NormalizedGuarantees {
    basis: [Basis; MAX_RESOURCE_TYPES],
    guaranteed: Resource,
    abs_capacity: f32,
    queues: usize,
}

#[derive(Clone, Copy)]
enum Basis {
    Guarantee,
    /// Some queue's guarantee of this type was rounded down to nothing.
    Fraction,
    Even,
    Nothing,
}

impl NormalizedGuarantees {
    fn reset_capacity<'a>(
        competing: impl Iterator<Item = &'a TempQueuePerPartition> + Clone,
        ignore_guarantee: bool,
        hadoop: &Hadoop,
    ) -> Self {
        let guaranteed: Resource = competing.clone().map(|temp_queue| temp_queue.guaranteed).sum();
        let abs_capacity = competing.clone().fold(0.0, |sum, temp_queue| sum + temp_queue.abs_capacity);
        let needs_guarantee = !ignore_guarantee && !hadoop.has(Change::PreemptionWithoutGuarantees);
        let basis = std::array::from_fn(|kind| match guaranteed.0[kind] {
            0 if needs_guarantee => Basis::Nothing,
            _ if needs_guarantee => Basis::Guarantee,
            total if ignore_guarantee || total == 0 || abs_capacity == 0.0 => Basis::Even,
            _ if competing.clone().any(|it| it.guaranteed.0[kind] == 0 && it.abs_capacity != 0.0) => Basis::Fraction,
            _ => Basis::Guarantee,
        });
        Self { basis, guaranteed, abs_capacity, queues: competing.count() }
    }

    fn part_of(
        &self,
        unassigned: Resource,
        temp_queue: &TempQueuePerPartition,
        calculator: ResourceCalculator,
    ) -> Resource {
        let part = |kind: usize| {
            let weight = match self.basis[kind] {
                Basis::Guarantee => temp_queue.guaranteed.0[kind] as f32 / self.guaranteed.0[kind] as f32,
                Basis::Fraction => temp_queue.abs_capacity / self.abs_capacity,
                Basis::Even => 1.0 / self.queues as f32,
                Basis::Nothing => 0.0,
            };
            unassigned.0[kind] as f64 * f64::from(weight)
        };
        match calculator {
            ResourceCalculator::Memory => calculator.round_up(Resource::new((part(0) + 0.5) as i64, 0), Resource::ZERO),
            ResourceCalculator::Dominant => Resource(std::array::from_fn(|kind| part(kind).ceil() as i64)),
        }
    }
}
