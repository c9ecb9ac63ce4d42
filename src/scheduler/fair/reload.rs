//! Fitting the tree to an allocation file, and clearing away queues that are no longer needed.

use std::sync::Arc;

use super::Fair;
use super::tree::ROOT;
use crate::config::FairSettings;
use crate::kernel::Kernel;
use crate::model::{Millis, Text};
use crate::scheduler::Cluster;
use crate::scheduler::policy::QueueId;

impl Fair {
    pub(super) fn reload(&mut self, settings: Arc<FairSettings>, cluster: &Cluster, kernel: &mut Kernel) {
        self.tree.update_stale_steady_shares(cluster);
        let old = std::mem::replace(&mut self.settings, settings.clone());
        self.rules = settings.rules.as_ref().unwrap_or(&self.rules).clone();
        Arc::make_mut(&mut self.acls).extend(settings.queues.iter().map(|queue| (queue.path.clone(), queue.clone())));
        self.adopt_policies(ROOT);
        for (paths, is_leaf) in [(&settings.leaves, true), (&settings.parents, false)] {
            for path in paths {
                match self.obstacle(path, is_leaf) {
                    Some(queue) if !self.tree.remove_if_empty(queue) => self.postponed.push((path.clone(), is_leaf)),
                    _ => self.declare(path, is_leaf, kernel.now),
                }
            }
        }
        for id in self.tree.ids() {
            let queue = &mut self.tree[id];
            queue.settings = settings.queue(&queue.path).clone();
            queue.set_max(queue.settings.max);
        }
        // Quirk: these shares do not see `maxChildResources`, which is applied further down.
        self.tree.update_steady_shares(cluster);
        for path in old.leaves.iter().chain(&old.parents).filter(|path| !settings.declares(path)) {
            // Quirk: the reload breaks off at a queue that has left the file and no longer exists, or never did.
            let Some(id) = self.tree.find(path) else { return };
            self.tree[id].dynamic = true;
        }
        for id in self.tree.ids() {
            let inherited = self.tree[id].parent.and_then(|parent| self.tree[parent].settings.max_of_children);
            if let Some(max) = inherited.filter(|_| !settings.declares(&self.tree[id].path)) {
                self.tree[id].set_max(max);
            }
        }
        self.release_all(cluster, kernel);
    }

    /// Gives existing queues their new policies, children first, and stops at a pair that does not go together.
    fn adopt_policies(&mut self, id: QueueId) -> bool {
        let policy = self.settings.queue(&self.tree[id].path).policy;
        for child in self.tree[id].children.clone() {
            if !policy.allows_child(self.settings.queue(&self.tree[child].path).policy) || !self.adopt_policies(child) {
                return false;
            }
        }
        self.tree[id].policy = policy;
        true
    }

    /// The queue that must go before this one can be made: one of the other kind in its place, or a leaf above it.
    fn obstacle(&self, path: &str, is_leaf: bool) -> Option<QueueId> {
        let id = self.tree.nearest(path);
        let queue = &self.tree[id];
        let in_the_way = if *queue.path == *path { queue.is_leaf != is_leaf } else { queue.is_leaf };
        (in_the_way && id != ROOT && !path.starts_with("root.default.")).then_some(id)
    }

    /// Hadoop only logs a queue that it cannot create; reading the file has warned of those.
    fn declare(&mut self, path: &Text, is_leaf: bool, now: Millis) {
        if let Ok(id) = self.tree.ensure(path, is_leaf, &self.settings, now) {
            self.tree[id].dynamic &= !self.settings.declares(path);
        }
    }

    pub(super) fn retry_postponed(&mut self, now: Millis) {
        for (path, is_leaf) in std::mem::take(&mut self.postponed) {
            match self.obstacle(&path, is_leaf) {
                Some(queue) if self.tree.remove_if_empty(queue) => self.declare(&path, is_leaf, now),
                Some(_) => self.postponed.push((path, is_leaf)),
                None => {}
            }
        }
    }

    /// Quirk: the steady shares of the queues that stay are not recomputed.
    pub(super) fn remove_idle_queues(&mut self) {
        let mut doomed = self.tree.ids();
        doomed.retain(|&id| self.tree[id].children.is_empty());
        while let Some(id) = doomed.pop() {
            if self.tree[id].dynamic && self.tree.contains(id) && self.tree.remove_if_empty(id) {
                doomed.extend(self.tree[id].parent);
            }
        }
    }
}
