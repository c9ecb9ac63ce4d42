//! The queues, and the ways to find one.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::queue::Queue;
use crate::config::CapacitySettings;
use crate::model::{Resource, Text};
use crate::scheduler::Cluster;
use crate::scheduler::policy::QueueId;

pub const ROOT: QueueId = 0;

#[derive(Clone, Debug)]
pub struct Tree {
    queues: Vec<Queue>,
    /// Full paths and short names; `None` for a short name that several queues have.
    by_name: Arc<FxHashMap<Text, Option<QueueId>>>,
}

impl Tree {
    pub fn new(settings: &CapacitySettings) -> Self {
        let mut queues: Vec<Queue> = Vec::new();
        let mut by_name = FxHashMap::<Text, Option<QueueId>>::default();
        for (id, queue) in settings.queues.iter().enumerate() {
            queues.push(Queue::new(queue.clone(), queue.parent.map(|parent| (parent, &queues[parent]))));
            if let Some(parent) = queue.parent {
                queues[parent].children.push(id);
            }
            if queue.name() != "root" {
                by_name.entry(queue.name().into()).and_modify(|shared| *shared = None).or_insert(Some(id));
            }
            by_name.insert(queue.path.clone(), Some(id));
        }
        Self { queues, by_name: Arc::new(by_name) }
    }

    pub fn find(&self, name: &str) -> Option<QueueId> {
        *self.by_name.get(name)?
    }

    /// Parents before their children.
    pub fn iter(&self) -> impl Iterator<Item = &Queue> {
        self.queues.iter()
    }

    /// A queue and its ancestors.
    pub fn upwards(&self, id: QueueId) -> impl Iterator<Item = &Queue> {
        std::iter::successors(Some(&self[id]), |queue| queue.parent.map(|parent| &self[parent]))
    }

    pub fn update_upwards(&mut self, id: QueueId, mut update: impl FnMut(&mut Queue)) {
        let mut next = Some(id);
        while let Some(id) = next {
            update(&mut self[id]);
            next = self[id].parent;
        }
    }

    /// What `child` could grow to: its own use, and what is left under the parent's `limit` once `blocked` is
    /// set aside for siblings that come first.
    pub fn limit_of_child(&self, child: QueueId, limit: Resource, blocked: Resource, cluster: &Cluster) -> Resource {
        let parent = &self[self[child].parent.unwrap_or(ROOT)];
        let left = cluster.scale.min(limit, parent.max) - blocked - parent.used;
        cluster.scale.calculator.round_down(left + self[child].used, cluster.min_allocation())
    }
}

impl Index<QueueId> for Tree {
    type Output = Queue;

    fn index(&self, id: QueueId) -> &Queue {
        &self.queues[id]
    }
}

impl IndexMut<QueueId> for Tree {
    fn index_mut(&mut self, id: QueueId) -> &mut Queue {
        &mut self.queues[id]
    }
}
