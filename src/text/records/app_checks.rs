//! The checks of admissions and moves in words: a sentence for the log, and a label and figures for a list.

use super::Words;
use crate::config::UNLIMITED;
use crate::model::{AppCheck, CheckStage, Condition, ReachedAppLimit, Resource, units};
use crate::text::listed;

impl CheckStage {
    /// A heading for the stage's checks.
    pub fn title(self) -> &'static str {
        match self {
            Self::Admission => "Admission",
            Self::Recovery => "Recovery",
            Self::MoveRequest => "The request",
            Self::MovePreValidation => "In advance",
            Self::Move => "The move",
        }
    }
}

impl Condition {
    /// A few words for what must hold, or the name of the setting that is checked.
    pub fn label(&self) -> &'static str {
        match self {
            Self::ClusterApps { .. } => "cluster’s maximum-applications",
            Self::QueueExists { .. } => "queue exists",
            Self::QueueIsLeaf { .. } => "queue is a leaf",
            Self::PlacedByRule { .. } => "placed by a rule",
            Self::QueueRunning { .. } => "queue is running",
            Self::QueueApps { .. } => "maximum-applications",
            Self::UserApps { .. } => "applications per user",
            Self::ParentRunning { .. } => "parent is running",
            Self::AncestorCounts { .. } => "ancestor counts it",
            Self::QueueAcl { .. } => "queue’s ACL",
            Self::AmResourceTypes { .. } => "master’s resource types",
            Self::MayModify { .. } => "user may change it",
            Self::Movable { .. } => "state allows a move",
            Self::SchedulerMoves => "scheduler can move",
            Self::KnownToScheduler => "scheduler has it",
            Self::SourceIsLeaf { .. } => "old queue is a leaf",
            Self::Labels { .. } => "queue may use its labels",
            Self::AttemptRunning => "attempt has not stopped",
            Self::RunningApps { .. } => "maxRunningApps",
            Self::MaxResources { .. } => "maxResources",
            Self::StaysRunnable { .. } => "stays runnable",
        }
    }
}

/// `3 of 10000`. Fair's largest limit stands for none.
fn out_of(count: impl std::fmt::Display, limit: i32) -> String {
    if limit == i32::MAX { format!("{count}, no limit") } else { format!("{count} of {limit}") }
}

impl Words<'_> {
    /// What was found, to stand beside the label. It is empty where the verdict says all.
    pub fn figures(self, condition: &Condition) -> String {
        match *condition {
            Condition::ClusterApps { apps, limit } | Condition::QueueApps { apps, limit, .. } => out_of(apps, limit),
            Condition::UserApps { user, apps, limit, .. } => format!("{}: {}", self.user(user), out_of(apps, limit)),
            Condition::QueueExists { ref queue }
            | Condition::QueueIsLeaf { ref queue }
            | Condition::PlacedByRule { ref queue }
            | Condition::SourceIsLeaf { ref queue }
            | Condition::StaysRunnable { ref queue, reached: None } => queue.to_string(),
            Condition::QueueRunning { state, .. } => state.to_string(),
            Condition::ParentRunning { ref queue, state } => format!("{queue}: {state}"),
            Condition::AncestorCounts { ref queue, state, apps, .. } => format!("{queue}: {state}, has {apps}"),
            Condition::QueueAcl { ref user, .. } | Condition::MayModify { ref user } => user.to_string(),
            Condition::AmResourceTypes { need, max, .. } => format!("{}{}", self.size(need), self.within(max)),
            Condition::Movable { state } => state.to_string(),
            Condition::SchedulerMoves | Condition::KnownToScheduler | Condition::AttemptRunning => String::new(),
            Condition::Labels { ref asked, .. } if asked.is_empty() => "none asked for".into(),
            Condition::Labels { ref asked, .. } => {
                listed(&asked.iter().map(|&label| self.names().label(label).to_string()).collect::<Vec<_>>())
            }
            Condition::RunningApps { ref queue, running, limit } => format!("{queue}: {}", out_of(running, limit)),
            Condition::MaxResources { ref queue, used, need, max } => {
                format!("{queue}: {} + {}{}", self.scarce(used, max), self.scarce(need, max), self.within(max))
            }
            Condition::StaysRunnable { reached: Some(ReachedAppLimit { ref queue, user, running, limit }), .. } => {
                format!("{}: {}", user.map_or(&**queue, |user| self.user(user)), out_of(running, limit))
            }
        }
    }

    fn within(self, max: Resource) -> String {
        if max == UNLIMITED { ", no limit".into() } else { format!(" of {}", self.scarce(max, max)) }
    }

    /// A size in the types that `max` limits, or its memory if `max` limits none.
    fn scarce(self, size: Resource, max: Resource) -> String {
        let limited = (0..self.resource_types().len()).filter(|&index| max.0[index] < UNLIMITED.0[index]);
        match limited.map(|index| self.of_type(size, index)).collect::<Vec<_>>().as_slice() {
            [] => units::memory(size.memory()),
            [one] => one.clone(),
            several => format!("‹{}›", several.join(", ")),
        }
    }

    pub(super) fn app_check(self, check: &AppCheck) -> String {
        let doing = match check.stage {
            CheckStage::Admission => "Admitting",
            CheckStage::Recovery => "Recovering",
            CheckStage::MoveRequest | CheckStage::MovePreValidation => "Before moving",
            CheckStage::Move => "Moving",
        };
        format!("{doing} {}: {}.", self.app(check.app), self.finding(&check.condition, check.passed))
    }

    fn finding(self, condition: &Condition, passed: bool) -> String {
        let either = |yes: &'static str, no: &'static str| if passed { yes } else { no };
        let has = |apps: i64, limit: i32| {
            format!(
                "has {}, {} its limit of {limit}",
                units::counted(apps, "application"),
                either("below", "and so is at")
            )
        };
        let figures = || self.figures(condition);
        match *condition {
            Condition::ClusterApps { apps, limit } => format!("the cluster {}", has(apps, limit)),
            Condition::QueueExists { ref queue } => format!("there is {} queue {queue}", either("a", "no single")),
            Condition::QueueIsLeaf { ref queue } => {
                format!("{queue} is {}, and only a leaf takes applications", either("a leaf", "no leaf queue"))
            }
            Condition::PlacedByRule { ref queue } => format!("{} placement rule has chosen {queue}", either("a", "no")),
            Condition::QueueRunning { ref queue, state } => {
                format!("{queue} is {state}, so it takes {}new applications", either("", "no "))
            }
            Condition::QueueApps { ref queue, apps, limit } => format!("{queue} {}", has(apps, limit)),
            Condition::UserApps { ref queue, user, apps, limit } => {
                let apps = units::counted(apps, "application");
                format!("{} has {apps} in {queue}, where one user may have {limit}", self.user(user))
            }
            Condition::ParentRunning { ref queue, state } => format!("the leaf’s parent, {queue}, is {state}"),
            Condition::AncestorCounts { ref queue, state, apps, .. } if passed => {
                format!("{queue} is {state}, and counts it as application number {} below it", apps + 1)
            }
            Condition::AncestorCounts { ref queue, state, .. } => format!("{queue} is {state}, and turns it away"),
            Condition::QueueAcl { ref queue, ref user } => {
                format!("{user} {} submit to {queue}", either("may", "may not"))
            }
            Condition::AmResourceTypes { ref queue, .. } => format!(
                "the maxResources of {queue} allows {} resource type that the master needs",
                either("some of each", "none of a")
            ),
            Condition::MayModify { ref user } => format!("{user} {} change it", either("may", "may not")),
            Condition::Movable { state } => format!("it is {state}, which {} a move", either("allows", "rules out")),
            Condition::SchedulerMoves => "this scheduler has only one queue".into(),
            Condition::KnownToScheduler => format!("the scheduler has {} record of it", either("a", "no")),
            Condition::SourceIsLeaf { ref queue } => {
                format!("its queue, {queue}, is {} a leaf", either("still", "no longer"))
            }
            Condition::Labels { ref queue, .. } => {
                format!("{queue} {} use every label that it has asked for ({})", either("may", "may not"), figures())
            }
            Condition::AttemptRunning => format!("its attempt has {}stopped", either("not ", "")),
            Condition::RunningApps { .. } => {
                format!("maxRunningApps leaves {}room for it ({})", either("", "no "), figures())
            }
            Condition::MaxResources { .. } => {
                format!("what it uses {} within maxResources ({})", either("fits", "does not fit"), figures())
            }
            Condition::StaysRunnable { ref queue, .. } if passed => format!("it could go on running in {queue}"),
            Condition::StaysRunnable { ref queue, .. } => {
                format!("it could not go on running in {queue}, as it still counts in its old queue ({})", figures())
            }
        }
    }
}
