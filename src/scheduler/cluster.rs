//! The state that all schedulers share: the nodes, the applications, and the containers that tie them together. Models
//! `ClusterNodeTracker`, and the bookkeeping of `SchedulerApplicationAttempt` for one container.

use std::sync::Arc;

use super::app_scheduling_info::PendingChange;
use super::scheduler_node::SchedulerNodes;
use super::{
    ContainerInfo, NodeLabelsManager, RmContainer, SchedulerApplication, SchedulerApplicationAttempt, SchedulerNode,
};
use crate::config::{Change, Groups, Settings};
use crate::kernel::{JournalEntry, Kernel, LivelinessMonitor};
use crate::model::{
    AppId, ByApp, Container, ContainerId, Decision, Label, Limit, Millis, NodeId, NodeType, Resource, RmContainerEvent,
    Scale, SchedulerRequestKey,
};
use crate::placement::AllocationTagsManager;

#[derive(Clone, Debug)]
pub struct Cluster {
    pub settings: Arc<Settings>,
    pub groups: Arc<Groups>,
    pub nodes: SchedulerNodes,
    pub apps: ByApp<SchedulerApplication>,
    pub scale: Scale,
    pub labels: NodeLabelsManager,
    pub tags: AllocationTagsManager,
    /// `ContainerAllocationExpirer`: watches the containers that AMs hold but have not started, and the increases that
    /// nodes have not confirmed.
    pub allocation_expirer: LivelinessMonitor<ContainerId>,
    /// How many containers were ever allocated.
    pub allocations: u64,
    /// How many containers were ever reserved.
    pub reservations: u64,
    /// How many nodes hold a reservation now.
    pub(super) reserved_nodes: usize,
    /// The most that any one node has of each type.
    largest_node: Resource,
    pub started: Millis,
    /// How often work has been preserved across a restart.
    pub epoch: u32,
    /// Whether the ResourceManager began with applications from the state store, whose containers the nodes must first
    /// report.
    pub(super) awaits_reports: bool,
    /// Whether the nodes' sizes cap requests from the very start, without the usual wait for nodes.
    pub(super) caps_at_once: bool,
}

/// A container that a scheduler wants to place.
#[derive(Clone, Copy, Debug)]
pub struct ContainerAllocation {
    pub app: AppId,
    pub key: SchedulerRequestKey,
    pub node: NodeId,
    pub size: Resource,
    pub locality: NodeType,
}

impl Cluster {
    pub(super) fn new(settings: Arc<Settings>, groups: Arc<Groups>, now: Millis) -> Self {
        let calculator = settings.scheduler.calculator();
        let types = settings.resources.names.len();
        Self {
            nodes: SchedulerNodes::default(),
            labels: NodeLabelsManager::default(),
            tags: AllocationTagsManager::default(),
            epoch: 0,
            awaits_reports: false,
            caps_at_once: false,
            apps: ByApp::default(),
            scale: Scale { calculator, whole: Resource::ZERO, types },
            allocation_expirer: LivelinessMonitor::new(settings.container_allocation_expiry),
            allocations: 0,
            reservations: 0,
            reserved_nodes: 0,
            largest_node: Resource::ZERO,
            started: now,
            settings,
            groups,
        }
    }

    pub fn has(&self, change: Change) -> bool {
        self.settings.hadoop.has(change)
    }

    pub fn size(&self) -> Resource {
        self.scale.whole
    }

    /// The scale that compares sizes within one partition.
    pub fn scale_of(&self, label: Label) -> Scale {
        Scale { whole: self.labels[label].size, ..self.scale }
    }

    pub fn label_of(&self, node: NodeId) -> Label {
        self.nodes.get(&node).map_or(Label::NONE, |node| node.label)
    }

    /// What an attempt has reserved on the nodes of one label.
    pub fn reserved_in(&self, attempt: &SchedulerApplicationAttempt, label: Label) -> Resource {
        attempt.reserved.iter().filter(|it| self.label_of(it.node) == label).map(|it| it.size).sum()
    }

    pub fn min_allocation(&self) -> Resource {
        self.settings.resources.min
    }

    /// `ClusterNodeTracker.getMaxAllowedAllocation`: the configured maximum, capped by the largest node once the nodes
    /// have had time to register.
    pub fn max_allocation(&self, now: Millis) -> Resource {
        let configured = self.settings.resources.max;
        if (self.caps_at_once || self.has_waited_for_nodes(now)) && !self.nodes.is_empty() {
            configured.componentwise_min(self.largest_node)
        } else {
            configured
        }
    }

    /// `RMContext.isSchedulerReadyForAllocatingContainers`: after a restart that preserves work, nothing is placed
    /// until the nodes have had time to report what is running.
    pub fn is_ready_for_allocating(&self, now: Millis) -> bool {
        !self.awaits_reports || self.has_waited_for_nodes(now)
    }

    pub(super) fn has_waited_for_nodes(&self, now: Millis) -> bool {
        now - self.started > self.settings.scheduling_wait
    }

    pub fn container(&self, id: ContainerId) -> Option<&RmContainer> {
        self.apps.get(&id.app())?.attempt.live.get(&id)
    }

    /// The reservation that a node holds.
    pub fn reservation(&self, node: NodeId) -> Option<&RmContainer> {
        let id = self.nodes.get(&node)?.reserved?;
        self.apps.get(&id.app())?.attempt.reserved.iter().find(|container| container.id == id)
    }

    /// `precheckNode`: whether a node satisfies the placement constraints of one of an application's keys.
    pub(super) fn precheck_node(
        &self,
        app: &SchedulerApplication,
        key: SchedulerRequestKey,
        node: &SchedulerNode,
    ) -> Result<(), Limit> {
        let Some(request) = app.attempt.scheduling_info.tagged(key) else { return Ok(()) };
        self.tags.can_satisfy_constraints(app.id, request, node.site()).map_err(Limit::Constraint)
    }

    pub(super) fn add_node(&mut self, node: SchedulerNode) {
        let node = SchedulerNode { label: self.labels.assigned_to(node.id), ..node };
        self.labels.count(&node, 1);
        self.scale.whole += node.size;
        self.largest_node = self.largest_node.componentwise_max(node.size);
        self.nodes.insert(node.id, node);
    }

    pub(super) fn remove_node(&mut self, id: NodeId) -> Option<SchedulerNode> {
        let node = self.nodes.remove(&id)?;
        self.labels.count(&node, -1);
        self.scale.whole -= node.size;
        self.largest_node =
            self.nodes.values().fold(Resource::ZERO, |largest, node| largest.componentwise_max(node.size));
        Some(node)
    }

    /// Gives a node the label that has been assigned to it, and returns the node's earlier label.
    pub(super) fn relabel(&mut self, id: NodeId) -> Option<Label> {
        let node = self.nodes.get_mut(&id)?;
        self.labels.count(node, -1);
        let earlier = std::mem::replace(&mut node.label, self.labels.assigned_to(id));
        self.labels.count(node, 1);
        Some(earlier)
    }

    /// Creates a container and counts it off the application's asks. A container that was reserved keeps its `id`.
    pub(super) fn allocate(
        &mut self,
        placement: &ContainerAllocation,
        id: Option<ContainerId>,
        kernel: &mut Kernel,
    ) -> PendingChange {
        let ContainerAllocation { app, key, node, locality, .. } = *placement;
        let counts_down = self.has(Change::SchedulingRequestsCountDown);
        let attempt = &mut self.apps[&app].attempt;
        let id = id.unwrap_or_else(|| attempt.next_container_id());
        let tags = attempt.scheduling_info.tagged(key).map(|request| request.tags.clone());
        let (container_request, mut change) = attempt.scheduling_info.allocate(key, locality, &self.nodes[&node]);
        if tags.is_some() && !counts_down {
            attempt.scheduling_info.leave_pending(&mut change);
        }
        let mut container = RmContainer { label: change.label, ..RmContainer::new(id, placement, kernel.now) };
        match tags {
            // Quirk: `recoverResourceRequestForContainer` puts back only ordinary asks, so a scheduling request is not
            // repeated if its container is lost before the AM has fetched it.
            Some(tags) => container.tags = Some(tags),
            None => container.container_request = Some(container_request),
        }
        self.add_rm_container(container, locality, kernel);
        change
    }

    /// `addRMContainer` and `SchedulerNode.allocateContainer`: adds a new container to its application and its node.
    pub(super) fn add_rm_container(&mut self, mut container: RmContainer, locality: NodeType, kernel: &mut Kernel) {
        let RmContainer { id, key, node, size, .. } = container;
        let attempt = &mut self.apps[&id.app()].attempt;
        kernel.decided(move || Decision::Allocated { container: id, node, size, locality });
        kernel.journal.add(JournalEntry::Placed { container: id, node, size, is_reserved: false });
        let host = &mut self.nodes[&node];
        if let Some(tags) = &container.tags {
            self.tags.add(id.app(), host.site(), tags);
        }
        container.handle(&RmContainerEvent::Start, &mut self.allocation_expirer, kernel);
        host.allocate_container(ContainerInfo { id, size, launched: false, is_am: false, created: container.created });
        attempt.used += size;
        match key.resizes {
            Some(target) => attempt.updates.increase_allocated(target, id, attempt.live.contains_key(&target)),
            None => attempt.newly_allocated.push(id, ()),
        }
        attempt.live.insert(id, container);
        self.allocations += 1;
    }

    /// Has the node save up for a container that does not fit yet, or renews its reservation.
    pub(super) fn reserve(&mut self, placement: &ContainerAllocation, kernel: &mut Kernel) {
        let ContainerAllocation { app, key, node, size, .. } = *placement;
        let attempt = &mut self.apps[&app].attempt;
        if let Some(container) = attempt.reserved.iter_mut().find(|container| container.node == node) {
            container.handle(&RmContainerEvent::Reserved, &mut self.allocation_expirer, kernel);
            let renewals = &mut attempt.scheduling_opportunities(key).re_reservations;
            *renewals = renewals.saturating_add(1);
            return;
        }
        let label = attempt.scheduling_info.total(key).map_or(Label::NONE, |total| total.label);
        let mut container =
            RmContainer { label, ..RmContainer::new(attempt.next_container_id(), placement, kernel.now) };
        kernel.decided(|| Decision::Reserved { container: container.id, node, size });
        kernel.journal.add(JournalEntry::Placed { container: container.id, node, size, is_reserved: true });
        container.handle(&RmContainerEvent::Reserved, &mut self.allocation_expirer, kernel);
        self.nodes[&node].reserved = Some(container.id);
        attempt.scheduling_opportunities(key).re_reservations = 0;
        attempt.reserved.push(container);
        self.reservations += 1;
        self.reserved_nodes += 1;
        kernel.mark_activity();
    }

    /// `unreserve`: takes the reservation off a node. As in Hadoop, the reserved container vanishes without a
    /// transition.
    pub(super) fn unreserve(&mut self, node: NodeId) -> Option<RmContainer> {
        let id = self.nodes.get_mut(&node)?.reserved.take()?;
        self.reserved_nodes -= 1;
        let attempt = &mut self.apps.get_mut(&id.app())?.attempt;
        let container = attempt.reserved.remove(attempt.reserved.iter().position(|container| container.id == id)?);
        attempt.scheduling_opportunities(container.key).re_reservations = 0;
        Some(container)
    }

    /// `pullNewlyAllocatedContainers`: the containers that the AM has not seen yet, which it now acquires.
    pub(super) fn pull_newly_allocated_containers(&mut self, app: AppId, kernel: &mut Kernel) -> Vec<Container> {
        let Some(SchedulerApplication { attempt, .. }) = self.apps.get_mut(&app) else { return Vec::new() };
        let mut grants = Vec::with_capacity(attempt.newly_allocated.len());
        for id in std::mem::take(&mut attempt.newly_allocated).ids() {
            let Some(container) = attempt.live.get_mut(&id) else { continue };
            container.handle(&RmContainerEvent::Acquired, &mut self.allocation_expirer, kernel);
            if let Some(tags) = &container.tags {
                self.tags.attach(id, tags.clone());
            }
            grants.push(container.grant());
        }
        grants
    }

    /// Records which container an attempt's master runs in.
    pub fn am_placed(&mut self, id: ContainerId, kernel: &mut Kernel) {
        kernel.journal.add(JournalEntry::Changed(id));
        if let Some(SchedulerApplication { attempt, .. }) = self.apps.get_mut(&id.app()) {
            attempt.is_waiting_for_am_container = false;
            let Some(container) = attempt.live.get_mut(&id) else { return };
            container.is_am = true;
            if let Some(slot) = self.nodes.get_mut(&container.node).and_then(|node| node.containers.get_mut(id)) {
                slot.is_am = true;
            }
        }
    }

    /// `containerLaunchedOnNode`: a node reports a container as started. Returns whether the container should be
    /// running.
    pub(super) fn container_launched_on_node(&mut self, id: ContainerId, node: NodeId, kernel: &mut Kernel) -> bool {
        let Some(SchedulerApplication { attempt, .. }) = self.apps.get_mut(&id.app()) else { return false };
        if let Some(node) = self.nodes.get_mut(&node) {
            node.container_started(id);
        }
        let Some(container) = attempt.live.get_mut(&id) else { return false };
        container.handle(&RmContainerEvent::Launched, &mut self.allocation_expirer, kernel);
        true
    }

    /// `containerCompleted`: takes a live container from its application. A launched container keeps its room on the
    /// node until the node reports its end.
    pub(super) fn container_completed(
        &mut self,
        id: ContainerId,
        event: &RmContainerEvent,
        kernel: &mut Kernel,
    ) -> Option<RmContainer> {
        let SchedulerApplication { attempt, meter, .. } = self.apps.get_mut(&id.app())?;
        let mut container = attempt.live.remove(&id)?;
        meter.container_ended(&container, event, kernel.now);
        attempt.used -= container.size;
        container.handle(event, &mut self.allocation_expirer, kernel);
        if let Some(node) = self.nodes.get_mut(&container.node) {
            node.release_unless_launched(id, &mut self.tags);
        }
        Some(container)
    }

    /// Remembers a container that the scheduler has ended, because its node may yet report it to a restarted
    /// ResourceManager.
    pub(super) fn remember_until_reported(&mut self, container: RmContainer, cause: &RmContainerEvent) {
        let is_over = matches!(cause, RmContainerEvent::Finished(_)) || container.is_temporary();
        if !is_over
            && self.settings.preserve_work
            && let Some(app) = self.apps.get_mut(&container.id.app())
            && !app.is_ending
            && !app.attempt.newly_allocated.contains(container.id)
        {
            app.unreported_containers.insert(container.id, container);
        }
    }
}
