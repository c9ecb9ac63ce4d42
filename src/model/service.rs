//! The ResourceManager's services.

use strum::{Display, EnumCount, IntoStaticStr};

/// Each converts to the name of the Hadoop class that it models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumCount, IntoStaticStr)]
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
    UnlaunchedMonitor,
    #[strum(serialize = "AMLivelinessMonitor")]
    MasterMonitor,
    #[strum(serialize = "AMFinishingMonitor")]
    FinishingMonitor,
    #[strum(serialize = "NodesListManager")]
    NodesList,
    #[strum(serialize = "ResourceScheduler")]
    Scheduler,
    #[strum(serialize = "SchedulerEventDispatcher")]
    SchedulerDispatcher,
    #[strum(serialize = "NMLivelinessMonitor")]
    NodeMonitor,
    #[strum(serialize = "ResourceTrackerService")]
    Tracker,
    #[strum(serialize = "ApplicationMasterService")]
    Masters,
    #[strum(serialize = "RMAppManager")]
    AppManager,
    #[strum(serialize = "ClientRMService")]
    Clients,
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
