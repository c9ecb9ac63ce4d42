//! The queues as a tree that grows and shrinks while running. Models `QueueManager`.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use super::fs_queue::FsQueue;
use crate::config::{FairPolicy, FairSettings, MAX_FAIR_DEPTH, rooted_path};
use crate::model::{Millis, Resource, Text};
use crate::scheduler::{Cluster, QueueId, QueueView};

pub const ROOT: QueueId = QueueId(0);

#[derive(Clone, Debug)]
pub struct QueueManager {
    queues: Vec<FsQueue>,
    /// The ids of removed queues, for new queues to take.
    vacant: Vec<QueueId>,
    by_path: BTreeMap<Text, QueueId>,
    /// In the order in which they were created.
    pub leaves: Vec<QueueId>,
    /// Whether a queue has been created since the queues were ranked by name.
    has_unranked: bool,
    /// Whether a new queue has made the steady shares out of date. Thousands of users may each get a queue within
    /// seconds, so the shares are worked out only when they are read, or before the queues change in another way.
    pub has_stale_steady_shares: bool,
}

impl Index<QueueId> for QueueManager {
    type Output = FsQueue;

    fn index(&self, id: QueueId) -> &FsQueue {
        &self.queues[id]
    }
}

impl IndexMut<QueueId> for QueueManager {
    fn index_mut(&mut self, id: QueueId) -> &mut FsQueue {
        &mut self.queues[id]
    }
}

/// `path` itself, then each path above it.
pub fn paths_upwards(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('.')?.0))
}

impl QueueManager {
    pub fn new(settings: &FairSettings) -> Self {
        let root = FsQueue::new("root".into(), None, false, settings.queue("root").clone());
        Self {
            by_path: [(root.path.clone(), ROOT)].into(),
            queues: vec![root],
            vacant: Vec::new(),
            leaves: Vec::new(),
            has_unranked: false,
            has_stale_steady_shares: false,
        }
    }

    pub fn find(&self, name: &str) -> Option<QueueId> {
        self.by_path.get(name).or_else(|| self.by_path.get(rooted_path(name).as_str())).copied()
    }

    /// The queue at a full path, or else its nearest ancestor that exists.
    pub fn nearest(&self, path: &str) -> QueueId {
        paths_upwards(path).find_map(|path| self.by_path.get(path).copied()).unwrap_or(ROOT)
    }

    /// Every queue, parents before their children.
    pub fn ids(&self) -> Vec<QueueId> {
        self.by_path.values().copied().collect()
    }

    pub fn count(&self) -> usize {
        self.by_path.len()
    }

    pub fn contains(&self, id: QueueId) -> bool {
        self.by_path.get(&self[id].path) == Some(&id)
    }

    pub fn upwards(&self, id: QueueId) -> impl Iterator<Item = QueueId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    pub fn update_upwards(&mut self, id: QueueId, change: impl Fn(&mut FsQueue)) {
        let mut next = Some(id);
        while let Some(id) = next {
            change(&mut self[id]);
            next = self[id].parent;
        }
    }

    pub fn max_container(&self, id: QueueId) -> Option<Resource> {
        self.upwards(id).find_map(|id| self[id].settings.max_container)
    }

    /// Where applications go that are sent to a queue with `<reservation>`.
    pub fn reservable_child(&self, name: &str) -> Option<Text> {
        let FsQueue { path, .. } = Some(&self[self.find(name)?]).filter(|queue| queue.settings.reservable)?;
        Some(format!("{path}.{}-default", path.rsplit('.').next()?).into())
    }

    /// `createQueue`: finds the queue at a full path, or creates it with its missing ancestors. A failure leaves the
    /// ancestors that were made so far.
    pub fn get_or_create_queue(
        &mut self,
        path: &str,
        is_leaf: bool,
        settings: &FairSettings,
        now: Millis,
    ) -> Result<QueueId, String> {
        if path.split('.').count() > MAX_FAIR_DEPTH {
            return Err(format!("queues cannot nest over {MAX_FAIR_DEPTH} deep"));
        } else if path.split('.').any(|name| name.is_empty() || name.trim() != name) {
            return Err(format!("a name in `{path}` is empty, or starts or ends with a space"));
        }
        let missing: Vec<_> = paths_upwards(path).take_while(|path| !self.by_path.contains_key(*path)).collect();
        missing.iter().rev().try_fold(self.nearest(path), |parent, &step| {
            let id = self.add_child(parent, step, is_leaf && step == path, settings)?;
            self[id].last_time_at_min_share = now;
            Ok(id)
        })
    }

    fn add_child(&mut self, above: QueueId, path: &str, is_leaf: bool, all: &FairSettings) -> Result<QueueId, String> {
        let parent = &self[above];
        let mut queue = FsQueue::new(path.into(), Some(above), is_leaf, all.queue(path).clone());
        if parent.is_leaf {
            return Err(format!("{} is a leaf, so {path} cannot be created in it", parent.path));
        } else if !parent.policy.allows_child(queue.policy) {
            let own = queue.policy.name();
            let theirs = parent.policy.name();
            return Err(format!("{path} cannot be created: {own} is not allowed under {}'s {theirs}", parent.path));
        } else if !is_leaf && queue.policy == FairPolicy::Fifo {
            return Err(format!("{path} cannot be created: fifo is only for leaves"));
        }
        // `setChildResourceLimits`.
        if let Some(max) = parent.settings.max_of_children
            && !all.declares(path)
        {
            queue.max = max;
        }
        self.has_unranked = true;
        let id = self.vacant.pop().unwrap_or(QueueId(self.queues.len()));
        self.by_path.insert(queue.path.clone(), id);
        self[above].children.push(id);
        self.leaves.extend(is_leaf.then_some(id));
        if id.0 < self.queues.len() {
            self[id] = queue
        } else {
            self.queues.push(queue)
        }
        Ok(id)
    }

    /// Brings each queue's `name_rank` up to date.
    pub fn rank_by_name(&mut self) {
        if std::mem::take(&mut self.has_unranked) {
            for (rank, &id) in self.by_path.values().enumerate() {
                self.queues[id].name_rank = rank;
            }
        }
    }

    fn is_empty(&self, id: QueueId) -> bool {
        let queue = &self[id];
        queue.num_runnable_apps == 0
            && queue.non_runnable_apps.is_empty()
            && queue.children.iter().all(|&child| self.is_empty(child))
    }

    /// `removeQueueIfEmpty`: removes a queue with its descendants, unless the queue is root or holds an application.
    /// Returns whether the queue was removed.
    pub fn remove_queue_if_empty(&mut self, id: QueueId) -> bool {
        let Some(parent) = self[id].parent.filter(|_| self.is_empty(id)) else { return false };
        for child in self[id].children.clone() {
            self.remove_queue_if_empty(child);
        }
        self[parent].children.retain(|&child| child != id);
        self.by_path.remove(&self.queues[id].path);
        self.leaves.retain(|&leaf| leaf != id);
        self.vacant.push(id);
        true
    }

    /// Adds the views of a queue and its descendants, and returns what they have reserved.
    pub fn add_views(&self, id: QueueId, cluster: &Cluster, views: &mut Vec<QueueView>) -> Resource {
        let queue = &self[id];
        let index = views.len();
        views.push(
            queue.view(queue.runnable_apps.iter().map(|app| cluster.apps[app].attempt.reserved_size()).sum(), cluster),
        );
        for &child in &queue.children {
            let reserved = self.add_views(child, cluster, views);
            views[index].reserved += reserved;
        }
        views[index].reserved
    }
}
