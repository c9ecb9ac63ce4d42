//! Nodes as they come, heartbeat, change and go. Models `AbstractYarnScheduler.nodeUpdate`, and each scheduler's
//! `addNode` and `removeNode`.

use super::{Policy, Scheduler, SchedulerNode};
use crate::kernel::Kernel;
use crate::model::{
    ContainerStatus, Event, ExitStatus, Few, LogStatement, NodeId, ResourceOption, RmContainerEvent, RmNodeEvent,
    SchedulerEvent, UpdatedContainerInfo,
};

impl Scheduler {
    /// `addNode`.
    pub(super) fn add_node(&mut self, node: SchedulerNode, kernel: &mut Kernel) {
        let id = node.id;
        self.tell_label_manager(id, kernel);
        self.cluster.add_node(node);
        self.policy.scheduler().cluster_changed(&self.cluster, kernel);
        kernel.log(|_| LogStatement::NodeAdded {
            by: self.cluster.scheduler_kind(),
            node: id,
            cluster: self.cluster.size(),
        });
    }

    /// `nodeUpdate`: takes in what the node has reported, and then offers the node's free room.
    pub(super) fn node_update(&mut self, node: NodeId, updates: Option<&UpdatedContainerInfo>, kernel: &mut Kernel) {
        if self.cluster.nodes.get(&node).is_some_and(|node| self.cluster.is_silent(node, kernel.now))
            && self.policy.looks_beyond_heartbeats()
        {
            // Passes take the node up again.
            kernel.mark_activity();
        }
        if let Some(updates) = updates {
            self.update_new_container_info(node, updates, kernel);
            self.update_completed_containers(node, &updates.finished, kernel);
        }
        let Some(host) = self.cluster.nodes.get_mut(&node) else { return };
        host.last_heartbeat = kernel.now;
        self.shrink_if_decommissioning(node, kernel);
        self.signal_containers_if_overcommitted(node, true, kernel);
        if self.cluster.is_ready_for_allocating(kernel.now) {
            self.policy.scheduler().node_update(&mut self.cluster, node, kernel);
        }
    }

    /// `updateNewContainerInfo`: the node is told to stop each container that the scheduler does not know.
    fn update_new_container_info(&mut self, node: NodeId, updates: &UpdatedContainerInfo, kernel: &mut Kernel) {
        for &container in &updates.launched {
            if !self.cluster.container_launched_on_node(container, node, kernel) {
                kernel.post(Event::Node(node, RmNodeEvent::CleanupContainer(container)));
            }
        }
        for &container in &updates.resized {
            self.container_increased_on_node(container, node, kernel);
        }
    }

    /// `updateCompletedContainers`: frees the room of finished containers. No AM will hear of a container that the
    /// scheduler has ended already, so the node may forget that container at once.
    fn update_completed_containers(&mut self, node: NodeId, finished: &[ContainerStatus], kernel: &mut Kernel) {
        let mut untracked = Few::new();
        for &ContainerStatus { id, exit } in finished {
            if !self.completed_container(id, &RmContainerEvent::Finished(exit), kernel) {
                untracked.push(id);
                if let Some(app) = self.cluster.apps.get_mut(&id.app()) {
                    app.unreported_containers.remove(&id);
                }
            }
            if let Some(node) = self.cluster.nodes.get_mut(&node) {
                node.release_container(id, &mut self.cluster.tags);
            }
        }
        if !untracked.is_empty() {
            kernel.post(Event::Node(node, RmNodeEvent::FinishedContainersPulledByAm(untracked)));
        }
    }

    /// `removeNode`: the node's containers and its reservation are lost.
    pub(super) fn remove_node(&mut self, id: NodeId, kernel: &mut Kernel) {
        self.tell_label_manager(id, kernel);
        let Some(node) = self.cluster.nodes.get(&id) else { return };
        for container in node.containers.clone().iter() {
            let was_live = self.completed_container(container.id, &RmContainerEvent::Kill(ExitStatus::ABORTED), kernel);
            if !was_live && let Policy::Fifo(fifo) = &mut self.policy {
                fifo.ended_container_lost(container);
            }
            self.cluster.nodes[&id].release_container(container.id, &mut self.cluster.tags);
        }
        self.unreserve_node(id, kernel);
        self.cluster.remove_node(id);
        self.policy.scheduler().cluster_changed(&self.cluster, kernel);
        kernel.log(|_| LogStatement::NodeRemoved {
            by: self.cluster.scheduler_kind(),
            node: id,
            cluster: self.cluster.size(),
        });
    }

    /// `updateNodeResource`: after an administrator's change, the node keeps its containers even if they no longer fit.
    pub(super) fn update_node_resource(&mut self, id: NodeId, option: ResourceOption, kernel: &mut Kernel) {
        let size = option.size;
        if self.cluster.nodes.get(&id).is_some_and(|node| node.size != size) {
            // The label manager is told that the node has left and that it has come back, and answers both times.
            kernel.post(Event::Scheduler(SchedulerEvent::NodeLabelsUpdate(id)));
            kernel.post(Event::Scheduler(SchedulerEvent::NodeLabelsUpdate(id)));
            if let Some(node) = self.cluster.remove_node(id) {
                let kills_excess = node.kills_excess || option.kills_excess;
                self.cluster.add_node(SchedulerNode { size, kills_excess, ..node });
            }
            self.signal_containers_if_overcommitted(id, option.kills_excess, kernel);
        }
        self.policy.scheduler().cluster_changed(&self.cluster, kernel);
    }
}
