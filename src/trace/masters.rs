//! The records of what goes on inside a master.

use super::{Fact, Part, Record, Weight};
use crate::model::AttemptId;
use crate::sim::{AmNote, Callback, Entry, Occurrence, ThreadStep, World};

/// `later` is the rest of the same step of the world.
pub(super) fn note(world: &World, attempt: AttemptId, note: AmNote, later: &[Entry]) -> Record {
    let fact = Fact::Master { attempt, note, retry_interval: world.plan.retry.interval };
    let record = Record::new(Part::Master, fact).of_attempt(attempt).weighing(weight_of(note, later));
    match note {
        AmNote::NmClient { node, .. } | AmNote::NodeUnreachable { node, .. } => {
            Record { to: Part::Node, ..record }.sent_by(Part::Master).on_node(node)
        }
        _ => record,
    }
}

fn weight_of(note: AmNote, later: &[Entry]) -> Weight {
    let is_callback = |entry: &Entry| matches!(entry.what, Occurrence::Am(_, AmNote::Callback(..)));
    match note {
        AmNote::ResponseTaken if !later.iter().any(is_callback) => Weight::Routine,
        // The call that follows says the same, and says what is asked.
        AmNote::Thread(ThreadStep::AsksCopied) => Weight::Routine,
        AmNote::RequestsAdded { .. }
        | AmNote::Surplus { kept: false, .. }
        | AmNote::ExecutorIdle(_)
        | AmNote::ReducesRampedDown(_)
        | AmNote::Resync
        | AmNote::Done => Weight::Key,
        AmNote::Surplus { kept: true, .. }
        | AmNote::NodeUnreachable { .. }
        | AmNote::ReducePreempted(_)
        | AmNote::PreemptionHeeded(_)
        | AmNote::KilledForMemory(..)
        | AmNote::Callback(
            Callback::RequestsRejected
            | Callback::ShutdownRequest
            | Callback::Error
            | Callback::StartContainerError
            | Callback::GetContainerStatusError
            | Callback::UpdateContainerResourceError
            | Callback::StopContainerError,
            _,
        ) => Weight::Trouble,
        _ => Weight::Detail,
    }
}
