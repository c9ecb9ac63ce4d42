//! Picking on a reserved node, so that the room comes free where a large container waits for it.
//! Models `ReservedContainerCandidatesSelector` and `QueuePriorityContainerCandidateSelector`.

use std::cmp::{Ordering, Reverse};

use rustc_hash::FxHashMap;

use super::ideal::Rules;
use super::round::{Debt, Round};
use crate::model::{Beneficiary, Millis, Resource, sort};
use crate::scheduler::{ContainerInfo, RmContainer};

/// A container that takes room on a node.
#[derive(Clone, Copy)]
struct Occupant {
    slot: ContainerInfo,
    account: usize,
    created: Millis,
}

impl<'a> Round<'a> {
    fn reservations(&self) -> Vec<&'a RmContainer> {
        self.cluster.nodes.keys().filter_map(|&node| self.cluster.reservation(node)).collect()
    }

    /// All but the masters on the reservation's node, oldest first.
    fn occupants(&self, reservation: &RmContainer) -> Vec<Occupant> {
        let occupant = |&slot: &ContainerInfo| {
            let account = self.account_named_by(slot.id).filter(|_| !slot.is_master)?;
            Some(Occupant { slot, account, created: self.capacity.preemption.queue_and_age(slot.id, self.cluster)?.1 })
        };
        self.cluster.nodes[&reservation.node].containers.iter().filter_map(occupant).collect()
    }

    fn pick_for(&mut self, reservation: &RmContainer, slots: Vec<ContainerInfo>) {
        for slot in slots {
            let claimant = Beneficiary::Reservation(reservation.id.app());
            self.pick((slot.id, reservation.node, slot.size), claimant, self.settings.wait);
        }
    }

    /// Takes from queues over their ideal share, on the nodes where that costs least first.
    pub fn pick_for_reservations(&mut self) {
        self.assess(Rules { counts_reserved: true, beyond_guarantee: false });
        let mut debts: Vec<_> = (0..self.queues.len()).map(|account| self.debt_of(account)).collect();
        let mut costs = Vec::new();
        for reservation in self.reservations() {
            let cost = |slots: Vec<ContainerInfo>| slots.iter().map(|slot| slot.size).sum();
            let cost = self.clear_for(reservation, &mut debts, false).map(cost);
            costs.extend(cost.map(|cost| (self.cluster.scale.calculator.ratio(cost, reservation.size), reservation)));
        }
        sort::by(&mut costs, |a, b| a.0.total_cmp(&b.0));
        for (_, reservation) in costs {
            let slots = self.clear_for(reservation, &mut debts, true).unwrap_or_default();
            self.pick_for(reservation, slots);
        }
        self.settle();
    }

    /// The further containers that must go for the reservation to fit, if enough may. With `pay`, they are counted
    /// off the debts and the allowance. Quirk: the allowance is not given back if they turn out to be too few.
    fn clear_for(&mut self, reservation: &RmContainer, debts: &mut [Debt], pay: bool) -> Option<Vec<ContainerInfo>> {
        let (calculator, partition) = (self.cluster.scale.calculator, self.partition_of(reservation.node));
        let mut room = Some(self.cluster.nodes[&reservation.node].free())
            .filter(|&it| !calculator.fits_in(reservation.size, it))?;
        let (mut occupants, mut taken) = (self.occupants(reservation), Vec::new());
        sort::by_key(&mut occupants, |occupant| Reverse(occupant.slot.id));
        for occupant @ Occupant { slot, account, .. } in occupants {
            let Some(owed) = &mut debts[account].by_partition[partition] else { continue };
            if !calculator.fits_in(slot.size, *owed) || !calculator.fits_in(slot.size, self.allowance) {
                continue;
            } else if pay {
                *owed -= slot.size;
                self.allowance -= slot.size;
            }
            taken.extend((!self.picks.contains_key(&slot.id)).then_some(occupant));
            room += slot.size;
            if calculator.fits_in(reservation.size, room) {
                return Some(taken.into_iter().map(|occupant| occupant.slot).collect());
            }
        }
        for Occupant { slot, account, .. } in taken.into_iter().filter(|_| pay) {
            debts[account].by_partition[partition].iter_mut().for_each(|owed| *owed += slot.size);
        }
        None
    }

    /// Takes from queues of lower priority, whatever their share, for one below its guarantee whose reservation
    /// has waited for `delay`.
    pub fn pick_for_priority(&mut self, delay: Millis) {
        let (scale, now) = (&self.cluster.scale, self.kernel.now);
        let outranks_any = |&account: &usize| self.leaves.iter().any(|&other| self.rank(account, other).is_lt());
        let with_account = |it: &'a RmContainer| Some((self.account_named_by(it.id).filter(outranks_any)?, it));
        let mut waiting: Vec<_> = self.reservations().into_iter().filter_map(with_account).collect();
        insertion_sort(&mut waiting, |a, b| self.rank(a.0, b.0).then(a.1.created.cmp(&b.1.created)));
        let mut promised = FxHashMap::<(usize, usize), Resource>::default();
        for (leaf, reservation) in waiting.into_iter().filter(|(_, it)| now - it.created >= delay) {
            let partition = self.partition_of(reservation.node);
            let (account, promised) =
                (&self.ledgers[partition].accounts[leaf], promised.entry((partition, leaf)).or_default());
            if scale.less_than(account.used - account.reserved + *promised, account.guaranteed)
                && let Some(slots) = self.outranked_for(reservation, leaf)
            {
                *promised += reservation.size;
                self.allowance -= slots.iter().map(|slot| slot.size).sum();
                self.pick_for(reservation, slots);
            }
        }
        self.settle();
    }

    fn outranked_for(&self, reservation: &RmContainer, leaf: usize) -> Option<Vec<ContainerInfo>> {
        let (scale, mut occupants) = (&self.cluster.scale, self.occupants(reservation));
        let (mut room, mut allowance) = (self.cluster.nodes[&reservation.node].free(), self.allowance);
        insertion_sort(&mut occupants, |a, b| self.rank(a.account, b.account).then(a.created.cmp(&b.created)));
        let mut slots = Vec::new();
        for Occupant { slot, .. } in occupants.into_iter().filter(|it| self.rank(leaf, it.account).is_lt()) {
            if !scale.calculator.fits_in(reservation.size, room) && !scale.less_than(allowance, slot.size) {
                (room, allowance) = (room + slot.size, allowance - slot.size);
                slots.push(slot);
            }
        }
        scale.calculator.fits_in(reservation.size, room).then_some(slots)
    }

    /// The higher priority first, as it is where the two leaves' branches part.
    fn rank(&self, a: usize, b: usize) -> Ordering {
        let accounts = &self.ledgers[0].accounts;
        // Accounts are in the order of a walk down the tree, so a branch ends where the next begins.
        let branch =
            |parent: usize, leaf: usize| accounts[parent].children.iter().copied().rfind(|&child| child <= leaf);
        let mut fork = 0;
        while let (Some(own), Some(theirs)) = (branch(fork, a), branch(fork, b)) {
            if own != theirs {
                return accounts[theirs].priority.cmp(&accounts[own].priority);
            }
            fork = own;
        }
        Ordering::Equal
    }
}

/// A stable sort that copes with an order that goes round in circles, as one by rank and then age can.
fn insertion_sort<T>(items: &mut [T], order: impl Fn(&T, &T) -> Ordering) {
    for next in 1..items.len() {
        let place = items[..next].partition_point(|earlier| order(&items[next], earlier).is_ge());
        items[place..=next].rotate_right(1);
    }
}
