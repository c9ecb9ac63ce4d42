//! A managed parent gives each of its leaves the template's capacity for as long as its own lasts, and none to the
//! rest. Models `GuaranteedOrZeroCapacityOverTimePolicy`.

use super::tree::Tree;
use crate::config::{PartitionSettings, QueueSource};
use crate::model::{Label, Resource};
use crate::scheduler::Cluster;
use crate::scheduler::policy::QueueId;

/// The slack in comparing fractions of the cluster.
const SLACK: f32 = 0.001;

/// What a managed parent has handed out in one partition, as fractions of the partition.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entitlements {
    /// The template's capacity, as of when a leaf was last considered.
    each: f32,
    given: f32,
}

/// A template's fractions of its parent's guarantee and maximum in one partition.
#[derive(Clone, Copy)]
struct Template {
    label: Label,
    capacity: f32,
    max_capacity: f32,
}

impl Tree {
    pub(super) fn check_room_for_leaf(&self, parent: QueueId) -> Result<(), String> {
        let (queue, part) = (&self[parent], &self[parent].parts[Label::NONE]);
        let taken: f32 = queue.children.iter().map(|&child| self[child].parts[Label::NONE].absolute_capacity).sum();
        let is_strict = queue.settings.creation.managed.as_ref().is_some_and(|managed| managed.fails_when_full);
        if is_strict && part.entitlements.each + taken > part.absolute_capacity {
            return Err(format!(
                "the guarantee of {} is used up (fail-on-exceeding-parent-capacity)",
                queue.settings.path
            ));
        }
        Ok(())
    }

    pub(super) fn entitle_new_leaf(&mut self, leaf: QueueId, legacy_mode: bool, cluster: &Cluster) {
        let Some(parent) = self[leaf].parent else { return };
        for template in self.templates(leaf, legacy_mode, cluster) {
            let above = &mut self[parent].parts[template.label];
            above.entitlements.each = template.capacity * above.absolute_capacity;
            let Entitlements { each, given } = above.entitlements;
            let is_covered = above.absolute_capacity - given + SLACK >= each;
            above.entitlements.given += if is_covered { each } else { 0.0 };
            let part = &mut self[leaf].parts[template.label];
            (part.capacity, part.max_capacity) = (template.capacity, template.max_capacity);
            if !is_covered {
                (part.capacity, part.min_size) = (0.0, Resource::ZERO);
            }
        }
    }

    /// After a refresh only leaves with applications get a capacity, those with the oldest first.
    pub(super) fn entitle_afresh(&mut self, parent: QueueId, legacy_mode: bool, cluster: &Cluster) {
        let mut leaves = self[parent].children.clone();
        leaves.retain(|&leaf| self[leaf].settings.source == QueueSource::Managed);
        let oldest =
            |&leaf: &QueueId| self[leaf].leaf().active.iter().chain(&self[leaf].leaf().pending).map(|it| it.app).min();
        let mut busy: Vec<_> = leaves.iter().filter_map(|leaf| Some((oldest(leaf)?, *leaf))).collect();
        busy.sort_unstable();
        for template in leaves.first().map(|&leaf| self.templates(leaf, legacy_mode, cluster)).unwrap_or_default() {
            let label = template.label;
            let fractions: Vec<_> =
                self.upwards(parent).map(|queue| queue.parts[label].fraction(legacy_mode)).collect();
            let whole = fractions.into_iter().rev().fold(1.0, |whole, fraction| fraction * whole);
            let each = template.capacity * whole;
            let covered = if each > 0.0 { busy.len().min(((whole + SLACK) / each) as usize) } else { 0 };
            self[parent].parts[label].entitlements =
                Entitlements { each, given: (0..covered).fold(0.0, |sum, _| sum + each) };
            for &leaf in &leaves {
                let part = &mut self[leaf].parts[label];
                part.is_dormant = busy[..covered].iter().all(|&(_, entitled)| entitled != leaf);
                (part.capacity, part.max_capacity) =
                    (if part.is_dormant { 0.0 } else { template.capacity }, template.max_capacity);
            }
        }
    }

    /// What the template amounts to for each label that it has a capacity for.
    fn templates(&self, leaf: QueueId, legacy_mode: bool, cluster: &Cluster) -> Vec<Template> {
        let Some(parent) = self[leaf].parent.map(|parent| &self[parent]) else { return Vec::new() };
        let fractions = |template: &PartitionSettings| {
            let index = self[leaf].settings.partitions.iter().position(|own| own.label == template.label)?;
            let (label, scale) = (self[leaf].labels[index], &cluster.scale);
            if !parent.settings.is_absolute(legacy_mode) {
                return Some(Template { label, capacity: template.capacity, max_capacity: template.max_capacity });
            }
            let (min, max) = (parent.parts[label].min_size, parent.parts[label].max_size);
            let own_max = if template.max_size == Resource::ZERO { max } else { scale.min(template.max_size, max) };
            Some(Template {
                label,
                capacity: scale.divide(template.min_size, min),
                max_capacity: scale.divide(own_max, max),
            })
        };
        parent.settings.creation.managed.iter().flat_map(|managed| &managed.template).filter_map(fractions).collect()
    }
}
