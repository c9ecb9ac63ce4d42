//! The scheduler's part in skipping idle time. This module models nothing in Hadoop; `sim::idle` explains the skip.

use super::{Policy, Scheduler};
use crate::kernel::{CounterVisitor, IdlePeriod};
use crate::model::Millis;

impl Scheduler {
    /// The first moment at which the passing of time could change what the scheduler does with a heartbeat.
    pub fn idle_until(&self, idle: &IdlePeriod) -> Millis {
        let nodes_have_had_time =
            self.cluster.started.saturating_add(self.cluster.settings.scheduling_wait).saturating_add(1);
        let deadline = idle.first_deadline([nodes_have_had_time]);
        match &self.policy {
            Policy::Fair(fair) => deadline.min(fair.next_starvation(idle)),
            Policy::Capacity(_) | Policy::Fifo(_) => deadline,
        }
    }

    /// Visits the counters of scheduling opportunities, in an order that holds throughout an idle period.
    pub fn visit_counters(&mut self, visit: CounterVisitor) {
        match &mut self.policy {
            Policy::Fifo(_) => {}
            Policy::Capacity(capacity) => capacity.visit_counters(&mut self.cluster, visit),
            Policy::Fair(fair) => fair.visit_counters(visit),
        }
    }

    /// Brings the time stamps to where they would be after `length` more idle time.
    pub fn skip(&mut self, idle: &IdlePeriod, length: Millis) {
        if let Policy::Fair(fair) = &mut self.policy {
            fair.advance_starvation(idle, length);
        }
    }
}
