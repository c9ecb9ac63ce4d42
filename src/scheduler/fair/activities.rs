//! What a watcher is told of a heartbeat's search: each order, and each check that passes. Hadoop's Fair scheduler has
//! no such record. Nothing here changes a run.

use super::FairScheduler;
use super::policies::{Rank, SchedulableId};
use crate::config::{FairPolicy, UNLIMITED};
use crate::kernel::Kernel;
use crate::model::{Candidate, Check, NodeId, Order, OrderRule, ResourceCalculator, Schedulable, Standing};
use crate::scheduler::cluster::ContainerAllocation;
use crate::scheduler::{Cluster, QueueId, SchedulerApplication};

impl FairScheduler {
    pub(super) fn record_order(&self, id: QueueId, node: NodeId, cluster: &Cluster, kernel: &mut Kernel) {
        kernel.sorted(node, || {
            let queue = &self.queues[id];
            let rule = match queue.policy {
                FairPolicy::Fair => OrderRule::FairShare,
                FairPolicy::Drf => OrderRule::DominantShare,
                FairPolicy::Fifo => OrderRule::Submission,
            };
            let ranks = self.sort_schedulables(id, cluster, |_| true);
            Order::new(&queue.path, rule, ranks.iter().filter_map(|rank| self.candidate(rank, cluster)))
        });
    }

    /// `None` for a queue that wants nothing.
    fn candidate(&self, rank: &Rank, cluster: &Cluster) -> Option<Candidate> {
        let (who, used, weight, fair_share, lacks_min_share) = match rank.id {
            SchedulableId::Queue(id) => {
                let queue = Some(&self.queues[id]).filter(|queue| queue.num_runnable_apps > 0 && queue.wants_more())?;
                let min_share = rank.is_needy().then_some(queue.settings.min);
                (Schedulable::Queue(queue.path.clone()), queue.used, queue.settings.weight, queue.fair_share, min_share)
            }
            SchedulableId::App(app) => {
                let attempt = &self.attempts[&app];
                (Schedulable::App(app), cluster.apps[&app].attempt.used, attempt.weight, attempt.fair_share, None)
            }
        };
        let dominant_share = ResourceCalculator::Dominant.ratio(used, cluster.size());
        Some(Candidate { who, used, standing: Standing::Fair { weight, fair_share, lacks_min_share, dominant_share } })
    }

    /// For an application that has passed `isOverAMShareLimit`.
    pub(super) fn record_am_share(
        &self,
        app: &SchedulerApplication,
        node: NodeId,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        let queue = &self.queues[app.queue];
        if kernel.is_watched()
            && queue.has_max_am_share()
            && let Some(need) = self.pending_am_resource(app)
        {
            let (_, limit) = queue.max_am_resource(self.available(cluster), cluster);
            kernel.checked(Some(node), Some(app.id), || Check::AmLimit { need, used: queue.am_resource_usage, limit });
        }
    }

    /// The checks that a request has passed on its way to a container or a reservation.
    pub(super) fn record_placement(&self, placement: &ContainerAllocation, cluster: &Cluster, kernel: &mut Kernel) {
        if !kernel.is_watched() {
            return;
        }
        let ContainerAllocation { app, node, size: need, .. } = *placement;
        for queue in self.queues.upwards(cluster.apps[&app].queue).map(|id| &self.queues[id]) {
            let max = queue.max_share(cluster);
            if max != UNLIMITED {
                let check = || Check::MaxResources { queue: queue.path.clone(), used: queue.used, need, max };
                kernel.checked(Some(node), Some(app), check);
            }
        }
        cluster.record_locality_and_room(placement, need.fits_in(cluster.nodes[&node].free()), kernel);
    }
}
