//! The users of a leaf queue, and the limit on each. Models `UsersManager`.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::queue_capacities::SchedulingMode;
use crate::config::LeafSettings;
use crate::model::{AppId, ByLabel, Label, Limit, Resource, ResourceCalculator, Scale, Text, UserId, UserLimit};
use crate::scheduler::Cluster;

#[derive(Clone, Debug, Default)]
pub struct UsersManager {
    users: FxHashMap<UserId, User>,
    /// The order in which Hadoop adds up their shares, which shows in the rounding.
    by_name: BTreeMap<Text, UserId>,
    /// The applications that want containers.
    users_applications: BTreeMap<UserId, BTreeSet<AppId>>,
    /// The users among whom the queue is divided.
    active_users: Vec<UserId>,
    totals: ByLabel<Totals>,
    /// Users with pending applications only, as of when a limit was last worked out.
    active_users_with_only_pending_apps: usize,
    /// The same as of now.
    users_with_only_pending_apps: usize,
    /// Users found over a limit since it was last forgotten, each with the reservations that did not make up for it.
    user_limit_cache: Vec<(UserId, SchedulingMode, Resource, Limit)>,
    /// Whether any of the totals has a limit to forget.
    has_limits: bool,
    pub records_made: u32,
    /// What dropped records still showed as used. Quirk: a headroom that refers to one goes on subtracting that.
    dropped: Vec<(UserRef, ByLabel<Usage>)>,
}

/// All users' figures in one partition.
#[derive(Clone, Debug, Default)]
struct Totals {
    used_by_active: Resource,
    /// The sum of everybody's share of the partition.
    usage_ratio: f32,
    /// The limit for weight 1, on requests for this partition, on those that borrow it, and among all users. Each is
    /// kept until use or activity changes, as in Hadoop, where that is observable.
    limits: [Option<UserLimit>; 3],
}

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

/// One record of a user. A user who leaves and comes back gets a new one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UserRef {
    pub id: UserId,
    record: u32,
}

/// What the limit needs to know of the queue.
pub struct QueueLimits<'a> {
    pub guaranteed: &'a Resource,
    pub max: &'a Resource,
    pub settings: &'a LeafSettings,
    pub user_set: UserSet,
}

/// The users between whom a limit divides the queue.
#[derive(Clone, Copy, PartialEq)]
pub enum UserSet {
    Active,
    /// Preemption within a queue counts those too who want no more.
    All,
}

impl UsersManager {
    pub fn get(&self, id: UserId) -> Option<&User> {
        self.users.get(&id)
    }

    /// Changes a user's record, if there is one.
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

    pub fn used_through(&self, reference: UserRef, label: Label) -> Resource {
        let current = self.get(reference.id).map(|user| (user.reference, &user.usage));
        let mut records = current.into_iter().chain(self.dropped.iter().map(|(record, usage)| (*record, usage)));
        records.find(|(record, _)| *record == reference).map_or(Resource::ZERO, |(_, usage)| usage[label].used)
    }

    pub fn keep_dropped(&mut self, is_referred_to: impl Fn(UserRef) -> bool) {
        self.dropped.retain(|&(record, _)| is_referred_to(record));
    }

    pub fn apps_of(&self, id: UserId) -> i32 {
        self.get(id).map_or(0, |user| user.pending_apps + user.active_apps)
    }

    /// How many users share the limit on masters.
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

    /// Quirk: containers that the user keeps for a next attempt are forgotten with the record, but not by the totals.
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

    pub fn update_user_resource_usage(&mut self, id: UserId, label: Label, size: Resource, cluster: &Cluster) {
        self.user_limit_needs_recompute();
        if self.active_users.contains(&id) {
            self.totals[label].used_by_active += size;
        }
        let Some(user) = self.users.get_mut(&id) else { return };
        let usage = &mut user.usage[label];
        usage.used += size;
        let share = cluster.scale.calculator.ratio(usage.used, cluster.labels[label].size);
        self.totals[label].usage_ratio += share - std::mem::replace(&mut usage.usage_ratio, share);
    }

    /// Works out the shares afresh, after the cluster changed.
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
        self.users.values_mut().for_each(|user| user.weight = weights.get(&*user.name).copied().unwrap_or(1.0));
        self.user_limit_needs_recompute();
    }

    pub fn user_limit_needs_recompute(&mut self) {
        if std::mem::take(&mut self.has_limits) {
            self.totals.iter_mut().for_each(|(_, totals)| totals.limits.iter_mut().for_each(|limit| *limit = None));
        }
        self.user_limit_cache.clear();
    }

    /// An earlier refusal that holds for an application with so much `reserved`. Quirk: it outlasts the user's record.
    pub fn cached_refusal(&self, id: UserId, mode: SchedulingMode, reserved: Resource) -> Option<&Limit> {
        let holds = |(user, to, most, _): &&(_, _, Resource, _)| (*user, *to) == (id, mode) && reserved.fits_in(*most);
        self.user_limit_cache.iter().find(holds).map(|(.., limit)| limit)
    }

    pub fn cache_refusal(&mut self, id: UserId, mode: SchedulingMode, reserved: Resource, limit: Limit) {
        self.user_limit_cache.push((id, mode, reserved, limit));
    }

    /// The limit for weight 1.
    pub fn computed_resource_limit(
        &mut self,
        mode: SchedulingMode,
        queue: &QueueLimits,
        cluster: &Cluster,
    ) -> &UserLimit {
        let kind = if queue.user_set == UserSet::All { 2 } else { usize::from(mode.ignores_exclusivity) };
        if self.totals[mode.label].limits[kind].is_none() {
            self.re_compute_user_limits(kind, mode, queue, cluster);
        }
        self.totals[mode.label].limits[kind].as_ref().expect("it has just been worked out")
    }

    fn re_compute_user_limits(&mut self, kind: usize, mode: SchedulingMode, queue: &QueueLimits, cluster: &Cluster) {
        self.active_users_with_only_pending_apps = self.users_with_only_pending_apps;
        self.has_limits = true;
        // Spelt out, so that memory gets a copy of the code in which each size is a single number.
        match cluster.scale.calculator {
            ResourceCalculator::Memory => {
                self.totals[mode.label].limits[kind] =
                    Some(self.compute_user_limit(ResourceCalculator::Memory, mode, queue, cluster))
            }
            ResourceCalculator::Dominant => {
                self.totals[mode.label].limits[kind] =
                    Some(self.compute_user_limit(ResourceCalculator::Dominant, mode, queue, cluster))
            }
        }
    }

    fn compute_user_limit(
        &self,
        calculator: ResourceCalculator,
        mode: SchedulingMode,
        queue: &QueueLimits,
        cluster: &Cluster,
    ) -> UserLimit {
        let (scale, totals) = (Scale { calculator, ..cluster.scale_of(mode.label) }, &self.totals[mode.label]);
        let step = cluster.min_allocation();
        let guaranteed = scale.max(*queue.guaranteed, step);
        // A queue beyond its guarantee divides what it has, plus one container so that it can go on growing.
        let consumed = calculator.multiply_and_normalize_up(scale.cluster, totals.usage_ratio, step);
        let capacity = if scale.less_than(consumed, guaranteed) { guaranteed } else { consumed + step };
        let add = |sum: f32, user: &User| sum + user.weight;
        let (divided, weights) = match queue.user_set {
            UserSet::Active => {
                (totals.used_by_active + step, self.active_users.iter().filter_map(|&id| self.get(id)).fold(0.0, add))
            }
            UserSet::All => (capacity, self.by_name.values().map(|id| &self.users[id]).fold(0.0, add)),
        };
        let user_share = scale.max(
            calculator.divide_and_ceil(divided, weights),
            calculator.percent_of(capacity, queue.settings.min_user_limit_percent),
        );
        let factor = if mode.ignores_exclusivity { -1.0 } else { queue.settings.user_limit_factor };
        let max_user_limit = if mode.ignores_exclusivity {
            scale.cluster
        } else if factor == -1.0 || queue.guaranteed.is_zero() {
            calculator.round_down(*queue.max, step)
        } else {
            guaranteed.multiply(factor)
        };
        UserLimit {
            user_share,
            max_user_limit,
            factor,
            weight: 1.0,
            limit: calculator.round_up(scale.min(user_share, max_user_limit), step),
        }
    }
}
