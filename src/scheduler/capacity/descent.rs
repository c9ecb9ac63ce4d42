//! The walk from the root to an application that can use the node. Models `assignContainers` of
//! `AbstractParentQueue` and `AbstractLeafQueue`.

use super::Capacity;
use super::commit::Proposal;
use super::partition::Access;
use super::request::{Budget, Offer, Skipped, Verdict};
use super::turns::Turn;
use crate::kernel::Kernel;
use crate::model::{Decision, Label, NodeId, Resource};
use crate::scheduler::policy::QueueId;
use crate::scheduler::{Cluster, SchedulerApplication};

pub enum Outcome {
    Proposed(Proposal),
    /// A request was too large for the queue's headroom. So much is kept from the queues that follow, or they
    /// could starve it with small containers.
    Blocked(Resource),
    Nothing,
}

impl Capacity {
    /// Looks for one container to put on the node. `limit` is what the queue's parent has left for it.
    #[inline(always)]
    pub(super) fn descend(
        &mut self,
        id: QueueId,
        limit: &Resource,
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
        limit: &Resource,
        (node, access): (NodeId, Access),
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Outcome {
        let queue = &self.tree[id];
        // Quirk: this figure comes from the queue's metrics, which leave out the extra resource types.
        let tradable = || self.tradable(Resource::new(queue.tradable.memory(), queue.tradable.vcores()));
        if let Err(limit) = queue.check_max(access, limit, tradable, cluster) {
            kernel.decided(|| Decision::Blocked { node: Some(node), app: None, limit });
            return Outcome::Nothing;
        }
        self.tree.line_up(id, access.label, cluster);
        let own = &self.tree[id].parts[access.label];
        let mut left = *cluster.scale.min(limit, &own.max) - own.used;
        let (mut blocked, mut first) = (None, true);
        for index in 0..self.tree[id].children.len() {
            let Turn { id: child, used_share, .. } = self.tree[id].lines[access.label][index];
            let queue = &self.tree[child];
            if queue.wants(access, cluster) {
                let first = std::mem::take(&mut first);
                kernel.decided(move || Decision::QueueTried {
                    node,
                    queue: queue.settings.path.clone(),
                    used_share,
                    first,
                });
            } else if !self.has_placer {
                continue;
            }
            let child_limit = queue.limit_within(&left, access.label, cluster);
            match self.descend(child, &child_limit, (node, access), cluster, kernel) {
                Outcome::Nothing => {}
                Outcome::Blocked(headroom) => {
                    let kept = cluster.scale.max(headroom, Resource::ZERO);
                    *blocked.get_or_insert_default() += kept;
                    left -= kept;
                }
                proposed => return proposed,
            }
        }
        blocked.map_or(Outcome::Nothing, Outcome::Blocked)
    }

    #[inline(never)]
    fn try_apps(
        &mut self,
        id: QueueId,
        limit: &Resource,
        (node, access): (NodeId, Access),
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Outcome {
        self.tree.sort(id, cluster);
        let queue = &mut self.tree[id];
        let sated = queue.leaf_mut().count_sated();
        let room = queue.check_max(access, limit, || Resource::ZERO, cluster).ok();
        let mut outcome = Outcome::Nothing;
        // The sated have no reservations to trade.
        for index in (if room.is_some() { sated } else { 0 })..queue.leaf().active.len() {
            let Some(app) = self.tree[id].leaf().active[index].current(cluster).filter(|app| app.queue == id) else {
                continue;
            };
            let reserved = Some(&app.attempt).filter(|attempt| !attempt.reserved.is_empty());
            let (reserved, tradable) = reserved.map_or((Resource::ZERO, Resource::ZERO), |attempt| {
                // Quirk: on any node, the queue's and the user's limits count on the reservations on unlabelled ones.
                (cluster.reserved_in(attempt, Label::NONE), self.tradable(cluster.reserved_in(attempt, access.label)))
            });
            let traded = || self.tree[id].check_max(access, limit, || self.tradable(reserved), cluster);
            let headroom = match room.map_or_else(traded, Ok) {
                Ok(headroom) => headroom,
                Err(limit) => {
                    kernel.decided(|| Decision::Blocked { node: Some(node), app: None, limit });
                    return Outcome::Nothing;
                }
            };
            let over_user_limit = self.weigh_user(id, app, access, reserved, cluster);
            let (queue, app_id) = (&mut self.tree[id], app.id);
            if app.attempt.scheduling_info.pending_in[access.asked()].is_used_up() {
                queue.leaf_mut().note_if_sated(index, app);
                continue;
            } else if let Some(limit) = queue.leaf().users.refusal(app.user, access, reserved) {
                kernel.decided(|| Decision::Blocked { node: Some(node), app: Some(app_id), limit: limit.clone() });
                continue;
            }
            let offer = Offer { app: app_id, node, access, queue, settings: &self.settings };
            match offer.try_requests(&Budget { headroom, tradable, over_user_limit }, cluster, kernel) {
                Verdict::Propose(proposal) => return Outcome::Proposed(proposal),
                Verdict::Skip(Skipped::Queue) => {
                    outcome = Outcome::Blocked(headroom);
                    break;
                }
                Verdict::Skip(_) => {}
            }
        }
        if sated > 0 {
            self.weigh_sated(id, access, cluster);
        }
        outcome
    }

    /// How far the application's user is over its limit, if giving up what it has `reserved` would make up for that.
    /// Otherwise the leaf notes a refusal.
    #[inline]
    fn weigh_user(
        &mut self,
        id: QueueId,
        app: &SchedulerApplication,
        access: Access,
        reserved: Resource,
        cluster: &Cluster,
    ) -> Resource {
        self.consider(id, app, access, cluster);
        let queue = &mut self.tree[id];
        if queue.leaf().users.refusal(app.user, access, reserved).is_none() {
            let trading = self.settings.look_past_reservations.then_some((Label::NONE, reserved));
            match queue.check_user(app.user, access, trading, cluster) {
                Ok(excess) => return excess,
                Err(limit) => queue.leaf_mut().users.refuse(app.user, access, reserved, limit),
            }
        }
        Resource::ZERO
    }

    /// Hadoop looks at the applications that want nothing too. That leaves only figures which the next container
    /// wipes out, so it is made up for if there is no such container.
    #[inline(never)]
    pub(super) fn weigh_sated(&mut self, id: QueueId, access: Access, cluster: &Cluster) {
        for index in 0.. {
            let Some(place) = self.tree[id].leaf().stand_in(index) else { return };
            if let Some(app) = self.tree[id].leaf().active[place].current(cluster).filter(|app| app.queue == id) {
                self.weigh_user(id, app, access, Resource::ZERO, cluster);
            }
        }
    }
}
