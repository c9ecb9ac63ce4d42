//! A leaf's pending applications, which wait for the AM limit. Models `FifoOrderingPolicyForPendingApps`.
//!
//! The index is a shortcut of ours. Hadoop judges every pending application whenever an application arrives or leaves.
//! Applications of one user whose AMs are alike all get the same verdict, so the index lets `activate_applications`
//! judge only the first of them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::cs_queue::CsQueue;
use super::ordering_policy::{EntityId, FifoRank, SchedulableEntity, seek};
use crate::config::OrderingPolicy;
use crate::kernel::Kernel;
use crate::model::{ByLabel, Label, MAX_RESOURCE_TYPES, Resource, UserId};
use crate::scheduler::Cluster;

#[derive(Clone, Debug)]
pub struct PendingOrderingPolicy {
    /// By priority, and then by age.
    entries: VecDeque<SchedulableEntity>,
    /// `None` while `entries` is out of order, as a change of priority can leave it.
    index: Option<BTreeMap<AmKind, SameAms>>,
}

/// The partition and the size of an AM.
type AmKind = (Label, [i64; MAX_RESOURCE_TYPES]);

/// The pending applications whose AMs are of one kind.
#[derive(Clone, Debug, Default)]
struct SameAms {
    by_user: BTreeSet<(UserId, FifoRank)>,
    first_of_each_user: BTreeSet<FifoRank>,
}

impl SameAms {
    fn first_of(&self, user: UserId) -> Option<FifoRank> {
        let &(owner, rank) = self.by_user.range((user, FifoRank::FIRST)..).next()?;
        (owner == user).then_some(rank)
    }

    fn change(&mut self, user: UserId, change: impl FnOnce(&mut BTreeSet<(UserId, FifoRank)>) -> bool) {
        if let Some(first) = self.first_of(user) {
            self.first_of_each_user.remove(&first);
        }
        change(&mut self.by_user);
        self.first_of_each_user.extend(self.first_of(user));
    }
}

impl Default for PendingOrderingPolicy {
    fn default() -> Self {
        Self { entries: VecDeque::new(), index: Some(BTreeMap::new()) }
    }
}

impl PendingOrderingPolicy {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &SchedulableEntity> {
        self.entries.iter()
    }

    /// Whoever changes an entry's priority, master or label must call [`Self::reindex`] afterwards.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut SchedulableEntity> {
        self.entries.iter_mut()
    }

    pub fn reindex(&mut self) {
        let is_in_order = self.entries.iter().is_sorted_by(|a, b| a.fifo_rank() < b.fifo_rank());
        self.index = is_in_order.then(BTreeMap::new);
        for place in 0..self.entries.len() {
            self.add_to_index(self.entries[place]);
        }
    }

    pub fn insert(&mut self, entry: SchedulableEntity) {
        if let Err(place) = self.seek(&entry) {
            self.entries.insert(place, entry);
            self.add_to_index(entry);
        }
    }

    /// Returns whether the search found the attempt. In a list that is out of order, the search can miss it.
    pub fn remove(&mut self, id: EntityId) -> bool {
        let place = self.entries.iter().find(|entry| entry.id() == id).and_then(|entry| self.seek(entry).ok());
        let Some(entry) = place.and_then(|place| self.entries.remove(place)) else { return false };
        let Some(index) = &mut self.index else {
            self.reindex();
            return true;
        };
        let kind = (entry.label, entry.am_resource.0);
        let same = index.entry(kind).or_default();
        same.change(entry.user, |all| all.remove(&(entry.user, entry.fifo_rank())));
        if same.by_user.is_empty() {
            index.remove(&kind);
        }
        true
    }

    pub fn has_user(&self, user: UserId) -> bool {
        match &self.index {
            Some(index) => index.values().any(|same| same.first_of(user).is_some()),
            None => self.entries.iter().any(|entry| entry.user == user),
        }
    }

    /// The first place from `start` on that is worth judging, given that the entries before `start` were refused. This
    /// leaves out each entry that is like a refused entry, and each kind of AM for which `may_pass` is false.
    fn next_candidate(&self, start: usize, may_pass: impl Fn(Label, Resource) -> bool) -> Option<usize> {
        let from = self.entries.get(start)?.fifo_rank();
        let Some(index) = &self.index else { return Some(start) };
        let may_activate = index.iter().filter(|&(&(label, size), _)| may_pass(label, Resource(size)));
        let rank = may_activate.filter_map(|(_, same)| same.first_of_each_user.range(from..).next()).min()?;
        self.entries.binary_search_by_key(rank, SchedulableEntity::fifo_rank).ok()
    }

    fn seek(&self, entry: &SchedulableEntity) -> Result<usize, usize> {
        match self.index {
            Some(_) => self.entries.binary_search_by_key(&entry.fifo_rank(), SchedulableEntity::fifo_rank),
            None => seek(self.entries.iter(), entry, OrderingPolicy::Fifo),
        }
    }

    fn add_to_index(&mut self, entry: SchedulableEntity) {
        if let Some(index) = &mut self.index {
            let same = index.entry((entry.label, entry.am_resource.0)).or_default();
            same.change(entry.user, |all| all.insert((entry.user, entry.fifo_rank())));
        }
    }
}

impl CsQueue {
    /// The next pending application from `start` on, with its place. While the run is being recorded for a
    /// reader, none is skipped. Otherwise an application is skipped if it is sure to be refused, and refusing it would
    /// change no state.
    pub(super) fn next_pending(
        &self,
        start: usize,
        user_limits: &ByLabel<Option<Resource>>,
        cluster: &Cluster,
        kernel: &Kernel,
    ) -> Option<(usize, SchedulableEntity)> {
        let leaf = self.leaf();
        let may_pass = |label: Label, need: Resource| {
            let is_too_large_for_any_user = user_limits[label]
                .is_some_and(|limit| !leaf.has_miscounted_user && !cluster.scale.calculator.fits_in(need, limit));
            self.has_no_am(label, cluster)
                || (self.check_am_limit(need, label, cluster).is_ok() && !is_too_large_for_any_user)
        };
        let place = if kernel.is_watched() { start } else { leaf.pending.next_candidate(start, may_pass)? };
        Some((place, *leaf.pending.entries.get(place)?))
    }
}
