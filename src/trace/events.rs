//! The records of events as they leave their queues, and of the transitions that they cause.

use super::{Fact, Part, Record, StateChange, Weight};
use crate::model::{
    Event, EventQueue, Label, Note, PlacementTask, RmAppAttemptEvent, RmAppEvent, RmNodeEvent, RmStateStoreEvent,
    SchedulerEvent, Subject,
};
use crate::sim::{Entry, Occurrence, World};

/// An event leaves its queue. A state machine's reaction is part of the same record, and is taken out of `later`.
pub(super) fn dispatch(world: &World, queue: EventQueue, event: &Event, later: &mut &[Entry]) -> Record {
    let record = match *event {
        Event::App(app, _) => to_machine(Subject::App(app), event, later),
        Event::Attempt(attempt, _) => to_machine(Subject::Attempt(attempt), event, later),
        Event::Node(node, _) => to_machine(Subject::Node(node), event, later),
        Event::Scheduler(ref event) => to_scheduler(world, queue, event),
        Event::NodesList(node, event) => Record::new(Part::NodesList, Fact::NodesListEvent(node, event)).on_node(node),
        Event::AppManager(app, event) => Record::new(Part::AppManager, Fact::AppManagerEvent(app, event)).of_app(app),
        Event::Launcher(attempt, event) => {
            Record::new(Part::Launcher, Fact::LauncherEvent(attempt, event)).of_attempt(attempt)
        }
        Event::Store(event) => {
            let fact = Fact::StoreEvent { event, is_null_store: !world.rm.settings.recovery };
            Record::new(Part::Store, fact).about(stored_subject(event))
        }
        Event::Placement(ref task @ PlacementTask::Place(_)) => {
            Record::new(Part::MasterService, Fact::PlacementTask(task.clone()))
        }
        Event::Placement(ref task @ PlacementTask::Commit { attempt, node, .. }) => {
            Record::new(Part::Scheduler, Fact::PlacementTask(task.clone())).of_attempt(attempt).on_node(node)
        }
    };
    let is_routine = is_routine(event) && record.change.is_none();
    record.sent_by(Part::of_lane(queue)).routine_if(is_routine)
}

/// What the launcher's own thread does after an event has reached the launcher.
pub(super) fn hand_over(what: &Occurrence) -> Option<Record> {
    let &Occurrence::Inside(Note::Dispatched(_, Event::Launcher(attempt, order))) = what else { return None };
    Some(Record::new(Part::Launcher, Fact::LaunchHandedOver(attempt, order)).of_attempt(attempt))
}

/// A state machine's reaction to an event; `None` for any other note.
pub(super) fn reaction(note: &Note, event: Option<&Event>) -> Option<Record> {
    match *note {
        Note::Transition { subject, from, on, to, meaning } => {
            let arc = StateChange { subject, from, on, to };
            let record =
                Record::new(Part::of_subject(subject), Fact::Transition { arc, meaning, event: event.cloned() });
            let sender = matches!(subject, Subject::Container(_)).then_some(Part::Scheduler);
            let record = Record { change: (from != to).then_some(arc), ..record };
            Some(record.sent_by(sender).about(subject).weighing(weight_of(arc)))
        }
        Note::Invalid { subject, state, on } => {
            let fact = Fact::InvalidEvent { subject, state, on, event: event.cloned() };
            Some(Record::new(Part::of_subject(subject), fact).about(subject).weighing(Weight::Trouble))
        }
        _ => None,
    }
}

fn weight_of(arc: StateChange) -> Weight {
    match (arc.subject, arc.to) {
        _ if arc.from == arc.to => Weight::Detail,
        (Subject::App(_) | Subject::Attempt(_), "FAILED")
        | (Subject::Node(_), "LOST" | "UNHEALTHY")
        | (_, "EXPIRED") => Weight::Trouble,
        (Subject::App(_), "ACCEPTED" | "RUNNING" | "FINISHED" | "KILLED")
        | (Subject::Node(_), _)
        | (Subject::Container(_), "COMPLETED") => Weight::Key,
        _ => Weight::Detail,
    }
}

fn to_machine(subject: Subject, event: &Event, later: &mut &[Entry]) -> Record {
    let reaction = match later.first() {
        Some(Entry { what: Occurrence::Inside(note), .. }) => reaction(note, Some(event)),
        _ => None,
    };
    let Some(record) = reaction else {
        return Record::new(Part::of_subject(subject), Fact::EventDropped(subject, event.clone())).about(subject);
    };
    *later = &later[1..];
    match *event {
        Event::App(_, RmAppEvent::AppRejected { .. }) => record.weighing(Weight::Trouble),
        Event::App(_, RmAppEvent::AppRunningOnNode(node))
        | Event::Attempt(_, RmAppAttemptEvent::ContainerFinished(node, _)) => record.on_node(node),
        _ => record,
    }
}

fn to_scheduler(world: &World, queue: EventQueue, event: &SchedulerEvent) -> Record {
    let record = if queue == EventQueue::Main {
        Record::new(Part::SchedulerQueue, Fact::EventForwarded(event.clone()))
    } else {
        let label = match *event {
            SchedulerEvent::NodeLabelsUpdate(node) => world.rm.scheduler.cluster.labels.assigned_to(node),
            _ => Label::NONE,
        };
        Record::new(Part::Scheduler, Fact::SchedulerEvent { event: event.clone(), label })
    };
    match *event {
        SchedulerEvent::NodeAdded { node, .. }
        | SchedulerEvent::NodeRemoved(node)
        | SchedulerEvent::NodeUpdate(node, _)
        | SchedulerEvent::NodeResourceUpdate(node, _)
        | SchedulerEvent::NodeLabelsUpdate(node) => record.on_node(node),
        SchedulerEvent::AppAdded(ref event) => record.of_app(event.app),
        SchedulerEvent::AppRemoved(app) => record.of_app(app),
        SchedulerEvent::AppAttemptAdded { attempt, .. } | SchedulerEvent::AppAttemptRemoved { attempt, .. } => {
            record.of_attempt(attempt)
        }
        SchedulerEvent::ContainerExpired(container)
        | SchedulerEvent::ReleaseContainer(container)
        | SchedulerEvent::MarkContainerForPreemption(container)
        | SchedulerEvent::MarkContainerForKillable(container)
        | SchedulerEvent::KillReservedContainer(container, _) => record.of_container(container),
        SchedulerEvent::ManageQueue(_) | SchedulerEvent::AutoQueueDeletion(_) => record,
    }
}

/// The application or attempt that the state store writes about.
fn stored_subject(event: RmStateStoreEvent) -> Subject {
    match event {
        RmStateStoreEvent::StoreApp(app)
        | RmStateStoreEvent::UpdateApp { app, .. }
        | RmStateStoreEvent::RemoveApp(app) => Subject::App(app),
        RmStateStoreEvent::StoreAppAttempt(attempt) | RmStateStoreEvent::UpdateAppAttempt(attempt) => {
            Subject::Attempt(attempt)
        }
    }
}

/// Whether the event is part of a heartbeat or an allocate call that has nothing to say.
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
