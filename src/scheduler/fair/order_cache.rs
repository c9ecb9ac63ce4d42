//! Who comes first in each queue, kept from one offer to the next. A container changes the rank of one application
//! and of the queues above it, so only their comparisons are made again.

use std::fmt;

use super::FairScheduler;
use super::policies::Rank;
use super::queue_manager::ROOT;
use crate::config::FairPolicy;
use crate::model::{AppId, Resource};
use crate::scheduler::{Cluster, QueueId, SchedulerNode};

/// A tree of pairwise comparisons among a queue's children, or among its applications.
#[derive(Clone, Default)]
pub struct OrderCache {
    /// By their place in the queue; `None` for those that want nothing.
    ranks: Vec<Option<Rank>>,
    /// The place of the first in each comparison. Comparison `n` is between the firsts of `2n` and `2n + 1`, and the
    /// second half are the `ranks` themselves.
    firsts: Vec<usize>,
    /// Whether some rank is undefined. The order can then be circular, and depend on those that want nothing.
    pub has_undefined_rank: bool,
    /// The places of the applications that need no master, or have theirs.
    pub with_am: Vec<usize>,
    /// The least of each type that any other application asks for, for its master.
    pub least_am: Option<Resource>,
}

/// What has changed since the order caches were last updated.
#[derive(Clone, Default)]
pub struct OrderChanges {
    /// `false` if they must be built anew.
    are_few: bool,
    /// Whether they were built for a watcher, who is told of each refusal. Otherwise an application is left out
    /// while its queue's share has no room for its master.
    are_watched: bool,
    /// Whether nothing has changed since the last update of demand and shares, so that another would find the same.
    pub are_shares_current: bool,
    /// Each application that uses or wants something else, with its queue.
    apps: Vec<(QueueId, AppId)>,
    /// The least and the most of each type that any ranked application may ask for.
    sizes: Option<(Resource, Resource)>,
}

/// These two are caches: when they were filled is no part of the state.
impl fmt::Debug for OrderCache {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Bracket")
    }
}

impl fmt::Debug for OrderChanges {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Changes")
    }
}

impl OrderCache {
    pub fn first(&self) -> Option<&Rank> {
        self.ranks[*self.firsts.get(1)?].as_ref()
    }

    pub fn ranks(&self) -> impl Iterator<Item = &Rank> {
        self.ranks.iter().flatten()
    }

    pub fn ranks_with_am(&self) -> impl Iterator<Item = &Rank> {
        self.with_am.iter().filter_map(|&place| self.ranks[place].as_ref())
    }

    fn reset(&mut self, count: usize) {
        self.ranks.clear();
        self.ranks.resize(count, None);
        self.firsts.clear();
        self.firsts.extend((0..count).chain(0..count));
        self.has_undefined_rank = false;
        self.with_am.clear();
        self.least_am = None;
    }

    fn earlier(&self, one: usize, other: usize) -> usize {
        match (&self.ranks[one], &self.ranks[other]) {
            (Some(own), Some(theirs)) if theirs.compare(own).is_lt() => other,
            (Some(_), _) => one,
            (None, _) => other,
        }
    }

    fn rebuild(&mut self) {
        for number in (1..self.ranks.len()).rev() {
            self.firsts[number] = self.earlier(self.firsts[2 * number], self.firsts[2 * number + 1]);
        }
    }

    fn update(&mut self, place: usize) {
        let (mut number, mut first) = (self.ranks.len() + place, place);
        while number > 1 {
            first = self.earlier(first, self.firsts[number ^ 1]);
            number /= 2;
            self.firsts[number] = first;
        }
    }
}

impl OrderChanges {
    /// For whatever can change more than one application's use or demand.
    pub fn note_all(&mut self) {
        self.are_few = false;
        self.are_shares_current = false;
        self.apps.clear();
    }
}

impl FairScheduler {
    pub fn note_change(&mut self, queue: QueueId, app: AppId) {
        let changes = &mut self.changes;
        changes.are_shares_current = false;
        if changes.apps.len() > self.attempts.len() {
            changes.note_all();
        } else if changes.are_few && changes.apps.last() != Some(&(queue, app)) {
            changes.apps.push((queue, app));
        }
    }

    /// Brings every order cache up to date.
    pub(super) fn update_order_caches(&mut self, cluster: &Cluster, is_watched: bool) {
        if std::mem::replace(&mut self.changes.are_watched, is_watched) != is_watched {
            self.changes.note_all();
        }
        if !std::mem::replace(&mut self.changes.are_few, true) {
            self.changes.sizes = None;
            self.queues.rank_by_name();
            self.rebuild_order_cache(ROOT, cluster);
        }
        while let Some((queue, app)) = self.changes.apps.pop() {
            self.update_order_from(queue, app, cluster);
        }
    }

    /// Whether an offer of the node would change anything: a container, a reservation, or a count of missed offers.
    pub(super) fn is_worth_offering(&self, node: &SchedulerNode) -> bool {
        let (Some(_), Some((least, most))) = (self.queues[ROOT].order.first(), &self.changes.sizes) else {
            return false;
        };
        let settings = &self.settings;
        least.fits_in(node.free())
            || settings.locality_thresholds.is_some()
            || !(most.fits_in(settings.reservation_threshold)
                && most.memory() < settings.reservation_threshold.memory())
    }

    fn rebuild_order_cache(&mut self, id: QueueId, cluster: &Cluster) {
        let queue = &mut self.queues[id];
        let count = queue.children.len() + queue.runnable_apps.len();
        queue.order.reset(count);
        for place in 0..count {
            if let Some(&child) = self.queues[id].children.get(place) {
                self.rebuild_order_cache(child, cluster);
                self.queues[child].place = place;
                self.cache_queue_rank(id, child, cluster);
            } else {
                let app = self.queues[id].runnable_apps[place];
                self.attempts[&app].place = Some(place);
                if !self.is_waiting_for_am_container(&cluster.apps[&app]) {
                    self.queues[id].order.with_am.push(place);
                }
                self.cache_app_rank(id, app, place, cluster);
            }
        }
        self.queues[id].order.rebuild();
    }

    fn update_order_from(&mut self, leaf: QueueId, app: AppId, cluster: &Cluster) {
        let place = self.attempts.get(&app).and_then(|fs_attempt| fs_attempt.place);
        if let Some(place) = place.filter(|&place| self.queues[leaf].runnable_apps.get(place) == Some(&app)) {
            self.cache_app_rank(leaf, app, place, cluster);
            self.queues[leaf].order.update(place);
        }
        let mut child = leaf;
        // A queue that has been removed may still be charged for containers that an application kept.
        while let (Some(parent), place) = (self.queues[child].parent, self.queues[child].place)
            && self.queues[parent].children.get(place) == Some(&child)
        {
            self.cache_queue_rank(parent, child, cluster);
            self.queues[parent].order.update(place);
            child = parent;
        }
    }

    fn cache_queue_rank(&mut self, parent: QueueId, child: QueueId, cluster: &Cluster) {
        let (rank, child) = (self.rank_queue(child, self.queues[parent].policy, cluster), &self.queues[child]);
        self.cache_rank(parent, child.place, rank, child.order.first().is_some());
    }

    fn cache_app_rank(&mut self, leaf: QueueId, app: AppId, place: usize, cluster: &Cluster) {
        let Some(rank) = self.rank_app(app, self.queues[leaf].policy, cluster) else {
            return self.queues[leaf].order.ranks[place] = None;
        };
        let mut is_left_out = false;
        if let Some(need) = self.pending_am_resource(&cluster.apps[&app]) {
            let queue = &mut self.queues[leaf];
            queue.order.least_am = Some(queue.order.least_am.map_or(need, |least| least.componentwise_min(need)));
            is_left_out = !self.changes.are_watched && queue.exceeds_max_am_share(need);
        }
        self.cache_rank(leaf, place, rank, !is_left_out);
        if let Some((least, most)) = &cluster.apps[&app].attempt.scheduling_info.sizes {
            let (lower, upper) = self.changes.sizes.get_or_insert((*least, *most));
            if !(lower.equals(least) && upper.equals(most)) {
                (*lower, *upper) = (lower.componentwise_min(*least), upper.componentwise_max(*most));
            }
        }
    }

    fn cache_rank(&mut self, id: QueueId, place: usize, rank: Rank, asks: bool) {
        let queue = &mut self.queues[id];
        queue.order.has_undefined_rank |= queue.policy == FairPolicy::Drf && rank.is_undefined();
        queue.order.ranks[place] = asks.then_some(rank);
    }
}
