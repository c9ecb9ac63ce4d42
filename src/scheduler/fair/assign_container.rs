//! A heartbeat's way down the tree, to the first application that takes or reserves the node.

use super::fs_app_attempt::Assignment;
use super::policies::{self, Rank, Schedulable, SchedulableId};
use super::queue_manager::ROOT;
use super::{FairScheduler, FsAppAttempt};
use crate::config::{FairPolicy, PerHeartbeat};
use crate::kernel::Kernel;
use crate::model::{AppId, Decision, NodeId, Resource};
use crate::scheduler::{Cluster, QueueId};

impl FairScheduler {
    /// Places as many containers on the node as one heartbeat may.
    pub(super) fn attempt_scheduling(&mut self, node: NodeId, cluster: &mut Cluster, kernel: &mut Kernel) {
        let (free, placed_before) = (cluster.nodes[&node].free(), self.just_placed);
        let mut half = None;
        for placed in 1.. {
            self.update_order_caches(cluster, kernel.is_watched());
            if !kernel.is_watched() && !self.is_worth_offering(&cluster.nodes[&node]) {
                return;
            }
            match (self.assign_container(ROOT, node, cluster, kernel), self.settings.per_heartbeat) {
                (Assignment::Nothing, _) if placed == 1 && kernel.is_watched() => {
                    return self.report_non_runnable(cluster, kernel);
                }
                (Assignment::Allocated, PerHeartbeat::AtMost(most)) if placed < most => {}
                (Assignment::Allocated, PerHeartbeat::HalfOfFree)
                    if (self.just_placed - placed_before).fits_in(*half.get_or_insert_with(|| free.multiply(0.5))) => {}
                _ => return,
            }
        }
    }

    fn assign_container(
        &mut self,
        id: QueueId,
        node: NodeId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Assignment {
        let queue = &self.queues[id];
        if let Err(limit) = queue.fits_in_max_share(&Resource::ZERO, cluster) {
            kernel.decided(|| Decision::Blocked { node: Some(node), app: None, limit });
            return Assignment::Nothing;
        }
        let start = self.ranks.len();
        // A watcher is told of the queues that want nothing too.
        if queue.order.has_undefined_rank || (kernel.is_watched() && !queue.is_leaf) {
            self.sort_schedulables(id, cluster, |_| true);
            return self.assign_in_order(id, start, node, cluster, kernel);
        }
        let Some(&Rank { id: first, .. }) = queue.order.first() else { return Assignment::Nothing };
        let outcome = self.assign_to_child(first, node, cluster, kernel);
        if outcome != Assignment::Nothing {
            return outcome;
        }
        // If the smallest master is refused then all are, and only a watcher needs to hear of each.
        let order = &self.queues[id].order;
        if !kernel.is_watched() && order.least_am.is_some_and(|least| self.can_run_app_am(id, least, cluster).is_err())
        {
            self.ranks.extend(order.ranks_with_am().filter(|rank| rank.id != first));
        } else {
            self.ranks.extend(order.ranks().filter(|rank| rank.id != first));
        }
        policies::sort(&mut self.ranks[start..]);
        self.assign_in_order(id, start, node, cluster, kernel)
    }

    /// Goes through `ranks` from `start` on until one takes the offer, and then takes them all off.
    fn assign_in_order(
        &mut self,
        id: QueueId,
        start: usize,
        node: NodeId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Assignment {
        let (mut outcome, mut first) = (Assignment::Nothing, true);
        for index in start..self.ranks.len() {
            let next = self.ranks[index].id;
            if let SchedulableId::Queue(child) = next {
                let child = &self.queues[child];
                if child.num_runnable_apps == 0 {
                    continue;
                } else if kernel.is_watched() && child.demand != child.used {
                    let used_share = self.queues[id].scale(cluster).divide(child.used, child.fair_share);
                    let used_share = if used_share.is_finite() { used_share } else { 0.0 };
                    let (queue, first) = (child.path.clone(), std::mem::take(&mut first));
                    kernel.decided(|| Decision::QueueTried { node, queue, used_share, first });
                }
            }
            outcome = self.assign_to_child(next, node, cluster, kernel);
            if outcome != Assignment::Nothing {
                break;
            }
        }
        self.ranks.truncate(start);
        outcome
    }

    fn assign_to_child(
        &mut self,
        next: SchedulableId,
        node: NodeId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Assignment {
        match next {
            SchedulableId::Queue(queue) => self.assign_container(queue, node, cluster, kernel),
            SchedulableId::App(app) => self.assign_container_to_app(app, node, cluster, kernel),
        }
    }

    /// Adds a queue's children, or its applications that want something, to `ranks` in its policy's order.
    pub(super) fn sort_schedulables(&mut self, id: QueueId, cluster: &Cluster, counts: impl Fn(&FsAppAttempt) -> bool) {
        let (queue, mut ranks) = (&self.queues[id], std::mem::take(&mut self.ranks));
        let (start, apps) = (ranks.len(), queue.runnable_apps.iter().filter(|app| counts(&self.attempts[app])));
        ranks.extend(queue.children.iter().map(|&child| self.rank_queue(child, queue.policy, cluster)));
        ranks.extend(apps.filter_map(|&app| self.rank_app(app, queue.policy, cluster)));
        policies::sort(&mut ranks[start..]);
        self.ranks = ranks;
    }

    pub(super) fn rank_queue(&self, id: QueueId, policy: FairPolicy, cluster: &Cluster) -> Rank {
        let queue = &self.queues[id];
        let (min, weight, tie_break) = (&queue.settings.min, queue.settings.weight, (0, queue.name_rank));
        Schedulable { id: SchedulableId::Queue(id), used: &queue.used, demand: &queue.demand, min, weight, tie_break }
            .rank(policy, &cluster.scale)
    }

    /// `None` if it wants nothing.
    pub(super) fn rank_app(&self, app: AppId, policy: FairPolicy, cluster: &Cluster) -> Option<Rank> {
        let (attempt, fs_attempt) = (&cluster.apps[&app].attempt, &self.attempts[&app]);
        let (id, used, demand, weight) =
            (SchedulableId::App(app), &attempt.used, &fs_attempt.demand, fs_attempt.weight);
        // Quirk: new asks are not seen until the next update of the shares, unless its usage changes first.
        attempt.scheduling_info.next_key(None).filter(|_| !demand.equals(used))?;
        let schedulable = Schedulable {
            id,
            used,
            demand,
            min: &Resource::ZERO,
            weight,
            tie_break: (fs_attempt.started, app.0 as usize),
        };
        Some(schedulable.rank(policy, &cluster.scale))
    }
}
