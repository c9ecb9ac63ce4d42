//! The events that pass through the ResourceManager's queues. Models the subclasses of `AbstractEvent`, under their
//! event types' names.

use strum::{Display, EnumCount, EnumDiscriminants, IntoStaticStr, VariantArray};

use super::{
    AppId, AttemptId, ContainerId, ContainerStatus, Few, FinalApplicationStatus, NodeId, PlacementTask, RackId,
    Refusal, Resource, Text, UserId,
};

/// Each event is moved several times on its way, so large and rare contents are boxed.
#[derive(Clone, Debug, EnumDiscriminants)]
#[strum_discriminants(name(EventType), derive(Display, EnumCount, IntoStaticStr, VariantArray))]
pub enum Event {
    #[strum_discriminants(strum(serialize = "RMApp"))]
    App(AppId, RmAppEvent),
    #[strum_discriminants(strum(serialize = "RMAppAttempt"))]
    Attempt(AttemptId, RmAppAttemptEvent),
    #[strum_discriminants(strum(serialize = "RMNode"))]
    Node(NodeId, RmNodeEvent),
    Scheduler(SchedulerEvent),
    #[strum_discriminants(strum(serialize = "NodesListManager"))]
    NodesList(NodeId, NodesListEvent),
    #[strum_discriminants(strum(serialize = "RMAppManager"))]
    AppManager(AppId, AppManagerEvent),
    #[strum_discriminants(strum(serialize = "AMLauncher"))]
    Launcher(AttemptId, AmLauncherEvent),
    #[strum_discriminants(strum(serialize = "RMStateStore"))]
    Store(RmStateStoreEvent),
    Placement(PlacementTask),
}

impl Event {
    pub fn event_type(&self) -> EventType {
        self.into()
    }

    /// Whether even a heartbeat without news brings this event.
    pub fn is_routine(&self) -> bool {
        match self {
            Self::Node(_, RmNodeEvent::StatusUpdate { finished, resized, .. }) => {
                finished.is_empty() && resized.is_empty()
            }
            Self::Scheduler(SchedulerEvent::NodeUpdate(_, updates)) => updates.is_none(),
            Self::Attempt(_, RmAppAttemptEvent::StatusUpdate { .. }) => true,
            _ => false,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::App(_, event) => event.into(),
            Self::Attempt(_, event) => event.into(),
            Self::Node(_, event) => event.into(),
            Self::Scheduler(event) => event.into(),
            Self::NodesList(_, event) => event.into(),
            Self::AppManager(_, event) => event.into(),
            Self::Launcher(_, event) => event.into(),
            Self::Store(event) => event.into(),
            Self::Placement(task) => task.into(),
        }
    }
}

/// The event queues, in the order in which they are served.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventQueue {
    Main,
    Store,
    Scheduler,
    /// The tasks of the placement processor's thread pools.
    Placement,
}

impl EventQueue {
    pub const ALL: [Self; 4] = [Self::Main, Self::Store, Self::Scheduler, Self::Placement];
}

/// Declares a machine's events, and `$kind`: the same without their data, for its transition table.
macro_rules! machine_events {
    ($(#[$doc:meta])* $name:ident / $kind:ident { $($body:tt)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, IntoStaticStr, EnumDiscriminants)]
        #[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
        #[strum_discriminants(name($kind), derive(IntoStaticStr), strum(serialize_all = "SCREAMING_SNAKE_CASE"))]
        pub enum $name { $($body)* }

        impl From<$kind> for usize {
            fn from(kind: $kind) -> usize {
                kind as usize
            }
        }
    };
}

machine_events! {
    /// `RMAppEventType`.
    RmAppEvent / RmAppEventType {
        Start,
        Kill { by: Text },
        AppNewSaved,
        AppUpdateSaved,
        AppAccepted,
        AppRejected { why: Box<Refusal> },
        AttemptLaunched,
        AttemptRegistered,
        AttemptUnregistered,
        AttemptFinished,
        AttemptFailed { keep_containers: bool },
        AttemptKilled,
        NodeUpdate(NodeId),
        AppRunningOnNode(NodeId),
        Recover,
        /// Only in Hadoop 2.6. With `fault`, the scheduler fails.
        Move { fault: bool, queue: Text, user: Text },
    }
}

machine_events! {
    /// `RMAppAttemptEventType`.
    RmAppAttemptEvent / RmAppAttemptEventType {
        Start { inherit: bool },
        Kill,
        AttemptAdded,
        ContainerAllocated,
        ContainerFinished(NodeId, ContainerStatus),
        AttemptNewSaved,
        AttemptUpdateSaved,
        Launched,
        LaunchFailed,
        Registered,
        StatusUpdate { progress: f32 },
        Unregistered(FinalApplicationStatus),
        Expire,
        Recover,
    }
}

machine_events! {
    /// `RMContainerEventType`. These never queue: the scheduler hands them over directly.
    RmContainerEvent / RmContainerEventType {
        Start,
        Reserved,
        Acquired,
        Launched,
        Finished(super::ExitStatus),
        Released,
        Expire,
        Kill(super::ExitStatus),
        /// With the container's exit status, if it ended while no ResourceManager listened.
        Recover(Option<super::ExitStatus>),
        AcquireUpdatedContainer,
        NmDoneChangeResource,
    }
}

machine_events! {
    /// `RMNodeEventType`.
    RmNodeEvent / RmNodeEventType {
        Started { finished: Vec<ContainerStatus> },
        StatusUpdate { healthy: bool, finished: Box<[ContainerStatus]>, resized: Box<[ContainerId]> },
        Reconnected { size: Box<Resource>, finished: Vec<ContainerStatus> },
        ResourceUpdate(Box<ResourceOption>),
        CleanupApp(AppId),
        CleanupContainer(ContainerId),
        UpdateContainer(ContainerId, Box<Resource>),
        FinishedContainersPulledByAm(Few<ContainerId>),
        Expire,
        Rebooting,
        Shutdown,
        Decommission,
        /// With how many seconds the node may take to drain; negative for no limit.
        GracefulDecommission(i32),
        Recommission,
    }
}

/// `ResourceOption`: a node's new size.
#[derive(Clone, Copy, Debug)]
pub struct ResourceOption {
    pub size: Resource,
    /// Whether the overcommit timeout is 0, so that containers which no longer fit are killed at once.
    pub kills_excess: bool,
}

/// `UpdatedContainerInfo`: what a node has reported since the scheduler last looked at the node.
#[derive(Clone, Debug, Default)]
pub struct UpdatedContainerInfo {
    pub launched: Few<ContainerId>,
    pub finished: Few<ContainerStatus>,
    /// The increases that the node has carried out.
    pub resized: Vec<ContainerId>,
}

/// `AppAddedSchedulerEvent`: what the scheduler is told of a new application.
#[derive(Clone, Debug)]
pub struct AppAddedEvent {
    pub app: AppId,
    pub user: UserId,
    pub queue: Text,
    /// Whether a placement rule chose the queue.
    pub placed_by_rule: bool,
    pub priority: i32,
    /// The size of the AM; `None` for an unmanaged AM.
    pub am_resource: Option<Resource>,
    pub am_label: super::Label,
    pub reservation: Option<super::ReservationId>,
}

/// `SchedulerEventType`.
#[derive(Clone, Debug, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum SchedulerEvent {
    /// `containers` are what the node had when it registered, as after a restart.
    NodeAdded {
        node: NodeId,
        rack: RackId,
        size: Box<Resource>,
        containers: Box<UpdatedContainerInfo>,
    },
    NodeRemoved(NodeId),
    NodeUpdate(NodeId, Option<Box<UpdatedContainerInfo>>),
    NodeResourceUpdate(NodeId, Box<ResourceOption>),
    NodeLabelsUpdate(NodeId),
    AppAdded(Box<AppAddedEvent>),
    AppRemoved(AppId),
    AppAttemptAdded {
        attempt: AttemptId,
        inherit: bool,
    },
    AppAttemptRemoved {
        attempt: AttemptId,
        keep_containers: bool,
        /// Only a failed attempt can have a successor.
        has_failed: bool,
    },
    ContainerExpired(ContainerId),
    /// Frees the temporary container of an update.
    ReleaseContainer(ContainerId),
    MarkContainerForPreemption(ContainerId),
    MarkContainerForKillable(ContainerId),
    KillReservedContainer(ContainerId, NodeId),
    /// The path of a managed parent whose leaves are to gain or lose capacity.
    ManageQueue(Text),
    /// The path of a queue that was made on demand, and has been idle.
    AutoQueueDeletion(Text),
}

#[derive(Clone, Copy, Debug, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[allow(clippy::enum_variant_names, reason = "these are Hadoop's names")]
pub enum NodesListEvent {
    NodeUsable,
    NodeUnusable,
    NodeDecommissioning,
}

#[derive(Clone, Copy, Debug, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum AppManagerEvent {
    AppCompleted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum AmLauncherEvent {
    Launch,
    Cleanup,
}

/// `RMStateStoreEventType`.
#[derive(Clone, Copy, Debug, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum RmStateStoreEvent {
    StoreApp(AppId),
    /// The store confirms the write to the application only if it records the application's end.
    UpdateApp {
        app: AppId,
        is_end: bool,
    },
    RemoveApp(AppId),
    StoreAppAttempt(AttemptId),
    UpdateAppAttempt(AttemptId),
}
