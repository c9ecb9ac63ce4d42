//! First come, first served, with one queue and no limits. Models `FifoScheduler`.
//!
//! Transcript: `tests/transcripts/fifo/order.txt`.

use std::collections::BTreeMap;

use super::app_scheduling_info::PendingChange;
use super::cluster::ContainerAllocation;
use super::{
    Cluster, ContainerInfo, QueueDetail, QueueId, QueueView, RmContainer, SchedulerApplication, YarnScheduler,
};
use crate::kernel::Kernel;
use crate::model::{
    AppAddedEvent, AppId, Candidate, LastRound, Limit, NodeId, NodeType, Order, OrderRule, Place, QueueState, Refusal,
    Resource, RmContainerState, Schedulable, SchedulerRequestKey, SchedulingStep, Standing,
};

const QUEUE: &str = "default";

#[derive(Clone, Debug, Default)]
pub struct FifoScheduler {
    /// The applications in order, each with its headroom as of the last heartbeat that had room to offer.
    apps: BTreeMap<AppId, Resource>,
    used: Resource,
}

impl FifoScheduler {
    /// `assignContainers`, for one application: key by key, it takes all the containers that fit on the node.
    fn assign_containers(cluster: &mut Cluster, used: &mut Resource, app: AppId, node: NodeId, kernel: &mut Kernel) {
        let attempt = &cluster.apps[&app].attempt;
        let mut next = attempt.scheduling_info.next_key(None);
        if next.is_some() && attempt.is_place_blacklisted(&cluster.nodes[&node]) {
            kernel.blocked(Some(node), Some(app), Limit::Blacklisted);
            return;
        }
        while let Some(key) = next {
            let before = *used;
            for locality in [NodeType::Node, NodeType::Rack, NodeType::OffSwitch] {
                while let Some(size) = Self::next_size(cluster, app, key, node, locality) {
                    let placement = ContainerAllocation { app, key, node, size, locality };
                    cluster.record_locality_and_room(&placement, true, kernel);
                    cluster.allocate(&placement, None, kernel);
                    cluster.log_allocated(app, None, || "default".into(), kernel);
                    *used += size;
                }
            }
            let demand = &cluster.apps[&app].attempt.scheduling_info;
            // Later keys may not overtake a key that got nothing.
            if let Some(total) = demand.total(key).filter(|_| *used == before) {
                let limit = Limit::NoRoom { need: total.size, free: cluster.nodes[&node].free() };
                kernel.blocked(Some(node), Some(app), limit);
                return;
            }
            next = demand.next_key(Some(key));
        }
    }

    /// `assignContainersOnNode`: the size of one more container at this locality, if such a container is wanted and
    /// fits. FIFO never waits for a better node, and ignores `relax`.
    fn next_size(
        cluster: &Cluster,
        app: AppId,
        key: SchedulerRequestKey,
        node: NodeId,
        locality: NodeType,
    ) -> Option<Resource> {
        let asks = cluster.apps[&app].attempt.scheduling_info.asks(key)?;
        let node = &cluster.nodes[&node];
        let total = asks.open_at(Place::ANY)?;
        let ask = match locality {
            NodeType::Node => asks.open_at(node.rack).and(asks.open_at(node.id))?,
            NodeType::Rack => asks.open_at(node.rack)?,
            NodeType::OffSwitch => total,
        };
        (ask.size.memory() > 0 && cluster.scale.calculator.fits_in(ask.size, node.free())).then_some(ask.size)
    }

    /// What a node would say to one more container of a key.
    pub(super) fn verdict(
        cluster: &Cluster,
        app: &SchedulerApplication,
        key: SchedulerRequestKey,
        node: NodeId,
    ) -> Result<(), Limit> {
        let host = &cluster.nodes[&node];
        if app.attempt.is_place_blacklisted(host) {
            return Err(Limit::Blacklisted);
        }
        let need = app.attempt.scheduling_info.total(key).map_or(Resource::ZERO, |total| total.size);
        let size = Self::next_size(cluster, app.id, key, node, NodeType::OffSwitch);
        size.map(drop).ok_or(Limit::NoRoom { need, free: host.free() })
    }

    /// Tells a watcher of the offer, if any application wants a container.
    fn record_order(&self, node: NodeId, cluster: &Cluster, kernel: &mut Kernel) {
        let apps = self.apps.keys().map(|app| &cluster.apps[app]);
        let mut wanting = apps.filter(|app| app.attempt.scheduling_info.next_key(None).is_some()).peekable();
        if kernel.is_watched() && wanting.peek().is_some() {
            kernel.scheduled(node, || SchedulingStep::Offered { free: cluster.nodes[&node].free(), is_lent: false });
            let candidates = wanting.map(|app| Candidate {
                who: Schedulable::App(app.id),
                used: app.attempt.used,
                standing: Standing::Nothing,
            });
            kernel.sorted(node, || Order::new(&QUEUE.into(), OrderRule::Submission, candidates));
        }
    }

    fn has_room(cluster: &Cluster, node: NodeId) -> bool {
        cluster.nodes[&node].free().memory() >= cluster.min_allocation().memory()
    }

    /// For `sim::idle`: whether nobody wants a container, and every headroom is as an offer would leave it.
    pub(super) fn has_no_use_for_any_node(&self, cluster: &Cluster) -> bool {
        let free = self.free(cluster);
        let wants_nothing = |app| cluster.apps[app].attempt.scheduling_info.next_key(None).is_none();
        self.apps.iter().all(|(app, &headroom)| headroom == free && wants_nothing(app))
    }

    pub(super) fn has_no_use_for(&self, node: NodeId, cluster: &Cluster) -> bool {
        !Self::has_room(cluster, node) || self.has_no_use_for_any_node(cluster)
    }

    fn free(&self, cluster: &Cluster) -> Resource {
        (cluster.size() - self.used).componentwise_max(Resource::ZERO)
    }

    /// A node has gone with a container that had ended for the scheduler, but not yet for the node.
    ///
    /// Quirk: `FifoScheduler.completedContainerInternal` takes such a container off the queue's use a second time.
    pub(super) fn ended_container_lost(&mut self, slot: &ContainerInfo) {
        if self.apps.contains_key(&slot.id.app()) {
            self.used -= slot.size;
        }
    }

    pub(super) fn view(&self, cluster: &Cluster) -> QueueView {
        QueueView {
            path: QUEUE.into(),
            is_leaf: true,
            state: QueueState::Running,
            guaranteed: cluster.size(),
            max: cluster.size(),
            used: self.used,
            pending: cluster.apps.values().map(|app| app.attempt.scheduling_info.pending).sum(),
            reserved: Resource::ZERO,
            detail: QueueDetail::Fifo,
        }
    }
}

impl YarnScheduler for FifoScheduler {
    fn add_application(&mut self, _: &Cluster, added: &AppAddedEvent, _: &mut Kernel) -> Result<QueueId, Refusal> {
        self.apps.insert(added.app, Resource::ZERO);
        Ok(QueueId(0))
    }

    fn done_application(&mut self, app: &SchedulerApplication) {
        self.apps.remove(&app.id);
    }

    fn add_application_attempt(&mut self, _: &Cluster, app: AppId, inherit: bool, _: &mut Kernel) {
        if !inherit {
            self.apps.insert(app, Resource::ZERO);
        }
    }

    // With one queue and no limits, these three leave nothing to keep up to date.
    fn done_application_attempt(&mut self, _: &Cluster, _: AppId, _: &mut Kernel) {}

    fn update_pending_resources(&mut self, _: &SchedulerApplication, _: PendingChange, _: &Kernel) {}

    fn cluster_changed(&mut self, _: &Cluster, _: &mut Kernel) {}

    fn node_update(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        if !Self::has_room(cluster, node) {
            let limit = Limit::NodeFull { free: cluster.nodes[&node].free() };
            kernel.blocked(Some(node), None, limit);
            return;
        }
        self.record_order(node, cluster, kernel);
        for &app in self.apps.keys() {
            Self::assign_containers(cluster, &mut self.used, app, node, kernel);
            if !Self::has_room(cluster, node) {
                kernel.stopped(node, LastRound::NodeFull { free: cluster.nodes[&node].free() });
                break;
            }
        }
        // `updateAppHeadRoom`: every application is told of all that is free.
        let free = self.free(cluster);
        for headroom in self.apps.values_mut() {
            *headroom = free;
        }
    }

    fn recover_container(&mut self, cluster: &Cluster, container: &RmContainer, _: &Kernel) {
        if container.state != RmContainerState::Completed {
            self.used += container.size;
            self.apps.insert(container.id.app(), self.free(cluster));
        }
    }

    fn completed_container_internal(&mut self, _: &Cluster, container: &RmContainer, _: &Kernel) {
        self.used -= container.size;
    }

    fn headroom(&mut self, _: &Cluster, app: AppId) -> Resource {
        self.apps.get(&app).copied().unwrap_or_default()
    }
}
