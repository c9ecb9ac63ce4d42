//! Events and transitions in words.

use super::{Words, containers, listed, sentence};
use crate::model::{
    AmLauncherEvent, AttemptId, Event, Label, NodeId, NodesListEvent, PlacementTask, RmAppEvent, RmStateStoreEvent,
    SchedulerEvent, Subject,
};
use crate::trace::StateChange;

/// Adds to a state machine's reaction what only the event's data can tell.
pub(super) fn with_cause(reaction: String, event: &Option<Event>) -> String {
    match event {
        Some(Event::App(_, RmAppEvent::AppRejected { why })) => format!("{reaction} {}", sentence(&why.text)),
        _ => reaction,
    }
}

impl Words<'_> {
    pub(super) fn transition(self, StateChange { subject, from, on, to }: StateChange, meaning: &str) -> String {
        let name = self.subject(subject);
        match (from == to, meaning) {
            (true, "") => format!("{name} is {from} and has no use for {on}."),
            (true, _) => format!("{name} stays {from}: {meaning}."),
            (false, _) => format!("{name} goes from {from} to {to}: {meaning}."),
        }
    }

    pub(super) fn nodes_list_event(self, node: NodeId, event: NodesListEvent) -> String {
        let state = match event {
            NodesListEvent::NodeUsable => "usable",
            NodesListEvent::NodeUnusable => "no longer usable",
            NodesListEvent::NodeDecommissioning => "draining",
        };
        format!("The nodes list tells every application that {} is {state}.", self.place(node))
    }

    pub(super) fn launcher_event(self, attempt: AttemptId, event: AmLauncherEvent) -> String {
        let verb = if event == AmLauncherEvent::Launch { "start" } else { "stop" };
        format!("The launcher takes an order to {verb} {}.", self.master(attempt))
    }

    pub(super) fn placement_task(self, task: &PlacementTask) -> String {
        match *task {
            PlacementTask::Place(_) => "The placement algorithm takes up a batch of requests.".into(),
            PlacementTask::Commit { attempt, node, .. } => format!(
                "The scheduler is asked to commit a container for {} on {}.",
                self.app(attempt.app),
                self.place(node)
            ),
        }
    }

    pub(super) fn store_event(self, event: RmStateStoreEvent, is_null_store: bool) -> String {
        let (subject, what) = match event {
            RmStateStoreEvent::StoreApp(app) => (Subject::App(app), "the submission of"),
            RmStateStoreEvent::UpdateApp { app, is_end: true } => (Subject::App(app), "the outcome of"),
            RmStateStoreEvent::UpdateApp { app, .. } => (Subject::App(app), "the launch time of"),
            RmStateStoreEvent::RemoveApp(app) => (Subject::App(app), "that it may forget"),
            RmStateStoreEvent::StoreAppAttempt(attempt) => (Subject::Attempt(attempt), "the master of"),
            RmStateStoreEvent::UpdateAppAttempt(attempt) => (Subject::Attempt(attempt), "the outcome of"),
        };
        let null = if is_null_store { " (in name only: recovery is off)" } else { "" };
        format!("The state store records {what} {}{null}.", self.subject(subject))
    }

    /// What the scheduler does, as the rest of a sentence.
    pub(super) fn scheduler_event(self, event: &SchedulerEvent, label: Label) -> String {
        let attempt_name = |attempt| self.subject(Subject::Attempt(attempt));
        let container_name = |container| self.subject(Subject::Container(container));
        match *event {
            SchedulerEvent::NodeAdded { node, ref size, .. } => format!(
                "adds {}’s {} to the cluster, and works out the queues’ shares again",
                self.place(node),
                self.size(**size)
            ),
            SchedulerEvent::NodeRemoved(node) => format!("drops {}, and kills whatever ran there", self.place(node)),
            SchedulerEvent::NodeUpdate(node, ref news) => {
                let news = news.clone().unwrap_or_default();
                let started = containers(news.launched.iter().copied()).map(|them| format!("{them} started"));
                let ended = containers(news.finished.iter().map(|done| done.id)).map(|them| format!("{them} ended"));
                let news = listed(&[started, ended].into_iter().flatten().collect::<Vec<_>>());
                let books = if news.is_empty() { String::new() } else { format!("notes that {news}, then ") };
                format!("{books}looks for something to put on {}", self.place(node))
            }
            SchedulerEvent::NodeResourceUpdate(node, ref option) => {
                format!("counts {} as {} from now on", self.place(node), self.size(option.size))
            }
            SchedulerEvent::NodeLabelsUpdate(node) => {
                format!("looks at {}’s label, which puts it among the {}", self.place(node), self.partition(label))
            }
            SchedulerEvent::AppAdded(ref event) => {
                let rule = if event.placed_by_rule { ", where a placement rule has sent it," } else { "" };
                format!("checks whether {}{rule} takes {}", event.queue, self.app(event.app))
            }
            SchedulerEvent::AppRemoved(app) => format!("takes {} out of its queue", self.app(app)),
            SchedulerEvent::AppAttemptAdded { attempt, .. } => {
                format!("puts {} in line in its queue", attempt_name(attempt))
            }
            SchedulerEvent::AppAttemptRemoved { attempt, keep_containers, .. } => {
                let fate = match keep_containers {
                    true => "keeps its running containers for the next",
                    false => "kills what containers it has left",
                };
                format!("removes {}, and {fate}", attempt_name(attempt))
            }
            SchedulerEvent::ContainerExpired(container) => {
                format!("takes back what was granted to {} and not used in time", container_name(container))
            }
            SchedulerEvent::MarkContainerForPreemption(container) => {
                format!("marks {}, so that its master is warned", container_name(container))
            }
            SchedulerEvent::MarkContainerForKillable(container) => {
                format!("is told to kill {}", container_name(container))
            }
            SchedulerEvent::AutoQueueDeletion(ref queue) => format!("looks at how long {queue} has been idle"),
            SchedulerEvent::ManageQueue(ref parent) => {
                format!("passes capacity from {parent}’s idle leaves to those that wait for some")
            }
            SchedulerEvent::KillReservedContainer(container, node) => {
                format!("is told to drop {}’s reservation on {}", self.app(container.app()), self.place(node))
            }
            SchedulerEvent::ReleaseContainer(container) => {
                format!("drops container {container}, which only stood in for a change of size")
            }
        }
    }
}
