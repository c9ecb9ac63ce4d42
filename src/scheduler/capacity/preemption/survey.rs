//! Reading the scheduler's books into the figures that a round works with.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};

use super::ideal::{Account, Ledger};
use super::round::{Debt, Round};
use super::within::{Holder, Household, Tenant};
use crate::config::{AppOrder, CapacityPreemption};
use crate::kernel::Kernel;
use crate::model::{Label, NodeId, Resource, UserId, sort};
use crate::scheduler::capacity::cs_queue::CsQueue;
use crate::scheduler::capacity::queue_capacities::SchedulingMode;
use crate::scheduler::capacity::queue_manager::ROOT;
use crate::scheduler::capacity::users_manager::UserSet;
use crate::scheduler::capacity::{CapacityScheduler, hash_order};
use crate::scheduler::{Cluster, Exclusivity, RmContainer, SchedulerApplication};

impl<'a> Round<'a> {
    pub fn new(
        capacity: &'a mut CapacityScheduler,
        settings: &'a CapacityPreemption,
        cluster: &'a Cluster,
        kernel: &'a mut Kernel,
    ) -> Self {
        let (mut queues, mut stack) = (Vec::new(), vec![ROOT]);
        while let Some(id) = stack.pop() {
            queues.push(id);
            stack.extend(capacity.queues[id].children.iter().rev());
        }
        let mut round = Self {
            accounts: queues.iter().enumerate().map(|(account, &queue)| (queue, account)).collect(),
            allowance: cluster.size().multiply(settings.per_round),
            ledgers: Vec::new(),
            leaves: Vec::new(),
            picks: IndexMap::new(),
            settled: 0,
            queues,
            capacity,
            settings,
            cluster,
            kernel,
        };
        let labels = cluster.labels.iter().skip(1).map(|(label, _)| label).chain([Label::NONE]);
        round.ledgers = labels.map(|label| round.ledger(label)).collect();
        round.leaves = leaves_by_hash(&round.ledgers[0].accounts, 0);
        round
    }

    fn queue(&self, account: usize) -> &CsQueue {
        &self.capacity.queues[self.queues[account]]
    }

    fn ledger(&mut self, label: Label) -> Ledger {
        let mut accounts: Vec<_> = (0..self.queues.len()).map(|account| self.account(account, label)).collect();
        for parent in (0..accounts.len()).rev() {
            for child in accounts[parent].children.clone() {
                let Account { pending, unreserved, .. } = accounts[child];
                accounts[parent].pending += pending;
                accounts[parent].unreserved += unreserved;
            }
        }
        Ledger { label, size: self.cluster.labels[label].size, accounts, underserved: IndexSet::new() }
    }

    fn account(&mut self, index: usize, label: Label) -> Account {
        let [pending, unreserved] = self.demand_within_limits(index, label);
        let (queue, nodes) = (self.queue(index), &self.cluster.labels[label]);
        let part = &queue.partitions[label];
        let or_by_fraction =
            |size, fraction: f32| if size == Resource::ZERO { nodes.size.multiply(fraction) } else { size };
        let lends = nodes.exclusivity == Some(Exclusivity::NonExclusive);
        let by_priority = queue.parent.is_some_and(|parent| self.capacity.queues[parent].settings.children_by_priority);
        Account {
            path: queue.settings.path.clone(),
            children: queue.children.iter().map(|child| self.accounts[child]).collect(),
            is_leaf: queue.leaf.is_some(),
            is_exempt: queue.settings.exemption.between_queues,
            priority: if by_priority { queue.settings.priority } else { 0 },
            guaranteed: or_by_fraction(part.guaranteed, part.absolute_capacity),
            fraction: part.absolute_capacity,
            max: or_by_fraction(part.max, if lends { 1.0 } else { part.absolute_max_capacity }),
            used: part.used,
            reserved: part.reserved,
            pending,
            unreserved,
            ..Account::default()
        }
    }

    /// What a leaf's active applications ask for, as far as their users may have it; and the same, less what they
    /// have reserved.
    fn demand_within_limits(&mut self, account: usize, label: Label) -> [Resource; 2] {
        let (queue, cluster) = (&mut self.capacity.queues[self.queues[account]], self.cluster);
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

    pub fn partition_of(&self, node: NodeId) -> usize {
        let label = self.cluster.label_of(node);
        self.ledgers.iter().position(|ledger| ledger.label == label).unwrap_or_default()
    }

    /// The containers that asked for no label and were placed on a labelled node of a partition with a debt:
    /// partition by partition, newest first. Quirk: it does not matter what label the node has now.
    pub fn guests_of(&self, leaf: usize, debt: &Debt) -> Vec<&'a RmContainer> {
        let origins = &self.capacity.preemption.origins;
        let origin = |it: &RmContainer| origins.get(&it.id).copied().unwrap_or_else(|| self.cluster.label_of(it.node));
        let apps = self.cluster.apps.values().filter(|app| app.queue == self.queues[leaf]);
        let all = apps.flat_map(|app| app.attempt.live.values().chain(&app.attempt.reserved));
        let mut guests = Vec::new();
        for (Ledger { label, .. }, owed) in self.ledgers.iter().zip(&debt.by_partition) {
            if *label != Label::NONE && owed.is_some() {
                let start = guests.len();
                guests.extend(all.clone().filter(|it| it.label == Label::NONE && origin(it) == *label));
                sort::by_key(&mut guests[start..], |guest| Reverse(guest.id));
            }
        }
        guests
    }

    /// A leaf's active applications, in the order in which they are served.
    pub fn line_of(&mut self, leaf: usize) -> Vec<&'a SchedulerApplication> {
        self.capacity.queues.reorder_schedulable_entities(self.queues[leaf], self.cluster);
        self.queue(leaf).leaf().active.iter().filter_map(|entry| entry.current(self.cluster)).collect()
    }

    /// So much in masters is never taken from a leaf.
    pub fn masters_entitlement(&self, leaf: usize) -> Resource {
        let queue = self.queue(leaf);
        queue.partitions[Label::NONE].guaranteed.multiply(queue.leaf().settings.master_fraction)
    }

    pub fn is_exempt_within(&self, leaf: usize) -> bool {
        let exemption = self.queue(leaf).settings.exemption;
        exemption.between_queues || exemption.within_queue
    }

    /// The leaf's order, if that goes by what its applications use.
    pub fn order_by_use(&self, leaf: usize) -> Option<AppOrder> {
        Some(self.queue(leaf).leaf().settings.order).filter(|&order| order != AppOrder::Fifo)
    }

    /// A leaf's use, as a part of its guarantee.
    pub fn fullness(&self, partition: usize, leaf: usize) -> f32 {
        let ledger = &self.ledgers[partition];
        let (scale, account) = (self.cluster.scale.of(ledger.size), &ledger.accounts[leaf]);
        let whole = scale.max(account.guaranteed, self.cluster.min_allocation());
        if scale.above_zero(ledger.size) { scale.divide(account.used, whole) } else { 0.0 }
    }

    /// The masters of a leaf's active applications, whether placed or not.
    pub fn masters_in(&self, partition: usize, leaf: usize) -> impl Iterator<Item = (UserId, Resource)> {
        let (active, label) = (self.queue(leaf).leaf().active.iter(), self.ledgers[partition].label);
        active.filter(move |entry| entry.label == label).map(|entry| (entry.user, entry.am_resource))
    }

    /// `None` for a leaf with a single application.
    pub fn household(&mut self, partition: usize, leaf: usize) -> Option<Household<'a>> {
        let (line, mut household, mut seen) = (self.queue(leaf).leaf(), Household::default(), IndexSet::new());
        let label = self.ledgers[partition].label;
        for &entry in line.pending.iter().chain(&line.active) {
            let Some(app) = entry.current(self.cluster).filter(|app| seen.insert(app.id)) else { continue };
            let SchedulerApplication { attempt, .. } = app;
            let own = attempt.live.values().chain(&attempt.reserved).filter(|it| it.id.attempt == attempt.id);
            let picked = own.filter(|it| it.label == label && self.picks.contains_key(&it.id)).map(|it| it.size).sum();
            let master = if attempt.is_waiting_for_am_container || entry.label != label {
                Resource::ZERO
            } else {
                entry.am_resource
            };
            let used =
                attempt.live.values().filter(|it| self.cluster.label_of(it.node) == label).map(|it| it.size).sum();
            household.tenants.push(Tenant {
                app,
                entry,
                used,
                master,
                pending: attempt.scheduling_info.pending_in[label],
                picked,
            });
        }
        if household.tenants.len() == 1 {
            return None;
        }
        let queue = &mut self.capacity.queues[self.queues[leaf]];
        for user in household.tenants.iter().map(|tenant| tenant.app.user) {
            queue.add_user_if_absent(user, self.kernel);
            let limit = queue.resource_limit_for_user(
                UserSet::All,
                user,
                SchedulingMode::respecting_exclusivity(label),
                self.cluster,
            );
            let used = queue.leaf().users.used_by(user, label);
            household.holders.entry(user).or_insert(Holder { used, limit, ..Holder::default() });
        }
        for (user, size) in self.masters_in(partition, leaf) {
            household.holders.entry(user).and_modify(|holder| holder.masters += size);
        }
        Some(household)
    }
}

/// The leaves from `top` down. Quirk: each parent keeps them in a Java `HashSet` of their paths, and its order
/// decides who loses containers when a round cannot afford them all.
fn leaves_by_hash(accounts: &[Account], top: usize) -> Vec<usize> {
    let mut leaves: Vec<_> = accounts[top].children.iter().flat_map(|&child| leaves_by_hash(accounts, child)).collect();
    leaves.extend(accounts[top].is_leaf.then_some(top));
    hash_order::sort(&mut leaves, |&leaf| &accounts[leaf].path);
    leaves
}
