//! The machines, which run containers and heartbeat. Models a NodeManager's `NodeStatusUpdaterImpl`.

use std::ops::{Index, IndexMut};

use super::timers::{Timer, Timers};
use super::{Actor, World};
use crate::config::SchedulerSettings;
use crate::kernel::StirredNodes;
use crate::model::{ByNode, ContainerId, ContainerStatus, ExitStatus, Few, Millis, NodeId, RackId, Resource, Text};
use crate::rm::{Call, NodeAction, Reply};
use crate::scenario::NodePlan;

/// The exit status of a container that was stopped on request: `KILLED_BY_APPMASTER`.
pub const STOPPED: ExitStatus = ExitStatus(-105);

#[derive(Clone, Debug)]
pub struct NodeManager {
    pub id: NodeId,
    pub rack: RackId,
    pub size: Resource,
    /// The label that the administrator gives the node before it joins.
    pub(super) first_label: Option<Text>,
    /// `false` once the node has been removed, or told to shut down.
    pub is_on: bool,
    pub is_healthy: bool,
    /// Whether the node is cut off from the network. It runs on, but nothing gets in or out.
    pub is_silent: bool,
    pub has_registered: bool,
    /// In the order of their ids.
    processes: Vec<Process>,
    /// Started since the last heartbeat.
    launched: Few<ContainerId>,
    /// Grown since the last heartbeat.
    pub(super) resized: Vec<ContainerId>,
}

#[derive(Clone, Copy, Debug)]
struct Process {
    id: ContainerId,
    /// `None` for a process that runs until it is stopped.
    ends: Option<Millis>,
    exit: ExitStatus,
}

/// In the order in which they were added.
#[derive(Clone, Debug, Default)]
pub struct NodeManagers {
    all: ByNode<NodeManager>,
    /// Every node that is borrowed for a change is noted here.
    pub(super) stirred: StirredNodes,
}

impl NodeManagers {
    pub fn get(&self, id: NodeId) -> Option<&NodeManager> {
        self.all.get(&id)
    }

    pub fn iter(&self) -> std::slice::Iter<'_, NodeManager> {
        self.all.values()
    }

    pub(super) fn stir_all(&mut self) {
        for &id in self.all.keys() {
            self.stirred.insert(id);
        }
    }
}

impl Index<NodeId> for NodeManagers {
    type Output = NodeManager;

    fn index(&self, id: NodeId) -> &NodeManager {
        &self.all[&id]
    }
}

impl IndexMut<NodeId> for NodeManagers {
    fn index_mut(&mut self, id: NodeId) -> &mut NodeManager {
        self.stirred.insert(id);
        &mut self.all[&id]
    }
}

impl NodeManager {
    pub fn is_reachable(&self) -> bool {
        self.is_on && !self.is_silent
    }

    fn place_of(&self, container: ContainerId) -> Result<usize, usize> {
        self.processes.binary_search_by_key(&container, |process| process.id)
    }

    /// The process runs until it is given an end.
    pub(super) fn start(&mut self, container: ContainerId) {
        let process = Process { id: container, ends: None, exit: ExitStatus::SUCCESS };
        match self.place_of(container) {
            Ok(place) => self.processes[place] = process,
            Err(place) => self.processes.insert(place, process),
        }
        self.launched.push(container);
    }

    /// Ends the container's process at `time`, unless it has ended by then.
    pub(super) fn stop(&mut self, container: ContainerId, exit: ExitStatus, time: Millis, timers: &mut Timers) {
        if self.is_running(container, time)
            && let Ok(place) = self.place_of(container)
        {
            self.processes[place] = Process { id: container, ends: Some(time), exit };
            timers.note_container_end(time, self.id);
        }
    }

    pub fn is_running(&self, container: ContainerId, now: Millis) -> bool {
        self.place_of(container).is_ok_and(|place| self.processes[place].ends.is_none_or(|end| end > now))
    }

    /// When a container's process will end by itself.
    pub fn end_of(&self, container: ContainerId) -> Option<Millis> {
        self.processes[self.place_of(container).ok()?].ends
    }

    /// When the node will next have news for the ResourceManager.
    pub(super) fn next_end(&self) -> Option<Millis> {
        self.processes.iter().filter_map(|process| process.ends).min().filter(|_| self.is_reachable())
    }

    /// Whether the node's heartbeats get through, and say only that all is well until [`Self::next_end`].
    pub(super) fn has_nothing_to_report(&self) -> bool {
        self.is_reachable() && self.is_healthy && self.launched.is_empty() && self.resized.is_empty()
    }

    fn report(&mut self, now: Millis) -> Call {
        let mut finished = Few::new();
        self.processes.retain(|&Process { id, ends, exit }| {
            let has_ended = ends.is_some_and(|end| end <= now);
            if has_ended {
                finished.push(ContainerStatus { id, exit });
            }
            !has_ended
        });
        let launched = std::mem::take(&mut self.launched);
        let mut resized = std::mem::take(&mut self.resized);
        resized.retain(|&id| self.place_of(id).is_ok());
        Call::Heartbeat { node: self.id, launched, finished, resized, healthy: self.is_healthy }
    }
}

impl World {
    /// Each node registers now, and heartbeats at an offset of its own.
    pub(super) fn add_nodes(&mut self, plans: &[NodePlan]) {
        for plan in plans {
            let names = &mut self.rm.kernel.names;
            let id = names.intern_place(&plan.name).as_node();
            let rack = names.intern_place(&plan.rack).as_rack();
            let node = NodeManager {
                id,
                rack,
                size: plan.size,
                first_label: plan.label.clone(),
                is_on: true,
                is_healthy: true,
                is_silent: false,
                has_registered: false,
                processes: Vec::new(),
                launched: Few::new(),
                resized: Vec::new(),
            };
            self.nodes.all.insert(id, node);
            if plan.label.is_some() {
                self.timers.add(self.now, Timer::LabelNode(id));
            }
            self.switch_on(id);
        }
    }

    /// The NodeManager starts afresh, with no containers.
    pub(super) fn switch_on(&mut self, id: NodeId) {
        let node = &mut self.nodes[id];
        node.is_on = true;
        node.has_registered = false;
        self.timers.add(self.now, Timer::RegisterNode(id));
        let offset = 1 + self.draw(self.plan.settings.node_heartbeat);
        self.timers.add(self.now + offset, Timer::FirstHeartbeat(id));
    }

    pub(super) fn register_node(&mut self, id: NodeId) {
        let node = &mut self.nodes[id];
        if !node.is_reachable() {
            return;
        }
        // A node that is asked to register again keeps its containers running, and reports them.
        let resync = std::mem::replace(&mut node.has_registered, true);
        let call = Call::RegisterNode { node: id, rack: Some(node.rack), size: node.size, resync };
        if let Ok(Reply::NodeRegistered(NodeAction::Shutdown)) = self.call(Actor::Node(id), call) {
            self.switch_off(id);
        }
        self.cluster_changed();
    }

    pub(super) fn first_heartbeat(&mut self, id: NodeId) {
        // A node that is started again within one interval still has its turn.
        if self.nodes[id].is_on && self.timers.heartbeats.first_turn_of(id, self.now).is_none() {
            self.wake_all_nodes();
            self.heartbeat(id);
            self.timers.heartbeats.join(id, self.now);
        }
    }

    /// A node that is off has no further turns.
    pub(super) fn take_turn(&mut self, id: NodeId) {
        if self.nodes[id].is_on {
            self.count_passed_heartbeats(id);
            self.heartbeat(id);
        } else {
            self.wake_all_nodes();
            self.timers.heartbeats.remove_latest();
        }
    }

    /// The node's regular turns stay as they are.
    pub(super) fn out_of_band_heartbeat(&mut self, id: NodeId) {
        if self.nodes[id].next_end().is_some_and(|end| end <= self.now) {
            self.count_passed_heartbeats(id);
            self.heartbeat(id);
        }
    }

    pub(super) fn heartbeat(&mut self, id: NodeId) {
        if !self.nodes[id].is_reachable() {
            return;
        }
        if self.rm.scheduler.policy().is_multi_node() && !self.rm.scheduler.has_no_use_for_any_node() {
            self.catch_up();
        }
        let call = self.nodes[id].report(self.now);
        // A finished container's AM has yet to hear of the end, and its room has yet to be offered.
        if matches!(&call, Call::Heartbeat { finished, .. } if !finished.is_empty()) {
            self.last_change = self.now;
        }
        let Ok(Reply::Heartbeat(reply)) = self.call(Actor::Node(id), call) else { return };
        let mut to_kill = reply.kill;
        for &app in &reply.finished_apps {
            to_kill.extend(self.nodes[id].processes.iter().map(|process| process.id).filter(|id| id.app() == app));
        }
        for container in to_kill {
            self.kill_process(id, container, ExitStatus::KILLED_BY_RM);
        }
        match reply.action {
            NodeAction::Normal => {}
            NodeAction::Resync => self.timers.add(self.now, Timer::RegisterNode(id)),
            NodeAction::Shutdown => {
                self.switch_off(id);
                self.cluster_changed();
            }
        }
    }

    /// Stops a container's process, and with it the AM if the container is an AM's.
    pub(super) fn kill_process(&mut self, node: NodeId, container: ContainerId, exit: ExitStatus) {
        self.nodes[node].stop(container, exit, self.now, &mut self.timers);
        if self.ams.get(&container.attempt).is_some_and(|am| am.container.is_some_and(|own| own.id == container)) {
            self.ams.remove(&container.attempt);
        }
    }

    pub(super) fn switch_off(&mut self, id: NodeId) {
        self.nodes[id].is_on = false;
        self.nodes[id].processes.clear();
        self.nodes[id].launched.clear();
        self.ams.retain(|_, am| am.container.is_none_or(|own| own.node != id));
    }

    /// The Fair scheduler does not wait for its next round when a node comes or goes.
    pub(super) fn cluster_changed(&mut self) {
        self.last_change = self.now;
        // The round at time zero follows the first nodes anyway.
        if self.now > 0 && matches!(self.plan.settings.scheduler, SchedulerSettings::Fair(_)) {
            self.timers.add(self.now, Timer::UpdateShares(None));
        }
    }
}
