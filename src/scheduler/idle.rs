//! The scheduler's part in skipping idle time. This module models nothing in Hadoop; `sim::idle` explains the skip.

use super::{Policy, Scheduler};
use crate::kernel::{CounterVisitor, IdlePeriod};
use crate::model::{AttemptId, Millis, NodeId};

impl Scheduler {
    /// Whether a pass of the scheduling thread could change anything.
    pub fn has_use_for_pass(&self) -> bool {
        self.cluster.reserved_nodes > 0
            || match &self.policy {
                Policy::Fifo(_) => false,
                Policy::Capacity(capacity) => capacity.has_pending_requests(&self.cluster),
                Policy::Fair(_) => self.cluster.apps.values().any(|app| app.attempt.scheduling_info.is_asking()),
            }
    }

    /// The moments at which the passing of time alone changes what the scheduler does with a node.
    pub fn deadlines(&self) -> impl Iterator<Item = Millis> {
        let nodes_have_had_time =
            self.cluster.started.saturating_add(self.cluster.settings.scheduling_wait).saturating_add(1);
        let locality = match &self.policy {
            Policy::Fair(fair) => fair.locality_deadlines(),
            Policy::Capacity(_) | Policy::Fifo(_) => Vec::new(),
        };
        locality.into_iter().chain([nodes_have_had_time])
    }

    /// Whether the heartbeat of any node without a reservation would change nothing.
    pub fn has_no_use_for_any_node(&self) -> bool {
        match &self.policy {
            Policy::Fifo(fifo) => fifo.has_no_use_for_any_node(&self.cluster),
            Policy::Capacity(capacity) => capacity.has_no_use_for_any_node(&self.cluster),
            Policy::Fair(fair) => fair.has_no_use_for_any_node(),
        }
    }

    /// Whether the offer of this node would change nothing, unless it has a reservation.
    pub fn has_no_use_for(&self, node: NodeId) -> bool {
        self.cluster.nodes.get(&node).is_some_and(|node| match &self.policy {
            Policy::Fifo(fifo) => fifo.has_no_use_for(node.id, &self.cluster),
            Policy::Capacity(capacity) => capacity.has_no_use_for(node, &self.cluster),
            Policy::Fair(fair) => fair.has_no_use_for(node),
        })
    }

    /// Whether an empty `allocate` call would do nothing but work out the headroom.
    pub fn has_nothing_for(&self, id: AttemptId) -> bool {
        let Some(attempt) = self.cluster.apps.get(&id.app).map(|app| &app.attempt) else { return false };
        let is_warned = match &self.policy {
            Policy::Fifo(_) => false,
            Policy::Capacity(capacity) => capacity.preemption.unannounced_to(id).next().is_some(),
            Policy::Fair(fair) => !fair.preemption_container_ids(id.app).is_empty(),
        };
        attempt.id == id
            && !attempt.stopped
            && !is_warned
            && attempt.newly_allocated.is_empty()
            && attempt.recovered_previous_containers.is_empty()
            && attempt.updates.is_empty()
    }

    /// The first moment at which the passing of time could change what the scheduler does with a heartbeat.
    pub fn idle_until(&self, idle: &IdlePeriod) -> Millis {
        let deadline = idle.first_deadline(self.deadlines());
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
