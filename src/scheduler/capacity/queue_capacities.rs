//! A queue's figures for the nodes of one label. Models `QueueCapacities`, `QueueResourceQuotas` and `ResourceUsage`.

use super::managed_parent_queue::Entitlements;
use crate::config::PartitionSettings;
use crate::model::{Label, Resource, Scale};
use crate::scheduler::QueueId;

/// A way in which a node is offered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SchedulingMode {
    /// The node's.
    pub label: Label,
    /// Whether it is offered to requests without a label. The queues' shares of the label then do not limit them.
    pub ignores_exclusivity: bool,
}

impl SchedulingMode {
    pub fn respecting_exclusivity(label: Label) -> Self {
        Self { label, ignores_exclusivity: false }
    }

    /// The label of the requests that the node is offered to.
    pub fn requested_partition(self) -> Label {
        if self.ignores_exclusivity { Label::NONE } else { self.label }
    }
}

#[derive(Clone, Debug, Default)]
pub struct QueuePartition {
    /// Whether `accessible-node-labels` names the label.
    pub is_listed: bool,
    /// Fractions of the parent's guarantee and maximum: as configured, or derived from the resources.
    pub capacity: f32,
    pub max_capacity: f32,
    pub weight: Option<f32>,
    /// The weight as a fraction of all the siblings'. Quirk: it outlasts a refresh that takes the weights away.
    pub normalized_weight: f32,
    /// The guarantee and the maximum, if they are configured as absolute resources.
    pub min_size: Resource,
    pub max_size: Resource,
    pub max_am_percent: f32,
    /// What a managed parent has handed out, and whether one of its leaves has had its part.
    pub entitlements: Entitlements,
    pub is_activated: bool,
    /// Whether its guarantee is the one that the parent's `entitlements` hold for several leaves.
    pub shares_guarantee: bool,
    /// The guarantee and the maximum as fractions of the whole partition.
    pub absolute_capacity: f32,
    pub absolute_max_capacity: f32,
    /// Quirk: these two stay as they were when a refresh removes the queue's settings for the label.
    pub guaranteed: Resource,
    pub max: Resource,
    /// Reservations count as used.
    pub used: Resource,
    /// Since its parent last sorted it. The parent then has it among its `changed_children`.
    pub use_has_changed: bool,
    pub changed_children: Vec<QueueId>,
    /// Whether anything was ever used or wanted.
    pub is_touched: bool,
    pub reserved: Resource,
    pub pending: Resource,
    pub am_used: Resource,
    pub am_limit: Resource,
}

impl QueuePartition {
    pub fn unconfigure(&mut self) {
        (self.capacity, self.max_capacity, self.absolute_capacity, self.absolute_max_capacity) = (0.0, 0.0, 0.0, 0.0);
        (self.is_listed, self.weight, self.is_activated, self.entitlements) =
            (false, None, false, Entitlements::default());
        self.shares_guarantee = false;
    }

    pub fn configure(&mut self, settings: &PartitionSettings) {
        (self.capacity, self.max_capacity, self.weight) = (settings.capacity, settings.max_capacity, settings.weight);
        (self.min_size, self.max_size, self.max_am_percent) =
            (settings.min_size, settings.max_size, settings.max_am_percent);
    }

    pub fn add_pending(&mut self, size: Resource) {
        self.pending += size;
        self.is_touched = self.is_touched || !size.is_zero();
    }

    /// The guarantee as a fraction of the parent's, going by percentages and weights alone.
    pub fn fraction(&self, legacy_mode: bool) -> f32 {
        if legacy_mode { self.capacity.max(self.normalized_weight) } else { self.capacity }
    }

    /// Works out the fractions of the whole partition from those of the parent. Quirk: in legacy mode a fraction of
    /// zero changes nothing, so the refresh that takes a weight away leaves what its old share came to.
    pub fn update_absolute_capacities(&mut self, parent: &Self, legacy_mode: bool) {
        if !legacy_mode || self.fraction(true) > 0.0 {
            self.absolute_capacity = (self.fraction(legacy_mode) * parent.absolute_capacity).abs();
        }
        self.absolute_max_capacity = self.max_capacity.max(0.0) * parent.absolute_max_capacity;
    }

    /// Use as a fraction of the guarantee, or of the partition for a queue without a guarantee.
    pub fn used_capacity(&self, scale: &Scale, min_allocation: &Resource) -> f32 {
        if !scale.above_zero(&scale.cluster) {
            0.0
        } else if self.absolute_capacity == 0.0 {
            scale.divide(&self.used, &scale.cluster)
        } else {
            scale.divide(&self.used, scale.max(&self.guaranteed, min_allocation))
        }
    }

    /// Works out the fractions from the resources, for capacities that were not given as fractions.
    pub fn derive_capacity_from_absolute_configurations(&mut self, parent: &Self, scale: &Scale) {
        let fraction = |part, whole| match scale.divide(part, whole) {
            quotient if quotient.is_infinite() => 0.0,
            // A NaN's sign depends on the platform, and would show in the order of the queues.
            quotient if quotient.is_nan() => f32::NAN,
            quotient => quotient,
        };
        (self.capacity, self.max_capacity) =
            (fraction(self.guaranteed, parent.guaranteed), fraction(self.max, parent.max));
        self.update_absolute_capacities(parent, false);
    }
}
