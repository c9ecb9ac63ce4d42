//! Which lines a viewer is interested in.

use serde::{Deserialize, Serialize};

use crate::model::{AppId, ContainerId, Subject};
use crate::trace::{Machine, Record, Weight};

/// Stepping and playing pass over the lines that the picture on screen has no place for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Lines {
    #[default]
    All,
    OfCluster,
    OfDecisions,
    /// The outcomes of decisions.
    Outcomes,
    /// The changes of state of one machine; of one application's, by its number, or of one container's.
    Changes {
        machine: Machine,
        app: Option<u32>,
        container: Option<ContainerId>,
    },
}

impl Lines {
    pub fn includes(self, record: &Record) -> bool {
        match self {
            Self::All => true,
            Self::OfCluster => record.is_seen_in_cluster(),
            Self::OfDecisions => record.decision_kind().is_some(),
            Self::Outcomes => record.ends_decision(),
            Self::Changes { machine, app, container } => record.change.is_some_and(|change| {
                Machine::of(change.subject) == machine
                    && app.is_none_or(|app| record.app == Some(AppId(app)))
                    && container.is_none_or(|id| change.subject == Subject::Container(id))
            }),
        }
    }

    /// Whether playing stops for the record, if it is to stop for those that weigh at `least` so much.
    pub(super) fn tells(self, record: &Record, least: Weight) -> bool {
        match self {
            Self::All => record.weight >= least,
            Self::OfDecisions if least >= Weight::Key => record.ends_decision(),
            _ => self.includes(record),
        }
    }
}
