//! Where an application is activated or held back, and where a queue is created.

use super::transitions::NEWLY_SAVING;
use super::{Names, SchedulerKind, Stack, Walk, Work};
use crate::model::Limit;

const ACTIVATE: Names = &["AbstractLeafQueue.activateApplications"];
const SUBMIT_ATTEMPT: Names =
    &["AbstractLeafQueue.submitApplicationAttempt", "AbstractLeafQueue.addApplicationAttempt"];

impl Walk<'_> {
    /// The method that looks at the waiting applications, as far as the work tells.
    fn activating(&self) -> Stack {
        match (self.scheduler.kind, self.work) {
            (_, Work::Move) => self.activating_in_move(),
            (SchedulerKind::Capacity, Work::AddAttempt) => self.within(SUBMIT_ATTEMPT),
            (SchedulerKind::Capacity, Work::ChangeCluster) => {
                self.within(&["AbstractParentQueue.updateClusterResource"])
            }
            (SchedulerKind::Fair, Work::RemoveAttempt) => {
                self.within(&["MaxRunningAppsEnforcer.updateRunnabilityOnAppRemoval"])
            }
            (SchedulerKind::Fair, Work::Refresh) => self.within(&["MaxRunningAppsEnforcer.updateRunnabilityOnReload"]),
            _ => self.within(&[]),
        }
    }

    pub(super) fn activation(&self) -> Stack {
        match self.scheduler.kind {
            SchedulerKind::Fair => self.activating().then(&["FSLeafQueue.addApp"]),
            _ => self.activating().then(ACTIVATE),
        }
    }

    pub(super) fn activation_refused(&self, limit: &Limit) -> Stack {
        match (self.scheduler.kind, limit) {
            // Hadoop does not look at a non-runnable application on a heartbeat. The step only says so.
            (SchedulerKind::Fair, _) if matches!(self.work, Work::Heartbeat(_)) => self.scheduling(),
            (SchedulerKind::Fair, _) => self.within(&["MaxRunningAppsEnforcer.canAppBeRunnable"]),
            (_, Limit::MaxRunningApps { .. }) => self.within(&["CSMaxRunningAppsEnforcer.checkRunnabilityWithUpdate"]),
            (_, Limit::NoNodes) => self.activating(),
            _ => self.activating().then(ACTIVATE),
        }
    }

    pub(super) fn queue_creation(&self) -> Stack {
        let lifetime: Names =
            if self.base.is_in(NEWLY_SAVING) { &["CapacityScheduler.checkAndGetApplicationLifetime"] } else { &[] };
        self.within(lifetime).then(&[
            "CapacityScheduler.getOrCreateQueueFromPlacementContext",
            "CapacitySchedulerQueueManager.createQueue",
        ])
    }
}
