//! A cache of the order in `policies`, and the shortcuts that the cache allows. This module models nothing in Hadoop,
//! which sorts each queue afresh for every container.
//!
//! A container changes the rank of one application and of the queues above it, so only their comparisons are made
//! again. A debug build checks the cache against the rule whenever the cache chooses for a watched run.

use std::fmt;

use super::FairScheduler;
use super::fs_app_attempt::Assignment;
use super::policies::{self, Rank};
use super::queue_manager::ROOT;
use crate::config::FairPolicy;
use crate::kernel::Kernel;
use crate::model::{AppId, NodeId, Resource};
use crate::scheduler::app_scheduling_info::SizeRange;
use crate::scheduler::{Cluster, QueueId, SchedulerApplication, SchedulerNode};

/// A tournament: a tree of pairwise comparisons among a queue's children, or among its applications.
#[derive(Clone, Default)]
pub struct OrderCache {
    /// By their place in the queue; `None` for a schedulable that wants nothing.
    ranks: Vec<Option<Rank>>,
    /// The place of the winner of each comparison. Comparison `n` is between the winners of `2n` and `2n + 1`. The
    /// second half of the list stands for the `ranks` themselves.
    firsts: Vec<usize>,
    /// Whether some rank is undefined. The order can then be circular, and depend on schedulables that want nothing.
    has_undefined_rank: bool,
    /// The places of the applications that need no AM, or have theirs.
    pub with_am: Vec<usize>,
    /// The least of each type that any other application asks for, for its AM.
    least_am: Option<Resource>,
}

/// What has changed since the order caches were last updated.
#[derive(Clone, Default)]
pub struct OrderChanges {
    /// `false` if the caches must be built anew.
    are_few: bool,
    /// Whether the caches were built for a watcher, who is told of each refusal. Otherwise an application is left out
    /// while `maxAMShare` has no room for its AM.
    are_watched: bool,
    /// Whether another update would find the same demands as the last.
    pub are_demands_current: bool,
    /// The same for the shares, which do not depend on what applications use or want, except through their weights.
    pub are_shares_current: bool,
    /// Each application that uses or wants something else, with its queue.
    apps: Vec<(QueueId, AppId)>,
    /// The least and the most of each type that any ranked application may ask for.
    sizes: Option<SizeRange>,
}

/// When a cache was filled is no part of the state, and tests compare states by their debug text.
impl fmt::Debug for OrderCache {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("OrderCache")
    }
}

impl fmt::Debug for OrderChanges {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("OrderChanges")
    }
}

impl OrderCache {
    fn first(&self) -> Option<&Rank> {
        self.ranks[*self.firsts.get(1)?].as_ref()
    }

    fn ranks(&self) -> impl Iterator<Item = &Rank> {
        self.ranks.iter().flatten()
    }

    fn ranks_with_am(&self) -> impl Iterator<Item = &Rank> {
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
        let mut number = self.ranks.len() + place;
        let mut first = place;
        while number > 1 {
            first = self.earlier(first, self.firsts[number ^ 1]);
            number /= 2;
            self.firsts[number] = first;
        }
    }
}

impl OrderChanges {
    /// Whether the caches are as an unwatched offer needs them.
    fn are_none(&self) -> bool {
        self.are_few && !self.are_watched && self.apps.is_empty()
    }

    /// To be called for whatever can change more than one application's use or demand.
    pub fn note_all(&mut self) {
        self.note_reordered();
        self.note_new_claim();
    }

    /// To be called when there is one more claim to a share.
    pub fn note_new_claim(&mut self) {
        self.are_demands_current = false;
        self.are_shares_current = false;
    }

    /// To be called when any rank may have changed.
    pub fn note_reordered(&mut self) {
        self.are_few = false;
        self.apps.clear();
    }
}

impl FairScheduler {
    /// To be called when one application's use or asks have changed.
    pub fn note_change(&mut self, queue: QueueId, app: AppId) {
        let changes = &mut self.changes;
        changes.are_demands_current = false;
        if changes.apps.len() > self.attempts.len() {
            changes.note_reordered();
        } else if changes.are_few && changes.apps.last() != Some(&(queue, app)) {
            changes.apps.push((queue, app));
        }
    }

    /// Brings every order cache up to date.
    pub(super) fn update_order_caches(&mut self, cluster: &Cluster, is_watched: bool) {
        if self.changes.are_watched != is_watched {
            self.changes.are_watched = is_watched;
            self.changes.note_all();
        }
        if !self.changes.are_few {
            self.changes.are_few = true;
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
        let (Some(_), Some(SizeRange { least, most })) = (self.queues[ROOT].order.first(), &self.changes.sizes) else {
            return false;
        };
        let settings = &self.settings;
        least.fits_in(node.free())
            || settings.locality_delay.is_some()
            || !(most.fits_in(settings.reservation_threshold)
                && most.memory() < settings.reservation_threshold.memory())
    }

    /// For `sim::idle`: whether no offer of a node would change anything, not even the caches.
    pub fn has_no_use_for_any_node(&self) -> bool {
        self.changes.are_none() && !self.marked.keeps_any_room() && self.queues[ROOT].order.first().is_none()
    }

    pub fn has_no_use_for(&self, node: &SchedulerNode) -> bool {
        self.changes.are_none() && !self.marked.keeps_room_on(node.id) && !self.is_worth_offering(node)
    }

    /// A watcher is also told of the queues that want nothing, which a parent's cache leaves out.
    pub(super) fn has_usable_order_cache(&self, id: QueueId, kernel: &Kernel) -> bool {
        let queue = &self.queues[id];
        !queue.order.has_undefined_rank && (queue.is_leaf || !kernel.is_watched())
    }

    /// [`Self::assign_in_order`], without sorting unless the first schedulable declines the node.
    pub(super) fn assign_in_cached_order(
        &mut self,
        id: QueueId,
        node: NodeId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Assignment {
        let first = self.queues[id].order.first().map(|rank| rank.id);
        debug_assert!(
            !kernel.is_watched() || first == self.sort_schedulables(id, cluster, |_| true).first().map(|rank| rank.id)
        );
        let Some(first) = first else { return Assignment::Nothing };
        let assignment = self.assign_to_schedulable(first, node, cluster, kernel);
        if assignment != Assignment::Nothing {
            return assignment;
        }
        // If `maxAMShare` refuses the smallest AM then it refuses all, and only a watcher needs to hear of each.
        let order = &self.queues[id].order;
        let refuses_all_ams = !kernel.is_watched()
            && order.least_am.is_some_and(|least| self.can_run_app_am(id, least, cluster).is_err());
        let mut others: Vec<_> =
            if refuses_all_ams { order.ranks_with_am().copied().collect() } else { order.ranks().copied().collect() };
        others.retain(|rank| rank.id != first);
        policies::sort(&mut others);
        self.assign_in_order(id, &others, node, cluster, kernel)
    }

    /// `maxAMShare` has refused the application's AM. If that is going to last, the next offer leaves the application
    /// out.
    pub(super) fn note_am_refused(&mut self, app: &SchedulerApplication, kernel: &Kernel) {
        let lasts = self.pending_am_resource(app).is_some_and(|need| self.queues[app.queue].exceeds_max_am_share(need));
        if lasts && !kernel.is_watched() {
            self.note_change(app.queue, app.id);
        }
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
        let rank = self.rank_queue(child, self.queues[parent].policy, cluster);
        let child = &self.queues[child];
        self.cache_rank(parent, child.place, rank, child.order.first().is_some());
    }

    fn cache_app_rank(&mut self, leaf: QueueId, app: AppId, place: usize, cluster: &Cluster) {
        let Some(rank) = self.rank_app(app, self.queues[leaf].policy, cluster) else {
            self.queues[leaf].order.ranks[place] = None;
            return;
        };
        let mut is_left_out = false;
        if let Some(need) = self.pending_am_resource(&cluster.apps[&app]) {
            let queue = &mut self.queues[leaf];
            queue.order.least_am = Some(queue.order.least_am.map_or(need, |least| least.componentwise_min(need)));
            is_left_out = !self.changes.are_watched && queue.exceeds_max_am_share(need);
        }
        self.cache_rank(leaf, place, rank, !is_left_out);
        if let Some(own) = cluster.apps[&app].attempt.scheduling_info.sizes {
            self.changes.sizes = Some(self.changes.sizes.map_or(own, |all| all.including(own)));
        }
    }

    fn cache_rank(&mut self, id: QueueId, place: usize, rank: Rank, asks: bool) {
        let queue = &mut self.queues[id];
        queue.order.has_undefined_rank |= queue.policy == FairPolicy::Drf && rank.is_undefined();
        queue.order.ranks[place] = asks.then_some(rank);
    }
}
