//! The four state machines, with their arrows straight from the tables.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use super::Part;
use crate::kernel::TransitionArc;
use crate::model::Subject;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Machine {
    Application,
    Attempt,
    Container,
    Node,
}

impl Machine {
    pub fn of(subject: Subject) -> Self {
        match subject {
            Subject::App(_) => Self::Application,
            Subject::Attempt(_) => Self::Attempt,
            Subject::Container(_) => Self::Container,
            Subject::Node(_) => Self::Node,
        }
    }

    pub fn part(self) -> Part {
        match self {
            Self::Application => Part::AppMachine,
            Self::Attempt => Part::AttemptMachine,
            Self::Container => Part::ContainerMachine,
            Self::Node => Part::NodeMachine,
        }
    }

    pub fn arrows(self) -> Vec<TransitionArc> {
        match self {
            Self::Application => crate::rm::app_arcs(),
            Self::Attempt => crate::rm::attempt_arcs(),
            Self::Container => crate::scheduler::container_arcs(),
            Self::Node => crate::rm::node_arcs(),
        }
    }

    /// In Hadoop's order, which is roughly that of a life.
    pub fn states(self) -> Vec<&'static str> {
        let mut states: Vec<_> = self.arrows().iter().flat_map(|arrow| [arrow.from, arrow.to]).collect();
        states.sort();
        states.dedup();
        states.into_iter().map(|(_, name)| name).collect()
    }
}
