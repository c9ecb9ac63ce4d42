//! One queue: its share of the cluster, its use, and the limits that follow. Models `AbstractCSQueue`.

use std::sync::Arc;

use super::leaf_queue::LeafQueue;
use super::queue_capacities::{QueuePartition, SchedulingMode};
use super::queue_ordering_policy::SortedQueue;
use super::users_manager::{QueueLimits, UserRef, UserSet};
use crate::config::{CapacitySettings, QueueSettings};
use crate::kernel::Kernel;
use crate::model::{ByLabel, Label, Limit, Names, QueueState, Resource, UserId, UserLimit};
use crate::scheduler::{Cluster, QueueDetail, QueueId, QueueView, SchedulerApplication};

#[derive(Clone, Debug)]
pub struct CsQueue {
    pub settings: Arc<QueueSettings>,
    pub parent: Option<QueueId>,
    pub children: Vec<QueueId>,
    /// The same in the order in which they are offered a node; empty until that is needed.
    pub sorted_children: ByLabel<Vec<SortedQueue>>,
    pub state: QueueState,
    pub partitions: ByLabel<QueuePartition>,
    /// The label of each of `settings.partitions`.
    pub labels: Vec<Label>,
    /// The reservations that a full parent counts on giving up. Quirk: only those on unlabelled nodes.
    pub unreservable: Resource,
    /// Quirk: those of a queue made on demand are not, until the next refresh.
    pub acls_in_force: bool,
    /// For a managed leaf that a refresh has left without any capacity, its maximum on unlabelled nodes.
    pub deactivated_max: Option<f32>,
    /// Applications admitted here or below.
    pub apps: i32,
    /// Applications that count against `max-parallel-apps`.
    pub runnable_apps: i32,
    pub leaf: Option<LeafQueue>,
}

fn weighted(base: &UserLimit, weight: f32, cluster: &Cluster) -> Resource {
    cluster.scale.calculator.multiply_and_normalize_down(base.limit, weight, cluster.min_allocation())
}

impl CsQueue {
    pub fn new(settings: Arc<QueueSettings>, parent: Option<QueueId>, names: &mut Names) -> Self {
        let mut queue = Self {
            parent,
            children: Vec::new(),
            sorted_children: ByLabel::default(),
            state: settings.state,
            partitions: ByLabel::default(),
            labels: Vec::new(),
            unreservable: Resource::ZERO,
            acls_in_force: true,
            deactivated_max: None,
            apps: 0,
            runnable_apps: 0,
            leaf: settings.leaf.map(LeafQueue::new),
            settings: settings.clone(),
        };
        queue.configure(settings, names);
        queue
    }

    /// Takes on the capacities and labels of new settings.
    pub fn configure(&mut self, settings: Arc<QueueSettings>, names: &mut Names) {
        self.partitions.iter_mut().for_each(|(_, part)| part.unconfigure());
        self.labels = settings.partitions.iter().map(|partition| names.intern_label(&partition.label)).collect();
        for (&label, partition) in self.labels.iter().zip(&settings.partitions) {
            self.partitions[label].configure(partition);
        }
        for label in settings.labels.accessible.iter().flatten() {
            self.partitions[names.intern_label(label)].is_listed = true;
        }
        (self.settings, self.acls_in_force, self.deactivated_max) = (settings, true, None);
    }

    pub fn accessible_to_partition(&self, label: Label) -> bool {
        label == Label::NONE || self.settings.labels.accessible.is_none() || self.partitions[label].is_listed
    }

    /// Whether it has requests that may have a node in this way.
    pub fn has_pending_resource_request(&self, mode: SchedulingMode, cluster: &Cluster) -> bool {
        (mode.ignores_exclusivity || self.accessible_to_partition(mode.label))
            && cluster.scale.above_zero(&self.partitions[mode.requested_partition()].pending)
    }

    pub fn leaf(&self) -> &LeafQueue {
        self.leaf.as_ref().expect("applications are only in leaves")
    }

    pub fn leaf_mut(&mut self) -> &mut LeafQueue {
        self.leaf.as_mut().expect("applications are only in leaves")
    }

    /// A leaf counts attempts, so an application between two of them is not in it.
    pub fn num_applications(&self) -> i64 {
        self.leaf
            .as_ref()
            .map_or(self.apps.into(), |leaf| (leaf.active.len() + leaf.pending.len() + leaf.non_runnable.len()) as i64)
    }

    /// An application has left this queue or one below it.
    pub fn app_finished(&mut self) {
        self.apps -= 1;
        if self.state == QueueState::Draining && self.num_applications() == 0 {
            self.state = QueueState::Stopped;
        }
    }

    /// What it could grow to, if so much is `left` under its parent's limit.
    pub fn resource_limits_of_child(&self, left: &Resource, label: Label, cluster: &Cluster) -> Resource {
        cluster.scale.calculator.round_down(*left + self.partitions[label].used, cluster.min_allocation())
    }

    /// The room under the queue's maximum and its parent's `limit`. A full queue still passes if giving up the
    /// reservations in `unreservable` would make room.
    pub fn can_assign_to_this_queue(
        &self,
        mode: SchedulingMode,
        limit: &Resource,
        unreservable: impl FnOnce() -> Resource,
        cluster: &Cluster,
    ) -> Result<Resource, Limit> {
        let (scale, QueuePartition { used, max, .. }) = (&cluster.scale, &self.partitions[mode.label]);
        let limit = if mode.ignores_exclusivity { &cluster.labels[mode.label].size } else { scale.min(max, limit) };
        let makes_room = |unreservable| scale.above_zero(unreservable) && scale.less_than(*used - unreservable, limit);
        if scale.less_than(used, limit) || makes_room(unreservable()) {
            Ok(*limit - *used)
        } else {
            Err(Limit::QueueMax { queue: self.settings.path.clone(), used: *used, limit: *limit })
        }
    }

    /// How far the user is over `limit`, which is what it must unreserve. A user at the limit still passes, and so
    /// can end up one container beyond it. One above it passes if what is left of its use in
    /// some partition is not, after `unreserving` so much.
    pub fn can_assign_to_user(
        &mut self,
        user: UserId,
        mode: SchedulingMode,
        unreserving: Option<(Label, Resource)>,
        cluster: &Cluster,
    ) -> Result<Resource, Limit> {
        let Some(record) = self.leaf().users.get(user) else {
            // Quirk: a user whose record was dropped too early gets nothing until something makes a new one.
            return Err(Limit::UserForgotten { queue: self.settings.path.clone(), user });
        };
        let (used, weight, scale) = (record.usage[mode.label].used, record.weight, &cluster.scale);
        let limit = weighted(self.computed_user_limit(UserSet::Active, mode, cluster), weight, cluster);
        let is_enough = |(label, size)| !scale.less_than(limit, self.leaf().users.used_by(user, label) - size);
        if !scale.less_than(limit, used) {
            Ok(Resource::ZERO)
        } else if unreserving.is_some_and(is_enough) {
            Ok(used - limit)
        } else {
            let limit =
                Box::new(UserLimit { weight, limit, ..*self.computed_user_limit(UserSet::Active, mode, cluster) });
            Err(Limit::User { queue: self.settings.path.clone(), user, used, limit })
        }
    }

    pub fn resource_limit_for_user(
        &mut self,
        among: UserSet,
        user: UserId,
        mode: SchedulingMode,
        cluster: &Cluster,
    ) -> Resource {
        let weight = self.leaf().users.get(user).map_or(1.0, |user| user.weight);
        weighted(self.computed_user_limit(among, mode, cluster), weight, cluster)
    }

    /// The limit on a user of weight 1. Working it out leaves traces, as it does in Hadoop.
    pub fn computed_user_limit(&mut self, user_set: UserSet, mode: SchedulingMode, cluster: &Cluster) -> &UserLimit {
        let (part, leaf) = (&self.partitions[mode.label], self.leaf.as_mut().expect("applications are only in leaves"));
        let share = QueueLimits { guaranteed: &part.guaranteed, max: &part.max, settings: &leaf.settings, user_set };
        leaf.users.computed_resource_limit(mode, &share, cluster)
    }

    /// Makes sure that the leaf has a record of the user.
    pub fn add_user_if_absent(&mut self, user: UserId, kernel: &Kernel) {
        if self.leaf().users.reference(user).is_none() {
            self.add_user(user, kernel);
        }
    }

    fn add_user(&mut self, user: UserId, kernel: &Kernel) {
        let name = kernel.names.user(user);
        let weight = self.settings.user_weights.get(&**name).copied().unwrap_or(1.0);
        self.leaf_mut().users.add(user, name.clone(), weight);
    }

    pub fn activate_application(&mut self, app: &SchedulerApplication, kernel: &Kernel) {
        // Quirk: a user all of whose applications wait for the masters' limit does not become active, not even later.
        if self.leaf().users.get(app.user).is_none_or(|user| user.active_apps > 0) {
            // Quirk: a user whose record was dropped while asking does not get it back.
            if !self.leaf().users.has_active_applications(app.user) {
                self.add_user_if_absent(app.user, kernel);
            }
            self.leaf_mut().users.activate_application(app.user, app.id);
        }
    }

    /// How many applications the leaf takes, and how many from one user.
    pub fn maximum_applications(&self, global: &CapacitySettings, cluster: &Cluster) -> (i32, i32) {
        let leaf = &self.leaf().settings;
        let base = global.max_apps_per_queue.map_or(global.max_apps, |limit| limit.min(global.max_apps));
        let is_flat = global.max_apps_per_queue.is_some() && !self.settings.is_absolute(global.legacy_mode);
        let all = leaf.max_apps.unwrap_or_else(|| {
            if is_flat || (!global.legacy_mode && cluster.size() == Resource::ZERO) {
                return base;
            }
            self.labels
                .iter()
                .map(|&label| (base as f32 * self.partitions[label].absolute_capacity) as i32)
                .fold(-1, i32::max)
        });
        let per_user = (all as f32 * (leaf.min_user_limit_percent / 100.0) * leaf.user_limit_factor) as i32;
        (all, if leaf.user_limit_factor == -1.0 { all } else { per_user.min(all) })
    }

    pub fn view(&self, label: Label) -> QueueView {
        let QueuePartition { guaranteed, max, used, pending, reserved, am_used, am_limit, .. } = self.partitions[label];
        let detail = self.leaf.as_ref().map_or(QueueDetail::CapacityParent, |leaf| {
            let (max_apps, max_apps_per_user) = leaf.app_limits;
            QueueDetail::CapacityLeaf {
                am_used,
                am_limit,
                active_apps: leaf.active.len(),
                pending_apps: leaf.pending.len(),
                max_apps,
                max_apps_per_user,
            }
        });
        let (path, is_leaf) = (self.settings.path.clone(), self.leaf.is_some());
        QueueView { path, is_leaf, state: self.state, guaranteed, max, used, pending, reserved, detail }
    }
}
