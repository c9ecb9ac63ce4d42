//! `capacity-scheduler.xml`: the queue tree and its limits. Models `CapacitySchedulerConfiguration`.

mod amounts;
mod auto_creation;
mod causes;
mod lifetimes;
mod mappings;
mod partitions;
mod placement;
mod priorities;
mod queues;
mod siblings;
mod sizes;
mod templates;
#[cfg(test)]
mod tests;
mod warnings;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use amounts::{CapacityUnit, CapacityVector};
pub use auto_creation::{AutoCreation, QueueSource};
pub use causes::*;
pub use lifetimes::Lifetimes;
pub use mappings::{MAPPING_RULE_JSON, MappingAction, MappingFallback, MappingRule, MappingSubject, Mappings};
pub use partitions::{PartitionSettings, QueueLabels};
pub use placement::{ASYNCHRONOUS, AsyncSchedulingSettings, MULTI_NODE, MultiNodeSettings};
pub use priorities::PriorityAcl;
pub use sizes::SizeRules;
pub use templates::Templates;

use super::hadoop_file::MAXIMUM_ALLOCATION;
use super::reader::Reader;
use super::settings::ResourceTypes;
use super::{Acl, CAPACITY, CapacityPreemption, MonitorPolicy, PreemptionDisabled, Properties};
use crate::config::Expected;
use crate::model::{Millis, QueueState, Resource, ResourceCalculator, Text, queue_path};
use partitions::ConfiguredLabels;
use queues::QueueReader;

pub const LEGACY_MODE: &str = "yarn.scheduler.capacity.legacy-queue-mode.enabled";

#[derive(Clone, Debug)]
pub struct CapacitySettings {
    pub calculator: ResourceCalculator,
    /// Whether siblings must use one kind of capacity. If not, each resource type may have its own kind.
    pub legacy_mode: bool,
    /// Whether, without the legacy mode, each queue's fraction of the cluster is derived from its resources. Quirk: the
    /// constructor of `CapacitySchedulerQueueCapacityHandler` settles this once, from `yarn-site.xml` and the file on
    /// the class path. Otherwise a queue with a weight counts as having no capacity, and so takes no applications
    /// unless it is given a limit.
    pub derives_fractions: bool,
    pub templates: Templates,
    /// Root first, and every queue before its children.
    pub queues: Vec<Arc<QueueSettings>>,
    pub max_apps: i32,
    /// What a leaf gets in place of its share of `max_apps`.
    pub max_apps_per_queue: Option<i32>,
    /// Whether a request at a limit may give up one of its reservations for room elsewhere.
    pub reservations_continue_looking: bool,
    pub node_locality_delay: i32,
    pub rack_locality_additional_delay: Option<i32>,
    pub rack_locality_full_reset: bool,
    /// `None` if heartbeats do the scheduling.
    pub asynchronous: Option<AsyncSchedulingSettings>,
    /// `None` if each search is for one node.
    pub multi_node: Option<MultiNodeSettings>,
    pub assignments_per_heartbeat: u32,
    pub off_switch_per_heartbeat: u32,
    pub mappings: Mappings,
    /// `None` while preemption is off.
    pub preemption: Option<CapacityPreemption>,
    pub monitors: Vec<MonitorPolicy>,
    /// How many applications of one user may run at once, unless `parallel_apps_of_users` names the user.
    pub parallel_apps_per_user: i32,
    pub parallel_apps_of_users: FxHashMap<String, i32>,
    /// The paths whose `state` is `STOPPED`, listed as queues or not. A refresh may remove these.
    pub stopped_paths: FxHashSet<String>,
}

#[derive(Clone, Debug)]
pub struct QueueSettings {
    pub path: Text,
    /// An index into [`CapacitySettings::queues`]; `None` for root and for a queue made on demand.
    pub parent: Option<usize>,
    pub source: QueueSource,
    pub creation: AutoCreation,
    /// For display: fractions of the parent's guarantee and maximum on unlabelled nodes, where percentages or
    /// weights settle them whatever the cluster's size. Otherwise 0 and 1.
    pub capacity: f32,
    pub max_capacity: f32,
    /// The unlabelled partition, then each label that the queue has settings for.
    pub partitions: Vec<PartitionSettings>,
    pub labels: QueueLabels,
    /// The state in which the queue starts.
    pub state: QueueState,
    /// Whether `state` is the queue's own setting. If not, a refresh leaves the queue as it is.
    pub state_is_set: bool,
    pub max_parallel_apps: i32,
    pub priority: i32,
    /// Whether this queue's children are served by priority, not by use alone.
    pub children_by_priority: bool,
    pub preemption_disabled: PreemptionDisabled,
    pub max_allocation: Resource,
    pub lifetimes: Lifetimes,
    /// Whether, with multi-node placement, requests try all nodes, least used first. If not, they try only the first.
    pub sorts_nodes: bool,
    pub user_weights: BTreeMap<String, f32>,
    pub submitters: Acl,
    pub administrators: Acl,
    pub priority_acl: PriorityAcl,
    pub leaf: Option<LeafSettings>,
}

#[derive(Clone, Copy, Debug)]
pub struct LeafSettings {
    pub order: OrderingPolicy,
    pub min_user_limit_percent: f32,
    /// -1 lifts the ceiling.
    pub user_limit_factor: f32,
    pub max_am_percent: f32,
    pub max_apps: Option<i32>,
    pub default_priority: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OrderingPolicy {
    Fifo,
    Fair { size_based_weight: bool },
}

fn global(name: &str) -> String {
    format!("{CAPACITY}{name}")
}

impl CapacitySettings {
    pub(super) fn read(reader: &mut Reader, resources: &ResourceTypes) -> Self {
        let resources = &as_in_own_file(reader.properties, resources);
        let calculator = read_calculator(reader, resources);
        let legacy_mode = reader.flag(LEGACY_MODE).unwrap_or(true);
        let configured_labels = &ConfiguredLabels::read(reader);
        let mut queue_reader = QueueReader { reader, resources, calculator, legacy_mode, configured_labels };
        let queues = queue_reader.tree();
        let templates = Templates::read(&mut queue_reader, &queues);
        siblings::check_maximums(reader, &queues);
        warnings::warn_of_shares(reader);
        warnings::warn_of_maximums(reader, &queues);
        let per_heartbeat = |name: &str| global(&format!("per-node-heartbeat.{name}"));
        let multiple = reader.flag(&per_heartbeat("multiple-assignments-enabled")).unwrap_or(true);
        let assignments = match reader.int(&per_heartbeat("maximum-container-assignments")).unwrap_or(100) {
            _ if !multiple => 1,
            -1 => u32::MAX,
            limit => limit.max(1).unsigned_abs(),
        };
        let off_switch = reader.int(&per_heartbeat("maximum-offswitch-assignments")).unwrap_or(1);
        Self {
            calculator,
            legacy_mode,
            derives_fractions: !legacy_mode,
            templates,
            monitors: MonitorPolicy::read_all(reader),
            preemption: CapacityPreemption::read(reader),
            mappings: Mappings::read(reader, &queues),
            queues,
            parallel_apps_per_user: reader.int(&global("user.max-parallel-apps")).unwrap_or(i32::MAX),
            parallel_apps_of_users: users_parallel_apps(reader),
            stopped_paths: stopped_paths(reader),
            max_apps: reader.int(&global("maximum-applications")).unwrap_or(10_000),
            max_apps_per_queue: reader.int(&global("global-queue-max-application")).filter(|&limit| limit > 0),
            reservations_continue_looking: reader.flag(&global("reservations-continue-look-all-nodes")).unwrap_or(true),
            node_locality_delay: reader.int(&global("node-locality-delay")).unwrap_or(40),
            rack_locality_additional_delay: reader.int(&global("rack-locality-additional-delay")).filter(|&n| n >= 0),
            rack_locality_full_reset: reader.flag(&global("rack-locality-full-reset")).unwrap_or(true),
            asynchronous: AsyncSchedulingSettings::read(reader),
            multi_node: MultiNodeSettings::read(reader),
            assignments_per_heartbeat: assignments,
            off_switch_per_heartbeat: off_switch.max(1).unsigned_abs(),
        }
    }

    /// How long a queue that was made on demand may be idle, if a monitor removes such queues.
    pub fn queue_expiration(&self) -> Option<Millis> {
        self.monitors.iter().find_map(|policy| match *policy {
            MonitorPolicy::QueueDeletion { expiration } => Some(expiration),
            MonitorPolicy::Preemption | MonitorPolicy::QueueManagement { .. } => None,
        })
    }

    pub fn queue(&self, path: &str) -> Option<&Arc<QueueSettings>> {
        self.queues.iter().find(|queue| *queue.path == *path)
    }
}

/// `QueueAllocationSettings` takes the cluster's largest container from Capacity's own file, if that sets one.
fn as_in_own_file(properties: &Properties, resources: &ResourceTypes) -> ResourceTypes {
    let mut resources = resources.clone();
    for (key, value) in &properties.capacity_maximums {
        let index = MAXIMUM_ALLOCATION.iter().position(|known| known == key);
        if let (Some(index), Ok(amount)) = (index, value.trim().parse()) {
            resources.max.0[index] = amount;
        }
    }
    resources
}

fn read_calculator(reader: &mut Reader, resources: &ResourceTypes) -> ResourceCalculator {
    let expected = Expected::Calculator;
    let calculator = reader.parsed(&global("resource-calculator"), expected, |class| {
        match class.strip_prefix("org.apache.hadoop.yarn.util.resource.")? {
            "DefaultResourceCalculator" => Some(ResourceCalculator::Memory),
            "DominantResourceCalculator" => Some(ResourceCalculator::Dominant),
            _ => None,
        }
    });
    if calculator != Some(ResourceCalculator::Dominant) && resources.names.len() > 2 {
        let message = QueueProblem::NeedsDominantCalculator;
        reader.refuse("yarn.resource-types", message);
    }
    calculator.unwrap_or(ResourceCalculator::Memory)
}

impl QueueSettings {
    pub fn name(&self) -> &str {
        queue_path::name(&self.path)
    }

    pub fn partition(&self, label: &str) -> Option<&PartitionSettings> {
        self.partitions.iter().find(|partition| *partition.label == *label)
    }

    /// Whether the queue's capacity is nothing but absolute resources.
    pub fn is_absolute(&self, legacy_mode: bool) -> bool {
        let PartitionSettings { is_absolute, vector, .. } = self.partitions[0];
        if legacy_mode {
            is_absolute
        } else {
            vector.is_some_and(|it| it.iter().all(|it| it.0 == CapacityUnit::Absolute))
        }
    }

    pub fn depth(&self) -> usize {
        queue_path::depth(&self.path)
    }
}

fn parallel_apps(reader: &mut Reader, key: &str) -> Option<i32> {
    let text = reader.text(key)?;
    let limit = text.parse().ok();
    if limit.is_none() {
        reader.refuse(key, QueueProblem::BadParallelApps(text.clone()));
    }
    limit
}

fn users_parallel_apps(reader: &mut Reader) -> FxHashMap<String, i32> {
    let prefix = global("user.");
    let keys = reader.keys_under(&prefix);
    let limit = |key: &str| {
        let user = key[prefix.len()..].strip_suffix(".max-parallel-apps")?;
        Some((user.to_owned(), parallel_apps(reader, key)?))
    };
    keys.into_iter().filter_map(limit).collect()
}

fn stopped_paths(reader: &Reader) -> FxHashSet<String> {
    let stopped = |key: &str| {
        let path = key[CAPACITY.len()..].strip_suffix(".state")?;
        (reader.properties.get(key)? == "STOPPED").then(|| path.to_owned())
    };
    reader.keys_under(CAPACITY).into_iter().filter_map(stopped).collect()
}
