//! Which of Hadoop's messages tells of a refusal, with the values that the message names. Hadoop has no class for this,
//! and builds each message where it throws or rejects.

use super::{AppId, AttemptId, ContainerId, NodeId, QueueState, Resource, RmAppState, Text};

/// An application with its user, and a queue by the name that Hadoop has for it at that point.
#[derive(Clone, Debug, PartialEq)]
pub struct AppInQueue {
    pub app: AppId,
    pub user: Text,
    pub queue: Text,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RefusalMessage {
    // Requests for containers. `index` is that of the resource type at fault.
    OverMaxAllocation {
        index: usize,
        asked: Resource,
        max: Resource,
        configured_max: Resource,
    },
    NegativeRequest {
        index: usize,
        asked: Resource,
    },
    LabelsOff,
    UnknownLabel(Text),
    LabelNotAccessible {
        queue: Text,
        label: Text,
        accessible: Vec<String>,
    },

    // Submissions that the client hears of at once.
    RejectedByMappingRule,
    /// Fair names the nearest queue that exists, whose ACL has decided.
    SubmitDenied {
        to: AppInQueue,
        by_acl_of: Option<Text>,
    },
    PriorityDenied {
        app: AppId,
        user: Text,
        priority: i32,
    },

    // Capacity's admission. The last three also refuse a move.
    SystemAppLimit(AppId),
    UnknownQueue(AppInQueue),
    AmbiguousQueue(AppInQueue),
    NonLeafQueue(AppInQueue),
    ManagedQueueNamed(AppInQueue),
    ChildQueueLimit {
        to: AppInQueue,
        limit: i32,
        children: usize,
        is_managed: bool,
    },
    QueueStopped {
        app: AppId,
        queue: Text,
    },
    QueueAppLimit {
        app: AppId,
        queue: Text,
        apps: i64,
    },
    UserAppLimit {
        to: AppInQueue,
        apps: i32,
    },

    // Fair's admission.
    RejectedByPlacementRules {
        app: AppId,
        user: Text,
    },
    FairNonLeafQueue(Text),
    FairSubmitDenied(AppInQueue),

    // Kills, moves and changes of priority.
    AbsentAppToKill(AppId),
    AbsentApp(AppId),
    ModifyDenied {
        app: AppId,
        user: Text,
    },
    MoveDenied(AppInQueue),
    NotMovable(RmAppState),
    FifoCannotMove,
    MissingTarget(Text),
    NonLeafTarget(Text),
    FairBadTarget(Text),
    MoveOverMaxRunningApps {
        attempt: AttemptId,
        target: Text,
        queue: Text,
    },
    MoveOverMaxShare {
        attempt: AttemptId,
        target: Text,
        queue: Text,
    },
    NotRunnableAfterMove(AppId),
    FairHasNoPriorities,

    // A master's calls.
    AttemptNotFound(AttemptId),
    NotRegistered(AttemptId),
    ConstraintsAtRegistration(AttemptId),
    SchedulingRequestsOff(AttemptId),
    AnyBlacklisted,
    ForeignContainer(ContainerId, AttemptId),

    // An administrator's calls.
    UnknownNode(NodeId),
    RunningQueueRemoved(Text, QueueState),
    RunningLeafConverted(Text, QueueState),
}
