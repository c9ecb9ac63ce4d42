//! The tree of queues, and the ways to find a queue. Models `CapacitySchedulerQueueManager` and `CSQueueStore`.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cs_queue::CsQueue;
use super::leaf_queue::LeafQueue;
use crate::config::{CapacitySettings, QueueSettings};
use crate::model::{Label, Names, Refusal, RefusalKind, Resource, Text};

use crate::scheduler::QueueId;

pub const ROOT: QueueId = QueueId(0);

#[derive(Clone, Debug)]
pub struct QueueManager {
    /// A removed queue keeps its place and its parent, because its applications may outlive it.
    queues: Vec<CsQueue>,
    /// Queues by full path and by short name. A short name that several queues have gives `None`.
    by_name: Arc<FxHashMap<Text, Option<QueueId>>>,
    /// Whether several queues share any short name.
    pub has_ambiguous_names: bool,
    /// The sizes of the partitions, if they were shared out in an unused cluster and no queue has been touched since.
    /// See `update_cluster_resource`.
    pub last_partition_sizes: Vec<Resource>,
    /// A cache of the order in which preemption takes the leaves; empty until a round needs it.
    pub leaves_by_hash: Vec<QueueId>,
}

impl QueueManager {
    pub fn new(settings: &CapacitySettings, names: &mut Names) -> Self {
        let mut tree = Self {
            queues: Vec::new(),
            by_name: Arc::default(),
            has_ambiguous_names: false,
            last_partition_sizes: Vec::new(),
            leaves_by_hash: Vec::new(),
        };
        for queue in &settings.queues {
            let parent = queue.parent.map(QueueId);
            let id = tree.add(queue.clone(), parent, names);
            if let Some(parent) = parent {
                tree[parent].children.push(id);
            }
        }
        tree.index_names();
        tree
    }

    /// Makes a queue, which its parent has yet to list.
    pub fn add(&mut self, settings: Arc<QueueSettings>, parent: Option<QueueId>, names: &mut Names) -> QueueId {
        self.queues.push(CsQueue::new(settings, parent, names));
        QueueId(self.queues.len() - 1)
    }

    /// Takes a queue out of the tree.
    pub fn remove(&mut self, id: QueueId) {
        if let Some(parent) = self[id].parent {
            self[parent].children.retain(|&child| child != id);
        }
        self.index_names();
        self.clear_caches();
    }

    pub fn index_names(&mut self) {
        let mut by_name = FxHashMap::<Text, Option<QueueId>>::default();
        for id in self.ids() {
            let queue = &self[id].settings;
            if queue.name() != "root" {
                by_name.entry(queue.name().into()).and_modify(|shared| *shared = None).or_insert(Some(id));
            }
            by_name.insert(queue.path.clone(), Some(id));
        }
        self.has_ambiguous_names = by_name.values().any(Option::is_none);
        self.by_name = Arc::new(by_name);
    }

    pub fn find(&self, name: &str) -> Option<QueueId> {
        *self.by_name.get(name)?
    }

    pub fn is_ambiguous(&self, name: &str) -> bool {
        self.by_name.get(name) == Some(&None)
    }

    /// Why `name` is not enough to find a queue.
    pub fn why_no_queue(&self, name: &str) -> Refusal {
        let same_name = self.iter().map(|queue| &queue.settings).filter(|queue| queue.name() == name);
        match same_name.map(|queue| &*queue.path).collect::<Vec<_>>().join(" or ") {
            paths if paths.is_empty() => RefusalKind::NoSuchQueue.because(format!("there is no queue `{name}`")),
            paths => format!("`{name}` could be {paths}; give the full path").into(),
        }
    }

    /// Quirk: `ConfiguredYarnAuthorizer.setPermission` only ever adds, so the ACLs of a removed queue stay in force.
    pub fn find_removed(&self, path: &str) -> Option<QueueId> {
        self.queues.iter().rposition(|queue| *queue.settings.path == *path).map(QueueId)
    }

    /// Parents before their children.
    pub fn iter(&self) -> impl Iterator<Item = &CsQueue> {
        self.ids().map(|id| &self[id])
    }

    /// Every leaf, including the leaves that have been removed.
    pub fn leaves_mut(&mut self) -> impl Iterator<Item = &mut LeafQueue> {
        self.queues.iter_mut().filter_map(|queue| queue.leaf.as_mut())
    }

    /// To be called whenever queues come or go, or their shares may change.
    pub fn clear_caches(&mut self) {
        self.last_partition_sizes.clear();
        self.leaves_by_hash.clear();
        let parents = self.queues.iter_mut().filter(|queue| queue.leaf.is_none());
        for (_, sorted) in parents.flat_map(|queue| queue.sorted_children.iter_mut()) {
            sorted.clear();
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = QueueId> {
        let mut stack = vec![ROOT];
        std::iter::from_fn(move || stack.pop().inspect(|&id| stack.extend(self[id].children.iter().rev())))
    }

    pub fn both_mut(&mut self, parent: QueueId, child: QueueId) -> [&mut CsQueue; 2] {
        self.queues.get_disjoint_mut([parent.0, child.0]).expect("no queue is its own child")
    }

    /// A queue and its ancestors.
    pub fn upwards(&self, id: QueueId) -> impl Iterator<Item = &CsQueue> {
        std::iter::successors(Some(&self[id]), |queue| queue.parent.map(|parent| &self[parent]))
    }

    pub fn update_upwards(&mut self, id: QueueId, mut update: impl FnMut(&mut CsQueue)) {
        let mut next = Some(id);
        while let Some(id) = next {
            update(&mut self[id]);
            next = self[id].parent;
        }
    }

    /// `incUsedResource`: adds `size`, which may be negative, to what a queue and its ancestors use.
    pub fn inc_used_resource(&mut self, mut id: QueueId, label: Label, size: Resource) {
        loop {
            let part = &mut self[id].partitions[label];
            part.used += size;
            part.is_touched = true;
            let Some(parent) = self[id].parent else { return };
            self[parent].sorted_children[label].note_change(id);
            id = parent;
        }
    }
}

impl Index<QueueId> for QueueManager {
    type Output = CsQueue;

    fn index(&self, id: QueueId) -> &CsQueue {
        &self.queues[id]
    }
}

impl IndexMut<QueueId> for QueueManager {
    fn index_mut(&mut self, id: QueueId) -> &mut CsQueue {
        &mut self.queues[id]
    }
}
