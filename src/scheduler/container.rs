//! A container and its state machine. Models `RMContainerImpl`.

use super::cluster::Placement;
use super::demand::Receipt;
use crate::kernel::{Kernel, Monitor, Row, Table};
use crate::model::{
    AppEvent, AttemptEvent, Completion, ContainerEvent, ContainerEventKind as On, ContainerId, ContainerState, Event,
    Exit, Grant, Millis, NodeEvent, NodeId, RequestKey, Resource, Subject,
};

#[derive(Clone, Debug)]
pub struct Container {
    pub id: ContainerId,
    pub state: ContainerState,
    pub node: NodeId,
    pub size: Resource,
    pub key: RequestKey,
    pub is_master: bool,
    pub created: Millis,
    /// Kept until the master has fetched the container.
    pub(super) receipt: Option<Receipt>,
}

#[derive(Clone, Copy, Debug)]
enum Effect {
    Nothing,
    TellAttempt,
    AwaitLaunch,
    Report,
    StopAndReport,
}

/// An ended container leaves the scheduler at once, so the final states need no rows.
#[rustfmt::skip]
static TABLE: Table<ContainerState, On, Effect> = Table::new({
    use ContainerState::*;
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
        Row::new(&[Acquired, Running], &[On::Acquired], &[], Nothing, ""),
    ]
});

impl Container {
    pub(super) fn new(id: ContainerId, placement: &Placement, now: Millis) -> Self {
        let Placement { key, node, size, .. } = *placement;
        Self { id, state: ContainerState::New, node, size, key, is_master: false, created: now, receipt: None }
    }

    pub fn grant(&self) -> Grant {
        Grant { id: self.id, node: self.node, size: self.size, key: self.key }
    }

    pub(super) fn handle(
        &mut self,
        event: &ContainerEvent,
        unlaunched: &mut Monitor<ContainerId>,
        kernel: &mut Kernel,
    ) {
        let Some(transition) = TABLE.begin(Subject::Container(self.id), self.state, event.into(), kernel) else {
            return;
        };
        match transition.effect() {
            Effect::Nothing => {}
            Effect::TellAttempt => kernel.post(Event::Attempt(self.id.attempt, AttemptEvent::ContainerAllocated)),
            Effect::AwaitLaunch => {
                self.receipt = None;
                unlaunched.register(self.id, kernel.now);
                kernel.post(Event::App(self.id.app(), AppEvent::AppRunningOnNode(self.node)));
            }
            Effect::Report => self.report_end(event, kernel),
            Effect::StopAndReport => {
                unlaunched.unregister(self.id);
                kernel.post(Event::Node(self.node, NodeEvent::CleanupContainer(self.id)));
                self.report_end(event, kernel);
            }
        }
        self.state = transition.finish(None, kernel);
    }

    fn report_end(&self, cause: &ContainerEvent, kernel: &mut Kernel) {
        let exit = if let ContainerEvent::Finished(exit) = *cause { exit } else { Exit::ABORTED };
        let finished = AttemptEvent::ContainerFinished(self.node, Completion { id: self.id, exit });
        kernel.post(Event::Attempt(self.id.attempt, finished));
    }
}
