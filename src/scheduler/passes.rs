//! Scheduling that does not wait for heartbeats: the passes of Capacity's `AsyncScheduleThread` and of Fair's
//! `ContinuousSchedulingThread`.

use super::{Cluster, Policy, Scheduler, SchedulerNode};
use crate::kernel::Kernel;
use crate::model::Millis;

impl Cluster {
    /// The opposite of `SchedulerUtils.isNodeHeartbeated`.
    pub(super) fn is_silent(&self, node: &SchedulerNode, now: Millis) -> bool {
        now - node.last_heartbeat > self.settings.skip_node_interval
    }
}

impl Policy {
    /// Whether Capacity places containers on nodes other than the one that heartbeats, and so asks which are silent.
    pub fn looks_beyond_heartbeats(&self) -> bool {
        self.capacity().is_some_and(|capacity| capacity.committer.is_some() || capacity.multi_node.is_some())
    }

    pub fn is_multi_node(&self) -> bool {
        self.capacity().is_some_and(|capacity| capacity.multi_node.is_some())
    }

    /// How many of Capacity's proposals wait to be committed.
    pub fn backlog(&self) -> usize {
        self.capacity().and_then(|capacity| capacity.committer.as_ref()).map_or(0, |committer| committer.backlog())
    }
}

impl Scheduler {
    /// One pass, if the scheduler has a thread for that. Capacity's begins at a random node, which `start` stands for.
    pub fn schedule(&mut self, start: usize, kernel: &mut Kernel) {
        if !self.cluster.is_ready_for_allocating(kernel.now) {
            return;
        }
        match &mut self.policy {
            Policy::Fifo(_) => {}
            Policy::Capacity(capacity) => capacity.schedule(start, &mut self.cluster, kernel),
            Policy::Fair(fair) => fair.continuous_scheduling_attempt(&mut self.cluster, kernel),
        }
    }

    /// Capacity's `ResourceCommitterService` takes so many proposals, oldest first.
    pub fn commit(&mut self, count: usize, kernel: &mut Kernel) {
        if let Policy::Capacity(capacity) = &mut self.policy {
            capacity.commit_backlog(count, &mut self.cluster, kernel);
        }
    }
}
