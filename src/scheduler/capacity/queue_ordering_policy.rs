//! The order in which a parent offers a node to its children. It is kept from one offer to the next, since a
//! container changes the standing of only one child.

use std::cmp::Ordering;

use super::cs_queue::CsQueue;
use super::queue_capacities::QueuePartition;
use super::queue_manager::QueueManager;
use crate::model::{Label, Resource};
use crate::scheduler::{Cluster, QueueId};

/// A child queue, with what decides its place in the order.
#[derive(Clone, Copy, Debug, Default)]
pub struct SortedQueue {
    pub id: QueueId,
    pub used_capacity: f32,
    /// Its place among its siblings, the largest first.
    by_size: u32,
    /// Queues that may use the label first, and of those the ones with a guarantee. Then by priority, which so counts
    /// only between two queues on the same side of their guarantees. Then by `used_capacity`, and then `by_size`.
    rank: u128,
}

/// A number that sorts as `f32::total_cmp` does.
fn sortable(share: f32) -> u32 {
    if share.is_sign_negative() { !share.to_bits() } else { share.to_bits() | 1 << 31 }
}

fn larger_first(a: &QueuePartition, b: &QueuePartition) -> Ordering {
    if a.min_size.is_zero() && b.min_size.is_zero() {
        b.absolute_capacity.total_cmp(&a.absolute_capacity)
    } else {
        b.min_size.0.cmp(&a.min_size.0)
    }
}

impl QueueManager {
    /// Adds `size`, which may be negative, to what a queue and those above it use.
    pub(super) fn inc_used_resource(&mut self, mut id: QueueId, label: Label, size: Resource) {
        loop {
            let queue = &mut self[id];
            let part = &mut queue.partitions[label];
            (part.used, part.is_touched) = (part.used + size, true);
            let Some(parent) = queue.parent else { return };
            if !std::mem::replace(&mut part.use_has_changed, true) {
                self[parent].partitions[label].changed_children.push(id);
            }
            id = parent;
        }
    }

    /// Brings a parent's line for a label up to date.
    pub(super) fn sort_children(&mut self, parent: QueueId, label: Label, cluster: &Cluster) {
        if self[parent].sorted_children[label].is_empty() {
            self.sort_all_children(parent, label, cluster);
        }
        while let Some(child) = self[parent].partitions[label].changed_children.pop() {
            let [above, queue] = self.both_mut(parent, child);
            queue.partitions[label].use_has_changed = false;
            let order = above.sorted_children[label].as_mut_slice();
            let Some(mut place) = order.iter().position(|sorted| sorted.id == child) else { continue };
            let sorted = order[place].ranked(queue, above.settings.children_by_priority, label, cluster);
            while let Some(&next) = order.get(place + 1).filter(|next| next.rank < sorted.rank) {
                (order[place], place) = (next, place + 1);
            }
            while place > 0 && order[place - 1].rank > sorted.rank {
                (order[place], place) = (order[place - 1], place - 1);
            }
            order[place] = sorted;
        }
    }

    fn sort_all_children(&mut self, parent: QueueId, label: Label, cluster: &Cluster) {
        let mut children = self[parent].children.clone();
        children.sort_by(|&a, &b| larger_first(&self[a].partitions[label], &self[b].partitions[label]));
        children.iter().for_each(|&child| self[child].partitions[label].use_has_changed = false);
        self[parent].partitions[label].changed_children.clear();
        let unranked =
            children.into_iter().zip(0..).map(|(id, by_size)| SortedQueue { id, by_size, ..SortedQueue::default() });
        let by_priority = self[parent].settings.children_by_priority;
        let mut order: Vec<_> =
            unranked.map(|sorted| sorted.ranked(&self[sorted.id], by_priority, label, cluster)).collect();
        order.sort_by_key(|sorted| sorted.rank);
        self[parent].sorted_children[label] = order;
    }
}

impl SortedQueue {
    fn ranked(self, child: &CsQueue, by_priority: bool, label: Label, cluster: &Cluster) -> Self {
        let part = &child.partitions[label];
        let priority = if by_priority { child.settings.priority } else { 0 };
        let used_capacity = part.used_capacity(&cluster.scale_of(label), &cluster.settings.resources.min);
        let flaws = [!child.accessible_to_partition(label), part.absolute_capacity <= 0.0, used_capacity >= 1.0];
        let flaws = flaws.into_iter().fold(0, |all, flaw| all << 1 | u32::from(flaw));
        let fields = [flaws, i32::MAX.abs_diff(priority), sortable(used_capacity), self.by_size];
        Self { used_capacity, rank: fields.into_iter().fold(0, |rank, field| rank << 32 | u128::from(field)), ..self }
    }
}
