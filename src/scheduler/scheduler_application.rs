//! An application as the scheduler sees it. Models `SchedulerApplication` and `SchedulerApplicationAttempt`.

use std::collections::BTreeSet;

use super::app_scheduling_info::{AppSchedulingInfo, PendingChange};
use super::container_update_context::ContainerUpdateContext;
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
    pub(super) first_priority: i32,
    /// The size of its master; `None` for an unmanaged one.
    pub am_resource: Option<Resource>,
    pub am_label: Label,
    /// The latest attempt. Before the first, a stopped one numbered 0.
    pub attempt: SchedulerApplicationAttempt,
    /// Containers that the scheduler does not have, but that a node may yet report to a restarted ResourceManager.
    /// A real node would describe them itself; our calls carry only their ids.
    pub(super) unreported_containers: ByContainer<RmContainer>,
    /// It is about to be removed, so nothing more needs to be remembered there.
    pub(super) is_ending: bool,
}

#[derive(Clone, Debug, Default)]
pub struct SchedulerApplicationAttempt {
    pub id: AttemptId,
    pub started: Millis,
    pub stopped: bool,
    pub is_waiting_for_am_container: bool,
    /// Whether it was read back from the state store.
    pub recovered: bool,
    pub scheduling_info: AppSchedulingInfo,
    pub live: ByContainer<RmContainer>,
    pub used: Resource,
    /// Oldest first.
    pub reserved: Vec<RmContainer>,
    /// Allocated, and not yet fetched by the master.
    pub(super) newly_allocated: ContainerList,
    /// Recovered containers of earlier attempts that the master has not been told of.
    pub(super) recovered_previous_containers: Vec<Container>,
    /// Released before their nodes had reported them.
    pub(super) pending_release: BTreeSet<ContainerId>,
    pub(super) updates: ContainerUpdateContext,
    /// Where the master does not want tasks.
    pub blacklist: BTreeSet<Place>,
    /// How often that list has changed.
    pub(super) blacklist_edits: u32,
    /// Where the ResourceManager does not want the master.
    system_blacklist: BTreeSet<Place>,
    pub(super) scheduling_opportunities: ByKey<SchedulingOpportunities>,
    epoch: u32,
    containers_created: u32,
}

/// How long a key's containers have been waiting, in heartbeats. It outlives the asks.
#[derive(Clone, Copy, Debug, Default)]
pub struct SchedulingOpportunities {
    /// Offers since the last one that was local enough.
    pub missed: u32,
    /// How often its reservations have been renewed.
    pub re_reservations: u32,
    /// If it asks for no label: offers since it last got an unlabelled node.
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
        }
    }

    /// How many ended containers are remembered, in case their nodes report them.
    pub fn unreported_ends(&self) -> usize {
        self.unreported_containers.len()
    }

    pub(super) fn start_attempt(&mut self, id: AttemptId, inherit: bool, epoch: u32, now: Millis) {
        self.priority = self.first_priority;
        let fresh = SchedulerApplicationAttempt {
            id,
            epoch,
            started: now,
            is_waiting_for_am_container: self.am_resource.is_some(),
            ..SchedulerApplicationAttempt::default()
        };
        let SchedulerApplicationAttempt { live, used, blacklist, .. } = std::mem::replace(&mut self.attempt, fresh);
        if inherit {
            (self.attempt.live, self.attempt.used, self.attempt.blacklist) = (live, used, blacklist);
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

    pub(super) fn update_blacklist(&mut self, add: &[Place], remove: &[Place]) {
        let list = if self.is_waiting_for_am_container { &mut self.system_blacklist } else { &mut self.blacklist };
        let edits = add.iter().filter(|&&place| list.insert(place)).count();
        let edits = edits + remove.iter().filter(|place| list.remove(place)).count();
        self.blacklist_edits += u32::from(edits > 0 && !self.is_waiting_for_am_container);
    }

    pub(super) fn is_place_blacklisted(&self, node: &SchedulerNode) -> bool {
        let list = if self.is_waiting_for_am_container { &self.system_blacklist } else { &self.blacklist };
        !list.is_empty() && (list.contains(&node.id.into()) || list.contains(&node.rack.into()))
    }

    pub(super) fn stop(&mut self) -> Vec<PendingChange> {
        self.stopped = true;
        self.scheduling_info.clear_requests()
    }
}
