//! What a caller gets back.

use strum::IntoStaticStr;

use crate::model::{AppId, Completion, ContainerId, Grant, NodeId, NodeState, Resource, Text};

#[derive(Clone, Debug)]
pub enum Reply {
    None,
    /// The figures are read off the ResourceManager itself.
    Report,
    NodeRegistered(NodeAction),
    Heartbeat(HeartbeatReply),
    /// `done` if there is nothing left to wait for.
    Killed {
        done: bool,
    },
    Priority(i32),
    MasterRegistered(Registration),
    Allocated(AllocateReply),
    /// The master must ask again until it hears `true`, which means that its end has been stored.
    Unregistered(bool),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
pub enum NodeAction {
    #[default]
    Normal,
    /// Register again.
    Resync,
    Shutdown,
}

#[derive(Clone, Debug, Default)]
pub struct HeartbeatReply {
    pub action: NodeAction,
    pub kill: Vec<ContainerId>,
    pub finished_apps: Vec<AppId>,
}

#[derive(Clone, Debug)]
pub struct Registration {
    pub max: Resource,
    pub queue: Text,
    /// Containers that earlier attempts left running.
    pub previous: Vec<Grant>,
    pub node_tokens: Vec<NodeId>,
}

#[derive(Clone, Debug, Default)]
pub struct AllocateReply {
    pub allocated: Vec<Grant>,
    pub completed: Vec<Completion>,
    pub updated_nodes: Vec<(NodeId, NodeState)>,
    pub node_tokens: Vec<NodeId>,
    /// `None` only in the blank reply that stands in until there has been a real one.
    pub headroom: Option<Resource>,
    pub nodes: usize,
}

/// A call that was turned down, with the class of Hadoop's exception.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{why}")]
pub struct Refusal {
    pub class: &'static str,
    pub why: String,
}

impl Refusal {
    pub const NOT_REGISTERED: &str = "ApplicationMasterNotRegisteredException";
    pub const ATTEMPT_NOT_FOUND: &str = "ApplicationAttemptNotFoundException";
    pub(super) const BAD_MASTER_CALL: &str = "InvalidApplicationMasterRequestException";
    pub(super) const OTHER: &str = "YarnException";

    pub(super) fn new(class: &'static str, why: impl Into<String>) -> Self {
        Self { class, why: why.into() }
    }
}
