//! The comparison and the sweep. Their runs go to the pool, except those that the comparison draws.

use std::sync::Arc;

use crate::config::Problems;
use crate::controller::jobs::{JobId, JobNews, JobResult, JobTask, Pool};
use crate::playback::HORIZON;
use crate::scenario::{LostSetting, Plan, without_counterpart};
use crate::whatif::{Comparison, ComparisonReport, RunLimits, SeedRuns, Sweep, SweepReport, Task, Venue, export};

pub const RUN_LIMITS: RunLimits = RunLimits { seeds: 5, until: HORIZON };

pub type Compared = Result<ComparisonReport, Problems>;

pub enum Work<Study, Report> {
    Running(Box<Shared<Study>>),
    Done(Box<Report>),
    Cancelled,
}

#[derive(Default)]
pub struct WhatIf {
    /// Scenario A; the one on screen is B.
    pub baseline: Option<Arc<Plan>>,
    /// With the B that it is about.
    pub comparison: Option<(Arc<Plan>, Work<Comparison, Compared>)>,
    /// The settings of A's that B's scheduler does not read.
    pub without_counterpart: Vec<LostSetting>,
    pub sweep: Option<Work<Sweep, SweepReport>>,
    /// Whether [`Self::work`] has something to do before the next job ends.
    pub has_work: bool,
}

/// A comparison or a sweep whose runs are shared with the pool.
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

impl WhatIf {
    pub fn keep(&mut self, baseline: Option<Arc<Plan>>) {
        *self = Self { baseline, ..Self::default() };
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

    /// The sweep goes first, since it is shown in the comparison's place.
    pub fn work(&mut self, pool: &mut Pool, has_time: &dyn Fn() -> bool) {
        self.has_work = false;
        if let Some(Work::Running(sweep)) = &mut self.sweep {
            let standing = sweep.work(pool, has_time);
            self.has_work = standing != Standing::AwaitsJobs;
            if standing == Standing::AllRunsDone {
                self.sweep = sweep.study.result().map(|report| Work::Done(Box::new(report)));
            }
        } else if let Some((_, work)) = &mut self.comparison
            && let Work::Running(comparison) = work
        {
            let standing = comparison.work(pool, has_time);
            self.has_work = standing != Standing::AwaitsJobs;
            if standing == Standing::AllRunsDone
                && comparison.study.work(has_time)
                && let Some(report) = comparison.study.result()
            {
                *work = Work::Done(Box::new(report));
            }
        }
    }

    /// The jobs whose results are still wanted.
    pub fn jobs(&self) -> impl Iterator<Item = JobId> {
        let of_sweep = if let Some(Work::Running(sweep)) = &self.sweep { &sweep.jobs[..] } else { &[] };
        let of_comparison = if let Some((_, Work::Running(it))) = &self.comparison { &it.jobs[..] } else { &[] };
        of_sweep.iter().chain(of_comparison).map(|&(id, _)| id)
    }

    pub fn hear(&mut self, id: JobId, news: JobNews) {
        self.has_work |= news.is_done;
        match (&mut self.sweep, &mut self.comparison) {
            (Some(Work::Running(sweep)), _) if sweep.has_job(id) => sweep.hear(id, news),
            (_, Some((_, Work::Running(comparison)))) => comparison.hear(id, news),
            _ => {}
        }
    }

    /// Ends the sweep, or else stops the comparison.
    pub fn cancel(&mut self) {
        if let (None, Some((_, work))) = (self.sweep.take(), &mut self.comparison) {
            *work = Work::Cancelled;
        }
    }

    pub fn comparison_csv(&self) -> Option<String> {
        let Some((_, Work::Done(report))) = &self.comparison else { return None };
        Some(export::comparison_csv(Result::as_ref(report).ok()?, &["A", "B"]))
    }

    pub fn sweep_csv(&self) -> Option<String> {
        if let Some(Work::Done(report)) = &self.sweep { Some(export::sweep_csv(report)) } else { None }
    }
}
