//! Questions to the scheduler that change nothing. A heartbeat stops at the first limit that binds; these put a
//! request to the same functions, and collect every refusal.

use super::capacity::Copies;
use super::fifo::Fifo;
use super::policy::AnyPolicy;
use super::{App, Node, Scheduler, Want};
use crate::kernel::Kernel;
use crate::model::{Decision, Limit, NodeId, Note, RequestKey, Resource, Text, UserId};

/// What holds a request back, whichever node is on offer.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    Limit(Limit),
    /// The queue's own maximum leaves no room.
    Maximum {
        queue: Text,
        used: Resource,
        max: Resource,
    },
    /// The partition as a whole has none. `used` includes what is `reserved`.
    Full {
        used: Resource,
        reserved: Resource,
        size: Resource,
    },
    /// A limit held the application back when the scheduler last looked, and no longer would.
    Overlooked {
        for_masters: bool,
    },
    /// More applications are `counted` against the limit of the queue, or of the user if one is named, than are running.
    Miscounted {
        queue: Text,
        user: Option<UserId>,
        counted: usize,
        running: usize,
    },
}

/// Questions about one moment.
pub struct Inquiry<'a> {
    scheduler: &'a Scheduler,
    kernel: &'a Kernel,
    copies: Copies,
}

impl<'a> Inquiry<'a> {
    pub fn new(scheduler: &'a Scheduler, kernel: &'a Kernel) -> Self {
        Self { scheduler, kernel, copies: Copies::default() }
    }

    /// What keeps the application from being offered nodes at all.
    pub fn admission(&mut self, app: &App) -> Vec<Finding> {
        match &self.scheduler.policy {
            AnyPolicy::Fifo(_) => Vec::new(),
            AnyPolicy::Fair(fair) => fair.admission_findings(app, self.kernel),
            AnyPolicy::Capacity(capacity) => {
                capacity.admission_findings(app, &mut self.copies, &self.scheduler.cluster, self.kernel)
            }
        }
    }

    /// The limits of its queues and its user on one more container, in the order in which a heartbeat meets them.
    pub fn limits(&mut self, app: &App, want: &Want) -> Vec<Finding> {
        let cluster = &self.scheduler.cluster;
        match &self.scheduler.policy {
            AnyPolicy::Fifo(_) => Vec::new(),
            AnyPolicy::Fair(fair) => fair.limit_findings(app, want.size, cluster),
            AnyPolicy::Capacity(capacity) => capacity.limit_findings(app, want, &mut self.copies, cluster),
        }
    }

    /// Whether the node would take one more container of an open key, those limits aside.
    pub fn verdict(&self, app: &App, key: RequestKey, want: &Want, node: &Node) -> Result<(), Limit> {
        let cluster = &self.scheduler.cluster;
        let verdict = match &self.scheduler.policy {
            AnyPolicy::Fifo(_) => Fifo::verdict(cluster, app, key, node.id),
            AnyPolicy::Fair(fair) => fair.verdict(app, key, node, cluster),
            AnyPolicy::Capacity(capacity) => capacity.verdict(app, key, want, node, cluster),
        };
        let is_foreign = matches!(verdict, Err(Limit::OtherLabel { .. } | Limit::NodeTooSmall { .. }));
        match cluster.reservation(node.id).filter(|_| !is_foreign) {
            Some(held)
                if (held.id.app(), held.key) != (app.id, key) || matches!(verdict, Err(Limit::NoRoom { .. })) =>
            {
                Err(Limit::NodeReserved { container: held.id, need: held.size, free: node.free() })
            }
            _ => verdict,
        }
    }

    /// What a copy of the scheduler decides when the node heartbeats. It costs as much as all the books.
    pub fn rehearse(&self, node: NodeId) -> Vec<Decision> {
        let (mut scheduler, mut kernel) = (self.scheduler.clone(), Kernel::default());
        (kernel.now, kernel.names) = (self.kernel.now, self.kernel.names.clone());
        let (policy, cluster) = scheduler.parts();
        policy.update_shares(cluster, &mut kernel);
        kernel.watch(true);
        policy.offer(cluster, node, &mut kernel);
        let decision = |note| if let Note::Decision(decision) = note { Some(decision) } else { None };
        kernel.take_notes().into_iter().filter_map(decision).collect()
    }
}
