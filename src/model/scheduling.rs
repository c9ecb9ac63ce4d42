//! How a scheduler searches for somebody to give a node's room to. Hadoop tells some of this in its scheduler
//! activities (`ActivitiesLogger`).

use super::{AppId, NodeType, Resource, Text, UserId};

/// How many of a queue's children, or of its applications, an [`Order`] lists.
const MAX_CANDIDATES: usize = 40;

#[derive(Clone, Debug)]
pub enum SchedulingStep {
    /// The search for one container begins, at the root.
    Offered {
        free: Resource,
        /// Whether requests without a label may now have the labelled node.
        is_lent: bool,
    },
    /// The same with multi-node placement, for so many nodes of a partition at once.
    OfferedPartition {
        nodes: usize,
        is_lent: bool,
    },
    /// With multi-node placement, each search begins with the reserved nodes.
    OfferedToHolder,
    Sorted(Box<Order>),
    Checked(Check),
    /// The heartbeat has placed something, and places no more.
    Stopped(LastRound),
}

/// The order in which a queue offers a node to those of its children, or of its applications, that want something.
#[derive(Clone, Debug)]
pub struct Order {
    pub queue: Text,
    pub rule: OrderRule,
    pub candidates: Vec<Candidate>,
    /// Whether further candidates follow the listed ones.
    pub has_more: bool,
}

impl Order {
    /// `None` if nobody wants anything.
    pub fn new(queue: &Text, rule: OrderRule, mut candidates: impl Iterator<Item = Candidate>) -> Option<Self> {
        let listed: Vec<_> = candidates.by_ref().take(MAX_CANDIDATES).collect();
        let has_more = candidates.next().is_some();
        (!listed.is_empty()).then(|| Self { queue: queue.clone(), rule, candidates: listed, has_more })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OrderRule {
    /// Capacity's `utilization`.
    Utilization,
    /// Capacity's `priority-utilization`.
    PriorityUtilization,
    /// Capacity's `fifo`.
    PriorityThenSubmission,
    /// Capacity's `fair`.
    LeastMemory { size_based_weight: bool },
    /// Fair's `fair`.
    FairShare,
    /// Fair's `drf`.
    DominantShare,
    /// Fair's `fifo`, and the FIFO scheduler.
    Submission,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub who: Schedulable,
    /// As the order has counted it.
    pub used: Resource,
    pub standing: Standing,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Schedulable {
    Queue(Text),
    App(AppId),
}

/// What a candidate's place goes by, besides its use.
#[derive(Clone, Copy, Debug)]
pub enum Standing {
    Capacity {
        guaranteed: Resource,
        used_capacity: f32,
        priority: i32,
    },
    Priority(i32),
    Fair {
        weight: f32,
        fair_share: Resource,
        /// The minimum share, if the candidate is below it.
        lacks_min_share: Option<Resource>,
        /// The largest part of the cluster that the candidate uses of any resource type.
        dominant_share: f32,
    },
    Nothing,
}

/// A check that has let the search go on. A check that ends it is a [`super::Limit`].
#[derive(Clone, Debug)]
pub enum Check {
    /// Capacity's `canAssignToThisQueue`.
    QueueMax {
        queue: Text,
        used: Resource,
        limit: Resource,
    },
    /// Capacity's `canAssignToUser`.
    UserLimit {
        user: UserId,
        used: Resource,
        limit: Resource,
    },
    /// Capacity's `checkHeadroom`.
    Headroom {
        need: Resource,
        headroom: Resource,
    },
    /// Fair's `fitsInMaxShare`, for a queue that has a maximum.
    MaxResources {
        queue: Text,
        used: Resource,
        need: Resource,
        max: Resource,
    },
    /// Capacity's `activateApplications` and Fair's `canRunAppAM`.
    AmLimit {
        need: Resource,
        used: Resource,
        limit: Resource,
    },
    Locality {
        granted: NodeType,
        names_places: bool,
    },
    /// A container that does not fit goes on to reserve the node.
    Room {
        need: Resource,
        free: Resource,
        fits: bool,
    },
}

/// Why a heartbeat places no further container.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LastRound {
    NodeFull {
        free: Resource,
    },
    NobodyTakes,
    Reserved,
    /// Capacity's `maximum-container-assignments`.
    MaxAssignments(u32),
    /// Capacity's `maximum-offswitch-assignments`.
    MaxOffSwitch(u32),
    /// Fair's `max.assign`, which is 1 without `assignmultiple`.
    MaxAssign(i32),
    /// Fair's `dynamic.max.assign`.
    HalfOfFree,
}
