//! The order in which a parent offers a node to its children: the child that uses the least of its guarantee comes
//! first. Models `PriorityUtilizationQueueOrderingPolicy`.
//!
//! Transcripts: `tests/transcripts/capacity/queue_ordering.txt` and `queue_priority.txt`.

use std::cmp::{Ordering, Reverse};

use super::cs_queue::CsQueue;
use super::queue_capacities::QueuePartition;
use super::queue_manager::QueueManager;
use crate::config::Change;
use crate::model::Label;
use crate::scheduler::{Cluster, QueueId};

/// A child's place in the order, as `PriorityQueueComparator` has it. The lower rank comes first, field by field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct QueueRank {
    lacks_access_to_label: bool,
    lacks_guarantee: bool,
    /// This field comes before the priority, so priorities count only between two queues that are both below their
    /// guarantees, or both not.
    has_reached_guarantee: bool,
    /// Zero unless the parent's `ordering-policy` is `priority-utilization`.
    priority: Reverse<i32>,
    used_capacity: UsedCapacity,
    /// The child's place among its siblings by guarantee, the largest first.
    by_size: usize,
    pub id: QueueId,
}

/// A fraction that is ordered as by Java's `Float.compare`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct UsedCapacity(f32);

impl Eq for UsedCapacity {}

impl Ord for UsedCapacity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for UsedCapacity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl QueueRank {
    pub fn used_capacity(&self) -> f32 {
        self.used_capacity.0
    }

    /// The rank of the same queue, after its use has changed.
    pub fn updated(self, queue: &CsQueue, label: Label, cluster: &Cluster) -> Self {
        let used_capacity = queue.partitions[label].used_capacity(&cluster.scale_of(label), cluster.min_allocation());
        Self { has_reached_guarantee: used_capacity >= 1.0, used_capacity: UsedCapacity(used_capacity), ..self }
    }
}

impl QueueManager {
    /// `sortAndGetChildrenAllocationIterator`: the parent's children, in the order in which they are offered a node
    /// with this label.
    pub(super) fn sort_children(&self, parent: QueueId, label: Label, cluster: &Cluster) -> Vec<QueueRank> {
        let respects_priority = self[parent].settings.children_by_priority;
        let rank = |(by_size, id): (usize, QueueId)| {
            let child = &self[id];
            let part = &child.partitions[label];
            let used_capacity = part.used_capacity(&cluster.scale_of(label), cluster.min_allocation());
            QueueRank {
                lacks_access_to_label: !child.accessible_to_partition(label),
                lacks_guarantee: part.absolute_capacity <= 0.0,
                has_reached_guarantee: used_capacity >= 1.0,
                priority: Reverse(if respects_priority { child.settings.priority } else { 0 }),
                used_capacity: UsedCapacity(used_capacity),
                by_size,
                id,
            }
        };
        let mut children = self[parent].children.clone();
        // Before 3.5 this is no total order, which the standard library's sort may refuse.
        stable_sort(&mut children, |&a, &b| {
            larger_first(&self[a].partitions[label], &self[b].partitions[label], cluster)
        });
        let mut ranks: Vec<_> = children.into_iter().enumerate().map(rank).collect();
        ranks.sort();
        ranks
    }
}

/// Compares guarantees: as absolute resources if either queue has them, and otherwise as fractions.
fn larger_first(a: &QueuePartition, b: &QueuePartition, cluster: &Cluster) -> Ordering {
    let needed = if cluster.has(Change::OneAbsoluteGuaranteeOrders) { 1 } else { 2 };
    if [a, b].iter().filter(|queue| !queue.min_size.is_zero()).count() < needed {
        b.absolute_capacity.total_cmp(&a.absolute_capacity)
    } else {
        b.min_size.0.cmp(&a.min_size.0)
    }
}

/// A binary insertion sort, as Java's is for short lists.
fn stable_sort<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    for next in 1..items.len() {
        let place = items[..next].partition_point(|earlier| compare(earlier, &items[next]).is_le());
        items[place..=next].rotate_right(1);
    }
}
