//! The interface behind which the schedulers differ.

use std::ops::{Deref, DerefMut};

use super::capacity::Capacity;
use super::demand::DemandChange;
use super::fifo::Fifo;
use super::{App, Cluster, Container, QueueView, Slot};
use crate::config::{Groups, SchedulerSettings};
use crate::kernel::Kernel;
use crate::model::{Admission, AppId, NodeId, Resource, Text};

/// A policy's own number for one of its queues.
pub type QueueId = usize;

#[derive(Clone, Copy, Debug)]
pub enum QueueAccess {
    Submit,
    Administer,
}

/// A scheduler's choices. Each hook is called after the shared books have been brought up to date.
pub trait Policy {
    /// The queue that takes a new application, or why none does.
    fn admit(&mut self, admission: &Admission, kernel: &Kernel) -> Result<QueueId, String>;

    fn app_removed(&mut self, app: &App);

    fn attempt_added(&mut self, _cluster: &mut Cluster, _app: AppId, _inherit: bool, _kernel: &mut Kernel) {}

    fn attempt_removed(&mut self, _cluster: &mut Cluster, _app: AppId, _kernel: &mut Kernel) {}

    fn demand_changed(&mut self, _app: &App, _change: DemandChange, _kernel: &Kernel) {}

    /// The master has sent new totals; [`Self::demand_changed`] has seen each of them.
    fn asks_updated(&mut self, _app: &App) {}

    fn priority_changed(&mut self, _app: &App) {}

    /// A node came, went or changed its size.
    fn cluster_changed(&mut self, _cluster: &mut Cluster, _kernel: &mut Kernel) {}

    /// A node has heartbeated: place what should go on it.
    fn offer(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel);

    fn container_ended(&mut self, cluster: &Cluster, container: &Container, kernel: &Kernel);

    /// A node went away with a container that had ended for the scheduler, but not yet for the node.
    fn ended_container_lost(&mut self, _cluster: &Cluster, _slot: &Slot) {}

    /// Gives up the node's reservation, if it has one.
    fn drop_reservation(&mut self, _cluster: &mut Cluster, _node: NodeId, _kernel: &mut Kernel) {}

    /// How much more the application could get, as its master is told.
    fn headroom(&mut self, cluster: &Cluster, app: AppId) -> Resource;

    fn normalize(&self, cluster: &Cluster, size: Resource, max: Resource) -> Resource {
        cluster.scale.calculator.normalize(size, cluster.min_allocation(), max, cluster.min_allocation())
    }

    /// The queue's own cap on the size of a container.
    fn max_allocation(&self, _queue: &str) -> Option<Resource> {
        None
    }

    /// The full path of the queue that goes by `name`.
    fn queue_path(&self, _name: &str) -> Option<Text> {
        None
    }

    /// The priority that an application really gets, given the cluster's highest.
    fn priority(&self, _queue: &str, _asked: Option<i32>, _highest: i32) -> i32 {
        0
    }

    /// Whether the queue's ACLs let `user` in; `None` if there is no such queue.
    fn allows(&self, _queue: &str, _access: QueueAccess, _user: &str, _groups: &Groups) -> Option<bool> {
        Some(true)
    }

    fn knows_labels(&self) -> bool {
        false
    }

    /// Every queue, parents before their children.
    fn queues(&self, cluster: &Cluster) -> Vec<QueueView>;
}

/// An enum rather than a box, so that the scheduler stays a plain value that can be cloned.
#[derive(Clone, Debug)]
pub enum AnyPolicy {
    Fifo(Fifo),
    Capacity(Capacity),
}

impl AnyPolicy {
    pub fn new(cluster: &Cluster, kernel: &mut Kernel) -> Self {
        match &cluster.settings.scheduler {
            SchedulerSettings::Fifo => Self::Fifo(Fifo::default()),
            SchedulerSettings::Capacity(settings) => Self::Capacity(Capacity::new(settings.clone(), cluster, kernel)),
        }
    }
}

impl Deref for AnyPolicy {
    type Target = dyn Policy;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Fifo(policy) => policy,
            Self::Capacity(policy) => policy,
        }
    }
}

impl DerefMut for AnyPolicy {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Fifo(policy) => policy,
            Self::Capacity(policy) => policy,
        }
    }
}
