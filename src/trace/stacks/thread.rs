//! The threads of a ResourceManager and of a master.

use strum::{IntoStaticStr, VariantArray};

/// A pool counts as one thread, with the name of its first. Ports are the default ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
pub enum Thread {
    /// No thread of Hadoop's takes the step: a person does, or a framework that is not shown.
    #[strum(serialize = "(outside Hadoop)")]
    Outside,

    // The ResourceManager's.
    #[strum(serialize = "main")]
    Main,
    #[strum(serialize = "shutdown-hook-0")]
    Shutdown,
    #[strum(serialize = "IPC Server handler 0 on default port 8030")]
    MasterCalls,
    #[strum(serialize = "IPC Server handler 0 on default port 8031")]
    NodeCalls,
    #[strum(serialize = "IPC Server handler 0 on default port 8032")]
    ClientCalls,
    #[strum(serialize = "IPC Server handler 0 on default port 8033")]
    AdminCalls,
    #[strum(serialize = "RM Event dispatcher")]
    Dispatcher,
    /// The main dispatcher of Hadoop 2.6.
    #[strum(serialize = "AsyncDispatcher event handler")]
    OldDispatcher,
    #[strum(serialize = "RM StateStore dispatcher")]
    StoreDispatcher,
    #[strum(serialize = "SchedulerEventDispatcher:Event Processor")]
    SchedulerDispatcher,
    #[strum(serialize = "ApplicationMaster Launcher")]
    Launcher,
    #[strum(serialize = "ApplicationMasterLauncher #0")]
    LauncherPool,
    #[strum(
        serialize = "Ping Checker for org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.ContainerAllocationExpirer"
    )]
    ContainerExpirer,
    #[strum(serialize = "Ping Checker for AMLivelinessMonitor")]
    AmMonitor,
    #[strum(serialize = "Ping Checker for NMLivelinessMonitor")]
    NmMonitor,
    #[strum(serialize = "SchedulerUpdateThread")]
    SchedulerUpdate,
    #[strum(serialize = "AllocationFileReloader")]
    AllocationFileReloader,
    #[strum(serialize = "FSPreemptionThread")]
    FairPreemption,
    #[strum(serialize = "Preemption Timer")]
    PreemptionTimer,
    #[strum(serialize = "SchedulingMonitor (ProportionalCapacityPreemptionPolicy)")]
    SchedulingMonitor,
    #[strum(
        serialize = "SchedulingMonitor (org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AutoCreatedQueueDeletionPolicy)"
    )]
    QueueDeletionMonitor,
    #[strum(
        serialize = "Ping Checker for org.apache.hadoop.yarn.server.resourcemanager.rmapp.monitor.RMAppLifetimeMonitor"
    )]
    LifetimeMonitor,
    #[strum(serialize = "AsyncCapacitySchedulerThread0")]
    AsyncScheduling,
    #[strum(serialize = "FairSchedulerContinuousScheduling")]
    ContinuousScheduling,
    /// Java numbers the threads and timers that have no name, so the numbers vary.
    #[strum(serialize = "Thread-2")]
    Committer,
    #[strum(serialize = "Timer-1")]
    DecommissioningTimer,
    #[strum(serialize = "pool-3-thread-1")]
    PlanFollower,
    /// Java numbers the pools that have no name in the order of their making, so the numbers vary.
    #[strum(serialize = "pool-1-thread-1")]
    PlacementAlgorithmPool,
    #[strum(serialize = "pool-2-thread-1")]
    PlacementSchedulingPool,

    // A master's.
    #[strum(serialize = "main")]
    AmMain,
    #[strum(serialize = "AMRM Heartbeater thread")]
    AmHeartbeat,
    #[strum(serialize = "AMRM Callback Handler Thread")]
    AmCallback,
    /// Its number varies too.
    #[strum(serialize = "Thread-1")]
    AmLaunch,
    /// The two spaces are Hadoop's.
    #[strum(serialize = "Container  Event Dispatcher")]
    NmClientDispatcher,
    #[strum(serialize = "org.apache.hadoop.yarn.client.api.async.impl.NMClientAsyncImpl #0")]
    NmClientPool,
}

impl Thread {
    /// As a thread dump shows it.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether it runs in a master's process.
    pub fn is_masters(self) -> bool {
        use Thread::*;
        matches!(self, AmMain | AmHeartbeat | AmCallback | AmLaunch | NmClientDispatcher | NmClientPool)
    }
}
