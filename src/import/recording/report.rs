//! What the reading of replies and traces reports.

use crate::config::{Cause, CauseKind, Problem};
use crate::model::Millis;

/// Why a record of a reply or a trace cannot be read.
#[derive(Clone, Debug, PartialEq)]
pub enum RecordProblem {
    // The problem lies in the record of the node or the job with this name.
    Of { name: String, why: Box<RecordProblem> },
    Missing(&'static str),
    // The queues of a reply do not make a file that can be read.
    QueueFile(Cause),
    OutOfRange { name: String, value: String, most: u64 },
    TooManyApps,
    TooManyNodes,
    YearsApart,
    NodeWithoutMemory(String),
    NoStartedTime(String),
    StartedTimeInSeconds(String),
    NoQueues,
    UnnamedQueue { parent: String },
    JobsTooLarge { megabytes: usize },
    NoTasks(String),
    TooManyTasks,
    TaskDuration,
    UnnamedRack,
    UnnamedNode,
    NoWeights(String),
    BadMean(String),
    NoRuntimes,
    BadRuntime,
}

impl CauseKind for RecordProblem {}

/// What had to be estimated, changed or left out of a reply or a trace.
#[derive(Clone, Debug, PartialEq)]
pub enum RecordingNote {
    Treated { what: Treatment, names: Vec<String> },
    JobsSkipped { count: usize, first: Problem },
    GapsCut(u32),
    ClockIsUtc(crate::scenario::TimeOfDay),
    LongWorkload { days: Millis },
    // Replies.
    NoNodesIn(String),
    NoAppsIn(String),
    VcoresAssumed,
    ContainersEstimated,
    AmAlone,
    StillRunning,
    SeveralSchedulerReplies,
    FairDefaults,
    CapacityDefaults,
    DynamicQueuesLeftOut,
    NoIntraQueuePreemption,
    AclSwitchUnknown,
    // Printouts.
    SizesUnlisted,
    SizesEvened,
    QueueUnlisted { path: String, percent: f64 },
    LimitsUnlisted,
    LogInPart,
    LogOfOneApp,
    NodesUnlisted(usize),
    // Traces.
    NodeSizeAssumed { megabytes: u32, vcores: u32 },
    Opportunistic,
    MixedTaskSizes,
    DurationsSampled { sample: usize },
    SomeTasksNameHosts,
    SeveralLabels,
    OtherTaskTypes,
    RumenTasks { megabytes: u32 },
    Reservations,
    SynthDraws,
}

/// What was done about some nodes or applications, which a note then names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Treatment {
    ListedTwice,
    Renamed,
    NotRunning,
    NoUsedMemory,
    NoUsedVcores,
    NoUser,
    NoQueue,
    NoRunTime,
    NoVcoreSeconds,
    NothingUsed,
    HasEnded,
    BeganBeforeLog,
    NoMasterSize,
    NoContainerSize,
    LostContainers,
    HasFailed,
    MovedToUnknown,
    JoinedLate,
}
