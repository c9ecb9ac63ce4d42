//! The walk from the root to an application that can use the node. Models `assignContainers` of
//! `AbstractParentQueue` and `AbstractLeafQueue`.

use std::cmp::Ordering;

use super::Capacity;
use super::commit::Proposal;
use super::partition::Access;
use super::request::{Budget, Offer, Verdict};
use super::tree::Tree;
use crate::kernel::Kernel;
use crate::model::{Decision, Label, NodeId, Resource};
use crate::scheduler::Cluster;
use crate::scheduler::policy::QueueId;

pub enum Outcome {
    Proposed(Proposal),
    /// A request was too large for the queue's headroom. So much is kept from the queues that follow, or they
    /// could starve it with small containers.
    Blocked(Resource),
    Nothing,
}

/// A child queue, with what mostly decides its turn.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    id: QueueId,
    /// Among its siblings.
    place: usize,
    /// Queues that may use the label first, and of those the ones with a guarantee. Priority counts only between two
    /// queues on the same side of their guarantees.
    class: u64,
    used_share: f32,
}

impl Candidate {
    /// By class; then the least used, then the larger.
    #[inline]
    fn compare(&self, other: &Self, tree: &Tree, label: Label) -> Ordering {
        let by_size = || {
            let (own, theirs) = (&tree[self.id].parts[label], &tree[other.id].parts[label]);
            if own.min_size == Resource::ZERO && theirs.min_size == Resource::ZERO {
                theirs.absolute_capacity.total_cmp(&own.absolute_capacity)
            } else {
                theirs.min_size.0.cmp(&own.min_size.0)
            }
        };
        let by_use = self.class.cmp(&other.class).then(self.used_share.total_cmp(&other.used_share));
        by_use.then_with(by_size).then(self.place.cmp(&other.place))
    }
}

impl Capacity {
    /// Looks for one container to put on the node. `limit` is what the queue's parent has left for it.
    #[inline]
    pub(super) fn descend(
        &mut self,
        id: QueueId,
        limit: Resource,
        (node, access): (NodeId, Access),
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Outcome {
        let queue = &mut self.tree[id];
        if queue.leaf.is_some() {
            queue.set_offered_limit(limit, cluster);
        }
        if !queue.wants(access, cluster) {
            Outcome::Nothing
        } else if queue.leaf.is_some() {
            self.try_apps(id, limit, (node, access), cluster, kernel)
        } else {
            self.try_children(id, limit, (node, access), cluster, kernel)
        }
    }

    /// Reservations can be traded for room only if the scheduler may look past them.
    pub(super) fn tradable(&self, reserved: Resource) -> Resource {
        if self.settings.look_past_reservations { reserved } else { Resource::ZERO }
    }

    /// Adds a parent's children to `candidates`, neediest first.
    fn line_up(&mut self, id: QueueId, label: Label, cluster: &Cluster) {
        let (start, scale, queue) = (self.candidates.len(), cluster.scale_of(label), &mut self.tree[id]);
        if queue.last_order.len() != queue.children.len() {
            queue.last_order = (0..queue.children.len()).collect();
        }
        let (tree, queue) = (&self.tree, &self.tree[id]);
        self.candidates.extend(queue.last_order.iter().map(|&place| {
            let id = queue.children[place];
            let (child, part) = (&tree[id], &tree[id].parts[label]);
            let priority = if queue.settings.children_by_priority { child.settings.priority } else { 0 };
            let used_share = part.used_share(&scale, cluster.min_allocation());
            let flaws = [!child.may_use(label), part.absolute_capacity <= 0.0, used_share >= 1.0];
            let class = flaws.into_iter().fold(0, |class, flaw| class << 1 | u64::from(flaw));
            Candidate { id, place, class: class << 32 | u64::from(i32::MAX.abs_diff(priority)), used_share }
        }));
        self.candidates[start..].sort_unstable_by(|a, b| a.compare(b, tree, label));
        let order = self.tree[id].last_order.iter_mut().zip(&self.candidates[start..]);
        order.for_each(|(place, candidate)| *place = candidate.place);
    }

    fn try_children(
        &mut self,
        id: QueueId,
        limit: Resource,
        (node, access): (NodeId, Access),
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Outcome {
        let queue = &self.tree[id];
        // Quirk: this figure comes from the queue's metrics, which leave out the extra resource types.
        let tradable = self.tradable(Resource::new(queue.tradable.memory(), queue.tradable.vcores()));
        if let Err(limit) = queue.check_max(access, limit, tradable, cluster) {
            kernel.decided(|| Decision::Blocked { node: Some(node), app: None, limit });
            return Outcome::Nothing;
        }
        // Every level sorts its children on one shared stack, so that a heartbeat allocates nothing.
        let start = self.candidates.len();
        self.line_up(id, access.label, cluster);
        let (mut outcome, mut blocked, mut first) = (Outcome::Nothing, Resource::ZERO, true);
        for index in start..self.candidates.len() {
            let Candidate { id: child, used_share, .. } = self.candidates[index];
            if kernel.is_watched() && self.tree[child].wants(access, cluster) {
                let queue = self.tree[child].settings.path.clone();
                kernel.decided(|| Decision::QueueTried { node, queue, used_share, first: std::mem::take(&mut first) });
            }
            let child_limit = self.tree.limit_of_child(child, access.label, limit, blocked, cluster);
            match self.descend(child, child_limit, (node, access), cluster, kernel) {
                Outcome::Nothing => {}
                Outcome::Blocked(headroom) => {
                    blocked += cluster.scale.max(headroom, Resource::ZERO);
                    outcome = Outcome::Blocked(blocked);
                }
                proposed => {
                    outcome = proposed;
                    break;
                }
            }
        }
        self.candidates.truncate(start);
        outcome
    }

    fn try_apps(
        &mut self,
        id: QueueId,
        limit: Resource,
        (node, access): (NodeId, Access),
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Outcome {
        self.tree[id].leaf_mut().sort(cluster);
        let mut next = self.tree[id].leaf_mut().first_to_visit();
        while let Some(index) = next {
            next = self.tree[id].leaf().next_to_visit(index);
            let app = self.tree[id].leaf().active[index].current(cluster).filter(|app| app.queue == id);
            // Quirk: on any node, the queue's and the user's limits count on the reservations on unlabelled ones.
            let reserved = app.map_or(Resource::ZERO, |app| cluster.reserved_in(&app.attempt, Label::NONE));
            let headroom = match self.tree[id].check_max(access, limit, self.tradable(reserved), cluster) {
                Ok(headroom) => headroom,
                Err(limit) => {
                    kernel.decided(|| Decision::Blocked { node: Some(node), app: None, limit });
                    return Outcome::Nothing;
                }
            };
            let Some(app) = app else { continue };
            let user_limit = self.consider(id, app, access, cluster);
            let tradable = self.tradable(cluster.reserved_in(&app.attempt, access.label));
            let (queue, app_id) = (&mut self.tree[id], app.id);
            let mut over_user_limit = Resource::ZERO;
            if queue.leaf().users.refusal(app.user, access, reserved).is_none() {
                let left = || queue.leaf().users.used_by(app.user, Label::NONE) - reserved;
                let trading = self.settings.look_past_reservations.then(left);
                match queue.check_user(app.user, access.label, &user_limit, trading, &cluster.scale) {
                    Ok(excess) => over_user_limit = excess,
                    Err(limit) => queue.leaf_mut().users.refuse(app.user, access, reserved, limit),
                }
            }
            if app.attempt.demand.pending_in[access.asked()].left_after(Resource::ZERO) == Resource::ZERO {
                queue.leaf_mut().note_if_sated(index, app);
                continue;
            } else if let Some(limit) = queue.leaf().users.refusal(app.user, access, reserved) {
                kernel.decided(|| Decision::Blocked { node: Some(node), app: Some(app_id), limit: limit.clone() });
                continue;
            }
            let offer = Offer { app: app_id, node, access, queue, settings: &self.settings };
            match offer.try_requests(&Budget { headroom, tradable, over_user_limit }, cluster, kernel) {
                Verdict::Propose(proposal) => return Outcome::Proposed(proposal),
                Verdict::SkipQueue => return Outcome::Blocked(headroom),
                Verdict::SkipApp | Verdict::SkipKey => {}
            }
        }
        Outcome::Nothing
    }
}
