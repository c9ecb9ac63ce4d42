//! A replay beside the recording that it was made from, queue by queue.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::model::Text;
use crate::sim::{Metrics, World};

/// Sums over the applications of one queue that have a record and have ended here.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct QueueReplay {
    pub queue: Text,
    pub apps: u64,
    /// The applications with a record that have not ended, or were refused. No sum counts them.
    pub left_out: u64,
    /// From submission to end.
    pub run_time_ms: SimulatedAndRecorded,
    /// `None` if the recording has none.
    pub memory_seconds: Option<SimulatedAndRecorded>,
    pub vcore_seconds: Option<SimulatedAndRecorded>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct SimulatedAndRecorded {
    pub simulated: u64,
    pub recorded: u64,
}

impl SimulatedAndRecorded {
    fn add(&mut self, simulated: u64, recorded: u64) {
        self.simulated = self.simulated.saturating_add(simulated);
        self.recorded = self.recorded.saturating_add(recorded);
    }
}

/// Empty unless the scenario's applications were recorded. The metrics must have caught up with the world.
pub fn replay(world: &World, metrics: &Metrics) -> Vec<QueueReplay> {
    let mut queues = BTreeMap::<&Text, QueueReplay>::new();
    for app in metrics.apps() {
        let Some(recorded) = world.job_of(app.id).and_then(|job| job.plan.spec.recorded.as_ref()) else { continue };
        let row =
            queues.entry(&app.queue).or_insert_with(|| QueueReplay { queue: app.queue.clone(), ..Default::default() });
        let Some(ended) = app.ended.filter(|_| app.started.is_some()) else {
            row.left_out += 1;
            continue;
        };
        row.apps += 1;
        row.run_time_ms.add(ended - app.submitted, recorded.run_time.0);
        let sums = [
            (&mut row.memory_seconds, app.work.mb_seconds(), recorded.memory_seconds),
            (&mut row.vcore_seconds, app.work.vcore_seconds(), recorded.vcore_seconds),
        ];
        for (sum, simulated, recorded) in sums {
            if let Some(recorded) = recorded {
                sum.get_or_insert_default().add(simulated as u64, recorded);
            }
        }
    }
    queues.into_values().collect()
}
