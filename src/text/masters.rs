//! What goes on inside a master, in words.

use super::{Line, Part, Weight, Words};
use crate::model::{AttemptId, ExitStatus, units};
use crate::sim::{AmNote, Callback, ClientEvent, Entry, Occurrence};

impl Words<'_> {
    /// `later` is the rest of the same step.
    pub(super) fn master_note(self, attempt: AttemptId, note: &AmNote, later: &[Entry]) -> Line {
        let master = self.master(attempt);
        let line = |label: &str, text: String| Line::new(Part::Master, label, text);
        match *note {
            AmNote::RequestsAdded { count, size } => {
                let text = format!(
                    "{master} adds {} for {} to its ask table.",
                    units::counted(count, "request"),
                    self.size(size)
                );
                line("addContainerRequest", text).weighing(Weight::Key)
            }
            AmNote::RequestSatisfied { container, removed: true } => line(
                "removeContainerRequest",
                format!("{master} removes the request that container {container} has satisfied."),
            ),
            AmNote::RequestSatisfied { container, removed: false } => line(
                "mistake",
                format!(
                    "{master} uses container {container} but leaves its request in the table, to be sent again with the next."
                ),
            ),
            AmNote::Surplus { container, kept } => {
                let fate =
                    if kept { "sits on it, which keeps the room from everybody else" } else { "will give it back" };
                let text = format!(
                    "{master} has no task for container {container}, which answers an outdated total, and {fate}."
                );
                line("surplus", text).weighing(if kept { Weight::Trouble } else { Weight::Key })
            }
            AmNote::ResponseTaken => {
                let has_news = later.iter().any(|entry| matches!(entry.what, Occurrence::Am(_, AmNote::Callback(..))));
                line("responseQueue", format!("The callback thread of {master} takes the reply off its queue."))
                    .routine_if(!has_news)
            }
            AmNote::Callback(callback, count) => {
                let is_trouble = <&str>::from(callback).ends_with("Error")
                    || matches!(callback, Callback::ShutdownRequest | Callback::RequestsRejected);
                let weight = if is_trouble { Weight::Trouble } else { Weight::Detail };
                line(callback.into(), format!("{master} {}.", reaction(callback, count))).weighing(weight)
            }
            AmNote::NmClient { container, node, from, on, to } => {
                let (host, from_name) = (self.place(node), <&str>::from(from));
                let text = match to.map(<&str>::from) {
                    None => format!("The node client of {master} ignores this: container {container} is {from_name}."),
                    Some(to) => format!(
                        "The node client of {master} asks {host} to {} container {container} ({from_name} → {to}).",
                        verb(on)
                    ),
                };
                Line::new(Part::Node, <&str>::from(on), text).sent_by(Part::Master).on_node(node)
            }
            AmNote::NodeUnreachable { container, node } => {
                let pause = units::duration(self.0.plan.retry.interval);
                let text = format!(
                    "{} does not answer {master} about container {container}; it tries again in {pause}.",
                    self.place(node)
                );
                Line::new(Part::Node, "retry", text).sent_by(Part::Master).on_node(node).weighing(Weight::Trouble)
            }
            AmNote::StageStarted(stage) => line("stage", format!("{master} begins stage {}.", stage + 1)),
            AmNote::ExecutorTarget { target, tasks } => {
                let text = format!(
                    "With {} to run, {master} now aims for {}.",
                    units::counted(tasks, "task"),
                    units::counted(target, "executor")
                );
                line("dynamic allocation", text)
            }
            AmNote::ExecutorIdle(container) => line(
                "dynamic allocation",
                format!("{master} gives back executor {container}, which has been idle for too long."),
            )
            .weighing(Weight::Key),
            AmNote::Resync => line("resync", format!("{master} will register again, and repeat all that it wants."))
                .weighing(Weight::Key),
            AmNote::Done => line("done", format!("{master} has seen all its tasks finish, and will unregister."))
                .weighing(Weight::Key),
            AmNote::Exited(ExitStatus(code)) => line("exit", format!("{master} exits with status {code}.")),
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
