//! One try at running an application's AM, and its state machine. Models `RMAppAttemptImpl`.
//!
//! Transcripts: `tests/transcripts/rm/application_lifecycle.txt` and `am_retries.txt`.

use std::sync::Arc;

use super::{ResourceManager, RmApp};
use crate::kernel::{Row, StateMachine, TransitionArc};
use crate::model::{
    AmLauncherEvent, AppUsage, AttemptFailure, AttemptId, Container, ContainerStatus, Diagnostics, Event, EventQueue,
    ExitStatus, FinalApplicationStatus, LogStatement, NodeId, Note, Place, RefusalMessage, Resource, ResourceRequest,
    RmAppAttemptEvent, RmAppAttemptEventType as On, RmAppAttemptState, RmAppEvent, RmNodeEvent, RmStateStoreEvent,
    SchedulerEvent, SchedulerRequestKey, Subject, Token,
};
use crate::scheduler::SchedulerRequest;

#[derive(Clone, Debug, Default)]
pub struct RmAppAttempt {
    pub state: RmAppAttemptState,
    /// The container that the master runs in.
    pub am_container: Option<Container>,
    pub progress: f32,
    pub reported_status: Option<FinalApplicationStatus>,
    /// How the master's container ended, if that is what failed the attempt.
    pub(super) am_exit: Option<ExitStatus>,
    /// The state to enter once the store has confirmed the end, and the event that brought it about.
    target_final_state: Option<(End, On)>,
    /// Whether the AM has exited, so that nobody will fetch the news of its containers.
    abandoned: bool,
    /// Whether the attempt was read back from the state store.
    pub(super) is_recovered: bool,
    /// The latest request that was refused for its size.
    pub(super) invalid_request: Option<Arc<RefusalMessage>>,
}

/// A final state, and whether the launcher must stop the master on the way there.
#[derive(Clone, Copy, Debug)]
struct End(RmAppAttemptState, AmCleanup);

#[derive(Clone, Copy, Debug, PartialEq)]
enum AmCleanup {
    Stop,
    Leave,
}

#[derive(Clone, Copy, Debug)]
enum Effect {
    Nothing,
    /// `AttemptStartedTransition`.
    JoinScheduler,
    /// `ScheduleTransition`.
    Schedule,
    /// `AMContainerAllocatedTransition`.
    AmContainerAllocated,
    /// `AttemptStoredTransition`.
    OrderLaunch,
    /// `AMLaunchedTransition`.
    AwaitRegistration,
    /// `AMRegisteredTransition`.
    Register,
    /// `StatusUpdateTransition`.
    NoteProgress,
    /// `AMUnregisteredTransition`.
    Unregister,
    /// `FinalSavingTransition`.
    SaveEnd(End),
    /// `ContainerFinishedTransition`. If the container is the AM's, the attempt ends in this way.
    ContainerEnded(End),
    /// `AMExpiredAtFinalSavingTransition`.
    SkipFinishing,
    /// `FinalStateSavedTransition`.
    EndAsSaved,
    /// `FinalTransition`.
    Finish,
    /// `AttemptRecoveredTransition`.
    Recover,
}

#[rustfmt::skip]
static TABLE: StateMachine<RmAppAttemptState, On, Effect> = StateMachine::new({
    use RmAppAttemptState::*;
    use Effect::*;
    use AmCleanup::*;
    &[
        Row::new(&[New], &[On::Start], &[Submitted], JoinScheduler, "the scheduler is told about it"),
        Row::new(&[New], &[On::Recover], &[Launched, Finished, Failed, Killed], Recover, "it is read back from the state store; unless it had ended, its master must register again in time"),
        Row::new(&[Submitted], &[On::AttemptAdded], &[Scheduled, LaunchedUnmanagedSaving], Schedule, "it asks for a container for its master, unless the user runs the master"),
        Row::new(&[Scheduled], &[On::ContainerAllocated], &[AllocatedSaving, Scheduled], AmContainerAllocated, "it fetches the master's container and stores where it is"),
        Row::new(&[AllocatedSaving], &[On::AttemptNewSaved], &[Allocated], OrderLaunch, "the launcher is told to start the master"),
        Row::new(&[Allocated], &[On::Launched], &[Launched], AwaitRegistration, "the master's process is starting, and must register in time"),
        Row::new(&[LaunchedUnmanagedSaving], &[On::AttemptNewSaved], &[Launched], AwaitRegistration, "the user may now start the master, which must register in time"),
        Row::new(&[Allocated, Launched], &[On::Registered], &[Running], Register, "the master has registered"),
        Row::new(&[Running], &[On::StatusUpdate], &[], NoteProgress, "the master is alive, and reports its progress"),
        Row::new(&[Running], &[On::ContainerAllocated], &[], Nothing, "the master will get the container with its next allocate call"),
        Row::new(&[Running], &[On::Unregistered], &[FinalSaving], Unregister, "the master says that it is done"),
        Row::new(&[Launched], &[On::ContainerFinished], &[Launched, FinalSaving], ContainerEnded(End(Failed, Leave)), "a container has ended; if it is the master's, the attempt fails"),
        Row::new(&[Running], &[On::ContainerFinished], &[Running, FinalSaving], ContainerEnded(End(Failed, Stop)), "a container has ended; the master will hear of it, unless it is its own"),
        Row::new(&[Finishing], &[On::ContainerFinished], &[Finishing, Finished], ContainerEnded(End(Finished, Stop)), "a container has ended; the master's own is the one that it waits for"),
        Row::new(&[FinalSaving, Finished, Failed, Killed], &[On::ContainerFinished], &[], ContainerEnded(End(Finished, Stop)), "one of its last containers has ended"),
        Row::new(&[Scheduled, AllocatedSaving, Allocated], &[On::ContainerFinished], &[FinalSaving], SaveEnd(End(Failed, Leave)), "the master's container was lost before it started"),
        Row::new(&[Allocated], &[On::LaunchFailed], &[FinalSaving], SaveEnd(End(Failed, Leave)), "the master could not be started"),
        Row::new(&[New, Submitted, LaunchedUnmanagedSaving], &[On::Registered], &[FinalSaving], SaveEnd(End(Failed, Leave)), "the master registered too early"),
        Row::new(&[Launched, Running], &[On::Expire], &[FinalSaving], SaveEnd(End(Failed, Stop)), "the master has been silent for too long"),
        Row::new(&[New, Submitted, Scheduled, AllocatedSaving, LaunchedUnmanagedSaving], &[On::Kill], &[FinalSaving], SaveEnd(End(Killed, Leave)), "it is killed before it has a master"),
        Row::new(&[Allocated, Launched, Running], &[On::Kill], &[FinalSaving], SaveEnd(End(Killed, Stop)), "it is killed, and its master will be stopped"),
        Row::new(&[FinalSaving], &[On::Expire], &[], SkipFinishing, "there is no point in waiting for the master to exit"),
        Row::new(&[FinalSaving], &[On::AttemptUpdateSaved], &[Finishing, Finished, Failed, Killed], EndAsSaved, "its outcome is stored"),
        Row::new(&[Finishing], &[On::Expire], &[Finished], Finish, "the master took too long to exit, and is stopped"),
        Row::new(&[Running], &[On::Launched, On::Registered], &[], Nothing, ""),
        Row::new(&[FinalSaving, Finishing, Finished, Failed, Killed], &[On::Launched, On::Unregistered, On::ContainerAllocated, On::Kill], &[], Nothing, ""),
        Row::new(&[FinalSaving, Finishing, Failed, Killed], &[On::StatusUpdate], &[], Nothing, ""),
        Row::new(&[FinalSaving, Failed, Killed], &[On::LaunchFailed], &[], Nothing, ""),
        Row::new(&[FinalSaving, Killed], &[On::AttemptAdded], &[], Nothing, ""),
        Row::new(&[FinalSaving], &[On::AttemptNewSaved], &[], Nothing, ""),
        Row::new(&[Finished, Failed, Killed], &[On::Expire], &[], Nothing, ""),
        Row::new(&[Failed, Killed], &[On::Registered], &[], Nothing, ""),
    ]
});

pub fn arcs() -> Vec<TransitionArc> {
    TABLE.arcs()
}

impl RmAppAttempt {
    pub(super) fn should_count_towards_max_attempt_retry(&self) -> bool {
        !self.am_exit.is_some_and(ExitStatus::is_clusters_fault)
    }

    /// The final state that is being stored, or has been.
    pub(super) fn outcome(&self) -> Option<RmAppAttemptState> {
        self.target_final_state.map(|(End(state, _), _)| {
            if state == RmAppAttemptState::Finishing { RmAppAttemptState::Finished } else { state }
        })
    }

    /// `getDiagnostics`, from the master's registration on.
    pub(super) fn diagnostics(&self) -> Diagnostics {
        match &self.invalid_request {
            _ if self.is_recovered => Diagnostics::Recovered,
            Some(message) => Diagnostics::Refused(message.clone()),
            None => Diagnostics::Empty,
        }
    }

    pub(super) fn failure_without_exit(&self) -> Option<AttemptFailure> {
        match self.target_final_state? {
            (_, On::LaunchFailed) => Some(AttemptFailure::LaunchFailed),
            (_, On::Expire) => Some(AttemptFailure::Expired),
            _ => None,
        }
    }

    /// Why the attempt failed, as the end of a sentence.
    pub fn failure(&self) -> String {
        match (self.am_exit, self.target_final_state) {
            (Some(ExitStatus::ABORTED), _) => "the master's container was lost".into(),
            (Some(ExitStatus(code)), _) => format!("the master exited with status {code}"),
            (_, Some((_, On::LaunchFailed))) => "the master could not be started".into(),
            (_, Some((_, On::Expire))) => "the master fell silent".into(),
            (_, Some(_)) => "the master registered too early".into(),
            (_, None) => "it ended before the ResourceManager restarted".into(),
        }
    }
}

impl ResourceManager {
    /// `handle`: follows the table's row for the event.
    pub(super) fn handle_attempt(&mut self, id: AttemptId, event: &RmAppAttemptEvent) {
        let Some(attempt) = self.apps.get(&id.app).and_then(|app| app.attempt(id)) else { return };
        let Some(transition) = TABLE.begin(Subject::Attempt(id), attempt.state, event.into(), &mut self.kernel) else {
            return;
        };
        let mut chosen = None;
        match (transition.effect(), event) {
            (Effect::Nothing, _) => {}
            (Effect::JoinScheduler, &RmAppAttemptEvent::Start { inherit }) => {
                self.register_app_attempt(id);
                self.kernel.post(Event::Scheduler(SchedulerEvent::AppAttemptAdded { attempt: id, inherit }));
            }
            (Effect::Schedule, _) => chosen = Some(self.schedule_am_container(id)),
            (Effect::AmContainerAllocated, _) => chosen = Some(self.am_container_allocated(id)),
            (Effect::OrderLaunch, _) => self.kernel.post(Event::Launcher(id, AmLauncherEvent::Launch)),
            (Effect::AwaitRegistration, _) => self.attempt_launched(id),
            (Effect::Register, _) => {
                // A quick master registers before the launcher has reported back.
                if self.attempt_mut(id).state == RmAppAttemptState::Allocated {
                    self.attempt_launched(id);
                }
                self.kernel.post(Event::App(id.app, RmAppEvent::AttemptRegistered));
            }
            (Effect::NoteProgress, &RmAppAttemptEvent::StatusUpdate { progress }) => {
                self.attempt_mut(id).progress = progress
            }
            (Effect::Unregister, &RmAppAttemptEvent::Unregistered(status)) => self.unregister(id, status),
            (Effect::SaveEnd(end), _) => self.save_attempt_end(id, end, event),
            (Effect::ContainerEnded(end), &RmAppAttemptEvent::ContainerFinished(node, completion)) => {
                chosen = self.container_finished(id, node, completion, end);
            }
            (Effect::SkipFinishing, _) => self.skip_finishing(id),
            (Effect::EndAsSaved, _) => {
                chosen = self.attempt_mut(id).target_final_state.map(|(end, _)| self.end_attempt(id, end))
            }
            (Effect::Finish, _) => {
                self.end_attempt(id, End(RmAppAttemptState::Finished, AmCleanup::Stop));
            }
            (Effect::Recover, _) => chosen = Some(self.recover_attempt(id)),
            (effect, _) => unreachable!("no row pairs {effect:?} with {event:?}"),
        }
        self.attempt_mut(id).state = transition.finish(chosen, &mut self.kernel);
    }

    pub(super) fn app_of(&mut self, id: AttemptId) -> &mut RmApp {
        &mut self.apps[&id.app]
    }

    pub(super) fn attempt_mut(&mut self, id: AttemptId) -> &mut RmAppAttempt {
        &mut self.app_of(id).attempts[id.number as usize - 1]
    }

    fn recover_attempt(&mut self, id: AttemptId) -> RmAppAttemptState {
        let app = &self.apps[&id.app];
        let stored_end = self.store.app(id.app).and_then(|stored| stored.attempts.get(id.number as usize - 1)?.end);
        let is_current = id.number as usize == app.attempts.len() && app.ended.is_none();
        let has_am = app.attempt(id).is_some_and(|attempt| attempt.am_container.is_some());
        if !is_current {
            return stored_end.unwrap_or(RmAppAttemptState::Failed);
        } else if let Some(state) = stored_end {
            // The attempt's successor was never stored, so the application hears of this end once more.
            self.scheduler.recover_attempt(id, has_am, &mut self.kernel);
            return self.end_attempt(id, End(state, AmCleanup::Leave));
        } else if self.settings.preserve_work {
            self.register_app_attempt(id);
            self.scheduler.recover_attempt(id, has_am, &mut self.kernel);
        }
        self.attempt_launched(id);
        RmAppAttemptState::Launched
    }

    /// Asks the scheduler for the AM's container. The ask avoids the nodes on which earlier AMs failed, unless those
    /// are too large a part of the cluster (`SimpleBlacklistManager`).
    fn schedule_am_container(&mut self, id: AttemptId) -> RmAppAttemptState {
        let app = &self.apps[&id.app];
        let Some(size) = app.am_resource else {
            self.kernel.dispatcher.push(EventQueue::Store, Event::Store(RmStateStoreEvent::StoreAppAttempt(id)));
            return RmAppAttemptState::LaunchedUnmanagedSaving;
        };
        // A queue that was created for the application had no default label to give at its submission.
        let name = app.am_label.map(|label| &**self.kernel.names.label(label));
        let name = self.normalize_node_label_expression(name, &app.queue).unwrap_or_default();
        let label = self.kernel.names.intern_label(&name);
        let kept = &mut self.app_of(id).am_label;
        *kept = kept.or(Some(label).filter(|_| !name.is_empty()));
        self.scheduler.cluster.apps.update(id.app, |app| app.am_label = label);
        let app = &self.apps[&id.app];
        let nodes = self.nodes_for_am(label) as f64;
        let few_enough = |&threshold: &f32| (app.am_blacklist.len() as f64) < f64::from(threshold) * nodes;
        let avoided = self.settings.am_blacklist_threshold.filter(few_enough).map(|_| &app.am_blacklist);
        let blacklist: Vec<_> = avoided.into_iter().flatten().map(|&node| node.into()).collect();
        let ask = [ResourceRequest {
            label: Some(name),
            ..ResourceRequest::new(SchedulerRequestKey::new(0, -1), Place::ANY, size, 1)
        }];
        // A new attempt has no requests that this ask could clash with.
        _ = self.scheduler.allocate(
            id,
            &SchedulerRequest { ask: &ask, blacklist: &blacklist, ..SchedulerRequest::default() },
            &mut self.kernel,
        );
        RmAppAttemptState::Scheduled
    }

    fn am_container_allocated(&mut self, id: AttemptId) -> RmAppAttemptState {
        let allocation =
            self.scheduler.allocate(id, &SchedulerRequest::default(), &mut self.kernel).unwrap_or_default();
        let Some(&am) = allocation.containers.first() else { return RmAppAttemptState::Scheduled };
        self.kernel.note(|| Note::Issued(id, Token::Container(am.id)));
        self.scheduler.cluster.am_placed(am.id, &mut self.kernel);
        self.attempt_mut(id).am_container = Some(am);
        self.store_usage(id);
        self.kernel.dispatcher.push(EventQueue::Store, Event::Store(RmStateStoreEvent::StoreAppAttempt(id)));
        RmAppAttemptState::AllocatedSaving
    }

    fn attempt_launched(&mut self, id: AttemptId) {
        if self.app_of(id).am_resource.is_none() {
            self.kernel.note(|| Note::Issued(id, Token::Am));
        }
        self.kernel.post(Event::App(id.app, RmAppEvent::AttemptLaunched));
        self.am_liveliness_monitor.register(id, self.kernel.now);
    }

    fn unregister(&mut self, id: AttemptId, status: FinalApplicationStatus) {
        // There is no container whose exit an unmanaged attempt could wait for.
        let state = if self.app_of(id).am_resource.is_some() {
            RmAppAttemptState::Finishing
        } else {
            RmAppAttemptState::Finished
        };
        let attempt = self.attempt_mut(id);
        attempt.reported_status = Some(status);
        attempt.progress = 1.0;
        self.save_attempt_end(id, End(state, AmCleanup::Stop), &RmAppAttemptEvent::Unregistered(status));
        self.kernel.post(Event::App(id.app, RmAppEvent::AttemptUnregistered));
    }

    fn save_attempt_end(&mut self, id: AttemptId, end: End, cause: &RmAppAttemptEvent) {
        let attempt = self.attempt_mut(id);
        attempt.target_final_state = Some((end, cause.into()));
        if let RmAppAttemptEvent::ContainerFinished(_, completion) = cause {
            attempt.am_exit = Some(completion.exit);
        }
        let exit = attempt.am_exit;
        self.kernel.log(|_| LogStatement::AttemptEndSaving { attempt: id, state: end.0, exit });
        self.store_usage(id);
        self.kernel.dispatcher.push(EventQueue::Store, Event::Store(RmStateStoreEvent::UpdateAppAttempt(id)));
    }

    /// What the application has used so far is stored with each attempt. The counts of preemptions are not.
    fn store_usage(&mut self, id: AttemptId) {
        if let Some(app) = self.scheduler.cluster.apps.get_mut(&id.app) {
            let usage = app.read_usage(self.kernel.now);
            let usage = AppUsage { preempted_resources: Resource::ZERO, preempted_others: 0, ..usage };
            self.store.update(id.app, |stored| stored.usage = usage);
        }
    }

    fn skip_finishing(&mut self, id: AttemptId) {
        if let Some((End(state @ RmAppAttemptState::Finishing, _), _)) = &mut self.attempt_mut(id).target_final_state {
            *state = RmAppAttemptState::Finished;
        }
    }

    fn container_finished(
        &mut self,
        id: AttemptId,
        node: NodeId,
        completion: ContainerStatus,
        end: End,
    ) -> Option<RmAppAttemptState> {
        let &mut RmAppAttempt { state, am_container, abandoned, .. } = self.attempt_mut(id);
        let is_am = am_container.is_some_and(|am| am.id == completion.id);
        match state {
            RmAppAttemptState::Launched | RmAppAttemptState::Running if is_am => {
                self.am_container_finished(id, node, completion);
                self.save_attempt_end(id, end, &RmAppAttemptEvent::ContainerFinished(node, completion));
                return Some(RmAppAttemptState::FinalSaving);
            }
            RmAppAttemptState::Finishing if is_am => {
                let state = self.end_attempt(id, end);
                self.am_container_finished(id, node, completion);
                return Some(state);
            }
            RmAppAttemptState::FinalSaving if is_am => {
                self.am_container_finished(id, node, completion);
                self.skip_finishing(id);
            }
            _ => {
                let finished_containers = &mut self.apps.get_mut(&id.app)?.finished_containers;
                finished_containers.add(node, completion);
                if abandoned {
                    finished_containers.discard(id, &mut self.kernel);
                }
            }
        }
        None
    }

    fn am_container_finished(&mut self, id: AttemptId, node: NodeId, completion: ContainerStatus) {
        let Some(app) = self.apps.get_mut(&id.app) else { return };
        if completion.exit.should_count_towards_node_blacklisting() && self.scheduler.cluster.nodes.contains_key(&node)
        {
            app.am_blacklist.insert(node);
        }
        if app.submission.keep_containers {
            self.kernel.post(Event::Node(node, RmNodeEvent::FinishedContainersPulledByAm([completion.id].into())));
        } else {
            app.finished_containers.close(node, completion, &mut self.kernel);
            self.attempt_mut(id).abandoned = true;
        }
    }

    /// `BaseFinalTransition`: tells the application and the scheduler. An attempt that is FINISHING first waits for its
    /// AM to exit.
    fn end_attempt(&mut self, id: AttemptId, End(state, am): End) -> RmAppAttemptState {
        self.am_liveliness_monitor.unregister(id);
        if state == RmAppAttemptState::Finishing {
            self.am_finishing_monitor.register(id, self.kernel.now);
            return state;
        }
        self.am_finishing_monitor.unregister(id);
        self.unregister_attempt(id);
        let app = &self.apps[&id.app];
        let has_failed = state == RmAppAttemptState::Failed;
        let keep_containers = has_failed && app.submission.keep_containers && app.may_retry();
        let outcome = match state {
            RmAppAttemptState::Failed => RmAppEvent::AttemptFailed { keep_containers },
            RmAppAttemptState::Killed => RmAppEvent::AttemptKilled,
            _ => RmAppEvent::AttemptFinished,
        };
        self.kernel.post(Event::App(id.app, outcome));
        self.kernel.post(Event::Scheduler(SchedulerEvent::AppAttemptRemoved {
            attempt: id,
            keep_containers,
            has_failed,
        }));
        if am == AmCleanup::Stop && app.am_resource.is_some() {
            self.kernel.post(Event::Launcher(id, AmLauncherEvent::Cleanup));
        }
        state
    }
}
