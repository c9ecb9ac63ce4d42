//! What goes on inside a master, in words.

use super::Words;
use crate::model::{AttemptId, ExitStatus, Millis, units};
use crate::sim::{AmNote, Callback, ClientEvent};

impl Words<'_> {
    pub(super) fn master_note(self, attempt: AttemptId, note: AmNote, retry_interval: Millis) -> String {
        let master = self.master(attempt);
        match note {
            AmNote::RequestsAdded { count, size } => {
                format!("{master} adds {} for {} to its ask table.", units::counted(count, "request"), self.size(size))
            }
            AmNote::RequestSatisfied { container, removed: true } => {
                format!("{master} removes the request that container {container} has satisfied.")
            }
            AmNote::RequestSatisfied { container, removed: false } => format!(
                "{master} uses container {container} but leaves its request in the table, to be sent again with the next."
            ),
            AmNote::Surplus { container, kept } => {
                let fate =
                    if kept { "sits on it, which keeps the room from everybody else" } else { "will give it back" };
                format!("{master} has no task for container {container}, which answers an outdated total, and {fate}.")
            }
            AmNote::Thread(step) => self.thread_step(&master, step),
            AmNote::ResponseTaken => {
                format!("The callback thread of {master} takes the reply that the heartbeat thread has left.")
            }
            AmNote::Callback(callback, count) => format!("{master} {}.", reaction(callback, count)),
            AmNote::NmClient { container, node, from, on, to } => {
                let (host, from) = (self.place(node), <&str>::from(from));
                match to.map(<&str>::from) {
                    None => format!("The node client of {master} ignores this: container {container} is {from}."),
                    Some(to) => format!(
                        "The node client of {master} asks {host} to {} container {container} ({from} → {to}).",
                        verb(on)
                    ),
                }
            }
            AmNote::NodeUnreachable { container, node } => format!(
                "{} does not answer {master} about container {container}; it tries again in {}.",
                self.place(node),
                units::duration(retry_interval)
            ),
            AmNote::StageStarted(stage) => format!("{master} begins stage {}.", stage + 1),
            AmNote::ExecutorTarget { target, tasks } => format!(
                "With {} to run, {master} now aims for {}.",
                units::counted(tasks, "task"),
                units::counted(target, "executor")
            ),
            AmNote::ExecutorIdle(container) => {
                format!("{master} gives back executor {container}, which has been idle for too long.")
            }
            AmNote::ReducesRampedDown(count) => {
                format!(
                    "{master} takes back its requests for {}, to leave the room to its maps.",
                    units::counted(count, "reduce")
                )
            }
            AmNote::PreemptionHeeded(container) => {
                format!("{master} heeds the warning, and gives container {container} back before it is killed.")
            }
            AmNote::ReducePreempted(container) => {
                format!("{master} stops the reduce in container {container}: it waits for maps that have no room.")
            }
            AmNote::KilledForMemory(container, over) => format!(
                "{master} hears that container {container} was killed with exit code {}, for using {} of {} {} memory.",
                over.exit_status().0,
                units::memory(over.used),
                units::memory(over.limit),
                if over.is_virtual { "virtual" } else { "physical" }
            ),
            AmNote::Resync => format!("{master} will register again, and repeat all that it wants."),
            AmNote::Done => format!("{master} has seen all its tasks finish, and will unregister."),
            AmNote::Exited(ExitStatus(code)) => format!("{master} exits with status {code}."),
        }
    }
}

fn verb(event: ClientEvent) -> &'static str {
    match event {
        ClientEvent::Start => "start",
        ClientEvent::Query => "report on",
        ClientEvent::Update => "resize",
        ClientEvent::Stop => "stop",
    }
}

fn reaction(callback: Callback, count: usize) -> String {
    let containers = units::counted(count, "container");
    match callback {
        Callback::NodesUpdated => format!("hears that {} changed", units::counted(count, "node")),
        Callback::ContainersCompleted => format!("hears that {containers} ended"),
        Callback::ContainersUpdated => format!("hears that {containers} changed size"),
        Callback::ContainersAllocated => format!("receives {containers}"),
        Callback::ContainersFromPreviousAttempts => {
            format!("takes over {containers} that an earlier attempt left running")
        }
        Callback::RequestsRejected => format!("hears that {} could not be placed", units::counted(count, "request")),
        Callback::ShutdownRequest => "hears that its attempt is over, and shuts down".into(),
        Callback::Error => "is handed the refusal".into(),
        Callback::ContainerStarted => "hears that the container has started".into(),
        Callback::ContainerStatusReceived => "gets the container’s status".into(),
        Callback::ContainerResourceUpdated => "hears that the node has resized the container".into(),
        Callback::ContainerStopped => "hears that the container has been stopped".into(),
        Callback::StartContainerError => "hears that the container could not be started, and gives it back".into(),
        Callback::GetContainerStatusError | Callback::UpdateContainerResourceError | Callback::StopContainerError => {
            "hears that the node never answered".into()
        }
    }
}
