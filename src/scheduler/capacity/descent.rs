//! The walk from the root to an application that can use the node. Models `assignContainers` of
//! `AbstractParentQueue` and `AbstractLeafQueue`.

use std::cmp::Ordering;

use super::Capacity;
use super::commit::Proposal;
use super::partition::Access;
use super::request::{Budget, Offer, Verdict};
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

/// A child queue, with what decides its turn.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    id: QueueId,
    is_barred: bool,
    capacity: f32,
    min_size: Resource,
    used_share: f32,
    priority: i32,
}

impl Candidate {
    /// Queues that may use the label first, and of those the ones with a guarantee; then the least used, then the larger.
    /// Priority counts only between two queues on the same side of their guarantees.
    fn compare(&self, other: &Self) -> Ordering {
        let rank = |queue: &Self| {
            (queue.is_barred, queue.capacity <= 0.0, queue.used_share >= 1.0, -i64::from(queue.priority))
        };
        rank(self)
            .cmp(&rank(other))
            .then(self.used_share.total_cmp(&other.used_share))
            .then_with(|| other.min_size.0.cmp(&self.min_size.0))
            .then_with(|| match self.min_size {
                Resource::ZERO => other.capacity.total_cmp(&self.capacity),
                _ => Ordering::Equal,
            })
    }
}

impl Capacity {
    /// Looks for one container to put on the node. `limit` is what the queue's parent has left for it.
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
        let (start, scale) = (self.candidates.len(), cluster.scale_of(access.label));
        self.candidates.extend(queue.children.iter().map(|&id| {
            let child = &self.tree[id];
            let priority = if queue.settings.children_by_priority { child.settings.priority } else { 0 };
            let (part, is_barred) = (&child.parts[access.label], !child.may_use(access.label));
            let used_share = part.used_share(&scale, cluster.min_allocation());
            Candidate { id, is_barred, capacity: part.absolute_capacity, min_size: part.min_size, used_share, priority }
        }));
        self.candidates[start..].sort_by(Candidate::compare);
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
        for index in 0..self.tree[id].leaf().active.len() {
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
