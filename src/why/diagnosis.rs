//! What stands between a job and its containers, as numbers.

use rustc_hash::FxHashMap;

use super::Reason;
use super::dry_run::{DryRun, TooLarge};
use super::shared_figures::SharedFigures;
use crate::model::{
    AppId, ContainerId, FinalApplicationStatus, Label, Limit, NodeId, Refusal, RefusalKind, Resource,
    RmAppAttemptState, RmAppState, RmContainerState, SchedulerRequestKey, Text,
};
use crate::scenario::ActionKind;
use crate::scheduler::{Cluster, Exclusivity, Finding, Inquiry, PendingAsk, SchedulerApplication};
use crate::sim::{ApplicationMaster, Job, Phase, World};

/// A master can have thousands of open keys; the scheduler serves them in order.
pub const MAX_REQUESTS: usize = 4;

#[derive(Clone, Debug)]
pub enum Obstacle {
    Found(Finding),
    /// No node that the request may use is as large as the request, even when empty.
    TooLarge {
        largest: Resource,
    },
    /// There is enough `free` in all, but not in one place.
    Scattered {
        free: Resource,
        best: NodeId,
    },
    /// So many nodes have room, and say no for one kind of reason. Without a limit the nodes are silent.
    Nodes {
        count: usize,
        example: NodeId,
        limit: Option<Limit>,
    },
    /// What is left is kept for an earlier request that does not fit in it.
    HeldBack {
        by: AppId,
        queue: Text,
        need: Resource,
        headroom: Resource,
        reason: Reason,
    },
    Behind {
        other: AppId,
        node: NodeId,
    },
    Due(NodeId),
    Starting(AmStage),
    /// The scheduler has no open request, but the master has yet to ask or to fetch.
    InTransit,
    /// The placement processor has the requests.
    Placing,
    Executors(u32),
    AmSilent,
    /// The master holds a container whose end it will never be told of.
    Unreported(ContainerId),
    /// The master waits for a scheduling request that the scheduler no longer has.
    RequestLost,
    /// A plan's leaf has been given a part of the plan, but none of the resources that this stands for.
    StaleEntitlement(Text),
    /// The request came while the largest container had no size, and was cut down to that.
    EmptyRequest,
    Recovering,
    Refused(Refusal),
}

/// How far a master has come that has not registered, and that no limit holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AmStage {
    /// The master's container has not been asked for yet.
    Unrequested,
    /// The master has its container.
    Launching,
    Launched,
    Unmanaged,
    /// The attempt has ended or is ending.
    Over,
}

/// An obstacle, and the request that meets it.
#[derive(Clone, Debug)]
pub struct BlockedRequest {
    pub obstacle: Obstacle,
    pub reason: Reason,
    pub need: Resource,
    pub count: i32,
    /// The label of the nodes that the request waits for, which may be nodes that it borrows.
    pub label: Label,
    pub is_am: bool,
}

pub fn reason_of(limit: &Limit) -> Reason {
    match limit {
        Limit::NoNodes => Reason::NoNodes,
        Limit::NodeFull { .. } | Limit::NodeTooSmall { .. } | Limit::NoRoom { .. } | Limit::StrictLocality => {
            Reason::NoNodeFits
        }
        Limit::NodeReserved { .. } | Limit::NothingToUnreserve { .. } | Limit::AlreadyReserved { .. } => {
            Reason::NodeReserved
        }
        Limit::Blacklisted => Reason::Blacklisted,
        Limit::Constraint(_) => Reason::Constraint,
        Limit::LocalityDelay { .. } | Limit::LocalityWait { .. } => Reason::LocalityDelay,
        Limit::Decommissioning => Reason::Decommissioning,
        Limit::NotFirstNode => Reason::NodeOrder,
        Limit::Stale(_) => Reason::OthersFirst,
        Limit::QueueMax { .. } | Limit::QueueHeadroom { .. } => Reason::QueueMax,
        Limit::User { .. } | Limit::UserForgotten { .. } => Reason::UserLimit,
        Limit::AmLimit { .. } => Reason::AmLimit,
        Limit::UserAmLimit { .. } => Reason::UserAmLimit,
        Limit::MaxRunningApps { .. } => Reason::MaxRunningApps,
        Limit::MaxAmShare { .. } => Reason::MaxAmShare,
        Limit::OtherLabel { .. }
        | Limit::NoNodeWithLabel { .. }
        | Limit::LabelClosed { .. }
        | Limit::AmCannotBorrow { .. }
        | Limit::BorrowingDelay { .. } => Reason::Label,
    }
}

impl Obstacle {
    fn limit(limit: Limit) -> Self {
        Self::Found(Finding::Limit(limit))
    }

    fn reason(&self, need: Resource, cluster: &Cluster) -> Reason {
        match *self {
            Self::Found(Finding::Limit(ref limit)) | Self::Nodes { limit: Some(ref limit), .. } => reason_of(limit),
            Self::Found(Finding::Maximum { .. }) => Reason::QueueMax,
            Self::Found(Finding::Full { used, reserved, size }) => {
                let is_there =
                    reserved != Resource::ZERO && cluster.scale.calculator.fits_in(need, size - used + reserved);
                if is_there { Reason::NodeReserved } else { Reason::ClusterFull }
            }
            Self::Found(Finding::NotRechecked { for_am_limit: true }) => Reason::AmLimit,
            Self::Found(Finding::NotRechecked { for_am_limit: false } | Finding::Miscounted { .. }) => {
                Reason::MaxRunningApps
            }
            Self::TooLarge { .. } | Self::Scattered { .. } => Reason::NoNodeFits,
            Self::Nodes { limit: None, .. } => Reason::NoNodes,
            Self::HeldBack { reason, .. } => reason,
            Self::Behind { .. } => Reason::OthersFirst,
            Self::Due(_) | Self::InTransit => Reason::NextHeartbeat,
            Self::Starting(_) => Reason::Starting,
            Self::Placing => Reason::Constraint,
            Self::Executors(_) => Reason::MaxExecutors,
            Self::AmSilent => Reason::MasterSilent,
            Self::RequestLost => Reason::LostRequest,
            Self::Unreported(_) => Reason::LostReport,
            Self::StaleEntitlement(_) => Reason::PlanQueue,
            Self::EmptyRequest => Reason::Decommissioning,
            Self::Recovering => Reason::Recovering,
            Self::Refused(Refusal { kind: RefusalKind::OverMaxAllocation | RefusalKind::ExecutorTooLarge, .. }) => {
                Reason::OverMaxAllocation
            }
            Self::Refused(Refusal { kind: RefusalKind::OverMemoryLimit { .. }, .. }) => Reason::OverMemoryLimit,
            Self::Refused(Refusal { kind: RefusalKind::Lifetime, .. }) => Reason::Lifetime,
            Self::Refused(_) => Reason::Rejected,
        }
    }
}

/// Whether what the nodes say is the root of the matter: none could ever do, or they are so full that Fair's limit on
/// masters, which is then a part of what is free, is too small as a consequence.
fn goes_first(refusals: &[Obstacle], limits: &[Obstacle]) -> bool {
    match (refusals, limits) {
        ([Obstacle::TooLarge { .. }, ..], _) => true,
        (
            [Obstacle::Found(Finding::Full { .. }), ..],
            [Obstacle::Found(Finding::Limit(Limit::MaxAmShare { need, base, .. })), ..],
        ) => base.zip(*need, |base, need| i64::from(base <= 0 && need > 0)) != Resource::ZERO,
        _ => false,
    }
}

/// The keys that want containers, each with its total.
pub fn requests(app: &SchedulerApplication) -> impl Iterator<Item = (SchedulerRequestKey, PendingAsk)> {
    app.attempt
        .scheduling_info
        .open()
        .filter_map(|(key, _)| Some((key, app.attempt.scheduling_info.total(key)?)))
        .take(MAX_REQUESTS)
}

/// Examines any number of jobs at one moment.
pub struct Diagnoser<'a> {
    world: &'a World,
    cluster: &'a Cluster,
    pub inquiry: Inquiry<'a>,
    pub figures: SharedFigures<'a>,
    dry_runs: FxHashMap<NodeId, DryRun>,
    /// Whether to make a dry run of a heartbeat for a request that no limit holds, to see who is ahead.
    pub makes_dry_runs: bool,
    /// How much has been done, in verdicts of one node.
    pub effort: usize,
}

impl<'a> Diagnoser<'a> {
    pub fn new(world: &'a World) -> Self {
        let (scheduler, kernel) = (&world.rm.scheduler, &world.rm.kernel);
        Self {
            world,
            cluster: &scheduler.cluster,
            inquiry: Inquiry::new(scheduler, kernel),
            figures: SharedFigures::new(world),
            dry_runs: FxHashMap::default(),
            makes_dry_runs: true,
            effort: 0,
        }
    }

    /// In the order in which they would be met.
    pub fn blocked_requests(&mut self, job: &Job) -> Vec<BlockedRequest> {
        let Some(job_status) = self.world.job_status(job) else { return Vec::new() };
        let am = self.world.am_of(job);
        let is_live = matches!(job_status.state, Some(RmAppState::Accepted | RmAppState::Running));
        // A job that its user has killed is KILLED, and one that its master has killed is FINISHED.
        let is_bad = |status| matches!(status, FinalApplicationStatus::Failed | FinalApplicationStatus::Killed);
        let gave_up = (is_bad(job_status.status) && job_status.state != Some(RmAppState::Killed))
            || am.is_some_and(|it| matches!(it.phase, Phase::Unregistering(status) if is_bad(status)));
        let refused = || self.figures.refusals_of(job).iter().rfind(|it| it.action == "submit").map(|it| it.refusal());
        let refusal = match job_status.state {
            None | Some(RmAppState::Failed) if job.attempt.is_none() => refused(),
            Some(RmAppState::Killed) => job.app.and_then(|id| self.world.rm.apps.get(&id)?.outlived_lifetime()),
            _ => job.failure.clone().filter(|_| gave_up),
        };
        if let Some(why) = refusal {
            let is_am = job.attempt.is_none() && why.kind != RefusalKind::ExecutorTooLarge;
            return vec![self.plain(Obstacle::Refused(why), is_am)];
        }
        let Some(app) = job.app.and_then(|id| self.cluster.apps.get(&id)).filter(|_| is_live) else {
            return Vec::new();
        };
        let blocked_requests = self.of_requests(app);
        if !blocked_requests.is_empty() {
            return blocked_requests;
        }
        let record = self.world.rm.apps.get(&app.id);
        let state = record.and_then(|it| it.attempts.last()).map(|attempt| attempt.state);
        let is_running = state == Some(RmAppAttemptState::Running);
        let mut dropped = record.into_iter().flat_map(|it| &it.finished_containers.dropped);
        if let Some(&container) = dropped.find(|&&id| am.is_some_and(|it| it.nm_client.holds(id))) {
            return vec![self.plain(Obstacle::Unreported(container), false)];
        }
        let obstacle = match am {
            Some(am) if am.waiting_tasks() > 0 && is_running => self.of_am(job, am),
            _ if job_status.state == Some(RmAppState::Running) => return Vec::new(),
            Some(am) if self.is_silent(am) => Obstacle::AmSilent,
            _ => return self.of_unregistered_am(app, state),
        };
        vec![self.plain(obstacle, !is_running)]
    }

    /// For an application without a request, whose latest attempt is in `state`. The limits on its master are met a
    /// few events before the master's container is asked for.
    fn of_unregistered_am(
        &mut self,
        app: &SchedulerApplication,
        state: Option<RmAppAttemptState>,
    ) -> Vec<BlockedRequest> {
        use RmAppAttemptState::*;
        let stage = match state {
            Some(FinalSaving | Finishing | Finished | Failed | Killed) => AmStage::Over,
            _ if app.am_resource.is_none() => AmStage::Unmanaged,
            Some(Launched | Running) => AmStage::Launched,
            Some(AllocatedSaving | Allocated) => AmStage::Launching,
            Some(Scheduled) if app.attempt.live.values().any(|it| it.id.attempt == app.attempt.id) => {
                AmStage::Launching
            }
            _ => AmStage::Unrequested,
        };
        let obstacles = if stage == AmStage::Unrequested { self.before_any_offer(app) } else { Vec::new() };
        if obstacles.is_empty() {
            return vec![self.plain(Obstacle::Starting(stage), true)];
        }
        let (need, label) = (app.am_resource.unwrap_or_default(), app.am_label);
        obstacles
            .into_iter()
            .map(|obstacle| BlockedRequest { need, count: 1, label, ..self.plain(obstacle, true) })
            .collect()
    }

    fn plain(&self, obstacle: Obstacle, is_am: bool) -> BlockedRequest {
        let reason = obstacle.reason(Resource::ZERO, self.cluster);
        BlockedRequest { obstacle, reason, need: Resource::ZERO, count: 0, label: Label::NONE, is_am }
    }

    fn is_silent(&self, am: &ApplicationMaster) -> bool {
        am.is_hung || am.container.is_some_and(|home| !self.world.nodes[home.node].is_reachable())
    }

    /// Why tasks wait of which the scheduler knows nothing.
    fn of_am(&self, job: &Job, am: &ApplicationMaster) -> Obstacle {
        match (am.executors(), job.plan.executors) {
            _ if self.is_silent(am) => Obstacle::AmSilent,
            (Some((count, _)), Some(plan)) if count >= plan.max as usize => Obstacle::Executors(plan.max),
            _ if !self.world.rm.apps[&am.attempt.app].processor_requests.is_empty() => Obstacle::Placing,
            _ if am.asks.awaits_scheduled() && self.is_up_to_date(am) => Obstacle::RequestLost,
            _ => Obstacle::InTransit,
        }
    }

    /// Whether the master is registered, and nothing is on its way to it.
    fn is_up_to_date(&self, am: &ApplicationMaster) -> bool {
        let has_fetched =
            |app: &SchedulerApplication| app.attempt.live.values().all(|it| it.state != RmContainerState::Allocated);
        am.phase == Phase::Running
            && am.responses.is_empty()
            && self.world.rm.is_idle()
            && self.cluster.apps.get(&am.attempt.app).is_some_and(has_fetched)
    }

    fn of_requests(&mut self, app: &SchedulerApplication) -> Vec<BlockedRequest> {
        let mut blocked_requests: Vec<BlockedRequest> = Vec::new();
        for (index, (key, ask)) in requests(app).enumerate() {
            let mut obstacles = if index == 0 { self.before_any_offer(app) } else { Vec::new() };
            let is_shut_out = |obstacle: &Obstacle| {
                matches!(obstacle.reason(ask.size, self.cluster), Reason::NoNodes | Reason::Label | Reason::PlanQueue)
            };
            let is_final = obstacles.iter().any(is_shut_out);
            let label = self.partition_for(app, &ask);
            if !is_final {
                let is_next = obstacles.is_empty() && blocked_requests.is_empty();
                obstacles.extend(self.of_request(app, key, &ask, label, is_next));
            }
            let earlier = blocked_requests.len();
            for obstacle in obstacles {
                let reason = obstacle.reason(ask.size, self.cluster);
                let repeats = |(at, blocked): (usize, &BlockedRequest)| {
                    let is_full = |it: &Obstacle| matches!(it, Obstacle::Found(Finding::Full { .. }));
                    (blocked.reason == reason && at < earlier) || (is_full(&blocked.obstacle) && is_full(&obstacle))
                };
                if !blocked_requests.iter().enumerate().any(repeats) {
                    let (need, count) = (ask.size, ask.count);
                    blocked_requests.push(BlockedRequest {
                        obstacle,
                        reason,
                        need,
                        count,
                        label,
                        is_am: app.attempt.is_waiting_for_am_container,
                    });
                }
            }
            if is_final {
                break;
            }
        }
        blocked_requests
    }

    fn before_any_offer(&mut self, app: &SchedulerApplication) -> Vec<Obstacle> {
        if !self.cluster.is_ready_for_allocating(self.world.rm.kernel.now) {
            return vec![Obstacle::Recovering];
        } else if self.cluster.nodes.is_empty() {
            return vec![Obstacle::limit(Limit::NoNodes)];
        } else if let Some(queue) = self.world.rm.scheduler.policy().capacity().and_then(|it| it.unsized_plan_leaf(app))
        {
            return vec![Obstacle::StaleEntitlement(queue)];
        }
        let labels = self.world.rm.scheduler.policy().check_labels(self.cluster, app).err().map(Obstacle::limit);
        labels.into_iter().chain(self.inquiry.admission(app).into_iter().map(Obstacle::Found)).collect()
    }

    /// The partition that a request depends on: its own, unless only a partition that it may borrow has nodes large enough.
    fn partition_for(&self, app: &SchedulerApplication, ask: &PendingAsk) -> Label {
        let cluster = self.cluster;
        let may_borrow = ask.label == Label::NONE
            && self.world.rm.scheduler.policy().supports_node_labels()
            && (!app.attempt.is_waiting_for_am_container || cluster.settings.labels.ams_borrow);
        let lenders =
            cluster.labels.iter().filter(|(_, it)| may_borrow && it.exclusivity == Some(Exclusivity::NonExclusive));
        let labels: Vec<_> = [ask.label].into_iter().chain(lenders.map(|(label, _)| label)).collect();
        if labels.len() == 1 {
            return ask.label;
        }
        let usable = || cluster.nodes.values().filter(|node| labels.contains(&node.label));
        let large_enough = usable().filter(|node| cluster.scale.calculator.fits_in(ask.size, node.size));
        let best =
            large_enough.min_by_key(|node| node.label).or_else(|| usable().max_by_key(|node| node.size.memory()));
        best.map_or(ask.label, |node| node.label)
    }

    /// `is_next` if nothing else has been found, so that a request without obstacles needs an answer too.
    fn of_request(
        &mut self,
        app: &SchedulerApplication,
        key: SchedulerRequestKey,
        ask: &PendingAsk,
        label: Label,
        is_next: bool,
    ) -> Vec<Obstacle> {
        if ask.size.is_zero()
            && self.world.plan.scenario.actions.iter().any(|it| matches!(it.kind, ActionKind::Decommission { .. }))
        {
            return vec![Obstacle::EmptyRequest];
        }
        let limits = if label == ask.label { self.inquiry.limits(app, ask) } else { Vec::new() };
        let mut obstacles: Vec<_> = limits.into_iter().map(Obstacle::Found).collect();
        match self.poll_nodes(app, key, ask, label) {
            Ok(mut node) => {
                // The limits belong to the request's own partition, and do not hold on a borrowed node.
                if !obstacles.is_empty()
                    && let Some(lender) = self.lender(app, key, ask)
                {
                    obstacles.clear();
                    node = lender;
                }
                if obstacles.is_empty() && is_next {
                    obstacles.push(self.dry_run(app, node));
                }
            }
            Err(refusals) if goes_first(&refusals, &obstacles) => obstacles = [refusals, obstacles].concat(),
            Err(refusals) => obstacles.extend(refusals),
        }
        obstacles
    }

    /// A node with another label that would take the request.
    fn lender(&self, app: &SchedulerApplication, key: SchedulerRequestKey, ask: &PendingAsk) -> Option<NodeId> {
        let lends =
            |label| self.cluster.labels[label].exclusivity == Some(Exclusivity::NonExclusive) && label != ask.label;
        if !self.world.rm.scheduler.policy().supports_node_labels()
            || !self.cluster.labels.iter().any(|(label, _)| lends(label))
        {
            return None;
        }
        let mut nodes =
            self.cluster.nodes.values().filter(|it| lends(it.label) && self.world.nodes[it.id].is_reachable());
        nodes.find(|node| self.inquiry.verdict(app, key, ask, node).is_ok()).map(|node| node.id)
    }

    /// A node that would take the request, or what the nodes have against it. Room is summed over the nodes with `label`.
    fn poll_nodes(
        &mut self,
        app: &SchedulerApplication,
        key: SchedulerRequestKey,
        ask: &PendingAsk,
        label: Label,
    ) -> Result<NodeId, Vec<Obstacle>> {
        let fits = |room| self.cluster.scale.calculator.fits_in(ask.size, room);
        let mut groups: Vec<(usize, NodeId, Option<Limit>)> = Vec::new();
        let (mut size, mut free, mut largest) = (Resource::ZERO, Resource::ZERO, Resource::ZERO);
        let (mut best, mut any_large_enough, mut any_room, mut lender) = (None, false, false, None);
        let knows_labels = self.world.rm.scheduler.policy().supports_node_labels();
        for node in self.cluster.nodes.values() {
            self.effort += 1;
            let limit = self.inquiry.verdict(app, key, ask, node).err();
            let is_foreign = knows_labels && node.label != ask.label;
            match limit {
                None if self.world.nodes.get(node.id).is_some_and(|it| !it.is_reachable()) => {}
                None if is_foreign => lender = Some(node.id),
                None => return Ok(node.id),
                Some(_) => {}
            }
            if !knows_labels || node.label == label {
                size += node.size;
                largest = largest.componentwise_max(node.size);
                free += node.free().componentwise_max(Resource::ZERO);
                any_large_enough |= fits(node.size);
                any_room |= fits(node.free());
                let memory = node.free().memory();
                best = best.filter(|&(most, _)| most >= memory).or(Some((memory, node.id)));
            }
            if fits(node.free()) {
                let kind = |limit: &Option<Limit>| limit.as_ref().map(std::mem::discriminant);
                match groups.iter_mut().find(|(.., other)| kind(other) == kind(&limit)) {
                    Some((count, ..)) => *count += 1,
                    None => groups.push((1, node.id, limit)),
                }
            }
        }
        if let Some(node) = lender {
            return Ok(node);
        }
        let lack = best.filter(|_| !any_room).map(|(_, best)| match () {
            () if !any_large_enough => Obstacle::TooLarge { largest },
            () if fits(free) => Obstacle::Scattered { free, best },
            () => Obstacle::Found(Finding::Full { used: size - free, reserved: Resource::ZERO, size }),
        });
        let is_label = |limit: &Option<Limit>| limit.as_ref().is_some_and(|it| reason_of(it) == Reason::Label);
        groups.sort_by_key(|(count, _, limit)| (is_label(limit), std::cmp::Reverse(*count)));
        let groups = groups.into_iter().map(|(count, example, limit)| Obstacle::Nodes { count, example, limit });
        Err(lack.into_iter().chain(groups).collect())
    }

    /// What becomes of a node that would take the request, and that no limit keeps from it.
    fn dry_run(&mut self, app: &SchedulerApplication, node: NodeId) -> Obstacle {
        let Some(cost) = self.makes_dry_runs.then(|| self.figures.dry_run_cost()).flatten() else {
            return Obstacle::Due(node);
        };
        let dry_run = self.dry_runs.entry(node).or_insert_with(|| {
            self.effort += 4 * cost + 32 * self.cluster.apps.len();
            DryRun::new(self.inquiry.dry_run_heartbeat(node))
        });
        if dry_run.serves(app.id) {
            return Obstacle::Due(node);
        }
        let path = self.world.rm.apps.get(&app.id).map_or("", |it| &*it.queue);
        match (dry_run.ahead_of(app.id), dry_run.too_large_besides(app.id), dry_run.limit_of(app.id, path)) {
            (Some(other), ..) => Obstacle::Behind { other, node },
            (_, Some(TooLarge { app: by, queue, need, headroom }), own)
                if own.as_ref().is_none_or(|it| reason_of(it) == Reason::QueueMax) =>
            {
                Obstacle::HeldBack { by, queue, need, headroom, reason: self.ceiling_of(by) }
            }
            (.., Some(limit)) => Obstacle::limit(limit),
            _ => Obstacle::Due(node),
        }
    }

    /// Whether it is a queue's maximum or the cluster's size that an application's request does not fit under.
    fn ceiling_of(&mut self, app: AppId) -> Reason {
        let app = &self.cluster.apps[&app];
        let mut findings = requests(app).flat_map(|(_, ask)| self.inquiry.limits(app, &ask));
        if findings.any(|it| matches!(it, Finding::Maximum { .. })) { Reason::QueueMax } else { Reason::ClusterFull }
    }
}
