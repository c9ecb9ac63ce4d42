//! The Capacity scheduler: a tree of queues, each guaranteed a part of the cluster and allowed to borrow up to a
//! maximum. Models `CapacityScheduler`.
//!
//! A new application meets these rules, in order:
//!
//! 1. `mapping_placement_rule` chooses a queue, which `auto_creation` may have to make.
//! 2. `acls` and `admission` may refuse the application.
//! 3. `max_running_apps_enforcer` may keep it non-runnable (`max-parallel-apps`).
//! 4. `am_limit` may keep it pending (`activateApplications`).
//!
//! A node's `heartbeat` then looks for one container at a time:
//!
//! 1. `assign_containers` walks down the tree, in the order of `queue_ordering_policy` and then of `ordering_policy`.
//! 2. Each queue must be below its maximum (`cs_queue`), and the user within the `user_limit`.
//! 3. `regular_container_allocator` weighs locality, and proposes a container or a reservation.
//! 4. `commit` checks the proposal once more, and applies it (`tryCommit`).
//!
//! With `async_scheduling` a thread makes that search instead, and the commit comes later. With multi-node placement the
//! search is for a whole `candidate_node_set`.
//!
//! `update_cluster_resource` turns the configured capacities into resources, and `preemption` takes back what a queue
//! has borrowed.

mod acls;
mod activities;
mod admission;
mod am_limit;
mod assign_containers;
mod async_scheduling;
mod auto_creation;
mod candidate_node_set;
mod commit;
mod cs_queue;
mod diagnostics;
mod headroom;
mod heartbeat;
mod idle;
mod inquiry;
mod labels;
mod leaf_attempts;
mod leaf_queue;
mod log;
mod managed_parent_queue;
mod mapping_placement_rule;
mod max_running_apps_enforcer;
mod move_application;
mod ordering_policy;
mod pending_ordering_policy;
mod plan_queue;
mod preemption;
mod priority;
mod queue_capacities;
mod queue_deletion;
mod queue_manager;
mod queue_ordering_policy;
mod regular_container_allocator;
mod reinitialize;
mod resource_calculation_driver;
mod satisfied_apps;
mod sorted_children;
mod update_cluster_resource;
mod user_group_mapping;
mod user_limit;
mod users_manager;

use std::sync::Arc;

use super::app_scheduling_info::{Activity, PendingChange};
use super::{Cluster, QueueId, QueueView, RmContainer, SchedulerApplication, YarnScheduler};
use crate::config::{AmsProcessor, CapacitySettings, Hadoop, MultiNodeSettings, QueueSettings};
use crate::kernel::Kernel;
use crate::model::{
    AppAddedEvent, AppId, ByApp, ByLabel, Label, NodeId, Refusal, Resource, RmContainerState, Text, UserId,
};
use async_scheduling::ResourceCommitterService;
use cs_queue::CsQueue;
pub use inquiry::LeafCopies;
use max_running_apps_enforcer::CsMaxRunningAppsEnforcer;
pub use plan_queue::PlanQueue;
use preemption::ProportionalCapacityPreemptionPolicy;
use queue_manager::QueueManager;
use users_manager::UserRef;

#[derive(Clone, Debug)]
pub struct CapacityScheduler {
    settings: Arc<CapacitySettings>,
    queues: QueueManager,
    /// As the settings had it at the start. A refresh does not change this flag.
    derives_fractions: bool,
    /// The leaf and the user record from which each application's headroom is worked out.
    ///
    /// Quirk: only `computeUserLimitAndSetHeadroom` sets the provider, so the headroom is zero until the leaf has
    /// considered the application.
    headroom_providers: ByApp<(QueueId, UserRef)>,
    /// What an attempt's AM counts for in each partition, once the AM's node has been given another label.
    relabelled_ams: ByApp<ByLabel<Resource>>,
    max_running_enforcer: CsMaxRunningAppsEnforcer,
    pub(super) preemption: ProportionalCapacityPreemptionPolicy,
    /// Whether the placement processor is in use. It places containers for leaves that have nothing pending, so the
    /// limit that such a leaf was last offered shows in its headroom.
    has_placement_processor: bool,
    /// `None` unless scheduling is asynchronous. A refresh changes neither this nor `multi_node`.
    pub(super) committer: Option<ResourceCommitterService>,
    pub(super) multi_node: Option<MultiNodeSettings>,
    /// The queues that were idle when `queue_deletion` last looked.
    marked_for_deletion: Vec<Text>,
    hadoop: Hadoop,
}

impl CapacityScheduler {
    pub fn new(settings: Arc<CapacitySettings>, cluster: &Cluster, kernel: &mut Kernel) -> Self {
        let mut capacity = Self {
            queues: QueueManager::new(&settings, &mut kernel.names),
            derives_fractions: settings.derives_fractions,
            committer: settings.asynchronous.map(ResourceCommitterService::new),
            multi_node: settings.multi_node,
            marked_for_deletion: Vec::new(),
            hadoop: cluster.settings.hadoop,
            settings,
            headroom_providers: ByApp::default(),
            relabelled_ams: ByApp::default(),
            max_running_enforcer: CsMaxRunningAppsEnforcer::default(),
            preemption: ProportionalCapacityPreemptionPolicy::default(),
            has_placement_processor: cluster.settings.am_service.chain.contains(&AmsProcessor::PlacementProcessor),
        };
        if !capacity.settings.legacy_mode {
            // A reservable queue and its leaf have no other fractions until their partition has nodes.
            for id in capacity.queues.ids().collect::<Vec<_>>() {
                capacity.queues.update_absolute_capacities(id, false);
            }
        }
        capacity.update_cluster_resource_from_root(&capacity.settings.clone(), cluster, kernel);
        capacity
    }

    pub(super) fn queue_path(&self, name: &str) -> Option<Text> {
        self.queues.find(name).map(|queue| self.queues[queue].settings.path.clone())
    }

    /// Whether several queues have this short name.
    pub fn is_ambiguous(&self, name: &str) -> bool {
        self.queues.is_ambiguous(name)
    }

    /// `None` unless a leaf goes by this name.
    pub(super) fn leaf_settings(&self, queue: &str) -> Option<&QueueSettings> {
        Some(&*self.queues[self.queues.find(queue)?].settings).filter(|queue| queue.leaf.is_some())
    }

    pub(super) fn views(&self, label: Label) -> Vec<QueueView> {
        self.queues.iter().map(|queue| queue.view(label)).collect()
    }

    /// The end of `allocate`, when the AM has changed a total.
    pub(super) fn demand_updated(&mut self, app: &SchedulerApplication) {
        if !app.attempt.is_waiting_for_am_container {
            self.queues[app.queue].leaf_mut().demand_updated(app);
        }
    }

    /// `AbstractLeafQueue.allocateResource` and `releaseResource`: adds `size`, which may be negative, to what the
    /// application's user and queues use on a node.
    fn allocate_resource(
        &mut self,
        app: &SchedulerApplication,
        node: NodeId,
        size: Resource,
        cluster: &Cluster,
        kernel: &Kernel,
    ) {
        self.queues[app.queue].leaf_mut().require_reordering(app);
        self.inc_used_resource(app.queue, app.user, cluster.label_of(node), size, cluster, kernel);
    }

    fn inc_used_resource(
        &mut self,
        id: QueueId,
        user: UserId,
        label: Label,
        size: Resource,
        cluster: &Cluster,
        kernel: &Kernel,
    ) {
        self.queues[id].add_user_if_absent(user, kernel);
        self.queues[id].leaf_mut().users.update_user_resource_usage(user, label, size, cluster);
        self.queues.inc_used_resource(id, label, size);
    }
}

impl YarnScheduler for CapacityScheduler {
    fn add_application(
        &mut self,
        cluster: &Cluster,
        added: &AppAddedEvent,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        self.submit_application(added, cluster, kernel)
    }

    fn done_application(&mut self, app: &SchedulerApplication) {
        self.headroom_providers.swap_remove(&app.id);
        let users = &mut self.queues[app.queue].leaf_mut().users;
        users.deactivate_application(app.user, app.id);
        users.keep_dropped(|record| self.headroom_providers.values().any(|&source| source == (app.queue, record)));
        self.queues.update_upwards(app.queue, CsQueue::app_finished);
    }

    fn add_application_attempt(&mut self, cluster: &Cluster, app: AppId, inherit: bool, kernel: &mut Kernel) {
        if !inherit {
            self.headroom_providers.swap_remove(&app);
        }
        self.track_app(&cluster.apps[&app], cluster, kernel);
    }

    fn done_application_attempt(&mut self, cluster: &Cluster, app: AppId, kernel: &mut Kernel) {
        self.relabelled_ams.swap_remove(&app);
        self.update_runnability_on_app_removal(&cluster.apps[&app], cluster, kernel);
    }

    fn update_pending_resources(&mut self, app: &SchedulerApplication, change: PendingChange, kernel: &Kernel) {
        let queue = &mut self.queues[app.queue];
        if change.relabelled.is_some() || !change.pending.fits_in(Resource::ZERO) {
            queue.leaf_mut().satisfied.forget();
        }
        match change.activity {
            Some(Activity::Activate) => queue.activate_application(app, kernel),
            Some(Activity::Deactivate) => queue.leaf_mut().users.deactivate_application(app.user, app.id),
            None => {}
        }
        self.queues
            .update_upwards(app.queue, |queue| change.apply(|label, size| queue.partitions[label].add_pending(size)));
    }

    fn cluster_changed(&mut self, cluster: &Cluster, kernel: &mut Kernel) {
        self.update_cluster_resource_if_changed(cluster, kernel);
    }

    fn node_update(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        if self.committer.is_none() {
            self.allocate_containers_to_node(cluster, node, kernel);
        }
    }

    /// Quirk: `AbstractLeafQueue.recoverContainer` does not tell the ordering policy, so the application keeps its
    /// place.
    fn recover_container(&mut self, cluster: &Cluster, container: &RmContainer, kernel: &Kernel) {
        if container.state != RmContainerState::Completed {
            let app = &cluster.apps[&container.id.app()];
            self.inc_used_resource(
                app.queue,
                app.user,
                cluster.label_of(container.node),
                container.size,
                cluster,
                kernel,
            );
        }
    }

    fn completed_container_internal(&mut self, cluster: &Cluster, container: &RmContainer, kernel: &Kernel) {
        let app = &cluster.apps[&container.id.app()];
        self.allocate_resource(app, container.node, -container.size, cluster, kernel);
        if container.state != RmContainerState::Completed && self.settings.preemption.is_some() {
            self.preemption.records.container_killed(container, app.queue);
        }
    }

    fn headroom(&mut self, cluster: &Cluster, app: AppId) -> Resource {
        self.headroom_of(&cluster.apps[&app], cluster)
    }
}
