//! Whether an application gets a container on a node now, reserves the node, or waits. Models `FSAppAttempt`.
//!
//! Transcript: `tests/transcripts/fair/reservations.txt`.

use super::FairScheduler;
use crate::kernel::Kernel;
use crate::model::{
    AppId, ContainerId, Decision, Limit, LogStatement, NodeId, NodeType, Place, Resource, SchedulerRequestKey,
};
use crate::scheduler::cluster::ContainerAllocation;
use crate::scheduler::{Cluster, SchedulerApplication, SchedulerNode};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Assignment {
    Nothing,
    Allocated,
    Reserved,
}

fn blocked(app: AppId, node: NodeId, limit: Limit, kernel: &mut Kernel) -> Assignment {
    if matches!(limit, Limit::LocalityDelay { .. }) {
        kernel.last_delay = kernel.now;
    }
    kernel.blocked(Some(node), Some(app), limit);
    Assignment::Nothing
}

/// `FSAppAttempt.unreserve`: drops the node's reservation, if the node has one. Fair charges no queue for a
/// reservation.
pub fn unreserve_node(cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
    if let Some(container) = cluster.unreserve(node) {
        kernel.decided(|| Decision::Unreserved { container: container.id, node });
        kernel.log(|_| cluster.unreserved_statement(&container, cluster.node_figures(node)));
        kernel.mark_activity();
    }
}

impl FairScheduler {
    /// A leaf skips an application that has blacklisted the node.
    pub(super) fn assign_container_to_app(
        &mut self,
        id: AppId,
        node: NodeId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Assignment {
        if cluster.apps[&id].attempt.is_place_blacklisted(&cluster.nodes[&node]) {
            return blocked(id, node, Limit::Blacklisted, kernel);
        }
        self.assign_container_by_priority(id, node, cluster, kernel)
    }

    /// `FSAppAttempt.assignContainer`: tries the request keys in order of priority. The first key that suits the node
    /// decides, even if its container does not fit.
    pub(super) fn assign_container_by_priority(
        &mut self,
        id: AppId,
        node: NodeId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Assignment {
        let app = &cluster.apps[&id];
        let host = &cluster.nodes[&node];
        if let Err(limit) = self.check_am_share_limit(app, cluster) {
            self.note_am_refused(app, kernel);
            return blocked(id, node, limit, kernel);
        }
        self.record_am_share(app, node, cluster, kernel);
        let mut previous = None;
        while let Some(key) = app.attempt.scheduling_info.next_key(previous) {
            match self
                .has_container_for_node(app, key, host, cluster)
                .and_then(|()| self.choose_locality(app, key, host, cluster, kernel))
            {
                Ok(placement) => return self.allocate_or_reserve(placement, None, cluster, kernel),
                Err(limit) => {
                    blocked(id, node, limit, kernel);
                }
            }
            previous = Some(key);
        }
        Assignment::Nothing
    }

    /// `assignReservedContainer`: fulfils the node's reservation if there is room, and drops the reservation if it is
    /// no longer valid (`isValidReservation`). Returns whether the node had a valid reservation.
    pub(super) fn assign_reserved_container(
        &mut self,
        node: NodeId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> bool {
        let Some(reserved) = cluster.reservation(node) else { return false };
        let container = reserved.id;
        let key = reserved.key;
        let need = reserved.size;
        let app = &cluster.apps[&container.app()];
        let host = &cluster.nodes[&node];
        let valid = app.attempt.scheduling_info.total(key).is_some()
            && self.has_container_for_node(app, key, host, cluster).is_ok()
            && self.check_am_share_limit(app, cluster).is_ok();
        if !valid {
            unreserve_node(cluster, node, kernel);
            return false;
        }
        let free = host.free();
        if !need.fits_in(free) {
            blocked(app.id, node, Limit::NodeReserved { container, need, free }, kernel);
            return true;
        }
        match self.choose_locality(app, key, host, cluster, kernel) {
            Ok(placement) => self.allocate_or_reserve(placement, Some((container, need)), cluster, kernel),
            Err(limit) => blocked(app.id, node, limit, kernel),
        };
        true
    }

    /// `hasContainerForNode`: the key must allow this node, and its container must fit on the empty node and under
    /// `maxResources` of the leaf and each ancestor. An offer that fails here does not count as missed.
    pub(super) fn has_container_for_node(
        &self,
        app: &SchedulerApplication,
        key: SchedulerRequestKey,
        node: &SchedulerNode,
        cluster: &Cluster,
    ) -> Result<(), Limit> {
        let Some((asks, Some(total))) =
            app.attempt.scheduling_info.asks(key).map(|asks| (asks, asks.open_at(Place::ANY)))
        else {
            return Err(Limit::StrictLocality);
        };
        if !asks.open_at(node.rack).map_or(total.relax, |rack| rack.relax || asks.open_at(node.id).is_some()) {
            return Err(Limit::StrictLocality);
        } else if !total.size.fits_in(node.size) {
            return Err(Limit::NodeTooSmall { need: total.size, size: node.size });
        }
        self.queues.upwards(app.queue).try_for_each(|id| self.queues[id].fits_in_max_share(total.size, cluster))
    }

    /// The last step of `assignContainer`: allocates the container if it fits, and otherwise tries to reserve the node.
    /// A `reserved` container keeps its id and size.
    fn allocate_or_reserve(
        &mut self,
        placement: ContainerAllocation,
        reserved: Option<(ContainerId, Resource)>,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Assignment {
        let ContainerAllocation { app: id, key, node, size: need, locality } = placement;
        let app = &cluster.apps[&id];
        let free = cluster.nodes[&node].free();
        if !need.fits_in(free) {
            if !self.is_reservable(app, &placement, cluster) {
                return blocked(id, node, Limit::NoRoom { need, free }, kernel);
            }
            self.record_placement(&placement, cluster, kernel);
            let is_renewal = cluster.nodes[&node].reserved.is_some();
            kernel.log(|_| LogStatement::MakingReservation { app: id, node });
            cluster.reserve(&placement, kernel);
            if let Some(container) = cluster.nodes[&node].reserved {
                kernel.log(|_| LogStatement::Reserved { container, node: cluster.node_figures(node), is_renewal });
            }
            return Assignment::Reserved;
        }
        self.record_placement(&placement, cluster, kernel);
        let queue = app.queue;
        let fs_attempt = self.attempt_mut(id);
        if let Some(delay) = fs_attempt.delays.get_mut(&key) {
            delay.reset_allowed_locality_level(locality);
        }
        if app.am_resource.is_some() && fs_attempt.placed_am.is_none() {
            fs_attempt.placed_am = Some(need);
            let place = fs_attempt.place;
            self.queues[queue].order.with_am.extend(place);
            self.queues[queue].am_resource_usage += need;
        }
        let size = reserved.map_or(need, |(_, size)| size);
        self.marked.allocate_container(node, app.attempt.id, size);
        let fulfilled = reserved.and_then(|_| Some((cluster.unreserve(node)?, cluster.node_figures(node))));
        let reserved = reserved.map(|(id, _)| id);
        cluster.allocate(&ContainerAllocation { size, ..placement }, reserved, kernel);
        cluster.log_allocated(id, reserved, || self.path_of(queue), kernel);
        if let Some((container, node)) = fulfilled {
            kernel.log(|_| cluster.unreserved_statement(&container, node));
        }
        self.inc_used_resource(queue, id, size);
        self.just_placed += size;
        Assignment::Allocated
    }

    /// `isReservable` and `reservationExceedsThreshold`: only a starved application reserves, and only for a container
    /// of at least the reservation threshold. It may reserve only `reservable-nodes` of the nodes that suit the
    /// request.
    fn is_reservable(&self, app: &SchedulerApplication, placement: &ContainerAllocation, cluster: &Cluster) -> bool {
        let scale = self.queues[app.queue].scale(cluster);
        let rack = cluster.nodes[&placement.node].rack;
        let awaits_kills = self.marked.is_preempted_for_app(placement.node, app.attempt.id);
        if awaits_kills
            || !self.is_starved(app, cluster)
            || scale.less_than(placement.size, self.settings.reservation_threshold)
        {
            return false;
        }
        let allowed = |nodes: usize| (nodes as f32 * self.settings.reservable_nodes).ceil() as usize;
        let reserved = &app.attempt.reserved;
        match placement.locality {
            NodeType::Node => true,
            NodeType::Rack => {
                let on_rack = reserved.iter().filter(|container| cluster.nodes[&container.node].rack == rack).count();
                on_rack < allowed(cluster.nodes.values().filter(|node| node.rack == rack).count())
            }
            NodeType::OffSwitch => reserved.len() < allowed(cluster.nodes.len()),
        }
    }

    /// `isStarved`: the application is below its fair share, or has been found starved of its queue's minimum share.
    pub(super) fn is_starved(&self, app: &SchedulerApplication, cluster: &Cluster) -> bool {
        let fs_attempt = &self.attempts[&app.id];
        !fs_attempt.starvation.of_min_share.is_zero()
            || self.queues[app.queue].is_usage_below_share(app.attempt.used, fs_attempt.fair_share, cluster)
    }
}
