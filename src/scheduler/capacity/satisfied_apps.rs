//! A shortcut past the applications at the head of a leaf that want nothing. This module models nothing in Hadoop.
//!
//! Hadoop visits every active application on every offer. A visit to an application that wants nothing only refreshes
//! the cached figures of its user, and the next container clears those figures again. So we skip such visits, and
//! replay one visit for each user only if the offer places no container.

use super::CapacityScheduler;
use super::leaf_queue::LeafQueue;
use super::queue_capacities::SchedulingMode;
use crate::model::Resource;
use crate::scheduler::{Cluster, QueueId, SchedulerApplication};

/// The first applications in a leaf's order, as far as they want nothing, reserve nothing and have been visited before.
#[derive(Clone, Debug, Default)]
pub struct SatisfiedApps {
    count: usize,
    /// The place of each user's first satisfied application.
    representatives: Vec<usize>,
    /// A user's new record must reach each of the user's applications, so a new record ends the shortcut.
    records_made: u32,
}

impl SatisfiedApps {
    /// To be called when the leaf's order changes, or when an application may want more.
    pub fn forget(&mut self) {
        self.count = 0;
        self.representatives.clear();
    }
}

impl LeafQueue {
    /// How many of the first active applications an offer may skip.
    pub fn count_satisfied(&mut self) -> usize {
        if self.satisfied.records_made != self.users.records_made {
            self.satisfied.records_made = self.users.records_made;
            self.satisfied.forget();
        }
        self.satisfied.count
    }

    /// To be called after a visit to the application at `place`.
    pub fn note_if_satisfied(&mut self, place: usize, app: &SchedulerApplication) {
        let attempt = &app.attempt;
        let satisfied = &mut self.satisfied;
        let wants_nothing = || attempt.scheduling_info.pending_in.iter().all(|(_, size)| size.is_zero());
        if place == satisfied.count && !attempt.stopped && attempt.reserved.is_empty() && wants_nothing() {
            satisfied.count += 1;
            if satisfied.representatives.iter().all(|&other| self.active[other].user != app.user) {
                satisfied.representatives.push(place);
            }
        }
    }
}

impl CapacityScheduler {
    /// Makes up for the visits that an offer has skipped.
    pub(super) fn visit_satisfied_apps(&mut self, id: QueueId, mode: SchedulingMode, cluster: &Cluster) {
        for index in 0..self.queues[id].leaf().satisfied.representatives.len() {
            let leaf = self.queues[id].leaf();
            let entry = &leaf.active[leaf.satisfied.representatives[index]];
            if let Some(app) = entry.current(cluster).filter(|app| app.queue == id) {
                self.check_user_limit(id, app, mode, Resource::ZERO, cluster);
            }
        }
    }
}
