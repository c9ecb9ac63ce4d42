//! Demand, and the fair shares that follow from weights, minimums and maximums. Models `ComputeFairShares`.
//!
//! Each sibling's share is its weight times one common ratio, raised to its minimum and cut to its maximum. A binary
//! search finds the ratio at which the shares add up to the parent's share. The _steady_ share divides among all
//! queues, and the _instantaneous_ share among the queues that have runnable applications.
//!
//! Quirk: `computeShares` does not look at demand. And `FairSharePolicy.computeShares` divides only memory, which
//! leaves the other types as they were.
//!
//! Transcripts: `tests/transcripts/fair/fair_shares.txt` and `size_based_weight.txt`.

use super::FairScheduler;
use super::fs_queue::FsQueue;
use super::queue_manager::{QueueManager, ROOT};
use crate::config::FairPolicy;
use crate::kernel::Kernel;
use crate::model::Resource;
use crate::scheduler::{Cluster, QueueId};

/// Hadoop's search stops after this many halvings, and its shares are only that exact.
const COMPUTE_FAIR_SHARES_ITERATIONS: usize = 25;

/// One schedulable's claim on one resource type.
#[derive(Clone, Copy, PartialEq)]
struct ShareInput {
    weight: f32,
    min: i64,
    max: i64,
}

impl ShareInput {
    /// `getFairShareIfFixed`: such a claim does not depend on the ratio.
    fn is_fixed(&self) -> bool {
        self.weight <= 0.0 || self.max <= 0
    }

    /// `computeShare`: the share when each unit of weight is worth `weight_ratio`.
    fn compute_share(&self, weight_ratio: f64) -> i64 {
        (f64::from(self.weight) * weight_ratio).max(self.min as f64).min(self.max as f64) as i64
    }
}

/// Adds up an amount over runs of equal claims, each with its length.
fn sum(runs: &[(ShareInput, i64)], amount: impl Fn(&ShareInput) -> i64) -> i64 {
    runs.iter().map(|(input, count)| amount(input).saturating_mul(*count)).fold(0, i64::saturating_add)
}

/// `computeSharesInternal`: the lowest ratio at which the claims take up `total`, or all that their maximums allow.
fn weight_to_resource_ratio(inputs: &[ShareInput], total: i64) -> f64 {
    // Siblings are often alike, so each run of equal claims is worked out once.
    let runs = inputs.chunk_by(ShareInput::eq).map(|run| (run[0], run.len() as i64));
    let (fixed, flexible): (Vec<_>, Vec<_>) = runs.partition(|(input, _)| input.is_fixed());
    let total = total
        .saturating_sub(sum(&fixed, |input| input.compute_share(0.0)))
        .max(0)
        .min(sum(&flexible, |input| input.max));
    let taken = |weight_ratio: f64| sum(&flexible, |input| input.compute_share(weight_ratio));
    let mut low = 0.0;
    let mut high = first_power_of_two(|weight_ratio| taken(weight_ratio) >= total);
    for _ in 0..COMPUTE_FAIR_SHARES_ITERATIONS {
        let middle = (low + high) / 2.0;
        match taken(middle) {
            taken if taken == total => return middle,
            taken if taken < total => low = middle,
            _ => high = middle,
        }
    }
    high
}

/// Hadoop doubles from 1 until the ratio is enough. Six doublings at a time reach the same ratio sooner.
fn first_power_of_two(is_enough: impl Fn(f64) -> bool) -> f64 {
    let mut ratio = 1.0_f64;
    while !is_enough(ratio * 64.0) && (ratio * 64.0).is_finite() {
        ratio *= 64.0;
    }
    while !is_enough(ratio) && ratio.is_finite() {
        ratio *= 2.0;
    }
    ratio
}

/// The resource types that a queue divides by weight.
fn divided_types(queue: &FsQueue, cluster: &Cluster) -> std::ops::Range<usize> {
    match queue.policy {
        FairPolicy::Fair => 0..1,
        FairPolicy::Drf => 0..cluster.scale.types,
        FairPolicy::Fifo => 0..0,
    }
}

impl QueueManager {
    pub fn update_steady_shares(&mut self, cluster: &Cluster) {
        self.has_stale_steady_shares = false;
        self.recompute_steady_shares(ROOT, cluster);
    }

    pub fn update_stale_steady_shares(&mut self, cluster: &Cluster) {
        if self.has_stale_steady_shares {
            self.update_steady_shares(cluster);
        }
    }

    fn recompute_steady_shares(&mut self, id: QueueId, cluster: &Cluster) {
        self.compute_shares(id, |_| true, |queue| &mut queue.steady_fair_share, cluster);
        for index in 0..self[id].children.len() {
            self.recompute_steady_shares(self[id].children[index], cluster);
        }
    }

    /// `computeShares` and `computeSteadyShares`: divides one of a queue's shares among the included children.
    /// Returns whether any child's share has changed.
    fn compute_shares(
        &mut self,
        id: QueueId,
        is_included: fn(&FsQueue) -> bool,
        share: fn(&mut FsQueue) -> &mut Resource,
        cluster: &Cluster,
    ) -> bool {
        if self[id].children.is_empty() {
            return false;
        }
        let mut has_changed = false;
        for kind in divided_types(&self[id], cluster) {
            let input_of = |queue: &FsQueue| ShareInput {
                weight: queue.settings.weight,
                min: queue.settings.min.0[kind],
                // A child that is left out has a maximum of 0, and so gets nothing.
                max: if is_included(queue) { queue.max_share(cluster).0[kind] } else { 0 },
            };
            let inputs: Vec<_> = self[id].children.iter().map(|&child| input_of(&self[child])).collect();
            let weight_ratio = weight_to_resource_ratio(&inputs, share(&mut self[id]).0[kind]);
            for (index, input) in inputs.iter().enumerate() {
                let child = self[id].children[index];
                let amount = input.compute_share(weight_ratio);
                has_changed |= std::mem::replace(&mut share(&mut self[child]).0[kind], amount) != amount;
            }
        }
        has_changed
    }
}

impl FairScheduler {
    /// `FairScheduler.update`, which runs twice a second: works out demand, then the instantaneous fair shares, and
    /// then who is starved.
    pub fn update(&mut self, cluster: &Cluster, kernel: &mut Kernel) {
        self.queues.update_stale_steady_shares(cluster);
        if !self.changes.are_demands_current {
            self.update_demand(ROOT, cluster, kernel);
            self.changes.are_demands_current = true;
        }
        if !self.changes.are_shares_current {
            self.queues[ROOT].fair_share = cluster.size();
            self.recompute_shares(ROOT, cluster);
            self.changes.are_shares_current = true;
        }
        self.update_starved_apps(cluster, kernel.now);
    }
    /// `FSAppAttempt.getWeight`: 1, or with `sizebasedweight` the logarithm of the demand.
    pub(super) fn weight_for(&self, demand: Resource) -> f32 {
        let by_size = || (libm::log1p(demand.memory() as f64) / std::f64::consts::LN_2) as f32;
        if self.settings.size_based_weight { by_size() } else { 1.0 }
    }

    /// `updateDemand`: an application's demand is what it uses and wants. A queue's demand is the sum of what is below
    /// it, capped by `maxResources`.
    fn update_demand(&mut self, id: QueueId, cluster: &Cluster, kernel: &mut Kernel) -> Resource {
        let mut total = Resource::ZERO;
        for index in 0..self.queues[id].children.len() {
            total += self.update_demand(self.queues[id].children[index], cluster, kernel);
        }
        let queue = &self.queues[id];
        for app in queue.runnable_apps.iter().chain(&queue.non_runnable_apps) {
            let attempt = &cluster.apps[app].attempt;
            let demand = attempt.used + attempt.scheduling_info.pending;
            let weight = self.weight_for(demand);
            let fs_attempt = &mut self.attempts[app];
            if (fs_attempt.demand, fs_attempt.weight) != (demand, weight) {
                self.changes.are_shares_current &= fs_attempt.weight == weight;
                fs_attempt.demand = demand;
                fs_attempt.weight = weight;
                self.changes.note_reordered();
            }
            total += demand;
        }
        let total = total.componentwise_min(queue.max_share(cluster));
        // Quirk: `FSParentQueue.getDemand` leaves out the extra resource types.
        let demand = if queue.is_leaf { total } else { Resource::new(total.memory(), total.vcores()) };
        if self.queues[id].demand != demand {
            self.queues[id].demand = demand;
            self.changes.note_reordered();
            kernel.mark_activity();
        }
        demand
    }

    /// `updateInternal`: hands a queue's instantaneous share down to its children or its applications. Under `fifo`,
    /// the oldest application gets the whole share.
    fn recompute_shares(&mut self, id: QueueId, cluster: &Cluster) {
        if self.queues.compute_shares(id, |queue| queue.num_runnable_apps > 0, |queue| &mut queue.fair_share, cluster) {
            self.changes.note_reordered();
        }
        for index in 0..self.queues[id].children.len() {
            self.recompute_shares(self.queues[id].children[index], cluster);
        }
        let queue = &self.queues[id];
        let Some(&oldest) = queue.runnable_apps.iter().min_by_key(|app| self.attempts[app].started) else { return };
        if queue.policy == FairPolicy::Fifo {
            self.attempts.update(oldest, |fs_attempt| fs_attempt.fair_share = queue.fair_share);
        }
        let input_of = |app| ShareInput { weight: self.attempts[app].weight, min: 0, max: i64::MAX };
        let inputs: Vec<_> = queue.runnable_apps.iter().map(input_of).collect();
        for kind in divided_types(queue, cluster) {
            let weight_ratio = weight_to_resource_ratio(&inputs, queue.fair_share.0[kind]);
            for (&app, input) in queue.runnable_apps.iter().zip(&inputs) {
                self.attempts
                    .update(app, |fs_attempt| fs_attempt.fair_share.0[kind] = input.compute_share(weight_ratio));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_capped_claim_leaves_goes_to_the_others_by_weight() {
        let input = |weight, min, max| ShareInput { weight, min, max };
        let inputs = [input(5.0, 0, 100), input(1.0, 0, i64::MAX), input(2.0, 0, i64::MAX), input(0.0, 300, 500)];
        let weight_ratio = weight_to_resource_ratio(&inputs, 1000);
        assert_eq!(inputs.map(|input| input.compute_share(weight_ratio)), [100, 200, 400, 300]);
    }
}
