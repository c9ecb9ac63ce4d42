//! What holds an application up, with every number that an explanation needs.

use super::{AbsentNodes, AmStage, Holders, Reason, Setting, SettingValue};
use crate::model::{AppId, ContainerId, Label, Millis, NodeId, Refusal, Resource, Text, UserId, UserLimit};
use crate::trace::ReachedLimit;

/// One thing that holds an application up.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    pub reason: Reason,
    pub job: Text,
    /// Whether the container that waits is the master's.
    pub is_am: bool,
    pub need: Resource,
    /// The partition that the request depends on.
    pub label: Label,
    /// Whether labels keep the request from some nodes, or the request depends on labelled nodes.
    pub is_partitioned: bool,
    pub detail: Detail,
    pub settings: Vec<Setting>,
}

/// A `short` field is the index of the resource type of which there is too little.
#[derive(Clone, Debug, PartialEq)]
pub enum Detail {
    // Limits.
    AmLimit {
        queue: Text,
        label: Label,
        need: Resource,
        ams: AmUsage,
        percent: f32,
        base: Resource,
        limit: Resource,
        short: usize,
        /// Whether the masters are over the limit already, as only a queue's first master can be.
        is_exceeded: bool,
    },
    UserAmLimit {
        queue: Text,
        label: Label,
        user: UserId,
        need: Resource,
        used: Resource,
        limit: Resource,
        short: usize,
        guarantee: Resource,
        am_percent: SettingValue,
        user_factor: SettingValue,
        user_percent: SettingValue,
    },
    MaxAmShare {
        queue: Text,
        need: Resource,
        ams: AmUsage,
        share: f32,
        base: Resource,
        limit: Resource,
        short: usize,
        /// Between how many queues the cluster is shared; `None` if `base` is no fair share, but what is free.
        active_queues: Option<usize>,
    },
    /// The limit is the user's if one is named, and else the queue's.
    MaxRunningApps {
        queue: Text,
        user: Option<UserId>,
        running: usize,
        limit: i32,
        is_fair: bool,
    },
    UserLimit {
        queue: Text,
        user: UserId,
        used: Resource,
        limit: UserLimit,
        short: usize,
        guarantee: Resource,
        /// `minimum-user-limit-percent`, if the limit is the user's share of the queue.
        user_percent: Option<SettingValue>,
    },
    QueueMaximum {
        queue: Text,
        used: Resource,
        max: Resource,
        short: usize,
        setting: Setting,
        /// Whether the maximum has less memory than the cluster, or as much.
        limits_memory: bool,
    },
    /// A plan's leaf has been given a part of the plan, but none of the resources that this stands for.
    StaleEntitlement(Text),
    /// The request came while the largest container had no size, and was cut down to that.
    EmptyRequest,
    /// A limit whose own numbers say all.
    Limit(ReachedLimit),
    /// A limit held the application back when the scheduler last looked, and no longer would.
    NotRechecked {
        for_am_limit: bool,
    },
    /// More applications are `counted` against a limit than are running.
    Miscounted {
        queue: Text,
        user: Option<UserId>,
        counted: usize,
        running: usize,
    },

    // Room.
    NoNodes(AbsentNodes),
    NoNodeWithLabel(Label, AbsentNodes),
    Full {
        free: Resource,
        size: Resource,
        short: usize,
        holders: Holders,
        absent: AbsentNodes,
        /// `None` if the application has no rival, or the scheduler knows no shares.
        entitlement: Option<Entitlement>,
    },
    /// There would be room, but for reservations.
    Reserved {
        free: Resource,
        reserved: Resource,
        short: usize,
        holders: Holders,
    },
    TooLarge {
        /// Of each type, the most that any node has.
        largest: Resource,
        short: usize,
        absent: AbsentNodes,
    },
    /// There is enough `free` in all, but not in one place. `best` has the most memory free, which is `most`.
    Scattered {
        free: Resource,
        best: NodeId,
        most: Resource,
        short: usize,
        own_reservations: Vec<NodeId>,
        absent: AbsentNodes,
        /// Only if the cluster is all but full, so that the queue's share is what counts.
        entitlement: Option<Entitlement>,
    },
    /// So many nodes have room, and refuse for one kind of reason. Without a limit they are silent.
    Nodes {
        count: usize,
        example: NodeId,
        limit: Option<ReachedLimit>,
    },
    /// What is left is kept for an earlier request that does not fit in it.
    HeldBack {
        by: AppId,
        queue: Text,
        need: Resource,
        headroom: Resource,
        short: usize,
    },

    // The time that messages take.
    Behind {
        other: AppId,
        node: NodeId,
    },
    Due {
        node: NodeId,
        node_heartbeat: Millis,
        /// If a thread of its own does the scheduling.
        pass_interval: Option<Millis>,
    },
    Starting(AmStage),
    InTransit {
        am_heartbeat: Millis,
    },
    Placing {
        rounds: i32,
    },
    Recovering {
        scheduling_wait: Millis,
    },

    // The application itself.
    MaxExecutors(u32),
    AmSilent {
        expiry: Millis,
    },
    /// The master holds a container whose end it will never be told of.
    Unreported(ContainerId),
    /// The master waits for a scheduling request that the scheduler no longer has.
    RequestLost,
    Refused(Refusal, Option<RefusalContext>),
}

/// What the masters of a queue count for.
#[derive(Clone, Debug, PartialEq)]
pub struct AmUsage {
    pub used: Resource,
    /// Capacity counts a master from its activation, which may be long before the master has a container.
    pub are_all_placed: bool,
    /// The application whose master holds all of `used`.
    pub sole_holder: Option<AppId>,
}

/// What a queue in a full cluster is promised, and what is done about that.
#[derive(Clone, Debug, PartialEq)]
pub struct Entitlement {
    pub queue: Text,
    pub used: Resource,
    /// The queue's fair share under Fair, and its guarantee under Capacity.
    pub promised: Resource,
    pub is_fair: bool,
    /// The index of the resource type that the promise is measured in.
    pub resource_type: usize,
    /// Whether the waiting container would fit within the promise.
    pub is_owed: bool,
    pub prospect: Prospect,
}

/// What preemption does for an application. This is the scheduler's own answer, from a dry run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prospect {
    PreemptionOff,
    /// The cluster is too large for a dry run.
    Unknown,
    NoTimeout,
    VictimsChosen,
    VictimsDue,
    OnlyForOthers,
    StarvedInVain,
    Nothing,
}

/// What the refusal itself does not say.
#[derive(Clone, Debug, PartialEq)]
pub enum RefusalContext {
    MaxAllocation {
        configured: Resource,
        largest_node: Option<Resource>,
        scheduling_wait: Millis,
        /// Whether it is a Spark job that leaves its overhead to Spark.
        has_usual_overhead: bool,
    },
    /// Some of the queues that take applications.
    Leaves {
        examples: Vec<Text>,
        asked_for_default: bool,
    },
    NoPlacement,
}
