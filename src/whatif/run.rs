//! One run that can be paused, and the same run repeated for its figures.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::divergence::DecisionLog;
use super::figures::Figures;
use super::{RunLimits, Tally, Task, Verdict};
use crate::config::{Circumstance, Problems};
use crate::model::Millis;
use crate::scenario::{Plan, Scenario};
use crate::sim::{Metrics, RunState, Stop, World};

/// A world on its way to where [`World::run`] would stop.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub world: World,
    pub stopped: Option<Stop>,
    until: Millis,
    pub run_state: RunState,
}

impl Run {
    pub fn new(plan: Arc<Plan>, until: Millis) -> Self {
        Self { world: World::new(plan), stopped: None, until, run_state: RunState::default() }
    }

    /// When its next step is, unless it has stopped.
    pub fn next_time(&self) -> Option<Millis> {
        self.stopped.is_none().then(|| self.world.next_time().min(self.until))
    }

    #[inline]
    pub fn step(&mut self, after_step: impl FnOnce(&mut World)) {
        self.stopped = self.world.batch_towards(self.until, &mut self.run_state, after_step);
    }

    pub fn progress(&self) -> f32 {
        let ended = self.world.ended_jobs() as f32 / self.world.jobs.len().max(1) as f32;
        let elapsed = self.world.now as f32 / self.until.max(1) as f32;
        if self.stopped.is_some() { 1.0 } else { ended.max(elapsed).min(0.99) }
    }
}

/// An unwatched run with its metrics.
#[derive(Clone, Debug)]
pub struct MeasuredRun {
    run: Run,
    pub metrics: Metrics,
    pub(super) decisions: Option<DecisionLog>,
}

impl MeasuredRun {
    pub fn new(plan: Arc<Plan>, until: Millis) -> Self {
        Self { run: Run::new(plan, until), metrics: Metrics::default(), decisions: None }
    }

    pub(super) fn with_decisions(plan: Arc<Plan>, until: Millis) -> Self {
        Self { decisions: Some(DecisionLog::default()), ..Self::new(plan, until) }
    }

    /// Returns whether the run has stopped. Only then do the metrics catch up, which takes a look at every application.
    pub fn advance(&mut self, has_time: &dyn Fn() -> bool) -> bool {
        while self.run.stopped.is_none() {
            self.run.step(|world| {
                self.decisions.iter_mut().for_each(|decisions| decisions.observe(world));
                self.metrics.observe(world);
            });
            if self.run.stopped.is_none() && self.run.run_state.must_pause(has_time) {
                return false;
            }
        }
        self.metrics.catch_up(&self.run.world);
        true
    }

    pub fn progress(&self) -> f32 {
        self.run.progress()
    }

    /// For a run that has stopped.
    pub fn figures(&self) -> RunFigures {
        RunFigures::of(&self.run.world, &self.metrics, self.run.stopped == Some(Stop::Time))
    }
}

/// All that a comparison or a sweep needs of most of its runs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunFigures {
    pub(super) figures: Figures,
    /// One for each of the scenario's expectations.
    pub verdicts: Vec<Verdict>,
    pub(super) was_cut_short: bool,
}

impl RunFigures {
    /// For a run that has stopped, and whose metrics have caught up.
    pub fn of(world: &World, metrics: &Metrics, was_cut_short: bool) -> Self {
        Self { figures: Figures::of(metrics), verdicts: Verdict::all(world), was_cut_short }
    }

    /// How each expectation fares over these runs of one scenario.
    pub fn tallies(runs: &[&Self]) -> Vec<Tally> {
        Tally::all(&runs.iter().map(|run| run.verdicts.as_slice()).collect::<Vec<_>>())
    }
}

/// Where a run is made, for callers that have a choice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Venue {
    Undecided,
    /// By [`Task::resume`].
    Here,
    /// By a [`MeasuredRun`] of the caller's, which has got so far.
    Elsewhere {
        progress: f32,
    },
}

/// A scenario under one seed. The world exists only while the run is under way.
#[derive(Clone, Debug)]
pub struct SeedRun {
    pub venue: Venue,
    /// Under the first seed.
    plan: Arc<Plan>,
    offset: u32,
    until: Millis,
    keeps_metrics: bool,
    measured: Option<Box<MeasuredRun>>,
    pub(super) outcome: Option<Result<Outcome, Problems>>,
}

#[derive(Clone, Debug)]
pub(super) struct Outcome {
    pub run: RunFigures,
    pub metrics: Option<Arc<Metrics>>,
    pub decisions: Option<DecisionLog>,
}

impl SeedRun {
    /// One for each seed. With `keeps_metrics`, the first keeps its metrics and its decisions, and so is made here.
    pub(super) fn all(plan: &Arc<Plan>, effort: RunLimits, keeps_metrics: bool) -> Vec<Self> {
        let repeat = |offset| {
            let keeps_metrics = keeps_metrics && offset == 0;
            let venue = if keeps_metrics { Venue::Here } else { Venue::Undecided };
            Self {
                venue,
                plan: plan.clone(),
                offset,
                until: effort.until,
                keeps_metrics,
                measured: None,
                outcome: None,
            }
        };
        (0..effort.seeds.max(1)).map(repeat).collect()
    }

    /// Each one's outcome, once all are done. A generated workload may be refused under a later seed only.
    pub(super) fn outcomes(repeats: &[Self]) -> Option<Result<Vec<&RunFigures>, Problems>> {
        let done: Option<Vec<_>> = repeats.iter().map(|repeat| repeat.outcome.as_ref()).collect();
        Some(done?.into_iter().map(|outcome| outcome.as_ref().map(|it| &it.run).map_err(Problems::clone)).collect())
    }

    pub(super) fn metrics(&self) -> Option<Arc<Metrics>> {
        self.outcome.as_ref()?.as_ref().ok()?.metrics.clone()
    }

    pub fn is_done(&self) -> bool {
        self.outcome.is_some()
    }

    /// With this run's seed.
    pub fn scenario(&self) -> Scenario {
        Scenario { seed: self.plan.scenario.seed.wrapping_add(self.offset.into()), ..self.plan.scenario.clone() }
    }

    pub fn finish_with(&mut self, run: RunFigures) {
        self.outcome = Some(Ok(Outcome { run, metrics: None, decisions: None }));
    }

    fn own_plan(&self) -> Result<Arc<Plan>, Problems> {
        if self.offset == 0 {
            return Ok(self.plan.clone());
        }
        let scenario = self.scenario();
        let seed = scenario.seed;
        Plan::with_extensions(scenario, self.plan.extensions.clone()).map(Arc::new).map_err(|problems| {
            Problems(problems.0.into_iter().map(|problem| problem.given(Circumstance::Seed(seed))).collect())
        })
    }
}

impl Task for SeedRun {
    fn resume(&mut self, has_time: &dyn Fn() -> bool) -> bool {
        if self.outcome.is_some() {
            return true;
        }
        let new = if self.keeps_metrics { MeasuredRun::with_decisions } else { MeasuredRun::new };
        let begin = |plan| Box::new(new(plan, self.until));
        let measured = self.measured.take().map_or_else(|| self.own_plan().map(begin), Ok);
        match measured.map(|mut measured| (measured.advance(has_time), measured)) {
            Err(problems) => self.outcome = Some(Err(problems)),
            Ok((false, measured)) => self.measured = Some(measured),
            Ok((true, measured)) => {
                let run = measured.figures();
                let metrics = self.keeps_metrics.then_some(measured.metrics).map(Arc::new);
                self.outcome = Some(Ok(Outcome { run, metrics, decisions: measured.decisions }));
            }
        }
        self.outcome.is_some()
    }

    fn progress(&self) -> f32 {
        match self.venue {
            _ if self.is_done() => 1.0,
            Venue::Elsewhere { progress } => progress,
            Venue::Here | Venue::Undecided => self.measured.as_ref().map_or(0.0, |measured| measured.progress()),
        }
    }
}
