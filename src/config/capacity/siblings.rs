//! The legacy queue mode's rules for the children of one parent: one kind of capacity, and the right total. Models
//! `AbstractParentQueue.setChildQueues`.

use std::sync::Arc;

use super::queues::{Keys, QueueReader};
use super::{PartitionSettings, QueueProblem, QueueSettings, ShareProblem, WrittenCapacity};
use crate::config::Change;
use crate::config::reader::Reader;
use crate::model::Resource;

/// How far the children's capacities may be from adding up to the whole.
const SUM_TOLERANCE: f32 = 0.0005;

/// The kinds of capacity that some queues use.
#[derive(Clone, Copy, Default)]
struct Modes {
    percent: bool,
    weight: bool,
    absolute: bool,
}

impl Modes {
    /// Only the labels that `parent` has settings for count. Quirk: in
    /// `AbstractParentQueue.getCapacityConfigurationTypeForQueues`, absolute resources hide earlier percentages.
    fn of<'a>(queues: impl IntoIterator<Item = &'a QueueSettings>, parent: &QueueSettings) -> Self {
        let partitions = queues.into_iter().flat_map(|queue| &queue.partitions);
        partitions.filter(|it| parent.partition(&it.label).is_some()).fold(Self::default(), |modes, it| Self {
            percent: (modes.percent || it.capacity > 0.0) && !it.is_absolute,
            weight: modes.weight || it.weight.is_some(),
            absolute: modes.absolute || it.is_absolute,
        })
    }

    fn is_mixed(self) -> bool {
        u8::from(self.percent) + u8::from(self.weight) + u8::from(self.absolute) > 1
    }

    fn is_absolute(self) -> bool {
        self.absolute && !self.weight
    }

    fn is_percent(self) -> bool {
        !self.absolute && !self.weight
    }
}

/// Each capacity that the queues set.
fn written(queues: &[&QueueSettings]) -> Vec<WrittenCapacity> {
    let each = queues.iter().flat_map(|queue| {
        queue.partitions.iter().filter_map(|partition| {
            let value = partition.written[0].clone()?;
            Some(WrittenCapacity { queue: queue.name().into(), label: partition.label.clone(), value })
        })
    });
    each.collect()
}

impl QueueReader<'_, '_> {
    pub fn check_siblings(&mut self, parent: &QueueSettings, children: &[&QueueSettings]) {
        let (path, key) = (&parent.path, Keys(&parent.path).of("queues"));
        let may_be_zero = self.reader.flag(&Keys(path).of("allow-zero-capacity-sum")).unwrap_or(false);
        let (own, theirs, is_root) =
            (Modes::of([parent], parent), Modes::of(children.iter().copied(), parent), parent.depth() == 0);

        let faults: Vec<_> = if !self.legacy_mode {
            return;
        } else if !self.reader.has(Change::LenientCapacities) {
            strict_faults(parent, children)
        } else if theirs.is_mixed() {
            vec![ShareProblem::ChildrenMixKinds { path: path.clone(), written: written(children) }]
        } else if own.is_mixed() && !is_root {
            vec![ShareProblem::MixesKinds { path: path.clone(), written: written(&[parent]) }]
        } else if own.is_absolute() != theirs.is_absolute() && !is_root {
            vec![ShareProblem::AbsoluteOnOneLevel { path: path.clone() }]
        } else {
            let is_strict = own.is_percent() && !may_be_zero;
            let fault = |partition| check_sum(parent, partition, children, is_strict).filter(|_| theirs.is_percent());
            let strays = children.iter().flat_map(|child| child.partitions.iter().map(move |it| (child, it)));
            let strays = strays.filter(|(_, it)| it.is_absolute && parent.partition(&it.label).is_none());
            let stray = |(child, it): (&&QueueSettings, &PartitionSettings)| ShareProblem::AbsoluteOnlyInChild {
                path: path.clone(),
                child: child.path.clone(),
                label: it.label.clone(),
            };
            parent.partitions.iter().filter_map(fault).chain(strays.map(stray)).collect()
        };
        for fault in faults {
            self.reader.refuse(&key, fault);
        }
    }
}

/// `ParentQueue.setChildQueues` without [`Change::LenientCapacities`]: only root's children may mix kinds, and
/// percentages add up to 100 exactly when the parent has any.
fn strict_faults(parent: &QueueSettings, children: &[&QueueSettings]) -> Vec<ShareProblem> {
    let is_absolute = |queue: &QueueSettings| queue.partitions[0].min_size != Resource::ZERO;
    if parent.depth() > 0 && children.iter().any(|child| is_absolute(child) != is_absolute(parent)) {
        return vec![ShareProblem::AbsoluteOnOneLevel { path: parent.path.clone() }];
    } else if children.iter().any(|child| is_absolute(child)) {
        return Vec::new();
    }
    parent.partitions.iter().filter_map(|partition| check_sum(parent, partition, children, true)).collect()
}

/// `CSQueueUtils.capacitiesSanityCheck`, which [`Change::LenientCapacities`] has dropped: no queue's maximum is a
/// smaller part of the cluster than its guarantee.
pub(super) fn check_maximums(reader: &mut Reader, queues: &[Arc<QueueSettings>]) {
    if reader.has(Change::LenientCapacities) {
        return;
    }
    for queue in queues {
        for PartitionSettings { label, .. } in &queue.partitions {
            let upwards: Vec<_> = std::iter::successors(Some(queue), |it| Some(&queues[it.parent?])).collect();
            let of_cluster = |part: fn(&PartitionSettings) -> f32| {
                upwards.iter().rev().fold(1.0, |whole, it| whole * it.partition(label).map_or(0.0, part))
            };
            let (guarantee, maximum) = (of_cluster(|it| it.capacity), of_cluster(|it| it.max_capacity));
            if guarantee > maximum {
                let why = QueueProblem::MaximumBelowGuarantee { path: queue.path.clone(), maximum, guarantee };
                reader.refuse(&Keys(&queue.path).labelled(label, "maximum-capacity"), why);
            }
        }
    }
}

/// Percentages add up to 100 or to 0; if `is_strict`, to 0 exactly when the parent has none.
fn check_sum(
    parent: &QueueSettings,
    own: &PartitionSettings,
    children: &[&QueueSettings],
    is_strict: bool,
) -> Option<ShareProblem> {
    let share = |child: &QueueSettings| child.partition(&own.label).map_or(0.0, |it| it.capacity);
    let sum: f32 = children.iter().map(|child| share(child)).sum();
    let parts = children.iter().map(|child| (child.name().into(), share(child))).collect();
    let (path, label) = (&parent.path, &own.label);
    if (1.0 - sum).abs() <= SUM_TOLERANCE {
        (own.capacity <= 0.0 && is_strict).then(|| ShareProblem::ParentWithoutCapacity {
            path: path.clone(),
            label: label.clone(),
            parts,
        })
    } else if sum > SUM_TOLERANCE || (own.capacity > SUM_TOLERANCE && is_strict) {
        Some(ShareProblem::WrongSum { path: path.clone(), label: label.clone(), sum, parts })
    } else {
        None
    }
}
