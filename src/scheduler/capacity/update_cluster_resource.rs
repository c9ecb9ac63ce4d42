//! What the cluster's size means for each queue. Models `updateClusterResource` of `AbstractParentQueue` and
//! `AbstractLeafQueue`.
//!
//! In the legacy queue mode, siblings all have percentages, all weights, or all absolute resources. Without that mode
//! they may mix the three, and `resource_calculation_driver` divides the parent.
//!
//! Transcript: `tests/transcripts/capacity/capacities.txt`.

use super::CapacityScheduler;
use super::cs_queue::CsQueue;
use super::queue_capacities::{QueuePartition, SchedulingMode};
use super::queue_manager::{QueueManager, ROOT};
use crate::config::{CapacitySettings, Change, QueueSource};
use crate::kernel::Kernel;
use crate::model::{ByLabel, Label, Resource};
use crate::scheduler::{Cluster, QueueId};

impl CapacityScheduler {
    /// [`Self::update_cluster_resource_from_root`], with a shortcut for a large cluster's start. Each node that joins
    /// is announced twice, and in an unused cluster the second time changes nothing.
    pub(super) fn update_cluster_resource_if_changed(&mut self, cluster: &Cluster, kernel: &mut Kernel) {
        let sizes: Vec<_> = cluster.labels.iter().map(|(_, partition)| partition.size).collect();
        if self.settings.legacy_mode && cluster.apps.is_empty() && self.queues.last_partition_sizes == sizes {
            return;
        }
        self.queues.clear_caches();
        self.update_cluster_resource_from_root(&self.settings.clone(), cluster, kernel);
        if cluster.apps.is_empty() && cluster.allocations == 0 {
            self.queues.last_partition_sizes = sizes;
        }
    }

    /// Root is guaranteed the whole of each partition.
    pub(super) fn update_cluster_resource_from_root(
        &mut self,
        settings: &CapacitySettings,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        self.queues.update_absolute_capacities(ROOT, settings.legacy_mode);
        let root = &mut self.queues[ROOT];
        for &label in &root.labels {
            let part = &mut root.partitions[label];
            let size = cluster.labels[label].size;
            part.guaranteed = size;
            part.max = size;
        }
        self.update_cluster_resource(ROOT, cluster.size(), settings, cluster, kernel);
    }

    /// `updateClusterResource`: works out the figures of a queue's descendants. `limit` is how far the queue's parent
    /// would let it grow. A leaf's limits may have risen, so the leaf tries its pending applications again.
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
            let left = self.queues[id].left_for_children(limit, Label::NONE, cluster);
            for index in 0..self.queues[id].children.len() {
                let child = self.queues[id].children[index];
                let limit = self.queues[child].resource_limits_of_child(left, Label::NONE, cluster);
                self.update_cluster_resource(child, limit, settings, cluster, kernel);
            }
            return;
        }
        queue.update_maximum_applications(settings, cluster);
        queue.update_current_resource_limits(limit, cluster);
        queue.set_queue_resource_limits_info();
        queue.leaf_mut().users.update_usage_ratio(cluster);
        queue.activate_applications(cluster, kernel);
        queue.leaf_mut().users.user_limit_needs_recompute();
        for index in 0..queue.leaf().active.len() {
            let Some(app) = self.queues[id].leaf().active[index].current(cluster) else { continue };
            // Quirk: `updateClusterResource` also visits an application that has moved on but is still listed here, and
            // gives it this leaf's headroom.
            self.compute_user_limit_and_set_headroom(
                id,
                app,
                SchedulingMode::respecting_exclusivity(Label::NONE),
                cluster,
            );
            self.queues[app.queue].leaf_mut().satisfied.forget();
        }
    }
}

impl QueueManager {
    /// `updateAbsoluteCapacities`: works out a queue's fractions of each partition, from its settings and its parent's
    /// fractions.
    pub(super) fn update_absolute_capacities(&mut self, id: QueueId, legacy_mode: bool) {
        let whole = QueuePartition { absolute_capacity: 1.0, absolute_max_capacity: 1.0, ..QueuePartition::default() };
        let above = self[id].parent.map(|parent| self[parent].partitions.clone());
        for (label, part) in self[id].partitions.iter_mut() {
            part.update_absolute_capacities(above.as_ref().map_or(&whole, |parts| &parts[label]), legacy_mode);
        }
    }

    /// `updateClusterResourceLegacyMode`: divides a parent among its children.
    fn update_cluster_resource_legacy_mode(&mut self, id: QueueId, cluster: &Cluster) {
        let children = self[id].children.clone();
        let mut claimed = ByLabel::<Resource>::default();
        for label in self[id].labels.clone() {
            self.normalize_weights(id, &children, label);
            claimed[label] = children.iter().map(|&child| self[child].partitions[label].min_size).sum();
        }
        let above_parent = self[id].parent.map(|above| self[above].partitions.clone());
        for child in children {
            let [parent, queue] = self.both_mut(id, child);
            for (label, part) in queue.partitions.iter_mut() {
                part.update_absolute_capacities(&parent.partitions[label], true);
            }
            queue.note_template_share(parent);
            queue.update_effective_resources(parent, above_parent.as_ref(), &claimed, cluster);
        }
    }

    /// Turns each child's weight into a fraction of the parent.
    fn normalize_weights(&mut self, id: QueueId, children: &[QueueId], label: Label) {
        // Quirk: `updateClusterResourceLegacyMode` gives a queue that was made on demand a weight in each of its
        // parent's labels, even in a label that the queue cannot use.
        for &child in children {
            if self[child].settings.source == QueueSource::Flexible {
                self[child].partitions[label].weight.get_or_insert(1.0);
            }
        }
        let weights = children
            .iter()
            .filter_map(|&child| self[child].partitions[label].weight)
            .fold(0.0, |sum, weight| sum + weight);
        if weights > 1e-6 {
            for &child in children {
                let [parent, queue] = self.both_mut(id, child);
                let part = &mut queue.partitions[label];
                part.normalized_weight = part.weight.map_or(0.0, |weight| weight / weights);
                part.update_absolute_capacities(&parent.partitions[label], true);
            }
        }
    }
}

impl CsQueue {
    pub(super) fn note_template_share(&mut self, parent: &Self) {
        let above = parent.partitions[Label::NONE].absolute_capacity;
        self.template_share = match self.settings.source {
            QueueSource::Managed => Some(self.settings.partitions[0].capacity * above),
            QueueSource::Reservation => Some(above),
            QueueSource::Listed | QueueSource::Flexible => None,
        };
    }

    /// `updateEffectiveResources`: the guarantee and the maximum as resources. `claimed` is what the absolute
    /// guarantees of the queue and its siblings add up to.
    fn update_effective_resources(
        &mut self,
        parent: &Self,
        above_parent: Option<&ByLabel<QueuePartition>>,
        claimed: &ByLabel<Resource>,
        cluster: &Cluster,
    ) {
        for &label in &self.labels {
            let part = &mut self.partitions[label];
            let above = &parent.partitions[label];
            let scale = cluster.scale_of(label);
            if !self.settings.is_absolute(true) {
                part.guaranteed = scale.whole.multiply(part.absolute_capacity);
                part.max = scale.whole.multiply(part.absolute_max_capacity);
                continue;
            }
            // Absolute guarantees shrink in proportion when the parent has less than they add up to. Quirk:
            // `recalculateEffectiveMinRatio` does not shrink those of root's children while there are no nodes.
            let is_short = cluster.scale.less_than(above.guaranteed, claimed[label])
                && (parent.parent.is_some() || scale.whole != Resource::ZERO);
            part.guaranteed = if is_short {
                normalized_min_resource(part.min_size, above.guaranteed, claimed[label])
            } else {
                part.min_size
            };
            let inherited = above_parent.filter(|_| !cluster.has(Change::AbsoluteMaximumFromParent));
            let inherited = inherited.map_or(above.max, |queue| queue[label].max);
            let ceiling = if above.max_size == Resource::ZERO { inherited } else { above.max_size };
            part.max = if part.max_size == Resource::ZERO { ceiling } else { scale.min(part.max_size, ceiling) };
            part.derive_capacity_from_absolute_configurations(above, &cluster.scale);
        }
    }
}

/// `createNormalizedMinResource`: `size`, with each type scaled by `available / claimed`.
fn normalized_min_resource(size: Resource, available: Resource, claimed: Resource) -> Resource {
    Resource(std::array::from_fn(|index| match claimed.0[index] {
        0 => size.0[index],
        claimed => (size.0[index] as f32 * (available.0[index] as f32 / claimed as f32)) as i64,
    }))
}
