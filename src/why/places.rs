//! The same questions from the side of a node or a queue.

use serde::Serialize;

use super::diagnosis::{Diagnoser, Obstacle, reason_of, requests};
use super::settings::{CALCULATOR, Keys};
use super::{Reason, Remark, Topic};
use crate::model::{Limit, NodeId, Resource, ResourceCalculator, Text, units};
use crate::scenario::is_within;
use crate::scheduler::SchedulerNode;
use crate::sim::{Job, World};
use crate::text::{Words, sentence};
use crate::trace::ReachedLimit;

/// How many waiting applications are examined for a node or a queue, oldest first.
const EXAMINED: usize = 8;

/// What the nodes say to one open request.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RequestAnswers {
    /// Such as `3 containers of 2 GB, 1 vcore`.
    pub request: String,
    /// Those with room come first.
    pub nodes: Vec<NodeAnswer>,
    pub nodes_left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NodeAnswer {
    pub node: Text,
    /// `None` if it would take a container, as far as it is up to the node.
    pub reason: Option<Reason>,
    pub text: String,
}

/// For each of the job's first open requests, the verdicts of at most `most` nodes.
pub fn verdicts(world: &World, job: &Job, most: usize) -> Vec<RequestAnswers> {
    let (cluster, words, diagnoser) = (&world.rm.scheduler.cluster, Words::new(world), Diagnoser::new(world));
    let Some(app) = job.app.and_then(|id| cluster.apps.get(&id)) else { return Vec::new() };
    let answers = requests(app).map(|(key, ask)| {
        let has_room = |node: &&SchedulerNode| cluster.scale.calculator.fits_in(ask.size, node.free());
        let nodes = cluster.nodes.values().filter(has_room).chain(cluster.nodes.values().filter(|it| !has_room(it)));
        let nodes = nodes.take(most).map(|node| {
            let name = words.place(node.id);
            let (reason, text) = match diagnoser.inquiry.verdict(app, key, &ask, node) {
                Err(limit) => (
                    Some(reason_of(&limit)),
                    words.limit(&ReachedLimit::new(limit.clone(), world.rm.scheduler.cluster.scale), name),
                ),
                Ok(()) if is_silent(world, node.id) => (Some(Reason::NoNodes), format!("{name} does not heartbeat")),
                Ok(()) => (None, format!("{name} has {} free, and would take one", words.amount(node.free()))),
            };
            NodeAnswer { node: name.into(), reason, text: sentence(&text) }
        });
        let what = if app.attempt.is_waiting_for_am_container {
            "its master".into()
        } else {
            units::counted(ask.count, "container")
        };
        RequestAnswers {
            request: format!("{what} of {}{}", words.size(ask.size), words.on_partition(ask.label)),
            nodes: nodes.collect(),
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
        remarks.push(Remark::new(Topic::Idle, format!("No application in {path} is asking for a container.")));
    }
    remarks
}

/// Why a node takes no more, and anything odd about its figures.
pub fn of_node(world: &World, id: NodeId) -> Vec<Remark> {
    let (cluster, words) = (&world.rm.scheduler.cluster, Words::new(world));
    let (name, idle) = (words.place(id), |text| Remark::new(Topic::Idle, text));
    let Some(node) = cluster.nodes.get(&id) else {
        let why = match world.nodes.get(id) {
            Some(node) if node.is_on && node.is_silent => "has fallen silent",
            Some(node) if node.is_on && !node.is_healthy => "reports itself unhealthy",
            Some(node) if node.is_on && !node.has_registered => "has not registered yet",
            Some(node) if node.is_on => "has yet to join again",
            _ => "has been removed or shut down",
        };
        return vec![idle(format!("{name} {why}, so the scheduler does not count it."))];
    };
    let mut remarks = Vec::from_iter(overcommitted(world, node));
    let free = node.free();
    if is_silent(world, id) {
        remarks.push(idle(format!("{name} has stopped heartbeating, and only a heartbeat places a container.")));
    } else if let Some(held) = cluster.reservation(id) {
        let limit = Limit::NodeReserved { container: held.id, need: held.size, free };
        remarks.push(Remark::new(
            Topic::Waiting(Reason::NodeReserved),
            sentence(&words.limit(&ReachedLimit::new(limit.clone(), world.rm.scheduler.cluster.scale), name)),
        ));
    } else if !cluster.scale.calculator.fits_in(cluster.min_allocation(), free) {
        let (free, least) =
            (words.amount(free.componentwise_max(Resource::ZERO)), words.amount(cluster.min_allocation()));
        remarks.push(idle(format!("{name} is full: it has {free} free, and the smallest container is {least}.")));
    } else {
        let before = remarks.len();
        remarks.extend(passed_over(world, node));
        if remarks.len() == before {
            remarks.push(idle(format!(
                "{name} has {} free, and no application is asking for a container.",
                words.amount(free)
            )));
        }
    }
    remarks
}

/// Why each of the oldest waiting applications does not get a node that has room.
fn passed_over(world: &World, node: &SchedulerNode) -> Vec<Remark> {
    let (mut diagnoser, words) = (Diagnoser::new(world), Words::new(world));
    diagnoser.makes_dry_runs = false;
    let remarks = asking(world, |_| true).filter_map(|job| {
        let app = world.rm.scheduler.cluster.apps.get(&job.app?)?;
        let (key, ask) = requests(app).next()?;
        if let Err(limit) = diagnoser.inquiry.verdict(app, key, &ask, node) {
            let text = format!(
                "{} cannot use it: {}.",
                job.name,
                words.limit(&ReachedLimit::new(limit.clone(), world.rm.scheduler.cluster.scale), words.place(node.id))
            );
            return Some(Remark::new(Topic::Waiting(reason_of(&limit)), text));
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
    let (words, keys, name) = (Words::new(world), Keys(world), Words::new(world).place(node.id));
    let counts_memory_only = world.rm.scheduler.cluster.scale.calculator == ResourceCalculator::Memory;
    if node.free().memory() < 0 || (node.free().vcores() < 0 && !counts_memory_only) {
        let (used, size) = (words.size(node.used), words.size(node.size));
        let text = format!(
            "{name} has shrunk to {size} while its containers hold {used}. They run on, and nothing new is placed."
        );
        return Some(Remark::new(Topic::Overcommitted, text));
    }
    (node.free().vcores() < 0).then(|| {
        let text = format!(
            "{name} has {} and its containers hold {}, so {} are free. This scheduler places by memory alone, and books one vcore for each container without checking that there is one.",
            units::counted(node.size.vcores(), "vcore"),
            node.used.vcores(),
            node.free().vcores()
        );
        let calculator = keys.capacity().map(|_| keys.first(&[CALCULATOR], "DefaultResourceCalculator"));
        Remark { settings: calculator.into_iter().collect(), ..Remark::new(Topic::Overcommitted, text) }
    })
}
