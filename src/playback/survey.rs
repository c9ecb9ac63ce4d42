//! The same run, unwatched and ahead of the viewer. It finds where the run ends, and leaves checkpoints to seek from.

use std::sync::Arc;

use super::checkpoints::Checkpoints;
use crate::model::Millis;
use crate::scenario::Plan;
use crate::sim::{Metrics, RunState, Stop, World};
use crate::why::Waits;

/// How far ahead it looks at most.
pub const HORIZON: Millis = 7 * 24 * 3_600_000;

pub struct Survey {
    pub world: World,
    /// As they stood a little while ago, or at the end.
    pub metrics: Metrics,
    pub waits: Waits,
    /// `None` while it is under way.
    pub stop: Option<Stop>,
    pub(super) checkpoints: Checkpoints,
    /// Catching up adds a point to the series, so that is done on a copy. The charts then do not depend on the slices.
    observed: Metrics,
    run_state: RunState,
}

impl Survey {
    pub(super) fn new(plan: Arc<Plan>) -> Self {
        Self {
            world: World::new(plan),
            metrics: Metrics::default(),
            waits: Waits::default(),
            stop: None,
            checkpoints: Checkpoints::default(),
            observed: Metrics::default(),
            run_state: RunState::default(),
        }
    }

    pub(super) fn work(&mut self, has_time: &dyn Fn() -> bool) {
        if self.stop.is_some() || !has_time() {
            return;
        }
        while self.stop.is_none() && !self.run_state.must_pause(has_time) {
            if self.checkpoints.is_due(&self.world, self.run_state.steps) {
                self.checkpoints.leave(&self.world, self.run_state.steps);
            }
            self.stop = self.world.batch_towards(HORIZON, &mut self.run_state, |world| {
                self.observed.observe(world);
                self.waits.observe(world);
            });
        }
        if self.stop.is_some() {
            self.finish();
        } else if self.world.now > self.metrics.now() + self.metrics.now() / 4 {
            self.metrics.clone_from(&self.observed);
            self.metrics.catch_up(&self.world);
        }
    }

    fn finish(&mut self) {
        self.world.catch_up();
        self.waits.catch_up(&self.world);
        self.metrics = std::mem::take(&mut self.observed);
        self.metrics.catch_up(&self.world);
    }

    /// Whether it has got as far as it ever would, and was not cancelled.
    pub fn is_whole(&self) -> bool {
        self.stop.is_some_and(|stop| stop != Stop::Time || self.world.now >= HORIZON)
    }

    /// Looks no further.
    pub fn cancel(&mut self) {
        if self.stop.is_none() {
            self.stop = Some(Stop::Time);
            self.finish();
        }
    }
}
