//! Reading the queue tree, with the checks that Hadoop makes as it builds the queues. Models
//! `CapacitySchedulerQueueManager.parseQueue` and `AbstractCSQueue.setupQueueConfigs`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::partitions::ConfiguredLabels;
use super::placement::sorts_nodes;
use super::{
    AutoCreation, LeafSettings, Lifetimes, OrderingPolicy, PartitionSettings, PriorityAcl, QueueProblem, QueueSettings,
    QueueSource, global, parallel_apps,
};
use crate::config::reader::Reader;
use crate::config::{Acl, CAPACITY, Change, Expected, PreemptionDisabled, ResourceTypes};
use crate::model::{QueueState, Resource, ResourceCalculator, Text, units};

const MAX_QUEUES: usize = 20_000;
pub(super) const MAX_DEPTH: usize = 50;

pub(super) struct QueueReader<'a, 'b> {
    pub reader: &'a mut Reader<'b>,
    pub resources: &'a ResourceTypes,
    pub calculator: ResourceCalculator,
    pub legacy_mode: bool,
    pub configured_labels: &'a ConfiguredLabels,
}

/// The keys of one queue.
#[derive(Clone, Copy)]
pub(super) struct Keys<'a>(pub &'a str);

impl Keys<'_> {
    pub fn of(self, setting: &str) -> String {
        format!("{CAPACITY}{}.{setting}", self.0)
    }
}

impl QueueReader<'_, '_> {
    pub fn tree(&mut self) -> Vec<Arc<QueueSettings>> {
        let mut queues = Vec::new();
        self.branch("root".into(), None, &mut queues);
        queues.into_iter().map(Arc::new).collect()
    }

    /// Adds a queue and all below it to `queues`; returns its index, if its capacities could be read.
    fn branch(&mut self, path: Text, parent: Option<usize>, queues: &mut Vec<QueueSettings>) -> Option<usize> {
        let keys = Keys(&path);
        let names = self.child_names(keys, queues.len());
        let (above, errors) = (parent.map(|index| &queues[index]), self.reader.errors.len());
        let partitions = self.partitions(keys, self.configured_labels.of(&path), above);
        let is_sound = self.reader.errors.len() == errors;
        let creation = self.creation(keys, false);
        let is_childless = names.is_empty() && !creation.makes_queues();
        let is_leaf = is_childless && !creation.is_reservable && parent.is_some();
        let mut queue = QueueSettings { parent, creation, ..self.queue(path.clone(), above, partitions, is_leaf) };
        self.check_creation(&queue, !names.is_empty());
        let (index, reservation) =
            (queues.len(), queue.creation.is_reservable.then(|| self.reservation_leaf(&mut queue)));
        queues.push(queue);
        queues.extend(reservation.map(|leaf| QueueSettings { parent: Some(index), ..leaf }));
        if is_childless && parent.is_none() {
            self.reader.refuse(&keys.of("queues"), QueueProblem::NoQueues);
        }
        let children: Vec<_> =
            names.iter().map(|name| self.branch(format!("{path}.{name}").into(), Some(index), queues)).collect();
        let sound: Vec<_> = children.iter().flatten().map(|&child| &queues[child]).collect();
        self.check_sizes(&queues[index], parent.map(|parent| &queues[parent]), &sound);
        if is_sound && !sound.is_empty() && sound.len() == children.len() {
            self.check_siblings(&queues[index], &sound);
            summarize_weights(&children.into_iter().flatten().collect::<Vec<_>>(), queues);
        }
        is_sound.then_some(index)
    }

    /// Reads one queue, apart from its place in the tree.
    pub fn queue(
        &mut self,
        path: Text,
        parent: Option<&QueueSettings>,
        partitions: Vec<PartitionSettings>,
        is_leaf: bool,
    ) -> QueueSettings {
        let keys = Keys(&path);
        let user_weights = self.user_weights(keys, parent);
        let mut acl = |setting: &str| {
            let default = if parent.is_none() { "*" } else { " " };
            Acl::parse(self.reader.text(&keys.of(setting)).as_deref().unwrap_or(default))
        };
        QueueSettings {
            path: path.clone(),
            parent: None,
            source: QueueSource::Listed,
            creation: AutoCreation::default(),
            submitters: acl("acl_submit_applications"),
            administrators: acl("acl_administer_queue"),
            capacity: partitions[0].capacity,
            max_capacity: partitions[0].max_capacity,
            labels: self.labels(keys, parent, is_leaf),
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
            preemption_disabled: PreemptionDisabled::read(
                self.reader,
                |name| keys.of(name),
                parent.map(|it| it.preemption_disabled).unwrap_or_default(),
            ),
            max_allocation: self.max_allocation(keys, parent),
            lifetimes: Lifetimes::read(self.reader, keys, parent.map(|parent| parent.lifetimes)),
            sorts_nodes: sorts_nodes(self.reader, keys),
            leaf: is_leaf.then(|| self.leaf(keys, &user_weights, partitions[0].max_am_percent)),
            partitions,
            user_weights,
        }
    }

    fn child_names(&mut self, keys: Keys, queues_so_far: usize) -> Vec<String> {
        let key = keys.of("queues");
        let names = self.reader.list(&key);
        let mut sorted: Vec<_> = names.iter().collect();
        sorted.sort();
        let fault = if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            QueueProblem::ListedTwice(pair[0].clone())
        } else if let Some(name) = names.iter().find(|name| name.contains('.')) {
            QueueProblem::DotInName(name.clone())
        } else if queues_so_far + names.len() > MAX_QUEUES {
            QueueProblem::TooManyQueues { limit: MAX_QUEUES }
        } else if !names.is_empty() && keys.0.matches('.').count() >= MAX_DEPTH {
            QueueProblem::TooDeep { limit: MAX_DEPTH }
        } else {
            return names;
        };
        self.reader.refuse(&key, fault);
        Vec::new()
    }

    fn state(&mut self, keys: Keys, parent: Option<&QueueSettings>) -> QueueState {
        let key = keys.of("state");
        let inherited = parent.map_or(QueueState::Running, |parent| parent.state);
        // Quirk: `CapacitySchedulerConfiguration.getConfiguredState` does not trim the value.
        match self.reader.text(&key).map(|text| text.to_ascii_uppercase()).as_deref() {
            None => {}
            Some("STOPPED") => return QueueState::Stopped,
            Some("RUNNING") if inherited == QueueState::Running => {}
            Some("RUNNING") => self.reader.refuse(&key, QueueProblem::RunningUnderStopped),
            Some(other) => self.reader.refuse(&key, QueueProblem::UnknownState(other.into())),
        }
        inherited
    }

    fn max_parallel_apps(&mut self, keys: Keys) -> i32 {
        let default = self.reader.int(&global("max-parallel-apps")).unwrap_or(i32::MAX);
        parallel_apps(self.reader, &keys.of("max-parallel-apps")).unwrap_or(default)
    }

    fn children_by_priority(&mut self, keys: Keys, parent: Option<&QueueSettings>) -> bool {
        let expected = Expected::ParentPolicy;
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
        let whole = self.reader.parsed(&key, Expected::Size, |text| parse_size(text, self.resources));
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
            self.reader.refuse(&key, QueueProblem::AboveClusterAllocation(cluster));
        }
        max.componentwise_min(cluster)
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

    /// `minimum-user-limit-percent` and `user-limit-factor`.
    pub fn user_limits(&mut self, keys: Keys) -> (f32, f32) {
        let mut inherited = |setting: &str, default: f32| {
            let default = self.reader.float(&global(setting)).unwrap_or(default);
            self.reader.float(&keys.of(setting)).unwrap_or(default)
        };
        let limits = (inherited("minimum-user-limit-percent", 100.0), inherited("user-limit-factor", 1.0));
        let percent = keys.of("minimum-user-limit-percent");
        let is_whole = self.reader.text(&percent).is_none_or(|text| text.trim().parse::<i32>().is_ok());
        if !is_whole && !self.reader.has(Change::UserLimitDefaults) {
            self.reader.refuse_without(Change::UserLimitDefaults, &percent);
        }
        limits
    }

    fn leaf(&mut self, keys: Keys, weights: &BTreeMap<String, f32>, max_am_percent: f32) -> LeafSettings {
        let (min_user_limit_percent, user_limit_factor) = self.user_limits(keys);
        let leaf = LeafSettings {
            min_user_limit_percent,
            user_limit_factor,
            max_am_percent,
            order: self.app_order(keys),
            max_apps: self.reader.int(&keys.of("maximum-applications")).filter(|&limit| limit >= 0),
            default_priority: self.reader.int(&keys.of("default-application-priority")).unwrap_or(0),
        };
        let heaviest = 100.0 / leaf.min_user_limit_percent.min(100.0);
        for (user, weight) in weights.iter().filter(|(_, weight)| !(0.0..=heaviest).contains(*weight)) {
            let message = QueueProblem::UserWeightOutOfRange { weight: *weight, heaviest };
            self.reader.refuse(&keys.of(&format!("user-settings.{user}.weight")), message);
        }
        leaf
    }

    fn app_order(&mut self, keys: Keys) -> OrderingPolicy {
        let size_based_weight =
            self.reader.flag(&keys.of("ordering-policy.fair.enable-size-based-weight")) == Some(true);
        let order = self.reader.parsed(&keys.of("ordering-policy"), Expected::LeafPolicy, |policy| {
            match policy.trim_start_matches("org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.") {
                "fifo" | "FifoOrderingPolicy" | "fifo-with-partitions" | "fifo-for-pending-apps" => {
                    Some(OrderingPolicy::Fifo)
                }
                "fair" | "FairOrderingPolicy" => Some(OrderingPolicy::Fair { size_based_weight }),
                _ => None,
            }
        });
        order.unwrap_or(OrderingPolicy::Fifo)
    }
}

/// Gives siblings that all have weights the fractions that the weights amount to.
fn summarize_weights(siblings: &[usize], queues: &mut [QueueSettings]) {
    let weights: Option<Vec<f32>> = siblings.iter().map(|&index| queues[index].partitions[0].weight).collect();
    let sum: f32 = weights.iter().flatten().sum();
    for (&index, weight) in siblings.iter().zip(weights.into_iter().flatten()).filter(|_| sum > 0.0) {
        queues[index].capacity = weight / sum;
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
