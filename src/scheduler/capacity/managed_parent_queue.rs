//! A managed parent gives each of its leaves the template's capacity for as long as the parent's own capacity lasts,
//! and gives the other leaves none. A monitor, if it is on, passes capacity from idle leaves to waiting leaves. Models
//! `ManagedParentQueue`, `GuaranteedOrZeroCapacityOverTimePolicy` and `QueueManagementDynamicEditPolicy`.
//!
//! Transcript: `tests/transcripts/capacity/managed_parent.txt`.

use super::CapacityScheduler;
use super::queue_manager::QueueManager;
use crate::config::{Change, PartitionSettings, QueueSettings, QueueSource};
use crate::java::hash_set;
use crate::kernel::Kernel;
use crate::model::{Decision, Event, Label, Names, Resource, SchedulerEvent, units};
use crate::scheduler::{Cluster, QueueId};

/// The slack in comparing fractions of the cluster.
const SLACK: f32 = 0.001;

/// What a managed parent has handed out in one partition, as fractions of the partition.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entitlements {
    /// The template as of the latest new leaf or refresh. For absolute resources, its fractions depend on the cluster's
    /// size.
    template: Option<LeafQueueTemplate>,
    /// The template's capacity, as of when a leaf was last considered.
    each: f32,
    /// `getAbsoluteActivatedChildQueueCapacity`: the sum that the activated leaves have been given.
    activated_capacity: f32,
    /// Quirk: `mergeCapacities` gives one and the same `Resource` object to all leaves that got an absolute
    /// template's capacity since the last refresh. Without the legacy mode that object is overwritten for each leaf in
    /// turn, so if the last leaf does not fit, no leaf has a guarantee.
    shared_guarantee: Option<Resource>,
}

/// A template's fractions of its parent's guarantee and maximum in one partition.
#[derive(Clone, Copy, Debug)]
struct LeafQueueTemplate {
    label: Label,
    capacity: f32,
    max_capacity: f32,
    min_size: Resource,
}

/// `QueueManagementChange`: a leaf is to get the template's capacity in one partition, or to lose it.
struct QueueManagementChange {
    leaf: QueueId,
    template: LeafQueueTemplate,
    activates: bool,
}

impl CapacityScheduler {
    /// `manageAutoCreatedLeafQueues`: each managed parent that has something to change gets an event.
    pub(super) fn manage_auto_created_leaf_queues(&mut self, kernel: &mut Kernel) {
        for parent in self.queues.ids().collect::<Vec<_>>() {
            let settings = self.queues[parent].settings.clone();
            if settings.creation.managed.as_ref().is_some_and(|managed| !managed.fails_when_full)
                && !self.queues.compute_queue_management_changes(parent).is_empty()
            {
                kernel.post(Event::Scheduler(SchedulerEvent::ManageQueue(settings.path.clone())));
            }
        }
    }

    /// `reinitializeFromTemplate` without [`Change::SharesBeforeLimits`]: a new leaf gets its figures, and its
    /// siblings keep theirs.
    pub(super) fn set_up_managed_leaf(&mut self, id: QueueId, parent: QueueId, cluster: &Cluster, kernel: &mut Kernel) {
        let [parent, leaf] = self.queues.both_mut(parent, id);
        for &label in &leaf.labels {
            let (part, whole) = (&mut leaf.partitions[label], cluster.labels[label].size);
            part.update_absolute_capacities(&parent.partitions[label], true);
            part.guaranteed = whole.multiply(part.absolute_capacity);
            part.max = whole.multiply(part.absolute_max_capacity);
        }
        leaf.note_template_share(parent);
        leaf.update_maximum_applications(&self.settings, cluster);
        leaf.leaf_mut().cached_limit_for_headroom = cluster.size();
        leaf.set_queue_resource_limits_info();
        leaf.activate_applications(cluster, kernel);
    }

    /// `validateAndApplyQueueManagementChanges`.
    ///
    /// Quirk: with [`Change::TemplateOnlyMerged`], a leaf that has lost its capacity has no maximum either, and each
    /// leaf's limits on applications and AMs are as they were. That lasts until the next `updateClusterResource`.
    pub fn validate_and_apply_queue_management_changes(&mut self, path: &str, cluster: &Cluster, kernel: &mut Kernel) {
        self.queues.clear_caches();
        let Some(parent) = self.queues.find(path) else { return };
        let legacy_mode = self.settings.legacy_mode;
        let is_only_merged = cluster.has(Change::TemplateOnlyMerged);
        for change @ QueueManagementChange { leaf, template, activates } in
            self.queues.compute_queue_management_changes(parent)
        {
            self.queues.commit_queue_management_change(&change, parent, legacy_mode);
            let label = template.label;
            let above = self.queues[parent].partitions[template.label].clone();
            let is_absolute = self.queues[leaf].settings.is_absolute(legacy_mode);
            let whole = cluster.labels[label].size;
            let part = &mut self.queues[leaf].partitions[label];
            part.absolute_capacity = part.capacity * above.absolute_capacity;
            let has_max = activates || !is_only_merged;
            part.absolute_max_capacity = if has_max { part.max_capacity * above.absolute_max_capacity } else { 0.0 };
            let has_size = is_absolute && part.absolute_capacity > 0.0;
            part.guaranteed = if has_size {
                above.entitlements.shared_guarantee.unwrap_or(template.min_size)
            } else {
                whole.multiply(part.absolute_capacity)
            };
            part.max = whole.multiply(part.absolute_max_capacity);
            if !activates {
                part.min_size = Resource::ZERO;
            }
            let guaranteed = part.guaranteed;
            let queue = self.queues[leaf].settings.path.clone();
            kernel.decided(|| Decision::LeafCapacityChanged {
                queue,
                label,
                guaranteed: activates.then_some(guaranteed),
            });
            if !is_only_merged {
                self.queues[leaf].activate_applications(cluster, kernel);
            }
        }
    }
}

impl QueueManager {
    /// `ManagedParentQueue.addChildQueue`, with `fail-on-exceeding-parent-capacity`.
    pub(super) fn check_room_for_leaf(&self, parent: QueueId) -> Result<(), String> {
        let queue = &self[parent];
        let part = &self[parent].partitions[Label::NONE];
        let taken: f32 =
            queue.children.iter().map(|&child| self[child].partitions[Label::NONE].absolute_capacity).sum();
        let is_strict = queue.settings.creation.managed.as_ref().is_some_and(|managed| managed.fails_when_full);
        if is_strict && part.entitlements.each + taken > part.absolute_capacity {
            return Err(format!(
                "the guarantee of {} is used up (fail-on-exceeding-parent-capacity)",
                queue.settings.path
            ));
        }
        Ok(())
    }

    /// `getInitialLeafQueueConfiguration`: a new leaf gets the template's capacity if the parent has so much left, and
    /// otherwise none.
    pub(super) fn initial_leaf_queue_configuration(&mut self, leaf: QueueId, legacy_mode: bool, cluster: &Cluster) {
        let Some(parent) = self[leaf].parent else { return };
        for template in self.templates(leaf, legacy_mode, cluster) {
            let above = &mut self[parent].partitions[template.label];
            above.entitlements.template = Some(template);
            above.entitlements.each = template.capacity * above.absolute_capacity;
            let Entitlements { each, activated_capacity, .. } = above.entitlements;
            let is_covered = above.absolute_capacity - activated_capacity + SLACK >= each;
            if is_covered {
                above.entitlements.activated_capacity += each;
            }
            let is_shared = is_covered && each > 0.0 && self[leaf].settings.is_absolute(legacy_mode);
            let part = &mut self[leaf].partitions[template.label];
            part.capacity = template.capacity;
            part.max_capacity = template.max_capacity;
            part.is_activated = is_covered;
            part.shares_guarantee = is_shared;
            if !is_covered {
                part.capacity = 0.0;
                part.min_size = Resource::ZERO;
            }
        }
    }

    /// Quirk: `ManagedParentQueue.reinitialize` compares the leaves' fractions of the parent with the parent's fraction
    /// of its own parent.
    pub(super) fn check_leaves_covered(&self, parent: QueueId, new: &QueueSettings) -> Result<(), String> {
        let capacity = |queue: QueueId| self[queue].partitions[Label::NONE].capacity;
        let taken: f32 = self[parent].children.iter().map(|&leaf| capacity(leaf)).sum();
        if new.creation.managed.as_ref().is_some_and(|managed| managed.fails_when_full) && capacity(parent) < taken {
            let taken = units::percent(taken);
            let own = units::percent(capacity(parent));
            return Err(format!(
                "the leaves of {} have {taken}, more than its capacity of {own} (fail-on-exceeding-parent-capacity)",
                new.path
            ));
        }
        Ok(())
    }

    /// `ManagedParentQueue.reinitialize`: a refresh takes every leaf's capacity away, and gives it back to the leaves
    /// that have applications.
    pub(super) fn reinitialize_managed_leaves(
        &mut self,
        parent: QueueId,
        legacy_mode: bool,
        cluster: &Cluster,
        names: &Names,
    ) {
        let Some(&first) = self.managed_leaves(parent).first() else { return };
        for template in self.templates(first, legacy_mode, cluster) {
            self[parent].partitions[template.label].entitlements.template = Some(template);
        }
        let max = self.deactivated_max(parent, names);
        for leaf in self.managed_leaves(parent) {
            self[leaf].deactivated_max = Some(max);
            self[leaf].partitions[Label::NONE].max_capacity = max;
            for (_, part) in self[leaf].partitions.iter_mut() {
                part.capacity = 0.0;
                part.absolute_capacity = 0.0;
            }
        }
        for change in self.compute_queue_management_changes(parent).iter() {
            self.commit_queue_management_change(change, parent, legacy_mode);
        }
    }

    /// Quirk: `updateCapacitiesToZero` sets the template's maximum for each label that the parent has, has used or has
    /// wanted, but `internalSetMaximumCapacity` always sets it for the unlabelled nodes. The last label's maximum stands, and that
    /// is zero if the template lacks the label.
    fn deactivated_max(&self, parent: QueueId, names: &Names) -> f32 {
        let parent = &self[parent];
        let used = parent.partitions.iter().filter(|(label, part)| part.is_touched && !parent.labels.contains(label));
        let mut labels: Vec<_> = parent.labels.iter().copied().chain(used.map(|(label, _)| label)).collect();
        hash_set::sort(&mut labels, |&label| names.label(label));
        let template = labels.last().and_then(|&last| parent.partitions[last].entitlements.template);
        template.map_or(0.0, |template| template.max_capacity)
    }

    /// Gives all leaves that share a guarantee what the last of them got of the resource type at `index`.
    pub(super) fn spread_shared_guarantee(&mut self, parent: QueueId, label: Label, index: usize) {
        let mut leaves = self.managed_leaves(parent);
        leaves.retain(|&leaf| self[leaf].partitions[label].shares_guarantee);
        let Some(shared) = leaves.last().map(|&last| self[last].partitions[label].guaranteed) else { return };
        self[parent].partitions[label].entitlements.shared_guarantee = Some(shared);
        for leaf in leaves {
            self[leaf].partitions[label].guaranteed.0[index] = shared.0[index];
        }
    }

    fn managed_leaves(&self, parent: QueueId) -> Vec<QueueId> {
        let children = self[parent].children.iter().copied();
        children.filter(|&leaf| self[leaf].settings.source == QueueSource::Managed).collect()
    }

    /// `computeQueueManagementChanges`: idle leaves lose their capacity. What is then free goes to the leaves with the
    /// oldest applications.
    fn compute_queue_management_changes(&mut self, parent: QueueId) -> Vec<QueueManagementChange> {
        let leaves = self.managed_leaves(parent);
        let mut changes = Vec::new();
        let oldest = |leaf: QueueId| {
            self[leaf].leaf().active.iter().chain(self[leaf].leaf().pending.iter()).map(|it| it.app).min()
        };
        let mut busy: Vec<_> = leaves.iter().filter_map(|&leaf| Some((oldest(leaf)?, leaf))).collect();
        busy.sort();
        let templates: Vec<_> =
            self[parent].partitions.iter().filter_map(|(_, part)| part.entitlements.template).collect();
        for template in templates {
            let above = &mut self[parent].partitions[template.label];
            above.entitlements.each = template.capacity * above.absolute_capacity;
            let whole = above.absolute_capacity;
            let Entitlements { each, activated_capacity, .. } = above.entitlements;
            let is_activated = |leaf: QueueId| self[leaf].partitions[template.label].is_activated;
            let idle = leaves.iter().filter(|&&leaf| is_activated(leaf) && self[leaf].num_applications() == 0);
            let free = whole - activated_capacity + idle.clone().fold(0.0, |sum, _| sum + each) + SLACK;
            let room = if each > 0.0 { (free / each) as usize } else { 0 };
            let waiting = busy.iter().filter(|&&(_, leaf)| !is_activated(leaf)).take(room);
            changes.extend(idle.map(|&leaf| QueueManagementChange { leaf, template, activates: false }));
            changes.extend(waiting.map(|&(_, leaf)| QueueManagementChange { leaf, template, activates: true }));
        }
        changes
    }

    /// `commitQueueManagementChanges`, for one change.
    fn commit_queue_management_change(
        &mut self,
        &QueueManagementChange { leaf, template, activates }: &QueueManagementChange,
        parent: QueueId,
        legacy_mode: bool,
    ) {
        let Entitlements { each, activated_capacity, .. } = &mut self[parent].partitions[template.label].entitlements;
        *activated_capacity += if activates { *each } else { -*each };
        let is_shared = activates && self[leaf].settings.is_absolute(legacy_mode);
        self[leaf].deactivated_max = None;
        let part = &mut self[leaf].partitions[template.label];
        part.is_activated = activates;
        part.max_capacity = template.max_capacity;
        part.shares_guarantee = is_shared;
        part.capacity = if activates { template.capacity } else { 0.0 };
    }

    /// `initializeLeafQueueConfigs`: what the template amounts to, for each label that it has a capacity for.
    fn templates(&self, leaf: QueueId, legacy_mode: bool, cluster: &Cluster) -> Vec<LeafQueueTemplate> {
        let Some(parent) = self[leaf].parent.map(|parent| &self[parent]) else { return Vec::new() };
        let fractions = |template: &PartitionSettings| {
            let index = self[leaf].settings.partitions.iter().position(|own| own.label == template.label)?;
            let label = self[leaf].labels[index];
            let scale = &cluster.scale;
            let min_size = template.min_size;
            if !parent.settings.is_absolute(legacy_mode) {
                return Some(LeafQueueTemplate {
                    label,
                    min_size,
                    capacity: template.capacity,
                    max_capacity: template.max_capacity,
                });
            }
            let min = parent.partitions[label].min_size;
            let max = parent.partitions[label].max_size;
            let own_max = if template.max_size == Resource::ZERO { max } else { scale.min(template.max_size, max) };
            Some(LeafQueueTemplate {
                label,
                min_size,
                capacity: scale.divide(min_size, min),
                max_capacity: scale.divide(own_max, max),
            })
        };
        parent.settings.creation.managed.iter().flat_map(|managed| &managed.template).filter_map(fractions).collect()
    }
}
