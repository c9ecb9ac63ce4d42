//! Preemption in words.

use super::{Words, listed};
use crate::model::{Beneficiary, IdealShare, PreemptionStep, Resource, Subject, units};

impl Words<'_> {
    pub(super) fn preemption(self, step: &PreemptionStep) -> String {
        let name = |container| self.subject(Subject::Container(container));
        match *step {
            PreemptionStep::Starved { app, of_fair_share, of_min_share } => {
                let lacks = [(of_fair_share, "its fair share"), (of_min_share, "its queue’s minimum")];
                let lacks = lacks.into_iter().filter(|&(lack, _)| lack != Resource::ZERO);
                let lacks: Vec<_> = lacks.map(|(lack, of)| format!("{} for {of}", self.lack(lack))).collect();
                format!("{} has starved for too long, and claims {}.", self.app(app), listed(&lacks))
            }
            PreemptionStep::NothingToTake { app, need } => {
                format!(
                    "No node can be cleared for another {} of {}’s: what runs there is exempt, chosen already, or \
                     within its application’s fair share.",
                    self.size(need),
                    self.app(app)
                )
            }
            PreemptionStep::IdealShares(_) => {
                "The monitor works out what each queue would have if room could change hands at once.".into()
            }
            PreemptionStep::OverIdeal(IdealShare { ref queue, partition, used, ideal, to_take }) => {
                let [used, ideal, to_take] = [used, ideal, to_take].map(|size| self.amount(size));
                let on = self.on_partition(partition);
                format!("{queue} uses {used}{on}, and ideally {ideal}; this round takes {to_take}.")
            }
            PreemptionStep::Chosen(ref victim) => {
                let wait = units::duration(victim.due - victim.chosen);
                let fate = match victim.beneficiary {
                    Beneficiary::Starved(_) => format!("It will be killed in {wait}"),
                    _ => format!("A round that still chooses it after {wait} will kill it"),
                };
                format!("{} is chosen {}. {fate}.", name(victim.container), self.purpose(&victim.beneficiary))
            }
            PreemptionStep::Observed(ref victim) => {
                let purpose = self.purpose(&victim.beneficiary);
                format!("But for observe_only, {} would be chosen {purpose}.", name(victim.container))
            }
            PreemptionStep::Spared(container) => {
                format!("{} is spared: no round has needed it since its time was up.", name(container))
            }
            PreemptionStep::Missed(container) => {
                format!(
                    "{} keeps running: it borrowed a labelled node through a reservation, and Hadoop aims the kill at \
                     that reservation, which is gone.",
                    name(container)
                )
            }
            PreemptionStep::Killed(container) => {
                format!("{} is preempted, and the work that it has done is lost.", name(container))
            }
        }
    }

    /// Only `drf` gives shares of anything but memory.
    fn lack(self, lack: Resource) -> String {
        if lack == Resource::new(lack.memory(), 0) { units::memory(lack.memory()) } else { self.amount(lack) }
    }

    /// Why a container was chosen, as in "chosen to make room for …".
    pub fn purpose(self, beneficiary: &Beneficiary) -> String {
        match beneficiary {
            Beneficiary::Starved(app) => format!("to make room for {}", self.app(*app)),
            Beneficiary::Queue(Some(queue)) => format!("to make room for {queue}"),
            Beneficiary::Queue(None) => "to bring its queue down to its ideal share".into(),
            Beneficiary::SameQueue(app) => format!("to make room for {} in the same queue", self.app(*app)),
            Beneficiary::Reservation(app) => format!("to make room for {}’s reservation", self.app(*app)),
        }
    }
}
