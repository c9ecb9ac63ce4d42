//! The same run, unwatched and ahead of the viewer. It finds where the run ends, and leaves checkpoints to seek from.

use super::checkpoints::Checkpoints;
use crate::model::Millis;
use crate::sim::{Metrics, RunState, Stop, World};
use crate::why::Waits;

/// How far ahead it looks at most.
pub const HORIZON: Millis = 7 * 24 * 3_600_000;

pub struct Survey {
    pub world: World,
    pub metrics: Metrics,
    pub waits: Waits,
    /// `None` while it is under way.
    pub stop: Option<Stop>,
    pub(super) checkpoints: Checkpoints,
    run_state: RunState,
}

impl Survey {
    /// For a world in which nothing has happened yet.
    pub(super) fn new(world: World) -> Self {
        let (metrics, waits, checkpoints, run_state) = Default::default();
        Self { world, metrics, waits, stop: None, checkpoints, run_state }
    }

    pub(super) fn work(&mut self, has_time: &dyn Fn() -> bool) {
        if self.stop.is_some() || !has_time() {
            return;
        }
        let steps_before = self.run_state.steps;
        while self.stop.is_none() && !self.run_state.must_pause(has_time) {
            if self.checkpoints.is_due(&self.world, self.run_state.steps) {
                if self.run_state.steps > steps_before && Checkpoints::takes_a_slice(&self.world) {
                    break;
                }
                self.checkpoints.leave(&self.world, self.run_state.steps);
            }
            self.stop = self.world.batch_towards(HORIZON, &mut self.run_state, |world| {
                self.metrics.observe(world);
                self.waits.observe(world);
            });
        }
        if self.stop.is_some() {
            self.waits.catch_up(&self.world);
        }
        // Catching up goes over every application, so on the way it is done only as the charts need it.
        if self.stop.is_some() || self.world.now > self.metrics.now() + self.metrics.now() / 8 {
            self.metrics.catch_up(&self.world);
        }
    }

    /// Whether it has got as far as it ever would, and was not cancelled.
    pub fn is_whole(&self) -> bool {
        self.stop.is_some_and(|stop| stop != Stop::Time || self.world.now >= HORIZON)
    }

    /// Looks no further.
    pub fn cancel(&mut self) {
        self.stop.get_or_insert(Stop::Time);
        self.metrics.catch_up(&self.world);
    }

    pub(super) fn into_worlds(self) -> impl Iterator<Item = World> {
        self.checkpoints.into_worlds().chain([self.world])
    }
}
