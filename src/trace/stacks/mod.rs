//! Where Hadoop takes each step: on which thread, and within which methods. `docs/stacks.md` says how this is checked.
//!
//! A call or an event opens a piece of work, which has a stack. Each step that follows adds its own frames to that
//! stack. The frames are written as `Class.method` in the files here. A new one needs a sentence in
//! `text/code/frames.txt`, and a run of `tests/oracle/frames.py` for its line.

mod admission;
mod calls;
mod containers;
mod dispatch;
mod frame;
mod hadoop_2_6;
mod heartbeat;
mod master_service;
mod masters;
mod moves;
mod placement;
mod plans;
mod preemption;
mod queues;
mod schedulers;
mod services;
mod stack;
#[cfg(test)]
mod tests;
mod thread;
mod transitions;

pub use frame::Frame;
use schedulers::{SchedulerFrames, SchedulerKind};
use stack::{Names, Stack};
pub use thread::Thread;

use super::{Fact, Record};
use crate::model::{NodeId, Subject, Token};
use crate::rm::ResourceManager;

/// What a thread of the ResourceManager is doing, as far as that decides the frames of its steps.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Work {
    Submission,
    /// `DefaultAMSProcessor` checks a call's updates.
    ValidateUpdates,
    Move,
    OldMove,
    AddAttempt,
    RemoveAttempt,
    /// A node comes, goes or changes.
    ChangeCluster,
    Refresh,
    Heartbeat(heartbeat::Phase),
    /// The placement processor or the committer asks the scheduler for a container.
    Commit,
    Other,
}

/// A pass over the records of one step of the world.
struct Walk<'a> {
    rm: &'a ResourceManager,
    scheduler: &'static SchedulerFrames,
    work: Work,
    /// The stack of the work, to which each step adds its own frames.
    base: Stack,
    /// The stack of the call, which its answer has too.
    call: Option<Stack>,
    /// The step before, with its stack.
    last: Option<(&'a Fact, Stack)>,
    /// The stack of a move's latest bookkeeping.
    last_transfer: Option<Stack>,
    /// The node that a pass is at.
    node: Option<NodeId>,
    master: masters::MasterThreads,
}

/// Gives the records of one step of the world their threads and frames.
pub(super) fn fill_in(rm: &ResourceManager, records: &mut [Record]) {
    let mut walk = Walk {
        rm,
        scheduler: SchedulerFrames::of(&rm.settings.scheduler),
        work: Work::Other,
        base: preemption::timer(),
        call: None,
        last: None,
        last_transfer: None,
        node: None,
        master: masters::MasterThreads::default(),
    };
    let mut places = Vec::with_capacity(records.len());
    for Record { fact, node, .. } in records.iter() {
        walk.turn_to(*node);
        let stack = walk.stack_of(fact);
        places.push((stack.thread, stack.frames()));
        walk.last = Some((fact, stack));
    }
    drop(walk);
    for (record, (thread, frames)) in records.iter_mut().zip(places) {
        record.thread = thread;
        record.frames = frames;
    }
}

impl Walk<'_> {
    fn stack_of(&mut self, fact: &Fact) -> Stack {
        match *fact {
            Fact::Action(_) | Fact::ImpossibleAction(..) => Stack::outside(),
            Fact::Master { note, .. } => self.master.stack_of(note),

            Fact::Call(ref call) => self.take_call(call),
            // Only a move by Hadoop 2.6's route is answered in a later step than its call.
            Fact::Reply(_) | Fact::Exception(_) => {
                self.master.hear(fact);
                self.call.clone().unwrap_or_else(hadoop_2_6::client)
            }

            Fact::Transition { arc, ref event, .. } => {
                self.transition(arc.subject, Some(arc.from), arc.on, event.is_some())
            }
            Fact::InvalidEvent { subject, on, ref event, .. } => self.transition(subject, None, on, event.is_some()),
            Fact::EventDropped(subject, _) => dispatch::to_machine(subject),
            Fact::EventForwarded(_) => dispatch::to_scheduler_queue(),
            Fact::SchedulerEvent { ref event, .. } => self.take_scheduler_event(event),
            Fact::NodesListEvent(..) => self.begin(Work::Other, dispatch::to_nodes_list()),
            Fact::AppManagerEvent(..) => dispatch::to_app_manager(),
            Fact::LauncherEvent(..) => dispatch::to_launcher(),
            Fact::LaunchHandedOver(..) => dispatch::launcher_thread(),
            Fact::StoreEvent { event, .. } => dispatch::to_store(event),
            Fact::PlacementTask(ref task) => self.take_placement_task(task),

            Fact::StartUp(ref step) => self.start_up(step),
            Fact::Service(service, state) => self.service(service, state),
            Fact::HandlerRegistered { .. } => services::registration(),
            Fact::Recovery(step) => self.recovery(step),
            Fact::Expired(monitor, _) => calls::expiry(monitor),

            Fact::Drain(..) => self.within(&["DecommissioningNodesWatcher.checkReadyToBeDecommissioned"]),
            Fact::LifetimeSet(..) => self.within(&["RMAppLifetimeMonitor.registerApp"]),
            Fact::Plan(ref step) => self.plan_step(step),

            Fact::Processor(ref name) => self.enter_processor(name),
            Fact::AllocateStep(_, step) => self.allocate_step(step),
            Fact::Normalized { .. } => self.normalizing(),
            Fact::TokenIssued(_, Token::Am) => self.am_token(),
            Fact::TokenIssued(_, Token::Container(_)) => self.container_token(),
            Fact::TokenIssued(_, Token::Node(_)) => self.node_token(),
            Fact::ReportDropped(_) => self.within(transitions::DROP_REPORTS),
            Fact::Update(_, step) => self.update(step),
            Fact::Placement(_, ref step) => self.placement_step(step),
            Fact::PlacementDispatcher(_, step) => self.dispatcher_step(step),

            _ if self.work == Work::OldMove => self.old_move(fact),
            Fact::AppCheck(ref check) if check.stage.is_of_move() => self.move_check(check),
            Fact::AppCheck(ref check) => self.admission_check(check),
            Fact::Admitted { .. } => self.admitted(),
            Fact::Move(_, ref step) => self.move_step(step),
            Fact::Transfer(_, ref step) => {
                let stack = self.transfer(step);
                self.last_transfer.insert(stack).clone()
            }

            Fact::Activated { .. } => self.activation(),
            Fact::QueueCreated { .. } => self.queue_creation(),
            Fact::QueueRemoved { .. } => self.within(&["CapacityScheduler.removeQueue"]),
            Fact::LeafCapacityChanged { .. } => self.within(&[]),
            Fact::Scheduling { node: None, .. } => self.activation(),
            Fact::Scheduling { app, ref step, .. } => self.search_step(app, step),
            Fact::QueueTried { ref queue, .. } => self.offer_to_queue(queue),
            Fact::Blocked { node: None, ref limit, .. } => self.activation_refused(&limit.limit),
            Fact::Blocked { app, ref limit, .. } => self.offer_refused(app, &limit.limit),
            Fact::Proposed { app, .. } => self.proposal(app),
            Fact::Committing { .. } => self.committing(),
            Fact::Allocated { container, .. } => self.allocation(container.app()),
            Fact::Reserved { container, .. } => self.reservation(container.app()),
            Fact::Unreserved { .. } => self.unreservation(),
            Fact::Preemption(ref step) => self.preemption(step),
        }
    }

    /// Begins a piece of work, and returns its stack.
    fn begin(&mut self, work: Work, base: Stack) -> Stack {
        self.work = work;
        self.base = base;
        self.base.clone()
    }

    /// The stack of a step of the present work.
    fn within(&self, names: &[&'static str]) -> Stack {
        self.base.clone().then(names)
    }

    fn last_fact(&self) -> Option<&Fact> {
        self.last.as_ref().map(|&(fact, _)| fact)
    }

    fn last_stack(&self) -> Stack {
        self.last.as_ref().map_or(&self.base, |(_, stack)| stack).clone()
    }

    /// `from` is `None` for an event that is invalid. Only an event that `is_queued` comes through the dispatcher.
    fn transition(&mut self, subject: Subject, from: Option<&str>, on: &str, is_queued: bool) -> Stack {
        let machine = |caller: Stack| transitions::inside(caller, subject, from, on);
        match subject {
            Subject::Container(id) => machine(self.sender_of_container_event(id.app(), on)),
            Subject::App(_) if on == "MOVE" => self.begin(Work::OldMove, hadoop_2_6::move_event(from.is_some())),
            _ if is_queued => self.begin(Work::Other, machine(dispatch::to_machine(subject))),
            _ if on == "RECOVER" => self.recover(subject, machine),
            _ => machine(self.within(&[])),
        }
    }
}
