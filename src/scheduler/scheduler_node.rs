//! A node as the scheduler sees it. Models `SchedulerNode`.

use crate::model::{ByNode, ContainerId, ContainerList, Label, NodeId, RackId, Resource};
use crate::placement::{self, AllocationTagsManager, NodeAndRack};

/// In the order in which they were added.
pub type SchedulerNodes = ByNode<SchedulerNode>;

#[derive(Clone, Debug)]
pub struct SchedulerNode {
    pub id: NodeId,
    pub rack: RackId,
    /// Only Capacity heeds it.
    pub label: Label,
    pub size: Resource,
    pub used: Resource,
    /// In the order in which they were allocated.
    pub containers: ContainerList<ContainerInfo>,
    pub reserved: Option<ContainerId>,
    /// The ResourceManager has given it up, and the scheduler is about to.
    pub has_left: bool,
}

/// The room that a container takes. Once launched, it stays taken until the node itself reports the
/// container's end, even if the scheduler killed it long before.
#[derive(Clone, Copy, Debug)]
pub struct ContainerInfo {
    pub id: ContainerId,
    pub size: Resource,
    pub launched: bool,
    pub is_am: bool,
}

impl SchedulerNode {
    pub(super) fn new(id: NodeId, rack: RackId, size: Resource) -> Self {
        Self {
            id,
            rack,
            label: Label::NONE,
            size,
            used: Resource::ZERO,
            containers: ContainerList::default(),
            reserved: None,
            has_left: false,
        }
    }

    /// Negative for a type that the calculator does not count, or after the node shrank.
    pub fn free(&self) -> Resource {
        self.size - self.used
    }

    pub fn site(&self) -> NodeAndRack {
        NodeAndRack { node: self.id, rack: self.rack }
    }

    pub(super) fn resize_container(&mut self, id: ContainerId, by: Resource) {
        if let Some(slot) = self.containers.get_mut(id) {
            slot.size += by;
            self.used += by;
        }
    }

    pub(super) fn allocate_container(&mut self, slot: ContainerInfo) {
        self.used += slot.size;
        self.containers.push(slot.id, slot);
    }

    pub(super) fn container_started(&mut self, id: ContainerId) {
        if let Some(slot) = self.containers.get_mut(id) {
            slot.launched = true;
        }
    }

    pub(super) fn release_container(&mut self, id: ContainerId, tags: &mut AllocationTagsManager) {
        if let Some(slot) = self.containers.remove(id) {
            self.used -= slot.size;
            // Quirk: the rack of a node that has left is no longer known, so the tags stay counted there.
            tags.remove_container(id, self.id, Some(self.rack).filter(|_| !self.has_left));
        }
    }

    pub(super) fn release_unless_launched(&mut self, id: ContainerId, tags: &mut AllocationTagsManager) {
        if self.containers.get(id).is_some_and(|slot| !slot.launched) {
            self.release_container(id, tags);
        }
    }
}

impl placement::Nodes for SchedulerNodes {
    fn count(&self) -> usize {
        self.len()
    }

    fn site(&self, index: usize) -> NodeAndRack {
        self.values().as_slice()[index].site()
    }

    fn free(&self, index: usize) -> Resource {
        self.values().as_slice()[index].free()
    }
}
