//! People's deeds in words.

use super::{Line, Part, Weight, Words};
use crate::model::units;
use crate::scenario::Deed;

impl Words<'_> {
    pub(super) fn deed(self, deed: &Deed) -> Line {
        let (to, text) = match deed {
            Deed::Crash { app } => (Part::Master, format!("{app}’s master crashes.")),
            Deed::Hang { app } => {
                (Part::Master, format!("{app}’s master hangs: its process runs on, but makes no more calls."))
            }
            Deed::FailLaunch { app } => (Part::Launcher, format!("The next launch of {app}’s master will fail.")),
            Deed::Finish { app, .. } => (Part::Master, format!("{app}’s master is told to finish.")),
            Deed::QueryContainer { container } => {
                (Part::Master, format!("The master queues a query about container {container}."))
            }
            Deed::StopContainer { container } => {
                (Part::Master, format!("The master queues a stop for container {container}."))
            }
            Deed::ResizeContainer { container, memory, .. } => (
                Part::Master,
                format!("The master will ask for container {container} to have {}.", units::memory(memory.0)),
            ),
            Deed::Unhealthy { node } => {
                (Part::Node, format!("{node}’s health check fails; its next heartbeat will say so."))
            }
            Deed::Silence { node } => (Part::Node, format!("{node} drops off the network. Nobody is told.")),
            Deed::Recover { node } => (Part::Node, format!("{node} is healthy and reachable again.")),
            _ => (Part::Users, format!("{}.", self.action(deed))),
        };
        Line::new(to, <&str>::from(deed), text).weighing(Weight::Key)
    }

    /// An action in a few words, for lists.
    pub fn action(self, deed: &Deed) -> String {
        let verb = <&str>::from(deed).replace('_', " ");
        match deed {
            Deed::Submit(spec) => format!("submit {}", spec.name),
            Deed::AddNodes(spec) => format!("add {}", units::counted(spec.count, "node")),
            Deed::Move { app, queue, .. } => format!("move {app} to {queue}"),
            Deed::RemoveNode { node } => format!("remove {node}"),
            Deed::ResizeNode { node, .. } => format!("resize {node}"),
            Deed::LabelNode { node, label: Some(label) } => format!("label {node} {label}"),
            Deed::LabelNode { node, label: None } => format!("take {node}’s label away"),
            Deed::QueryContainer { container }
            | Deed::StopContainer { container }
            | Deed::ResizeContainer { container, .. } => {
                format!("{verb} {container}")
            }
            _ => deed.app().or(deed.node()).map_or(verb.clone(), |target| format!("{verb} {target}")),
        }
    }
}
