//! Requests with allocation tags and placement constraints, and the placement processor's work on them. Models
//! `SchedulingRequest` and `PlacementConstraint`.

use std::sync::Arc;

use strum::{Display, IntoStaticStr};

use super::{AppId, AttemptId, Limit, Names, NodeId, Place, Resource, SchedulerRequestKey, Tag, Text};

/// Where a container may go. `T` is how tags are named: by text as parsed, by [`Tag`] inside.
#[derive(Clone, Debug, PartialEq)]
pub enum PlacementConstraint<T = Text> {
    /// The scope must already hold `min` to `max` containers of each target. Affinity is "at least one",
    /// anti-affinity "at most none".
    Cardinality {
        scope: Scope,
        min: i32,
        max: i32,
        targets: Vec<Target<T>>,
    },
    /// `name=value` or `name!=value`. No node has attributes here, so only the second form ever holds.
    Attribute {
        name: Text,
        negated: bool,
    },
    And(Vec<Self>),
    Or(Vec<Self>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    Node,
    Rack,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target<T = Tag> {
    pub namespace: TagNamespace,
    pub tag: T,
}

/// Whose containers a target counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagNamespace {
    Own,
    Others,
    All,
}

impl PlacementConstraint {
    pub fn intern(&self, names: &mut Names) -> PlacementConstraint<Tag> {
        let mut all = |parts: &[Self]| parts.iter().map(|part| part.intern(names)).collect();
        match *self {
            Self::And(ref parts) => PlacementConstraint::And(all(parts)),
            Self::Or(ref parts) => PlacementConstraint::Or(all(parts)),
            Self::Attribute { ref name, negated } => PlacementConstraint::Attribute { name: name.clone(), negated },
            Self::Cardinality { scope, min, max, ref targets } => {
                let intern = |it: &Target<Text>| Target { namespace: it.namespace, tag: names.intern_tag(&it.tag) };
                PlacementConstraint::Cardinality { scope, min, max, targets: targets.iter().map(intern).collect() }
            }
        }
    }
}

/// The part of a constraint that a node fails. Where all alternatives fail, this is the first alternative's failure.
#[derive(Clone, Debug, PartialEq)]
pub enum ConstraintViolation {
    Cardinality { scope: Scope, place: Place, target: Target, found: u32, min: i32, max: i32 },
    Attribute(Text),
}

pub type TagSet = Arc<[Tag]>;

/// `SchedulingRequest` without its count: what each of the request's containers is like.
#[derive(Clone, Debug, PartialEq)]
pub struct TaggedRequest {
    pub key: SchedulerRequestKey,
    pub size: Resource,
    pub tags: TagSet,
    pub constraint: Option<PlacementConstraint<Tag>>,
}

impl TaggedRequest {
    /// Whether the two are equal but for the order of their tags.
    pub fn is_like(&self, other: &Self) -> bool {
        let same_tags = self.tags.len() == other.tags.len() && self.tags.iter().all(|tag| other.tags.contains(tag));
        same_tags && (self.key, self.size, &self.constraint) == (other.key, other.size, &other.constraint)
    }
}

/// So many containers of a scheduling request.
#[derive(Clone, Debug)]
pub struct SchedulingAsk {
    pub request: Arc<TaggedRequest>,
    pub count: i32,
}

/// Requests that the placement algorithm sees together.
#[derive(Clone, Debug)]
pub struct BatchedRequests {
    pub app: AppId,
    /// Which try this is for the requests, from 1.
    pub round: i32,
    pub requests: Vec<SchedulingAsk>,
    /// Where the scheduler turned a request down in the last round, by the request's first tag.
    pub avoided: Vec<(Tag, NodeId)>,
}

/// A job for one of the placement processor's two thread pools.
#[derive(Clone, Debug, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum PlacementTask {
    /// The algorithm chooses nodes.
    Place(Box<BatchedRequests>),
    /// The scheduler is asked for one container on a chosen node.
    Commit { attempt: AttemptId, request: Arc<TaggedRequest>, node: NodeId, round: i32 },
}

/// The order in which the algorithm takes a batch's requests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum IteratorType {
    #[default]
    Serial,
    PopularTags,
}

/// `RejectionReason`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum RejectionReason {
    /// The algorithm found no node.
    CouldNotPlaceOnNode,
    /// The scheduler refused the node that the algorithm found.
    CouldNotScheduleOnNode,
}

/// Containers of a scheduling request that the processor has given up on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RejectedSchedulingRequest {
    pub key: SchedulerRequestKey,
    pub count: i32,
    pub reason: RejectionReason,
}

/// A step of the placement processor's work for one application.
#[derive(Clone, Debug)]
pub enum PlacementStep {
    /// The master gave a constraint for every request that has just this tag.
    RuleRegistered(Tag),
    Batched {
        round: i32,
        requests: usize,
    },
    /// The algorithm begins a pass. The second pass is a re-attempt at what the first left over.
    Pass {
        number: u32,
        order: IteratorType,
        requests: Vec<SchedulerRequestKey>,
        /// The first nodes, each with how many containers of each tag it has.
        nodes: Vec<(NodeId, Vec<(Tag, u32)>)>,
    },
    /// A node was considered for one container. `limit` is why the node will not do.
    Verdict {
        key: SchedulerRequestKey,
        node: NodeId,
        limit: Option<Limit>,
    },
    /// The container's tags count from now on, although it does not exist yet.
    TemporaryTags {
        node: NodeId,
        tags: TagSet,
    },
    /// A later choice has made an earlier choice break its constraint.
    Withdrawn {
        key: SchedulerRequestKey,
        node: NodeId,
        violation: ConstraintViolation,
    },
    /// The algorithm is done and takes its temporary tags away.
    Planned {
        placed: usize,
        unplaced: i64,
    },
    /// Hadoop's algorithm fails on a request without tags, and nobody hears of the batch again.
    BatchLost(SchedulerRequestKey),
    Committed {
        key: SchedulerRequestKey,
        node: NodeId,
    },
    /// Without a `limit`, the scheduler takes no placed containers at all, or none for this attempt.
    CommitRefused {
        key: SchedulerRequestKey,
        node: NodeId,
        limit: Option<Limit>,
    },
    /// The chosen node has gone, and nobody hears of the container again.
    CommitLost {
        key: SchedulerRequestKey,
        node: NodeId,
    },
    Retry {
        key: SchedulerRequestKey,
        count: i32,
        round: i32,
        of: i32,
    },
    Rejected(RejectedSchedulingRequest),
}
