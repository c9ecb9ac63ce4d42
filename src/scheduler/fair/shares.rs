//! Demand, and the shares that follow from weights, minimums and maximums. Models `ComputeFairShares`.
//!
//! The steady share divides among all queues, the instantaneous one among those that have applications.
//! Quirk: neither looks at demand, and `fair` divides only memory, leaving the other types as they were.

use super::Fair;
use super::queue::Queue;
use super::tree::{ROOT, Tree};
use crate::config::FairPolicy;
use crate::kernel::Kernel;
use crate::model::Resource;
use crate::scheduler::Cluster;
use crate::scheduler::policy::QueueId;

/// Hadoop's search stops after this many halvings, and its shares are only that exact.
const HALVINGS: usize = 25;

/// A claim on one resource type.
#[derive(Clone, Copy, PartialEq)]
struct Claim {
    weight: f32,
    min: i64,
    max: i64,
}

impl Claim {
    fn is_fixed(&self) -> bool {
        self.weight <= 0.0 || self.max <= 0
    }

    /// Its share when each unit of weight is worth `rate`.
    fn at(&self, rate: f64) -> i64 {
        (f64::from(self.weight) * rate).max(self.min as f64).min(self.max as f64) as i64
    }
}

fn sum(runs: &[(Claim, i64)], amount: impl Fn(&Claim) -> i64) -> i64 {
    runs.iter().map(|(claim, count)| amount(claim).saturating_mul(*count)).fold(0, i64::saturating_add)
}

/// The lowest rate at which the claims take up `total`, or all that they may.
fn rate_for(claims: &[Claim], total: i64) -> f64 {
    // Siblings are often alike, so each run of equal claims is worked out once.
    let runs = claims.chunk_by(Claim::eq).map(|run| (run[0], run.len() as i64));
    let (fixed, flexible): (Vec<_>, Vec<_>) = runs.partition(|(claim, _)| claim.is_fixed());
    let total = total.saturating_sub(sum(&fixed, |claim| claim.at(0.0))).max(0).min(sum(&flexible, |claim| claim.max));
    let taken = |rate: f64| sum(&flexible, |claim| claim.at(rate));
    let (mut low, mut high) = (0.0, 1.0_f64);
    while taken(high * 64.0) < total && (high * 64.0).is_finite() {
        high *= 64.0;
    }
    while taken(high) < total && high.is_finite() {
        high *= 2.0;
    }
    for _ in 0..HALVINGS {
        let middle = (low + high) / 2.0;
        match taken(middle) {
            taken if taken == total => return middle,
            taken if taken < total => low = middle,
            _ => high = middle,
        }
    }
    high
}

/// The resource types that a queue divides by weight.
fn divided_types(queue: &Queue, cluster: &Cluster) -> std::ops::Range<usize> {
    match queue.policy {
        FairPolicy::Fair => 0..1,
        FairPolicy::Drf => 0..cluster.scale.types,
        FairPolicy::Fifo => 0..0,
    }
}

impl Tree {
    pub fn update_steady_shares(&mut self, cluster: &Cluster) {
        self.has_stale_steady_shares = false;
        self.share_steadily(ROOT, cluster);
    }

    pub fn update_stale_steady_shares(&mut self, cluster: &Cluster) {
        if self.has_stale_steady_shares {
            self.update_steady_shares(cluster);
        }
    }

    fn share_steadily(&mut self, id: QueueId, cluster: &Cluster) {
        self.divide(id, |_| true, |queue| &mut queue.steady_share, cluster);
        for index in 0..self[id].children.len() {
            self.share_steadily(self[id].children[index], cluster);
        }
    }

    /// Divides one of a queue's shares among the children that count; returns whether any child's has changed.
    fn divide(
        &mut self,
        id: QueueId,
        counts: fn(&Queue) -> bool,
        share: fn(&mut Queue) -> &mut Resource,
        cluster: &Cluster,
    ) -> bool {
        if self[id].children.is_empty() {
            return false;
        }
        let mut has_changed = false;
        for kind in divided_types(&self[id], cluster) {
            let claim_of = |queue: &Queue| Claim {
                weight: queue.settings.weight,
                min: queue.settings.min.0[kind],
                max: if counts(queue) { queue.max_share(cluster).0[kind] } else { 0 },
            };
            let claims: Vec<_> = self[id].children.iter().map(|&child| claim_of(&self[child])).collect();
            let rate = rate_for(&claims, share(&mut self[id]).0[kind]);
            for (index, claim) in claims.iter().enumerate() {
                let child = self[id].children[index];
                let amount = claim.at(rate);
                has_changed |= std::mem::replace(&mut share(&mut self[child]).0[kind], amount) != amount;
            }
        }
        has_changed
    }
}

impl Fair {
    pub(super) fn weight_for(&self, demand: Resource) -> f32 {
        let by_size = || (libm::log1p(demand.memory() as f64) / std::f64::consts::LN_2) as f32;
        if self.settings.size_based_weight { by_size() } else { 1.0 }
    }

    pub(super) fn update_demand(&mut self, id: QueueId, cluster: &Cluster, kernel: &mut Kernel) -> Resource {
        let mut total = Resource::ZERO;
        for index in 0..self.tree[id].children.len() {
            total += self.update_demand(self.tree[id].children[index], cluster, kernel);
        }
        let queue = &self.tree[id];
        for app in queue.runnable.iter().chain(&queue.held) {
            let attempt = &cluster.apps[app].attempt;
            let demand = attempt.used + attempt.scheduling_info.pending;
            let weight = self.weight_for(demand);
            let member = &mut self.members[app];
            if (member.demand, member.weight) != (demand, weight) {
                member.demand = demand;
                member.weight = weight;
                self.changes.note_all();
            }
            total += demand;
        }
        let total = total.componentwise_min(queue.max_share(cluster));
        // Quirk: a parent's demand leaves out the extra types.
        let demand = if queue.is_leaf { total } else { Resource::new(total.memory(), total.vcores()) };
        if std::mem::replace(&mut self.tree[id].demand, demand) != demand {
            self.changes.note_all();
            kernel.mark_activity();
        }
        demand
    }

    /// Hands a queue's instantaneous share down to its children or its applications.
    pub(super) fn share_out(&mut self, id: QueueId, cluster: &Cluster) {
        if self.tree.divide(id, |queue| queue.running > 0, |queue| &mut queue.share, cluster) {
            self.changes.note_all();
        }
        for index in 0..self.tree[id].children.len() {
            self.share_out(self.tree[id].children[index], cluster);
        }
        let queue = &self.tree[id];
        let Some(&oldest) = queue.runnable.iter().min_by_key(|app| self.members[app].started) else { return };
        if queue.policy == FairPolicy::Fifo {
            self.members.update(oldest, |member| member.share = queue.share);
        }
        let claim_of = |app| Claim { weight: self.members[app].weight, min: 0, max: i64::MAX };
        let claims: Vec<_> = queue.runnable.iter().map(claim_of).collect();
        for kind in divided_types(queue, cluster) {
            let rate = rate_for(&claims, queue.share.0[kind]);
            for (&app, claim) in queue.runnable.iter().zip(&claims) {
                self.members.update(app, |member| member.share.0[kind] = claim.at(rate));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_capped_claim_leaves_goes_to_the_others_by_weight() {
        let claim = |weight, min, max| Claim { weight, min, max };
        let claims = [claim(5.0, 0, 100), claim(1.0, 0, i64::MAX), claim(2.0, 0, i64::MAX), claim(0.0, 300, 500)];
        let rate = rate_for(&claims, 1000);
        assert_eq!(claims.map(|claim| claim.at(rate)), [100, 200, 400, 300]);
    }
}
