//! The users of a leaf queue: what each uses, and which are active. Models `UsersManager`, apart from the limit on each
//! user, which is in `user_limit`.
//!
//! A user is _active_ while one of the user's applications wants containers.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::user_limit::UserLimitCache;
use crate::model::{AppId, ByLabel, Label, Resource, Text, UserId};
use crate::scheduler::Cluster;

#[derive(Clone, Debug, Default)]
pub struct UsersManager {
    users: FxHashMap<UserId, User>,
    /// The order in which Hadoop adds up the users' shares, which shows in the rounding.
    by_name: BTreeMap<Text, UserId>,
    /// `usersApplications`: each user's applications that want containers.
    users_applications: BTreeMap<UserId, BTreeSet<AppId>>,
    /// `activeUsersSet`: the users among whom the queue is divided.
    active_users: Vec<UserId>,
    pub totals: ByLabel<Totals>,
    /// How many users have only pending applications.
    users_with_only_pending_apps: usize,
    /// `activeUsersWithOnlyPendingApps`: the same count, as of when a user limit was last computed.
    active_users_with_only_pending_apps: usize,
    pub cache: UserLimitCache,
    /// How many records were ever made. Each record has its own number.
    pub records_made: u32,
    /// What removed records still showed as used. Quirk: `CapacityHeadroomProvider` keeps the `User` that it was made
    /// with, and goes on subtracting that record's use.
    dropped: Vec<(UserRef, ByLabel<Usage>)>,
}

/// All users' figures in one partition.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    /// `totalResUsageForActiveUsers`.
    pub used_by_active: Resource,
    /// `qUsageRatios`: the sum of every user's share of the partition.
    pub usage_ratio: f32,
}

/// `UsersManager.User`: the leaf's record of one user.
#[derive(Clone, Debug)]
pub struct User {
    reference: UserRef,
    name: Text,
    pub weight: f32,
    pub usage: ByLabel<Usage>,
    pub pending_apps: i32,
    pub active_apps: i32,
}

impl User {
    fn has_only_pending(&self) -> bool {
        self.pending_apps > 0 && self.active_apps <= 0
    }
}

/// A user's figures in one partition.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub used: Resource,
    usage_ratio: f32,
    pub am_used: Resource,
}

/// Names one record of a user. A user who leaves the leaf and comes back gets a new record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UserRef {
    pub id: UserId,
    record: u32,
}

impl UsersManager {
    pub fn get(&self, id: UserId) -> Option<&User> {
        self.users.get(&id)
    }

    /// Changes a user's record, if the user has a record.
    pub fn update(&mut self, id: UserId, change: impl FnOnce(&mut User)) {
        let Some(user) = self.users.get_mut(&id) else { return };
        self.users_with_only_pending_apps -= usize::from(user.has_only_pending());
        change(user);
        self.users_with_only_pending_apps += usize::from(user.has_only_pending());
    }

    pub fn reference(&self, id: UserId) -> Option<UserRef> {
        self.get(id).map(|user| user.reference)
    }

    pub fn used_by(&self, id: UserId, label: Label) -> Resource {
        self.get(id).map_or(Resource::ZERO, |user| user.usage[label].used)
    }

    /// What a record shows as used, even if the record has been removed.
    pub fn used_through(&self, reference: UserRef, label: Label) -> Resource {
        let current = self.get(reference.id).map(|user| (user.reference, &user.usage));
        let mut records = current.into_iter().chain(self.dropped.iter().map(|(record, usage)| (*record, usage)));
        records.find(|(record, _)| *record == reference).map_or(Resource::ZERO, |(_, usage)| usage[label].used)
    }

    /// Forgets the removed records that no headroom refers to any more.
    pub fn keep_dropped(&mut self, is_referred_to: impl Fn(UserRef) -> bool) {
        self.dropped.retain(|&(record, _)| is_referred_to(record));
    }

    pub fn apps_of(&self, id: UserId) -> i32 {
        self.get(id).map_or(0, |user| user.pending_apps + user.active_apps)
    }

    /// `getNumActiveUsers`: how many users share the AM limit.
    pub fn num_active_users(&self) -> usize {
        self.users_applications.len() + self.active_users_with_only_pending_apps
    }

    pub fn add(&mut self, id: UserId, name: Text, weight: f32) {
        self.records_made += 1;
        let reference = UserRef { id, record: self.records_made };
        self.by_name.insert(name.clone(), id);
        let user = User { reference, name, weight, usage: ByLabel::default(), pending_apps: 0, active_apps: 0 };
        self.users.insert(id, user);
    }

    /// Quirk: `removeUser` forgets the containers that the user keeps for a next attempt, but leaves them in the
    /// totals.
    pub fn remove(&mut self, id: UserId) {
        self.active_users.retain(|&user| user != id);
        let Some(user) = self.users.remove(&id) else { return };
        self.by_name.remove(&user.name);
        self.users_with_only_pending_apps -= usize::from(user.has_only_pending());
        if user.usage.iter().any(|(_, usage)| usage.used != Resource::ZERO) {
            self.dropped.push((user.reference, user.usage));
        }
    }

    pub fn has_active_applications(&self, id: UserId) -> bool {
        self.users_applications.contains_key(&id)
    }

    /// `activateApplication`: the application wants containers, so its user is active.
    pub fn activate_application(&mut self, id: UserId, app: AppId) {
        if !self.has_active_applications(id) {
            self.user_limit_needs_recompute();
            if !self.active_users.contains(&id) {
                self.active_users.push(id);
                self.count_as_active(id, 1);
            }
        }
        self.users_applications.entry(id).or_default().insert(app);
    }

    /// `deactivateApplication`: the user stays active while any other application of the user wants containers.
    pub fn deactivate_application(&mut self, id: UserId, app: AppId) {
        let Some(apps) = self.users_applications.get_mut(&id) else { return };
        apps.remove(&app);
        if apps.is_empty() {
            self.users_applications.remove(&id);
            self.user_limit_needs_recompute();
            if let Some(index) = self.active_users.iter().position(|&user| user == id) {
                self.active_users.remove(index);
                self.count_as_active(id, -1);
            }
        }
    }

    fn count_as_active(&mut self, id: UserId, sign: i32) {
        let user = self.users.get(&id);
        for (label, usage) in user.into_iter().flat_map(|user| user.usage.iter()) {
            self.totals[label].used_by_active += usage.used.times(sign);
        }
    }

    /// `updateUserResourceUsage`: adds `size`, which may be negative, to what the user uses.
    pub fn update_user_resource_usage(&mut self, id: UserId, label: Label, size: Resource, cluster: &Cluster) {
        self.user_limit_needs_recompute();
        if self.active_users.contains(&id) {
            self.totals[label].used_by_active += size;
        }
        let Some(user) = self.users.get_mut(&id) else { return };
        let usage = &mut user.usage[label];
        usage.used += size;
        let share = cluster.scale.calculator.ratio(usage.used, cluster.labels[label].size);
        self.totals[label].usage_ratio += share - usage.usage_ratio;
        usage.usage_ratio = share;
    }

    /// `AbstractLeafQueue.recalculateQueueUsageRatio`: works out the users' shares afresh, after the cluster has
    /// changed.
    pub fn update_usage_ratio(&mut self, cluster: &Cluster) {
        for (label, totals) in self.totals.iter_mut() {
            totals.usage_ratio = 0.0;
            for id in self.by_name.values() {
                let usage = &mut self.users.get_mut(id).expect("each name has its record").usage[label];
                usage.usage_ratio = cluster.scale.calculator.ratio(usage.used, cluster.labels[label].size);
                totals.usage_ratio += usage.usage_ratio;
            }
        }
    }

    pub fn update_user_weights(&mut self, weights: &BTreeMap<String, f32>) {
        for user in self.users.values_mut() {
            user.weight = weights.get(&*user.name).copied().unwrap_or(1.0);
        }
        self.user_limit_needs_recompute();
    }

    /// `userLimitNeedsRecompute`.
    pub fn user_limit_needs_recompute(&mut self) {
        self.cache.clear();
    }

    /// `computeNumActiveUsersWithOnlyPendingApps`, which Hadoop calls whenever it computes a user limit.
    pub fn compute_num_active_users_with_only_pending_apps(&mut self) {
        self.active_users_with_only_pending_apps = self.users_with_only_pending_apps;
    }

    /// `sumActiveUsersTimesWeights`.
    pub fn active_users_times_weights(&self) -> f32 {
        self.active_users.iter().filter_map(|&id| self.get(id)).fold(0.0, |sum, user| sum + user.weight)
    }

    /// `sumAllUsersTimesWeights`.
    pub fn all_users_times_weights(&self) -> f32 {
        self.by_name.values().fold(0.0, |sum, id| sum + self.users[id].weight)
    }
}
