//! Reruns that are given to a pool of threads. A job shares nothing with its controller: a scenario's text goes in,
//! and plain data comes out.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::model::{Millis, Text};
use crate::scenario::{Plan, Scenario};
use crate::text::Words;
use crate::whatif::{MeasuredRun, RunFigures};
use crate::why::{FixSearch, ScenarioChange};

/// A job works for so many milliseconds between two reports, and can be cancelled then.
const SLICE: f64 = 25.0;

pub type JobId = u32;

/// What the controller wants of the pool.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum JobOrder {
    Start {
        id: JobId,
        #[cfg_attr(test, ts(type = "unknown"))]
        task: JobTask,
    },
    Cancel {
        id: JobId,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum JobTask {
    /// One run for its figures.
    Measure {
        scenario: String,
        until: Millis,
    },
    FindFixes {
        scenario: String,
        app: Text,
        moment: Millis,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct JobNews {
    pub is_done: bool,
    /// A guess, from 0 to 1.
    pub progress: f32,
    /// A job that is done and has none has failed.
    #[cfg_attr(test, ts(type = "unknown"))]
    pub result: Option<JobResult>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum JobResult {
    Figures(RunFigures),
    /// Those found so far.
    Fixes(FoundFixes),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FoundFixes {
    /// The best first.
    pub fixes: Vec<FoundFix>,
    /// What there is to say at the end, if no setting helps.
    pub conclusion: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FoundFix {
    pub title: String,
    pub outcome: String,
    pub cost: String,
    pub is_complete: bool,
    pub xml: Option<String>,
    pub change: ScenarioChange,
}

/// A job under way, on a thread of the pool.
pub enum Job {
    Measure(Box<MeasuredRun>),
    FindFixes(Box<FixSearch>),
    /// Its scenario cannot be run.
    Refused,
}

impl Job {
    pub fn new(task: JobTask) -> Self {
        let (JobTask::Measure { scenario, .. } | JobTask::FindFixes { scenario, .. }) = &task;
        let Ok(plan) = Scenario::parse("", scenario).and_then(Plan::new).map(Arc::new) else { return Self::Refused };
        match task {
            JobTask::Measure { until, .. } => Self::Measure(Box::new(MeasuredRun::new(plan, until))),
            JobTask::FindFixes { app, moment, .. } => Self::FindFixes(Box::new(FixSearch::new(plan, [app], moment))),
        }
    }

    /// Works for a few milliseconds. `clock` tells the real time in those.
    pub fn work(&mut self, clock: &dyn Fn() -> f64) -> JobNews {
        let deadline = clock() + SLICE;
        let has_time = || clock() < deadline;
        match self {
            Self::Measure(run) => {
                let is_done = run.advance(&has_time);
                let result = is_done.then(|| JobResult::Figures(run.figures()));
                JobNews { is_done, progress: run.progress(), result }
            }
            Self::FindFixes(search) => {
                let is_done = search.work(has_time);
                JobNews { is_done, progress: search.progress(), result: Some(JobResult::Fixes(found_by(search))) }
            }
            Self::Refused => JobNews { is_done: true, progress: 1.0, result: None },
        }
    }
}

fn found_by(search: &FixSearch) -> FoundFixes {
    let fixes = search.fixes().iter().map(|fix| FoundFix {
        title: Words::new(search.world()).title(fix),
        outcome: fix.outcome.to_string(),
        cost: fix.cost.to_string(),
        is_complete: fix.is_complete,
        xml: fix.xml(),
        change: fix.change.clone(),
    });
    FoundFixes { fixes: fixes.collect(), conclusion: search.conclusion().map(|conclusion| conclusion.to_string()) }
}

/// The controller's account of its jobs.
#[derive(Debug, Default)]
pub struct Pool {
    /// How many jobs are run at once.
    pub threads: usize,
    last_id: JobId,
    running: Vec<JobId>,
    orders: Vec<JobOrder>,
}

impl Pool {
    pub fn new(threads: usize) -> Self {
        Self { threads: threads.max(1), ..Self::default() }
    }

    pub fn start(&mut self, task: JobTask) -> JobId {
        self.last_id += 1;
        self.running.push(self.last_id);
        self.orders.push(JobOrder::Start { id: self.last_id, task });
        self.last_id
    }

    pub fn note_done(&mut self, id: JobId) {
        self.running.retain(|&running| running != id);
    }

    /// Cancels the jobs that nobody waits for any more.
    pub fn keep_only(&mut self, wanted: &[JobId]) {
        let unwanted = self.running.extract_if(.., |id| !wanted.contains(id));
        self.orders.extend(unwanted.map(|id| JobOrder::Cancel { id }));
    }

    pub fn is_busy(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn take_orders(&mut self) -> Vec<JobOrder> {
        std::mem::take(&mut self.orders)
    }
}
