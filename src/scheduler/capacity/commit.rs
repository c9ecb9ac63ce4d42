//! Filling a node: proposals are checked once more against the hard limits, then entered in the books.

use super::Capacity;
use super::descent::Outcome;
use super::partition::Access;
use super::preemption::Naming;
use super::request::{Offer, Verdict};
use super::tree::ROOT;
use crate::kernel::Kernel;
use crate::model::{AppId, ContainerId, Decision, Label, Limit, NodeId, NodeType, Resource};
use crate::scheduler::cluster::ContainerAllocation;
use crate::scheduler::{Cluster, Exclusivity, Policy, RmContainer};

/// A refused proposal is simply made again. Hadoop would do so for ever if no cap on assignments is set.
const MAX_REFUSALS: u32 = 1000;

#[derive(Clone, Copy, Debug)]
pub struct Proposal {
    pub placement: ContainerAllocation,
    pub intent: Intent,
    /// Whether its user has just been found within the limit, without any trading.
    pub is_user_cleared: bool,
}

impl Proposal {
    pub fn new(placement: ContainerAllocation, intent: Intent) -> Self {
        Self { placement, intent, is_user_cleared: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intent {
    /// Allocate, giving up the application's reservation on another node if one is named.
    Allocate {
        instead_of: Option<NodeId>,
    },
    Reserve,
}

impl Capacity {
    /// Places containers one by one, starting from the root each time, until the heartbeat's allowance is used up.
    pub(super) fn fill(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        let (mut off_switch, mut refusals) = (0, 0);
        let label = cluster.label_of(node);
        for round in 0..self.settings.assignments_per_heartbeat {
            let free = cluster.nodes[&node].free();
            if !cluster.scale.calculator.has_room(cluster.min_allocation(), free) {
                if round == 0 && self.tree[ROOT].wants(Access::own(label), cluster) {
                    kernel.decided(|| Decision::Blocked {
                        node: Some(node),
                        app: None,
                        limit: Limit::NodeFull { free },
                    });
                }
                return;
            }
            let Some((proposal, access)) = self.propose(node, label, cluster, kernel) else { return };
            match self.check_proposal(&proposal, access, cluster) {
                Ok(()) => self.commit(&proposal, cluster, kernel),
                Err(limit) => {
                    refusals += 1;
                    self.weigh_sated(cluster.apps[&proposal.placement.app].queue, access, cluster);
                    // The proposal has restarted its delay, so a count of missed offers no longer only grows.
                    kernel.mark_activity();
                    kernel.decided(|| Decision::Blocked { node: Some(node), app: Some(proposal.placement.app), limit });
                }
            }
            off_switch += u32::from(proposal.placement.locality == NodeType::OffSwitch);
            let allowance_used = off_switch >= self.settings.off_switch_per_heartbeat || refusals >= MAX_REFUSALS;
            if allowance_used || proposal.intent == Intent::Reserve {
                return;
            }
        }
    }

    /// Requests for the node's label come first. If it is not exclusive, those without one may have what is left.
    fn propose(
        &mut self,
        node: NodeId,
        label: Label,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Option<(Proposal, Access)> {
        let lends = cluster.labels[label].exclusivity == Some(Exclusivity::NonExclusive);
        for turn in 0..1 + u8::from(lends) {
            let access = Access { label, borrows: turn == 1 };
            let limit = cluster.labels[access.asked()].size;
            if let Outcome::Proposed(proposal) = self.descend(ROOT, &limit, (node, access), cluster, kernel) {
                return Some((proposal, access));
            }
        }
        None
    }

    /// A reserved node is offered to the holder of the reservation and to nobody else.
    pub(super) fn serve_reservation(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        let Some(&RmContainer { id, key, size, .. }) = cluster.reservation(node) else { return };
        let app = &cluster.apps[&id.app()];
        let queue = app.queue;
        self.tree[queue].set_offered_limit(&cluster.labels[Label::NONE].size, cluster);
        if app.attempt.scheduling_info.total(key).is_none() {
            return self.unreserve_node(cluster, node, kernel);
        }
        let access = Access::own(cluster.label_of(node));
        let offer = Offer { app: app.id, node, access, queue: &self.tree[queue], settings: &self.settings };
        let Verdict::Propose(Proposal { placement, intent, .. }) = offer.try_key(key, None, cluster, kernel) else {
            return;
        };
        let free = cluster.nodes[&node].free();
        if intent == Intent::Reserve {
            let limit = Limit::NodeReserved { container: id, need: placement.size, free };
            kernel.decided(|| Decision::Blocked { node: Some(node), app: Some(id.app()), limit });
            cluster.reserve(&placement, kernel);
        } else if let Err(limit) = cluster.precheck_node(&cluster.apps[&id.app()], key, &cluster.nodes[&node]) {
            // Quirk: the reservation stays, and blocks the node until the constraint holds again.
            kernel.decided(|| Decision::Blocked { node: Some(node), app: Some(id.app()), limit });
        } else if cluster.scale.calculator.fits_in(placement.size, free) {
            // The queues have been paying for it since it was reserved.
            self.unreserve(cluster, node);
            self.allocate(&ContainerAllocation { size, ..placement }, Some(id), cluster, kernel);
            if self.tree.has_namesakes {
                self.note_queue_name(id, Naming::Short, cluster);
            }
            if access.label != Label::NONE {
                self.monitor.reservation_fulfilled(id, cluster);
            }
        }
    }

    #[inline]
    pub(super) fn check_proposal(
        &mut self,
        proposal: &Proposal,
        access: Access,
        cluster: &Cluster,
    ) -> Result<(), Limit> {
        let ContainerAllocation { app, node, size: need, .. } = proposal.placement;
        let (app, scale, free) = (&cluster.apps[&app], &cluster.scale, cluster.nodes[&node].free());
        let traded = match proposal.intent {
            Intent::Allocate { .. } if !scale.calculator.fits_in(need, free) => {
                return Err(Limit::NoRoom { need, free });
            }
            Intent::Allocate { instead_of: Some(other) } => cluster.reservation(other).map(|reserved| reserved.size),
            _ => None,
        };
        let traded = traded.unwrap_or(Resource::ZERO);
        let label = access.label;
        if !proposal.is_user_cleared {
            self.consider(app.queue, app, access, cluster);
            self.tree[app.queue].check_user(app.user, access, Some((label, traded)), cluster)?;
        }
        let net_need = need - traded;
        self.tree.upwards(app.queue).try_for_each(|queue| {
            let part = &queue.parts[label];
            let max = if access.borrows { &cluster.labels[label].size } else { &part.max };
            match scale.calculator.fits_beside(&net_need, &part.used, max) {
                true => Ok(()),
                false => {
                    Err(Limit::QueueHeadroom { queue: queue.settings.path.clone(), need, headroom: *max - part.used })
                }
            }
        })
    }

    fn commit(&mut self, proposal: &Proposal, cluster: &mut Cluster, kernel: &mut Kernel) {
        let Proposal { placement, intent, .. } = proposal;
        match *intent {
            Intent::Allocate { instead_of } => {
                self.allocate(placement, None, cluster, kernel);
                if let Some(other) = instead_of {
                    self.unreserve_node(cluster, other, kernel);
                }
            }
            Intent::Reserve => {
                cluster.reserve(placement, kernel);
                self.count_reserved(placement.app, placement.node, placement.size, cluster);
            }
        }
        let app = &cluster.apps[&placement.app];
        self.charge(app, placement.node, placement.size, cluster, kernel);
        if self.tree.has_namesakes {
            self.note_queue_name(app.attempt.latest_container_id(), Naming::Short, cluster);
        }
    }

    fn allocate(
        &mut self,
        placement: &ContainerAllocation,
        id: Option<ContainerId>,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) {
        let change = cluster.allocate(placement, id, kernel);
        self.pending_changed(&cluster.apps[&placement.app], change, kernel);
    }

    pub(super) fn unreserve(&mut self, cluster: &mut Cluster, node: NodeId) -> Option<RmContainer> {
        let container = cluster.unreserve(node)?;
        self.count_reserved(container.id.app(), node, -container.size, cluster);
        Some(container)
    }

    fn count_reserved(&mut self, app: AppId, node: NodeId, size: Resource, cluster: &Cluster) {
        let label = cluster.label_of(node);
        self.tree.update_upwards(cluster.apps[&app].queue, |queue| {
            queue.parts[label].reserved += size;
            if label == Label::NONE {
                queue.tradable += size;
            }
        });
    }
}
