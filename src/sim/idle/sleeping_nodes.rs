//! Passing the heartbeats that can change nothing, at no cost for each. This module models nothing in Hadoop.
//!
//! A node _sleeps_ while neither it nor the ResourceManager has anything to tell the other. Each node that has news, or
//! whose task will end, sets an _alarm_ on the turn that must be sent. Whatever changes a node _stirs_ it, so that its
//! alarm is set anew. All turns before the next alarm or other timer are passed at once, unless the scheduler has a use
//! for them.
//!
//! A passed heartbeat would have moved only the node's response id and its liveness stamp. Those are brought up to date
//! before the node's next call, and by [`World::catch_up`] before anybody else could read them.

use std::collections::BTreeMap;

use crate::model::{Millis, NodeId};
use crate::sim::heartbeat_cycle::Turn;
use crate::sim::{Actor, World};

#[derive(Clone, Debug, Default)]
pub struct Sleep {
    /// An alarm that is no longer needed stays, and costs one heartbeat.
    alarms: BTreeMap<Turn, NodeId>,
    /// Whether the alarms of all nodes that have not been stirred are set.
    has_alarms: bool,
    /// Every call before this time is made.
    pub(super) begins: Millis,
    /// See [`World::pause_at`].
    pause: Option<Millis>,
    /// Whether some passed heartbeats have yet to be counted.
    pub(super) is_behind: bool,
    passed: u64,
}

impl World {
    /// Has the next batch pass no heartbeat that is due at `time` or later. So an observer that asks after each batch
    /// sees both the last instant before that time and the next instant, as if every heartbeat were sent.
    pub fn pause_at(&mut self, time: Millis) {
        self.sleep.pause = Some(self.sleep.pause.map_or(time, |pause| pause.min(time)));
    }

    /// How many heartbeats of sleeping nodes have been passed.
    pub fn heartbeats_passed(&self) -> u64 {
        self.sleep.passed
    }

    /// Brings every node's response id and liveness stamp up to date. A run does so when it stops or is watched.
    pub fn catch_up(&mut self) {
        if std::mem::take(&mut self.sleep.is_behind) {
            let nodes: Vec<_> = self.nodes.iter().map(|node| node.id).collect();
            for node in nodes {
                if let Some(latest) = self.count_passed_heartbeats(node) {
                    self.rm.nm_liveliness_monitor.received_ping(node, latest);
                }
            }
        }
    }

    /// Brings the node's response id up to date. If that was behind, returns the time of the node's latest turn.
    pub(in crate::sim) fn count_passed_heartbeats(&mut self, node: NodeId) -> Option<Millis> {
        let passed = self.timers.heartbeats.take_passed(node).filter(|_| self.nodes[node].is_reachable())?;
        self.rm.count_heartbeats(node, passed.count, passed.latest);
        Some(passed.latest)
    }

    /// To be called before whatever may change many nodes, or their turns. Setting all alarms anew costs as much as a
    /// round of heartbeats, so the nodes stay awake for a round.
    pub(in crate::sim) fn wake_all_nodes(&mut self) {
        self.catch_up();
        self.sleep.alarms.clear();
        self.sleep.has_alarms = false;
        self.sleep.begins = self.sleep.begins.max(self.now.saturating_add(self.plan.settings.node_heartbeat));
    }

    /// Passes as many of the next heartbeats as can change nothing, and returns whether there were any.
    pub(in crate::sim) fn pass_sleeping_nodes(&mut self) -> bool {
        let pause = self.sleep.pause.take().unwrap_or(Millis::MAX);
        let Some((time, node)) = self.timers.next_heartbeat() else { return false };
        let action = self.next_action().map_or(Millis::MAX, |action| action.at.0);
        let limit = pause.min(action).min(self.next_kill()).min(self.next_idle_check());
        if time >= limit
            || !self.may_leave_out_calls(time)
            || !self.is_between_calls()
            || !self.rm.is_started()
            || !self.rm.scheduler.has_no_use_for(node)
        {
            return false;
        }
        self.set_alarms();
        let first = self.timers.heartbeats.next_turn();
        let alarm = self.sleep.alarms.first_key_value().map_or(Turn::MAX, |(&turn, _)| turn);
        if alarm == first {
            return false;
        }
        let mut end = self.timers.end_of_heartbeats(limit).min(alarm);
        if !self.rm.scheduler.has_no_use_for_any_node() {
            // While requests wait, each turn costs a look at its node's label and free room.
            let turns = (first..end).zip(self.timers.heartbeats.coming_nodes());
            end = first + turns.take_while(|&(_, node)| self.rm.scheduler.has_no_use_for(node)).count() as u64;
        }
        self.pass_to(end);
        true
    }

    /// Leaves the clocks and the count of calls as the turn before `end` would.
    fn pass_to(&mut self, end: Turn) {
        let heartbeats = &mut self.timers.heartbeats;
        let (time, node) = heartbeats.turn(end - 1);
        let calls_before = if time == self.now { self.calls_this_instant } else { 0 };
        self.calls_this_instant = calls_before + (end - heartbeats.first_turn_from(time)) as u32;
        self.caller = Actor::Node(node);
        self.now = time;
        self.rm.kernel.now = time;
        self.sleep.passed += end - heartbeats.next_turn();
        self.sleep.is_behind = true;
        heartbeats.pass_to(end);
    }

    /// When a node will next have a task's end to report.
    pub(super) fn next_task_end(&mut self) -> Millis {
        self.set_alarms();
        let mut first = Millis::MAX;
        for (&turn, &node) in &self.sleep.alarms {
            // An alarm goes off within one interval of the end that it is for.
            if self.timers.heartbeats.turn(turn).0.saturating_sub(self.plan.settings.node_heartbeat) > first {
                break;
            }
            first = self.nodes[node].next_end().map_or(first, |end| end.min(first));
        }
        first
    }

    /// Sets the alarms of the nodes that have been stirred, or whose alarms have gone off.
    fn set_alarms(&mut self) {
        if !std::mem::replace(&mut self.sleep.has_alarms, true) {
            self.nodes.stir_all();
        }
        let next_turn = self.timers.heartbeats.next_turn();
        while let Some(alarm) = self.sleep.alarms.first_entry().filter(|alarm| *alarm.key() < next_turn) {
            self.nodes.stirred.insert(alarm.remove());
        }
        while let Some(node) = self.rm.stirred_nodes.pop() {
            self.nodes.stirred.insert(node);
        }
        while let Some(node) = self.nodes.stirred.pop() {
            let may_sleep = self.nodes[node].has_nothing_to_report() && self.rm.expects_idle_heartbeat(node);
            let time = if may_sleep { self.nodes[node].next_end() } else { Some(self.now) };
            if let Some(turn) = time.and_then(|time| self.timers.heartbeats.first_turn_of(node, time)) {
                self.sleep.alarms.insert(turn, node);
            }
        }
    }
}
