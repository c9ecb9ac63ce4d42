//! Calls and their answers in words.

use super::{Line, Part, Weight, Words, containers, listed};
use crate::model::{Place, units};
use crate::rm::{AllocateRequest, AllocateResponse, Call, NodeAction, NodeHeartbeatResponse, Reply, YarnException};
use crate::sim::Actor;

fn part_of(actor: Actor) -> Part {
    match actor {
        Actor::Administrator | Actor::Client(_) => Part::Users,
        Actor::Node(_) => Part::Node,
        Actor::Am(_) => Part::Master,
        Actor::Launcher => Part::Launcher,
        Actor::Timer => Part::Clock,
    }
}

fn involving(line: Line, actor: Actor) -> Line {
    match actor {
        Actor::Client(app) => line.of_app(app),
        Actor::Am(attempt) => line.of_app(attempt.app),
        Actor::Node(node) => line.on_node(node),
        _ => line,
    }
}

/// The parts that there are, joined; `None` if there are none.
fn all_of<const N: usize>(parts: [Option<String>; N]) -> Option<String> {
    Some(listed(&parts.into_iter().flatten().collect::<Vec<_>>())).filter(|text| !text.is_empty())
}

impl Words<'_> {
    /// `None` for the passing of time, which is no step of the story.
    pub(super) fn call(self, actor: Actor, call: &Call) -> Option<Line> {
        use Part::*;
        let key = |to, label: &str, text: String| Line::new(to, label, text).weighing(Weight::Key);
        let routine = |to, label: &str, text: &str| Line::new(to, label, text).weighing(Weight::Routine);
        let line = match call {
            Call::Advance { .. } | Call::Report => return None,
            Call::Preempt => routine(Scheduler, "preempt", "Preemption looks for containers to take back."),
            Call::Start(_) => Line::new(ResourceManager, "start", "The administrator starts the ResourceManager."),
            Call::Restart => {
                key(ResourceManager, "restart", "The ResourceManager is stopped, and a new one is started.".into())
            }
            Call::CheckLiveness => {
                routine(Monitors, "check liveness", "The monitors look for anything that has been silent for too long.")
            }
            Call::UpdateShares => {
                routine(Scheduler, "update shares", "The Fair scheduler works out every queue’s demand and fair share.")
            }
            Call::CheckQueues => {
                routine(Scheduler, "check queues", "The Fair scheduler removes dynamic queues that are empty.")
            }
            Call::RefreshQueues { .. } => {
                key(AdminService, "refreshQueues", "The administrator has the queues’ configuration read again.".into())
            }
            Call::RegisterNode { node, size, resync, .. } => {
                let again = if *resync { " again, and reports its containers" } else { "" };
                Line::new(
                    Tracker,
                    "registerNodeManager",
                    format!("{} ({}) registers{again}.", self.place(*node), self.size(*size)),
                )
            }
            Call::Heartbeat { node, launched, finished, healthy, resized } => {
                let news = all_of([
                    (!healthy).then(|| "it is unhealthy".into()),
                    containers(launched.iter().copied()).map(|them| format!("{them} started")),
                    containers(resized.iter().copied()).map(|them| format!("{them} grew")),
                    containers(finished.iter().map(|done| done.id)).map(|them| format!("{them} ended")),
                ]);
                let text =
                    format!("{} heartbeats: {}.", self.place(*node), news.as_deref().unwrap_or("nothing has changed"));
                Line::new(Tracker, "nodeHeartbeat", text)
                    .routine_if(launched.is_empty() && finished.is_empty() && resized.is_empty())
            }
            Call::UnregisterNode { node } => {
                Line::new(Tracker, "unRegisterNodeManager", format!("{} signs off.", self.place(*node)))
            }
            Call::ResizeNode { node, size } => key(
                AdminService,
                "updateNodeResource",
                format!("The administrator resizes {} to {}.", self.place(*node), self.size(*size)),
            )
            .on_node(*node),
            Call::AddLabel { label, exclusive } => {
                let kind = match exclusive {
                    true => "only requests for it may use its nodes",
                    false => "requests without a label may borrow what is idle on its nodes",
                };
                Line::new(
                    AdminService,
                    "addToClusterNodeLabels",
                    format!("The administrator adds the label {label}: {kind}."),
                )
            }
            Call::LabelNode { node, label } => {
                let text = match label {
                    Some(label) => format!("The administrator gives {} the label {label}.", self.place(*node)),
                    None => format!("The administrator takes {}’s label away.", self.place(*node)),
                };
                key(AdminService, "replaceLabelsOnNode", text).on_node(*node)
            }
            Call::Submit(app) => {
                key(ClientService, "submitApplication", format!("{} submits {} to {}.", app.user, app.name, app.queue))
            }
            Call::Kill { app, user } => {
                key(ClientService, "forceKillApplication", format!("{user} asks to kill {}.", self.app(*app)))
            }
            Call::Move { app, user, queue, legacy, .. } => {
                let route = if *legacy { ", the way that Hadoop 2.6 did it" } else { "" };
                key(
                    ClientService,
                    "moveApplication",
                    format!("{user} asks to move {} to {queue}{route}.", self.app(*app)),
                )
            }
            Call::SetPriority { app, user, priority } => key(
                ClientService,
                "updatePriority",
                format!("{user} asks for priority {priority} for {}.", self.app(*app)),
            ),
            Call::AmLaunched { attempt, failed } => {
                let (weight, outcome) = if *failed {
                    (Weight::Trouble, "could not reach the node to start")
                } else {
                    (Weight::Key, "has had the node start")
                };
                Line::new(Node, "startContainers", format!("The launcher {outcome} {}.", self.master(*attempt)))
                    .of_app(attempt.app)
                    .weighing(weight)
            }
            Call::RegisterAm(call) => {
                Line::new(MasterService, "register", format!("{} registers.", self.master(call.attempt)))
            }
            Call::Allocate(call) => self.allocate_call(call),
            Call::FinishAm { attempt, status } => {
                Line::new(MasterService, "finish", format!("{} unregisters as {status}.", self.master(*attempt)))
            }
        };
        Some(involving(line.sent_by(part_of(actor)), actor))
    }

    fn allocate_call(self, call: &AllocateRequest) -> Line {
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
        let text = format!(
            "{} calls allocate: it {}.",
            self.master(call.attempt),
            wishes.as_deref().unwrap_or("has nothing new to ask")
        );
        Line::new(Part::MasterService, "allocate", text).routine_if(wishes.is_none())
    }

    /// `None` for an answer that says no more than "done".
    pub(super) fn answer(
        self,
        actor: Actor,
        answer: &Result<Reply, YarnException>,
        service: Option<Part>,
    ) -> Option<Line> {
        let reply = |text: String| Line::new(part_of(actor), "reply", text);
        let line = match answer {
            Err(refusal) => {
                Line::new(part_of(actor), refusal.class, format!("Refused: {}.", refusal.why)).weighing(Weight::Trouble)
            }
            Ok(Reply::None | Reply::Report | Reply::Killed { .. } | Reply::NodeRegistered(NodeAction::Normal)) => {
                return None;
            }
            Ok(Reply::NodeRegistered(_)) => {
                reply("The node is told to shut down: it is smaller than the smallest container.".into())
                    .weighing(Weight::Trouble)
            }
            Ok(Reply::Heartbeat(answer)) => {
                let orders = self.orders(answer);
                reply(format!("The node is told {}.", orders.as_deref().unwrap_or("to carry on")))
                    .routine_if(orders.is_none())
            }
            Ok(Reply::Priority(priority)) => reply(format!("The application’s priority is now {priority}.")),
            Ok(Reply::AmRegistered(answer)) => reply(format!(
                "The master learns that it is in {}, where a container may be up to {}.",
                answer.queue,
                self.size(answer.max)
            )),
            Ok(Reply::Allocated(answer)) => {
                let (news, headroom) = (self.news(answer), self.amount(answer.headroom.unwrap_or_default()));
                reply(format!("The reply brings {}; headroom is {headroom}.", news.as_deref().unwrap_or("nothing new")))
                    .routine_if(news.is_none())
            }
            Ok(Reply::Unregistered(true)) => reply("The master may exit: its outcome is safe.".into()),
            Ok(Reply::Unregistered(false)) => {
                reply("Not yet: the master must ask again once its outcome has been stored.".into())
            }
        };
        Some(involving(Line { from: service, ..line }, actor))
    }

    fn orders(self, reply: &NodeHeartbeatResponse) -> Option<String> {
        let apps: Vec<_> = reply.finished_apps.iter().map(|&app| self.app(app)).collect();
        all_of([
            (reply.action == NodeAction::Resync)
                .then(|| "to register again, since the ResourceManager does not know it".into()),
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
