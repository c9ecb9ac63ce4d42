//! An AM's `allocate` call, as the scheduler sees it. Models `YarnScheduler.allocate`, which is much the same in all
//! three schedulers.
//!
//! Transcripts: `tests/transcripts/rm/allocate.txt` and `blacklist.txt`.

use super::app_scheduling_info::PendingChange;
use super::{Cluster, Policy, Scheduler};
use crate::kernel::Kernel;
use crate::model::{
    AllocateStep, AppId, AttemptId, Container, ContainerId, Note, Place, Refusal, Resource, ResourceRequest,
    RmContainerEvent, SchedulingAsk, UpdateContainerRequest, UpdatedContainer,
};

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

/// `Allocation`: what the scheduler has for an AM.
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
    /// `allocate`: takes an AM's requests, and hands over the containers that were allocated since its last call.
    /// Nothing is placed here: that happens when nodes heartbeat.
    pub fn allocate(
        &mut self,
        attempt: AttemptId,
        request: &SchedulerRequest,
        kernel: &mut Kernel,
    ) -> Result<Allocation, Refusal> {
        let id = attempt.app;
        let Some(app) = self.cluster.apps.get(&id).filter(|app| app.attempt.id == attempt) else {
            return Ok(Allocation::default());
        };
        // Hadoop crashes if Fair refuses the ResourceManager's own ask for an AM. Here that ask waits for room.
        if let Policy::Fair(fair) = &self.policy
            && !app.attempt.is_waiting_for_am_container
        {
            fair.validate_resource_requests(app, request.ask, &self.cluster)?;
        }
        self.handle_container_updates(request.update, kernel);
        self.release_containers(id, request.release, kernel);
        if self.cluster.apps[&id].attempt.stopped {
            return Ok(Allocation::default());
        }
        self.update_requests(id, request, kernel)?;
        let current = &mut self.cluster.apps[&id].attempt;
        current.update_blacklist(request.blacklist, request.unblacklist);
        let mut previous = std::mem::take(&mut current.recovered_previous_containers);
        // Quirk: `FifoScheduler.allocate` leaves the containers of previous attempts out of its answer.
        if let Policy::Fifo(_) = self.policy {
            previous.clear();
        }
        Ok(Allocation {
            preempt: self.containers_to_preempt(id),
            containers: self.cluster.pull_newly_allocated_containers(id, kernel),
            updated: self.pull_newly_updated_containers(id, kernel),
            previous,
            headroom: self.headroom(id),
        })
    }

    /// `SchedulerApplicationAttempt.getHeadroom`.
    pub fn headroom(&mut self, app: AppId) -> Resource {
        self.policy.scheduler().headroom(&self.cluster, app)
    }

    /// `releaseContainers`.
    fn release_containers(&mut self, app: AppId, containers: &[ContainerId], kernel: &mut Kernel) {
        for &container in containers {
            if !self.completed_container(container, &RmContainerEvent::Released, kernel) {
                self.add_pending_release(app, container, kernel.now);
                self.log_unknown_release(app, container, kernel);
            }
        }
    }

    /// Records the call's requests, and tells the queues. What was recorded before a refusal stays recorded.
    fn update_requests(&mut self, id: AppId, request: &SchedulerRequest, kernel: &mut Kernel) -> Result<(), String> {
        if request.ask.is_empty() && request.schedule.is_empty() {
            return Ok(());
        }
        let mut changes = Vec::new();
        let outcome = self.record_requests(id, request, &mut changes, kernel);
        let app = &self.cluster.apps[&id];
        for &change in &changes {
            self.policy.scheduler().update_pending_resources(app, change, kernel);
        }
        match &mut self.policy {
            Policy::Capacity(capacity) if outcome.is_ok() && !changes.is_empty() => capacity.demand_updated(app),
            Policy::Fair(fair) => fair.note_change(app.queue, id),
            Policy::Capacity(_) | Policy::Fifo(_) => {}
        }
        outcome
    }

    /// `normalizeResourceRequests`, then `updateResourceRequests` and `updateSchedulingRequests`.
    fn record_requests(
        &mut self,
        id: AppId,
        request: &SchedulerRequest,
        changes: &mut Vec<PendingChange>,
        kernel: &mut Kernel,
    ) -> Result<(), String> {
        let max = self.normalization_cap(id, kernel);
        let mut asks = request.ask.to_vec();
        for ask in &mut asks {
            ask.size = self.normalize_resource(id, ask.size, max, kernel);
        }
        self.cluster.apps[&id].attempt.scheduling_info.update_resource_requests(&asks, &kernel.names, changes)?;
        if !asks.is_empty() {
            kernel.note(|| Note::Allocate(self.cluster.apps[&id].attempt.id, AllocateStep::AsksRecorded(asks.len())));
        }
        // Quirk: `CapacityScheduler.allocate` skips `updateSchedulingRequests` if the call has changed an ordinary
        // total.
        let Some(capacity) = self.policy.capacity().filter(|_| changes.is_empty()) else { return Ok(()) };
        let label = kernel.names.intern_label(capacity.default_label(&self.cluster.apps[&id]));
        for wanted in request.schedule {
            let wanted = self.normalize_scheduling_request(id, wanted, max, kernel);
            changes.extend(self.cluster.apps[&id].attempt.scheduling_info.update_scheduling_request(&wanted, label)?);
        }
        Ok(())
    }

    /// The size above which asks are not rounded up. Only Fair counts the queue's own maximum allocation here.
    fn normalization_cap(&self, app: AppId, kernel: &Kernel) -> Resource {
        let of_cluster = self.cluster.max_allocation(kernel.now);
        let of_queue = match &self.policy {
            Policy::Fair(fair) => fair.max_allocation_of(&self.cluster.apps[&app]),
            Policy::Capacity(_) | Policy::Fifo(_) => None,
        };
        of_queue.map_or(of_cluster, |of_queue| of_queue.componentwise_min(of_cluster))
    }

    /// [`Policy::normalize`], with a note for a watcher if the size changes.
    pub fn normalize_resource(&self, app: AppId, asked: Resource, max: Resource, kernel: &mut Kernel) -> Resource {
        let granted = self.policy.normalize(&self.cluster, asked, max);
        if granted != asked {
            kernel.note(|| Note::Normalized { app, asked, granted });
        }
        granted
    }
}

impl Policy {
    /// `getNormalizedResource`: the size that a request really gets. Sizes are rounded up to a multiple of the minimum
    /// allocation, or under Fair of the increment.
    pub fn normalize(&self, cluster: &Cluster, size: Resource, max: Resource) -> Resource {
        let step = match self {
            Self::Fair(fair) => fair.increment(),
            Self::Capacity(_) | Self::Fifo(_) => cluster.min_allocation(),
        };
        cluster.scale.calculator.normalize(size, cluster.min_allocation(), max, step)
    }
}
