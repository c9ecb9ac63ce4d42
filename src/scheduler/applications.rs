//! Applications and their attempts as they come, change and go. Models what each subclass of `AbstractYarnScheduler`
//! repeats in `addApplication`, `doneApplicationAttempt` and their like.

use super::{Policy, Scheduler, SchedulerApplication};
use crate::kernel::{Checklist, JournalEntry, Kernel};
use crate::model::{
    AppAddedEvent, AppId, AttemptId, Condition, Event, ExitStatus, Note, Refusal, RefusalMessage, RmAppAttemptEvent,
    RmAppEvent, RmContainerEvent, RmContainerState, Text,
};

const NO_MOVES: &str = "this scheduler has only one queue";

impl Scheduler {
    /// `addApplication`: the application hears whether a queue has accepted it.
    pub(super) fn add_application(&mut self, added: &AppAddedEvent, kernel: &mut Kernel) {
        let verdict = match self.policy.scheduler().add_application(&self.cluster, added, kernel) {
            Ok(queue) => {
                self.cluster.apps.insert(added.app, SchedulerApplication::new(added, queue));
                kernel.note(|| Note::Admitted(added.app));
                self.log_accepted(added, kernel);
                RmAppEvent::AppAccepted
            }
            Err(why) => RmAppEvent::AppRejected { why: why.into() },
        };
        kernel.post(Event::App(added.app, verdict));
    }

    /// `addApplicationAttempt`. With `inherit`, the new attempt takes over the containers of the previous attempt.
    pub(super) fn add_application_attempt(&mut self, id: AttemptId, inherit: bool, kernel: &mut Kernel) {
        let Some(app) = self.cluster.apps.get_mut(&id.app) else { return };
        if !inherit {
            note_dropped_containers(app, kernel);
        }
        app.start_attempt(id, inherit, self.cluster.epoch, kernel.now);
        self.policy.scheduler().add_application_attempt(&self.cluster, id.app, inherit, kernel);
        self.log_attempt_added(id.app, kernel);
        kernel.post(Event::Attempt(id, RmAppAttemptEvent::AttemptAdded));
    }

    /// `doneApplicationAttempt`: kills the attempt's containers, and drops its reservations and asks. With
    /// `keep_containers`, running containers are left for the next attempt.
    pub(super) fn done_application_attempt(&mut self, id: AppId, keep_containers: bool, kernel: &mut Kernel) {
        let Some(attempt) = self.cluster.apps.get(&id).map(|app| &app.attempt).filter(|attempt| !attempt.stopped)
        else {
            return;
        };
        // Quirk: `doneApplicationAttempt` does not end the temporary container of a decrease, which stays NEW.
        let stays = |state| state == RmContainerState::New || (keep_containers && state == RmContainerState::Running);
        let to_kill: Vec<_> = attempt.live.values().filter(|live| !stays(live.state)).map(|live| live.id).collect();
        let reserved: Vec<_> = attempt.reserved.iter().map(|container| container.node).collect();
        for container in to_kill {
            self.completed_container(container, &RmContainerEvent::Kill(ExitStatus::ABORTED), kernel);
        }
        for node in reserved {
            self.unreserve_node(node, kernel);
        }
        let app = &mut self.cluster.apps[&id];
        for change in app.attempt.stop() {
            self.policy.scheduler().update_pending_resources(app, change, kernel);
        }
        self.policy.scheduler().done_application_attempt(&self.cluster, id, kernel);
    }

    /// `doneApplication`.
    pub(super) fn done_application(&mut self, id: AppId, kernel: &mut Kernel) {
        self.cluster.tags.unregister_application(id);
        if let Some(app) = self.cluster.apps.swap_remove(&id) {
            note_dropped_containers(&app, kernel);
            self.policy.scheduler().done_application(&app);
        }
    }

    /// `updateApplicationPriority`: returns whether the priority has changed. Only Capacity orders by priority.
    ///
    /// Quirk: `CapacityScheduler.updateApplicationPriority` compares the new priority with the priority at admission,
    /// so no call can go back to that priority. Each new attempt starts from it, though.
    pub fn update_application_priority(&mut self, id: AppId, priority: i32) -> bool {
        let Some(app) = self.cluster.apps.get_mut(&id).filter(|app| app.first_priority != priority) else {
            return false;
        };
        app.priority = priority;
        if let Policy::Capacity(capacity) = &mut self.policy {
            capacity.update_application_priority(app);
        }
        true
    }

    /// `preValidateMoveApplication`: the checks that come before a move is written to the state store.
    pub fn pre_validate_move_application(
        &mut self,
        list: Checklist,
        queue: &str,
        kernel: &mut Kernel,
    ) -> Result<(), Refusal> {
        match &mut self.policy {
            Policy::Fifo(_) => {
                list.check(kernel, false, || Condition::SchedulerMoves);
                return Err(Refusal::from(NO_MOVES).told_as(RefusalMessage::FifoCannotMove));
            }
            Policy::Capacity(capacity) => {
                capacity.pre_validate_move_application(&mut self.cluster, list, queue, kernel)?
            }
            Policy::Fair(fair) => fair.pre_validate_move_application(&self.cluster, list, queue, kernel)?,
        };
        Ok(())
    }

    /// `moveApplication`: moves an application with its containers and asks, and returns the new queue's path.
    pub fn move_application(&mut self, app: AppId, queue: &str, kernel: &mut Kernel) -> Result<Text, Refusal> {
        match &mut self.policy {
            Policy::Fifo(_) => Err(NO_MOVES.into()),
            Policy::Capacity(capacity) => capacity.move_application(&mut self.cluster, app, queue, kernel),
            Policy::Fair(fair) => fair.move_application(&mut self.cluster, app, queue, kernel),
        }
    }
}

/// Containers that are still live when their attempt is forgotten vanish without a transition, so the journal is told
/// here.
fn note_dropped_containers(app: &SchedulerApplication, kernel: &mut Kernel) {
    for container in app.attempt.live.values() {
        kernel.journal.add(JournalEntry::Changed(container.id));
    }
}
