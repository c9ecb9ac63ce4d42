//! What the ResourceManager's parts are built on: services, event queues, transition tables and expiry timers.

mod dispatcher;
mod ledger;
mod lull;
mod monitor;
mod services;
mod table;

pub use ledger::{Booking, Ledger};
pub use lull::{Lull, Tally};
pub use monitor::Monitor;
pub use services::Composite;
pub use table::{Arrow, Row, Table};

use crate::model::{Decision, Event, Family, Lane, Millis, Names, Note, Service};
use dispatcher::Dispatcher;
use services::ServiceStates;

/// The clock, the queues and the trace: what every part needs in order to act.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    pub now: Millis,
    pub names: Names,
    pub dispatcher: Dispatcher,
    pub services: ServiceStates,
    pub ledger: Ledger,
    /// When anything last happened that idle heartbeats do not repeat.
    pub last_stir: Millis,
    /// When a request last let a node pass which it will accept after more such offers.
    pub last_delay: Millis,
    /// `None` while nobody watches.
    trace: Option<Vec<Note>>,
}

impl Kernel {
    /// A kernel for a new ResourceManager. The names stay, since callers hold their numbers, and so does the trace.
    pub fn renewed(mut self) -> Self {
        self.ledger.add(Booking::Wiped);
        Self { names: self.names, ledger: self.ledger, trace: self.trace, ..Self::default() }
    }

    /// Puts an event on the main dispatcher's queue.
    #[inline(always)]
    pub fn post(&mut self, event: Event) {
        self.dispatcher.push(Lane::Main, event);
    }

    /// Has `by` given every event of `family`, after the handlers already registered for it.
    pub fn register(&mut self, family: Family, by: Service) {
        self.dispatcher.register(family, by);
        self.note(|| Note::HandlerRegistered { family, by });
    }

    /// Marks the present as no part of a [`Lull`].
    pub fn stir(&mut self) {
        self.last_stir = self.now;
    }

    pub fn is_stirred(&self) -> bool {
        self.last_stir == self.now
    }

    pub fn watch(&mut self, watching: bool) {
        self.trace = watching.then(Vec::new);
    }

    pub fn is_watched(&self) -> bool {
        self.trace.is_some()
    }

    /// Records a sub-step. It is not even built while nobody watches.
    #[inline]
    pub fn note(&mut self, note: impl FnOnce() -> Note) {
        if let Some(trace) = &mut self.trace {
            record(trace, trace.len(), note);
        }
    }

    #[inline]
    pub fn decided(&mut self, decision: impl FnOnce() -> Decision) {
        self.note(|| Note::Decision(decision()));
    }

    /// Marks the present end of the trace, for a note whose content is known only after what it causes.
    pub fn mark(&self) -> usize {
        self.trace.as_ref().map_or(0, Vec::len)
    }

    #[inline]
    pub fn note_at(&mut self, mark: usize, note: impl FnOnce() -> Note) {
        if let Some(trace) = &mut self.trace {
            record(trace, mark, note);
        }
    }

    pub fn take_notes(&mut self) -> Vec<Note> {
        self.trace.as_mut().map(std::mem::take).unwrap_or_default()
    }
}

/// Out of line, so that the building of notes does not weigh on the code that runs while nobody watches.
#[cold]
#[inline(never)]
fn record(trace: &mut Vec<Note>, at: usize, note: impl FnOnce() -> Note) {
    trace.insert(at, note());
}
