//! A cache of `queue_ordering_policy`'s order. This module models nothing in Hadoop, which sorts a parent's children
//! afresh for every container.
//!
//! A container changes the rank of only one child, so only that child is ranked again. A debug build checks the cache
//! against the rule on every use.

use super::queue_manager::QueueManager;
use super::queue_ordering_policy::QueueRank;
use crate::model::Label;
use crate::scheduler::{Cluster, QueueId};

/// One parent's children, for the nodes of one label.
#[derive(Clone, Debug, Default)]
pub struct SortedChildren {
    /// Empty until the order is needed.
    ranks: Vec<QueueRank>,
    /// The children whose use has changed since they were ranked.
    changed: Vec<QueueId>,
}

impl SortedChildren {
    pub fn get(&self, place: usize) -> QueueRank {
        self.ranks[place]
    }

    pub fn note_change(&mut self, child: QueueId) {
        if !self.ranks.is_empty() && !self.changed.contains(&child) {
            self.changed.push(child);
        }
    }

    pub fn clear(&mut self) {
        self.ranks.clear();
        self.changed.clear();
    }
}

impl QueueManager {
    /// Brings a parent's `sorted_children` for a label up to date.
    pub(super) fn update_sorted_children(&mut self, parent: QueueId, label: Label, cluster: &Cluster) {
        if self[parent].sorted_children[label].ranks.is_empty() {
            self[parent].sorted_children[label].ranks = self.sort_children(parent, label, cluster);
        }
        while let Some(id) = self[parent].sorted_children[label].changed.pop() {
            let [above, child] = self.both_mut(parent, id);
            let ranks = &mut above.sorted_children[label].ranks;
            // A queue that has been removed can still be charged for containers.
            let Some(place) = ranks.iter().position(|rank| rank.id == id) else { continue };
            let rank = ranks.remove(place).updated(child, label, cluster);
            ranks.insert(ranks.partition_point(|other| *other < rank), rank);
        }
        debug_assert!(
            self[parent].sorted_children[label].ranks.iter().cmp(&self.sort_children(parent, label, cluster)).is_eq()
        );
    }
}
