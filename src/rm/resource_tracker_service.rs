//! What NodeManagers and administrators ask about nodes. Models `ResourceTrackerService` and
//! `AdminService.updateNodeResource`.
//!
//! Transcript: `tests/transcripts/rm/nodes.txt`.

use super::{NodeAction, NodeHeartbeatResponse, Reply, ResourceManager, RmNode, YarnException};
use crate::model::{
    ContainerId, ContainerList, ContainerStatus, Event, NodeId, RackId, RefusalMessage, Resource, ResourceOption,
    RmAppAttemptEvent, RmNodeEvent,
};

/// `NodeStatus`. A real heartbeat lists every container. Our heartbeats carry only the changes, and the whole list is
/// kept here.
#[derive(Clone, Debug, Default)]
pub struct NodeStatus {
    pub running: ContainerList,
    /// Ends that were reported to a ResourceManager that did not know the node.
    undelivered: Vec<ContainerStatus>,
    pub(super) response_id: u32,
}

impl ResourceManager {
    fn active_node(&mut self, id: NodeId) -> Option<&mut RmNode> {
        self.nodes.get_mut(&id).filter(|node| node.state.is_active())
    }

    pub(super) fn is_am_container(&self, id: ContainerId) -> bool {
        let attempt = self.apps.get(&id.app()).and_then(|app| app.attempt(id.attempt));
        attempt.and_then(|attempt| attempt.am_container).is_some_and(|am| am.id == id)
    }

    /// `registerNodeManager`. A node that is excluded, or smaller than the minimum allocation, is told to shut down.
    pub(super) fn register_node_manager(
        &mut self,
        id: NodeId,
        rack: Option<RackId>,
        size: Resource,
        resync: bool,
    ) -> Reply {
        let reported = self.node_reports.get_or_default(id);
        let NodeStatus { running, undelivered, .. } = std::mem::take(reported);
        let mut finished = Vec::new();
        if resync {
            reported.running = running;
            finished = undelivered;
        }
        let min = self.settings.resources.min;
        if self.is_disallowed(id) || size.memory() < min.memory() || size.vcores() < min.vcores() {
            return Reply::NodeRegistered(NodeAction::Shutdown);
        }
        // Without preserved work the scheduler recovers nothing, so an attempt hears of its master's end directly.
        let ended_ams: Vec<_> = finished
            .iter()
            .filter(|done| !self.settings.preserve_work && self.is_am_container(done.id))
            .map(|&done| Event::Attempt(done.id.attempt, RmAppAttemptEvent::ContainerFinished(id, done)))
            .collect();
        let event = if let Some(node) = self.active_node(id) {
            node.response_id = 0;
            RmNodeEvent::Reconnected { size: size.into(), finished }
        } else {
            let rack = rack.unwrap_or_else(|| self.kernel.names.intern_place("/default-rack").as_rack());
            self.registrations += 1;
            let node = RmNode::new(id, rack, size, self.registrations, self.nodes.remove(&id));
            self.nodes.insert(id, node);
            RmNodeEvent::Started { finished }
        };
        self.kernel.post(Event::Node(id, event));
        self.nm_tokens.remove_node_key(id);
        self.nm_liveliness_monitor.unregister(id);
        self.nm_liveliness_monitor.register(id, self.kernel.now);
        for event in ended_ams {
            self.kernel.post(event);
        }
        Reply::NodeRegistered(NodeAction::Normal)
    }

    /// `nodeHeartbeat`. A node that is unknown, or whose heartbeats are out of step, is told to register again.
    pub(super) fn node_heartbeat(
        &mut self,
        id: NodeId,
        launched: &[ContainerId],
        finished: &[ContainerStatus],
        resized: &[ContainerId],
        healthy: bool,
    ) -> Reply {
        let reported = self.node_reports.get_or_default(id);
        for &container in launched {
            reported.running.insert(container);
        }
        for completion in finished {
            reported.running.remove(completion.id);
        }
        let response_id = reported.response_id;
        let mut action = NodeAction::Resync;
        if self.is_disallowed(id) {
            action = NodeAction::Shutdown;
        } else if self.active_node(id).is_some() {
            self.nm_liveliness_monitor.received_ping(id, self.kernel.now);
            let is_drained = self.is_ready_to_be_decommissioned(id);
            let node = &mut self.nodes[&id];
            if response_id != node.response_id {
                self.kernel.post(Event::Node(id, RmNodeEvent::Rebooting));
            } else if is_drained {
                self.kernel.post(Event::Node(id, RmNodeEvent::Decommission));
                self.nm_liveliness_monitor.unregister(id);
                action = NodeAction::Shutdown;
            } else {
                node.response_id = node.response_id.wrapping_add(1);
                self.node_reports[&id].response_id = node.response_id;
                let status = RmNodeEvent::StatusUpdate { healthy, finished: finished.into(), resized: resized.into() };
                self.kernel.post(Event::Node(id, status));
                return Reply::Heartbeat(node.set_and_update_node_heartbeat_response());
            }
        }
        let reported = &mut self.node_reports[&id];
        reported.response_id = 0;
        reported.undelivered.extend(finished);
        Reply::Heartbeat(NodeHeartbeatResponse { action, ..NodeHeartbeatResponse::default() })
    }

    pub(super) fn unregister_node_manager(&mut self, id: NodeId) -> Reply {
        if self.active_node(id).is_some() {
            self.nm_liveliness_monitor.unregister(id);
            self.kernel.post(Event::Node(id, RmNodeEvent::Shutdown));
        }
        Reply::None
    }

    pub(super) fn update_node_resource(&mut self, id: NodeId, size: Resource) -> Result<Reply, YarnException> {
        if self.active_node(id).is_none() {
            return Err(YarnException::new(
                YarnException::OTHER,
                format!("{} is not registered", self.kernel.names.place(id)),
            )
            .told_as(RefusalMessage::UnknownNode(id)));
        }
        self.kernel
            .post(Event::Node(id, RmNodeEvent::ResourceUpdate(ResourceOption { size, kills_excess: false }.into())));
        Ok(Reply::None)
    }
}
