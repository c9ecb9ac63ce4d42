//! What an import reports besides its scenario.

use super::{Diagnosis, JobNote, Notation, RecordingNote, ReleaseSign, RepairStep};
use crate::config::{CauseKind, HostGroupNote, Problem};
use crate::model::Millis;
use crate::scenario::{Loss, Memory};

/// Why files cannot be imported.
#[derive(Clone, Debug, PartialEq)]
pub enum ImportProblem {
    NoFiles,
    Unrelated,
    SecondScenario,
    FileMissing(String),
    NotConfiguration,
    /// `expected` completes "is not ...".
    BadJobValue {
        value: String,
        expected: &'static str,
    },
    DiagnosticsLack(&'static str),
    DiagnosticsWithoutReason,
    BadTimeout(String),
    OpenQuote,
    NoExecutors,
    NotFair,
    LogTellsTooMuch,
    OptionWithoutValue(String),
    UnknownOption(String),
}

impl CauseKind for ImportProblem {}

/// What an import has had to estimate, change or leave out.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    Loss(Loss),
    Warning(Problem),
    HostGroup(HostGroupNote),
    Recording(RecordingNote),
    Job(JobNote),
    Diagnosed(Diagnosis),
    Repaired(Vec<RepairStep>),
    Release(ReleaseSign),
    // Files.
    Unpacked { name: String, notation: Notation, unused: Vec<String> },
    SameFile { name: String, first: String },
    Backup { name: String, original: String },
    SparkPools(String),
    OnlyUnreadFiles { name: String, unread: Vec<String> },
    NoYarnSettings(String),
    SomeUnreadFiles { name: String, unread: Vec<String> },
    IdleKeys { name: String, keys: Vec<String> },
    StrayKeys { name: String, keys: Vec<String> },
    ClouderaDefaults(String),
    // Queues and users.
    StockQueues { key: String },
    ReplyQueuesUnused,
    SchedulerOverridden(String),
    StaticGroups(Vec<String>),
    QueuesEstimated(Vec<String>),
    QueuesKept,
    NoGroups,
    // Applications.
    SampleApps,
    AppsKept(Vec<String>),
    MaximumRaised { key: String, amount: i64 },
    // With the applications that went each way.
    Redirected(Vec<(Redirection, Vec<String>)>),
    GroupsJoined,
    UserAssumed { job: String, user: String },
    Shrunk(Vec<String>),
    WithoutQueue(Vec<String>),
    MissingQueues(Vec<QueueMention>),
    // Nodes.
    BadNodeSize { key: String, value: String },
    UnknownHosts,
    Drained { file: String, count: usize, at: Millis },
    UnknownExcludedHosts { file: String, hosts: Vec<String> },
    ActionsOnUnknownHosts,
    LogOfOtherHosts,
    NodeCountAssumed(u32),
    NodesFitted { count: u32, memory: Memory, vcores: u32 },
    TotalsSplit,
    NodesListed { count: u32, memory: Memory, vcores: u32, gives_memory: bool, gives_vcores: bool },
    NodeSizesKept,
    NodesResized { memory: Memory, vcores: u32 },
    UnknownResources(Vec<String>),
    ExclusivityAssumed { label: String, exclusive: bool },
    LabelledNodesAdded { label: String, count: u32 },
}

/// A way on which applications were sent to another queue.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Redirection {
    pub from: String,
    pub to: String,
    /// The user whom the new queue lets in, if that is another.
    pub as_user: Option<String>,
    pub is_by_rule: bool,
}

/// A part of a scenario that names a queue.
#[derive(Clone, Debug, PartialEq)]
pub enum QueueMention {
    Move { app: String, queue: String },
    Expectation(String),
}
