//! Reading the scheduler's state into the figures that a round works with. Models
//! `ProportionalCapacityPreemptionPolicy.cloneQueues`.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};

use super::intra_queue_candidates_selector::{LeafPlan, TempAppPerPartition, TempUserPerPartition};
use super::preemptable_resource_calculator::{PartitionId, PartitionSnapshot, TempQueueId, TempQueuePerPartition};
use super::round::{ResourceToObtain, Round};
use crate::config::{CapacityPreemption, OrderingPolicy};
use crate::java::hash_set;
use crate::kernel::Kernel;
use crate::model::{Label, NodeId, Resource, UserId};
use crate::scheduler::capacity::CapacityScheduler;
use crate::scheduler::capacity::cs_queue::CsQueue;
use crate::scheduler::capacity::queue_capacities::SchedulingMode;
use crate::scheduler::capacity::queue_manager::{QueueManager, ROOT};
use crate::scheduler::capacity::user_limit::UserSet;
use crate::scheduler::{Cluster, Exclusivity, QueueId, RmContainer, SchedulerApplication};

impl<'a> Round<'a> {
    pub fn new(
        capacity: &'a mut CapacityScheduler,
        settings: &'a CapacityPreemption,
        cluster: &'a Cluster,
        kernel: &'a mut Kernel,
    ) -> Self {
        let mut queues = Vec::new();
        let mut stack = vec![ROOT];
        while let Some(id) = stack.pop() {
            queues.push(id);
            stack.extend(capacity.queues[id].children.iter().rev());
        }
        let mut round = Self {
            temp_queue_ids: queues
                .iter()
                .enumerate()
                .map(|(temp_queue, &queue)| (queue, TempQueueId(temp_queue)))
                .collect(),
            total_preemption_allowed: cluster.size().multiply(settings.total_preemption_per_round),
            partitions: Vec::new(),
            leaves: Vec::new(),
            selected_candidates: IndexMap::new(),
            selector_start: 0,
            queues,
            capacity,
            settings,
            cluster,
            kernel,
        };
        let labels = cluster.labels.iter().skip(1).map(|(label, _)| label).chain([Label::NONE]);
        round.partitions = labels.map(|label| round.clone_queues(label)).collect();
        let tree = &mut round.capacity.queues;
        if tree.leaves_by_hash.is_empty() {
            tree.leaves_by_hash = leaves_by_hash(tree, ROOT);
        }
        debug_assert_eq!(tree.leaves_by_hash, leaves_by_hash(tree, ROOT));
        round.leaves = tree.leaves_by_hash.iter().map(|leaf| round.temp_queue_ids[leaf]).collect();
        round
    }

    fn queue(&self, temp_queue: TempQueueId) -> &CsQueue {
        &self.capacity.queues[self.queues[temp_queue]]
    }

    /// `cloneQueues`: every queue's figures on one partition. A parent wants what its children want.
    fn clone_queues(&mut self, label: Label) -> PartitionSnapshot {
        let mut temp_queues: Vec<_> =
            (0..self.queues.len()).map(TempQueueId).map(|temp_queue| self.clone_queue(temp_queue, label)).collect();
        for parent in (0..temp_queues.len()).rev() {
            for child in temp_queues[parent].children.clone() {
                let TempQueuePerPartition { pending, pending_deduct_reserved: unreserved, .. } = temp_queues[child];
                temp_queues[parent].pending += pending;
                temp_queues[parent].pending_deduct_reserved += unreserved;
            }
        }
        PartitionSnapshot {
            hadoop: self.cluster.settings.hadoop,
            label,
            size: self.cluster.labels[label].size,
            queues: temp_queues,
            underserved: IndexSet::new(),
        }
    }

    fn clone_queue(&mut self, index: TempQueueId, label: Label) -> TempQueuePerPartition {
        let [pending, unreserved] = self.total_pending_resources_considering_user_limit(index, label);
        let queue = self.queue(index);
        let nodes = &self.cluster.labels[label];
        let part = &queue.partitions[label];
        let or_by_fraction =
            |size, fraction: f32| if size == Resource::ZERO { nodes.size.multiply(fraction) } else { size };
        let lends = nodes.exclusivity == Some(Exclusivity::NonExclusive);
        let by_priority = queue.parent.is_some_and(|parent| self.capacity.queues[parent].settings.children_by_priority);
        TempQueuePerPartition {
            path: queue.settings.path.clone(),
            children: queue.children.iter().map(|child| self.temp_queue_ids[child]).collect(),
            is_leaf: queue.leaf.is_some(),
            preemption_disabled: queue.settings.preemption_disabled.between_queues,
            priority: if by_priority { queue.settings.priority } else { 0 },
            guaranteed: or_by_fraction(part.guaranteed, part.absolute_capacity),
            abs_capacity: part.absolute_capacity,
            max: or_by_fraction(part.max, if lends { 1.0 } else { part.absolute_max_capacity }),
            used: part.used,
            reserved: part.reserved,
            pending,
            pending_deduct_reserved: unreserved,
            ..TempQueuePerPartition::default()
        }
    }

    /// `getTotalPendingResourcesConsideringUserLimit`: what a leaf's active applications ask for, as far as the user
    /// limits would let them have it. The second figure leaves out what the applications have reserved.
    fn total_pending_resources_considering_user_limit(
        &mut self,
        temp_queue: TempQueueId,
        label: Label,
    ) -> [Resource; 2] {
        let queue = &mut self.capacity.queues[self.queues[temp_queue]];
        let cluster = self.cluster;
        let mut users = IndexMap::<UserId, [Resource; 2]>::new();
        for entry in queue.leaf.iter().flat_map(|leaf| &leaf.active) {
            let [all, unreserved] = users.entry(entry.user).or_default();
            if let Some(SchedulerApplication { attempt, .. }) = entry.current(cluster) {
                let pending = attempt.scheduling_info.pending_in[label];
                *all += pending.componentwise_max(Resource::ZERO);
                *unreserved += (pending - cluster.reserved_in(attempt, label)).componentwise_max(Resource::ZERO);
            }
        }
        users.into_iter().fold([Resource::ZERO; 2], |totals, (user, asks)| {
            queue.add_user_if_absent(user, self.kernel);
            let room = queue.resource_limit_for_user(
                UserSet::Active,
                user,
                SchedulingMode::respecting_exclusivity(label),
                cluster,
            ) - queue.leaf().users.used_by(user, label);
            [0, 1].map(|which| totals[which] + asks[which].componentwise_min(room.componentwise_max(Resource::ZERO)))
        })
    }

    pub fn partition_of(&self, node: NodeId) -> PartitionId {
        let label = self.cluster.label_of(node);
        PartitionId(self.partitions.iter().position(|snapshot| snapshot.label == label).unwrap_or_default())
    }

    /// The leaf's borrowers on the partitions in `to_obtain`: partition by partition, newest first.
    ///
    /// Quirk: `getIgnoreExclusivityRMContainers` lists a container under the label that its node had at the time,
    /// whatever label the node has now.
    pub fn ignore_exclusivity_containers(
        &self,
        leaf: TempQueueId,
        to_obtain: &ResourceToObtain,
    ) -> Vec<&'a RmContainer> {
        let origins = &self.capacity.preemption.records.origins;
        let origin = |it: &RmContainer| origins.get(&it.id).copied().unwrap_or_else(|| self.cluster.label_of(it.node));
        let apps = self.cluster.apps.values().filter(|app| app.queue == self.queues[leaf]);
        let all = apps.flat_map(|app| app.attempt.live.values().chain(&app.attempt.reserved));
        let mut borrowers = Vec::new();
        for (PartitionSnapshot { label, .. }, remaining) in self.partitions.iter().zip(&to_obtain.by_partition) {
            if *label != Label::NONE && remaining.is_some() {
                let start = borrowers.len();
                borrowers.extend(all.clone().filter(|it| it.label == Label::NONE && origin(it) == *label));
                borrowers[start..].sort_by_key(|borrower| Reverse(borrower.id));
            }
        }
        borrowers
    }

    /// A leaf's active applications, in the order in which they are served.
    pub fn active_apps(&mut self, leaf: TempQueueId) -> Vec<&'a SchedulerApplication> {
        self.capacity.queues.reorder_schedulable_entities(self.queues[leaf], self.cluster);
        self.queue(leaf).leaf().active.iter().filter_map(|entry| entry.current(self.cluster)).collect()
    }

    /// AMs of this total size are never taken from a leaf.
    pub fn max_am_capacity(&self, leaf: TempQueueId) -> Resource {
        let queue = self.queue(leaf);
        queue.partitions[Label::NONE].guaranteed.multiply(queue.leaf().settings.max_am_percent)
    }

    pub fn is_intra_queue_preemption_disabled(&self, leaf: TempQueueId) -> bool {
        let disabled = self.queue(leaf).settings.preemption_disabled;
        disabled.between_queues || disabled.within_queue
    }

    /// The leaf's ordering policy, if that policy goes by what the applications use.
    pub fn order_by_use(&self, leaf: TempQueueId) -> Option<OrderingPolicy> {
        Some(self.queue(leaf).leaf().settings.order).filter(|&order| order != OrderingPolicy::Fifo)
    }

    /// A leaf's use, as a part of its guarantee.
    pub fn used_capacity(&self, partition: PartitionId, leaf: TempQueueId) -> f32 {
        let snapshot = &self.partitions[partition];
        let scale = self.cluster.scale.of(snapshot.size);
        let temp_queue = &snapshot.queues[leaf];
        let whole = scale.max(temp_queue.guaranteed, self.cluster.min_allocation());
        if scale.above_zero(snapshot.size) { scale.divide(temp_queue.used, whole) } else { 0.0 }
    }

    /// The masters of a leaf's active applications, whether placed or not.
    pub fn ams_in(&self, partition: PartitionId, leaf: TempQueueId) -> impl Iterator<Item = (UserId, Resource)> {
        let active = self.queue(leaf).leaf().active.iter();
        let label = self.partitions[partition].label;
        active.filter(move |entry| entry.label == label).map(|entry| (entry.user, entry.am_resource))
    }

    /// `createTempAppForResCalculation`. A leaf with a single application has nobody to preempt for, and gives `None`.
    pub fn create_temp_apps(&mut self, partition: PartitionId, leaf: TempQueueId) -> Option<LeafPlan<'a>> {
        let leaf_queue = self.queue(leaf).leaf();
        let mut plan = LeafPlan::default();
        let mut seen = IndexSet::new();
        let label = self.partitions[partition].label;
        for &entry in leaf_queue.pending.iter().chain(&leaf_queue.active) {
            let Some(app) = entry.current(self.cluster).filter(|app| seen.insert(app.id)) else { continue };
            let SchedulerApplication { attempt, .. } = app;
            let own = attempt.live.values().chain(&attempt.reserved).filter(|it| it.id.attempt == attempt.id);
            let selected = own
                .filter(|it| it.label == label && self.selected_candidates.contains_key(&it.id))
                .map(|it| it.size)
                .sum();
            let am_used = if attempt.is_waiting_for_am_container || entry.label != label {
                Resource::ZERO
            } else {
                entry.am_resource
            };
            let used =
                attempt.live.values().filter(|it| self.cluster.label_of(it.node) == label).map(|it| it.size).sum();
            plan.apps.push(TempAppPerPartition {
                app,
                entry,
                used,
                am_used,
                pending: attempt.scheduling_info.pending_in[label],
                selected,
            });
        }
        if plan.apps.len() == 1 {
            return None;
        }
        let queue = &mut self.capacity.queues[self.queues[leaf]];
        for user in plan.apps.iter().map(|temp_app| temp_app.app.user) {
            queue.add_user_if_absent(user, self.kernel);
            let limit = queue.resource_limit_for_user(
                UserSet::All,
                user,
                SchedulingMode::respecting_exclusivity(label),
                self.cluster,
            );
            let used = queue.leaf().users.used_by(user, label);
            plan.users.entry(user).or_insert(TempUserPerPartition { used, limit, ..TempUserPerPartition::default() });
        }
        for (user, size) in self.ams_in(partition, leaf) {
            plan.users.entry(user).and_modify(|temp_user| temp_user.am_used += size);
        }
        Some(plan)
    }
}

/// The leaves from `top` down. Quirk: `getLeafQueueNames` gathers them in a Java `HashSet` of their paths, whose order
/// decides who loses containers when a round cannot afford them all.
fn leaves_by_hash(tree: &QueueManager, top: QueueId) -> Vec<QueueId> {
    let mut leaves: Vec<_> = tree[top].children.iter().flat_map(|&child| leaves_by_hash(tree, child)).collect();
    leaves.extend(tree[top].leaf.is_some().then_some(top));
    hash_set::sort(&mut leaves, |&leaf| &tree[leaf].settings.path);
    leaves
}
