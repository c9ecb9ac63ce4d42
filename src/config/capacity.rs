//! `capacity-scheduler.xml`: the queue tree and its limits. Models `CapacitySchedulerConfiguration`,
//! and the checks that Hadoop makes as it builds the queues.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::reader::{self, Reader};
use super::settings::ResourceTypes;
use super::{Acl, CAPACITY};
use crate::model::{Calculator, QueueState, Resource, Text, units};

const MAX_QUEUES: usize = 20_000;
const MAX_DEPTH: usize = 50;
/// How far the children's capacities may be from adding up to the whole.
const SUM_TOLERANCE: f32 = 0.0005;

#[derive(Clone, Debug)]
pub struct CapacitySettings {
    pub calculator: Calculator,
    /// Root first, and every queue before its children.
    pub queues: Vec<Arc<QueueSettings>>,
    pub max_apps: i32,
    /// What a leaf gets in place of its share of `max_apps`.
    pub max_apps_per_queue: Option<i32>,
    /// Whether a request at a limit may trade one of its reservations for room elsewhere.
    pub look_past_reservations: bool,
    pub node_locality_delay: i32,
    pub rack_locality_additional_delay: Option<i32>,
    pub rack_locality_full_reset: bool,
    pub assignments_per_heartbeat: u32,
    pub off_switch_per_heartbeat: u32,
}

#[derive(Clone, Debug)]
pub struct QueueSettings {
    pub path: Text,
    /// An index into [`CapacitySettings::queues`].
    pub parent: Option<usize>,
    /// Fractions of the parent's guarantee and of the parent's maximum.
    pub capacity: f32,
    pub max_capacity: f32,
    pub state: QueueState,
    pub priority: i32,
    /// Whether this queue's children are served by priority, not by use alone.
    pub children_by_priority: bool,
    pub max_allocation: Resource,
    pub user_weights: BTreeMap<String, f32>,
    pub submitters: Acl,
    pub administrators: Acl,
    pub leaf: Option<LeafSettings>,
}

#[derive(Clone, Copy, Debug)]
pub struct LeafSettings {
    pub order: AppOrder,
    pub min_user_limit_percent: f32,
    /// -1 lifts the ceiling.
    pub user_limit_factor: f32,
    pub master_fraction: f32,
    pub max_apps: Option<i32>,
    pub default_priority: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AppOrder {
    Fifo,
    Fair { size_based_weight: bool },
}

fn global(name: &str) -> String {
    format!("{CAPACITY}{name}")
}

impl CapacitySettings {
    pub(super) fn read(reader: &mut Reader, resources: &ResourceTypes) -> Self {
        let calculator = read_calculator(reader, resources);
        let mut tree = TreeReader { reader, resources, queues: Vec::new() };
        tree.read_queue("root".into(), None);
        let queues = tree.queues;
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
            queues,
            max_apps: reader.int(&global("maximum-applications")).unwrap_or(10_000),
            max_apps_per_queue: reader.int(&global("global-queue-max-application")).filter(|&limit| limit > 0),
            look_past_reservations: reader.flag(&global("reservations-continue-look-all-nodes")).unwrap_or(true),
            node_locality_delay: reader.int(&global("node-locality-delay")).unwrap_or(40),
            rack_locality_additional_delay: reader.int(&global("rack-locality-additional-delay")).filter(|&n| n >= 0),
            rack_locality_full_reset: reader.flag(&global("rack-locality-full-reset")).unwrap_or(true),
            assignments_per_heartbeat: assignments,
            off_switch_per_heartbeat: off_switch.max(1).unsigned_abs(),
        }
    }

    pub fn children(&self, parent: usize) -> impl Iterator<Item = &Arc<QueueSettings>> {
        self.queues.iter().filter(move |queue| queue.parent == Some(parent))
    }

    pub(super) fn why_unused(&self, key: &str) -> String {
        let rest = &key[CAPACITY.len()..];
        let orphan = ["capacity", "maximum-capacity", "user-limit-factor", "state", "queues"]
            .iter()
            .find_map(|setting| rest.strip_suffix(setting)?.strip_suffix('.'))
            .filter(|path| path.starts_with("root.") && !path.contains(".accessible-node-labels"))
            .filter(|path| !self.queues.iter().any(|queue| *queue.path == **path));
        match orphan {
            Some(path) => format!("no parent lists a queue {path}, so Hadoop ignores this"),
            None => "not modelled, or not a key that Hadoop reads; it has no effect here".into(),
        }
    }
}

fn read_calculator(reader: &mut Reader, resources: &ResourceTypes) -> Calculator {
    let expected = "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator or its DominantResourceCalculator";
    let calculator = reader.parsed(&global("resource-calculator"), expected, |class| {
        match class.strip_prefix("org.apache.hadoop.yarn.util.resource.")? {
            "DefaultResourceCalculator" => Some(Calculator::Memory),
            "DominantResourceCalculator" => Some(Calculator::Dominant),
            _ => None,
        }
    });
    if calculator != Some(Calculator::Dominant) && resources.names.len() > 2 {
        let message =
            format!("extra resource types need {CAPACITY}resource-calculator to be DominantResourceCalculator");
        reader.refuse("yarn.resource-types", message);
    }
    calculator.unwrap_or(Calculator::Memory)
}

impl QueueSettings {
    /// The last part of the path.
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    pub fn depth(&self) -> usize {
        self.path.matches('.').count()
    }
}

struct TreeReader<'a, 'b> {
    reader: &'a mut Reader<'b>,
    resources: &'a ResourceTypes,
    queues: Vec<Arc<QueueSettings>>,
}

/// The keys of one queue.
#[derive(Clone, Copy)]
struct Keys<'a>(&'a str);

impl Keys<'_> {
    fn of(self, setting: &str) -> String {
        format!("{CAPACITY}{}.{setting}", self.0)
    }
}

impl TreeReader<'_, '_> {
    /// Reads a queue and all below it; returns its capacity, if that could be read.
    fn read_queue(&mut self, path: Text, parent_index: Option<usize>) -> Option<f32> {
        let keys = Keys(&path);
        let parent = parent_index.map(|index| self.queues[index].clone());
        let parent = parent.as_deref();
        let children = self.child_names(keys);
        let capacity = self.capacity(keys, parent.is_none());
        let user_weights = self.user_weights(keys, parent);
        let is_leaf = children.is_empty();
        let mut acl = |setting: &str| {
            let default = if parent.is_none() { "*" } else { " " };
            Acl::parse(self.reader.text(&keys.of(setting)).as_deref().unwrap_or(default))
        };
        let queue = QueueSettings {
            path: path.clone(),
            parent: parent_index,
            submitters: acl("acl_submit_applications"),
            administrators: acl("acl_administer_queue"),
            capacity: capacity.unwrap_or(0.0),
            max_capacity: self.max_capacity(keys),
            state: self.state(keys, parent),
            priority: self.reader.int(&keys.of("priority")).unwrap_or(0),
            children_by_priority: !is_leaf && self.children_by_priority(keys, parent),
            max_allocation: self.max_allocation(keys, parent),
            leaf: (is_leaf && parent.is_some()).then(|| self.leaf(keys, &user_weights)),
            user_weights,
        };
        let index = self.queues.len();
        self.queues.push(Arc::new(queue));
        if is_leaf && parent.is_none() {
            self.reader.refuse(&keys.of("queues"), "root lists no queues; it needs at least one, such as `default`");
        } else if !is_leaf {
            let shares: Vec<_> =
                children.iter().map(|name| self.read_queue(format!("{path}.{name}").into(), Some(index))).collect();
            if let (Some(own), Some(shares)) = (capacity, shares.into_iter().collect::<Option<Vec<_>>>()) {
                self.check_sum(keys, own, &children, &shares);
            }
        }
        capacity
    }

    fn child_names(&mut self, keys: Keys) -> Vec<String> {
        let key = keys.of("queues");
        let names = self.reader.list(&key);
        let mut sorted: Vec<_> = names.iter().collect();
        sorted.sort_unstable();
        let fault = if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            format!("`{}` is listed twice", pair[0])
        } else if let Some(name) = names.iter().find(|name| name.contains('.')) {
            format!("`{name}` has a dot in it; list each level under its own parent")
        } else if self.queues.len() + names.len() > MAX_QUEUES {
            format!("over the limit of {MAX_QUEUES} queues")
        } else if !names.is_empty() && keys.0.matches('.').count() >= MAX_DEPTH {
            format!("queues nest deeper than the limit of {MAX_DEPTH}")
        } else {
            return names;
        };
        self.reader.refuse(&key, fault);
        Vec::new()
    }

    fn capacity(&mut self, keys: Keys, is_root: bool) -> Option<f32> {
        let key = keys.of("capacity");
        match self.reader.text(&key) {
            _ if is_root => Some(1.0),
            None => Some(0.0),
            Some(_) if self.refuse_other_modes(&key) => None,
            Some(_) => {
                let in_range = |text: &str| reader::float(text).filter(|percent| (0.0..=100.0).contains(percent));
                self.reader.parsed(&key, "a percentage from 0 to 100", in_range).map(|percent| percent / 100.0)
            }
        }
    }

    fn max_capacity(&mut self, keys: Keys) -> f32 {
        let key = keys.of("maximum-capacity");
        let percent = if self.refuse_other_modes(&key) { None } else { self.reader.float(&key) };
        percent.filter(|&percent| percent != -1.0).unwrap_or(100.0) / 100.0
    }

    fn refuse_other_modes(&mut self, key: &str) -> bool {
        let text = self.reader.text(key).unwrap_or_default();
        let text = text.trim();
        let other = text.starts_with('[') || text.strip_suffix('w').and_then(reader::float).is_some();
        if other {
            self.reader.refuse(key, format!("Hadoop accepts `{text}`, but only percentages are modelled here"));
        }
        other
    }

    fn check_sum(&mut self, keys: Keys, own: f32, names: &[String], shares: &[f32]) {
        let sum: f32 = shares.iter().sum();
        let may_be_zero = self.reader.flag(&keys.of("allow-zero-capacity-sum")).unwrap_or(false);
        let parts: Vec<_> =
            names.iter().zip(shares).map(|(name, &share)| format!("{name} {}", units::percent(share))).collect();
        let (path, parts) = (keys.0, parts.join(" + "));
        let fault = if (1.0 - sum).abs() <= SUM_TOLERANCE {
            (own <= 0.0 && !may_be_zero)
                .then(|| format!("{path} has no capacity, so its children can have none: {parts}"))
        } else if sum > SUM_TOLERANCE || (own > SUM_TOLERANCE && !may_be_zero) {
            let sum = (f64::from(sum) * 1e4).round() / 100.0;
            Some(format!("the capacities of {path}'s children add up to {sum}%, not 100%: {parts}"))
        } else {
            None
        };
        if let Some(fault) = fault {
            self.reader.refuse(&keys.of("queues"), fault);
        }
    }

    fn state(&mut self, keys: Keys, parent: Option<&QueueSettings>) -> QueueState {
        let key = keys.of("state");
        let inherited = parent.map_or(QueueState::Running, |parent| parent.state);
        // Quirk: unlike most values, this one is not trimmed.
        match self.reader.text(&key).map(|text| text.to_uppercase()).as_deref() {
            None => {}
            Some("STOPPED") => return QueueState::Stopped,
            Some("RUNNING") if inherited == QueueState::Running => {}
            Some("RUNNING") => self.reader.refuse(&key, "a queue cannot be RUNNING while its parent is STOPPED"),
            Some(other) => self.reader.refuse(&key, format!("`{other}` is not RUNNING or STOPPED (spaces count here)")),
        }
        inherited
    }

    fn children_by_priority(&mut self, keys: Keys, parent: Option<&QueueSettings>) -> bool {
        let expected = "a policy for a parent queue: `utilization` or `priority-utilization`";
        let own = self.reader.parsed(&keys.of("ordering-policy"), expected, |policy| match policy {
            "utilization" => Some(false),
            "priority-utilization" => Some(true),
            _ => None,
        });
        own.unwrap_or_else(|| parent.is_some_and(|parent| parent.children_by_priority))
    }

    fn max_allocation(&mut self, keys: Keys, parent: Option<&QueueSettings>) -> Resource {
        let cluster = self.resources.max;
        let mut key = keys.of("maximum-allocation");
        let whole = self
            .reader
            .parsed(&key, "a size such as `memory-mb=4096,vcores=4`", |text| parse_size(text, self.resources));
        let mut max = whole.unwrap_or(parent.map_or(cluster, |parent| parent.max_allocation));
        for (index, suffix) in ["mb", "vcores"].into_iter().enumerate().filter(|_| whole.is_none()) {
            let part = keys.of(&format!("maximum-allocation-{suffix}"));
            if let Some(amount) = self.reader.long(&part).filter(|&amount| amount != -1) {
                max.0[index] = amount;
                if amount > cluster.0[index] {
                    key = part;
                }
            }
        }
        if !max.fits_in(cluster) {
            let cluster_size = units::size(cluster, &self.resources.names[..2]);
            self.reader.refuse(&key, format!("larger than the cluster's largest container ({cluster_size})"));
        }
        max.min_each(cluster)
    }

    fn user_weights(&mut self, keys: Keys, parent: Option<&QueueSettings>) -> BTreeMap<String, f32> {
        let mut weights = parent.map(|parent| parent.user_weights.clone()).unwrap_or_default();
        let prefix = keys.of("user-settings.");
        for key in self.reader.keys_under(&prefix) {
            if let Some(user) = key[prefix.len()..].strip_suffix(".weight") {
                weights.extend(self.reader.float(key).map(|weight| (user.to_owned(), weight)));
            }
        }
        weights
    }

    fn leaf(&mut self, keys: Keys, weights: &BTreeMap<String, f32>) -> LeafSettings {
        let mut inherited = |setting: &str, default: f32| {
            let default = self.reader.float(&global(setting)).unwrap_or(default);
            self.reader.float(&keys.of(setting)).unwrap_or(default)
        };
        let leaf = LeafSettings {
            min_user_limit_percent: inherited("minimum-user-limit-percent", 100.0),
            user_limit_factor: inherited("user-limit-factor", 1.0),
            master_fraction: inherited("maximum-am-resource-percent", 0.1),
            order: self.app_order(keys),
            max_apps: self.reader.int(&keys.of("maximum-applications")).filter(|&limit| limit >= 0),
            default_priority: self.reader.int(&keys.of("default-application-priority")).unwrap_or(0),
        };
        let heaviest = 100.0 / leaf.min_user_limit_percent.min(100.0);
        for (user, weight) in weights.iter().filter(|(_, weight)| !(0.0..=heaviest).contains(*weight)) {
            let message =
                format!("{weight} is not between 0 and {heaviest}, which is 100 / minimum-user-limit-percent");
            self.reader.refuse(&keys.of(&format!("user-settings.{user}.weight")), message);
        }
        leaf
    }

    fn app_order(&mut self, keys: Keys) -> AppOrder {
        let size_based_weight =
            self.reader.flag(&keys.of("ordering-policy.fair.enable-size-based-weight")) == Some(true);
        let order =
            self.reader.parsed(&keys.of("ordering-policy"), "a policy for a leaf queue: `fifo` or `fair`", |policy| {
                match policy.trim_start_matches("org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.") {
                    "fifo" | "FifoOrderingPolicy" | "fifo-with-partitions" | "fifo-for-pending-apps" => {
                        Some(AppOrder::Fifo)
                    }
                    "fair" | "FairOrderingPolicy" => Some(AppOrder::Fair { size_based_weight }),
                    _ => None,
                }
            });
        order.unwrap_or(AppOrder::Fifo)
    }
}

/// Reads `memory-mb=4096,vcores=4`; types that it leaves out are zero.
fn parse_size(text: &str, resources: &ResourceTypes) -> Option<Resource> {
    let mut size = Resource::ZERO;
    for pair in text.split(',') {
        let (name, amount) = pair.trim().split_once('=')?;
        let index = match name {
            "memory" => 0,
            "gpu" | "fpga" => resources.index_of(&format!("yarn.io/{name}"))?,
            _ => resources.index_of(name)?,
        };
        size.0[index] = if index == 0 { units::parse_memory(amount).ok()? } else { amount.parse().ok()? };
    }
    Some(size)
}
