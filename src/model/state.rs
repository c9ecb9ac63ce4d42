//! The states of YARN's state machines, under Hadoop's names. Models `RMAppState` and its like.

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

macro_rules! states {
    ($(#[$doc:meta])* $name:ident: $first:ident $(, $state:ident)* $(,)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, IntoStaticStr, Serialize, Deserialize)]
        #[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
        #[serde(rename_all = "SCREAMING_SNAKE_CASE")]
        pub enum $name { #[default] $first $(, $state)* }

        impl From<$name> for usize {
            fn from(state: $name) -> usize {
                state as usize
            }
        }
    };
}

states! {
    /// `RMAppState`.
    RmAppState: New, NewSaving, Submitted, Accepted, Running, FinalSaving, Finishing, Finished, Failed, Killing, Killed
}

states! {
    /// `RMAppAttemptState`.
    RmAppAttemptState: New, Submitted, Scheduled, AllocatedSaving, Allocated, LaunchedUnmanagedSaving, Launched, Running,
        FinalSaving, Finishing, Finished, Failed, Killed
}

states! {
    /// `RMContainerState`.
    RmContainerState: New, Reserved, Allocated, Acquired, Running, Completed, Expired, Released, Killed
}

states! {
    /// `NodeState`.
    NodeState: New, Running, Unhealthy, Decommissioning, Decommissioned, Lost, Rebooted, Shutdown
}

states! {
    /// Whether a queue takes new applications.
    QueueState: Running, Draining, Stopped
}

states! {
    /// `FinalApplicationStatus`: how the job itself went, as its master tells it.
    FinalApplicationStatus: Undefined, Succeeded, Failed, Killed
}

impl RmAppState {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Finished | Self::Failed | Self::Killed)
    }

    /// Whether the state store already knows how the application ends.
    pub fn end_is_stored(self) -> bool {
        self.has_ended() || self == Self::Finishing
    }

    /// Whether the application has ended or is on its way to its end.
    pub fn is_ending(self) -> bool {
        self.end_is_stored() || matches!(self, Self::FinalSaving | Self::Killing)
    }
}

impl NodeState {
    /// Whether the ResourceManager still expects heartbeats from the node.
    pub fn is_active(self) -> bool {
        matches!(self, Self::New | Self::Running | Self::Unhealthy | Self::Decommissioning)
    }
}
