//! The ResourceManager's services. Models the subclasses of Hadoop's `Service`.

use strum::{Display, EnumCount, IntoStaticStr};

/// Each variant converts to the name of the Hadoop class that it models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumCount, IntoStaticStr)]
#[allow(clippy::enum_variant_names, reason = "these are Hadoop's names")]
pub enum Service {
    ResourceManager,
    #[strum(serialize = "AsyncDispatcher")]
    Dispatcher,
    #[strum(serialize = "AdminService")]
    Admin,
    #[strum(serialize = "RMActiveServices")]
    Active,
    #[strum(serialize = "RMStateStore")]
    Store,
    #[strum(serialize = "RMSecretManagerService")]
    Tokens,
    #[strum(serialize = "ContainerAllocationExpirer")]
    ContainerAllocationExpirer,
    #[strum(serialize = "AMLivelinessMonitor")]
    AmLivelinessMonitor,
    #[strum(serialize = "AMFinishingMonitor")]
    AmFinishingMonitor,
    #[strum(serialize = "RMAppLifetimeMonitor")]
    AppLifetimeMonitor,
    #[strum(serialize = "NodesListManager")]
    NodesList,
    #[strum(serialize = "ResourceScheduler")]
    Scheduler,
    #[strum(serialize = "SchedulerEventDispatcher")]
    SchedulerDispatcher,
    #[strum(serialize = "NMLivelinessMonitor")]
    NmLivelinessMonitor,
    #[strum(serialize = "ResourceTrackerService")]
    ResourceTrackerService,
    #[strum(serialize = "ApplicationMasterService")]
    ApplicationMasterService,
    #[strum(serialize = "RMAppManager")]
    AppManager,
    #[strum(serialize = "ClientRMService")]
    ClientRmService,
    #[strum(serialize = "ApplicationMasterLauncher")]
    Launcher,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
pub enum ServiceState {
    #[default]
    NotInited,
    Inited,
    Started,
    Stopped,
}
