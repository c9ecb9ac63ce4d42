//! The walk from the root to an application that can use the node. Models `assignContainers` of
//! `AbstractParentQueue` and `AbstractLeafQueue`.

use super::Capacity;
use super::commit::Proposal;
use super::partition::Access;
use super::request::{Budget, Offer, Verdict};
use super::turns::Turn;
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
        self.tree.line_up(id, access.label, cluster);
        let (mut blocked, mut first) = (None, true);
        for index in 0..self.tree[id].children.len() {
            let Turn { id: child, used_share, .. } = self.tree[id].lines[access.label][index];
            if self.tree[child].wants(access, cluster) {
                let (queue, first) = (&self.tree[child].settings.path, std::mem::take(&mut first));
                kernel.decided(|| Decision::QueueTried { node, queue: queue.clone(), used_share, first });
            } else if !self.has_placer {
                continue;
            }
            let child_limit =
                self.tree.limit_of_child(child, access.label, limit, blocked.unwrap_or_default(), cluster);
            match self.descend(child, child_limit, (node, access), cluster, kernel) {
                Outcome::Nothing => {}
                Outcome::Blocked(headroom) => {
                    *blocked.get_or_insert_default() += cluster.scale.max(headroom, Resource::ZERO)
                }
                proposed => return proposed,
            }
        }
        blocked.map_or(Outcome::Nothing, Outcome::Blocked)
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
            if app.attempt.demand.pending_in[access.asked()].is_used_up() {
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
