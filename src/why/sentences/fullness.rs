//! A full cluster in words: who holds it, and whether anything is taken back.

use super::{CauseWriter, of_type, short_type};
use crate::model::{Beneficiary, Resource};
use crate::scheduler::{Inquiry, QueueDetail};
use crate::text::listed;
use crate::why::Reason;
use crate::why::shared_figures::{Holders, Holding};

impl CauseWriter<'_> {
    pub(super) fn full(&self, used: Resource, reserved: Resource, size: Resource) -> String {
        let (need, label, subject) = (self.blocked.need, self.blocked.label, self.subject());
        let (index, show) = (short_type(self.world, used + need, size), self.in_short_type(used + need, size));
        let free = (size - used + reserved).componentwise_max(Resource::ZERO);
        if self.blocked.reason == Reason::NodeReserved {
            return format!(
                "{} is free, but {} is reserved for {}, and a reservation counts as used. That leaves no room for {subject} of {}.",
                show(free),
                show(reserved),
                listed(&self.holders(Holding::Reserved, index).into_iter().map(|(name, _)| name).collect::<Vec<_>>()),
                show(need)
            );
        }
        let holders = self.holders(Holding::Live(self.is_split().then_some(label)), index);
        let holders: Vec<_> = holders.into_iter().map(|(name, size)| format!("{name} holds {}", show(size))).collect();
        format!(
            "{} {} free of {}, and {subject} needs {}{}{}.{}{}",
            if self.is_split() {
                format!("The {} have", self.words.partition(label))
            } else {
                "The cluster has".into()
            },
            show(free),
            show(size),
            show(need),
            if holders.is_empty() { "" } else { ": " },
            listed(&holders),
            self.broken_nodes(),
            self.entitlement(index)
        )
    }

    /// Whether the queue has less than it is promised, and what is done about that.
    fn entitlement(&self, index: usize) -> String {
        if self.keys.is_fifo() || self.world.rm.scheduler.cluster.apps.len() == 1 {
            return String::new();
        }
        let Some(view) = self.figures.queue(&self.keys.queue_of(self.job), self.blocked.label) else {
            return String::new();
        };
        let (promise, what, index) = match view.detail {
            // Only `drf` gives shares of anything but memory.
            QueueDetail::Fair { fair_share, .. } if fair_share.0[index] == 0 => (fair_share, "fair share", 0),
            QueueDetail::Fair { fair_share, .. } => (fair_share, "fair share", index),
            _ => (view.guaranteed, "guarantee", index),
        };
        let [used, promised] = [view.used, promise].map(|size| of_type(self.world, size, index));
        let is_owed = (view.used + self.blocked.need).0[index] <= promise.0[index];
        let queue = &view.path;
        match (is_owed, self.keys.preempts()) {
            (true, true) => format!(" {queue} uses {used} of its {what} of {promised}.{}", self.prospect(queue)),
            (false, true) => format!(" {queue} uses {used}, and its {what} is {promised}.{}", self.prospect(queue)),
            (true, false) => format!(
                " {queue} uses {used} of its {what} of {promised}, but preemption is off, so what others have borrowed comes back only as their containers end."
            ),
            (false, false) => " Preemption is off, so room comes only as containers end.".into(),
        }
    }

    /// What preemption does for the job, with a space in front. It is the scheduler's own answer, from a dry run.
    fn prospect(&self, queue: &str) -> String {
        let rm = &self.world.rm;
        let Some(app) = self.job.app.and_then(|id| rm.scheduler.cluster.apps.get(&id)) else { return String::new() };
        if Inquiry::new(&rm.scheduler, &rm.kernel).lacks_preemption_timeout(app) {
            return " Preemption is on, but that queue has no timeout (fairSharePreemptionTimeout or minSharePreemptionTimeout), so nothing is preempted for it.".into();
        }
        let Some(round) = self.figures.preemption() else { return String::new() };
        let is_own = |beneficiary: &Beneficiary| match beneficiary {
            Beneficiary::Starved(id) | Beneficiary::SameQueue(id) | Beneficiary::Reservation(id) => *id == app.id,
            Beneficiary::Queue(path) => path.as_deref() == Some(queue),
        };
        let text = if round.served.iter().any(is_own) {
            "Preemption has chosen containers to make room for it."
        } else if round.due.iter().any(is_own) {
            "If this lasts, preemption takes containers to make room for it."
        } else if !round.served.is_empty() || !round.due.is_empty() {
            "Preemption takes containers back, though so far none in its name."
        } else if round.starved.binary_search(&app.id).is_ok() {
            "It counts as starved, but as things stand nothing is preempted for it: it lacks less than one container, or no container may be taken."
        } else {
            "As things stand, nothing is preempted for it."
        };
        format!(" {text}")
    }

    /// The applications that hold the most of one type, and then the rest as one.
    fn holders(&self, holding: Holding, index: usize) -> Vec<(String, Resource)> {
        let Holders { largest, others: (count, size) } = self.figures.holders(holding, index);
        let others = (count > 0).then(|| (format!("a group of {count} others"), size));
        largest.into_iter().map(|(app, size)| (self.words.app(app), size)).chain(others).collect()
    }
}
