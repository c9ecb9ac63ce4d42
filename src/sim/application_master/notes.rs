//! The sub-steps that an AM reports while somebody watches. This module models nothing in Hadoop.

use strum::IntoStaticStr;

use super::{ClientEvent, ClientState};
use crate::model::{ContainerId, ExitStatus, NodeId, OverMemoryLimit, Resource};

#[derive(Clone, Copy, Debug)]
pub enum AmNote {
    RequestsAdded {
        count: u32,
        size: Resource,
    },
    /// A container answered a request, which a careful master `removed` from its table.
    RequestSatisfied {
        container: ContainerId,
        removed: bool,
    },
    /// A container came for which there is no task.
    Surplus {
        container: ContainerId,
        kept: bool,
    },
    /// The callback thread took a reply off the queue.
    ResponseTaken,
    /// A callback, with the number of things that it was given.
    Callback(Callback, usize),
    /// The node client's state machine for one container; `None` if the event was not valid there.
    NmClient {
        container: ContainerId,
        node: NodeId,
        from: ClientState,
        on: ClientEvent,
        to: Option<ClientState>,
    },
    NodeUnreachable {
        container: ContainerId,
        node: NodeId,
    },
    StageStarted(usize),
    /// Spark aims for so many executors, given so many tasks that are running or waiting.
    ExecutorTarget {
        target: u32,
        tasks: u32,
    },
    ExecutorIdle(ContainerId),
    /// MapReduce takes back its requests for so many reduces, to leave the room to its maps.
    ReducesRampedDown(u32),
    ReducePreempted(ContainerId),
    /// The AM releases a container that the ResourceManager has warned it of.
    PreemptionHeeded(ContainerId),
    KilledForMemory(ContainerId, OverMemoryLimit),
    /// The AM must register again, and repeat what it wants.
    Resync,
    Done,
    Exited(ExitStatus),
    Thread(ThreadStep),
}

/// Work that one of the AM's threads takes up, or hands to another. Each variant converts to a name from Hadoop's code.
#[derive(Clone, Copy, Debug, IntoStaticStr)]
pub enum ThreadStep {
    #[strum(serialize = "init")]
    Booted,
    #[strum(serialize = "registerApplicationMaster")]
    Registering,
    /// A heartbeat that asks nothing is left out, and so is a response that brings nothing.
    #[strum(serialize = "cloneAsks")]
    AsksCopied,
    #[strum(serialize = "responseQueue.put")]
    ResponseQueued,
    #[strum(serialize = "createLaunchContainerThread")]
    LaunchThreadStarted(ContainerId),
    #[strum(serialize = "events.put")]
    EventQueued(ContainerId, ClientEvent),
    #[strum(serialize = "events.take")]
    EventTaken(ContainerId, ClientEvent),
    #[strum(serialize = "unregisterApplicationMaster")]
    Unregistering,
}

/// Each variant converts to the name of Hadoop's method.
#[derive(Clone, Copy, Debug, PartialEq, IntoStaticStr)]
#[strum(prefix = "on")]
pub enum Callback {
    NodesUpdated,
    ContainersCompleted,
    ContainersUpdated,
    ContainersAllocated,
    #[strum(serialize = "ContainersReceivedFromPreviousAttempts")]
    ContainersFromPreviousAttempts,
    RequestsRejected,
    ShutdownRequest,
    Error,
    ContainerStarted,
    ContainerStatusReceived,
    ContainerResourceUpdated,
    ContainerStopped,
    StartContainerError,
    GetContainerStatusError,
    UpdateContainerResourceError,
    StopContainerError,
}
