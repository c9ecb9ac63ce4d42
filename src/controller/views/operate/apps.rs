//! The table of applications, with those that wait longest in the run first.

use std::cmp::Reverse;

use super::table::{Cell, Column, Table, TableView};
use crate::controller::Command;
use crate::controller::forms::FormKind;
use crate::controller::page::Page;
use crate::controller::views::{Badge, Button};
use crate::model::{FinalApplicationStatus, Millis, units};
use crate::playback::Selection;
use crate::sim::Job;
use crate::why::WorstWait;

type Item<'a> = (&'a Job, Option<WorstWait>);

pub fn table(page: &Page) -> TableView {
    let (world, coming) = (page.world(), page.world().coming_jobs().collect::<Vec<_>>());
    let jobs = world.jobs.iter().chain(&coming).enumerate();
    let mut items: Vec<Item> = jobs.map(|(place, job)| (job, page.worst_wait(place))).collect();
    items.sort_by_key(|(_, wait)| Reverse(wait.map(|wait| wait.total)));
    let table = Table { noun: "application", items, columns: columns(page) };
    let view =
        table.view(&page.tables, |(job, _)| super::row(page, job.name.clone(), Selection::Job(job.name.clone())));
    TableView { buttons: vec![Button::new("Submit", Command::OpenForm(FormKind::NewApp))], ..view }
}

fn columns<'a>(page: &'a Page) -> Vec<Column<'a, Item<'a>>> {
    let world = page.world();
    let time = |time: Millis| Cell::Number(time as f64, page.time_of_day(time));
    let attempt = |job: &Job| world.rm.scheduler.cluster.apps.get(&job.app?).map(|app| &app.attempt);
    let final_status =
        |job| world.job_status(job).map(|it| it.status).filter(|&it| it != FinalApplicationStatus::Undefined);
    let progress = move |job: &'a Job| match final_status(job) {
        Some(FinalApplicationStatus::Succeeded) => 1.0,
        _ => job.progress.fraction(&job.plan),
    };
    vec![
        Column::words("Name", |(job, _): &Item| Some(Cell::text(&job.name))),
        Column::words("State", |(job, _): &Item| {
            Some(world.job_status(job).map_or(Cell::text("to come"), |status| Cell::Badge(Badge::from(&status))))
        }),
        Column::words("Waits in the run", |&(job, wait): &Item| Some(wait_cell(job, wait?))),
        Column::words("User", |(job, _): &Item| Some(Cell::text(&job.plan.spec.user))),
        Column::words("Queue", |(job, _): &Item| {
            Some(world.job_status(job).map_or(Cell::text(&job.plan.spec.queue), |status| Cell::text(status.queue)))
        }),
        Column::number("StartTime", move |(job, _): &Item| (!world.dependencies.holds(job)).then(|| time(job.due))),
        Column::number("FinishTime", move |(job, _): &Item| world.job_status(job)?.ended.map(time)),
        Column::words("FinalStatus", move |&(job, _): &Item| final_status(job).map(Cell::text)),
        Column::number("Running Containers", move |(job, _): &Item| Some(Cell::count(attempt(job)?.live.len()))),
        Column::number("Allocated Memory MB", move |(job, _): &Item| Some(Cell::count(attempt(job)?.used.memory()))),
        Column::number("Allocated CPU VCores", move |(job, _): &Item| Some(Cell::count(attempt(job)?.used.vcores()))),
        Column::number("Progress", move |&(job, _): &Item| job.app.map(|_| Cell::percent(progress(job)))),
        Column::words("ID", |(job, _): &Item| job.plan.spec.id.as_ref().map(Cell::text)),
    ]
}

fn wait_cell(job: &Job, WorstWait { total, reason, .. }: WorstWait) -> Cell {
    let label = match reason.is_refusal() {
        true => reason.label().into(),
        false => format!("{} · {}", units::duration(total / 1000 * 1000), reason.label()),
    };
    Cell::Link(total as f64, Button::new(label, Command::GoToWait(job.name.clone())))
}
