//! A heartbeat's way down the tree, to the first application that takes or reserves the node.

use super::order::{self, Contender};
use super::request::Outcome;
use super::tree::ROOT;
use super::{Fair, Member};
use crate::config::{FairPolicy, PerHeartbeat};
use crate::kernel::Kernel;
use crate::model::{AppId, Decision, NodeId, Resource};
use crate::scheduler::Cluster;
use crate::scheduler::policy::QueueId;

impl Fair {
    /// Places as many containers on the node as one heartbeat may.
    pub(super) fn fill(&mut self, node: NodeId, cluster: &mut Cluster, kernel: &mut Kernel) {
        if self.tree[ROOT].is_sated && !kernel.is_watched() {
            return;
        }
        let (half, earmarked) = (cluster.nodes[&node].free().scaled(0.5), self.just_placed);
        for placed in 1.. {
            match (self.descend(ROOT, node, cluster, kernel), self.settings.per_heartbeat) {
                (Outcome::Nothing, _) if placed == 1 && kernel.is_watched() => {
                    return self.report_held(cluster, kernel);
                }
                (Outcome::Allocated, PerHeartbeat::AtMost(most)) if placed < most => {}
                (Outcome::Allocated, PerHeartbeat::HalfOfFree) if (self.just_placed - earmarked).fits_in(half) => {}
                _ => return,
            }
        }
    }

    fn descend(&mut self, id: QueueId, node: NodeId, cluster: &mut Cluster, kernel: &mut Kernel) -> Outcome {
        if let Err(limit) = self.tree[id].check_max(Resource::ZERO, cluster) {
            kernel.decided(|| Decision::Blocked { node: Some(node), app: None, limit });
            return Outcome::Nothing;
        }
        let start = self.ranks.len();
        // A watcher is told of the queues that are passed over too. Under `drf` they can sway the order of the rest.
        let keeps_sated = kernel.is_watched() || self.tree[id].policy == FairPolicy::Drf;
        self.rank(id, cluster, keeps_sated, |_| true);
        let policy = self.tree[id].policy;
        let mut sorted = start + order::sort_some(&mut self.ranks[start..], policy);
        let (mut outcome, mut first) = (Outcome::Nothing, true);
        for index in start..self.ranks.len() {
            if index == sorted {
                order::sort(&mut self.ranks[index..]);
                sorted = self.ranks.len();
            }
            let next = self.ranks[index].id;
            if self.tree[id].is_leaf {
                outcome = self.offer_to(AppId(next as u32), node, cluster, kernel);
            } else if self.tree[next].running > 0 {
                if kernel.is_watched() && self.tree[next].demand != self.tree[next].used {
                    let child = &self.tree[next];
                    let used_share = self.tree[id].scale(cluster).divide(child.used, child.share);
                    let used_share = if used_share.is_finite() { used_share } else { 0.0 };
                    let (queue, first) = (child.path.clone(), std::mem::take(&mut first));
                    kernel.decided(|| Decision::QueueTried { node, queue, used_share, first });
                }
                outcome = self.descend(next, node, cluster, kernel);
            }
            if outcome != Outcome::Nothing {
                break;
            }
        }
        self.ranks.truncate(start);
        if outcome == Outcome::Nothing {
            self.tree[id].is_sated = self.wants_nothing(id, cluster);
        }
        outcome
    }

    fn wants_nothing(&self, id: QueueId, cluster: &Cluster) -> bool {
        let queue = &self.tree[id];
        queue.children.iter().all(|&child| self.tree[child].is_sated || self.tree[child].running == 0)
            && queue.runnable.iter().all(|app| cluster.apps[app].attempt.demand.next_key(None).is_none())
    }

    /// Adds a queue's children, or its applications that want something, to `ranks` in its policy's order.
    pub(super) fn line_up(&mut self, id: QueueId, cluster: &Cluster, counts: impl Fn(&Member) -> bool) {
        let start = self.ranks.len();
        self.rank(id, cluster, true, counts);
        order::sort(&mut self.ranks[start..]);
    }

    fn rank(&mut self, id: QueueId, cluster: &Cluster, keeps_sated: bool, counts: impl Fn(&Member) -> bool) {
        let queue = &self.tree[id];
        for &id in &queue.children {
            let child = &self.tree[id];
            if keeps_sated || (!child.is_sated && child.running > 0) {
                let (min, weight, seniority) = (&child.settings.min, child.settings.weight, (0, child.name_rank));
                let contender = Contender { id, used: &child.used, demand: &child.demand, min, weight, seniority };
                self.ranks.push(contender.rank(queue.policy, &cluster.scale));
            }
        }
        for app in &queue.runnable {
            let attempt = &cluster.apps[app].attempt;
            let Some(member) = attempt.demand.next_key(None).map(|_| &self.members[app]) else { continue };
            let (id, used, demand, weight) = (app.0 as usize, &attempt.used, &member.demand, member.weight);
            // Quirk: new asks are not seen until the next update of the shares, unless its usage changes first.
            if demand != used && counts(member) {
                let contender =
                    Contender { id, used, demand, min: &Resource::ZERO, weight, seniority: (member.started, id) };
                self.ranks.push(contender.rank(queue.policy, &cluster.scale));
            }
        }
    }
}
