//! What each scheduler does with a node's heartbeat: the walk down the queues, the checks, and the commit.

use super::{Names, SchedulerKind, Stack, Walk, Work};
use crate::model::{AppId, Check, Limit, NodeId, SchedulingStep, queue_path};
use crate::trace::Fact;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    /// The search has not begun. An application that gets an offer now has a claim on the node.
    Arrival,
    Search,
}

const SEARCH: Names = &["CapacityScheduler.allocateOrReserveNewContainers"];
const RESERVED: Names = &["CapacityScheduler.allocateFromReservedContainer"];
const CHILD_QUEUES: &str = "AbstractParentQueue.assignContainersToChildQueues";
const QUEUE_MAX: Names = &["AbstractCSQueue.canAssignToThisQueue"];
const PRE_CHECK: &str = "RegularContainerAllocator.preCheckRequest";
const HEADROOM: Names = &[PRE_CHECK, "RegularContainerAllocator.checkHeadroom"];
const ON_NODE: &str = "RegularContainerAllocator.assignContainersOnNode";
const TRY_NODE: &str = "RegularContainerAllocator.tryAllocateOnNode";
const LOCALITY: Names = &[TRY_NODE, ON_NODE, "RegularContainerAllocator.canAssign"];
const ASSIGN: Names = &[TRY_NODE, ON_NODE, "RegularContainerAllocator.assignContainer"];
const APPLY: Names = &["FiCaSchedulerApp.apply"];

const AM_SHARE: Names = &["FSAppAttempt.isOverAMShareLimit", "FSLeafQueue.canRunAppAM"];
const HAS_CONTAINER: Names = &["FSAppAttempt.hasContainerForNode"];
const FAIR_APP: Names = &["FSAppAttempt.assignContainer"];

const FIFO_ASSIGN: Names = &["FifoScheduler.assignContainer"];
const FIFO_NODE: Names = &["FifoScheduler.assignContainers", "FifoScheduler.assignContainersOnNode"];

impl Walk<'_> {
    /// Where the search for containers begins.
    pub(super) fn scheduling(&self) -> Stack {
        self.within(match self.scheduler.kind {
            SchedulerKind::Capacity if self.rm.scheduler.policy().is_multi_node() => {
                &["CapacityScheduler.allocateContainersToNode", "CapacityScheduler.allocateContainersOnMultiNodes"]
            }
            SchedulerKind::Capacity => {
                &["CapacityScheduler.allocateContainersToNode", "CapacityScheduler.allocateContainerOnSingleNode"]
            }
            SchedulerKind::Fair => &["FairScheduler.attemptScheduling"],
            SchedulerKind::Fifo => &[],
        })
    }

    /// A pass begins anew at each node. With multi-node placement, one search covers many nodes.
    pub(super) fn turn_to(&mut self, node: Option<NodeId>) {
        let is_new = node.is_some() && std::mem::replace(&mut self.node, node) != node;
        if is_new && self.is_searching() && !self.rm.scheduler.policy().is_multi_node() {
            self.work = Work::Heartbeat(Phase::Arrival);
        }
    }

    fn is_searching(&self) -> bool {
        self.work == Work::Heartbeat(Phase::Search)
    }

    /// The frames of each ancestor of a queue, from the root down.
    fn above(&self, queue: &str) -> Stack {
        let (top, parent): (_, Names) = match self.scheduler.kind {
            SchedulerKind::Capacity => {
                (self.scheduling().then(SEARCH), &["AbstractParentQueue.assignContainers", CHILD_QUEUES])
            }
            _ => (self.scheduling(), &["FSParentQueue.assignContainer"]),
        };
        (0..queue_path::depth(queue)).fold(top, |stack, _| stack.then(parent))
    }

    fn in_queue(&self, queue: &str) -> Stack {
        let method = match (self.scheduler.kind, self.rm.scheduler.policy().is_leaf(queue)) {
            (SchedulerKind::Capacity, true) => "AbstractLeafQueue.assignContainers",
            (SchedulerKind::Capacity, false) => "AbstractParentQueue.assignContainers",
            (_, true) => "FSLeafQueue.assignContainer",
            (_, false) => "FSParentQueue.assignContainer",
        };
        self.above(queue).then(&[method])
    }

    /// The leaf that offers the node to an application. Fair has several ways to an application before its search, and
    /// the steps do not tell them apart.
    fn in_leaf_of(&self, app: AppId) -> Stack {
        let scheduler = &self.rm.scheduler;
        match (scheduler.cluster.apps.get(&app).filter(|_| self.is_searching()), self.scheduler.kind) {
            (Some(app), _) => self.in_queue(&scheduler.policy().path_of(app.queue)),
            (None, SchedulerKind::Capacity) => self
                .scheduling()
                .then(RESERVED)
                .then(&["AbstractLeafQueue.assignContainers", "AbstractLeafQueue.allocateFromReservedContainer"]),
            (None, _) => self.scheduling(),
        }
    }

    fn in_allocator(&self, app: AppId) -> Stack {
        self.in_leaf_of(app).then(&[
            "FiCaSchedulerApp.assignContainers",
            "RegularContainerAllocator.assignContainers",
            "RegularContainerAllocator.allocate",
        ])
    }

    pub(super) fn committing(&self) -> Stack {
        let caller = match self.work {
            Work::Commit => self.within(&[]),
            _ => self
                .scheduling()
                .then(if self.is_searching() { SEARCH } else { RESERVED })
                .then(&["CapacityScheduler.submitResourceCommitRequest"]),
        };
        caller.then(&["CapacityScheduler.tryCommit"])
    }

    pub(super) fn offer_to_queue(&mut self, queue: &str) -> Stack {
        self.work = Work::Heartbeat(Phase::Search);
        self.in_queue(queue)
    }

    pub(super) fn search_step(&mut self, app: Option<AppId>, step: &SchedulingStep) -> Stack {
        use SchedulerKind::*;
        if let SchedulingStep::Offered { .. } | SchedulingStep::OfferedPartition { .. } = step {
            self.work = Work::Heartbeat(Phase::Search);
        }
        match (self.scheduler.kind, step) {
            (_, SchedulingStep::OfferedToHolder) => {
                self.work = Work::Heartbeat(Phase::Arrival);
                self.scheduling().then(RESERVED)
            }
            (Fifo, SchedulingStep::Checked(_)) => self.within(FIFO_NODE).then(FIFO_ASSIGN),
            (Fifo, _) => self.within(&FIFO_NODE[..1]),
            (Capacity, SchedulingStep::Offered { .. }) | (_, SchedulingStep::OfferedPartition { .. }) => {
                self.scheduling().then(SEARCH)
            }
            (Capacity, SchedulingStep::Stopped(_)) => self.scheduling().without_innermost(),
            (Fair, SchedulingStep::Offered { .. } | SchedulingStep::Stopped(_)) => self.scheduling(),
            (kind, SchedulingStep::Sorted(order)) => {
                self.in_queue(&order.queue).then(match (kind, self.rm.scheduler.policy().is_leaf(&order.queue)) {
                    (Capacity, false) => &[CHILD_QUEUES, "AbstractParentQueue.sortAndGetChildrenAllocationIterator"],
                    (Fair, true) => &["FSLeafQueue.fetchAppsWithDemand"],
                    _ => &[],
                })
            }
            (_, SchedulingStep::Checked(Check::QueueMax { queue, .. })) => self.in_queue(queue).then(QUEUE_MAX),
            (kind, SchedulingStep::Checked(check)) => match (kind, app) {
                (_, None) => self.scheduling(),
                (Capacity, Some(app)) => self.capacity_check(app, check),
                (_, Some(app)) => self.fair_check(app, check),
            },
        }
    }

    fn capacity_check(&self, app: AppId, check: &Check) -> Stack {
        self.in_allocator(app).then(match check {
            Check::UserLimit { .. } => return self.in_leaf_of(app).then(&["AbstractLeafQueue.canAssignToUser"]),
            // The headroom is checked before the first node, but told of with the node that takes the request.
            Check::Headroom { .. } if self.rm.scheduler.policy().is_multi_node() => &[],
            Check::Headroom { .. } => HEADROOM,
            Check::Locality { .. } => LOCALITY,
            _ => ASSIGN,
        })
    }

    fn fair_check(&self, app: AppId, check: &Check) -> Stack {
        self.in_leaf_of(app).then(FAIR_APP).then(match check {
            Check::AmLimit { .. } => AM_SHARE,
            Check::MaxResources { .. } if self.is_searching() => HAS_CONTAINER,
            _ => &[],
        })
    }

    pub(super) fn offer_refused(&self, app: Option<AppId>, limit: &Limit) -> Stack {
        match (self.scheduler.kind, app, limit) {
            (SchedulerKind::Capacity, None, _) if self.work == Work::Commit => self.committing(),
            (SchedulerKind::Capacity, None, Limit::QueueMax { queue, .. }) => self.in_queue(queue).then(QUEUE_MAX),
            (SchedulerKind::Fair, None, Limit::QueueMax { queue, .. }) => {
                self.in_queue(queue).then(&["FSQueue.assignContainerPreCheck"])
            }
            (_, None, _) => self.scheduling(),
            (SchedulerKind::Capacity, Some(app), _) => self.capacity_refusal(app, limit),
            (SchedulerKind::Fair, Some(app), _) => self.fair_refusal(app, limit),
            (SchedulerKind::Fifo, _, Limit::Blacklisted) => self.within(&FIFO_NODE[..1]),
            (SchedulerKind::Fifo, ..) => self.within(FIFO_NODE),
        }
    }

    fn capacity_refusal(&self, app: AppId, limit: &Limit) -> Stack {
        if let Limit::Stale(_) = limit {
            return self.committing();
        }
        let is_committed_at_once = !self.rm.settings.scheduler.is_asynchronous();
        if self.work == Work::Commit || is_committed_at_once && matches!(self.last_fact(), Some(Fact::Proposed { .. }))
        {
            return self.committing().then(&["FiCaSchedulerApp.accept"]);
        }
        self.in_allocator(app).then(match limit {
            // The leaf remembers a user's refusal, and then does not call `canAssignToUser`.
            Limit::User { .. } | Limit::UserForgotten { .. } => return self.in_leaf_of(app),
            // Before the search, both the allocator and the commit check a constraint.
            Limit::Constraint(_) if !self.is_searching() => return self.scheduling().then(RESERVED),
            Limit::QueueHeadroom { .. } => HEADROOM,
            Limit::AlreadyReserved { .. } | Limit::AmCannotBorrow { .. } | Limit::BorrowingDelay { .. } => &[PRE_CHECK],
            Limit::Blacklisted => &[TRY_NODE, "RegularContainerAllocator.checkIfNodeBlackListed"],
            Limit::StrictLocality => &[TRY_NODE, ON_NODE],
            Limit::LocalityDelay { .. } => LOCALITY,
            Limit::NodeTooSmall { .. }
            | Limit::NoRoom { .. }
            | Limit::NothingToUnreserve { .. }
            | Limit::NodeReserved { .. } => ASSIGN,
            _ => &[],
        })
    }

    fn fair_refusal(&self, app: AppId, limit: &Limit) -> Stack {
        self.in_leaf_of(app).then(FAIR_APP).then(match limit {
            Limit::Blacklisted => return self.in_leaf_of(app),
            Limit::NodeReserved { .. } => return self.scheduling().then(&["FSAppAttempt.assignReservedContainer"]),
            Limit::MaxAmShare { .. } => AM_SHARE,
            Limit::NodeTooSmall { .. } | Limit::QueueMax { .. } => HAS_CONTAINER,
            _ => &[],
        })
    }

    pub(super) fn proposal(&self, app: AppId) -> Stack {
        self.in_allocator(app).then(ASSIGN)
    }

    pub(super) fn allocation(&self, app: AppId) -> Stack {
        match self.scheduler.kind {
            SchedulerKind::Capacity => self.committing().then(APPLY),
            SchedulerKind::Fair => self.in_leaf_of(app).then(FAIR_APP).then(&["FSAppAttempt.allocate"]),
            SchedulerKind::Fifo => self.within(FIFO_NODE).then(FIFO_ASSIGN).then(&["FifoAppAttempt.allocate"]),
        }
    }

    pub(super) fn reservation(&self, app: AppId) -> Stack {
        match self.scheduler.kind {
            SchedulerKind::Capacity => self.committing().then(APPLY).then(&["FiCaSchedulerApp.reserve"]),
            _ => self.in_leaf_of(app).then(FAIR_APP).then(&["FSAppAttempt.reserve"]),
        }
    }

    /// A reservation also ends with its attempt, with its node, and with the container that it was to enlarge.
    pub(super) fn unreservation(&self) -> Stack {
        let is_first = matches!(self.last_fact(), Some(Fact::SchedulerEvent { .. }));
        // After a container's end, that end or the scheduling may be the caller, so neither is named.
        let follows_end = matches!(self.last_fact(), Some(Fact::Transition { arc, .. }) if arc.on == "FINISHED");
        let caller = match (self.scheduler.kind, self.work) {
            (SchedulerKind::Capacity, Work::Heartbeat(phase)) if is_first || phase == Phase::Search => {
                self.committing().then(APPLY).then(&["AbstractLeafQueue.apply"])
            }
            (SchedulerKind::Capacity, Work::Commit) => self.committing().then(APPLY).then(&["AbstractLeafQueue.apply"]),
            (SchedulerKind::Fair, Work::Heartbeat(_)) if !follows_end => self.scheduling(),
            _ => self.within(&[]),
        };
        caller.then(self.scheduler.unreserve)
    }
}
