//! Who gets which container. This module does the bookkeeping that all schedulers share, as Hadoop's
//! `AbstractYarnScheduler` does, and leaves the choices to a [`Policy`].

#![allow(clippy::result_large_err, reason = "boxing a `Limit` would allocate on the heartbeat path")]

mod capacity;
mod cluster;
mod rm_container;
mod scheduler_application;

mod app_scheduling_info;
mod attempt_allocation;
mod container_update_context;
mod fair;
mod fifo;
mod inquiry;
mod node_labels_manager;
mod policy;
mod recovery;
mod scheduler_node;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use app_scheduling_info::PendingAsk;
pub use attempt_allocation::AllocationOutcome;
pub use cluster::Cluster;
pub use inquiry::{Finding, Inquiry, PreemptionRound};
pub use node_labels_manager::{Exclusivity, NodeLabelsManager};
pub use policy::{PlacementContext, Policy, QueueAccess};
pub use rm_container::{RmContainer, arcs as container_arcs};
pub use scheduler_application::{SchedulerApplication, SchedulerApplicationAttempt};
pub use scheduler_node::{ContainerInfo, SchedulerNode};
pub use view::{QueueDetail, QueueView};

use crate::config::{Groups, SchedulerSettings, Settings};
use crate::kernel::{IdlePeriod, JournalEntry, Kernel};
use crate::model::{
    AppAddedEvent, AppId, AttemptId, Container, ContainerId, Event, ExitStatus, Few, Millis, NodeId, Note, Place,
    PreemptionMetrics, PreemptionStep, Refusal, Resource, ResourceRequest, RmAppAttemptEvent, RmAppEvent,
    RmContainerEvent, RmContainerState, RmNodeEvent, SchedulerEvent, SchedulingAsk, UpdateContainerRequest,
    UpdatedContainer, UpdatedContainerInfo,
};
use policy::AnyPolicy;

#[derive(Clone, Debug)]
pub struct Scheduler {
    pub cluster: Cluster,
    policy: AnyPolicy,
    /// What preemption has cost since somebody last emptied this.
    pub preemption_metrics: BTreeMap<AppId, PreemptionMetrics>,
}

/// The part of an allocate call that concerns the scheduler.
#[derive(Debug, Default)]
pub struct SchedulerRequest<'a> {
    pub ask: &'a [ResourceRequest],
    pub schedule: &'a [SchedulingAsk],
    pub update: &'a [UpdateContainerRequest],
    pub release: &'a [ContainerId],
    pub blacklist: &'a [Place],
    pub unblacklist: &'a [Place],
}

/// What the scheduler has for a master.
#[derive(Debug, Default)]
pub struct Allocation {
    pub containers: Vec<Container>,
    pub updated: Vec<UpdatedContainer>,
    /// Containers of earlier attempts that nodes have reported since a restart.
    pub previous: Vec<Container>,
    /// Containers that are about to be taken back.
    pub preempt: Vec<ContainerId>,
    pub headroom: Resource,
}

impl Scheduler {
    pub fn new(settings: Arc<Settings>, groups: Arc<Groups>, kernel: &mut Kernel) -> Self {
        let cluster = Cluster::new(settings, groups, kernel.now);
        Self { policy: AnyPolicy::new(&cluster, kernel), cluster, preemption_metrics: BTreeMap::new() }
    }

    pub fn policy(&self) -> &dyn Policy {
        &*self.policy
    }

    /// The policy with the shared state, for the operations that are the policy's alone.
    pub fn parts(&mut self) -> (&mut dyn Policy, &mut Cluster) {
        (&mut *self.policy, &mut self.cluster)
    }

    pub fn handle(&mut self, event: &SchedulerEvent, kernel: &mut Kernel) {
        match *event {
            SchedulerEvent::NodeAdded { node, rack, ref size, .. } => {
                self.cluster.add_node(SchedulerNode::new(node, rack, **size));
                self.tell_label_manager(node, kernel);
                self.policy.cluster_changed(&mut self.cluster, kernel);
            }
            SchedulerEvent::NodeRemoved(node) => self.remove_node(node, kernel),
            SchedulerEvent::NodeUpdate(node, ref updates) => {
                updates.iter().for_each(|updates| self.update_containers(node, updates, kernel));
                if self.cluster.nodes.contains_key(&node) && self.cluster.is_ready_for_allocating(kernel.now) {
                    self.policy.node_update(&mut self.cluster, node, kernel);
                }
            }
            SchedulerEvent::NodeResourceUpdate(node, ref size) => self.update_node_resource(node, **size, kernel),
            SchedulerEvent::NodeLabelsUpdate(node) => self.update_labels_on_node(node, kernel),
            SchedulerEvent::AppAdded(ref added) => self.add_application(added, kernel),
            SchedulerEvent::AppRemoved(app) => {
                self.cluster.tags.unregister_application(app);
                if let Some(app) = self.cluster.apps.swap_remove(&app) {
                    app.attempt.live.values().for_each(|live| kernel.journal.add(JournalEntry::Changed(live.id)));
                    self.policy.app_removed(&mut self.cluster, &app, kernel);
                }
            }
            SchedulerEvent::AppAttemptAdded { attempt, inherit } => {
                self.add_application_attempt(attempt, inherit, kernel)
            }
            SchedulerEvent::AppAttemptRemoved { attempt, keep_containers, has_failed } => {
                self.cluster.apps.update(attempt.app, |app| app.is_ending = !has_failed);
                self.done_application_attempt(attempt.app, keep_containers, kernel);
            }
            SchedulerEvent::ContainerExpired(id) => match self.cluster.container(id) {
                Some(container) if container.state == RmContainerState::Running => {
                    self.rollback_container_update(id, kernel)
                }
                _ => _ = self.completed_container(id, &RmContainerEvent::Expire, kernel),
            },
            SchedulerEvent::MarkContainerForPreemption(id) => {
                self.policy.mark_container_for_preemption(&self.cluster, id)
            }
            SchedulerEvent::MarkContainerForKillable(id) => self.kill_preempted_container(id, kernel),
            SchedulerEvent::ManageQueue(ref parent) => self.policy.manage_queue(&self.cluster, parent, kernel),
            SchedulerEvent::KillReservedContainer(id, _) => self.kill_reserved_container(id, kernel),
            SchedulerEvent::ReleaseContainer(id) => {
                _ = self.completed_container(id, &RmContainerEvent::Released, kernel)
            }
        }
    }

    /// Takes a master's requests and hands over the containers allocated since it last came. Nothing is
    /// placed here: that happens when nodes heartbeat.
    pub fn allocate(
        &mut self,
        attempt: AttemptId,
        request: &SchedulerRequest,
        kernel: &mut Kernel,
    ) -> Result<Allocation, Refusal> {
        if self.cluster.apps.get(&attempt.app).is_none_or(|app| app.attempt.id != attempt) {
            return Ok(Allocation::default());
        }
        // Hadoop crashes if it refuses its own ask for a master. Here that ask waits for the queue to have room.
        if !request.ask.is_empty() && !self.cluster.apps[&attempt.app].attempt.is_waiting_for_am_container {
            self.policy.validate_resource_requests(&self.cluster, attempt.app, request.ask)?;
        }
        self.handle_container_updates(request.update, kernel);
        for &container in request.release {
            if !self.completed_container(container, &RmContainerEvent::Released, kernel) {
                self.add_pending_release(attempt.app, container, kernel.now);
            }
        }
        if self.cluster.apps[&attempt.app].attempt.stopped {
            return Ok(Allocation::default());
        }
        self.update_requests(attempt.app, request, kernel)?;
        let current = &mut self.cluster.app_mut(attempt.app).attempt;
        current.update_blacklist(request.blacklist, request.unblacklist);
        let mut previous = std::mem::take(&mut current.recovered_previous_containers);
        // Quirk: FIFO does not pass these on.
        previous.retain(|_| !matches!(self.cluster.settings.scheduler, SchedulerSettings::Fifo));
        Ok(Allocation {
            preempt: self.policy.containers_to_preempt(&self.cluster.apps[&attempt.app]),
            containers: self.cluster.pull_newly_allocated_containers(attempt.app, kernel),
            updated: self.pull_newly_updated_containers(attempt.app, kernel),
            previous,
            headroom: self.policy.headroom(&self.cluster, attempt.app),
        })
    }

    fn update_requests(&mut self, id: AppId, request: &SchedulerRequest, kernel: &mut Kernel) -> Result<(), String> {
        if request.ask.is_empty() && request.schedule.is_empty() {
            return Ok(());
        }
        let max = self.policy.rounding_cap(&self.cluster.apps[&id], self.cluster.max_allocation(kernel.now));
        let normalized = |ask: &ResourceRequest| ResourceRequest {
            size: self.normalize_resource(id, ask.size, max, kernel),
            ..ask.clone()
        };
        let asks: Vec<ResourceRequest> = request.ask.iter().map(normalized).collect();
        let mut changes = Vec::new();
        let mut outcome =
            self.cluster
                .app_mut(id)
                .attempt
                .scheduling_info
                .update_resource_requests(&asks, &kernel.names, |change| changes.push(change));
        // Quirk: scheduling requests are dropped from a call that also changes an ordinary total.
        if outcome.is_ok() && changes.is_empty() && self.policy.placement_constraint_enabled() {
            let label = self.policy.default_label(&self.cluster.apps[&id]).unwrap_or_default();
            let label = kernel.names.intern_label(label);
            outcome = request.schedule.iter().try_for_each(|wanted| {
                let wanted = self.normalize_scheduling_request(id, wanted, max, kernel);
                self.cluster
                    .app_mut(id)
                    .attempt
                    .scheduling_info
                    .update_scheduling_request(&wanted, label)
                    .map(|change| changes.extend(change))
            });
        }
        let app = &self.cluster.apps[&id];
        changes.iter().for_each(|&change| self.policy.pending_changed(app, change, kernel));
        self.policy.asks_updated(app, !changes.is_empty() && outcome.is_ok());
        outcome
    }

    /// The size that a request really gets.
    pub fn normalize_resource(&self, app: AppId, asked: Resource, max: Resource, kernel: &mut Kernel) -> Resource {
        let granted = self.policy.normalize(&self.cluster, asked, max);
        if granted != asked {
            kernel.note(|| Note::Normalized { app, asked, granted });
        }
        granted
    }

    /// The largest container that an application in `queue` may ask for.
    pub fn maximum_resource_capability(&self, queue: &str, kernel: &Kernel) -> Resource {
        let cluster = self.cluster.max_allocation(kernel.now);
        self.policy.max_allocation(queue).map_or(cluster, |queue| queue.componentwise_min(cluster))
    }

    /// Returns whether it took effect. Quirk: the new priority is compared with the one that the application was
    /// admitted with, so there is no way back to that one, except that each new attempt starts from it.
    pub fn update_application_priority(&mut self, id: AppId, priority: i32) -> bool {
        let Some(app) = self.cluster.apps.get_mut(&id).filter(|app| app.first_priority != priority) else {
            return false;
        };
        app.priority = priority;
        self.policy.priority_changed(app);
        true
    }

    fn add_application(&mut self, added: &AppAddedEvent, kernel: &mut Kernel) {
        let verdict = match self.policy.add_application(&self.cluster, added, kernel) {
            Ok(queue) => {
                self.cluster.apps.insert(added.app, SchedulerApplication::new(added, queue));
                RmAppEvent::AppAccepted
            }
            Err(why) => RmAppEvent::AppRejected { why: why.into() },
        };
        kernel.post(Event::App(added.app, verdict));
    }

    fn add_application_attempt(&mut self, id: AttemptId, inherit: bool, kernel: &mut Kernel) {
        let Some(app) = self.cluster.apps.get_mut(&id.app) else { return };
        if !inherit {
            app.attempt.live.values().for_each(|temporary| kernel.journal.add(JournalEntry::Changed(temporary.id)));
        }
        app.start_attempt(id, inherit, self.cluster.epoch, kernel.now);
        self.policy.attempt_added(&mut self.cluster, id.app, inherit, kernel);
        kernel.post(Event::Attempt(id, RmAppAttemptEvent::AttemptAdded));
    }

    fn done_application_attempt(&mut self, id: AppId, keep_containers: bool, kernel: &mut Kernel) {
        let Some(SchedulerApplication { attempt, .. }) = self.cluster.apps.get(&id).filter(|app| !app.attempt.stopped)
        else {
            return;
        };
        // Quirk: the temporary container for a decrease, which is the only container that stays NEW, is overlooked.
        let stays = |state| state == RmContainerState::New || (keep_containers && state == RmContainerState::Running);
        let mut to_kill = Vec::with_capacity(attempt.live.len());
        attempt.live.values().filter(|live| !stays(live.state)).for_each(|live| to_kill.push(live.id));
        let reserved: Vec<_> = attempt.reserved.iter().map(|container| container.node).collect();
        for container in to_kill {
            self.completed_container(container, &RmContainerEvent::Kill(ExitStatus::ABORTED), kernel);
        }
        for node in reserved {
            self.policy.unreserve_node(&mut self.cluster, node, kernel);
        }
        let app = self.cluster.app_mut(id);
        app.attempt.stop().into_iter().for_each(|change| self.policy.pending_changed(app, change, kernel));
        self.policy.attempt_removed(&mut self.cluster, id, kernel);
    }

    /// Ends a live container; returns whether there was one.
    fn completed_container(&mut self, id: ContainerId, event: &RmContainerEvent, kernel: &mut Kernel) -> bool {
        let Some(container) = self.cluster.container_completed(id, event, kernel) else { return false };
        self.policy.completed_container_internal(&self.cluster, &container, kernel);
        if self.cluster.reservation(container.node).is_some_and(|reserved| reserved.key.resizes == Some(id)) {
            self.policy.unreserve_node(&mut self.cluster, container.node, kernel);
        }
        self.recover_resource_request_for_container(&container, kernel);
        self.cluster.remember_until_reported(container, event);
        true
    }

    /// If its master never saw a container that has ended, the scheduler asks again on the master's behalf.
    fn recover_resource_request_for_container(&mut self, container: &RmContainer, kernel: &Kernel) {
        let Some(container_request) = &container.container_request else { return };
        if let Some(app) = self.cluster.apps.get_mut(&container.id.app()).filter(|app| !app.attempt.stopped) {
            let change = app.attempt.scheduling_info.recover_resource_request(container, container_request);
            self.policy.pending_changed(app, change, kernel);
        }
    }

    /// The first moment at which the passing of time could change what it does with a heartbeat.
    pub fn idle_until(&self, idle: &IdlePeriod) -> Millis {
        let settles = self.cluster.started.saturating_add(self.cluster.settings.scheduling_wait).saturating_add(1);
        idle.first_deadline([settles]).min(self.policy.next_timeout(idle))
    }

    /// Kills the containers whose warning has run out.
    pub fn kill_due(&mut self, kernel: &mut Kernel) {
        while let Some((id, ended)) = self.policy.pop_due_kill(kernel.now) {
            match ended {
                // Quirk: one that was lost unseen in the meantime is asked for a second time.
                Some(container) => self.recover_resource_request_for_container(&container, kernel),
                None => self.kill_preempted_container(id, kernel),
            }
        }
    }

    fn kill_preempted_container(&mut self, id: ContainerId, kernel: &mut Kernel) {
        if self.policy.is_kill_ineffective(&mut self.cluster, id, kernel) {
            kernel.note(|| Note::Preemption(PreemptionStep::Missed(id)));
        } else if let Some(&RmContainer { size, created, .. }) = self.cluster.container(id) {
            let work = size.times((kernel.now - created) as i64);
            *self.preemption_metrics.entry(id.app()).or_default() += PreemptionMetrics { containers: 1, work };
            kernel.note(|| Note::Preemption(PreemptionStep::Killed(id)));
            self.completed_container(id, &RmContainerEvent::Kill(ExitStatus::PREEMPTED), kernel);
        } else {
            self.kill_reserved_container(id, kernel);
        }
    }

    fn kill_reserved_container(&mut self, id: ContainerId, kernel: &mut Kernel) {
        let mut reserved = self.cluster.apps.get(&id.app()).into_iter().flat_map(|app| &app.attempt.reserved);
        if let Some(node) = reserved.find(|container| container.id == id).map(|container| container.node) {
            self.policy.unreserve_node(&mut self.cluster, node, kernel);
        }
    }

    fn update_containers(&mut self, node: NodeId, updates: &UpdatedContainerInfo, kernel: &mut Kernel) {
        for &container in &updates.launched {
            if !self.cluster.container_launched_on_node(container, node, kernel) {
                kernel.post(Event::Node(node, RmNodeEvent::CleanupContainer(container)));
            }
        }
        updates.resized.iter().for_each(|&container| self.container_increased_on_node(container, node, kernel));
        let mut untracked = Few::new();
        for finished in &updates.finished {
            if !self.completed_container(finished.id, &RmContainerEvent::Finished(finished.exit), kernel) {
                untracked.push(finished.id);
                self.cluster.apps.update(finished.id.app(), |app| _ = app.unreported_containers.remove(&finished.id));
            }
            if let Some(node) = self.cluster.nodes.get_mut(&node) {
                node.release_container(finished.id, &mut self.cluster.tags);
            }
        }
        if !untracked.is_empty() {
            kernel.post(Event::Node(node, RmNodeEvent::FinishedContainersPulledByAm(untracked)));
        }
    }

    fn remove_node(&mut self, id: NodeId, kernel: &mut Kernel) {
        self.tell_label_manager(id, kernel);
        let Some(node) = self.cluster.nodes.get(&id) else { return };
        for slot in node.containers.clone().iter() {
            if !self.completed_container(slot.id, &RmContainerEvent::Kill(ExitStatus::ABORTED), kernel) {
                self.policy.ended_container_lost(&self.cluster, slot);
            }
            self.cluster.nodes[&id].release_container(slot.id, &mut self.cluster.tags);
        }
        self.policy.unreserve_node(&mut self.cluster, id, kernel);
        self.cluster.remove_node(id);
        self.policy.cluster_changed(&mut self.cluster, kernel);
    }

    fn update_node_resource(&mut self, id: NodeId, size: Resource, kernel: &mut Kernel) {
        if self.cluster.nodes.get(&id).is_some_and(|node| node.size != size) {
            // The label manager is told that the node left, and that it came back.
            (0..2).for_each(|_| kernel.post(Event::Scheduler(SchedulerEvent::NodeLabelsUpdate(id))));
            if let Some(node) = self.cluster.remove_node(id) {
                self.cluster.add_node(SchedulerNode { size, ..node });
            }
        }
        self.policy.cluster_changed(&mut self.cluster, kernel);
    }

    fn update_labels_on_node(&mut self, id: NodeId, kernel: &mut Kernel) {
        if !self.policy.supports_node_labels() {
            self.cluster.relabel(id);
            return;
        }
        self.policy.unreserve_node(&mut self.cluster, id, kernel);
        if let Some(earlier) = self.cluster.relabel(id) {
            self.policy.node_relabelled(&self.cluster, id, earlier, kernel);
        }
        self.policy.cluster_changed(&mut self.cluster, kernel);
    }

    /// Hadoop's label manager answers every change of a node with an event, labels or not.
    fn tell_label_manager(&self, node: NodeId, kernel: &mut Kernel) {
        if self.policy.supports_node_labels() {
            kernel.post(Event::Scheduler(SchedulerEvent::NodeLabelsUpdate(node)));
        }
    }
}
