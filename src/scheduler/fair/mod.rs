//! The Fair scheduler: a tree of queues that divide the cluster by weight among the queues that have work. Models
//! `FairScheduler`.
//!
//! A new application gets its queue from the `placement_rules`, and `max_running_apps_enforcer` may keep it
//! non-runnable.
//!
//! A node's heartbeat then looks for one container at a time:
//!
//! 1. `assign_container` walks down the tree, in the order of each queue's `policies`.
//! 2. Each queue must be within its maximum (`fs_queue`), and an AM within `max_am_share`.
//! 3. `delay_scheduling` weighs locality, and `fs_app_attempt` allocates or reserves.
//!
//! A background pass works out demand and shares (`compute_fair_shares`). With preemption on, that pass also finds the
//! applications that suffer `starvation`. The `preemption_thread` chooses containers for them, which are killed after a
//! warning (`marked_containers`).

mod acls;
mod activities;
mod assign_container;
mod compute_fair_shares;
mod continuous_scheduling;
mod delay_scheduling;
mod diagnostics;
mod fs_app_attempt;
mod fs_queue;
mod headroom;
mod inquiry;
mod marked_containers;
mod max_am_share;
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
use super::{Cluster, QueueId, QueueView, RmContainer, SchedulerApplication, YarnScheduler};
use crate::config::{Change, FairQueue, FairRule, FairSettings, Hadoop};
use crate::java::PriorityQueue;
use crate::kernel::Kernel;
use crate::model::{
    AppAddedEvent, AppId, ByApp, ByKey, ContainerId, Millis, NodeId, Refusal, Resource, ResourceRequest,
    RmContainerState, Text, UserId,
};
pub(super) use fs_app_attempt::unreserve_node;
use queue_manager::{QueueManager, ROOT};

#[derive(Clone, Debug)]
pub struct FairScheduler {
    settings: Arc<FairSettings>,
    rules: Arc<[FairRule]>,
    queues: QueueManager,
    /// Where each path's ACLs come from. Quirk: `setQueueAcls` only ever adds, so a queue that leaves the file keeps
    /// its last ACLs.
    acls: Arc<BTreeMap<Text, Arc<FairQueue>>>,
    /// Queues that are to be made once the queue in their way has emptied, each with whether it is a leaf.
    incompatible_queues: Vec<(Text, bool)>,
    /// The applications whose attempts are in a queue.
    attempts: ByApp<FsAppAttempt>,
    users: FxHashMap<UserId, max_running_apps_enforcer::UserApps>,
    /// The size of all live containers.
    allocated: Resource,
    /// The part of `allocated` that the heartbeat in progress has placed.
    just_placed: Resource,
    /// `FSStarvedApps`: the applications for which the next pass of preemption will choose containers.
    starved_apps: PriorityQueue<AppId>,
    pub(super) marked: marked_containers::MarkedContainers,
    changes: order_cache::OrderChanges,
    hadoop: Hadoop,
}

/// What the Fair scheduler keeps for an attempt. Models `FSAppAttempt`.
#[derive(Clone, Debug, Default)]
struct FsAppAttempt {
    started: Millis,
    /// The attempt's place in its queue's order cache, once the cache has been built with the attempt.
    place: Option<usize>,
    /// What the attempt used and wanted at the last `update`. The weight and the fair share are as of then too.
    demand: Resource,
    weight: f32,
    fair_share: Resource,
    /// The size of the AM, once the AM has been placed.
    placed_am: Option<Resource>,
    delays: ByKey<delay_scheduling::AllowedLocality>,
    blacklisted_nodes: headroom::BlacklistedNodes,
    starvation: starvation::Starvation,
    /// The attempt's containers that have been chosen for preemption.
    containers_to_be_preempted: BTreeSet<ContainerId>,
    /// The total size of `containers_to_be_preempted`.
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
            hadoop: cluster.settings.hadoop,
        };
        // `QueueManager.initialize` makes the queue before the allocation file has been read.
        if !cluster.has(Change::NoFairDefaultQueue)
            && let Ok(id) =
                fair.queues.get_or_create_queue("root.default", true, &settings.without_queues(), kernel.now)
        {
            fair.queues[id].dynamic = false;
        }
        fair.on_reload(settings, cluster, kernel);
        fair
    }

    pub(super) fn path_of(&self, queue: QueueId) -> Text {
        self.queues[queue].path.clone()
    }

    pub(super) fn is_leaf(&self, path: &str) -> bool {
        self.queues.find(path).is_some_and(|id| self.queues[id].is_leaf)
    }

    pub(super) fn has_queue(&self, name: &str) -> bool {
        self.queues.find(name).is_some()
    }

    /// `resolveReservationQueueName`: where applications go that are sent to a queue with `<reservation>`.
    pub(super) fn resolve_reservation_queue_name(&self, name: &str) -> Option<Text> {
        self.queues.reservable_child(name)
    }

    /// `getIncrementResourceCapability`: requests are rounded up to a multiple of this size.
    pub(super) fn increment(&self) -> Resource {
        self.settings.increment
    }

    /// `FSQueue.getMaximumContainerAllocation`, by the queue's name.
    pub(super) fn max_allocation(&self, queue: &str) -> Option<Resource> {
        self.queues.max_container(self.queues.find(queue)?)
    }

    pub(super) fn max_allocation_of(&self, app: &SchedulerApplication) -> Option<Resource> {
        self.queues.max_container(app.queue)
    }

    /// `validateResourceRequests`: refuses asks that the application's queue could never grant.
    pub(super) fn validate_resource_requests(
        &self,
        app: &SchedulerApplication,
        asks: &[ResourceRequest],
        cluster: &Cluster,
    ) -> Result<(), Refusal> {
        asks.iter().try_for_each(|ask| self.queues[app.queue].validate_against_queue_max(ask.size, cluster))
    }

    /// An increase that was still pending has given way to another update.
    ///
    /// Quirk: `ContainerUpdateContext.cancelPreviousRequest` cancels the ask by allocating it, so the cluster's metrics
    /// count the increase as allocated from then on.
    pub(super) fn increase_withdrawn(&mut self, size: Resource) {
        self.allocated += size;
    }

    pub(super) fn views(&self, cluster: &Cluster) -> Vec<QueueView> {
        let mut tree = Cow::Borrowed(&self.queues);
        if tree.has_stale_steady_shares {
            tree.to_mut().update_steady_shares(cluster);
        }
        let mut views = Vec::new();
        tree.add_views(ROOT, cluster, &mut views);
        views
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

impl YarnScheduler for FairScheduler {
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

    /// The application has left its queue already, with its last attempt.
    fn done_application(&mut self, app: &SchedulerApplication) {
        debug_assert!(!self.attempts.contains_key(&app.id), "an attempt ends before its application");
    }

    fn add_application_attempt(&mut self, cluster: &Cluster, app: AppId, _: bool, kernel: &mut Kernel) {
        let app = &cluster.apps[&app];
        let weight = self.weight_for(Resource::ZERO);
        let started = app.attempt.started;
        let path = &self.queues[app.queue].path;
        let am_is_exempt = self.settings.preemption.as_ref().is_some_and(|it| !it.takes_ams_in(path));
        let starvation = starvation::Starvation::since(started);
        self.attempts
            .insert(app.id, FsAppAttempt { started, weight, starvation, am_is_exempt, ..FsAppAttempt::default() });
        self.changes.note_new_claim();
        // An attempt that holds nothing is not offered nodes before an update has seen its demand, so the order is
        // unchanged.
        if app.attempt.used != Resource::ZERO {
            self.changes.note_all();
        }
        self.track_app(app, kernel);
    }

    fn done_application_attempt(&mut self, cluster: &Cluster, app: AppId, kernel: &mut Kernel) {
        if self.attempts.contains_key(&app) {
            self.changes.note_all();
            self.untrack_app(&cluster.apps[&app], cluster, kernel);
            self.attempts.swap_remove(&app);
        }
    }

    fn update_pending_resources(&mut self, app: &SchedulerApplication, _: PendingChange, _: &Kernel) {
        self.note_change(app.queue, app.id);
    }

    fn cluster_changed(&mut self, cluster: &Cluster, _: &mut Kernel) {
        for fs_attempt in self.attempts.values_mut() {
            fs_attempt.blacklisted_nodes.follow(cluster);
        }
        self.changes.note_all();
        self.marked.forget_lost_nodes(cluster);
        self.queues[ROOT].steady_fair_share = cluster.size();
        self.queues.update_steady_shares(cluster);
    }

    /// `attemptScheduling`: room that preemption has cleared goes first to the starved applications. Then a reservation
    /// has the node to itself. Only a node without a reservation is offered to the queues.
    fn node_update(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        self.assign_preempted_containers(node, cluster, kernel);
        if !self.assign_reserved_container(node, cluster, kernel) {
            self.attempt_scheduling(node, cluster, kernel);
        }
        self.just_placed = Resource::ZERO;
    }

    /// Quirk: `FSAppAttempt.recoverContainer` takes the first container to be reported for the AM's.
    fn recover_container(&mut self, cluster: &Cluster, container: &RmContainer, _: &Kernel) {
        let app = &cluster.apps[&container.id.app()];
        self.changes.note_all();
        if container.state != RmContainerState::Completed {
            self.inc_used_resource(app.queue, app.id, container.size);
        }
        if app.am_resource.is_some() && self.attempts[&app.id].placed_am.is_none() {
            self.attempt_mut(app.id).placed_am = Some(container.size);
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

    fn headroom(&mut self, cluster: &Cluster, app: AppId) -> Resource {
        self.headroom_of(&cluster.apps[&app], cluster)
    }
}
