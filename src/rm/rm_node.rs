//! A node and its state machine. Models `RMNodeImpl` and `NodesListManager`.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{NodeAction, NodeHeartbeatResponse, ResourceManager, RmApps};
use crate::kernel::{Kernel, LivelinessMonitor, Row, StateMachine, TransitionArc};
use crate::model::{
    AppId, ContainerId, ContainerList, ContainerStatus, Event, ExitStatus, Few, NodeId, NodeState, NodesListEvent,
    RackId, Resource, RmAppEvent, RmNodeEvent, RmNodeEventType as On, SchedulerEvent, Subject, UpdatedContainerInfo,
};

#[derive(Clone, Debug, Default)]
pub struct RmNode {
    pub id: NodeId,
    pub rack: RackId,
    pub size: Resource,
    pub state: NodeState,
    /// How each earlier life ended. A host that registers after it was given up is a new node to Hadoop.
    earlier_incarnations: Vec<NodeState>,
    pub(super) response_id: u32,
    launched: ContainerList,
    /// Ends that have been passed on, so that a repeated report is not.
    completed: ContainerList,
    /// Sorted.
    running_apps: Vec<AppId>,
    /// Whether some of the `launched` may belong to none of those.
    has_orphans: bool,
    /// Not yet seen by the scheduler.
    updates: Option<Box<UpdatedContainerInfo>>,
    // What the next heartbeat is answered with.
    /// Sorted.
    containers_to_clean: Vec<ContainerId>,
    finished_apps: Few<AppId, 4>,
    /// Sorted.
    containers_to_update: Vec<(ContainerId, Resource)>,
    acknowledged: Vec<ContainerId>,
}

#[derive(Clone, Copy, Debug)]
enum Effect {
    Join,
    TakeStatus,
    Recover,
    Reconnect,
    Resize,
    Leave,
    AddToReply,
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
        Row::new(&[Running, Unhealthy], &[On::CleanupContainer], &[], AddToReply, "the answer to its next heartbeat will tell it to stop the container"),
        Row::new(&[Running], &[On::UpdateContainer], &[], AddToReply, "the answer to its next heartbeat will give it the container's new size"),
        Row::new(&[Running, Unhealthy], &[On::CleanupApp], &[], AddToReply, "the answer to its next heartbeat will tell it to clear up after the application"),
        Row::new(&[New, Running, Unhealthy], &[On::FinishedContainersPulledByAm], &[], AddToReply, "it may forget the ended containers, now that nobody else needs to hear of them"),
        Row::new(&[New, Running, Unhealthy], &[On::Expire], &[Lost], Leave, "it has been silent for too long, and its containers are given up"),
        Row::new(&[Running, Unhealthy], &[On::Rebooting], &[Rebooted], Leave, "its heartbeats are out of step, so it must register again"),
        Row::new(&[Running, Unhealthy], &[On::Shutdown], &[Shutdown], Leave, "it has signed off, and its containers are given up"),
    ]
});

pub fn arcs() -> Vec<TransitionArc> {
    TABLE.arcs()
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
    pub(super) fn handle_node(&mut self, id: NodeId, event: &RmNodeEvent) {
        let Some(node) = self.nodes.get_mut(&id).filter(|node| node.state.is_active()) else { return };
        let Some(transition) = TABLE.begin(Subject::Node(id), node.state, event.into(), &mut self.kernel) else {
            return;
        };
        match (transition.effect(), event) {
            (Effect::AddToReply, _) => node.add_to_reply(event),
            (Effect::TakeStatus, RmNodeEvent::StatusUpdate { healthy: true, finished, resized }) => {
                let (apps, allocation_expirer) = (&self.apps, &mut self.scheduler.cluster.allocation_expirer);
                let running = &self.node_reports[&id].running;
                node.handle_container_status(
                    finished,
                    &mut Context { running, apps, allocation_expirer, kernel: &mut self.kernel },
                );
                resized.iter().for_each(|&container| node.handle_reported_increased_container(container));
                self.kernel.post(Event::Scheduler(SchedulerEvent::NodeUpdate(id, node.updates.take())));
            }
            (effect, _) => {
                let chosen = self.change_node(id, effect, event);
                return self.nodes[&id].state = transition.finish(chosen, &mut self.kernel);
            }
        }
        node.state = transition.finish(None, &mut self.kernel);
    }

    /// The effects that do not come with every heartbeat. Returns the new state, if they choose it.
    fn change_node(&mut self, id: NodeId, effect: Effect, event: &RmNodeEvent) -> Option<NodeState> {
        let node = &mut self.nodes[&id];
        let context = &mut Context {
            running: &self.node_reports[&id].running,
            apps: &self.apps,
            allocation_expirer: &mut self.scheduler.cluster.allocation_expirer,
            kernel: &mut self.kernel,
        };
        match (effect, event) {
            (Effect::Join, RmNodeEvent::Started { finished }) => node.start(finished, context),
            (Effect::TakeStatus, _) => {
                node.report_node_unusable(context.kernel);
                return Some(NodeState::Unhealthy);
            }
            (Effect::Recover, RmNodeEvent::StatusUpdate { healthy: true, .. }) => {
                node.report_node_running(UpdatedContainerInfo::default(), context.kernel);
                return Some(NodeState::Running);
            }
            (Effect::Reconnect, RmNodeEvent::Reconnected { size, finished }) => {
                node.reconnect(**size, finished, context)
            }
            (Effect::Resize, RmNodeEvent::ResourceUpdate(size)) => node.resize(**size, context.kernel),
            (Effect::Leave, _) => {
                node.report_node_unusable(context.kernel);
                self.scheduler.cluster.nodes.get_mut(&id).into_iter().for_each(|node| node.has_left = true);
            }
            _ => {}
        }
        None
    }

    /// The nodes list hands the change to each application directly, not through the dispatcher.
    pub(super) fn tell_apps_about(&mut self, node: NodeId) {
        let listening: Vec<_> = self.apps.values().filter(|app| !app.state.end_is_stored()).map(|app| app.id).collect();
        for app in listening {
            self.handle_app(app, &RmAppEvent::NodeUpdate(node));
        }
    }
}

impl RmNode {
    pub(super) fn new(id: NodeId, rack: RackId, size: Resource, earlier: Option<Self>) -> Self {
        let earlier_incarnations =
            earlier.map(|node| [node.earlier_incarnations, vec![node.state]].concat()).unwrap_or_default();
        Self { id, rack, size, earlier_incarnations, ..Self::default() }
    }

    /// Which of the host's incarnations this is, from 0.
    pub(super) fn incarnation(&self) -> usize {
        self.earlier_incarnations.len()
    }

    pub(super) fn state_in(&self, incarnation: usize) -> NodeState {
        self.earlier_incarnations.get(incarnation).copied().unwrap_or(self.state)
    }

    fn add_to_reply(&mut self, event: &RmNodeEvent) {
        match *event {
            RmNodeEvent::CleanupContainer(container)
                if self.containers_to_clean.last().is_none_or(|&last| last < container) =>
            {
                self.containers_to_clean.push(container);
            }
            RmNodeEvent::CleanupContainer(container) => self.kill_out_of_order(container),
            RmNodeEvent::CleanupApp(app) => self.clean_up(app),
            RmNodeEvent::FinishedContainersPulledByAm(ref ids) => ids.iter().for_each(|&id| self.acknowledged.push(id)),
            RmNodeEvent::UpdateContainer(container, ref size) => self.order_resize(container, size),
            _ => {}
        }
    }

    fn kill_out_of_order(&mut self, container: ContainerId) {
        if let Err(place) = self.containers_to_clean.binary_search(&container) {
            self.containers_to_clean.insert(place, container);
        }
    }

    fn order_resize(&mut self, container: ContainerId, size: &Resource) {
        self.containers_to_update.retain(|&(other, _)| other != container);
        let place = self.containers_to_update.partition_point(|&(other, _)| other < container);
        self.containers_to_update.insert(place, (container, *size));
    }

    /// The answer to a heartbeat. It is put together before the heartbeat's own news is looked at.
    pub(super) fn set_and_update_node_heartbeat_response(&mut self) -> NodeHeartbeatResponse {
        for id in self.acknowledged.drain(..) {
            self.completed.remove(id);
        }
        // A copy, since a list that is freed at once costs the allocator less than one that grows between heartbeats.
        let kill = if self.containers_to_clean.is_empty() { Vec::new() } else { self.containers_to_clean.split_off(0) };
        let resize = std::mem::take(&mut self.containers_to_update);
        NodeHeartbeatResponse {
            action: NodeAction::Normal,
            kill,
            resize,
            finished_apps: std::mem::take(&mut self.finished_apps),
        }
    }

    fn start(&mut self, finished: &[ContainerStatus], context: &mut Context) {
        // Quirk: the containers of a node that was once given up are not recovered.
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

    fn resize(&mut self, size: Resource, kernel: &mut Kernel) {
        self.size = size;
        if self.state == NodeState::Running {
            kernel.post(Event::Scheduler(SchedulerEvent::NodeResourceUpdate(self.id, size.into())));
        }
    }

    /// A node that comes back empty is taken out of the scheduler and put in again.
    fn reconnect(&mut self, size: Resource, finished: &[ContainerStatus], context: &mut Context) {
        if context.running.is_empty() && finished.is_empty() {
            (self.updates, self.size) = (None, size);
            context.kernel.post(Event::Scheduler(SchedulerEvent::NodeRemoved(self.id)));
            if self.state == NodeState::Running {
                self.add_to_scheduler(UpdatedContainerInfo::default(), context.kernel);
            }
            return;
        }
        self.handle_container_status(finished, context);
        self.handle_running_apps(finished, context);
        if size != self.size {
            self.resize(size, context.kernel);
        }
    }

    /// Works out what is new in a status report.
    fn handle_container_status(&mut self, finished: &[ContainerStatus], context: &mut Context) {
        if context.running.is_empty() && finished.is_empty() && self.launched.is_empty() {
            self.has_orphans = self.has_cleanup();
        } else {
            self.compare_containers(finished, context);
        }
    }

    /// Whether some containers or applications are to be cleaned up.
    fn has_cleanup(&self) -> bool {
        !(self.containers_to_clean.is_empty() && self.finished_apps.is_empty())
    }

    fn compare_containers(&mut self, finished: &[ContainerStatus], context: &mut Context) {
        let running = context.running;
        // Both lists are nearly always in the same order, and what is in both is no news unless something is being
        // cleaned up.
        let is_in_order = !self.has_orphans && !self.has_cleanup();
        let mut still_running = {
            let mut known = self.launched.ids();
            running.ids().take_while(|&id| is_in_order && known.any(|other| other == id)).count()
        };
        for id in running.ids().skip(still_running) {
            if !self.track_container(id, context) {
                continue;
            }
            still_running += 1;
            if self.launched.insert(id) {
                self.updates.get_or_insert_default().launched.push(id);
                context.allocation_expirer.unregister(id);
            }
        }
        self.has_orphans = self.has_cleanup();
        for &completion in finished {
            if self.track_container(completion.id, context) {
                context.allocation_expirer.unregister(completion.id);
                self.complete(completion);
            }
        }
        // What ended while the node was unhealthy is noticed only by its absence.
        if still_running < self.launched.len() {
            let lost: Vec<_> = self.launched.ids().filter(|&id| !running.contains(id)).collect();
            lost.into_iter().for_each(|id| self.complete(ContainerStatus { id, exit: ExitStatus::ABORTED }));
        }
    }

    fn handle_reported_increased_container(&mut self, id: ContainerId) {
        if self.is_tracked(id) && !self.updates.get_or_insert_default().resized.contains(&id) {
            self.updates.get_or_insert_default().resized.push(id);
        }
    }

    fn is_tracked(&self, id: ContainerId) -> bool {
        !self.has_cleanup()
            || !(self.containers_to_clean.binary_search(&id).is_ok() || self.finished_apps.contains(&id.app()))
    }

    /// Whether a reported container still matters. Its application learns that it runs here.
    fn track_container(&mut self, id: ContainerId, context: &mut Context) -> bool {
        let matters = self.is_tracked(id);
        if matters && self.running_apps.binary_search(&id.app()).is_err() {
            self.handle_running_app_on_node(id.app(), context);
        }
        matters
    }

    fn complete(&mut self, completion: ContainerStatus) {
        self.launched.remove(completion.id);
        if self.completed.insert(completion.id) {
            self.updates.get_or_insert_default().finished.push(completion);
        }
    }

    fn handle_running_apps(&mut self, finished: &[ContainerStatus], context: &mut Context) {
        let containers = context.running.ids().chain(finished.iter().map(|completion| completion.id));
        for app in containers.map(ContainerId::app).collect::<IndexSet<_, FxBuildHasher>>() {
            self.handle_running_app_on_node(app, context);
        }
    }

    fn handle_running_app_on_node(&mut self, app: AppId, context: &mut Context) {
        if context.apps.contains_key(&app) {
            self.running_apps.insert(self.running_apps.partition_point(|&other| other < app), app);
            context.kernel.post(Event::App(app, RmAppEvent::AppRunningOnNode(self.id)));
        } else {
            self.clean_up(app);
        }
    }

    fn clean_up(&mut self, app: AppId) {
        self.finished_apps.push(app);
        self.has_orphans = true;
        if let Ok(index) = self.running_apps.binary_search(&app) {
            self.running_apps.remove(index);
        }
    }
}
