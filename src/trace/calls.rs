//! The records of people's actions, of calls, and of the answers to calls.

use super::{Fact, Part, Record, Weight};
use crate::rm::{Call, NodeAction, NodeHeartbeatResponse, Reply, YarnException};
use crate::scenario::ActionKind;
use crate::sim::Actor;

/// An action that involves no call of its own.
pub(super) fn action(action: &ActionKind) -> Record {
    let to = match action {
        ActionKind::Crash { .. }
        | ActionKind::Hang { .. }
        | ActionKind::Finish { .. }
        | ActionKind::QueryContainer { .. }
        | ActionKind::StopContainer { .. }
        | ActionKind::ResizeContainer { .. } => Part::Master,
        ActionKind::FailLaunch { .. } => Part::Launcher,
        ActionKind::Unhealthy { .. } | ActionKind::Silence { .. } | ActionKind::Recover { .. } => Part::Node,
        _ => Part::Users,
    };
    Record::new(to, Fact::Action(action.clone())).weighing(Weight::Key)
}

/// `None` for the passing of time, which is no step.
pub(super) fn call(caller: Actor, call: &Call) -> Option<Record> {
    let to = |part, weight| Record::new(part, Fact::Call(call.clone())).weighing(weight);
    let record = match call {
        Call::Advance { .. } | Call::Report => return None,
        Call::Start(_) => to(Part::ResourceManager, Weight::Detail),
        Call::Restart => to(Part::ResourceManager, Weight::Key),
        Call::CheckDecommissioning => to(Part::NodesList, Weight::Routine),
        Call::Schedule { .. } | Call::Commit { .. } | Call::FollowPlans => to(Part::Scheduler, Weight::Routine),
        Call::SubmitReservation(_) | Call::DeleteReservation { .. } => to(Part::ClientService, Weight::Key),
        Call::CheckLiveness => to(Part::Monitors, Weight::Routine),
        Call::Preempt | Call::UpdateShares | Call::CheckQueues => to(Part::Scheduler, Weight::Routine),
        Call::RefreshQueues { .. } | Call::RefreshNodes { .. } => to(Part::AdminService, Weight::Key),
        Call::AddLabel { .. } => to(Part::AdminService, Weight::Detail),
        Call::ResizeNode { node, .. } | Call::LabelNode { node, .. } => {
            to(Part::AdminService, Weight::Key).on_node(*node)
        }
        Call::RegisterNode { .. } | Call::UnregisterNode { .. } => to(Part::Tracker, Weight::Detail),
        Call::Heartbeat { launched, finished, resized, .. } => to(Part::Tracker, Weight::Detail)
            .routine_if(launched.is_empty() && finished.is_empty() && resized.is_empty()),
        Call::Submit(_) | Call::Kill { .. } | Call::Move { .. } | Call::SetPriority { .. } => {
            to(Part::ClientService, Weight::Key)
        }
        Call::AmLaunched { attempt, failed } => {
            to(Part::Node, if *failed { Weight::Trouble } else { Weight::Key }).of_attempt(*attempt)
        }
        Call::RegisterAm(_) | Call::FinishAm { .. } => to(Part::MasterService, Weight::Detail),
        Call::Allocate(call) => to(Part::MasterService, Weight::Detail).routine_if(call.asks_nothing()),
    };
    Some(involving(record.sent_by(part_of(caller)), caller))
}

/// `None` for an answer that says no more than "done".
pub(super) fn answer(caller: Actor, answer: &Result<Reply, YarnException>, service: Option<Part>) -> Option<Record> {
    let weight = match answer {
        Ok(
            Reply::None
            | Reply::Report
            | Reply::Backlog(_)
            | Reply::Killed { .. }
            | Reply::NodeRegistered(NodeAction::Normal),
        ) => {
            return None;
        }
        Err(_) | Ok(Reply::NodeRegistered(_)) => Weight::Trouble,
        Ok(Reply::Heartbeat(reply)) if orders_nothing(reply) => Weight::Routine,
        Ok(Reply::Allocated(reply)) if reply.brings_nothing() => Weight::Routine,
        Ok(_) => Weight::Detail,
    };
    let fact = answer.clone().map_or_else(Fact::Exception, Fact::Reply);
    Some(involving(Record::new(part_of(caller), fact).sent_by(service).weighing(weight), caller))
}

fn part_of(actor: Actor) -> Part {
    match actor {
        Actor::Administrator | Actor::Client(_) => Part::Users,
        Actor::Node(_) => Part::Node,
        Actor::Am(_) => Part::Master,
        Actor::Launcher => Part::Launcher,
        Actor::Timer => Part::Clock,
    }
}

fn involving(record: Record, actor: Actor) -> Record {
    match actor {
        Actor::Client(app) => record.of_app(app),
        Actor::Am(attempt) => record.of_attempt(attempt),
        Actor::Node(node) => record.on_node(node),
        _ => record,
    }
}

fn orders_nothing(reply: &NodeHeartbeatResponse) -> bool {
    reply.action == NodeAction::Normal
        && reply.kill.is_empty()
        && reply.resize.is_empty()
        && reply.finished_apps.is_empty()
}
