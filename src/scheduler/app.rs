//! An application as the scheduler sees it. Models `SchedulerApplication` and `SchedulerApplicationAttempt`.

use std::collections::BTreeSet;

use super::demand::{Demand, DemandChange};
use super::policy::QueueId;
use super::update::Updates;
use super::{Node, RmContainer};
use crate::model::{
    AppAddedEvent, AppId, AttemptId, ByContainer, ByKey, Container, ContainerId, ContainerList, Label, Millis, Place,
    Resource, SchedulerRequestKey, UserId,
};

#[derive(Clone, Debug)]
pub struct App {
    pub id: AppId,
    pub user: UserId,
    pub queue: QueueId,
    pub priority: i32,
    pub(super) first_priority: i32,
    /// The size of its master; `None` for an unmanaged one.
    pub master: Option<Resource>,
    pub master_label: Label,
    /// The latest attempt. Before the first, a stopped one numbered 0.
    pub attempt: Attempt,
    /// Containers that are not in the books, but that a node may yet report to a restarted ResourceManager.
    /// A real node would describe them itself; our calls carry only their ids.
    pub(super) off_the_books: ByContainer<RmContainer>,
    /// It is about to be removed, so nothing more needs to be remembered there.
    pub(super) is_ending: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Attempt {
    pub id: AttemptId,
    pub started: Millis,
    pub stopped: bool,
    pub awaits_master: bool,
    /// Whether it was read back from the state store.
    pub recovered: bool,
    pub demand: Demand,
    pub live: ByContainer<RmContainer>,
    pub used: Resource,
    /// Oldest first.
    pub reserved: Vec<RmContainer>,
    /// Allocated, and not yet fetched by the master.
    pub(super) unseen: ContainerList,
    /// Recovered containers of earlier attempts that the master has not been told of.
    pub(super) inherited: Vec<Container>,
    /// Released before their nodes had reported them.
    pub(super) released_early: BTreeSet<ContainerId>,
    pub(super) updates: Updates,
    /// Where the master does not want tasks.
    pub blacklist: BTreeSet<Place>,
    /// How often that list has changed.
    pub(super) blacklist_edits: u32,
    /// Where the ResourceManager does not want the master.
    master_blacklist: BTreeSet<Place>,
    pub(super) patience: ByKey<Patience>,
    epoch: u32,
    containers_created: u32,
}

/// How long a key's containers have been waiting, in heartbeats. It outlives the asks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Patience {
    /// Offers since the last one that was local enough.
    pub missed: u32,
    /// How often its reservations have been renewed.
    pub renewals: u32,
    /// If it asks for no label: offers since it last got an unlabelled node.
    pub unlabelled_offers: u32,
}

impl App {
    pub(super) fn new(admission: &AppAddedEvent, queue: QueueId) -> Self {
        let AppAddedEvent { app, user, priority, am_resource, master_label, .. } = *admission;
        let attempt = Attempt { stopped: true, ..Attempt::default() };
        Self {
            id: app,
            user,
            queue,
            priority,
            first_priority: priority,
            master: am_resource,
            master_label,
            attempt,
            off_the_books: ByContainer::default(),
            is_ending: false,
        }
    }

    /// How many ended containers are remembered, in case their nodes report them.
    pub fn unreported_ends(&self) -> usize {
        self.off_the_books.len()
    }

    pub(super) fn start_attempt(&mut self, id: AttemptId, inherit: bool, epoch: u32, now: Millis) {
        self.priority = self.first_priority;
        let fresh = Attempt { id, epoch, started: now, awaits_master: self.master.is_some(), ..Attempt::default() };
        let Attempt { live, used, blacklist, .. } = std::mem::replace(&mut self.attempt, fresh);
        if inherit {
            (self.attempt.live, self.attempt.used, self.attempt.blacklist) = (live, used, blacklist);
        }
    }
}

impl Attempt {
    pub(super) fn next_container_id(&mut self) -> ContainerId {
        self.containers_created += 1;
        self.latest_container_id()
    }

    pub(super) fn latest_container_id(&self) -> ContainerId {
        ContainerId { attempt: self.id, epoch: self.epoch, number: self.containers_created }
    }

    #[inline]
    pub(super) fn patience(&mut self, key: SchedulerRequestKey) -> &mut Patience {
        self.patience.get_or_default(key)
    }

    #[inline]
    pub(super) fn patience_so_far(&self, key: SchedulerRequestKey) -> Patience {
        self.patience.get(&key).copied().unwrap_or_default()
    }

    pub fn reserved_size(&self) -> Resource {
        self.reserved.iter().map(|container| container.size).sum()
    }

    pub(super) fn reserved_for(&self, key: SchedulerRequestKey) -> impl Iterator<Item = &RmContainer> {
        self.reserved.iter().filter(move |container| container.key == key)
    }

    pub(super) fn update_blacklist(&mut self, add: &[Place], remove: &[Place]) {
        let list = if self.awaits_master { &mut self.master_blacklist } else { &mut self.blacklist };
        let edits = add.iter().filter(|&&place| list.insert(place)).count();
        let edits = edits + remove.iter().filter(|place| list.remove(place)).count();
        self.blacklist_edits += u32::from(edits > 0 && !self.awaits_master);
    }

    pub(super) fn avoids(&self, node: &Node) -> bool {
        let list = if self.awaits_master { &self.master_blacklist } else { &self.blacklist };
        !list.is_empty() && (list.contains(&node.id) || list.contains(&node.rack))
    }

    pub(super) fn stop(&mut self) -> Vec<DemandChange> {
        self.stopped = true;
        self.demand.clear()
    }
}
