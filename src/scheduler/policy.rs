//! The interface behind which the schedulers differ.

use std::ops::{Deref, DerefMut};

use super::app_scheduling_info::PendingChange;
use super::capacity::CapacityScheduler;
use super::cluster::ContainerAllocation;
use super::fair::FairScheduler;
use super::fifo::FifoScheduler;
use super::{Cluster, ContainerInfo, QueueView, RmContainer, SchedulerApplication};
use crate::config::{Groups, PriorityAcl, Problems, QueueLabels, SchedulerSettings};
use crate::kernel::{CounterVisitor, IdlePeriod, Kernel};
use crate::model::{
    AppAddedEvent, AppId, ContainerId, IdealShare, Label, Limit, Millis, NodeId, Refusal, Resource, ResourceRequest,
    Text, Victim, index_id,
};

index_id! {
    /// A policy's own number for one of its queues.
    QueueId
}

const NO_MOVES: &str = "this scheduler has only one queue";

#[derive(Clone, Copy, Debug)]
pub enum QueueAccess {
    Submit,
    Administer,
}

/// A submission, as placement rules see it.
#[derive(Clone, Copy, Debug)]
pub struct PlacementContext<'a> {
    pub name: &'a str,
    pub user: &'a str,
    pub queue: &'a str,
}

/// A scheduler's choices. A hook that reports a change is called after the shared state has been brought up to date.
pub trait Policy {
    /// The queue that the placement rules choose, `None` if no rule applies, or why they turn the application away.
    fn place_application(&self, _context: PlacementContext, _groups: &Groups) -> Result<Option<Text>, String> {
        Ok(None)
    }

    /// The queue that takes a new application, or why none does.
    fn add_application(
        &mut self,
        cluster: &Cluster,
        added: &AppAddedEvent,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal>;

    /// Takes back an application that was running before a restart, whatever the limits now say.
    fn add_application_on_recovery(
        &mut self,
        cluster: &Cluster,
        added: &AppAddedEvent,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        self.add_application(cluster, added, kernel)
    }

    fn app_removed(&mut self, cluster: &mut Cluster, app: &SchedulerApplication, kernel: &mut Kernel);

    /// Refuses asks that the application's queue could never grant.
    fn validate_resource_requests(
        &self,
        _cluster: &Cluster,
        _app: AppId,
        _asks: &[ResourceRequest],
    ) -> Result<(), Refusal> {
        Ok(())
    }

    /// The checks that come before a move is written to the state store.
    fn pre_validate_move_application(
        &mut self,
        _: &mut Cluster,
        _app: AppId,
        _queue: &str,
        _: &mut Kernel,
    ) -> Result<(), Refusal> {
        Err(NO_MOVES.into())
    }

    /// Moves an application with all that it holds and wants; returns the new queue's path.
    fn move_application(
        &mut self,
        _: &mut Cluster,
        _app: AppId,
        _queue: &str,
        _: &mut Kernel,
    ) -> Result<Text, Refusal> {
        Err(NO_MOVES.into())
    }

    /// Takes on a configuration that was read anew, or says why not.
    fn reinitialize(
        &mut self,
        _new: Result<&SchedulerSettings, &Problems>,
        _: &mut Cluster,
        _: &mut Kernel,
    ) -> Result<(), String> {
        Ok(())
    }

    /// One pass of the background work that recomputes demand and shares.
    fn update(&mut self, _cluster: &mut Cluster, _kernel: &mut Kernel) {}

    /// One pass of the background work that removes empty dynamic queues.
    fn check_queues(&mut self, _cluster: &mut Cluster, _kernel: &mut Kernel) {}

    /// One pass of the background work that chooses containers to take back, or why it was given up.
    fn edit_schedule(&mut self, _cluster: &mut Cluster, _kernel: &mut Kernel) -> Result<(), String> {
        Ok(())
    }

    /// Passes capacity from a managed parent's idle leaves to those that wait for some.
    fn manage_queue(&mut self, _cluster: &Cluster, _parent: &str, _kernel: &mut Kernel) {}

    /// The live containers that have been chosen, oldest choice first.
    fn victims(&self, _cluster: &Cluster) -> Vec<Victim> {
        Vec::new()
    }

    /// Empty unless Capacity's preemption has made a round.
    fn ideal_shares(&self) -> &[IdealShare] {
        &[]
    }

    /// Notes that a container's master is to be warned.
    fn mark_container_for_preemption(&mut self, _cluster: &Cluster, _container: ContainerId) {}

    /// Whether the kill of a chosen container goes astray, and leaves it running.
    fn is_kill_ineffective(&mut self, _cluster: &mut Cluster, _id: ContainerId, _kernel: &mut Kernel) -> bool {
        false
    }

    /// The chosen containers that the application's master is to be told of now.
    fn containers_to_preempt(&mut self, _app: &SchedulerApplication) -> Vec<ContainerId> {
        Vec::new()
    }

    /// When the passing of time alone will next kill a container.
    fn next_kill(&self) -> Option<Millis> {
        None
    }

    /// A container whose time is up; if it has ended already, also how it then was.
    fn pop_due_kill(&mut self, _now: Millis) -> Option<(ContainerId, Option<RmContainer>)> {
        None
    }

    /// When somebody will next have waited long enough for anything, if the idle period goes on.
    fn next_timeout(&self, _idle: &IdlePeriod) -> Millis {
        Millis::MAX
    }

    /// Shows its counters of offers, in an order that holds throughout an idle period.
    fn visit_counters(&mut self, _cluster: &mut Cluster, _visit: CounterVisitor) {}

    /// Brings its time stamps to where they would be after `length` more idle time.
    fn skip(&mut self, _idle: &IdlePeriod, _length: Millis) {}

    fn attempt_added(&mut self, _cluster: &mut Cluster, _app: AppId, _inherit: bool, _kernel: &mut Kernel) {}

    fn attempt_removed(&mut self, _cluster: &mut Cluster, _app: AppId, _kernel: &mut Kernel) {}

    fn pending_changed(&mut self, _app: &SchedulerApplication, _change: PendingChange, _kernel: &Kernel) {}

    /// The master has sent asks. If any of them were totals, [`Self::pending_changed`] has seen each.
    fn asks_updated(&mut self, _app: &SchedulerApplication, _has_new_totals: bool) {}

    /// An increase that was still asked for has given way to another update.
    fn increase_withdrawn(&mut self, _size: Resource) {}

    fn priority_changed(&mut self, _app: &SchedulerApplication) {}

    /// A node came, went or changed its size.
    fn cluster_changed(&mut self, _cluster: &mut Cluster, _kernel: &mut Kernel) {}

    /// A node has heartbeated: place what should go on it.
    fn node_update(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel);

    /// Whether it takes scheduling requests, and containers for which the placement processor has chosen the node.
    fn placement_constraint_enabled(&self) -> bool {
        false
    }

    /// The queues' last word on such a container; if it passes, they are charged for it.
    fn accept_placed(
        &mut self,
        _cluster: &Cluster,
        _placement: &ContainerAllocation,
        _kernel: &Kernel,
    ) -> Result<(), Limit> {
        Ok(())
    }

    /// A node has reported a container from before a restart. It may have completed in the meantime.
    fn container_recovered(&mut self, _cluster: &Cluster, _container: &RmContainer, _kernel: &Kernel) {}

    fn completed_container_internal(&mut self, cluster: &Cluster, container: &RmContainer, kernel: &Kernel);

    /// A node went away with a container that had ended for the scheduler, but not yet for the node.
    fn ended_container_lost(&mut self, _cluster: &Cluster, _slot: &ContainerInfo) {}

    /// Gives up the node's reservation, if it has one.
    fn unreserve_node(&mut self, _cluster: &mut Cluster, _node: NodeId, _kernel: &mut Kernel) {}

    /// How much more the application could get, as its master is told.
    fn headroom(&mut self, cluster: &Cluster, app: AppId) -> Resource;

    fn normalize(&self, cluster: &Cluster, size: Resource, max: Resource) -> Resource {
        cluster.scale.calculator.normalize(size, cluster.min_allocation(), max, cluster.min_allocation())
    }

    /// The size above which the application's asks are not rounded up.
    fn rounding_cap(&self, _app: &SchedulerApplication, cluster_max: Resource) -> Resource {
        cluster_max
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
    fn application_priority(&self, _queue: &str, _asked: Option<i32>, _highest: i32) -> i32 {
        0
    }

    fn priority_acl(&self, _queue: &str) -> Option<&PriorityAcl> {
        None
    }

    /// Whether the queue's ACLs let `user` in; `None` if there is no such queue.
    fn check_access(&self, _queue: &str, _access: QueueAccess, _user: &str, _groups: &Groups) -> Option<bool> {
        Some(true)
    }

    /// Whether several queues have this short name.
    fn is_ambiguous(&self, _name: &str) -> bool {
        false
    }

    /// Whether `user` may submit to a queue that does not exist.
    fn check_access_to_missing_queue(&self, _queue: &str, _user: &str, _groups: &Groups) -> bool {
        true
    }

    /// Creates the queue of a new application if it is missing and that cannot wait until [`Self::add_application`].
    fn get_or_create_queue(&mut self, _cluster: &Cluster, _queue: &str, _kernel: &mut Kernel) -> Result<(), Refusal> {
        Ok(())
    }

    fn supports_node_labels(&self) -> bool {
        false
    }

    /// The labels that a queue may ask for; `None` if there is no such queue.
    fn queue_labels(&self, _queue: &str) -> Option<&QueueLabels> {
        Some(QueueLabels::NONE)
    }

    fn default_label(&self, _app: &SchedulerApplication) -> Option<&str> {
        None
    }

    /// A node has been given its label anew, which may be the one it had `earlier`.
    fn node_relabelled(&mut self, _cluster: &Cluster, _node: NodeId, _earlier: Label, _kernel: &Kernel) {}

    /// Whether labels leave each of the application's requests any node at all.
    fn check_labels(&self, _cluster: &Cluster, _app: &SchedulerApplication) -> Result<(), Limit> {
        Ok(())
    }

    /// Every queue, parents before their children. Under Capacity the figures are those of the unlabelled nodes.
    fn queues(&self, cluster: &Cluster) -> Vec<QueueView>;

    /// The same for the nodes of one label. A scheduler that ignores labels has one set of figures for all.
    fn queues_in(&self, cluster: &Cluster, _label: Label) -> Vec<QueueView> {
        self.queues(cluster)
    }
}

/// An enum rather than a box, so that the scheduler stays a plain value that can be cloned.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "there is one to a ResourceManager")]
pub enum AnyPolicy {
    Fifo(FifoScheduler),
    Capacity(CapacityScheduler),
    Fair(FairScheduler),
}

impl AnyPolicy {
    pub fn new(cluster: &Cluster, kernel: &mut Kernel) -> Self {
        match &cluster.settings.scheduler {
            SchedulerSettings::Fifo => Self::Fifo(FifoScheduler::default()),
            SchedulerSettings::Capacity(settings) => {
                Self::Capacity(CapacityScheduler::new(settings.clone(), cluster, kernel))
            }
            SchedulerSettings::Fair(settings) => Self::Fair(FairScheduler::new(settings.clone(), cluster, kernel)),
        }
    }
}

impl Deref for AnyPolicy {
    type Target = dyn Policy;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Fifo(policy) => policy,
            Self::Capacity(policy) => policy,
            Self::Fair(policy) => policy,
        }
    }
}

impl DerefMut for AnyPolicy {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Fifo(policy) => policy,
            Self::Capacity(policy) => policy,
            Self::Fair(policy) => policy,
        }
    }
}
