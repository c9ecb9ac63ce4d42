//! The Rust API for running a scenario.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use crate::config::Problems;
use crate::controller::batch::{Comparison, Event, Row, Run, RunLimits, Significance, Summary, WaitReason};
use crate::model::Millis;
use crate::rm::Extensions;
use crate::scenario::{Plan, Scenario};

/// A scenario in progress. Cloning it forks the run.
#[derive(Clone, Debug)]
pub struct Simulation {
    run: Run,
}

/// One figure of two scenarios, each a mean over several seeds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Figure {
    /// What it is of: `cluster`, `queue` or `app`.
    pub scope: &'static str,
    /// The queue's path or the application's name; `cluster` for the cluster.
    pub name: String,
    /// As `compare --json` names it: `wait_ms`, `run_time_ms`, `memory_use` and so on.
    pub measure: &'static str,
    /// `None` if it has no value under any seed, like the wait of an application that never starts.
    pub baseline: Option<f64>,
    /// The same for the other scenario.
    pub other: Option<f64>,
    /// Whether there were several seeds, and it moved the same way under each.
    pub is_significant: bool,
}

impl Simulation {
    /// Checks the scenario and sets it up at time zero. Its configuration files must be inline.
    pub fn new(scenario: Scenario) -> Result<Self, Problems> {
        Self::with_extensions(scenario, Extensions::default())
    }

    /// The same, with processors and placement algorithms that the configuration may name.
    pub fn with_extensions(scenario: Scenario, extensions: Extensions) -> Result<Self, Problems> {
        let plan = Plan::with_extensions(scenario, extensions)?;
        Ok(Self { run: Run::new(Arc::new(plan)) })
    }

    /// Runs until everything has ended, nothing can change any more, or the virtual clock reads `time`.
    pub fn run_until(&mut self, time: Duration) -> Summary {
        self.run.run_until(millis(time))
    }

    /// Takes the smallest next step, such as a call or the dispatch of one event, and returns what happened in it.
    /// That is nothing only once everything has ended, or nothing can change any more.
    pub fn step(&mut self) -> Vec<Event> {
        self.run.step()
    }

    /// How things stand.
    pub fn summary(&self) -> Summary {
        self.run.summary()
    }

    /// All that holds the application up just now, in the order in which the scheduler would meet it, or why it was
    /// refused. `None` if the scenario has no application of that name.
    pub fn reasons(&self, app: &str) -> Option<Vec<WaitReason>> {
        self.run.reasons(app)
    }

    /// Runs both scenarios from their start, each under so many `seeds`, and up to `time` at the latest. It fails if a
    /// generated workload is refused under a later seed.
    pub fn compare(&self, other: &Self, seeds: u32, time: Duration) -> Result<Vec<Figure>, Problems> {
        let limits = RunLimits { seeds, until: millis(time) };
        let mut comparison = Comparison::new(self.run.plan().clone(), vec![other.run.plan().clone()], limits);
        comparison.work(|| true);
        let report = comparison.result().expect("it had all the time that it needed")?;
        Ok(report.rows.iter().map(Figure::of).collect())
    }
}

impl Figure {
    fn of(row: &Row) -> Self {
        Self {
            scope: row.scope.kind(),
            name: row.scope.name().into(),
            measure: row.measure.into(),
            baseline: row.values[0].map(|spread| spread.mean),
            other: row.values[1].map(|spread| spread.mean),
            is_significant: matches!(row.contrasts[0].finding, Significance::Lower | Significance::Higher),
        }
    }
}

fn millis(time: Duration) -> Millis {
    // Far beyond any run, and far enough from overflow for every timer.
    time.as_millis().min(1 << 60) as Millis
}
