//! The checks of `addApplication`.

use super::{Names, SchedulerKind, Stack, Walk};
use crate::model::{AppCheck, CheckStage, Condition};

const LEAF_SUBMIT: Names = &["AbstractLeafQueue.submitApplication"];

impl Walk<'_> {
    pub(super) fn admission_check(&self, check: &AppCheck) -> Stack {
        let stack = match check.stage {
            CheckStage::Recovery => self.within(&["CapacityScheduler.addApplicationOnRecovery"]),
            _ => self.admitted(),
        };
        match (self.scheduler.kind, &check.condition) {
            (_, Condition::ClusterApps { .. }) => stack.then(&["CapacityScheduler.isSystemAppsLimitReached"]),
            (_, Condition::QueueExists { .. }) => {
                stack.then(&["CapacityScheduler.getOrCreateQueueFromPlacementContext"])
            }
            (SchedulerKind::Fair, Condition::QueueIsLeaf { .. }) => stack.then(&["QueueManager.getLeafQueue"]),
            (_, Condition::QueueAcl { .. }) => stack.then(&["FSQueue.hasAccess"]),
            (_, Condition::AmResourceTypes { .. }) => stack.then(&["FairScheduler.validateResourceRequests"]),
            (_, Condition::QueueIsLeaf { .. } | Condition::PlacedByRule { .. }) => stack,
            (_, condition) => submission(stack, condition),
        }
    }

    pub(super) fn admitted(&self) -> Stack {
        self.within(self.scheduler.add_application)
    }
}

/// A check within `submitApplication` of a Capacity leaf, which asks each of its ancestors in turn.
pub(super) fn submission(caller: Stack, condition: &Condition) -> Stack {
    let leaf = caller.then(LEAF_SUBMIT);
    let &Condition::AncestorCounts { height, .. } = condition else { return validation(leaf, condition) };
    let ancestor = (0..height).fold(leaf, |stack, _| stack.then(&["AbstractParentQueue.submitApplication"]));
    ancestor.then(&["AbstractParentQueue.validateSubmitApplication"])
}

/// A check within `validateSubmitApplication` of a Capacity leaf.
pub(super) fn validation(caller: Stack, condition: &Condition) -> Stack {
    let leaf = caller.then(&["AbstractLeafQueue.validateSubmitApplication"]);
    match condition {
        Condition::ParentRunning { .. } => leaf.then(&["AbstractParentQueue.validateSubmitApplication"]),
        _ => leaf,
    }
}
