//! A move by today's route, which stays on the thread of the client's call.

use super::{Names, SchedulerKind, Stack, Walk, admission};
use crate::model::{AppCheck, CheckStage, Condition, MoveStep, TransferStep};
use crate::trace::Fact;

const APP_MANAGER: Names = &["RMAppManager.moveApplicationAcrossQueue"];
const VERIFY: Names = &["FairScheduler.verifyMoveDoesNotViolateConstraints"];
const EXECUTE: Names = &["FairScheduler.executeMove"];

impl Walk<'_> {
    fn pre_validating(&self) -> Stack {
        self.within(APP_MANAGER).then(self.scheduler.pre_validate_move)
    }

    fn moving(&self) -> Stack {
        self.within(APP_MANAGER).then(self.scheduler.move_application)
    }

    pub(super) fn move_check(&self, check: &AppCheck) -> Stack {
        let stack = match check.stage {
            CheckStage::MovePreValidation => self.pre_validating(),
            CheckStage::Move => self.moving(),
            _ => self.within(&[]),
        };
        match check.condition {
            Condition::MayModify { .. } => stack.then(&["ClientRMService.verifyUserAccessForRMApp"]),
            Condition::QueueAcl { .. } => stack.then(&["ClientRMService.accessToTargetQueueAllowed"]),
            Condition::QueueIsLeaf { .. } if self.scheduler.kind == SchedulerKind::Fair => {
                stack.then(&["QueueManager.getLeafQueue"])
            }
            Condition::SourceIsLeaf { .. } | Condition::QueueExists { .. } | Condition::QueueIsLeaf { .. } => {
                stack.then(&["CapacitySchedulerQueueManager.getAndCheckLeafQueue"])
            }
            Condition::Labels { .. } => stack.then(&["CapacityScheduler.checkQueuePartition"]),
            Condition::RunningApps { .. } | Condition::MaxResources { .. } => stack.then(VERIFY),
            Condition::StaysRunnable { .. } => stack.then(EXECUTE).then(&["MaxRunningAppsEnforcer.canAppBeRunnable"]),
            Condition::QueueRunning { .. }
            | Condition::QueueApps { .. }
            | Condition::UserApps { .. }
            | Condition::ParentRunning { .. }
            | Condition::AncestorCounts { .. } => match check.stage {
                CheckStage::Move => admission::submission(stack, &check.condition),
                _ => admission::validation(stack, &check.condition),
            },
            _ => stack,
        }
    }

    pub(super) fn move_step(&self, step: &MoveStep) -> Stack {
        match step {
            MoveStep::Checked { .. } => self.within(&[]),
            MoveStep::PreValidated => self.pre_validating(),
            MoveStep::Stored { .. } | MoveStep::RolledBack { .. } => {
                self.within(APP_MANAGER).then(&["RMAppManager.updateAppDataToStateStore"])
            }
            MoveStep::Moved { .. } => self.moving(),
            MoveStep::Audited { failure: None, .. } => self.within(&["RMAuditLogger.logSuccess"]),
            MoveStep::Audited { .. } => self.within(&["RMAuditLogger.logFailure"]),
        }
    }

    pub(super) fn transfer(&self, step: &TransferStep) -> Stack {
        let fair = |inner| self.moving().then(EXECUTE).then(&[inner]);
        match step {
            TransferStep::CommonAncestor(_) => {
                self.moving().then(VERIFY).then(&["FairScheduler.findLowestCommonAncestorQueue"])
            }
            TransferStep::Removed(_) => fair("FSLeafQueue.removeApp"),
            TransferStep::Untracked => fair("MaxRunningAppsEnforcer.untrackRunnableApp"),
            TransferStep::UsageMoved(_) => fair("SchedulerApplicationAttempt.move"),
            TransferStep::Tracked => fair("MaxRunningAppsEnforcer.trackRunnableApp"),
            TransferStep::Vacated(_) => fair("MaxRunningAppsEnforcer.updateRunnabilityOnAppRemoval"),
            TransferStep::ContainersAttached(_) => self.moving().then(&["AbstractLeafQueue.attachContainer"]),
            TransferStep::AttemptLeft(_) => self.moving().then(&["AbstractLeafQueue.finishApplicationAttempt"]),
            TransferStep::AttemptJoined(_) => self.moving().then(&["AbstractLeafQueue.submitApplicationAttempt"]),
        }
    }

    /// Where a move has got to when it activates an application, or finds that it cannot.
    pub(super) fn activating_in_move(&self) -> Stack {
        match self.last_fact() {
            Some(Fact::Transfer(_, TransferStep::UsageMoved(_))) => self.moving().then(EXECUTE),
            _ => self.last_transfer.clone().unwrap_or_else(|| self.moving()),
        }
    }
}
