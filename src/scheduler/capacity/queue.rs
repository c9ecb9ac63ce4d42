//! One queue: its share of the cluster, its use, and the limits that follow. Models `AbstractCSQueue`.

use std::sync::Arc;

use super::leaf::Leaf;
use super::users::{QueueShare, UserRef};
use crate::config::{CapacitySettings, QueueSettings};
use crate::kernel::Kernel;
use crate::model::{Limit, QueueState, Resource, Scale, UserId, UserLimit};
use crate::scheduler::policy::QueueId;
use crate::scheduler::{App, Cluster, QueueDetail, QueueView};

#[derive(Clone, Debug)]
pub struct Queue {
    pub settings: Arc<QueueSettings>,
    pub parent: Option<QueueId>,
    pub children: Vec<QueueId>,
    pub state: QueueState,
    /// The guarantee and the maximum as fractions of the whole cluster.
    pub absolute_capacity: f32,
    pub absolute_max: f32,
    pub guaranteed: Resource,
    pub max: Resource,
    /// Reservations count as used.
    pub used: Resource,
    pub reserved: Resource,
    /// Quirk: in the figure that Hadoop reports, a moved application's reservations stay behind. This is the error.
    pub misreported_reserved: Resource,
    pub pending: Resource,
    /// Applications admitted here or below.
    pub apps: i32,
    /// Applications that count against `max-parallel-apps`.
    pub runnable_apps: i32,
    pub leaf: Option<Leaf>,
}

impl Queue {
    pub fn new(settings: Arc<QueueSettings>, parent: Option<QueueId>) -> Self {
        Self {
            parent,
            children: Vec::new(),
            state: settings.state,
            absolute_capacity: 0.0,
            absolute_max: 0.0,
            guaranteed: Resource::ZERO,
            max: Resource::ZERO,
            used: Resource::ZERO,
            reserved: Resource::ZERO,
            pending: Resource::ZERO,
            misreported_reserved: Resource::ZERO,
            apps: 0,
            runnable_apps: 0,
            leaf: settings.leaf.map(Leaf::new),
            settings,
        }
    }

    pub fn leaf(&self) -> &Leaf {
        self.leaf.as_ref().expect("applications are only in leaves")
    }

    pub fn leaf_mut(&mut self) -> &mut Leaf {
        self.leaf.as_mut().expect("applications are only in leaves")
    }

    /// Takes the queue's part of the parent's absolute capacity and maximum.
    pub fn resize(&mut self, (capacity, max): (f32, f32), cluster: Resource) {
        self.absolute_capacity = self.settings.capacity * capacity;
        self.absolute_max = self.settings.max_capacity.max(0.0) * max;
        (self.guaranteed, self.max) = match self.parent {
            None => (cluster, cluster),
            Some(_) => (cluster.scaled(self.absolute_capacity), cluster.scaled(self.absolute_max)),
        };
    }

    /// A leaf counts attempts, so an application between two of them is not in it.
    pub fn app_count(&self) -> i64 {
        self.leaf
            .as_ref()
            .map_or(self.apps.into(), |leaf| (leaf.active.len() + leaf.pending.len() + leaf.held.len()) as i64)
    }

    /// An application has left this queue or one below it.
    pub fn app_left(&mut self) {
        self.apps -= 1;
        if self.state == QueueState::Draining && self.app_count() == 0 {
            self.state = QueueState::Stopped;
        }
    }

    /// Use as a fraction of the guarantee, or of the cluster for a queue without a guarantee.
    pub fn used_share(&self, cluster: &Cluster) -> f32 {
        let scale = &cluster.scale;
        if !scale.above_zero(cluster.size()) {
            0.0
        } else if self.absolute_capacity > 0.0 {
            scale.divide(self.used, scale.max(self.guaranteed, cluster.min_allocation()))
        } else {
            scale.divide(self.used, cluster.size())
        }
    }

    /// The room under the queue's maximum and its parent's `limit`. A full queue still passes if giving up the
    /// reservations in `tradable` would make room.
    pub fn check_max(&self, limit: Resource, tradable: Resource, scale: &Scale) -> Result<Resource, Limit> {
        let limit = scale.min(self.max, limit);
        if scale.less(self.used, limit) || (scale.above_zero(tradable) && scale.less(self.used - tradable, limit)) {
            Ok(limit - self.used)
        } else {
            Err(Limit::QueueMax { queue: self.settings.path.clone(), used: self.used, limit })
        }
    }

    /// How far the user is over `limit`, which is what it must unreserve. A user at the limit still passes, and so
    /// can end up one container beyond it.
    pub fn check_user(
        &self,
        user: UserId,
        limit: &UserLimit,
        tradable: Resource,
        scale: &Scale,
    ) -> Result<Resource, Limit> {
        let used = self.leaf().users.used_by(user);
        // Quirk: a user whose record was dropped too early gets nothing until something makes a new one.
        let known = self.leaf().users.get(user).is_some();
        if known && !scale.less(limit.limit, used) {
            Ok(Resource::ZERO)
        } else if known && !scale.less(limit.limit, used - tradable) {
            Ok(used - limit.limit)
        } else {
            Err(Limit::User { queue: self.settings.path.clone(), user, used, limit: Box::new(*limit) })
        }
    }

    pub fn user_limit(&mut self, user: UserId, cluster: &Cluster) -> UserLimit {
        let share = QueueShare { guaranteed: self.guaranteed, max: self.max, settings: self.leaf().settings };
        self.leaf_mut().users.limit(user, &share, cluster)
    }

    /// How much more the user may have here.
    pub fn room_for(&mut self, user: UserRef, cluster: &Cluster) -> Resource {
        let for_user = self.user_limit(user.id, cluster).limit.left_after(self.leaf().users.used_through(user));
        let for_queue = self.leaf().published_limit.left_after(self.used);
        cluster.scale.calculator.round_down(for_user.min_each(for_queue), cluster.min_allocation())
    }

    /// Remembers how far the parent would let this leaf grow just now.
    pub fn set_offered_limit(&mut self, limit: Resource, cluster: &Cluster) {
        let max = cluster.scale.calculator.round_down(self.max, cluster.min_allocation());
        self.leaf_mut().offered_limit = cluster.scale.min(max, limit);
    }

    pub fn publish_limit(&mut self) {
        let leaf = self.leaf_mut();
        leaf.published_limit = leaf.offered_limit;
    }

    /// Makes sure that the leaf has a record of the user.
    pub fn enrol(&mut self, user: UserId, kernel: &Kernel) {
        if self.leaf().users.reference(user).is_none() {
            let name = kernel.names.user(user);
            let weight = self.settings.user_weights.get(&**name).copied().unwrap_or(1.0);
            self.leaf_mut().users.add(user, name.clone(), weight);
        }
    }

    pub fn start_asking(&mut self, app: &App, kernel: &Kernel) {
        // Quirk: a user all of whose applications wait for the masters' limit does not become active, not even later.
        if self.leaf().users.get(app.user).is_none_or(|user| user.active_apps > 0) {
            // Quirk: a user whose record was dropped while asking does not get it back.
            if !self.leaf().users.is_asking(app.user) {
                self.enrol(app.user, kernel);
            }
            self.leaf_mut().users.start_asking(app.user, app.id);
        }
    }

    /// How many applications the leaf takes, and how many from one user.
    pub fn app_limits(&self, global: &CapacitySettings) -> (i32, i32) {
        let leaf = &self.leaf().settings;
        let share = || (global.max_apps as f32 * self.absolute_capacity) as i32;
        let all =
            leaf.max_apps.or(global.max_apps_per_queue.map(|limit| limit.min(global.max_apps))).unwrap_or_else(share);
        let per_user = (all as f32 * (leaf.min_user_limit_percent / 100.0) * leaf.user_limit_factor) as i32;
        (all, if leaf.user_limit_factor == -1.0 { all } else { per_user.min(all) })
    }

    pub fn view(&self, global: &CapacitySettings) -> QueueView {
        let detail = self.leaf.as_ref().map_or(QueueDetail::CapacityParent, |leaf| {
            let (max_apps, max_apps_per_user) = self.app_limits(global);
            QueueDetail::CapacityLeaf {
                masters_used: leaf.masters_used,
                masters_limit: leaf.masters_limit,
                active_apps: leaf.active.len(),
                pending_apps: leaf.pending.len(),
                max_apps,
                max_apps_per_user,
            }
        });
        let Self { state, guaranteed, max, used, pending, .. } = *self;
        let reserved = self.reserved + self.misreported_reserved;
        let (path, is_leaf) = (self.settings.path.clone(), self.leaf.is_some());
        QueueView { path, is_leaf, state, guaranteed, max, used, pending, reserved, detail }
    }
}
