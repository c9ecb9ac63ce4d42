//! The rules for absolute resources: a guarantee within the maximum, and both within the parent's.
//!
//! Which of two sizes is larger can depend on the cluster, so a refresh may fail on a file that starts.

use super::queues::{Keys, QueueReader};
use super::siblings::of_label;
use super::{PartitionSettings, QueueSettings};
use crate::model::{Resource, Scale, Text, units};

pub struct SizeRules<'a> {
    pub scale: Scale,
    pub types: &'a [Text],
    pub legacy_mode: bool,
}

impl SizeRules<'_> {
    /// What is wrong with a queue, or with it beside the `children`: each fault with the key that it concerns.
    pub fn errors(
        &self,
        queue: &QueueSettings,
        parent: Option<&QueueSettings>,
        children: &[&QueueSettings],
    ) -> Vec<(String, String)> {
        let (path, size) = (&queue.path, |size| units::size(size, self.types));
        let exceeds = |size, limit| limit != Resource::ZERO && self.scale.less_than(limit, size);
        let mut faults = Vec::new();
        for own @ &PartitionSettings { ref label, min_size, max_size, .. } in &queue.partitions {
            let ceiling = parent.and_then(|parent| parent.partition(label)).map_or(Resource::ZERO, |it| it.max_size);
            if exceeds(max_size, ceiling) {
                let why =
                    format!("{path} may have {}, more than its parent's maximum of {}", size(max_size), size(ceiling));
                faults.push((Keys(path).labelled(label, "maximum-capacity"), why));
            }
            if exceeds(min_size, max_size) {
                let why =
                    format!("{path} is guaranteed {}, more than its maximum of {}", size(min_size), size(max_size));
                faults.push((Keys(path).labelled(label, "capacity"), why));
            }
            let sum = children.iter().filter_map(|child| child.partition(label)).map(|it| it.min_size).sum();
            if self.legacy_mode && exceeds(sum, min_size) {
                let (sum, whole) = (size(sum), size(min_size));
                let why = format!("{path}'s children are guaranteed {sum}{}, more than its own {whole}", of_label(own));
                faults.push((Keys(path).of("queues"), why));
            }
        }
        faults
    }
}

impl QueueReader<'_, '_> {
    /// There are no nodes yet to weigh the resource types by.
    pub fn check_sizes(&mut self, queue: &QueueSettings, parent: Option<&QueueSettings>, children: &[&QueueSettings]) {
        let types = &self.resources.names;
        let scale = Scale { calculator: self.calculator, cluster: Resource::ZERO, types: types.len() };
        for (key, why) in (SizeRules { scale, types, legacy_mode: self.legacy_mode }).errors(queue, parent, children) {
            self.reader.refuse(&key, why);
        }
    }
}
