//! Which applications have been short of a share for long enough to have containers preempted for them. Models
//! `FSLeafQueue.updateStarvedApps`.
//!
//! Transcripts: `tests/transcripts/fair/fair_share_preemption.txt` and `min_share_preemption.txt`.

use std::cmp::Ordering;

use super::{FairScheduler, FsAppAttempt};
use crate::config::PreemptionTimeouts;
use crate::kernel::IdlePeriod;
use crate::model::{AppId, ByApp, Millis, Resource};
use crate::scheduler::{Cluster, QueueId};

/// What an attempt lacks. Quirk: `updateStarvedApps` updates the figures only of the attempts that it looks at, so old
/// figures can linger.
#[derive(Clone, Debug, Default)]
pub struct Starvation {
    pub of_fair_share: Resource,
    pub of_min_share: Resource,
    last_time_at_fair_share: Millis,
    /// After containers were chosen for the attempt, it is left alone until this time, so that the containers can
    /// arrive.
    pub next_starvation_check: Millis,
    is_queued: bool,
}

impl Starvation {
    pub fn since(started: Millis) -> Self {
        Self { last_time_at_fair_share: started, ..Self::default() }
    }

    pub fn total(&self) -> Resource {
        self.of_fair_share + self.of_min_share
    }
}

/// Quirk: `StarvationComparator` puts the least starved application first.
fn by_starvation(attempts: &ByApp<FsAppAttempt>) -> impl Fn(&AppId, &AppId) -> Ordering {
    let starvation = |app: &AppId| attempts.get(app).map_or(Resource::ZERO, |fs_attempt| fs_attempt.starvation.total());
    move |a, b| if starvation(a).fits_in(starvation(b)) { Ordering::Less } else { Ordering::Greater }
}

fn has_waited(since: Millis, timeout: Option<Millis>, now: Millis) -> bool {
    timeout.is_some_and(|timeout| now - since >= timeout)
}

impl FairScheduler {
    /// `shouldAttemptPreemption`: starved applications are looked for only while the cluster is above
    /// `cluster-utilization-threshold`.
    pub(super) fn update_starved_apps(&mut self, cluster: &Cluster, now: Millis) {
        let Some(settings) = &self.settings.preemption else { return };
        let is_busy =
            |kind: usize| self.allocated.0[kind] as f32 / cluster.size().0[kind] as f32 > settings.utilization;
        if is_busy(0) || is_busy(1) {
            for index in 0..self.queues.leaves.len() {
                self.update_starved_apps_in(self.queues.leaves[index], cluster, now);
            }
        }
    }

    pub(super) fn next_starved(&mut self) -> Option<AppId> {
        loop {
            let app = self.starved_apps.pop(by_starvation(&self.attempts))?;
            if self
                .attempts
                .get_mut(&app)
                .is_some_and(|fs_attempt| std::mem::take(&mut fs_attempt.starvation.is_queued))
            {
                return Some(app);
            }
        }
    }

    /// `updatePreemptionVariables`: a queue's own settings, with the gaps filled from its ancestors.
    pub(super) fn preemption_timeouts(&self, queue: QueueId) -> PreemptionTimeouts {
        let each = self.queues.upwards(queue).map(|id| self.queues[id].settings.preemption_timeouts);
        each.chain([self.settings.default_preemption_timeouts])
            .fold(PreemptionTimeouts::default(), PreemptionTimeouts::or)
    }

    /// When a wait for a share, or for containers that were chosen, will next be over.
    pub fn next_starvation(&self, idle: &IdlePeriod) -> Millis {
        let over = |since: Millis, timeout: Option<Millis>| {
            timeout.filter(|_| !idle.renews(since)).map_or(Millis::MAX, |timeout| since.saturating_add(timeout))
        };
        let leaves = self.queues.leaves.iter().filter(|_| self.settings.preemption.is_some());
        idle.first_deadline(leaves.flat_map(|&leaf| {
            let queue = &self.queues[leaf];
            let timeouts = self.preemption_timeouts(leaf);
            let starvations = queue.runnable_apps.iter().map(|app| &self.attempts[app].starvation);
            starvations
                .flat_map(move |starvation| {
                    [
                        starvation.next_starvation_check,
                        over(starvation.last_time_at_fair_share, timeouts.fair_share_timeout),
                    ]
                })
                .chain([over(queue.last_time_at_min_share, timeouts.min_share_timeout)])
        }))
    }

    /// Brings the time stamps to where they would be after `length` more idle time.
    pub fn advance_starvation(&mut self, idle: &IdlePeriod, length: Millis) {
        for fs_attempt in self.attempts.values_mut() {
            idle.advance(&mut fs_attempt.starvation.last_time_at_fair_share, length);
        }
        for leaf in self.queues.leaves.clone() {
            idle.advance(&mut self.queues[leaf].last_time_at_min_share, length);
        }
    }

    /// `updateStarvedApps`: first finds the applications that lack their own fair share. What the leaf still lacks of
    /// its minimum share is then spread over its applications, in the policy's order.
    fn update_starved_apps_in(&mut self, leaf: QueueId, cluster: &Cluster, now: Millis) {
        let timeouts = self.preemption_timeouts(leaf);
        let ranks =
            self.sort_schedulables(leaf, cluster, |fs_attempt| now >= fs_attempt.starvation.next_starvation_check);
        let apps: Vec<_> = ranks.iter().filter_map(|rank| rank.id.app()).collect();
        let mut claimed = Resource::ZERO;
        // Quirk: `updateStarvedAppsFairshare` stops at the first application that is not starved.
        for &app in &apps {
            let lack = self.fair_share_starvation(app, &timeouts, cluster, now);
            self.attempt_mut(app).starvation.of_fair_share = lack;
            if lack == Resource::ZERO {
                break;
            }
            claimed += lack;
            self.add_starved_app(app);
        }
        let mut unclaimed = self.min_share_starvation(leaf, &timeouts, now).subtract_non_negative(claimed);
        let scale = self.queues[leaf].scale(cluster);
        for app in apps {
            let fs_attempt = self.attempt_mut(app);
            if unclaimed == Resource::ZERO {
                fs_attempt.starvation.of_min_share = Resource::ZERO;
                continue;
            }
            let wanted = (fs_attempt.demand - cluster.apps[&app].attempt.used)
                .subtract_non_negative(fs_attempt.starvation.of_fair_share);
            if scale.less_than(unclaimed, wanted) {
                // Quirk: `updateStarvedAppsMinshare` credits an application that wants more than the queue lacks with the difference,
                // and not with the lack.
                fs_attempt.starvation.of_min_share = wanted.subtract_non_negative(unclaimed);
                unclaimed = Resource::ZERO;
            } else {
                fs_attempt.starvation.of_min_share = wanted;
                unclaimed = unclaimed.subtract_non_negative(wanted);
            }
            self.add_starved_app(app);
        }
    }

    /// `fairShareStarvation`: how far the application is below `fairSharePreemptionThreshold` of its fair share, once
    /// it has been below for `fairSharePreemptionTimeout`.
    fn fair_share_starvation(
        &mut self,
        id: AppId,
        timeouts: &PreemptionTimeouts,
        cluster: &Cluster,
        now: Millis,
    ) -> Resource {
        let app = &cluster.apps[&id];
        let fs_attempt = &self.attempts[&id];
        let due = fs_attempt.fair_share.multiply(timeouts.fair_share_part()).componentwise_min(fs_attempt.demand);
        if !self.queues[app.queue].is_usage_below_share(app.attempt.used, due, cluster) {
            self.attempt_mut(id).starvation.last_time_at_fair_share = now;
        } else if has_waited(fs_attempt.starvation.last_time_at_fair_share, timeouts.fair_share_timeout, now) {
            return due.subtract_non_negative(app.attempt.used);
        }
        Resource::ZERO
    }

    /// `minShareStarvation`: how far the leaf is below `minResources` or its demand, once it has been below for
    /// `minSharePreemptionTimeout`.
    fn min_share_starvation(&mut self, leaf: QueueId, timeouts: &PreemptionTimeouts, now: Millis) -> Resource {
        let queue = &mut self.queues[leaf];
        let lack = queue.settings.min.componentwise_min(queue.demand).subtract_non_negative(queue.used);
        if lack == Resource::ZERO {
            queue.last_time_at_min_share = now;
        }
        if has_waited(queue.last_time_at_min_share, timeouts.min_share_timeout, now) { lack } else { Resource::ZERO }
    }

    fn add_starved_app(&mut self, app: AppId) {
        if !std::mem::replace(&mut self.attempt_mut(app).starvation.is_queued, true) {
            self.starved_apps.push(app, by_starvation(&self.attempts));
        }
    }
}
