//! Would a running ResourceManager take a change? The engine itself is asked.

use serde::Serialize;

use super::File;
use super::check::{read, validate};
use super::files::{self, ConfigFile};
use crate::config::{CAPACITY, Groups, Origin, Problem, Problems, Release, SchedulerSettings, Settings};
use crate::model::{QueueState, Refusal};
use crate::rm::{Call, ResourceManager};
use crate::scenario::Configuration;

#[derive(Debug, Default, Serialize)]
pub struct Refresh {
    /// Why `yarn rmadmin -refreshQueues` would refuse it, if it would.
    pub refusal: Option<RefreshRefusal>,
    /// The queues to stop, with a refresh of their own, before this one.
    pub stop_first: Vec<String>,
    /// Why it would be refused even after that.
    pub refusal_once_stopped: Option<RefreshRefusal>,
    /// The changed keys that take effect only when the ResourceManager starts.
    pub needs_restart: Vec<String>,
    pub warnings: Vec<Problem>,
}

/// The `new` files take the place of the `old` of their kind. Fails if Hadoop would not start on either.
pub fn check_refresh(old: &[File], new: &[File], release: Option<Release>) -> Result<Refresh, Problems> {
    let judged = |files: &[ConfigFile]| validate(files, release).map_err(|(errors, _)| errors);
    let old = read(old)?;
    let ((before, running), (after, wanted)) = (judged(&old)?, judged(&files::replace(old, &read(new)?)?)?);
    let matters = |key: &&str| {
        let is_read = running.relevant_keys.iter().chain(&wanted.relevant_keys).any(|relevant| relevant == key);
        !is_reread(key, &running) && is_read
    };
    let changed = before.properties.changes_to(&after.properties).into_iter().map(|(key, _)| key);
    let needs_restart = changed.filter(|key| !key.starts_with(CAPACITY)).filter(matters).map(str::to_owned).collect();
    let mut refresh = Refresh { needs_restart, warnings: wanted.warnings.clone(), ..Refresh::default() };
    if running.scheduler.name() != wanted.scheduler.name() {
        refresh.refusal = Some(RefreshRefusal::OtherScheduler(wanted.scheduler.name()));
        return Ok(refresh);
    }
    // Capacity reads the largest container again, so the new value is what the new queues are held against.
    let mut started = before.clone();
    for key in after.properties.keys().filter(|key| is_reread(key, &running)) {
        let amount = |configuration: &Configuration| configuration.get(key)?.trim().parse::<i64>().ok();
        if amount(&after) > amount(&before) {
            started.properties.set(key, after.get(key).unwrap_or_default(), Origin::default());
        }
    }
    refresh.refusal = shrinkage(&running, &wanted).or_else(|| refusal(&started, &[&after], &running));
    if refresh.refusal.is_some() {
        refresh.stop_first = to_stop(&running, &wanted);
        let mut stopped = started.clone();
        for path in &refresh.stop_first {
            stopped.properties.set(&format!("{CAPACITY}{path}.state"), "STOPPED", Origin::default());
        }
        let still = || shrinkage(&running, &wanted).or_else(|| refusal(&started, &[&stopped, &after], &running));
        refresh.refusal_once_stopped = (!refresh.stop_first.is_empty()).then(still).flatten();
    }
    Ok(refresh)
}

fn is_reread(key: &str, running: &Settings) -> bool {
    matches!(running.scheduler, SchedulerSettings::Capacity(_)) && key.starts_with("yarn.scheduler.maximum-allocation-")
}

fn shrinkage(running: &Settings, wanted: &Settings) -> Option<RefreshRefusal> {
    let shrinks = matches!(running.scheduler, SchedulerSettings::Capacity(_))
        && !running.resources.max.fits_in(wanted.resources.max);
    shrinks.then_some(RefreshRefusal::SmallerContainers)
}

/// Starts on one configuration, and refreshes to each of the others.
fn refusal(start: &Configuration, steps: &[&Configuration], settings: &Settings) -> Option<RefreshRefusal> {
    let mut manager = ResourceManager::default();
    let start = Call::Start(Box::new(start.start_call(&start.settings().ok()?, &Groups::default())));
    let refreshes = steps.iter().map(|step| {
        let (capacity_scheduler, fair_scheduler) = step.queue_files(&settings.scheduler);
        Call::RefreshQueues { capacity_scheduler, fair_scheduler }
    });
    std::iter::once(start).chain(refreshes).find_map(|call| {
        let answer = manager.call(&call);
        manager.drain_events();
        answer.err().map(|refusal| RefreshRefusal::Scheduler(refusal.why))
    })
}

/// The running queues that go away or get their first children, unless the change itself stops them.
fn to_stop(running: &Settings, wanted: &Settings) -> Vec<String> {
    let (SchedulerSettings::Capacity(old), SchedulerSettings::Capacity(new)) = (&running.scheduler, &wanted.scheduler)
    else {
        return Vec::new();
    };
    let open = old.queues.iter().filter(|queue| queue.state != QueueState::Stopped);
    let in_the_way = open.filter(|queue| match new.queue(&queue.path) {
        None => !new.stopped_paths.contains(&*queue.path),
        Some(kept) => queue.leaf.is_some() && kept.leaf.is_none() && kept.state != QueueState::Stopped,
    });
    in_the_way.map(|queue| queue.path.to_string()).collect()
}

/// Why a refresh would fail.
#[derive(Clone, Debug, PartialEq)]
pub enum RefreshRefusal {
    OtherScheduler(&'static str),
    SmallerContainers,
    Scheduler(Refusal),
}
