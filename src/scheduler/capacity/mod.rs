//! The Capacity scheduler: a tree of queues, each guaranteed a part of the cluster and allowed to borrow
//! up to a maximum. Models `CapacityScheduler`.
//!
//! A heartbeat walks down the tree (`descent`), neediest queue first, to an application with a request
//! that suits the node (`request`). What comes back is only a proposal until it is committed (`commit`).

mod admission;
mod commit;
mod descent;
mod leaf;
mod masters;
mod queue;
mod request;
mod tree;
mod users;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::demand::DemandChange;
use super::policy::QueueId;
use super::{App, Cluster, Container, Policy, QueueAccess, QueueView};
use crate::config::{CapacitySettings, Groups};
use crate::kernel::Kernel;
use crate::model::{Admission, AppId, Decision, NodeId, Resource, Text, UserLimit};
use tree::{ROOT, Tree};
use users::UserRef;

#[derive(Clone, Debug)]
pub struct Capacity {
    settings: Arc<CapacitySettings>,
    tree: Tree,
    /// Whose figures each application's headroom is worked out from. Quirk: this is set only when its queue
    /// considers the application, and until then the headroom is zero.
    headroom_sources: FxHashMap<AppId, (QueueId, UserRef)>,
    /// Scratch space for sorting queues; empty between heartbeats.
    candidates: Vec<descent::Candidate>,
}

impl Capacity {
    pub fn new(settings: Arc<CapacitySettings>, cluster: &Cluster, kernel: &mut Kernel) -> Self {
        let mut capacity = Self {
            tree: Tree::new(&settings),
            settings,
            headroom_sources: FxHashMap::default(),
            candidates: Vec::new(),
        };
        capacity.share_out(ROOT, cluster.size(), cluster, kernel);
        capacity
    }

    /// Works out what the cluster's size means for a queue and all below it. `limit` is what its parent has left.
    fn share_out(&mut self, id: QueueId, limit: Resource, cluster: &Cluster, kernel: &mut Kernel) {
        let queue = &mut self.tree[id];
        queue.resize(cluster.size());
        if queue.leaf.is_none() {
            for child in queue.children.clone() {
                let limit = self.tree.limit_of_child(child, limit, Resource::ZERO, cluster);
                self.share_out(child, limit, cluster, kernel);
            }
            return;
        }
        queue.set_offered_limit(limit, cluster);
        queue.publish_limit();
        queue.leaf_mut().users.recount(&cluster.scale);
        queue.activate_apps(cluster, kernel);
        queue.leaf_mut().users.forget_limit();
        for app in queue.leaf().active.iter().map(|entry| entry.app).collect::<Vec<_>>() {
            self.consider(&cluster.apps[&app], cluster);
        }
    }

    /// Works out the limit of the application's user, and from now on derives its headroom from that user.
    fn consider(&mut self, app: &App, cluster: &Cluster) -> UserLimit {
        let queue = &mut self.tree[app.queue];
        queue.publish_limit();
        if let Some(user) = queue.leaf().users.reference(app.user) {
            self.headroom_sources.insert(app.id, (app.queue, user));
        }
        queue.user_limit(app.user, cluster)
    }

    /// Adds `size`, which may be negative, to what the application's user and queues use.
    fn charge(&mut self, app: &App, size: Resource, cluster: &Cluster, kernel: &Kernel) {
        let queue = &mut self.tree[app.queue];
        queue.enrol(app.user, kernel);
        queue.leaf_mut().users.charge(app.user, size, &cluster.scale);
        queue.leaf_mut().mark_changed(app.id);
        self.tree.update_upwards(app.queue, |queue| queue.used += size);
    }
}

impl Policy for Capacity {
    fn admit(&mut self, _: &Cluster, admission: &Admission, kernel: &mut Kernel) -> Result<QueueId, String> {
        self.admit_app(admission, kernel)
    }

    fn app_removed(&mut self, _: &mut Cluster, app: &App, _: &mut Kernel) {
        self.headroom_sources.remove(&app.id);
        self.tree[app.queue].leaf_mut().users.stop_asking(app.user, app.id);
        self.tree.update_upwards(app.queue, |queue| queue.apps -= 1);
    }

    fn attempt_added(&mut self, cluster: &mut Cluster, app: AppId, inherit: bool, kernel: &mut Kernel) {
        if !inherit {
            self.headroom_sources.remove(&app);
        }
        let app = &cluster.apps[&app];
        self.tree[app.queue].add_attempt(app, cluster, kernel);
    }

    fn attempt_removed(&mut self, cluster: &mut Cluster, app: AppId, kernel: &mut Kernel) {
        let app = &cluster.apps[&app];
        self.tree[app.queue].remove_attempt(app, cluster, kernel);
    }

    fn demand_changed(&mut self, app: &App, change: DemandChange, kernel: &Kernel) {
        let queue = &mut self.tree[app.queue];
        match change.asking {
            Some(true) => queue.start_asking(app, kernel),
            Some(false) => queue.leaf_mut().users.stop_asking(app.user, app.id),
            None => {}
        }
        self.tree.update_upwards(app.queue, |queue| queue.pending += change.pending);
    }

    fn asks_updated(&mut self, app: &App) {
        if !app.attempt.awaits_master {
            self.tree[app.queue].leaf_mut().mark_demand_changed(app.id);
        }
    }

    fn priority_changed(&mut self, app: &App) {
        self.tree[app.queue].leaf_mut().set_priority(app);
    }

    fn cluster_changed(&mut self, cluster: &mut Cluster, kernel: &mut Kernel) {
        self.share_out(ROOT, cluster.size(), cluster, kernel);
    }

    fn offer(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        if cluster.nodes[&node].reserved.is_some() {
            self.serve_reservation(cluster, node, kernel);
        } else {
            self.fill(cluster, node, kernel);
        }
    }

    fn container_ended(&mut self, cluster: &Cluster, container: &Container, kernel: &Kernel) {
        self.charge(&cluster.apps[&container.id.app()], -container.size, cluster, kernel);
    }

    fn drop_reservation(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        let Some(container) = self.unreserve(cluster, node) else { return };
        kernel.decided(|| Decision::Unreserved { container: container.id, node });
        self.container_ended(cluster, &container, kernel);
    }

    fn headroom(&mut self, cluster: &Cluster, app: AppId) -> Resource {
        let Some(&(queue, user)) = self.headroom_sources.get(&app) else { return Resource::ZERO };
        let free = cluster.size() - self.tree[ROOT].used;
        let mut headroom = cluster.scale.min(free, self.tree[queue].room_for(user, cluster));
        headroom.0[0] = headroom.memory().max(0);
        headroom
    }

    fn max_allocation(&self, queue: &str) -> Option<Resource> {
        let queue = &self.tree[self.tree.find(queue)?];
        queue.leaf.is_some().then_some(queue.settings.max_allocation)
    }

    fn queue_path(&self, name: &str) -> Option<Text> {
        self.tree.find(name).map(|queue| self.tree[queue].settings.path.clone())
    }

    fn priority(&self, queue: &str, asked: Option<i32>, highest: i32) -> i32 {
        let default = || Some(self.tree[self.tree.find(queue)?].settings.leaf?.default_priority);
        asked.or_else(default).unwrap_or(0).min(highest)
    }

    fn allows(&self, queue: &str, access: QueueAccess, user: &str, groups: &Groups) -> Option<bool> {
        // Access to a queue is access to everything below it.
        Some(self.tree.upwards(self.tree.find(queue)?).any(|queue| match access {
            QueueAccess::Submit => queue.settings.submitters.allows(user, groups),
            QueueAccess::Administer => queue.settings.administrators.allows(user, groups),
        }))
    }

    fn knows_labels(&self) -> bool {
        true
    }

    fn queues(&self, _: &Cluster) -> Vec<QueueView> {
        self.tree.iter().map(|queue| queue.view(&self.settings)).collect()
    }
}
