//! A queue's figures, for reports and for the page. Models what Hadoop's `QueueInfo` and its scheduler pages show.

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
    /// For Fair, `guaranteed` is the steady fair share, and `pending` is the demand beyond what the queue uses.
    Fair {
        /// The instantaneous fair share, among the queues that have applications.
        fair_share: Resource,
        demand: Resource,
        min_share: Resource,
        weight: f32,
        policy: &'static str,
        /// Created by a placement rule rather than by the allocation file.
        dynamic: bool,
        runnable_apps: usize,
        /// `None` for a parent.
        am_used: Option<Resource>,
    },
    CapacityParent,
    CapacityLeaf {
        am_used: Resource,
        am_limit: Resource,
        active_apps: usize,
        pending_apps: usize,
        max_apps: i32,
        max_apps_per_user: i32,
    },
}
