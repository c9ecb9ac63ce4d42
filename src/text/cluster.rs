//! What happens in the cluster, for a reader who knows nothing of the ResourceManager's insides.

use super::{Words, listed};
use crate::model::{AppId, ContainerId, Order, OrderRule, Place, Schedulable, Standing, Subject, units};
use crate::rm::{AllocateRequest, Call, Reply};
use crate::sim::AmNote;
use crate::trace::{Fact, Record};

/// Three sentences for a first visit.
pub const WHAT_YARN_IS: &str = "YARN lets many people run their applications on one cluster of machines, called nodes. \
    Each application has a master, which asks for containers: pieces of a node’s memory and processors, in which its \
    tasks run. Whenever a node reports in with a heartbeat, the ResourceManager decides whose turn it is to get that \
    node’s free room.";

impl Words<'_> {
    /// A step that is seen in the cluster, or the call with which an uneventful step began.
    pub fn plainly(self, record: &Record) -> String {
        match &record.fact {
            Fact::Call(Call::Submit(app)) => format!(
                "{} submits {} to the queue {}. First it needs one container, for its master.",
                app.user, app.name, app.queue
            ),
            Fact::Call(Call::AmLaunched { attempt, failed: false }) => {
                format!("The ResourceManager has the node start {}, which will run the job.", self.master(*attempt))
            }
            Fact::Call(Call::Allocate(call)) => self.wishes(call, &record.fact),
            Fact::Call(Call::Heartbeat { node, finished, .. }) if finished.is_empty() => {
                format!("{} sends its heartbeat, as it does all the time.", self.place(*node))
            }
            Fact::Call(Call::Heartbeat { node, finished, .. }) => format!(
                "{}’s heartbeat reports the end of {}, so that room is free again.",
                self.place(*node),
                self.whose_containers(finished.iter().map(|status| status.id))
            ),
            Fact::Reply(Reply::Allocated(reply)) => format!(
                "The master calls allocate again, and the reply brings {}.",
                self.whose_containers(reply.allocated.iter().map(|container| container.id))
            ),
            &Fact::Allocated { container, node, size, is_am, .. } => format!(
                "{} has room, so {} gets a container of {} there, for {}.",
                self.place(node),
                self.app(container.app()),
                self.amount(size),
                if is_am { "its master" } else { "a task" }
            ),
            &Fact::Master { attempt, note: AmNote::NmClient { node, .. }, .. } => {
                format!("{} has {} start a task in its new container.", self.master(attempt), self.place(node))
            }
            Fact::Transition { arc, .. } if matches!((arc.subject, arc.to), (Subject::App(_), "FINISHED")) => {
                format!("{} has finished, and its master’s container is free again.", self.subject(arc.subject))
            }
            fact => self.fact(fact),
        }
    }

    fn wishes(self, call: &AllocateRequest, fact: &Fact) -> String {
        let master = self.master(call.attempt);
        let totals = call.ask.iter().filter(|ask| ask.place() == Place::ANY && ask.count > 0);
        let wanted: Vec<_> = totals
            .map(|ask| format!("{} of {}", units::counted(ask.count, "container"), self.amount(ask.size)))
            .collect();
        if !wanted.is_empty() {
            format!("{master} calls allocate: it wants {}. They will come as nodes send heartbeats.", listed(&wanted))
        } else if call.schedule.is_empty() && call.release.is_empty() {
            format!("{master} calls allocate, as it does all the time. It asks for nothing new.")
        } else {
            self.fact(fact)
        }
    }

    fn whose_containers(self, containers: impl Iterator<Item = ContainerId>) -> String {
        let mut apps: Vec<AppId> = containers.map(|container| container.app()).collect();
        apps.sort();
        let of_app = |own: &[AppId]| format!("{} of {}’s", units::counted(own.len(), "container"), self.app(own[0]));
        listed(&apps.chunk_by(|one, next| one == next).map(of_app).collect::<Vec<_>>())
    }

    /// Why the first of an order's candidates has come before the second.
    pub fn precedence(self, order: &Order) -> Option<String> {
        let [first, second, ..] = &order.candidates[..] else { return None };
        let [one, other] = [first, second].map(|candidate| self.schedulable(&candidate.who));
        let kind = if matches!(first.who, Schedulable::Queue(_)) { "The queue " } else { "" };
        let why = match (order.rule, first.standing, second.standing) {
            (
                OrderRule::Utilization,
                Standing::Capacity { used_capacity: own, .. },
                Standing::Capacity { used_capacity: theirs, .. },
            ) if own < theirs => {
                format!("it used less of its guarantee, {} against {}", units::percent(own), units::percent(theirs))
            }
            (rule, ..) => format!("the order is {}", rule.text()),
        };
        Some(format!("{kind}{one} came before {other}: {why}."))
    }
}
