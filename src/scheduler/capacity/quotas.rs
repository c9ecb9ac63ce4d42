//! What the cluster's size means for each queue. In the legacy queue mode, siblings have percentages, weights or
//! absolute resources; without it they may mix them (`vectors`). Models `updateClusterResource`.

use super::Capacity;
use super::partition::{Access, Partition};
use super::queue::Queue;
use super::tree::{ROOT, Tree};
use crate::config::{CapacitySettings, QueueSource};
use crate::kernel::Kernel;
use crate::model::{ByLabel, Label, Resource};
use crate::scheduler::Cluster;
use crate::scheduler::policy::QueueId;

impl Capacity {
    pub(super) fn share_out_all(&mut self, settings: &CapacitySettings, cluster: &Cluster, kernel: &mut Kernel) {
        self.tree.inherit_fractions(ROOT, settings.legacy_mode);
        let root = &mut self.tree[ROOT];
        for &label in &root.labels {
            let (part, size) = (&mut root.parts[label], cluster.labels[label].size);
            (part.guaranteed, part.max) = (size, size);
        }
        self.share_out(ROOT, cluster.size(), settings, cluster, kernel);
    }

    /// Works out the figures of all below a queue. `limit` is what its parent has left.
    pub(super) fn share_out(
        &mut self,
        id: QueueId,
        limit: Resource,
        settings: &CapacitySettings,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        let queue = &mut self.tree[id];
        if queue.leaf.is_none() {
            if settings.legacy_mode {
                self.tree.divide_by_one_kind(id, cluster)
            } else {
                self.tree.divide_by_vectors(id, self.derives_fractions, cluster)
            }
            let own = &self.tree[id].parts[Label::NONE];
            let left = cluster.scale.min(limit, own.max) - own.used;
            for index in 0..self.tree[id].children.len() {
                let child = self.tree[id].children[index];
                let limit = self.tree[child].limit_within(&left, Label::NONE, cluster);
                self.share_out(child, limit, settings, cluster, kernel);
            }
            return;
        }
        queue.leaf_mut().app_limits = queue.app_limits(settings, cluster);
        queue.set_offered_limit(&limit, cluster);
        queue.publish_limit();
        queue.leaf_mut().users.recount(cluster);
        queue.activate_apps(cluster, kernel);
        queue.leaf_mut().users.forget_limit();
        for index in 0..queue.leaf().active.len() {
            let Some(app) = self.tree[id].leaf().active[index].current(cluster) else { continue };
            // Quirk: one that has moved on but is still in line here gets its headroom from this leaf.
            self.consider(id, app, Access::own(Label::NONE), cluster);
            self.tree[app.queue].leaf_mut().forget_sated();
        }
    }
}

impl Tree {
    /// Works out a queue's fractions of each partition as far as its settings and its parent's fractions go.
    pub(super) fn inherit_fractions(&mut self, id: QueueId, legacy_mode: bool) {
        let whole = Partition { absolute_capacity: 1.0, absolute_max: 1.0, ..Partition::default() };
        let above = self[id].parent.map(|parent| self[parent].parts.clone());
        for (label, part) in self[id].parts.iter_mut() {
            part.inherit_fractions(above.as_ref().map_or(&whole, |parts| &parts[label]), legacy_mode);
        }
    }

    fn divide_by_one_kind(&mut self, id: QueueId, cluster: &Cluster) {
        let children = self[id].children.clone();
        let mut claimed = ByLabel::<Resource>::default();
        for index in 0..self[id].labels.len() {
            let label = self[id].labels[index];
            // Quirk: a queue made on demand takes a weight's share of every label, even of one that it cannot use.
            for &child in &children {
                if self[child].settings.source == QueueSource::Flexible {
                    self[child].parts[label].weight.get_or_insert(1.0);
                }
            }
            let weights =
                children.iter().filter_map(|&child| self[child].parts[label].weight).fold(0.0, |sum, it| sum + it);
            for &child in &children {
                let [above, queue] = self.both_mut(id, child);
                let part = &mut queue.parts[label];
                claimed[label] += part.min_size;
                if weights > 1e-6 {
                    part.weight_share = part.weight.map_or(0.0, |weight| weight / weights);
                    part.inherit_fractions(&above.parts[label], true);
                }
            }
        }
        for child in children {
            let [Queue { parts, .. }, queue] = self.both_mut(id, child);
            let parts = &*parts;
            queue.parts.iter_mut().for_each(|(label, part)| part.inherit_fractions(&parts[label], true));
            for &label in &queue.labels {
                let (part, parent, scale) = (&mut queue.parts[label], &parts[label], cluster.scale_of(label));
                if !queue.settings.is_absolute(true) {
                    (part.guaranteed, part.max) =
                        (scale.cluster.multiply(part.absolute_capacity), scale.cluster.multiply(part.absolute_max));
                    continue;
                }
                // Guarantees shrink in proportion when the parent has less than they add up to. Quirk: not under
                // root while there are no nodes.
                let is_short = cluster.scale.less_than(parent.guaranteed, claimed[label])
                    && (id != ROOT || scale.cluster != Resource::ZERO);
                part.guaranteed =
                    if is_short { shrunk(part.min_size, parent.guaranteed, claimed[label]) } else { part.min_size };
                let ceiling = if parent.max_size == Resource::ZERO { parent.max } else { parent.max_size };
                part.max = if part.max_size == Resource::ZERO { ceiling } else { scale.min(part.max_size, ceiling) };
                part.derive_fractions(parent, &cluster.scale);
            }
        }
    }
}

/// `size`, with each type scaled by `available / claimed`.
fn shrunk(size: Resource, available: Resource, claimed: Resource) -> Resource {
    Resource(std::array::from_fn(|index| match claimed.0[index] {
        0 => size.0[index],
        claimed => (size.0[index] as f32 * (available.0[index] as f32 / claimed as f32)) as i64,
    }))
}
