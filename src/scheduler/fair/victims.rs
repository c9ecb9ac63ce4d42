//! Choosing the containers that must make room for a starved application. Models `FSPreemptionThread`.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Fair;
use crate::kernel::Kernel;
use crate::model::{Beneficiary, Note, Place, PreemptionStep, Resource, ResourceCalculator, Victim, sort};
use crate::scheduler::app_scheduling_info::PendingAsk;
use crate::scheduler::{Cluster, RmContainer, SchedulerApplication, SchedulerNode};

/// The containers of one node that together make room for one more.
struct Clearing<'a> {
    containers: Vec<&'a RmContainer>,
    masters: usize,
}

/// The places counted so far for one priority and size, since a host, its rack and "anywhere" stand for the
/// same containers.
#[derive(Default)]
struct Counted {
    anywhere: bool,
    racks: BTreeSet<Place>,
    racks_of_hosts: BTreeSet<Place>,
}

impl Counted {
    fn admits(&mut self, place: Place, cluster: &Cluster) -> bool {
        if place == Place::ANY {
            self.anywhere |= self.racks.is_empty() && self.racks_of_hosts.is_empty();
            return self.anywhere;
        }
        let (rack, own_level, other_level) = match cluster.nodes.get(&place) {
            Some(host) => (host.rack, &mut self.racks_of_hosts, &self.racks),
            None => (place, &mut self.racks, &self.racks_of_hosts),
        };
        let is_new = !self.anywhere && !other_level.contains(&rack) && cluster.nodes.values().any(|it| it.rack == rack);
        own_level.extend(is_new.then_some(rack));
        is_new
    }
}

/// As many of the application's asks as its `lack` covers.
fn asks_within(
    mut lack: Resource,
    app: &SchedulerApplication,
    cluster: &Cluster,
    kernel: &Kernel,
) -> Vec<(Place, PendingAsk)> {
    let (mut asks, mut counted) = (Vec::new(), FxHashMap::<_, Counted>::default());
    for (key, wants) in app.attempt.scheduling_info.all() {
        let mut wants: Vec<_> = wants.iter().collect();
        sort::by_key(&mut wants, |&(place, _)| kernel.names.place(place));
        for (place, &ask) in wants {
            if lack == Resource::ZERO || !counted.entry((key.priority, ask.size)).or_default().admits(place, cluster) {
                continue;
            }
            // Quirk: only memory counts, a lack of less than one container gets nothing, and a shortened ask is relaxed.
            let ask = match ResourceCalculator::Memory.ratio(lack, ask.size) as i32 {
                0 => continue,
                count if count < ask.count => PendingAsk { count, relax: true, ..ask },
                _ => ask,
            };
            lack = lack.subtract_non_negative(ask.size.times(ask.count));
            asks.push((place, ask));
        }
    }
    asks
}

impl Fair {
    pub(super) fn choose_victims(&mut self, cluster: &Cluster, kernel: &mut Kernel) {
        let Some((warning, pause)) = self.settings.preemption.as_ref().map(|it| (it.warning, it.pause)) else { return };
        let (chosen, due) = (kernel.now, kernel.now.saturating_add(warning));
        while let Some(app) = self.next_starved() {
            kernel.mark_activity();
            let hunger = &mut self.member_mut(app).hunger;
            // Quirk: Hadoop means to add four heartbeats, but reads their interval before it is set.
            hunger.next_look = due.saturating_add(pause);
            let (of_fair_share, of_min_share) = (hunger.of_fair_share, hunger.of_min_share);
            if hunger.total() == Resource::ZERO {
                continue;
            }
            kernel.note(|| Note::Preemption(PreemptionStep::Starved { app, of_fair_share, of_min_share }));
            for (place, ask) in asks_within(hunger.total(), &cluster.apps[&app], cluster, kernel) {
                for _ in 0..ask.count {
                    let Some(Clearing { containers, .. }) = self.best_clearing(place, &ask, cluster) else {
                        kernel.note(|| Note::Preemption(PreemptionStep::NothingToTake { app, need: ask.size }));
                        break;
                    };
                    // A node has room as it is, and would be found again for each further container.
                    if containers.is_empty() {
                        break;
                    }
                    for &RmContainer { id: container, node, size, .. } in containers {
                        let victim =
                            Victim { container, node, size, beneficiary: Beneficiary::Starved(app), chosen, due };
                        kernel.note(|| Note::Preemption(PreemptionStep::Chosen(victim.clone())));
                        self.doom(victim, cluster.apps[&app].attempt.id);
                    }
                }
            }
        }
    }

    /// Other nodes than those asked for are tried only to spare a master.
    fn best_clearing<'a>(&self, place: Place, ask: &PendingAsk, cluster: &'a Cluster) -> Option<Clearing<'a>> {
        let is_asked_for = |node: &&SchedulerNode| [Place::ANY, node.id, node.rack].contains(&place);
        let best = self.gentlest(cluster.nodes.values().filter(is_asked_for), ask.size, cluster)?;
        if best.masters == 0 || !ask.relax {
            return Some(best);
        }
        let other = self.gentlest(cluster.nodes.values().filter(|node| !is_asked_for(node)), ask.size, cluster);
        other.filter(|other| other.masters < best.masters).or(Some(best))
    }

    /// The first of those that cost the fewest masters.
    fn gentlest<'a>(
        &self,
        nodes: impl Iterator<Item = &'a SchedulerNode>,
        need: Resource,
        cluster: &'a Cluster,
    ) -> Option<Clearing<'a>> {
        let mut best: Option<Clearing> = None;
        for clearing in nodes.filter_map(|node| self.clear(node, need, cluster)) {
            if clearing.masters == 0 {
                return Some(clearing);
            } else if best.as_ref().is_none_or(|best| clearing.masters < best.masters) {
                best = Some(clearing);
            }
        }
        best
    }

    /// Takes the node's newest tasks first, and its masters last.
    fn clear<'a>(&self, node: &SchedulerNode, need: Resource, cluster: &'a Cluster) -> Option<Clearing<'a>> {
        let reserved = cluster.reservation(node.id).map_or(Resource::ZERO, |container| container.size);
        let mut room = node.free().subtract_non_negative(reserved + self.doomed.earmarked_on(node.id));
        let slots = node.containers.iter().filter(|slot| cluster.apps.contains_key(&slot.id.app()));
        let slots = slots.filter(|slot| !self.doomed.holds(slot.id));
        let mut taken: Vec<&RmContainer> = Vec::new();
        for slot in slots.clone().rev().filter(|slot| !slot.is_master).chain(slots.filter(|slot| slot.is_master)) {
            // Quirk: one container is taken, if any may be, before it is checked whether there was room already.
            if let Some(container) = cluster.container(slot.id).filter(|live| self.can_spare(live, &taken, cluster)) {
                // They are killed application by application.
                let last_of_app = taken.iter().rposition(|other| other.id.app() == container.id.app());
                taken.insert(last_of_app.map_or(taken.len(), |index| index + 1), container);
                room += container.size;
            }
            if need.fits_in(room) {
                return Some(Clearing { masters: taken.iter().filter(|it| it.is_master).count(), containers: taken });
            }
        }
        None
    }

    /// Whether its application would still have its fair share without it, and without those `taken` already.
    fn can_spare(&self, container: &RmContainer, taken: &[&RmContainer], cluster: &Cluster) -> bool {
        let id = container.id.app();
        let (app, Some(member)) = (&cluster.apps[&id], self.members.get(&id)) else { return false };
        let is_exempt = self.tree.upwards(app.queue).any(|queue| !self.tree[queue].settings.preemptable);
        if is_exempt || (container.is_master && member.master_is_exempt) {
            return false;
        }
        let going = taken.iter().filter(|other| other.id.app() == id).map(|other| other.size);
        let left = app.attempt.used - member.doomed_size - going.sum() - container.size;
        !self.tree[app.queue].is_below(left, member.share, cluster)
    }
}
