//! Calls and answers as JSON, in the oracle's protocol. This module stands in for Hadoop's RPC.

use std::convert::identity;

use serde_json::{Map, Value, json};

use super::{AllocateResponse, Call, NodeAction, Reply, ResourceManager, YarnException};
use crate::kernel::JournalEntry;
use crate::model::{
    ContainerId, Decision, Event, EventQueue, Names, NodeId, Note, Place, Refusal, RejectedSchedulingRequest,
    ReservedInterval, Resource, Subject, UpdateContainerError, UpdatedContainer,
};
use crate::scheduler::{QueueDetail, QueueView};

pub fn read_call(line: &str, names: &mut Names) -> serde_json::Result<Call> {
    let call: Call<String, String, String> = serde_json::from_str(line)?;
    Ok(call.map_places(|name| names.intern_place(&name), Place::as_node, Place::as_rack))
}

pub fn write_call(call: &Call, names: &Names) -> String {
    let named = call.clone().map_places(|place| names.place(place).clone(), identity, identity);
    serde_json::to_string(&named).expect("a call has only text for keys")
}

/// All that has come of a call.
pub struct Exchange {
    pub answer: Value,
    pub refusal: Option<Refusal>,
    pub notes: Vec<Note>,
}

/// Makes a call, dispatches all that follows from it, and tells what happened. Unless the call `is_watched`, the
/// schedulers take their shortcuts, and the answer has no events or transitions.
pub fn exchange(rm: &mut ResourceManager, call: &Call, is_watched: bool) -> Exchange {
    rm.kernel.watch(is_watched);
    rm.kernel.journal.read_into(&mut Vec::new());
    let outcome = rm.call(call);
    rm.drain_events();
    let outcome = rm.late_exception.take().map_or(outcome, Err);
    let orders = std::mem::take(&mut rm.launcher_events);
    let notes = rm.kernel.take_notes();
    let writer = Writer(rm);
    let mut answer = match &outcome {
        Ok(reply) => json!({ "reply": writer.reply(reply) }),
        Err(YarnException { class, why }) => json!({ "error": class, "message": why.text }),
    };
    for note in notes.iter() {
        writer.add_note(note, &mut answer);
    }
    if !is_watched {
        for entry in rm.kernel.journal.unread() {
            if let JournalEntry::Placed { container, node, size, .. } = *entry {
                writer.add_placed(container, node, size, &mut answer);
            }
        }
        for (attempt, order) in orders {
            push(&mut answer["launcher"][Event::Launcher(attempt, order).name()], attempt.to_string());
        }
    }
    prune(&mut answer);
    Exchange { answer, refusal: outcome.err().map(|exception| exception.why), notes }
}

/// Leaves out the members that are null or empty.
fn prune(value: &mut Value) {
    if let Value::Object(members) = value {
        members.retain(|_, member| {
            prune(member);
            !(member.is_null()
                || member.as_array().is_some_and(Vec::is_empty)
                || member.as_object().is_some_and(Map::is_empty))
        });
    }
}

fn push(list: &mut Value, item: String) {
    match list {
        Value::Array(items) => items.push(item.into()),
        _ => *list = json!([item]),
    }
}

struct Writer<'a>(&'a ResourceManager);

impl Writer<'_> {
    fn size(&self, size: Resource) -> Value {
        size.0[..self.0.settings.resources.names.len()].into()
    }

    fn host(&self, node: NodeId) -> &str {
        self.0.kernel.names.place(node)
    }

    fn hosts(&self, nodes: &[NodeId]) -> Value {
        nodes.iter().map(|&node| self.host(node)).collect()
    }

    fn add_note(&self, note: &Note, answer: &mut Value) {
        match *note {
            Note::Dispatched(EventQueue::Main | EventQueue::Store, ref event) => {
                push(&mut answer["events"], format!("{}.{}", <&str>::from(event.event_type()), event.name()));
                if let Event::Launcher(attempt, _) = event {
                    push(&mut answer["launcher"][event.name()], attempt.to_string());
                }
            }
            Note::Transition { subject, from, on, to, .. } if from != to => {
                let name = match subject {
                    Subject::App(id) => format!("app {id}"),
                    Subject::Attempt(id) => format!("attempt {id}"),
                    Subject::Container(id) => format!("container {id}"),
                    Subject::Node(id) => format!("node {}", self.host(id)),
                };
                push(&mut answer["transitions"][name], format!("{from} {on} {to}"));
            }
            Note::Invalid { state, on, .. } => push(&mut answer["invalid"], format!("{state} {on}")),
            Note::Decision(
                Decision::Allocated { container, node, size, .. } | Decision::Reserved { container, node, size },
            ) => self.add_placed(container, node, size, answer),
            _ => {}
        }
    }

    fn add_placed(&self, container: ContainerId, node: NodeId, size: Resource, answer: &mut Value) {
        answer["placed"][container.to_string()] = json!({ "node": self.host(node), "size": self.size(size) });
    }

    fn reply(&self, reply: &Reply) -> Value {
        match reply {
            Reply::None => Value::Null,
            Reply::Report => self.report(),
            Reply::NodeRegistered(action) => json!({ "action": <&str>::from(action) }),
            Reply::Heartbeat(reply) => json!({
                "action": (reply.action != NodeAction::Normal).then(|| <&str>::from(reply.action)),
                "kill": reply.kill,
                "finished_apps": reply.finished_apps,
                "resize": Value::from_iter(reply.resize.iter().map(|&(id, size)| json!({ "id": id, "size": self.size(size) }))),
            }),
            Reply::Killed { done } => json!({ "done": done }),
            Reply::Backlog(backlog) => json!({ "backlog": backlog }),
            Reply::Priority(priority) => json!({ "priority": priority }),
            Reply::AmRegistered(registration) => json!({
                "max": self.size(registration.max),
                "queue": registration.queue,
                "previous": registration.previous.iter().map(|grant| grant.id).collect::<Vec<_>>(),
                "nm_tokens": self.hosts(&registration.nm_tokens),
            }),
            Reply::Allocated(reply) => self.allocate_reply(reply),
            Reply::Unregistered(unregistered) => json!({ "unregistered": unregistered }),
        }
    }

    fn allocate_reply(&self, reply: &AllocateResponse) -> Value {
        let allocated = reply.allocated.iter();
        let updated = |&UpdatedContainer { container, kind, version }: &UpdatedContainer| json!({ "id": container.id, "type": kind, "size": self.size(container.size), "version": version });
        let update_error =
            |(id, error): &(ContainerId, UpdateContainerError)| json!({ "id": id, "reason": <&str>::from(error) });
        let rejected =
            |it: &RejectedSchedulingRequest| json!({ "request": it.key.request, "reason": <&str>::from(it.reason) });
        let updated_nodes = reply.updated_nodes.iter();
        json!({
            "allocated": allocated
                .map(|grant| json!({ "id": grant.id, "priority": grant.key.priority, "request": grant.key.request }))
                .collect::<Value>(),
            "completed": reply.completed,
            "updated": Value::from_iter(reply.updated.iter().map(updated)),
            "update_errors": Value::from_iter(reply.update_errors.iter().map(update_error)),
            "rejected": Value::from_iter(reply.rejected.iter().map(rejected)),
            "previous": reply.previous.iter().map(|grant| grant.id).collect::<Vec<_>>(),
            "preempt": reply.preempt,
            "updated_nodes": updated_nodes
                .map(|&(node, state)| json!({ "node": self.host(node), "state": state }))
                .collect::<Value>(),
            "nm_tokens": self.hosts(&reply.nm_tokens),
            "headroom": reply.headroom.map(|headroom| self.size(headroom)),
            "nodes": reply.nodes,
        })
    }

    /// The figures that Hadoop's own pages show.
    fn report(&self) -> Value {
        let cluster = &self.0.scheduler.cluster;
        let queues = self.0.scheduler.policy().queues(cluster);
        let queues = queues.iter().map(|queue| (&*queue.path, self.queue(queue)));
        let nodes = cluster
            .nodes
            .values()
            .map(|node| (self.host(node.id), json!({ "free": self.size(node.free()), "reserved": node.reserved })));
        let apps = self.0.apps.values().map(|app| {
            let queue = (!app.state.end_is_stored()).then(|| self.0.reported_queue(app));
            (app.id.to_string(), json!({ "state": app.state, "status": app.final_status(), "queue": queue }))
        });
        let reservations = self.0.reservation_system.plans.values().flat_map(|plan| &plan.reservations);
        let interval = |it: ReservedInterval| json!({ "from": it.from, "to": it.to, "size": self.size(it.size) });
        let plans =
            reservations.map(|(id, it)| (id.0.to_string(), Value::from_iter(it.resources.intervals().map(interval))));
        json!({
            "queues": Value::from_iter(queues),
            "nodes": Value::from_iter(nodes),
            "apps": Value::from_iter(apps),
            "plans": Value::from_iter(plans),
        })
    }

    fn queue(&self, queue: &QueueView) -> Value {
        let mut figures = json!({
            "state": queue.state,
            "guaranteed": self.size(queue.guaranteed),
            "max": self.size(queue.max),
            "used": self.size(queue.used),
            "pending": self.size(queue.pending),
            "reserved": self.size(queue.reserved),
        });
        match queue.detail {
            QueueDetail::Fifo => return Value::Null,
            QueueDetail::Fair { fair_share, demand, runnable_apps, am_used, .. } => {
                return json!({
                    "used": self.size(queue.used),
                    "demand": self.size(demand),
                    "fair_share": self.size(fair_share),
                    "steady_share": self.size(queue.guaranteed),
                    "runnable_apps": runnable_apps,
                    "am_used": am_used.map(|used| self.size(used)),
                });
            }
            QueueDetail::CapacityParent => {}
            QueueDetail::CapacityLeaf { am_used, am_limit, active_apps, pending_apps, max_apps, max_apps_per_user } => {
                figures["am_used"] = self.size(am_used);
                figures["am_limit"] = self.size(am_limit);
                figures["active_apps"] = active_apps.into();
                figures["pending_apps"] = pending_apps.into();
                figures["max_apps"] = max_apps.into();
                figures["max_apps_per_user"] = max_apps_per_user.into();
            }
        }
        figures
    }
}
