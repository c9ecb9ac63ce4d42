//! Calls and their answers in words.

use super::{Words, containers, listed};
use crate::model::{Place, units};
use crate::rm::{AllocateRequest, AllocateResponse, Call, NodeAction, NodeHeartbeatResponse, Reply};

/// The parts that there are, joined; `None` if there are none.
fn all_of<const N: usize>(parts: [Option<String>; N]) -> Option<String> {
    Some(listed(&parts.into_iter().flatten().collect::<Vec<_>>())).filter(|text| !text.is_empty())
}

impl Words<'_> {
    pub(super) fn call(self, call: &Call) -> String {
        match call {
            Call::Advance { .. } | Call::Report => unreachable!("these calls have no record"),
            Call::Start(_) => "The administrator starts the ResourceManager.".into(),
            Call::Restart => "The ResourceManager is stopped, and a new one is started.".into(),
            Call::Preempt => "Preemption looks for containers to take back.".into(),
            Call::CheckLiveness => "The monitors look for anything that has been silent for too long.".into(),
            Call::UpdateShares => "The Fair scheduler works out every queue’s demand and fair share.".into(),
            Call::CheckQueues => "The scheduler looks for queues that were made on demand and are empty.".into(),
            Call::Schedule { .. } => {
                "The scheduling thread makes a pass over the nodes, without waiting for heartbeats.".into()
            }
            Call::Commit { .. } => "The committer works through the backlog of proposals.".into(),
            Call::CheckDecommissioning => "The watcher looks for draining nodes that have fallen silent.".into(),
            Call::FollowPlans => "The plan follower compares the queues with the plan.".into(),
            Call::RefreshNodes { exclude, graceful } => {
                let hosts = units::some_of(exclude.iter().map(|host| self.place(host.node)), 4);
                let (hosts, how) = match (exclude.is_empty(), graceful) {
                    (true, _) => ("no node", ""),
                    (false, true) => (hosts.as_str(), ", to be drained"),
                    (false, false) => (hosts.as_str(), ", to be shut down at once"),
                };
                format!("The administrator has the exclude file read again. It names {hosts}{how}.")
            }
            Call::SubmitReservation(definition) => self.reservation_call(definition),
            Call::DeleteReservation { reservation, user } => {
                format!("{user} deletes {}.", self.reservation(*reservation))
            }
            Call::RefreshQueues { .. } => "The administrator has the queues’ configuration read again.".into(),
            Call::RegisterNode { node, size, resync, .. } => {
                let again = if *resync { " again, and reports its containers" } else { "" };
                format!("{} ({}) registers{again}.", self.place(*node), self.size(*size))
            }
            Call::Heartbeat { node, launched, finished, healthy, resized } => {
                let news = all_of([
                    (!healthy).then(|| "it is unhealthy".into()),
                    containers(launched.iter().copied()).map(|them| format!("{them} started")),
                    containers(resized.iter().copied()).map(|them| format!("{them} grew")),
                    containers(finished.iter().map(|done| done.id)).map(|them| format!("{them} ended")),
                ]);
                format!("{} heartbeats: {}.", self.place(*node), news.as_deref().unwrap_or("nothing has changed"))
            }
            Call::UnregisterNode { node } => format!("{} signs off.", self.place(*node)),
            Call::ResizeNode { node, size } => {
                format!("The administrator resizes {} to {}.", self.place(*node), self.size(*size))
            }
            Call::AddLabel { label, exclusive } => {
                let kind = match exclusive {
                    true => "only requests for it may use its nodes",
                    false => "requests without a label may borrow what is idle on its nodes",
                };
                format!("The administrator adds the label {label}: {kind}.")
            }
            Call::LabelNode { node, label: Some(label) } => {
                format!("The administrator gives {} the label {label}.", self.place(*node))
            }
            Call::LabelNode { node, label: None } => {
                format!("The administrator takes {}’s label away.", self.place(*node))
            }
            Call::Submit(app) => format!("{} submits {} to {}.", app.user, app.name, app.queue),
            Call::Kill { app, user } => format!("{user} asks to kill {}.", self.app(*app)),
            Call::Move { app, user, queue, legacy, .. } => {
                let route = if *legacy { ", the way that Hadoop 2.6 did it" } else { "" };
                format!("{user} asks to move {} to {queue}{route}.", self.app(*app))
            }
            Call::SetPriority { app, user, priority } => {
                format!("{user} asks for priority {priority} for {}.", self.app(*app))
            }
            Call::AmLaunched { attempt, failed } => {
                let outcome = if *failed { "could not reach the node to start" } else { "has had the node start" };
                format!("The launcher {outcome} {}.", self.master(*attempt))
            }
            Call::RegisterAm(call) => format!("{} registers.", self.master(call.attempt)),
            Call::Allocate(call) => self.allocate_call(call),
            Call::FinishAm { attempt, status } => format!("{} unregisters as {status}.", self.master(*attempt)),
        }
    }

    fn allocate_call(self, call: &AllocateRequest) -> String {
        let many = |count: i32, size| format!("{} of {}", units::counted(count, "container"), self.size(size));
        let totals = call
            .ask
            .iter()
            .filter(|ask| ask.place() == Place::ANY && ask.count > 0)
            .map(|ask| many(ask.count, ask.size));
        let constrained = call.schedule.iter().map(|request| {
            format!(
                "{}{}",
                many(request.count, request.size),
                request.constraint.as_ref().map(|rule| format!(" under `{rule}`")).unwrap_or_default()
            )
        });
        let wanted: Vec<_> = totals.chain(constrained).collect();
        let places = |verb: &str, places: &[Place]| {
            (!places.is_empty()).then(|| {
                format!("{verb} {}", listed(&places.iter().map(|&place| self.place(place).into()).collect::<Vec<_>>()))
            })
        };
        let wishes = all_of([
            if wanted.is_empty() {
                (!call.ask.is_empty()).then(|| "wants no more of what it asked for".into())
            } else {
                Some(format!("wants {}", listed(&wanted)))
            },
            containers(call.release.iter().copied()).map(|them| format!("gives back {them}")),
            containers(call.update.iter().map(|update| update.id)).map(|them| format!("asks to resize {them}")),
            places("blacklists", &call.blacklist),
            places("takes off its blacklist", &call.unblacklist),
        ]);
        let wishes = wishes.as_deref().unwrap_or("has nothing new to ask");
        format!("{} calls allocate: it {wishes}.", self.master(call.attempt))
    }

    pub(super) fn reply(self, reply: &Reply) -> String {
        match reply {
            Reply::None
            | Reply::Report
            | Reply::Backlog(_)
            | Reply::Killed { .. }
            | Reply::NodeRegistered(NodeAction::Normal) => {
                unreachable!("these replies have no record")
            }
            Reply::NodeRegistered(_) => {
                "The node is told to shut down: it is excluded, or smaller than the smallest container.".into()
            }
            Reply::Heartbeat(reply) => {
                format!("The node is told {}.", self.orders(reply).as_deref().unwrap_or("to carry on"))
            }
            Reply::Priority(priority) => format!("The application’s priority is now {priority}."),
            Reply::AmRegistered(reply) => format!(
                "The master learns that it is in {}, where a container may be up to {}.",
                reply.queue,
                self.size(reply.max)
            ),
            Reply::Allocated(reply) => {
                let (news, headroom) = (self.news(reply), self.amount(reply.headroom.unwrap_or_default()));
                format!("The reply brings {}; headroom is {headroom}.", news.as_deref().unwrap_or("nothing new"))
            }
            Reply::Unregistered(true) => "The master may exit: its outcome is safe.".into(),
            Reply::Unregistered(false) => "Not yet: the master must ask again once its outcome has been stored.".into(),
        }
    }

    fn orders(self, reply: &NodeHeartbeatResponse) -> Option<String> {
        let apps: Vec<_> = reply.finished_apps.iter().map(|&app| self.app(app)).collect();
        all_of([
            (reply.action == NodeAction::Resync)
                .then(|| "to register again, since the ResourceManager does not know it".into()),
            (reply.action == NodeAction::Shutdown).then(|| "to shut down, since the exclude file names it".into()),
            containers(reply.kill.iter().copied()).map(|them| format!("to stop {them}")),
            (!reply.resize.is_empty())
                .then(|| format!("to resize {}", units::counted(reply.resize.len(), "container"))),
            (!apps.is_empty()).then(|| format!("to clear up after {}", listed(&apps))),
        ])
    }

    fn news(self, reply: &AllocateResponse) -> Option<String> {
        let some = |count: usize, noun: &str| (count > 0).then(|| units::counted(count, noun));
        all_of([
            containers(reply.allocated.iter().map(|grant| grant.id)),
            containers(reply.completed.iter().map(|done| done.id)).map(|them| format!("the end of {them}")),
            containers(reply.preempt.iter().copied()).map(|them| format!("a warning that {them} may be preempted")),
            some(reply.updated.len(), "resized container"),
            some(reply.update_errors.len(), "refused update"),
            some(reply.rejected.len(), "rejected request"),
            some(reply.previous.len(), "inherited container"),
            some(reply.updated_nodes.len(), "changed node"),
        ])
    }
}
