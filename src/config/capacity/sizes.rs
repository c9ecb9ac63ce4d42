//! The rules for absolute resources: a guarantee within the maximum, and both within the parent's. Models
//! `AbstractCSQueue.updateConfigurableResourceLimits`.
//!
//! Which of two sizes is larger can depend on the cluster, so a refresh may fail on a file that starts.

use super::queues::{Keys, QueueReader};
use super::{NamedSize, PartitionSettings, QueueSettings, ShareProblem};
use crate::model::{Resource, Scale, Text};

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
    ) -> Vec<(String, ShareProblem)> {
        let (path, size) = (&queue.path, |size| NamedSize { size, types: self.types.to_vec() });
        let exceeds = |size, limit| limit != Resource::ZERO && self.scale.less_than(limit, size);
        let mut faults = Vec::new();
        for &PartitionSettings { ref label, min_size, max_size, .. } in &queue.partitions {
            let ceiling = parent.and_then(|parent| parent.partition(label)).map_or(Resource::ZERO, |it| it.max_size);
            if exceeds(max_size, ceiling) {
                let why = ShareProblem::AboveParentMaximum {
                    path: path.clone(),
                    max: size(max_size),
                    ceiling: size(ceiling),
                };
                faults.push((Keys(path).labelled(label, "maximum-capacity"), why));
            }
            if exceeds(min_size, max_size) {
                let why =
                    ShareProblem::AboveOwnMaximum { path: path.clone(), min: size(min_size), max: size(max_size) };
                faults.push((Keys(path).labelled(label, "capacity"), why));
            }
            let sum = children.iter().filter_map(|child| child.partition(label)).map(|it| it.min_size).sum();
            if self.legacy_mode && exceeds(sum, min_size) {
                let why = ShareProblem::ChildrenAboveParent {
                    path: path.clone(),
                    label: label.clone(),
                    sum: size(sum),
                    whole: size(min_size),
                };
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
        let scale = Scale { calculator: self.calculator, whole: Resource::ZERO, types: types.len() };
        for (key, why) in (SizeRules { scale, types, legacy_mode: self.legacy_mode }).errors(queue, parent, children) {
            self.reader.refuse(&key, why);
        }
    }
}
