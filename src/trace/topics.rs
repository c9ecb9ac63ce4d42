//! Which records the Cluster view and the Decision view are about.

use super::{Fact, Record, Weight};
use crate::model::{MoveStep, PlacementStep, PreemptionStep, SchedulingStep, Subject};
use crate::rm::{Call, Reply};
use crate::sim::{AmNote, ClientEvent};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DecisionKind {
    /// Who gets the room on a node.
    Heartbeat,
    /// Whether a queue takes an application, and whether the application's master may start.
    Admission,
    Move,
    Preemption,
    Placement,
}

impl Record {
    /// Whether somebody who knows nothing of the ResourceManager's insides would notice this step.
    pub fn is_seen_in_cluster(&self) -> bool {
        match &self.fact {
            Fact::Call(Call::Allocate(call)) => self.fact.count() > Some(0) || !call.release.is_empty(),
            Fact::Call(Call::Heartbeat { finished, .. }) => !finished.is_empty(),
            Fact::Reply(Reply::Allocated(reply)) => !reply.allocated.is_empty(),
            Fact::Master { note, .. } => matches!(note, AmNote::NmClient { on: ClientEvent::Start, to: Some(_), .. }),
            Fact::Blocked { .. } => self.weight >= Weight::Key,
            Fact::Transition { .. } => self.change.is_some_and(|change| {
                matches!(
                    (change.subject, change.to),
                    (Subject::App(_), "FINISHED" | "FAILED" | "KILLED")
                        | (Subject::Node(_), "LOST" | "UNHEALTHY" | "DECOMMISSIONING" | "DECOMMISSIONED")
                )
            }),
            Fact::Call(Call::Submit(_) | Call::Kill { .. } | Call::AmLaunched { .. } | Call::Restart)
            | Fact::Action(_)
            | Fact::Plan(_)
            | Fact::Exception(_)
            | Fact::Allocated { .. }
            | Fact::Reserved { .. }
            | Fact::Move(_, MoveStep::Moved { .. })
            | Fact::Preemption(PreemptionStep::Chosen(_) | PreemptionStep::Killed(_)) => true,
            _ => false,
        }
    }

    /// The kind of decision that this step is part of. A container that the placement processor commits counts as a
    /// heartbeat's, since the record alone cannot tell.
    pub fn decision_kind(&self) -> Option<DecisionKind> {
        Some(match &self.fact {
            Fact::Scheduling { node: None, .. }
            | Fact::Blocked { node: None, .. }
            | Fact::Admitted { .. }
            | Fact::Activated { .. }
            | Fact::QueueCreated { .. } => DecisionKind::Admission,
            Fact::AppCheck(check) if !check.stage.is_of_move() => DecisionKind::Admission,
            Fact::Scheduling { .. }
            | Fact::Blocked { .. }
            | Fact::QueueTried { .. }
            | Fact::Proposed { is_queued: true, .. }
            | Fact::Committing { .. }
            | Fact::Allocated { .. }
            | Fact::Reserved { .. } => DecisionKind::Heartbeat,
            Fact::AppCheck(_) | Fact::Move(..) | Fact::Transfer(..) => DecisionKind::Move,
            Fact::Preemption(_) => DecisionKind::Preemption,
            Fact::Placement(_, PlacementStep::RuleRegistered(_)) => return None,
            Fact::Placement(..) => DecisionKind::Placement,
            _ => return None,
        })
    }

    /// Whether this step is the outcome of a decision that has something new to say.
    pub fn ends_decision(&self) -> bool {
        match &self.fact {
            Fact::Blocked { .. } => self.weight > Weight::Routine,
            Fact::AppCheck(check) => !check.passed,
            Fact::Allocated { .. }
            | Fact::Reserved { .. }
            | Fact::Proposed { is_queued: true, .. }
            | Fact::Activated { .. }
            | Fact::Move(_, MoveStep::Audited { .. })
            | Fact::Preemption(PreemptionStep::Chosen(_) | PreemptionStep::Observed(_) | PreemptionStep::Killed(_))
            | Fact::Placement(_, PlacementStep::Planned { .. } | PlacementStep::Rejected(_)) => true,
            _ => false,
        }
    }

    /// Whether the search for another container begins with this step.
    pub fn begins_round(&self) -> bool {
        matches!(
            self.fact,
            Fact::Scheduling {
                step: SchedulingStep::Offered { .. }
                    | SchedulingStep::OfferedPartition { .. }
                    | SchedulingStep::OfferedToHolder,
                ..
            }
        )
    }
}
