//! One queue: its share of the cluster, its use, and its maximum. Models `AbstractCSQueue`.
//!
//! Transcript: `tests/transcripts/capacity/maximum_capacity.txt`.

use std::sync::Arc;

use super::leaf_queue::LeafQueue;
use super::queue_capacities::{QueuePartition, SchedulingMode};
use super::sorted_children::SortedChildren;

use crate::config::{Change, QueueSettings};
use crate::kernel::Kernel;
use crate::model::{ByLabel, Label, Limit, Millis, Names, QueueState, Resource, UserId};
use crate::scheduler::{Cluster, QueueDetail, QueueId, QueueView, SchedulerApplication};

#[derive(Clone, Debug)]
pub struct CsQueue {
    pub settings: Arc<QueueSettings>,
    pub parent: Option<QueueId>,
    pub children: Vec<QueueId>,
    /// The children, in the order in which they are offered a node.
    pub sorted_children: ByLabel<SortedChildren>,
    pub state: QueueState,
    pub partitions: ByLabel<QueuePartition>,
    /// The label of each of `settings.partitions`.
    pub labels: Vec<Label>,
    /// The reservations that a full parent counts on giving up. Quirk: `AbstractParentQueue.assignContainers` takes
    /// this figure from the queue's metrics, which count only the unlabelled nodes.
    pub unreservable: Resource,
    /// Whether the queue's own ACLs count. Quirk: `createQueue` does not tell the authorizer of a queue that it makes
    /// on demand, so that queue's ACLs count only from the next refresh on.
    pub acls_in_force: bool,
    /// For a managed leaf that a refresh has left without any capacity, its maximum on unlabelled nodes.
    pub deactivated_max: Option<f32>,
    /// For a managed leaf, the part of the cluster that its template stands for.
    pub template_share: Option<f32>,
    /// How many applications have been admitted here or below.
    pub apps: i32,
    /// How many applications count against `max-parallel-apps`.
    pub runnable_apps: i32,
    /// When a leaf last took an application, or a parent last made a child.
    pub last_submitted: Millis,
    pub leaf: Option<LeafQueue>,
}

impl CsQueue {
    pub fn new(settings: Arc<QueueSettings>, parent: Option<QueueId>, names: &mut Names) -> Self {
        let mut queue = Self {
            parent,
            children: Vec::new(),
            sorted_children: ByLabel::default(),
            state: settings.state,
            partitions: ByLabel::default(),
            labels: Vec::new(),
            unreservable: Resource::ZERO,
            acls_in_force: true,
            deactivated_max: None,
            template_share: None,
            apps: 0,
            runnable_apps: 0,
            last_submitted: 0,
            leaf: settings.leaf.map(LeafQueue::new),
            settings: settings.clone(),
        };
        queue.configure(settings, names);
        queue
    }

    /// `setupQueueConfigs`: takes on the capacities and labels of new settings.
    pub fn configure(&mut self, settings: Arc<QueueSettings>, names: &mut Names) {
        for (_, part) in self.partitions.iter_mut() {
            part.unconfigure();
        }
        self.labels = settings.partitions.iter().map(|partition| names.intern_label(&partition.label)).collect();
        for (&label, partition) in self.labels.iter().zip(&settings.partitions) {
            self.partitions[label].configure(partition);
        }
        for label in settings.labels.accessible.iter().flatten() {
            self.partitions[names.intern_label(label)].is_listed = true;
        }
        self.settings = settings;
        self.acls_in_force = true;
        self.deactivated_max = None;
    }

    pub fn accessible_to_partition(&self, label: Label) -> bool {
        label == Label::NONE || self.settings.labels.accessible.is_none() || self.partitions[label].is_listed
    }

    /// `hasPendingResourceRequest`: whether the queue has requests that may have a node in this mode.
    pub fn has_pending_resource_request(&self, mode: SchedulingMode, cluster: &Cluster) -> bool {
        (mode.ignores_exclusivity || self.accessible_to_partition(mode.label))
            && cluster.scale.above_zero(self.partitions[mode.requested_partition()].pending)
    }

    pub fn leaf(&self) -> &LeafQueue {
        self.leaf.as_ref().expect("applications are only in leaves")
    }

    pub fn leaf_mut(&mut self) -> &mut LeafQueue {
        self.leaf.as_mut().expect("applications are only in leaves")
    }

    /// `getNumApplications`. A leaf counts attempts, so it does not count an application that is between two attempts.
    pub fn num_applications(&self) -> i64 {
        self.leaf
            .as_ref()
            .map_or(self.apps.into(), |leaf| (leaf.active.len() + leaf.pending.len() + leaf.non_runnable.len()) as i64)
    }

    /// `appFinished`: an application has left this queue or a queue below it. A draining queue stops once it is empty.
    pub fn app_finished(&mut self) {
        self.apps -= 1;
        if self.state == QueueState::Draining && self.num_applications() == 0 {
            self.state = QueueState::Stopped;
        }
    }

    /// What a parent has left for its children, if its own parent would let it grow to `limit`.
    pub fn left_for_children(&self, limit: Resource, label: Label, cluster: &Cluster) -> Resource {
        let QueuePartition { max, used, .. } = self.partitions[label];
        (if cluster.has(Change::ParentCapsItself) { cluster.scale.min(limit, max) } else { limit }) - used
    }

    /// `getResourceLimitsOfChild`: how far this queue could grow, if so much is `left` under its parent's limit.
    pub fn resource_limits_of_child(&self, left: Resource, label: Label, cluster: &Cluster) -> Resource {
        let round_down = |size| cluster.scale.calculator.round_down(size, cluster.min_allocation());
        let QueuePartition { max, used, .. } = self.partitions[label];
        match cluster.has(Change::ParentCapsItself) {
            true => round_down(left + used),
            false => round_down(cluster.scale.min(left + used, round_down(max))),
        }
    }

    /// Whether the queue uses all its guarantee.
    pub fn is_full(&self, label: Label, cluster: &Cluster) -> bool {
        self.partitions[label].used_capacity(&cluster.scale_of(label), cluster.min_allocation()) >= 1.0
    }

    /// `canAssignToThisQueue`: a queue passes while it uses less than both its `maximum-capacity` and the `limit` that
    /// its parent has left for it. Returns the headroom under the lower of the two.
    ///
    /// A full queue still passes if giving up the reservations in `unreservable` would make room. A queue that borrows
    /// another partition is limited only by that partition's size.
    pub fn can_assign_to_this_queue(
        &self,
        mode: SchedulingMode,
        limit: Resource,
        unreservable: Resource,
        cluster: &Cluster,
    ) -> Result<Resource, Limit> {
        let scale = &cluster.scale;
        let QueuePartition { used, max, .. } = self.partitions[mode.label];
        let limit = if mode.ignores_exclusivity { cluster.labels[mode.label].size } else { scale.min(max, limit) };
        if scale.less_than(used, limit)
            || (scale.above_zero(unreservable) && scale.less_than(used - unreservable, limit))
        {
            Ok(limit - used)
        } else {
            Err(Limit::QueueMax { queue: self.settings.path.clone(), used, limit })
        }
    }

    /// `getUserAndAddIfAbsent`: makes sure that the leaf has a record of the user.
    pub fn add_user_if_absent(&mut self, user: UserId, kernel: &Kernel) {
        if self.leaf().users.get(user).is_none() {
            let name = kernel.names.user(user);
            let weight = self.settings.user_weights.get(&**name).copied().unwrap_or(1.0);
            self.leaf_mut().users.add(user, name.clone(), weight);
        }
    }

    /// `UsersManager.activateApplication`: the application has begun to want containers, so its user counts as active.
    /// Not to be confused with [`Self::activate_applications`], which applies the AM limit.
    pub fn activate_application(&mut self, app: &SchedulerApplication, kernel: &Kernel) {
        // Quirk: `activateApplication` ignores a user whose applications are all pending, and is not called again when
        // one of them becomes active.
        if self.leaf().users.get(app.user).is_none_or(|user| user.active_apps > 0) {
            // Quirk: `activateApplication` makes a record only for a user who was not active, so an active user whose
            // record was removed does not get it back.
            if !self.leaf().users.has_active_applications(app.user) {
                self.add_user_if_absent(app.user, kernel);
            }
            self.leaf_mut().users.activate_application(app.user, app.id);
        }
    }

    pub fn view(&self, label: Label) -> QueueView {
        let QueuePartition { guaranteed, max, used, pending, reserved, am_used, am_limit, .. } = self.partitions[label];
        let detail = self.leaf.as_ref().map_or(QueueDetail::CapacityParent, |leaf| QueueDetail::CapacityLeaf {
            am_used,
            am_limit,
            active_apps: leaf.active.len(),
            pending_apps: leaf.pending.len(),
            max_apps: leaf.max_apps,
            max_apps_per_user: leaf.max_apps_per_user,
        });
        let path = self.settings.path.clone();
        let is_leaf = self.leaf.is_some();
        QueueView { path, is_leaf, state: self.state, guaranteed, max, used, pending, reserved, detail }
    }
}
