//! An application and its state machine. Models `RMAppImpl`.
//!
//! Transcripts: `tests/transcripts/rm/application_lifecycle.txt` and `am_retries.txt`.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::finished_containers::FinishedContainers;
use super::rm_app_attempt::RmAppAttempt;
use super::{ApplicationSubmissionContext, ResourceManager};
use crate::kernel::{Kernel, Row, StateMachine, TransitionArc};
use crate::model::{
    AppAddedEvent, AppId, AppInQueue, AppManagerEvent, AttemptId, ByApp, Diagnostics, Event, EventQueue,
    FinalApplicationStatus, Label, LogStatement, Millis, NodeId, NodeSet, Note, Refusal, RefusalKind, Resource,
    RmAppAttemptEvent, RmAppEvent, RmAppEventType as On, RmAppState, RmNodeEvent, RmStateStoreEvent, SchedulerEvent,
    Subject, Text, UserId, units,
};
use crate::placement::ProcessorRequests;

/// The applications in the order of their ids. They are boxed, because forgetting an old application moves all the
/// later applications.
pub type RmApps = ByApp<Box<RmApp>>;

#[derive(Clone, Debug, Default)]
pub struct RmApp {
    pub id: AppId,
    pub submission: Arc<ApplicationSubmissionContext>,
    pub state: RmAppState,
    pub user: UserId,
    pub queue: Text,
    /// The queue as the submission names it. Capacity looks up this name, unless a rule chose the queue.
    pub(super) named_queue: Text,
    pub placed_by_rule: bool,
    pub priority: i32,
    /// The AM's size after rounding; `None` for an unmanaged AM.
    pub am_resource: Option<Resource>,
    /// `None` until the application's queue exists and can give a default.
    pub am_label: Option<Label>,
    pub max_attempts: u32,
    pub attempts: Vec<RmAppAttempt>,
    pub submitted: Millis,
    /// When the application's lifetime ends, if it has one.
    pub expiry: Option<Millis>,
    /// Whether the lifetime monitor has had it killed.
    pub has_expired: bool,
    pub launched: Option<Millis>,
    pub ended: Option<Millis>,
    /// Why the application failed or was killed.
    pub diagnostics: Option<Text>,
    /// The kind of the rejection, if `diagnostics` tells of a rejection.
    pub refusal_kind: RefusalKind,
    /// What Hadoop reports of a rejection, a kill or a failure.
    pub(super) cause_of_end: Option<Arc<Diagnostics>>,
    /// The state to enter once the store has confirmed the end.
    pub(super) target_final_state: RmAppState,
    /// When the end was sent to the store. Hadoop reports this as the time of the end.
    pub(super) stored_finish_time: Option<Millis>,
    /// The nodes that must be told when the application ends.
    pub(super) ran_nodes: NodeSet,
    /// The nodes whose change the AM has yet to hear of, each with the incarnation that changed.
    pub(super) updated_nodes: Vec<(NodeId, usize)>,
    pub finished_containers: FinishedContainers,
    /// The application's requests in the placement processor.
    pub processor_requests: ProcessorRequests,
    /// The nodes on which the application's AMs have failed.
    pub(super) am_blacklist: BTreeSet<NodeId>,
}

#[derive(Clone, Copy, Debug)]
enum Effect {
    Nothing,
    /// `RMAppNewlySavingTransition`.
    Save,
    /// `AddApplicationToSchedulerTransition`.
    AddToScheduler,
    /// `StartAppAttemptTransition`.
    StartAttempt,
    /// `AttemptLaunchedTransition`.
    RecordLaunch,
    /// `AttemptFailedTransition`.
    RetryOrFail,
    /// `KillAttemptTransition`.
    KillAttempt,
    /// `FinalSavingTransition`.
    SaveEnd(RmAppState),
    /// `AttemptFinishedAtFinalSavingTransition`.
    SkipFinishing,
    /// `FinalStateSavedTransition`.
    EndAsSaved,
    /// `FinalTransition`.
    End,
    /// `AppRunningOnNodeTransition`.
    RememberNode,
    /// `RMAppNodeUpdateTransition`.
    RememberNodeChange,
    /// `RMAppRecoveredTransition`.
    Recover,
    Move,
}

#[rustfmt::skip]
static TABLE: StateMachine<RmAppState, On, Effect> = StateMachine::new({
    use RmAppState::*;
    use Effect::*;
    &[
        Row::new(&[New], &[On::Start], &[NewSaving], Save, "it is written to the state store before anything else happens"),
        Row::new(&[New], &[On::Recover], &[Submitted, Accepted, Finished, Failed, Killed], Recover, "it is read back from the state store, with the attempts that had a master"),
        Row::new(&[NewSaving], &[On::AppNewSaved], &[Submitted], AddToScheduler, "the scheduler is asked to take it"),
        Row::new(&[Submitted], &[On::AppAccepted], &[Accepted], StartAttempt, "its queue has taken it, and its first attempt begins"),
        Row::new(&[Accepted], &[On::AttemptLaunched], &[], RecordLaunch, "its master has been started, and has yet to register"),
        Row::new(&[Accepted], &[On::AttemptRegistered], &[Running], Nothing, "its master has registered and may ask for containers"),
        Row::new(&[Submitted, Accepted, Running], &[On::Move], &[], Move, "as in Hadoop 2.6, the transition itself has the scheduler move it, while the client waits"),
        Row::new(&[Accepted, Running], &[On::AttemptFailed], &[Accepted, FinalSaving], RetryOrFail, "its attempt failed; another follows if any is left"),
        Row::new(&[Running, Killing], &[On::AttemptUnregistered], &[FinalSaving], SaveEnd(Finishing), "its master is done, and the outcome is being stored"),
        Row::new(&[Accepted], &[On::AttemptFinished], &[FinalSaving], SaveEnd(Finished), "its attempt is over, and the outcome is being stored"),
        Row::new(&[Running, Finishing, Killing], &[On::AttemptFinished], &[Finished], End, "its master has exited, so the scheduler and the nodes can forget it"),
        Row::new(&[New, NewSaving, Submitted], &[On::AppRejected], &[FinalSaving], SaveEnd(Failed), "the scheduler turned it down"),
        Row::new(&[New], &[On::Kill], &[Killed], End, "nothing had been stored, so it ends at once"),
        Row::new(&[NewSaving, Submitted], &[On::Kill], &[FinalSaving], SaveEnd(Killed), "it has no attempt yet, so only the kill needs storing"),
        Row::new(&[Accepted, Running], &[On::Kill], &[Killing], KillAttempt, "its attempt must be stopped first"),
        Row::new(&[Accepted, Killing], &[On::AttemptKilled], &[FinalSaving], SaveEnd(Killed), "its attempt is gone, and the kill is being stored"),
        Row::new(&[Killing], &[On::AttemptFailed], &[FinalSaving], RetryOrFail, "its attempt failed before the kill reached it"),
        Row::new(&[FinalSaving], &[On::AttemptFinished], &[], SkipFinishing, "its master has already exited"),
        Row::new(&[FinalSaving], &[On::AppUpdateSaved], &[Finishing, Finished, Failed, Killed], EndAsSaved, "the state store has confirmed the outcome"),
        Row::new(&[New, NewSaving, Submitted, Accepted, Running], &[On::NodeUpdate], &[], RememberNodeChange, "its master will hear that a node has changed"),
        Row::new(&[Accepted, Running, FinalSaving, Finishing, Killing, Finished, Failed, Killed], &[On::AppRunningOnNode], &[], RememberNode, "that node must be told when the application ends"),
        Row::new(&[FinalSaving, Finishing, Killing, Finished, Failed, Killed], &[On::NodeUpdate, On::Kill], &[], Nothing, ""),
        Row::new(&[FinalSaving], &[On::AppNewSaved], &[], Nothing, ""),
        Row::new(&[Killing], &[On::AttemptRegistered, On::AppUpdateSaved], &[], Nothing, ""),
        Row::new(&[Finished], &[On::AttemptUnregistered, On::AttemptFinished], &[], Nothing, ""),
        Row::new(&[Killed], &[On::Start, On::AppAccepted, On::AppRejected, On::AttemptFinished, On::AttemptFailed], &[], Nothing, ""),
    ]
});

pub fn arcs() -> Vec<TransitionArc> {
    TABLE.arcs()
}

impl ResourceManager {
    /// `handle`: follows the table's row for the event.
    pub(super) fn handle_app(&mut self, id: AppId, event: &RmAppEvent) {
        let Some(app) = self.apps.get_mut(&id) else { return };
        let kernel = &mut self.kernel;
        let Some(transition) = TABLE.begin(Subject::App(id), app.state, event.into(), kernel) else { return };
        let mut chosen = None;
        match (transition.effect(), event) {
            (Effect::Nothing, _) => {}
            (Effect::Save, _) => {
                if let Err(why) = self.scheduler.create_queue_for_submission(&app.queue, kernel) {
                    let to =
                        AppInQueue { app: id, user: kernel.names.user(app.user).clone(), queue: app.queue.clone() };
                    let capacity = self.scheduler.policy().capacity();
                    let why = why.told_as(capacity.and_then(|it| it.missing_queue_message(to, app.placed_by_rule)));
                    // Quirk: if a rule chose the queue, `handleQueueCreationError` rejects the application, and so does
                    // its caller.
                    for _ in 0..if app.placed_by_rule { 2 } else { 1 } {
                        kernel.post(Event::App(id, RmAppEvent::AppRejected { why: why.clone().into() }));
                    }
                }
                let lifetime = self.scheduler.application_lifetime(&app.queue, app.submission.lifetime.unwrap_or(-1));
                if lifetime > 0 {
                    let expiry = app.submitted.saturating_add(lifetime.unsigned_abs().saturating_mul(1000));
                    app.expiry = Some(expiry);
                    self.app_lifetime_monitor.register(id, expiry);
                    kernel.note(|| Note::LifetimeSet(id, lifetime));
                }
                kernel.dispatcher.push(EventQueue::Store, Event::Store(RmStateStoreEvent::StoreApp(id)))
            }
            (Effect::AddToScheduler, _) => {
                kernel.post(Event::Scheduler(SchedulerEvent::AppAdded(Box::new(app.app_added_event()))))
            }
            (Effect::StartAttempt, _) => app.create_and_start_new_attempt(false, kernel),
            (Effect::RecordLaunch, _) if app.launched.is_some() => {}
            (Effect::RecordLaunch, _) => {
                app.launched = Some(kernel.now);
                kernel
                    .dispatcher
                    .push(EventQueue::Store, Event::Store(RmStateStoreEvent::UpdateApp { app: id, is_end: false }));
            }
            (Effect::RetryOrFail, &RmAppEvent::AttemptFailed { keep_containers }) => {
                chosen = Some(app.retry_or_fail(keep_containers, kernel));
                if app.target_final_state == RmAppState::Failed {
                    self.apps[&id].cause_of_end = self.final_failure(id).map(|it| Arc::new(Diagnostics::Failed(it)));
                }
            }
            (Effect::KillAttempt, _) => {
                app.set_diagnostics(event);
                kernel.post(Event::Attempt(app.latest_attempt_id(), RmAppAttemptEvent::Kill));
                if let Some(Diagnostics::Killed { by, .. }) = app.cause_of_end.as_deref() {
                    kernel.log(|_| LogStatement::AppKilled { app: id, by: by.clone() });
                }
            }
            (Effect::SaveEnd(end), _) => {
                app.set_diagnostics(event);
                app.remember_target_and_store_state(end, kernel);
            }
            (Effect::SkipFinishing, _) => {
                if app.target_final_state == RmAppState::Finishing {
                    app.target_final_state = RmAppState::Finished;
                }
            }
            (Effect::EndAsSaved, _) => {
                chosen = Some(app.target_final_state);
                // Quirk: `FinalStateSavedTransition` leaves a lifetime that came from the queue, so its kill still comes.
                if app.submission.lifetime.is_some() {
                    self.app_lifetime_monitor.unregister(id);
                }
                if let Some(&Diagnostics::Failed(failure)) = app.cause_of_end.as_deref() {
                    kernel.log(|_| LogStatement::AppFailed(failure));
                }
                if app.target_final_state.has_ended() {
                    app.end(kernel);
                }
            }
            (Effect::End, _) => app.end(kernel),
            (Effect::RememberNode, &RmAppEvent::AppRunningOnNode(node)) => {
                if app.state.has_ended() {
                    kernel.post(Event::Node(node, RmNodeEvent::CleanupApp(id)));
                } else {
                    app.ran_nodes.insert(node);
                }
            }
            (Effect::RememberNodeChange, &RmAppEvent::NodeUpdate(node)) => {
                let change = (node, self.nodes[&node].incarnation());
                if !app.updated_nodes.contains(&change) {
                    app.updated_nodes.push(change);
                }
            }
            (Effect::Recover, _) => chosen = Some(self.recover_app(id)),
            (Effect::Move, RmAppEvent::Move { queue, user, fault }) => self.move_by_event(id, queue, user, *fault),
            (effect, _) => unreachable!("no row pairs {effect:?} with {event:?}"),
        }
        self.apps[&id].state = transition.finish(chosen, &mut self.kernel);
    }
}

impl RmApp {
    pub fn attempt(&self, id: AttemptId) -> Option<&RmAppAttempt> {
        self.attempts.get((id.number as usize).checked_sub(1)?)
    }

    /// Why the application was killed, if that was for its lifetime.
    pub fn outlived_lifetime(&self) -> Option<Refusal> {
        let lifetime = units::duration(self.expiry? - self.submitted);
        let why = format!("its lifetime was {lifetime}, counted from its submission");
        self.has_expired.then(|| RefusalKind::Lifetime.because(why))
    }

    pub fn final_status(&self) -> FinalApplicationStatus {
        let reported = self.attempts.last().and_then(|attempt| attempt.reported_status);
        reported.unwrap_or(match self.state {
            RmAppState::Killed => FinalApplicationStatus::Killed,
            state if state.end_is_stored() => FinalApplicationStatus::Failed,
            _ => FinalApplicationStatus::Undefined,
        })
    }

    /// Whether another attempt follows a failed attempt. Only failures for which the AM is to blame count towards
    /// `max_attempts`, but with a limit of one there is never a second attempt.
    pub(super) fn may_retry(&self) -> bool {
        self.am_resource.is_some() && self.max_attempts > 1 && self.num_failed_attempts() < self.max_attempts as usize
    }

    fn num_failed_attempts(&self) -> usize {
        self.attempts.iter().filter(|attempt| attempt.should_count_towards_max_attempt_retry()).count()
    }

    pub(super) fn latest_attempt_id(&self) -> AttemptId {
        AttemptId { app: self.id, number: self.attempts.len() as u32 }
    }

    pub(super) fn app_added_event(&self) -> AppAddedEvent {
        let Self { id: app, user, placed_by_rule, priority, am_resource, .. } = *self;
        let am_label = self.am_label.unwrap_or_default();
        let queue = if placed_by_rule { &self.queue } else { &self.named_queue }.clone();
        AppAddedEvent {
            app,
            user,
            queue,
            placed_by_rule,
            priority,
            am_resource,
            am_label,
            reservation: self.submission.reservation,
        }
    }

    fn set_diagnostics(&mut self, event: &RmAppEvent) {
        match event {
            RmAppEvent::AppRejected { why } => {
                self.diagnostics = Some(why.text.clone());
                self.refusal_kind = why.kind.clone();
                self.cause_of_end = why.message.clone().map(|message| Arc::new(Diagnostics::Refused(message)));
            }
            RmAppEvent::Kill { by } => self.diagnostics = Some(format!("killed by {by}").into()),
            _ => {}
        }
    }

    fn create_and_start_new_attempt(&mut self, inherit: bool, kernel: &mut Kernel) {
        self.attempts.push(RmAppAttempt::default());
        kernel.post(Event::Attempt(self.latest_attempt_id(), RmAppAttemptEvent::Start { inherit }));
    }

    fn retry_or_fail(&mut self, keep_containers: bool, kernel: &mut Kernel) -> RmAppState {
        kernel.log(|_| LogStatement::AttemptsCounted {
            app: self.id,
            failures: self.num_failed_attempts(),
            max_attempts: self.max_attempts,
        });
        if !self.may_retry() {
            let cause = self.attempts.last().map(RmAppAttempt::failure).unwrap_or_default();
            let attempts = units::counted(self.attempts.len(), "attempt");
            self.diagnostics = Some(format!("failed after {attempts}: {cause}").into());
            self.remember_target_and_store_state(RmAppState::Failed, kernel);
        } else if self.state == RmAppState::Killing {
            self.remember_target_and_store_state(RmAppState::Killed, kernel);
        } else {
            self.create_and_start_new_attempt(keep_containers, kernel);
            self.finished_containers.transfer_to_new_attempt();
            return RmAppState::Accepted;
        }
        RmAppState::FinalSaving
    }

    fn remember_target_and_store_state(&mut self, end: RmAppState, kernel: &mut Kernel) {
        self.target_final_state = end;
        self.stored_finish_time = Some(kernel.now);
        kernel.log(|_| LogStatement::AppEndSaving { app: self.id, state: end });
        kernel
            .dispatcher
            .push(EventQueue::Store, Event::Store(RmStateStoreEvent::UpdateApp { app: self.id, is_end: true }));
    }

    fn end(&mut self, kernel: &mut Kernel) {
        self.ended = Some(kernel.now);
        self.updated_nodes = Vec::new();
        self.processor_requests = ProcessorRequests::default();
        for node in std::mem::take(&mut self.ran_nodes).iter() {
            kernel.post(Event::Node(node, RmNodeEvent::CleanupApp(self.id)));
        }
        kernel.post(Event::Scheduler(SchedulerEvent::AppRemoved(self.id)));
        kernel.post(Event::AppManager(self.id, AppManagerEvent::AppCompleted));
    }
}
