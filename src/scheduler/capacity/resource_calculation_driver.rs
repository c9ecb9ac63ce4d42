//! Dividing a parent when the legacy queue mode is off. Models `ResourceCalculationDriver`.
//!
//! Each resource type is handed out in three rounds: absolute amounts, then percentages of what is left, and then the
//! rest by weight. The multiplications are in Hadoop's order, because that order shows when the results are rounded.
//!
//! Transcript: `tests/transcripts/capacity/mixed_capacities.txt`.

use super::queue_capacities::QueuePartition;
use super::queue_manager::QueueManager;
use crate::config::{CapacityUnit, CapacityVector, PartitionSettings, QueueSource};
use crate::model::{Label, Resource};
use crate::scheduler::{Cluster, QueueId};

/// A child's capacity and maximum in one partition.
struct CapacityVectors {
    queue: QueueId,
    min: CapacityVector,
    max: CapacityVector,
}

impl QueueManager {
    /// `calculateResources`: works out the guarantee and the maximum of each child, and then the fractions that follow.
    pub(super) fn calculate_resources(&mut self, id: QueueId, derives_fractions: bool, cluster: &Cluster) {
        let children = self[id].children.clone();
        let parts = self[id].partitions.clone();
        let is_managed = self[id].settings.creation.managed.is_some();
        for label in self[id].labels.clone() {
            let vectors = |&queue: &QueueId| {
                let settings =
                    &self[queue].settings.partitions[self[queue].labels.iter().position(|&it| it == label)?];
                let max = self[queue]
                    .deactivated_max
                    .map(|max| if label == Label::NONE { max } else { settings.max_capacity });
                let idle = max.map(|max| PartitionSettings::percentage(settings.label.clone(), 0.0, max));
                let settings = idle.as_ref().unwrap_or(settings);
                Some(CapacityVectors { queue, min: settings.vector?, max: settings.max_vector })
            };
            let child_vectors: Vec<_> = children.iter().filter_map(vectors).collect();
            for index in 0..cluster.scale.types {
                let whole = cluster.labels[label].size.0[index] as f64;
                self.calculate_resource(index, label, whole, &parts[label], &child_vectors, is_managed);
                if is_managed {
                    self.spread_shared_guarantee(id, label, index);
                }
            }
        }
        for child in children {
            let queue = &mut self[child];
            for (&label, settings) in queue.labels.iter().zip(&queue.settings.partitions) {
                let units = settings.vector.iter().flat_map(|vector| &vector[..cluster.scale.types]);
                let is_planned =
                    queue.settings.creation.is_reservable || queue.settings.source == QueueSource::Reservation;
                if is_planned && cluster.labels[label].size == Resource::ZERO {
                    // Quirk: `setQueueCapacities` leaves the fractions of a reservable queue and its leaf alone while
                    // the partition has no nodes.
                    continue;
                } else if derives_fractions || units.into_iter().any(|&(unit, _)| unit == CapacityUnit::Absolute) {
                    queue.partitions[label]
                        .derive_capacity_from_absolute_configurations(&parts[label], &cluster.scale_of(label));
                } else {
                    queue.partitions[label].update_absolute_capacities(&parts[label], false);
                }
            }
        }
    }

    /// `calculateResourceOnChild`: hands out the resource type at `index`, of which the partition has `whole`. Where
    /// the parent runs short, a child gets what is left; under a managed parent it gets nothing.
    fn calculate_resource(
        &mut self,
        index: usize,
        label: Label,
        whole: f64,
        parent: &QueuePartition,
        child_vectors: &[CapacityVectors],
        is_managed: bool,
    ) {
        let guarantee = parent.guaranteed.0[index] as f64;
        let ceiling = parent.max.0[index] as f64;
        let mut left = guarantee;
        for unit in [CapacityUnit::Absolute, CapacityUnit::Percent, CapacityUnit::Weight] {
            let round = child_vectors.iter().filter(|vectors| vectors.min[index].0 == unit);
            let sum: f64 = round.clone().map(|vectors| vectors.min[index].1).sum();
            let pool = left;
            let pool_share = guarantee / whole * (pool / guarantee);
            for vectors in round {
                let value = vectors.min[index].1;
                let part = &mut self[vectors.queue].partitions[label];
                let min = match unit {
                    CapacityUnit::Absolute if sum.trunc() > guarantee && !is_managed => {
                        (f64::from(guarantee as f32 / sum.trunc() as f32) * value).floor()
                    }
                    CapacityUnit::Absolute => value.floor(),
                    CapacityUnit::Percent => (whole * (pool_share * value / 100.0)).floor(),
                    CapacityUnit::Weight if value / sum == 1.0 => pool,
                    CapacityUnit::Weight => (whole * (pool_share * (value / sum))).round(),
                };
                let max = match vectors.max[index] {
                    (CapacityUnit::Percent, percent) => (whole * (ceiling / whole * percent / 100.0)).floor(),
                    (_, amount) => amount.floor(),
                };
                // Quirk: `validateCalculatedResources` lets a maximum through that is not a number, and it ends up as
                // zero.
                let max = if max == 0.0 || max > ceiling { ceiling } else { max };
                let is_void = min.is_nan() || (index > 0 && part.guaranteed.memory() == 0);
                let min = if is_void || (is_managed && min.min(max) > left) { 0.0 } else { min.min(max).min(left) };
                part.guaranteed.0[index] = min as i64;
                part.max.0[index] = max as i64;
                left -= min;
            }
        }
    }
}
