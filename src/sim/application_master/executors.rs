//! A Spark job. This module models nothing in Hadoop, but follows Spark's rules: tasks run in
//! the slots of executors, the number of executors asked for grows by 1, 2, 4, ... each second that tasks wait, and
//! idle executors are given back.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::am_rm_client::{AmRmClient, ContainerRequest};
use super::work::{MAX_TASK_FAILURES, Process, Progress, Use};
use super::{AmContext, AmNote};
use crate::model::{Container, ContainerId, ExitStatus, Millis, SchedulerRequestKey};
use crate::scenario::{Duration, ExecutorPlan, JobPlan, StagePlan};

/// `spark.dynamicAllocation.schedulerBacklogTimeout`.
const BACKLOG_TIMEOUT: Millis = 1000;
const NEVER: Millis = Millis::MAX;

#[derive(Clone, Debug)]
pub struct Executors {
    job: Arc<JobPlan>,
    plan: ExecutorPlan,
    pub progress: Progress,
    /// When the current stage began; `None` before the first.
    stage_began: Option<Millis>,
    executors: BTreeMap<ContainerId, Executor>,
    target: u32,
    /// By how many the target will grow next, and when.
    ramp: Option<(u32, Millis)>,
    /// How many executors have been asked for, and not yet received.
    requested: u32,
    /// How many executors have been killed for their memory.
    failures: u32,
    /// For each of those that has not been replaced, how often its tasks have failed.
    failed_tasks: Vec<u32>,
    /// A shortcut: before this time `advance` has nothing to do, unless an executor comes or goes.
    settled_until: Millis,
}

#[derive(Clone, Debug)]
struct Executor {
    /// When each of the executor's tasks ends.
    tasks: Vec<Millis>,
    /// When the executor came, or last finished a task.
    free_since: Millis,
    /// How often the tasks that it took over had failed before.
    task_failures: u32,
}

impl Executors {
    pub fn new(job: Arc<JobPlan>, plan: ExecutorPlan, progress: Progress) -> Self {
        Self {
            job,
            plan,
            progress,
            stage_began: None,
            executors: BTreeMap::new(),
            target: plan.initial,
            ramp: None,
            requested: 0,
            failures: 0,
            failed_tasks: Vec::new(),
            settled_until: 0,
        }
    }

    fn stage(&self) -> Option<&StagePlan> {
        self.job.stages.get(self.progress.stage)
    }

    fn slots_per_executor(&self) -> u32 {
        self.stage().map_or(1, |stage| self.plan.cores / stage.spec.vcores)
    }

    fn request(&self) -> ContainerRequest<'static> {
        ContainerRequest {
            key: SchedulerRequestKey::new(1, 0),
            size: self.plan.size,
            hosts: &[],
            strict: false,
            label: None,
        }
    }

    pub fn running(&self) -> u32 {
        self.executors.values().map(|executor| executor.tasks.len() as u32).sum()
    }

    pub fn waiting(&self) -> u32 {
        self.stage().map_or(0, |stage| stage.spec.count - self.progress.done - self.running())
    }

    pub fn count_and_target(&self) -> (usize, u32) {
        (self.executors.len(), self.target)
    }

    pub fn timers(&self) -> impl Iterator<Item = Millis> {
        let each = self.executors.values().flat_map(|executor| {
            let idles = executor.tasks.is_empty().then(|| executor.free_since.saturating_add(self.plan.idle_timeout));
            executor.tasks.iter().copied().chain(idles)
        });
        each.chain(self.ramp.map(|(_, due)| due))
    }

    pub fn has_timers(&self) -> bool {
        let may_shrink = self.executors.len() > self.plan.min as usize;
        let is_timed = |executor: &Executor| {
            executor.tasks.iter().any(|&end| end != NEVER) || (may_shrink && executor.tasks.is_empty())
        };
        self.executors.values().any(is_timed)
    }

    pub fn is_settled(&self, now: Millis) -> bool {
        now < self.settled_until
    }

    pub fn advance(&mut self, asks: &mut AmRmClient, context: &mut AmContext) -> bool {
        if self.is_settled(context.now) {
            return false;
        }
        self.run_tasks(context);
        if self.stage().is_none() {
            return true;
        }
        self.retarget(context);
        self.release_idle(asks, context);
        let missing = self.target.saturating_sub(self.executors.len() as u32);
        if missing > self.requested {
            context.note(AmNote::RequestsAdded { count: missing - self.requested, size: self.plan.size });
            asks.add_container_request(&self.request(), missing - self.requested);
        } else {
            asks.remove_container_request(&self.request(), self.requested - missing);
        }
        self.requested = missing;
        // A ramp that has reached its goal is dropped only by the next call.
        if self.ramp.is_none() {
            self.settled_until = self.timers().filter(|&time| time > context.now).min().unwrap_or(NEVER);
        }
        false
    }

    /// Catches up to now. A slot that came free between two heartbeats took its next task at once.
    fn run_tasks(&mut self, context: &mut AmContext) {
        let mut time = context.now;
        while let Some(count) = self.stage().map(|stage| stage.spec.count) {
            if self.stage_began.is_none() {
                self.stage_began = Some(time);
                context.note(AmNote::StageStarted(self.progress.stage));
            }
            self.fill_slots();
            if self.progress.done >= count {
                self.progress = Progress { stage: self.progress.stage + 1, done: 0 };
                self.stage_began = None;
                continue;
            }
            let ends = self.executors.values().flat_map(|executor| &executor.tasks);
            let Some(&next) = ends.min().filter(|&&end| end <= context.now) else { return };
            time = next;
            for executor in self.executors.values_mut().filter(|executor| executor.tasks.contains(&time)) {
                let before = executor.tasks.len();
                executor.tasks.retain(|&end| end != time);
                executor.free_since = time;
                self.progress.done += (before - executor.tasks.len()) as u32;
            }
            *context.last_change = context.now;
        }
    }

    fn fill_slots(&mut self) {
        let (Some(stage), Some(began)) = (self.stage(), self.stage_began) else { return };
        let Duration(duration) = stage.spec.duration;
        let slots = self.slots_per_executor();
        let mut waiting = self.waiting();
        for executor in self.executors.values_mut() {
            let started = waiting.min(slots - executor.tasks.len() as u32);
            let end = duration.map_or(NEVER, |millis| executor.free_since.max(began) + millis);
            executor.tasks.extend(std::iter::repeat_n(end, started as usize));
            waiting -= started;
        }
    }

    fn retarget(&mut self, context: &mut AmContext) {
        let tasks = self.running() + self.waiting();
        let needed = tasks.div_ceil(self.slots_per_executor()).clamp(self.plan.min, self.plan.max);
        let mut target = self.target.min(needed);
        self.ramp = match self.ramp {
            _ if self.waiting() == 0 || target == needed => None,
            None => Some((1, context.now + BACKLOG_TIMEOUT)),
            // The driver has a timer of its own, which has gone on between the master's heartbeats.
            Some((mut step, mut due)) => {
                while context.now >= due && target < needed {
                    target = target.max(self.executors.len() as u32).saturating_add(step).min(needed);
                    (step, due) = (step.saturating_mul(2), due + BACKLOG_TIMEOUT);
                }
                Some((step, due))
            }
        };
        if self.target != target {
            self.target = target;
            context.note(AmNote::ExecutorTarget { target, tasks });
        }
    }

    fn release_idle(&mut self, asks: &mut AmRmClient, context: &mut AmContext) {
        let spare = self.executors.len().saturating_sub(self.target as usize);
        let is_idle = |executor: &Executor| {
            executor.tasks.is_empty() && context.now - executor.free_since >= self.plan.idle_timeout
        };
        let idle: Vec<_> =
            self.executors.iter().filter(|(_, executor)| is_idle(executor)).map(|(&id, _)| id).take(spare).collect();
        for id in idle {
            context.note(AmNote::ExecutorIdle(id));
            self.executors.remove(&id);
            asks.release_assigned_container(id);
        }
    }

    pub fn take(&mut self, container: Container, asks: &mut AmRmClient, context: &mut AmContext) -> Use {
        if self.executors.len() >= self.target as usize {
            return Use::Surplus;
        }
        if self.requested > 0 {
            self.requested -= 1;
            context.note(AmNote::RequestSatisfied { container: container.id, removed: asks.removes_satisfied });
            asks.remove_container_request(&self.request(), asks.removes_satisfied.into());
        }
        // The tasks that other executors have taken up since the last heartbeat must not be handed to this executor.
        self.run_tasks(context);
        self.settled_until = 0;
        let task_failures = self.failed_tasks.pop().unwrap_or(0);
        self.executors.insert(container.id, Executor { tasks: Vec::new(), free_since: context.now, task_failures });
        Use::Run(Process { duration: Duration(None), uses: self.plan.uses })
    }

    /// The executor's tasks go back to waiting.
    pub fn container_ended(&mut self, container: ContainerId, exit: ExitStatus) {
        self.settled_until = 0;
        if let Some(executor) = self.executors.remove(&container).filter(|_| exit.is_for_memory()) {
            self.failures += 1;
            self.failed_tasks.push(executor.task_failures + 1);
        }
    }

    /// By `spark.executor.maxNumFailures`, or by the failures of one task.
    pub fn has_failed(&self) -> bool {
        self.failures >= (2 * self.plan.max).max(3) || self.failed_tasks.last() >= Some(&MAX_TASK_FAILURES)
    }
}
