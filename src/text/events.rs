//! Events in words, as they leave their queues.

use super::{Line, Part, Weight, Words, containers, listed, sentence};
use crate::model::{
    AmLauncherEvent, Event, EventQueue, NodesListEvent, Note, PlacementTask, RmAppAttemptEvent, RmAppEvent,
    RmNodeEvent, RmStateStoreEvent, SchedulerEvent, Subject,
};
use crate::sim::{Entry, Occurrence};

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
        Event::Node(_, RmNodeEvent::StatusUpdate { finished, .. }) => finished.is_empty(),
        Event::Scheduler(SchedulerEvent::NodeUpdate(_, news)) => {
            news.as_ref().is_none_or(|news| news.launched.is_empty() && news.finished.is_empty())
        }
        Event::Attempt(_, RmAppAttemptEvent::StatusUpdate { .. })
        | Event::Scheduler(SchedulerEvent::NodeLabelsUpdate(_)) => true,
        _ => false,
    }
}

impl Words<'_> {
    /// An event leaving its queue. A machine's reaction to it is taken out of `later` and told in the same breath.
    pub(super) fn dispatch(self, queue: EventQueue, event: &Event, later: &mut &[Entry]) -> Line {
        let line = match (addressee(event), *later) {
            (
                Some(_),
                [
                    Entry { what: Occurrence::Inside(note @ (Note::Transition { .. } | Note::Invalid { .. })), .. },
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
            (None, _) => self.other_event(queue, event),
        };
        let is_routine = is_routine(event) && line.change.is_none();
        Line { label: event.name().into(), ..line }.sent_by(Part::of_lane(queue)).routine_if(is_routine)
    }

    /// Adds what only the event's data can tell.
    fn with_cause(self, line: Line, event: &Event) -> Line {
        match event {
            Event::App(_, RmAppEvent::AppRejected { why }) => {
                Line { text: format!("{} {}", line.text, sentence(&why.text)), ..line }.weighing(Weight::Trouble)
            }
            &Event::App(_, RmAppEvent::AppRunningOnNode(node))
            | &Event::Attempt(_, RmAppAttemptEvent::ContainerFinished(node, _)) => line.on_node(node),
            _ => line,
        }
    }

    fn other_event(self, queue: EventQueue, event: &Event) -> Line {
        let line = |to, text: String| Line::new(to, "", text);
        match *event {
            Event::Scheduler(ref event) => {
                let told = self.scheduler_event(event);
                let passed_on = || "The main dispatcher passes this on to the scheduler’s own queue.".into();
                if queue == EventQueue::Main {
                    Line { to: Part::SchedulerQueue, text: passed_on(), ..told }
                } else {
                    told
                }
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
                let verb = if order == AmLauncherEvent::Launch { "start" } else { "stop" };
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

    fn store_event(self, event: RmStateStoreEvent) -> Line {
        let (subject, what) = match event {
            RmStateStoreEvent::StoreApp(app) => (Subject::App(app), "the submission of"),
            RmStateStoreEvent::UpdateApp { app, is_end: true } => (Subject::App(app), "the outcome of"),
            RmStateStoreEvent::UpdateApp { app, .. } => (Subject::App(app), "the launch time of"),
            RmStateStoreEvent::RemoveApp(app) => (Subject::App(app), "that it may forget"),
            RmStateStoreEvent::StoreAppAttempt(attempt) => (Subject::Attempt(attempt), "the master of"),
            RmStateStoreEvent::UpdateAppAttempt(attempt) => (Subject::Attempt(attempt), "the outcome of"),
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
                format!(
                    "adds {}’s {} to the cluster, and works out the queues’ shares again",
                    self.place(node),
                    self.size(**size)
                ),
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
            SchedulerEvent::AppAttemptRemoved { attempt, keep_containers, .. } => {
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
}
