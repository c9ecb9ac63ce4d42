//! What is due when.

use std::collections::{BTreeMap, VecDeque};

use super::ClientEvent;
use crate::model::{AttemptId, ContainerId, Millis, NodeId};

#[derive(Clone, Copy, Debug)]
pub enum Wake {
    LabelNode(NodeId),
    RegisterNode(NodeId),
    NodeHeartbeat(NodeId),
    /// The jobs in this range are copies of one application. The first that has not been submitted is due.
    Submit {
        first: usize,
        end: usize,
    },
    Launch(AttemptId),
    MasterCall(AttemptId),
    RetryNode(AttemptId, ContainerId, ClientEvent),
    CheckLiveness,
    /// With the time until the next one, unless this one is out of turn.
    UpdateShares(Option<Millis>),
    CheckQueues,
    Preempt,
}

/// The time, then whether it makes a call, then the order of arrival.
type Turn = (Millis, bool, u64);

const BATCH: usize = 16;
const NEVER: Turn = (Millis::MAX, true, u64::MAX);

#[derive(Clone, Debug)]
pub struct Agenda {
    /// Nodes all wait equally long, so after their first heartbeats they keep in turn without any sorting.
    heartbeats: VecDeque<(Turn, NodeId)>,
    others: BTreeMap<Turn, Wake>,
    /// The first turn of either, which is asked for several times a step.
    first: Turn,
    first_other: Turn,
    added: u64,
    heartbeats_taken: usize,
}

impl Default for Agenda {
    fn default() -> Self {
        Self {
            heartbeats: VecDeque::new(),
            others: BTreeMap::new(),
            first: NEVER,
            first_other: NEVER,
            added: 0,
            heartbeats_taken: 0,
        }
    }
}

impl Agenda {
    pub fn add(&mut self, time: Millis, wake: Wake) {
        self.added += 1;
        let turn = (time, !matches!(wake, Wake::RetryNode(..)), self.added);
        self.first = self.first.min(turn);
        match wake {
            Wake::NodeHeartbeat(node) if self.heartbeats.back().is_none_or(|&(last, _)| last < turn) => {
                self.heartbeats.push_back((turn, node));
            }
            _ => {
                self.first_other = self.first_other.min(turn);
                self.others.insert(turn, wake);
            }
        }
    }

    pub fn next_time(&self) -> Millis {
        self.first.0
    }

    /// Whether the next thing due at `now`, if there is any, is one that calls the ResourceManager.
    pub fn next_is_call(&self, now: Millis) -> Option<bool> {
        (self.first.0 == now).then_some(self.first.1)
    }

    pub fn pop(&mut self) -> Option<Wake> {
        let wake = if self.first < self.first_other {
            self.heartbeats_taken = self.heartbeats_taken.wrapping_add(1);
            Wake::NodeHeartbeat(self.heartbeats.pop_front()?.1)
        } else {
            let (_, wake) = self.others.pop_first()?;
            self.first_other = self.others.first_key_value().map_or(NEVER, |(&turn, _)| turn);
            wake
        };
        self.first = self.heartbeats.front().map_or(NEVER, |&(turn, _)| turn).min(self.first_other);
        Some(wake)
    }

    /// The nodes whose heartbeats come next, if a batch of them begins now; otherwise none.
    pub fn next_batch_of_nodes(&self) -> impl Iterator<Item = NodeId> {
        let count = if self.heartbeats_taken.is_multiple_of(BATCH) { BATCH } else { 0 };
        self.heartbeats.iter().take(count).map(|&(_, node)| node)
    }

    /// All that is not a node's heartbeat, soonest first.
    pub fn besides_nodes(&self) -> impl Iterator<Item = (Millis, Wake)> {
        let all = self.others.iter().map(|(&(time, ..), &wake)| (time, wake));
        all.filter(|(_, wake)| !matches!(wake, Wake::NodeHeartbeat(_)))
    }
}
