//! Who gets which container. This module does the bookkeeping that all schedulers share, as Hadoop's
//! `AbstractYarnScheduler` does, and leaves the choices to a [`Policy`].

#![allow(clippy::result_large_err, reason = "boxing a `Limit` would allocate on the heartbeat path")]

mod app;
mod capacity;
mod cluster;
mod container;

mod demand;
mod fair;
mod fifo;
mod heap;
mod inquiry;
mod labels;
mod node;
mod placed;
mod policy;
mod recovery;
mod tree_sort;
mod update;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use app::{App, Attempt};
pub use cluster::Cluster;
pub use container::{RmContainer, arcs as container_arcs};
pub use demand::Want;
pub use inquiry::{Finding, Inquiry, PreemptionRound};
pub use labels::{Labels, Sharing};
pub use node::{Node, Slot};
pub use placed::Commit;
pub use policy::{Applicant, Policy, QueueAccess};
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
    pub losses: BTreeMap<AppId, PreemptionMetrics>,
}

/// The part of an allocate call that concerns the scheduler.
#[derive(Debug, Default)]
pub struct Wishes<'a> {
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
        Self { policy: AnyPolicy::new(&cluster, kernel), cluster, losses: BTreeMap::new() }
    }

    pub fn policy(&self) -> &dyn Policy {
        &*self.policy
    }

    /// The policy with its books, for the operations that are the policy's alone.
    pub fn parts(&mut self) -> (&mut dyn Policy, &mut Cluster) {
        (&mut *self.policy, &mut self.cluster)
    }

    pub fn handle(&mut self, event: &SchedulerEvent, kernel: &mut Kernel) {
        match *event {
            SchedulerEvent::NodeAdded { node, rack, ref size, .. } => {
                self.cluster.add_node(Node::new(node, rack, **size));
                self.tell_label_manager(node, kernel);
                self.policy.cluster_changed(&mut self.cluster, kernel);
            }
            SchedulerEvent::NodeRemoved(node) => self.remove_node(node, kernel),
            SchedulerEvent::NodeUpdate(node, ref news) => {
                news.iter().for_each(|news| self.take_news(node, news, kernel));
                if self.cluster.nodes.contains_key(&node) && self.cluster.may_allocate(kernel.now) {
                    self.policy.offer(&mut self.cluster, node, kernel);
                }
            }
            SchedulerEvent::NodeResourceUpdate(node, ref size) => self.resize_node(node, **size, kernel),
            SchedulerEvent::NodeLabelsUpdate(node) => self.relabel_node(node, kernel),
            SchedulerEvent::AppAdded(ref admission) => self.add_app(admission, kernel),
            SchedulerEvent::AppRemoved(app) => {
                self.cluster.tags.unregister_application(app);
                if let Some(app) = self.cluster.apps.swap_remove(&app) {
                    app.attempt.live.values().for_each(|live| kernel.journal.add(JournalEntry::Changed(live.id)));
                    self.policy.app_removed(&mut self.cluster, &app, kernel);
                }
            }
            SchedulerEvent::AppAttemptAdded { attempt, inherit } => self.add_attempt(attempt, inherit, kernel),
            SchedulerEvent::AppAttemptRemoved { attempt, keep_containers, has_failed } => {
                self.cluster.apps.update(attempt.app, |app| app.is_ending = !has_failed);
                self.remove_attempt(attempt.app, keep_containers, kernel);
            }
            SchedulerEvent::ContainerExpired(id) => match self.cluster.container(id) {
                Some(container) if container.state == RmContainerState::Running => self.roll_back_increase(id, kernel),
                _ => _ = self.end_container(id, &RmContainerEvent::Expire, kernel),
            },
            SchedulerEvent::MarkContainerForPreemption(id) => self.policy.mark_for_preemption(&self.cluster, id),
            SchedulerEvent::MarkContainerForKillable(id) => self.kill_victim(id, kernel),
            SchedulerEvent::ManageQueue(ref parent) => self.policy.manage_queue(&self.cluster, parent, kernel),
            SchedulerEvent::KillReservedContainer(id, _) => self.kill_reservation(id, kernel),
            SchedulerEvent::ReleaseContainer(id) => _ = self.end_container(id, &RmContainerEvent::Released, kernel),
        }
    }

    /// Takes a master's wishes and hands over the containers allocated since it last came. Nothing is
    /// placed here: that happens when nodes heartbeat.
    pub fn allocate(
        &mut self,
        attempt: AttemptId,
        wishes: &Wishes,
        kernel: &mut Kernel,
    ) -> Result<Allocation, Refusal> {
        if self.cluster.apps.get(&attempt.app).is_none_or(|app| app.attempt.id != attempt) {
            return Ok(Allocation::default());
        }
        // Hadoop crashes if it refuses its own ask for a master. Here that ask waits for the queue to have room.
        if !wishes.ask.is_empty() && !self.cluster.apps[&attempt.app].attempt.awaits_master {
            self.policy.check_asks(&self.cluster, attempt.app, wishes.ask)?;
        }
        self.request_updates(wishes.update, kernel);
        for &container in wishes.release {
            if !self.end_container(container, &RmContainerEvent::Released, kernel) {
                self.release_early(attempt.app, container, kernel.now);
            }
        }
        if self.cluster.apps[&attempt.app].attempt.stopped {
            return Ok(Allocation::default());
        }
        self.update_demand(attempt.app, wishes, kernel)?;
        let current = &mut self.cluster.app_mut(attempt.app).attempt;
        current.update_blacklist(wishes.blacklist, wishes.unblacklist);
        let mut previous = std::mem::take(&mut current.inherited);
        // Quirk: FIFO does not pass these on.
        previous.retain(|_| !matches!(self.cluster.settings.scheduler, SchedulerSettings::Fifo));
        Ok(Allocation {
            preempt: self.policy.warnings(&self.cluster.apps[&attempt.app]),
            containers: self.cluster.hand_over(attempt.app, kernel),
            updated: self.apply_updates(attempt.app, kernel),
            previous,
            headroom: self.policy.headroom(&self.cluster, attempt.app),
        })
    }

    fn update_demand(&mut self, id: AppId, wishes: &Wishes, kernel: &mut Kernel) -> Result<(), String> {
        if wishes.ask.is_empty() && wishes.schedule.is_empty() {
            return Ok(());
        }
        let max = self.policy.rounding_cap(&self.cluster.apps[&id], self.cluster.max_allocation(kernel.now));
        let normalized =
            |ask: &ResourceRequest| ResourceRequest { size: self.normalize(id, ask.size, max, kernel), ..ask.clone() };
        let asks: Vec<ResourceRequest> = wishes.ask.iter().map(normalized).collect();
        let mut changes = Vec::new();
        let mut outcome =
            self.cluster.app_mut(id).attempt.demand.update(&asks, &kernel.names, |change| changes.push(change));
        // Quirk: scheduling requests are dropped from a call that also changes an ordinary total.
        if outcome.is_ok() && changes.is_empty() && self.policy.knows_constraints() {
            let label = self.policy.default_label(&self.cluster.apps[&id]).unwrap_or_default();
            let label = kernel.names.intern_label(label);
            outcome = wishes.schedule.iter().try_for_each(|wanted| {
                let wanted = self.normalize_tagged(id, wanted, max, kernel);
                self.cluster
                    .app_mut(id)
                    .attempt
                    .demand
                    .update_tagged(&wanted, label)
                    .map(|change| changes.extend(change))
            });
        }
        let app = &self.cluster.apps[&id];
        changes.iter().for_each(|&change| self.policy.demand_changed(app, change, kernel));
        self.policy.asks_updated(app, !changes.is_empty() && outcome.is_ok());
        outcome
    }

    /// The size that a request really gets.
    pub fn normalize(&self, app: AppId, asked: Resource, max: Resource, kernel: &mut Kernel) -> Resource {
        let granted = self.policy.normalize(&self.cluster, asked, max);
        if granted != asked {
            kernel.note(|| Note::Normalized { app, asked, granted });
        }
        granted
    }

    /// The largest container that an application in `queue` may ask for.
    pub fn max_allocation(&self, queue: &str, kernel: &Kernel) -> Resource {
        let cluster = self.cluster.max_allocation(kernel.now);
        self.policy.max_allocation(queue).map_or(cluster, |queue| queue.componentwise_min(cluster))
    }

    /// Returns whether it took effect. Quirk: the new priority is compared with the one that the application was
    /// admitted with, so there is no way back to that one, except that each new attempt starts from it.
    pub fn set_priority(&mut self, id: AppId, priority: i32) -> bool {
        let Some(app) = self.cluster.apps.get_mut(&id).filter(|app| app.first_priority != priority) else {
            return false;
        };
        app.priority = priority;
        self.policy.priority_changed(app);
        true
    }

    #[inline(never)]
    fn add_app(&mut self, admission: &AppAddedEvent, kernel: &mut Kernel) {
        let verdict = match self.policy.admit(&self.cluster, admission, kernel) {
            Ok(queue) => {
                self.cluster.apps.insert(admission.app, App::new(admission, queue));
                RmAppEvent::AppAccepted
            }
            Err(why) => RmAppEvent::AppRejected { why: why.into() },
        };
        kernel.post(Event::App(admission.app, verdict));
    }

    #[inline(never)]
    fn add_attempt(&mut self, id: AttemptId, inherit: bool, kernel: &mut Kernel) {
        let Some(app) = self.cluster.apps.get_mut(&id.app) else { return };
        if !inherit {
            app.attempt.live.values().for_each(|stand_in| kernel.journal.add(JournalEntry::Changed(stand_in.id)));
        }
        app.start_attempt(id, inherit, self.cluster.epoch, kernel.now);
        self.policy.attempt_added(&mut self.cluster, id.app, inherit, kernel);
        kernel.post(Event::Attempt(id, RmAppAttemptEvent::AttemptAdded));
    }

    #[inline(never)]
    fn remove_attempt(&mut self, id: AppId, keep_containers: bool, kernel: &mut Kernel) {
        let Some(App { attempt, .. }) = self.cluster.apps.get(&id).filter(|app| !app.attempt.stopped) else { return };
        // Quirk: the stand-in for a decrease, which is the only container that stays NEW, is overlooked.
        let stays = |state| state == RmContainerState::New || (keep_containers && state == RmContainerState::Running);
        let mut doomed = Vec::with_capacity(attempt.live.len());
        attempt.live.values().filter(|live| !stays(live.state)).for_each(|live| doomed.push(live.id));
        // Reading their nodes together lets the waits for memory overlap.
        let slots = attempt.live.values().filter_map(|live| self.cluster.nodes.get(&live.node)?.slots.iter().next());
        std::hint::black_box(slots.fold(0, |sum, slot| sum ^ slot.id.number));
        let reserved: Vec<_> = attempt.reserved.iter().map(|container| container.node).collect();
        for container in doomed {
            self.end_container(container, &RmContainerEvent::Kill(ExitStatus::ABORTED), kernel);
        }
        for node in reserved {
            self.policy.drop_reservation(&mut self.cluster, node, kernel);
        }
        let app = self.cluster.app_mut(id);
        app.attempt.stop().into_iter().for_each(|change| self.policy.demand_changed(app, change, kernel));
        self.policy.attempt_removed(&mut self.cluster, id, kernel);
    }

    /// Ends a live container; returns whether there was one.
    fn end_container(&mut self, id: ContainerId, event: &RmContainerEvent, kernel: &mut Kernel) -> bool {
        let Some(container) = self.cluster.end_container(id, event, kernel) else { return false };
        self.policy.container_ended(&self.cluster, &container, kernel);
        if self.cluster.reservation(container.node).is_some_and(|reserved| reserved.key.resizes == Some(id)) {
            self.policy.drop_reservation(&mut self.cluster, container.node, kernel);
        }
        self.ask_again_if_unseen(&container, kernel);
        self.cluster.keep_off_the_books(container, event);
        true
    }

    /// If its master never saw a container that has ended, the scheduler asks again on the master's behalf.
    fn ask_again_if_unseen(&mut self, container: &RmContainer, kernel: &Kernel) {
        let Some(receipt) = &container.receipt else { return };
        if let Some(app) = self.cluster.apps.get_mut(&container.id.app()).filter(|app| !app.attempt.stopped) {
            let change = app.attempt.demand.restore(container, receipt);
            self.policy.demand_changed(app, change, kernel);
        }
    }

    /// The first moment at which the passing of time could change what it does with a heartbeat.
    pub fn idle_until(&self, idle: &IdlePeriod) -> Millis {
        let settles = self.cluster.started.saturating_add(self.cluster.settings.settling_time).saturating_add(1);
        idle.first_deadline([settles]).min(self.policy.next_timeout(idle))
    }

    /// Kills the containers whose warning has run out.
    pub fn kill_due(&mut self, kernel: &mut Kernel) {
        while let Some((id, ended)) = self.policy.pop_due_kill(kernel.now) {
            match ended {
                // Quirk: one that was lost unseen in the meantime is asked for a second time.
                Some(container) => self.ask_again_if_unseen(&container, kernel),
                None => self.kill_victim(id, kernel),
            }
        }
    }

    fn kill_victim(&mut self, id: ContainerId, kernel: &mut Kernel) {
        if self.policy.misses_victim(&mut self.cluster, id, kernel) {
            kernel.note(|| Note::Preemption(PreemptionStep::Missed(id)));
        } else if let Some(&RmContainer { size, created, .. }) = self.cluster.container(id) {
            let work = size.times((kernel.now - created) as i64);
            *self.losses.entry(id.app()).or_default() += PreemptionMetrics { containers: 1, work };
            kernel.note(|| Note::Preemption(PreemptionStep::Killed(id)));
            self.end_container(id, &RmContainerEvent::Kill(ExitStatus::PREEMPTED), kernel);
        } else {
            self.kill_reservation(id, kernel);
        }
    }

    fn kill_reservation(&mut self, id: ContainerId, kernel: &mut Kernel) {
        let mut reserved = self.cluster.apps.get(&id.app()).into_iter().flat_map(|app| &app.attempt.reserved);
        if let Some(node) = reserved.find(|container| container.id == id).map(|container| container.node) {
            self.policy.drop_reservation(&mut self.cluster, node, kernel);
        }
    }

    fn take_news(&mut self, node: NodeId, news: &UpdatedContainerInfo, kernel: &mut Kernel) {
        for &container in &news.launched {
            if !self.cluster.container_launched(container, node, kernel) {
                kernel.post(Event::Node(node, RmNodeEvent::CleanupContainer(container)));
            }
        }
        news.resized.iter().for_each(|&container| self.confirm_increase(container, node, kernel));
        let mut untracked = Few::new();
        for finished in &news.finished {
            if !self.end_container(finished.id, &RmContainerEvent::Finished(finished.exit), kernel) {
                untracked.push(finished.id);
                self.cluster.apps.update(finished.id.app(), |app| _ = app.off_the_books.remove(&finished.id));
            }
            if let Some(node) = self.cluster.nodes.get_mut(&node) {
                node.vacate(finished.id, &mut self.cluster.tags);
            }
        }
        if !untracked.is_empty() {
            kernel.post(Event::Node(node, RmNodeEvent::FinishedContainersPulledByAm(untracked)));
        }
    }

    #[inline(never)]
    fn remove_node(&mut self, id: NodeId, kernel: &mut Kernel) {
        self.tell_label_manager(id, kernel);
        let Some(node) = self.cluster.nodes.get(&id) else { return };
        for slot in node.slots.clone().iter() {
            if !self.end_container(slot.id, &RmContainerEvent::Kill(ExitStatus::ABORTED), kernel) {
                self.policy.ended_container_lost(&self.cluster, slot);
            }
            self.cluster.nodes[&id].vacate(slot.id, &mut self.cluster.tags);
        }
        self.policy.drop_reservation(&mut self.cluster, id, kernel);
        self.cluster.remove_node(id);
        self.policy.cluster_changed(&mut self.cluster, kernel);
    }

    #[inline(never)]
    fn resize_node(&mut self, id: NodeId, size: Resource, kernel: &mut Kernel) {
        if self.cluster.nodes.get(&id).is_some_and(|node| node.size != size) {
            // The label manager is told that the node left, and that it came back.
            (0..2).for_each(|_| kernel.post(Event::Scheduler(SchedulerEvent::NodeLabelsUpdate(id))));
            if let Some(node) = self.cluster.remove_node(id) {
                self.cluster.add_node(Node { size, ..node });
            }
        }
        self.policy.cluster_changed(&mut self.cluster, kernel);
    }

    #[inline(never)]
    fn relabel_node(&mut self, id: NodeId, kernel: &mut Kernel) {
        if !self.policy.knows_labels() {
            self.cluster.relabel(id);
            return;
        }
        self.policy.drop_reservation(&mut self.cluster, id, kernel);
        if let Some(earlier) = self.cluster.relabel(id) {
            self.policy.node_relabelled(&self.cluster, id, earlier, kernel);
        }
        self.policy.cluster_changed(&mut self.cluster, kernel);
    }

    /// Hadoop's label manager answers every change of a node with an event, labels or not.
    fn tell_label_manager(&self, node: NodeId, kernel: &mut Kernel) {
        if self.policy.knows_labels() {
            kernel.post(Event::Scheduler(SchedulerEvent::NodeLabelsUpdate(node)));
        }
    }
}
