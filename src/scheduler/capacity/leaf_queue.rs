//! A leaf queue's applications, in the order in which they are served. Models Hadoop's ordering policies.

use std::cmp::{Ordering, Reverse};

use super::pending_ordering_policy::PendingOrderingPolicy;
use super::queue_manager::QueueManager;
use super::users_manager::UsersManager;
use crate::config::{LeafSettings, OrderingPolicy};
use crate::java::concurrent_skip_list_set;
use crate::model::{AppId, Label, Millis, Resource, UserId};
use crate::scheduler::{Cluster, QueueId, SchedulerApplication};

#[derive(Clone, Debug)]
pub struct LeafQueue {
    pub settings: LeafSettings,
    /// Those that may get containers.
    pub active: Vec<SchedulableEntity>,
    /// Those held back by the limits on masters.
    pub pending: PendingOrderingPolicy,
    /// Those held back by `max-parallel-apps`, in the order in which they came.
    pub non_runnable: Vec<SchedulableEntity>,
    /// The attempts whose places are to be reconsidered, in the order in which they changed.
    entities_to_reorder: Vec<(AppId, Millis)>,
    satisfied: SatisfiedApps,
    pub users: UsersManager,
    /// Whether a quirk has ever left a pending application's user without a record, or a user's masters below zero.
    pub has_miscounted_user: bool,
    /// How many applications it takes, and how many from one user.
    pub app_limits: (i32, i32),
    /// How far the parent would have let the leaf grow when it last offered it a node.
    pub cached_limit_for_headroom: Resource,
    /// The same, as of when the leaf last considered an application. Headroom and the masters' limit use this one.
    pub queue_current_limit: Resource,
}

/// The head of the line, as far as it wants nothing and has been considered before. Considering such an application
/// again touches only its user's figures, so one of each user stands for the rest, however many there are.
#[derive(Clone, Debug, Default)]
struct SatisfiedApps {
    count: usize,
    /// The place of each user's first.
    representatives: Vec<usize>,
    /// A user's new record must reach each of its applications.
    records_made: u32,
}

/// An attempt's place in line. It says all that activation needs, as it can outlive its application.
#[derive(Clone, Copy, Debug)]
pub struct SchedulableEntity {
    pub app: AppId,
    pub user: UserId,
    /// An unmanaged master runs elsewhere, but is counted as the smallest container.
    pub am_resource: Resource,
    /// The partition whose limit on masters it counts against.
    pub label: Label,
    pub priority: i32,
    /// While it is pending, one that was running before a restart goes first.
    recovering: bool,
    pub started: Millis,
    /// Memory used, and used or wanted, as of the last sorting. Quirk: a container that fulfils a reservation
    /// does not bring them up to date.
    cached_used: i64,
    cached_demand: i64,
    /// Whether a leaf that it has moved from still has it in line.
    pub is_left_behind: bool,
}

/// An attempt's place under the `fifo` ordering policy; lower comes first, field by field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FifoRank {
    recovering: Reverse<bool>,
    priority: Reverse<i32>,
    app: AppId,
    started: Millis,
}

impl FifoRank {
    pub const FIRST: Self = Self { recovering: Reverse(true), priority: Reverse(i32::MAX), app: AppId(0), started: 0 };
}

/// Tells an application's attempts apart.
fn id_of(app: &SchedulerApplication) -> (AppId, Millis) {
    (app.id, app.attempt.started)
}

impl SchedulableEntity {
    pub fn new(app: &SchedulerApplication, cluster: &Cluster) -> Self {
        let (am_resource, started) = (app.am_resource.unwrap_or(cluster.min_allocation()), app.attempt.started);
        Self {
            app: app.id,
            user: app.user,
            am_resource,
            label: app.am_label,
            priority: app.priority,
            recovering: app.attempt.recovered,
            started,
            cached_used: 0,
            cached_demand: 0,
            is_left_behind: false,
        }
    }

    pub fn id(&self) -> (AppId, Millis) {
        (self.app, self.started)
    }

    fn is_of(&self, app: &SchedulerApplication) -> bool {
        self.id() == id_of(app)
    }

    /// The application, unless this entry's attempt is over.
    pub fn current<'a>(&self, cluster: &'a Cluster) -> Option<&'a SchedulerApplication> {
        cluster.apps.get(&self.app).filter(|app| self.is_of(app))
    }

    fn update(&mut self, cluster: &Cluster) {
        if let Some(SchedulerApplication { attempt, .. }) = self.current(cluster) {
            (self.cached_used, self.cached_demand) =
                (attempt.used.memory(), (attempt.used + attempt.scheduling_info.pending).memory());
        }
    }

    pub fn fifo_rank(&self) -> FifoRank {
        let Self { recovering, priority, app, started, .. } = *self;
        FifoRank { recovering: Reverse(recovering), priority: Reverse(priority), app, started }
    }

    pub fn compare(&self, other: &Self, order: OrderingPolicy) -> Ordering {
        match order {
            OrderingPolicy::Fifo => self.fifo_rank().cmp(&other.fifo_rank()),
            OrderingPolicy::Fair { size_based_weight } => {
                let tie_break = |entry: &Self| (entry.started, entry.cached_demand == 0, entry.app);
                let by_use = self.magnitude(size_based_weight).total_cmp(&other.magnitude(size_based_weight));
                by_use.then_with(|| tie_break(self).cmp(&tie_break(other)))
            }
        }
    }

    fn magnitude(&self, size_based_weight: bool) -> f64 {
        // `libm` gives the same bits on every platform, which the standard library does not promise.
        let weight =
            if size_based_weight { libm::log1p(self.cached_demand as f64) / std::f64::consts::LN_2 } else { 0.0 };
        if weight == 0.0 { self.cached_used as f64 } else { self.cached_used as f64 / weight }
    }
}

/// Where the entry is in a line, or else where it belongs. Quirk: an attempt's figures change in every line that it is
/// in, but only one is sorted again. A search of the others can stop short, and so miss an entry or add it twice.
pub fn seek<'a>(
    entries: impl ExactSizeIterator<Item = &'a SchedulableEntity>,
    entry: &SchedulableEntity,
    order: OrderingPolicy,
) -> Result<usize, usize> {
    concurrent_skip_list_set::find(entries, entry, |a, b| a.compare(b, order))
}

fn insert(entries: &mut Vec<SchedulableEntity>, entry: SchedulableEntity, order: OrderingPolicy) {
    if let Err(place) = seek(entries.iter(), &entry, order) {
        entries.insert(place, entry);
    }
}

fn remove(
    entries: &mut Vec<SchedulableEntity>,
    id: (AppId, Millis),
    order: OrderingPolicy,
) -> Option<SchedulableEntity> {
    let place = seek(entries.iter(), entries.iter().find(|entry| entry.id() == id)?, order).ok()?;
    Some(entries.remove(place))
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
            app_limits: (0, 0),
            cached_limit_for_headroom: Resource::ZERO,
            queue_current_limit: Resource::ZERO,
        }
    }

    /// How many at the head of `active` want nothing.
    pub fn count_satisfied(&mut self) -> usize {
        if std::mem::replace(&mut self.satisfied.records_made, self.users.records_made) != self.users.records_made {
            self.forget_satisfied();
        }
        self.satisfied.count
    }

    /// The place in `active` of the one that stands for the satisfied applications of user number `index`.
    pub fn representative(&self, index: usize) -> Option<usize> {
        self.satisfied.representatives.get(index).copied()
    }

    /// The application at `place` has just been considered.
    pub fn note_if_satisfied(&mut self, place: usize, app: &SchedulerApplication) {
        let (attempt, satisfied) = (&app.attempt, &mut self.satisfied);
        let wants_nothing = || attempt.scheduling_info.pending_in.iter().all(|(_, &size)| size == Resource::ZERO);
        if place == satisfied.count && !attempt.stopped && attempt.reserved.is_empty() && wants_nothing() {
            satisfied.count += 1;
            if satisfied.representatives.iter().all(|&other| self.active[other].user != app.user) {
                satisfied.representatives.push(place);
            }
        }
    }

    /// The line has changed, or somebody in it may want more.
    pub fn forget_satisfied(&mut self) {
        self.satisfied.count = 0;
        self.satisfied.representatives.clear();
    }

    pub fn add_pending(&mut self, entry: SchedulableEntity) {
        self.has_miscounted_user |= self.users.get(entry.user).is_none();
        self.pending.insert(entry);
    }

    /// Makes a pending application active; returns whether it has ceased to be pending.
    pub fn activate(&mut self, entry: SchedulableEntity) -> bool {
        self.add_active(entry);
        self.pending.remove(entry.id())
    }

    pub fn add_active(&mut self, entry: SchedulableEntity) {
        self.forget_satisfied();
        insert(&mut self.active, SchedulableEntity { recovering: false, ..entry }, self.settings.order);
    }

    pub fn remove_non_runnable_app(&mut self, app: AppId) -> Option<SchedulableEntity> {
        let index = self.non_runnable.iter().position(|entry| entry.app == app)?;
        Some(self.non_runnable.remove(index))
    }

    /// Takes an attempt out of line; returns whether it was active. Quirk: one that is both active and
    /// pending (see [`Self::reorder_schedulable_entities`]) stays pending, and may yet be activated and charged for a
    /// master.
    pub fn remove(&mut self, app: &SchedulerApplication) -> bool {
        self.forget_satisfied();
        self.entities_to_reorder.retain(|&(other, _)| other != app.id);
        let was_active = remove(&mut self.active, id_of(app), self.settings.order).is_some();
        if !was_active {
            self.pending.remove(id_of(app));
        }
        was_active
    }

    /// The attempt's entry, fit for any line of any leaf.
    pub fn entry_of(&mut self, app: &SchedulerApplication) -> Option<SchedulableEntity> {
        self.entries_of(app).next().map(|entry| SchedulableEntity { recovering: app.attempt.recovered, ..*entry })
    }

    fn entries(&mut self) -> impl Iterator<Item = &mut SchedulableEntity> {
        self.active.iter_mut().chain(self.pending.iter_mut()).chain(&mut self.non_runnable)
    }

    /// An attempt can be in more than one of the lines.
    fn entries_of(&mut self, app: &SchedulerApplication) -> impl Iterator<Item = &mut SchedulableEntity> {
        self.entries().filter(|entry| entry.is_of(app))
    }

    /// Has the application's place reconsidered at the next [`Self::reorder_schedulable_entities`].
    pub fn require_reordering(&mut self, app: &SchedulerApplication) {
        if self.settings.order != OrderingPolicy::Fifo && !self.entities_to_reorder.contains(&id_of(app)) {
            self.entities_to_reorder.push(id_of(app));
        }
    }

    pub fn demand_updated(&mut self, app: &SchedulerApplication) {
        if self.settings.order == (OrderingPolicy::Fair { size_based_weight: true }) {
            self.require_reordering(app);
        }
    }

    /// Quirk: a changed application that is not active, as one with containers can be after a move or a new attempt,
    /// joins the active ones without passing any limit. Returns whether any of them is in another leaf's line too.
    fn reorder_schedulable_entities(&mut self, cluster: &Cluster) -> bool {
        let mut is_in_another_leaf = false;
        for index in 0..self.entities_to_reorder.len() {
            let id = self.entities_to_reorder[index];
            let Some(&mut mut entry) = self.entries().find(|entry| entry.id() == id) else { continue };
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
            (entry.cached_used, entry.cached_demand) = (from.cached_used, from.cached_demand);
        }
    }

    /// Quirk: changes that were not yet sorted in are forgotten.
    pub fn reconfigure(&mut self, settings: LeafSettings) {
        self.forget_satisfied();
        self.settings = settings;
        self.entities_to_reorder.clear();
        self.active.sort_unstable_by(|a, b| a.compare(b, settings.order));
        self.active.dedup_by_key(|entry| entry.id());
    }
}

impl QueueManager {
    /// Changes each entry of the attempt. A leaf that the application has left may still have it in line.
    pub(super) fn update_entries(&mut self, app: &SchedulerApplication, change: impl Fn(&mut SchedulableEntity)) {
        for leaf in self.leaves_mut() {
            leaf.entries_of(app).for_each(&change);
            if leaf.pending.iter().any(|entry| entry.is_of(app)) {
                leaf.pending.reindex();
            }
        }
    }

    /// Brings a leaf's line of active applications up to date.
    pub(super) fn reorder_schedulable_entities(&mut self, id: QueueId, cluster: &Cluster) {
        if !self[id].leaf().entities_to_reorder.is_empty() && self[id].leaf_mut().reorder_schedulable_entities(cluster)
        {
            self.share_figures(id, cluster);
        }
    }

    fn share_figures(&mut self, id: QueueId, cluster: &Cluster) {
        for index in 0..self[id].leaf().active.len() {
            let entry = self[id].leaf().active[index];
            if entry.is_left_behind && entry.current(cluster).is_some_and(|app| app.queue == id) {
                self.leaves_mut().for_each(|leaf| leaf.copy_figures(&entry));
            }
        }
    }
}
