//! An application.

use yew::prelude::*;

use super::master::master;
use super::pieces::{act, cell, container_link, countdown, facts, node_link, table, title};
use super::why;
use crate::model::{AppId, FinalApplicationStatus, Text, units};
use crate::scenario::ActionKind;
use crate::sim::{Job, JobStatus};
use crate::ui::Intent;
use crate::ui::forms::{AllocateForm, AppForm, MoveForm, PriorityForm};
use crate::ui::views::View;
use crate::ui::views::widgets::{badge, button};

pub fn job(view: View, name: &Text) -> Option<Html> {
    let world = view.world();
    let job = world.find_job(name)?;
    let job_status = world.job_status(job);
    let app = job.app.and_then(|app| world.rm.apps.get(&app));
    let status = job_status
        .as_ref()
        .map(|job_status| job_status.status)
        .filter(|&status| status != FinalApplicationStatus::Undefined);
    let stage = (job.progress.stage + 1).min(job.plan.stages.len());
    Some(html! {
        <>
            { title(view, "Application", name, job_status.as_ref().map(JobStatus::state_name)) }
            { why::answer(view, job) }
            { actions(view, job, job_status.as_ref()) }
            { facts([
                ("User", Some(job.plan.spec.user.clone())),
                ("Queue", Some(job_status.as_ref().map_or(job.plan.spec.queue.clone(), |job_status| job_status.queue.to_string()))),
                ("Priority", app.map(|app| app.priority.to_string())),
                ("Master", Some(app.map_or(job.plan.am, |app| app.am_resource).map_or("unmanaged".into(), |size| view.words().size(size)))),
                (if job_status.is_some() { "Submitted at" } else { "Due at" }, Some(units::clock(job.due))),
                ("Stage", (stage > 0 && world.am_of(job).is_some()).then(|| format!("{stage} of {}, {} done", job.plan.stages.len(), units::counted(job.progress.done, "task")))),
                ("Ended at", job_status.as_ref().and_then(|job_status| job_status.ended).map(units::clock)),
                ("Preempted", (job.preempted.containers > 0).then(|| units::counted(job.preempted.containers, "container"))),
                ("Final status", status.map(|status| status.to_string())),
            ]) }
            { why::evidence(view, job) }
            { for job.attempt.map(|attempt| timers(view, attempt)) }
            { for job.app.map(|app| in_the_scheduler(view, app)) }
            { for world.am_of(job).map(|found| master(view, found)) }
        </>
    })
}

fn timers(view: View, attempt: crate::model::AttemptId) -> Html {
    let (running, finishing) = (&view.world().rm.am_liveliness_monitor, &view.world().rm.am_finishing_monitor);
    html! {
        <>
            { countdown(view, "Its master expires, unless it calls, in", running.deadline(attempt), running.expire_interval) }
            { countdown(view, "Its master is killed, unless it exits, in", finishing.deadline(attempt), finishing.expire_interval) }
        </>
    }
}

fn actions(view: View, job: &Job, job_status: Option<&JobStatus>) -> Html {
    let (name, app) = (|| job.name.clone(), || job.name.to_string());
    let (master, group) = (view.world().am_of(job), job.plan.spec.name.clone());
    html! {
        <div class="actions">
            if master.is_some_and(|master| master.is_by_hand()) {
                <button type="button" class="primary" onclick={view.open(AllocateForm(name()))}>{ "Allocate…" }</button>
                { act(view, "Finish", ActionKind::Finish { app: app(), status: None }) }
            }
            if job_status.is_some_and(|job_status| job_status.ended.is_none()) {
                { act(view, "Kill", ActionKind::Kill { app: app(), user: None }) }
                { button("Move…", view.open(MoveForm(name()))) }
                { button("Priority…", view.open(PriorityForm(name()))) }
            }
            if job_status.is_none_or(|job_status| job_status.ended.is_none()) && master.is_none() {
                { act(view, "Fail its next launch", ActionKind::FailLaunch { app: app() }) }
            }
            if master.is_some() {
                { act(view, "Crash its master", ActionKind::Crash { app: app() }) }
                { act(view, "Hang its master", ActionKind::Hang { app: app() }) }
            }
            if !view.world().plan.scenario.generates(&job.name) {
            { button("Edit…", view.open(AppForm::Edit(job.plan.clone()))) }
            { button("Remove", view.on(Intent::edit(format!("Removed {group}."), move |scenario| scenario.replace_app(&group, None)))) }
            }
        </div>
    }
}

fn in_the_scheduler(view: View, app: AppId) -> Html {
    let (world, words) = (view.world(), view.words());
    let attempts =
        (1..).zip(world.rm.apps.get(&app).into_iter().flat_map(|app| &app.attempts)).map(|(number, attempt)| {
            [
                cell(number),
                badge(attempt.state.into()),
                cell(attempt.am_container.map_or("", |master| words.place(master.node))),
            ]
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
            let node = node_link(view, container.node);
            [container_link(view, container.id), node, cell(words.amount(container.size)), cell(container.state)]
        });
    html! {
        <>
            { table("Attempts", ["No.", "State", "Master on"], attempts) }
            { table("What the scheduler owes it", ["Priority", "Where", "Size", "Count"], asks) }
            { table("Containers", ["Id", "Node", "Size", "State"], containers) }
        </>
    }
}
