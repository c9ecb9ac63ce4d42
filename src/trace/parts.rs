//! The places on the map of the ResourceManager.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::model::{EventQueue, Service, Subject};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantArray, Serialize, Deserialize,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Part {
    Users,
    Master,
    Node,
    Clock,
    AdminService,
    ClientService,
    MasterService,
    Launcher,
    Tracker,
    Monitors,
    Tokens,
    MainQueue,
    StoreQueue,
    SchedulerQueue,
    PlacementQueue,
    AppMachine,
    AttemptMachine,
    NodeMachine,
    AppManager,
    NodesList,
    Store,
    Scheduler,
    ContainerMachine,
    /// The frame around all that is inside.
    ResourceManager,
}

impl Part {
    pub fn of_service(service: Service) -> Self {
        match service {
            Service::Dispatcher => Self::MainQueue,
            Service::Admin => Self::AdminService,
            Service::Store => Self::Store,
            Service::Tokens => Self::Tokens,
            Service::ContainerAllocationExpirer
            | Service::AmLivelinessMonitor
            | Service::AmFinishingMonitor
            | Service::AppLifetimeMonitor
            | Service::NmLivelinessMonitor => Self::Monitors,
            Service::NodesList => Self::NodesList,
            Service::Scheduler => Self::Scheduler,
            Service::SchedulerDispatcher => Self::SchedulerQueue,
            Service::ResourceTrackerService => Self::Tracker,
            Service::ApplicationMasterService => Self::MasterService,
            Service::AppManager => Self::AppManager,
            Service::ClientRmService => Self::ClientService,
            Service::Launcher => Self::Launcher,
            Service::ResourceManager | Service::Active => Self::ResourceManager,
        }
    }

    pub fn of_lane(queue: EventQueue) -> Self {
        match queue {
            EventQueue::Main => Self::MainQueue,
            EventQueue::Store => Self::StoreQueue,
            EventQueue::Scheduler => Self::SchedulerQueue,
            EventQueue::Placement => Self::PlacementQueue,
        }
    }

    pub fn of_subject(subject: Subject) -> Self {
        match subject {
            Subject::App(_) => Self::AppMachine,
            Subject::Attempt(_) => Self::AttemptMachine,
            Subject::Container(_) => Self::ContainerMachine,
            Subject::Node(_) => Self::NodeMachine,
        }
    }

    pub fn lane(self) -> Option<EventQueue> {
        EventQueue::ALL.into_iter().find(|&queue| Self::of_lane(queue) == self)
    }
}
