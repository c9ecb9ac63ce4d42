//! Events, transitions and the ResourceManager's other sub-steps in words.

use super::{Change, Line, Part, Weight, Words, containers, listed, sentence};
use crate::model::{
    AppEvent, AttemptEvent, Event, Lane, LauncherEvent, MoveStep, NodeEvent, NodesListEvent, Note, PlacementStep,
    PlacementTask, SchedulerEvent, Service, ServiceState, StoreEvent, Subject, Token, UpdateStep, units,
};
use crate::sim::{Entry, Happening};

/// The machine that an event is addressed to, if it is addressed to one.
fn addressee(event: &Event) -> Option<Subject> {
    match *event {
        Event::App(app, _) => Some(Subject::App(app)),
        Event::Attempt(attempt, _) => Some(Subject::Attempt(attempt)),
        Event::Node(node, _) => Some(Subject::Node(node)),
        _ => None,
    }
}

/// Whether it is part of a heartbeat or an allocate call that has nothing to say.
fn is_routine(event: &Event) -> bool {
    match event {
        Event::Node(_, NodeEvent::StatusUpdate { finished, .. }) => finished.is_empty(),
        Event::Scheduler(SchedulerEvent::NodeUpdate(_, news)) => {
            news.as_ref().is_none_or(|news| news.launched.is_empty() && news.finished.is_empty())
        }
        Event::Attempt(_, AttemptEvent::StatusUpdate { .. })
        | Event::Scheduler(SchedulerEvent::NodeLabelsUpdate(_)) => true,
        _ => false,
    }
}

impl Words<'_> {
    /// An event leaving its queue. A machine's reaction to it is taken out of `later` and told in the same breath.
    pub(super) fn dispatch(self, lane: Lane, event: &Event, later: &mut &[Entry]) -> Line {
        let line = match (addressee(event), *later) {
            (
                Some(_),
                [
                    Entry { what: Happening::Inside(note @ (Note::Transition { .. } | Note::Invalid { .. })), .. },
                    rest @ ..,
                ],
            ) => {
                *later = rest;
                self.with_cause(self.note(note, None), event)
            }
            (Some(subject), _) => {
                let text = format!("{} is gone, so the event is dropped.", self.subject(subject));
                Line::new(Part::of_subject(subject), "", text).about(subject)
            }
            (None, _) => self.other_event(lane, event),
        };
        let is_routine = is_routine(event) && line.change.is_none();
        Line { label: event.name().into(), ..line }.sent_by(Part::of_lane(lane)).routine_if(is_routine)
    }

    /// Adds what only the event's data can tell.
    fn with_cause(self, line: Line, event: &Event) -> Line {
        match event {
            Event::App(_, AppEvent::AppRejected { why }) => {
                Line { text: format!("{} {}", line.text, sentence(&why.text)), ..line }.weighing(Weight::Trouble)
            }
            &Event::App(_, AppEvent::AppRunningOnNode(node))
            | &Event::Attempt(_, AttemptEvent::ContainerFinished(node, _)) => line.on_node(node),
            _ => line,
        }
    }

    fn other_event(self, lane: Lane, event: &Event) -> Line {
        let line = |to, text: String| Line::new(to, "", text);
        match *event {
            Event::Scheduler(ref event) => {
                let told = self.scheduler_event(event);
                let passed_on = || "The main dispatcher passes this on to the scheduler’s own queue.".into();
                if lane == Lane::Main { Line { to: Part::SchedulerQueue, text: passed_on(), ..told } } else { told }
            }
            Event::NodesList(node, change) => {
                let state = if matches!(change, NodesListEvent::NodeUsable) { "usable" } else { "no longer usable" };
                line(
                    Part::NodesList,
                    format!("The nodes list tells every application that {} is {state}.", self.place(node)),
                )
                .on_node(node)
            }
            Event::AppManager(app, _) => {
                line(Part::AppManager, format!("The application manager files {} under completed.", self.app(app)))
                    .of_app(app)
            }
            Event::Launcher(attempt, order) => {
                let verb = if order == LauncherEvent::Launch { "start" } else { "stop" };
                line(Part::Launcher, format!("The launcher queues an order to {verb} {}.", self.master(attempt)))
                    .of_app(attempt.app)
            }
            Event::Store(event) => self.store_event(event),
            Event::Placement(PlacementTask::Place(_)) => {
                line(Part::MasterService, "The placement algorithm takes up a batch of requests.".into())
            }
            Event::Placement(PlacementTask::Commit { attempt, node, .. }) => {
                let text = format!(
                    "The scheduler is asked to commit a container for {} on {}.",
                    self.app(attempt.app),
                    self.place(node)
                );
                line(Part::Scheduler, text).of_app(attempt.app).on_node(node)
            }
            Event::App(..) | Event::Attempt(..) | Event::Node(..) => unreachable!("these have an addressee"),
        }
    }

    fn store_event(self, event: StoreEvent) -> Line {
        let (subject, what) = match event {
            StoreEvent::StoreApp(app) => (Subject::App(app), "the submission of"),
            StoreEvent::UpdateApp { app, is_end: true } => (Subject::App(app), "the outcome of"),
            StoreEvent::UpdateApp { app, .. } => (Subject::App(app), "the launch time of"),
            StoreEvent::RemoveApp(app) => (Subject::App(app), "that it may forget"),
            StoreEvent::StoreAppAttempt(attempt) => (Subject::Attempt(attempt), "the master of"),
            StoreEvent::UpdateAppAttempt(attempt) => (Subject::Attempt(attempt), "the outcome of"),
        };
        let null = if self.0.plan.settings.recovery { "" } else { " (in name only: recovery is off)" };
        Line::new(Part::Store, "", format!("The state store records {what} {}{null}.", self.subject(subject)))
            .about(subject)
    }

    fn scheduler_event(self, event: &SchedulerEvent) -> Line {
        let name = |subject| self.subject(subject);
        let (subject, text) = match *event {
            SchedulerEvent::NodeAdded { node, ref size, .. } => (
                Subject::Node(node),
                format!("adds {}’s {} to the cluster; every queue’s share grows", self.place(node), self.size(**size)),
            ),
            SchedulerEvent::NodeRemoved(node) => {
                (Subject::Node(node), format!("drops {}, and kills whatever ran there", self.place(node)))
            }
            SchedulerEvent::NodeUpdate(node, ref news) => {
                let news = news.clone().unwrap_or_default();
                let started = containers(news.launched.iter().copied()).map(|them| format!("{them} started"));
                let ended = containers(news.finished.iter().map(|done| done.id)).map(|them| format!("{them} ended"));
                let news = listed(&[started, ended].into_iter().flatten().collect::<Vec<_>>());
                let books = if news.is_empty() { String::new() } else { format!("notes that {news}, then ") };
                (Subject::Node(node), format!("{books}looks for something to put on {}", self.place(node)))
            }
            SchedulerEvent::NodeResourceUpdate(node, ref size) => {
                (Subject::Node(node), format!("counts {} as {} from now on", self.place(node), self.size(**size)))
            }
            SchedulerEvent::NodeLabelsUpdate(node) => {
                let nodes = self.partition(self.0.rm.scheduler.cluster.labels.assigned_to(node));
                (Subject::Node(node), format!("looks at {}’s label, which puts it among the {nodes}", self.place(node)))
            }
            SchedulerEvent::AppAdded(ref admission) => {
                let rule = if admission.placed_by_rule { ", where a placement rule has sent it," } else { "" };
                (
                    Subject::App(admission.app),
                    format!("checks whether {}{rule} takes {}", admission.queue, self.app(admission.app)),
                )
            }
            SchedulerEvent::AppRemoved(app) => (Subject::App(app), format!("takes {} out of its queue", self.app(app))),
            SchedulerEvent::AppAttemptAdded { attempt, .. } => {
                (Subject::Attempt(attempt), format!("puts {} in line in its queue", name(Subject::Attempt(attempt))))
            }
            SchedulerEvent::AppAttemptRemoved { attempt, keep_containers } => {
                let fate = if keep_containers {
                    "keeps its running containers for the next"
                } else {
                    "kills what containers it has left"
                };
                (Subject::Attempt(attempt), format!("removes {}, and {fate}", name(Subject::Attempt(attempt))))
            }
            SchedulerEvent::ContainerExpired(container) => (
                Subject::Container(container),
                format!("takes back what was granted to {} and not used in time", name(Subject::Container(container))),
            ),
            SchedulerEvent::MarkContainerForPreemption(container) => (
                Subject::Container(container),
                format!("marks {}, so that its master is warned", name(Subject::Container(container))),
            ),
            SchedulerEvent::MarkContainerForKillable(container) => {
                (Subject::Container(container), format!("is told to kill {}", name(Subject::Container(container))))
            }
            SchedulerEvent::ManageQueue(ref parent) => {
                let text =
                    format!("The scheduler passes capacity from {parent}’s idle leaves to those that wait for some.");
                return Line::new(Part::Scheduler, "", text);
            }
            SchedulerEvent::KillReservedContainer(container, node) => (
                Subject::Container(container),
                format!("is told to drop {}’s reservation on {}", self.app(container.app()), self.place(node)),
            ),
            SchedulerEvent::ReleaseContainer(container) => (
                Subject::Container(container),
                format!("drops container {container}, which only stood in for a change of size"),
            ),
        };
        Line::new(Part::Scheduler, "", format!("The scheduler {text}.")).about(subject)
    }

    /// `serving` is the service that is answering a call just now, if any is.
    pub(super) fn note(self, note: &Note, serving: Option<Part>) -> Line {
        let (names, types) = (&self.0.rm.kernel.names, &self.0.plan.settings.resources.names);
        match *note {
            Note::Transition { subject, from, on, to, meaning } => {
                self.transition(Change { subject, from, on, to }, meaning)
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
            Note::HandlerRegistered { family, by } => {
                let text = format!("{} registers as a handler of {} events.", <&str>::from(by), <&str>::from(family));
                Line::new(Part::MainQueue, "register", text).sent_by(Part::of_service(by))
            }
            Note::Processor { attempt, ref name } => {
                let text = format!("The call passes down the chain to {name}.");
                Line::new(Part::MasterService, name.to_string(), text).of_app(attempt.app).weighing(Weight::Routine)
            }
            Note::Issued(attempt, token) => {
                let purpose = match token {
                    Token::Master => "talk to the ResourceManager".into(),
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

    fn transition(self, change: Change, meaning: &str) -> Line {
        let Change { subject, from, on, to } = change;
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
