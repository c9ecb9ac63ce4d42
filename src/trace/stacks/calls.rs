//! The methods that take calls, and the loops of Hadoop's background threads.

use super::{
    Names, SchedulerKind, Stack, Thread, Walk, Work, hadoop_2_6, heartbeat::Phase, plans, preemption, services,
};
use crate::model::Service;
use crate::rm::Call;

const PING_CHECKER: Names = &["AbstractLivelinessMonitor$PingChecker.run"];

impl Walk<'_> {
    pub(super) fn take_call(&mut self, call: &Call) -> Stack {
        let stack = self.entry_of(call);
        self.call = Some(stack.clone());
        let (work, inner): (_, Names) = match call {
            Call::Submit(_) => (Work::Submission, &["RMAppManager.submitApplication"]),
            Call::Move { legacy: false, .. } => (Work::Move, &[]),
            Call::Move { legacy: true, .. } => (Work::OldMove, &[]),
            Call::RefreshQueues { .. } => (Work::Refresh, self.scheduler.reinitialize),
            Call::Schedule { .. } if self.scheduler.kind == SchedulerKind::Fair => {
                (Work::Heartbeat(Phase::Arrival), &[])
            }
            Call::Schedule { .. } => (Work::Heartbeat(Phase::Arrival), &["CapacityScheduler.schedule"]),
            Call::Commit { .. } => (Work::Commit, &[]),
            Call::RegisterAm(_) => (Work::Other, &["AMSProcessingChain.registerApplicationMaster"]),
            Call::Allocate(_) => (Work::Other, &["AMSProcessingChain.allocate"]),
            Call::FinishAm { .. } => (Work::Other, &["AMSProcessingChain.finishApplicationMaster"]),
            _ => (Work::Other, &[]),
        };
        self.begin(work, stack.clone().then(inner));
        stack
    }

    fn entry_of(&self, call: &Call) -> Stack {
        use Thread::*;
        let is_fair = self.scheduler.kind == SchedulerKind::Fair;
        let (thread, names): (_, Names) = match call {
            Call::Start(_) => (Main, services::MAIN),
            Call::Move { legacy: true, .. } => return hadoop_2_6::client(),
            Call::Preempt => return preemption::round(&self.rm.settings.scheduler),
            Call::CheckLiveness => (ContainerExpirer, PING_CHECKER),
            Call::UpdateShares if is_fair => {
                (SchedulerUpdate, &["AbstractYarnScheduler$UpdateThread.work", "FairScheduler.update"])
            }
            Call::CheckQueues if is_fair => {
                (AllocationFileReloader, &["FairScheduler$AllocationReloadListener.onCheck"])
            }
            Call::CheckQueues if self.rm.settings.scheduler.queue_check_interval().is_some() => (
                QueueDeletionMonitor,
                &["SchedulingMonitor.invokePolicy", "AutoCreatedQueueDeletionPolicy.editSchedule"],
            ),
            Call::Schedule { .. } if is_fair => (
                ContinuousScheduling,
                &["FairScheduler$ContinuousSchedulingThread.work", "FairScheduler.continuousSchedulingAttempt"],
            ),
            Call::Schedule { .. } => (AsyncScheduling, &["CapacityScheduler$AsyncScheduleThread.work"]),
            Call::Commit { .. } => (Committer, &["CapacityScheduler$ResourceCommitterService.work"]),
            Call::CheckDecommissioning => (DecommissioningTimer, &["DecommissioningNodesWatcher$PollTimerTask.run"]),
            Call::FollowPlans => (PlanFollower, plans::FOLLOWER),
            Call::Restart | Call::Advance { .. } | Call::Report | Call::UpdateShares | Call::CheckQueues => {
                (Outside, &[])
            }

            Call::RefreshQueues { .. } => (AdminCalls, &["AdminService.refreshQueues"]),
            Call::RefreshNodes { .. } => (
                AdminCalls,
                &[
                    "AdminService.refreshNodes",
                    "NodesListManager.refreshHostsReader",
                    "NodesListManager.handleExcludeNodeList",
                ],
            ),
            Call::ResizeNode { .. } => (AdminCalls, &["AdminService.updateNodeResource"]),
            Call::AddLabel { .. } => {
                (AdminCalls, &["AdminService.addToClusterNodeLabels", "RMNodeLabelsManager.addToCluserNodeLabels"])
            }
            Call::LabelNode { .. } => {
                (AdminCalls, &["AdminService.replaceLabelsOnNode", "RMNodeLabelsManager.replaceLabelsOnNode"])
            }

            Call::RegisterNode { .. } => (NodeCalls, &["ResourceTrackerService.registerNodeManager"]),
            Call::Heartbeat { .. } => (NodeCalls, &["ResourceTrackerService.nodeHeartbeat"]),
            Call::UnregisterNode { .. } => (NodeCalls, &["ResourceTrackerService.unRegisterNodeManager"]),

            Call::Submit(_) => (ClientCalls, &["ClientRMService.submitApplication"]),
            Call::SubmitReservation(_) => (ClientCalls, &[plans::SUBMIT]),
            Call::DeleteReservation { .. } => (ClientCalls, &["ClientRMService.deleteReservation"]),
            Call::Kill { .. } => (ClientCalls, &["ClientRMService.forceKillApplication"]),
            Call::Move { .. } => (ClientCalls, &["ClientRMService.moveApplicationAcrossQueues"]),
            Call::SetPriority { .. } => (ClientCalls, &["ClientRMService.updateApplicationPriority"]),

            Call::AmLaunched { .. } => (LauncherPool, &["AMLauncher.run", "AMLauncher.launch"]),
            Call::RegisterAm(_) => (MasterCalls, &["ApplicationMasterService.registerApplicationMaster"]),
            Call::Allocate(_) => (MasterCalls, &["ApplicationMasterService.allocate"]),
            Call::FinishAm { .. } => (MasterCalls, &["ApplicationMasterService.finishApplicationMaster"]),
        };
        Stack::on(thread, names)
    }
}

pub(super) fn expiry(monitor: Service) -> Stack {
    let (thread, expire) = match monitor {
        Service::ContainerAllocationExpirer => (Thread::ContainerExpirer, "ContainerAllocationExpirer.expire"),
        Service::NmLivelinessMonitor => (Thread::NmMonitor, "NMLivelinessMonitor.expire"),
        Service::AppLifetimeMonitor => (Thread::LifetimeMonitor, "RMAppLifetimeMonitor.expire"),
        _ => (Thread::AmMonitor, "AMLivelinessMonitor.expire"),
    };
    Stack::on(thread, PING_CHECKER).then(&[expire])
}
