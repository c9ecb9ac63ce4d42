//! The Capacity scheduler: a tree of queues, each guaranteed a part of the cluster and allowed to borrow
//! up to a maximum. Models `CapacityScheduler`.
//!
//! A heartbeat walks down the tree (`assign_containers`), neediest queue first, to an application with a request
//! that suits the node (`regular_container_allocator`). What comes back is only a proposal until it is committed
//! (`commit`).

mod admission;
mod am_limit;
mod assign_containers;
mod auto_creation;
mod commit;
mod cs_queue;
mod idle;
mod inquiry;
mod labels;
mod leaf_queue;
mod managed_parent_queue;
mod mapping_placement_rule;
mod max_running_apps_enforcer;
mod move_application;
mod pending_ordering_policy;
mod preemption;
mod queue_capacities;
mod queue_manager;
mod queue_ordering_policy;
mod regular_container_allocator;
mod reinitialize;
mod resource_calculation_driver;
mod update_cluster_resource;
mod users_manager;

use std::sync::Arc;

use super::app_scheduling_info::PendingChange;
use super::cluster::ContainerAllocation;
use super::policy::QueueId;
use super::{Cluster, PlacementContext, Policy, QueueAccess, QueueView, RmContainer, SchedulerApplication};
use crate::config::{
    AmsProcessor, CapacitySettings, Groups, MonitorPolicy, PriorityAcl, Problems, QueueLabels, SchedulerSettings,
};
use crate::kernel::{CounterVisitor, Kernel};
use crate::model::{
    AppAddedEvent, AppId, ByApp, ByLabel, ContainerId, Decision, IdealShare, Label, Limit, NodeId, Refusal, Resource,
    RmContainerState, Text, UserId, Victim,
};
use commit::{CommitKind, ResourceCommitRequest};
use cs_queue::CsQueue;
pub use inquiry::LeafCopies;
use leaf_queue::LeafQueue;
use preemption::QueueNameKind;
use queue_capacities::SchedulingMode;
use queue_manager::{QueueManager, ROOT};
use users_manager::{UserRef, UserSet};

#[derive(Clone, Debug)]
pub struct CapacityScheduler {
    settings: Arc<CapacitySettings>,
    queues: QueueManager,
    /// As the settings had it at the start; a refresh does not change it.
    derives_fractions: bool,
    /// Whose figures each application's headroom is worked out from. Quirk: this is set only when its queue
    /// considers the application, and until then the headroom is zero.
    headroom_providers: ByApp<(QueueId, UserRef)>,
    /// What an attempt's master counts for in each partition, once its node has been labelled.
    relabelled_ams: ByApp<ByLabel<Resource>>,
    max_running_enforcer: max_running_apps_enforcer::CsMaxRunningAppsEnforcer,
    preemption: preemption::ProportionalCapacityPreemptionPolicy,
    /// Whether the placement processor is in use. Only its containers show what a leaf that asks for nothing was
    /// offered.
    has_placement_processor: bool,
}

impl CapacityScheduler {
    pub fn new(settings: Arc<CapacitySettings>, cluster: &Cluster, kernel: &mut Kernel) -> Self {
        let mut capacity = Self {
            queues: QueueManager::new(&settings, &mut kernel.names),
            derives_fractions: settings.derives_fractions,
            settings,
            headroom_providers: ByApp::default(),
            relabelled_ams: ByApp::default(),
            max_running_enforcer: max_running_apps_enforcer::CsMaxRunningAppsEnforcer::default(),
            preemption: preemption::ProportionalCapacityPreemptionPolicy::default(),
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

    /// From now on, derives the application's headroom from its user in this leaf.
    fn compute_user_limit_and_set_headroom(
        &mut self,
        id: QueueId,
        app: &SchedulerApplication,
        access: SchedulingMode,
        cluster: &Cluster,
    ) {
        let queue = &mut self.queues[id];
        if let Some(user) = queue.leaf().users.reference(app.user) {
            queue.set_queue_resource_limits_info();
            queue.computed_user_limit(UserSet::Active, access, cluster);
            self.headroom_providers.insert(app.id, (id, user));
        }
    }

    /// Adds `size`, which may be negative, to what the application's user and queues use on a node.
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

impl Policy for CapacityScheduler {
    fn place_application(&self, context: PlacementContext, groups: &Groups) -> Result<Option<Text>, String> {
        mapping_placement_rule::placement_for_app(&self.settings.mappings, context, groups, &self.queues)
    }

    fn add_application(
        &mut self,
        cluster: &Cluster,
        added: &AppAddedEvent,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        self.queues.clear_caches();
        self.submit_application(added, cluster, kernel)
    }

    fn add_application_on_recovery(
        &mut self,
        cluster: &Cluster,
        added: &AppAddedEvent,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        self.queues.clear_caches();
        self.submit_recovered_application(added, cluster, kernel)
    }

    fn app_removed(&mut self, _: &mut Cluster, app: &SchedulerApplication, _: &mut Kernel) {
        self.headroom_providers.swap_remove(&app.id);
        let users = &mut self.queues[app.queue].leaf_mut().users;
        users.deactivate_application(app.user, app.id);
        users.keep_dropped(|record| self.headroom_providers.values().any(|&source| source == (app.queue, record)));
        self.queues.update_upwards(app.queue, CsQueue::app_finished);
    }

    fn pre_validate_move_application(
        &mut self,
        cluster: &mut Cluster,
        app: AppId,
        queue: &str,
        kernel: &mut Kernel,
    ) -> Result<(), Refusal> {
        self.queues.clear_caches();
        self.move_destination(cluster, app, queue, kernel).map(drop)
    }

    fn move_application(
        &mut self,
        cluster: &mut Cluster,
        app: AppId,
        queue: &str,
        kernel: &mut Kernel,
    ) -> Result<Text, Refusal> {
        self.queues.clear_caches();
        let to = self.move_destination(cluster, app, queue, kernel)?;
        self.add_application_to_queues(to)?;
        self.move_to_queue(cluster, app, to, kernel);
        self.preemption.app_moved(app);
        Ok(self.queues[to].settings.path.clone())
    }

    fn reinitialize(
        &mut self,
        new: Result<&SchedulerSettings, &Problems>,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Result<(), String> {
        let new = match new {
            Ok(SchedulerSettings::Capacity(settings)) => Ok(settings),
            Ok(other) => Err(format!("changing to the {} scheduler takes a restart", other.name())),
            Err(problems) => Err(problems.to_string()),
        };
        self.queues.clear_caches();
        self.refresh_queues(new, cluster, kernel)
    }

    fn edit_schedule(&mut self, cluster: &mut Cluster, kernel: &mut Kernel) -> Result<(), String> {
        let mut outcome = Ok(());
        for policy in self.settings.monitors.clone() {
            match policy {
                MonitorPolicy::Preemption => outcome = self.container_based_preempt_or_kill(cluster, kernel),
                MonitorPolicy::QueueManagement { .. } => self.manage_auto_created_leaf_queues(kernel),
            }
        }
        outcome
    }

    fn manage_queue(&mut self, cluster: &Cluster, parent: &str, kernel: &mut Kernel) {
        self.queues.clear_caches();
        self.validate_and_apply_queue_management_changes(parent, cluster, kernel);
    }

    fn victims(&self, cluster: &Cluster) -> Vec<Victim> {
        self.preemption.victims(cluster)
    }

    fn ideal_shares(&self) -> &[IdealShare] {
        &self.preemption.ideal_shares
    }

    fn mark_container_for_preemption(&mut self, cluster: &Cluster, container: ContainerId) {
        self.preemption.mark_container_for_preemption(container, cluster);
    }

    fn is_kill_ineffective(&mut self, cluster: &mut Cluster, id: ContainerId, kernel: &mut Kernel) -> bool {
        self.kill_former_reservation(id, cluster, kernel)
    }

    fn containers_to_preempt(&mut self, app: &SchedulerApplication) -> Vec<ContainerId> {
        self.preemption.pull_containers_to_preempt(&app.attempt)
    }

    fn visit_counters(&mut self, cluster: &mut Cluster, visit: CounterVisitor) {
        self.visit_scheduling_opportunities(cluster, visit);
    }

    fn attempt_added(&mut self, cluster: &mut Cluster, app: AppId, inherit: bool, kernel: &mut Kernel) {
        if !inherit {
            self.headroom_providers.swap_remove(&app);
        }
        self.track_app(&cluster.apps[&app], cluster, kernel);
    }

    fn attempt_removed(&mut self, cluster: &mut Cluster, app: AppId, kernel: &mut Kernel) {
        self.relabelled_ams.swap_remove(&app);
        self.update_runnability_on_app_removal(&cluster.apps[&app], cluster, kernel);
    }

    fn pending_changed(&mut self, app: &SchedulerApplication, change: PendingChange, kernel: &Kernel) {
        let queue = &mut self.queues[app.queue];
        if change.relabelled.is_some() || !change.pending.fits_in(Resource::ZERO) {
            queue.leaf_mut().forget_satisfied();
        }
        match change.asking {
            Some(true) => queue.activate_application(app, kernel),
            Some(false) => queue.leaf_mut().users.deactivate_application(app.user, app.id),
            None => {}
        }
        self.queues
            .update_upwards(app.queue, |queue| change.apply(|label, size| queue.partitions[label].add_pending(size)));
    }

    fn asks_updated(&mut self, app: &SchedulerApplication, has_new_totals: bool) {
        if has_new_totals && !app.attempt.is_waiting_for_am_container {
            self.queues[app.queue].leaf_mut().demand_updated(app);
        }
    }

    /// Quirk: this makes a held application pending, past the limit that holds it. And the queue is looked up by its
    /// path: if it was removed and made again, the application joins the new one too.
    fn priority_changed(&mut self, app: &SchedulerApplication) {
        let Some(mut entry) = self.queues[app.queue].leaf_mut().entry_of(app) else { return };
        let id = self.get_and_check_leaf_queue(&self.queues[app.queue].settings.path).unwrap_or(app.queue);
        let was_active = self.queues[id].leaf_mut().remove(app);
        entry.priority = app.priority;
        self.queues.update_entries(app, |entry| entry.priority = app.priority);
        let add = if was_active { LeafQueue::add_active } else { LeafQueue::add_pending };
        add(self.queues[id].leaf_mut(), entry);
    }

    fn cluster_changed(&mut self, cluster: &mut Cluster, kernel: &mut Kernel) {
        // Each node that joins is announced twice. While nothing else has happened, the second time changes nothing.
        let sizes = || cluster.labels.iter().map(|(_, partition)| partition.size);
        if !(self.settings.legacy_mode
            && cluster.apps.is_empty()
            && self.queues.last_partition_sizes.iter().copied().eq(sizes()))
        {
            self.queues.clear_caches();
            self.update_cluster_resource_from_root(&self.settings.clone(), cluster, kernel);
            self.queues
                .last_partition_sizes
                .extend(sizes().filter(|_| cluster.apps.is_empty() && cluster.allocations == 0));
        }
    }

    fn node_update(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        if cluster.nodes[&node].reserved.is_some() {
            self.allocate_from_reserved_container(cluster, node, kernel);
        } else {
            self.allocate_containers_to_node(cluster, node, kernel);
        }
    }

    fn placement_constraint_enabled(&self) -> bool {
        true
    }

    fn accept_placed(
        &mut self,
        cluster: &Cluster,
        placement: &ContainerAllocation,
        kernel: &Kernel,
    ) -> Result<(), Limit> {
        let proposal = ResourceCommitRequest::new(*placement, CommitKind::Allocate { instead_of: None });
        self.accept(&proposal, SchedulingMode::respecting_exclusivity(cluster.label_of(placement.node)), cluster)?;
        let app = &cluster.apps[&placement.app];
        self.allocate_resource(app, placement.node, placement.size, cluster, kernel);
        self.note_queue_name(app.attempt.latest_container_id(), QueueNameKind::Missing, cluster);
        Ok(())
    }

    /// Quirk: the application's place in line is not reconsidered.
    fn container_recovered(&mut self, cluster: &Cluster, container: &RmContainer, kernel: &Kernel) {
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
            self.preemption.container_killed(container, app.queue);
        }
    }

    fn unreserve_node(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        let Some(container) = self.unreserve(cluster, node) else { return };
        kernel.decided(|| Decision::Unreserved { container: container.id, node });
        kernel.mark_activity();
        self.completed_container_internal(cluster, &container, kernel);
    }

    fn headroom(&mut self, cluster: &Cluster, app: AppId) -> Resource {
        let Some(&(queue, user)) = self.headroom_providers.get(&app) else { return Resource::ZERO };
        let asked = &cluster.apps[&app].attempt.scheduling_info.requested_partitions;
        let room = |label| {
            let scale = cluster.scale_of(label);
            scale.min(
                scale.cluster - self.queues[ROOT].partitions[label].used,
                self.queues[queue].headroom(user, label, cluster),
            )
        };
        let mut headroom: Resource =
            asked.iter().copied().chain(asked.is_empty().then_some(Label::NONE)).map(room).sum();
        headroom.0[0] = headroom.memory().max(0);
        headroom
    }

    fn max_allocation(&self, queue: &str) -> Option<Resource> {
        let queue = &self.queues[self.queues.find(queue)?];
        queue.leaf.is_some().then_some(queue.settings.max_allocation)
    }

    fn queue_path(&self, name: &str) -> Option<Text> {
        self.queues.find(name).map(|queue| self.queues[queue].settings.path.clone())
    }

    fn application_priority(&self, queue: &str, asked: Option<i32>, highest: i32) -> i32 {
        let default = || Some(self.queues[self.queues.find(queue)?].settings.leaf?.default_priority);
        asked.or_else(default).unwrap_or(0).min(highest)
    }

    fn priority_acl(&self, queue: &str) -> Option<&PriorityAcl> {
        let queue = &self.queues[self.queues.find(queue)?];
        queue.acls_in_force.then_some(&queue.settings.priority_acl)
    }

    fn check_access(&self, queue: &str, access: QueueAccess, user: &str, groups: &Groups) -> Option<bool> {
        let queue = self.queues.find(queue).or_else(|| self.queues.find_removed(queue))?;
        Some(self.queues.has_access(queue, access, user, groups))
    }

    fn is_ambiguous(&self, name: &str) -> bool {
        self.queues.is_ambiguous(name)
    }

    fn check_access_to_missing_queue(&self, queue: &str, user: &str, groups: &Groups) -> bool {
        self.has_access_to_dynamic_queue(queue, user, groups)
    }

    fn get_or_create_queue(&mut self, cluster: &Cluster, queue: &str, kernel: &mut Kernel) -> Result<(), Refusal> {
        self.queues.clear_caches();
        self.find_or_create_queue(queue, cluster, kernel).map(drop)
    }

    fn supports_node_labels(&self) -> bool {
        true
    }

    fn queue_labels(&self, queue: &str) -> Option<&QueueLabels> {
        Some(&self.queues[self.queues.find(queue)?].settings.labels)
    }

    fn default_label(&self, app: &SchedulerApplication) -> Option<&str> {
        self.queues[app.queue].settings.labels.default.as_deref()
    }

    fn node_relabelled(&mut self, cluster: &Cluster, node: NodeId, earlier: Label, kernel: &Kernel) {
        self.node_partition_updated(node, earlier, cluster, kernel);
        self.preemption.node_relabelled(&cluster.nodes[&node], earlier, cluster);
    }

    fn check_labels(&self, cluster: &Cluster, app: &SchedulerApplication) -> Result<(), Limit> {
        self.check_labels_of(app, cluster)
    }

    fn queues(&self, cluster: &Cluster) -> Vec<QueueView> {
        self.queues_in(cluster, Label::NONE)
    }

    fn queues_in(&self, _: &Cluster, label: Label) -> Vec<QueueView> {
        self.queues.iter().map(|queue| queue.view(label)).collect()
    }
}
