//! Why a node or a queue gets no more, and what each node says to a job's requests.

use super::diagnosis::{Diagnoser, Obstacle, reason_of, requests};
use super::settings::{CALCULATOR, Keys};
use super::{Absence, Observation, Reason, Remark, Topic};
use crate::model::{Label, Limit, NodeId, Resource, ResourceCalculator};
use crate::scenario::is_within;
use crate::scheduler::SchedulerNode;
use crate::sim::{Job, World};
use crate::trace::ReachedLimit;

/// How many waiting applications are examined for a node or a queue, oldest first.
const EXAMINED: usize = 8;

/// What the nodes say to one open request.
#[derive(Clone, Debug, PartialEq)]
pub struct RequestVerdicts {
    pub is_am: bool,
    pub count: i32,
    pub size: Resource,
    pub label: Label,
    /// The nodes with room come first.
    pub nodes: Vec<(NodeId, NodeVerdict)>,
    pub nodes_left_out: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum NodeVerdict {
    Refuses(ReachedLimit),
    Silent,
    /// The node would take a container, as far as that is up to the node.
    Takes {
        free: Resource,
    },
}

impl NodeVerdict {
    pub fn reason(&self) -> Option<Reason> {
        match self {
            Self::Refuses(reached) => Some(reason_of(&reached.limit)),
            Self::Silent => Some(Reason::NoNodes),
            Self::Takes { .. } => None,
        }
    }
}

/// For each of the job's first open requests, the verdicts of at most `most` nodes.
pub fn verdicts(world: &World, job: &Job, most: usize) -> Vec<RequestVerdicts> {
    let (cluster, diagnoser) = (&world.rm.scheduler.cluster, Diagnoser::new(world));
    let Some(app) = job.app.and_then(|id| cluster.apps.get(&id)) else { return Vec::new() };
    let answers = requests(app).map(|(key, ask)| {
        let has_room = |node: &&SchedulerNode| cluster.scale.calculator.fits_in(ask.size, node.free());
        let nodes = cluster.nodes.values().filter(has_room).chain(cluster.nodes.values().filter(|it| !has_room(it)));
        let verdict = |node: &SchedulerNode| match diagnoser.inquiry.verdict(app, key, &ask, node) {
            Err(limit) => NodeVerdict::Refuses(ReachedLimit::new(limit, cluster.scale)),
            Ok(()) if is_silent(world, node.id) => NodeVerdict::Silent,
            Ok(()) => NodeVerdict::Takes { free: node.free() },
        };
        RequestVerdicts {
            is_am: app.attempt.is_waiting_for_am_container,
            count: ask.count,
            size: ask.size,
            label: ask.label,
            nodes: nodes.take(most).map(|node| (node.id, verdict(node))).collect(),
            nodes_left_out: cluster.nodes.len().saturating_sub(most),
        }
    });
    answers.collect()
}

fn is_silent(world: &World, node: NodeId) -> bool {
    world.nodes.get(node).is_some_and(|node| !node.is_reachable())
}

/// The oldest jobs that have an open request, in queues that `is_wanted`.
fn asking(world: &World, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &Job> {
    let cluster = &world.rm.scheduler.cluster;
    let asks = |id| cluster.apps.get(id).is_some_and(|app| requests(app).next().is_some());
    let apps = world.rm.apps.iter().filter(move |(id, app)| asks(id) && is_wanted(&app.queue));
    apps.filter_map(|(&id, _)| world.job_of(id)).take(EXAMINED)
}

/// Why a queue gets no more: one remark for each reason that holds up its oldest applications.
pub fn of_queue(world: &World, path: &str) -> Vec<Remark> {
    let (mut diagnoser, mut remarks) = (Diagnoser::new(world), Vec::<Remark>::new());
    let has_one_queue = Keys(world).is_fifo();
    for job in asking(world, |queue| has_one_queue || is_within(queue, path)) {
        for blocked in diagnoser.blocked_requests(job) {
            if remarks.iter().all(|remark| remark.topic != Topic::Waiting(blocked.reason)) {
                remarks.push(blocked.cause(&diagnoser.figures, job).into());
            }
        }
        diagnoser.makes_dry_runs = false;
    }
    if remarks.is_empty() {
        remarks.push(Observation::QueueIdle(path.into()).into());
    }
    remarks
}

/// Why a node takes no more, and anything odd about its figures.
pub fn of_node(world: &World, id: NodeId) -> Vec<Remark> {
    let cluster = &world.rm.scheduler.cluster;
    let Some(node) = cluster.nodes.get(&id).filter(|node| !node.is_decommissioning) else {
        let absence = world.nodes.get(id).map_or(Absence::Gone, |node| Absence::of(world, node));
        return vec![Observation::NodeAbsent(id, absence).into()];
    };
    let mut remarks = Vec::from_iter(overcommitted(world, node));
    let (free, minimum) = (node.free(), cluster.min_allocation());
    if is_silent(world, id) {
        remarks.push(Observation::NodeSilent(id).into());
    } else if let Some(held) = cluster.reservation(id) {
        let limit = Limit::NodeReserved { container: held.id, need: held.size, free };
        remarks.push(Observation::NodeReserved(id, ReachedLimit::new(limit, cluster.scale)).into());
    } else if !cluster.scale.calculator.fits_in(minimum, free) {
        remarks.push(Observation::NodeFull { node: id, free: free.componentwise_max(Resource::ZERO), minimum }.into());
    } else {
        let passed_over = passed_over(world, node);
        if passed_over.is_empty() {
            remarks.push(Observation::NodeIdle { node: id, free }.into());
        }
        remarks.extend(passed_over);
    }
    remarks
}

/// Why each of the oldest waiting applications does not get a node that has room.
fn passed_over(world: &World, node: &SchedulerNode) -> Vec<Remark> {
    let mut diagnoser = Diagnoser::new(world);
    diagnoser.makes_dry_runs = false;
    let remarks = asking(world, |_| true).filter_map(|job| {
        let app = world.rm.scheduler.cluster.apps.get(&job.app?)?;
        let (key, ask) = requests(app).next()?;
        if let Err(limit) = diagnoser.inquiry.verdict(app, key, &ask, node) {
            let limit = ReachedLimit::new(limit, world.rm.scheduler.cluster.scale);
            return Some(Observation::NodeUnusable { node: node.id, job: job.name.clone(), limit }.into());
        }
        let mut blocked = diagnoser.blocked_requests(job).into_iter().next()?;
        if let Obstacle::Due(any) = &mut blocked.obstacle {
            *any = node.id;
        }
        Some(blocked.cause(&diagnoser.figures, job).into())
    });
    remarks.collect()
}

fn overcommitted(world: &World, node: &SchedulerNode) -> Option<Remark> {
    let counts_memory_only = world.rm.scheduler.cluster.scale.calculator == ResourceCalculator::Memory;
    if node.free().memory() < 0 || (node.free().vcores() < 0 && !counts_memory_only) {
        return Some(Observation::NodeShrunk { node: node.id, size: node.size, used: node.used }.into());
    }
    (node.free().vcores() < 0).then(|| {
        let keys = Keys(world);
        let calculator = keys.capacity().map(|_| keys.first(&[CALCULATOR], "DefaultResourceCalculator"));
        Observation::VcoresOvercommitted { node: node.id, size: node.size.vcores(), used: node.used.vcores() }
            .with(calculator)
    })
}
