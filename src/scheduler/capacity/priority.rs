//! Application priorities. Models `CapacityScheduler.checkAndGetApplicationPriority` and
//! `AbstractLeafQueue.updateApplicationPriority`.
//!
//! Transcript: `tests/transcripts/capacity/application_priority.txt`.

use super::CapacityScheduler;
use crate::config::PriorityAcl;
use crate::scheduler::SchedulerApplication;

impl CapacityScheduler {
    /// `checkAndGetApplicationPriority`: the priority that was asked for or else the leaf's default, capped at the
    /// cluster's `highest`.
    pub fn application_priority(&self, queue: &str, asked: Option<i32>, highest: i32) -> i32 {
        let default = || Some(self.queues[self.queues.find(queue)?].settings.leaf?.default_priority);
        asked.or_else(default).unwrap_or(0).min(highest)
    }

    /// The queue's entry in `AppPriorityACLsManager`.
    pub fn priority_acl(&self, queue: &str) -> Option<&PriorityAcl> {
        let queue = &self.queues[self.queues.find(queue)?];
        queue.acls_in_force.then_some(&queue.settings.priority_acl)
    }

    /// `updateApplicationPriority`: takes the attempt out of its ordering policy, and puts it back under its new
    /// priority.
    ///
    /// Quirk: `AbstractLeafQueue.updateApplicationPriority` makes a non-runnable application pending, past
    /// `max-parallel-apps`. And the leaf is looked up by its path, so if the leaf was removed and made again, the
    /// application joins the new leaf too.
    pub fn update_application_priority(&mut self, app: &SchedulerApplication) {
        let Some(mut entry) = self.queues[app.queue].leaf_mut().entry_of(app) else { return };
        let id = self.get_and_check_leaf_queue(&self.queues[app.queue].settings.path).unwrap_or(app.queue);
        let was_active = self.queues[id].leaf_mut().remove(app);
        entry.priority = app.priority;
        self.queues.update_entries(app, |entry| entry.priority = app.priority);
        let leaf = self.queues[id].leaf_mut();
        if was_active {
            leaf.add_active(entry);
        } else {
            leaf.add_pending(entry);
        }
    }
}
