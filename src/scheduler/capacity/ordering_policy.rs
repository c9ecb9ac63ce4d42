//! The order in which a leaf offers a node to its applications. Models `FifoOrderingPolicy` and `FairOrderingPolicy`.
//!
//! Transcript: `tests/transcripts/capacity/ordering_policy.txt`.

use std::cmp::{Ordering, Reverse};

use crate::config::OrderingPolicy;
use crate::java::concurrent_skip_list_set;
use crate::model::{AppId, Label, Millis, Resource, UserId};
use crate::scheduler::{Cluster, SchedulerApplication};

/// `SchedulableEntity`: an attempt's entry in one of a leaf's lists. The entry holds all that the AM limit needs,
/// because a quirk can make it outlive its application.
#[derive(Clone, Copy, Debug)]
pub struct SchedulableEntity {
    pub app: AppId,
    pub user: UserId,
    /// An unmanaged AM runs elsewhere, but is counted as the smallest container.
    pub am_resource: Resource,
    /// The partition whose AM limit the attempt counts against.
    pub label: Label,
    pub priority: i32,
    /// `RecoveryComparator`: among pending applications, an attempt from before a restart goes first.
    pub recovering: bool,
    pub started: Millis,
    /// The memory used, as of the last sorting. Quirk: `AbstractLeafQueue.apply` does not call `containerAllocated` for
    /// a container that fulfils a reservation, so such a container does not update the order.
    pub cached_used: i64,
    /// The memory used or wanted, as of the last sorting.
    pub cached_demand: i64,
    /// Whether a leaf that the application has moved from still lists it.
    pub is_left_behind: bool,
}

/// Tells attempts apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EntityId {
    pub app: AppId,
    started: Millis,
}

impl EntityId {
    pub fn of(app: &SchedulerApplication) -> Self {
        Self { app: app.id, started: app.attempt.started }
    }
}

/// An attempt's place under the `fifo` policy: the higher priority first (`PriorityComparator`), and then the earlier
/// submission (`FifoComparator`). The lower rank comes first, field by field.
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

impl SchedulableEntity {
    pub fn new(app: &SchedulerApplication, cluster: &Cluster) -> Self {
        Self {
            app: app.id,
            user: app.user,
            am_resource: app.am_resource.unwrap_or(cluster.min_allocation()),
            label: app.am_label,
            priority: app.priority,
            recovering: app.attempt.recovered,
            started: app.attempt.started,
            cached_used: 0,
            cached_demand: 0,
            is_left_behind: false,
        }
    }

    /// The policy's comparator. The `fair` policy ignores priorities: its `FairComparator` puts first the application
    /// that uses the least memory, and then the older attempt.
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

    pub fn fifo_rank(&self) -> FifoRank {
        let Self { recovering, priority, app, started, .. } = *self;
        FifoRank { recovering: Reverse(recovering), priority: Reverse(priority), app, started }
    }

    /// `FairOrderingPolicy.getMagnitude`. The size-based weight divides the use by the logarithm of the demand, which
    /// favours large applications.
    fn magnitude(&self, size_based_weight: bool) -> f64 {
        // `libm` gives the same bits on every platform, which the standard library does not promise.
        let weight =
            if size_based_weight { libm::log1p(self.cached_demand as f64) / std::f64::consts::LN_2 } else { 0.0 };
        if weight == 0.0 { self.cached_used as f64 } else { self.cached_used as f64 / weight }
    }

    /// `updateSchedulingResourceUsage`.
    pub fn update(&mut self, cluster: &Cluster) {
        if let Some(SchedulerApplication { attempt, .. }) = self.current(cluster) {
            self.cached_used = attempt.used.memory();
            self.cached_demand = (attempt.used + attempt.scheduling_info.pending).memory();
        }
    }

    pub fn id(&self) -> EntityId {
        EntityId { app: self.app, started: self.started }
    }

    pub fn is_of(&self, app: &SchedulerApplication) -> bool {
        self.id() == EntityId::of(app)
    }

    /// The application, unless this entry's attempt is over.
    pub fn current<'a>(&self, cluster: &'a Cluster) -> Option<&'a SchedulerApplication> {
        cluster.apps.get(&self.app).filter(|app| self.is_of(app))
    }
}

/// Where the entry is in a list, or else where it belongs.
///
/// Quirk: an attempt's figures change in every list that holds the attempt, but `reorderSchedulableEntity` sorts only
/// one list again. A search of another list can stop short, and so miss an entry or add it twice.
pub fn seek<'a>(
    entries: impl ExactSizeIterator<Item = &'a SchedulableEntity>,
    entry: &SchedulableEntity,
    order: OrderingPolicy,
) -> Result<usize, usize> {
    concurrent_skip_list_set::find(entries, entry, |a, b| a.compare(b, order))
}

/// `addSchedulableEntity`.
pub fn insert(entries: &mut Vec<SchedulableEntity>, entry: SchedulableEntity, order: OrderingPolicy) {
    if let Err(place) = seek(entries.iter(), &entry, order) {
        entries.insert(place, entry);
    }
}

/// `removeSchedulableEntity`.
pub fn remove(entries: &mut Vec<SchedulableEntity>, id: EntityId, order: OrderingPolicy) -> Option<SchedulableEntity> {
    let entry = entries.iter().find(|entry| entry.id() == id)?;
    let place = seek(entries.iter(), entry, order).ok()?;
    Some(entries.remove(place))
}
