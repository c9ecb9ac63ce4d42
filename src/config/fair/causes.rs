//! What can be wrong with the Fair scheduler's settings.

use super::FairPolicy;
use crate::config::CauseKind;
use crate::model::Text;

/// What is wrong with the allocation file, or with Fair's keys in `yarn-site.xml`.
#[derive(Clone, Debug, PartialEq)]
pub enum FairProblem {
    NotAllocations { top: String },
    Doctype,
    WrittenAgain,
    Ignored { tag: String, hint: Option<ElementHint> },
    EmptyAcl,
    EmptyElement,
    BesideRoot,
    RootInOtherCase(String),
    Unnamed { tag: String },
    DotInName(String),
    TooDeep { limit: usize },
    TooManyQueues { limit: usize },
    QueueTwice,
    OnlyForLeaves { path: Text, tag: String },
    FifoAsDefault,
    FifoParent,
    PolicyUnderParent { own: FairPolicy, parent: Text, theirs: FairPolicy },
    NegativeWeight,
    NotAFlag,
    AmShareAboveOne(f32),
    NegativeAmShare,
    NoVcores,
    PercentageIgnored,
    MaximumBelowMinimum,
    ReservationSystem,
    ReservableQueue,
    MaxAssignUnused,
    IncrementOverridden { key: String },
    IncrementNotPositive,
    LocalityThresholdUnused,
    LocalityDelayUnused,
    OneLocalityThreshold,
}

impl CauseKind for FairProblem {}

/// Why a text is not an amount of resources.
#[derive(Clone, Debug, PartialEq)]
pub enum FairSizeProblem {
    NotASize(String),
    NotAPart(String),
    NotAPercentage(String),
    NotAWholeNumber(String),
    NotAPair(String),
    UnknownType { name: String, types: Vec<Text> },
}

impl CauseKind for FairSizeProblem {}

/// What is wrong with `<queuePlacementPolicy>`. Rules go by their names.
#[derive(Clone, Debug, PartialEq)]
pub enum FairRuleProblem {
    NoRules,
    Unreachable { next: String, terminal: String },
    NoTerminal,
    NoParentRule,
    UnwantedParentRule(String),
    UnfitParentRule { name: String, parent: String },
    Unnamed,
    Unknown { name: String, meant: &'static str },
}

impl CauseKind for FairRuleProblem {}

/// Why a `fair.` key cannot be set.
#[derive(Clone, Debug, PartialEq)]
pub enum FairKeyProblem {
    NoPrefix,
    NotUnderRoot(String),
    TooDeep { limit: usize },
    BadName,
    Unknown { tag: String, meant: &'static str },
    RootRemoved,
    NotAFlag(String),
    NotAType(String),
    NoRules,
}

impl CauseKind for FairKeyProblem {}

/// What an element that Hadoop ignores was probably meant to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ElementHint {
    Misspelt(&'static str),
    /// A setting of Spark's own pool file.
    Spark,
    InsideQueue,
    AtTop,
}
