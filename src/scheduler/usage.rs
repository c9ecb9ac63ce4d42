//! Adding up what an application uses. Models `RMAppAttemptMetrics`, and
//! `SchedulerApplicationAttempt.getRunningAggregateAppResourceUsage`.

use super::{RmContainer, SchedulerApplication};
use crate::model::{AppUsage, ExitStatus, Millis, Resource, RmContainerEvent};

/// For how long Hadoop reuses a sum over the live containers.
const CACHE_TIME: Millis = 3000;

#[derive(Clone, Copy, Debug, Default)]
pub struct UsageMeter {
    /// The containers that have ended.
    pub ended: AppUsage,
    /// The latest sum over the live containers, with its time.
    pub(super) cached: Option<(Millis, Resource)>,
}

fn resource_seconds(container: &RmContainer, now: Millis) -> Resource {
    container.size.times((now - container.created) as i64).map(|amount| amount / 1000)
}

impl UsageMeter {
    /// `RMContainerImpl.FinishedTransition.updateAttemptMetrics`.
    pub(super) fn container_ended(&mut self, container: &RmContainer, cause: &RmContainerEvent, now: Millis) {
        let seconds = resource_seconds(container, now);
        self.cached = None;
        self.ended.has_had_container = true;
        self.ended.resource_seconds += seconds;
        if let RmContainerEvent::Kill(ExitStatus::PREEMPTED) = cause {
            self.ended.preempted_resource_seconds += seconds;
            self.ended.preempted_resources += container.size;
            self.ended.preempted_ams += u32::from(container.is_am);
            self.ended.preempted_others += u32::from(!container.is_am);
        }
    }
}

impl SchedulerApplication {
    /// `getAggregateAppResourceUsage`: the containers that have ended, and the live ones so far.
    pub fn usage(&self, now: Millis) -> AppUsage {
        let ended = self.meter.ended;
        let has_had_container = ended.has_had_container || !self.attempt.live.is_empty();
        AppUsage { resource_seconds: ended.resource_seconds + self.live_usage(now).1, has_had_container, ..ended }
    }

    /// The same, where Hadoop reads it and so fills its cache.
    pub fn read_usage(&mut self, now: Millis) -> AppUsage {
        self.meter.cached = Some(self.live_usage(now));
        self.usage(now)
    }

    fn live_usage(&self, now: Millis) -> (Millis, Resource) {
        let sum = || self.attempt.live.values().map(|container| resource_seconds(container, now)).sum();
        self.meter.cached.filter(|&(time, _)| now - time <= CACHE_TIME).unwrap_or_else(|| (now, sum()))
    }
}
