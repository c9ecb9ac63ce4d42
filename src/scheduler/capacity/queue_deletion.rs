//! The removal of queues that were made under `auto-queue-creation-v2`, and have since been idle. Models
//! `AutoCreatedQueueDeletionPolicy`, and `CapacityScheduler.removeAutoCreatedQueue`.
//!
//! Transcript: `tests/transcripts/capacity/idle_queues.txt`.

use super::CapacityScheduler;
use super::cs_queue::CsQueue;
use crate::config::QueueSource;
use crate::kernel::Kernel;
use crate::model::{Decision, Event, SchedulerEvent};
use crate::scheduler::Cluster;

impl CsQueue {
    /// `isEligibleForAutoDeletion`: a leaf without applications, or a parent without children.
    fn is_eligible_for_auto_deletion(&self) -> bool {
        let is_empty = if self.leaf.is_some() { self.num_applications() == 0 } else { self.children.is_empty() };
        self.settings.source == QueueSource::Flexible && is_empty && !self.settings.creation.is_kept_idle
    }
}

impl CapacityScheduler {
    /// `editSchedule`: a queue that is empty at two rounds in a row is sent for deletion.
    pub fn prepare_for_auto_deletion(&mut self, kernel: &mut Kernel) {
        if self.settings.queue_expiration().is_none() {
            return;
        }
        let marked = std::mem::take(&mut self.marked_for_deletion);
        // `CSQueueStore.getFullNameQueues` has them in the order in which they were made.
        let mut eligible: Vec<_> =
            self.queues.ids().filter(|&id| self.queues[id].is_eligible_for_auto_deletion()).collect();
        eligible.sort();
        for path in eligible.into_iter().map(|id| self.queues[id].settings.path.clone()) {
            kernel.mark_activity();
            if marked.binary_search(&path).is_ok() {
                kernel.post(Event::Scheduler(SchedulerEvent::AutoQueueDeletion(path)));
            } else {
                self.marked_for_deletion.push(path);
            }
        }
        self.marked_for_deletion.sort();
    }

    /// `removeAutoCreatedQueue`: the queue stays if it has had a submission within `queue-expiration-time`.
    pub fn remove_auto_created_queue(&mut self, path: &str, cluster: &Cluster, kernel: &mut Kernel) {
        let (Some(id), Some(expiration)) = (self.queues.find(path), self.settings.queue_expiration()) else { return };
        let queue = &self.queues[id];
        let idle_seconds = (kernel.now - queue.last_submitted) / 1000;
        if let Some(parent) = queue.parent
            && queue.is_eligible_for_auto_deletion()
            && idle_seconds > expiration / 1000
        {
            kernel.decided(|| Decision::QueueRemoved { queue: queue.settings.path.clone() });
            self.queues.remove(id);
            self.update_children(parent, cluster, kernel);
        }
    }
}
