//! The ResourceManager. Calls come in through one door, [`ResourceManager::call`]; each leaves events on the
//! queues, which [`ResourceManager::dispatch`] takes one at a time.

mod app;
mod attempt;
mod call;
mod chain;
mod clients;
mod extensions;
mod idle;
mod labels;
mod mailbox;
mod masters;
mod moves;
mod node;
mod placing;
mod queues;
mod recovery;
mod reply;
mod services;
mod store;
#[cfg(test)]
mod tests;
mod tokens;
mod tracker;
pub mod wire;

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use app::{App, Apps, arcs as app_arcs};
pub use attempt::arcs as attempt_arcs;
pub use call::{AllocateCall, AppAcls, Call, ConfigFile, RegisterCall, SchedulingRequest, StartCall, Submission};
pub use extensions::{Caller, Extensions, Processor, Request};
pub use node::{Node, arcs as node_arcs};
pub use reply::{AllocateReply, HeartbeatReply, NodeAction, Registration, Reply, YarnException};
pub use services::SERVICES;

use crate::config::{Link, Profiles, Settings};
use crate::kernel::{Kernel, LivelinessMonitor};
use crate::model::{
    AmLauncherEvent, AppId, AttemptId, ByNode, Event, EventQueue, NodeId, Note, SchedulerEvent, Service, ServiceState,
};
use crate::scheduler::Scheduler;
use store::Store;
use tokens::NodeTokens;

#[derive(Clone, Debug)]
pub struct ResourceManager {
    pub kernel: Kernel,
    pub settings: Arc<Settings>,
    /// The configuration files as they now stand.
    files: Arc<StartCall>,
    pub scheduler: Scheduler,
    pub apps: Apps,
    /// Ended applications that are still remembered, oldest first.
    completed: VecDeque<AppId>,
    /// Every node that ever registered, those that have gone included.
    pub nodes: ByNode<Node>,
    node_reports: ByNode<tracker::Reported>,
    masters: FxHashMap<AttemptId, masters::Conversation>,
    pub chain: Arc<[Link]>,
    /// The user's classes as they were registered, and the copies of them that are at work.
    registered: Arc<Extensions>,
    extensions: Extensions,
    profiles: Arc<Profiles>,
    /// Why a move by Hadoop 2.6's route failed. Its client waits for the event, so the call itself cannot say.
    pub late_exception: Option<YarnException>,
    node_tokens: NodeTokens,
    pub store: Store,
    /// The launcher's queue: masters to start or to stop.
    pub launch_orders: VecDeque<(AttemptId, AmLauncherEvent)>,
    pub node_monitor: LivelinessMonitor<NodeId>,
    pub master_monitor: LivelinessMonitor<AttemptId>,
    pub finishing_monitor: LivelinessMonitor<AttemptId>,
}

/// One that has not been started, and refuses every call but `start`.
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
            apps: Apps::default(),
            completed: VecDeque::new(),
            nodes: ByNode::default(),
            node_reports: ByNode::default(),
            masters: FxHashMap::default(),
            chain: settings.masters.chain.clone().into(),
            registered: Arc::default(),
            extensions: Extensions::default(),
            profiles: Arc::default(),
            late_exception: None,
            node_tokens: NodeTokens::default(),
            store: Store::new(settings.recovery),
            launch_orders: VecDeque::new(),
            node_monitor: LivelinessMonitor::new(settings.node_expiry),
            master_monitor: LivelinessMonitor::new(settings.master_expiry),
            finishing_monitor: LivelinessMonitor::new(settings.master_expiry),
            settings,
        }
    }

    /// One that has not been started, and whose configuration may name these classes.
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
        match call {
            Call::Start(start) => self.start(start),
            _ if !self.is_started() => Err(YarnException::new("IOException", "no ResourceManager is running")),
            Call::Advance { ms } => {
                self.kernel.now = self.kernel.now.saturating_add(*ms);
                self.scheduler.kill_due(&mut self.kernel);
                Ok(Reply::None)
            }
            Call::Restart => self.restart(),
            Call::Preempt => {
                let (policy, cluster) = self.scheduler.parts();
                policy
                    .preempt(cluster, &mut self.kernel)
                    .map_err(|why| YarnException::new("YarnRuntimeException", why))?;
                Ok(Reply::None)
            }
            Call::CheckLiveness => Ok(self.check_liveness()),
            Call::UpdateShares => {
                let (policy, cluster) = self.scheduler.parts();
                policy.update_shares(cluster, &mut self.kernel);
                Ok(Reply::None)
            }
            Call::CheckQueues => {
                let (policy, cluster) = self.scheduler.parts();
                policy.check_queues(cluster, &mut self.kernel);
                Ok(Reply::None)
            }
            Call::RefreshQueues { capacity_scheduler, fair_scheduler } => {
                self.refresh_queues(capacity_scheduler.as_ref(), fair_scheduler.as_ref())
            }
            Call::Move { app, user, queue, fault, legacy: false } => self.move_directly(*app, user, queue, *fault),
            Call::Move { app, user, queue, fault, legacy: true } => self.post_move(*app, user, queue, *fault),
            Call::Report => Ok(Reply::Report),
            Call::RegisterNode { node, rack, size, resync } => Ok(self.register_node(*node, *rack, *size, *resync)),
            Call::Heartbeat { node, launched, finished, resized, healthy } => {
                Ok(self.heartbeat(*node, launched, finished, resized, *healthy))
            }
            Call::UnregisterNode { node } => Ok(self.unregister_node(*node)),
            Call::ResizeNode { node, size } => self.resize_node(*node, *size),
            Call::AddLabel { label, exclusive } => self.add_label(label, *exclusive),
            Call::LabelNode { node, label } => self.label_node(*node, label.as_deref()),
            Call::Submit(submission) => self.submit(submission),
            Call::Kill { app, user } => self.kill(*app, user),
            Call::SetPriority { app, user, priority } => self.set_priority(*app, user, *priority),
            Call::AmLaunched { attempt, failed } => Ok(self.master_launched(*attempt, *failed)),
            Call::RegisterAm(call) => self.register_master(call),
            Call::Allocate(call) => self.allocate(call),
            Call::FinishAm { attempt, status } => self.finish_master(*attempt, *status),
        }
    }

    /// The application that the next event retires. After that it may be forgotten.
    #[inline(always)]
    pub fn next_to_retire(&self) -> Option<AppId> {
        if let Some(&Event::AppManager(app, _)) = self.kernel.dispatcher.first(EventQueue::Main) {
            Some(app)
        } else {
            None
        }
    }

    /// Dispatches at `most` so many events; returns how many. It stops short of an application's retirement, unless that
    /// comes first.
    #[inline(never)]
    pub fn dispatch(&mut self, most: u64) -> u64 {
        let mut done = 0;
        while done < most {
            match self.kernel.dispatcher.first(EventQueue::Main) {
                Some(Event::AppManager(..)) if done > 0 => break,
                Some(_) => self.dispatch_from_main(),
                None => {
                    let Some(queue) = self.kernel.dispatcher.next_queue() else { break };
                    self.take_event(queue).iter().for_each(|event| self.serve_own_queue(event));
                }
            }
            done += 1;
        }
        done
    }

    #[inline(always)]
    fn take_event(&mut self, queue: EventQueue) -> Option<Event> {
        if self.kernel.is_watched() {
            self.note_next(queue);
        }
        if !self.kernel.has_activity_now() && !self.kernel.dispatcher.first(queue)?.is_routine() {
            self.kernel.mark_activity();
        }
        self.kernel.dispatcher.pop(queue)
    }

    #[inline(always)]
    fn dispatch_from_main(&mut self) {
        let Some(event) = self.take_event(EventQueue::Main) else { return };
        match *self.kernel.dispatcher.handlers(event.event_type()) {
            [handler] => self.deliver(handler, event),
            _ => self.deliver_to_each(event),
        }
    }

    #[cold]
    fn note_next(&mut self, queue: EventQueue) {
        let event = self.kernel.dispatcher.first(queue).cloned();
        event.into_iter().for_each(|event| self.kernel.note(|| Note::Dispatched(queue, event)));
    }

    /// The store, the scheduler and the placement processor each have a queue to themselves.
    fn serve_own_queue(&mut self, event: &Event) {
        match event {
            &Event::Store(event) => self.store.handle(event, &self.apps, &mut self.kernel),
            Event::Scheduler(event) => {
                self.scheduler.handle(event, &mut self.kernel);
                if let SchedulerEvent::NodeAdded { node, containers, .. } = event {
                    self.recover_containers(*node, containers);
                }
            }
            Event::Placement(task) => self.run_placement_task(task),
            event => debug_assert!(false, "{event:?} belongs on the main queue"),
        }
    }

    /// Dispatches events until there are none.
    pub fn settle(&mut self) {
        while !self.is_idle() {
            self.dispatch(u64::MAX);
        }
    }

    #[cold]
    fn deliver_to_each(&mut self, event: Event) {
        for handler in self.kernel.dispatcher.handlers(event.event_type()).to_vec() {
            self.deliver(handler, event.clone());
        }
    }

    #[inline(always)]
    fn deliver(&mut self, handler: Service, event: Event) {
        match (handler, event) {
            (Service::Active, Event::App(app, event)) => self.handle_app(app, &event),
            (Service::Active, Event::Attempt(attempt, event)) => self.handle_attempt(attempt, &event),
            (Service::Active, Event::Node(node, event)) => self.handle_node(node, &event),
            (Service::SchedulerDispatcher, event) => self.kernel.dispatcher.push(EventQueue::Scheduler, event),
            (Service::NodesList, Event::NodesList(node, _)) => self.tell_apps_about(node),
            (Service::AppManager, Event::AppManager(app, _)) => self.retire_app(app),
            (Service::Launcher, Event::Launcher(attempt, order)) => self.queue_launch_order(attempt, order),
            (handler, event) => debug_assert!(false, "{handler:?} registered for {event:?}, but does not handle it"),
        }
    }
}
