//! The monitor that takes containers back for Capacity. Models `ProportionalCapacityPreemptionPolicy`.
//!
//! Each round takes stock of the queues (`clone_queues`), works out their ideal shares
//! (`preemptable_resource_calculator`) and picks containers: for reservations (`reserved_container_selectors`), from
//! queues over their share (`fifo_candidates_selector`), and for other applications of the same queue
//! (`intra_queue_candidates_selector`). A first pick warns the master; one that comes after the waiting time kills the
//! container.

mod clone_queues;
mod fifo_candidates_selector;
mod intra_queue_candidates_selector;
mod preemptable_resource_calculator;
mod reserved_container_selectors;
mod round;

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::CapacityScheduler;
use crate::config::MonitorPolicy;
use crate::kernel::Kernel;
use crate::model::{
    AppId, AttemptId, ContainerId, Event, IdealShare, Label, Millis, Note, PreemptionStep, SchedulerEvent, Victim,
};
use crate::scheduler::{Cluster, QueueId, RmContainer, SchedulerApplicationAttempt, SchedulerNode};
use preemptable_resource_calculator::CalculatorOptions;
use round::Round;

#[derive(Clone, Debug, Default)]
pub struct ProportionalCapacityPreemptionPolicy {
    /// Those picked once, and neither killed nor forgotten since. Some may have ended.
    preemption_candidates: IndexMap<ContainerId, Victim>,
    /// The marks that each attempt's master has yet to hear of.
    unannounced: BTreeSet<(AttemptId, ContainerId)>,
    /// The label that a container's node had when it was placed, if the node has been labelled since.
    origins: BTreeMap<ContainerId, Label>,
    /// Containers on labelled nodes that began as reservations, and whether this round has picked each as a borrower.
    once_reserved: BTreeMap<ContainerId, bool>,
    /// Containers whose queue a round cannot find by the name that they carry.
    misnamed: BTreeMap<ContainerId, QueueNameKind>,
    /// The queue and the age of killed containers. Quirk: until its node reports its end, one can still be picked.
    killed: BTreeMap<ContainerId, (QueueId, Millis)>,
    pub ideal_shares: Vec<IdealShare>,
}

/// Quirk: a container carries its queue's path only if the short name was enough to find that when it was made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum QueueNameKind {
    Short,
    /// The placement processor's containers are given no name at all.
    Missing,
}

impl ProportionalCapacityPreemptionPolicy {
    pub fn victims(&self, cluster: &Cluster) -> Vec<Victim> {
        self.preemption_candidates
            .values()
            .filter(|victim| cluster.container(victim.container).is_some())
            .cloned()
            .collect()
    }

    pub fn node_relabelled(&mut self, node: &SchedulerNode, earlier: Label, cluster: &Cluster) {
        self.origins.retain(|&id, _| cluster.container(id).is_some());
        node.containers.iter().for_each(|slot| _ = self.origins.entry(slot.id).or_insert(earlier));
    }

    pub fn reservation_fulfilled(&mut self, id: ContainerId, cluster: &Cluster) {
        // Tidying at each doubling keeps the cost of an entry constant.
        if self.once_reserved.len().is_power_of_two() {
            self.once_reserved.retain(|&id, _| cluster.container(id).is_some());
        }
        self.once_reserved.insert(id, false);
    }

    /// The new leaf lists the application's borrowers as they are now, and gives every container its path.
    pub fn app_moved(&mut self, app: AppId) {
        self.once_reserved.retain(|id, _| id.app() != app);
        self.origins.retain(|id, _| id.app() != app);
        self.misnamed.retain(|id, _| id.app() != app || self.killed.contains_key(id));
    }

    pub fn container_killed(&mut self, container: &RmContainer, queue: QueueId) {
        self.killed.insert(container.id, (queue, container.created));
    }

    fn queue_and_age(&self, id: ContainerId, cluster: &Cluster) -> Option<(QueueId, Millis)> {
        let held = || Some((cluster.apps.get(&id.app())?.queue, cluster.container(id).map_or(0, |it| it.created)));
        self.killed.get(&id).copied().or_else(held)
    }

    /// Keeps notes only on the containers that are still on a node.
    fn forget_departed(&mut self, cluster: &Cluster) {
        if !self.misnamed.is_empty() || !self.killed.is_empty() {
            let (misnamed, killed) = (std::mem::take(&mut self.misnamed), std::mem::take(&mut self.killed));
            for id in
                cluster.nodes.values().flat_map(|node| node.containers.iter().map(|slot| slot.id).chain(node.reserved))
            {
                self.misnamed.extend(misnamed.get(&id).map(|&name_kind| (id, name_kind)));
                self.killed.extend(killed.get(&id).map(|&facts| (id, facts)));
            }
        }
    }

    fn selected_as_borrower(&mut self, id: ContainerId) {
        self.once_reserved.entry(id).and_modify(|is_picked| *is_picked = true);
    }

    pub fn mark_container_for_preemption(&mut self, id: ContainerId, cluster: &Cluster) {
        self.unannounced.extend(cluster.container(id).map(|_| (cluster.apps[&id.app()].attempt.id, id)));
    }

    /// A master hears of each mark only once.
    pub fn pull_containers_to_preempt(&mut self, attempt: &SchedulerApplicationAttempt) -> Vec<ContainerId> {
        let first = ContainerId { attempt: AttemptId::default(), epoch: 0, number: 0 };
        let own = self.unannounced.range((attempt.id, first)..).take_while(|&&(told, _)| told == attempt.id);
        let ids: Vec<_> = own.map(|&(_, id)| id).collect();
        ids.into_iter()
            .filter(|id| self.unannounced.remove(&(attempt.id, *id)) && attempt.live.contains_key(id))
            .collect()
    }

    fn preempt_or_kill_selected_container_after_wait(&mut self, victim: Victim, kernel: &mut Kernel) {
        let id = victim.container;
        match self.preemption_candidates.get(&id) {
            Some(first) if first.chosen.saturating_add(victim.due - victim.chosen) <= kernel.now => {
                self.preemption_candidates.shift_remove(&id);
                kernel.post(Event::Scheduler(SchedulerEvent::MarkContainerForKillable(id)));
            }
            Some(_) => {}
            None => {
                kernel.note(|| Note::Preemption(PreemptionStep::Chosen(victim.clone())));
                kernel.post(Event::Scheduler(SchedulerEvent::MarkContainerForPreemption(id)));
                self.preemption_candidates.insert(id, victim);
            }
        }
    }

    /// Quirk: this goes by the ordinary waiting time, so a mark with a much longer one never leads to a kill.
    fn cleanup_staled_preemption_candidates(&mut self, wait: Millis, cluster: &Cluster, kernel: &mut Kernel) {
        self.unannounced.retain(|&(_, id)| cluster.container(id).is_some());
        self.preemption_candidates.retain(|&id, victim| {
            let is_stale = kernel.now - victim.chosen > wait.saturating_mul(2);
            if is_stale && cluster.container(id).is_some() {
                kernel.note(|| Note::Preemption(PreemptionStep::Spared(id)));
            }
            !is_stale
        });
    }
}

impl CapacityScheduler {
    /// `SchedulingMonitor.invokePolicy`, for each policy that is configured.
    pub fn edit_schedule(&mut self, cluster: &Cluster, kernel: &mut Kernel) -> Result<(), String> {
        let mut outcome = Ok(());
        for policy in self.settings.monitors.clone() {
            match policy {
                MonitorPolicy::Preemption => outcome = self.container_based_preempt_or_kill(cluster, kernel),
                MonitorPolicy::QueueManagement { .. } => self.manage_auto_created_leaf_queues(kernel),
            }
        }
        outcome
    }
    pub(super) fn note_queue_name(&mut self, id: ContainerId, name_kind: QueueNameKind, cluster: &Cluster) {
        if self.settings.preemption.is_some() && self.is_queue_unresolvable(id, name_kind, cluster) {
            self.preemption.misnamed.insert(id, name_kind);
        }
    }

    fn is_queue_unresolvable(&self, id: ContainerId, name_kind: QueueNameKind, cluster: &Cluster) -> bool {
        let is_ambiguous = |(queue, _): (QueueId, _)| self.queues.is_ambiguous(self.queues[queue].settings.name());
        name_kind == QueueNameKind::Missing || self.preemption.queue_and_age(id, cluster).is_some_and(is_ambiguous)
    }

    /// Quirk: a leaf lists a borrower that began as a reservation as that reservation, so its kill only unreserves the
    /// node. If the same ask has reserved the node again, that takes the borrower off the list. Returns whether `id` is
    /// one.
    pub fn kill_former_reservation(&mut self, id: ContainerId, cluster: &mut Cluster, kernel: &mut Kernel) -> bool {
        let Some(borrower) = cluster.container(id).filter(|_| self.preemption.once_reserved.get(&id) == Some(&true))
        else {
            return false;
        };
        let node = borrower.node;
        if cluster.reservation(node).is_some_and(|next| (next.id.app(), next.key) == (id.app(), borrower.key)) {
            self.unreserve_node(cluster, node, kernel);
            self.preemption.origins.insert(id, Label::NONE);
        }
        true
    }

    fn container_based_preempt_or_kill(&mut self, cluster: &Cluster, kernel: &mut Kernel) -> Result<(), String> {
        let all = self.settings.clone();
        let Some(settings) = &all.preemption else { return Ok(()) };
        self.preemption.forget_departed(cluster);
        self.preemption.once_reserved.values_mut().for_each(|is_picked| *is_picked = false);
        let mut round = Round::new(self, settings, cluster, kernel);
        if let Some(delay) = settings.for_priority_after {
            round.select_queue_priority_candidates(delay);
        }
        if settings.for_reservations {
            round.select_reserved_container_candidates();
        }
        let options =
            CalculatorOptions { considers_reserved: settings.balances_reserved, allows_balance_after_satisfied: false };
        round.select_fifo_candidates(options, settings.max_wait_before_kill)?;
        if let Some(wait) = settings.beyond_guarantee_wait {
            round.select_fifo_candidates(
                CalculatorOptions { considers_reserved: false, allows_balance_after_satisfied: true },
                wait,
            )?;
        }
        let ideal_shares = round.ideal_shares();
        if let Some(within) = &settings.intra_queue {
            round.select_intra_queue_candidates(within)?;
        }
        let victims = round.into_victims();
        let is_too_recent = |delay| {
            cluster.apps.values().flat_map(|app| &app.attempt.reserved).any(|it| kernel.now - it.created < delay)
        };
        // In each of these cases a later round may go otherwise only because it is later.
        if !victims.is_empty()
            || !self.preemption.preemption_candidates.is_empty()
            || settings.for_priority_after.is_some_and(is_too_recent)
        {
            kernel.mark_activity();
        }
        let is_over = |share: &&IdealShare| cluster.scale.above_zero(share.to_take);
        for share in ideal_shares.iter().filter(is_over) {
            kernel.note(|| Note::Preemption(PreemptionStep::OverIdeal(share.clone())));
        }
        self.preemption.ideal_shares = ideal_shares;
        if settings.observe_only {
            victims.into_iter().for_each(|it| kernel.note(|| Note::Preemption(PreemptionStep::Observed(it))));
        } else {
            victims
                .into_iter()
                .for_each(|victim| self.preemption.preempt_or_kill_selected_container_after_wait(victim, kernel));
            self.preemption.cleanup_staled_preemption_candidates(settings.max_wait_before_kill, cluster, kernel);
        }
        Ok(())
    }
}
