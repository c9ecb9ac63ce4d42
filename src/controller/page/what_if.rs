//! The comparison, the sweep and the solver. Their runs go to the pool, except those that the comparison draws.

use std::sync::Arc;

use crate::config::{Origin, Problem, Problems};
use crate::controller::jobs::{JobId, JobNews, JobResult, JobTask, Pool};
use crate::link::Search;
use crate::playback::HORIZON;
use crate::scenario::{Grain, LostSetting, Plan, Scenario, parse_values, without_counterpart};
use crate::whatif::{
    Axis, Comparison, ComparisonReport, Objective, RunLimits, SeedRuns, Solution, Solver, Sweep, SweepReport, Task,
    Venue, export,
};

pub const RUN_LIMITS: RunLimits = RunLimits { seeds: 5, until: HORIZON };
pub const DEFAULT_BUDGET: u32 = 1000;

pub type Compared = Result<ComparisonReport, Problems>;

pub enum Work<Study, Report> {
    Running(Box<Shared<Study>>),
    Done(Box<Report>),
    Cancelled,
}

/// Many values of the present scenario. It is shown in the comparison's place.
pub enum Exploration {
    Sweep(Work<Sweep, SweepReport>),
    Solve(Work<Solver, Solution>),
}

impl Exploration {
    pub fn new(search: &Search, scenario: &Scenario) -> Result<Self, Problems> {
        let grain = if search.objective.is_some() { Grain::Fine } else { Grain::Coarse };
        let axes = Problems::gather(search.axes.iter().map(|(path, values)| {
            let values = parse_values(values, grain).map_err(|why| Origin::default().problem(why).about(path))?;
            Ok::<_, Problem>(Axis { path: path.clone(), values })
        }))?;
        let Some(objective) = &search.objective else {
            return Ok(Self::Sweep(Work::Running(Shared::new(Sweep::new(scenario.draft(), axes, RUN_LIMITS)?))));
        };
        let objective = match objective.split_once(' ') {
            Some((end, what)) => {
                Objective::parse(what, &axes, end == "largest").map_err(|why| Origin::default().problem(why))?
            }
            None => Objective::LeastChange,
        };
        let budget = search.budget.unwrap_or(DEFAULT_BUDGET) as usize;
        Ok(Self::Solve(Work::Running(Shared::new(Solver::new(scenario.draft(), axes, objective, RUN_LIMITS, budget)?))))
    }
}

#[derive(Default)]
pub struct WhatIf {
    /// Scenario A; the one on screen is B.
    pub baseline: Option<Arc<Plan>>,
    /// With the B that it is about.
    pub comparison: Option<(Arc<Plan>, Work<Comparison, Compared>)>,
    /// The settings of A's that B's scheduler does not read.
    pub without_counterpart: Vec<LostSetting>,
    pub exploration: Option<Exploration>,
    /// What the latest exploration was asked.
    search: Search,
    /// Whether [`Self::work`] has something to do before the next job ends.
    pub has_work: bool,
}

/// A comparison, a sweep or a solver whose runs are shared with the pool.
pub struct Shared<Study> {
    pub study: Study,
    /// Each with the number of its run.
    jobs: Vec<(JobId, usize)>,
}

#[derive(PartialEq)]
enum Standing {
    HasWork,
    AwaitsJobs,
    AllRunsDone,
}

impl<Study: SeedRuns> Shared<Study> {
    pub fn new(study: Study) -> Box<Self> {
        Box::new(Self { study, jobs: Vec::new() })
    }

    fn work(&mut self, pool: &mut Pool, has_time: &dyn Fn() -> bool) -> Standing {
        let mut has_work = false;
        for (number, run) in self.study.seed_runs().enumerate().filter(|(_, run)| !run.is_done()) {
            match run.venue {
                Venue::Here => has_work |= !(has_time() && run.resume(has_time)),
                // One more than the pool runs at once, so that no thread waits for its next job.
                Venue::Undecided if self.jobs.len() > pool.threads => break,
                Venue::Undecided => {
                    let task = JobTask::Measure { scenario: run.scenario().to_toml(), until: RUN_LIMITS.until };
                    self.jobs.push((pool.start(task), number));
                    run.venue = Venue::Elsewhere { progress: 0.0 };
                }
                Venue::Elsewhere { .. } => {}
            }
        }
        match has_work {
            true => Standing::HasWork,
            false if self.jobs.is_empty() => Standing::AllRunsDone,
            false => Standing::AwaitsJobs,
        }
    }

    fn has_job(&self, id: JobId) -> bool {
        self.jobs.iter().any(|&(job, _)| job == id)
    }

    fn hear(&mut self, id: JobId, JobNews { is_done, progress, result }: JobNews) {
        let number = self.jobs.iter().find(|&&(job, _)| job == id).map(|&(_, number)| number);
        let Some(run) = number.and_then(|number| self.study.seed_runs().nth(number)) else { return };
        match result {
            Some(JobResult::Figures(figures)) => run.finish_with(figures),
            // A run that has failed in the pool is made again here, where a refusal is told in full.
            _ if is_done => run.venue = Venue::Here,
            _ => run.venue = Venue::Elsewhere { progress },
        }
        self.jobs.retain(|&(job, _)| job != id || !is_done);
    }
}

impl<Study: SeedRuns, Report> Work<Study, Report> {
    /// Returns whether there is more to do before the next job ends. `conclude` is asked whenever all runs are done.
    fn go_on(
        &mut self,
        pool: &mut Pool,
        has_time: &dyn Fn() -> bool,
        conclude: impl FnOnce(&mut Study) -> Option<Report>,
    ) -> bool {
        let Self::Running(shared) = self else { return false };
        let standing = shared.work(pool, has_time);
        if standing == Standing::AllRunsDone
            && let Some(report) = conclude(&mut shared.study)
        {
            *self = Self::Done(Box::new(report));
        }
        standing != Standing::AwaitsJobs
    }

    fn jobs(&self) -> &[(JobId, usize)] {
        if let Self::Running(shared) = self { &shared.jobs } else { &[] }
    }
}

impl WhatIf {
    pub fn keep(&mut self, baseline: Option<Arc<Plan>>) {
        *self = Self { baseline, ..Self::default() };
    }

    pub fn explore(&mut self, search: Search, scenario: &Scenario) -> Result<(), Problems> {
        self.exploration = Some(Exploration::new(&search, scenario)?);
        self.search = search;
        Ok(())
    }

    /// That of the exploration on screen.
    pub fn search(&self) -> Search {
        self.exploration.as_ref().map(|_| self.search.clone()).unwrap_or_default()
    }

    /// Starts comparing with `present`, unless that has been done.
    pub fn follow(&mut self, present: &Arc<Plan>) {
        let Some(baseline) = self.baseline.as_ref().filter(|baseline| !Arc::ptr_eq(baseline, present)) else {
            self.comparison = None;
            return;
        };
        if !self.comparison.as_ref().is_some_and(|(compared, _)| Arc::ptr_eq(compared, present)) {
            self.without_counterpart = without_counterpart(baseline, present);
            let comparison = Comparison::new(baseline.clone(), vec![present.clone()], RUN_LIMITS);
            self.comparison = Some((present.clone(), Work::Running(Shared::new(comparison))));
        }
    }

    pub fn work(&mut self, pool: &mut Pool, has_time: &dyn Fn() -> bool) {
        self.has_work = false;
        if let Some(Exploration::Sweep(work @ Work::Running(_))) = &mut self.exploration {
            self.has_work = work.go_on(pool, has_time, |sweep| sweep.result());
        } else if let Some(Exploration::Solve(work @ Work::Running(_))) = &mut self.exploration {
            self.has_work = work.go_on(pool, has_time, Solver::next_round);
        } else if let Some((_, work)) = &mut self.comparison {
            self.has_work =
                work.go_on(pool, has_time, |comparison| comparison.work(has_time).then(|| comparison.result())?);
        }
    }

    /// The jobs whose results are still wanted.
    pub fn jobs(&self) -> impl Iterator<Item = JobId> {
        let of_exploration = match &self.exploration {
            Some(Exploration::Sweep(work)) => work.jobs(),
            Some(Exploration::Solve(work)) => work.jobs(),
            None => &[],
        };
        of_exploration.iter().chain(self.comparison.iter().flat_map(|(_, work)| work.jobs())).map(|&(id, _)| id)
    }

    pub fn hear(&mut self, id: JobId, news: JobNews) {
        self.has_work |= news.is_done;
        match (&mut self.exploration, &mut self.comparison) {
            (Some(Exploration::Sweep(Work::Running(sweep))), _) if sweep.has_job(id) => sweep.hear(id, news),
            (Some(Exploration::Solve(Work::Running(solver))), _) if solver.has_job(id) => solver.hear(id, news),
            (_, Some((_, Work::Running(comparison)))) => comparison.hear(id, news),
            _ => {}
        }
    }

    /// Ends the exploration, or else stops the comparison.
    pub fn cancel(&mut self) {
        if let (None, Some((_, work))) = (self.exploration.take(), &mut self.comparison) {
            *work = Work::Cancelled;
        }
    }

    pub fn comparison_csv(&self) -> Option<String> {
        let Some((_, Work::Done(report))) = &self.comparison else { return None };
        Some(export::comparison_csv(Result::as_ref(report).ok()?, &["A", "B"]))
    }

    pub fn sweep_csv(&self) -> Option<String> {
        let Some(Exploration::Sweep(Work::Done(report))) = &self.exploration else { return None };
        Some(export::sweep_csv(report))
    }
}
