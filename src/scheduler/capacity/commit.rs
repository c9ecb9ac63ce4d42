//! Filling a node: proposals are checked once more against the hard limits, then entered in the books.

use super::Capacity;
use super::descent::Outcome;
use super::request::{Offer, Verdict};
use super::tree::ROOT;
use crate::kernel::Kernel;
use crate::model::{ContainerId, Decision, Limit, Locality, NodeId, Resource};
use crate::scheduler::cluster::Placement;
use crate::scheduler::{Cluster, Container, Policy};

/// A refused proposal is simply made again. Hadoop would do so for ever if no cap on assignments is set.
const MAX_REFUSALS: u32 = 1000;

#[derive(Clone, Copy, Debug)]
pub struct Proposal {
    pub placement: Placement,
    pub intent: Intent,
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
        for round in 0..self.settings.assignments_per_heartbeat {
            let free = cluster.nodes[&node].free();
            if cluster.scale.calculator.how_many(cluster.min_allocation(), free) <= 0 {
                if round == 0 && cluster.scale.above_zero(self.tree[ROOT].pending) {
                    kernel.decided(|| Decision::Blocked {
                        node: Some(node),
                        app: None,
                        limit: Limit::NodeFull { free },
                    });
                }
                return;
            }
            let Outcome::Proposed(proposal) = self.descend(ROOT, cluster.size(), node, cluster, kernel) else { return };
            match self.check_proposal(&proposal, cluster) {
                Ok(()) => self.commit(&proposal, cluster, kernel),
                Err(limit) => {
                    refusals += 1;
                    kernel.decided(|| Decision::Blocked { node: Some(node), app: Some(proposal.placement.app), limit });
                }
            }
            off_switch += u32::from(proposal.placement.locality == Locality::OffSwitch);
            let allowance_used = off_switch >= self.settings.off_switch_per_heartbeat || refusals >= MAX_REFUSALS;
            if allowance_used || proposal.intent == Intent::Reserve {
                return;
            }
        }
    }

    /// A reserved node is offered to the holder of the reservation and to nobody else.
    pub(super) fn serve_reservation(&mut self, cluster: &mut Cluster, node: NodeId, kernel: &mut Kernel) {
        let Some(&Container { id, key, size, .. }) = cluster.reservation(node) else { return };
        let app = &cluster.apps[&id.app()];
        let queue = app.queue;
        self.tree[queue].set_offered_limit(cluster.size(), cluster);
        if app.attempt.demand.total(key).is_none() {
            return self.drop_reservation(cluster, node, kernel);
        }
        let offer = Offer { app: app.id, node, queue: &self.tree[queue], settings: &self.settings };
        let Verdict::Propose(Proposal { placement, intent }) = offer.try_key(key, None, cluster, kernel) else {
            return;
        };
        let free = cluster.nodes[&node].free();
        if intent == Intent::Reserve {
            let limit = Limit::NodeReserved { container: id, need: placement.size, free };
            kernel.decided(|| Decision::Blocked { node: Some(node), app: Some(id.app()), limit });
            cluster.reserve(&placement, kernel);
        } else if let Err(limit) = cluster.check_constraints(id.app(), key, node) {
            // Quirk: the reservation stays, and blocks the node until the constraint holds again.
            kernel.decided(|| Decision::Blocked { node: Some(node), app: Some(id.app()), limit });
        } else if cluster.scale.calculator.fits(placement.size, free) {
            // The queues have been paying for it since it was reserved.
            self.unreserve(cluster, node);
            self.allocate(&Placement { size, ..placement }, Some(id), cluster, kernel);
        }
    }

    pub(super) fn check_proposal(&mut self, proposal: &Proposal, cluster: &Cluster) -> Result<(), Limit> {
        let Placement { app, node, size: need, .. } = proposal.placement;
        let (app, scale, free) = (&cluster.apps[&app], &cluster.scale, cluster.nodes[&node].free());
        let traded = match proposal.intent {
            Intent::Allocate { .. } if !scale.calculator.fits(need, free) => return Err(Limit::NoRoom { need, free }),
            Intent::Allocate { instead_of: Some(other) } => cluster.reservation(other).map(|reserved| reserved.size),
            _ => None,
        };
        let traded = traded.unwrap_or(Resource::ZERO);
        let user_limit = self.consider(app, cluster);
        self.tree[app.queue].check_user(app.user, &user_limit, traded, scale)?;
        match self.tree.upwards(app.queue).find(|queue| !scale.calculator.fits(queue.used + need - traded, queue.max)) {
            Some(full) => {
                Err(Limit::QueueHeadroom { queue: full.settings.path.clone(), need, headroom: full.max - full.used })
            }
            None => Ok(()),
        }
    }

    fn commit(&mut self, proposal: &Proposal, cluster: &mut Cluster, kernel: &mut Kernel) {
        let Proposal { placement, intent } = proposal;
        match *intent {
            Intent::Allocate { instead_of } => {
                self.allocate(placement, None, cluster, kernel);
                if let Some(other) = instead_of {
                    self.drop_reservation(cluster, other, kernel);
                }
            }
            Intent::Reserve => {
                cluster.reserve(placement, kernel);
                self.tree.update_upwards(cluster.apps[&placement.app].queue, |queue| queue.reserved += placement.size);
            }
        }
        self.charge(&cluster.apps[&placement.app], placement.size, cluster, kernel);
    }

    fn allocate(&mut self, placement: &Placement, id: Option<ContainerId>, cluster: &mut Cluster, kernel: &mut Kernel) {
        let change = cluster.allocate(placement, id, kernel);
        self.demand_changed(&cluster.apps[&placement.app], change, kernel);
    }

    pub(super) fn unreserve(&mut self, cluster: &mut Cluster, node: NodeId) -> Option<Container> {
        let container = cluster.unreserve(node)?;
        self.tree.update_upwards(cluster.apps[&container.id.app()].queue, |queue| queue.reserved -= container.size);
        Some(container)
    }
}
