//! Growing and shrinking containers. Models `ContainerUpdateContext`.
//!
//! The difference in size is held by a stand-in container. For an increase it is scheduled like any other, on
//! the container's node; for a decrease it is made on the spot. When the master next calls, the room passes
//! between the two, and the stand-in is released.

use std::collections::BTreeSet;
use std::mem::take;

use super::cluster::Placement;
use super::{RmContainer, Scheduler, Slot};
use crate::config::SchedulerSettings;
use crate::kernel::{JournalEntry, Kernel};
use crate::model::{
    AppId, ContainerId, ContainerUpdateType, Event, NodeId, NodeType, Note, Resource, RmContainerEvent, RmNodeEvent,
    SchedulerEvent, SchedulerRequestKey, UpdateContainerError, UpdateContainerRequest, UpdateStep, UpdatedContainer,
};

type Errors = Vec<(ContainerId, UpdateContainerError)>;

/// One attempt's updates that its master has yet to hear of.
#[derive(Clone, Debug, Default)]
pub struct Updates {
    increases: Vec<Pair>,
    /// Each with the size to shrink to.
    decreases: Vec<(Pair, Resource)>,
    /// Stand-ins that have done their job, or whose container has ended.
    spent: Vec<ContainerId>,
    errors: Errors,
}

#[derive(Clone, Copy, Debug)]
struct Pair {
    target: ContainerId,
    stand_in: ContainerId,
}

impl Updates {
    pub(super) fn increase_allocated(&mut self, target: ContainerId, stand_in: ContainerId, target_lives: bool) {
        if target_lives { self.increases.push(Pair { target, stand_in }) } else { self.spent.push(stand_in) }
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
    /// The updates that are in order, with their sizes rounded, and what is wrong with the others.
    pub fn check_updates(
        &self,
        app: AppId,
        queue: &str,
        updates: &[UpdateContainerRequest],
        kernel: &mut Kernel,
    ) -> (Vec<UpdateContainerRequest>, Errors) {
        let (mut valid, mut errors, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
        for update in updates {
            let max = self.max_allocation(queue, kernel);
            let UpdateContainerRequest { id, version: given, size, .. } = *update;
            let container = self.cluster.container(id).filter(|it| id.app() == app && !it.is_stand_in());
            let error = match container {
                None => UpdateContainerError::UnknownContainer,
                Some(it) if it.version() != given => {
                    UpdateContainerError::WrongVersion { given, current: it.version() }
                }
                _ if seen.contains(&id) => UpdateContainerError::Outstanding,
                // Quirk: the extra resource types are not checked, nor whether the size goes the way that is said.
                _ if (0..2).any(|index| !(0..=max.0[index]).contains(&size.0[index])) => {
                    UpdateContainerError::OutOfRange
                }
                _ => {
                    seen.insert(id);
                    valid.push(UpdateContainerRequest { size: self.normalize(app, size, max, kernel), ..*update });
                    continue;
                }
            };
            refuse(&mut errors, id, error, kernel);
        }
        (valid, errors)
    }

    pub fn take_update_errors(&mut self, app: AppId) -> Errors {
        self.cluster.apps.get_mut(&app).map(|app| take(&mut app.attempt.updates.errors)).unwrap_or_default()
    }

    /// FIFO ignores updates.
    pub(super) fn request_updates(&mut self, updates: &[UpdateContainerRequest], kernel: &mut Kernel) {
        if matches!(self.cluster.settings.scheduler, SchedulerSettings::Fifo) {
            return;
        }
        let of_kind = |kind| updates.iter().filter(move |update| update.kind == kind);
        of_kind(ContainerUpdateType::Increase).for_each(|update| self.request_increase(update.id, update.size, kernel));
        of_kind(ContainerUpdateType::Decrease).for_each(|update| self.request_decrease(update.id, update.size, kernel));
    }

    /// Makes way for a new update by withdrawing an increase that is still asked for. Returns the container, unless
    /// it has gone or a decrease is under way.
    fn begin_update(&mut self, id: ContainerId, kernel: &mut Kernel) -> Option<RmContainer> {
        let container = self.cluster.container(id)?.clone();
        let (app, key) = (self.cluster.apps.get_mut(&id.app())?, resize_key(&container));
        if app.attempt.updates.is_decreasing(id) {
            refuse(&mut app.attempt.updates.errors, id, UpdateContainerError::Outstanding, kernel);
            return None;
        }
        if app.attempt.demand.total(key).is_some() {
            let (_, change) =
                app.attempt.demand.take_one(key, NodeType::OffSwitch, &self.cluster.nodes[&container.node]);
            self.policy.demand_changed(app, change, kernel);
            self.policy.increase_withdrawn(-change.pending);
        }
        Some(container)
    }

    fn request_increase(&mut self, id: ContainerId, size: Resource, kernel: &mut Kernel) {
        let Some(container) = self.begin_update(id, kernel) else { return };
        let extra = size.componentwise_max(container.size) - container.size;
        if let Some(app) = self.cluster.apps.get_mut(&id.app()).filter(|_| extra != Resource::ZERO) {
            kernel.note(|| Note::Update(id, UpdateStep::IncreaseAsked { extra }));
            let change = app.attempt.demand.ask_on(
                resize_key(&container),
                &self.cluster.nodes[&container.node],
                extra,
                container.label,
            );
            self.policy.demand_changed(app, change, kernel);
        }
    }

    fn request_decrease(&mut self, id: ContainerId, size: Resource, kernel: &mut Kernel) {
        let Some(container) = self.begin_update(id, kernel) else { return };
        kernel.note(|| Note::Update(id, UpdateStep::DecreaseAsked { size }));
        let (key, node) = (resize_key(&container), container.node);
        let placement = Placement { app: id.app(), key, node, size: Resource::ZERO, locality: NodeType::Node };
        let attempt = &mut self.cluster.app_mut(id.app()).attempt;
        let stand_in = attempt.next_container_id();
        attempt.live.insert(stand_in, RmContainer::new(stand_in, &placement, kernel.now));
        attempt.updates.decreases.push((Pair { target: id, stand_in }, size));
        // Quirk: shrinking a container of an earlier attempt announces it once more.
        attempt.inherited.extend((id.attempt != attempt.id).then(|| container.grant()));
        self.cluster.nodes[&node].occupy(Slot {
            id: stand_in,
            size: Resource::ZERO,
            launched: false,
            is_master: false,
        });
    }

    /// Carries out the updates that are ready. Quirk: only Capacity gets this far; under Fair the stand-ins stay
    /// until the attempt ends.
    pub(super) fn apply_updates(&mut self, app: AppId, kernel: &mut Kernel) -> Vec<UpdatedContainer> {
        let mut updated = Vec::new();
        if matches!(self.cluster.settings.scheduler, SchedulerSettings::Capacity(_)) {
            for pair in take(&mut self.cluster.app_mut(app).attempt.updates.increases) {
                updated.extend(self.apply(pair, None, kernel));
            }
            self.release_spent(app, kernel);
            for (pair, size) in take(&mut self.cluster.app_mut(app).attempt.updates.decreases) {
                updated.extend(self.apply(pair, Some(size), kernel));
            }
            self.release_spent(app, kernel);
        }
        updated
    }

    fn apply(&mut self, pair: Pair, shrink_to: Option<Resource>, kernel: &mut Kernel) -> Option<UpdatedContainer> {
        let (Pair { target, stand_in }, cluster) = (pair, &mut self.cluster);
        let attempt = &mut cluster.apps.get_mut(&target.app())?.attempt;
        attempt.updates.spent.push(stand_in);
        let old_size = attempt.live.get(&target)?.size;
        let holder = attempt.live.get_mut(&stand_in)?;
        let gain = shrink_to.map_or(holder.size, |size| size - old_size);
        holder.grow(-gain);
        let container = attempt.live.get_mut(&target)?;
        container.grow(gain);
        [stand_in, target].into_iter().for_each(|id| kernel.journal.add(JournalEntry::Changed(id)));
        let node = &mut cluster.nodes[&container.node];
        node.resize_slot(stand_in, -gain);
        node.resize_slot(target, gain);
        let kind = shrink_to.map_or(ContainerUpdateType::Increase, |_| ContainerUpdateType::Decrease);
        let updated = UpdatedContainer { container: container.grant(), kind, version: container.version() };
        kernel.note(|| Note::Update(target, UpdateStep::Applied(updated)));
        if kind == ContainerUpdateType::Decrease || cluster.settings.masters.auto_update {
            kernel.post(Event::Node(node.id, RmNodeEvent::UpdateContainer(target, container.size.into())));
        } else {
            container.handle(&RmContainerEvent::AcquireUpdatedContainer, &mut cluster.unlaunched, kernel);
        }
        Some(updated)
    }

    fn release_spent(&mut self, app: AppId, kernel: &mut Kernel) {
        let attempt = &mut self.cluster.app_mut(app).attempt;
        for id in attempt.updates.spent.drain(..) {
            attempt.live.get_mut(&id).into_iter().for_each(|stand_in| stand_in.receipt = None);
            kernel.post(Event::Scheduler(SchedulerEvent::ReleaseContainer(id)));
        }
    }

    #[inline(never)]
    pub(super) fn confirm_increase(&mut self, id: ContainerId, node: NodeId, kernel: &mut Kernel) {
        match self.cluster.apps.get_mut(&id.app()).and_then(|app| app.attempt.live.get_mut(&id)) {
            Some(it) => it.handle(&RmContainerEvent::NmDoneChangeResource, &mut self.cluster.unlaunched, kernel),
            None => kernel.post(Event::Node(node, RmNodeEvent::CleanupContainer(id))),
        }
    }

    #[inline(never)]
    pub(super) fn roll_back_increase(&mut self, id: ContainerId, kernel: &mut Kernel) {
        let Some(container) = self.cluster.container(id) else { return };
        let size = container.confirmed_size();
        if size.fits_in(container.size) {
            kernel.note(|| Note::Update(id, UpdateStep::RolledBack { size }));
            self.request_decrease(id, size, kernel);
        }
    }
}
