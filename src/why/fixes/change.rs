//! The changes to a scenario that are tried.

use serde::{Deserialize, Serialize};

use crate::model::Millis;
use crate::scenario::{Action, ActionKind, AppSpec, Memory, NodeSpec, Overrides, Scenario, Span};
use crate::why::JobPart;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ScenarioChange {
    Set(Overrides),
    AddNodes(NodeSpec),
    /// The nodes with these names never turn unhealthy or silent.
    RecoverNodes(Vec<String>),
    /// No node is decommissioned.
    KeepNodes,
    UpdateNode {
        node: String,
        at: Millis,
        memory: i64,
        vcores: u32,
    },
    Move {
        app: String,
        at: Millis,
        queue: String,
    },
    /// A change to the description with this name, and so to all its copies.
    App(String, AppChange),
    /// Changes of more than one kind, which work only together.
    Several(Vec<ScenarioChange>),
}

/// One thing that a change alters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target<'a> {
    Key(&'a str),
    Nodes,
    Health,
    Administration,
    Queue,
    Size(Part),
    Locality,
    Executors,
    SlowStart,
    Lifetime,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AppChange {
    Queue(String),
    /// `memory` is what the scenario says, which under Spark is the heap.
    Resize {
        part: Part,
        memory: i64,
        vcores: u32,
    },
    /// The stage's hosts become a preference.
    Relax(usize),
    MaxExecutors(u32),
    /// Of Spark's master, or else of its executors.
    Overhead {
        is_am: bool,
        memory: i64,
    },
    StartReducesLast,
    NoLifetime,
    NoReservation,
    Delay(Millis),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Part {
    Am,
    Executors,
    Stage(usize),
}

impl From<Part> for JobPart {
    fn from(part: Part) -> Self {
        match part {
            Part::Am => Self::Am,
            Part::Executors => Self::Executors,
            Part::Stage(_) => Self::Tasks,
        }
    }
}

impl ScenarioChange {
    pub fn set(&self) -> Option<&Overrides> {
        if let Self::Set(keys) = self { Some(keys) } else { None }
    }

    pub fn targets(&self) -> Vec<Target<'_>> {
        match self {
            Self::Set(keys) => keys.keys().map(|key| Target::Key(key)).collect(),
            Self::AddNodes(_) => vec![Target::Nodes],
            Self::RecoverNodes(_) => vec![Target::Health],
            Self::KeepNodes | Self::UpdateNode { .. } => vec![Target::Administration],
            Self::Move { .. } | Self::App(_, AppChange::Queue(_) | AppChange::NoReservation | AppChange::Delay(_)) => {
                vec![Target::Queue]
            }
            Self::App(_, AppChange::Resize { part, .. }) => vec![Target::Size(*part)],
            Self::App(_, AppChange::Relax(_)) => vec![Target::Locality],
            Self::App(_, AppChange::MaxExecutors(_)) => vec![Target::Executors],
            Self::App(_, AppChange::Overhead { is_am, .. }) => {
                vec![Target::Size(if *is_am { Part::Am } else { Part::Executors })]
            }
            Self::App(_, AppChange::StartReducesLast) => vec![Target::SlowStart],
            Self::App(_, AppChange::NoLifetime) => vec![Target::Lifetime],
            Self::Several(changes) => changes.iter().flat_map(Self::targets).collect(),
        }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let theirs = other.targets();
        self.targets().iter().any(|target| theirs.contains(target))
    }

    pub fn apply(&self, scenario: &mut Scenario) {
        match self.clone() {
            Self::Set(keys) => scenario.override_keys(keys),
            Self::AddNodes(spec) => {
                // Nodes that actions add later must keep their names.
                let adds_later = scenario.actions.iter().any(|action| matches!(action.kind, ActionKind::AddNodes(_)));
                let first = (adds_later || scenario.nodes.iter().any(|group| !group.names.is_empty())).then(|| scenario.pin_node_names());
                scenario.nodes.push(NodeSpec { first, ..spec });
            }
            Self::RecoverNodes(nodes) => scenario.actions.retain(|action| {
                !matches!(&action.kind, ActionKind::Unhealthy { node } | ActionKind::Silence { node } if nodes.contains(node))
            }),
            Self::KeepNodes => scenario.actions.retain_mut(|action| action.kind.nodes_mut().is_none()),
            Self::UpdateNode { node, at, memory, vcores } => {
                let kind = ActionKind::ResizeNode { node, memory: Memory(memory), vcores };
                scenario.actions.push(Action { at: Span(at), after_calls: 0, kind });
            }
            Self::Several(changes) => changes.iter().for_each(|change| change.apply(scenario)),
            Self::Move { app, at, queue } => {
                let kind = ActionKind::Move { app, queue, user: None, fault: false, hadoop_2_6: false };
                scenario.actions.push(Action { at: Span(at), after_calls: 0, kind });
            }
            Self::App(name, change) => {
                scenario.app_specs_mut().filter(|spec| spec.name == name).for_each(|spec| change.apply(spec));
            }
        }
    }
}

impl AppChange {
    fn apply(&self, spec: &mut AppSpec) {
        match *self {
            Self::Queue(ref queue) => spec.queue.clone_from(queue),
            Self::Resize { part, memory, vcores } => {
                let memory = Memory(memory);
                match part {
                    Part::Am => {
                        spec.am.memory = Some(memory);
                        spec.am.vcores = Some(vcores);
                    }
                    Part::Executors => {
                        let executors = spec.executors.get_or_insert_default();
                        executors.memory = memory;
                        executors.cores = vcores;
                    }
                    Part::Stage(index) => {
                        if let Some(stage) = spec.stages.get_mut(index) {
                            stage.memory = Some(memory);
                            stage.vcores = vcores;
                        }
                    }
                }
            }
            Self::Overhead { is_am: true, memory } => spec.am.overhead = Some(Memory(memory)),
            Self::Overhead { memory, .. } => spec.executors.get_or_insert_default().overhead = Some(Memory(memory)),
            Self::StartReducesLast => spec.slow_start = Some(1.0),
            Self::NoReservation => spec.reservation = None,
            Self::Delay(by) => spec.at.0 += by,
            Self::NoLifetime => spec.lifetime = None,
            Self::Relax(index) => {
                if let Some(stage) = spec.stages.get_mut(index) {
                    stage.strict = false;
                }
            }
            Self::MaxExecutors(max) => {
                let executors = spec.executors.get_or_insert_default();
                // A fixed number stays one.
                if executors.max.replace(max) == Some(executors.min) {
                    executors.min = max;
                }
            }
        }
    }
}
