//! Whether an application gets a container on a node now, reserves the node, or waits.

use super::FairScheduler;
use crate::kernel::{CounterVisitor, Kernel};
use crate::model::{AppId, ContainerId, Decision, Limit, NodeId, NodeType, Place, Resource, SchedulerRequestKey};
use crate::scheduler::cluster::ContainerAllocation;
use crate::scheduler::{Cluster, QueueId, SchedulerApplication, SchedulerNode};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Assignment {
    Nothing,
    Allocated,
    Reserved,
}

/// Delay scheduling: how far from its hosts a key will go by now, and the offers since that last widened.
#[derive(Clone, Copy, Debug)]
pub struct AllowedLocality {
    allowed: NodeType,
    missed: u32,
}

impl AllowedLocality {
    pub fn visit_counters(&mut self, visit: CounterVisitor) {
        // Shown too, or a count that has started again could pass for one that stood still.
        visit(&mut (reach(self.allowed) as u32), false);
        visit(&mut self.missed, self.allowed == NodeType::OffSwitch);
    }
}

fn reach(locality: NodeType) -> usize {
    match locality {
        NodeType::Node => 0,
        NodeType::Rack => 1,
        NodeType::OffSwitch => 2,
    }
}

fn blocked(app: AppId, node: NodeId, limit: Limit, kernel: &mut Kernel) -> Assignment {
    if matches!(limit, Limit::LocalityDelay { .. }) {
        kernel.last_delay = kernel.now;
    }
    kernel.decided(|| Decision::Blocked { node: Some(node), app: Some(app), limit });
    Assignment::Nothing
}

/// `FSAppAttempt.unreserve`: drops the node's reservation, if the node has one. Fair charges no queue for a
/// reservation.
pub fn unreserve_node(cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
    if let Some(container) = cluster.unreserve(node) {
        kernel.decided(|| Decision::Unreserved { container: container.id, node });
        kernel.mark_activity();
    }
}

impl FairScheduler {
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

    /// The first key that suits the node decides, even if its container does not fit.
    pub(super) fn assign_container_by_priority(
        &mut self,
        id: AppId,
        node: NodeId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Assignment {
        let (app, host) = (&cluster.apps[&id], &cluster.nodes[&node]);
        if let Err(limit) = self.check_am_share_limit(app, cluster) {
            // The next offer leaves it out, if that is going to last.
            let lasts =
                self.pending_am_resource(app).is_some_and(|need| self.queues[app.queue].exceeds_max_am_share(need));
            if lasts && !kernel.is_watched() {
                self.note_change(app.queue, id);
            }
            return blocked(id, node, limit, kernel);
        }
        let mut previous = None;
        while let Some(key) = app.attempt.scheduling_info.next_key(previous) {
            match self
                .has_container_for_node(app, key, host, cluster)
                .and_then(|()| self.choose_locality(app, key, host, cluster))
            {
                Ok(placement) => return self.allocate_or_reserve(placement, None, cluster, kernel),
                Err(limit) => blocked(id, node, limit, kernel),
            };
            previous = Some(key);
        }
        Assignment::Nothing
    }

    /// Fulfils the node's reservation if there is room, or drops it if it is no longer valid; returns whether it was.
    pub(super) fn assign_reserved_container(
        &mut self,
        node: NodeId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> bool {
        let Some(reserved) = cluster.reservation(node) else { return false };
        let (container, key, need) = (reserved.id, reserved.key, reserved.size);
        let (app, host) = (&cluster.apps[&container.app()], &cluster.nodes[&node]);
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
        match self.choose_locality(app, key, host, cluster) {
            Ok(placement) => self.allocate_or_reserve(placement, Some((container, need)), cluster, kernel),
            Err(limit) => blocked(app.id, node, limit, kernel),
        };
        true
    }

    pub(super) fn is_waiting_for_am_container(&self, app: &SchedulerApplication) -> bool {
        app.am_resource.is_some() && self.attempts[&app.id].am_resource.is_none()
    }

    /// The size of the master that the application asks for, until that has been placed.
    pub(super) fn pending_am_resource(&self, app: &SchedulerApplication) -> Option<Resource> {
        let demand = self.is_waiting_for_am_container(app).then_some(&app.attempt.scheduling_info)?;
        Some(demand.total(demand.next_key(None)?)?.size)
    }

    pub(super) fn check_am_share_limit(&self, app: &SchedulerApplication, cluster: &Cluster) -> Result<(), Limit> {
        self.pending_am_resource(app).map_or(Ok(()), |need| self.can_run_app_am(app.queue, need, cluster))
    }

    pub(super) fn can_run_app_am(&self, leaf: QueueId, need: Resource, cluster: &Cluster) -> Result<(), Limit> {
        // Quirk: what is available is brought up to date only after the heartbeat.
        let available = cluster.size() - self.allocated + self.just_placed;
        self.queues[leaf].can_run_app_am(need, available, cluster)
    }

    /// The checks that come before an offer counts as a missed opportunity.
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
        let mut next = Some(app.queue);
        while let Some(queue) = next.map(|id| &self.queues[id]) {
            queue.fits_in_max_share(&total.size, cluster)?;
            next = queue.parent;
        }
        Ok(())
    }

    /// Counts the offer, and picks the ask for this host, for its rack, or for anywhere.
    fn choose_locality(
        &mut self,
        app: &SchedulerApplication,
        key: SchedulerRequestKey,
        node: &SchedulerNode,
        cluster: &Cluster,
    ) -> Result<ContainerAllocation, Limit> {
        let (delay, threshold) = self.allowed_locality_level(app.id, key, cluster.nodes.len());
        if self.settings.locality_thresholds.is_some() {
            self.attempt_mut(app.id).delays.insert(key, delay);
        }
        Self::pick_ask(app, key, node, (delay, threshold))
    }

    pub(super) fn pick_ask(
        app: &SchedulerApplication,
        key: SchedulerRequestKey,
        node: &SchedulerNode,
        (AllowedLocality { allowed, missed }, threshold): (AllowedLocality, u32),
    ) -> Result<ContainerAllocation, Limit> {
        let Some(asks) = app.attempt.scheduling_info.asks(key) else { return Err(Limit::StrictLocality) };
        let relaxes = |place| asks.at(place).is_none_or(|ask| ask.relax);
        let delayed = |offered| Limit::LocalityDelay { offered, missed, threshold };
        let (ask, locality) = match (asks.open_at(node.id), asks.open_at(node.rack), asks.open_at(Place::ANY)) {
            (Some(host), Some(_), _) => (host, NodeType::Node),
            _ if !relaxes(node.rack.into()) => return Err(Limit::StrictLocality),
            (_, Some(rack), _) if allowed != NodeType::Node => (rack, NodeType::Rack),
            (_, Some(_), _) => return Err(delayed(NodeType::Rack)),
            (.., Some(total))
                if total.relax && (asks.unique_location_asks() == 1 || allowed == NodeType::OffSwitch) =>
            {
                (total, NodeType::OffSwitch)
            }
            _ if relaxes(Place::ANY) => return Err(delayed(NodeType::OffSwitch)),
            _ => return Err(Limit::StrictLocality),
        };
        Ok(ContainerAllocation { app: app.id, key, node: node.id, size: ask.size, locality })
    }

    /// Returns where the key stands after one more offer, and how many it lets pass there.
    pub(super) fn allowed_locality_level(
        &self,
        app: AppId,
        key: SchedulerRequestKey,
        nodes: usize,
    ) -> (AllowedLocality, u32) {
        let Some(thresholds) = self.settings.locality_thresholds else {
            return (AllowedLocality { allowed: NodeType::OffSwitch, missed: 0 }, 0);
        };
        let threshold = |allowed| thresholds.get(reach(allowed)).map(|&part| (nodes as f64 * f64::from(part)) as u32);
        let widen = |&AllowedLocality { allowed, missed }: &AllowedLocality| {
            let missed = missed.saturating_add(1);
            if threshold(allowed).is_none_or(|threshold| missed <= threshold) {
                return AllowedLocality { allowed, missed };
            }
            AllowedLocality {
                allowed: if allowed == NodeType::Node { NodeType::Rack } else { NodeType::OffSwitch },
                missed: 0,
            }
        };
        let first = AllowedLocality { allowed: NodeType::Node, missed: 1 };
        let delay = self.attempts[&app].delays.get(&key).map_or(first, widen);
        (delay, threshold(delay.allowed).unwrap_or(0))
    }

    /// Allocates the container if it fits, and otherwise tries to reserve. A `reserved` one keeps its id and size.
    fn allocate_or_reserve(
        &mut self,
        placement: ContainerAllocation,
        reserved: Option<(ContainerId, Resource)>,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Assignment {
        let ContainerAllocation { app: id, key, node, size: need, locality } = placement;
        let (app, free) = (&cluster.apps[&id], cluster.nodes[&node].free());
        if !need.fits_in(free) {
            if !self.is_reservable(app, &placement, cluster) {
                return blocked(id, node, Limit::NoRoom { need, free }, kernel);
            }
            cluster.reserve(&placement, kernel);
            return Assignment::Reserved;
        }
        let (queue, fs_attempt) = (app.queue, self.attempt_mut(id));
        // Quirk: a more local container narrows the key again, but the offers that it has missed still count.
        if let Some(delay) = fs_attempt.delays.get_mut(&key).filter(|delay| reach(locality) < reach(delay.allowed)) {
            delay.allowed = locality;
        }
        if app.am_resource.is_some() && fs_attempt.am_resource.is_none() {
            fs_attempt.am_resource = Some(need);
            let place = fs_attempt.place;
            self.queues[queue].order.with_am.extend(place);
            self.queues[queue].am_resource_usage += need;
        }
        let size = reserved.map_or(need, |(_, size)| size);
        self.marked.allocate_container(node, app.attempt.id, size);
        if reserved.is_some() {
            cluster.unreserve(node);
        }
        cluster.allocate(&ContainerAllocation { size, ..placement }, reserved.map(|(id, _)| id), kernel);
        self.inc_used_resource(queue, id, size);
        self.just_placed += size;
        Assignment::Allocated
    }

    /// Only an application below its share reserves, for a large container, and on a few of the nodes that suit it.
    fn is_reservable(&self, app: &SchedulerApplication, placement: &ContainerAllocation, cluster: &Cluster) -> bool {
        let (scale, rack) = (self.queues[app.queue].scale(cluster), cluster.nodes[&placement.node].rack);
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
                let held = reserved.iter().filter(|container| cluster.nodes[&container.node].rack == rack).count();
                held < allowed(cluster.nodes.values().filter(|node| node.rack == rack).count())
            }
            NodeType::OffSwitch => reserved.len() < allowed(cluster.nodes.len()),
        }
    }

    pub(super) fn is_starved(&self, app: &SchedulerApplication, cluster: &Cluster) -> bool {
        let fs_attempt = &self.attempts[&app.id];
        !fs_attempt.starvation.of_min_share.is_zero()
            || self.queues[app.queue].is_usage_below_share(app.attempt.used, fs_attempt.fair_share, cluster)
    }

    pub fn visit_counters(&mut self, visit: CounterVisitor) {
        for delay in self.attempts.values_mut().flat_map(|fs_attempt| fs_attempt.delays.values_mut()) {
            delay.visit_counters(visit);
        }
    }
}
