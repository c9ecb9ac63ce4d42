//! Copies of the world along a run, to seek from.

use crate::model::Millis;
use crate::sim::World;

/// What the checkpoints may take together.
const MEMORY_BUDGET: usize = 256 << 20;
const MAX_CHECKPOINTS: usize = 128;
/// So many steps are replayed in a few milliseconds.
const LEAST_SPACING: u64 = 10_000;
/// A step takes about as long as copying twice this, so the checkpoints cost a fraction of the run.
const BYTES_PER_STEP: usize = 96;

struct Checkpoint {
    world: World,
    /// How many led to it.
    steps: u64,
    bytes: usize,
}

#[derive(Default)]
pub struct Checkpoints {
    /// Oldest first. Each is at the end of its instant.
    kept: Vec<Checkpoint>,
    /// In steps.
    next_due: u64,
}

impl Checkpoints {
    pub fn is_due(&self, world: &World, steps: u64) -> bool {
        steps >= self.next_due && world.next_time() > world.now
    }

    pub fn leave(&mut self, world: &World, steps: u64) {
        let size = size_estimate(world);
        let affordable = (MEMORY_BUDGET / size).clamp(2, MAX_CHECKPOINTS);
        let mut total: usize = self.kept.iter().map(|kept| kept.bytes).sum();
        while self.kept.len() > 1 && (self.kept.len() >= MAX_CHECKPOINTS || total + size > MEMORY_BUDGET) {
            total -= self.kept.remove(self.least_missed(steps)).bytes;
        }
        self.next_due = steps + LEAST_SPACING.max((size / BYTES_PER_STEP) as u64).max(steps / affordable as u64 / 2);
        let mut copy = world.clone();
        // Nobody measures the runs that start from here.
        copy.rm.kernel.journal = Default::default();
        self.kept.push(Checkpoint { world: copy, steps, bytes: size });
    }

    /// The one whose neighbours are closest, other than the first.
    fn least_missed(&self, present: u64) -> usize {
        let steps_at = |index: usize| self.kept.get(index).map_or(present, |kept| kept.steps);
        (1..self.kept.len()).min_by_key(|&index| steps_at(index + 1) - steps_at(index - 1)).unwrap_or(0)
    }

    /// The latest from before `time`.
    pub fn before(&self, time: Millis) -> Option<&World> {
        Some(&self.kept[..self.kept.partition_point(|kept| kept.world.now < time)].last()?.world)
    }
}

/// In bytes, on the generous side.
fn size_estimate(world: &World) -> usize {
    let (nodes, apps) = (world.nodes.iter().len(), world.rm.scheduler.cluster.apps.values());
    let containers: usize = apps.map(|app| 800 * app.attempt.live.len() + 200 * app.unreported_ends()).sum();
    let queues = world.queues().len();
    8192 + 900 * nodes + (3000 + nodes / 4) * world.rm.apps.len() + containers + 256 * world.jobs.len() + 3000 * queues
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::scenario::{Plan, Scenario};

    #[test]
    fn however_long_the_run_they_stay_few_and_evenly_spread() {
        let plan = Plan::new(Scenario::parse("test.toml", "version = 1").unwrap()).unwrap();
        let (mut world, mut checkpoints) = (World::new(Arc::new(plan)), Checkpoints::default());
        world.run(0, |_| {});
        let length = 3000 * LEAST_SPACING;
        for steps in (0..length).step_by(1000) {
            if checkpoints.is_due(&world, steps) {
                checkpoints.leave(&world, steps);
            }
        }
        let steps: Vec<_> = checkpoints.kept.iter().map(|kept| kept.steps).chain([length]).collect();
        assert_eq!((steps[0], steps.len() - 1), (0, MAX_CHECKPOINTS));
        assert!(steps.windows(2).all(|pair| pair[1] - pair[0] <= 2 * length / MAX_CHECKPOINTS as u64), "{steps:?}");
    }
}
