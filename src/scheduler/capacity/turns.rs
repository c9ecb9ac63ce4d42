//! The order in which a parent offers a node to its children. It is kept from one offer to the next, since a
//! container changes the standing of only one child.

use std::cmp::Ordering;

use super::partition::Partition;
use super::tree::Tree;
use crate::model::{Label, Resource};
use crate::scheduler::Cluster;
use crate::scheduler::policy::QueueId;

/// A child queue, with what decides its turn.
#[derive(Clone, Copy, Debug, Default)]
pub struct Turn {
    pub id: QueueId,
    /// Queues that may use the label first, and of those the ones with a guarantee. Then by priority, which so counts
    /// only between two queues on the same side of their guarantees.
    class: u64,
    pub used_share: f32,
    /// Its place among its siblings, the largest first.
    by_size: u32,
}

impl Turn {
    fn compare(&self, other: &Self) -> Ordering {
        let by_use = || self.used_share.total_cmp(&other.used_share);
        self.class.cmp(&other.class).then_with(by_use).then(self.by_size.cmp(&other.by_size))
    }
}

fn larger_first(a: &Partition, b: &Partition) -> Ordering {
    match (a.min_size, b.min_size) {
        (Resource::ZERO, Resource::ZERO) => b.absolute_capacity.total_cmp(&a.absolute_capacity),
        (a, b) => b.0.cmp(&a.0),
    }
}

impl Tree {
    /// Brings a parent's line for a label up to date.
    pub(super) fn line_up(&mut self, parent: QueueId, label: Label, cluster: &Cluster) {
        let mut line = std::mem::take(&mut self[parent].lines[label]);
        let is_new = line.is_empty();
        if is_new {
            line.extend(self[parent].children.iter().map(|&id| Turn { id, ..Turn::default() }));
            line.sort_by(|a, b| larger_first(&self[a.id].parts[label], &self[b.id].parts[label]));
            line.iter_mut().zip(0..).for_each(|(turn, place)| turn.by_size = place);
        }
        let mut has_changed = false;
        for turn in &mut line {
            if is_new || self[turn.id].parts[label].use_has_changed {
                self.judge(turn, parent, label, cluster);
                has_changed = true;
            }
        }
        if has_changed {
            line.sort_unstable_by(Turn::compare);
        }
        self[parent].lines[label] = line;
    }

    fn judge(&mut self, turn: &mut Turn, parent: QueueId, label: Label, cluster: &Cluster) {
        let (child, part) = (&self[turn.id], &self[turn.id].parts[label]);
        let priority = if self[parent].settings.children_by_priority { child.settings.priority } else { 0 };
        turn.used_share = part.used_share(&cluster.scale_of(label), cluster.min_allocation());
        let flaws = [!child.may_use(label), part.absolute_capacity <= 0.0, turn.used_share >= 1.0];
        let flaws = flaws.into_iter().fold(0, |all, flaw| all << 1 | u64::from(flaw));
        turn.class = flaws << 32 | u64::from(i32::MAX.abs_diff(priority));
        if part.use_has_changed {
            self[turn.id].parts[label].use_has_changed = false;
        }
    }
}
