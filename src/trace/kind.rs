//! The two names of a fact. Lessons and links use both, so neither may change.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::Fact;
use crate::model::{MoveStep, PlacementStep, PlanStep, PreemptionStep, RecoveryStep, SchedulingStep, UpdateStep};
use crate::rm::{Call, Reply};
use crate::sim::AmNote;

/// A fact without its numbers. A kind converts to the name that a cue's `fact` gives.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FactKind {
    Action,
    ImpossibleAction,
    Call,
    HeartbeatReply,
    AllocateReply,
    OtherReply,
    Exception,

    Transition,
    InvalidEvent,
    EventDropped,
    EventForwarded,
    SchedulerEvent,
    NodesListEvent,
    AppManagerEvent,
    LauncherEvent,
    StoreEvent,
    PlacementTask,

    ServiceState,
    HandlerRegistered,
    Processor,
    TokenIssued,
    Expired,
    ReportDropped,
    Normalized,

    Activated,
    QueueCreated,
    LeafCapacityChanged,
    QueueTried,
    Blocked,
    Allocated,
    Reserved,
    Unreserved,

    PlacementConstraintRegistered,
    PlacementBatched,
    PlacementPass,
    PlacementVerdict,
    PlacementNodeChosen,
    PlacementWithdrawn,
    PlacementPlanned,
    PlacementBatchLost,
    PlacementCommitted,
    PlacementCommitRefused,
    PlacementCommitLost,
    PlacementRetry,
    PlacementRejected,

    UpdateRefused,
    UpdateIncreaseAsked,
    UpdateDecreaseAsked,
    UpdateApplied,
    UpdateConfirmed,
    UpdateRolledBack,

    MoveChecked,
    MovePreValidated,
    MoveStored,
    MoveDone,
    MoveRolledBack,
    MoveAudited,

    RecoveryOff,
    RecoveryLoaded,
    RecoveryOrphan,

    PreemptionStarved,
    PreemptionNoVictim,
    PreemptionIdealShare,
    PreemptionChosen,
    PreemptionObserved,
    PreemptionSpared,
    PreemptionMissed,
    PreemptionKilled,

    MasterRequestsAdded,
    MasterRequestRemoved,
    MasterRequestKept,
    MasterSurplus,
    MasterResponseTaken,
    MasterCallback,
    MasterNodeClient,
    MasterNodeUnreachable,
    MasterStageStarted,
    MasterExecutorTarget,
    MasterExecutorIdle,
    MasterResync,
    MasterDone,
    MasterExited,
    // New kinds go here, after those that `is_numbered` counts.
    MasterReducesRampedDown,
    MasterReducePreempted,
    MasterKilledForMemory,
    NodeOffered,
    Sorted,
    CheckPassed,
    HeartbeatDone,
    PreemptionIdealShares,
    AdmissionCheck,
    Admitted,
    MoveCheck,
    MoveTransfer,
    StartUp,
    LaunchHandedOver,
    AllocateStep,
    PlacementDispatcher,
    MasterThread,
    Proposed,
    Committing,
    Drain,
    LifetimeSet,
    QueueRemoved,
    PlanPlaced,
    PlanDropped,
    PlanQueueAdded,
    PlanEntitled,
    PlanExpired,
    MasterPreemptionHeeded,
}

impl FactKind {
    /// Whether the first release had lines of this kind. Its links give a line by its number among those.
    pub fn is_numbered(self) -> bool {
        self <= Self::MasterExited
    }
}

impl Fact {
    pub fn kind(&self) -> FactKind {
        self.kind_and_name().0
    }

    /// The name of the call, the event or the decision, as the log shows it and as a cue's `event` gives it.
    pub fn name(&self) -> &str {
        self.kind_and_name().1
    }

    fn kind_and_name(&self) -> (FactKind, &str) {
        match self {
            Self::Action(action) => (FactKind::Action, action.into()),
            Self::ImpossibleAction(action, _) => (FactKind::ImpossibleAction, action.into()),
            Self::Call(call) => (FactKind::Call, name_of_call(call)),
            Self::Reply(Reply::Heartbeat(_)) => (FactKind::HeartbeatReply, "reply"),
            Self::Reply(Reply::Allocated(_)) => (FactKind::AllocateReply, "reply"),
            Self::Reply(_) => (FactKind::OtherReply, "reply"),
            Self::Exception(exception) => (FactKind::Exception, exception.class),
            Self::Transition { arc, .. } => (FactKind::Transition, arc.on),
            Self::InvalidEvent { on, .. } => (FactKind::InvalidEvent, on),
            Self::EventDropped(_, event) => (FactKind::EventDropped, event.name()),
            Self::EventForwarded(event) => (FactKind::EventForwarded, event.into()),
            Self::SchedulerEvent { event, .. } => (FactKind::SchedulerEvent, event.into()),
            Self::NodesListEvent(_, event) => (FactKind::NodesListEvent, event.into()),
            Self::AppManagerEvent(_, event) => (FactKind::AppManagerEvent, event.into()),
            Self::LauncherEvent(_, event) => (FactKind::LauncherEvent, event.into()),
            Self::StoreEvent { event, .. } => (FactKind::StoreEvent, event.into()),
            Self::PlacementTask(task) => (FactKind::PlacementTask, task.into()),
            Self::Service(_, state) => (FactKind::ServiceState, state.into()),
            Self::HandlerRegistered { .. } => (FactKind::HandlerRegistered, "register"),
            Self::Processor(name) => (FactKind::Processor, name),
            Self::TokenIssued(..) => (FactKind::TokenIssued, "token"),
            Self::Expired(..) => (FactKind::Expired, "expire"),
            Self::ReportDropped(_) => (FactKind::ReportDropped, "drop"),
            Self::Normalized { .. } => (FactKind::Normalized, "normalize"),
            Self::Placement(_, step) => (kind_of_placement(step), "placement"),
            Self::Update(_, step) => (kind_of_update(step), "update"),
            Self::Move(_, step) => (kind_of_move(step), "move"),
            Self::AppCheck(check) if check.stage.is_of_move() => (FactKind::MoveCheck, "check"),
            Self::AppCheck(_) => (FactKind::AdmissionCheck, "check"),
            Self::StartUp(step) => (FactKind::StartUp, step.into()),
            Self::LaunchHandedOver(..) => (FactKind::LaunchHandedOver, "masterEvents.take"),
            Self::AllocateStep(_, step) => (FactKind::AllocateStep, step.into()),
            Self::PlacementDispatcher(_, step) => (FactKind::PlacementDispatcher, step.into()),
            Self::Transfer(_, step) => (FactKind::MoveTransfer, step.into()),
            Self::Proposed { .. } => (FactKind::Proposed, "propose"),
            Self::Committing { .. } => (FactKind::Committing, "tryCommit"),
            Self::Drain(..) => (FactKind::Drain, "drain"),
            Self::LifetimeSet(..) => (FactKind::LifetimeSet, "lifetime"),
            Self::QueueRemoved { .. } => (FactKind::QueueRemoved, "remove queue"),
            Self::Plan(step) => of_plan(step),
            Self::Admitted { .. } => (FactKind::Admitted, "admit"),
            Self::Recovery(RecoveryStep::NothingStored) => (FactKind::RecoveryOff, "recover"),
            Self::Recovery(RecoveryStep::Loaded { .. }) => (FactKind::RecoveryLoaded, "recover"),
            Self::Recovery(RecoveryStep::Orphan(_)) => (FactKind::RecoveryOrphan, "recover"),
            Self::Activated { .. } => (FactKind::Activated, "activate"),
            Self::QueueCreated { .. } => (FactKind::QueueCreated, "create queue"),
            Self::LeafCapacityChanged { .. } => (FactKind::LeafCapacityChanged, "manage queue"),
            Self::QueueTried { .. } => (FactKind::QueueTried, "try queue"),
            Self::Scheduling { step, .. } => match step {
                SchedulingStep::Offered { .. }
                | SchedulingStep::OfferedPartition { .. }
                | SchedulingStep::OfferedToHolder => (FactKind::NodeOffered, "offer"),
                SchedulingStep::Sorted(_) => (FactKind::Sorted, "sort"),
                SchedulingStep::Checked(_) => (FactKind::CheckPassed, "check"),
                SchedulingStep::Stopped(_) => (FactKind::HeartbeatDone, "stop"),
            },
            Self::Blocked { .. } => (FactKind::Blocked, "limit"),
            Self::Allocated { .. } => (FactKind::Allocated, "allocate"),
            Self::Reserved { .. } => (FactKind::Reserved, "reserve"),
            Self::Unreserved { .. } => (FactKind::Unreserved, "unreserve"),
            Self::Preemption(step) => of_preemption(step),
            Self::Master { note, .. } => of_master(note),
        }
    }
}

fn name_of_call(call: &Call) -> &'static str {
    match call {
        Call::Advance { .. } => "advance",
        Call::Report => "report",
        Call::Start(_) => "start",
        Call::Restart => "restart",
        Call::CheckLiveness => "check liveness",
        Call::UpdateShares => "update shares",
        Call::CheckQueues => "check queues",
        Call::Preempt => "preempt",
        Call::Schedule { .. } => "schedule",
        Call::Commit { .. } => "commit",
        Call::CheckDecommissioning => "check draining",
        Call::FollowPlans => "synchronizePlan",
        Call::RefreshNodes { .. } => "refreshNodes",
        Call::SubmitReservation(_) => "submitReservation",
        Call::DeleteReservation { .. } => "deleteReservation",
        Call::RefreshQueues { .. } => "refreshQueues",
        Call::ResizeNode { .. } => "updateNodeResource",
        Call::AddLabel { .. } => "addToClusterNodeLabels",
        Call::LabelNode { .. } => "replaceLabelsOnNode",
        Call::RegisterNode { .. } => "registerNodeManager",
        Call::Heartbeat { .. } => "nodeHeartbeat",
        Call::UnregisterNode { .. } => "unRegisterNodeManager",
        Call::Submit(_) => "submitApplication",
        Call::Kill { .. } => "forceKillApplication",
        Call::Move { .. } => "moveApplication",
        Call::SetPriority { .. } => "updatePriority",
        Call::AmLaunched { .. } => "startContainers",
        Call::RegisterAm(_) => "register",
        Call::Allocate(_) => "allocate",
        Call::FinishAm { .. } => "finish",
    }
}

fn kind_of_placement(step: &PlacementStep) -> FactKind {
    match step {
        PlacementStep::RuleRegistered(_) => FactKind::PlacementConstraintRegistered,
        PlacementStep::Batched { .. } => FactKind::PlacementBatched,
        PlacementStep::Pass { .. } => FactKind::PlacementPass,
        PlacementStep::Verdict { .. } => FactKind::PlacementVerdict,
        PlacementStep::TemporaryTags { .. } => FactKind::PlacementNodeChosen,
        PlacementStep::Withdrawn { .. } => FactKind::PlacementWithdrawn,
        PlacementStep::Planned { .. } => FactKind::PlacementPlanned,
        PlacementStep::BatchLost(_) => FactKind::PlacementBatchLost,
        PlacementStep::Committed { .. } => FactKind::PlacementCommitted,
        PlacementStep::CommitRefused { .. } => FactKind::PlacementCommitRefused,
        PlacementStep::CommitLost { .. } => FactKind::PlacementCommitLost,
        PlacementStep::Retry { .. } => FactKind::PlacementRetry,
        PlacementStep::Rejected(_) => FactKind::PlacementRejected,
    }
}

fn kind_of_update(step: &UpdateStep) -> FactKind {
    match step {
        UpdateStep::Refused(_) => FactKind::UpdateRefused,
        UpdateStep::IncreaseAsked { .. } => FactKind::UpdateIncreaseAsked,
        UpdateStep::DecreaseAsked { .. } => FactKind::UpdateDecreaseAsked,
        UpdateStep::Applied(_) => FactKind::UpdateApplied,
        UpdateStep::Confirmed => FactKind::UpdateConfirmed,
        UpdateStep::RolledBack { .. } => FactKind::UpdateRolledBack,
    }
}

fn kind_of_move(step: &MoveStep) -> FactKind {
    match step {
        MoveStep::Checked { .. } => FactKind::MoveChecked,
        MoveStep::PreValidated => FactKind::MovePreValidated,
        MoveStep::Stored { .. } => FactKind::MoveStored,
        MoveStep::Moved { .. } => FactKind::MoveDone,
        MoveStep::RolledBack { .. } => FactKind::MoveRolledBack,
        MoveStep::Audited { .. } => FactKind::MoveAudited,
    }
}

fn of_plan(step: &PlanStep) -> (FactKind, &'static str) {
    match step {
        PlanStep::Placed { .. } => (FactKind::PlanPlaced, "plan"),
        PlanStep::Dropped { .. } => (FactKind::PlanDropped, "replan"),
        PlanStep::QueueAdded(_) => (FactKind::PlanQueueAdded, "create queue"),
        PlanStep::Entitled { .. } => (FactKind::PlanEntitled, "setEntitlement"),
        PlanStep::Expired { .. } => (FactKind::PlanExpired, "expire queue"),
    }
}

fn of_preemption(step: &PreemptionStep) -> (FactKind, &'static str) {
    match step {
        PreemptionStep::Starved { .. } => (FactKind::PreemptionStarved, "starved"),
        PreemptionStep::NothingToTake { .. } => (FactKind::PreemptionNoVictim, "no victim"),
        PreemptionStep::IdealShares(_) => (FactKind::PreemptionIdealShares, "ideal shares"),
        PreemptionStep::OverIdeal(_) => (FactKind::PreemptionIdealShare, "ideal share"),
        PreemptionStep::Chosen(_) => (FactKind::PreemptionChosen, "preempt"),
        PreemptionStep::Observed(_) => (FactKind::PreemptionObserved, "observe"),
        PreemptionStep::Spared(_) => (FactKind::PreemptionSpared, "spare"),
        PreemptionStep::Missed(_) => (FactKind::PreemptionMissed, "miss"),
        PreemptionStep::Killed(_) => (FactKind::PreemptionKilled, "kill"),
    }
}

fn of_master(note: &AmNote) -> (FactKind, &'static str) {
    match note {
        AmNote::RequestsAdded { .. } => (FactKind::MasterRequestsAdded, "addContainerRequest"),
        AmNote::RequestSatisfied { removed: true, .. } => (FactKind::MasterRequestRemoved, "removeContainerRequest"),
        AmNote::RequestSatisfied { removed: false, .. } => (FactKind::MasterRequestKept, "mistake"),
        AmNote::Surplus { .. } => (FactKind::MasterSurplus, "surplus"),
        AmNote::ResponseTaken => (FactKind::MasterResponseTaken, "responseQueue"),
        AmNote::Callback(callback, _) => (FactKind::MasterCallback, callback.into()),
        AmNote::NmClient { on, .. } => (FactKind::MasterNodeClient, on.into()),
        AmNote::NodeUnreachable { .. } => (FactKind::MasterNodeUnreachable, "retry"),
        AmNote::StageStarted(_) => (FactKind::MasterStageStarted, "stage"),
        AmNote::ExecutorTarget { .. } => (FactKind::MasterExecutorTarget, "dynamic allocation"),
        AmNote::ReducesRampedDown(_) => (FactKind::MasterReducesRampedDown, "rampDownReduces"),
        AmNote::PreemptionHeeded(_) => (FactKind::MasterPreemptionHeeded, "getPreemptionMessage"),
        AmNote::ReducePreempted(_) => (FactKind::MasterReducePreempted, "preemptReducer"),
        AmNote::KilledForMemory(..) => (FactKind::MasterKilledForMemory, "memory limit"),
        AmNote::ExecutorIdle(_) => (FactKind::MasterExecutorIdle, "dynamic allocation"),
        AmNote::Resync => (FactKind::MasterResync, "resync"),
        AmNote::Thread(step) => (FactKind::MasterThread, step.into()),
        AmNote::Done => (FactKind::MasterDone, "done"),
        AmNote::Exited(_) => (FactKind::MasterExited, "exit"),
    }
}
