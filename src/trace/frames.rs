//! Where Hadoop takes a step.

use crate::config::SchedulerSettings;
use crate::model::{EventQueue, Note};
use crate::rm::Call;
use crate::sim::{Occurrence, World};

/// A method on Hadoop's call stack. A nested class is written `Outer.Inner`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub class: &'static str,
    pub method: &'static str,
}

const fn frame(class: &'static str, method: &'static str) -> Frame {
    Frame { class, method }
}

/// The method in which a thread of Hadoop's took up the work that `what` belongs to. `before` is that of the entry
/// before, in the same step of the world.
pub(super) fn outermost(world: &World, what: &Occurrence, before: Option<Frame>) -> Option<Frame> {
    match what {
        Occurrence::Call(_, call) => of_call(world, call),
        Occurrence::Inside(Note::Dispatched(queue, _)) => of_dispatch(*queue),
        Occurrence::Inside(_) | Occurrence::Answer(..) => before,
        Occurrence::Am(..) | Occurrence::Action(_) | Occurrence::ImpossibleAction(..) => None,
    }
}

fn of_call(world: &World, call: &Call) -> Option<Frame> {
    Some(match call {
        Call::Advance { .. } | Call::Report | Call::Start(_) | Call::Restart => return None,
        Call::CheckLiveness => frame("AbstractLivelinessMonitor.PingChecker", "run"),
        Call::UpdateShares => frame("AbstractYarnScheduler.UpdateThread", "work"),
        Call::CheckQueues => frame("FairScheduler.AllocationReloadListener", "onCheck"),
        Call::Preempt => match world.plan.settings.scheduler {
            SchedulerSettings::Fair(_) => frame("FSPreemptionThread", "work"),
            _ => frame("SchedulingMonitor.PolicyInvoker", "run"),
        },
        Call::RefreshQueues { .. } => frame("AdminService", "refreshQueues"),
        Call::ResizeNode { .. } => frame("AdminService", "updateNodeResource"),
        Call::AddLabel { .. } => frame("AdminService", "addToClusterNodeLabels"),
        Call::LabelNode { .. } => frame("AdminService", "replaceLabelsOnNode"),
        Call::RegisterNode { .. } => frame("ResourceTrackerService", "registerNodeManager"),
        Call::Heartbeat { .. } => frame("ResourceTrackerService", "nodeHeartbeat"),
        Call::UnregisterNode { .. } => frame("ResourceTrackerService", "unRegisterNodeManager"),
        Call::Submit(_) => frame("ClientRMService", "submitApplication"),
        Call::Kill { .. } => frame("ClientRMService", "forceKillApplication"),
        Call::Move { .. } => frame("ClientRMService", "moveApplicationAcrossQueues"),
        Call::SetPriority { .. } => frame("ClientRMService", "updateApplicationPriority"),
        Call::AmLaunched { .. } => frame("AMLauncher", "run"),
        Call::RegisterAm(_) => frame("ApplicationMasterService", "registerApplicationMaster"),
        Call::Allocate(_) => frame("ApplicationMasterService", "allocate"),
        Call::FinishAm { .. } => frame("ApplicationMasterService", "finishApplicationMaster"),
    })
}

/// The placement processor's pools run lambdas, which have no name of their own.
fn of_dispatch(queue: EventQueue) -> Option<Frame> {
    match queue {
        EventQueue::Main | EventQueue::Store => Some(frame("AsyncDispatcher", "dispatch")),
        EventQueue::Scheduler => Some(frame("EventDispatcher.EventProcessor", "run")),
        EventQueue::Placement => None,
    }
}
