//! What FIFO, Capacity and Fair have in common. Models the `YarnScheduler` interface, and the event handlers that each
//! subclass of `AbstractYarnScheduler` has.

use super::app_scheduling_info::PendingChange;
use super::capacity::CapacityScheduler;
use super::fair::FairScheduler;
use super::fifo::FifoScheduler;
use super::{Cluster, QueueId, RmContainer, SchedulerApplication};
use crate::config::SchedulerSettings;
use crate::kernel::Kernel;
use crate::model::{AppAddedEvent, AppId, NodeId, Refusal, Resource};

/// The choices that every scheduler makes, and the changes that every scheduler must hear of. A method that reports a
/// change is called after the [`Cluster`] has been brought up to date.
pub trait YarnScheduler {
    /// `addApplication`: returns the queue that takes a new application, or why no queue does.
    fn add_application(
        &mut self,
        cluster: &Cluster,
        added: &AppAddedEvent,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal>;

    /// `addApplicationAttempt`. With `inherit`, the new attempt has taken over the containers of the previous attempt.
    fn add_application_attempt(&mut self, cluster: &Cluster, app: AppId, inherit: bool, kernel: &mut Kernel);

    /// `doneApplicationAttempt`, which Fair calls `removeApplicationAttempt`.
    fn done_application_attempt(&mut self, cluster: &Cluster, app: AppId, kernel: &mut Kernel);

    /// `doneApplication`, which Fair calls `removeApplication`.
    fn done_application(&mut self, app: &SchedulerApplication);

    /// `AppSchedulingInfo.updatePendingResources`: an application wants more or fewer containers than before.
    fn update_pending_resources(&mut self, app: &SchedulerApplication, change: PendingChange, kernel: &Kernel);

    /// The end of `addNode`, `removeNode` and `updateNodeResource`: the cluster's size may have changed.
    fn cluster_changed(&mut self, cluster: &Cluster, kernel: &mut Kernel);

    /// `nodeUpdate`: a node has heartbeated, so containers may be placed on it.
    fn node_update(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel);

    /// `Queue.recoverContainer`: a node has reported a container from before a restart. The container may have
    /// completed in the meantime.
    fn recover_container(&mut self, cluster: &Cluster, container: &RmContainer, kernel: &Kernel);

    /// `completedContainerInternal`: a container has ended, so its queues are no longer charged for it.
    fn completed_container_internal(&mut self, cluster: &Cluster, container: &RmContainer, kernel: &Kernel);

    /// `SchedulerApplicationAttempt.getHeadroom`: how much more the application could get, as its AM is told.
    fn headroom(&mut self, cluster: &Cluster, app: AppId) -> Resource;
}

/// The scheduler that `yarn.resourcemanager.scheduler.class` plugs in. What only some schedulers do is a `match` on
/// this enum, in the module for that concern.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a ResourceManager has only one")]
pub enum Policy {
    Fifo(FifoScheduler),
    Capacity(CapacityScheduler),
    Fair(FairScheduler),
}

impl Policy {
    pub(super) fn new(cluster: &Cluster, kernel: &mut Kernel) -> Self {
        match &cluster.settings.scheduler {
            SchedulerSettings::Fifo => Self::Fifo(FifoScheduler::default()),
            SchedulerSettings::Capacity(settings) => {
                Self::Capacity(CapacityScheduler::new(settings.clone(), cluster, kernel))
            }
            SchedulerSettings::Fair(settings) => Self::Fair(FairScheduler::new(settings.clone(), cluster, kernel)),
        }
    }

    pub(super) fn scheduler(&mut self) -> &mut dyn YarnScheduler {
        match self {
            Self::Fifo(fifo) => fifo,
            Self::Capacity(capacity) => capacity,
            Self::Fair(fair) => fair,
        }
    }

    /// For the questions that only Capacity can answer.
    pub fn capacity(&self) -> Option<&CapacityScheduler> {
        match self {
            Self::Capacity(capacity) => Some(capacity),
            Self::Fifo(_) | Self::Fair(_) => None,
        }
    }
}
