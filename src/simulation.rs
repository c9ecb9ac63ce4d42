//! The Rust API for running a scenario.

use std::sync::Arc;
use std::time::Duration;

use crate::config::Problems;
use crate::rm::Extensions;
use crate::scenario::{Plan, Scenario};
use crate::sim::{Summary, World};

/// A scenario in progress. Cloning it forks the run.
#[derive(Clone, Debug)]
pub struct Simulation {
    world: World,
}

impl Simulation {
    /// Checks the scenario and sets it up at time zero. Its configuration files must be inline.
    pub fn new(scenario: Scenario) -> Result<Self, Problems> {
        Self::with_extensions(scenario, Extensions::default())
    }

    /// The same, with processors and placement algorithms that the configuration may name.
    pub fn with_extensions(scenario: Scenario, extensions: Extensions) -> Result<Self, Problems> {
        let plan = Plan::with_extensions(scenario, extensions)?;
        Ok(Self { world: World::new(Arc::new(plan)) })
    }

    /// Runs until everything has ended, nothing can change any more, or the virtual clock reads `time`.
    pub fn run_until(&mut self, time: Duration) -> Summary {
        // Far beyond any run, and far enough from overflow for every timer.
        let until = time.as_millis().min(1 << 60) as u64;
        let stopped = self.world.run(until, |_| {});
        self.world.summary(stopped)
    }
}
