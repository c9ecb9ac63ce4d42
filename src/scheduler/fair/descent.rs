//! A heartbeat's way down the tree, to the first application that takes or reserves the node.

use super::order::{self, Contender, Rank};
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
        let (free, earmarked) = (cluster.nodes[&node].free(), self.just_placed);
        let mut half = None;
        for placed in 1.. {
            self.play_brackets(cluster, kernel.is_watched());
            if !kernel.is_watched() && !self.is_worth_offering(&cluster.nodes[&node]) {
                return;
            }
            match (self.descend(ROOT, node, cluster, kernel), self.settings.per_heartbeat) {
                (Outcome::Nothing, _) if placed == 1 && kernel.is_watched() => {
                    return self.report_held(cluster, kernel);
                }
                (Outcome::Allocated, PerHeartbeat::AtMost(most)) if placed < most => {}
                (Outcome::Allocated, PerHeartbeat::HalfOfFree)
                    if (self.just_placed - earmarked).fits_in(*half.get_or_insert_with(|| free.multiply(0.5))) => {}
                _ => return,
            }
        }
    }

    fn descend(&mut self, id: QueueId, node: NodeId, cluster: &mut Cluster, kernel: &mut Kernel) -> Outcome {
        let queue = &self.tree[id];
        if let Err(limit) = queue.check_max(&Resource::ZERO, cluster) {
            kernel.decided(|| Decision::Blocked { node: Some(node), app: None, limit });
            return Outcome::Nothing;
        }
        let start = self.ranks.len();
        // A watcher is told of the queues that want nothing too.
        if queue.bracket.is_irregular || (kernel.is_watched() && !queue.is_leaf) {
            self.line_up(id, cluster, |_| true);
            return self.offer_in_turn(id, start, node, cluster, kernel);
        }
        let Some(&Rank { id: first, .. }) = queue.bracket.first() else { return Outcome::Nothing };
        let outcome = self.offer_below(id, first, node, cluster, kernel);
        if outcome != Outcome::Nothing {
            return outcome;
        }
        // If the smallest master is refused then all are, and only a watcher needs to hear of each.
        let bracket = &self.tree[id].bracket;
        if !kernel.is_watched()
            && bracket.least_master.is_some_and(|least| self.check_master(id, least, cluster).is_err())
        {
            self.ranks.extend(bracket.entrants_with_master().filter(|rank| rank.id != first));
        } else {
            self.ranks.extend(bracket.entrants().filter(|rank| rank.id != first));
        }
        order::sort(&mut self.ranks[start..]);
        self.offer_in_turn(id, start, node, cluster, kernel)
    }

    /// Goes through `ranks` from `start` on until one takes the offer, and then takes them all off.
    #[inline(never)]
    fn offer_in_turn(
        &mut self,
        id: QueueId,
        start: usize,
        node: NodeId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Outcome {
        let (mut outcome, mut first) = (Outcome::Nothing, true);
        for index in start..self.ranks.len() {
            let next = self.ranks[index].id;
            if !self.tree[id].is_leaf {
                let child = &self.tree[next];
                if child.running == 0 {
                    continue;
                } else if kernel.is_watched() && child.demand != child.used {
                    let used_share = self.tree[id].scale(cluster).divide(child.used, child.share);
                    let used_share = if used_share.is_finite() { used_share } else { 0.0 };
                    let (queue, first) = (child.path.clone(), std::mem::take(&mut first));
                    kernel.decided(|| Decision::QueueTried { node, queue, used_share, first });
                }
            }
            outcome = self.offer_below(id, next, node, cluster, kernel);
            if outcome != Outcome::Nothing {
                break;
            }
        }
        self.ranks.truncate(start);
        outcome
    }

    /// `next` is one of the queue's children, or one of its applications.
    #[inline(always)]
    fn offer_below(
        &mut self,
        id: QueueId,
        next: usize,
        node: NodeId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Outcome {
        if self.tree[id].is_leaf {
            self.offer_to(AppId(next as u32), node, cluster, kernel)
        } else {
            self.descend(next, node, cluster, kernel)
        }
    }

    /// Adds a queue's children, or its applications that want something, to `ranks` in its policy's order.
    pub(super) fn line_up(&mut self, id: QueueId, cluster: &Cluster, counts: impl Fn(&Member) -> bool) {
        let (queue, mut ranks) = (&self.tree[id], std::mem::take(&mut self.ranks));
        let (start, apps) = (ranks.len(), queue.runnable.iter().filter(|app| counts(&self.members[app])));
        ranks.extend(queue.children.iter().map(|&child| self.rank_queue(child, queue.policy, cluster)));
        ranks.extend(apps.filter_map(|&app| self.rank_app(app, queue.policy, cluster)));
        order::sort(&mut ranks[start..]);
        self.ranks = ranks;
    }

    #[inline(always)]
    pub(super) fn rank_queue(&self, id: QueueId, policy: FairPolicy, cluster: &Cluster) -> Rank {
        let queue = &self.tree[id];
        let (min, weight, seniority) = (&queue.settings.min, queue.settings.weight, (0, queue.name_rank));
        Contender { id, used: &queue.used, demand: &queue.demand, min, weight, seniority }.rank(policy, &cluster.scale)
    }

    /// `None` if it wants nothing.
    #[inline(always)]
    pub(super) fn rank_app(&self, app: AppId, policy: FairPolicy, cluster: &Cluster) -> Option<Rank> {
        let (attempt, member) = (&cluster.apps[&app].attempt, &self.members[&app]);
        let (id, used, demand, weight) = (app.0 as usize, &attempt.used, &member.demand, member.weight);
        // Quirk: new asks are not seen until the next update of the shares, unless its usage changes first.
        attempt.scheduling_info.next_key(None).filter(|_| !demand.equals(used))?;
        let contender = Contender { id, used, demand, min: &Resource::ZERO, weight, seniority: (member.started, id) };
        Some(contender.rank(policy, &cluster.scale))
    }
}
