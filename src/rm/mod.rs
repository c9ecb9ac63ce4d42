//! The ResourceManager. Models Hadoop's class `ResourceManager`.
//!
//! Calls come in through one door, [`ResourceManager::call`]. Each call leaves events on the queues, which
//! [`ResourceManager::dispatch`] takes one at a time.

mod ams_processing_chain;
mod application_master_service;
mod call;
mod client_rm_service;
mod decommission;
mod default_ams_processor;
mod diagnostics;
mod extensions;
mod rm_app_manager;

mod finished_containers;
mod idle;
mod labels;
mod log;
mod move_application;
mod nm_tokens;
mod placement_processor;
mod recovery;
mod refresh_queues;
mod reply;
mod reservation;
mod resource_tracker_service;
mod rm_app;
mod rm_app_attempt;
mod rm_node;
mod rm_state_store;
mod services;
#[cfg(test)]
mod tests;
pub mod wire;

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

pub use call::{
    AllocateRequest, AppAcls, ApplicationSubmissionContext, Call, ConfigFile, ExcludedHost,
    RegisterApplicationMasterRequest, SchedulingRequest, StartCall,
};
pub use extensions::{Caller, Extensions, Processor, Request};
pub use reply::{
    AllocateResponse, NodeAction, NodeHeartbeatResponse, RegisterApplicationMasterResponse, Reply, YarnException,
};
pub use reservation::InMemoryPlan;
pub use rm_app::{RmApp, RmApps, arcs as app_arcs};
pub use rm_app_attempt::arcs as attempt_arcs;
pub use rm_node::{RmNode, arcs as node_arcs};
pub use services::SERVICES;

use crate::config::{AmsProcessor, Profiles, Settings};
use crate::kernel::{Kernel, LivelinessMonitor, StirredNodes};
use crate::model::{
    AmLauncherEvent, AppId, AttemptId, ByNode, Event, EventQueue, Millis, NodeId, Note, SchedulerEvent, Service,
    ServiceState,
};
use crate::scheduler::Scheduler;
use nm_tokens::NmTokenSecretManager;
use rm_state_store::RmStateStore;

/// The clock stops here, after millions of years, so that adding any Java `long` to a time cannot overflow.
const LATEST_TIME: Millis = 1 << 62;

#[derive(Clone, Debug)]
pub struct ResourceManager {
    pub kernel: Kernel,
    pub settings: Arc<Settings>,
    /// The configuration files as they now stand.
    files: Arc<StartCall>,
    pub scheduler: Scheduler,
    pub apps: RmApps,
    /// Ended applications that are still remembered, oldest first.
    completed: VecDeque<AppId>,
    /// Every node that ever registered, including the nodes that have gone.
    pub nodes: ByNode<RmNode>,
    node_reports: ByNode<resource_tracker_service::NodeStatus>,
    /// How many nodes have registered.
    registrations: usize,
    /// The exclude file: each host, with its own timeout in seconds if it has one.
    pub excluded: IndexMap<NodeId, Option<i32>>,
    pub decommissioning_watcher: decommission::DecommissioningNodesWatcher,
    pub reservation_system: reservation::ReservationSystem,
    /// Each node that has had an event.
    pub stirred_nodes: StirredNodes,
    response_map: FxHashMap<AttemptId, application_master_service::AllocateResponseLock>,
    pub chain: Arc<[AmsProcessor]>,
    /// The user's classes as they were registered. `extensions` holds the copies that are at work.
    registered: Arc<Extensions>,
    extensions: Extensions,
    profiles: Arc<Profiles>,
    /// Why a move by Hadoop 2.6's route failed. The client waits for an event there, so the call itself cannot say.
    pub late_exception: Option<YarnException>,
    nm_tokens: NmTokenSecretManager,
    pub store: RmStateStore,
    /// The launcher's queue: masters to start or to stop.
    pub launcher_events: VecDeque<(AttemptId, AmLauncherEvent)>,
    pub nm_liveliness_monitor: LivelinessMonitor<NodeId>,
    pub am_liveliness_monitor: LivelinessMonitor<AttemptId>,
    pub am_finishing_monitor: LivelinessMonitor<AttemptId>,
    /// `RMAppLifetimeMonitor`, which has each application's deadline in place of a time stamp.
    pub app_lifetime_monitor: LivelinessMonitor<AppId>,
}

/// A ResourceManager that has not been started, and refuses every call but `start`.
impl Default for ResourceManager {
    fn default() -> Self {
        Self::new(Settings::default(), Arc::default(), Kernel::default())
    }
}

impl ResourceManager {
    fn new(settings: Settings, files: Arc<StartCall>, mut kernel: Kernel) -> Self {
        let settings = Arc::new(settings);
        Self {
            scheduler: Scheduler::new(settings.clone(), Arc::new(files.groups.clone()), &mut kernel),
            kernel,
            files,
            apps: RmApps::default(),
            completed: VecDeque::new(),
            nodes: ByNode::default(),
            node_reports: ByNode::default(),
            registrations: 0,
            excluded: IndexMap::new(),
            decommissioning_watcher: Default::default(),
            reservation_system: Default::default(),
            stirred_nodes: StirredNodes::default(),
            response_map: FxHashMap::default(),
            chain: settings.am_service.chain.clone().into(),
            registered: Arc::default(),
            extensions: Extensions::default(),
            profiles: Arc::default(),
            late_exception: None,
            nm_tokens: NmTokenSecretManager::default(),
            store: RmStateStore::new(settings.recovery),
            launcher_events: VecDeque::new(),
            nm_liveliness_monitor: LivelinessMonitor::new(settings.node_expiry),
            am_liveliness_monitor: LivelinessMonitor::new(settings.am_expiry),
            am_finishing_monitor: LivelinessMonitor::new(settings.am_expiry),
            app_lifetime_monitor: LivelinessMonitor::new(0),
            settings,
        }
    }

    /// A ResourceManager that has not been started, and whose configuration may name these classes.
    pub fn with_extensions(extensions: Extensions) -> Self {
        Self { registered: Arc::new(extensions), ..Self::default() }
    }

    pub fn is_started(&self) -> bool {
        self.kernel.services.get(Service::ResourceManager) == ServiceState::Started
    }

    /// Whether every queue is empty, so that the next call may be made.
    pub fn is_idle(&self) -> bool {
        self.kernel.dispatcher.is_idle()
    }

    /// Runs the synchronous part of a call. What follows from it waits on the queues.
    pub fn call(&mut self, call: &Call) -> Result<Reply, YarnException> {
        debug_assert!(self.is_idle(), "calls are made one at a time");
        let answer = self.answer(call);
        if self.kernel.is_watched() {
            self.log_call(call, &answer);
        }
        answer
    }

    fn answer(&mut self, call: &Call) -> Result<Reply, YarnException> {
        match call {
            Call::Start(start) => self.start(start),
            _ if !self.is_started() => Err(YarnException::new("IOException", "no ResourceManager is running")),
            Call::Advance { ms } => {
                self.kernel.now = self.kernel.now.saturating_add(*ms).min(LATEST_TIME);
                self.scheduler.kill_due(&mut self.kernel);
                Ok(Reply::None)
            }
            Call::Restart => self.restart(),
            Call::Preempt => {
                self.scheduler
                    .edit_schedule(&mut self.kernel)
                    .map_err(|why| YarnException::new("YarnRuntimeException", why))?;
                Ok(Reply::None)
            }
            Call::CheckLiveness => Ok(self.check_liveness()),
            Call::UpdateShares => {
                self.scheduler.update(&mut self.kernel);
                Ok(Reply::None)
            }
            Call::CheckQueues => {
                self.scheduler.check_queues(&mut self.kernel);
                Ok(Reply::None)
            }
            Call::Schedule { start } => {
                self.scheduler.schedule(*start, &mut self.kernel);
                Ok(Reply::Backlog(self.scheduler.policy().backlog()))
            }
            Call::Commit { count } => {
                self.scheduler.commit(count.unwrap_or(usize::MAX), &mut self.kernel);
                Ok(Reply::Backlog(self.scheduler.policy().backlog()))
            }
            Call::RefreshNodes { exclude, graceful } => Ok(self.refresh_nodes(exclude, *graceful)),
            Call::CheckDecommissioning => Ok(self.check_decommissioning()),
            Call::FollowPlans => {
                self.follow_plans(true);
                Ok(Reply::None)
            }
            Call::SubmitReservation(definition) => self.submit_reservation(definition),
            Call::DeleteReservation { reservation, .. } => self.delete_reservation(*reservation),
            Call::RefreshQueues { capacity_scheduler, fair_scheduler } => {
                self.refresh_queues(capacity_scheduler.as_ref(), fair_scheduler.as_ref())
            }
            Call::Move { app, user, queue, fault, legacy: false } => {
                self.move_application_across_queues(*app, user, queue, *fault)
            }
            Call::Move { app, user, queue, fault, legacy: true } => self.post_move(*app, user, queue, *fault),
            Call::Report => Ok(Reply::Report),
            Call::RegisterNode { node, rack, size, resync } => {
                Ok(self.register_node_manager(*node, *rack, *size, *resync))
            }
            Call::Heartbeat { node, launched, finished, resized, healthy } => {
                Ok(self.node_heartbeat(*node, launched, finished, resized, *healthy))
            }
            Call::UnregisterNode { node } => Ok(self.unregister_node_manager(*node)),
            Call::ResizeNode { node, size } => self.update_node_resource(*node, *size),
            Call::AddLabel { label, exclusive } => self.add_to_cluster_node_labels(label, *exclusive),
            Call::LabelNode { node, label } => self.replace_labels_on_node(*node, label.as_deref()),
            Call::Submit(submission) => self.submit_application(submission),
            Call::Kill { app, user } => self.force_kill_application(*app, user),
            Call::SetPriority { app, user, priority } => self.update_application_priority(*app, user, *priority),
            Call::AmLaunched { attempt, failed } => Ok(self.am_launched(*attempt, *failed)),
            Call::RegisterAm(call) => self.register_application_master(call),
            Call::Allocate(call) => self.allocate(call),
            Call::FinishAm { attempt, status } => self.finish_application_master(*attempt, *status),
        }
    }

    /// The application that the next event retires. After that event the application may be forgotten.
    pub fn next_completed_app(&self) -> Option<AppId> {
        if let Some(&Event::AppManager(app, _)) = self.kernel.dispatcher.first(EventQueue::Main) {
            Some(app)
        } else {
            None
        }
    }

    /// Dispatches at `most` so many events, and returns how many. Unless it is the first event, an application's
    /// retirement is left for the next call, so that the caller can look at the application first.
    pub fn dispatch(&mut self, most: u64) -> u64 {
        let mut done = 0;
        while done < most
            && let Some(queue) = self.kernel.dispatcher.next_queue()
        {
            if done > 0 && self.next_completed_app().is_some() {
                break;
            }
            let Some(event) = self.kernel.dispatcher.pop(queue) else { break };
            self.kernel.note(|| Note::Dispatched(queue, event.clone()));
            if !event.is_routine() {
                self.kernel.mark_activity();
            }
            if queue == EventQueue::Main {
                self.deliver_to_handlers(&event);
            } else {
                self.serve_own_queue(&event);
            }
            done += 1;
        }
        done
    }

    /// `AsyncDispatcher.dispatch`: gives an event to each service that has registered for its type.
    fn deliver_to_handlers(&mut self, event: &Event) {
        let event_type = event.event_type();
        for index in 0..self.kernel.dispatcher.handlers(event_type).len() {
            self.deliver(self.kernel.dispatcher.handlers(event_type)[index], event);
        }
    }

    /// The store, the scheduler and the placement processor each have a queue to themselves.
    fn serve_own_queue(&mut self, event: &Event) {
        match event {
            &Event::Store(event) => self.store.handle(event, &self.apps, &mut self.kernel),
            Event::Scheduler(event) => {
                self.log_attempt_done(event);
                self.scheduler.handle(event, &mut self.kernel);
                if let SchedulerEvent::NodeAdded { node, containers, .. } = event {
                    self.recover_containers_on_node(*node, containers);
                }
            }
            Event::Placement(task) => self.run_placement_task(task),
            event => debug_assert!(false, "{event:?} belongs on the main queue"),
        }
    }

    /// Dispatches events until there are none.
    pub fn drain_events(&mut self) {
        while !self.is_idle() {
            self.dispatch(u64::MAX);
        }
    }

    fn deliver(&mut self, handler: Service, event: &Event) {
        match (handler, event) {
            (Service::Active, Event::App(app, event)) => self.handle_app(*app, event),
            (Service::Active, Event::Attempt(attempt, event)) => self.handle_attempt(*attempt, event),
            (Service::Active, Event::Node(node, event)) => self.handle_node(*node, event),
            (Service::SchedulerDispatcher, _) => self.kernel.dispatcher.push(EventQueue::Scheduler, event.clone()),
            (Service::NodesList, &Event::NodesList(node, _)) => self.tell_apps_about(node),
            (Service::AppManager, &Event::AppManager(app, _)) => self.check_app_num_completed_limit(app),
            (Service::Launcher, &Event::Launcher(attempt, order)) => self.queue_launcher_event(attempt, order),
            _ => debug_assert!(false, "{handler:?} registered for {event:?}, but does not handle it"),
        }
    }
}
