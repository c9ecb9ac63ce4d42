//! The checks that an application must pass to enter a queue, by submission or by a move. Hadoop has no classes for
//! these, and tells only of the check that fails.

use super::{AppId, Label, QueueState, Resource, RmAppState, Text, UserId};

/// One check that has been made. The first that fails ends the admission or the move.
#[derive(Clone, Debug)]
pub struct AppCheck {
    pub app: AppId,
    pub stage: CheckStage,
    pub condition: Condition,
    pub passed: bool,
}

/// What the checks are made for. A move has three stages, and the last repeats some checks of the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckStage {
    /// `addApplication`.
    Admission,
    /// `addApplicationOnRecovery`, which takes the application even if a limit has been reached.
    Recovery,
    /// `ClientRMService.moveApplicationAcrossQueues`.
    MoveRequest,
    /// `preValidateMoveApplication`, before the state store is written.
    MovePreValidation,
    /// `moveApplication`.
    Move,
}

impl CheckStage {
    pub fn is_of_move(self) -> bool {
        !matches!(self, Self::Admission | Self::Recovery)
    }
}

/// What must hold, with the numbers as they were before the application was counted.
#[derive(Clone, Debug)]
pub enum Condition {
    /// Capacity: the cluster has fewer applications than its `maximum-applications`.
    ClusterApps {
        apps: i64,
        limit: i32,
    },
    /// Capacity: there is such a queue. At admission, a parent may also create it.
    QueueExists {
        queue: Text,
    },
    /// Fair finds or creates the queue in the same step.
    QueueIsLeaf {
        queue: Text,
    },
    /// Fair, and the leaves of Capacity's managed parents: a placement rule has chosen the queue.
    PlacedByRule {
        queue: Text,
    },
    /// Capacity: the leaf is running.
    QueueRunning {
        queue: Text,
        state: QueueState,
    },
    /// Capacity: the leaf has fewer applications than its `maximum-applications`.
    QueueApps {
        queue: Text,
        apps: i64,
        limit: i32,
    },
    /// Capacity: the user has fewer applications in the leaf than one user may have.
    UserApps {
        queue: Text,
        user: UserId,
        apps: i64,
        limit: i32,
    },
    /// Capacity: the leaf's parent is running.
    ParentRunning {
        queue: Text,
        state: QueueState,
    },
    /// Capacity: this queue, `height` levels above the leaf, is running and so adds one to its `apps`.
    AncestorCounts {
        queue: Text,
        height: usize,
        state: QueueState,
        apps: i64,
    },
    /// The user may submit to the queue, or administers it.
    QueueAcl {
        queue: Text,
        user: Text,
    },
    /// Fair: the queue's `maxResources` allows some of each resource type that the master needs.
    AmResourceTypes {
        queue: Text,
        need: Resource,
        max: Resource,
    },

    /// The ResourceManager knows the application, and the user may change it.
    MayModify {
        user: Text,
    },
    /// The application is in a state in which the scheduler has it.
    Movable {
        state: RmAppState,
    },
    /// The scheduler has more than one queue. FIFO fails here.
    SchedulerMoves,
    KnownToScheduler,
    /// Capacity: the queue that the application is in is still a leaf.
    SourceIsLeaf {
        queue: Text,
    },
    /// Capacity: the queue may use every label that the application has `asked` for.
    Labels {
        queue: Text,
        asked: Vec<Label>,
    },
    /// Fair: the attempt has not been stopped.
    AttemptRunning,
    /// Fair: `maxRunningApps` of a queue that would gain the application.
    RunningApps {
        queue: Text,
        running: usize,
        limit: i32,
    },
    /// Fair: such a queue stays within `maxResources` with the application's `need`.
    MaxResources {
        queue: Text,
        used: Resource,
        need: Resource,
        max: Resource,
    },
    /// Fair: an application that runs could run in the new leaf too. `reached` is the limit that says no.
    StaysRunnable {
        queue: Text,
        reached: Option<ReachedAppLimit>,
    },
}

/// The `maxRunningApps` of the user if a user is named, and otherwise of the queue.
#[derive(Clone, Debug)]
pub struct ReachedAppLimit {
    pub queue: Text,
    pub user: Option<UserId>,
    pub running: usize,
    pub limit: i32,
}

impl Condition {
    /// The queue that the condition is about.
    pub fn queue(&self) -> Option<&Text> {
        match self {
            Self::ClusterApps { .. }
            | Self::MayModify { .. }
            | Self::Movable { .. }
            | Self::SchedulerMoves
            | Self::KnownToScheduler
            | Self::AttemptRunning => None,
            Self::QueueExists { queue }
            | Self::QueueIsLeaf { queue }
            | Self::PlacedByRule { queue }
            | Self::QueueRunning { queue, .. }
            | Self::QueueApps { queue, .. }
            | Self::UserApps { queue, .. }
            | Self::ParentRunning { queue, .. }
            | Self::AncestorCounts { queue, .. }
            | Self::QueueAcl { queue, .. }
            | Self::AmResourceTypes { queue, .. }
            | Self::SourceIsLeaf { queue }
            | Self::Labels { queue, .. }
            | Self::RunningApps { queue, .. }
            | Self::MaxResources { queue, .. }
            | Self::StaysRunnable { queue, .. } => Some(queue),
        }
    }
}
