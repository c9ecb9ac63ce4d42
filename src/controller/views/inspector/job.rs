//! An application.

use super::blocks::{Block, Span, act, cell, container_link, countdown, facts, node_link, open, table, title};
use super::master::master;
use super::why;
use crate::config::SchedulerSettings;
use crate::controller::Command;
use crate::controller::forms::FormKind;
use crate::controller::page::Page;
use crate::controller::views::{Badge, Button};
use crate::model::{AppId, AttemptId, FinalApplicationStatus, NodeState, RmAppAttemptState, Text, units};
use crate::scenario::ActionKind;
use crate::sim::{Job, JobStatus};

pub fn job(page: &Page, name: &Text) -> Option<Vec<Block>> {
    let world = page.world();
    let coming = world.coming_jobs().find(|job| job.name == *name);
    let job = world.find_job(name).or(coming.as_ref())?;
    let status = world.job_status(job);
    let mut blocks = vec![title("Application", name, status.as_ref().map(Badge::from))];
    blocks.extend(why::answer(page, job));
    blocks.push(actions(page, job, status.as_ref()));
    blocks.push(summary(page, job, status.as_ref()));
    blocks.extend(why::evidence(page, job));
    blocks.extend(job.attempt.into_iter().flat_map(|attempt| timers(page, attempt)).flatten());
    blocks.extend(job.app.and_then(|app| latest_failure(page, app)));
    blocks.extend(job.app.into_iter().flat_map(|app| in_the_scheduler(page, app)).flatten());
    blocks.extend(world.am_of(job).into_iter().flat_map(|found| master(page, found)));
    Some(blocks)
}

fn summary(page: &Page, job: &Job, status: Option<&JobStatus>) -> Block {
    let world = page.world();
    let app = job.app.and_then(|app| world.rm.apps.get(&app));
    let am_size = app.map_or(job.plan.am, |app| app.am_resource);
    let (stages, preempted) = (job.plan.stages.len(), job.preempted.containers);
    let stage = (stages > 0 && world.am_of(job).is_some()).then(|| {
        let done = units::counted(job.progress.done, "task");
        format!("{} of {stages}, {done} done", (job.progress.stage + 1).min(stages))
    });
    let final_status = status.map(|it| it.status).filter(|&it| it != FinalApplicationStatus::Undefined);
    let time = |time| world.plan.scenario.clock.map_or(units::clock(time), |_| page.time_of_day(time));
    facts([
        ("ID", job.plan.spec.id.clone()),
        ("User", Some(job.plan.spec.user.clone())),
        ("Queue", Some(status.map_or(job.plan.spec.queue.clone(), |status| status.queue.to_string()))),
        ("Priority", app.map(|app| app.priority.to_string())),
        ("Master", Some(am_size.map_or("unmanaged".into(), |size| page.words().size(size)))),
        ("Comes after", Some(job.plan.spec.after.join(", "))),
        (
            if status.is_some() { "Submitted at" } else { "Due at" },
            (!world.dependencies.holds(job)).then(|| time(job.due)),
        ),
        ("Stage", stage),
        ("Ended at", status.and_then(|status| status.ended).map(time)),
        ("Preempted", (preempted > 0).then(|| units::counted(preempted, "container"))),
        ("Final status", final_status.map(|status| status.to_string())),
    ])
}

fn timers(page: &Page, attempt: AttemptId) -> [Option<Block>; 2] {
    let rm = &page.world().rm;
    [
        ("Its master expires, unless it calls, in", &rm.am_liveliness_monitor),
        ("Its master is killed, unless it exits, in", &rm.am_finishing_monitor),
    ]
    .map(|(what, monitor)| countdown(page, what, monitor.deadline(attempt), monitor.expire_interval))
}

fn actions(page: &Page, job: &Job, status: Option<&JobStatus>) -> Block {
    let (name, app) = (|| job.name.clone(), || job.name.to_string());
    let master = page.world().am_of(job);
    let mut buttons = Vec::new();
    if master.is_some_and(|master| master.is_by_hand()) {
        buttons.push(open("Allocate…", FormKind::Allocate(name())).primary());
        buttons.push(act("Finish", ActionKind::Finish { app: app(), status: None }));
    }
    if status.is_some_and(|status| status.ended.is_none()) {
        buttons.push(act("Kill", ActionKind::Kill { app: app(), user: None }));
        // FIFO has one queue, and only Capacity has priorities.
        let scheduler = &page.world().plan.settings.scheduler;
        buttons.extend((!matches!(scheduler, SchedulerSettings::Fifo)).then(|| open("Move…", FormKind::Move(name()))));
        buttons.extend(
            matches!(scheduler, SchedulerSettings::Capacity(_)).then(|| open("Priority…", FormKind::Priority(name()))),
        );
    }
    if master.is_some() {
        buttons.push(act("Crash its master", ActionKind::Crash { app: app() }));
        buttons.push(act("Hang its master", ActionKind::Hang { app: app() }));
    } else if status.is_none_or(|status| status.ended.is_none()) {
        buttons.push(act("Fail its next launch", ActionKind::FailLaunch { app: app() }));
    }
    if !page.world().plan.scenario.generates(&job.name) {
        buttons.push(open("Edit…", FormKind::EditApp(name())));
        buttons.push(Button::new("Remove", Command::RemoveApp(job.plan.spec.name.clone())));
    }
    Block::Actions(buttons)
}

/// Why the latest attempt that failed did so, and what has become of its master's node.
fn latest_failure(page: &Page, app: AppId) -> Option<Block> {
    let rm = &page.world().rm;
    let attempts = &rm.apps.get(&app)?.attempts;
    let index = attempts.iter().rposition(|attempt| attempt.state == RmAppAttemptState::Failed)?;
    let mut spans = vec![cell(format!("Attempt {} failed: {}.", index + 1, attempts[index].failure()))];
    let node = attempts[index].am_container.and_then(|master| rm.nodes.get(&master.node));
    if let Some(node) = node.filter(|node| node.state != NodeState::Running) {
        spans.extend([cell(" Its node "), node_link(page, node.id), cell(format!(" is {}.", node.state))]);
    }
    Some(Block::Paragraph(spans))
}

fn in_the_scheduler(page: &Page, app: AppId) -> [Option<Block>; 3] {
    let (world, words) = (page.world(), page.words());
    let attempts = world.rm.apps.get(&app).into_iter().flat_map(|app| &app.attempts);
    let attempts = (1..).zip(attempts).map(|(number, attempt)| {
        let node = attempt.am_container.map_or("", |master| words.place(master.node));
        [cell(number), Span::Badge(attempt.state.into()), cell(node)]
    });
    let attempt = world.rm.scheduler.cluster.apps.get(&app).map(|app| &app.attempt);
    let asks = attempt.into_iter().flat_map(|attempt| attempt.scheduling_info.open()).flat_map(|(key, wants)| {
        let open = wants.iter().filter(|(_, ask)| ask.count > 0);
        open.map(move |(place, ask)| {
            [cell(key.priority), cell(words.place(place)), cell(words.size(ask.size)), cell(ask.count)]
        })
    });
    let containers =
        attempt.into_iter().flat_map(|attempt| attempt.live.values().chain(&attempt.reserved)).map(|container| {
            let node = node_link(page, container.node);
            [container_link(container.id), node, cell(words.amount(container.size)), cell(container.state)]
        });
    [
        table("Attempts", ["No.", "State", "Master on"], attempts),
        table("What the scheduler owes it", ["Priority", "Where", "Size", "Count"], asks),
        table("Containers", ["Id", "Node", "Size", "State"], containers),
    ]
}
