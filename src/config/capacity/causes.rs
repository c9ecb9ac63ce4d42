//! What can be wrong with `capacity-scheduler.xml`.

use crate::config::{CauseKind, Problem, Release};
use crate::model::{Resource, Text};

/// What is wrong with one queue's settings.
#[derive(Clone, Debug, PartialEq)]
pub enum QueueProblem {
    NeedsDominantCalculator,
    BadParallelApps(String),
    NoQueues,
    ListedTwice(String),
    DotInName(String),
    TooManyQueues { limit: usize },
    TooDeep { limit: usize },
    RunningUnderStopped,
    UnknownState(String),
    AboveClusterAllocation(Resource),
    UserWeightOutOfRange { weight: f32, heaviest: f32 },
    NotAWholeAmount { value: String, name: String },
    NotAnAmount { value: String, name: String },
    UnknownResourceType(String),
    BadWeight { text: String, limit: f32 },
    WeightAsMaximum,
    VectorInLegacyMode,
    LabelWithoutSetting(String),
    LabelsOfRoot,
    LabelsBeyondParent { parent: Text, labels: Vec<String> },
    DefaultLabelClosed { path: String, label: String },
    LabelsMixKinds { path: String, label: Text },
    PriorityAcl { group: String, why: PriorityAclProblem },
    ReservableParent(Text),
    ReservableNeedsPercentage(Release),
    AbsoluteTemplate(Text),
    TemplateLabelClosed { path: Text, label: Text },
    TemplateLabelWithoutCapacity { path: Text, label: Text },
    ChildTooDeep { limit: usize },
    // Every queue that `parent` would create has this problem.
    InTemplate { parent: Text, problem: Box<Problem> },
    AmPercentOutOfRange(f32),
    UserLimitFactorNotPositive(f32),
    UserLimitPercentOutOfRange(f32),
    NegativeWeight,
    NoUnlimitedFactor(Release),
    OneSchedulingThread,
    SortingPolicyWithoutClass(String),
    UnknownSortingPolicy(String),
    DefaultLifetimeOverMaximum { default: i64, maximum: i64 },
    MaximumBelowGuarantee { path: Text, maximum: f32, guarantee: f32 },
}

impl CauseKind for QueueProblem {}

/// How the capacities of a parent and its children fail to fit together. An empty `label` stands for none.
#[derive(Clone, Debug, PartialEq)]
pub enum ShareProblem {
    ChildrenMixKinds { path: Text, written: Vec<WrittenCapacity> },
    MixesKinds { path: Text, written: Vec<WrittenCapacity> },
    AbsoluteOnOneLevel { path: Text },
    AbsoluteOnlyInChild { path: Text, child: Text, label: Text },
    ParentWithoutCapacity { path: Text, label: Text, parts: Vec<(String, f32)> },
    WrongSum { path: Text, label: Text, sum: f32, parts: Vec<(String, f32)> },
    AboveParentMaximum { path: Text, max: NamedSize, ceiling: NamedSize },
    AboveOwnMaximum { path: Text, min: NamedSize, max: NamedSize },
    ChildrenAboveParent { path: Text, label: Text, sum: NamedSize, whole: NamedSize },
}

impl CauseKind for ShareProblem {}

/// What is wrong with one group of `acl_application_max_priority`.
#[derive(Clone, Debug, PartialEq)]
pub enum PriorityAclProblem {
    NotAWholeNumber(String),
    UnknownField(String),
    NobodyNamed,
    NoMaximum,
}

/// What is wrong with the rules that choose a queue. Rules are numbered from 1.
#[derive(Clone, Debug, PartialEq)]
pub enum MappingProblem {
    UnknownFormat(String),
    UnknownEngine(String),
    EngineTwice,
    BadUserRule(String),
    BadNameRule(String),
    FileNotRead,
    // The message of the JSON parser.
    Json(String),
    JsonRule { number: usize, why: JsonRuleProblem },
    Target { number: usize, target: String, why: TargetProblem },
}

impl CauseKind for MappingProblem {}

/// What one rule of `mapping-rule-json` lacks.
#[derive(Clone, Debug, PartialEq)]
pub enum JsonRuleProblem {
    EmptyMatches,
    AnyGroup,
    NoValue,
    NoCustomPlacement,
}

/// Why a rule's target is no place for an application.
#[derive(Clone, Debug, PartialEq)]
pub enum TargetProblem {
    UnknownOrAmbiguous(String),
    NotALeaf(Text),
    NotAParent(Text),
    NotManaged(String),
}

impl ShareProblem {
    /// The first node label that the problem names.
    pub fn label(&self) -> Option<&Text> {
        match self {
            Self::ChildrenMixKinds { written, .. } | Self::MixesKinds { written, .. } => {
                written.iter().map(|capacity| &capacity.label).find(|label| !label.is_empty())
            }
            Self::AbsoluteOnlyInChild { label, .. }
            | Self::ParentWithoutCapacity { label, .. }
            | Self::WrongSum { label, .. }
            | Self::ChildrenAboveParent { label, .. } => Some(label).filter(|label| !label.is_empty()),
            Self::AbsoluteOnOneLevel { .. } | Self::AboveParentMaximum { .. } | Self::AboveOwnMaximum { .. } => None,
        }
    }
}

/// A queue's capacity as its file has it.
#[derive(Clone, Debug, PartialEq)]
pub struct WrittenCapacity {
    pub queue: String,
    pub label: Text,
    pub value: Text,
}

/// A size with the names of its resource types.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedSize {
    pub size: Resource,
    pub types: Vec<Text>,
}
