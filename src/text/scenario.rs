//! What an edit to a scenario assumes, shifts or loses.

use std::fmt;

use crate::model::units;
use crate::scenario::{ActionOutline, Assumption, LeftOut, Loss, LostSetting, Rebalance};

/// How many lost things are named before the rest are counted.
const MAX_NAMED: usize = 8;

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoUserLimit => {
                write!(f, "Each leaf has `user-limit-factor` -1, so that one user may fill it as under Fair.")
            }
            Self::PreemptionTimeout => {
                write!(f, "`defaultFairSharePreemptionTimeout` is 3 s, since without one Fair never preempts.")
            }
        }
    }
}

impl fmt::Display for Rebalance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Capacity { queue, old, new } => write!(f, "{queue} {old}% → {new}%"),
            Self::Maximum { queue, new } => write!(f, "{queue}’s maximum → {new}%"),
        }
    }
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Key(key) => write!(f, "{key}"),
            Self::UnreadFile(name) => write!(f, "all of {name}"),
            Self::CommentsIn(name) => write!(f, "the comments and other text in {name}"),
        }
    }
}

impl fmt::Display for LostSetting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.owners.len() {
            0 => write!(f, "`{}`", self.name),
            count => write!(f, "{count} × `{}`", self.name),
        }
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (start, names) = match self {
            Self::Files(names) => ("Replaced", names.clone()),
            Self::SetKeys(keys) => (
                "Keys that were set over the files, and no longer count",
                keys.iter().map(|(key, value)| format!("`{key}={value}`")).collect(),
            ),
            Self::FileKeys(keys) => ("Back at Hadoop's default", keys.iter().map(|key| format!("`{key}`")).collect()),
            Self::Actions(actions) => ("Actions removed", actions.iter().map(action).collect()),
            Self::Expectations(subjects) => (
                "Expectations removed, of",
                subjects.iter().map(|subject| subject.as_deref().unwrap_or("all applications").into()).collect(),
            ),
            Self::PreferredNodes(apps) => ("Preferred nodes removed, of", apps.clone()),
            Self::Dependencies(apps) => ("Waiting for fewer applications than before", apps.clone()),
            Self::Apps(names) => ("Applications replaced", names.clone()),
            Self::Nodes(groups) => (
                "Nodes replaced",
                groups.iter().map(|&(count, megabytes)| format!("{count} of {}", units::memory(megabytes))).collect(),
            ),
        };
        write!(f, "{start}: {}.", units::some_of(names, MAX_NAMED))
    }
}

fn action(ActionOutline { kind, subject, at }: &ActionOutline) -> String {
    let subject = subject.as_ref().map(|name| format!(" {name}")).unwrap_or_default();
    format!("{}{subject} at {}", kind.replace('_', " "), units::duration(*at))
}
