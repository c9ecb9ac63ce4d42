//! Choosing the containers that must make room for a starved application. Models `FSPreemptionThread`.
//!
//! Transcripts: `tests/transcripts/fair/fair_share_preemption.txt` and `min_share_preemption.txt`.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::FairScheduler;
use crate::kernel::Kernel;
use crate::model::{
    Beneficiary, LogStatement, Note, Place, PreemptionStep, RackId, Resource, ResourceCalculator, Victim,
};
use crate::scheduler::app_scheduling_info::PendingAsk;
use crate::scheduler::{Cluster, RmContainer, SchedulerApplication, SchedulerNode};

/// `PreemptableContainers`: the containers of one node that together make room for one container of the starved
/// application.
struct PreemptableContainers<'a> {
    containers: Vec<&'a RmContainer>,
    num_am_containers: usize,
}

/// `VisitedResourceRequestTracker`: the places counted so far for one priority and size. The asks for a host, for its
/// rack and for anywhere stand for the same containers, so only the first to be visited counts.
#[derive(Default)]
struct VisitedResourceRequestTracker {
    anywhere: bool,
    racks: BTreeSet<RackId>,
    racks_of_hosts: BTreeSet<RackId>,
}

impl VisitedResourceRequestTracker {
    fn visit(&mut self, place: Place, cluster: &Cluster) -> bool {
        if place == Place::ANY {
            self.anywhere |= self.racks.is_empty() && self.racks_of_hosts.is_empty();
            return self.anywhere;
        }
        let (rack, own_level, other_level) = match cluster.nodes.get(&place.as_node()) {
            Some(host) => (host.rack, &mut self.racks_of_hosts, &self.racks),
            None => (place.as_rack(), &mut self.racks, &self.racks_of_hosts),
        };
        let is_new = !self.anywhere && !other_level.contains(&rack) && cluster.nodes.values().any(|it| it.rack == rack);
        own_level.extend(is_new.then_some(rack));
        is_new
    }
}

/// `FSAppAttempt.getStarvedResourceRequests`: as many of the application's asks as its `lack` covers.
fn starved_resource_requests(
    mut lack: Resource,
    app: &SchedulerApplication,
    cluster: &Cluster,
    kernel: &Kernel,
) -> Vec<(Place, PendingAsk)> {
    let mut asks = Vec::new();
    let mut counted = FxHashMap::<_, VisitedResourceRequestTracker>::default();
    for (key, wants) in app.attempt.scheduling_info.all() {
        let mut wants: Vec<_> = wants.iter().collect();
        wants.sort_by_key(|&(place, _)| kernel.names.place(place));
        for (place, &ask) in wants {
            if lack == Resource::ZERO || !counted.entry((key.priority, ask.size)).or_default().visit(place, cluster) {
                continue;
            }
            // Quirk: `getStarvedResourceRequests` counts only memory, gives nothing for a lack of less than one
            // container, and relaxes an ask that it shortens.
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

impl FairScheduler {
    /// `identifyContainersToPreempt`, for each starved application: finds a node for each container that the
    /// application lacks, and marks the containers that must go there.
    pub fn identify_containers_to_preempt(&mut self, cluster: &Cluster, kernel: &mut Kernel) {
        let Some(settings) = &self.settings.preemption else { return };
        let warning = settings.wait_time_before_kill;
        let pause = settings.delay_before_next_starvation_check;
        let chosen = kernel.now;
        let due = kernel.now.saturating_add(warning);
        let ten_passes = self.settings.continuous_interval.map_or(0, |interval| interval.saturating_mul(10));
        while let Some(app) = self.next_starved() {
            kernel.mark_activity();
            let starvation = &mut self.attempt_mut(app).starvation;
            // Quirk: without continuous scheduling, `FSPreemptionThread` means to add four heartbeats to this pause, but
            // its constructor reads their interval before that is set.
            starvation.next_starvation_check = due.saturating_add(pause).saturating_add(ten_passes);
            let of_fair_share = starvation.of_fair_share;
            let of_min_share = starvation.of_min_share;
            if starvation.total() == Resource::ZERO {
                continue;
            }
            kernel.note(|| Note::Preemption(PreemptionStep::Starved { app, of_fair_share, of_min_share }));
            for (place, ask) in starved_resource_requests(starvation.total(), &cluster.apps[&app], cluster, kernel) {
                for _ in 0..ask.count {
                    let Some(PreemptableContainers { containers, .. }) =
                        self.best_preemptable_containers(place, &ask, cluster)
                    else {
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
                        kernel.log(|_| LogStatement::MarkedForPreemption {
                            container,
                            queue: self.path_of(cluster.apps[&container.app()].queue),
                        });
                        self.track_container_for_preemption(victim, cluster.apps[&app].attempt.id);
                    }
                }
            }
        }
    }

    /// `getBestPreemptableContainers`: looks at the nodes that the ask names. Other nodes are tried only in order to
    /// spare an AM.
    fn best_preemptable_containers<'a>(
        &self,
        place: Place,
        ask: &PendingAsk,
        cluster: &'a Cluster,
    ) -> Option<PreemptableContainers<'a>> {
        let is_asked_for = |node: &&SchedulerNode| [Place::ANY, node.id.into(), node.rack.into()].contains(&place);
        let best = self.identify_containers_to_preempt_for_one_container(
            cluster.nodes.values().filter(is_asked_for),
            ask.size,
            cluster,
        )?;
        if best.num_am_containers == 0 || !ask.relax {
            return Some(best);
        }
        let other = self.identify_containers_to_preempt_for_one_container(
            cluster.nodes.values().filter(|node| !is_asked_for(node)),
            ask.size,
            cluster,
        );
        other.filter(|other| other.num_am_containers < best.num_am_containers).or(Some(best))
    }

    /// `identifyContainersToPreemptForOneContainer`: the first of the nodes that cost the fewest AMs.
    fn identify_containers_to_preempt_for_one_container<'a>(
        &self,
        nodes: impl Iterator<Item = &'a SchedulerNode>,
        need: Resource,
        cluster: &'a Cluster,
    ) -> Option<PreemptableContainers<'a>> {
        let mut best: Option<PreemptableContainers> = None;
        for candidates in nodes.filter_map(|node| self.identify_containers_to_preempt_on_node(node, need, cluster)) {
            if candidates.num_am_containers == 0 {
                return Some(candidates);
            } else if best.as_ref().is_none_or(|best| candidates.num_am_containers < best.num_am_containers) {
                best = Some(candidates);
            }
        }
        best
    }

    /// `identifyContainersToPreemptOnNode`: takes the node's newest tasks first and its AMs last, until there is room.
    fn identify_containers_to_preempt_on_node<'a>(
        &self,
        node: &SchedulerNode,
        need: Resource,
        cluster: &'a Cluster,
    ) -> Option<PreemptableContainers<'a>> {
        let reserved = cluster.reservation(node.id).map_or(Resource::ZERO, |container| container.size);
        let mut room = node.free().subtract_non_negative(reserved + self.marked.total_resources_preempted(node.id));
        let slots = node.containers.iter().filter(|slot| cluster.apps.contains_key(&slot.id.app()));
        let slots = slots.filter(|slot| !self.marked.contains(slot.id));
        let mut taken: Vec<&RmContainer> = Vec::new();
        for slot in slots.clone().rev().filter(|slot| !slot.is_am).chain(slots.filter(|slot| slot.is_am)) {
            // Quirk: `identifyContainersToPreemptOnNode` takes one container, if it may, before it checks whether there
            // was room already.
            if let Some(container) =
                cluster.container(slot.id).filter(|live| self.can_container_be_preempted(live, &taken, cluster))
            {
                // The containers are killed application by application.
                let last_of_app = taken.iter().rposition(|other| other.id.app() == container.id.app());
                taken.insert(last_of_app.map_or(taken.len(), |index| index + 1), container);
                room += container.size;
            }
            if need.fits_in(room) {
                return Some(PreemptableContainers {
                    num_am_containers: taken.iter().filter(|it| it.is_am).count(),
                    containers: taken,
                });
            }
        }
        None
    }

    /// `canContainerBePreempted`: the container's queue must allow preemption, and its application must still have its
    /// fair share without this container and those `taken` already.
    fn can_container_be_preempted(&self, container: &RmContainer, taken: &[&RmContainer], cluster: &Cluster) -> bool {
        let id = container.id.app();
        let (app, Some(fs_attempt)) = (&cluster.apps[&id], self.attempts.get(&id)) else { return false };
        let is_exempt = self.queues.upwards(app.queue).any(|queue| !self.queues[queue].settings.preemptable);
        if is_exempt || (container.is_am && fs_attempt.am_is_exempt) {
            return false;
        }
        let going = taken.iter().filter(|other| other.id.app() == id).map(|other| other.size);
        let left = app.attempt.used - fs_attempt.resources_to_be_preempted - going.sum() - container.size;
        !self.queues[app.queue].is_usage_below_share(left, fs_attempt.fair_share, cluster)
    }
}
