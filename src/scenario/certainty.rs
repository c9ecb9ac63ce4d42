//! What a scenario remembers of how well its imports have described the real cluster.

use serde::{Deserialize, Serialize};

/// Something that an answer depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Queues,
    ContainerLimits,
    NodeCount,
    NodeSize,
    Workload,
    Groups,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Certainty {
    Guessed,
    InPart,
    Known,
}
