//! The Fair scheduler's settings: its keys in `yarn-site.xml`, and its allocation file. Models
//! `FairSchedulerConfiguration`.

mod allocations;
mod causes;
mod file;
mod keys;
mod listing;
mod rules;
mod size;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

pub use causes::*;
pub use file::AllocationFile;
pub(super) use keys::PLACEMENT;
pub use rules::{FairRule, FairRuleKind};
pub use size::FairSize;

use super::reader::Reader;
use super::settings::ResourceTypes;
use super::{Acl, FairPreemption, PreemptionTimeouts};
use crate::config::Expected;
use crate::model::{MAX_RESOURCE_TYPES, Millis, Resource, Text};

/// No path has more parts. Queue trees are walked recursively, and real trees have a few levels.
pub const MAX_FAIR_DEPTH: usize = 64;

pub const UNLIMITED: Resource = Resource([i64::MAX; MAX_RESOURCE_TYPES]);

#[derive(Clone, Debug)]
pub struct FairSettings {
    /// How often demand and shares are recomputed.
    pub update_interval: Millis,
    /// Requests are rounded up to a multiple of this.
    pub increment: Resource,
    pub per_heartbeat: PerHeartbeat,
    pub size_based_weight: bool,
    /// The time between the passes of continuous scheduling; `None` if only heartbeats schedule.
    pub continuous_interval: Option<Millis>,
    /// `None` if no request waits for a closer node.
    pub locality_delay: Option<LocalityDelay>,
    /// Smaller containers never reserve a node.
    pub reservation_threshold: Resource,
    /// The part of the nodes that one application may reserve.
    pub reservable_nodes: f32,
    /// `None` while preemption is off.
    pub preemption: Option<FairPreemption>,
    /// What root inherits.
    pub default_preemption_timeouts: PreemptionTimeouts,
    /// The rules that apply unless the file has its own.
    pub site_rules: Arc<[FairRule]>,
    /// `None` if the file's policy lists no rules, which leaves the rules in force as they are.
    pub rules: Option<Arc<[FairRule]>>,
    /// The configured queues, root first and parents before their children.
    pub queues: Vec<Arc<FairQueue>>,
    /// What a queue gets that the file does not mention.
    pub undeclared: Arc<FairQueue>,
    /// The paths declared as leaves, and as parents. A path that is written twice can be both.
    pub leaves: IndexSet<Text>,
    pub parents: IndexSet<Text>,
    by_path: FxHashMap<Text, Arc<FairQueue>>,
    user_max_apps: FxHashMap<String, i32>,
    default_user_max_apps: i32,
}

/// How long a request waits before it settles for its rack, and then for anywhere.
#[derive(Clone, Copy, Debug)]
pub enum LocalityDelay {
    /// Parts of the cluster's nodes that it lets pass.
    Offers([f32; 2]),
    /// Under continuous scheduling, where offers come too fast to count.
    Time([Millis; 2]),
}

/// How many containers a node gets on one heartbeat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PerHeartbeat {
    AtMost(i32),
    /// Until more than half of what was free is taken.
    HalfOfFree,
}

#[derive(Clone, Debug)]
pub struct FairQueue {
    pub path: Text,
    pub is_leaf: bool,
    pub weight: f32,
    pub policy: FairPolicy,
    pub min: Resource,
    pub max: FairSize,
    /// The maximum of each child that the file does not mention.
    pub max_of_children: Option<FairSize>,
    pub max_container: Option<Resource>,
    pub max_running_apps: i32,
    /// -1 for no limit.
    pub max_am_share: f32,
    pub preemption_timeouts: PreemptionTimeouts,
    /// If not, nothing is taken from the queues below it either.
    pub preemptable: bool,
    pub submitters: Acl,
    pub administrators: Acl,
    /// Whether the queue has `<reservation>`, which sends its applications to a child named after the queue.
    pub reservable: bool,
}

/// How a queue divides its share among its children or its applications.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FairPolicy {
    Fair,
    Drf,
    Fifo,
}

impl FairPolicy {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fair => "fair",
            Self::Drf => "drf",
            Self::Fifo => "fifo",
        }
    }

    /// `fair` hands down no vcores for `drf` to divide, and `fifo` orders only applications.
    pub fn allows_child(self, child: Self) -> bool {
        self == Self::Drf || (self == Self::Fair && child != Self::Drf)
    }
}

/// A queue's full path, whether or not `name` starts with `root.`.
pub fn rooted_path(name: &str) -> String {
    if name == "root" || name.starts_with("root.") { name.into() } else { format!("root.{name}") }
}

impl FairSettings {
    pub fn without_queues(&self) -> Self {
        Self { queues: Vec::new(), by_path: Default::default(), ..self.clone() }
    }

    pub(super) fn read(reader: &mut Reader, file: &AllocationFile, resources: &ResourceTypes) -> Self {
        let increment = read_increment(reader, resources);
        let multiple = reader.float("yarn.scheduler.reservation-threshold.increment-multiple").unwrap_or(2.0);
        let continuous_interval = (reader.flag(&site("continuous-scheduling-enabled")) == Some(true))
            .then(|| reader.millis(&site("continuous-scheduling-sleep-ms")).unwrap_or(5).max(1));
        let interval = reader.long(&site("update-interval-ms")).filter(|&ms| ms > 0);
        let create = reader.flag(&site("allow-undeclared-pools")).unwrap_or(true);
        let site_rules = rules::from_site(create, reader.flag(&site("user-as-default-queue")).unwrap_or(true));
        // The file is given to us directly, so where Hadoop would look for it does not matter.
        reader.text(&site("allocation.file"));
        let allocations = allocations::read(reader, file, resources, &site_rules);
        let all_timeouts = allocations
            .queues
            .iter()
            .map(|queue| queue.preemption_timeouts)
            .chain([allocations.default_preemption_timeouts]);
        Self {
            preemption: FairPreemption::read(reader, all_timeouts),
            default_preemption_timeouts: allocations.default_preemption_timeouts,
            update_interval: interval.map_or(500, i64::unsigned_abs),
            increment,
            per_heartbeat: read_per_heartbeat(reader),
            size_based_weight: reader.flag(&site("sizebasedweight")).unwrap_or(false),
            continuous_interval,
            locality_delay: read_locality_delay(reader, continuous_interval.is_some()),
            reservation_threshold: increment.multiply(multiple),
            reservable_nodes: reader.float(&site("reservable-nodes")).unwrap_or(0.05),
            site_rules,
            rules: allocations.rules,
            by_path: allocations.queues.iter().map(|queue| (queue.path.clone(), queue.clone())).collect(),
            queues: allocations.queues,
            undeclared: Arc::new(allocations.undeclared),
            leaves: allocations.leaves,
            parents: allocations.parents,
            user_max_apps: allocations.user_max_apps,
            default_user_max_apps: allocations.default_user_max_apps,
        }
    }

    /// The settings of any queue, configured or not.
    pub fn queue(&self, path: &str) -> &Arc<FairQueue> {
        self.by_path.get(path).unwrap_or(&self.undeclared)
    }

    pub fn declares(&self, path: &str) -> bool {
        self.leaves.contains(path) || self.parents.contains(path)
    }

    pub fn max_apps_of(&self, user: &str) -> i32 {
        self.user_max_apps.get(user).copied().unwrap_or(self.default_user_max_apps)
    }
}

fn site(name: &str) -> String {
    format!("yarn.scheduler.fair.{name}")
}

fn read_per_heartbeat(reader: &mut Reader) -> PerHeartbeat {
    let multiple = reader.flag(&site("assignmultiple")).unwrap_or(false);
    let dynamic = reader.flag(&site("dynamic.max.assign")).unwrap_or(true);
    let most = reader.int(&site("max.assign")).filter(|&most| most > 0);
    if most.is_some() && (dynamic || !multiple) {
        reader.warn(&site("max.assign"), FairProblem::MaxAssignUnused);
    }
    match (multiple, dynamic) {
        (false, _) => PerHeartbeat::AtMost(1),
        (true, true) => PerHeartbeat::HalfOfFree,
        (true, false) => PerHeartbeat::AtMost(most.unwrap_or(i32::MAX)),
    }
}

fn read_increment(reader: &mut Reader, resources: &ResourceTypes) -> Resource {
    let mut increment = Resource::ZERO;
    for (index, name) in resources.names.iter().enumerate() {
        let mut key = format!("yarn.resource-types.{name}.increment-allocation");
        let expected = Expected::Amount;
        let mut step = reader.parsed(&key, expected, |text| resources.amount(index, text));
        if let Some(&(suffix, default)) = [("mb", 1024), ("vcores", 1)].get(index) {
            let older = format!("yarn.scheduler.increment-allocation-{suffix}");
            if step.is_none() {
                step = Some(reader.long(&older).unwrap_or(default));
                key = older;
            } else if reader.text(&older).is_some() {
                reader.warn(&older, FairProblem::IncrementOverridden { key: key.clone() });
            }
            if step <= Some(0) {
                reader.refuse(&key, FairProblem::IncrementNotPositive);
            }
        }
        increment.0[index] = step.unwrap_or(0);
    }
    increment
}

/// Both levels need a delay, or neither has one.
fn read_locality_delay(reader: &mut Reader, is_continuous: bool) -> Option<LocalityDelay> {
    let keys_of_offers = ["node", "rack"].map(|level| site(&format!("locality.threshold.{level}")));
    let keys_of_time = ["node", "rack"].map(|level| site(&format!("locality-delay-{level}-ms")));
    let offers = keys_of_offers.each_ref().map(|key| Some(reader.float(key)?.min(1.0)).filter(|&part| part >= 0.0));
    let time = keys_of_time.each_ref().map(|key| Millis::try_from(reader.long(key)?).ok());
    for (level, other) in [(0, 1), (1, 0)] {
        if time[level].is_some() && !is_continuous {
            reader.warn(&keys_of_time[level], FairProblem::LocalityDelayUnused);
        } else if time[level].is_some() && time[other].is_none() {
            reader.warn(&keys_of_time[level], FairProblem::OneLocalityThreshold);
        }
        if offers[level].is_some() && is_continuous {
            reader.warn(&keys_of_offers[level], FairProblem::LocalityThresholdUnused);
        } else if offers[level].is_some() && offers[other].is_none() {
            reader.warn(&keys_of_offers[level], FairProblem::OneLocalityThreshold);
        }
    }
    Some(match is_continuous {
        true => LocalityDelay::Time([time[0]?, time[1]?]),
        false => LocalityDelay::Offers([offers[0]?, offers[1]?]),
    })
}
