//! The reply of `/ws/v1/cluster/scheduler`, turned back into the queue file that it reflects.

mod capacity;
mod fair;

use serde_json::Value;

use super::Recording;
use super::rest::known;
use crate::config::SCHEDULER_CLASS;
use crate::import::recording::{RecordProblem, RecordingNote};
use crate::scenario::Configuration;

/// Megabytes and vcores, if there is any memory.
fn size(resource: &Value) -> Option<(u64, u64)> {
    let megabytes = known(&resource["memory"]).filter(|megabytes| (1.0..1e12).contains(megabytes))?;
    Some((megabytes as u64, known(&resource["vCores"]).unwrap_or(0.0) as u64))
}

/// Without the noise that a `float` leaves in the last digits.
fn decimal(number: f64) -> String {
    ((number * 1e4).round() / 1e4).to_string()
}

impl Recording {
    /// The root queue's largest container is the cluster's.
    fn allow_containers_of(&mut self, largest: &Value) {
        for (suffix, amount) in size(largest).into_iter().flat_map(|size| [("mb", size.0), ("vcores", size.1)]) {
            self.defaults.push((format!("yarn.scheduler.maximum-allocation-{suffix}"), amount.to_string()));
        }
    }

    pub(super) fn add_scheduler(&mut self, info: &Value) -> Result<(), RecordProblem> {
        if self.queue_file.is_some() {
            self.note(RecordingNote::SeveralSchedulerReplies);
        }
        if info.get("rootQueue").is_some() {
            self.add_pools(&info["rootQueue"])
        } else if info.get("queues").is_some() {
            self.add_capacity_queues(info)
        } else if let Some(megabytes) = known(&info["totalNodeCapacity"]) {
            self.defaults.push((SCHEDULER_CLASS.into(), Configuration::scheduler_class("fifo")));
            self.node_count = known(&info["numNodes"]).map(|count| count as u32);
            self.totals.entry(String::new()).or_insert((megabytes as u64, 0));
            Ok(())
        } else {
            Err(RecordProblem::NoQueues)
        }
    }
}
