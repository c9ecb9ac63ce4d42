//! What the cluster's size means for each queue. In the legacy queue mode, siblings have percentages, weights or
//! absolute resources; without it they may mix them (`resource_calculation_driver`). Models `updateClusterResource`.

use super::CapacityScheduler;
use super::cs_queue::CsQueue;
use super::queue_capacities::{QueuePartition, SchedulingMode};
use super::queue_manager::{QueueManager, ROOT};
use crate::config::{CapacitySettings, QueueSource};
use crate::kernel::Kernel;
use crate::model::{ByLabel, Label, Resource};
use crate::scheduler::{Cluster, QueueId};

impl CapacityScheduler {
    pub(super) fn update_cluster_resource_from_root(
        &mut self,
        settings: &CapacitySettings,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        self.queues.update_absolute_capacities(ROOT, settings.legacy_mode);
        let root = &mut self.queues[ROOT];
        for &label in &root.labels {
            let (part, size) = (&mut root.partitions[label], cluster.labels[label].size);
            (part.guaranteed, part.max) = (size, size);
        }
        self.update_cluster_resource(ROOT, cluster.size(), settings, cluster, kernel);
    }

    /// Works out the figures of all below a queue. `limit` is what its parent has left.
    pub(super) fn update_cluster_resource(
        &mut self,
        id: QueueId,
        limit: Resource,
        settings: &CapacitySettings,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        let queue = &mut self.queues[id];
        if queue.leaf.is_none() {
            if settings.legacy_mode {
                self.queues.update_cluster_resource_legacy_mode(id, cluster)
            } else {
                self.queues.calculate_resources(id, self.derives_fractions, cluster)
            }
            let own = &self.queues[id].partitions[Label::NONE];
            let left = cluster.scale.min(limit, own.max) - own.used;
            for index in 0..self.queues[id].children.len() {
                let child = self.queues[id].children[index];
                let limit = self.queues[child].resource_limits_of_child(&left, Label::NONE, cluster);
                self.update_cluster_resource(child, limit, settings, cluster, kernel);
            }
            return;
        }
        queue.leaf_mut().app_limits = queue.maximum_applications(settings, cluster);
        queue.update_current_resource_limits(limit, cluster);
        queue.set_queue_resource_limits_info();
        queue.leaf_mut().users.update_usage_ratio(cluster);
        queue.activate_applications(cluster, kernel);
        queue.leaf_mut().users.user_limit_needs_recompute();
        for index in 0..queue.leaf().active.len() {
            let Some(app) = self.queues[id].leaf().active[index].current(cluster) else { continue };
            // Quirk: one that has moved on but is still in line here gets its headroom from this leaf.
            self.compute_user_limit_and_set_headroom(
                id,
                app,
                SchedulingMode::respecting_exclusivity(Label::NONE),
                cluster,
            );
            self.queues[app.queue].leaf_mut().forget_satisfied();
        }
    }
}

impl QueueManager {
    /// Works out a queue's fractions of each partition as far as its settings and its parent's fractions go.
    pub(super) fn update_absolute_capacities(&mut self, id: QueueId, legacy_mode: bool) {
        let whole = QueuePartition { absolute_capacity: 1.0, absolute_max_capacity: 1.0, ..QueuePartition::default() };
        let above = self[id].parent.map(|parent| self[parent].partitions.clone());
        for (label, part) in self[id].partitions.iter_mut() {
            part.update_absolute_capacities(above.as_ref().map_or(&whole, |parts| &parts[label]), legacy_mode);
        }
    }

    fn update_cluster_resource_legacy_mode(&mut self, id: QueueId, cluster: &Cluster) {
        let children = self[id].children.clone();
        let mut claimed = ByLabel::<Resource>::default();
        for index in 0..self[id].labels.len() {
            let label = self[id].labels[index];
            // Quirk: a queue made on demand takes a weight's share of every label, even of one that it cannot use.
            for &child in &children {
                if self[child].settings.source == QueueSource::Flexible {
                    self[child].partitions[label].weight.get_or_insert(1.0);
                }
            }
            let weights =
                children.iter().filter_map(|&child| self[child].partitions[label].weight).fold(0.0, |sum, it| sum + it);
            for &child in &children {
                let [above, queue] = self.both_mut(id, child);
                let part = &mut queue.partitions[label];
                claimed[label] += part.min_size;
                if weights > 1e-6 {
                    part.normalized_weight = part.weight.map_or(0.0, |weight| weight / weights);
                    part.update_absolute_capacities(&above.partitions[label], true);
                }
            }
        }
        for child in children {
            let [CsQueue { partitions, .. }, queue] = self.both_mut(id, child);
            let parts = &*partitions;
            queue.partitions.iter_mut().for_each(|(label, part)| part.update_absolute_capacities(&parts[label], true));
            for &label in &queue.labels {
                let (part, parent, scale) = (&mut queue.partitions[label], &parts[label], cluster.scale_of(label));
                if !queue.settings.is_absolute(true) {
                    (part.guaranteed, part.max) = (
                        scale.cluster.multiply(part.absolute_capacity),
                        scale.cluster.multiply(part.absolute_max_capacity),
                    );
                    continue;
                }
                // Guarantees shrink in proportion when the parent has less than they add up to. Quirk: not under
                // root while there are no nodes.
                let is_short = cluster.scale.less_than(parent.guaranteed, claimed[label])
                    && (id != ROOT || scale.cluster != Resource::ZERO);
                part.guaranteed = if is_short {
                    normalized_min_resource(part.min_size, parent.guaranteed, claimed[label])
                } else {
                    part.min_size
                };
                let ceiling = if parent.max_size == Resource::ZERO { parent.max } else { parent.max_size };
                part.max = if part.max_size == Resource::ZERO { ceiling } else { scale.min(part.max_size, ceiling) };
                part.derive_capacity_from_absolute_configurations(parent, &cluster.scale);
            }
        }
    }
}

/// `size`, with each type scaled by `available / claimed`.
fn normalized_min_resource(size: Resource, available: Resource, claimed: Resource) -> Resource {
    Resource(std::array::from_fn(|index| match claimed.0[index] {
        0 => size.0[index],
        claimed => (size.0[index] as f32 * (available.0[index] as f32 / claimed as f32)) as i64,
    }))
}
