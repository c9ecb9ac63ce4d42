//! Fair's AM limit: the AMs of a leaf may use `maxAMShare` of the leaf's instantaneous fair share, which is zero
//! until an update has found the leaf active. Models `FSLeafQueue.canRunAppAM`.
//!
//! Unlike Capacity, Fair keeps no pending applications. The limit is checked each time that a node is offered to an
//! application without an AM, and even the first AM of a leaf must pass.
//!
//! Transcript: `tests/transcripts/fair/max_am_share.txt`.

use super::FairScheduler;
use super::fs_queue::FsQueue;
use crate::model::{Limit, Resource};
use crate::scheduler::{Cluster, QueueId, SchedulerApplication};

impl FairScheduler {
    /// `FSAppAttempt.isOverAMShareLimit`: only an application that waits for its AM is checked.
    pub(super) fn check_am_share_limit(&self, app: &SchedulerApplication, cluster: &Cluster) -> Result<(), Limit> {
        self.pending_am_resource(app).map_or(Ok(()), |need| self.can_run_app_am(app.queue, need, cluster))
    }

    pub(super) fn can_run_app_am(&self, leaf: QueueId, need: Resource, cluster: &Cluster) -> Result<(), Limit> {
        self.queues[leaf].can_run_app_am(need, self.available(cluster), cluster)
    }

    /// Quirk: `updateRootQueueMetrics` brings the available resources up to date only after the heartbeat.
    pub(super) fn available(&self, cluster: &Cluster) -> Resource {
        cluster.size() - self.allocated + self.just_placed
    }

    pub(super) fn is_waiting_for_am_container(&self, app: &SchedulerApplication) -> bool {
        app.am_resource.is_some() && self.attempts[&app.id].placed_am.is_none()
    }

    /// The size of the AM that the application asks for, until that AM has been placed.
    pub(super) fn pending_am_resource(&self, app: &SchedulerApplication) -> Option<Resource> {
        let demand = self.is_waiting_for_am_container(app).then_some(&app.attempt.scheduling_info)?;
        Some(demand.total(demand.next_key(None)?)?.size)
    }
}

impl FsQueue {
    /// `canRunAppAM`: the new AM must fit beside the others.
    fn can_run_app_am(&self, need: Resource, available: Resource, cluster: &Cluster) -> Result<(), Limit> {
        if !self.has_max_am_share() {
            return Ok(());
        }
        let used = self.am_resource_usage;
        let (base, limit) = self.max_am_resource(available, cluster);
        if (used + need).fits_in(limit) {
            return Ok(());
        }
        Err(Limit::MaxAmShare { queue: self.path.clone(), need, used, share: self.settings.max_am_share, base, limit })
    }

    /// `computeMaxAMResource`: what `maxAMShare` is a share of, and that share. For each type that the queue has no
    /// fair share of, what is `available` in the cluster stands in, as far as `maxResources` allows.
    pub(super) fn max_am_resource(&self, available: Resource, cluster: &Cluster) -> (Resource, Resource) {
        let reachable = available.componentwise_min(self.max_share(cluster));
        let base = self.fair_share.zip(reachable, |own, reachable| if own == 0 { reachable } else { own });
        (base, base.map(|amount| self.compute_max_am_resource(amount)))
    }

    /// A `maxAMShare` of -1 switches the limit off.
    pub(super) fn has_max_am_share(&self) -> bool {
        (self.settings.max_am_share + 1.0).abs() >= 0.0001
    }

    fn compute_max_am_resource(&self, amount: i64) -> i64 {
        (amount as f64 * f64::from(self.settings.max_am_share)).ceil() as i64
    }

    /// Whether [`Self::can_run_app_am`] fails by a type that the queue has a share of, and so fails whatever is
    /// available.
    pub fn exceeds_max_am_share(&self, need: Resource) -> bool {
        let mut types = self.fair_share.0.into_iter().zip((self.am_resource_usage + need).0);
        self.has_max_am_share() && types.any(|(share, total)| share != 0 && total > self.compute_max_am_resource(share))
    }
}
