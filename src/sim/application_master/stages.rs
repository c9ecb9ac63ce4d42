//! A job that runs each task in a container of its own, one stage after the other, as MapReduce and DistributedShell
//! do. This module models no class of Hadoop's.

use std::sync::Arc;

use super::am_rm_client::AmRmClient;
use super::nm_client::NmClient;
use super::reduce_schedule::ReduceSchedule;
use super::stage_tasks::StageTasks;
use super::work::{Progress, Use};
use super::{AmContext, AmNote};
use crate::model::{Container, ContainerId, ExitStatus, Millis, Resource};
use crate::scenario::JobPlan;

#[derive(Clone, Debug)]
pub struct Stages {
    plan: Arc<JobPlan>,
    current: StageTasks,
    /// Under MapReduce's slow start, the next stage while the maps run.
    reduces: Option<ReduceSchedule>,
}

impl Stages {
    pub fn new(plan: Arc<JobPlan>, progress: Progress, salt: u64) -> Self {
        let current = StageTasks::new(plan.clone(), progress, salt);
        let has_reduces = progress.stage == 0 && plan.stages.get(1).is_some_and(|stage| stage.spec.count > 0);
        let reduces = plan.spec.slow_start.filter(|_| has_reduces).map(|part| ReduceSchedule::new(&current, part));
        Self { plan, current, reduces }
    }

    pub fn progress(&self) -> Progress {
        self.current.progress
    }

    fn under_way(&self) -> impl Iterator<Item = &StageTasks> {
        self.reduces.iter().map(|reduces| &reduces.tasks).chain([&self.current])
    }

    pub fn running(&self) -> u32 {
        self.under_way().map(StageTasks::running).sum()
    }

    pub fn waiting(&self) -> u32 {
        self.under_way().map(StageTasks::waiting).sum()
    }

    pub fn has_failed(&self) -> bool {
        self.under_way().any(|tasks| tasks.has_failed)
    }

    pub fn has_reduces_ahead_of_maps(&self) -> bool {
        self.reduces.as_ref().is_some_and(|reduces| reduces.are_ahead_of(&self.current))
    }

    pub fn timer(&self) -> Option<Millis> {
        self.reduces.as_ref()?.unconditional_preemption(&self.current)
    }

    /// Whether a stage is under way, and a new headroom would change nothing.
    pub fn is_settled(&self) -> bool {
        self.current.has_begun()
            && !self.current.is_done()
            && self.reduces.as_ref().is_none_or(|reduces| reduces.is_settled(&self.current))
    }

    pub fn advance(
        &mut self,
        asks: &mut AmRmClient,
        nm_client: &mut NmClient,
        headroom: Option<Resource>,
        context: &mut AmContext,
    ) -> bool {
        while self.current.is_done() {
            if self.current.progress.stage >= self.plan.stages.len() {
                return true;
            }
            self.current = match self.reduces.take() {
                Some(reduces) => reduces.after_last_map(nm_client, context),
                None => self.current.next_stage(),
            };
            if self.current.has_begun() {
                context.note(AmNote::StageStarted(self.current.progress.stage));
            }
        }
        if !self.current.has_begun() {
            context.note(AmNote::StageStarted(self.current.progress.stage));
        }
        self.current.ask_for(self.current.unasked(), asks, context);
        if let (Some(reduces), Some(headroom)) = (&mut self.reduces, headroom) {
            reduces.heartbeat(&self.current, headroom, asks, nm_client, context);
        }
        false
    }

    pub fn take(&mut self, container: Container, asks: &mut AmRmClient, context: &mut AmContext) -> Use {
        match &mut self.reduces {
            Some(reduces) if reduces.tasks.was_asked_for(container) => reduces.take(container, asks, context),
            _ if self.current.was_asked_for(container) => self.current.take(container, asks, context),
            _ => Use::Surplus,
        }
    }

    pub fn container_ended(
        &mut self,
        container: ContainerId,
        exit: ExitStatus,
        asks: &mut AmRmClient,
        context: &mut AmContext,
    ) {
        if let Some(group) = self.current.container_ended(container, exit) {
            self.current.ask_again(group, asks, context);
        } else if let Some(reduces) = &mut self.reduces {
            reduces.container_ended(container, exit);
        }
    }
}
