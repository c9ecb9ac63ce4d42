//! An application as the scheduler sees it. Models `SchedulerApplication` and `SchedulerApplicationAttempt`.

use std::collections::BTreeSet;

use super::app_scheduling_info::{AppSchedulingInfo, PendingChange};
use super::container_update_context::ContainerUpdateContext;
use super::usage::UsageMeter;
use super::{QueueId, RmContainer, SchedulerNode};
use crate::model::{
    AppAddedEvent, AppId, AttemptId, ByContainer, ByKey, Container, ContainerId, ContainerList, Label, Millis, Place,
    Resource, SchedulerRequestKey, UserId,
};

#[derive(Clone, Debug)]
pub struct SchedulerApplication {
    pub id: AppId,
    pub user: UserId,
    pub queue: QueueId,
    pub priority: i32,
    /// The priority with which the application was admitted.
    pub(super) first_priority: i32,
    /// The size of the AM; `None` for an unmanaged AM.
    pub am_resource: Option<Resource>,
    pub am_label: Label,
    /// The latest attempt. Before the first attempt, this is a stopped attempt numbered 0.
    pub attempt: SchedulerApplicationAttempt,
    /// Containers that the scheduler does not have, but that a node may yet report to a restarted ResourceManager.
    /// A real node would describe them itself; our calls carry only their ids.
    pub(super) unreported_containers: ByContainer<RmContainer>,
    /// Whether the application is about to be removed, so that `unreported_containers` needs no more entries.
    pub(super) is_ending: bool,
    pub meter: UsageMeter,
}

#[derive(Clone, Debug, Default)]
pub struct SchedulerApplicationAttempt {
    pub id: AttemptId,
    pub started: Millis,
    pub stopped: bool,
    pub is_waiting_for_am_container: bool,
    /// Whether the attempt was read back from the state store.
    pub recovered: bool,
    pub scheduling_info: AppSchedulingInfo,
    /// `liveContainers`.
    pub live: ByContainer<RmContainer>,
    pub used: Resource,
    /// The attempt's reservations, oldest first.
    pub reserved: Vec<RmContainer>,
    /// The containers that the AM has yet to fetch.
    pub newly_allocated: ContainerList,
    /// Recovered containers of earlier attempts that the master has not been told of.
    pub(super) recovered_previous_containers: Vec<Container>,
    /// Containers that were released before their nodes had reported them.
    pub(super) pending_release: BTreeSet<ContainerId>,
    pub(super) updates: ContainerUpdateContext,
    /// Where the master does not want tasks.
    pub blacklist: BTreeSet<Place>,
    /// How often `blacklist` has changed.
    pub(super) blacklist_edits: u32,
    /// Where the ResourceManager does not want the master.
    system_blacklist: BTreeSet<Place>,
    pub(super) scheduling_opportunities: ByKey<SchedulingOpportunities>,
    epoch: u32,
    containers_created: u32,
}

/// The counters behind Capacity's delays, for one request key. An _offer_ is a heartbeat on which the key was
/// considered. The counters outlive the key's asks.
#[derive(Clone, Copy, Debug, Default)]
pub struct SchedulingOpportunities {
    /// `schedulingOpportunities`: the offers since the last container that was local enough.
    pub missed: u32,
    /// `reReservations`: how often the key's reservations have been renewed.
    pub re_reservations: u32,
    /// `missedNonPartitionedReqSchedulingOpportunity`: for a key without a label, the offers since it last got an
    /// unlabelled node.
    pub missed_non_partitioned: u32,
}

impl SchedulerApplication {
    pub(super) fn new(added: &AppAddedEvent, queue: QueueId) -> Self {
        let AppAddedEvent { app, user, priority, am_resource, am_label, .. } = *added;
        let attempt = SchedulerApplicationAttempt { stopped: true, ..SchedulerApplicationAttempt::default() };
        Self {
            id: app,
            user,
            queue,
            priority,
            first_priority: priority,
            am_resource,
            am_label,
            attempt,
            unreported_containers: ByContainer::default(),
            is_ending: false,
            meter: UsageMeter::default(),
        }
    }

    /// How many ended containers are remembered, in case their nodes report them.
    pub fn unreported_ends(&self) -> usize {
        self.unreported_containers.len()
    }

    /// With `inherit`, this includes `transferStateFromPreviousAttempt`.
    pub(super) fn start_attempt(&mut self, id: AttemptId, inherit: bool, epoch: u32, now: Millis) {
        self.priority = self.first_priority;
        self.meter.cached = None;
        let fresh = SchedulerApplicationAttempt {
            id,
            epoch,
            started: now,
            is_waiting_for_am_container: self.am_resource.is_some(),
            ..SchedulerApplicationAttempt::default()
        };
        let SchedulerApplicationAttempt { live, used, blacklist, .. } = std::mem::replace(&mut self.attempt, fresh);
        if inherit {
            self.attempt.live = live;
            self.attempt.used = used;
            self.attempt.blacklist = blacklist;
        }
    }
}

impl SchedulerApplicationAttempt {
    pub(super) fn next_container_id(&mut self) -> ContainerId {
        self.containers_created += 1;
        self.latest_container_id()
    }

    pub(super) fn latest_container_id(&self) -> ContainerId {
        ContainerId { attempt: self.id, epoch: self.epoch, number: self.containers_created }
    }

    pub(super) fn scheduling_opportunities(&mut self, key: SchedulerRequestKey) -> &mut SchedulingOpportunities {
        self.scheduling_opportunities.get_or_default(key)
    }

    pub(super) fn opportunities(&self, key: SchedulerRequestKey) -> SchedulingOpportunities {
        self.scheduling_opportunities.get(&key).copied().unwrap_or_default()
    }

    pub fn reserved_size(&self) -> Resource {
        self.reserved.iter().map(|container| container.size).sum()
    }

    pub(super) fn reserved_for(&self, key: SchedulerRequestKey) -> impl Iterator<Item = &RmContainer> {
        self.reserved.iter().filter(move |container| container.key == key)
    }

    /// `updateBlacklist`. Until the AM has its container, the caller is the ResourceManager, which has its own list.
    pub(super) fn update_blacklist(&mut self, add: &[Place], remove: &[Place]) {
        let list = if self.is_waiting_for_am_container { &mut self.system_blacklist } else { &mut self.blacklist };
        let mut has_changed = false;
        for &place in add {
            has_changed |= list.insert(place);
        }
        for place in remove {
            has_changed |= list.remove(place);
        }
        if has_changed && !self.is_waiting_for_am_container {
            self.blacklist_edits += 1;
        }
    }

    /// `isPlaceBlacklisted`: a blacklist may name a host or a rack.
    pub(super) fn is_place_blacklisted(&self, node: &SchedulerNode) -> bool {
        let list = if self.is_waiting_for_am_container { &self.system_blacklist } else { &self.blacklist };
        !list.is_empty() && (list.contains(&node.id.into()) || list.contains(&node.rack.into()))
    }

    pub(super) fn stop(&mut self) -> Vec<PendingChange> {
        self.stopped = true;
        self.scheduling_info.clear_requests()
    }
}
