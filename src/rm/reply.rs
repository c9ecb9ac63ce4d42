//! What a caller gets back. Models the responses of Hadoop's protocols, and `YarnException`.

use std::sync::Arc;

use strum::IntoStaticStr;

use super::AppAcls;
use crate::config::Profiles;
use crate::model::{
    AppId, Container, ContainerId, ContainerStatus, Few, NodeId, NodeState, Refusal, RefusalMessage,
    RejectedSchedulingRequest, Resource, Text, UpdateContainerError, UpdatedContainer,
};

#[derive(Clone, Debug)]
pub enum Reply {
    None,
    /// The figures are read off the ResourceManager itself.
    Report,
    NodeRegistered(NodeAction),
    Heartbeat(NodeHeartbeatResponse),
    /// The kill is `done` if there is nothing left to wait for.
    Killed {
        done: bool,
    },
    Priority(i32),
    /// How many proposals wait to be committed.
    Backlog(usize),
    AmRegistered(Arc<RegisterApplicationMasterResponse>),
    /// The ResourceManager keeps the reply too, because it may have to send the reply again.
    Allocated(Arc<AllocateResponse>),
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
pub struct NodeHeartbeatResponse {
    pub action: NodeAction,
    pub kill: Vec<ContainerId>,
    pub finished_apps: Few<AppId, 4>,
    /// Containers to give a new size.
    pub resize: Vec<(ContainerId, Resource)>,
}

#[derive(Clone, Debug)]
pub struct RegisterApplicationMasterResponse {
    pub max: Resource,
    pub queue: Text,
    /// Containers that earlier attempts left running.
    pub previous: Vec<Container>,
    pub nm_tokens: Vec<NodeId>,
    pub acls: AppAcls,
    /// What each number of a size stands for.
    pub resource_types: Vec<Text>,
    /// Whether the scheduler looks at vcores, or only at memory.
    pub counts_vcores: bool,
    /// Empty unless profiles are switched on.
    pub profiles: Arc<Profiles>,
}

#[derive(Clone, Debug, Default)]
pub struct AllocateResponse {
    pub allocated: Vec<Container>,
    pub completed: Vec<ContainerStatus>,
    pub updated: Vec<UpdatedContainer>,
    pub update_errors: Vec<(ContainerId, UpdateContainerError)>,
    pub rejected: Vec<RejectedSchedulingRequest>,
    /// Containers of earlier attempts that nodes have reported since the master registered.
    pub previous: Vec<Container>,
    /// Containers that will be taken back unless they end or are released first.
    pub preempt: Vec<ContainerId>,
    pub updated_nodes: Vec<(NodeId, NodeState)>,
    pub nm_tokens: Vec<NodeId>,
    /// `None` only in the blank reply that stands in until there has been a real reply.
    pub headroom: Option<Resource>,
    pub nodes: usize,
}

impl AllocateResponse {
    pub fn brings_nothing(&self) -> bool {
        self.allocated.is_empty()
            && self.completed.is_empty()
            && self.preempt.is_empty()
            && self.updated.is_empty()
            && self.update_errors.is_empty()
            && self.rejected.is_empty()
            && self.previous.is_empty()
            && self.updated_nodes.is_empty()
    }
}

/// A call that was turned down, with the class of Hadoop's exception.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{why}")]
pub struct YarnException {
    pub class: &'static str,
    pub why: Refusal,
}

impl YarnException {
    pub const NOT_REGISTERED: &str = "ApplicationMasterNotRegisteredException";
    pub const ATTEMPT_NOT_FOUND: &str = "ApplicationAttemptNotFoundException";
    pub(super) const INVALID_AM_REQUEST: &str = "InvalidApplicationMasterRequestException";
    pub(super) const OTHER: &str = "YarnException";

    pub(super) fn new(class: &'static str, why: impl Into<Refusal>) -> Self {
        Self { class, why: why.into() }
    }

    pub(super) fn told_as(self, message: impl Into<Option<RefusalMessage>>) -> Self {
        Self { why: self.why.told_as(message), ..self }
    }
}
