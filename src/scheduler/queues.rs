//! What the rest of the ResourceManager asks about queues, and the upkeep of the queues. Models the queue methods of
//! `YarnScheduler`. FIFO has a single queue, which is open to all.

use super::{Cluster, PlanQueue, Policy, QueueView, Scheduler};
use crate::config::{Change, Groups, Problems, SchedulerSettings};
use crate::kernel::Kernel;
use crate::model::{Label, Refusal, Resource, Text, index_id};

index_id! {
    /// A scheduler's own number for one of its queues.
    QueueId
}

/// `QueueACL`.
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

impl Policy {
    pub fn is_leaf(&self, path: &str) -> bool {
        match self {
            Self::Fifo(_) => true,
            Self::Capacity(capacity) => capacity.is_leaf(path),
            Self::Fair(fair) => fair.is_leaf(path),
        }
    }

    /// The refusal of a move to a queue that does not exist.
    pub fn why_no_target(&self, name: &str) -> Option<Refusal> {
        match self {
            Self::Fifo(_) => None,
            Self::Capacity(capacity) => capacity.why_no_target(name),
            Self::Fair(fair) => fair.why_no_target(name),
        }
    }

    pub fn path_of(&self, queue: QueueId) -> Text {
        match self {
            Self::Fifo(_) => "default".into(),
            Self::Capacity(capacity) => capacity.path_of(queue),
            Self::Fair(fair) => fair.path_of(queue),
        }
    }

    /// `PlacementManager.placeApplication`: the queue that the placement rules choose, `None` if no rule applies, or
    /// why the rules turn the application away.
    pub fn place_application(&self, context: PlacementContext, groups: &Groups) -> Result<Option<Text>, String> {
        match self {
            Self::Fifo(_) => Ok(None),
            Self::Capacity(capacity) => capacity.placement_for_app(context, groups),
            Self::Fair(fair) => fair.placement_for_app(context, groups),
        }
    }

    /// The full path of the queue that goes by `name`. Fair answers only for a reservable queue, with its default
    /// child.
    pub fn queue_path(&self, name: &str) -> Option<Text> {
        match self {
            Self::Fifo(_) => None,
            Self::Capacity(capacity) => capacity.queue_path(name),
            Self::Fair(fair) => fair.resolve_reservation_queue_name(name),
        }
    }

    /// FIFO puts everything in its one queue, whatever the name.
    pub fn has_queue(&self, name: &str) -> bool {
        match self {
            Self::Fifo(_) => true,
            Self::Capacity(capacity) => capacity.queue_path(name).is_some(),
            Self::Fair(fair) => fair.has_queue(name),
        }
    }

    /// `checkAccess`: whether the queue's ACLs let `user` in. Capacity lets anybody into a queue that never existed.
    pub fn check_access(&self, queue: &str, access: QueueAccess, user: &str, groups: &Groups) -> bool {
        match self {
            Self::Fifo(_) => true,
            Self::Capacity(capacity) => capacity.check_access(queue, access, user, groups),
            Self::Fair(fair) => fair.check_access(queue, access, user, groups),
        }
    }

    /// The queue's own cap on the size of a container.
    pub fn max_allocation(&self, queue: &str) -> Option<Resource> {
        match self {
            Self::Fifo(_) => None,
            Self::Capacity(capacity) => capacity.leaf_settings(queue).map(|leaf| leaf.max_allocation),
            Self::Fair(fair) => fair.max_allocation(queue),
        }
    }

    /// Every queue, parents before their children. Under Capacity the figures are for the unlabelled nodes.
    pub fn queues(&self, cluster: &Cluster) -> Vec<QueueView> {
        self.queues_in(cluster, Label::NONE)
    }

    /// Every queue's figures for the nodes of one label. A scheduler that ignores labels has one set of figures.
    pub fn queues_in(&self, cluster: &Cluster, label: Label) -> Vec<QueueView> {
        match self {
            Self::Fifo(fifo) => vec![fifo.view(cluster)],
            Self::Capacity(capacity) => capacity.views(label),
            Self::Fair(fair) => fair.views(cluster),
        }
    }
}

impl Scheduler {
    /// `getMaximumResourceCapability`: the largest container that an application in `queue` may ask for.
    pub fn maximum_resource_capability(&self, queue: &str, kernel: &Kernel) -> Resource {
        let cluster = self.cluster.max_allocation(kernel.now);
        self.policy.max_allocation(queue).map_or(cluster, |queue| queue.componentwise_min(cluster))
    }

    /// Capacity creates a new application's queue before the application is stored, because
    /// `checkAndGetApplicationLifetime` needs the queue. Fair waits until `addApplication`.
    pub fn create_queue_for_submission(&mut self, queue: &str, kernel: &mut Kernel) -> Result<(), Refusal> {
        if let Policy::Capacity(capacity) = &mut self.policy
            && self.cluster.has(Change::QueueCreatedAtSubmission)
        {
            capacity.find_or_create_queue(queue, &self.cluster, kernel)?;
        }
        Ok(())
    }

    /// `checkAndGetApplicationLifetime`: the seconds that an application gets which has `asked` for so many. Only
    /// Capacity's leaves have a say.
    pub fn application_lifetime(&self, queue: &str, asked: i64) -> i64 {
        let leaf = self.policy.capacity().and_then(|capacity| capacity.leaf_settings(queue));
        leaf.map_or(asked, |leaf| leaf.lifetimes.granted(asked))
    }

    /// A reservable queue, as the plan follower works on it.
    pub fn plan_queue(&mut self, path: &str) -> Option<PlanQueue<'_>> {
        let Policy::Capacity(capacity) = &mut self.policy else { return None };
        capacity.plan_queue(path, &mut self.cluster)
    }

    /// `reinitialize`: takes on a configuration that was read anew, or says why not.
    pub fn reinitialize(
        &mut self,
        new: Result<&SchedulerSettings, &Problems>,
        kernel: &mut Kernel,
    ) -> Result<(), Refusal> {
        match &mut self.policy {
            Policy::Fifo(_) => {}
            Policy::Capacity(capacity) => capacity.reinitialize(new, &self.cluster, kernel)?,
            // Fair only logs a file that it cannot read, and carries on with the old file.
            Policy::Fair(fair) => {
                if let Ok(SchedulerSettings::Fair(settings)) = new {
                    fair.on_reload(settings.clone(), &self.cluster, kernel);
                }
            }
        }
        Ok(())
    }

    /// One pass of `UpdateThread`, in which Fair works out demand and shares.
    pub fn update(&mut self, kernel: &mut Kernel) {
        if let Policy::Fair(fair) = &mut self.policy {
            fair.update(&self.cluster, kernel);
        }
    }

    /// One pass of the thread that removes the idle ones among the queues that were made on demand.
    pub fn check_queues(&mut self, kernel: &mut Kernel) {
        match &mut self.policy {
            Policy::Fifo(_) => {}
            Policy::Capacity(capacity) => capacity.prepare_for_auto_deletion(kernel),
            Policy::Fair(fair) => fair.on_check(&self.cluster, kernel),
        }
    }

    /// `AUTO_QUEUE_DELETION`.
    pub(super) fn remove_auto_created_queue(&mut self, path: &str, kernel: &mut Kernel) {
        if let Policy::Capacity(capacity) = &mut self.policy {
            capacity.remove_auto_created_queue(path, &self.cluster, kernel);
        }
    }

    /// `MANAGE_QUEUE`: Capacity passes capacity from a managed parent's idle leaves to its waiting leaves.
    pub(super) fn manage_queue(&mut self, parent: &str, kernel: &mut Kernel) {
        if let Policy::Capacity(capacity) = &mut self.policy {
            capacity.validate_and_apply_queue_management_changes(parent, &self.cluster, kernel);
        }
    }
}
