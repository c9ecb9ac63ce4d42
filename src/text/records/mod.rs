//! A sentence for each record.

mod actions;
mod app_checks;
mod calls;
mod events;
mod masters;
mod plans;
mod preemption;
mod scheduling;
mod steps;
mod sub_steps;

use super::{Words, listed, sentence};
use crate::model::{ContainerId, DrainStep, Limit, NodeType, Resource, Service, ServiceState, Subject, Token, units};
use crate::trace::{Fact, Record};

impl Words<'_> {
    /// A line of the event log, as a file has it.
    pub fn line(self, record: &Record) -> String {
        format!("{}  {:<24}  {}", units::clock(record.time), record.fact.name(), self.fact(&record.fact))
    }

    /// A step's name on screen. There "allocate" is always the master's call, and never what the scheduler does.
    pub fn label(fact: &Fact) -> &str {
        if matches!(fact, Fact::Allocated { .. }) { "assign" } else { fact.name() }
    }

    /// What happened, in whole sentences.
    pub fn fact(self, fact: &Fact) -> String {
        match *fact {
            Fact::Action(ref action) => self.action_taken(action),
            Fact::ImpossibleAction(_, why) => format!("Nothing happens: {why}."),
            Fact::Call(ref call) => self.call(call),
            Fact::Reply(ref reply) => self.reply(reply),
            Fact::Exception(ref exception) => format!("Refused: {}.", exception.why),

            Fact::Transition { arc, meaning, ref event } => events::with_cause(self.transition(arc, meaning), event),
            Fact::InvalidEvent { subject, state, on, ref event } => {
                let name = self.subject(subject);
                let text = format!("{on} is not a valid event for {name} while it is {state}; nothing changes.");
                events::with_cause(text, event)
            }
            Fact::EventDropped(subject, _) => format!("{} is gone, so the event is dropped.", self.subject(subject)),
            Fact::EventForwarded(_) => "The main dispatcher passes this on to the scheduler’s own dispatcher.".into(),
            Fact::SchedulerEvent { ref event, label } => {
                format!("The scheduler {}.", self.scheduler_event(event, label))
            }
            Fact::NodesListEvent(node, event) => self.nodes_list_event(node, event),
            Fact::AppManagerEvent(app, _) => {
                format!("The application manager files {} under completed.", self.app(app))
            }
            Fact::LauncherEvent(attempt, event) => self.launcher_event(attempt, event),
            Fact::StoreEvent { event, is_null_store } => self.store_event(event, is_null_store),
            Fact::PlacementTask(ref task) => self.placement_task(task),

            Fact::Service(Service::ResourceManager, ServiceState::Started) => {
                "The ResourceManager is up, and waits for nodes and applications.".into()
            }
            Fact::Service(service, ServiceState::Started) => format!("{service} starts."),
            Fact::Service(service, ServiceState::Stopped) => format!("{service} stops."),
            Fact::Service(service, _) => format!("{service} is initialised."),
            Fact::HandlerRegistered { event_type, by } => {
                format!("{by} registers as a handler of {event_type} events.")
            }
            Fact::Processor(ref name) => format!("The call passes down the chain to {name}."),
            Fact::TokenIssued(attempt, token) => {
                format!(
                    "{} is issued a token to {}.",
                    self.subject(Subject::Attempt(attempt)),
                    self.token_purpose(token)
                )
            }
            Fact::Expired(Service::AppLifetimeMonitor, subject) => {
                format!("The lifetime of {} is over, so it is to be killed.", self.subject(subject))
            }
            Fact::Expired(monitor, subject) => format!("{monitor} gives up on {}.", self.subject(subject)),
            Fact::ReportDropped(container) => format!(
                "The master will never hear that {} has ended: Hadoop drops the news along with that for an earlier attempt.",
                self.subject(Subject::Container(container))
            ),
            Fact::Normalized { app, asked, granted, minimum } => {
                let why = match asked.memory() == granted.memory() && granted.vcores() < asked.vcores() {
                    true => "the default resource calculator counts only memory".into(),
                    false => {
                        format!("containers come in steps, the smallest being {}", units::memory(minimum.memory()))
                    }
                };
                format!("{}’s request for {} becomes {}: {why}.", self.app(app), self.size(asked), self.size(granted))
            }
            Fact::Placement(app, ref step) => format!("For {}, {}.", self.app(app), self.placement_step(step)),
            Fact::Update(container, step) => sentence(&self.update_step(container, step)),
            Fact::Move(app, ref step) => format!("Moving {}: {}.", self.app(app), self.move_step(step)),
            Fact::AppCheck(ref check) => self.app_check(check),
            Fact::Admitted { app, ref queue, .. } => {
                format!("The scheduler accepts {} into {queue}, and begins its own record of it.", self.app(app))
            }
            Fact::StartUp(ref step) => sub_steps::start_up(step),
            Fact::LaunchHandedOver(attempt, _) => format!(
                "The launcher’s thread takes the order for {} off its queue, and gives it to a pool.",
                self.master(attempt)
            ),
            Fact::AllocateStep(attempt, step) => self.allocate_step(attempt, step),
            Fact::PlacementDispatcher(app, step) => self.dispatcher_step(app, step),
            Fact::Transfer(app, ref step) => format!("Moving {}: {}.", self.app(app), self.transfer_step(step)),
            Fact::Proposed { app, node, size, is_reservation, .. } => format!(
                "The search proposes to {} {} on {} for {}. The commit will check the limits again.",
                if is_reservation { "reserve" } else { "assign" },
                self.amount(size),
                self.place(node),
                self.app(app)
            ),
            Fact::Committing { app, node, size, is_reservation, backlog } => format!(
                "The committer takes up the proposal to {} {} on {} for {}, which leaves {backlog} in the backlog.",
                if is_reservation { "reserve" } else { "assign" },
                self.amount(size),
                self.place(node),
                self.app(app),
            ),
            Fact::Drain(node, step) => format!("{} {}.", self.place(node), step.text()),
            Fact::LifetimeSet(app, seconds) => format!(
                "{} will be killed if it has not ended {} after its submission.",
                self.app(app),
                units::duration(seconds.unsigned_abs().saturating_mul(1000))
            ),
            Fact::Plan(ref step) => self.plan_step(step),
            Fact::Recovery(step) => sentence(&steps::recovery_step(step)),

            Fact::Activated { app, ref queue, is_waiting_for_am_container } => {
                let order = if is_waiting_for_am_container { ", its master’s first" } else { "" };
                let app = self.app(app);
                format!("{app} is activated in {queue}: it may be given containers at coming heartbeats{order}.")
            }
            Fact::QueueCreated { ref queue, guaranteed } => {
                let share = match guaranteed {
                    Resource::ZERO => "no guarantee for now".into(),
                    _ => format!("a guarantee of {}", self.amount(guaranteed)),
                };
                format!("{queue} did not exist, so it is created, with {share}.")
            }
            Fact::QueueRemoved { ref queue } => format!("{queue} has been idle for too long, so it is removed."),
            Fact::LeafCapacityChanged { ref queue, label, guaranteed } => {
                let on = self.on_partition(label);
                match guaranteed.map(|size| self.amount(size)) {
                    Some(size) => {
                        format!("{queue} has applications waiting, so its parent now guarantees it {size}{on}.")
                    }
                    None => format!("{queue} has no applications, so its parent takes its guarantee{on} back."),
                }
            }
            Fact::QueueTried { node, ref queue, used_share, first } => {
                let (name, used) = (self.place(node), units::percent(used_share));
                match first {
                    true => format!("{name} is offered to {queue} first: it wants more, and uses {used} of its share."),
                    false => format!("Next, {name} is offered to {queue}, which uses {used} of its share."),
                }
            }
            Fact::Scheduling { node, app, ref step } => self.scheduling_step(node, app, step),
            Fact::Blocked { node, app, ref limit } => {
                let why = self.limit(limit, node.map_or("the node", |node| self.place(node)));
                match (app, &limit.limit) {
                    (Some(app), Limit::Stale(_)) => format!("The proposal for {} is rejected: {why}.", self.app(app)),
                    (Some(app), _) => format!("{} must wait: {why}.", self.app(app)),
                    (None, _) => sentence(&why),
                }
            }
            Fact::Allocated { container, node, size, locality, is_am } => {
                let purpose = match locality {
                    _ if is_am => " for its master",
                    NodeType::Node => ", a host that it asked for",
                    NodeType::Rack => ", in a rack that it asked for",
                    NodeType::OffSwitch => "",
                };
                let (app, host) = (self.app(container.app()), self.place(node));
                format!("{app} gets container {container} ({}) on {host}{purpose}.", self.size(size))
            }
            Fact::Reserved { container, node, size } => {
                let (app, host, size) = (self.app(container.app()), self.place(node), self.amount(size));
                format!("{host} has no room for {app}’s {size} yet, so it is reserved: nothing else goes there.")
            }
            Fact::Unreserved { container, node } => {
                format!("{}’s reservation on {} is given up.", self.app(container.app()), self.place(node))
            }
            Fact::Preemption(ref step) => self.preemption(step),

            Fact::Master { attempt, note, retry_interval } => self.master_note(attempt, note, retry_interval),
        }
    }

    fn token_purpose(self, token: Token) -> String {
        match token {
            Token::Am => "talk to the ResourceManager".into(),
            Token::Node(node) => format!("talk to {}", self.place(node)),
            Token::Container(container) => format!("start container {container}"),
        }
    }
}

impl DrainStep {
    /// How a draining node stands, as the rest of a sentence.
    pub fn text(self) -> String {
        match self {
            Self::WaitContainer(count) => format!("is draining, and still runs {}", units::counted(count, "container")),
            Self::WaitApp(count) => format!(
                "runs no containers, but is kept for {} that may need files on it",
                units::counted(count, "application")
            ),
            Self::Timeout => "has had all its time to drain, so whatever it still runs is lost".into(),
            Self::TimeoutWhileSilent => "has fallen silent, and has had all its time to drain".into(),
            Self::Ready => "has drained: no container and no application needs it".into(),
        }
    }
}

/// `container 1.1.2`, `containers 1.1.2 and 1.1.3`, or just their number if there are many.
fn containers(ids: impl Iterator<Item = ContainerId>) -> Option<String> {
    match ids.map(|id| id.to_string()).collect::<Vec<_>>().as_slice() {
        [] => None,
        [one] => Some(format!("container {one}")),
        few @ ([_, _] | [_, _, _]) => Some(format!("containers {}", listed(few))),
        many => Some(format!("{} containers", many.len())),
    }
}
