//! What node labels mean to each scheduler. Only Capacity heeds them, so this module models
//! `CapacityScheduler.updateNodeLabelsAndQueueResource`, and gives the other schedulers' empty answers.

use super::{Cluster, Policy, Scheduler, SchedulerApplication, YarnScheduler};
use crate::config::QueueLabels;
use crate::kernel::Kernel;
use crate::model::{Event, EventQueue, Limit, NodeId, SchedulerEvent};

impl Policy {
    pub fn supports_node_labels(&self) -> bool {
        matches!(self, Self::Capacity(_))
    }

    /// `getAccessibleNodeLabels` and `getDefaultNodeLabelExpression`; `None` if there is no such queue.
    pub fn queue_labels(&self, queue: &str) -> Option<&QueueLabels> {
        match self {
            Self::Fifo(_) => Some(QueueLabels::NONE),
            Self::Capacity(capacity) => capacity.queue_labels(queue),
            Self::Fair(fair) => fair.has_queue(queue).then_some(QueueLabels::NONE),
        }
    }

    /// Checks that labels leave each of the application's requests any node at all.
    pub fn check_labels(&self, cluster: &Cluster, app: &SchedulerApplication) -> Result<(), Limit> {
        self.capacity().map_or(Ok(()), |capacity| capacity.check_labels(app, cluster))
    }
}

impl Scheduler {
    /// `updateLabelsOnNode`: the node loses its reservation, and its containers count in the new partition from now on.
    pub(super) fn update_labels_on_node(&mut self, id: NodeId, kernel: &mut Kernel) {
        let Policy::Capacity(capacity) = &mut self.policy else {
            self.cluster.relabel(id);
            return;
        };
        // Quirk: `RMNodeLabelsManager.updateNodeResource` takes a node out and puts it back. Only the second of the two
        // events names the node.
        let is_for_node =
            |event: &Event| matches!(event, Event::Scheduler(SchedulerEvent::NodeLabelsUpdate(node)) if *node == id);
        if !kernel.dispatcher.first(EventQueue::Scheduler).is_some_and(is_for_node) {
            capacity.unreserve_node(&mut self.cluster, id, kernel);
        }
        if let Some(earlier) = self.cluster.relabel(id) {
            capacity.node_partition_updated(id, earlier, &self.cluster, kernel);
        }
        capacity.cluster_changed(&self.cluster, kernel);
    }

    /// Capacity tells `RMNodeLabelsManager` of each node that comes or goes. The label manager answers with an event,
    /// whether or not the node has a label.
    pub(super) fn tell_label_manager(&self, node: NodeId, kernel: &mut Kernel) {
        if self.policy.supports_node_labels() {
            kernel.post(Event::Scheduler(SchedulerEvent::NodeLabelsUpdate(node)));
        }
    }
}
