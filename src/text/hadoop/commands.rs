//! The `yarn` commands that do on a real cluster what an action does here.

use shlex::try_quote;

use super::HadoopWords;
use super::values::{Id, NODE_PORT};
use crate::model::AppId;
use crate::rm::Call;
use crate::scenario::ActionKind;
use crate::trace::{Fact, Record};

enum YarnCommand<'a> {
    Kill(AppId),
    Move(AppId, &'a str),
    UpdatePriority(AppId, i32),
    RefreshQueues,
    /// Once the exclude file has been edited.
    RefreshNodes {
        is_graceful: bool,
    },
    UpdateNodeResource {
        host: &'a str,
        memory: i64,
        vcores: i64,
    },
    ReplaceLabel {
        host: &'a str,
        label: Option<&'a str>,
    },
    AddLabel {
        label: &'a str,
        is_exclusive: bool,
    },
    /// On the node itself.
    NodeManager {
        starts: bool,
    },
    Restart,
}

impl YarnCommand<'_> {
    /// A line for a POSIX shell; `None` if some text cannot be quoted. Without Kerberos, a variable names the `user`.
    fn line(&self, user: Option<&str>) -> Option<String> {
        let arguments = match *self {
            Self::Kill(app) => format!("application -kill {}", Id(app)),
            Self::Move(app, queue) => format!("application -movetoqueue {} -queue {}", Id(app), try_quote(queue).ok()?),
            Self::UpdatePriority(app, priority) => format!("application -appId {} -updatePriority {priority}", Id(app)),
            Self::RefreshQueues => "rmadmin -refreshQueues".into(),
            Self::RefreshNodes { is_graceful: true } => "rmadmin -refreshNodes -g -server".into(),
            Self::RefreshNodes { is_graceful: false } => "rmadmin -refreshNodes".into(),
            Self::UpdateNodeResource { host, memory, vcores } => {
                format!("rmadmin -updateNodeResource {}:{NODE_PORT} {memory} {vcores}", try_quote(host).ok()?)
            }
            Self::ReplaceLabel { host, label } => {
                let mapping = format!("{host}:{NODE_PORT}={}", label.unwrap_or_default());
                format!("rmadmin -replaceLabelsOnNode {}", try_quote(&mapping).ok()?)
            }
            Self::AddLabel { label, is_exclusive } => {
                format!(
                    "rmadmin -addToClusterNodeLabels {}",
                    try_quote(&format!("{label}(exclusive={is_exclusive})")).ok()?
                )
            }
            Self::NodeManager { starts } => format!("--daemon {} nodemanager", if starts { "start" } else { "stop" }),
            Self::Restart => "--daemon stop resourcemanager && yarn --daemon start resourcemanager".into(),
        };
        Some(match user {
            Some(user) => format!("HADOOP_USER_NAME={} yarn {arguments}", try_quote(user).ok()?),
            None => format!("yarn {arguments}"),
        })
    }
}

/// `None` for what no command does, such as a crash. `app_named` gives the id of an application that has one.
pub fn command_of_action(action: &ActionKind, app_named: impl Fn(&str) -> Option<AppId>) -> Option<String> {
    let (command, user) = match action {
        ActionKind::Kill { app, user } => (YarnCommand::Kill(app_named(app)?), user.as_deref()),
        ActionKind::Move { app, queue, user, .. } => (YarnCommand::Move(app_named(app)?, queue), user.as_deref()),
        ActionKind::SetPriority { app, priority, user } => {
            (YarnCommand::UpdatePriority(app_named(app)?, *priority), user.as_deref())
        }
        ActionKind::RefreshQueues { .. } => (YarnCommand::RefreshQueues, None),
        ActionKind::ResizeNode { node, memory, vcores } => {
            (YarnCommand::UpdateNodeResource { host: node, memory: memory.0, vcores: (*vcores).into() }, None)
        }
        ActionKind::LabelNode { node, label } => {
            (YarnCommand::ReplaceLabel { host: node, label: label.as_deref() }, None)
        }
        ActionKind::AddNodes(_) => (YarnCommand::NodeManager { starts: true }, None),
        ActionKind::RemoveNode { .. } => (YarnCommand::NodeManager { starts: false }, None),
        ActionKind::Decommission { forced, .. } => (YarnCommand::RefreshNodes { is_graceful: !forced }, None),
        ActionKind::Recommission { .. } => (YarnCommand::RefreshNodes { is_graceful: true }, None),
        ActionKind::Restart {} => (YarnCommand::Restart, None),
        _ => return None,
    };
    command.line(user)
}

impl HadoopWords<'_> {
    /// The command that makes this step's call, if a person makes it by a command.
    pub fn command(self, record: &Record) -> Option<String> {
        let Fact::Call(call) = &record.fact else { return None };
        let (command, user) = match *call {
            Call::Kill { app, ref user } => (YarnCommand::Kill(app), Some(user)),
            Call::Move { app, ref queue, ref user, .. } => (YarnCommand::Move(app, queue), Some(user)),
            Call::SetPriority { app, priority, ref user } => (YarnCommand::UpdatePriority(app, priority), Some(user)),
            Call::RefreshQueues { .. } => (YarnCommand::RefreshQueues, None),
            Call::RefreshNodes { graceful, .. } => (YarnCommand::RefreshNodes { is_graceful: graceful }, None),
            Call::ResizeNode { node, size } => (
                YarnCommand::UpdateNodeResource {
                    host: self.0.place(node),
                    memory: size.memory(),
                    vcores: size.vcores(),
                },
                None,
            ),
            Call::LabelNode { node, ref label } => {
                (YarnCommand::ReplaceLabel { host: self.0.place(node), label: label.as_deref() }, None)
            }
            Call::AddLabel { ref label, exclusive } => (YarnCommand::AddLabel { label, is_exclusive: exclusive }, None),
            Call::RegisterNode { resync: false, .. } => (YarnCommand::NodeManager { starts: true }, None),
            Call::UnregisterNode { .. } => (YarnCommand::NodeManager { starts: false }, None),
            Call::Restart => (YarnCommand::Restart, None),
            _ => return None,
        };
        command.line(user.map(String::as_str))
    }
}
