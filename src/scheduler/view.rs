//! A queue's figures, for reports and for the page.

use crate::model::{QueueState, Resource, Text};

#[derive(Clone, Debug, PartialEq)]
pub struct QueueView {
    pub path: Text,
    pub is_leaf: bool,
    pub state: QueueState,
    pub guaranteed: Resource,
    pub max: Resource,
    /// Under Capacity this includes what is reserved.
    pub used: Resource,
    pub pending: Resource,
    pub reserved: Resource,
    pub detail: QueueDetail,
}

/// What only one kind of queue has.
#[derive(Clone, Debug, PartialEq)]
pub enum QueueDetail {
    Fifo,
    CapacityParent,
    CapacityLeaf {
        masters_used: Resource,
        masters_limit: Resource,
        active_apps: usize,
        pending_apps: usize,
        max_apps: i32,
        max_apps_per_user: i32,
    },
}
