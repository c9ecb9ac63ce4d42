//! A state's name, with how good the state is.

use serde::{Deserialize, Serialize};

use crate::model::{NodeState, QueueState, RmAppAttemptState, RmAppState, RmContainerState};
use crate::sim::JobStatus;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Badge {
    pub name: String,
    pub tone: Tone,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Tone {
    Waiting,
    Good,
    Over,
    Bad,
}

impl Badge {
    pub(super) fn new(name: impl Into<&'static str>, tone: Tone) -> Self {
        Self { name: name.into().into(), tone }
    }
}

impl From<&JobStatus> for Badge {
    fn from(status: &JobStatus) -> Self {
        let tone = match status.state {
            Some(RmAppState::Running) => Tone::Good,
            Some(RmAppState::Finished) => Tone::Over,
            Some(RmAppState::Failed | RmAppState::Killed) | None => Tone::Bad,
            Some(_) => Tone::Waiting,
        };
        Self::new(status.state_name(), tone)
    }
}

impl From<RmAppAttemptState> for Badge {
    fn from(state: RmAppAttemptState) -> Self {
        let tone = match state {
            RmAppAttemptState::Running => Tone::Good,
            RmAppAttemptState::Finished => Tone::Over,
            RmAppAttemptState::Failed | RmAppAttemptState::Killed => Tone::Bad,
            _ => Tone::Waiting,
        };
        Self::new(state, tone)
    }
}

impl From<RmContainerState> for Badge {
    fn from(state: RmContainerState) -> Self {
        let tone = match state {
            RmContainerState::Running => Tone::Good,
            RmContainerState::Completed => Tone::Over,
            RmContainerState::Killed => Tone::Bad,
            _ => Tone::Waiting,
        };
        Self::new(state, tone)
    }
}

impl From<NodeState> for Badge {
    fn from(state: NodeState) -> Self {
        let tone = match state {
            NodeState::Running => Tone::Good,
            NodeState::Shutdown | NodeState::Decommissioned => Tone::Over,
            NodeState::Lost | NodeState::Unhealthy => Tone::Bad,
            _ => Tone::Waiting,
        };
        Self::new(state, tone)
    }
}

impl From<QueueState> for Badge {
    fn from(state: QueueState) -> Self {
        let tone = match state {
            QueueState::Running => Tone::Good,
            QueueState::Draining => Tone::Waiting,
            QueueState::Stopped => Tone::Bad,
        };
        Self::new(state, tone)
    }
}
