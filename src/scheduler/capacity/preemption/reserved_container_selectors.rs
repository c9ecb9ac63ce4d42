//! Selecting containers on a reserved node, so that the room comes free where a large container waits for it. Models
//! `ReservedContainerCandidatesSelector` and `QueuePriorityContainerCandidateSelector`.
//!
//! Transcripts: `tests/transcripts/capacity/preemption_for_reservation.txt` and `preemption_for_queue_priority.txt`.

use std::cmp::{Ordering, Reverse};

use rustc_hash::FxHashMap;

use super::preemptable_resource_calculator::{CalculatorOptions, PartitionId, TempQueueId};
use super::round::{ResourceToObtain, Round};
use crate::java::collections;
use crate::model::{Beneficiary, Millis, Resource};
use crate::scheduler::{ContainerInfo, RmContainer};

/// A container that takes room on a node.
#[derive(Clone, Copy)]
struct Candidate {
    slot: ContainerInfo,
    temp_queue: TempQueueId,
    created: Millis,
}

impl<'a> Round<'a> {
    fn reservations(&self) -> Vec<&'a RmContainer> {
        self.cluster.nodes.keys().filter_map(|&node| self.cluster.reservation(node)).collect()
    }

    /// All containers on the reservation's node but the AMs, oldest first.
    fn candidates_on_node(&self, reservation: &RmContainer) -> Vec<Candidate> {
        let candidate = |&slot: &ContainerInfo| {
            let temp_queue = self.temp_queue_named_by(slot.id).filter(|_| !slot.is_am)?;
            Some(Candidate {
                slot,
                temp_queue,
                created: self.capacity.preemption.records.queue_and_age(slot.id, self.cluster)?.1,
            })
        };
        self.cluster.nodes[&reservation.node].containers.iter().filter_map(candidate).collect()
    }

    fn select_for(&mut self, reservation: &RmContainer, slots: Vec<ContainerInfo>) {
        for slot in slots {
            let beneficiary = Beneficiary::Reservation(reservation.id.app());
            self.add_to_preempt_map(
                (slot.id, reservation.node, slot.size),
                beneficiary,
                self.settings.max_wait_before_kill,
            );
        }
    }

    /// `ReservedContainerCandidatesSelector.selectCandidates`: takes from queues over their ideal share, starting with
    /// the node where the least must be killed.
    pub fn select_reserved_container_candidates(&mut self) {
        self.compute_ideal_allocation(CalculatorOptions {
            considers_reserved: true,
            allows_balance_after_satisfied: false,
        });
        let mut to_obtain: Vec<_> = (0..self.queues.len())
            .map(TempQueueId)
            .map(|temp_queue| self.res_to_obtain_by_partition(temp_queue))
            .collect();
        let mut costs = Vec::new();
        for reservation in self.reservations() {
            let cost = |slots: Vec<ContainerInfo>| slots.iter().map(|slot| slot.size).sum();
            let cost = self.preemption_candidates_on_node(reservation, &mut to_obtain, false).map(cost);
            costs.extend(cost.map(|cost| (self.cluster.scale.calculator.ratio(cost, reservation.size), reservation)));
        }
        costs.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, reservation) in costs {
            let slots = self.preemption_candidates_on_node(reservation, &mut to_obtain, true).unwrap_or_default();
            self.select_for(reservation, slots);
        }
        self.finish_selector();
    }

    /// `getPreemptionCandidatesOnNode`: the further containers that must go for the reservation to fit, if enough may
    /// go. With `deduct`, they are counted off `to_obtain` and the round's allowance.
    ///
    /// Quirk: `getPreemptionCandidatesOnNode` does not give the allowance back if the containers turn out to be too
    /// few.
    fn preemption_candidates_on_node(
        &mut self,
        reservation: &RmContainer,
        to_obtain: &mut [ResourceToObtain],
        deduct: bool,
    ) -> Option<Vec<ContainerInfo>> {
        let calculator = self.cluster.scale.calculator;
        let partition = self.partition_of(reservation.node);
        let mut room = Some(self.cluster.nodes[&reservation.node].free())
            .filter(|&it| !calculator.fits_in(reservation.size, it))?;
        let mut candidates = self.candidates_on_node(reservation);
        let mut taken = Vec::new();
        candidates.sort_by_key(|candidate| Reverse(candidate.slot.id));
        for candidate @ Candidate { slot, temp_queue, .. } in candidates {
            let Some(remaining) = &mut to_obtain[temp_queue].by_partition[partition] else { continue };
            if !calculator.fits_in(slot.size, *remaining)
                || !calculator.fits_in(slot.size, self.total_preemption_allowed)
            {
                continue;
            } else if deduct {
                *remaining -= slot.size;
                self.total_preemption_allowed -= slot.size;
            }
            taken.extend((!self.selected_candidates.contains_key(&slot.id)).then_some(candidate));
            room += slot.size;
            if calculator.fits_in(reservation.size, room) {
                return Some(taken.into_iter().map(|candidate| candidate.slot).collect());
            }
        }
        for Candidate { slot, temp_queue, .. } in taken.into_iter().filter(|_| deduct) {
            if let Some(remaining) = &mut to_obtain[temp_queue].by_partition[partition] {
                *remaining += slot.size;
            }
        }
        None
    }

    /// `QueuePriorityContainerCandidateSelector.selectCandidates`: serves a queue that is below its guarantee, and
    /// whose reservation has waited for `delay`. It takes from queues of lower priority, whatever their share.
    pub fn select_queue_priority_candidates(&mut self, delay: Millis) {
        let scale = &self.cluster.scale;
        let now = self.kernel.now;
        let outranks_any = |&temp_queue: &TempQueueId| {
            self.leaves.iter().any(|&other| self.compare_priority(temp_queue, other).is_lt())
        };
        let with_queue = |it: &'a RmContainer| Some((self.temp_queue_named_by(it.id).filter(outranks_any)?, it));
        let mut waiting: Vec<_> = self.reservations().into_iter().filter_map(with_queue).collect();
        // An order by priority and then by age can go round in circles.
        collections::sort(&mut waiting, |a, b| self.compare_priority(a.0, b.0).then(a.1.created.cmp(&b.1.created)));
        let mut promised = FxHashMap::<(PartitionId, TempQueueId), Resource>::default();
        for (leaf, reservation) in waiting.into_iter().filter(|(_, it)| now - it.created >= delay) {
            let partition = self.partition_of(reservation.node);
            let temp_queue = &self.partitions[partition].queues[leaf];
            let promised = promised.entry((partition, leaf)).or_default();
            if scale.less_than(temp_queue.used - temp_queue.reserved + *promised, temp_queue.guaranteed)
                && let Some(slots) = self.can_preempt_enough_resource_for_asked(reservation, leaf)
            {
                *promised += reservation.size;
                self.total_preemption_allowed -= slots.iter().map(|slot| slot.size).sum();
                self.select_for(reservation, slots);
            }
        }
        self.finish_selector();
    }

    /// `canPreemptEnoughResourceForAsked`: the containers of lower priority that make room for the reservation, if
    /// there are enough.
    fn can_preempt_enough_resource_for_asked(
        &self,
        reservation: &RmContainer,
        leaf: TempQueueId,
    ) -> Option<Vec<ContainerInfo>> {
        let scale = &self.cluster.scale;
        let mut candidates = self.candidates_on_node(reservation);
        let mut room = self.cluster.nodes[&reservation.node].free();
        let mut allowed = self.total_preemption_allowed;
        collections::sort(&mut candidates, |a, b| {
            self.compare_priority(a.temp_queue, b.temp_queue).then(a.created.cmp(&b.created))
        });
        let mut slots = Vec::new();
        for Candidate { slot, .. } in
            candidates.into_iter().filter(|it| self.compare_priority(leaf, it.temp_queue).is_lt())
        {
            if !scale.calculator.fits_in(reservation.size, room) && !scale.less_than(allowed, slot.size) {
                room += slot.size;
                allowed -= slot.size;
                slots.push(slot);
            }
        }
        scale.calculator.fits_in(reservation.size, room).then_some(slots)
    }

    /// `preemptionAllowed`: the leaf of higher priority comes first. What counts is the priority of the two ancestors
    /// at which the leaves' branches part.
    fn compare_priority(&self, a: TempQueueId, b: TempQueueId) -> Ordering {
        let temp_queues = &self.partitions[0].queues;
        // The queues are in the order of a walk down the tree, so a branch ends where the next begins.
        let branch = |parent: TempQueueId, leaf: TempQueueId| {
            temp_queues[parent].children.iter().copied().rfind(|&child| child <= leaf)
        };
        let mut fork = TempQueueId::ROOT;
        while let (Some(own), Some(theirs)) = (branch(fork, a), branch(fork, b)) {
            if own != theirs {
                return temp_queues[theirs].priority.cmp(&temp_queues[own].priority);
            }
            fork = own;
        }
        Ordering::Equal
    }
}
