//! A node as the scheduler sees it. Models `SchedulerNode`.

use crate::model::{ByNode, ContainerId, ContainerList, Label, Millis, NodeId, RackId, Resource};
use crate::placement::{self, AllocationTagsManager, NodeAndRack};

/// The nodes, in the order in which they were added.
pub type SchedulerNodes = ByNode<SchedulerNode>;

#[derive(Clone, Debug)]
pub struct SchedulerNode {
    pub id: NodeId,
    pub rack: RackId,
    /// Only Capacity heeds the label.
    pub label: Label,
    pub size: Resource,
    pub used: Resource,
    /// In the order in which they were allocated.
    pub containers: ContainerList<ContainerInfo>,
    pub reserved: Option<ContainerId>,
    /// Whether the ResourceManager has given the node up, so that the scheduler is about to.
    pub has_left: bool,
    pub is_decommissioning: bool,
    pub last_heartbeat: Millis,
    /// `isOvercommitTimeOutSet`: whether containers that do not fit are killed. Once set, this stays.
    pub(super) kills_excess: bool,
}

/// `ContainerInfo`: the room that a container takes. Once the container is launched, the room stays taken until the
/// node itself reports the container's end, even if the scheduler killed the container long before.
#[derive(Clone, Copy, Debug)]
pub struct ContainerInfo {
    pub id: ContainerId,
    pub size: Resource,
    pub launched: bool,
    pub is_am: bool,
    pub created: Millis,
}

impl SchedulerNode {
    pub(super) fn new(id: NodeId, rack: RackId, size: Resource, now: Millis) -> Self {
        Self {
            id,
            rack,
            label: Label::NONE,
            size,
            used: Resource::ZERO,
            containers: ContainerList::default(),
            reserved: None,
            has_left: false,
            is_decommissioning: false,
            last_heartbeat: now,
            kills_excess: false,
        }
    }

    /// `getUnallocatedResource`. An amount is negative for a type that the calculator does not count, or after the node
    /// has shrunk.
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

    /// `releaseContainer`, once the node has reported the container's end.
    pub(super) fn release_container(&mut self, id: ContainerId, tags: &mut AllocationTagsManager) {
        if let Some(slot) = self.containers.remove(id) {
            self.used -= slot.size;
            // Quirk: `AllocationTagsManager.removeTags` cannot look up the rack of a node that has left, so the tags
            // stay counted on that rack.
            tags.remove_container(id, self.id, Some(self.rack).filter(|_| !self.has_left));
        }
    }

    /// `releaseContainer`, when the scheduler ends the container.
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
