//! A node as the scheduler sees it. Models `SchedulerNode`.

use crate::model::{ContainerId, NodeId, Place, Resource};

#[derive(Clone, Debug)]
pub struct Node {
    pub id: NodeId,
    pub rack: Place,
    pub size: Resource,
    pub used: Resource,
    /// In the order in which they were allocated.
    pub slots: Vec<Slot>,
    pub reserved: Option<ContainerId>,
}

/// The room that a container takes. Once launched, it stays taken until the node itself reports the
/// container's end, even if the scheduler killed it long before.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub id: ContainerId,
    pub size: Resource,
    pub launched: bool,
}

impl Node {
    pub(super) fn new(id: NodeId, rack: Place, size: Resource) -> Self {
        Self { id, rack, size, used: Resource::ZERO, slots: Vec::new(), reserved: None }
    }

    /// Negative for a type that the calculator does not count, or after the node shrank.
    pub fn free(&self) -> Resource {
        self.size - self.used
    }

    pub(super) fn occupy(&mut self, slot: Slot) {
        self.used += slot.size;
        self.slots.push(slot);
    }

    pub(super) fn mark_launched(&mut self, id: ContainerId) {
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.id == id) {
            slot.launched = true;
        }
    }

    pub(super) fn vacate(&mut self, id: ContainerId) {
        if let Some(index) = self.slots.iter().position(|slot| slot.id == id) {
            self.used -= self.slots.remove(index).size;
        }
    }

    pub(super) fn vacate_unless_launched(&mut self, id: ContainerId) {
        if self.slots.iter().any(|slot| slot.id == id && !slot.launched) {
            self.vacate(id);
        }
    }
}
