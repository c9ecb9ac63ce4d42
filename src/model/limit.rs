//! Why a scheduler says no, with the numbers behind the verdict. Hadoop has only sentences for these reasons, in
//! `ActivityDiagnosticConstant`.

use super::{ConstraintViolation, ContainerId, Label, Millis, NodeType, Resource, Text, UserId};

#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::enum_variant_names, reason = "these are Hadoop's names")]
pub enum Limit {
    /// Not even the smallest container would fit.
    NodeFull {
        free: Resource,
    },
    /// The request is larger than the whole node.
    NodeTooSmall {
        need: Resource,
        size: Resource,
    },
    /// The container does not fit now, and may not reserve the node.
    NoRoom {
        need: Resource,
        free: Resource,
    },
    /// The node takes nothing else while it saves up for this container.
    NodeReserved {
        container: ContainerId,
        need: Resource,
        free: Resource,
    },
    /// The container would fit only if its request gave up a reservation, and no reservation of the request is large
    /// enough.
    NothingToUnreserve {
        need: Resource,
    },
    /// The request holds a reservation for every container that it wants, and may not look elsewhere.
    AlreadyReserved {
        need: Resource,
    },
    Blacklisted,
    /// The node does not satisfy the request's placement constraint.
    Constraint(ConstraintViolation),
    /// The request names other nodes or racks, and does not relax to this one.
    StrictLocality,
    /// The request waits for a better node until it has missed more than `threshold` heartbeats.
    LocalityDelay {
        offered: NodeType,
        missed: u32,
        threshold: u32,
    },
    /// Under continuous scheduling, the request waits for a better node until more than `delay` has passed.
    LocalityWait {
        offered: NodeType,
        waited: Millis,
        delay: Millis,
    },
    /// The node is being drained, and takes no new containers.
    Decommissioning,
    /// Multi-node placement is on without a sorting policy, so requests try only the partition's first node.
    NotFirstNode,
    /// What a proposal counted on is no longer so when the proposal is committed.
    Stale(Staleness),
    /// The queue is at its maximum, or at what its parent has left for it.
    QueueMax {
        queue: Text,
        used: Resource,
        limit: Resource,
    },
    /// The queue is below its maximum, but by less than the request.
    QueueHeadroom {
        queue: Text,
        need: Resource,
        headroom: Resource,
    },
    /// Capacity's user limit (`canAssignToUser`).
    User {
        queue: Text,
        user: UserId,
        used: Resource,
        limit: Box<UserLimit>,
    },
    /// The leaf has dropped its record of a user who still has an application there.
    UserForgotten {
        queue: Text,
        user: UserId,
    },
    /// Capacity's AM limit (`activateApplications`): AMs may use `percent` of `base`.
    AmLimit {
        queue: Text,
        label: Label,
        need: Resource,
        used: Resource,
        percent: f32,
        base: Resource,
        limit: Resource,
    },
    /// Capacity's AM limit for one user.
    UserAmLimit {
        queue: Text,
        label: Label,
        user: UserId,
        need: Resource,
        used: Resource,
        limit: Resource,
    },
    /// So many applications already run for the user if a user is named, and otherwise in the queue.
    MaxRunningApps {
        queue: Text,
        user: Option<UserId>,
        running: usize,
        limit: i32,
    },
    /// Fair's AM limit (`canRunAppAM`): AMs may use `share` of `base`, which is the queue's fair share or else what the
    /// queue could get.
    MaxAmShare {
        queue: Text,
        need: Resource,
        used: Resource,
        share: f32,
        base: Resource,
        limit: Resource,
    },
    NoNodes,
    /// The request is for one partition, and the node is in another.
    OtherLabel {
        wanted: Label,
        offered: Label,
    },
    /// The partition that the request is for has no nodes.
    NoNodeWithLabel {
        label: Label,
    },
    /// The queue may not use the label, or may, but has a maximum of nothing there.
    LabelClosed {
        queue: Text,
        label: Label,
        is_accessible: bool,
    },
    /// A master without a label does not run on a labelled node, even if the label is not exclusive.
    AmCannotBorrow {
        label: Label,
    },
    /// A request without a label borrows a labelled node only from its offer number `threshold` on.
    BorrowingDelay {
        label: Label,
        offers: u32,
        threshold: u32,
    },
}

/// What has changed between a proposal and its commit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Staleness {
    AttemptEnded,
    NodeGone,
    /// Earlier proposals have satisfied the request, or the master has withdrawn it.
    NoLongerWanted,
    NodeReserved,
    /// The reservation that the proposal was to fulfil, renew or give up has gone.
    ReservationGone,
}

/// The figures of `computeUserLimit`. The limit is the lower of the user's share and a ceiling, times the user's
/// weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UserLimit {
    /// An equal part among the active users, or `minimum-user-limit-percent` if that is more.
    pub user_share: Resource,
    /// The queue's guarantee times `user-limit-factor`; its maximum if the factor is -1 or there is no guarantee.
    pub max_user_limit: Resource,
    pub factor: f32,
    pub weight: f32,
    pub limit: Resource,
}
