//! What an application's report gives as its diagnostics. Models `RMAppImpl.getDiagnostics` and
//! `SchedulerApplicationAttempt.updateAMContainerDiagnostics`, as values instead of text.

use std::sync::Arc;

use super::{AppId, AttemptId, ExitStatus, Label, Millis, NodeId, RefusalMessage, Resource, Text};

#[derive(Clone, Debug, PartialEq)]
pub enum Diagnostics {
    /// Hadoop has nothing to say.
    Empty,
    /// The master has no container yet, as of this time.
    Waiting(Millis, Box<AmWait>),
    /// The scheduler gave the master a container at this time.
    Assigned(Millis),
    Launched,
    Recovered,
    /// The application was rejected, or a request of its master was invalid.
    Refused(Arc<RefusalMessage>),
    Killed {
        app: AppId,
        by: Text,
    },
    Failed(FinalFailure),
    LifetimeExceeded,
    /// The reservation behind this queue has ended.
    ReservationExpired(Text),
}

/// Why a master has no container. The first two are Capacity's, and the rest Fair's.
#[derive(Clone, Debug, PartialEq)]
pub enum AmWait {
    Pending(PendingReason, AmLimits),
    Activated(Option<SkippedOffer>, QueueCapacities),
    UserMaxRunningApps(Text),
    QueueMaxRunningApps(Text),
    MaxAmShare { need: Resource },
    MaxShare { need: Resource, max: Resource },
    NoRoom { need: Resource, is_reserved: bool },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PendingReason {
    EmptyCluster,
    QueueAmLimit,
    UserAmLimit,
}

/// The figures of `getPendingAppDiagnosticMessage`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AmLimits {
    pub label: Label,
    pub need: Resource,
    pub queue_limit: Resource,
    pub user_limit: Resource,
    pub used: Resource,
}

/// The figures of `getActivedAppDiagnosticMessage`. Each fraction is of the whole partition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QueueCapacities {
    pub label: Label,
    pub partition: Resource,
    pub guaranteed: (f32, Resource),
    pub used: (f32, Resource),
    pub max: (f32, Resource),
}

/// Why an active application has let a node pass.
#[derive(Clone, Debug, PartialEq)]
pub enum SkippedOffer {
    UserLimit { user: Text, limit: Resource, used: Resource },
    Node { node: NodeId, label: Label, size: Resource, free: Resource, reason: Option<SkipReason> },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SkipReason {
    Blacklisted,
    IgnoresExclusivity,
}

/// The failure of an application's last attempt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FinalFailure {
    pub attempt: AttemptId,
    pub cause: AttemptFailure,
    pub is_recovered: bool,
    pub is_unmanaged: bool,
    pub max_attempts: u32,
    pub global_max_attempts: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AttemptFailure {
    /// The master's node has reported its end.
    Exited(ExitStatus),
    NodeLost,
    Preempted,
    LaunchFailed,
    Expired,
}
