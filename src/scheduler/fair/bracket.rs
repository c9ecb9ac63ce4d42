//! Who comes first in each queue, kept from one offer to the next. A container changes the rank of one application
//! and of the queues above it, so only their matches are played again.

use std::fmt;

use super::Fair;
use super::order::Rank;
use super::tree::ROOT;
use crate::config::FairPolicy;
use crate::model::{AppId, Resource};
use crate::scheduler::policy::QueueId;
use crate::scheduler::{Cluster, SchedulerNode};

/// A knock-out tournament among a queue's children, or among its applications.
#[derive(Clone, Default)]
pub struct Bracket {
    /// By their place in the queue; `None` for those that want nothing.
    entrants: Vec<Option<Rank>>,
    /// The place of each match's winner. Match `n` is between the winners of `2n` and `2n + 1`, and the second half
    /// are the entrants themselves.
    winners: Vec<usize>,
    /// Whether some rank is undefined. The order can then be circular, and depend on those that want nothing.
    pub is_irregular: bool,
    /// The places of the applications that need no master, or have theirs.
    pub with_master: Vec<usize>,
    /// The least of each type that any other application asks for, for its master.
    pub least_master: Option<Resource>,
}

/// What has changed since the brackets were last played.
#[derive(Clone, Default)]
pub struct Changes {
    /// `false` if they must be drawn up anew.
    are_few: bool,
    /// Whether they were drawn up for a watcher, who is told of each refusal. Otherwise an application is left out
    /// while its queue's share has no room for its master.
    are_watched: bool,
    /// Whether nothing has changed since the last update of demand and shares, so that another would find the same.
    pub are_shared_out: bool,
    /// Each application that uses or wants something else, with its queue.
    apps: Vec<(QueueId, AppId)>,
    /// The least and the most of each type that any entrant may ask for.
    sizes: Option<(Resource, Resource)>,
}

/// These two are caches: when they were filled is no part of the state.
impl fmt::Debug for Bracket {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Bracket")
    }
}

impl fmt::Debug for Changes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Changes")
    }
}

impl Bracket {
    #[inline]
    pub fn first(&self) -> Option<&Rank> {
        self.entrants[*self.winners.get(1)?].as_ref()
    }

    pub fn entrants(&self) -> impl Iterator<Item = &Rank> {
        self.entrants.iter().flatten()
    }

    pub fn entrants_with_master(&self) -> impl Iterator<Item = &Rank> {
        self.with_master.iter().filter_map(|&place| self.entrants[place].as_ref())
    }

    fn reset(&mut self, count: usize) {
        self.entrants.clear();
        self.entrants.resize(count, None);
        self.winners.clear();
        self.winners.extend((0..count).chain(0..count));
        self.is_irregular = false;
        self.with_master.clear();
        self.least_master = None;
    }

    #[inline(always)]
    fn better(&self, one: usize, other: usize) -> usize {
        match (&self.entrants[one], &self.entrants[other]) {
            (Some(own), Some(theirs)) if theirs.compare(own).is_lt() => other,
            (Some(_), _) => one,
            (None, _) => other,
        }
    }

    fn play_all(&mut self) {
        for number in (1..self.entrants.len()).rev() {
            self.winners[number] = self.better(self.winners[2 * number], self.winners[2 * number + 1]);
        }
    }

    fn replay(&mut self, place: usize) {
        let (mut number, mut winner) = (self.entrants.len() + place, place);
        while number > 1 {
            winner = self.better(winner, self.winners[number ^ 1]);
            number /= 2;
            self.winners[number] = winner;
        }
    }
}

impl Changes {
    /// For whatever can change more than one application's use or demand.
    pub fn note_all(&mut self) {
        self.are_few = false;
        self.are_shared_out = false;
        self.apps.clear();
    }
}

impl Fair {
    pub(super) fn note_change(&mut self, queue: QueueId, app: AppId) {
        let changes = &mut self.changes;
        changes.are_shared_out = false;
        if changes.apps.len() > self.members.len() {
            changes.note_all();
        } else if changes.are_few && changes.apps.last() != Some(&(queue, app)) {
            changes.apps.push((queue, app));
        }
    }

    /// Brings every bracket up to date.
    #[inline]
    pub(super) fn play_brackets(&mut self, cluster: &Cluster, is_watched: bool) {
        if std::mem::replace(&mut self.changes.are_watched, is_watched) != is_watched {
            self.changes.note_all();
        }
        if !std::mem::replace(&mut self.changes.are_few, true) {
            self.changes.sizes = None;
            self.tree.rank_by_name();
            self.draw_up(ROOT, cluster);
        }
        while let Some((queue, app)) = self.changes.apps.pop() {
            self.replay_from(queue, app, cluster);
        }
    }

    /// Whether an offer of the node would change anything: a container, a reservation, or a count of missed offers.
    #[inline]
    pub(super) fn is_worth_offering(&self, node: &SchedulerNode) -> bool {
        let (Some(_), Some((least, most))) = (self.tree[ROOT].bracket.first(), &self.changes.sizes) else {
            return false;
        };
        let settings = &self.settings;
        least.fits_in(node.free())
            || settings.locality_thresholds.is_some()
            || !(most.fits_in(settings.reservation_threshold)
                && most.memory() < settings.reservation_threshold.memory())
    }

    fn draw_up(&mut self, id: QueueId, cluster: &Cluster) {
        let queue = &mut self.tree[id];
        let count = queue.children.len() + queue.runnable.len();
        queue.bracket.reset(count);
        for place in 0..count {
            if let Some(&child) = self.tree[id].children.get(place) {
                self.draw_up(child, cluster);
                self.tree[child].place = place;
                self.enter_queue(id, child, cluster);
            } else {
                let app = self.tree[id].runnable[place];
                self.members[&app].place = Some(place);
                if !self.awaits_master(&cluster.apps[&app]) {
                    self.tree[id].bracket.with_master.push(place);
                }
                self.enter_app(id, app, place, cluster);
            }
        }
        self.tree[id].bracket.play_all();
    }

    fn replay_from(&mut self, leaf: QueueId, app: AppId, cluster: &Cluster) {
        let place = self.members.get(&app).and_then(|member| member.place);
        if let Some(place) = place.filter(|&place| self.tree[leaf].runnable.get(place) == Some(&app)) {
            self.enter_app(leaf, app, place, cluster);
            self.tree[leaf].bracket.replay(place);
        }
        let mut child = leaf;
        // A queue that has been removed may still be charged for containers that an application kept.
        while let (Some(parent), place) = (self.tree[child].parent, self.tree[child].place)
            && self.tree[parent].children.get(place) == Some(&child)
        {
            self.enter_queue(parent, child, cluster);
            self.tree[parent].bracket.replay(place);
            child = parent;
        }
    }

    #[inline]
    fn enter_queue(&mut self, parent: QueueId, child: QueueId, cluster: &Cluster) {
        let (rank, child) = (self.rank_queue(child, self.tree[parent].policy, cluster), &self.tree[child]);
        self.enter(parent, child.place, rank, child.bracket.first().is_some());
    }

    #[inline]
    fn enter_app(&mut self, leaf: QueueId, app: AppId, place: usize, cluster: &Cluster) {
        let Some(rank) = self.rank_app(app, self.tree[leaf].policy, cluster) else {
            return self.tree[leaf].bracket.entrants[place] = None;
        };
        let mut is_left_out = false;
        if let Some(need) = self.awaited_master(&cluster.apps[&app]) {
            let queue = &mut self.tree[leaf];
            queue.bracket.least_master =
                Some(queue.bracket.least_master.map_or(need, |least| least.componentwise_min(need)));
            is_left_out = !self.changes.are_watched && queue.exceeds_master_share(need);
        }
        self.enter(leaf, place, rank, !is_left_out);
        if let Some((least, most)) = &cluster.apps[&app].attempt.scheduling_info.sizes {
            let (lower, upper) = self.changes.sizes.get_or_insert((*least, *most));
            if !(lower.equals(least) && upper.equals(most)) {
                (*lower, *upper) = (lower.componentwise_min(*least), upper.componentwise_max(*most));
            }
        }
    }

    #[inline(always)]
    fn enter(&mut self, id: QueueId, place: usize, rank: Rank, wants: bool) {
        let queue = &mut self.tree[id];
        queue.bracket.is_irregular |= queue.policy == FairPolicy::Drf && rank.is_undefined();
        queue.bracket.entrants[place] = wants.then_some(rank);
    }
}
