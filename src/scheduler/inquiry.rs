//! Questions to the scheduler that change nothing. This module models nothing in Hadoop.
//!
//! A heartbeat stops at the first limit that binds. An inquiry puts a request to the same functions, and collects every
//! refusal.

use std::cmp::Reverse;

use super::capacity::{CapacityScheduler, LeafCopies};
use super::fifo::FifoScheduler;
use super::{PendingAsk, Policy, Scheduler, SchedulerApplication, SchedulerNode};
use crate::kernel::Kernel;
use crate::model::{
    AmWait, AppId, Beneficiary, Decision, Limit, Millis, NodeId, Note, PreemptionStep, Resource, SchedulerRequestKey,
    Text, UserId,
};

/// What stops a request, whichever node is on offer.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    Limit(Limit),
    /// The queue's own maximum leaves no room.
    Maximum {
        queue: Text,
        used: Resource,
        max: Resource,
    },
    /// The partition as a whole has no room. `used` includes what is `reserved`.
    Full {
        used: Resource,
        reserved: Resource,
        size: Resource,
    },
    /// A limit stopped the application when the scheduler last looked, and no longer would.
    NotRechecked {
        for_am_limit: bool,
    },
    /// More applications are `counted` against a limit than are `running`. The limit is the user's if a user is named,
    /// and otherwise the queue's.
    Miscounted {
        queue: Text,
        user: Option<UserId>,
        counted: usize,
        running: usize,
    },
}

/// What preemption does if nothing else changes.
#[derive(Debug, Default)]
pub struct PreemptionRound {
    /// The beneficiaries for whom containers have been chosen already.
    pub served: Vec<Beneficiary>,
    /// The beneficiaries for whom more containers are chosen, once every timeout has passed.
    pub due: Vec<Beneficiary>,
    /// The applications that Fair then counts as starved, in order of their ids.
    pub starved: Vec<AppId>,
}

/// Questions about one moment.
pub struct Inquiry<'a> {
    scheduler: &'a Scheduler,
    kernel: &'a Kernel,
    copies: LeafCopies,
}

impl<'a> Inquiry<'a> {
    pub fn new(scheduler: &'a Scheduler, kernel: &'a Kernel) -> Self {
        Self { scheduler, kernel, copies: LeafCopies::default() }
    }

    /// What keeps the application from being offered nodes at all.
    pub fn admission(&mut self, app: &SchedulerApplication) -> Vec<Finding> {
        match &self.scheduler.policy {
            Policy::Fifo(_) => Vec::new(),
            Policy::Fair(fair) => fair.admission_findings(app, self.kernel),
            Policy::Capacity(capacity) => {
                capacity.admission_findings(app, &mut self.copies, &self.scheduler.cluster, self.kernel)
            }
        }
    }

    /// The limits that the application's queues and its user put on one more container, in the order in which a
    /// heartbeat meets them.
    pub fn limits(&mut self, app: &SchedulerApplication, ask: &PendingAsk) -> Vec<Finding> {
        let cluster = &self.scheduler.cluster;
        match &self.scheduler.policy {
            Policy::Fifo(_) => Vec::new(),
            Policy::Fair(fair) => fair.limit_findings(app, ask.size, cluster),
            Policy::Capacity(capacity) => capacity.limit_findings(app, ask, &mut self.copies, cluster),
        }
    }

    /// Whether the node would take one more container of a key, leaving aside the limits of queues and users.
    pub fn verdict(
        &self,
        app: &SchedulerApplication,
        key: SchedulerRequestKey,
        ask: &PendingAsk,
        node: &SchedulerNode,
    ) -> Result<(), Limit> {
        let cluster = &self.scheduler.cluster;
        let verdict = match &self.scheduler.policy {
            Policy::Fifo(_) => FifoScheduler::verdict(cluster, app, key, node.id),
            Policy::Fair(fair) => fair.verdict(app, key, node, cluster, self.kernel.now),
            Policy::Capacity(capacity) => capacity.verdict(app, key, ask, node, cluster),
        };
        if node.is_decommissioning && !matches!(verdict, Err(Limit::OtherLabel { .. })) {
            return Err(Limit::Decommissioning);
        }
        let is_foreign = matches!(verdict, Err(Limit::OtherLabel { .. } | Limit::NodeTooSmall { .. }));
        match cluster.reservation(node.id).filter(|_| !is_foreign) {
            Some(reserved)
                if (reserved.id.app(), reserved.key) != (app.id, key)
                    || matches!(verdict, Err(Limit::NoRoom { .. })) =>
            {
                Err(Limit::NodeReserved { container: reserved.id, need: reserved.size, free: node.free() })
            }
            _ => verdict,
        }
    }

    /// What Hadoop's diagnostics say of an application that has asked for its master's container. They tell of the
    /// node that was heard last, of those that give cause to say anything.
    pub fn am_wait(
        &mut self,
        app: &SchedulerApplication,
        last_heard: impl Fn(NodeId) -> Option<Millis>,
    ) -> Option<AmWait> {
        let (cluster, kernel) = (&self.scheduler.cluster, self.kernel);
        let admission = self.admission(app);
        let latest_first = || {
            let has_offered = |node: &&SchedulerNode| last_heard(node.id) > Some(app.attempt.started);
            let mut nodes: Vec<_> = cluster.nodes.values().filter(has_offered).collect();
            nodes.sort_by_cached_key(|node| Reverse(last_heard(node.id)));
            nodes.into_iter()
        };
        match (&self.scheduler.policy, admission.first()) {
            (Policy::Fair(_), Some(Finding::Limit(Limit::MaxRunningApps { user: Some(user), .. }))) => {
                Some(AmWait::UserMaxRunningApps(kernel.names.user(*user).clone()))
            }
            (Policy::Fair(fair), Some(Finding::Limit(_))) => Some(AmWait::QueueMaxRunningApps(fair.path_of(app.queue))),
            (Policy::Fair(fair), None) => latest_first().find_map(|node| fair.diagnostics(app, node, cluster)),
            (Policy::Fifo(_) | Policy::Fair(_), _) => None,
            (Policy::Capacity(capacity), Some(_)) => capacity.pending_diagnostics(app, &admission, cluster),
            (Policy::Capacity(capacity), None) => {
                let key = app.attempt.scheduling_info.next_key(None)?;
                let ask = app.attempt.scheduling_info.total(key)?;
                let user_limit = self.limits(app, &ask).into_iter().find_map(|finding| match finding {
                    Finding::Limit(limit) => Some(limit),
                    _ => None,
                });
                let skipped = latest_first().filter(|node| capacity.reaches(app, node, cluster)).find_map(|node| {
                    let limit = user_limit.clone().or_else(|| capacity.verdict(app, key, &ask, node, cluster).err())?;
                    CapacityScheduler::skipped_offer(&limit, node, kernel)
                });
                Some(AmWait::Activated(skipped, capacity.queue_capacities(app, cluster)))
            }
        }
    }

    /// Whether the application's queue lacks the timeouts without which Fair preempts nothing for it.
    pub fn lacks_preemption_timeout(&self, app: &SchedulerApplication) -> bool {
        matches!(&self.scheduler.policy, Policy::Fair(fair) if fair.lacks_preemption_timeout(app))
    }

    /// What a copy of the scheduler decides when the node heartbeats. This costs as much as copying the scheduler's
    /// whole state.
    pub fn dry_run_heartbeat(&self, node: NodeId) -> Vec<Decision> {
        let (mut scheduler, mut kernel) = self.watched_copy();
        if let Policy::Capacity(capacity) = &mut scheduler.policy {
            // A heartbeat makes the same search as a pass does, and commits at once.
            capacity.committer = None;
        }
        scheduler.policy.scheduler().node_update(&mut scheduler.cluster, node, &mut kernel);
        let decision = |note| if let Note::Decision(decision) = note { Some(decision) } else { None };
        kernel.take_notes().into_iter().filter_map(decision).collect()
    }

    /// What a round of preemption does on a copy of the scheduler, if nothing has changed after `delay`.
    pub fn dry_run_preemption(&self, delay: Millis) -> PreemptionRound {
        let (mut scheduler, mut kernel) = self.watched_copy();
        let served =
            scheduler.policy.victims(&scheduler.cluster).into_iter().map(|victim| victim.beneficiary).collect();
        let mut round = PreemptionRound { served, ..PreemptionRound::default() };
        kernel.now = kernel.now.saturating_add(delay);
        scheduler.update(&mut kernel);
        // A round that Hadoop gives up chooses nothing.
        _ = scheduler.edit_schedule(&mut kernel);
        for note in kernel.take_notes() {
            match note {
                Note::Preemption(PreemptionStep::Chosen(victim)) => round.due.push(victim.beneficiary),
                Note::Preemption(PreemptionStep::Starved { app, .. }) => round.starved.push(app),
                _ => {}
            }
        }
        round.served.dedup();
        round.due.dedup();
        round.starved.sort_unstable();
        round
    }

    /// A copy of the scheduler with its shares up to date, and a kernel that records what it does next.
    fn watched_copy(&self) -> (Scheduler, Kernel) {
        let mut scheduler = self.scheduler.clone();
        let mut kernel = Kernel::default();
        kernel.now = self.kernel.now;
        kernel.names = self.kernel.names.clone();
        scheduler.update(&mut kernel);
        kernel.watch(true);
        (scheduler, kernel)
    }
}
