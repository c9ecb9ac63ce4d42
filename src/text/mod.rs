//! A run in plain words: one sentence for each thing that happened, with where in the ResourceManager it did.

mod actions;
mod calls;
mod decisions;
mod events;
mod limits;
mod machines;
mod masters;
mod notes;
mod obstacles;
mod parts;
mod preemption;
mod steps;
#[cfg(test)]
mod tests;

use std::fmt;

pub use machines::Machine;
use obstacles::Obstacles;
pub use parts::Part;

use crate::model::{
    AppId, AttemptId, ContainerId, Millis, NodeId, Note, Place, Resource, Service, ServiceState, Subject, units,
};
use crate::sim::{Entry, Occurrence, World};

/// One step of the story.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub time: Millis,
    pub weight: Weight,
    /// Where the message comes from, if it travels at all.
    pub from: Option<Part>,
    pub to: Part,
    /// The call's or event's own name.
    pub label: String,
    pub text: String,
    pub app: Option<AppId>,
    pub node: Option<NodeId>,
    pub change: Option<StateChange>,
    /// The service whose lifecycle it tells of, and the state that this enters.
    pub service: Option<(Service, ServiceState)>,
}

/// How much a line matters to the story.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// It happens all the time, and changed nothing.
    Routine,
    Detail,
    Key,
    /// Something was refused, lost or invalid.
    Trouble,
}

/// A machine's change of state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StateChange {
    pub subject: Subject,
    pub from: &'static str,
    pub on: &'static str,
    pub to: &'static str,
}

impl Line {
    fn new(to: Part, label: impl Into<String>, text: impl Into<String>) -> Self {
        let (label, text) = (label.into(), text.into());
        Self {
            time: 0,
            weight: Weight::Detail,
            from: None,
            to,
            label,
            text,
            app: None,
            node: None,
            change: None,
            service: None,
        }
    }

    fn sent_by(self, from: Part) -> Self {
        Self { from: Some(from), ..self }
    }

    fn weighing(self, weight: Weight) -> Self {
        Self { weight, ..self }
    }

    fn routine_if(self, is_routine: bool) -> Self {
        if is_routine { self.weighing(Weight::Routine) } else { self }
    }

    fn of_app(self, app: AppId) -> Self {
        Self { app: Some(app), ..self }
    }

    fn on_node(self, node: NodeId) -> Self {
        Self { node: Some(node), ..self }
    }

    fn about(self, subject: Subject) -> Self {
        match subject {
            Subject::App(app) => self.of_app(app),
            Subject::Attempt(attempt) => self.of_app(attempt.app),
            Subject::Container(container) => self.of_app(container.app()),
            Subject::Node(node) => self.on_node(node),
        }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}  {:<24}  {}", units::clock(self.time), self.label, self.text)
    }
}

/// Turns a world's record into lines.
#[derive(Clone, Debug, Default)]
pub struct Narrator {
    obstacles: Obstacles,
    /// The service that is answering the present call.
    serving: Option<Part>,
}

impl Narrator {
    /// The lines for what the world has recorded in its last step.
    pub fn narrate(&mut self, world: &World, entries: &[Entry]) -> Vec<Line> {
        let words = Words(world);
        let mut lines = Vec::new();
        let mut rest = entries;
        while let [Entry { time, what }, later @ ..] = rest {
            rest = later;
            let line = match what {
                Occurrence::Call(actor, call) => words.call(*actor, call).inspect(|line| self.serving = Some(line.to)),
                Occurrence::Answer(actor, answer) => words.answer(*actor, answer, self.serving.take()),
                Occurrence::Inside(Note::Dispatched(queue, event)) => Some(words.dispatch(*queue, event, &mut rest)),
                Occurrence::Inside(Note::Decision(decision)) => {
                    Some(words.decision(decision, later, &mut self.obstacles))
                }
                Occurrence::Inside(note) => Some(words.note(note, self.serving)),
                Occurrence::Am(attempt, note) => Some(words.master_note(*attempt, note, later).of_app(attempt.app)),
                Occurrence::Action(kind) => Some(words.action_taken(kind)),
                Occurrence::ImpossibleAction(kind, why) => Some(
                    Line::new(Part::Users, <&str>::from(kind), format!("Nothing happens: {why}."))
                        .weighing(Weight::Trouble),
                ),
            };
            lines.extend(line.map(|line| Line { time: *time, ..line }));
        }
        lines
    }
}

/// Names and sizes as a reader knows them.
#[derive(Clone, Copy)]
pub struct Words<'a>(pub &'a World);

impl<'a> Words<'a> {
    pub fn app(self, app: AppId) -> String {
        self.0.job_of(app).map_or_else(|| format!("application {app}"), |job| job.name.to_string())
    }

    pub fn master(self, attempt: AttemptId) -> String {
        format!("{}’s master", self.app(attempt.app))
    }

    pub fn place(self, place: impl Into<Place>) -> &'a str {
        self.0.rm.kernel.names.place(place)
    }

    pub fn subject(self, subject: Subject) -> String {
        match subject {
            Subject::App(app) => self.app(app),
            Subject::Attempt(attempt) => format!("{}’s attempt {}", self.app(attempt.app), attempt.number),
            Subject::Container(container) => format!("{}’s container {container}", self.app(container.app())),
            Subject::Node(node) => self.place(node).to_owned(),
        }
    }

    pub fn size(self, size: Resource) -> String {
        units::size(size, &self.0.plan.settings.resources.names)
    }

    /// A size in the types that the scheduler counts.
    pub fn amount(self, size: Resource) -> String {
        match self.0.plan.settings.scheduler.calculator() {
            crate::model::ResourceCalculator::Memory => units::memory(size.memory()),
            crate::model::ResourceCalculator::Dominant => format!("‹{}›", self.size(size)),
        }
    }
}

/// `container 1.1.2`, `containers 1.1.2 and 1.1.3`, or just their number if there are many.
fn containers(ids: impl Iterator<Item = ContainerId>) -> Option<String> {
    match ids.map(|id| id.to_string()).collect::<Vec<_>>().as_slice() {
        [] => None,
        [one] => Some(format!("container {one}")),
        few @ ([_, _] | [_, _, _]) => Some(format!("containers {}", listed(few))),
        many => Some(format!("{} containers", many.len())),
    }
}

/// `a`, `a and b`, `a, b and c`.
pub fn listed(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// Makes a sentence of a fragment. Names keep their case, so only a word of ours gets a capital.
pub fn sentence(fragment: &str) -> String {
    const OURS: [&str; 14] =
        ["a", "an", "the", "no", "it", "its", "there", "this", "that", "only", "each", "masters", "not", "every"];
    let is_ours = fragment.split(' ').next().is_some_and(|word| OURS.contains(&word));
    if is_ours { format!("{}{}.", fragment[..1].to_ascii_uppercase(), &fragment[1..]) } else { format!("{fragment}.") }
}
