//! The order in which a parent offers a node to its children. It is kept from one offer to the next, since a
//! container changes the standing of only one child.

use std::cmp::Ordering;

use super::partition::Partition;
use super::queue::Queue;
use super::tree::Tree;
use crate::model::{Label, Resource, sort};
use crate::scheduler::Cluster;
use crate::scheduler::policy::QueueId;

/// A child queue, with what decides its turn.
#[derive(Clone, Copy, Debug, Default)]
pub struct Turn {
    pub id: QueueId,
    pub used_share: f32,
    /// Its place among its siblings, the largest first.
    by_size: u32,
    /// Queues that may use the label first, and of those the ones with a guarantee. Then by priority, which so counts
    /// only between two queues on the same side of their guarantees. Then by `used_share`, and then `by_size`.
    rank: u128,
}

/// A number that sorts as `f32::total_cmp` does.
fn sortable(share: f32) -> u32 {
    if share.is_sign_negative() { !share.to_bits() } else { share.to_bits() | 1 << 31 }
}

fn larger_first(a: &Partition, b: &Partition) -> Ordering {
    if a.min_size.is_zero() && b.min_size.is_zero() {
        b.absolute_capacity.total_cmp(&a.absolute_capacity)
    } else {
        b.min_size.0.cmp(&a.min_size.0)
    }
}

impl Tree {
    /// Adds `size`, which may be negative, to what a queue and those above it use.
    #[inline]
    pub(super) fn charge(&mut self, mut id: QueueId, label: Label, size: Resource) {
        loop {
            let queue = &mut self[id];
            let part = &mut queue.parts[label];
            (part.used, part.is_touched) = (part.used + size, true);
            let Some(parent) = queue.parent else { return };
            if !std::mem::replace(&mut part.use_has_changed, true) {
                self[parent].parts[label].restless.push(id);
            }
            id = parent;
        }
    }

    /// Brings a parent's line for a label up to date.
    #[inline(never)]
    pub(super) fn line_up(&mut self, parent: QueueId, label: Label, cluster: &Cluster) {
        if self[parent].lines[label].is_empty() {
            self.line_up_anew(parent, label, cluster);
        }
        while let Some(child) = self[parent].parts[label].restless.pop() {
            let [above, queue] = self.both_mut(parent, child);
            queue.parts[label].use_has_changed = false;
            let line = above.lines[label].as_mut_slice();
            let Some(mut place) = line.iter().position(|turn| turn.id == child) else { continue };
            let turn = line[place].judged(queue, above.settings.children_by_priority, label, cluster);
            while let Some(&next) = line.get(place + 1).filter(|next| next.rank < turn.rank) {
                (line[place], place) = (next, place + 1);
            }
            while place > 0 && line[place - 1].rank > turn.rank {
                (line[place], place) = (line[place - 1], place - 1);
            }
            line[place] = turn;
        }
    }

    #[cold]
    fn line_up_anew(&mut self, parent: QueueId, label: Label, cluster: &Cluster) {
        let mut children = self[parent].children.clone();
        sort::by(&mut children, |&a, &b| larger_first(&self[a].parts[label], &self[b].parts[label]));
        children.iter().for_each(|&child| self[child].parts[label].use_has_changed = false);
        self[parent].parts[label].restless.clear();
        let turns = children.into_iter().zip(0..).map(|(id, by_size)| Turn { id, by_size, ..Turn::default() });
        let by_priority = self[parent].settings.children_by_priority;
        let mut line: Vec<_> = turns.map(|turn| turn.judged(&self[turn.id], by_priority, label, cluster)).collect();
        sort::by_key(&mut line, |turn| turn.rank);
        self[parent].lines[label] = line;
    }
}

impl Turn {
    #[inline(always)]
    fn judged(self, child: &Queue, by_priority: bool, label: Label, cluster: &Cluster) -> Self {
        let part = &child.parts[label];
        let priority = if by_priority { child.settings.priority } else { 0 };
        let used_share = part.used_share(&cluster.scale_of(label), &cluster.settings.resources.min);
        let flaws = [!child.may_use(label), part.absolute_capacity <= 0.0, used_share >= 1.0];
        let flaws = flaws.into_iter().fold(0, |all, flaw| all << 1 | u32::from(flaw));
        let fields = [flaws, i32::MAX.abs_diff(priority), sortable(used_share), self.by_size];
        Self { used_share, rank: fields.into_iter().fold(0, |rank, field| rank << 32 | u128::from(field)), ..self }
    }
}
