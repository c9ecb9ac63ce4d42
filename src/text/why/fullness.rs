//! A full cluster in words: who holds it, which nodes are missing, and whether anything is taken back.

use super::causes::CauseWriter;
use crate::model::{Resource, units};
use crate::text::listed;
use crate::why::{AbsentNodes, Entitlement, Holders, Prospect};

impl CauseWriter<'_> {
    pub fn full(self, free: Resource, size: Resource, short: usize, holders: &Holders) -> String {
        let show = self.in_type(short);
        let whole = match self.cause.is_partitioned {
            true => format!("The {} have", self.words.partition(self.cause.label)),
            false => "The cluster has".into(),
        };
        let holders: Vec<_> =
            self.holders(holders).map(|(name, size)| format!("{name} holds {}", show(size))).collect();
        format!(
            "{whole} {} free of {}, and {} needs {}{}{}.",
            show(free),
            show(size),
            self.subject(),
            show(self.cause.need),
            if holders.is_empty() { "" } else { ": " },
            listed(&holders),
        )
    }

    pub fn reserved(self, free: Resource, reserved: Resource, short: usize, holders: &Holders) -> String {
        let [free, reserved, need] = [free, reserved, self.cause.need].map(self.in_type(short));
        format!(
            "{free} is free, but {reserved} is reserved for {}, and a reservation counts as used. That leaves no room for {} of {need}.",
            listed(&self.holders(holders).map(|(name, _)| name).collect::<Vec<_>>()),
            self.subject(),
        )
    }

    /// With a space in front.
    pub fn entitlement(self, entitlement: &Entitlement) -> String {
        let Entitlement { ref queue, used, promised, is_fair, resource_type, is_owed, prospect } = *entitlement;
        let [used, promised] = [used, promised].map(self.in_type(resource_type));
        let what = if is_fair { "fair share" } else { "guarantee" };
        let usage = match is_owed {
            true => format!(" {queue} uses {used} of its {what} of {promised}"),
            false => format!(" {queue} uses {used}, and its {what} is {promised}"),
        };
        let ending = match prospect {
            Prospect::PreemptionOff if !is_owed => {
                return " Preemption is off, so room comes only as containers end.".into();
            }
            Prospect::PreemptionOff => {
                ", but preemption is off, so what others have borrowed comes back only as their containers end."
            }
            Prospect::Unknown => ".",
            Prospect::NoTimeout => {
                ". Preemption is on, but that queue has no timeout (fairSharePreemptionTimeout or minSharePreemptionTimeout), so nothing is preempted for it."
            }
            Prospect::VictimsChosen => ". Preemption has chosen containers to make room for it.",
            Prospect::VictimsDue => ". If this lasts, preemption takes containers to make room for it.",
            Prospect::OnlyForOthers => ". Preemption takes containers back, though so far none in its name.",
            Prospect::StarvedInVain => {
                ". It counts as starved, but as things stand nothing is preempted for it: it lacks less than one container, or no container may be taken."
            }
            Prospect::Nothing => ". As things stand, nothing is preempted for it.",
        };
        usage + ending
    }

    /// The largest holders by name, and then the rest as a group.
    fn holders(self, holders: &Holders) -> impl Iterator<Item = (String, Resource)> {
        let (count, size) = holders.others;
        let others = (count > 0).then(|| (format!("a group of {count} others"), size));
        holders.largest.iter().map(move |&(app, size)| (self.words.app(app), size)).chain(others)
    }
}

pub(super) fn no_nodes(absent: AbsentNodes) -> String {
    match absent == AbsentNodes::default() {
        true => "No NodeManager has registered, so the cluster has 0 MB. Submissions are accepted all the same.".into(),
        false => format!("No node is registered and healthy, so the cluster has 0 MB: {}.", absences(absent)),
    }
}

/// A sentence on the nodes that could be mended, with a space in front; nothing if there are none.
pub(super) fn broken_nodes(absent: AbsentNodes) -> String {
    let broken = AbsentNodes { gone: 0, joining: 0, ..absent };
    if broken == AbsentNodes::default() { String::new() } else { format!(" Not counted: {}.", absences(broken)) }
}

fn absences(absent: AbsentNodes) -> String {
    let kinds = [
        (absent.unhealthy, ["is", "are"], "unhealthy"),
        (absent.silent, ["has", "have"], "fallen silent"),
        (absent.excluded, ["is", "are"], "draining or decommissioned"),
        (absent.gone, ["has", "have"], "been removed or shut down"),
        (absent.joining, ["has", "have"], "yet to join"),
    ];
    let parts = kinds.into_iter().filter(|&(count, ..)| count > 0).map(|(count, [singular, plural], state)| {
        format!("{} {} {state}", units::counted(count, "node"), if count == 1 { singular } else { plural })
    });
    listed(&parts.collect::<Vec<_>>())
}
