//! The scheduler's part in the placement processor's work. Models `ResourceScheduler.attemptAllocationOnNode`.
//!
//! Transcript: `tests/transcripts/placement/processor.txt`.

use std::sync::Arc;

use super::cluster::ContainerAllocation;
use super::{Policy, RmContainer, Scheduler};

use crate::kernel::Kernel;
use crate::model::{AppId, AttemptId, Limit, NodeType, Resource, ResourceCalculator, SchedulingAsk, TaggedRequest};
use crate::placement::NodeAndRack;

/// What became of a container for which the placement processor had chosen a node.
#[derive(Debug)]
pub enum AllocationOutcome {
    Done,
    /// Without a limit, the reason is that the scheduler takes no such containers, or that the attempt is over.
    Refused(Option<Box<Limit>>),
    NodeGone,
}

impl Policy {
    /// `placementConstraintEnabled`: only Capacity takes scheduling requests.
    pub fn placement_constraint_enabled(&self) -> bool {
        matches!(self, Self::Capacity(_))
    }
}

impl Scheduler {
    /// `normalizeSchedulingRequests`.
    pub fn normalize_scheduling_request(
        &self,
        app: AppId,
        wanted: &SchedulingAsk,
        max: Resource,
        kernel: &mut Kernel,
    ) -> SchedulingAsk {
        let size = self.normalize_resource(app, wanted.request.size, max, kernel);
        SchedulingAsk { request: Arc::new(TaggedRequest { size, ..TaggedRequest::clone(&wanted.request) }), ..*wanted }
    }

    /// `getResourceCalculator`. Quirk: `FairScheduler.getResourceCalculator` gives the calculator that looks only at
    /// memory, whatever the queues' policies are.
    pub fn published_calculator(&self) -> ResourceCalculator {
        match self.policy {
            Policy::Fair(_) => ResourceCalculator::Memory,
            Policy::Capacity(_) | Policy::Fifo(_) => self.cluster.scale.calculator,
        }
    }

    /// `attemptAllocationOnNode`: allocates one container on a node at once, without waiting for the node's heartbeat
    /// or for the application's turn.
    pub fn attempt_allocation_on_node(
        &mut self,
        id: AttemptId,
        request: &TaggedRequest,
        site: NodeAndRack,
        kernel: &mut Kernel,
    ) -> AllocationOutcome {
        let cluster = &mut self.cluster;
        let node = site.node;
        let Policy::Capacity(capacity) = &mut self.policy else { return AllocationOutcome::Refused(None) };
        let Some(attempt) =
            cluster.apps.get_mut(&id.app).map(|app| &mut app.attempt).filter(|attempt| !attempt.stopped)
        else {
            return AllocationOutcome::Refused(None);
        };
        // Quirk: `createResourceCommitRequest` uses up the id even if the container is then refused.
        let container = attempt.next_container_id();
        let Some(host) = cluster.nodes.get(&node) else {
            // Quirk: on a node that has gone, `attemptAllocationOnNode` returns a refusal only if the constraint fails
            // there. Only such a request is tried again.
            let violation = cluster.tags.can_satisfy_constraints(id.app, request, site).err();
            return violation.map_or(AllocationOutcome::NodeGone, |violation| {
                AllocationOutcome::Refused(Some(Limit::Constraint(violation).into()))
            });
        };
        let size = request.size;
        let free = host.free();
        let placement =
            ContainerAllocation { app: id.app, key: request.key, node, size, locality: NodeType::OffSwitch };
        let verdict = match cluster.reservation(node) {
            Some(reserved) => Err(Limit::NodeReserved { container: reserved.id, need: reserved.size, free }),
            None => cluster.tags.verdict(id.app, request, site, free, cluster.scale.calculator),
        };
        if let Err(limit) = verdict.and_then(|()| capacity.attempt_allocation_on_node(cluster, &placement, kernel)) {
            return AllocationOutcome::Refused(Some(limit.into()));
        }
        let mut container = RmContainer::new(container, &placement, kernel.now);
        container.tags = Some(request.tags.clone());
        cluster.add_rm_container(container, placement.locality, kernel);
        capacity.count_allocation(id.app, None, cluster, kernel);
        AllocationOutcome::Done
    }
}
