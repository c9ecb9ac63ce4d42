//! When and where Capacity looks for containers: on heartbeats or in a thread of its own, and on one node or on all of a
//! partition's. Models the reading that `AsyncSchedulingConfiguration` and `MultiNodeSortingManager` do.

use super::queues::Keys;
use super::{QueueProblem, global};
use crate::config::reader::{Reader, trim};
use crate::config::{Change, KeyProblem};
use crate::model::Millis;

pub const ASYNCHRONOUS: &str = "yarn.scheduler.capacity.schedule-asynchronously.enable";
pub const MULTI_NODE: &str = "yarn.scheduler.capacity.multi-node-placement-enabled";
const SORTING: &str = "multi-node-sorting.policy";
const BY_USAGE: &str = ".ResourceUsageMultiNodeLookupPolicy";

#[derive(Clone, Copy, Debug)]
pub struct AsyncSchedulingSettings {
    /// From the end of one pass to the start of the next.
    pub interval: Millis,
    /// No pass begins while more proposals than this wait to be committed.
    pub max_pending_backlogs: usize,
}

impl AsyncSchedulingSettings {
    /// `None` if heartbeats do the scheduling.
    pub(super) fn read(reader: &mut Reader) -> Option<Self> {
        if !reader.flag(ASYNCHRONOUS).unwrap_or(reader.has(Change::AsynchronousByDefault)) {
            return None;
        }
        let key = |name: &str| global(&format!("schedule-asynchronously.{name}"));
        if reader.int(&key("maximum-threads")).is_some_and(|threads| threads > 1) {
            reader.warn(&key("maximum-threads"), QueueProblem::OneSchedulingThread);
        }
        Some(Self {
            interval: reader.millis(&key("scheduling-interval-ms")).unwrap_or(5).max(1),
            max_pending_backlogs: reader.int(&key("maximum-pending-backlogs")).unwrap_or(100).max(0) as usize,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct MultiNodeSettings {
    /// Whether a request passes over reserved nodes.
    pub skips_reserved_nodes: bool,
}

impl MultiNodeSettings {
    /// `None` if each search is for one node.
    pub(super) fn read(reader: &mut Reader) -> Option<Self> {
        let is_on = reader.flag(MULTI_NODE) == Some(true);
        for name in reader.list(&global(&format!("{SORTING}.names"))) {
            let key = |setting: &str| global(&format!("{SORTING}.{name}.{setting}"));
            if reader.text(&key("class")).is_none() && name != "default" {
                reader.refuse(
                    &global(&format!("{SORTING}.names")),
                    QueueProblem::SortingPolicyWithoutClass(name.clone()),
                );
            }
            if reader.millis(&key("sorting-interval.ms")).is_some_and(|interval| interval > 0 && is_on) {
                reader.warn(&key("sorting-interval.ms"), KeyProblem::NotModelled);
            }
        }
        if !is_on {
            return None;
        }
        let skips = reader.flag(&global("skip-allocate-on-nodes-with-reserved-containers"));
        Some(Self { skips_reserved_nodes: skips == Some(true) })
    }
}

/// `getMultiNodesSortingAlgorithmPolicy`: whether a queue's requests try a partition's nodes least used first. A policy
/// counts only if `multi-node-sorting.policy.names` lists its class.
pub(super) fn sorts_nodes(reader: &mut Reader, keys: Keys) -> bool {
    let key = Some(keys.of(SORTING)).filter(|key| reader.properties.contains(key)).unwrap_or_else(|| global(SORTING));
    let Some(name) = reader.text(&key).filter(|name| !name.is_empty()) else { return false };
    let class_key = |name: &str| global(&format!("{SORTING}.{name}.class"));
    let Some(class) = reader.text(&class_key(trim(&name))).filter(|class| !class.is_empty()) else {
        reader.refuse(&key, QueueProblem::SortingPolicyWithoutClass(trim(&name).into()));
        return false;
    };
    if !trim(&class).ends_with(BY_USAGE) {
        reader.refuse(&class_key(trim(&name)), QueueProblem::UnknownSortingPolicy(trim(&class).into()));
    }
    let listed = reader.list(&global(&format!("{SORTING}.names")));
    listed.iter().any(|name| reader.text(&class_key(name)).is_none_or(|class| trim(&class).ends_with(BY_USAGE)))
}
