//! Reading the queue tree, with the checks that Hadoop makes as it builds the queues.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{AppOrder, LeafSettings, PriorityAcl, QueueSettings, global, parallel_apps};
use crate::config::reader::{self, Reader};
use crate::config::{Acl, CAPACITY, ResourceTypes};
use crate::model::{QueueState, Resource, Text, units};

const MAX_QUEUES: usize = 20_000;
const MAX_DEPTH: usize = 50;
/// How far the children's capacities may be from adding up to the whole.
const SUM_TOLERANCE: f32 = 0.0005;

pub fn read(reader: &mut Reader, resources: &ResourceTypes) -> Vec<Arc<QueueSettings>> {
    let mut tree = TreeReader { reader, resources, queues: Vec::new() };
    tree.read_queue("root".into(), None);
    tree.queues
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
            state_is_set: self.reader.properties.contains(&keys.of("state")),
            max_parallel_apps: self.max_parallel_apps(keys),
            priority_acl: if is_leaf {
                PriorityAcl::read(self.reader, &keys.of("acl_application_max_priority"))
            } else {
                PriorityAcl::default()
            },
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

    fn max_parallel_apps(&mut self, keys: Keys) -> i32 {
        let default = self.reader.int(&global("max-parallel-apps")).unwrap_or(i32::MAX);
        parallel_apps(self.reader, &keys.of("max-parallel-apps")).unwrap_or(default)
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
