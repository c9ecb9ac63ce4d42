//! What the ResourceManager's parts are built on: services, event queues, transition tables and expiry timers. The
//! [`Kernel`] plays the part of Hadoop's `RMContext`.

mod checklist;
mod dispatcher;
mod idle;
mod journal;
mod liveliness_monitor;
mod services;
mod state_machine;
mod stirred_nodes;

pub use checklist::Checklist;
pub use idle::{CounterVisitor, IdlePeriod};
pub use journal::{Journal, JournalEntry};
pub use liveliness_monitor::LivelinessMonitor;
pub use services::CompositeService;
pub use state_machine::{Row, StateMachine, TransitionArc};
pub use stirred_nodes::StirredNodes;

use crate::model::{
    AppId, Check, Decision, Event, EventQueue, EventType, LastRound, Limit, LogStatement, Millis, Names, NodeId, Note,
    Order, SchedulingStep, Service,
};
use dispatcher::AsyncDispatcher;
use services::ServiceStates;

/// The clock, the queues and the trace: what every part needs in order to act.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    pub now: Millis,
    pub names: Names,
    pub dispatcher: AsyncDispatcher,
    pub services: ServiceStates,
    pub journal: Journal,
    /// When anything last happened that idle heartbeats do not repeat.
    pub last_activity: Millis,
    /// When a request last let a node pass that it will accept after more such offers.
    pub last_delay: Millis,
    /// The notes for a watcher; `None` while nobody watches.
    trace: Option<Vec<Note>>,
}

impl Kernel {
    /// A kernel for a new ResourceManager. The names stay, because callers hold their numbers. The journal and the
    /// trace stay too.
    pub fn renewed(mut self) -> Self {
        self.journal.add(JournalEntry::Reset);
        Self { names: self.names, journal: self.journal, trace: self.trace, ..Self::default() }
    }

    /// Puts an event on the main dispatcher's queue.
    pub fn post(&mut self, event: Event) {
        self.dispatcher.push(EventQueue::Main, event);
    }

    /// `Dispatcher.register`: from now on `by` is given every event of `event_type`, after the handlers that registered
    /// earlier.
    pub fn register(&mut self, event_type: EventType, by: Service) {
        self.dispatcher.register(event_type, by);
        self.note(|| Note::HandlerRegistered { event_type, by });
    }

    /// Marks the present as no part of an [`IdlePeriod`].
    pub fn mark_activity(&mut self) {
        self.last_activity = self.now;
    }

    pub fn watch(&mut self, watching: bool) {
        self.trace = watching.then(Vec::new);
    }

    pub fn is_watched(&self) -> bool {
        self.trace.is_some()
    }

    /// Records a sub-step. The note is not even built while nobody watches.
    pub fn note(&mut self, note: impl FnOnce() -> Note) {
        if let Some(trace) = &mut self.trace {
            trace.push(note());
        }
    }

    /// Records what Hadoop logs at this point. The statement is not even built while nobody watches.
    pub fn log(&mut self, statement: impl FnOnce(&Names) -> LogStatement) {
        if let Some(trace) = &mut self.trace {
            trace.push(Note::Logged(Box::new(statement(&self.names))));
        }
    }

    pub fn decided(&mut self, decision: impl FnOnce() -> Decision) {
        self.note(|| Note::Decision(decision()));
    }

    /// Records that a limit has held. A limit without an `app` has stopped a whole queue or node.
    pub fn blocked(&mut self, node: Option<NodeId>, app: Option<AppId>, limit: Limit) {
        self.decided(|| Decision::Blocked { node, app, limit });
    }

    pub fn scheduled(&mut self, node: NodeId, step: impl FnOnce() -> SchedulingStep) {
        self.decided(|| Decision::Step { node: Some(node), app: None, step: step() });
    }

    /// Records the order in which a queue offers the node, unless nobody wants it.
    pub fn sorted(&mut self, node: NodeId, order: impl FnOnce() -> Option<Order>) {
        if let Some(order) = self.is_watched().then(order).flatten() {
            self.scheduled(node, || SchedulingStep::Sorted(Box::new(order)));
        }
    }

    /// Records a check that has let the search go on.
    pub fn checked(&mut self, node: Option<NodeId>, app: Option<AppId>, check: impl FnOnce() -> Check) {
        self.decided(|| Decision::Step { node, app, step: SchedulingStep::Checked(check()) });
    }

    /// Records why a heartbeat places no further container.
    pub fn stopped(&mut self, node: NodeId, why: LastRound) {
        self.scheduled(node, || SchedulingStep::Stopped(why));
    }

    /// Marks the present end of the trace, for a note whose content is known only after its consequences.
    pub fn mark(&self) -> usize {
        self.trace.as_ref().map_or(0, Vec::len)
    }

    pub fn note_at(&mut self, mark: usize, note: impl FnOnce() -> Note) {
        if let Some(trace) = &mut self.trace {
            trace.insert(mark, note());
        }
    }

    pub fn forget_notes_since(&mut self, mark: usize) {
        if let Some(trace) = &mut self.trace {
            trace.truncate(mark);
        }
    }

    pub fn take_notes(&mut self) -> Vec<Note> {
        self.trace.as_mut().map(std::mem::take).unwrap_or_default()
    }
}
