//! One step of a run.

use serde::{Deserialize, Serialize};

use super::{Fact, Frame, Part, Thread};
use crate::model::{AppId, AttemptId, ContainerId, Few, LogStatement, Millis, NodeId, Subject, Text};

/// One step of a run. A record holds the step's numbers as they were then, and needs the world only for names.
#[derive(Clone, Debug)]
pub struct Record {
    pub time: Millis,
    pub weight: Weight,
    /// Where the message comes from, if it travels at all.
    pub from: Option<Part>,
    pub to: Part,
    pub app: Option<AppId>,
    pub attempt: Option<AttemptId>,
    pub node: Option<NodeId>,
    /// One call or reply can tell of many containers.
    pub containers: Few<ContainerId>,
    /// As the step names them: by path, or as a user wrote them. A move has two.
    pub queues: Few<Text>,
    /// `None` unless a state machine has left one state for another.
    pub change: Option<StateChange>,
    pub fact: Fact,
    /// What Hadoop logs between this step and the next.
    pub statements: Vec<LogStatement>,
    /// Its place among the records of its step as the engine reported them, which is the order that released links count in.
    pub reported: u32,
    pub thread: Thread,
    /// Where Hadoop takes this step, outermost first. Empty for what is not Hadoop's doing, such as a person's action.
    pub frames: Vec<Frame>,
}

/// How much a step matters to a reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Weight {
    /// The step happens all the time, and changed nothing.
    Routine,
    Detail,
    Key,
    /// Something was refused, lost or invalid.
    Trouble,
}

/// An arc that a state machine has followed. States and events have Hadoop's names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StateChange {
    pub subject: Subject,
    pub from: &'static str,
    pub on: &'static str,
    pub to: &'static str,
}

impl Record {
    pub(super) fn new(to: Part, fact: Fact) -> Self {
        Self {
            time: 0,
            weight: Weight::Detail,
            from: None,
            to,
            app: None,
            attempt: None,
            node: None,
            containers: fact.containers(),
            queues: fact.queues(),
            change: None,
            fact,
            statements: Vec::new(),
            reported: 0,
            thread: Thread::Outside,
            frames: Vec::new(),
        }
    }

    pub(super) fn sent_by(self, from: impl Into<Option<Part>>) -> Self {
        Self { from: from.into(), ..self }
    }

    pub(super) fn weighing(self, weight: Weight) -> Self {
        Self { weight, ..self }
    }

    pub(super) fn routine_if(self, is_routine: bool) -> Self {
        if is_routine { self.weighing(Weight::Routine) } else { self }
    }

    pub(super) fn of_app(self, app: AppId) -> Self {
        Self { app: Some(app), ..self }
    }

    pub(super) fn of_attempt(self, attempt: AttemptId) -> Self {
        Self { attempt: Some(attempt), ..self.of_app(attempt.app) }
    }

    pub(super) fn of_container(mut self, container: ContainerId) -> Self {
        self.containers.push(container);
        self.of_attempt(container.attempt)
    }

    pub(super) fn on_node(self, node: NodeId) -> Self {
        Self { node: Some(node), ..self }
    }

    pub(super) fn about(self, subject: Subject) -> Self {
        match subject {
            Subject::App(app) => self.of_app(app),
            Subject::Attempt(attempt) => self.of_attempt(attempt),
            Subject::Container(container) => self.of_container(container),
            Subject::Node(node) => self.on_node(node),
        }
    }
}
