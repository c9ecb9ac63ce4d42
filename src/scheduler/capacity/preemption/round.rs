//! What the selectors share during one round. Models `CapacitySchedulerPreemptionContext` and
//! `CapacitySchedulerPreemptionUtils`.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::QueueNameKind;
use super::preemptable_resource_calculator::{CalculatorOptions, PartitionId, PartitionSnapshot, TempQueueId};
use crate::config::CapacityPreemption;
use crate::kernel::Kernel;
use crate::model::{AttemptId, Beneficiary, ContainerId, IdealShare, Millis, NodeId, Resource, Victim};
use crate::scheduler::capacity::CapacityScheduler;
use crate::scheduler::{Cluster, QueueId, RmContainer, SchedulerApplication};

pub struct Round<'a> {
    pub capacity: &'a mut CapacityScheduler,
    pub settings: &'a CapacityPreemption,
    pub cluster: &'a Cluster,
    pub kernel: &'a mut Kernel,
    /// A snapshot of each partition.
    pub partitions: Vec<PartitionSnapshot>,
    /// The queue behind each `TempQueueId`, and the way back.
    pub queues: Vec<QueueId>,
    pub temp_queue_ids: FxHashMap<QueueId, TempQueueId>,
    /// The leaves, in the order in which they give containers up.
    pub leaves: Vec<TempQueueId>,
    /// How much more this round may take.
    pub total_preemption_allowed: Resource,
    pub selected_candidates: IndexMap<ContainerId, Victim>,
    /// Where the present selector's containers begin in `selected_candidates`.
    pub selector_start: usize,
}

/// `resToObtainByPartition`: how much a leaf has yet to give up on each partition, or `None` once it has given up
/// enough.
pub struct ResourceToObtain {
    pub by_partition: Vec<Option<Resource>>,
    /// Whether a container is taken only while some of every type is still to be obtained.
    pub conservative: bool,
}

impl ResourceToObtain {
    pub fn is_empty(&self) -> bool {
        self.by_partition.iter().all(Option::is_none)
    }
}

/// `PreemptionCandidatesSelector.sortContainers`: the least important container first, and among equals the newest.
pub fn sort_containers(app: &SchedulerApplication) -> Vec<&RmContainer> {
    let mut containers: Vec<_> = app.attempt.live.values().collect();
    containers.sort_by_key(|container| Reverse((container.key, container.id)));
    containers
}

/// Hadoop keeps selected containers in a map by attempt, so each attempt's containers stand together, where its first
/// one stood.
fn by_attempt<T>(selected: Vec<T>, attempt_of: impl Fn(&T) -> AttemptId) -> Vec<T> {
    let mut groups = IndexMap::<AttemptId, Vec<T>>::new();
    for container in selected {
        groups.entry(attempt_of(&container)).or_default().push(container);
    }
    groups.into_values().flatten().collect()
}

impl Round<'_> {
    /// Works out every queue's ideal share, and how much each leaf is to give up in this round.
    pub fn compute_ideal_allocation(&mut self, options: CalculatorOptions) {
        for snapshot in &mut self.partitions {
            snapshot.compute_ideal_allocation(
                options,
                self.total_preemption_allowed,
                self.settings,
                &self.cluster.scale,
            );
        }
    }

    pub fn res_to_obtain_by_partition(&self, leaf: TempQueueId) -> ResourceToObtain {
        let remaining = |snapshot: &PartitionSnapshot| {
            Some(snapshot.queues[leaf].actually_to_be_preempted).filter(|&it| self.cluster.scale.above_zero(it))
        };
        ResourceToObtain {
            by_partition: self.partitions.iter().map(remaining).collect(),
            conservative: self.settings.conservative,
        }
    }

    fn temp_queue_of(&self, id: ContainerId) -> Option<TempQueueId> {
        self.temp_queue_ids.get(&self.capacity.preemption.records.queue_and_age(id, self.cluster)?.0).copied()
    }

    /// The queue that a container names. A container whose name finds no queue is put down to root, which has nothing
    /// to give up and no priority.
    pub fn temp_queue_named_by(&self, id: ContainerId) -> Option<TempQueueId> {
        if self.capacity.preemption.records.misnamed.contains_key(&id) {
            Some(TempQueueId::ROOT)
        } else {
            self.temp_queue_of(id)
        }
    }

    /// The partition, queue and size of each container selected so far, attempt by attempt.
    ///
    /// Quirk: `deductPreemptableResourcesBasedSelectedCandidates` throws if it cannot find a container's queue, which
    /// ends the round.
    pub fn already_selected(&self) -> Result<Vec<(PartitionId, TempQueueId, Resource)>, String> {
        for &id in self.selected_candidates.keys() {
            let name_kind = self.capacity.preemption.records.misnamed.get(&id);
            if let Some(&name_kind) =
                name_kind.filter(|&&name_kind| self.capacity.is_queue_unresolvable(id, name_kind, self.cluster))
            {
                let why = match name_kind {
                    QueueNameKind::Short => "another queue has the same short name",
                    QueueNameKind::Missing => "the placement processor did not record it",
                };
                return Err(format!(
                    "this round of preemption cannot find the queue of a container it chose, as {why}"
                ));
            }
        }
        let locate = |it: &Victim| Some((self.partition_of(it.node), self.temp_queue_of(it.container)?, it.size));
        let selected = by_attempt(self.selected_candidates.values().collect(), |victim| victim.container.attempt);
        Ok(selected.into_iter().filter_map(locate).collect())
    }

    pub fn add_to_preempt_map(
        &mut self,
        (container, node, size): (ContainerId, NodeId, Resource),
        beneficiary: Beneficiary,
        wait: Millis,
    ) {
        let chosen = self.kernel.now;
        let due = self.kernel.now.saturating_add(wait);
        self.selected_candidates.entry(container).or_insert(Victim { container, node, size, beneficiary, chosen, due });
    }

    /// `tryPreemptContainerAndDeductResToObtain`: selects the container if that lessens `to_obtain` and the round can
    /// afford it. Returns whether the container was selected.
    pub fn try_preempt_container_and_deduct_res_to_obtain(
        &mut self,
        container: &RmContainer,
        to_obtain: &mut ResourceToObtain,
        beneficiary: &Beneficiary,
        wait: Millis,
    ) -> bool {
        let &RmContainer { id, node, size, .. } = container;
        let scale = &self.cluster.scale;
        let slot = &mut to_obtain.by_partition[self.partition_of(node)];
        let Some(remaining) = slot.as_mut().filter(|_| !self.selected_candidates.contains_key(&id)) else {
            return false;
        };
        // A type of which nothing is to be obtained must not keep the selection going.
        for amount in remaining.0[..scale.types].iter_mut().filter(|amount| **amount == 0) {
            *amount = -1;
        }
        let helps = if to_obtain.conservative {
            !self.lacks_a_type(*remaining)
        } else {
            scale.less_than(
                (*remaining - size).componentwise_max(Resource::ZERO),
                remaining.componentwise_max(Resource::ZERO),
            )
        };
        if !helps
            || !scale.calculator.is_any_major_resource_above_zero(*remaining)
            || !scale.calculator.fits_in(size, self.total_preemption_allowed)
        {
            return false;
        }
        *slot = Some(*remaining - size).filter(|&left| scale.above_zero(left));
        self.total_preemption_allowed -= size;
        self.add_to_preempt_map((id, node, size), beneficiary.clone(), wait);
        true
    }

    /// `isAnyMajorResourceZeroOrNegative`: whether there is none of some type that the calculator counts.
    pub fn lacks_a_type(&self, size: Resource) -> bool {
        let mut one_of_each = Resource::ZERO;
        one_of_each.0[..self.cluster.scale.types].fill(1);
        !self.cluster.scale.calculator.fits_in(one_of_each, size.componentwise_min(one_of_each))
    }

    /// Ends one selector's turn. Its containers are acted on attempt by attempt.
    pub fn finish_selector(&mut self) {
        let latest = self.selected_candidates.drain(self.selector_start..).collect();
        self.selected_candidates.extend(by_attempt(latest, |(id, _)| id.attempt));
        self.selector_start = self.selected_candidates.len();
    }

    pub fn ideal_shares(&self) -> Vec<IdealShare> {
        let mut shares = Vec::new();
        for snapshot in &self.partitions {
            shares.extend(snapshot.queues.iter().map(|temp_queue| IdealShare {
                queue: temp_queue.path.clone(),
                partition: snapshot.label,
                used: temp_queue.used,
                ideal: temp_queue.ideal_assigned,
                to_take: temp_queue.actually_to_be_preempted,
            }));
        }
        shares
    }

    pub fn into_victims(self) -> Vec<Victim> {
        self.selected_candidates.into_values().collect()
    }
}
