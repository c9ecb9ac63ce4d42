//! The Capacity scheduler: a tree of queues, each guaranteed a part of the cluster and allowed to borrow
//! up to a maximum. Models `CapacityScheduler`.
//!
//! A heartbeat walks down the tree (`descent`), neediest queue first, to an application with a request
//! that suits the node (`request`). What comes back is only a proposal until it is committed (`commit`).

mod admission;
mod commit;
mod creation;
mod descent;
mod hash_order;
mod inquiry;
mod labels;
mod leaf;
mod lull;
mod managed;
mod mapping;
mod masters;
mod moving;
mod parallel;
mod partition;
mod pending;
mod preemption;
mod queue;
mod quotas;
mod refresh;
mod request;
mod tree;
mod turns;
mod users;
mod vectors;

use std::sync::Arc;

use super::app_scheduling_info::PendingChange;
use super::cluster::ContainerAllocation;
use super::policy::QueueId;
use super::{Cluster, PlacementContext, Policy, QueueAccess, QueueView, RmContainer, SchedulerApplication};
use crate::config::{
    CapacitySettings, Groups, Link, MonitorPolicy, PriorityAcl, Problems, QueueLabels, SchedulerSettings,
};
use crate::kernel::{CounterVisitor, Kernel};
use crate::model::{
    AppAddedEvent, AppId, ByApp, ByLabel, ContainerId, Decision, IdealShare, Label, Limit, NodeId, Refusal, Resource,
    RmContainerState, Text, UserId, Victim,
};
use commit::{Intent, Proposal};
pub use inquiry::Copies;
use leaf::Leaf;
use partition::Access;
use preemption::Naming;
use queue::Queue;
use tree::{ROOT, Tree};
use users::{Among, UserRef};

#[derive(Clone, Debug)]
pub struct Capacity {
    settings: Arc<CapacitySettings>,
    tree: Tree,
    /// As the settings had it at the start; a refresh does not change it.
    derives_fractions: bool,
    /// Whose figures each application's headroom is worked out from. Quirk: this is set only when its queue
    /// considers the application, and until then the headroom is zero.
    headroom_sources: ByApp<(QueueId, UserRef)>,
    /// What an attempt's master counts for in each partition, once its node has been labelled.
    relabelled_masters: ByApp<ByLabel<Resource>>,
    parallel: parallel::UserCounts,
    monitor: preemption::Monitor,
    /// Whether the placement processor is in use. Only its containers show what a leaf that asks for nothing was offered.
    has_placer: bool,
}

impl Capacity {
    pub fn new(settings: Arc<CapacitySettings>, cluster: &Cluster, kernel: &mut Kernel) -> Self {
        let mut capacity = Self {
            tree: Tree::new(&settings, &mut kernel.names),
            derives_fractions: settings.derives_fractions,
            settings,
            headroom_sources: ByApp::default(),
            relabelled_masters: ByApp::default(),
            parallel: parallel::UserCounts::default(),
            monitor: preemption::Monitor::default(),
            has_placer: cluster.settings.masters.chain.contains(&Link::PlacementProcessor),
        };
        if !capacity.settings.legacy_mode {
            // A reservable queue and its leaf have no other fractions until their partition has nodes.
            for id in capacity.tree.ids().collect::<Vec<_>>() {
                capacity.tree.inherit_fractions(id, false);
            }
        }
        capacity.share_out_all(&capacity.settings.clone(), cluster, kernel);
        capacity
    }

    /// From now on, derives the application's headroom from its user in this leaf.
    #[inline]
    fn consider(&mut self, id: QueueId, app: &SchedulerApplication, access: Access, cluster: &Cluster) {
        let queue = &mut self.tree[id];
        if let Some(user) = queue.leaf().users.reference(app.user) {
            queue.publish_limit();
            queue.base_limit(Among::Asking, access, cluster);
            self.headroom_sources.insert(app.id, (id, user));
        }
    }

    /// Adds `size`, which may be negative, to what the application's user and queues use on a node.
    fn charge(&mut self, app: &SchedulerApplication, node: NodeId, size: Resource, cluster: &Cluster, kernel: &Kernel) {
        self.tree[app.queue].leaf_mut().mark_changed(app);
        self.charge_queue(app.queue, app.user, cluster.label_of(node), size, cluster, kernel);
    }

    fn charge_queue(
        &mut self,
        id: QueueId,
        user: UserId,
        label: Label,
        size: Resource,
        cluster: &Cluster,
        kernel: &Kernel,
    ) {
        self.tree[id].enrol(user, kernel);
        self.tree[id].leaf_mut().users.charge(user, label, size, cluster);
        self.tree.charge(id, label, size);
    }
}

impl Policy for Capacity {
    fn place_application(&self, context: PlacementContext, groups: &Groups) -> Result<Option<Text>, String> {
        mapping::place(&self.settings.mappings, context, groups, &self.tree)
    }

    fn add_application(
        &mut self,
        cluster: &Cluster,
        added: &AppAddedEvent,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        self.tree.forget_shortcuts();
        self.admit_app(added, cluster, kernel)
    }

    fn add_application_on_recovery(
        &mut self,
        cluster: &Cluster,
        added: &AppAddedEvent,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        self.tree.forget_shortcuts();
        self.readmit_app(added, cluster, kernel)
    }

    fn app_removed(&mut self, _: &mut Cluster, app: &SchedulerApplication, _: &mut Kernel) {
        self.headroom_sources.swap_remove(&app.id);
        let users = &mut self.tree[app.queue].leaf_mut().users;
        users.stop_asking(app.user, app.id);
        users.keep_dropped(|record| self.headroom_sources.values().any(|&source| source == (app.queue, record)));
        self.tree.update_upwards(app.queue, Queue::app_left);
    }

    fn pre_validate_move_application(
        &mut self,
        cluster: &mut Cluster,
        app: AppId,
        queue: &str,
        kernel: &mut Kernel,
    ) -> Result<(), Refusal> {
        self.tree.forget_shortcuts();
        self.destination(cluster, app, queue, kernel).map(drop)
    }

    fn move_application(
        &mut self,
        cluster: &mut Cluster,
        app: AppId,
        queue: &str,
        kernel: &mut Kernel,
    ) -> Result<Text, Refusal> {
        self.tree.forget_shortcuts();
        let to = self.destination(cluster, app, queue, kernel)?;
        self.enter(to)?;
        self.transfer(cluster, app, to, kernel);
        self.monitor.app_moved(app);
        Ok(self.tree[to].settings.path.clone())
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
        self.tree.forget_shortcuts();
        self.refresh_queues(new, cluster, kernel)
    }

    fn edit_schedule(&mut self, cluster: &mut Cluster, kernel: &mut Kernel) -> Result<(), String> {
        let mut outcome = Ok(());
        for policy in self.settings.monitors.clone() {
            match policy {
                MonitorPolicy::Preemption => outcome = self.preemption_round(cluster, kernel),
                MonitorPolicy::QueueManagement { .. } => self.review_managed(kernel),
            }
        }
        outcome
    }

    fn manage_queue(&mut self, cluster: &Cluster, parent: &str, kernel: &mut Kernel) {
        self.tree.forget_shortcuts();
        self.apply_management(parent, cluster, kernel);
    }

    fn victims(&self, cluster: &Cluster) -> Vec<Victim> {
        self.monitor.victims(cluster)
    }

    fn ideal_shares(&self) -> &[IdealShare] {
        &self.monitor.ideal_shares
    }

    fn mark_container_for_preemption(&mut self, cluster: &Cluster, container: ContainerId) {
        self.monitor.announce(container, cluster);
    }

    fn is_kill_ineffective(&mut self, cluster: &mut Cluster, id: ContainerId, kernel: &mut Kernel) -> bool {
        self.kill_former_reservation(id, cluster, kernel)
    }

    fn containers_to_preempt(&mut self, app: &SchedulerApplication) -> Vec<ContainerId> {
        self.monitor.take_warnings(&app.attempt)
    }

    fn visit_counters(&mut self, cluster: &mut Cluster, visit: CounterVisitor) {
        self.tally_patience(cluster, visit);
    }

    fn attempt_added(&mut self, cluster: &mut Cluster, app: AppId, inherit: bool, kernel: &mut Kernel) {
        if !inherit {
            self.headroom_sources.swap_remove(&app);
        }
        self.run_or_hold(&cluster.apps[&app], cluster, kernel);
    }

    fn attempt_removed(&mut self, cluster: &mut Cluster, app: AppId, kernel: &mut Kernel) {
        self.relabelled_masters.swap_remove(&app);
        self.end_attempt(&cluster.apps[&app], cluster, kernel);
    }

    fn pending_changed(&mut self, app: &SchedulerApplication, change: PendingChange, kernel: &Kernel) {
        let queue = &mut self.tree[app.queue];
        if change.relabelled.is_some() || !change.pending.fits_in(Resource::ZERO) {
            queue.leaf_mut().forget_sated();
        }
        match change.asking {
            Some(true) => queue.start_asking(app, kernel),
            Some(false) => queue.leaf_mut().users.stop_asking(app.user, app.id),
            None => {}
        }
        self.tree.update_upwards(app.queue, |queue| change.apply(|label, size| queue.parts[label].add_pending(size)));
    }

    fn asks_updated(&mut self, app: &SchedulerApplication, has_new_totals: bool) {
        if has_new_totals && !app.attempt.is_waiting_for_am_container {
            self.tree[app.queue].leaf_mut().mark_demand_changed(app);
        }
    }

    /// Quirk: this makes a held application pending, past the limit that holds it. And the queue is looked up by its
    /// path: if it was removed and made again, the application joins the new one too.
    fn priority_changed(&mut self, app: &SchedulerApplication) {
        let Some(mut entry) = self.tree[app.queue].leaf_mut().entry_of(app) else { return };
        let id = self.find_leaf(&self.tree[app.queue].settings.path).unwrap_or(app.queue);
        let was_active = self.tree[id].leaf_mut().remove(app);
        entry.priority = app.priority;
        self.tree.update_entries(app, |entry| entry.priority = app.priority);
        let add = if was_active { Leaf::add_active } else { Leaf::add_pending };
        add(self.tree[id].leaf_mut(), entry);
    }

    fn cluster_changed(&mut self, cluster: &mut Cluster, kernel: &mut Kernel) {
        // Each node that joins is announced twice. While nothing else has happened, the second time changes nothing.
        let sizes = || cluster.labels.iter().map(|(_, partition)| partition.size);
        if !(self.settings.legacy_mode && cluster.apps.is_empty() && self.tree.shared_out.iter().copied().eq(sizes())) {
            self.tree.forget_shortcuts();
            self.share_out_all(&self.settings.clone(), cluster, kernel);
            self.tree.shared_out.extend(sizes().filter(|_| cluster.apps.is_empty() && cluster.allocations == 0));
        }
    }

    fn node_update(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        if cluster.nodes[&node].reserved.is_some() {
            self.serve_reservation(cluster, node, kernel);
        } else {
            self.fill(cluster, node, kernel);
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
        let proposal = Proposal::new(*placement, Intent::Allocate { instead_of: None });
        self.check_proposal(&proposal, Access::own(cluster.label_of(placement.node)), cluster)?;
        let app = &cluster.apps[&placement.app];
        self.charge(app, placement.node, placement.size, cluster, kernel);
        self.note_queue_name(app.attempt.latest_container_id(), Naming::Missing, cluster);
        Ok(())
    }

    /// Quirk: the application's place in line is not reconsidered.
    fn container_recovered(&mut self, cluster: &Cluster, container: &RmContainer, kernel: &Kernel) {
        if container.state != RmContainerState::Completed {
            let app = &cluster.apps[&container.id.app()];
            self.charge_queue(app.queue, app.user, cluster.label_of(container.node), container.size, cluster, kernel);
        }
    }

    fn completed_container_internal(&mut self, cluster: &Cluster, container: &RmContainer, kernel: &Kernel) {
        let app = &cluster.apps[&container.id.app()];
        self.charge(app, container.node, -container.size, cluster, kernel);
        if container.state != RmContainerState::Completed && self.settings.preemption.is_some() {
            self.monitor.container_killed(container, app.queue);
        }
    }

    fn unreserve_node(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        let Some(container) = self.unreserve(cluster, node) else { return };
        kernel.decided(|| Decision::Unreserved { container: container.id, node });
        kernel.mark_activity();
        self.completed_container_internal(cluster, &container, kernel);
    }

    fn headroom(&mut self, cluster: &Cluster, app: AppId) -> Resource {
        let Some(&(queue, user)) = self.headroom_sources.get(&app) else { return Resource::ZERO };
        let asked = &cluster.apps[&app].attempt.scheduling_info.requested_partitions;
        let room = |label| {
            let scale = cluster.scale_of(label);
            scale
                .min(scale.cluster - self.tree[ROOT].parts[label].used, self.tree[queue].room_for(user, label, cluster))
        };
        let mut headroom: Resource =
            asked.iter().copied().chain(asked.is_empty().then_some(Label::NONE)).map(room).sum();
        headroom.0[0] = headroom.memory().max(0);
        headroom
    }

    fn max_allocation(&self, queue: &str) -> Option<Resource> {
        let queue = &self.tree[self.tree.find(queue)?];
        queue.leaf.is_some().then_some(queue.settings.max_allocation)
    }

    fn queue_path(&self, name: &str) -> Option<Text> {
        self.tree.find(name).map(|queue| self.tree[queue].settings.path.clone())
    }

    fn application_priority(&self, queue: &str, asked: Option<i32>, highest: i32) -> i32 {
        let default = || Some(self.tree[self.tree.find(queue)?].settings.leaf?.default_priority);
        asked.or_else(default).unwrap_or(0).min(highest)
    }

    fn priority_acl(&self, queue: &str) -> Option<&PriorityAcl> {
        let queue = &self.tree[self.tree.find(queue)?];
        queue.acls_in_force.then_some(&queue.settings.priority_acl)
    }

    fn check_access(&self, queue: &str, access: QueueAccess, user: &str, groups: &Groups) -> Option<bool> {
        let queue = self.tree.find(queue).or_else(|| self.tree.find_removed(queue))?;
        Some(self.tree.allows(queue, access, user, groups))
    }

    fn is_ambiguous(&self, name: &str) -> bool {
        self.tree.is_ambiguous(name)
    }

    fn check_access_to_missing_queue(&self, queue: &str, user: &str, groups: &Groups) -> bool {
        self.lets_in_to_unknown(queue, user, groups)
    }

    fn get_or_create_queue(&mut self, cluster: &Cluster, queue: &str, kernel: &mut Kernel) -> Result<(), Refusal> {
        self.tree.forget_shortcuts();
        self.find_or_create(queue, cluster, kernel).map(drop)
    }

    fn supports_node_labels(&self) -> bool {
        true
    }

    fn queue_labels(&self, queue: &str) -> Option<&QueueLabels> {
        Some(&self.tree[self.tree.find(queue)?].settings.labels)
    }

    fn default_label(&self, app: &SchedulerApplication) -> Option<&str> {
        self.tree[app.queue].settings.labels.default.as_deref()
    }

    fn node_relabelled(&mut self, cluster: &Cluster, node: NodeId, earlier: Label, kernel: &Kernel) {
        self.rebook_node(node, earlier, cluster, kernel);
        self.monitor.node_relabelled(&cluster.nodes[&node], earlier, cluster);
    }

    fn check_labels(&self, cluster: &Cluster, app: &SchedulerApplication) -> Result<(), Limit> {
        self.check_labels_of(app, cluster)
    }

    fn queues(&self, cluster: &Cluster) -> Vec<QueueView> {
        self.queues_in(cluster, Label::NONE)
    }

    fn queues_in(&self, _: &Cluster, label: Label) -> Vec<QueueView> {
        self.tree.iter().map(|queue| queue.view(label)).collect()
    }
}
