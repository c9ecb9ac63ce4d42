//! Picking from leaves that are over their ideal share. Models `FifoCandidatesSelector`.

use super::ideal::Rules;
use super::round::{Debt, Round, in_order_of_loss};
use crate::model::{Beneficiary, Event, Millis, Resource, SchedulerEvent, sort};
use crate::scheduler::{RmContainer, SchedulerApplication};

impl Round<'_> {
    pub fn pick_between_queues(&mut self, rules: Rules, wait: Millis) -> Result<(), String> {
        self.assess(rules);
        for (partition, account, size) in self.earlier_picks()? {
            let ledger = &mut self.ledgers[partition];
            let (scale, to_take) = (self.cluster.scale.of(ledger.size), &mut ledger.accounts[account].to_take);
            // Quirk: a pick that covers the rest of the debt, or more, is not counted off.
            *to_take =
                scale.max(if scale.less_than(size, *to_take) { *to_take - size } else { *to_take }, Resource::ZERO);
        }
        let claimants: Vec<_> = (0..self.ledgers.len()).map(|partition| self.neediest_leaf(partition)).collect();
        for leaf in self.leaves.clone() {
            if !self.ledgers[0].accounts[leaf].is_exempt {
                self.pick_from(leaf, &claimants, wait);
            }
        }
        self.settle();
        Ok(())
    }

    fn neediest_leaf(&self, partition: usize) -> Beneficiary {
        let (scale, leaves) = (&self.cluster.scale, self.ledgers[partition].accounts.iter().filter(|it| it.is_leaf));
        let short = leaves.filter(|leaf| scale.less_than(leaf.used, leaf.ideal));
        let neediest = short.max_by(|a, b| scale.compare(a.ideal - a.used, b.ideal - b.used));
        Beneficiary::Queue(neediest.map(|leaf| leaf.path.clone()))
    }

    /// Guests on labelled nodes go first, then the applications from the back of the line, and masters last.
    fn pick_from(&mut self, leaf: usize, claimants: &[Beneficiary], wait: Millis) {
        let (mut debt, apps) = (self.debt_of(leaf), self.line_of(leaf));
        let take = |round: &mut Self, container: &RmContainer, debt: &mut Debt| {
            round.collect(container, debt, &claimants[round.partition_of(container.node)], wait)
        };
        if debt.is_paid() {
            return;
        }
        for guest in self.guests_of(leaf, &debt) {
            if take(self, guest, &mut debt) {
                self.capacity.preemption.picked_as_guest(guest.id);
            }
        }
        let mut masters = Vec::new();
        for app in apps.into_iter().rev() {
            for reservation in reservations_of(app) {
                if debt.is_paid() || self.picks.contains_key(&reservation.id) {
                    continue;
                }
                // Quirk: it is dropped whether or not that counts towards the debt.
                take(self, reservation, &mut debt);
                if !self.settings.observe_only {
                    let event = SchedulerEvent::KillReservedContainer(reservation.id, reservation.node);
                    self.kernel.post(Event::Scheduler(event));
                }
            }
            if debt.is_paid() {
                return;
            }
            for container in in_order_of_loss(app) {
                if !container.is_master {
                    take(self, container, &mut debt);
                } else if !self.picks.contains_key(&container.id) {
                    masters.push(container);
                }
            }
        }
        let (mut held, limit) =
            (masters.iter().map(|master| master.size).sum::<Resource>(), self.masters_entitlement(leaf));
        for master in masters {
            if self.cluster.scale.less_than(limit, held) && take(self, master, &mut debt) {
                held -= master.size;
            }
        }
    }
}

/// Key by key, in the order in which they were made.
fn reservations_of(app: &SchedulerApplication) -> Vec<&RmContainer> {
    let all = &app.attempt.reserved;
    let mut reservations: Vec<_> = all.iter().collect();
    sort::by_key(&mut reservations, |reservation| all.iter().position(|other| other.key == reservation.key));
    reservations
}
