//! What was made of a job's settings.

use std::fmt;

use super::NAMED;
use crate::import::JobNote;
use crate::model::units;

impl fmt::Display for JobNote {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            &Self::Spark { ref name, executors, is_fixed, is_limit_assumed, container, is_client, am } => {
                let (executors, container, am) =
                    (units::counted(executors, "executor"), units::memory(container), units::memory(am));
                let up_to = if is_fixed { "" } else { "up to " };
                write!(
                    f,
                    "{name} asks for {up_to}{executors} of {container} each, overhead included, and a master of {am}."
                )?;
                if is_client {
                    write!(f, " In client mode its driver runs outside YARN.")?;
                }
                if is_limit_assumed {
                    write!(f, " That number is assumed, since it has no limit.")?;
                }
                write!(f, " It is given tasks that keep them all busy for ever.")
            }
            Self::MapReduce { name, maps, reduces } => {
                let [maps, reduces] = [(maps, "map"), (reduces, "reduce")].map(|(&(count, size), task)| {
                    format!("{} of {}", units::counted(count, task), units::memory(size))
                });
                write!(
                    f,
                    "{name} is a sample job with these sizes: {maps}, then {reduces}. Their number and their minute each are assumed."
                )
            }
            Self::NotOnYarn { name, master } => {
                write!(f, "{name} names `{master}` as its master, and is run on YARN here.")
            }
            Self::LateOptions { name, options } => write!(
                f,
                "In {name}’s command, {} after the program. Spark hands that to the program, and does not heed it; nor is it heeded here.",
                format_args!(
                    "{} {}",
                    units::some_of(options, NAMED),
                    if options.len() == 1 { "stands" } else { "stand" }
                )
            ),
            Self::PropertiesFile { name, file } => {
                write!(f, "{name} reads its defaults from {file}. Import that too, if you have not.")
            }
            Self::NotModelled { name, keys } => {
                write!(
                    f,
                    "Of {name}’s settings, no run here depends on {}: {}.",
                    units::counted(keys.len(), "key"),
                    units::some_of(keys, NAMED)
                )
            }
        }
    }
}
