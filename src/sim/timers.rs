//! What is due when.

use std::collections::{BTreeMap, VecDeque};

use super::ClientEvent;
use crate::model::{AttemptId, ContainerId, Millis, NodeId};

#[derive(Clone, Copy, Debug)]
pub enum Timer {
    LabelNode(NodeId),
    RegisterNode(NodeId),
    NodeHeartbeat(NodeId),
    /// The jobs in this range are copies of one application. The first that has not been submitted is due.
    Submit {
        first: usize,
        end: usize,
    },
    Launch(AttemptId),
    AmCall(AttemptId),
    RetryNode(AttemptId, ContainerId, ClientEvent),
    CheckLiveness,
    /// With the time until the next one, unless this one is out of turn.
    UpdateShares(Option<Millis>),
    CheckQueues,
    Preempt,
}

/// The time, then whether it makes a call, then the order of arrival.
type DueAt = (Millis, bool, u64);

const NEVER: DueAt = (Millis::MAX, true, u64::MAX);

#[derive(Clone, Debug)]
pub struct Timers {
    /// Nodes all wait equally long, so after their first heartbeats they keep in turn without any sorting.
    heartbeats: VecDeque<(DueAt, NodeId)>,
    others: BTreeMap<DueAt, Timer>,
    /// When the first of either is due, which is asked for several times a step.
    first: DueAt,
    first_other: DueAt,
    added: u64,
}

impl Default for Timers {
    fn default() -> Self {
        Self { heartbeats: VecDeque::new(), others: BTreeMap::new(), first: NEVER, first_other: NEVER, added: 0 }
    }
}

impl Timers {
    pub fn add(&mut self, time: Millis, timer: Timer) {
        self.added += 1;
        let due = (time, !matches!(timer, Timer::RetryNode(..)), self.added);
        self.first = self.first.min(due);
        match timer {
            Timer::NodeHeartbeat(node) if self.heartbeats.back().is_none_or(|&(last, _)| last < due) => {
                self.heartbeats.push_back((due, node));
            }
            _ => {
                self.first_other = self.first_other.min(due);
                self.others.insert(due, timer);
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

    pub fn pop(&mut self) -> Option<Timer> {
        let timer = if self.first < self.first_other {
            Timer::NodeHeartbeat(self.heartbeats.pop_front()?.1)
        } else {
            let (_, timer) = self.others.pop_first()?;
            self.first_other = self.others.first_key_value().map_or(NEVER, |(&due, _)| due);
            timer
        };
        self.first = self.heartbeats.front().map_or(NEVER, |&(due, _)| due).min(self.first_other);
        Some(timer)
    }

    /// All that is not a node's heartbeat, soonest first.
    pub fn besides_nodes(&self) -> impl Iterator<Item = (Millis, Timer)> {
        let all = self.others.iter().map(|(&(time, ..), &timer)| (time, timer));
        all.filter(|(_, timer)| !matches!(timer, Timer::NodeHeartbeat(_)))
    }
}
