//! The rounds of preemption, and the kills.

use super::{SchedulerKind, Stack, Thread, Walk};
use crate::config::SchedulerSettings;
use crate::model::PreemptionStep;

/// Fair's timer takes the only steps that neither a call nor an event begins.
pub(super) fn timer() -> Stack {
    Stack::on(Thread::PreemptionTimer, &["FSPreemptionThread$PreemptContainersTask.run"])
}

pub(super) fn round(settings: &SchedulerSettings) -> Stack {
    match settings {
        SchedulerSettings::Fair(fair) if fair.preemption.is_some() => {
            Stack::on(Thread::FairPreemption, &["FSPreemptionThread.work"])
        }
        SchedulerSettings::Capacity(capacity) if !capacity.monitors.is_empty() => Stack::on(
            Thread::SchedulingMonitor,
            &["SchedulingMonitor$PolicyInvoker.run", "SchedulingMonitor.invokePolicy"],
        ),
        _ => Stack::outside(),
    }
}

impl Walk<'_> {
    pub(super) fn preemption(&self, step: &PreemptionStep) -> Stack {
        const IDENTIFY: &str = "FSPreemptionThread.identifyContainersToPreempt";
        let policy = || {
            self.within(&[
                "ProportionalCapacityPreemptionPolicy.editSchedule",
                "ProportionalCapacityPreemptionPolicy.containerBasedPreemptOrKill",
            ])
        };
        match step {
            PreemptionStep::Starved { .. } => self.within(&[IDENTIFY]),
            PreemptionStep::NothingToTake { .. } => {
                self.within(&[IDENTIFY, "FSPreemptionThread.getBestPreemptableContainers"])
            }
            PreemptionStep::Chosen(_) if self.scheduler.kind == SchedulerKind::Fair => {
                self.within(&[IDENTIFY, "FSAppAttempt.trackContainerForPreemption"])
            }
            PreemptionStep::IdealShares(_) | PreemptionStep::OverIdeal(_) => policy().then(&[
                "FifoCandidatesSelector.selectCandidates",
                "PreemptableResourceCalculator.computeIdealAllocation",
            ]),
            PreemptionStep::Observed(_) => policy(),
            PreemptionStep::Chosen(_) => {
                policy().then(&["ProportionalCapacityPreemptionPolicy.preemptOrkillSelectedContainerAfterWait"])
            }
            PreemptionStep::Spared(_) => {
                policy().then(&["ProportionalCapacityPreemptionPolicy.cleanupStaledPreemptionCandidates"])
            }
            PreemptionStep::Missed(_) | PreemptionStep::Killed(_) => self.within(&[]),
        }
    }
}
