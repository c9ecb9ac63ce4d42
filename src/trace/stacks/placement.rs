//! The placement processor, its dispatcher, and the tasks of their two pools. A task is a lambda, which has no frame.

use super::master_service::PLACEMENT_ALLOCATE;
use super::{Names, SchedulerKind, Stack, Thread, Walk, Work};
use crate::model::{DispatcherStep, Limit, PlacementStep, PlacementTask};

const DO_PLACEMENT: &str = "DefaultPlacementAlgorithm.doPlacement";
const ATTEMPT: &str = "DefaultPlacementAlgorithm.attemptPlacementOnNode";
const VALIDATE: &str = "DefaultPlacementAlgorithm.validatePlacement";
const REJECTED: &str = "PlacementConstraintProcessor.handleRejectedRequests";
const RESPONSE: &str = "PlacementConstraintProcessor.handleSchedulingResponse";
const DISPATCH: &str = "PlacementDispatcher.dispatch";

impl Walk<'_> {
    pub(super) fn take_placement_task(&mut self, task: &PlacementTask) -> Stack {
        match task {
            PlacementTask::Place(_) => {
                self.begin(Work::Other, Stack::on(Thread::PlacementAlgorithmPool, &[]));
                self.in_algorithm(&[])
            }
            PlacementTask::Commit { .. } => {
                let method = match self.scheduler.kind {
                    SchedulerKind::Capacity => "CapacityScheduler.attemptAllocationOnNode",
                    _ => "AbstractYarnScheduler.attemptAllocationOnNode",
                };
                self.begin(Work::Commit, Stack::on(Thread::PlacementSchedulingPool, &[method]))
            }
        }
    }

    /// An algorithm that is not Hadoop's has no frames.
    fn in_algorithm(&self, names: Names) -> Stack {
        match self.rm.settings.am_service.algorithm {
            Some(_) => self.within(&[]),
            None => self.within(&["DefaultPlacementAlgorithm.place"]).then(names),
        }
    }

    fn in_processor(&self, names: Names) -> Stack {
        self.within(&[]).back_to(PLACEMENT_ALLOCATE).then(names)
    }

    pub(super) fn placement_step(&self, step: &PlacementStep) -> Stack {
        match step {
            PlacementStep::RuleRegistered(_) => {
                self.within(&["AbstractPlacementProcessor.processPlacementConstraints"])
            }
            PlacementStep::Batched { round: 1, .. } => {
                self.in_processor(&["PlacementConstraintProcessor.dispatchRequestsForPlacement", DISPATCH])
            }
            PlacementStep::Batched { .. } => {
                self.in_processor(&["PlacementConstraintProcessor.reDispatchRetryableRequests", DISPATCH])
            }
            PlacementStep::Pass { .. }
            | PlacementStep::BatchLost(_)
            | PlacementStep::Verdict { limit: Some(Limit::Blacklisted), .. } => self.in_algorithm(&[DO_PLACEMENT]),
            PlacementStep::Verdict { .. } => self.in_algorithm(&[DO_PLACEMENT, ATTEMPT]),
            PlacementStep::TemporaryTags { .. } => {
                self.in_algorithm(&[DO_PLACEMENT, "LocalAllocationTagsManager.addTempTags"])
            }
            PlacementStep::Withdrawn { .. } => self.in_algorithm(&[VALIDATE, ATTEMPT]),
            PlacementStep::Planned { .. } => self.in_algorithm(&["PlacementDispatcher.collect"]),
            PlacementStep::Committed { .. }
            | PlacementStep::CommitRefused { .. }
            | PlacementStep::CommitLost { .. } => self.within(&[]),
            PlacementStep::Retry { .. } if self.work == Work::Commit => {
                Stack::on(Thread::PlacementSchedulingPool, &[RESPONSE])
            }
            PlacementStep::Retry { .. } => self.in_processor(&[REJECTED, RESPONSE]),
            PlacementStep::Rejected(_) => self.in_processor(&[REJECTED]),
        }
    }

    pub(super) fn dispatcher_step(&self, step: DispatcherStep) -> Stack {
        match step {
            DispatcherStep::Validating(_) => self.in_algorithm(&[VALIDATE]),
            DispatcherStep::TagsCleaned => self.in_algorithm(&["LocalAllocationTagsManager.cleanTempContainers"]),
            DispatcherStep::PlacedPulled(_) => self.in_processor(&[
                "PlacementConstraintProcessor.schedulePlacedRequests",
                "PlacementDispatcher.pullPlacedRequests",
            ]),
            DispatcherStep::UnplacedPulled(_) => {
                self.in_processor(&[REJECTED, "PlacementDispatcher.pullRejectedRequests"])
            }
            DispatcherStep::Cleared => self.within(&["PlacementDispatcher.clearApplicationState"]),
        }
    }
}
