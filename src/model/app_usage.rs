//! What an application has used, over all its attempts. Models `RMAppMetrics`.

use super::Resource;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AppUsage {
    /// The containers' sizes, each times the seconds since its allocation, and rounded down.
    pub resource_seconds: Resource,
    pub preempted_resource_seconds: Resource,
    pub preempted_resources: Resource,
    pub preempted_ams: u32,
    pub preempted_others: u32,
    pub has_had_container: bool,
    /// Quirk: only Capacity calls `incNumAllocatedContainers`, so the other schedulers leave this at 0.
    pub allocated_containers: u32,
}
