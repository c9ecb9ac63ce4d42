//! Containers that wait to be killed, and the room that is kept for those they die for.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Fair;
use super::request::Outcome;
use crate::kernel::Kernel;
use crate::model::{AttemptId, ContainerId, Millis, NodeId, Resource, Victim};
use crate::scheduler::{Cluster, RmContainer};

#[derive(Clone, Debug, Default)]
pub struct Doomed {
    /// In the order of their kills, which is that in which they were chosen.
    line: VecDeque<Victim>,
    /// The same by id; one that has ended early is kept as it then was.
    fates: FxHashMap<ContainerId, Option<RmContainer>>,
    /// The room on each node that goes to starved applications before anybody else.
    earmarks: FxHashMap<NodeId, Vec<(AttemptId, Resource)>>,
}

impl Doomed {
    /// Whether a live container is among them.
    pub fn holds(&self, id: ContainerId) -> bool {
        self.fates.get(&id).is_some_and(Option::is_none)
    }

    pub fn victims(&self) -> impl Iterator<Item = &Victim> {
        self.line.iter().filter(|victim| self.holds(victim.container))
    }

    pub fn next_kill(&self) -> Option<Millis> {
        self.line.front().map(|victim| victim.due)
    }

    pub fn pop_due(&mut self, now: Millis) -> Option<(ContainerId, Option<RmContainer>)> {
        self.next_kill().filter(|&due| due <= now)?;
        self.fates.remove_entry(&self.line.pop_front()?.container)
    }

    pub fn ended(&mut self, container: &RmContainer) {
        if let Some(fate) = self.fates.get_mut(&container.id) {
            *fate = Some(container.clone());
        }
    }

    fn earmarks(&self, node: NodeId) -> &[(AttemptId, Resource)] {
        self.earmarks.get(&node).map_or(&[], Vec::as_slice)
    }

    pub fn earmarked_on(&self, node: NodeId) -> Resource {
        self.earmarks(node).iter().map(|&(_, size)| size).sum()
    }

    pub fn has_earmark(&self, node: NodeId, attempt: AttemptId) -> bool {
        self.earmarks(node).iter().any(|&(holder, _)| holder == attempt)
    }

    /// Counts a new container off what was kept for its attempt.
    pub fn redeem(&mut self, node: NodeId, attempt: AttemptId, size: Resource) {
        let Some(earmarks) = self.earmarks.get_mut(&node) else { return };
        earmarks
            .iter_mut()
            .filter(|(holder, _)| *holder == attempt)
            .for_each(|(_, left)| *left -= size.componentwise_min(*left));
        earmarks.retain(|&(_, left)| left != Resource::ZERO);
    }

    pub fn forget_lost_nodes(&mut self, cluster: &Cluster) {
        self.earmarks.retain(|node, _| cluster.nodes.contains_key(node));
    }
}

impl Fair {
    pub(super) fn doom(&mut self, victim: Victim, claimant: AttemptId) {
        let owner = self.member_mut(victim.container.app());
        owner.doomed.insert(victim.container);
        owner.doomed_size += victim.size;
        let earmarks = self.doomed.earmarks.entry(victim.node).or_default();
        match earmarks.iter_mut().find(|(holder, _)| *holder == claimant) {
            Some((_, size)) => *size += victim.size,
            None => earmarks.extend((victim.size != Resource::ZERO).then_some((claimant, victim.size))),
        }
        self.doomed.fates.insert(victim.container, None);
        self.doomed.line.push_back(victim);
    }

    /// Offers the node to those for whom it was cleared, if they are still starved. Quirk: they get it past their
    /// own blacklists, and past anybody's reservation.
    pub(super) fn serve_earmarks(&mut self, node: NodeId, cluster: &mut Cluster, kernel: &mut Kernel) {
        let Some(mut earmarks) = self.doomed.earmarks.remove(&node) else { return };
        earmarks.retain(|&(attempt, _)| self.still_starves(attempt, cluster));
        if earmarks.is_empty() {
            return;
        }
        self.doomed.earmarks.insert(node, earmarks);
        let mut index = 0;
        while let Some(&(attempt, _)) = self.doomed.earmarks(node).get(index) {
            index += usize::from(self.try_keys(attempt.app, node, cluster, kernel) != Outcome::Allocated);
        }
    }

    fn still_starves(&self, attempt: AttemptId, cluster: &Cluster) -> bool {
        let id = attempt.app;
        let (Some(app), Some(member)) = (cluster.apps.get(&id), self.members.get(&id)) else { return false };
        app.attempt.id == attempt && member.hunger.total() != Resource::ZERO && self.is_starved(app, cluster)
    }
}
