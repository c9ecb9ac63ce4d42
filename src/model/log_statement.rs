//! The places at which a ResourceManager writes to its log, each with the values that it writes there.

use std::sync::Arc;

use super::{
    AppId, AppInQueue, AppUsage, AttemptId, ContainerId, Diagnostics, ExitStatus, FinalApplicationStatus, FinalFailure,
    Label, Millis, NodeId, NodeType, RefusalMessage, Resource, RmAppAttemptState, RmAppState, Subject, Text,
};

/// Each is reported at the point where Hadoop logs it, and stands for one line or a few.
#[derive(Clone, Debug)]
pub enum LogStatement {
    // State machines and monitors.
    StateChanged {
        subject: Subject,
        from: &'static str,
        on: &'static str,
        to: &'static str,
    },
    InvalidEvent {
        subject: Subject,
        state: &'static str,
        on: &'static str,
    },
    Expired {
        subject: Subject,
        interval: Millis,
        is_increase: bool,
    },

    // Calls.
    /// `asked` is the queue that the user named, if a rule has chosen another.
    Placed {
        app: AppId,
        queue: Text,
        asked: Text,
    },
    Submitted {
        to: AppInQueue,
        label: Option<Text>,
        refusal: Option<Arc<RefusalMessage>>,
    },
    ClientRequest {
        operation: ClientOperation,
        app: AppId,
        user: Text,
        refusal: Option<Arc<RefusalMessage>>,
    },
    AmRegistered {
        attempt: AttemptId,
        user: Text,
    },
    NodeRegistered {
        node: NodeId,
        size: Resource,
    },

    // The ends of attempts and applications.
    AttemptEndSaving {
        attempt: AttemptId,
        state: RmAppAttemptState,
        exit: Option<ExitStatus>,
    },
    AttemptsCounted {
        app: AppId,
        failures: usize,
        max_attempts: u32,
    },
    AppEndSaving {
        app: AppId,
        state: RmAppState,
    },
    AppKilled {
        app: AppId,
        by: Text,
    },
    AppFailed(FinalFailure),
    /// Only a `failure` has its diagnostics in the line.
    AppCompleted {
        app: AppId,
        user: Text,
        state: RmAppState,
        failure: Option<Box<Diagnostics>>,
    },
    Summary(Box<ApplicationSummary>),

    // All schedulers.
    NodeAdded {
        by: SchedulerKind,
        node: NodeId,
        cluster: Resource,
    },
    NodeRemoved {
        by: SchedulerKind,
        node: NodeId,
        cluster: Resource,
    },
    /// `apps` counts the scheduler's applications, this one included.
    Accepted {
        by: SchedulerKind,
        to: AppInQueue,
        apps: usize,
    },
    AttemptAdded {
        by: SchedulerKind,
        attempt: AttemptId,
        user: Text,
        queue: Text,
    },
    AttemptDone {
        by: SchedulerKind,
        attempt: AttemptId,
        state: RmAppAttemptState,
    },
    Allocated(AuditedContainer),
    /// Fair logs this only for debugging.
    Assigned {
        container: ContainerId,
        size: Resource,
        node: NodeFigures,
    },
    Released(AuditedContainer),
    /// A master has released a container that the scheduler does not have. Soon after a start, a node may yet report it.
    UnknownReleased {
        app: AppId,
        user: Text,
        container: ContainerId,
        may_be_reported: bool,
    },
    Unreserved {
        by: SchedulerKind,
        app: AppId,
        node: NodeFigures,
        priority: i32,
        others: usize,
        reserved: Resource,
    },
    Preempted {
        by: SchedulerKind,
        container: ContainerId,
        attempt: AttemptId,
        size: Resource,
        is_am: bool,
    },

    // Capacity.
    NotRunnable(AttemptId),
    ActivationSkipped(AttemptId),
    /// A leaf's first master has passed a limit that it exceeds.
    AmLimitWaived {
        is_users: bool,
    },
    Activated(AppInQueue),
    AddedToLeaf(AppInQueue, LeafCounts),
    RemovedFromLeaf(AppInQueue, LeafCounts),
    /// Only a container that was `reserved` has an id at this point.
    Proposed {
        attempt: AttemptId,
        reserved: Option<ContainerId>,
        queue: Text,
        cluster: Resource,
        locality: NodeType,
        label: Label,
    },
    Moved {
        app: AppId,
        from: Text,
        to: Text,
    },
    PriorityUpdated {
        of: AppInQueue,
        priority: i32,
    },

    // Fair.
    MakingReservation {
        app: AppId,
        node: NodeId,
    },
    Reserved {
        container: ContainerId,
        node: NodeFigures,
        is_renewal: bool,
    },
    MarkedForPreemption {
        container: ContainerId,
        queue: Text,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SchedulerKind {
    Fifo,
    Capacity,
    Fair,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClientOperation {
    Kill,
    Move,
    UpdatePriority,
}

/// A container as the audit log names it.
#[derive(Clone, Debug)]
pub struct AuditedContainer {
    pub id: ContainerId,
    pub size: Resource,
    pub user: Text,
    pub queue: Text,
    pub label: Label,
}

/// What `SchedulerNode.toString` tells of a node, and the node's label.
#[derive(Clone, Copy, Debug)]
pub struct NodeFigures {
    pub id: NodeId,
    pub label: Label,
    pub containers: usize,
    pub used: Resource,
    pub free: Resource,
}

/// How many applications a leaf has, for one user and in all.
#[derive(Clone, Copy, Debug)]
pub struct LeafCounts {
    pub user_pending: i32,
    pub user_active: i32,
    pub pending: usize,
    pub active: usize,
    pub non_runnable: usize,
}

/// `RMAppManager.ApplicationSummary`.
#[derive(Clone, Debug)]
pub struct ApplicationSummary {
    pub of: AppInQueue,
    pub name: Text,
    pub label: Option<Text>,
    pub state: RmAppState,
    pub status: FinalApplicationStatus,
    pub has_attempt: bool,
    pub is_unmanaged: bool,
    pub am_node: Option<NodeId>,
    pub submitted: Millis,
    pub launched: Option<Millis>,
    pub ended: Millis,
    pub usage: AppUsage,
    pub diagnostics: Diagnostics,
}
