//! Moving an application to another queue, by today's route and by Hadoop 2.6's. Models
//! `RMAppManager.moveApplicationAcrossQueue`.
//!
//! Transcripts: `tests/transcripts/capacity/move.txt` and `tests/transcripts/fair/move.txt`.

use super::{Reply, ResourceManager, YarnException};
use crate::kernel::{Checklist, JournalEntry};
use crate::model::{
    AppId, AppInQueue, CheckStage, Condition, Event, MoveStep, Note, Refusal, RefusalMessage, RmAppEvent, RmAppState,
    Text,
};

fn refuse(why: impl Into<Refusal>) -> YarnException {
    YarnException::new(YarnException::OTHER, why)
}

impl ResourceManager {
    /// `moveApplicationAcrossQueues`: the whole move happens within the client's call, without any event. The new queue
    /// is stored first, and the old queue is stored again if the scheduler then refuses.
    pub(super) fn move_application_across_queues(
        &mut self,
        id: AppId,
        user: &str,
        queue: &str,
        fault: bool,
    ) -> Result<Reply, YarnException> {
        let outcome = self.check_move_access(id, user, queue).and_then(|()| {
            self.pre_validate_move(id, queue)?;
            self.store.update(id, |stored| stored.queue = queue.into());
            self.note_move(id, || MoveStep::Stored { queue: queue.into() });
            self.execute_move(id, queue, fault).inspect_err(|_| {
                let queue = self.apps[&id].queue.clone();
                self.store.update(id, |stored| stored.queue = queue.clone());
                self.note_move(id, || MoveStep::RolledBack { queue });
            })
        });
        let outcome = outcome.map_err(|exception| self.blame_missing_target(id, user, queue, exception));
        self.audit(id, user, outcome).map(|()| Reply::None)
    }

    /// `accessToTargetQueueAllowed`: while ACLs are on, Hadoop tells of a queue that does not exist as of a lack of
    /// access.
    fn blame_missing_target(&self, id: AppId, user: &str, queue: &str, exception: YarnException) -> YarnException {
        let is_missing = self.settings.admins.is_some() && !self.scheduler.policy().has_queue(queue);
        if is_missing && self.verify_user_access_for_rm_app(id, user).is_ok() {
            return exception.told_as(RefusalMessage::MoveDenied(AppInQueue {
                app: id,
                user: user.into(),
                queue: queue.into(),
            }));
        }
        exception
    }

    /// Hadoop 2.6 checks less, and leaves the rest to an event.
    pub(super) fn post_move(
        &mut self,
        id: AppId,
        user: &str,
        queue: &str,
        fault: bool,
    ) -> Result<Reply, YarnException> {
        let list = Checklist { app: id, stage: CheckStage::MoveRequest };
        let movable = [RmAppState::Submitted, RmAppState::Accepted, RmAppState::Running];
        let checked = self.check_may_modify(list, user).and_then(|state| self.check_movable(list, state, &movable));
        if let Err(exception) = checked {
            return self.audit(id, user, Err(exception));
        }
        let user = Text::from(user);
        let queue = Text::from(queue);
        self.note_move(id, || MoveStep::Checked { user: user.clone(), queue: queue.clone() });
        self.kernel.post(Event::App(id, RmAppEvent::Move { queue, user, fault }));
        Ok(Reply::None)
    }

    /// The effect of MOVE. Quirk: Hadoop 2.6's RMAppMoveTransition does not tell the state store, so a restart undoes
    /// the move.
    pub(super) fn move_by_event(&mut self, id: AppId, queue: &str, user: &str, fault: bool) {
        let mark = self.kernel.mark();
        let list = Checklist { app: id, stage: CheckStage::Move };
        let checked = self.scheduler.pre_validate_move_application(list, queue, &mut self.kernel).map_err(refuse);
        // Hadoop 2.6 checks only once, within the move.
        if checked.is_ok() && !fault {
            self.kernel.forget_notes_since(mark);
        }
        let outcome = checked.and_then(|()| self.execute_move(id, queue, fault));
        self.late_exception = self.audit(id, user, outcome).err();
    }

    fn check_move_access(&mut self, id: AppId, user: &str, queue: &str) -> Result<(), YarnException> {
        let list = Checklist { app: id, stage: CheckStage::MoveRequest };
        let state = self.check_may_modify(list, user)?;
        let access = self.access_to_target_queue_allowed(queue, user);
        list.check(&mut self.kernel, access.is_ok(), || Condition::QueueAcl { queue: queue.into(), user: user.into() });
        let to = || AppInQueue { app: id, user: user.into(), queue: queue.into() };
        access.map_err(|denied| denied.told_as(RefusalMessage::MoveDenied(to())))?;
        self.check_movable(list, state, &[RmAppState::Accepted, RmAppState::Running])?;
        self.note_move(id, || MoveStep::Checked { user: user.into(), queue: queue.into() });
        Ok(())
    }

    /// `accessToTargetQueueAllowed`. While ACLs are on, it also refuses a queue that does not exist.
    fn access_to_target_queue_allowed(&self, queue: &str, user: &str) -> Result<(), YarnException> {
        self.check_submit_access(queue, user)?;
        let missing = self.settings.admins.as_ref().and_then(|_| self.scheduler.policy().why_no_target(queue));
        missing.map_or(Ok(()), |why| Err(refuse(why)))
    }

    /// Returns the application's state.
    fn check_may_modify(&mut self, list: Checklist, user: &str) -> Result<RmAppState, YarnException> {
        let state = self.verify_user_access_for_rm_app(list.app, user).map(|app| app.state);
        list.check(&mut self.kernel, state.is_ok(), || Condition::MayModify { user: user.into() });
        state
    }

    fn check_movable(
        &mut self,
        list: Checklist,
        state: RmAppState,
        movable: &[RmAppState],
    ) -> Result<(), YarnException> {
        if list.check(&mut self.kernel, movable.contains(&state), || Condition::Movable { state }) {
            return Ok(());
        }
        Err(refuse(format!("an application that is {state} cannot be moved"))
            .told_as(RefusalMessage::NotMovable(state)))
    }

    fn pre_validate_move(&mut self, id: AppId, queue: &str) -> Result<(), YarnException> {
        let list = Checklist { app: id, stage: CheckStage::MovePreValidation };
        self.scheduler.pre_validate_move_application(list, queue, &mut self.kernel).map_err(refuse)?;
        self.note_move(id, || MoveStep::PreValidated);
        Ok(())
    }

    fn execute_move(&mut self, id: AppId, queue: &str, fault: bool) -> Result<(), YarnException> {
        if fault {
            return Err(refuse("the scheduler failed during the move (an injected fault)"));
        }
        let to = self.scheduler.move_application(id, queue, &mut self.kernel).map_err(refuse)?;
        if let Some(app) = self.apps.get_mut(&id) {
            let from = std::mem::replace(&mut app.queue, to.clone());
            app.named_queue = if self.scheduler.policy().capacity().is_some() { queue.into() } else { to.clone() };
            self.kernel.journal.add(JournalEntry::Moved(id));
            self.note_move(id, || MoveStep::Moved { from, to });
        }
        Ok(())
    }

    fn audit<T>(&mut self, id: AppId, user: &str, outcome: Result<T, YarnException>) -> Result<T, YarnException> {
        let failure = || outcome.as_ref().err().map(|exception| exception.why.text.clone());
        self.note_move(id, || MoveStep::Audited { user: user.into(), failure: failure() });
        outcome
    }

    fn note_move(&mut self, id: AppId, step: impl FnOnce() -> MoveStep) {
        self.kernel.note(|| Note::Move(id, step()));
    }
}
