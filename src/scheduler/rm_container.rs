//! A container and its state machine. Models `RMContainerImpl`.
//!
//! Transcript: `tests/transcripts/rm/container_expiry.txt`.

use super::app_scheduling_info::ContainerRequest;
use super::cluster::ContainerAllocation;
use crate::kernel::{JournalEntry, Kernel, LivelinessMonitor, Row, StateMachine, TransitionArc};
use crate::model::{
    Container, ContainerId, ContainerStatus, Event, ExitStatus, Label, Millis, NodeId, Note, Resource,
    RmAppAttemptEvent, RmAppEvent, RmContainerEvent, RmContainerEventType as On, RmContainerState, RmNodeEvent,
    SchedulerRequestKey, Subject, TagSet, UpdateStep,
};

#[derive(Clone, Debug)]
pub struct RmContainer {
    pub id: ContainerId,
    pub state: RmContainerState,
    pub node: NodeId,
    pub size: Resource,
    pub key: SchedulerRequestKey,
    /// The label that was asked for. If the node has another label, the container has borrowed its place.
    pub label: Label,
    pub is_am: bool,
    pub created: Millis,
    pub tags: Option<TagSet>,
    /// How often the size has changed.
    pub version: i32,
    /// What an increase is rolled back to. Quirk: a decrease never reaches `NMReportedContainerChangeIsDoneTransition`, so
    /// it does not change this size.
    pub(super) last_confirmed_size: Resource,
    /// Kept until the AM has fetched the container.
    pub(super) container_request: Option<ContainerRequest>,
}

#[derive(Clone, Copy, Debug)]
enum Effect {
    Nothing,
    /// `ContainerStartedTransition`.
    TellAttempt,
    /// `AcquiredTransition`.
    AwaitLaunch,
    /// `FinishedTransition`.
    Report,
    /// `KillTransition`.
    StopAndReport,
    /// `ContainerRecoveredTransition`.
    Recover,
    /// `ContainerAcquiredWhileRunningTransition`.
    AwaitIncrease,
    /// `NMReportedContainerChangeIsDoneTransition`.
    ConfirmIncrease,
}

/// An ended container leaves the scheduler at once, so the final states need no rows. The exception is a container that
/// was released before its node had reported it to a restarted ResourceManager.
#[rustfmt::skip]
static TABLE: StateMachine<RmContainerState, On, Effect> = StateMachine::new({
    use RmContainerState::*;
    use Effect::*;
    &[
        Row::new(&[New], &[On::Start], &[Allocated], TellAttempt, "it has its place, and waits for the master to fetch it"),
        Row::new(&[New], &[On::Reserved], &[Reserved], Nothing, "it waits for room on that node"),
        Row::new(&[Reserved], &[On::Reserved], &[], Nothing, "the reservation is renewed"),
        Row::new(&[Allocated], &[On::Acquired], &[Acquired], AwaitLaunch, "it has been fetched, and expires unless it is started in time"),
        Row::new(&[Allocated], &[On::Expire], &[Expired], Report, "nobody fetched it in time"),
        Row::new(&[Allocated], &[On::Kill], &[Killed], Report, "it is taken back before anybody fetched it"),
        Row::new(&[Acquired], &[On::Launched], &[Running], Nothing, "its node reports that it has started"),
        Row::new(&[Acquired], &[On::Expire], &[Expired], StopAndReport, "it was not started in time"),
        Row::new(&[Acquired, Running], &[On::Finished], &[Completed], Report, "its process has ended, and its room is free again"),
        Row::new(&[Acquired, Running], &[On::Released], &[Released], StopAndReport, "its master gave it back"),
        Row::new(&[Acquired, Running], &[On::Kill], &[Killed], StopAndReport, "its node will be told to stop it"),
        Row::new(&[New], &[On::Recover], &[Running, Completed], Recover, "its node has told the restarted ResourceManager about it"),
        Row::new(&[New], &[On::Kill], &[Killed], Nothing, "it stood in for a decrease, and has gone with its node"),
        Row::new(&[Running], &[On::AcquireUpdatedContainer], &[], AwaitIncrease, "its master has fetched the increase, which is taken back unless the node confirms it in time"),
        Row::new(&[Running], &[On::NmDoneChangeResource], &[], ConfirmIncrease, "its node reports that it runs with the new size"),
        Row::new(&[Released], &[On::Expire, On::Released, On::Kill, On::Finished], &[], Nothing, ""),
        Row::new(&[Acquired, Running], &[On::Acquired], &[], Nothing, ""),
    ]
});

pub fn arcs() -> Vec<TransitionArc> {
    TABLE.arcs()
}

impl RmContainer {
    pub(super) fn new(id: ContainerId, placement: &ContainerAllocation, now: Millis) -> Self {
        let ContainerAllocation { key, node, size, .. } = *placement;
        Self {
            id,
            state: RmContainerState::New,
            node,
            size,
            key,
            label: Label::NONE,
            is_am: false,
            created: now,
            tags: None,
            version: 0,
            last_confirmed_size: size,
            container_request: None,
        }
    }

    /// Whether this container only holds the room that an update adds to, or takes from, another container.
    pub fn is_temporary(&self) -> bool {
        self.key.resizes.is_some()
    }

    pub(super) fn grow(&mut self, by: Resource) {
        self.version += 1;
        self.size += by;
    }

    /// The container as its AM receives it.
    pub fn grant(&self) -> Container {
        Container { id: self.id, node: self.node, size: self.size, key: self.key }
    }

    /// `handle`: follows the table's row for the event.
    pub(super) fn handle(
        &mut self,
        event: &RmContainerEvent,
        allocation_expirer: &mut LivelinessMonitor<ContainerId>,
        kernel: &mut Kernel,
    ) {
        match event {
            RmContainerEvent::Acquired | RmContainerEvent::Launched | RmContainerEvent::Reserved => {}
            RmContainerEvent::Kill(ExitStatus::PREEMPTED) => kernel.journal.add(JournalEntry::Preempted(self.id)),
            _ => kernel.journal.add(JournalEntry::Changed(self.id)),
        }
        let Some(transition) = TABLE.begin(Subject::Container(self.id), self.state, event.into(), kernel) else {
            return;
        };
        let mut chosen = None;
        match transition.effect() {
            Effect::Nothing => {}
            Effect::TellAttempt => kernel.post(Event::Attempt(self.id.attempt, RmAppAttemptEvent::ContainerAllocated)),
            Effect::AwaitLaunch => {
                self.container_request = None;
                allocation_expirer.register(self.id, kernel.now);
                kernel.post(Event::App(self.id.app(), RmAppEvent::AppRunningOnNode(self.node)));
            }
            Effect::Report => self.report_end(event, kernel),
            Effect::StopAndReport => {
                allocation_expirer.unregister(self.id);
                kernel.post(Event::Node(self.node, RmNodeEvent::CleanupContainer(self.id)));
                self.report_end(event, kernel);
            }
            Effect::Recover if matches!(event, RmContainerEvent::Recover(None)) => {
                kernel.post(Event::App(self.id.app(), RmAppEvent::AppRunningOnNode(self.node)));
            }
            Effect::Recover => {
                self.report_end(event, kernel);
                chosen = Some(RmContainerState::Completed);
            }
            Effect::AwaitIncrease => allocation_expirer.register(self.id, kernel.now),
            Effect::ConfirmIncrease => {
                self.last_confirmed_size = self.size;
                allocation_expirer.unregister(self.id);
                kernel.note(|| Note::Update(self.id, UpdateStep::Confirmed));
            }
        }
        self.state = transition.finish(chosen, kernel);
    }

    fn report_end(&self, cause: &RmContainerEvent, kernel: &mut Kernel) {
        let exit = match *cause {
            RmContainerEvent::Finished(exit) | RmContainerEvent::Kill(exit) | RmContainerEvent::Recover(Some(exit)) => {
                exit
            }
            _ => ExitStatus::ABORTED,
        };
        let finished = RmAppAttemptEvent::ContainerFinished(self.node, ContainerStatus { id: self.id, exit });
        kernel.post(Event::Attempt(self.id.attempt, finished));
    }
}
