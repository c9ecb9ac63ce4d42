//! Where a reservation is planned, and where the plan follower changes queues.

use super::{Names, Stack, Walk};
use crate::model::PlanStep;

pub(super) const SUBMIT: &str = "ClientRMService.submitReservation";
pub(super) const FOLLOWER: Names = &["AbstractSchedulerPlanFollower.run"];
const SYNCHRONIZE: &str = "AbstractSchedulerPlanFollower.synchronizePlan";

impl Walk<'_> {
    pub(super) fn plan_step(&self, step: &PlanStep) -> Stack {
        let is_refresh = self.base.is_in(SUBMIT) && !matches!(step, PlanStep::Placed { .. });
        let refresh = ["ClientRMService.refreshScheduler", "AbstractReservationSystem.synchronizePlan"];
        self.within(if is_refresh { &refresh } else { &[] }).then(match step {
            PlanStep::Placed { .. } => &[
                "AlignedPlannerWithGreedy.createReservation",
                "TryManyReservationAgents.createReservation",
                "PlanningAlgorithm.createReservation",
                "PlanningAlgorithm.allocateUser",
                "InMemoryPlan.addReservation",
            ],
            PlanStep::Dropped { .. } => &[SYNCHRONIZE, "SimpleCapacityReplanner.plan"],
            PlanStep::QueueAdded(path) if path.ends_with("-default") => {
                &[SYNCHRONIZE, "CapacitySchedulerPlanFollower.createDefaultReservationQueue"]
            }
            PlanStep::QueueAdded(_) => &[SYNCHRONIZE, "CapacitySchedulerPlanFollower.addReservationQueue"],
            PlanStep::Entitled { .. } => {
                &[SYNCHRONIZE, "AbstractSchedulerPlanFollower.setQueueEntitlement", "CapacityScheduler.setEntitlement"]
            }
            PlanStep::Expired { .. } => &[SYNCHRONIZE, "AbstractSchedulerPlanFollower.cleanupExpiredQueues"],
        })
    }
}
