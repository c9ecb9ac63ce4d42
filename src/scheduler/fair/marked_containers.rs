//! Containers that have been chosen for preemption and wait to be killed, and the room that is kept for the starved
//! applications. Models the preemption lists of `FSSchedulerNode`.
//!
//! Transcript: `tests/transcripts/fair/fair_share_preemption.txt`.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::FairScheduler;
use super::fs_app_attempt::Assignment;
use crate::kernel::Kernel;
use crate::model::{AppId, AttemptId, ContainerId, Millis, NodeId, Resource, Victim};
use crate::scheduler::{Cluster, RmContainer};

#[derive(Clone, Debug, Default)]
pub struct MarkedContainers {
    /// In the order in which they were chosen, which is also the order of their kills.
    victims: VecDeque<Victim>,
    /// The victims by id. A victim that has ended early is kept as it then was.
    by_id: FxHashMap<ContainerId, Option<RmContainer>>,
    /// The room on each node that goes to starved applications before anybody else.
    resources_preempted_for_app: FxHashMap<NodeId, Vec<(AttemptId, Resource)>>,
}

impl MarkedContainers {
    /// Whether this container is marked, and still live.
    pub fn contains(&self, id: ContainerId) -> bool {
        self.by_id.get(&id).is_some_and(Option::is_none)
    }

    pub fn victims(&self) -> impl Iterator<Item = &Victim> {
        self.victims.iter().filter(|victim| self.contains(victim.container))
    }

    pub fn next_kill(&self) -> Option<Millis> {
        self.victims.front().map(|victim| victim.due)
    }

    pub fn pop_due(&mut self, now: Millis) -> Option<(ContainerId, Option<RmContainer>)> {
        self.next_kill().filter(|&due| due <= now)?;
        self.by_id.remove_entry(&self.victims.pop_front()?.container)
    }

    pub fn ended(&mut self, container: &RmContainer) {
        if let Some(ended) = self.by_id.get_mut(&container.id) {
            *ended = Some(container.clone());
        }
    }

    fn resources_preempted_for_app(&self, node: NodeId) -> &[(AttemptId, Resource)] {
        self.resources_preempted_for_app.get(&node).map_or(&[], Vec::as_slice)
    }

    pub fn keeps_any_room(&self) -> bool {
        !self.resources_preempted_for_app.is_empty()
    }

    pub fn keeps_room_on(&self, node: NodeId) -> bool {
        self.resources_preempted_for_app.contains_key(&node)
    }

    pub fn total_resources_preempted(&self, node: NodeId) -> Resource {
        self.resources_preempted_for_app(node).iter().map(|&(_, size)| size).sum()
    }

    pub fn is_preempted_for_app(&self, node: NodeId, attempt: AttemptId) -> bool {
        self.resources_preempted_for_app(node).iter().any(|&(holder, _)| holder == attempt)
    }

    /// `FSSchedulerNode.allocateContainer`: counts a new container off what was kept for its attempt.
    pub fn allocate_container(&mut self, node: NodeId, attempt: AttemptId, size: Resource) {
        let Some(preempted) = self.resources_preempted_for_app.get_mut(&node) else { return };
        for (_, left) in preempted.iter_mut().filter(|(holder, _)| *holder == attempt) {
            *left -= size.componentwise_min(*left);
        }
        preempted.retain(|&(_, left)| left != Resource::ZERO);
    }

    pub fn forget_lost_nodes(&mut self, cluster: &Cluster) {
        self.resources_preempted_for_app.retain(|node, _| cluster.nodes.contains_key(node));
    }
}

impl FairScheduler {
    /// `MARK_CONTAINER_FOR_PREEMPTION`, for a container that no longer fits on its node.
    pub fn mark_container_for_preemption(&mut self, id: ContainerId, cluster: &Cluster) {
        if let Some(container) = cluster.container(id) {
            self.warn_owner(id, container.size);
        }
    }

    /// `FSAppAttempt.trackContainerForPreemption`.
    fn warn_owner(&mut self, id: ContainerId, size: Resource) {
        if let Some(owner) = self.attempts.get_mut(&id.app())
            && owner.containers_to_be_preempted.insert(id)
        {
            owner.resources_to_be_preempted += size;
        }
    }

    /// `trackContainerForPreemption` and `addContainersForPreemption`: the victim's AM will be warned, and the victim's
    /// room is kept for the `starved` attempt.
    pub(super) fn track_container_for_preemption(&mut self, victim: Victim, starved: AttemptId) {
        self.warn_owner(victim.container, victim.size);
        let preempted = self.marked.resources_preempted_for_app.entry(victim.node).or_default();
        match preempted.iter_mut().find(|(holder, _)| *holder == starved) {
            Some((_, size)) => *size += victim.size,
            None => preempted.extend((victim.size != Resource::ZERO).then_some((starved, victim.size))),
        }
        self.marked.by_id.insert(victim.container, None);
        self.marked.victims.push_back(victim);
    }

    /// `FSAppAttempt.getPreemptionContainerIds`.
    pub fn preemption_container_ids(&self, app: AppId) -> Vec<ContainerId> {
        self.attempts
            .get(&app)
            .map_or_else(Vec::new, |fs_attempt| fs_attempt.containers_to_be_preempted.iter().copied().collect())
    }

    /// `assignPreemptedContainers`: offers the node to the applications for which it was cleared, if they are still
    /// starved.
    ///
    /// Quirk: `assignPreemptedContainers` bypasses the leaf, so an application gets the node despite its own blacklist,
    /// and despite anybody's reservation.
    pub(super) fn assign_preempted_containers(&mut self, node: NodeId, cluster: &mut Cluster, kernel: &mut Kernel) {
        let Some(mut preempted) = self.marked.resources_preempted_for_app.remove(&node) else { return };
        preempted.retain(|&(attempt, _)| self.is_still_starved(attempt, cluster));
        if preempted.is_empty() {
            return;
        }
        self.marked.resources_preempted_for_app.insert(node, preempted);
        let mut index = 0;
        while let Some(&(attempt, _)) = self.marked.resources_preempted_for_app(node).get(index) {
            if self.assign_container_by_priority(attempt.app, node, cluster, kernel) != Assignment::Allocated {
                index += 1;
            }
        }
    }

    /// `cleanupPreemptionList`.
    fn is_still_starved(&self, attempt: AttemptId, cluster: &Cluster) -> bool {
        let id = attempt.app;
        let (Some(app), Some(fs_attempt)) = (cluster.apps.get(&id), self.attempts.get(&id)) else { return false };
        app.attempt.id == attempt && fs_attempt.starvation.total() != Resource::ZERO && self.is_starved(app, cluster)
    }
}
