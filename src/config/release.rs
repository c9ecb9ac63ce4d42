//! The releases of Hadoop that are modelled, and the one table of their differences.
//!
//! The rules are written for the latest release. Where an earlier release differs, a rule asks whether Hadoop
//! [has](Hadoop::has) the [`Change`], and never which release it is. `docs/fidelity.md` has the same table in words.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumCount, IntoStaticStr, VariantArray};

use super::CAPACITY;

/// A line of Hadoop's releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, VariantArray, Serialize, Deserialize)]
#[serde(into = "String", try_from = "serde_json::Value")]
pub enum Release {
    #[strum(serialize = "3.3")]
    V3_3,
    #[strum(serialize = "3.4")]
    V3_4,
    #[strum(serialize = "3.5")]
    V3_5,
}

impl Release {
    pub const LATEST: Self = Self::V3_5;

    /// The first two numbers of its versions.
    pub fn line(self) -> (u32, u32) {
        match self {
            Self::V3_3 => (3, 3),
            Self::V3_4 => (3, 4),
            Self::V3_5 => (3, 5),
        }
    }

    /// The release of this line that the oracle runs.
    pub fn version(self) -> &'static str {
        match self {
            Self::V3_3 => "3.3.6",
            Self::V3_4 => "3.4.1",
            Self::V3_5 => "3.5.0",
        }
    }
}

impl FromStr for Release {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_named = |release: &&Self| [&release.to_string(), release.version()].contains(&text.trim());
        let release = Self::VARIANTS.iter().find(is_named).copied();
        release.ok_or_else(|| format!("Hadoop `{text}` is not modelled; the releases are 3.3, 3.4 and 3.5"))
    }
}

/// A file may have the release as a number.
impl TryFrom<serde_json::Value> for Release {
    type Error = String;

    fn try_from(value: serde_json::Value) -> Result<Self, String> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl From<Release> for String {
    fn from(release: Release) -> Self {
        release.to_string()
    }
}

/// Something that a release does, and the releases before it do not. `text::releases` says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Change {
    QueueWeights,
    FlexibleQueueCreation,
    LenientCapacities,
    RootHasEveryLabel,
    MappingRules,
    QueuePaths,
    UserLimitDefaults,
    UnlimitedUserLimitFactor,
    MaxApplicationsByLabel,
    HeadroomInEveryResource,
    ParentCapsItself,
    AbsoluteMaximumFromParent,
    AbsoluteTemplates,
    RefreshRollsBack,
    SharesBeforeLimits,
    TemplateOnlyMerged,
    ReservableAnyCapacity,
    PreemptionWithoutGuarantees,
    AmLabels,
    NodesOfDefaultLabel,
    LongerAmExpiry,
    TokensAnewForKeptContainers,
    DrainWaitsForAms,
    PassesOverPartitions,
    NoFairDefaultQueue,
    PrimaryAmongSecondaryGroups,
    FairAmPreemptionSwitch,
    GlobalKeysUnset,
    AsynchronousByDefault,
    QueueCreatedAtSubmission,
    RequestCheckedBeforeNodes,
    OneAbsoluteGuaranteeOrders,
    SchedulingRequestsCountDown,
    PassPerNodeOfPartition,
    SkipsDepartedApps,
    AutoCorrectedAllocation,
}

impl Change {
    /// The first release that has the change.
    pub fn since(self) -> Release {
        use Change::*;
        match self {
            QueueWeights
            | FlexibleQueueCreation
            | LenientCapacities
            | RootHasEveryLabel
            | MappingRules
            | QueuePaths
            | UserLimitDefaults
            | UnlimitedUserLimitFactor
            | MaxApplicationsByLabel
            | HeadroomInEveryResource
            | ParentCapsItself
            | AbsoluteMaximumFromParent
            | AbsoluteTemplates
            | RefreshRollsBack
            | SharesBeforeLimits
            | TemplateOnlyMerged
            | ReservableAnyCapacity
            | PreemptionWithoutGuarantees
            | AmLabels
            | NodesOfDefaultLabel
            | LongerAmExpiry
            | TokensAnewForKeptContainers
            | DrainWaitsForAms
            | PassesOverPartitions
            | NoFairDefaultQueue
            | PrimaryAmongSecondaryGroups
            | FairAmPreemptionSwitch
            | GlobalKeysUnset => Release::V3_4,
            AsynchronousByDefault
            | QueueCreatedAtSubmission
            | RequestCheckedBeforeNodes
            | OneAbsoluteGuaranteeOrders
            | SchedulingRequestsCountDown
            | PassPerNodeOfPartition
            | SkipsDepartedApps
            | AutoCorrectedAllocation => Release::V3_5,
        }
    }

    /// The change that brought a key, unless every modelled release reads the key.
    pub fn of_key(key: &str) -> Option<Self> {
        Some(match key.strip_prefix(CAPACITY).unwrap_or(key) {
            "legacy-queue-mode.enabled" => Self::QueueWeights,
            "mapping-rule-format" | "mapping-rule-json" | "mapping-rule-json-file" => Self::MappingRules,
            "minimum-user-limit-percent" | "user-limit-factor" => Self::UserLimitDefaults,
            "skip-allocate-on-nodes-with-reserved-containers" | "yarn.scheduler.skip.node.multiplier" => {
                Self::PassesOverPartitions
            }
            "yarn.scheduler.fair.am.preemption" => Self::FairAmPreemptionSwitch,
            "yarn.resourcemanager.scheduler.autocorrect.container.allocation" => Self::AutoCorrectedAllocation,
            key if key.starts_with("yarn.resourcemanager.node-labels.am.") => Self::AmLabels,
            key if key.contains("auto-queue-creation-v2.") => Self::FlexibleQueueCreation,
            key if key.ends_with(".allow-zero-capacity-sum") => Self::LenientCapacities,
            _ => return None,
        })
    }
}

/// The Hadoop that is modelled: a release, and any later changes that it has been given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hadoop {
    pub release: Release,
    changes: [bool; Change::COUNT],
}

/// Where no release is named: the latest, but scheduling on heartbeats, which are easier to follow.
impl Default for Hadoop {
    fn default() -> Self {
        let mut hadoop = Self::from(Release::LATEST);
        hadoop.changes[Change::AsynchronousByDefault as usize] = false;
        hadoop
    }
}

impl From<Option<Release>> for Hadoop {
    fn from(release: Option<Release>) -> Self {
        release.map(Self::from).unwrap_or_default()
    }
}

impl From<Release> for Hadoop {
    fn from(release: Release) -> Self {
        Self { release, changes: std::array::from_fn(|index| Change::VARIANTS[index].since() <= release) }
    }
}

impl Hadoop {
    pub fn has(&self, change: Change) -> bool {
        self.changes[change as usize]
    }

    /// The same with a later change, as a vendor might backport it.
    pub fn with(mut self, change: Change) -> Self {
        self.changes[change as usize] = true;
        self
    }

    /// The changes that it has beyond its release.
    pub fn backports(self) -> impl Iterator<Item = Change> {
        Change::VARIANTS.iter().copied().filter(move |&change| self.has(change) && change.since() > self.release)
    }

    /// The changes that `other` has and this Hadoop lacks.
    pub fn missing_from(self, other: Self) -> Vec<Change> {
        Change::VARIANTS.iter().copied().filter(|&change| other.has(change) && !self.has(change)).collect()
    }

    /// The change that this Hadoop would need in order to read a key.
    pub fn lacks_for(&self, key: &str) -> Option<Change> {
        Change::of_key(key).filter(|&change| !self.has(change))
    }
}
