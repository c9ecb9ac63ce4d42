//! Which lines a viewer is interested in.

use serde::{Deserialize, Serialize};

use crate::trace::{Record, Weight};

/// Stepping and playing pass over the lines that the picture on screen has no place for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Lines {
    #[default]
    All,
    OfCluster,
    OfDecisions,
    /// The outcomes of decisions.
    Outcomes,
}

impl Lines {
    pub fn includes(self, record: &Record) -> bool {
        match self {
            Self::All => true,
            Self::OfCluster => record.is_seen_in_cluster(),
            Self::OfDecisions => record.decision_kind().is_some(),
            Self::Outcomes => record.ends_decision(),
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
