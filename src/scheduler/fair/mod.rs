//! The Fair scheduler: a tree of queues that divide the cluster by weight among those that have work.
//! Models `FairScheduler`.
//!
//! A background pass works out demand and shares (`shares`). A heartbeat walks down the tree (`descent`), in
//! each queue's order (`order`), to an application with a request that suits the node (`request`). With
//! preemption on, that pass also finds who starves (`starvation`); containers are chosen for them (`victims`) and
//! killed after a warning (`doomed`).

mod admission;
mod bracket;
mod descent;
mod doomed;
mod headroom;
mod inquiry;
mod moves;
mod order;
mod queue;
mod reload;
mod request;
mod running;
mod shares;
mod starvation;
mod tree;
mod victims;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::app_scheduling_info::PendingChange;
use super::heap::Heap;
use super::policy::QueueId;
use super::{Cluster, PlacementContext, Policy, QueueAccess, QueueView, RmContainer, SchedulerApplication};
use crate::config::{FairQueue, FairRule, FairSettings, Groups, Problems, QueueLabels, SchedulerSettings, rooted_path};
use crate::kernel::{CounterVisitor, IdlePeriod, Kernel};
use crate::model::{
    AppAddedEvent, AppId, ByApp, ByKey, ContainerId, Decision, Millis, NodeId, Refusal, Resource, ResourceRequest,
    RmContainerState, Text, UserId, Victim,
};
use tree::{ROOT, Tree};

#[derive(Clone, Debug)]
pub struct Fair {
    settings: Arc<FairSettings>,
    rules: Arc<[FairRule]>,
    tree: Tree,
    /// Where each path's ACLs come from. Quirk: a queue that leaves the file keeps its last ones.
    acls: Arc<BTreeMap<Text, Arc<FairQueue>>>,
    /// Queues to be made, as a leaf if `true`, once the queue that is in their way has emptied.
    postponed: Vec<(Text, bool)>,
    /// The applications whose attempts are in a queue.
    members: ByApp<Member>,
    users: FxHashMap<UserId, running::User>,
    /// All live containers.
    allocated: Resource,
    /// The part of that which the heartbeat in progress has placed.
    just_placed: Resource,
    /// Those for whom the next pass of preemption will choose containers.
    starved: Heap<AppId>,
    doomed: doomed::Doomed,
    changes: bracket::Changes,
    /// Scratch space for sorting queues and applications; empty between heartbeats.
    ranks: Vec<order::Rank>,
}

/// What the Fair scheduler keeps for an attempt. Models `FSAppAttempt`.
#[derive(Clone, Debug, Default)]
struct Member {
    started: Millis,
    /// In its queue's bracket, once that has been drawn up with it.
    place: Option<usize>,
    /// What it used and wanted, its weight and its share, all as of the last update of the shares.
    demand: Resource,
    weight: f32,
    share: Resource,
    /// The size of its master, once that has been placed.
    master: Option<Resource>,
    delays: ByKey<request::Delay>,
    shunned: headroom::Shunned,
    hunger: starvation::Hunger,
    /// Its containers that have been chosen for preemption, and their total size.
    doomed: BTreeSet<ContainerId>,
    doomed_size: Resource,
    master_is_exempt: bool,
}

impl Fair {
    pub fn new(settings: Arc<FairSettings>, cluster: &Cluster, kernel: &mut Kernel) -> Self {
        let mut fair = Self {
            rules: settings.site_rules.clone(),
            tree: Tree::new(&settings),
            settings: settings.clone(),
            acls: Arc::default(),
            postponed: Vec::new(),
            members: ByApp::default(),
            users: FxHashMap::default(),
            allocated: Resource::ZERO,
            just_placed: Resource::ZERO,
            starved: Heap::default(),
            doomed: doomed::Doomed::default(),
            changes: bracket::Changes::default(),
            ranks: Vec::new(),
        };
        fair.reload(settings, cluster, kernel);
        fair
    }

    fn member_mut(&mut self, app: AppId) -> &mut Member {
        &mut self.members[&app]
    }

    /// Adds `size`, which may be negative, to what an application's queue and the cluster use.
    fn charge(&mut self, queue: QueueId, app: AppId, size: Resource) {
        self.note_change(queue, app);
        self.allocated += size;
        self.tree.update_upwards(queue, |queue| queue.used += size);
    }
}

impl Policy for Fair {
    fn place_application(&self, context: PlacementContext, groups: &Groups) -> Result<Option<Text>, String> {
        self.apply_rules(context, groups)
    }

    fn add_application(
        &mut self,
        cluster: &Cluster,
        added: &AppAddedEvent,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        let queues = self.tree.count();
        let admitted = self.admit_app(added, cluster, kernel);
        if self.tree.count() != queues {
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
        let own = self.leaf_for(&rooted_path(&added.queue), cluster, kernel.now);
        own.or_else(|_| self.leaf_for("root.recovery", cluster, kernel.now))
    }

    /// It left its queue with its last attempt.
    fn app_removed(&mut self, _: &mut Cluster, app: &SchedulerApplication, _: &mut Kernel) {
        debug_assert!(!self.members.contains_key(&app.id), "an attempt ends before its application");
    }

    fn validate_resource_requests(
        &self,
        cluster: &Cluster,
        app: AppId,
        asks: &[ResourceRequest],
    ) -> Result<(), Refusal> {
        let Some(app) = cluster.apps.get(&app) else { return Ok(()) };
        asks.iter().try_for_each(|ask| self.tree[app.queue].check_types(ask.size, cluster))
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
        self.move_to(app, target, cluster, kernel)?;
        Ok(self.tree[target].path.clone())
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
            self.reload(settings.clone(), cluster, kernel);
        }
        Ok(())
    }

    fn update(&mut self, cluster: &mut Cluster, kernel: &mut Kernel) {
        self.tree.update_stale_steady_shares(cluster);
        if !self.changes.are_shared_out {
            self.update_demand(ROOT, cluster, kernel);
            self.tree[ROOT].share = cluster.size();
            self.share_out(ROOT, cluster);
            self.changes.are_shared_out = true;
        }
        self.find_starved(cluster, kernel.now);
    }

    fn edit_schedule(&mut self, cluster: &mut Cluster, kernel: &mut Kernel) -> Result<(), String> {
        self.choose_victims(cluster, kernel);
        Ok(())
    }

    fn victims(&self, _: &Cluster) -> Vec<Victim> {
        self.doomed.victims().cloned().collect()
    }

    /// Its master is told of them on every call.
    fn containers_to_preempt(&mut self, app: &SchedulerApplication) -> Vec<ContainerId> {
        self.members.get(&app.id).map(|member| member.doomed.iter().copied().collect()).unwrap_or_default()
    }

    fn next_kill(&self) -> Option<Millis> {
        self.doomed.next_kill()
    }

    fn pop_due_kill(&mut self, now: Millis) -> Option<(ContainerId, Option<RmContainer>)> {
        self.doomed.pop_due(now)
    }

    fn check_queues(&mut self, cluster: &mut Cluster, kernel: &mut Kernel) {
        self.changes.note_all();
        self.tree.update_stale_steady_shares(cluster);
        let before = (self.tree.count(), self.postponed.len());
        self.remove_idle_queues();
        self.retry_postponed(kernel.now);
        if before != (self.tree.count(), self.postponed.len()) {
            kernel.mark_activity();
        }
    }

    fn next_timeout(&self, idle: &IdlePeriod) -> Millis {
        self.next_starvation(idle)
    }

    fn visit_counters(&mut self, _: &mut Cluster, visit: CounterVisitor) {
        self.members.values_mut().flat_map(|member| member.delays.values_mut()).for_each(|delay| delay.tally(visit));
    }

    fn skip(&mut self, idle: &IdlePeriod, length: Millis) {
        self.carry_hunger(idle, length);
    }

    fn attempt_added(&mut self, cluster: &mut Cluster, app: AppId, _: bool, kernel: &mut Kernel) {
        let app = &cluster.apps[&app];
        let weight = self.weight_for(Resource::ZERO);
        let (started, path) = (app.attempt.started, &self.tree[app.queue].path);
        let master_is_exempt = self.settings.preemption.as_ref().is_some_and(|it| !it.takes_masters_in(path));
        let hunger = starvation::Hunger::since(started);
        self.members.insert(app.id, Member { started, weight, hunger, master_is_exempt, ..Member::default() });
        self.changes.are_shared_out = false;
        // An attempt that holds nothing is not offered nodes before an update has seen its demand.
        if app.attempt.used != Resource::ZERO {
            self.changes.note_all();
        }
        self.enqueue(app, kernel);
    }

    fn attempt_removed(&mut self, cluster: &mut Cluster, app: AppId, kernel: &mut Kernel) {
        if self.members.contains_key(&app) {
            self.changes.note_all();
            self.dequeue(&cluster.apps[&app], cluster, kernel);
            self.members.swap_remove(&app);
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
        self.members.values_mut().for_each(|member| member.shunned.follow(cluster));
        self.changes.note_all();
        self.doomed.forget_lost_nodes(cluster);
        self.tree[ROOT].steady_share = cluster.size();
        self.tree.update_steady_shares(cluster);
    }

    fn node_update(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        self.serve_earmarks(node, cluster, kernel);
        if !self.serve_reservation(node, cluster, kernel) {
            self.fill(node, cluster, kernel);
        }
        self.just_placed = Resource::ZERO;
    }

    /// Quirk: the first container to be reported is taken for the master's.
    fn container_recovered(&mut self, cluster: &Cluster, container: &RmContainer, _: &Kernel) {
        let app = &cluster.apps[&container.id.app()];
        self.changes.note_all();
        if container.state != RmContainerState::Completed {
            self.charge(app.queue, app.id, container.size);
        }
        if app.am_resource.is_some() && self.members[&app.id].master.is_none() {
            self.member_mut(app.id).master = Some(container.size);
            self.tree[app.queue].masters_used += container.size;
        }
    }

    fn completed_container_internal(&mut self, cluster: &Cluster, container: &RmContainer, _: &Kernel) {
        self.charge(cluster.apps[&container.id.app()].queue, container.id.app(), -container.size);
        self.doomed.ended(container);
        if let Some(member) = self.members.get_mut(&container.id.app())
            && member.doomed.remove(&container.id)
        {
            member.doomed_size -= container.size;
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
        self.tree.max_container(app.queue).map_or(cluster_max, |max| max.componentwise_min(cluster_max))
    }

    fn max_allocation(&self, queue: &str) -> Option<Resource> {
        self.tree.max_container(self.tree.find(queue)?)
    }

    fn queue_path(&self, name: &str) -> Option<Text> {
        self.tree.reservable_child(name)
    }

    fn queue_labels(&self, queue: &str) -> Option<&QueueLabels> {
        self.tree.find(queue).map(|_| QueueLabels::NONE)
    }

    fn check_access(&self, queue: &str, access: QueueAccess, user: &str, groups: &Groups) -> Option<bool> {
        Some(self.has_access(queue, access, user, groups))
    }

    fn queues(&self, cluster: &Cluster) -> Vec<QueueView> {
        let mut tree = Cow::Borrowed(&self.tree);
        if tree.has_stale_steady_shares {
            tree.to_mut().update_steady_shares(cluster);
        }
        let mut views = Vec::new();
        tree.add_views(ROOT, cluster, &mut views);
        views
    }
}
