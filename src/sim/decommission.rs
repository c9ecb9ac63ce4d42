//! What an administrator does to take nodes out of service and back: edits the exclude file, has it read again, and
//! starts the NodeManagers that were shut down. This module models nothing in Hadoop.

use super::timers::Timer;
use super::{Actor, World};
use crate::model::{NodeId, NodeState, Text};
use crate::rm::{Call, ExcludedHost};
use crate::scenario::Duration;

impl World {
    pub(super) fn decommission(&mut self, hosts: &[Text], timeout: Option<Duration>, is_forced: bool) {
        let seconds = |millis: u64| i32::try_from(millis.div_ceil(1000)).unwrap_or(i32::MAX);
        let timeout = timeout.map(|Duration(millis)| millis.map_or(-1, seconds));
        let mut excluded = self.rm.excluded.clone();
        excluded.extend(self.node_ids(hosts).into_iter().map(|node| (node, timeout)));
        self.refresh_nodes(excluded, !is_forced);
        if !is_forced && !self.timers.besides_nodes().any(|(_, timer)| matches!(timer, Timer::CheckDecommissioning)) {
            self.poll_watcher_later();
        }
    }

    pub(super) fn recommission(&mut self, hosts: &[Text]) {
        let mut excluded = self.rm.excluded.clone();
        let nodes: Vec<_> =
            self.node_ids(hosts).into_iter().filter(|node| excluded.swap_remove(node).is_some()).collect();
        self.refresh_nodes(excluded, true);
        for node in nodes {
            if self.nodes.get(node).is_some_and(|node| !node.is_on) {
                self.switch_on(node);
            }
        }
    }

    fn node_ids(&mut self, hosts: &[Text]) -> Vec<NodeId> {
        hosts.iter().map(|host| self.rm.kernel.names.intern_place(host).as_node()).collect()
    }

    fn refresh_nodes(&mut self, excluded: impl IntoIterator<Item = (NodeId, Option<i32>)>, graceful: bool) {
        let exclude = excluded.into_iter().map(|(node, timeout)| ExcludedHost { node, timeout }).collect();
        _ = self.call(Actor::Administrator, Call::RefreshNodes { exclude, graceful });
    }

    fn poll_watcher_later(&mut self) {
        let interval = self.plan.settings.decommissioning_poll_interval;
        self.timers.add((self.now + 1).next_multiple_of(interval), Timer::CheckDecommissioning);
    }

    /// The poll is left out while no node drains.
    pub(super) fn poll_watcher(&mut self) {
        if self.rm.nodes.values().any(|node| node.state == NodeState::Decommissioning) {
            _ = self.call(Actor::Timer, Call::CheckDecommissioning);
            self.poll_watcher_later();
        }
    }
}
