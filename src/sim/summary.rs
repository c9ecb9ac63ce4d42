//! Whether a run is over, and what came of it. This module models nothing in Hadoop.

use std::sync::Arc;

use serde::Serialize;

use super::World;
use crate::config::SchedulerSettings;
use crate::model::{Millis, NodeState, Refusal, RefusalKind, RefusalMessage, Text};

/// How many heartbeat intervals must pass without news before a run counts as stalled.
const QUIET_HEARTBEATS: Millis = 30;

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Stop {
    /// Every application has ended, and every action has been taken.
    Ended,
    /// Some applications are left, but nothing can change any more.
    Stalled,
    /// The given time was reached.
    Time,
}

/// How things stand. It serializes to what `run --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The virtual time.
    pub time_ms: u64,
    /// Why the run stopped.
    pub stopped: Stop,
    /// How many containers were ever allocated.
    pub containers: u64,
    /// The applications that have been submitted, in that order.
    pub apps: Vec<AppSummary>,
    /// Submissions, requests and actions that were turned down.
    pub refusals: Vec<RefusedAction>,
}

/// How one application stands.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "YarnApp"))]
#[non_exhaustive]
pub struct AppSummary {
    /// The application's name in the scenario.
    pub name: Text,
    /// Its id on the cluster that it was imported from.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub id: Option<String>,
    /// Hadoop's state. An application that the ResourceManager has no record of is `REFUSED`, or `FORGOTTEN` if a
    /// restart lost the record.
    pub state: &'static str,
    /// Hadoop's final status.
    pub status: &'static str,
    /// The queue that the application is in, or ended in.
    pub queue: Text,
    /// How many of its tasks are running.
    pub running: u32,
    /// How many tasks its master is waiting to run.
    pub waiting: u32,
    /// Of a Spark application.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub executors: Option<ExecutorSummary>,
    /// How many of its containers were preempted.
    pub preempted: u32,
    /// The work lost with the preempted containers: their megabytes, times the seconds since each was allocated.
    pub lost_mb_seconds: u64,
    /// The same for their vcores.
    pub lost_vcore_seconds: u64,
    /// When the application was submitted.
    pub submitted_ms: u64,
    /// When the application's first AM registered.
    pub started_ms: Option<u64>,
    /// When the application ended.
    pub ended_ms: Option<u64>,
    /// Why the application was refused, failed or was killed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub diagnostics: Option<Text>,
}

/// How many executors a Spark application has.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "YarnExecutors"))]
#[non_exhaustive]
pub struct ExecutorSummary {
    /// Those that its master has been given.
    pub running: u32,
    /// Those that it aims for, the running ones included.
    pub wanted: u32,
}

/// Something that was turned down.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct RefusedAction {
    /// When.
    pub time_ms: u64,
    /// The action's name in a scenario; `submit` for a submission, `allocate` for a master's request.
    pub action: &'static str,
    /// The application concerned, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub app: Option<Text>,
    /// Why.
    pub text: Text,
    #[serde(skip)]
    pub(crate) kind: RefusalKind,
    /// What Hadoop throws, where that is modelled.
    #[serde(skip)]
    pub(crate) exception: Option<Arc<RefusalMessage>>,
}

impl RefusedAction {
    pub(crate) fn refusal(&self) -> Refusal {
        self.kind.clone().because(self.text.clone())
    }
}

impl World {
    pub fn ended_jobs(&self) -> usize {
        self.jobs.len() - self.open_jobs
    }

    pub fn has_ended(&self) -> bool {
        self.open_jobs == 0 && self.actions.is_empty() && self.is_between_calls() && self.next_time() > self.now
    }

    /// Whether nothing has happened for a while, and nothing is going to.
    pub fn has_stalled(&self) -> bool {
        self.now > self.quiet_after(self.plan.settings.node_heartbeat)
            && self.stalls_after().is_some_and(|time| self.now > time)
    }

    fn quiet_after(&self, interval: Millis) -> Millis {
        self.last_change + QUIET_HEARTBEATS * interval + self.plan.settings.scheduling_wait
    }

    /// From when the run counts as stalled, unless something is still expected.
    pub(super) fn stalls_after(&self) -> Option<Millis> {
        let rm = &self.rm;
        let heartbeat = self.plan.settings.node_heartbeat;
        let expects_nothing = self.actions.is_empty()
            && self.submitted.len() + self.dependencies.held_jobs() == self.jobs.len()
            && self.nodes.iter().all(|node| node.next_end().is_none())
            && rm.apps.values().all(|app| app.processor_requests.is_empty() || app.state.has_ended())
            && rm.reservation_system.next_change(self.now).is_none()
            && !self.may_give_up_on_anything();
        if !expects_nothing {
            return None;
        }
        let longest_pause = self.ams.values().filter(|it| it.is_at_rest()).map(|am| am.heartbeat_interval()).max();
        let quiet = self.quiet_after(longest_pause.unwrap_or(0).max(heartbeat));
        let preempts = self.last_change.saturating_add(rm.settings.scheduler.preemption_delay());
        // Fair serves a new request only after its next update of the shares.
        let updates = match &self.plan.settings.scheduler {
            SchedulerSettings::Fair(fair) => self.last_change.saturating_add(fair.update_interval),
            _ => 0,
        };
        // A request that is counting off a delay is offered a node again within one interval.
        let is_offered = updates.max(rm.kernel.last_delay).saturating_add(2 * heartbeat);
        let waits_for_locality = rm.scheduler.deadlines().max().unwrap_or(0).saturating_add(2 * heartbeat);
        Some(quiet.max(preempts).max(is_offered).max(waits_for_locality))
    }

    /// Whether a monitor watches something that is still at work, has fallen silent, or calls too seldom.
    fn may_give_up_on_anything(&self) -> bool {
        let rm = &self.rm;
        let nodes_call_in_time = self.plan.settings.node_heartbeat <= rm.nm_liveliness_monitor.expire_interval;
        let is_node_safe = |node| nodes_call_in_time && self.nodes.get(node).is_some_and(|it| it.is_reachable());
        let is_am_safe = |attempt| {
            let am = self.ams.get(&attempt).filter(|am| am.is_connected(&self.nodes));
            am.is_some_and(|am| am.is_at_rest() && am.heartbeat_interval() <= rm.am_liveliness_monitor.expire_interval)
        };
        !rm.nm_liveliness_monitor.deadlines().all(|(node, _)| is_node_safe(node))
            || !rm.am_liveliness_monitor.deadlines().all(|(attempt, _)| is_am_safe(attempt))
            || rm
                .app_lifetime_monitor
                .deadlines()
                .any(|(app, _)| rm.apps.get(&app).is_some_and(|it| !it.state.is_ending()))
            || rm
                .nodes
                .values()
                .any(|node| node.state == NodeState::Decommissioning && node.decommissioning_timeout >= 0)
            || rm.am_finishing_monitor.deadlines().next().is_some()
            || rm.scheduler.cluster.allocation_expirer.deadlines().next().is_some()
    }

    pub fn containers_allocated(&self) -> u64 {
        self.rm.scheduler.cluster.allocations
    }

    pub fn summary(&self, stopped: Stop) -> Summary {
        let apps = self.submitted.iter().map(|&id| &self.jobs[id]).filter_map(|job| {
            let job_status = self.job_status(job)?;
            let am = self.am_of(job);
            Some(AppSummary {
                name: job.name.clone(),
                id: job.plan.spec.id.clone(),
                state: job_status.state_name(),
                status: job_status.status.into(),
                queue: job_status.queue,
                running: am.map_or(0, |am| am.running_tasks()),
                waiting: am.map_or(0, |am| am.waiting_tasks()),
                executors: job.plan.executors.map(|plan| {
                    let at_rest = (0, if job.has_ended() { 0 } else { plan.initial });
                    let (running, wanted) = am.and_then(|am| am.executors()).unwrap_or(at_rest);
                    ExecutorSummary { running: running as u32, wanted }
                }),
                preempted: job.preempted.containers,
                lost_mb_seconds: job.preempted.work.memory().unsigned_abs() / 1000,
                lost_vcore_seconds: job.preempted.work.vcores().unsigned_abs() / 1000,
                submitted_ms: job.due,
                started_ms: job.started,
                ended_ms: job_status.ended,
                diagnostics: job_status.diagnostics,
            })
        });
        let containers = self.containers_allocated();
        let refusals = self.refusals.clone();
        Summary { time_ms: self.now, stopped, containers, apps: apps.collect(), refusals }
    }
}
