//! What can be wrong with a scenario.

use crate::config::CauseKind;
use crate::model::Millis;
use crate::placement::SyntaxError;

/// What is wrong with a scenario as a whole, or with its configuration.
#[derive(Clone, Debug, PartialEq)]
pub enum ScenarioProblem {
    Xml,
    NotAScenario {
        version: u32,
    },
    NoVersion {
        version: u32,
    },
    OtherVersion {
        version: u32,
        other: u32,
    },
    FileMissing(String),
    UnknownForm,
    SecondAllocationFile,
    LaunchesExpire {
        timeout: Millis,
        needed: Millis,
    },
    /// An action would turn node labels on in a run that began without them.
    LabelsOff,
}

impl CauseKind for ScenarioProblem {}

/// What is wrong with one field of a scenario.
#[derive(Clone, Debug, PartialEq)]
pub enum FieldProblem {
    Empty,
    NotPositive,
    BelowOne,
    TooLarge,
    VcoresOutOfRange,
    HeartbeatTooShort,
    FactorOutOfRange,
    MaxBelowMin,
    NotARack(String),
    UnknownResourceType(String),
    Constraint(SyntaxError),
    TooManyNodes,
    TooManyApps,
    TooManyTasks,
    AskTooLarge,
    TooManyTasksAtOnce {
        limit: i64,
    },
    NamesTooLong {
        megabytes: u64,
    },
    NotAHost(String),
    NodeExists(String),
    AppExists(String),
    NoSuchNode(String),
    NoSuchApp(String),
    NoSuchReservation(String),
    ReservationExists(String),
    TooManyReservations {
        limit: usize,
    },
    DeadlineBeforeArrival,
    NotWholeSeconds,
    StagesByHand,
    ExecutorsWithoutSpark,
    OnlyForSpark,
    OnlyForMapReduce,
    NotAFraction,
    InitialOverMax,
    LabelOfSparkTask,
    SizeOfSparkTask,
    MoreCoresThanExecutor,
    LabelWithConstraint,
    HostsWithConstraint,
    StrictWithoutHosts,
    NoCondition,
    TooManyKnobs {
        limit: usize,
    },
    AfterInAction,
    AwaitsAction(String),
    /// Each of these applications waits for the next, and the last for the first.
    WaitsForItself(Vec<String>),
    EndlessArrivals,
    UntilBeforeAt,
    TooManyStages {
        limit: usize,
    },
    EmptyList,
    NotAName,
    MinAboveMax,
    BadMedian,
    UnknownDistribution,
}

impl CauseKind for FieldProblem {}

/// Why a path leads to nothing that can be varied.
#[derive(Clone, Debug, PartialEq)]
pub enum PathProblem {
    Syntax,
    NoField,
    /// `number` counts from 1.
    NoSuchPlace {
        number: usize,
        length: usize,
    },
    NoSuchName {
        name: String,
        meant: Option<String>,
    },
    NotATable(String),
    NoValues,
    Twice,
}

impl CauseKind for PathProblem {}

/// Why something that a scenario says does nothing, or not what it seems to do.
#[derive(Clone, Debug, PartialEq)]
pub enum NoEffect {
    FieldAsKey,
    UnreadKey,
    SlowStartAsKey,
    NoMemoryUse,
    NodesAreListed,
    AllocationFileUnread { scheduler: &'static str },
    NothingToUnset,
    NoSuchUser(String),
    SelectsFair,
    NoSuchQueue { path: String, meant: Option<String> },
    CountIsZero,
}

impl CauseKind for NoEffect {}
