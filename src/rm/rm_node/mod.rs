//! A node and its state machine. Models `RMNodeImpl` and `NodesListManager.handle`. What a node makes of a status report is in
//! `status`.
//!
//! Transcript: `tests/transcripts/rm/nodes.txt`.

mod status;

use std::collections::{BTreeMap, BTreeSet};

use super::{NodeAction, NodeHeartbeatResponse, ResourceManager, RmApps};
use crate::config::Change;
use crate::kernel::{Kernel, LivelinessMonitor, Row, StateMachine, TransitionArc};
use crate::model::{
    AppId, ContainerId, ContainerList, ContainerStatus, Event, Few, NodeId, NodeState, NodesListEvent, RackId,
    Resource, ResourceOption, RmAppEvent, RmNodeEvent, RmNodeEventType as On, SchedulerEvent, Subject,
    UpdatedContainerInfo,
};

#[derive(Clone, Debug, Default)]
pub struct RmNode {
    pub id: NodeId,
    pub rack: RackId,
    pub size: Resource,
    pub state: NodeState,
    /// How many nodes had registered before this one.
    pub(super) registration: usize,
    /// `originalTotalCapability`: the size before draining began to shrink the node.
    pub original_size: Option<Resource>,
    /// In seconds; negative for no limit.
    pub decommissioning_timeout: i32,
    /// How each earlier incarnation ended. A host that registers after it was given up is a new node to Hadoop.
    earlier_incarnations: Vec<NodeState>,
    pub(super) response_id: u32,
    launched: ContainerList,
    /// The containers whose end has been passed on, so that a repeated report is ignored.
    completed: ContainerList,
    /// The applications that have had a container here, sorted.
    running_apps: Vec<AppId>,
    /// Whether some `launched` container may belong to none of the `running_apps`.
    has_orphans: bool,
    /// The news that the scheduler has yet to see.
    updates: Option<Box<UpdatedContainerInfo>>,
    // These four make up the answer to the next heartbeat.
    containers_to_clean: BTreeSet<ContainerId>,
    finished_apps: Few<AppId, 4>,
    containers_to_update: BTreeMap<ContainerId, Resource>,
    acknowledged: Vec<ContainerId>,
}

#[derive(Clone, Copy, Debug)]
enum Effect {
    /// `AddNodeTransition`.
    Join,
    /// `StatusUpdateWhenHealthyTransition`.
    TakeStatus,
    /// `StatusUpdateWhenUnHealthyTransition`.
    Recover,
    /// `ReconnectNodeTransition`.
    Reconnect,
    /// `UpdateNodeResourceWhenRunningTransition`.
    Resize,
    /// `DecommissioningNodeTransition`.
    Drain,
    /// `RecommissionNodeTransition`.
    Recommission,
    /// `DeactivateNodeTransition`.
    Leave,
    /// `CleanUpContainerTransition`.
    CleanUpContainer,
    /// `UpdateContainersTransition`.
    UpdateContainer,
    /// `CleanUpAppTransition`.
    CleanUpApp,
    /// `AddContainersToBeRemovedFromNMTransition`.
    Acknowledge,
}

/// Events for a node that has left are dropped on arrival, so the final states need no rows.
#[rustfmt::skip]
static TABLE: StateMachine<NodeState, On, Effect> = StateMachine::new({
    use Effect::*;
    use NodeState::*;
    &[
        Row::new(&[New], &[On::Started], &[Running], Join, "the scheduler may now use it"),
        Row::new(&[Running], &[On::StatusUpdate], &[Running, Unhealthy], TakeStatus, "the scheduler gets its news, or loses the node if it is unhealthy"),
        Row::new(&[Unhealthy], &[On::StatusUpdate], &[Unhealthy, Running], Recover, "it goes back to the scheduler only if it is healthy again"),
        Row::new(&[Running, Unhealthy], &[On::Reconnected], &[], Reconnect, "its NodeManager has restarted"),
        Row::new(&[New, Running, Unhealthy], &[On::ResourceUpdate], &[], Resize, "an administrator has changed its size"),
        Row::new(&[Running, Unhealthy], &[On::GracefulDecommission], &[Decommissioning], Drain, "it may finish its work, but gets no more"),
        Row::new(&[Decommissioning], &[On::GracefulDecommission], &[], Drain, "it has been given another timeout"),
        Row::new(&[Decommissioning], &[On::StatusUpdate], &[Decommissioning, Decommissioned], TakeStatus, "the scheduler gets its news, until no application needs the node"),
        Row::new(&[Decommissioning], &[On::Reconnected], &[Decommissioning, Decommissioned], Reconnect, "its NodeManager has restarted, and is not needed unless it has work"),
        Row::new(&[Decommissioning], &[On::ResourceUpdate], &[], Resize, "it shrinks to what its containers use, so that nothing new fits"),
        Row::new(&[Decommissioning], &[On::Recommission], &[Running], Recommission, "it has left the exclude file, and gets its size back"),
        Row::new(&[New, Running, Unhealthy, Decommissioning], &[On::Decommission], &[Decommissioned], Leave, "it is out of service, and any containers on it are given up"),
        Row::new(&[Running, Unhealthy, Decommissioning], &[On::CleanupContainer], &[], CleanUpContainer, "the answer to its next heartbeat will tell it to stop the container"),
        Row::new(&[Running], &[On::UpdateContainer], &[], UpdateContainer, "the answer to its next heartbeat will give it the container's new size"),
        Row::new(&[Running, Unhealthy, Decommissioning], &[On::CleanupApp], &[], CleanUpApp, "the answer to its next heartbeat will tell it to clear up after the application"),
        Row::new(&[New, Running, Unhealthy, Decommissioning], &[On::FinishedContainersPulledByAm], &[], Acknowledge, "it may forget the ended containers, now that nobody else needs to hear of them"),
        Row::new(&[New, Running, Unhealthy, Decommissioning], &[On::Expire], &[Lost], Leave, "it has been silent for too long, and its containers are given up"),
        Row::new(&[Running, Unhealthy, Decommissioning], &[On::Rebooting], &[Rebooted], Leave, "its heartbeats are out of step, so it must register again"),
        Row::new(&[Running, Unhealthy, Decommissioning], &[On::Shutdown], &[Shutdown], Leave, "it has signed off, and its containers are given up"),
    ]
});

pub fn arcs() -> Vec<TransitionArc> {
    TABLE.arcs()
}

/// The transition of a host that is known only from the exclude file.
pub(super) fn decommission_unknown(host: Subject, kernel: &mut Kernel) {
    if let Some(transition) = TABLE.begin(host, NodeState::New, On::Decommission, kernel) {
        transition.finish(None, kernel);
    }
}

/// What a node needs in order to go through a status report.
struct Context<'a> {
    /// Every container that the NodeManager has running.
    running: &'a ContainerList,
    apps: &'a RmApps,
    allocation_expirer: &'a mut LivelinessMonitor<ContainerId>,
    kernel: &'a mut Kernel,
}

impl ResourceManager {
    /// `handle`: follows the table's row for the event.
    pub(super) fn handle_node(&mut self, id: NodeId, event: &RmNodeEvent) {
        let Some(node) = self.nodes.get_mut(&id).filter(|node| node.state.is_active()) else { return };
        self.stirred_nodes.insert(id);
        let Some(transition) = TABLE.begin(Subject::Node(id), node.state, event.into(), &mut self.kernel) else {
            return;
        };
        let is_draining = node.state == NodeState::Decommissioning;
        let cluster = &self.scheduler.cluster;
        let has_scheduled_am_containers = || {
            let mut containers = cluster.nodes.get(&id).into_iter().flat_map(|node| node.containers.iter());
            cluster.has(Change::DrainWaitsForAms) && containers.any(|container| container.is_am)
        };
        let is_drained = is_draining && node.running_apps.is_empty() && !has_scheduled_am_containers();
        let context = &mut Context {
            running: &self.node_reports[&id].running,
            apps: &self.apps,
            allocation_expirer: &mut self.scheduler.cluster.allocation_expirer,
            kernel: &mut self.kernel,
        };
        let mut chosen = None;
        match (transition.effect(), event) {
            (Effect::Join, RmNodeEvent::Started { finished }) => node.start(finished, context),
            (Effect::TakeStatus, _) if is_drained => {
                node.report_node_unusable(context.kernel);
                chosen = Some(NodeState::Decommissioned);
            }
            (Effect::TakeStatus, RmNodeEvent::StatusUpdate { healthy: false, .. }) if is_draining => {}
            (Effect::TakeStatus, RmNodeEvent::StatusUpdate { healthy: true, finished, resized }) => {
                node.handle_container_status(finished, context);
                node.handle_reported_increased_containers(resized);
                context.kernel.post(Event::Scheduler(SchedulerEvent::NodeUpdate(id, node.updates.take())));
            }
            (Effect::TakeStatus, RmNodeEvent::StatusUpdate { healthy: false, .. }) => {
                node.report_node_unusable(context.kernel);
                chosen = Some(NodeState::Unhealthy);
            }
            (Effect::Recover, RmNodeEvent::StatusUpdate { healthy, .. }) => {
                if *healthy {
                    node.report_node_running(UpdatedContainerInfo::default(), context.kernel);
                    chosen = Some(NodeState::Running);
                }
            }
            (Effect::Reconnect, RmNodeEvent::Reconnected { finished, .. })
                if is_draining && context.running.is_empty() && finished.is_empty() =>
            {
                node.report_node_unusable(context.kernel);
                chosen = Some(NodeState::Decommissioned);
            }
            (Effect::Reconnect, RmNodeEvent::Reconnected { size, finished }) => {
                node.reconnect(**size, finished, context)
            }
            (Effect::Resize, RmNodeEvent::ResourceUpdate(option)) => node.resize(**option, context.kernel),
            (Effect::Drain, &RmNodeEvent::GracefulDecommission(timeout)) => node.drain(timeout, context.kernel),
            (Effect::Recommission, _) => node.recommission(context.kernel),
            (Effect::Leave, _) => node.report_node_unusable(context.kernel),
            (Effect::CleanUpContainer, &RmNodeEvent::CleanupContainer(container)) => {
                node.containers_to_clean.insert(container);
            }
            (Effect::UpdateContainer, RmNodeEvent::UpdateContainer(container, size)) => {
                node.containers_to_update.insert(*container, **size);
            }
            (Effect::CleanUpApp, &RmNodeEvent::CleanupApp(app)) => node.clean_up(app),
            (Effect::Acknowledge, RmNodeEvent::FinishedContainersPulledByAm(ids)) => node.acknowledged.extend(ids),
            (effect, _) => unreachable!("no row pairs {effect:?} with {event:?}"),
        }
        let state = transition.finish(chosen, &mut self.kernel);
        if std::mem::replace(&mut node.state, state) != state {
            // Hadoop's scheduler reads these off the node itself.
            self.scheduler.cluster.nodes.update(id, |node| {
                node.has_left |= !state.is_active();
                node.is_decommissioning = state == NodeState::Decommissioning;
            });
        }
    }

    /// `NodesListManager.handle`: each application is handed the change directly, not through the dispatcher.
    pub(super) fn tell_apps_about(&mut self, node: NodeId) {
        let listening: Vec<_> = self.apps.values().filter(|app| !app.state.end_is_stored()).map(|app| app.id).collect();
        for app in listening {
            self.handle_app(app, &RmAppEvent::NodeUpdate(node));
        }
    }
}

impl RmNode {
    pub(super) fn new(id: NodeId, rack: RackId, size: Resource, registration: usize, earlier: Option<Self>) -> Self {
        let earlier_incarnations =
            earlier.map(|node| [node.earlier_incarnations, vec![node.state]].concat()).unwrap_or_default();
        Self { id, rack, size, registration, earlier_incarnations, ..Self::default() }
    }

    /// The applications that have had a container here, and have not ended.
    pub fn running_apps(&self) -> &[AppId] {
        &self.running_apps
    }

    /// Which of the host's incarnations this is, from 0.
    pub(super) fn incarnation(&self) -> usize {
        self.earlier_incarnations.len()
    }

    pub(super) fn state_in(&self, incarnation: usize) -> NodeState {
        self.earlier_incarnations.get(incarnation).copied().unwrap_or(self.state)
    }

    /// `setAndUpdateNodeHeartbeatResponse`: the answer to a heartbeat. The answer is put together before the
    /// heartbeat's own news is looked at.
    pub(super) fn set_and_update_node_heartbeat_response(&mut self) -> NodeHeartbeatResponse {
        for id in self.acknowledged.drain(..) {
            self.completed.remove(id);
        }
        NodeHeartbeatResponse {
            action: NodeAction::Normal,
            kill: std::mem::take(&mut self.containers_to_clean).into_iter().collect(),
            resize: std::mem::take(&mut self.containers_to_update).into_iter().collect(),
            finished_apps: std::mem::take(&mut self.finished_apps),
        }
    }

    fn start(&mut self, finished: &[ContainerStatus], context: &mut Context) {
        // Quirk: `AddNodeTransition` does not recover the containers of a node that was once given up.
        let mut containers = UpdatedContainerInfo::default();
        if self.earlier_incarnations.is_empty() {
            self.launched = context.running.clone();
            containers.launched = context.running.ids().collect();
            containers.finished = Few::from_slice(finished);
        }
        self.handle_running_apps(finished, context);
        self.report_node_running(containers, context.kernel);
    }

    fn report_node_running(&self, containers: UpdatedContainerInfo, kernel: &mut Kernel) {
        self.add_to_scheduler(containers, kernel);
        kernel.post(Event::NodesList(self.id, NodesListEvent::NodeUsable));
    }

    fn add_to_scheduler(&self, containers: UpdatedContainerInfo, kernel: &mut Kernel) {
        let Self { id: node, rack, size, .. } = *self;
        kernel.post(Event::Scheduler(SchedulerEvent::NodeAdded {
            node,
            rack,
            size: size.into(),
            containers: containers.into(),
        }));
    }

    fn report_node_unusable(&mut self, kernel: &mut Kernel) {
        self.updates = None;
        if self.state != NodeState::Unhealthy {
            kernel.post(Event::Scheduler(SchedulerEvent::NodeRemoved(self.id)));
        }
        kernel.post(Event::NodesList(self.id, NodesListEvent::NodeUnusable));
    }

    fn resize(&mut self, option: ResourceOption, kernel: &mut Kernel) {
        self.size = option.size;
        if matches!(self.state, NodeState::Running | NodeState::Decommissioning) {
            kernel.post(Event::Scheduler(SchedulerEvent::NodeResourceUpdate(self.id, option.into())));
        }
    }

    fn drain(&mut self, timeout: i32, kernel: &mut Kernel) {
        self.decommissioning_timeout = timeout;
        if self.state != NodeState::Decommissioning {
            self.original_size = Some(self.size);
            kernel.post(Event::NodesList(self.id, NodesListEvent::NodeDecommissioning));
        }
    }

    /// Quirk: `RecommissionNodeTransition` does not add a node to the scheduler again, so a node that was unhealthy when
    /// its draining began comes back RUNNING and stays unused.
    fn recommission(&mut self, kernel: &mut Kernel) {
        let size = self.original_size.take().unwrap_or(self.size);
        self.resize(ResourceOption { size, kills_excess: true }, kernel);
        kernel.post(Event::NodesList(self.id, NodesListEvent::NodeUsable));
    }

    /// A node that comes back empty is taken out of the scheduler and put in again.
    fn reconnect(&mut self, size: Resource, finished: &[ContainerStatus], context: &mut Context) {
        if context.running.is_empty() && finished.is_empty() {
            self.updates = None;
            self.size = size;
            context.kernel.post(Event::Scheduler(SchedulerEvent::NodeRemoved(self.id)));
            if self.state == NodeState::Running {
                self.add_to_scheduler(UpdatedContainerInfo::default(), context.kernel);
            }
            return;
        }
        self.handle_container_status(finished, context);
        self.handle_running_apps(finished, context);
        if size != self.size && self.state == NodeState::Running {
            self.resize(ResourceOption { size, kills_excess: false }, context.kernel);
        }
        self.size = size;
    }
}
