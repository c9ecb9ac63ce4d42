//! Dividing a parent when the legacy queue mode is off. Each resource type is handed out in three rounds: absolute
//! amounts, then percentages of what those leave, then the rest by weight. Models `ResourceCalculationDriver`.
//!
//! The order of the multiplications is Hadoop's, since it shows when the results are rounded.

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
    pub(super) fn calculate_resources(&mut self, id: QueueId, derives_fractions: bool, cluster: &Cluster) {
        let (children, parts) = (self[id].children.clone(), self[id].partitions.clone());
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
                    // Quirk: a reservable queue and its leaf keep their fractions while there are no such nodes.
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

    /// Hands out the resource type at `index`, of which the partition has `whole`. Where the parent runs
    /// short, a managed one gives all or nothing.
    fn calculate_resource(
        &mut self,
        index: usize,
        label: Label,
        whole: f64,
        parent: &QueuePartition,
        child_vectors: &[CapacityVectors],
        is_managed: bool,
    ) {
        let (guarantee, ceiling) = (parent.guaranteed.0[index] as f64, parent.max.0[index] as f64);
        let mut left = guarantee;
        for unit in [CapacityUnit::Absolute, CapacityUnit::Percent, CapacityUnit::Weight] {
            let round = child_vectors.iter().filter(|vectors| vectors.min[index].0 == unit);
            let (sum, pool) = (round.clone().map(|vectors| vectors.min[index].1).sum::<f64>(), left);
            let pool_share = guarantee / whole * (pool / guarantee);
            for vectors in round {
                let (value, part) = (vectors.min[index].1, &mut self[vectors.queue].partitions[label]);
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
                // Quirk: a maximum that is not a number ends up as zero.
                let max = if max == 0.0 || max > ceiling { ceiling } else { max };
                let is_void = min.is_nan() || (index > 0 && part.guaranteed.memory() == 0);
                let min = if is_void || (is_managed && min.min(max) > left) { 0.0 } else { min.min(max).min(left) };
                (part.guaranteed.0[index], part.max.0[index]) = (min as i64, max as i64);
                left -= min;
            }
        }
    }
}
