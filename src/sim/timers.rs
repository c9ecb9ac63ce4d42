//! What is due when. This module models nothing in Hadoop, where each of these is a thread that sleeps.

use std::collections::{BTreeMap, VecDeque};

use super::ClientEvent;
use crate::model::{AttemptId, ContainerId, Millis, NodeId};

#[derive(Clone, Copy, Debug)]
pub enum Timer {
    LabelNode(NodeId),
    RegisterNode(NodeId),
    NodeHeartbeat(NodeId),
    /// The jobs in this range are copies of one application. The first copy that has not been submitted is due.
    Submit {
        first: usize,
        end: usize,
    },
    Launch(AttemptId),
    AmCall(AttemptId),
    RetryNode(AttemptId, ContainerId, ClientEvent),
    CheckLiveness,
    /// With the time until the next update, unless this update is out of turn.
    UpdateShares(Option<Millis>),
    CheckQueues,
    Preempt,
}

/// When a timer fires. The lower comes first, field by field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct DueAt {
    time: Millis,
    makes_call: bool,
    order_of_arrival: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Timers {
    /// All nodes wait equally long, so after their first heartbeats they stay in turn without any sorting.
    heartbeats: VecDeque<(DueAt, NodeId)>,
    others: BTreeMap<DueAt, Timer>,
    added: u64,
}

impl Timers {
    pub fn add(&mut self, time: Millis, timer: Timer) {
        self.added += 1;
        let due = DueAt { time, makes_call: !matches!(timer, Timer::RetryNode(..)), order_of_arrival: self.added };
        match timer {
            Timer::NodeHeartbeat(node) if self.heartbeats.back().is_none_or(|&(last, _)| last < due) => {
                self.heartbeats.push_back((due, node));
            }
            _ => {
                self.others.insert(due, timer);
            }
        }
    }

    fn first(&self) -> Option<&DueAt> {
        match (self.heartbeats.front(), self.others.first_key_value()) {
            (Some((heartbeat, _)), Some((other, _))) => Some(heartbeat.min(other)),
            (Some((due, _)), None) | (None, Some((due, _))) => Some(due),
            (None, None) => None,
        }
    }

    pub fn next_time(&self) -> Millis {
        self.first().map_or(Millis::MAX, |due| due.time)
    }

    /// Whether the next timer calls the ResourceManager, if that timer is due at `now`.
    pub fn next_is_call(&self, now: Millis) -> Option<bool> {
        self.first().filter(|due| due.time == now).map(|due| due.makes_call)
    }

    pub fn pop(&mut self) -> Option<Timer> {
        if self.heartbeats.front().is_some_and(|(due, _)| Some(due) == self.first()) {
            self.heartbeats.pop_front().map(|(_, node)| Timer::NodeHeartbeat(node))
        } else {
            self.others.pop_first().map(|(_, timer)| timer)
        }
    }

    /// All that is not a node's heartbeat, soonest first.
    pub fn besides_nodes(&self) -> impl Iterator<Item = (Millis, Timer)> {
        let all = self.others.iter().map(|(due, &timer)| (due.time, timer));
        all.filter(|(_, timer)| !matches!(timer, Timer::NodeHeartbeat(_)))
    }
}
