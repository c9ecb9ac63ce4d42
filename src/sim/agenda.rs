//! What is due when.

use std::collections::BTreeMap;

use super::ClientEvent;
use crate::model::{AttemptId, ContainerId, Millis, NodeId};

#[derive(Clone, Copy, Debug)]
pub enum Wake {
    LabelNode(NodeId),
    RegisterNode(NodeId),
    NodeHeartbeat(NodeId),
    Submit(usize),
    Launch(AttemptId),
    MasterCall(AttemptId),
    RetryNode(AttemptId, ContainerId, ClientEvent),
    CheckLiveness,
    /// With the time until the next one, unless this one is out of turn.
    UpdateShares(Option<Millis>),
    CheckQueues,
    Preempt,
}

/// Ordered by time, then with what makes no call first, then in order of arrival.
#[derive(Clone, Debug, Default)]
pub struct Agenda {
    due: BTreeMap<(Millis, bool, u64), Wake>,
    added: u64,
}

impl Agenda {
    pub fn add(&mut self, time: Millis, wake: Wake) {
        self.added += 1;
        self.due.insert((time, !matches!(wake, Wake::RetryNode(..)), self.added), wake);
    }

    pub fn next_time(&self) -> Millis {
        self.due.first_key_value().map_or(Millis::MAX, |(&(time, ..), _)| time)
    }

    /// Whether the next thing due at `now`, if there is any, is one that calls the ResourceManager.
    pub fn next_is_call(&self, now: Millis) -> Option<bool> {
        self.due.first_key_value().filter(|&(&(time, ..), _)| time == now).map(|(&(_, is_call, _), _)| is_call)
    }

    pub fn pop(&mut self) -> Option<Wake> {
        self.due.pop_first().map(|(_, wake)| wake)
    }
}
