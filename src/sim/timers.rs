//! What is due when. This module models nothing in Hadoop, where each of these is a thread that sleeps.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::ClientEvent;
use super::heartbeat_cycle::{HeartbeatCycle, Turn};
use crate::model::{AppId, AttemptId, ContainerId, Millis, NodeId, OverMemoryLimit};

#[derive(Clone, Copy, Debug)]
pub enum Timer {
    LabelNode(NodeId),
    RegisterNode(NodeId),
    /// After this heartbeat the node joins the [`HeartbeatCycle`].
    FirstHeartbeat(NodeId),
    /// A turn of the [`HeartbeatCycle`], which is never added.
    NodeHeartbeat(NodeId),
    /// A container on the node is due to end.
    OutOfBandHeartbeat(NodeId),
    /// The jobs in this range are copies of one application. The first copy that has not been submitted is due.
    Submit {
        first: usize,
        end: usize,
    },
    Launch(AttemptId),
    AmCall(AttemptId),
    /// The master's NodeManager kills it for the memory that it uses.
    KillAm(AttemptId, OverMemoryLimit),
    RetryNode(AttemptId, ContainerId, ClientEvent),
    CheckLiveness,
    /// With the time until the next update, unless this update is out of turn.
    UpdateShares(Option<Millis>),
    CheckQueues,
    Preempt,
    Pass,
    Commit,
    FollowPlans,
    /// The action of this index submits a reservation, perhaps after a round of the plan follower.
    Reserve {
        action: usize,
        may_wait: bool,
    },
    CheckDecommissioning,
    EndOfLifetime(AppId),
    /// A silent node has missed so many heartbeats that multi-node placement leaves it out.
    NodeSkipped,
}

/// When a timer fires. The lower comes first, field by field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct DueAt {
    time: Millis,
    makes_call: bool,
    order_of_arrival: u64,
}

#[derive(Clone, Copy, Debug)]
struct Pending {
    timer: Timer,
    /// The timer goes before this turn and all later turns, if they are due at the same time. A node's heartbeat counts
    /// as having arrived at the node's previous heartbeat.
    before_turn: Turn,
}

#[derive(Clone, Debug)]
pub struct Timers {
    pub heartbeats: HeartbeatCycle,
    others: BTreeMap<DueAt, Pending>,
    added: u64,
    pub has_out_of_band_heartbeats: bool,
}

impl Timers {
    pub fn new(node_heartbeat: Millis) -> Self {
        Self {
            heartbeats: HeartbeatCycle::new(node_heartbeat),
            others: BTreeMap::new(),
            added: 0,
            has_out_of_band_heartbeats: false,
        }
    }

    pub fn add(&mut self, time: Millis, timer: Timer) {
        let makes_call = !matches!(timer, Timer::RetryNode(..));
        let before_turn = if makes_call { self.heartbeats.next_turn() + self.heartbeats.turns_per_round() } else { 0 };
        self.insert(time, makes_call, Pending { timer, before_turn });
    }

    /// `NodeStatusUpdaterImpl.sendOutofBandHeartBeat`: a node does not wait for its turn to report a container's end.
    pub fn note_container_end(&mut self, time: Millis, node: NodeId) {
        if self.has_out_of_band_heartbeats {
            self.add(time, Timer::OutOfBandHeartbeat(node));
        }
    }

    fn insert(&mut self, time: Millis, makes_call: bool, pending: Pending) {
        self.added += 1;
        self.others.insert(DueAt { time, makes_call, order_of_arrival: self.added }, pending);
    }

    pub fn next_time(&self) -> Millis {
        let heartbeat = self.heartbeats.peek().map_or(Millis::MAX, |(time, _)| time);
        self.others.first_key_value().map_or(heartbeat, |(due, _)| due.time.min(heartbeat))
    }

    /// The next timer's time and node, if that timer is a turn of the heartbeats.
    pub fn next_heartbeat(&self) -> Option<(Millis, NodeId)> {
        self.heartbeats.peek().filter(|&(time, _)| {
            let other = self.others.first_key_value();
            other.is_none_or(|(due, other)| (time, self.heartbeats.next_turn()) < (due.time, other.before_turn))
        })
    }

    /// The first turn that is no sooner than `time`, or that comes after another timer.
    pub fn end_of_heartbeats(&self, time: Millis) -> Turn {
        let turn_from = |time| self.heartbeats.first_turn_from(time);
        match self.others.first_key_value().filter(|(due, _)| due.time < time) {
            Some((due, other)) => other.before_turn.clamp(turn_from(due.time), turn_from(due.time + 1)),
            None => turn_from(time),
        }
    }

    /// Whether the next timer calls the ResourceManager, if that timer is due at `now`.
    pub fn next_is_call(&self, now: Millis) -> Option<bool> {
        let is_call = || self.others.first_key_value().is_none_or(|(due, _)| due.makes_call || due.time > now);
        (self.next_time() == now).then(is_call)
    }

    pub fn pop(&mut self) -> Option<Timer> {
        if let Some((_, node)) = self.next_heartbeat() {
            self.heartbeats.take_turn();
            return Some(Timer::NodeHeartbeat(node));
        }
        self.others.pop_first().map(|(_, pending)| pending.timer)
    }

    /// All that is not a turn of the heartbeats, soonest first.
    pub fn besides_nodes(&self) -> impl Iterator<Item = (Millis, Timer)> {
        self.others.iter().map(|(due, pending)| (due.time, pending.timer))
    }

    /// Passes all that is due by `end`: the heartbeats, and the first of the other timers, which come round again at
    /// these `intervals`. Returns those other timers, each with how often it would have fired.
    pub fn pass_until(&mut self, end: Millis, intervals: &[Millis]) -> Vec<(Timer, u64)> {
        self.heartbeats.pass_to(self.heartbeats.first_turn_from(end + 1));
        let mut passed = Vec::new();
        for (&interval, (due, pending)) in intervals.iter().zip(std::iter::from_fn(|| self.others.pop_first())) {
            let firings = (end - due.time) / interval + 1;
            passed.push((due.time + (firings - 1) * interval, interval, firings, pending));
        }
        // Each timer would have been put back at its last firing, and that order breaks ties.
        passed.sort_by_key(|&(last_firing, ..)| last_firing);
        for &(last_firing, interval, firings, Pending { timer, before_turn }) in &passed {
            let before_turn = match interval.cmp(&self.heartbeats.interval()) {
                Ordering::Less => Turn::MAX,
                Ordering::Equal => before_turn + firings * self.heartbeats.turns_per_round(),
                Ordering::Greater => 0,
            };
            self.insert(last_firing + interval, true, Pending { timer, before_turn });
        }
        passed.into_iter().map(|(.., firings, pending)| (pending.timer, firings)).collect()
    }
}
