//! The finer steps of start-up, of a master's calls and threads, and of a move, in words.

use super::Words;
use crate::config::AmsProcessor;
use crate::model::{AllocateStep, AppId, AttemptId, DispatcherStep, Service, TransferStep, units};
use crate::sim::{ClientEvent, ThreadStep};
use crate::trace::StartUpStep;

pub(super) fn start_up(step: &StartUpStep) -> String {
    match *step {
        StartUpStep::Context => {
            "RMContext is created, still empty. Each part is put into it, and finds the others through it.".into()
        }
        StartUpStep::Created(service) => format!("{service} is created{}.", purpose(service)),
        StartUpStep::NullStoreCreated => "Recovery is off, so the state store that is created keeps nothing.".into(),
        StartUpStep::Listed => {
            "Each service has been added to the list of RMActiveServices, which now initialises them in that order."
                .into()
        }
        StartUpStep::ProcessorAdded(AmsProcessor::Default) => {
            "The processor chain begins with its last link, DefaultAMSProcessor, which talks to the scheduler.".into()
        }
        StartUpStep::ProcessorAdded(ref processor) => {
            format!("{} is put at the head of the chain, so a master’s calls reach it first.", processor.name())
        }
        StartUpStep::PlacementReady { order, rounds, has_own_algorithm } => format!(
            "The processor’s dispatcher sets up {} algorithm. It takes requests in {} order, for at most {}.",
            if has_own_algorithm { "the configured" } else { "the default" },
            <&str>::from(order),
            units::counted(rounds, "round")
        ),
    }
}

fn purpose(service: Service) -> &'static str {
    match service {
        Service::Dispatcher => ", with an empty inbox of events and an empty table of handlers",
        Service::Admin => " for administrators’ calls",
        Service::Active => " to hold the services that a standby ResourceManager does not run",
        Service::Tokens => " with the keys that sign the tokens for masters, nodes and containers",
        Service::ContainerAllocationExpirer => " to take back containers that are not started in time",
        Service::AmLivelinessMonitor => " to notice masters that fall silent",
        Service::AmFinishingMonitor => " to notice masters that do not exit after they have unregistered",
        Service::AppLifetimeMonitor => " to kill applications that outlive their lifetimes",
        Service::Store => " to keep what a restart must not lose",
        Service::NodesList => " to know which nodes may join, and to tell applications of those that fail",
        Service::Scheduler => ", from the class that the configuration names",
        Service::SchedulerDispatcher => " to give the scheduler an inbox and a thread of its own",
        Service::NmLivelinessMonitor => " to notice nodes that fall silent",
        Service::ResourceTrackerService => " for the nodes’ calls",
        Service::ApplicationMasterService => " for the masters’ calls, with a chain of one processor",
        Service::ClientRmService => " for users’ calls",
        Service::Launcher => " to start and stop masters",
        Service::ResourceManager | Service::AppManager => "",
    }
}

impl Words<'_> {
    pub(super) fn allocate_step(self, attempt: AttemptId, step: AllocateStep) -> String {
        let app = self.app(attempt.app);
        let some =
            |count: usize, noun: &str| if count == 0 { format!("no {noun}") } else { units::counted(count, noun) };
        match step {
            AllocateStep::Progress(progress) => {
                format!("{app}’s progress, {}, is sent on to its attempt as an event.", units::percent(progress))
            }
            AllocateStep::AsksValidated(asks) => {
                format!(
                    "The call has {} to check against the largest container and the queue’s labels.",
                    some(asks, "ask")
                )
            }
            AllocateStep::BlacklistValidated(places) => {
                format!("The call adds {} to the blacklist, which must not name `*`.", some(places, "place"))
            }
            AllocateStep::ReleasesValidated(containers) => {
                format!(
                    "The call releases {}; a master may release only its attempt’s own.",
                    some(containers, "container")
                )
            }
            AllocateStep::UpdatesValidated(updates) => {
                format!("The call had {} to check and to sort into increases and decreases.", some(updates, "update"))
            }
            AllocateStep::AsksRecorded(asks) => format!(
                "The scheduler stores {} for {app}. Nothing is placed now: that waits for a node’s heartbeat.",
                units::counted(asks, "ask")
            ),
            AllocateStep::NodeUpdatesAdded(nodes) => {
                format!("The response tells of {} with a new state.", some(nodes, "node"))
            }
            AllocateStep::CompletedAdded(containers) => {
                format!("The response tells of the end of {}.", some(containers, "container"))
            }
            AllocateStep::PreemptionAdded(containers) => {
                format!("The response asks for {} back.", some(containers, "container"))
            }
        }
    }

    pub(super) fn dispatcher_step(self, app: AppId, step: DispatcherStep) -> String {
        let clause = match step {
            DispatcherStep::Validating(chosen) => format!(
                "the algorithm takes a second look at {}, since a later choice can break an earlier one’s constraint",
                units::counted(chosen, "choice")
            ),
            DispatcherStep::TagsCleaned => "the temporary tags are gone; only real containers count again".into(),
            DispatcherStep::PlacedPulled(placed) => format!(
                "the processor fetches {} with a node from the dispatcher, and gives a pool the task of committing each",
                units::counted(placed, "container")
            ),
            DispatcherStep::UnplacedPulled(unplaced) => format!(
                "the processor fetches {} without a node from the dispatcher, to retry or to reject",
                units::counted(unplaced, "container")
            ),
            DispatcherStep::Cleared => "the processor and its dispatcher forget all that still waits".into(),
        };
        format!("For {}, {clause}.", self.app(app))
    }

    pub(super) fn transfer_step(self, step: &TransferStep) -> String {
        match *step {
            TransferStep::CommonAncestor(ref queue) => {
                format!("{queue} holds both queues and gains nothing, so only the queues below it are checked")
            }
            TransferStep::Removed(ref queue) => format!("its attempt is taken off the list of {queue}"),
            TransferStep::Untracked => "it no longer counts as running, for its user or its old queues".into(),
            TransferStep::UsageMoved(size) => format!("its attempt takes the {} that it uses along", self.amount(size)),
            TransferStep::Tracked => "it counts as running again, for its user and its new queues".into(),
            TransferStep::Vacated(ref queue) => {
                format!("the scheduler looks for an application that may run in its place in {queue}")
            }
            TransferStep::ContainersAttached(count) => {
                format!(
                    "the new leaf is charged for {}, and the old leaf no longer is",
                    units::counted(count, "container")
                )
            }
            TransferStep::AttemptLeft(ref queue) => {
                format!("its attempt leaves {queue}, and its master no longer counts there")
            }
            TransferStep::AttemptJoined(ref queue) => {
                format!("its attempt joins {queue}, where it must be activated anew")
            }
        }
    }

    pub(super) fn thread_step(self, master: &str, step: ThreadStep) -> String {
        match step {
            ThreadStep::Booted => format!("{master} reads its options and its environment."),
            ThreadStep::Registering => format!("{master} starts its two clients, and calls to register."),
            ThreadStep::AsksCopied => {
                format!("The heartbeat thread of {master} copies what has changed in the ask table into a request.")
            }
            ThreadStep::ResponseQueued => {
                format!(
                    "The heartbeat thread of {master} puts the response into the callback thread’s inbox, and sleeps."
                )
            }
            ThreadStep::LaunchThreadStarted(container) => {
                format!("{master} starts a thread to launch container {container}, so that the callback can go on.")
            }
            ThreadStep::EventQueued(container, ClientEvent::Start) => format!(
                "The launch thread prepares the command for container {container}, and leaves START_CONTAINER for the node client."
            ),
            ThreadStep::EventQueued(container, event) => {
                format!("{master} leaves {event} for container {container} in the node client’s inbox.")
            }
            ThreadStep::EventTaken(container, event) => {
                format!(
                    "The node client of {master} takes {event} for container {container} from its inbox, and gives it to a pool."
                )
            }
            ThreadStep::Unregistering => {
                format!("{master} calls to unregister, until it hears that its end is stored.")
            }
        }
    }
}
