//! What AMs ask for, and what they get. Models `ResourceRequest`, `SchedulerRequestKey`, `Container` and
//! `ContainerStatus`.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::{ContainerId, NodeId, Place, Resource};

/// Requests with one key describe the same containers. Lower keys are served first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SchedulerRequestKey {
    pub priority: i32,
    pub request: i64,
    /// Set if what is wanted is a change to this container's size. Such keys come after all others.
    pub resizes: Option<ContainerId>,
}

impl SchedulerRequestKey {
    pub const fn new(priority: i32, request: i64) -> Self {
        Self { priority, request, resizes: None }
    }
}

impl Ord for SchedulerRequestKey {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |key: &Self| (key.resizes.is_some(), key.priority, key.request);
        rank(self).cmp(&rank(other)).then_with(|| self.resizes.cmp(&other.resizes))
    }
}

impl PartialOrd for SchedulerRequestKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// `ResourceRequest`, or _ask_: how many containers of a key are wanted at one place. An ask replaces the last ask for
/// the same key and place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ResourceRequest<P = Place> {
    #[serde(default)]
    pub priority: i32,
    #[serde(default)]
    pub request: i64,
    /// Anywhere if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<P>,
    pub size: Resource,
    pub count: i32,
    /// `relaxLocality`: whether containers may be placed at this level when a narrower level does not work out.
    #[serde(default = "relaxed")]
    pub relax: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}

fn relaxed() -> bool {
    true
}

impl ResourceRequest {
    pub fn new(key: SchedulerRequestKey, place: Place, size: Resource, count: i32) -> Self {
        let SchedulerRequestKey { priority, request, .. } = key;
        Self { priority, request, at: Some(place), size, count, relax: true, label: None }
    }

    pub fn key(&self) -> SchedulerRequestKey {
        SchedulerRequestKey::new(self.priority, self.request)
    }

    pub fn place(&self) -> Place {
        self.at.unwrap_or(Place::ANY)
    }
}

/// `NodeType`: which of a key's asks a container answers. The more local type is the lower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NodeType {
    Node,
    Rack,
    OffSwitch,
}

/// A container as its master receives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Container {
    pub id: ContainerId,
    pub node: NodeId,
    pub size: Resource,
    pub key: SchedulerRequestKey,
}

/// A container's exit status: the process's own, or one of YARN's negative codes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExitStatus(pub i32);

impl ExitStatus {
    pub const SUCCESS: Self = Self(0);
    /// Released, expired, or lost with its node.
    pub const ABORTED: Self = Self(-100);
    pub const DISKS_FAILED: Self = Self(-101);
    pub const PREEMPTED: Self = Self(-102);
    pub const KILLED_EXCEEDED_VMEM: Self = Self(-103);
    pub const KILLED_EXCEEDED_PMEM: Self = Self(-104);
    pub const KILLED_BY_RM: Self = Self(-106);

    /// Whether an AM that ended like this is blameless, so that its attempt does not count towards the limit.
    pub fn is_clusters_fault(self) -> bool {
        matches!(self, Self::ABORTED | Self::DISKS_FAILED | Self::PREEMPTED | Self::KILLED_BY_RM)
    }

    pub fn is_for_memory(self) -> bool {
        matches!(self, Self::KILLED_EXCEEDED_VMEM | Self::KILLED_EXCEEDED_PMEM)
    }

    /// Whether the node might be to blame: anything but success and YARN's own kills, -100 to -107.
    pub fn should_count_towards_node_blacklisting(self) -> bool {
        !matches!(self.0, 0 | -107..=-100)
    }
}

/// `ContainerStatus` of a container that has ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ContainerStatus {
    pub id: ContainerId,
    #[serde(default)]
    pub exit: ExitStatus,
}
