//! The steps of placement, updates, moves and recovery in words. Each is a lower-case sentence fragment.

use super::Words;
use crate::model::{
    ContainerId, ContainerUpdateType, IteratorType, Limit, MoveStep, PlacementStep, RecoveryStep,
    RejectedSchedulingRequest, RejectionReason, SchedulerRequestKey, UpdateStep, units,
};

impl Words<'_> {
    /// A node's verdict on one container of a scheduling request.
    fn verdict(self, limit: &Option<Limit>) -> String {
        match limit {
            None => "it has room, and breaks no constraint".into(),
            Some(Limit::Constraint(violation)) => self.violation(violation, "the node"),
            &Some(Limit::NoRoom { need, free }) => {
                format!("it has {} free, and {} is needed", self.size(free), self.size(need))
            }
            Some(Limit::Blacklisted) => "the scheduler refused it for this tag in the last round".into(),
            Some(Limit::NodeReserved { container, .. }) => format!("it is reserved for container {container}"),
            Some(Limit::User { queue, user, used, limit }) => {
                format!(
                    "{} uses {} in {queue}, over the limit of {}",
                    self.user(*user),
                    self.size(*used),
                    self.size(limit.limit)
                )
            }
            Some(Limit::QueueHeadroom { queue, need, headroom }) => {
                format!("{queue} may grow by {}, and {} is needed", self.size(*headroom), self.size(*need))
            }
            Some(_) => "a limit of its queue holds".into(),
        }
    }

    pub(super) fn placement_step(self, step: &PlacementStep) -> String {
        let request = |key: &SchedulerRequestKey| format!("request {}", key.request);
        match step {
            PlacementStep::RuleRegistered(tag) => {
                format!("a constraint is registered for every request tagged just `{}`", self.names().tag(*tag))
            }
            PlacementStep::Batched { round, requests } => {
                format!(
                    "a batch of {} goes to the placement algorithm for round {round}",
                    units::counted(*requests, "request")
                )
            }
            PlacementStep::Pass { number, order, requests, .. } => {
                let what = if *number == 1 { "takes the requests" } else { "tries again with what is left," };
                let how = match order {
                    IteratorType::Serial => "as they came (SERIAL)",
                    IteratorType::PopularTags => "commonest tag first (POPULAR_TAGS)",
                };
                let ids: Vec<_> = requests.iter().map(|key| key.request.to_string()).collect();
                format!("the algorithm {what} {how}: {}", ids.join(", "))
            }
            PlacementStep::Verdict { key, node, limit } => {
                let suits = if limit.is_none() { "suits" } else { "does not suit" };
                format!("{} {suits} {}: {}", self.place(*node), request(key), self.verdict(limit))
            }
            PlacementStep::TemporaryTags { node, tags } => {
                let tags: Vec<_> = tags.iter().map(|&tag| format!("`{}`", self.names().tag(tag))).collect();
                let node = self.place(*node);
                if tags.is_empty() {
                    return format!("{node} is chosen");
                }
                format!("{node} is chosen, and counts as tagged {} for the rest of the batch", tags.join(", "))
            }
            PlacementStep::Withdrawn { key, node, violation } => {
                format!(
                    "on a second look {} no longer suits {}: {}",
                    self.place(*node),
                    request(key),
                    self.violation(violation, "the node")
                )
            }
            PlacementStep::Planned { placed, unplaced } => format!(
                "the algorithm found nodes for {} and none for {unplaced}; it removes its temporary tags, and the outcome waits for the master's next call",
                units::counted(*placed, "container")
            ),
            PlacementStep::BatchLost(key) => {
                format!(
                    "{} has no tag, which makes Hadoop's algorithm fail silently; the whole batch is lost",
                    request(key)
                )
            }
            PlacementStep::Committed { key, node } => {
                format!("the scheduler accepts {} on {}", request(key), self.place(*node))
            }
            PlacementStep::CommitRefused { key, node, limit } => {
                let why = limit.as_ref().map_or_else(
                    || "only the Capacity scheduler takes placed containers, and only for a running attempt".into(),
                    |_| self.verdict(limit),
                );
                format!("the scheduler refuses {} on {}: {why}", request(key), self.place(*node))
            }
            PlacementStep::CommitLost { key, node } => {
                format!("{} has gone, and Hadoop silently drops this container of {}", self.place(*node), request(key))
            }
            PlacementStep::Retry { key, count, round, of } => {
                format!(
                    "{} of {} will be tried again, in round {round} of {of}",
                    units::counted(*count, "container"),
                    request(key)
                )
            }
            PlacementStep::Rejected(RejectedSchedulingRequest { key, count, reason }) => {
                let why = match reason {
                    RejectionReason::CouldNotPlaceOnNode => "no node suits",
                    RejectionReason::CouldNotScheduleOnNode => "the scheduler refused the chosen node",
                };
                let (count, code) = (units::counted(*count, "container"), <&str>::from(reason));
                format!("the processor gives up on {count} of {}: {why} ({code})", request(key))
            }
        }
    }

    pub(super) fn update_step(self, id: ContainerId, step: UpdateStep) -> String {
        match step {
            UpdateStep::Refused(error) => format!("the update of {id} is refused: {error} ({})", <&str>::from(error)),
            UpdateStep::IncreaseAsked { extra } => {
                format!(
                    "{id} needs {} more, which is asked for on its node like a container of its own",
                    self.size(extra)
                )
            }
            UpdateStep::DecreaseAsked { size } => {
                format!("{id} is to shrink to {}, which needs no scheduling", self.size(size))
            }
            UpdateStep::Applied(updated) => {
                let change = if updated.kind == ContainerUpdateType::Increase { "grows" } else { "shrinks" };
                format!(
                    "{id} {change} to {}, and is now at version {}",
                    self.size(updated.container.size),
                    updated.version
                )
            }
            UpdateStep::Confirmed => format!("the node confirms the increase of {id}"),
            UpdateStep::RolledBack { size } => {
                format!("the node did not confirm the increase of {id} in time, so it goes back to {}", self.size(size))
            }
        }
    }

    pub(super) fn move_step(self, step: &MoveStep) -> String {
        match step {
            MoveStep::Checked { user, queue } => format!("{user} may move it to {queue}, and its state allows a move"),
            MoveStep::PreValidated => "the scheduler checks the move in advance, and has no objection".into(),
            MoveStep::Stored { queue } => format!("{queue} is written to the state store before anything moves"),
            MoveStep::Moved { from, to } => {
                format!("the scheduler moves it from {from} to {to}, with its containers and requests")
            }
            MoveStep::RolledBack { queue } => format!("the move failed, so {queue} is written back to the state store"),
            MoveStep::Audited { user, failure } => {
                let result = failure.as_ref().map_or("SUCCESS".into(), |why| format!("FAILURE DESCRIPTION={why}"));
                format!(
                    "audit log: USER={user} OPERATION=Move Application Request TARGET=ClientRMService RESULT={result}"
                )
            }
        }
    }
}

pub(super) fn recovery_step(step: RecoveryStep) -> String {
    match step {
        RecoveryStep::NothingStored => "the new ResourceManager knows no applications, as recovery is off".into(),
        RecoveryStep::Loaded { apps, epoch } => {
            format!(
                "the state store holds {}; new containers belong to epoch {epoch}",
                units::counted(apps, "application")
            )
        }
        RecoveryStep::Orphan(id) => {
            format!("no running attempt owns container {id}, so its node will be told to stop it")
        }
    }
}
