//! What idle calls would have done to the ResourceManager, had they been made. This module models nothing in Hadoop;
//! `sim::idle` explains the skip.

use std::sync::Arc;

use super::{AllocateRequest, Call, NodeAction, NodeHeartbeatResponse, Reply, ResourceManager};
use crate::config::AmsProcessor;
use crate::kernel::IdlePeriod;
use crate::model::{AttemptId, Millis, NodeId, RmAppAttemptState, RmAppState};

impl Call {
    /// Whether this call and its reply tell neither side anything new.
    pub fn is_routine(&self, reply: &Reply) -> bool {
        match (self, reply) {
            (Self::Heartbeat { launched, finished, resized, .. }, Reply::Heartbeat(reply)) => {
                launched.is_empty() && finished.is_empty() && resized.is_empty() && reply.is_empty()
            }
            (Self::Allocate(call), Reply::Allocated(reply)) => call.is_empty() && reply.brings_nothing(),
            (Self::CheckLiveness | Self::UpdateShares | Self::CheckQueues | Self::Preempt, _) => true,
            (Self::Schedule { .. } | Self::Commit { .. } | Self::CheckDecommissioning | Self::FollowPlans, _) => true,
            _ => false,
        }
    }
}

impl NodeHeartbeatResponse {
    fn is_empty(&self) -> bool {
        let Self { action, kill, finished_apps, resize } = self;
        *action == NodeAction::Normal && kill.is_empty() && finished_apps.is_empty() && resize.is_empty()
    }
}

impl AllocateRequest {
    fn is_empty(&self) -> bool {
        let Self { ask, release, blacklist, unblacklist, schedule, update, attempt: _, response_id: _, progress: _ } =
            self;
        ask.len() + release.len() + blacklist.len() + unblacklist.len() + schedule.len() + update.len() == 0
    }
}

impl ResourceManager {
    /// The first moment at which the passing of time could change how a heartbeat goes.
    pub fn idle_until(&self, idle: &IdlePeriod) -> Millis {
        // A user's processor may count its calls.
        if self.chain.iter().any(|link| matches!(link, AmsProcessor::Custom(_))) {
            return idle.now;
        }
        self.scheduler.idle_until(idle).min(self.decommissioning_watcher.idle_until(idle))
    }

    /// The last moment at which a check of liveness gives up on nothing, if the idle period goes on.
    pub fn all_alive_until(&self, idle: &IdlePeriod) -> Millis {
        let ams = self.am_liveliness_monitor.safe_until(idle).min(self.am_finishing_monitor.safe_until(idle));
        let lifetimes = self.app_lifetime_monitor.deadlines().map(|(_, deadline)| deadline);
        lifetimes
            .fold(ams, Millis::min)
            .min(self.nm_liveliness_monitor.safe_until(idle))
            .min(self.scheduler.cluster.allocation_expirer.safe_until(idle))
    }

    /// Moves the clock on by whole periods, and with it every time stamp that each period renews. The nodes' stamps
    /// are left to the caller, who knows when each node heartbeats.
    pub fn skip(&mut self, idle: &IdlePeriod, length: Millis) {
        self.kernel.now += length;
        self.am_liveliness_monitor.skip(idle, length);
        self.decommissioning_watcher.skip(idle, length);
        self.scheduler.skip(idle, length);
    }

    /// Whether a healthy heartbeat without news would be counted, get an empty answer, and leave the scheduler with
    /// nothing but a node to offer to its queues.
    pub fn expects_idle_heartbeat(&self, id: NodeId) -> bool {
        let (Some(node), Some(reported)) = (self.nodes.get(&id), self.node_reports.get(&id)) else { return false };
        reported.response_id == node.response_id
            && self.decommissioning_watcher.get(id).is_none()
            && node.is_up_to_date(&reported.running)
            && self.scheduler.cluster.nodes.get(&id).is_some_and(|node| node.reserved.is_none())
    }

    pub fn count_heartbeats(&mut self, id: NodeId, count: u64, latest: Millis) {
        self.scheduler.cluster.nodes.update(id, |node| node.last_heartbeat = latest);
        if let (Some(node), Some(reported)) = (self.nodes.get_mut(&id), self.node_reports.get_mut(&id)) {
            node.response_id = node.response_id.wrapping_add(count as u32);
            reported.response_id = node.response_id;
        }
    }

    /// Whether an empty allocate call would get a reply that differs from the last, which was empty, only in its figures.
    pub fn has_nothing_for(&self, attempt: AttemptId) -> bool {
        let (Some(app), Some(lock)) = (self.apps.get(&attempt.app), self.response_map.get(&attempt)) else {
            return false;
        };
        let last = &lock.last_response;
        !self.chain.iter().any(|link| matches!(link, AmsProcessor::Custom(_) | AmsProcessor::PlacementProcessor))
            && last.headroom.is_some()
            && last.brings_nothing()
            && app.state == RmAppState::Running
            && app.attempt(attempt).is_some_and(|attempt| attempt.state == RmAppAttemptState::Running)
            && app.finished_containers.is_empty()
            && app.updated_nodes.is_empty()
            && self.scheduler.has_nothing_for(attempt)
    }

    /// All that an empty allocate call does, if [`Self::has_nothing_for`] the attempt.
    pub fn count_idle_allocate(&mut self, attempt: AttemptId, progress: f32) {
        self.am_liveliness_monitor.received_ping(attempt, self.kernel.now);
        self.attempt_mut(attempt).progress = progress.clamp(0.0, 1.0);
        self.count_allocate_calls(attempt, 1);
        let nodes = self.nodes_for(&self.apps[&attempt.app].queue);
        if let Some(lock) = self.response_map.get_mut(&attempt) {
            let reply = Arc::make_mut(&mut lock.last_response);
            reply.headroom = Some(self.scheduler.headroom(attempt.app));
            reply.nodes = nodes;
        }
    }

    pub fn count_allocate_calls(&mut self, attempt: AttemptId, count: u64) {
        if let Some(id) = self.response_map.get_mut(&attempt).and_then(|lock| lock.response_id.as_mut()) {
            *id += count as i64;
        }
    }
}
