//! A watched run as data: one [`Record`] for each step, in order.
//!
//! The world logs what it does as entries. A [`Tracer`] adds where in the ResourceManager each happened, how much it
//! matters, and whatever else must be read off the world before the world moves on.

mod calls;
mod decisions;
mod events;
mod fact;
mod kind;
mod known_limits;
mod machines;
mod masters;
mod names;
mod notes;
mod order;
mod parts;
mod record;
mod senders;
mod stacks;
mod start_up;
mod subjects;
#[cfg(test)]
mod tests;
mod topics;

pub use fact::{Fact, ReachedLimit};
pub use kind::FactKind;
use known_limits::KnownLimits;
pub use machines::Machine;
pub use names::{Naming, RunNames};
pub use parts::Part;
pub use record::{Record, StateChange, Weight};
pub use stacks::{Frame, Thread};
pub use start_up::StartUpStep;
pub use topics::DecisionKind;

use crate::model::{Event, Note, RmAppEvent};
use crate::sim::{Entry, Occurrence, World};

/// Turns a world's entries into records.
#[derive(Clone, Debug, Default)]
pub struct Tracer {
    known_limits: KnownLimits,
}

impl Tracer {
    /// The records for the `entries` of the step that `world` has just taken.
    pub fn records(&mut self, world: &World, entries: &[Entry]) -> Vec<Record> {
        let mut records: Vec<Record> = Vec::new();
        // The service that is answering a call.
        let mut serving = None;
        let mut rest = entries;
        while let [Entry { time, what }, later @ ..] = rest {
            rest = later;
            let record = match what {
                Occurrence::Call(caller, call) => calls::call(*caller, call).inspect(|call| serving = Some(call.to)),
                Occurrence::Answer(caller, answer) => calls::answer(*caller, answer, serving.take()),
                Occurrence::Inside(Note::Dispatched(queue, event)) => {
                    Some(events::dispatch(world, *queue, event, &mut rest))
                }
                Occurrence::Inside(Note::Decision(decision)) => {
                    Some(decisions::decision(world, decision, later, &mut self.known_limits))
                }
                Occurrence::Inside(Note::Logged(statement)) => {
                    let step = records.iter_mut().rfind(|record| order::keeps_its_place(record));
                    step.expect("Hadoop logs only within a call or an event").statements.push(*statement.clone());
                    None
                }
                Occurrence::Inside(note) => Some(notes::note(world, note, serving)),
                Occurrence::Am(attempt, note) => Some(masters::note(world, *attempt, *note, later)),
                Occurrence::Action(action) => Some(calls::action(action)),
                Occurrence::ImpossibleAction(action, why) => {
                    let fact = Fact::ImpossibleAction(action.clone(), why);
                    Some(Record::new(Part::Users, fact).weighing(Weight::Trouble))
                }
            };
            // Released links count a queue that START creates before START itself.
            let is_start = matches!(what, Occurrence::Inside(Note::Dispatched(_, Event::App(_, RmAppEvent::Start))));
            let reported = if is_start { u32::MAX } else { records.len() as u32 };
            for record in [record, events::hand_over(what)].into_iter().flatten() {
                records.push(Record { time: *time, reported, ..record });
            }
        }
        start_up::complete(&world.rm, &mut records);
        order::as_in_hadoop(&world.rm, &mut records);
        stacks::fill_in(&world.rm, &mut records);
        records
    }
}
