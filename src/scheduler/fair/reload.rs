//! Fitting the tree to an allocation file, and clearing away queues that are no longer needed. Models
//! `FairScheduler.AllocationReloadListener`, with `QueueManager.updateAllocationConfiguration`.
//!
//! Transcript: `tests/transcripts/fair/reload.txt`.

use std::sync::Arc;

use super::FairScheduler;
use super::queue_manager::ROOT;
use crate::config::FairSettings;
use crate::kernel::Kernel;
use crate::model::{Millis, Text};
use crate::scheduler::{Cluster, QueueId};

impl FairScheduler {
    /// `onReload`: makes the declared queues and gives every queue its new settings. A queue that has left the file
    /// becomes dynamic.
    pub fn on_reload(&mut self, settings: Arc<FairSettings>, cluster: &Cluster, kernel: &mut Kernel) {
        self.changes.note_all();
        self.queues.update_stale_steady_shares(cluster);
        let old = std::mem::replace(&mut self.settings, settings.clone());
        self.rules = settings.rules.as_ref().unwrap_or(&self.rules).clone();
        Arc::make_mut(&mut self.acls).extend(settings.queues.iter().map(|queue| (queue.path.clone(), queue.clone())));
        self.verify_and_set_policy_from_conf(ROOT);
        for (paths, is_leaf) in [(&settings.leaves, true), (&settings.parents, false)] {
            for path in paths {
                match self.incompatible_queue(path, is_leaf) {
                    Some(queue) if !self.queues.remove_queue_if_empty(queue) => {
                        self.incompatible_queues.push((path.clone(), is_leaf))
                    }
                    _ => self.ensure_queue_exists_and_is_static(path, is_leaf, kernel.now),
                }
            }
        }
        for id in self.queues.ids() {
            let queue = &mut self.queues[id];
            queue.settings = settings.queue(&queue.path).clone();
            queue.max = queue.settings.max;
        }
        // Quirk: `updateAllocationConfiguration` computes these shares before `applyChildDefaults` has applied
        // `maxChildResources`.
        self.queues.update_steady_shares(cluster);
        for path in old.leaves.iter().chain(&old.parents).filter(|path| !settings.declares(path)) {
            // Quirk: `setQueuesToDynamic` throws at a queue that has left the file and does not exist, which ends the
            // reload.
            let Some(id) = self.queues.find(path) else { return };
            self.queues[id].dynamic = true;
        }
        for id in self.queues.ids() {
            let inherited = self.queues[id].parent.and_then(|parent| self.queues[parent].settings.max_of_children);
            if let Some(max) = inherited.filter(|_| !settings.declares(&self.queues[id].path)) {
                self.queues[id].max = max;
            }
        }
        self.update_runnability_on_reload(cluster, kernel);
    }

    /// `AllocationReloadListener.onCheck`, which runs every ten seconds.
    pub fn on_check(&mut self, cluster: &Cluster, kernel: &mut Kernel) {
        self.changes.note_all();
        self.queues.update_stale_steady_shares(cluster);
        let before = (self.queues.count(), self.incompatible_queues.len());
        self.remove_empty_dynamic_queues();
        self.remove_pending_incompatible_queues(kernel.now);
        if before != (self.queues.count(), self.incompatible_queues.len()) {
            kernel.mark_activity();
        }
    }

    /// `verifyAndSetPolicyFromConf`: gives existing queues their new policies, children first. It stops at a parent and
    /// a child whose policies do not go together.
    fn verify_and_set_policy_from_conf(&mut self, id: QueueId) -> bool {
        let policy = self.settings.queue(&self.queues[id].path).policy;
        for child in self.queues[id].children.clone() {
            if !policy.allows_child(self.settings.queue(&self.queues[child].path).policy)
                || !self.verify_and_set_policy_from_conf(child)
            {
                return false;
            }
        }
        self.queues[id].policy = policy;
        true
    }

    /// `removeEmptyIncompatibleQueues`: the queue that must go before `path` can be made. That is a queue of the other
    /// kind at the same path, or a leaf above the path.
    fn incompatible_queue(&self, path: &str, is_leaf: bool) -> Option<QueueId> {
        let id = self.queues.nearest(path);
        let queue = &self.queues[id];
        let in_the_way = if *queue.path == *path { queue.is_leaf != is_leaf } else { queue.is_leaf };
        (in_the_way && id != ROOT && !path.starts_with("root.default.")).then_some(id)
    }

    /// Hadoop only logs a queue that it cannot create. We have warned of such a queue when the file was read.
    fn ensure_queue_exists_and_is_static(&mut self, path: &Text, is_leaf: bool, now: Millis) {
        if let Ok(id) = self.queues.get_or_create_queue(path, is_leaf, &self.settings, now) {
            self.queues[id].dynamic &= !self.settings.declares(path);
        }
    }

    fn remove_pending_incompatible_queues(&mut self, now: Millis) {
        for (path, is_leaf) in std::mem::take(&mut self.incompatible_queues) {
            match self.incompatible_queue(&path, is_leaf) {
                Some(queue) if self.queues.remove_queue_if_empty(queue) => {
                    self.ensure_queue_exists_and_is_static(&path, is_leaf, now)
                }
                Some(_) => self.incompatible_queues.push((path, is_leaf)),
                None => {}
            }
        }
    }

    /// Quirk: `removeEmptyDynamicQueues` does not recompute the steady shares of the queues that stay.
    fn remove_empty_dynamic_queues(&mut self) {
        let mut candidates = self.queues.ids();
        candidates.retain(|&id| self.queues[id].children.is_empty());
        while let Some(id) = candidates.pop() {
            if self.queues[id].dynamic && self.queues.contains(id) && self.queues.remove_queue_if_empty(id) {
                candidates.extend(self.queues[id].parent);
            }
        }
    }
}
