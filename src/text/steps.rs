//! The steps of placement, updates, moves and recovery in words. Each is a lower-case sentence fragment.

use crate::model::{
    ContainerId, ContainerUpdateType, IteratorType, Limit, MoveStep, Names, PlacementStep, RecoveryStep,
    RejectedSchedulingRequest, RejectionReason, SchedulerRequestKey, Text, UpdateStep, units,
};

/// A node's verdict on one container of a scheduling request. `types` names the resource types.
fn describe_verdict(limit: Option<&Limit>, names: &Names, types: &[Text]) -> String {
    let size = |size| units::size(size, types);
    match limit {
        None => "it has room, and breaks no constraint".into(),
        Some(Limit::Constraint(violation)) => violation.describe("the node", names),
        Some(&Limit::NoRoom { need, free }) => format!("it has {} free, and {} is needed", size(free), size(need)),
        Some(Limit::Blacklisted) => "the scheduler refused it for this tag in the last round".into(),
        Some(Limit::NodeReserved { container, .. }) => format!("it is reserved for container {container}"),
        Some(Limit::User { queue, user, used, limit }) => {
            format!("{} uses {} in {queue}, over the limit of {}", names.user(*user), size(*used), size(limit.limit))
        }
        Some(Limit::QueueHeadroom { queue, need, headroom }) => {
            format!("{queue} may grow by {}, and {} is needed", size(*headroom), size(*need))
        }
        Some(_) => "a limit of its queue holds".into(),
    }
}

impl PlacementStep {
    pub fn describe(&self, names: &Names, types: &[Text]) -> String {
        let request = |key: &SchedulerRequestKey| format!("request {}", key.request);
        let verdict = |limit: &Option<Limit>| describe_verdict(limit.as_ref(), names, types);
        match self {
            Self::RuleRegistered(tag) => {
                format!("a constraint is registered for every request tagged just `{}`", names.tag(*tag))
            }
            Self::Batched { round, requests } => {
                format!(
                    "a batch of {} goes to the placement algorithm for round {round}",
                    units::counted(*requests, "request")
                )
            }
            Self::Pass { number, order, requests } => {
                let what = if *number == 1 { "takes the requests" } else { "tries again with what is left," };
                let how = match order {
                    IteratorType::Serial => "as they came (SERIAL)",
                    IteratorType::PopularTags => "commonest tag first (POPULAR_TAGS)",
                };
                let ids: Vec<_> = requests.iter().map(|key| key.request.to_string()).collect();
                format!("the algorithm {what} {how}: {}", ids.join(", "))
            }
            Self::Verdict { key, node, limit } => {
                let suits = if limit.is_none() { "suits" } else { "does not suit" };
                format!("{} {suits} {}: {}", names.place(*node), request(key), verdict(limit))
            }
            Self::TemporaryTags { node, tags } => {
                let tags: Vec<_> = tags.iter().map(|&tag| format!("`{}`", names.tag(tag))).collect();
                let node = names.place(*node);
                if tags.is_empty() {
                    return format!("{node} is chosen");
                }
                format!("{node} is chosen, and counts as tagged {} for the rest of the batch", tags.join(", "))
            }
            Self::Withdrawn { key, node, violation } => {
                format!(
                    "on a second look {} no longer suits {}: {}",
                    names.place(*node),
                    request(key),
                    violation.describe("the node", names)
                )
            }
            Self::Planned { placed, unplaced } => format!(
                "the algorithm found nodes for {} and none for {unplaced}; it removes its temporary tags, and the outcome waits for the master's next call",
                units::counted(*placed, "container")
            ),
            Self::BatchLost(key) => {
                format!(
                    "{} has no tag, which makes Hadoop's algorithm fail silently; the whole batch is lost",
                    request(key)
                )
            }
            Self::Committed { key, node } => {
                format!("the scheduler accepts {} on {}", request(key), names.place(*node))
            }
            Self::CommitRefused { key, node, limit } => {
                let why = limit.as_ref().map_or_else(
                    || "only the Capacity scheduler takes placed containers, and only for a running attempt".into(),
                    |_| verdict(limit),
                );
                format!("the scheduler refuses {} on {}: {why}", request(key), names.place(*node))
            }
            Self::CommitLost { key, node } => {
                format!("{} has gone, and Hadoop silently drops this container of {}", names.place(*node), request(key))
            }
            Self::Retry { key, count, round, of } => {
                format!(
                    "{} of {} will be tried again, in round {round} of {of}",
                    units::counted(*count, "container"),
                    request(key)
                )
            }
            Self::Rejected(RejectedSchedulingRequest { key, count, reason }) => {
                let why = match reason {
                    RejectionReason::CouldNotPlaceOnNode => "no node suits",
                    RejectionReason::CouldNotScheduleOnNode => "the scheduler refused the chosen node",
                };
                let (count, code) = (units::counted(*count, "container"), <&str>::from(reason));
                format!("the processor gives up on {count} of {}: {why} ({code})", request(key))
            }
        }
    }
}

impl UpdateStep {
    pub fn describe(&self, id: ContainerId, types: &[Text]) -> String {
        let written = |size| units::size(size, types);
        match *self {
            Self::Refused(error) => format!("the update of {id} is refused: {error} ({})", <&str>::from(error)),
            Self::IncreaseAsked { extra } => {
                format!(
                    "{id} needs {} more, which is asked for on its node like a container of its own",
                    written(extra)
                )
            }
            Self::DecreaseAsked { size } => {
                format!("{id} is to shrink to {}, which needs no scheduling", written(size))
            }
            Self::Applied(updated) => {
                let change = if updated.kind == ContainerUpdateType::Increase { "grows" } else { "shrinks" };
                format!(
                    "{id} {change} to {}, and is now at version {}",
                    written(updated.container.size),
                    updated.version
                )
            }
            Self::Confirmed => format!("the node confirms the increase of {id}"),
            Self::RolledBack { size } => {
                format!("the node did not confirm the increase of {id} in time, so it goes back to {}", written(size))
            }
        }
    }
}

impl MoveStep {
    pub fn describe(&self) -> String {
        match self {
            Self::Checked { user, queue } => format!("{user} may move it to {queue}, and its state allows a move"),
            Self::PreValidated => "the scheduler checks the move in advance, and has no objection".into(),
            Self::Stored { queue } => format!("{queue} is written to the state store before anything moves"),
            Self::Moved { from, to } => {
                format!("the scheduler moves it from {from} to {to}, with its containers and requests")
            }
            Self::RolledBack { queue } => format!("the move failed, so {queue} is written back to the state store"),
            Self::Audited { user, failure } => {
                let result = failure.as_ref().map_or("SUCCESS".into(), |why| format!("FAILURE DESCRIPTION={why}"));
                format!(
                    "audit log: USER={user} OPERATION=Move Application Request TARGET=ClientRMService RESULT={result}"
                )
            }
        }
    }
}

impl RecoveryStep {
    pub fn describe(&self) -> String {
        match *self {
            Self::NothingStored => "the new ResourceManager knows no applications, as recovery is off".into(),
            Self::Loaded { apps, epoch } => {
                format!(
                    "the state store holds {}; new containers belong to epoch {epoch}",
                    units::counted(apps, "application")
                )
            }
            Self::Orphan(id) => format!("no running attempt owns container {id}, so its node will be told to stop it"),
        }
    }
}
