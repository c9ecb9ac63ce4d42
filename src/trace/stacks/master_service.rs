//! A master's calls on their way down the processor chain and into the scheduler.

use super::transitions::{ATTEMPT_RECOVERED, UNMANAGED_SAVED};
use super::{Names, Stack, Walk, Work, dispatch};
use crate::model::{AllocateStep, Token, UpdateStep};
use crate::trace::Fact;

pub(super) const PLACEMENT_ALLOCATE: &str = "PlacementConstraintProcessor.allocate";
const DEFAULT_REGISTER: &str = "DefaultAMSProcessor.registerApplicationMaster";
const UPDATE_TOKENS: Names = &["SchedulerApplicationAttempt.updateContainerAndNMToken"];
const VALIDATE_UPDATES: Names = &["RMServerUtils.validateAndSplitUpdateResourceRequests"];
const NM_TOKEN: Names = &["NMTokenSecretManagerInRM.createAndGetNMToken"];

/// A processor's methods for registering, allocating and finishing. A class that is not Hadoop's has no frames.
#[rustfmt::skip]
fn methods_of(processor: &str) -> Option<[&'static str; 3]> {
    const REGISTER: &str = "AbstractPlacementProcessor.registerApplicationMaster";
    const FINISH: &str = "AbstractPlacementProcessor.finishApplicationMaster";
    Some(match processor {
        "DefaultAMSProcessor" => [DEFAULT_REGISTER, "DefaultAMSProcessor.allocate", "DefaultAMSProcessor.finishApplicationMaster"],
        "DisabledPlacementProcessor" => ["DisabledPlacementProcessor.registerApplicationMaster", "DisabledPlacementProcessor.allocate", FINISH],
        "SchedulerPlacementProcessor" => [REGISTER, "SchedulerPlacementProcessor.allocate", FINISH],
        "PlacementConstraintProcessor" => [REGISTER, PLACEMENT_ALLOCATE, "PlacementConstraintProcessor.finishApplicationMaster"],
        "VolumeAMSProcessor" => ["VolumeAMSProcessor.registerApplicationMaster", "VolumeAMSProcessor.allocate", "VolumeAMSProcessor.finishApplicationMaster"],
        _ => return None,
    })
}

impl Walk<'_> {
    /// Each processor calls the next, so its frame stays for the rest of the call.
    pub(super) fn enter_processor(&mut self, name: &str) -> Stack {
        let calls = [
            "ApplicationMasterService.registerApplicationMaster",
            "ApplicationMasterService.allocate",
            "ApplicationMasterService.finishApplicationMaster",
        ];
        let call = calls.iter().position(|method| self.call.as_ref().is_some_and(|call| call.is_in(method)));
        let method = methods_of(name).zip(call).map(|(methods, call)| methods[call]);
        self.begin(Work::Other, self.within(method.as_slice()))
    }

    pub(super) fn allocate_step(&mut self, step: AllocateStep) -> Stack {
        // The updates are checked after the other lists, and the step that says so comes at the end of that.
        let precedes_updates = matches!(step, AllocateStep::BlacklistValidated(_) | AllocateStep::ReleasesValidated(_));
        self.work = if precedes_updates { Work::ValidateUpdates } else { Work::Other };
        self.within(match step {
            AllocateStep::Progress(_) => &["DefaultAMSProcessor.handleProgress"],
            AllocateStep::AsksValidated(_) => &["RMServerUtils.normalizeAndValidateRequests"],
            AllocateStep::BlacklistValidated(_) => &["RMServerUtils.validateBlacklistRequest"],
            AllocateStep::ReleasesValidated(_) => &["RMServerUtils.validateContainerReleaseRequest"],
            AllocateStep::UpdatesValidated(_) => VALIDATE_UPDATES,
            AllocateStep::AsksRecorded(_) => {
                return self.in_scheduler().then(&[
                    "SchedulerApplicationAttempt.updateResourceRequests",
                    "AppSchedulingInfo.updateResourceRequests",
                ]);
            }
            AllocateStep::NodeUpdatesAdded(_) => &["DefaultAMSProcessor.handleNodeUpdates"],
            AllocateStep::CompletedAdded(_) => &["RMAppAttemptImpl.pullJustFinishedContainers"],
            AllocateStep::PreemptionAdded(_) => &["DefaultAMSProcessor.generatePreemptionMessage"],
        })
    }

    /// The scheduler's `allocate`, which an attempt also calls for its master's container.
    pub(super) fn in_scheduler(&self) -> Stack {
        self.within(self.scheduler.allocate)
    }

    fn gathering(&self, pull: Names) -> Stack {
        self.in_scheduler().then(self.scheduler.get_allocation).then(pull)
    }

    pub(super) fn acquiring(&self) -> Stack {
        self.gathering(&["SchedulerApplicationAttempt.pullNewlyAllocatedContainers"]).then(UPDATE_TOKENS)
    }

    fn pulling_updates(&self) -> Stack {
        self.gathering(&["SchedulerApplicationAttempt.pullNewlyUpdatedContainers"])
    }

    pub(super) fn acquiring_update(&self) -> Stack {
        self.pulling_updates().then(UPDATE_TOKENS)
    }

    pub(super) fn normalizing(&self) -> Stack {
        let caller = if self.work == Work::Submission {
            self.within(&["RMAppManager.createAndPopulateNewRMApp", "RMAppManager.validateAndCreateResourceRequest"])
        } else if self.work == Work::ValidateUpdates {
            self.within(VALIDATE_UPDATES)
        } else if self.base.is_in(PLACEMENT_ALLOCATE) {
            self.within(&["PlacementConstraintProcessor.dispatchRequestsForPlacement"])
        } else {
            self.in_scheduler()
        };
        caller.then(self.scheduler.normalize)
    }

    pub(super) fn am_token(&self) -> Stack {
        match self.last_fact() {
            Some(Fact::LaunchHandedOver(..)) => dispatch::launcher_token(),
            _ if self.base.is_in(UNMANAGED_SAVED) => self.within(&["AMRMTokenSecretManager.createAndGetAMRMToken"]),
            _ => self.within(&[]).back_to(ATTEMPT_RECOVERED),
        }
    }

    pub(super) fn container_token(&self) -> Stack {
        let is_update = matches!(self.last_fact(), Some(Fact::Update(_, UpdateStep::Applied(_))));
        let caller = if is_update { self.acquiring_update() } else { self.acquiring() };
        caller.then(&["RMContainerTokenSecretManager.createContainerToken"])
    }

    pub(super) fn node_token(&self) -> Stack {
        match self.last_fact() {
            _ if self.base.is_in(DEFAULT_REGISTER) => self.within(NM_TOKEN),
            // The reply is told of a node only once, so the token that follows a container's is for that container's node.
            Some(&Fact::TokenIssued(_, Token::Container(_))) => self.last_stack().without_innermost().then(NM_TOKEN),
            _ => self.gathering(&["SchedulerApplicationAttempt.pullPreviousAttemptContainers"]).then(NM_TOKEN),
        }
    }

    pub(super) fn update(&self, step: UpdateStep) -> Stack {
        const ROLL_BACK: Names = &["AbstractYarnScheduler.rollbackContainerUpdate"];
        let handling = || match self.call {
            Some(_) => self.in_scheduler().then(&["AbstractYarnScheduler.handleContainerUpdates"]),
            None => self.within(ROLL_BACK),
        };
        match step {
            UpdateStep::Refused(_) if self.work == Work::ValidateUpdates => self.within(VALIDATE_UPDATES),
            UpdateStep::Refused(_) => handling(),
            UpdateStep::IncreaseAsked { .. } => handling().then(&["AbstractYarnScheduler.handleIncreaseRequests"]),
            UpdateStep::DecreaseAsked { .. } => handling().then(&["AbstractYarnScheduler.handleDecreaseRequests"]),
            UpdateStep::Applied(_) => self.pulling_updates().then(&["ContainerUpdateContext.swapContainer"]),
            UpdateStep::Confirmed => self.last_stack(),
            UpdateStep::RolledBack { .. } => self.within(ROLL_BACK),
        }
    }
}
