//! What is worth knowing about a job, a queue or a node, with its numbers.

use super::{Absence, Cause, JobPart, Reason, Setting, reason_of};
use crate::model::{Beneficiary, Millis, NodeId, PreemptionMetrics, Refusal, Resource, Text};
use crate::trace::ReachedLimit;

#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub topic: Topic,
    pub observation: Observation,
    pub settings: Vec<Setting>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    /// Of a queue or a node: an application is held up.
    Waiting(Reason),
    /// Of a queue or a node: nothing is held up.
    Idle,
    Overcommitted,
    Refusal,
    Rounded,
    VcoresIgnored,
    Preempted,
    Placed,
    Acl,
    Share,
}

/// Amounts of memory are in megabytes.
#[derive(Clone, Debug, PartialEq)]
pub enum Observation {
    // Of a job.
    Refused {
        action: &'static str,
        /// The queue that a move was to.
        target: Option<String>,
        time: Millis,
        why: Refusal,
    },
    Preempted {
        job: Text,
        lost: PreemptionMetrics,
    },
    ChosenForPreemption {
        job: Text,
        containers: usize,
        beneficiary: Beneficiary,
        first_due: Millis,
        /// Capacity kills only what a later round chooses again.
        is_certain: bool,
    },
    Rounded {
        part: JobPart,
        asked: i64,
        granted: i64,
        minimum: i64,
        /// Only Fair has an increment apart from its minimum.
        increment: Option<i64>,
    },
    VcoresIgnored {
        part: JobPart,
        asked: i64,
        is_configurable: bool,
    },
    PlacedByRule {
        job: Text,
        asked: String,
        queue: Text,
    },
    /// The queue's own `acl` leaves the user out, and yet the job is there.
    LetIn {
        user: String,
        queue: Text,
        acl: &'static str,
        /// `None` if ACLs are not checked at all.
        by: Option<Grant>,
    },
    FairShareAboveSteady {
        queue: Text,
        fair_share: i64,
        steady_share: i64,
    },
    GuaranteeWithoutVcores {
        queue: Text,
        guarantee: Resource,
    },

    // Of a queue or a node.
    Waiting(Box<Cause>),
    QueueIdle(String),
    NodeAbsent(NodeId, Absence),
    NodeSilent(NodeId),
    NodeReserved(NodeId, ReachedLimit),
    NodeFull {
        node: NodeId,
        free: Resource,
        minimum: Resource,
    },
    NodeIdle {
        node: NodeId,
        free: Resource,
    },
    NodeUnusable {
        node: NodeId,
        job: Text,
        limit: ReachedLimit,
    },
    NodeShrunk {
        node: NodeId,
        size: Resource,
        used: Resource,
    },
    VcoresOvercommitted {
        node: NodeId,
        size: i64,
        used: i64,
    },
}

/// The ACL that lets a user in.
#[derive(Clone, Debug, PartialEq)]
pub struct Grant {
    pub queue: String,
    pub acl: &'static str,
    pub is_default: bool,
}

impl Topic {
    pub fn code(self) -> &'static str {
        match self {
            Self::Waiting(reason) => reason.code(),
            Self::Idle => "idle",
            Self::Overcommitted => "overcommitted",
            Self::Refusal => "refusal",
            Self::Rounded => "rounded",
            Self::VcoresIgnored => "vcores-ignored",
            Self::Preempted => "preempted",
            Self::Placed => "placed",
            Self::Acl => "acl",
            Self::Share => "share",
        }
    }
}

impl Observation {
    fn topic(&self) -> Topic {
        match self {
            Self::Refused { .. } => Topic::Refusal,
            Self::Preempted { .. } | Self::ChosenForPreemption { .. } => Topic::Preempted,
            Self::Rounded { .. } => Topic::Rounded,
            Self::VcoresIgnored { .. } => Topic::VcoresIgnored,
            Self::PlacedByRule { .. } => Topic::Placed,
            Self::LetIn { .. } => Topic::Acl,
            Self::FairShareAboveSteady { .. } | Self::GuaranteeWithoutVcores { .. } => Topic::Share,
            Self::Waiting(cause) => Topic::Waiting(cause.reason),
            Self::NodeReserved(_, limit) | Self::NodeUnusable { limit, .. } => Topic::Waiting(reason_of(&limit.limit)),
            Self::QueueIdle(_)
            | Self::NodeAbsent(..)
            | Self::NodeSilent(_)
            | Self::NodeFull { .. }
            | Self::NodeIdle { .. } => Topic::Idle,
            Self::NodeShrunk { .. } | Self::VcoresOvercommitted { .. } => Topic::Overcommitted,
        }
    }

    /// The remark, with the settings behind the observation.
    pub(super) fn with(self, settings: impl IntoIterator<Item = Setting>) -> Remark {
        Remark { topic: self.topic(), observation: self, settings: settings.into_iter().collect() }
    }
}

impl From<Observation> for Remark {
    fn from(observation: Observation) -> Self {
        observation.with([])
    }
}

impl From<Cause> for Remark {
    fn from(cause: Cause) -> Self {
        let settings = cause.settings.clone();
        Observation::Waiting(Box::new(cause)).with(settings)
    }
}
