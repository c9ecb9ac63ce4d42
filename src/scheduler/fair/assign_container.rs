//! A heartbeat's way down the tree, to the first application that takes or reserves the node. Models
//! `FairScheduler.attemptScheduling`, and `assignContainer` of `FSParentQueue` and `FSLeafQueue`.
//!
//! Transcript: `tests/transcripts/fair/assign_multiple.txt`.

use super::FairScheduler;
use super::fs_app_attempt::Assignment;
use super::policies::{Rank, SchedulableId};
use super::queue_manager::ROOT;
use crate::config::PerHeartbeat;
use crate::kernel::Kernel;
use crate::model::{Decision, LastRound, NodeId, Resource, SchedulingStep};
use crate::scheduler::{Cluster, QueueId};

impl FairScheduler {
    /// `attemptScheduling`: places containers one by one, starting from the root each time.
    ///
    /// As in `shouldContinueAssigning`, a heartbeat places one container unless `assignmultiple` is on. It then places
    /// up to `max.assign`, or with `dynamic.max.assign` goes on until it has used over half of what was free.
    pub(super) fn attempt_scheduling(&mut self, node: NodeId, cluster: &mut Cluster, kernel: &mut Kernel) {
        let free = cluster.nodes[&node].free();
        let placed_before = self.just_placed;
        for placed in 1.. {
            self.update_order_caches(cluster, kernel.is_watched());
            if !kernel.is_watched() && !self.is_worth_offering(&cluster.nodes[&node]) {
                return;
            }
            if self.queues[ROOT].wants_more() {
                kernel
                    .scheduled(node, || SchedulingStep::Offered { free: cluster.nodes[&node].free(), is_lent: false });
            }
            let assignment = self.assign_container(ROOT, node, cluster, kernel);
            if assignment == Assignment::Nothing && placed == 1 && kernel.is_watched() {
                self.report_non_runnable(cluster, kernel);
            }
            let has_used_half = || !(self.just_placed - placed_before).fits_in(free.multiply(0.5));
            let why = match (assignment, self.settings.per_heartbeat) {
                (Assignment::Nothing, _) if placed == 1 => return,
                (Assignment::Nothing, _) => LastRound::NobodyTakes,
                (Assignment::Reserved, _) => LastRound::Reserved,
                (Assignment::Allocated, PerHeartbeat::AtMost(most)) if placed >= most => LastRound::MaxAssign(most),
                (Assignment::Allocated, PerHeartbeat::HalfOfFree) if has_used_half() => LastRound::HalfOfFree,
                (Assignment::Allocated, _) => continue,
            };
            return kernel.stopped(node, why);
        }
    }

    /// `FSQueue.assignContainer`: a queue within its `maxResources` offers the node to its children, or to its
    /// applications, in the order of its policy.
    fn assign_container(
        &mut self,
        id: QueueId,
        node: NodeId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Assignment {
        // `assignContainerPreCheck`.
        if let Err(limit) = self.queues[id].fits_in_max_share(Resource::ZERO, cluster) {
            kernel.blocked(Some(node), None, limit);
            return Assignment::Nothing;
        }
        self.record_order(id, node, cluster, kernel);
        if self.has_usable_order_cache(id, kernel) {
            return self.assign_in_cached_order(id, node, cluster, kernel);
        }
        let order = self.sort_schedulables(id, cluster, |_| true);
        self.assign_in_order(id, &order, node, cluster, kernel)
    }

    /// Offers the node to each schedulable of a queue in turn, until one of them allocates or reserves.
    pub(super) fn assign_in_order(
        &mut self,
        id: QueueId,
        order: &[Rank],
        node: NodeId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Assignment {
        let mut first = true;
        for rank in order {
            if let SchedulableId::Queue(child) = rank.id {
                let child = &self.queues[child];
                if child.num_runnable_apps == 0 {
                    continue;
                }
                if child.wants_more() {
                    kernel.decided(|| {
                        let used_share = self.queues[id].scale(cluster).divide(child.used, child.fair_share);
                        let used_share = if used_share.is_finite() { used_share } else { 0.0 };
                        Decision::QueueTried { node, queue: child.path.clone(), used_share, first }
                    });
                    first = false;
                }
            }
            let assignment = self.assign_to_schedulable(rank.id, node, cluster, kernel);
            if assignment != Assignment::Nothing {
                return assignment;
            }
        }
        Assignment::Nothing
    }

    /// `Schedulable.assignContainer`.
    pub(super) fn assign_to_schedulable(
        &mut self,
        id: SchedulableId,
        node: NodeId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Assignment {
        match id {
            SchedulableId::Queue(queue) => self.assign_container(queue, node, cluster, kernel),
            SchedulableId::App(app) => self.assign_container_to_app(app, node, cluster, kernel),
        }
    }
}
