//! What a repair does, as instructions.

use std::fmt;

use crate::import::{Repair, RepairStep};
use crate::model::units;
use crate::text::strings;

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&strings(&self.steps).join(" "))
    }
}

impl fmt::Display for RepairStep {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::LayOver(file) => write!(f, "Lay it over {file}."),
            Self::LeaveOut(files) => {
                let files = units::some_of(files, 50);
                write!(f, "Leave out {files}.")
            }
            Self::EndDeclaration => write!(f, "End the XML declaration with `?>`."),
            Self::Close(tag) => write!(f, "Close <{tag}>."),
            Self::Enclose(top) => write!(f, "Enclose it in <{top}>."),
            Self::Respell { key, meant } => write!(f, "Spell `{key}` as `{meant}`."),
            Self::ListQueues => {
                write!(f, "List the queues that its keys name; those without a capacity share what is left.")
            }
            Self::UnsetSelfDefined => write!(f, "Leave keys that are defined as themselves at their defaults."),
            Self::RemoveOrderingPolicy { key } => write!(f, "Remove `{key}`, which this kind of queue cannot have."),
            Self::TrimStates => write!(f, "Remove the blank space around queue states."),
            Self::RemoveParentAmShare => write!(f, "Remove <maxAMShare> from parent queues."),
            Self::FairAsDefault => {
                write!(f, "Make `fair` the default policy; a leaf can still have `fifo` as its own.")
            }
            Self::RemoveUnreachableRules => write!(f, "Remove the placement rules that are never reached."),
            Self::MemoryOnlySizes => write!(f, "Read sizes without vcores as memory alone, as early YARN did."),
            Self::RemoveLabelPlaceholders => {
                write!(f, "Remove the label capacities of -1, which old releases passed over.")
            }
            Self::ShareLabel { parent, label } => {
                write!(f, "Share the label `{label}` among those of {parent}'s children that use it.")
            }
            Self::ScaleChildren { parent } => {
                write!(f, "Scale the capacities of {parent}'s children to add up to 100.")
            }
        }
    }
}
