//! The monitor that takes containers back for Capacity. Models `ProportionalCapacityPreemptionPolicy`.
//!
//! Each round takes stock of the queues (`clone_queues`), works out their ideal shares
//! (`preemptable_resource_calculator`), and has its selectors choose containers:
//!
//! 1. on reserved nodes, for the reservations (`reserved_container_selectors`);
//! 2. from queues that are over their ideal share (`fifo_candidates_selector`);
//! 3. for other applications of the same queue (`intra_queue_candidates_selector`).
//!
//! The first round that selects a container warns its AM. A round that selects it again after `max_wait_before_kill`
//! kills it.
//!
//! Transcript: `tests/transcripts/capacity/preemption_between_queues.txt`.

mod clone_queues;
mod container_records;
mod fifo_candidates_selector;
mod intra_queue_candidates_selector;
mod preemptable_resource_calculator;
mod reserved_container_selectors;
mod round;

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::CapacityScheduler;
use crate::config::MonitorPolicy;
use crate::kernel::Kernel;
use crate::model::{AttemptId, ContainerId, Event, IdealShare, Millis, Note, PreemptionStep, SchedulerEvent, Victim};
use crate::scheduler::{Cluster, SchedulerApplicationAttempt};
use container_records::ContainerRecords;
pub use container_records::QueueNameKind;
use preemptable_resource_calculator::CalculatorOptions;
use round::Round;

#[derive(Clone, Debug, Default)]
pub struct ProportionalCapacityPreemptionPolicy {
    /// `preemptionCandidates`: the containers that have been selected, and neither killed nor forgotten since. Some may
    /// have ended by themselves.
    preemption_candidates: IndexMap<ContainerId, Victim>,
    /// `FiCaSchedulerApp.containersToPreempt`: the marks that each attempt's AM has yet to hear of.
    unannounced: BTreeSet<(AttemptId, ContainerId)>,
    pub(super) records: ContainerRecords,
    pub ideal_shares: Vec<IdealShare>,
}

impl ProportionalCapacityPreemptionPolicy {
    pub fn victims(&self, cluster: &Cluster) -> Vec<Victim> {
        self.preemption_candidates
            .values()
            .filter(|victim| cluster.container(victim.container).is_some())
            .cloned()
            .collect()
    }

    pub fn mark_container_for_preemption(&mut self, id: ContainerId, cluster: &Cluster) {
        self.unannounced.extend(cluster.container(id).map(|_| (cluster.apps[&id.app()].attempt.id, id)));
    }

    pub fn unannounced_to(&self, attempt: AttemptId) -> impl Iterator<Item = ContainerId> {
        let first = ContainerId { attempt: AttemptId::default(), epoch: 0, number: 0 };
        self.unannounced.range((attempt, first)..).take_while(move |&&(told, _)| told == attempt).map(|&(_, id)| id)
    }

    /// `FiCaSchedulerApp.getAllocation`: an AM hears of each mark only once.
    pub fn pull_containers_to_preempt(&mut self, attempt: &SchedulerApplicationAttempt) -> Vec<ContainerId> {
        let ids: Vec<_> = self.unannounced_to(attempt.id).collect();
        ids.into_iter()
            .filter(|id| self.unannounced.remove(&(attempt.id, *id)) && attempt.live.contains_key(id))
            .collect()
    }

    /// `preemptOrkillSelectedContainerAfterWait`: marks a container that is selected for the first time, and kills a
    /// container that was first selected long enough ago.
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

    /// Forgets a mark after twice the waiting time. Quirk: `cleanupStaledPreemptionCandidates` goes by the ordinary
    /// waiting time, so a selector with a much longer waiting time never gets to kill.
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
                // This policy has an interval of its own, and so a call of its own.
                MonitorPolicy::QueueDeletion { .. } => {}
            }
        }
        outcome
    }

    /// `containerBasedPreemptOrKill`: one round. The selectors share the round's allowance,
    /// `total_preemption_per_round`.
    fn container_based_preempt_or_kill(&mut self, cluster: &Cluster, kernel: &mut Kernel) -> Result<(), String> {
        let all = self.settings.clone();
        let Some(settings) = &all.preemption else { return Ok(()) };
        self.preemption.records.begin_round(cluster);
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
        // In each of these cases a later round can differ only because time has passed, so the present is not idle.
        if !victims.is_empty()
            || !self.preemption.preemption_candidates.is_empty()
            || settings.for_priority_after.is_some_and(is_too_recent)
        {
            kernel.mark_activity();
        }
        let is_over = |share: &&IdealShare| cluster.scale.above_zero(share.to_take);
        if ideal_shares.iter().any(|share| is_over(&share)) {
            kernel.note(|| Note::Preemption(PreemptionStep::IdealShares(ideal_shares.as_slice().into())));
        }
        for share in ideal_shares.iter().filter(is_over) {
            kernel.note(|| Note::Preemption(PreemptionStep::OverIdeal(share.clone())));
        }
        self.preemption.ideal_shares = ideal_shares;
        if settings.observe_only {
            for it in victims {
                kernel.note(|| Note::Preemption(PreemptionStep::Observed(it)));
            }
        } else {
            for victim in victims {
                self.preemption.preempt_or_kill_selected_container_after_wait(victim, kernel);
            }
            self.preemption.cleanup_staled_preemption_candidates(settings.max_wait_before_kill, cluster, kernel);
        }
        Ok(())
    }
}
