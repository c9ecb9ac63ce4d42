//! What preemption looks like from outside a scheduler: choose, warn, kill. `capacity::preemption` and
//! `fair::preemption_thread` make the choices, and FIFO never preempts. The kill models `PreemptableResourceScheduler`.

use super::{Cluster, Policy, Scheduler};
use crate::kernel::Kernel;
use crate::model::{
    AppId, ContainerId, ExitStatus, IdealShare, Millis, Note, PreemptionMetrics, PreemptionStep, RmContainerEvent,
    Victim,
};

impl Policy {
    /// The live containers that have been chosen for preemption, oldest choice first.
    pub fn victims(&self, cluster: &Cluster) -> Vec<Victim> {
        match self {
            Self::Fifo(_) => Vec::new(),
            Self::Capacity(capacity) => capacity.preemption.victims(cluster),
            Self::Fair(fair) => fair.marked.victims().cloned().collect(),
        }
    }

    /// What Capacity's latest round of preemption worked out for each queue.
    pub fn ideal_shares(&self) -> &[IdealShare] {
        self.capacity().map_or(&[], |capacity| &capacity.preemption.ideal_shares)
    }

    /// When the passing of time alone will next kill a container. Only Fair kills on a timer.
    pub fn next_kill(&self) -> Option<Millis> {
        match self {
            Self::Fair(fair) => fair.marked.next_kill(),
            Self::Capacity(_) | Self::Fifo(_) => None,
        }
    }
}

impl Scheduler {
    /// One round of Capacity's monitors (`SchedulingEditPolicy.editSchedule`), or of Fair's `FSPreemptionThread`. An
    /// error says why Hadoop gives the round up.
    pub fn edit_schedule(&mut self, kernel: &mut Kernel) -> Result<(), String> {
        match &mut self.policy {
            Policy::Fifo(_) => {}
            Policy::Capacity(capacity) => capacity.edit_schedule(&self.cluster, kernel)?,
            Policy::Fair(fair) => fair.identify_containers_to_preempt(&self.cluster, kernel),
        }
        Ok(())
    }

    /// `markContainerForPreemption`: the container's AM will be warned.
    pub(super) fn mark_container_for_preemption(&mut self, id: ContainerId) {
        match &mut self.policy {
            Policy::Fifo(_) => {}
            Policy::Capacity(capacity) => capacity.preemption.mark_container_for_preemption(id, &self.cluster),
            Policy::Fair(fair) => fair.mark_container_for_preemption(id, &self.cluster),
        }
    }

    /// The containers that the application's AM is warned of now. Capacity warns once, and Fair on every call.
    pub(super) fn containers_to_preempt(&mut self, app: AppId) -> Vec<ContainerId> {
        match &mut self.policy {
            Policy::Fifo(_) => Vec::new(),
            Policy::Capacity(capacity) => {
                capacity.preemption.pull_containers_to_preempt(&self.cluster.apps[&app].attempt)
            }
            Policy::Fair(fair) => fair.preemption_container_ids(app),
        }
    }

    /// Fair's `PreemptContainersTask`: kills the containers whose warning has run out.
    pub fn kill_due(&mut self, kernel: &mut Kernel) {
        while let Policy::Fair(fair) = &mut self.policy
            && let Some((id, ended)) = fair.marked.pop_due(kernel.now)
        {
            match ended {
                // Quirk: `PreemptContainersTask` also completes a container that has ended already. If the AM never
                // fetched that container, it is asked for a second time.
                Some(container) => self.recover_resource_request_for_container(&container, kernel),
                None => self.kill_preempted_container(id, kernel),
            }
        }
    }

    /// `markContainerForKillable`, which kills at once since lazy preemption is not modelled.
    pub(super) fn kill_preempted_container(&mut self, id: ContainerId, kernel: &mut Kernel) {
        if let Policy::Fifo(_) = self.policy {
            // `FifoScheduler.handle` does not know this event.
        } else if let Policy::Capacity(capacity) = &mut self.policy
            && capacity.kill_former_reservation(id, &mut self.cluster, kernel)
        {
            kernel.note(|| Note::Preemption(PreemptionStep::Missed(id)));
        } else if let Some(container) = self.cluster.container(id) {
            let work = container.size.times((kernel.now - container.created) as i64);
            *self.preemption_metrics.entry(id.app()).or_default() += PreemptionMetrics { containers: 1, work };
            kernel.note(|| Note::Preemption(PreemptionStep::Killed(id)));
            self.log_preempted(container, kernel);
            self.completed_container(id, &RmContainerEvent::Kill(ExitStatus::PREEMPTED), kernel);
        } else {
            self.kill_reserved_container(id, kernel);
        }
    }
}
