//! The same run, unwatched and ahead of the viewer. It finds where the run ends, and leaves checkpoints to seek from.

use std::sync::Arc;

use crate::model::Millis;
use crate::scenario::Plan;
use crate::sim::{Metrics, Stop, World};
use crate::why::Waits;

/// How far ahead it looks at most.
pub const HORIZON: Millis = 7 * 24 * 3_600_000;
/// What the checkpoints may take together.
const MEMORY_BUDGET: usize = 128 << 20;
const MAX_CHECKPOINTS: usize = 128;
/// Reading the clock costs as much as a few steps.
pub(super) const STEPS_PER_LOOK: u32 = 128;

pub struct Survey {
    pub world: World,
    pub metrics: Metrics,
    pub waits: Waits,
    /// `None` while it is under way.
    pub stop: Option<Stop>,
    /// Oldest first. Each is at the end of its instant.
    checkpoints: Vec<World>,
    /// Steps between checkpoints; it doubles whenever they are thinned.
    spacing: u64,
    steps_since_checkpoint: u64,
    next_look: Millis,
}

impl Survey {
    pub(super) fn new(plan: Arc<Plan>) -> Self {
        Self {
            world: World::new(plan),
            metrics: Metrics::default(),
            waits: Waits::default(),
            stop: None,
            checkpoints: Vec::new(),
            spacing: 500,
            steps_since_checkpoint: 0,
            next_look: 0,
        }
    }

    pub(super) fn work(&mut self, has_time: impl Fn() -> bool) {
        while self.stop.is_none() && has_time() {
            self.stop = (0..STEPS_PER_LOOK).find_map(|_| self.step());
            // Catching up goes over every application, so on the way it is done only as the charts need it.
            if self.stop.is_some() || self.world.now > self.metrics.now() + self.metrics.now() / 8 {
                self.metrics.catch_up(&self.world);
            }
        }
    }

    /// Looks no further.
    pub fn cancel(&mut self) {
        self.stop.get_or_insert(Stop::Time);
        self.metrics.catch_up(&self.world);
    }

    fn step(&mut self) -> Option<Stop> {
        let stop = self.world.step_towards(HORIZON, &mut self.next_look, |world| {
            self.metrics.observe(world);
            self.waits.observe(world);
        });
        self.steps_since_checkpoint += 1;
        // A checkpoint costs about a step for each thing in it, and should not cost more than the run.
        let is_due = self.steps_since_checkpoint >= self.spacing.max(self.world.nodes.iter().len() as u64 * 4);
        if is_due && self.world.next_time() > self.world.now {
            self.leave_checkpoint();
        }
        stop
    }

    fn leave_checkpoint(&mut self) {
        self.steps_since_checkpoint = 0;
        let affordable = (MEMORY_BUDGET / size_estimate(&self.world)).clamp(2, MAX_CHECKPOINTS);
        while self.checkpoints.len() >= affordable {
            self.checkpoints = std::mem::take(&mut self.checkpoints).into_iter().skip(1).step_by(2).collect();
            self.spacing *= 2;
        }
        let mut checkpoint = self.world.clone();
        // Nobody measures the runs that start from here.
        checkpoint.rm.kernel.ledger = Default::default();
        self.checkpoints.push(checkpoint);
    }

    /// The latest checkpoint from before `time`.
    pub(super) fn before(&self, time: Millis) -> Option<&World> {
        self.checkpoints[..self.checkpoints.partition_point(|world| world.now < time)].last()
    }
}

/// In bytes, on the generous side.
fn size_estimate(world: &World) -> usize {
    let containers: usize = world.rm.scheduler.cluster.nodes.values().map(|node| node.slots.len()).sum();
    8192 + 2048 * (world.nodes.iter().len() + world.rm.apps.len()) + 1024 * containers + 256 * world.jobs.len()
}
