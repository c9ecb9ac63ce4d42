//! What idle calls would have done to the ResourceManager, had they been made. This module models nothing in Hadoop;
//! `sim::idle` explains the skip.

use super::{AllocateRequest, AllocateResponse, Call, NodeAction, NodeHeartbeatResponse, Reply, ResourceManager};
use crate::config::AmsProcessor;
use crate::kernel::IdlePeriod;
use crate::model::{AttemptId, Millis, NodeId};

impl Call {
    /// Whether this call and its reply tell neither side anything new.
    pub fn is_routine(&self, reply: &Reply) -> bool {
        match (self, reply) {
            (Self::Heartbeat { launched, finished, resized, .. }, Reply::Heartbeat(reply)) => {
                launched.is_empty() && finished.is_empty() && resized.is_empty() && reply.is_empty()
            }
            (Self::Allocate(call), Reply::Allocated(reply)) => call.is_empty() && reply.is_empty(),
            (Self::CheckLiveness | Self::UpdateShares | Self::CheckQueues | Self::Preempt, _) => true,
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

impl AllocateResponse {
    fn is_empty(&self) -> bool {
        let containers = self.allocated.len() + self.completed.len() + self.previous.len() + self.preempt.len();
        let updates = self.updated.len() + self.update_errors.len() + self.updated_nodes.len();
        containers + updates + self.rejected.len() == 0
    }
}

impl ResourceManager {
    /// The first moment at which the passing of time could change how a heartbeat goes.
    pub fn idle_until(&self, idle: &IdlePeriod) -> Millis {
        // A user's processor may count its calls.
        if self.chain.iter().any(|link| matches!(link, AmsProcessor::Custom(_))) {
            return idle.now;
        }
        self.scheduler.idle_until(idle)
    }

    /// The last moment at which a check of liveness gives up on nothing, if the idle period goes on.
    pub fn all_alive_until(&self, idle: &IdlePeriod) -> Millis {
        let ams = self.am_liveliness_monitor.safe_until(idle).min(self.am_finishing_monitor.safe_until(idle));
        ams.min(self.nm_liveliness_monitor.safe_until(idle))
            .min(self.scheduler.cluster.allocation_expirer.safe_until(idle))
    }

    /// Moves the clock on by whole periods, and with it every time stamp that each period renews. The nodes' stamps
    /// are left to [`Self::count_heartbeats`].
    pub fn skip(&mut self, idle: &IdlePeriod, length: Millis) {
        self.kernel.now += length;
        self.am_liveliness_monitor.skip(idle, length);
        self.scheduler.skip(idle, length);
    }

    /// Whether a healthy heartbeat without news would be counted, get an empty answer, and leave the scheduler with
    /// nothing but a node to offer to its queues.
    pub fn expects_idle_heartbeat(&self, id: NodeId) -> bool {
        let (Some(node), Some(reported)) = (self.nodes.get(&id), self.node_reports.get(&id)) else { return false };
        reported.response_id == node.response_id
            && node.is_up_to_date(&reported.running)
            && self.scheduler.cluster.nodes.get(&id).is_some_and(|node| node.reserved.is_none())
    }

    pub fn count_heartbeats(&mut self, id: NodeId, count: u64, latest: Millis) {
        self.nm_liveliness_monitor.received_ping(id, latest);
        if let (Some(node), Some(reported)) = (self.nodes.get_mut(&id), self.node_reports.get_mut(&id)) {
            node.response_id = node.response_id.wrapping_add(count as u32);
            reported.response_id = node.response_id;
        }
    }

    pub fn count_allocate_calls(&mut self, attempt: AttemptId, count: u64) {
        if let Some(id) = self.response_map.get_mut(&attempt).and_then(|lock| lock.response_id.as_mut()) {
            *id += count as i64;
        }
    }
}
