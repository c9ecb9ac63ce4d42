//! One experiment: a configuration, nodes, applications and actions. The page saves it, the command line runs it.

mod action;
mod causes;
mod certainty;
mod configuration;
mod conversion;
mod dependencies;
mod draw;
mod edit;
mod expect;
mod generate;
mod hosts;
mod knob;
mod labels;
mod losses;
mod path;
mod plan;
mod planner;
mod queues;
mod read;
mod reservation;
#[cfg(test)]
pub mod samples;
mod sharing;
mod spark;
mod spec;
mod switch;
#[cfg(test)]
mod tests;
mod value_list;
mod values;
mod warnings;

pub use action::*;
pub use causes::*;
pub use certainty::{Certainty, Topic};
pub use configuration::{AM_LABEL, Configuration, FileKind, LAUNCH_TIME, RetryPolicy, is_scheduler_key, root_queues};
pub use conversion::{Conversion, ConversionLoss};
pub use expect::Expectation;
pub use generate::{Generator, is_copy_of};
pub use knob::{Knob, is_same_value, magnitude};
pub use labels::LabelSpec;
pub use losses::{ActionOutline, Loss};
pub use path::{app_path, is_field, queue_of};
pub use plan::{Arrivals, ExecutorPlan, JobPlan, MAX_APPS, MAX_NODES, MAX_TASKS, NodePlan, Plan, StagePlan};
pub use planner::is_host_name;
pub use queues::{QueueEdit, Rebalance, divide, is_within};
pub use read::{from_toml, looks_like_scenario};
pub use reservation::{ReservationSpec, ReservedStageSpec};
#[cfg(test)]
pub use sharing::Shared;
pub use sharing::{LeftOut, is_extract};
pub use spark::{spark_heap_within, with_spark_overhead};
pub use spec::*;
pub use switch::{Assumption, LostSetting, without_counterpart};
pub use value_list::{Grain, ValuesProblem, parse_values};
pub use values::{Duration, Memory, Scalar, Span, TimeOfDay};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::config::{Groups, Release};

/// The newest format that can be read. This format is also written.
const VERSION: u32 = 1;

/// An experiment, as read from TOML or JSON. `docs/scenarios.md` describes the format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub(crate) version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) description: Option<String>,
    /// Without a release, the latest is modelled, but scheduling on heartbeats.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) hadoop: Option<Release>,
    /// Later changes that the release is given, to find out which of them a run depends on.
    #[serde(skip)]
    pub(crate) backports: Vec<crate::config::Change>,
    #[serde(default = "one")]
    pub(crate) seed: u64,
    /// The time of day at 0s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) clock: Option<TimeOfDay>,
    /// Whether a NodeManager heartbeats as soon as a container ends, as real ones do.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) out_of_band_heartbeats: bool,
    /// How much of the cluster the imports so far have told of. No run depends on this.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) imported: IndexMap<Topic, Certainty>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) config: ConfigSpec,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) groups: Groups,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) labels: IndexMap<String, LabelSpec>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) nodes: Vec<NodeSpec>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) apps: Vec<AppSpec>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) generate: Vec<Generator>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) actions: Vec<Action>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) expect: Vec<Expectation>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) knobs: Vec<Knob>,
    /// Steps make the scenario a lesson, and `lesson` reads them.
    #[serde(default, skip_serializing)]
    pub(crate) steps: serde::de::IgnoredAny,
    #[serde(skip)]
    pub(crate) source: read::Source,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConfigSpec {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileSpec>,
    #[serde(skip_serializing_if = "is_default")]
    pub set: Overrides,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub repairs: Vec<RepairSpec>,
}

/// How an import mended some of the files, so that an export can tell of it. No run depends on this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RepairSpec {
    pub files: Vec<String>,
    pub text: String,
    /// The values that the repair replaced; empty for a key that it added.
    #[serde(skip_serializing_if = "is_default")]
    pub before: Overrides,
}

/// Keys that are applied over the files. An empty value unsets a key.
pub type Overrides = IndexMap<String, Scalar>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a file name, or a table with `name` and `text`")]
pub enum FileSpec {
    /// Beside the scenario file.
    Path(String),
    Inline {
        name: String,
        text: String,
    },
}

impl FileSpec {
    pub fn name(&self) -> &str {
        let (Self::Path(name) | Self::Inline { name, .. }) = self;
        name
    }
}

fn one<T: From<u8>>() -> T {
    1.into()
}

fn is_one<T: From<u8> + PartialEq>(value: &T) -> bool {
    *value == one()
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
