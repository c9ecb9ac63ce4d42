//! The job's own logic, which the callbacks feed. This module stands in for an implementation of
//! `AMRMClientAsync.AbstractCallbackHandler`.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::AmContext;
use super::am_rm_client::AmRmClient;
use super::executors::Executors;
use super::nm_client::NmClient;
use super::stages::Stages;
use crate::model::{Container, ContainerId, ExitStatus, Millis, Resource};
use crate::scenario::{Duration, JobPlan, MemoryUse};

/// How far a job has come. The progress survives the AM, as MapReduce's does, unless Spark's driver ran there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    pub stage: usize,
    /// How many of that stage's tasks are done.
    pub done: u32,
}

impl Progress {
    /// The part of all tasks that is done.
    pub fn fraction(self, plan: &JobPlan) -> f32 {
        let tasks = |stages: usize| plan.stages.iter().take(stages).map(|stage| stage.spec.count as f32).sum::<f32>();
        (tasks(self.stage) + self.done as f32) / tasks(usize::MAX).max(1.0)
    }
}

/// What a master makes of a container.
pub enum Use {
    Run(Process),
    Surplus,
}

/// What runs in a container.
#[derive(Clone, Copy, Debug)]
pub struct Process {
    pub duration: Duration,
    pub uses: MemoryUse,
}

/// A task that is killed so often for the memory that it uses fails its job: `mapreduce.map.maxattempts`, and
/// `spark.task.maxFailures`.
pub const MAX_TASK_FAILURES: u32 = 4;

#[derive(Clone, Debug)]
pub enum Work {
    /// A container for each task.
    Stages(Box<Stages>),
    /// Tasks run in the slots of long-lived containers.
    Executors(Box<Executors>),
    /// Whatever arrives is started, and runs until it is stopped.
    ByHand(BTreeSet<ContainerId>),
}

impl Work {
    pub fn new(plan: Arc<JobPlan>, progress: Progress, salt: u64) -> Self {
        match plan.executors {
            _ if plan.spec.am.by_hand => Self::ByHand(BTreeSet::new()),
            Some(executors) => Self::Executors(Box::new(Executors::new(plan, executors, progress))),
            None => Self::Stages(Box::new(Stages::new(plan, progress, salt))),
        }
    }

    /// Asks for what is now needed; returns whether the whole job is done. The first reply brings the first `headroom`.
    pub fn advance(
        &mut self,
        asks: &mut AmRmClient,
        nm_client: &mut NmClient,
        headroom: Option<Resource>,
        context: &mut AmContext,
    ) -> bool {
        match self {
            Self::Stages(stages) => stages.advance(asks, nm_client, headroom, context),
            Self::Executors(executors) => executors.advance(asks, context),
            Self::ByHand(_) => false,
        }
    }

    /// Whether [`Self::advance`] is known to have nothing to do.
    pub fn is_settled(&self, now: Millis) -> bool {
        match self {
            Self::Stages(stages) => stages.is_settled(),
            Self::Executors(executors) => executors.is_settled(now),
            Self::ByHand(_) => false,
        }
    }

    pub fn take(&mut self, container: Container, asks: &mut AmRmClient, context: &mut AmContext) -> Use {
        match self {
            Self::Stages(stages) => stages.take(container, asks, context),
            Self::Executors(executors) => executors.take(container, asks, context),
            Self::ByHand(running) => {
                running.insert(container.id);
                Use::Run(Process { duration: Duration(None), uses: MemoryUse::default() })
            }
        }
    }

    pub fn container_ended(
        &mut self,
        container: ContainerId,
        exit: ExitStatus,
        asks: &mut AmRmClient,
        context: &mut AmContext,
    ) {
        match self {
            Self::Stages(stages) => stages.container_ended(container, exit, asks, context),
            Self::Executors(executors) => executors.container_ended(container, exit),
            Self::ByHand(running) => {
                running.remove(&container);
            }
        }
    }

    /// Whether so many containers have been killed for their memory that the job gives up.
    pub fn has_failed(&self) -> bool {
        match self {
            Self::Stages(stages) => stages.has_failed(),
            Self::Executors(executors) => executors.has_failed(),
            Self::ByHand(_) => false,
        }
    }

    /// Whether reduces hold containers, or ask for them, while maps wait.
    pub fn has_reduces_ahead_of_maps(&self) -> bool {
        matches!(self, Self::Stages(stages) if stages.has_reduces_ahead_of_maps())
    }

    pub fn progress(&self) -> Progress {
        match self {
            Self::Stages(stages) => stages.progress(),
            Self::Executors(executors) => executors.progress,
            Self::ByHand(_) => Progress::default(),
        }
    }

    pub fn running(&self) -> u32 {
        match self {
            Self::Stages(stages) => stages.running(),
            Self::Executors(executors) => executors.running(),
            Self::ByHand(running) => running.len() as u32,
        }
    }

    pub fn waiting(&self) -> u32 {
        match self {
            Self::Stages(stages) => stages.waiting(),
            Self::Executors(executors) => executors.waiting(),
            Self::ByHand(_) => 0,
        }
    }

    pub fn executors(&self) -> Option<(usize, u32)> {
        if let Self::Executors(executors) = self { Some(executors.count_and_target()) } else { None }
    }

    /// The times at which the job has something to look at, including past times.
    pub fn timers(&self) -> impl Iterator<Item = Millis> {
        let executors = if let Self::Executors(executors) = self { Some(executors) } else { None };
        let of_maps = if let Self::Stages(stages) = self { stages.timer() } else { None };
        executors.into_iter().flat_map(|executors| executors.timers()).chain(of_maps)
    }

    /// Whether the job will act by itself as time passes.
    pub fn has_timers(&self) -> bool {
        match self {
            Self::Stages(stages) => stages.timer().is_some(),
            Self::Executors(executors) => executors.has_timers(),
            Self::ByHand(_) => false,
        }
    }
}
