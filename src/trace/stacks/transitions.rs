//! The class that Hadoop runs for each arc of the four state machines. An arc that is not listed has none.

use super::{Names, Stack};
use crate::model::Subject;

pub(super) const APP_RECOVERED: &str = "RMAppImpl$RMAppRecoveredTransition.transition";
pub(super) const ATTEMPT_RECOVERED: &str = "RMAppAttemptImpl$AttemptRecoveredTransition.transition";
pub(super) const UNMANAGED_SAVED: &str = "RMAppAttemptImpl$UnmanagedAMAttemptSavedTransition.transition";
pub(super) const NEWLY_SAVING: &str = "RMAppImpl$RMAppNewlySavingTransition.transition";
pub(super) const DROP_REPORTS: Names = &["RMAppAttemptImpl.addJustFinishedContainer"];

/// Adds a machine's frames to those of its `caller`. `from` is `None` for an event that is invalid.
pub(super) fn inside(caller: Stack, subject: Subject, from: Option<&str>, on: &str) -> Stack {
    type Table = fn(&str, &str) -> Option<&'static str>;
    let (handle, table): (_, Table) = match subject {
        Subject::App(_) => ("RMAppImpl.handle", of_app),
        Subject::Attempt(_) => ("RMAppAttemptImpl.handle", of_attempt),
        Subject::Container(_) => ("RMContainerImpl.handle", of_container),
        Subject::Node(_) => ("RMNodeImpl.handle", of_node),
    };
    caller.then(&[handle, "StateMachineFactory.doTransition"]).then(from.and_then(|from| table(from, on)).as_slice())
}

#[rustfmt::skip]
fn of_app(from: &str, on: &str) -> Option<&'static str> {
    Some(match (on, from) {
        ("START", "NEW") => NEWLY_SAVING,
        ("RECOVER", _) => APP_RECOVERED,
        ("APP_NEW_SAVED", "NEW_SAVING") => "RMAppImpl$AddApplicationToSchedulerTransition.transition",
        ("APP_ACCEPTED", "SUBMITTED") => "RMAppImpl$StartAppAttemptTransition.transition",
        ("ATTEMPT_LAUNCHED", _) => "RMAppImpl$AttemptLaunchedTransition.transition",
        ("ATTEMPT_REGISTERED", "ACCEPTED") => "RMAppImpl$RMAppStateUpdateTransition.transition",
        ("APP_RUNNING_ON_NODE", _) => "RMAppImpl$AppRunningOnNodeTransition.transition",
        ("NODE_UPDATE", "NEW" | "NEW_SAVING" | "SUBMITTED" | "ACCEPTED" | "RUNNING") => "RMAppImpl$RMAppNodeUpdateTransition.transition",
        ("ATTEMPT_FAILED", "ACCEPTED" | "RUNNING" | "KILLING") => "RMAppImpl$AttemptFailedTransition.transition",
        ("KILL", "NEW") => "RMAppImpl$AppKilledTransition.transition",
        ("KILL", "ACCEPTED" | "RUNNING") => "RMAppImpl$KillAttemptTransition.transition",
        ("KILL" | "APP_REJECTED", "NEW" | "NEW_SAVING" | "SUBMITTED")
        | ("ATTEMPT_FINISHED", "ACCEPTED")
        | ("ATTEMPT_KILLED", _)
        | ("ATTEMPT_UNREGISTERED", "RUNNING" | "KILLING") => "RMAppImpl$FinalSavingTransition.transition",
        ("ATTEMPT_FINISHED", "FINAL_SAVING") => "RMAppImpl$AttemptFinishedAtFinalSavingTransition.transition",
        ("ATTEMPT_FINISHED", "RUNNING" | "FINISHING" | "KILLING") => "RMAppImpl$AppFinishedTransition.transition",
        ("APP_UPDATE_SAVED", "FINAL_SAVING") => "RMAppImpl$FinalStateSavedTransition.transition",
        _ => return None,
    })
}

#[rustfmt::skip]
fn of_attempt(from: &str, on: &str) -> Option<&'static str> {
    Some(match (on, from) {
        ("START", _) => "RMAppAttemptImpl$AttemptStartedTransition.transition",
        ("RECOVER", _) => ATTEMPT_RECOVERED,
        ("ATTEMPT_ADDED", "SUBMITTED") => "RMAppAttemptImpl$ScheduleTransition.transition",
        ("CONTAINER_ALLOCATED", "SCHEDULED") => "RMAppAttemptImpl$AMContainerAllocatedTransition.transition",
        ("ATTEMPT_NEW_SAVED", "ALLOCATED_SAVING") => "RMAppAttemptImpl$AttemptStoredTransition.transition",
        ("ATTEMPT_NEW_SAVED", "LAUNCHED_UNMANAGED_SAVING") => UNMANAGED_SAVED,
        ("LAUNCHED", "ALLOCATED") => "RMAppAttemptImpl$AMLaunchedTransition.transition",
        ("REGISTERED", "ALLOCATED" | "LAUNCHED") => "RMAppAttemptImpl$AMRegisteredTransition.transition",
        ("STATUS_UPDATE", "RUNNING") => "RMAppAttemptImpl$StatusUpdateTransition.transition",
        ("UNREGISTERED", "RUNNING") => "RMAppAttemptImpl$AMUnregisteredTransition.transition",
        ("CONTAINER_FINISHED", "LAUNCHED" | "RUNNING") => "RMAppAttemptImpl$ContainerFinishedTransition.transition",
        ("CONTAINER_FINISHED", "FINAL_SAVING") => "RMAppAttemptImpl$ContainerFinishedAtFinalSavingTransition.transition",
        ("CONTAINER_FINISHED", "FINISHING") => "RMAppAttemptImpl$AMFinishingContainerFinishedTransition.transition",
        ("CONTAINER_FINISHED", "FINISHED" | "FAILED" | "KILLED") => "RMAppAttemptImpl$ContainerFinishedAtFinalStateTransition.transition",
        ("EXPIRE", "FINAL_SAVING") => "RMAppAttemptImpl$AMExpiredAtFinalSavingTransition.transition",
        ("EXPIRE", "FINISHING") => "RMAppAttemptImpl$FinalTransition.transition",
        ("ATTEMPT_UPDATE_SAVED", _) => "RMAppAttemptImpl$FinalStateSavedTransition.transition",
        (_, "FINAL_SAVING" | "FINISHING" | "FINISHED" | "FAILED" | "KILLED") | ("REGISTERED", "RUNNING") => return None,
        ("KILL" | "EXPIRE" | "LAUNCH_FAILED" | "CONTAINER_FINISHED" | "REGISTERED", _) => "RMAppAttemptImpl$FinalSavingTransition.transition",
        _ => return None,
    })
}

#[rustfmt::skip]
fn of_container(from: &str, on: &str) -> Option<&'static str> {
    Some(match (on, from) {
        ("START", _) => "RMContainerImpl$ContainerStartedTransition.transition",
        ("RESERVED", _) => "RMContainerImpl$ContainerReservedTransition.transition",
        ("RECOVER", _) => "RMContainerImpl$ContainerRecoveredTransition.transition",
        ("ACQUIRED", "ALLOCATED") => "RMContainerImpl$AcquiredTransition.transition",
        ("EXPIRE" | "KILL", "ALLOCATED") | ("FINISHED", "ACQUIRED" | "RUNNING") => "RMContainerImpl$FinishedTransition.transition",
        ("EXPIRE" | "KILL" | "RELEASED", "ACQUIRED" | "RUNNING") => "RMContainerImpl$KillTransition.transition",
        ("ACQUIRE_UPDATED_CONTAINER", _) => "RMContainerImpl$ContainerAcquiredWhileRunningTransition.transition",
        ("NM_DONE_CHANGE_RESOURCE", _) => "RMContainerImpl$NMReportedContainerChangeIsDoneTransition.transition",
        _ => return None,
    })
}

#[rustfmt::skip]
fn of_node(from: &str, on: &str) -> Option<&'static str> {
    Some(match (on, from) {
        ("STATUS_UPDATE", "RUNNING" | "DECOMMISSIONING") => "RMNodeImpl$StatusUpdateWhenHealthyTransition.transition",
        ("STATUS_UPDATE", _) => "RMNodeImpl$StatusUpdateWhenUnHealthyTransition.transition",
        ("STARTED", _) => "RMNodeImpl$AddNodeTransition.transition",
        ("RECONNECTED", _) => "RMNodeImpl$ReconnectNodeTransition.transition",
        ("RESOURCE_UPDATE", "RUNNING" | "DECOMMISSIONING") => "RMNodeImpl$UpdateNodeResourceWhenRunningTransition.transition",
        ("RESOURCE_UPDATE", _) => "RMNodeImpl$UpdateNodeResourceWhenUnusableTransition.transition",
        ("CLEANUP_APP", _) => "RMNodeImpl$CleanUpAppTransition.transition",
        ("CLEANUP_CONTAINER", _) => "RMNodeImpl$CleanUpContainerTransition.transition",
        ("UPDATE_CONTAINER", _) => "RMNodeImpl$UpdateContainersTransition.transition",
        ("FINISHED_CONTAINERS_PULLED_BY_AM", _) => "RMNodeImpl$AddContainersToBeRemovedFromNMTransition.transition",
        ("GRACEFUL_DECOMMISSION", _) => "RMNodeImpl$DecommissioningNodeTransition.transition",
        ("RECOMMISSION", _) => "RMNodeImpl$RecommissionNodeTransition.transition",
        ("EXPIRE" | "REBOOTING" | "SHUTDOWN" | "DECOMMISSION", _) => "RMNodeImpl$DeactivateNodeTransition.transition",
        _ => return None,
    })
}
