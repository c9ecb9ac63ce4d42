//! The end of a container or a reservation. Models `AbstractYarnScheduler.completedContainer`.

use super::{Policy, RmContainer, Scheduler};
use crate::kernel::Kernel;
use crate::model::{ContainerId, NodeId, RmContainerEvent, RmContainerState};

impl Scheduler {
    /// `completedContainer`: ends a live container, and returns whether there was such a container.
    pub(super) fn completed_container(
        &mut self,
        id: ContainerId,
        event: &RmContainerEvent,
        kernel: &mut Kernel,
    ) -> bool {
        let Some(container) = self.cluster.container_completed(id, event, kernel) else { return false };
        self.log_released(&container, kernel);
        self.policy.scheduler().completed_container_internal(&self.cluster, &container, kernel);
        // `completeOustandingUpdatesWhichAreReserved`: an increase for this container no longer needs the node.
        if self.cluster.reservation(container.node).is_some_and(|reserved| reserved.key.resizes == Some(id)) {
            self.unreserve_node(container.node, kernel);
        }
        self.recover_resource_request_for_container(&container, kernel);
        self.cluster.remember_until_reported(container, event);
        true
    }

    /// `recoverResourceRequestForContainer`: if a container ends before its AM has fetched it, the scheduler asks again
    /// on the AM's behalf. The AM believes that its ask is still open.
    pub(super) fn recover_resource_request_for_container(&mut self, container: &RmContainer, kernel: &Kernel) {
        let Some(container_request) = &container.container_request else { return };
        if let Some(app) = self.cluster.apps.get_mut(&container.id.app()).filter(|app| !app.attempt.stopped) {
            let change = app.attempt.scheduling_info.recover_resource_request(container, container_request);
            self.policy.scheduler().update_pending_resources(app, change, kernel);
        }
    }

    /// `CONTAINER_EXPIRED`: a container was not started in time, or its node has not confirmed an increase in time.
    pub(super) fn container_expired(&mut self, id: ContainerId, kernel: &mut Kernel) {
        if self.cluster.container(id).is_some_and(|container| container.state == RmContainerState::Running) {
            self.rollback_container_update(id, kernel);
        } else {
            self.completed_container(id, &RmContainerEvent::Expire, kernel);
        }
    }

    /// Gives up the node's reservation, if the node has one. FIFO never reserves.
    pub(super) fn unreserve_node(&mut self, node: NodeId, kernel: &mut Kernel) {
        match &mut self.policy {
            Policy::Fifo(_) => {}
            Policy::Capacity(capacity) => capacity.unreserve_node(&mut self.cluster, node, kernel),
            Policy::Fair(_) => super::fair::unreserve_node(&mut self.cluster, node, kernel),
        }
    }

    /// `killReservedContainer`.
    pub(super) fn kill_reserved_container(&mut self, id: ContainerId, kernel: &mut Kernel) {
        let Some(app) = self.cluster.apps.get(&id.app()) else { return };
        if let Some(reserved) = app.attempt.reserved.iter().find(|container| container.id == id) {
            self.unreserve_node(reserved.node, kernel);
        }
    }

    /// Takes a container off its queues' use alone, so that a test can see the damage noticed.
    #[cfg(test)]
    pub fn uncharge(&mut self, container: &RmContainer, kernel: &Kernel) {
        self.policy.scheduler().completed_container_internal(&self.cluster, container, kernel);
    }
}
