//! What Hadoop's containers remember in ways that lead preemption astray. Everything here is a quirk. Models
//! `RMContainer.getQueueName` and `AbstractLeafQueue.getIgnoreExclusivityRMContainers`.
//!
//! A _borrower_ is a container that asked for no label, and was placed on a labelled node.

use std::collections::BTreeMap;

use crate::kernel::Kernel;
use crate::model::{AppId, ContainerId, Label, Millis, NodeId};
use crate::scheduler::capacity::CapacityScheduler;
use crate::scheduler::{Cluster, QueueId, RmContainer, SchedulerNode};

#[derive(Clone, Debug, Default)]
pub struct ContainerRecords {
    /// The label that a container's node had when the container was placed, if the node has been labelled since.
    pub(super) origins: BTreeMap<ContainerId, Label>,
    /// Containers on labelled nodes that began as reservations, each with whether this round has selected it as a
    /// borrower.
    once_reserved: BTreeMap<ContainerId, bool>,
    /// Containers whose queue a round cannot find by the name that they carry.
    pub(super) misnamed: BTreeMap<ContainerId, QueueNameKind>,
    /// Quirk: `getCopiedListOfRunningContainers` lists a killed container until its node reports its end, so it can be
    /// selected again.
    killed: BTreeMap<ContainerId, KilledContainer>,
}

#[derive(Clone, Copy, Debug)]
struct KilledContainer {
    node: NodeId,
    queue: QueueId,
    created: Millis,
}

/// Quirk: `FiCaSchedulerApp.allocate` gives a container its queue's path only if the short name was enough to find the
/// queue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum QueueNameKind {
    Short,
    /// The placement processor's containers are given no name at all.
    Missing,
}

impl ContainerRecords {
    pub fn node_relabelled(&mut self, node: &SchedulerNode, earlier: Label, cluster: &Cluster) {
        self.origins.retain(|&id, _| cluster.container(id).is_some());
        for slot in node.containers.iter() {
            self.origins.entry(slot.id).or_insert(earlier);
        }
    }

    pub fn reservation_fulfilled(&mut self, id: ContainerId, cluster: &Cluster) {
        // Tidying at each doubling keeps the cost of an entry constant.
        if self.once_reserved.len().is_power_of_two() {
            self.once_reserved.retain(|&id, _| cluster.container(id).is_some());
        }
        self.once_reserved.insert(id, false);
    }

    /// After a move, the new leaf lists the application's borrowers as they are now, and every container gets the
    /// leaf's path.
    pub fn app_moved(&mut self, app: AppId) {
        self.once_reserved.retain(|id, _| id.app() != app);
        self.origins.retain(|id, _| id.app() != app);
        self.misnamed.retain(|id, _| id.app() != app || self.killed.contains_key(id));
    }

    pub fn container_killed(&mut self, container: &RmContainer, queue: QueueId) {
        self.killed.insert(container.id, KilledContainer { node: container.node, queue, created: container.created });
    }

    pub(super) fn queue_and_age(&self, id: ContainerId, cluster: &Cluster) -> Option<(QueueId, Millis)> {
        let live = || Some((cluster.apps.get(&id.app())?.queue, cluster.container(id).map_or(0, |it| it.created)));
        self.killed.get(&id).map(|killed| (killed.queue, killed.created)).or_else(live)
    }

    pub(super) fn selected_as_borrower(&mut self, id: ContainerId) {
        self.once_reserved.entry(id).and_modify(|is_selected| *is_selected = true);
    }

    pub(super) fn begin_round(&mut self, cluster: &Cluster) {
        self.forget_departed(cluster);
        for is_selected in self.once_reserved.values_mut() {
            *is_selected = false;
        }
    }

    /// Keeps notes only on the containers that are still on a node.
    fn forget_departed(&mut self, cluster: &Cluster) {
        self.killed.retain(|&id, killed| {
            cluster
                .nodes
                .get(&killed.node)
                .is_some_and(|node| node.containers.contains(id) || node.reserved == Some(id))
        });
        if !self.misnamed.is_empty() {
            let misnamed = std::mem::take(&mut self.misnamed);
            for id in cluster.nodes.values().flat_map(|node| node.containers.ids().chain(node.reserved)) {
                self.misnamed.extend(misnamed.get(&id).map(|&name_kind| (id, name_kind)));
            }
        }
    }
}

impl CapacityScheduler {
    /// Preemption finds a container's queue by the name that the container carries. This remembers each container for
    /// which that lookup would fail.
    pub fn note_queue_name(&mut self, id: ContainerId, name_kind: QueueNameKind, cluster: &Cluster) {
        if self.settings.preemption.is_some() && self.is_queue_unresolvable(id, name_kind, cluster) {
            self.preemption.records.misnamed.insert(id, name_kind);
        }
    }

    pub(super) fn is_queue_unresolvable(&self, id: ContainerId, name_kind: QueueNameKind, cluster: &Cluster) -> bool {
        let is_ambiguous = |(queue, _): (QueueId, _)| self.queues.is_ambiguous(self.queues[queue].settings.name());
        name_kind == QueueNameKind::Missing
            || self.preemption.records.queue_and_age(id, cluster).is_some_and(is_ambiguous)
    }

    /// Quirk: for a borrower that began as a reservation, `getIgnoreExclusivityRMContainers` gives the reservation, so
    /// the kill only unreserves the node. If the same ask has reserved the node again, that takes the borrower off the
    /// list. Returns whether `id` is such a borrower.
    pub fn kill_former_reservation(&mut self, id: ContainerId, cluster: &mut Cluster, kernel: &mut Kernel) -> bool {
        let Some(borrower) =
            cluster.container(id).filter(|_| self.preemption.records.once_reserved.get(&id) == Some(&true))
        else {
            return false;
        };
        let node = borrower.node;
        if cluster.reservation(node).is_some_and(|next| (next.id.app(), next.key) == (id.app(), borrower.key)) {
            self.unreserve_node(cluster, node, kernel);
            self.preemption.records.origins.insert(id, Label::NONE);
        }
        true
    }
}
