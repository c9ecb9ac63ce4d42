//! Transitions and the ResourceManager's other sub-steps in words.

use super::{Line, Part, StateChange, Weight, Words, sentence};
use crate::model::{MoveStep, Note, PlacementStep, Service, ServiceState, Subject, Token, UpdateStep, units};

impl Words<'_> {
    /// `serving` is the service that is answering a call just now, if any is.
    pub(super) fn note(self, note: &Note, serving: Option<Part>) -> Line {
        let (names, types) = (&self.0.rm.kernel.names, &self.0.plan.settings.resources.names);
        match *note {
            Note::Transition { subject, from, on, to, meaning } => {
                self.transition(StateChange { subject, from, on, to }, meaning)
            }
            Note::Invalid { subject, state, on } => {
                let text = format!(
                    "{on} is not a valid event for {} while it is {state}; nothing changes.",
                    self.subject(subject)
                );
                Line::new(Part::of_subject(subject), on, text).about(subject).weighing(Weight::Trouble)
            }
            Note::Service(service, state) => {
                let (name, label) = (<&str>::from(service), <&str>::from(state));
                let is_up = (service, state) == (Service::ResourceManager, ServiceState::Started);
                let text = match state {
                    ServiceState::Started if is_up => {
                        "The ResourceManager is up, and waits for nodes and applications.".into()
                    }
                    ServiceState::Started => format!("{name} starts."),
                    ServiceState::Stopped => format!("{name} stops."),
                    _ => format!("{name} is initialised."),
                };
                Line { service: Some((service, state)), ..Line::new(Part::of_service(service), label, text) }
                    .weighing(if is_up { Weight::Key } else { Weight::Detail })
            }
            Note::HandlerRegistered { event_type, by } => {
                let text =
                    format!("{} registers as a handler of {} events.", <&str>::from(by), <&str>::from(event_type));
                Line::new(Part::MainQueue, "register", text).sent_by(Part::of_service(by))
            }
            Note::Processor { attempt, ref name } => {
                let text = format!("The call passes down the chain to {name}.");
                Line::new(Part::MasterService, name.to_string(), text).of_app(attempt.app).weighing(Weight::Routine)
            }
            Note::Issued(attempt, token) => {
                let purpose = match token {
                    Token::Am => "talk to the ResourceManager".into(),
                    Token::Node(node) => format!("talk to {}", self.place(node)),
                    Token::Container(container) => format!("start container {container}"),
                };
                let text = format!("{} is issued a token to {purpose}.", self.subject(Subject::Attempt(attempt)));
                Line { from: serving, ..Line::new(Part::Tokens, "token", text) }.of_app(attempt.app)
            }
            Note::Expired(monitor, subject) => {
                let text = format!("{} gives up on {}.", <&str>::from(monitor), self.subject(subject));
                Line::new(Part::MainQueue, "expire", text)
                    .sent_by(Part::Monitors)
                    .about(subject)
                    .weighing(Weight::Trouble)
            }
            Note::ReportDropped(container) => {
                let text = format!(
                    "The master will never hear that {} has ended: Hadoop drops the news along with that for an earlier attempt.",
                    self.subject(Subject::Container(container))
                );
                Line::new(Part::MainQueue, "drop", text).of_app(container.app()).weighing(Weight::Trouble)
            }
            Note::Normalized { app, asked, granted } => {
                let why = match asked.memory() == granted.memory() && granted.vcores() < asked.vcores() {
                    true => "the default resource calculator counts only memory".into(),
                    false => format!(
                        "containers come in steps, the smallest being {}",
                        units::memory(self.0.plan.settings.resources.min.memory())
                    ),
                };
                let text = format!(
                    "{}’s request for {} becomes {}: {why}.",
                    self.app(app),
                    self.size(asked),
                    self.size(granted)
                );
                Line { from: serving, ..Line::new(Part::Scheduler, "normalize", text) }.of_app(app)
            }
            Note::Placement(app, ref step) => {
                let line = Line::new(
                    Part::PlacementQueue,
                    "placement",
                    format!("For {}, {}.", self.app(app), step.describe(names, types)),
                );
                match *step {
                    PlacementStep::Verdict { node, .. } | PlacementStep::TemporaryTags { node, .. } => {
                        line.on_node(node)
                    }
                    PlacementStep::Batched { .. } => Line { from: serving, ..line }.weighing(Weight::Key),
                    _ => line,
                }
                .of_app(app)
            }
            Note::Move(app, ref step) => {
                let (to, weight) = match step {
                    MoveStep::Checked { .. } | MoveStep::Audited { .. } => (Part::ClientService, Weight::Detail),
                    MoveStep::PreValidated => (Part::Scheduler, Weight::Detail),
                    MoveStep::Stored { .. } => (Part::Store, Weight::Detail),
                    MoveStep::Moved { .. } => (Part::Scheduler, Weight::Key),
                    MoveStep::RolledBack { .. } => (Part::Store, Weight::Trouble),
                };
                let text = format!("Moving {}: {}.", self.app(app), step.describe());
                Line::new(to, "move", text).sent_by(Part::AppManager).of_app(app).weighing(weight)
            }
            Note::Update(container, ref step) => {
                let weight = match step {
                    UpdateStep::Refused(_) | UpdateStep::RolledBack { .. } => Weight::Trouble,
                    UpdateStep::Applied(_) => Weight::Key,
                    _ => Weight::Detail,
                };
                Line::new(Part::Scheduler, "update", sentence(&step.describe(container, types)))
                    .of_app(container.app())
                    .weighing(weight)
            }
            Note::Recovery(ref step) => {
                Line::new(Part::Store, "recover", sentence(&step.describe())).weighing(Weight::Key)
            }
            Note::Preemption(ref step) => self.preemption(step),
            Note::Dispatched(..) | Note::Decision(_) => unreachable!("the narrator tells these itself"),
        }
    }

    fn transition(self, change: StateChange, meaning: &str) -> Line {
        let StateChange { subject, from, on, to } = change;
        let name = self.subject(subject);
        let text = match (from == to, meaning) {
            (true, "") => format!("{name} is {from} and has no use for {on}."),
            (true, _) => format!("{name} stays {from}: {meaning}."),
            (false, _) => format!("{name} goes from {from} to {to}: {meaning}."),
        };
        let weight = match (subject, to) {
            _ if from == to => Weight::Detail,
            (Subject::App(_) | Subject::Attempt(_), "FAILED")
            | (Subject::Node(_), "LOST" | "UNHEALTHY")
            | (_, "EXPIRED") => Weight::Trouble,
            (Subject::App(_), "ACCEPTED" | "RUNNING" | "FINISHED" | "KILLED") | (Subject::Node(_), _) => Weight::Key,
            (Subject::Container(_), "COMPLETED") => Weight::Key,
            _ => Weight::Detail,
        };
        let sender = matches!(subject, Subject::Container(_)).then_some(Part::Scheduler);
        Line {
            from: sender,
            change: (from != to).then_some(change),
            weight,
            ..Line::new(Part::of_subject(subject), on, text)
        }
        .about(subject)
    }
}
