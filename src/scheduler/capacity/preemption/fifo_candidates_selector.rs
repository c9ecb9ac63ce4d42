//! Preemption between queues: selecting containers from leaves that are over their ideal share. Models
//! `FifoCandidatesSelector`.
//!
//! Transcript: `tests/transcripts/capacity/preemption_between_queues.txt`.

use super::preemptable_resource_calculator::{CalculatorOptions, PartitionId, TempQueueId};
use super::round::{ResourceToObtain, Round, sort_containers};
use crate::model::{Beneficiary, Event, Millis, Resource, SchedulerEvent};
use crate::scheduler::{RmContainer, SchedulerApplication};

impl Round<'_> {
    /// `selectCandidates`: works out how much each leaf is to give up, less what earlier selectors have taken, and
    /// selects so much.
    pub fn select_fifo_candidates(&mut self, options: CalculatorOptions, wait: Millis) -> Result<(), String> {
        self.compute_ideal_allocation(options);
        for (partition, temp_queue, size) in self.already_selected()? {
            let snapshot = &mut self.partitions[partition];
            let scale = self.cluster.scale.of(snapshot.size);
            let to_take = &mut snapshot.queues[temp_queue].actually_to_be_preempted;
            // Quirk: `deductActuallyToBePreempted` does not count off a container that covers all that is left to
            // obtain.
            *to_take =
                scale.max(if scale.less_than(size, *to_take) { *to_take - size } else { *to_take }, Resource::ZERO);
        }
        let beneficiaries: Vec<_> = (0..self.partitions.len())
            .map(PartitionId)
            .map(|partition| self.most_underserved_leaf(partition))
            .collect();
        for leaf in self.leaves.clone() {
            if !self.partitions[0].queues[leaf].preemption_disabled {
                self.preempt_from(leaf, &beneficiaries, wait);
            }
        }
        self.finish_selector();
        Ok(())
    }

    /// Hadoop does not say for whom it preempts. We name the leaf that is furthest below its ideal share.
    fn most_underserved_leaf(&self, partition: PartitionId) -> Beneficiary {
        let scale = &self.cluster.scale;
        let leaves = self.partitions[partition].queues.iter().filter(|it| it.is_leaf);
        let short = leaves.filter(|leaf| scale.less_than(leaf.used, leaf.ideal_assigned));
        let neediest = short.max_by(|a, b| scale.compare(a.ideal_assigned - a.used, b.ideal_assigned - b.used));
        Beneficiary::Queue(neediest.map(|leaf| leaf.path.clone()))
    }

    /// `preemptFrom`: borrowers on labelled nodes go first. Then come the applications in the reverse of the leaf's
    /// order, each with its reservations and then its containers. AMs go last (`preemptAMContainers`).
    fn preempt_from(&mut self, leaf: TempQueueId, beneficiaries: &[Beneficiary], wait: Millis) {
        let mut to_obtain = self.res_to_obtain_by_partition(leaf);
        let apps = self.active_apps(leaf);
        let take = |round: &mut Self, container: &RmContainer, to_obtain: &mut ResourceToObtain| {
            round.try_preempt_container_and_deduct_res_to_obtain(
                container,
                to_obtain,
                &beneficiaries[round.partition_of(container.node)],
                wait,
            )
        };
        if to_obtain.is_empty() {
            return;
        }
        for borrower in self.ignore_exclusivity_containers(leaf, &to_obtain) {
            if take(self, borrower, &mut to_obtain) {
                self.capacity.preemption.records.selected_as_borrower(borrower.id);
            }
        }
        let mut ams = Vec::new();
        for app in apps.into_iter().rev() {
            for reservation in reservations_of(app) {
                if to_obtain.is_empty() || self.selected_candidates.contains_key(&reservation.id) {
                    continue;
                }
                // Quirk: `preemptFrom` drops the reservation at once, whether or not that counts towards what is to be
                // obtained.
                take(self, reservation, &mut to_obtain);
                if !self.settings.observe_only {
                    let event = SchedulerEvent::KillReservedContainer(reservation.id, reservation.node);
                    self.kernel.post(Event::Scheduler(event));
                }
            }
            if to_obtain.is_empty() {
                return;
            }
            for container in sort_containers(app) {
                if !container.is_am {
                    take(self, container, &mut to_obtain);
                } else if !self.selected_candidates.contains_key(&container.id) {
                    ams.push(container);
                }
            }
        }
        let mut am_used: Resource = ams.iter().map(|am| am.size).sum();
        let limit = self.max_am_capacity(leaf);
        for am in ams {
            if self.cluster.scale.less_than(limit, am_used) && take(self, am, &mut to_obtain) {
                am_used -= am.size;
            }
        }
    }
}

/// An application's reservations, key by key, in the order in which they were made.
fn reservations_of(app: &SchedulerApplication) -> Vec<&RmContainer> {
    let all = &app.attempt.reserved;
    let mut reservations: Vec<_> = all.iter().collect();
    reservations.sort_by_cached_key(|reservation| all.iter().position(|other| other.key == reservation.key));
    reservations
}
