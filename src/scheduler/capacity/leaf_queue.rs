//! A leaf queue's three lists of applications. Models `AbstractLeafQueue`, with `AbstractComparatorOrderingPolicy`.
//!
//! An attempt is _non-runnable_ while `max-parallel-apps` stops it, then _pending_ while the AM limit stops it, and
//! then _active_. Only active applications are offered nodes.

use super::ordering_policy::{EntityId, SchedulableEntity, insert, remove};
use super::pending_ordering_policy::PendingOrderingPolicy;
use super::queue_manager::QueueManager;
use super::satisfied_apps::SatisfiedApps;
use super::users_manager::UsersManager;
use crate::config::{LeafSettings, OrderingPolicy};
use crate::model::{AppId, Resource};
use crate::scheduler::{Cluster, QueueId, SchedulerApplication};

#[derive(Clone, Debug)]
pub struct LeafQueue {
    pub settings: LeafSettings,
    /// `orderingPolicy`: the active applications, in the order in which they are offered a node.
    pub active: Vec<SchedulableEntity>,
    /// `pendingOrderingPolicy`: the applications that wait for the AM limit.
    pub pending: PendingOrderingPolicy,
    /// `nonRunnableApps`: the applications that wait for `max-parallel-apps`, in the order in which they came.
    pub non_runnable: Vec<SchedulableEntity>,
    /// `entitiesToReorder`: the attempts whose places are to be reconsidered, in the order in which they changed.
    entities_to_reorder: Vec<EntityId>,
    pub satisfied: SatisfiedApps,
    pub users: UsersManager,
    /// Whether a quirk has ever left a pending application's user without a record, or a user's AM use below zero.
    /// `pending_ordering_policy` then takes one shortcut fewer.
    pub has_miscounted_user: bool,
    pub max_apps: i32,
    pub max_apps_per_user: i32,
    /// `cachedResourceLimitsForHeadroom`: how far the parent would have let the leaf grow at its last offer of a node.
    pub cached_limit_for_headroom: Resource,
    /// `queueCurrentLimit`: that figure as of when the leaf last considered an application. The headroom and the AM
    /// limit go by this copy.
    pub queue_current_limit: Resource,
}

impl LeafQueue {
    pub fn new(settings: LeafSettings) -> Self {
        Self {
            settings,
            active: Vec::new(),
            pending: PendingOrderingPolicy::default(),
            non_runnable: Vec::new(),
            entities_to_reorder: Vec::new(),
            satisfied: SatisfiedApps::default(),
            users: UsersManager::default(),
            has_miscounted_user: false,
            max_apps: 0,
            max_apps_per_user: 0,
            cached_limit_for_headroom: Resource::ZERO,
            queue_current_limit: Resource::ZERO,
        }
    }

    pub fn add_pending(&mut self, entry: SchedulableEntity) {
        self.has_miscounted_user |= self.users.get(entry.user).is_none();
        self.pending.insert(entry);
    }

    /// Makes a pending application active, and returns whether it has ceased to be pending.
    pub fn activate(&mut self, entry: SchedulableEntity) -> bool {
        self.add_active(entry);
        self.pending.remove(entry.id())
    }

    pub fn add_active(&mut self, entry: SchedulableEntity) {
        self.satisfied.forget();
        insert(&mut self.active, SchedulableEntity { recovering: false, ..entry }, self.settings.order);
    }

    pub fn remove_non_runnable_app(&mut self, app: AppId) -> Option<SchedulableEntity> {
        let index = self.non_runnable.iter().position(|entry| entry.app == app)?;
        Some(self.non_runnable.remove(index))
    }

    /// `removeSchedulableEntity`: takes an attempt out of the active or else the pending list, and returns whether it
    /// was active.
    ///
    /// Quirk: `removeApplicationAttempt` leaves an attempt pending that was both active and pending (see
    /// [`Self::reorder_schedulable_entities`]). That attempt may yet be activated, and charged for an AM.
    pub fn remove(&mut self, app: &SchedulerApplication) -> bool {
        self.satisfied.forget();
        self.entities_to_reorder.retain(|other| other.app != app.id);
        let was_active = remove(&mut self.active, EntityId::of(app), self.settings.order).is_some();
        if !was_active {
            self.pending.remove(EntityId::of(app));
        }
        was_active
    }

    /// A copy of the attempt's entry, which may be added to any list of any leaf.
    pub fn entry_of(&mut self, app: &SchedulerApplication) -> Option<SchedulableEntity> {
        self.entries_of(app).next().map(|entry| SchedulableEntity { recovering: app.attempt.recovered, ..*entry })
    }

    fn entries(&mut self) -> impl Iterator<Item = &mut SchedulableEntity> {
        self.active.iter_mut().chain(self.pending.iter_mut()).chain(&mut self.non_runnable)
    }

    /// An attempt can be in more than one list.
    fn entries_of(&mut self, app: &SchedulerApplication) -> impl Iterator<Item = &mut SchedulableEntity> {
        self.entries().filter(|entry| entry.is_of(app))
    }

    /// `entityRequiresReordering`: the application's place is reconsidered before the next offer.
    pub fn require_reordering(&mut self, app: &SchedulerApplication) {
        if self.settings.order != OrderingPolicy::Fifo && !self.entities_to_reorder.contains(&EntityId::of(app)) {
            self.entities_to_reorder.push(EntityId::of(app));
        }
    }

    /// `FairOrderingPolicy.demandUpdated`: demand affects the order only with the size-based weight.
    pub fn demand_updated(&mut self, app: &SchedulerApplication) {
        if self.settings.order == (OrderingPolicy::Fair { size_based_weight: true }) {
            self.require_reordering(app);
        }
    }

    /// `reorderScheduleEntities`: sorts each changed application in again. Returns whether another leaf also lists any
    /// of those applications.
    ///
    /// Quirk: `reorderSchedulableEntity` adds the application even if it was not active, so the application passes no
    /// limit. That can happen to an application with containers, after a move or a new attempt.
    fn reorder_schedulable_entities(&mut self, cluster: &Cluster) -> bool {
        let mut is_in_another_leaf = false;
        for index in 0..self.entities_to_reorder.len() {
            let id = self.entities_to_reorder[index];
            let Some(mut entry) = self.entries().find(|entry| entry.id() == id).copied() else { continue };
            remove(&mut self.active, id, self.settings.order);
            entry.update(cluster);
            self.copy_figures(&entry);
            self.add_active(entry);
            is_in_another_leaf |= entry.is_left_behind;
        }
        self.entities_to_reorder.clear();
        is_in_another_leaf
    }

    fn copy_figures(&mut self, from: &SchedulableEntity) {
        for entry in self.entries().filter(|entry| entry.id() == from.id()) {
            entry.cached_used = from.cached_used;
            entry.cached_demand = from.cached_demand;
        }
    }

    /// Quirk: `setOrderingPolicy` makes a new policy, which does not know of the changes that were not yet sorted in.
    pub fn reconfigure(&mut self, settings: LeafSettings) {
        self.satisfied.forget();
        self.settings = settings;
        self.entities_to_reorder.clear();
        self.active.sort_unstable_by(|a, b| a.compare(b, settings.order));
        self.active.dedup_by_key(|entry| entry.id());
    }
}

impl QueueManager {
    /// Changes each entry of the attempt. A leaf that the application has left may still list it.
    pub(super) fn update_entries(&mut self, app: &SchedulerApplication, change: impl Fn(&mut SchedulableEntity)) {
        for leaf in self.leaves_mut() {
            for entry in leaf.entries_of(app) {
                change(entry);
            }
            if leaf.pending.iter().any(|entry| entry.is_of(app)) {
                leaf.pending.reindex();
            }
        }
    }

    /// Brings a leaf's order of active applications up to date.
    pub(super) fn reorder_schedulable_entities(&mut self, id: QueueId, cluster: &Cluster) {
        if self[id].leaf_mut().reorder_schedulable_entities(cluster) {
            self.share_figures(id, cluster);
        }
    }

    /// In Hadoop, every leaf that lists an attempt shares one object, and so sees its new figures.
    fn share_figures(&mut self, id: QueueId, cluster: &Cluster) {
        for index in 0..self[id].leaf().active.len() {
            let entry = self[id].leaf().active[index];
            if entry.is_left_behind && entry.current(cluster).is_some_and(|app| app.queue == id) {
                for leaf in self.leaves_mut() {
                    leaf.copy_figures(&entry);
                }
            }
        }
    }
}
