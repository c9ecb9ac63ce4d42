//! People's actions in words.

use super::Words;
use crate::model::units;
use crate::scenario::ActionKind;

impl Words<'_> {
    pub(super) fn action_taken(self, kind: &ActionKind) -> String {
        match kind {
            ActionKind::Crash { app } => format!("{app}’s master crashes."),
            ActionKind::Hang { app } => {
                format!("{app}’s master hangs: its process runs on, but makes no more calls.")
            }
            ActionKind::FailLaunch { app } => format!("The next launch of {app}’s master will fail."),
            ActionKind::Finish { app, .. } => format!("{app}’s master is told to finish."),
            ActionKind::QueryContainer { container } => {
                format!("The master queues a query about container {container}.")
            }
            ActionKind::StopContainer { container } => {
                format!("The master queues a stop for container {container}.")
            }
            ActionKind::ResizeContainer { container, memory, .. } => {
                format!("The master will ask for container {container} to have {}.", units::memory(memory.0))
            }
            ActionKind::Unhealthy { node } => {
                format!("{node}’s health check fails; its next heartbeat will say so.")
            }
            ActionKind::Silence { node } => format!("{node} drops off the network. Nobody is told."),
            ActionKind::Recover { node } => format!("{node} is healthy and reachable again."),
            _ => format!("{}.", self.action(kind)),
        }
    }

    /// An action in a few words, for lists.
    pub fn action(self, kind: &ActionKind) -> String {
        let verb = <&str>::from(kind).replace('_', " ");
        match kind {
            ActionKind::Submit(spec) => format!("submit {}", spec.name),
            ActionKind::AddNodes(spec) => format!("add {}", units::counted(spec.count, "node")),
            ActionKind::Move { app, queue, .. } => format!("move {app} to {queue}"),
            ActionKind::Decommission { nodes, forced, .. } => {
                format!("{} {}", if *forced { "decommission" } else { "drain" }, units::some_of(nodes, 4))
            }
            ActionKind::Recommission { nodes } => format!("recommission {}", units::some_of(nodes, 4)),
            ActionKind::Reserve(spec) => format!("reserve {} in {}", spec.name, spec.queue),
            ActionKind::DeleteReservation { name } => format!("delete the reservation {name}"),
            ActionKind::RemoveNode { node } => format!("remove {node}"),
            ActionKind::ResizeNode { node, .. } => format!("resize {node}"),
            ActionKind::LabelNode { node, label: Some(label) } => format!("label {node} {label}"),
            ActionKind::LabelNode { node, label: None } => format!("take {node}’s label away"),
            ActionKind::QueryContainer { container }
            | ActionKind::StopContainer { container }
            | ActionKind::ResizeContainer { container, .. } => {
                format!("{verb} {container}")
            }
            _ => kind.app().or(kind.node()).map_or(verb.clone(), |target| format!("{verb} {target}")),
        }
    }
}
