//! A move by Hadoop 2.6's route, with that release's frames. The scheduler's checks are still those of the current
//! release, so a check that 2.6 does not have stays in `moveApplication`.

use super::{Names, SchedulerKind, Stack, Thread, Walk};
use crate::model::{CheckStage, Condition, MoveStep, TransferStep};
use crate::trace::Fact;

pub(super) fn client() -> Stack {
    Stack::on(Thread::ClientCalls, &["ClientRMService.moveApplicationAcrossQueues"]).of_2_6()
}

pub(super) fn move_event(is_valid: bool) -> Stack {
    let names = &[
        "AsyncDispatcher.dispatch",
        "ResourceManager$ApplicationEventDispatcher.handle",
        "RMAppImpl.handle",
        "StateMachineFactory.doTransition",
    ];
    let transition: Names = if is_valid { &["RMAppImpl$RMAppMoveTransition.transition"] } else { &[] };
    Stack::on(Thread::OldDispatcher, names).of_2_6().then(transition)
}

impl Walk<'_> {
    pub(super) fn old_move(&self, fact: &Fact) -> Stack {
        let scheduler = self.within(match self.scheduler.kind {
            SchedulerKind::Capacity => &["CapacityScheduler.moveApplication"],
            SchedulerKind::Fair => &["FairScheduler.moveApplication"],
            SchedulerKind::Fifo => &["AbstractYarnScheduler.moveApplication"],
        });
        match fact {
            Fact::Move(_, MoveStep::Checked { .. }) => client(),
            Fact::Move(_, MoveStep::Audited { failure: None, .. }) => client().then(&["RMAuditLogger.logSuccess"]),
            Fact::Move(_, MoveStep::Audited { .. }) => client().then(&["RMAuditLogger.logFailure"]),
            Fact::AppCheck(check) if check.stage == CheckStage::MoveRequest => client(),
            Fact::AppCheck(check) => scheduler.then(of_check(&check.condition, self.scheduler.kind)),
            Fact::Transfer(_, step) => scheduler.then(of_transfer(step)),
            _ => scheduler,
        }
    }
}

const VERIFY: &str = "FairScheduler.verifyMoveDoesNotViolateConstraints";
const EXECUTE: &str = "FairScheduler.executeMove";

fn of_check(condition: &Condition, scheduler: SchedulerKind) -> Names {
    match condition {
        Condition::QueueIsLeaf { .. } if scheduler == SchedulerKind::Fair => &["QueueManager.getLeafQueue"],
        Condition::SourceIsLeaf { .. } | Condition::QueueExists { .. } | Condition::QueueIsLeaf { .. } => {
            &["CapacityScheduler.getAndCheckLeafQueue"]
        }
        Condition::QueueRunning { .. } | Condition::QueueApps { .. } | Condition::UserApps { .. } => {
            &["LeafQueue.submitApplication"]
        }
        Condition::ParentRunning { .. } | Condition::AncestorCounts { .. } => {
            &["LeafQueue.submitApplication", "ParentQueue.submitApplication"]
        }
        Condition::RunningApps { .. } | Condition::MaxResources { .. } => &[VERIFY],
        Condition::StaysRunnable { .. } => &[EXECUTE, "MaxRunningAppsEnforcer.canAppBeRunnable"],
        _ => &[],
    }
}

fn of_transfer(step: &TransferStep) -> Names {
    match step {
        TransferStep::CommonAncestor(_) => &[VERIFY, "FairScheduler.findLowestCommonAncestorQueue"],
        TransferStep::Removed(_) => &[EXECUTE, "FSLeafQueue.removeApp"],
        TransferStep::Untracked => &[EXECUTE, "MaxRunningAppsEnforcer.untrackRunnableApp"],
        TransferStep::UsageMoved(_) => &[EXECUTE, "SchedulerApplicationAttempt.move"],
        TransferStep::Tracked => &[EXECUTE, "MaxRunningAppsEnforcer.trackRunnableApp"],
        TransferStep::Vacated(_) => &[EXECUTE, "MaxRunningAppsEnforcer.updateRunnabilityOnAppRemoval"],
        TransferStep::ContainersAttached(_) => &["LeafQueue.attachContainer"],
        TransferStep::AttemptLeft(_) => &["LeafQueue.finishApplicationAttempt"],
        TransferStep::AttemptJoined(_) => &["LeafQueue.submitApplicationAttempt"],
    }
}
