//! What can be wrong with Hadoop's files, apart from the two schedulers' own settings.

use super::{CauseKind, Change, Release};
use crate::model::{Millis, Text};

/// What is wrong with a file as a whole, or with the way in which it was copied.
#[derive(Clone, Debug, PartialEq)]
pub enum FileProblem {
    TooLarge { megabytes: usize },
    NotText,
    Empty,
    NonBreakingSpaces,
    SurroundingText { first_line: String },
    SpaceBeforeDeclaration,
    XmlTooDeep { limit: usize },
    EntitiesTooLarge { megabytes: u64 },
    ExternalEntity,
    WellFormedTemplate,
    MalformedTemplate,
    Xml(XmlSyntax),
    Json(JsonSyntax),
    // The message of a library's parser.
    Parser(String),
    NotKeyAndValue,
    NotConfiguration { top: String },
    UnnamedProperty,
    IncludesTooDeep { limit: usize },
    IncludeFallsBack { href: String },
    IncludeMissing { href: String },
    ControlCharacters,
}

impl CauseKind for FileProblem {}

/// Why a text is not XML.
#[derive(Clone, Debug, PartialEq)]
pub enum XmlSyntax {
    Empty,
    Unclosed,
    WrongEndTag { expected: String, found: String },
    UnclosedDeclaration,
    NoMarkup,
    Stray,
    // The parser's own message.
    Other(String),
}

/// Why a text is not JSON.
#[derive(Clone, Debug, PartialEq)]
pub enum JsonSyntax {
    Unclosed,
    NotAValue(String),
    TooDeep,
    // The parser's own message.
    Other(String),
}

/// Why a key has no effect, or another effect than it seems to have.
#[derive(Clone, Debug, PartialEq)]
pub enum KeyProblem {
    AfterFinal,
    SetTwice { line: u32, earlier: String },
    OverridesFile { file: Text, earlier: String },
    MemberTwice { line: u32 },
    ForWorkersOnly,
    Quoted,
    OnlyLowersMaximum,
    OnlyInYarnSite,
    InUnreadFile(String),
    NoValue,
    ClouderaOnly,
    SafetyValve { value: String, earlier: String },
    // With the key that was probably meant.
    Unknown(Option<String>),
    UnlistedQueue { path: String, meant: Option<String> },
    UnlistedAndStopped,
    // So many `more` of Capacity's keys are passed over alike.
    OtherScheduler { scheduler: &'static str, more: usize },
    NeedsMonitor,
    NeedsSwitch { switch: &'static str, path: String },
    NeedsJsonFormat,
    OnlyForLeaves { path: String },
    PathNotRead,
    NotInRelease { release: Release, change: Change },
    NeedsKey(&'static str),
    LimitPerHeartbeat,
    UnlikeLatestRelease,
    NotModelled,
    Hadoop1 { keys: usize, queues: Vec<String> },
    TooManyWarnings { limit: usize },
}

impl CauseKind for KeyProblem {}

/// A value that is not of the kind that its key takes.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueProblem {
    Unreadable { text: String, expected: Expected },
    NotAFlag(String),
    NotInRelease { text: String, release: Release, change: Change },
}

impl CauseKind for ValueProblem {}

/// A kind of value.
#[derive(Clone, Debug, PartialEq, Copy)]
pub enum Expected {
    Long,
    Int,
    Number,
    Millis,
    Duration,
    PositiveInt,
    PositiveMillis,
    Calculator,
    ParentPolicy,
    LeafPolicy,
    Size,
    Capacity,
    Percentage,
    ManagementPolicy,
    Amount,
    Seconds,
    VmemRatio,
    FairPolicy,
}

/// What is wrong with a setting of `yarn-site.xml`.
#[derive(Clone, Debug, PartialEq)]
pub enum SiteProblem {
    NodesExpire { node_expiry: Millis },
    UnknownScheduler(String),
    ResourceTypeTwice(String),
    TooManyResourceTypes { name: String, limit: usize },
    MinimumNotPositive(i64),
    MaximumBelowMinimum { min: i64, max: i64 },
    BadLabelName { name: String, limit: usize },
    UnknownIterator(String),
    NoPlacementRounds,
    HandlerInChain(String),
    UnknownHandler(String),
    // A class that is neither Hadoop's nor among a program's extensions.
    UnknownClass(Text),
    NeedsPreemptingMonitor,
    NeedsFairPreemption,
    LazyPreemption,
    MoveReservation,
    UnknownPreemptionOrder(String),
    ReservationsWithoutCapacity,
    UnknownMonitorPolicy(String),
    MonitorWithoutCapacity,
    NoPreemptionTimeout,
}

impl CauseKind for SiteProblem {}

/// What is wrong with `resource-profiles.json`.
#[derive(Clone, Debug, PartialEq)]
pub enum ProfileProblem {
    ReservedName,
    NoDefault,
    Missing(Text),
    UnknownType(String),
    NotAWholeNumber(String),
}

impl CauseKind for ProfileProblem {}

/// What is wrong with a request to `scheduler-conf`.
#[derive(Clone, Debug, PartialEq)]
pub enum UpdateProblem {
    NotBelowRoot(String),
    QueueExists(String),
    NoSuchQueue(String),
    NotStopped(String),
    PolicyUnset,
}

impl CauseKind for UpdateProblem {}
