//! A queue's figures for the nodes of one label. Models `QueueCapacities`, `QueueResourceQuotas` and `ResourceUsage`.

use super::managed_parent_queue::Entitlements;
use crate::config::PartitionSettings;
use crate::model::{Label, Resource, Scale};

/// `SchedulingMode`, together with the partition: the way in which a node is offered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SchedulingMode {
    /// The node's label.
    pub label: Label,
    /// `IGNORE_PARTITION_EXCLUSIVITY`: the node is offered to requests without a label. The queues' shares of the label
    /// do not limit those requests.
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
    /// The weight as a fraction of all the siblings' weights. Quirk: `clearConfigurableFields` leaves this figure
    /// alone, so it outlasts a refresh that takes the weights away.
    pub normalized_weight: f32,
    /// The guarantee and the maximum, if they are configured as absolute resources.
    pub min_size: Resource,
    pub max_size: Resource,
    pub max_am_percent: f32,
    /// For a managed parent: what it has handed out.
    pub entitlements: Entitlements,
    /// For a managed parent's leaf: whether the leaf has been given the template's capacity.
    pub is_activated: bool,
    /// Whether the leaf's guarantee is the value that the parent's `entitlements` hold for several leaves.
    pub shares_guarantee: bool,
    /// The guarantee and the maximum as fractions of the whole partition.
    pub absolute_capacity: f32,
    pub absolute_max_capacity: f32,
    /// `getEffectiveCapacity` and `getEffectiveMaxCapacity`. Quirk: `updateEffectiveResources` visits only the
    /// configured labels, so both figures stay as they were when a refresh removes the queue's settings for the label.
    pub guaranteed: Resource,
    pub max: Resource,
    /// Reservations count as used.
    pub used: Resource,
    /// Whether anything was ever used or wanted.
    pub is_touched: bool,
    pub reserved: Resource,
    pub pending: Resource,
    pub am_used: Resource,
    pub am_limit: Resource,
}

impl QueuePartition {
    /// `QueueCapacities.clearConfigurableFields`, before a refresh.
    pub fn unconfigure(&mut self) {
        self.capacity = 0.0;
        self.max_capacity = 0.0;
        self.absolute_capacity = 0.0;
        self.absolute_max_capacity = 0.0;
        self.weight = None;
        self.is_listed = false;
        self.entitlements = Entitlements::default();
        self.is_activated = false;
        self.shares_guarantee = false;
    }

    pub fn configure(&mut self, settings: &PartitionSettings) {
        self.capacity = settings.capacity;
        self.max_capacity = settings.max_capacity;
        self.weight = settings.weight;
        self.min_size = settings.min_size;
        self.max_size = settings.max_size;
        self.max_am_percent = settings.max_am_percent;
    }

    pub fn add_pending(&mut self, size: Resource) {
        self.pending += size;
        self.is_touched = self.is_touched || !size.is_zero();
    }

    /// The guarantee as a fraction of the parent's, going by percentages and weights alone.
    pub fn fraction(&self, legacy_mode: bool) -> f32 {
        if legacy_mode { self.capacity.max(self.normalized_weight) } else { self.capacity }
    }

    /// Works out the fractions of the whole partition from the parent's fractions.
    ///
    /// Quirk: in legacy mode `updateAbsoluteCapacitiesByNodeLabels` ignores a fraction of zero, so the refresh that
    /// takes a weight away leaves the old absolute capacity.
    pub fn update_absolute_capacities(&mut self, parent: &Self, legacy_mode: bool) {
        if !legacy_mode || self.fraction(true) > 0.0 {
            self.absolute_capacity = (self.fraction(legacy_mode) * parent.absolute_capacity).abs();
        }
        self.absolute_max_capacity = self.max_capacity.max(0.0) * parent.absolute_max_capacity;
    }

    /// `CSQueueUtils.updateUsedCapacity`: the use as a fraction of the guarantee. For a queue without a guarantee, the
    /// use as a fraction of the partition.
    pub fn used_capacity(&self, scale: &Scale, min_allocation: Resource) -> f32 {
        if !scale.above_zero(scale.whole) {
            0.0
        } else if self.absolute_capacity == 0.0 {
            scale.divide(self.used, scale.whole)
        } else {
            scale.divide(self.used, scale.max(self.guaranteed, min_allocation))
        }
    }

    /// `deriveCapacityFromAbsoluteConfigurations`: works out the fractions from the resources, for capacities that were
    /// not given as fractions.
    pub fn derive_capacity_from_absolute_configurations(&mut self, parent: &Self, scale: &Scale) {
        let fraction = |part, whole| match scale.divide(part, whole) {
            quotient if quotient.is_infinite() => 0.0,
            // A NaN's sign depends on the platform, and would show in the order of the queues.
            quotient if quotient.is_nan() => f32::NAN,
            quotient => quotient,
        };
        self.capacity = fraction(self.guaranteed, parent.guaranteed);
        self.max_capacity = fraction(self.max, parent.max);
        self.update_absolute_capacities(parent, false);
    }
}
