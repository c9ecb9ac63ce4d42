//! The Fair scheduler: a tree of queues that divide the cluster by weight among those that have work.
//! Models `FairScheduler`.
//!
//! A background pass works out demand and shares (`compute_fair_shares`). A heartbeat walks down the tree
//! (`assign_container`), in each queue's order (`policies`), to an application with a request that suits the node
//! (`fs_app_attempt`). With preemption on, that pass also finds who starves (`starvation`); containers are chosen for
//! them (`preemption_thread`) and killed after a warning (`marked_containers`).

mod assign_container;
mod compute_fair_shares;
mod fs_app_attempt;
mod fs_queue;
mod headroom;
mod inquiry;
mod marked_containers;
mod max_running_apps_enforcer;
mod move_application;
mod order_cache;
mod placement_rules;
mod policies;
mod preemption_thread;
mod queue_manager;
mod reload;
mod starvation;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::app_scheduling_info::PendingChange;
use super::policy::QueueId;
use super::{Cluster, PlacementContext, Policy, QueueAccess, QueueView, RmContainer, SchedulerApplication};
use crate::config::{FairQueue, FairRule, FairSettings, Groups, Problems, QueueLabels, SchedulerSettings, rooted_path};
use crate::java::PriorityQueue;
use crate::kernel::{CounterVisitor, IdlePeriod, Kernel};
use crate::model::{
    AppAddedEvent, AppId, ByApp, ByKey, ContainerId, Decision, Millis, NodeId, Refusal, Resource, ResourceRequest,
    RmContainerState, Text, UserId, Victim,
};
use queue_manager::{QueueManager, ROOT};

#[derive(Clone, Debug)]
pub struct FairScheduler {
    settings: Arc<FairSettings>,
    rules: Arc<[FairRule]>,
    queues: QueueManager,
    /// Where each path's ACLs come from. Quirk: a queue that leaves the file keeps its last ones.
    acls: Arc<BTreeMap<Text, Arc<FairQueue>>>,
    /// Queues to be made, as a leaf if `true`, once the queue that is in their way has emptied.
    incompatible_queues: Vec<(Text, bool)>,
    /// The applications whose attempts are in a queue.
    attempts: ByApp<FsAppAttempt>,
    users: FxHashMap<UserId, max_running_apps_enforcer::UserApps>,
    /// All live containers.
    allocated: Resource,
    /// The part of that which the heartbeat in progress has placed.
    just_placed: Resource,
    /// Those for whom the next pass of preemption will choose containers.
    starved_apps: PriorityQueue<AppId>,
    marked: marked_containers::MarkedContainers,
    changes: order_cache::OrderChanges,
    /// Scratch space for sorting queues and applications; empty between heartbeats.
    ranks: Vec<policies::Rank>,
}

/// What the Fair scheduler keeps for an attempt. Models `FSAppAttempt`.
#[derive(Clone, Debug, Default)]
struct FsAppAttempt {
    started: Millis,
    /// In its queue's order cache, once that has been built with it.
    place: Option<usize>,
    /// What it used and wanted, its weight and its share, all as of the last update of the shares.
    demand: Resource,
    weight: f32,
    fair_share: Resource,
    /// The size of its master, once that has been placed.
    am_resource: Option<Resource>,
    delays: ByKey<fs_app_attempt::AllowedLocality>,
    blacklisted_nodes: headroom::BlacklistedNodes,
    starvation: starvation::Starvation,
    /// Its containers that have been chosen for preemption, and their total size.
    containers_to_be_preempted: BTreeSet<ContainerId>,
    resources_to_be_preempted: Resource,
    am_is_exempt: bool,
}

impl FairScheduler {
    pub fn new(settings: Arc<FairSettings>, cluster: &Cluster, kernel: &mut Kernel) -> Self {
        let mut fair = Self {
            rules: settings.site_rules.clone(),
            queues: QueueManager::new(&settings),
            settings: settings.clone(),
            acls: Arc::default(),
            incompatible_queues: Vec::new(),
            attempts: ByApp::default(),
            users: FxHashMap::default(),
            allocated: Resource::ZERO,
            just_placed: Resource::ZERO,
            starved_apps: PriorityQueue::default(),
            marked: marked_containers::MarkedContainers::default(),
            changes: order_cache::OrderChanges::default(),
            ranks: Vec::new(),
        };
        fair.update_allocation_configuration(settings, cluster, kernel);
        fair
    }

    fn attempt_mut(&mut self, app: AppId) -> &mut FsAppAttempt {
        &mut self.attempts[&app]
    }

    /// Adds `size`, which may be negative, to what an application's queue and the cluster use.
    fn inc_used_resource(&mut self, queue: QueueId, app: AppId, size: Resource) {
        self.note_change(queue, app);
        self.allocated += size;
        self.queues.update_upwards(queue, |queue| queue.used += size);
    }
}

impl Policy for FairScheduler {
    fn place_application(&self, context: PlacementContext, groups: &Groups) -> Result<Option<Text>, String> {
        self.placement_for_app(context, groups)
    }

    fn add_application(
        &mut self,
        cluster: &Cluster,
        added: &AppAddedEvent,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        let queues = self.queues.count();
        let admitted = self.assign_to_queue(added, cluster, kernel);
        if self.queues.count() != queues {
            self.changes.note_all();
        }
        admitted
    }

    /// One whose queue has become a parent goes to `root.recovery`.
    fn add_application_on_recovery(
        &mut self,
        cluster: &Cluster,
        added: &AppAddedEvent,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        self.changes.note_all();
        let own = self.get_or_create_leaf_queue(&rooted_path(&added.queue), cluster, kernel.now);
        own.or_else(|_| self.get_or_create_leaf_queue("root.recovery", cluster, kernel.now))
    }

    /// It left its queue with its last attempt.
    fn app_removed(&mut self, _: &mut Cluster, app: &SchedulerApplication, _: &mut Kernel) {
        debug_assert!(!self.attempts.contains_key(&app.id), "an attempt ends before its application");
    }

    fn validate_resource_requests(
        &self,
        cluster: &Cluster,
        app: AppId,
        asks: &[ResourceRequest],
    ) -> Result<(), Refusal> {
        let Some(app) = cluster.apps.get(&app) else { return Ok(()) };
        asks.iter().try_for_each(|ask| self.queues[app.queue].validate_against_queue_max(ask.size, cluster))
    }

    fn pre_validate_move_application(
        &mut self,
        cluster: &mut Cluster,
        app: AppId,
        queue: &str,
        _: &mut Kernel,
    ) -> Result<(), Refusal> {
        self.changes.note_all();
        self.move_target(app, queue, cluster).map(drop)
    }

    fn move_application(
        &mut self,
        cluster: &mut Cluster,
        app: AppId,
        to: &str,
        kernel: &mut Kernel,
    ) -> Result<Text, Refusal> {
        self.changes.note_all();
        let target = self.move_target(app, to, cluster)?;
        self.execute_move(app, target, cluster, kernel)?;
        Ok(self.queues[target].path.clone())
    }

    /// A file that cannot be read is only logged, and changes nothing.
    fn reinitialize(
        &mut self,
        new: Result<&SchedulerSettings, &Problems>,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Result<(), String> {
        if let Ok(SchedulerSettings::Fair(settings)) = new {
            self.changes.note_all();
            self.update_allocation_configuration(settings.clone(), cluster, kernel);
        }
        Ok(())
    }

    fn update(&mut self, cluster: &mut Cluster, kernel: &mut Kernel) {
        self.queues.update_stale_steady_shares(cluster);
        if !self.changes.are_shares_current {
            self.update_demand(ROOT, cluster, kernel);
            self.queues[ROOT].fair_share = cluster.size();
            self.recompute_shares(ROOT, cluster);
            self.changes.are_shares_current = true;
        }
        self.update_starved_apps(cluster, kernel.now);
    }

    fn edit_schedule(&mut self, cluster: &mut Cluster, kernel: &mut Kernel) -> Result<(), String> {
        self.identify_containers_to_preempt(cluster, kernel);
        Ok(())
    }

    fn victims(&self, _: &Cluster) -> Vec<Victim> {
        self.marked.victims().cloned().collect()
    }

    /// Its master is told of them on every call.
    fn containers_to_preempt(&mut self, app: &SchedulerApplication) -> Vec<ContainerId> {
        self.attempts
            .get(&app.id)
            .map(|fs_attempt| fs_attempt.containers_to_be_preempted.iter().copied().collect())
            .unwrap_or_default()
    }

    fn next_kill(&self) -> Option<Millis> {
        self.marked.next_kill()
    }

    fn pop_due_kill(&mut self, now: Millis) -> Option<(ContainerId, Option<RmContainer>)> {
        self.marked.pop_due(now)
    }

    fn check_queues(&mut self, cluster: &mut Cluster, kernel: &mut Kernel) {
        self.changes.note_all();
        self.queues.update_stale_steady_shares(cluster);
        let before = (self.queues.count(), self.incompatible_queues.len());
        self.remove_empty_dynamic_queues();
        self.remove_pending_incompatible_queues(kernel.now);
        if before != (self.queues.count(), self.incompatible_queues.len()) {
            kernel.mark_activity();
        }
    }

    fn next_timeout(&self, idle: &IdlePeriod) -> Millis {
        self.next_starvation(idle)
    }

    fn visit_counters(&mut self, _: &mut Cluster, visit: CounterVisitor) {
        self.attempts
            .values_mut()
            .flat_map(|fs_attempt| fs_attempt.delays.values_mut())
            .for_each(|delay| delay.visit_counters(visit));
    }

    fn skip(&mut self, idle: &IdlePeriod, length: Millis) {
        self.advance_starvation(idle, length);
    }

    fn attempt_added(&mut self, cluster: &mut Cluster, app: AppId, _: bool, kernel: &mut Kernel) {
        let app = &cluster.apps[&app];
        let weight = self.weight_for(Resource::ZERO);
        let (started, path) = (app.attempt.started, &self.queues[app.queue].path);
        let am_is_exempt = self.settings.preemption.as_ref().is_some_and(|it| !it.takes_ams_in(path));
        let starvation = starvation::Starvation::since(started);
        self.attempts
            .insert(app.id, FsAppAttempt { started, weight, starvation, am_is_exempt, ..FsAppAttempt::default() });
        self.changes.are_shares_current = false;
        // An attempt that holds nothing is not offered nodes before an update has seen its demand.
        if app.attempt.used != Resource::ZERO {
            self.changes.note_all();
        }
        self.track_app(app, kernel);
    }

    fn attempt_removed(&mut self, cluster: &mut Cluster, app: AppId, kernel: &mut Kernel) {
        if self.attempts.contains_key(&app) {
            self.changes.note_all();
            self.untrack_app(&cluster.apps[&app], cluster, kernel);
            self.attempts.swap_remove(&app);
        }
    }

    fn pending_changed(&mut self, app: &SchedulerApplication, _: PendingChange, _: &Kernel) {
        self.note_change(app.queue, app.id);
    }

    fn asks_updated(&mut self, app: &SchedulerApplication, _: bool) {
        self.note_change(app.queue, app.id);
    }

    /// Quirk: the cluster's metrics count it as allocated from then on.
    fn increase_withdrawn(&mut self, size: Resource) {
        self.allocated += size;
    }

    fn cluster_changed(&mut self, cluster: &mut Cluster, _: &mut Kernel) {
        self.attempts.values_mut().for_each(|fs_attempt| fs_attempt.blacklisted_nodes.follow(cluster));
        self.changes.note_all();
        self.marked.forget_lost_nodes(cluster);
        self.queues[ROOT].steady_fair_share = cluster.size();
        self.queues.update_steady_shares(cluster);
    }

    fn node_update(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        self.assign_preempted_containers(node, cluster, kernel);
        if !self.assign_reserved_container(node, cluster, kernel) {
            self.attempt_scheduling(node, cluster, kernel);
        }
        self.just_placed = Resource::ZERO;
    }

    /// Quirk: the first container to be reported is taken for the master's.
    fn container_recovered(&mut self, cluster: &Cluster, container: &RmContainer, _: &Kernel) {
        let app = &cluster.apps[&container.id.app()];
        self.changes.note_all();
        if container.state != RmContainerState::Completed {
            self.inc_used_resource(app.queue, app.id, container.size);
        }
        if app.am_resource.is_some() && self.attempts[&app.id].am_resource.is_none() {
            self.attempt_mut(app.id).am_resource = Some(container.size);
            self.queues[app.queue].am_resource_usage += container.size;
        }
    }

    fn completed_container_internal(&mut self, cluster: &Cluster, container: &RmContainer, _: &Kernel) {
        self.inc_used_resource(cluster.apps[&container.id.app()].queue, container.id.app(), -container.size);
        self.marked.ended(container);
        if let Some(fs_attempt) = self.attempts.get_mut(&container.id.app())
            && fs_attempt.containers_to_be_preempted.remove(&container.id)
        {
            fs_attempt.resources_to_be_preempted -= container.size;
        }
    }

    fn unreserve_node(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        if let Some(container) = cluster.unreserve(node) {
            kernel.decided(|| Decision::Unreserved { container: container.id, node });
            kernel.mark_activity();
        }
    }

    fn headroom(&mut self, cluster: &Cluster, app: AppId) -> Resource {
        self.headroom_of(&cluster.apps[&app], cluster)
    }

    fn normalize(&self, cluster: &Cluster, size: Resource, max: Resource) -> Resource {
        cluster.scale.calculator.normalize(size, cluster.min_allocation(), max, self.settings.increment)
    }

    fn rounding_cap(&self, app: &SchedulerApplication, cluster_max: Resource) -> Resource {
        self.queues.max_container(app.queue).map_or(cluster_max, |max| max.componentwise_min(cluster_max))
    }

    fn max_allocation(&self, queue: &str) -> Option<Resource> {
        self.queues.max_container(self.queues.find(queue)?)
    }

    fn queue_path(&self, name: &str) -> Option<Text> {
        self.queues.reservable_child(name)
    }

    fn queue_labels(&self, queue: &str) -> Option<&QueueLabels> {
        self.queues.find(queue).map(|_| QueueLabels::NONE)
    }

    fn check_access(&self, queue: &str, access: QueueAccess, user: &str, groups: &Groups) -> Option<bool> {
        Some(self.has_access(queue, access, user, groups))
    }

    fn queues(&self, cluster: &Cluster) -> Vec<QueueView> {
        let mut tree = Cow::Borrowed(&self.queues);
        if tree.has_stale_steady_shares {
            tree.to_mut().update_steady_shares(cluster);
        }
        let mut views = Vec::new();
        tree.add_views(ROOT, cluster, &mut views);
        views
    }
}
