//! Growing and shrinking containers. Models `ContainerUpdateContext`, and
//! `AbstractYarnScheduler.handleContainerUpdates`.
//!
//! A temporary container holds the difference in size. For an increase, the temporary container is scheduled like any
//! other, on the node of the container that is to grow. For a decrease, it is made on the spot. When the AM next calls,
//! the room passes between the two containers, and the temporary container is released.
//!
//! Transcript: `tests/transcripts/rm/container_updates.txt`.

use std::collections::BTreeSet;
use std::mem::take;

use super::cluster::ContainerAllocation;
use super::{ContainerInfo, Policy, RmContainer, Scheduler};

use crate::kernel::{JournalEntry, Kernel};
use crate::model::{
    AppId, ContainerId, ContainerUpdateType, Event, NodeId, NodeType, Note, Resource, RmContainerEvent, RmNodeEvent,
    SchedulerEvent, SchedulerRequestKey, UpdateContainerError, UpdateContainerRequest, UpdateStep, UpdatedContainer,
};

type Errors = Vec<(ContainerId, UpdateContainerError)>;

/// One attempt's updates that its master has yet to hear of.
#[derive(Clone, Debug, Default)]
pub struct ContainerUpdateContext {
    increases: Vec<Pair>,
    /// Each decrease, with the size to shrink to.
    decreases: Vec<(Pair, Resource)>,
    /// Temporary containers that have done their job, or whose target has ended.
    to_release: Vec<ContainerId>,
    errors: Errors,
}

/// A container that is being updated, and the temporary container that holds the difference.
#[derive(Clone, Copy, Debug)]
struct Pair {
    target: ContainerId,
    temporary: ContainerId,
}

impl ContainerUpdateContext {
    pub(super) fn increase_allocated(&mut self, target: ContainerId, temporary: ContainerId, target_lives: bool) {
        if target_lives { self.increases.push(Pair { target, temporary }) } else { self.to_release.push(temporary) }
    }

    pub(super) fn is_empty(&self) -> bool {
        let Self { increases, decreases, to_release, errors } = self;
        increases.is_empty() && decreases.is_empty() && to_release.is_empty() && errors.is_empty()
    }

    fn is_decreasing(&self, id: ContainerId) -> bool {
        self.decreases.iter().any(|(pair, _)| pair.target == id)
    }
}

fn refuse(errors: &mut Errors, id: ContainerId, error: UpdateContainerError, kernel: &mut Kernel) {
    kernel.note(|| Note::Update(id, UpdateStep::Refused(error)));
    errors.push((id, error));
}

fn resize_key(container: &RmContainer) -> SchedulerRequestKey {
    SchedulerRequestKey { resizes: Some(container.id), ..container.key }
}

impl Scheduler {
    /// `RMServerUtils.validateAndSplitUpdateResourceRequests`: the valid updates with their sizes rounded, and what is
    /// wrong with each other update.
    pub fn validate_update_requests(
        &self,
        app: AppId,
        queue: &str,
        updates: &[UpdateContainerRequest],
        kernel: &mut Kernel,
    ) -> (Vec<UpdateContainerRequest>, Errors) {
        let mut valid = Vec::new();
        let mut errors = Vec::new();
        let mut seen = BTreeSet::new();
        for update in updates {
            let max = self.maximum_resource_capability(queue, kernel);
            let UpdateContainerRequest { id, version: given, size, .. } = *update;
            let container = self.cluster.container(id).filter(|it| id.app() == app && !it.is_temporary());
            let error = match container {
                None => UpdateContainerError::UnknownContainer,
                Some(it) if it.version != given => UpdateContainerError::WrongVersion { given, current: it.version },
                _ if seen.contains(&id) => UpdateContainerError::Outstanding,
                // Quirk: `validateIncreaseDecreaseRequest` checks neither the extra resource types, nor that an
                // increase grows and a decrease shrinks.
                _ if (0..2).any(|index| !(0..=max.0[index]).contains(&size.0[index])) => {
                    UpdateContainerError::OutOfRange
                }
                _ => {
                    seen.insert(id);
                    valid.push(UpdateContainerRequest {
                        size: self.normalize_resource(app, size, max, kernel),
                        ..*update
                    });
                    continue;
                }
            };
            refuse(&mut errors, id, error, kernel);
        }
        (valid, errors)
    }

    pub fn pull_update_container_errors(&mut self, app: AppId) -> Errors {
        self.cluster.apps.get_mut(&app).map(|app| take(&mut app.attempt.updates.errors)).unwrap_or_default()
    }

    /// `handleContainerUpdates`: all increases, and then all decreases. FIFO ignores updates.
    pub(super) fn handle_container_updates(&mut self, updates: &[UpdateContainerRequest], kernel: &mut Kernel) {
        if let Policy::Fifo(_) = self.policy {
            return;
        }
        for update in updates.iter().filter(|update| update.kind == ContainerUpdateType::Increase) {
            self.handle_increase_request(update.id, update.size, kernel);
        }
        for update in updates.iter().filter(|update| update.kind == ContainerUpdateType::Decrease) {
            self.handle_decrease_request(update.id, update.size, kernel);
        }
    }

    /// `cancelPreviousRequest`: makes way for a new update by withdrawing an increase that is still pending. Returns
    /// the container, unless it has gone or a decrease is under way.
    fn cancel_previous_request(&mut self, id: ContainerId, kernel: &mut Kernel) -> Option<RmContainer> {
        let container = self.cluster.container(id)?.clone();
        let app = self.cluster.apps.get_mut(&id.app())?;
        let key = resize_key(&container);
        if app.attempt.updates.is_decreasing(id) {
            refuse(&mut app.attempt.updates.errors, id, UpdateContainerError::Outstanding, kernel);
            return None;
        }
        if app.attempt.scheduling_info.total(key).is_some() {
            let (_, change) =
                app.attempt.scheduling_info.allocate(key, NodeType::OffSwitch, &self.cluster.nodes[&container.node]);
            self.policy.scheduler().update_pending_resources(app, change, kernel);
            if let Policy::Fair(fair) = &mut self.policy {
                fair.increase_withdrawn(-change.pending);
            }
        }
        Some(container)
    }

    /// `handleIncreaseRequests`: asks for the difference, on the container's node.
    fn handle_increase_request(&mut self, id: ContainerId, size: Resource, kernel: &mut Kernel) {
        let Some(container) = self.cancel_previous_request(id, kernel) else { return };
        let extra = size.componentwise_max(container.size) - container.size;
        if let Some(app) = self.cluster.apps.get_mut(&id.app()).filter(|_| extra != Resource::ZERO) {
            kernel.note(|| Note::Update(id, UpdateStep::IncreaseAsked { extra }));
            let change = app.attempt.scheduling_info.ask_on(
                resize_key(&container),
                &self.cluster.nodes[&container.node],
                extra,
                container.label,
            );
            self.policy.scheduler().update_pending_resources(app, change, kernel);
        }
    }

    /// `handleDecreaseRequests`: the temporary container starts empty, and takes the surplus at the swap.
    fn handle_decrease_request(&mut self, id: ContainerId, size: Resource, kernel: &mut Kernel) {
        let Some(container) = self.cancel_previous_request(id, kernel) else { return };
        kernel.note(|| Note::Update(id, UpdateStep::DecreaseAsked { size }));
        let key = resize_key(&container);
        let node = container.node;
        let placement =
            ContainerAllocation { app: id.app(), key, node, size: Resource::ZERO, locality: NodeType::Node };
        let attempt = &mut self.cluster.apps[&id.app()].attempt;
        let temporary = attempt.next_container_id();
        attempt.live.insert(temporary, RmContainer::new(temporary, &placement, kernel.now));
        attempt.updates.decreases.push((Pair { target: id, temporary }, size));
        // Quirk: `createDecreasedRMContainer` files the container to shrink a second time, under the temporary id. So
        // `addRMContainer` announces a container of an earlier attempt once more.
        attempt.recovered_previous_containers.extend((id.attempt != attempt.id).then(|| container.grant()));
        self.cluster.nodes[&node].allocate_container(ContainerInfo {
            id: temporary,
            size: Resource::ZERO,
            created: kernel.now,
            launched: false,
            is_am: false,
        });
        self.cluster.log_assigned(&RmContainer::new(temporary, &placement, kernel.now), kernel);
    }

    /// `pullNewlyUpdatedContainers`: carries out the updates that are ready.
    ///
    /// Quirk: `FairScheduler.allocate` never pulls increased or decreased containers, so under Fair the temporary
    /// containers stay until the attempt ends.
    pub(super) fn pull_newly_updated_containers(&mut self, app: AppId, kernel: &mut Kernel) -> Vec<UpdatedContainer> {
        let mut updated = Vec::new();
        if let Policy::Capacity(_) = self.policy {
            for pair in take(&mut self.cluster.apps[&app].attempt.updates.increases) {
                updated.extend(self.swap_container(pair, None, kernel));
            }
            self.release_temporary_containers(app, kernel);
            for (pair, size) in take(&mut self.cluster.apps[&app].attempt.updates.decreases) {
                updated.extend(self.swap_container(pair, Some(size), kernel));
            }
            self.release_temporary_containers(app, kernel);
        }
        updated
    }

    /// `swapContainer`: passes the room between the temporary container and its target.
    fn swap_container(
        &mut self,
        pair: Pair,
        shrink_to: Option<Resource>,
        kernel: &mut Kernel,
    ) -> Option<UpdatedContainer> {
        let Pair { target, temporary } = pair;
        let cluster = &mut self.cluster;
        let attempt = &mut cluster.apps.get_mut(&target.app())?.attempt;
        attempt.updates.to_release.push(temporary);
        let old_size = attempt.live.get(&target)?.size;
        let holder = attempt.live.get_mut(&temporary)?;
        let gain = shrink_to.map_or(holder.size, |size| size - old_size);
        holder.grow(-gain);
        let container = attempt.live.get_mut(&target)?;
        container.grow(gain);
        kernel.journal.add(JournalEntry::Changed(temporary));
        kernel.journal.add(JournalEntry::Changed(target));
        let node = &mut cluster.nodes[&container.node];
        node.resize_container(temporary, -gain);
        node.resize_container(target, gain);
        let kind = shrink_to.map_or(ContainerUpdateType::Increase, |_| ContainerUpdateType::Decrease);
        let updated = UpdatedContainer { container: container.grant(), kind, version: container.version };
        kernel.note(|| Note::Update(target, UpdateStep::Applied(updated)));
        if kind == ContainerUpdateType::Decrease || cluster.settings.am_service.auto_update {
            kernel.post(Event::Node(node.id, RmNodeEvent::UpdateContainer(target, container.size.into())));
        } else {
            container.handle(&RmContainerEvent::AcquireUpdatedContainer, &mut cluster.allocation_expirer, kernel);
        }
        Some(updated)
    }

    fn release_temporary_containers(&mut self, app: AppId, kernel: &mut Kernel) {
        let attempt = &mut self.cluster.apps[&app].attempt;
        for id in attempt.updates.to_release.drain(..) {
            if let Some(temporary) = attempt.live.get_mut(&id) {
                temporary.container_request = None;
            }
            kernel.post(Event::Scheduler(SchedulerEvent::ReleaseContainer(id)));
        }
    }

    /// `containerIncreasedOnNode`: the node confirms an increase.
    pub(super) fn container_increased_on_node(&mut self, id: ContainerId, node: NodeId, kernel: &mut Kernel) {
        match self.cluster.apps.get_mut(&id.app()).and_then(|app| app.attempt.live.get_mut(&id)) {
            Some(it) => {
                it.handle(&RmContainerEvent::NmDoneChangeResource, &mut self.cluster.allocation_expirer, kernel)
            }
            None => kernel.post(Event::Node(node, RmNodeEvent::CleanupContainer(id))),
        }
    }

    /// `rollbackContainerUpdate`: takes back an increase that the node has not confirmed in time.
    pub(super) fn rollback_container_update(&mut self, id: ContainerId, kernel: &mut Kernel) {
        let Some(container) = self.cluster.container(id) else { return };
        let size = container.last_confirmed_size;
        if size.fits_in(container.size) {
            kernel.note(|| Note::Update(id, UpdateStep::RolledBack { size }));
            self.handle_decrease_request(id, size, kernel);
        }
    }
}
