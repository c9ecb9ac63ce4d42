//! The first screen: users, the ResourceManager with its queues, masters and nodes, and what travels between them.

mod story;

use serde::{Deserialize, Serialize};

pub use story::{Spot, Travel, caption};

use super::nodes::{self, ContainerKind, NodeView};
use super::queues::{guarantee_name, guarantee_of, use_of};
use super::{Button, Colour, fraction, left_out, rough_memory};
use crate::config::SchedulerSettings;
use crate::controller::Command;
use crate::controller::page::Page;
use crate::model::{AppId, ContainerId, FinalApplicationStatus, NodeId, Resource, Text, units};
use crate::playback::{Cue, Selection, Stride};
use crate::scenario::ActionKind;
use crate::scheduler::QueueView;
use crate::sim::{ApplicationMaster, Job, JobId, NodeManager, World};
use crate::trace::Fact;
use crate::why;

/// The picture has room for so many of each. Those that the call on display concerns are among them.
const MAX_JOBS: usize = 4;
const MAX_QUEUES: usize = 4;
const MAX_NODES: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterView {
    pub can_add_queue: bool,
    /// What this scheduler calls a queue's due.
    pub guarantee_name: String,
    pub users: Vec<Card>,
    pub masters: Vec<Card>,
    pub queues: Vec<QueueBar>,
    /// Each with the command that has it send a heartbeat, if it still sends any.
    pub nodes: Vec<(NodeView, Option<Command>)>,
    /// What the picture has no room for.
    pub left_out: Vec<String>,
    pub travels: Vec<Travel>,
}

/// A user with her application, or a master.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub job: Text,
    pub colour: Colour,
    pub title: String,
    pub status: String,
    pub action: Option<Button>,
    pub is_active: bool,
    pub is_selected: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueueBar {
    pub path: Text,
    pub name: String,
    pub figures: String,
    /// What each application uses, and then what each wants, as fractions of the cluster.
    pub used: Vec<(Colour, f32)>,
    pub wanted: Vec<(Colour, f32)>,
    pub guarantee: f32,
    pub is_selected: bool,
}

/// The containers that the last step has assigned, and that the viewer has yet to be told of.
struct Untold(Vec<(ContainerId, NodeId, Resource)>);

impl Untold {
    fn new(page: &Page) -> Self {
        let assigned = page.playback.unshown_lines().filter_map(|logged| match logged.record.fact {
            Fact::Allocated { container, node, size, .. } => Some((container, node, size)),
            _ => None,
        });
        Self(assigned.collect())
    }

    fn of_app(&self, app: AppId) -> impl Iterator<Item = Resource> {
        self.0.iter().filter(move |(container, ..)| container.app() == app).map(|&(.., size)| size)
    }
}

pub fn cluster(page: &Page) -> ClusterView {
    let world = page.world();
    let (travels, untold) = (story::travels(page), Untold::new(page));
    let is_involved = |spot: Spot| travels.iter().any(|travel| travel.from == spot || travel.to == spot);

    let jobs = first_by(world.jobs.iter().enumerate().collect(), MAX_JOBS, |(_, job)| {
        let is_on_display = is_involved(Spot::User(job.name.clone())) || is_involved(Spot::Master(job.name.clone()));
        (!is_on_display, job.has_ended(), world.am_of(job).is_none())
    });
    let leaves: Vec<_> = world.queues().into_iter().filter(|queue| queue.is_leaf).collect();
    let leaf_count = leaves.len();
    let leaves = first_by(leaves, MAX_QUEUES, |queue| {
        (!is_involved(Spot::Queue(queue.path.clone())), queue.pending.memory() <= 0, queue.used.memory() <= 0)
    });
    let names = &world.rm.kernel.names;
    let machines = first_by(world.nodes.iter().collect(), MAX_NODES, |machine| {
        !is_involved(Spot::Node(names.place(machine.id).clone()))
    });
    let victims = world.rm.scheduler.policy().victims(&world.rm.scheduler.cluster);
    let nodes = machines.into_iter().map(|machine| {
        let heartbeat = match page.can_edit() {
            true => Command::Act(ActionKind::Heartbeat { node: names.place(machine.id).to_string() }),
            false => Command::Stride(Stride::HeartbeatOf(machine.id)),
        };
        (
            node(page, nodes::node(page, machine, &victims), machine, &untold),
            machine.is_reachable().then_some(heartbeat),
        )
    });
    let left_out = [
        left_out(world.jobs.len(), MAX_JOBS, "application"),
        left_out(leaf_count, MAX_QUEUES, "queue"),
        left_out(world.nodes.iter().len(), MAX_NODES, "node"),
    ];
    let scheduler = &world.plan.settings.scheduler;
    ClusterView {
        can_add_queue: !matches!(scheduler, SchedulerSettings::Fifo),
        guarantee_name: guarantee_name(scheduler).into(),
        users: jobs.iter().map(|&(index, job)| user(page, JobId(index), job)).collect(),
        masters: jobs.iter().filter_map(|&(index, job)| master(page, JobId(index), job, &untold)).collect(),
        queues: leaves.iter().map(|queue| queue_bar(page, queue, &untold)).collect(),
        nodes: nodes.collect(),
        left_out: left_out.into_iter().flatten().collect(),
        travels,
    }
}

/// The `most` items with the lowest keys, in the order that they had.
fn first_by<T, Key: Ord>(items: Vec<T>, most: usize, key: impl Fn(&T) -> Key) -> Vec<T> {
    let mut numbered: Vec<_> = items.into_iter().enumerate().collect();
    numbered.sort_by_cached_key(|(_, item)| key(item));
    numbered.truncate(most);
    numbered.sort_by_key(|&(place, _)| place);
    numbered.into_iter().map(|(_, item)| item).collect()
}

fn card(page: &Page, id: JobId, job: &Job, title: String, status: String) -> Card {
    Card {
        job: job.name.clone(),
        colour: Colour(id.0),
        title,
        status,
        action: None,
        is_active: job.app.is_some() && !job.has_ended(),
        is_selected: page.is_selected(&Selection::Job(job.name.clone())),
    }
}

fn user(page: &Page, id: JobId, job: &Job) -> Card {
    let world = page.world();
    let title = format!("{}: {}", job.plan.spec.user, job.name);
    let Some(status) = world.job_status(job) else {
        let cue = Cue { event: Some("submitApplication".into()), app: Some(job.name.to_string()), ..Cue::default() };
        let action = Some(Button::new("Submit", Command::RunUntil(Box::new(cue))));
        return Card { action, ..card(page, id, job, title, format!("to {} {}", job.plan.spec.queue, page.due(job))) };
    };
    let text = match status.status {
        FinalApplicationStatus::Succeeded => "done".into(),
        _ if job.has_ended() => status.state_name().to_lowercase(),
        _ => match why::of_job(world, job).iter().find(|cause| !cause.reason.is_routine()) {
            Some(cause) if world.am_of(job).is_some() => format!("runs; {}", cause.reason.label().to_lowercase()),
            Some(cause) => format!("waits: {}", cause.reason.label().to_lowercase()),
            None if world.am_of(job).is_some() => "running".into(),
            None => "no master yet".into(),
        },
    };
    card(page, id, job, title, format!("{} · {text}", status.queue.rsplit('.').next().unwrap_or_default()))
}

fn master(page: &Page, id: JobId, job: &Job, untold: &Untold) -> Option<Card> {
    let world = page.world();
    let master = world.am_of(job)?;
    let host = master.container.as_ref().map(|container| format!(", on {}", page.words().place(container.node)));
    let title = format!("{}’s master{}", job.name, host.unwrap_or_default());
    let on_the_way = on_the_way(world, master.attempt.app).saturating_sub(untold.of_app(master.attempt.app).count());
    let wanted = (master.waiting_tasks() as usize).saturating_sub(on_the_way);
    let parts = [
        Some(format!("runs {}", units::counted(master.running_tasks() - unheard_ends(world, master), "task"))),
        (on_the_way > 0).then(|| format!("{on_the_way} coming")),
        (wanted > 0).then(|| format!("wants {wanted}")),
    ];
    let status =
        if master.is_hung { "hung".into() } else { parts.into_iter().flatten().collect::<Vec<_>>().join(", ") };
    let calls = !master.is_hung && !master.is_by_hand();
    let action = calls.then(|| Button::new("allocate", Command::Stride(Stride::AllocateOf(master.attempt))));
    Some(Card { action, ..card(page, id, job, title, status) })
}

/// How many containers the scheduler has assigned that the master has yet to hear of.
pub(super) fn on_the_way(world: &World, app: AppId) -> usize {
    let app = world.rm.scheduler.cluster.apps.get(&app);
    app.map_or(0, |app| app.attempt.newly_allocated.len())
}

/// How many tasks the master counts as running whose containers have ended. An executor is no task.
pub(super) fn unheard_ends(world: &World, master: &ApplicationMaster) -> u32 {
    let Some(app) = world.rm.scheduler.cluster.apps.get(&master.attempt.app).filter(|_| master.executors().is_none())
    else {
        return 0;
    };
    let containers = app.attempt.live.values().filter(|container| !container.is_am).count();
    master.running_tasks().saturating_sub(containers.saturating_sub(app.attempt.newly_allocated.len()) as u32)
}

fn queue_bar(page: &Page, queue: &QueueView, untold: &Untold) -> QueueBar {
    let (world, scheduler) = (page.world(), &page.world().rm.scheduler);
    let whole = scheduler.cluster.size().memory();
    let (mut used, mut wanted, mut untold_memory) = (Vec::new(), Vec::new(), 0);
    for app in scheduler.cluster.apps.values().filter(|app| scheduler.policy().path_of(app.queue) == queue.path) {
        let hidden: i64 = untold.of_app(app.id).map(|size| size.memory()).sum();
        untold_memory += hidden;
        let colour = Colour::of(world, app.id);
        used.push((colour, fraction(app.attempt.used.memory() - hidden, whole)));
        wanted.push((colour, fraction(app.attempt.scheduling_info.pending.memory() + hidden, whole)));
    }
    for parts in [&mut used, &mut wanted] {
        // Smaller parts would be under a pixel wide.
        parts.retain(|&(_, part)| part > 0.002);
    }
    let pending = queue.pending.memory() + untold_memory;
    let wish = if pending > 0 { format!(" · wants {}", rough_memory(pending)) } else { String::new() };
    let memory = queue.used.memory() - untold_memory;
    // The bar is the whole cluster, so "12 of 12 GB" beside a half-full bar has to say what it is of.
    let figures = match memory > guarantee_of(queue) || queue.reserved.memory() > 0 {
        true => use_of(queue, memory),
        false => format!("{} {}", use_of(queue, memory), guarantee_name(&world.plan.settings.scheduler)),
    };
    QueueBar {
        path: queue.path.clone(),
        name: queue.path.trim_start_matches("root.").into(),
        figures: figures + &wish,
        used,
        wanted,
        guarantee: fraction(guarantee_of(queue), whole),
        is_selected: page.is_selected(&Selection::Queue(queue.path.clone())),
    }
}

fn node(page: &Page, mut view: NodeView, machine: &NodeManager, untold: &Untold) -> NodeView {
    let NodeManager { id, size, .. } = *machine;
    // The ResourceManager hears of a start only at the next heartbeat, but this picture is of the node itself.
    for block in view.containers.iter_mut().filter(|block| block.kind == ContainerKind::Unstarted) {
        if machine.is_running(block.id, page.world().now) {
            block.kind = ContainerKind::Running;
        }
    }
    view.containers.retain(|block| untold.0.iter().all(|&(container, ..)| container != block.id));
    let hidden: Resource = untold.0.iter().filter(|&&(_, node, _)| node == id).map(|&(.., size)| size).sum();
    let booked = page.world().rm.scheduler.cluster.nodes.get(&id);
    let used = booked.map_or(Resource::ZERO, |node| node.used) - hidden;
    NodeView { figures: super::memory_of(used.memory(), size.memory()), ..view }
}
