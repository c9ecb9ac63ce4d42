//! What a person can do to a running cluster.

use serde::{Deserialize, Serialize, de};
use strum::IntoStaticStr;

use super::{AppSpec, Duration, Memory, NodeSpec, Overrides, ReservationSpec, Span, is_default, is_one, one};
use crate::model::{ContainerId, FinalApplicationStatus};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Action {
    pub at: Span,
    /// How many of that instant's calls come first.
    #[serde(skip_serializing_if = "is_default")]
    pub after_calls: u32,
    #[serde(flatten)]
    pub kind: ActionKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
pub enum ActionKind {
    Submit(Box<AppSpec>),
    Kill {
        app: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        user: Option<String>,
    },
    Move {
        app: String,
        queue: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        user: Option<String>,
        /// Whether the scheduler fails after the state store has been written.
        #[serde(default, skip_serializing_if = "is_default")]
        fault: bool,
        /// Whether the move takes Hadoop 2.6's route, as an event.
        #[serde(default, skip_serializing_if = "is_default")]
        hadoop_2_6: bool,
    },
    SetPriority {
        app: String,
        priority: i32,
        #[serde(skip_serializing_if = "Option::is_none")]
        user: Option<String>,
    },
    Crash {
        app: String,
    },
    Hang {
        app: String,
    },
    /// The next launch of its master fails.
    FailLaunch {
        app: String,
    },
    Allocate(Box<ManualAllocate>),
    Finish {
        app: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        status: Option<FinalApplicationStatus>,
    },
    QueryContainer {
        container: ContainerId,
    },
    StopContainer {
        container: ContainerId,
    },
    ResizeContainer {
        container: ContainerId,
        memory: Memory,
        #[serde(skip_serializing_if = "Option::is_none")]
        vcores: Option<u32>,
    },
    AddNodes(Box<NodeSpec>),
    RemoveNode {
        node: String,
    },
    ResizeNode {
        node: String,
        memory: Memory,
        vcores: u32,
    },
    /// Without a label, takes the node's away.
    LabelNode {
        node: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        label: Option<String>,
    },
    Heartbeat {
        node: String,
    },
    Unhealthy {
        node: String,
    },
    Silence {
        node: String,
    },
    /// Ends being unhealthy or silent.
    Recover {
        node: String,
    },
    /// Adds nodes to the exclude file, and has it read again.
    Decommission {
        /// Names of nodes, racks, and ranges such as `n1..n20`.
        #[serde(alias = "node", deserialize_with = "one_or_many")]
        nodes: Vec<String>,
        /// How long the nodes may take to drain, if not as long as the configuration says.
        #[serde(skip_serializing_if = "Option::is_none")]
        timeout: Option<Duration>,
        /// Whether every excluded node is shut down at once.
        #[serde(default, skip_serializing_if = "is_default")]
        forced: bool,
    },
    /// Takes nodes out of the exclude file, and starts those again that have been shut down.
    Recommission {
        #[serde(alias = "node", deserialize_with = "one_or_many")]
        nodes: Vec<String>,
    },
    Reserve(Box<ReservationSpec>),
    DeleteReservation {
        name: String,
    },
    RefreshQueues {
        set: Overrides,
    },
    Restart {},
}

/// An allocate call that a person writes for a master.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ManualAllocate {
    pub app: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ask: Vec<ManualAsk>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub release: Vec<ContainerId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blacklist: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unblacklist: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ManualAsk {
    pub count: u32,
    pub memory: Memory,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub vcores: u32,
    #[serde(default = "one")]
    pub priority: i32,
    /// A host or a rack; anywhere if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub strict: bool,
}

impl ActionKind {
    pub fn app(&self) -> Option<&str> {
        match self {
            Self::Kill { app, .. }
            | Self::Move { app, .. }
            | Self::SetPriority { app, .. }
            | Self::Crash { app }
            | Self::Hang { app }
            | Self::FailLaunch { app }
            | Self::Finish { app, .. } => Some(app),
            Self::Allocate(call) => Some(&call.app),
            _ => None,
        }
    }

    pub fn node(&self) -> Option<&str> {
        match self {
            Self::RemoveNode { node }
            | Self::ResizeNode { node, .. }
            | Self::LabelNode { node, .. }
            | Self::Heartbeat { node }
            | Self::Unhealthy { node }
            | Self::Silence { node }
            | Self::Recover { node } => Some(node),
            _ => None,
        }
    }

    /// What an action on many nodes selects them by.
    pub fn nodes_mut(&mut self) -> Option<&mut Vec<String>> {
        match self {
            Self::Decommission { nodes, .. } | Self::Recommission { nodes } => Some(nodes),
            _ => None,
        }
    }

    pub fn is_on_nodes(&self) -> bool {
        self.node().is_some() || matches!(self, Self::Decommission { .. } | Self::Recommission { .. })
    }
}

fn one_or_many<'de, D: de::Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a name, or a list of names")]
    enum Names {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Names::deserialize(deserializer)? {
        Names::One(name) => vec![name],
        Names::Many(names) => names,
    })
}

/// By hand, because `#[serde(flatten)]` would lose the place of an error and let a second kind of action pass unseen.
impl<'de> Deserialize<'de> for Action {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ActionVisitor)
    }
}

struct ActionVisitor;

impl<'de> de::Visitor<'de> for ActionVisitor {
    type Value = Action;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an action: `at`, and what to do")
    }

    fn visit_map<M: de::MapAccess<'de>>(self, mut map: M) -> Result<Action, M::Error> {
        let (mut at, mut after_calls, mut kind) = (Span(0), 0, None);
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "at" => at = map.next_value()?,
                "after_calls" => after_calls = map.next_value()?,
                _ if kind.is_some() => {
                    return Err(de::Error::custom(format!("`{key}` is one too many: an action does one thing")));
                }
                _ => {
                    let entry = EntryOf { key: Some(key), map: &mut map };
                    kind = Some(ActionKind::deserialize(de::value::MapAccessDeserializer::new(entry))?);
                }
            }
        }
        let kind = kind
            .ok_or_else(|| de::Error::custom("this action does nothing; add `kill = { app = \"...\" }` or the like"))?;
        Ok(Action { at, after_calls, kind })
    }
}

/// The one entry of a map whose key has already been read.
struct EntryOf<'a, M> {
    key: Option<String>,
    map: &'a mut M,
}

impl<'de, M: de::MapAccess<'de>> de::MapAccess<'de> for EntryOf<'_, M> {
    type Error = M::Error;

    fn next_key_seed<K: de::DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, M::Error> {
        self.key.take().map(|key| seed.deserialize(de::value::StringDeserializer::new(key))).transpose()
    }

    fn next_value_seed<V: de::DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, M::Error> {
        self.map.next_value_seed(seed)
    }
}
