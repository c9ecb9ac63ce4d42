//! A leaf queue's applications, in the order in which they are served. Models Hadoop's ordering policies.

use std::cmp::{Ordering, Reverse};

use super::users::Users;
use crate::config::{AppOrder, LeafSettings};
use crate::model::{AppId, Millis, Resource};
use crate::scheduler::{App, Cluster};

#[derive(Clone, Debug)]
pub struct Leaf {
    pub settings: LeafSettings,
    /// Those that may get containers.
    pub active: Vec<Entry>,
    /// Those held back by the limits on masters, by priority and then age.
    pub pending: Vec<Entry>,
    pub users: Users,
    pub masters_used: Resource,
    pub masters_limit: Resource,
    /// How far the parent would have let the leaf grow when it last offered it a node.
    pub offered_limit: Resource,
    /// The same, as of when the leaf last considered an application. Headroom and the masters' limit use this one.
    pub published_limit: Resource,
}

/// An application's place in line.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub app: AppId,
    priority: i32,
    started: Millis,
    /// Memory used, and used or wanted, as of the last sorting. Quirk: a container that fulfils a reservation
    /// does not bring them up to date.
    used: i64,
    demand: i64,
    changed: bool,
}

impl Entry {
    pub fn new(app: &App) -> Self {
        Self { app: app.id, priority: app.priority, started: app.attempt.started, used: 0, demand: 0, changed: false }
    }

    fn compare(&self, other: &Self, order: AppOrder) -> Ordering {
        match order {
            AppOrder::Fifo => (Reverse(self.priority), self.app).cmp(&(Reverse(other.priority), other.app)),
            AppOrder::Fair { size_based_weight } => {
                let tie_break = |entry: &Self| (entry.started, entry.demand == 0, entry.app);
                let by_use = self.magnitude(size_based_weight).total_cmp(&other.magnitude(size_based_weight));
                by_use.then_with(|| tie_break(self).cmp(&tie_break(other)))
            }
        }
    }

    fn magnitude(&self, size_based_weight: bool) -> f64 {
        // `libm` gives the same bits on every platform, which the standard library does not promise.
        let weight = if size_based_weight { libm::log1p(self.demand as f64) / std::f64::consts::LN_2 } else { 0.0 };
        if weight == 0.0 { self.used as f64 } else { self.used as f64 / weight }
    }
}

fn insert(line: &mut Vec<Entry>, entry: Entry, order: AppOrder) {
    line.insert(line.partition_point(|other| other.compare(&entry, order).is_lt()), entry);
}

fn remove(line: &mut Vec<Entry>, app: AppId) -> Option<Entry> {
    let entry = line.remove(line.iter().position(|entry| entry.app == app)?);
    Some(Entry { changed: false, ..entry })
}

impl Leaf {
    pub fn new(settings: LeafSettings) -> Self {
        Self {
            settings,
            active: Vec::new(),
            pending: Vec::new(),
            users: Users::default(),
            masters_used: Resource::ZERO,
            masters_limit: Resource::ZERO,
            offered_limit: Resource::ZERO,
            published_limit: Resource::ZERO,
        }
    }

    pub fn add_pending(&mut self, entry: Entry) {
        insert(&mut self.pending, entry, AppOrder::Fifo);
    }

    /// Moves the pending application at `index` to the active ones.
    pub fn activate(&mut self, index: usize) {
        insert(&mut self.active, self.pending.remove(index), self.settings.order);
    }

    /// Takes an application out of line; returns whether it was active.
    pub fn remove(&mut self, app: AppId) -> bool {
        remove(&mut self.pending, app);
        remove(&mut self.active, app).is_some()
    }

    pub fn set_priority(&mut self, app: &App) {
        for (line, order) in [(&mut self.active, self.settings.order), (&mut self.pending, AppOrder::Fifo)] {
            if let Some(entry) = remove(line, app.id) {
                insert(line, Entry { priority: app.priority, ..entry }, order);
            }
        }
    }

    /// Has the application's place reconsidered at the next [`Self::sort`].
    pub fn mark_changed(&mut self, app: AppId) {
        if self.settings.order != AppOrder::Fifo
            && let Some(entry) = self.active.iter_mut().find(|entry| entry.app == app)
        {
            entry.changed = true;
        }
    }

    pub fn mark_demand_changed(&mut self, app: AppId) {
        if self.settings.order == (AppOrder::Fair { size_based_weight: true }) {
            self.mark_changed(app);
        }
    }

    pub fn sort(&mut self, cluster: &Cluster) {
        let order = self.settings.order;
        if order == AppOrder::Fifo || !self.active.iter().any(|entry| entry.changed) {
            return;
        }
        for entry in self.active.iter_mut().filter(|entry| entry.changed) {
            let attempt = &cluster.apps[&entry.app].attempt;
            let (used, demand) = (attempt.used.memory(), (attempt.used + attempt.demand.pending).memory());
            *entry = Entry { used, demand, changed: false, ..*entry };
        }
        self.active.sort_unstable_by(|a, b| a.compare(b, order));
    }
}
