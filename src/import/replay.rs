//! A replay beside the recording that it was made from, queue by queue.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::model::Text;
use crate::sim::World;

/// Sums over the applications of one queue that have a record and have ended here.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct QueueReplay {
    pub queue: Text,
    pub apps: u64,
    /// Those with a record that have not ended, or were refused; they are in none of the sums.
    pub left_out: u64,
    /// From submission to end.
    pub run_time_ms: Beside,
    /// `None` if the recording has none.
    pub memory_seconds: Option<Beside>,
    pub vcore_seconds: Option<Beside>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Beside {
    pub simulated: u64,
    pub recorded: u64,
}

impl Beside {
    fn add(&mut self, simulated: u64, recorded: u64) {
        (self.simulated, self.recorded) =
            (self.simulated.saturating_add(simulated), self.recorded.saturating_add(recorded));
    }
}

/// Empty unless the scenario's applications were recorded.
pub fn replay(world: &World) -> Vec<QueueReplay> {
    let mut queues = BTreeMap::<Text, QueueReplay>::new();
    for job in &world.jobs {
        let Some((recorded, standing)) = job.plan.spec.recorded.as_ref().zip(world.standing(job)) else { continue };
        let row = queues
            .entry(standing.queue.clone())
            .or_insert_with(|| QueueReplay { queue: standing.queue, ..Default::default() });
        let Some(ended) = standing.ended.filter(|_| job.started.is_some()) else {
            row.left_out += 1;
            continue;
        };
        row.apps += 1;
        row.run_time_ms.add(ended - job.due, recorded.run_time.0);
        let sums =
            [(&mut row.memory_seconds, recorded.memory_seconds), (&mut row.vcore_seconds, recorded.vcore_seconds)];
        for ((sum, recorded), spent) in sums.into_iter().zip(job.spent) {
            recorded.into_iter().for_each(|recorded| sum.get_or_insert_default().add(spent / 1000, recorded));
        }
    }
    queues.into_values().collect()
}
