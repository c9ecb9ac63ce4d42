//! The queue tree as a table. Sorted or filtered, it is a list of full paths.

use super::table::{Cell, Column, Table, TableRow, TableView};
use crate::config::SchedulerSettings;
use crate::controller::Command;
use crate::controller::forms::{FormKind, QueueForm};
use crate::controller::page::Page;
use crate::controller::views::queues::{guarantee_of, partitions, shown_queues};
use crate::controller::views::{Button, fraction};
use crate::model::queue_path;
use crate::playback::Selection;
use crate::scheduler::{QueueDetail, QueueView};

pub fn table(page: &Page) -> TableView {
    let (queues, scheduler) = (shown_queues(page), &page.world().plan.settings.scheduler);
    let size = queues.first().map_or(0, |root| root.guaranteed.memory());
    let gauge = move |queue: &QueueView| Cell::Gauge {
        used: fraction(queue.used.memory(), size),
        wanted: fraction(queue.used.memory().saturating_add(queue.pending.memory()), size),
        guarantee: Some(fraction(guarantee_of(queue), size)),
        maximum: fraction(queue.max.memory(), size),
    };
    let mut columns = vec![
        Column::words("Queue", |queue: &QueueView| Some(Cell::text(&queue.path))),
        Column::number("Use", move |queue| Some(gauge(queue))),
        Column::number("Used Resources", |queue: &QueueView| Some(Cell::memory(queue.used.memory()))),
    ];
    let mut buttons: Vec<_> = other_partitions(page).collect();
    match scheduler {
        SchedulerSettings::Fair(_) => {
            columns.extend(fair_columns(size));
            buttons.push(Button::new("Convert to the Capacity scheduler", Command::TryScheduler("capacity".into())));
        }
        _ => columns.extend(capacity_columns(size)),
    }
    if !matches!(scheduler, SchedulerSettings::Fifo) {
        buttons.push(Button::new("Add queue", Command::OpenForm(FormKind::Queue(QueueForm::AddUnder("root".into())))));
    }
    let is_tree = page.tables.sort.is_none() && page.tables.filter.trim().is_empty();
    let row = |QueueView { path, .. }: &QueueView| {
        let (name, depth) =
            if is_tree { (queue_path::name(path).into(), queue_path::depth(path)) } else { (path.clone(), 0) };
        TableRow { depth, ..super::row(page, name, Selection::Queue(path.clone())) }
    };
    TableView { buttons, ..Table { noun: "queue", items: queues, columns }.view(&page.tables, row) }
}

fn other_partitions(page: &Page) -> impl Iterator<Item = Button> {
    partitions(page).into_iter().filter(|(_, is_chosen)| !is_chosen).map(|(label, _)| {
        let text =
            if label.is_empty() { "Show the nodes without a label".into() } else { format!("Show partition {label}") };
        Button::new(text, Command::ShowPartition(label.to_string()))
    })
}

fn capacity_columns(size: i64) -> Vec<Column<'static, QueueView>> {
    let of_leaf = |name, cell: fn([i64; 4]) -> Cell| {
        Column::number(name, move |queue: &QueueView| match queue.detail {
            QueueDetail::CapacityLeaf { am_used, am_limit, active_apps, pending_apps, .. } => {
                Some(cell([active_apps as i64, pending_apps as i64, am_used.memory(), am_limit.memory()]))
            }
            _ => None,
        })
    };
    let used_capacity = |queue: &QueueView| queue.used.memory() as f32 / queue.guaranteed.memory() as f32;
    vec![
        Column::number("Pending Resources", |queue: &QueueView| Some(Cell::memory(queue.pending.memory()))),
        Column::number("Used Capacity", move |queue| {
            Some(used_capacity(queue)).filter(|it| it.is_finite()).map(Cell::percent)
        }),
        Column::number("Absolute Configured Capacity", move |it: &QueueView| {
            Some(Cell::percent(fraction(it.guaranteed.memory(), size)))
        }),
        Column::number("Absolute Configured Max Capacity", move |it: &QueueView| {
            Some(Cell::percent(fraction(it.max.memory(), size)))
        }),
        of_leaf("Num Schedulable Applications", |[active, ..]| Cell::count(active)),
        of_leaf("Num Non-Schedulable Applications", |[_, pending, ..]| Cell::count(pending)),
        of_leaf("Used Application Master Resources", |[.., used, _]| Cell::memory(used)),
        of_leaf("Max Application Master Resources", |[.., limit]| Cell::memory(limit)),
        Column::words("Queue State", |queue: &QueueView| Some(Cell::Badge(queue.state.into()))),
    ]
}

fn fair_columns(size: i64) -> Vec<Column<'static, QueueView>> {
    use QueueDetail::Fair;
    vec![
        Column::number("Demand Resources", |it: &QueueView| {
            if let Fair { demand, .. } = it.detail { Some(Cell::memory(demand.memory())) } else { None }
        }),
        Column::number("Instantaneous Fair Share", |it: &QueueView| {
            if let Fair { fair_share, .. } = it.detail { Some(Cell::memory(fair_share.memory())) } else { None }
        }),
        Column::number("Steady Fair Share", |it: &QueueView| Some(Cell::memory(it.guaranteed.memory()))),
        Column::number("Min Resources", |it: &QueueView| {
            if let Fair { min_share, .. } = it.detail { Some(Cell::memory(min_share.memory())) } else { None }
        }),
        Column::number("Max Resources", move |it: &QueueView| Some(Cell::memory(it.max.memory().min(size)))),
        Column::number("Num Active Applications", |it: &QueueView| {
            if let Fair { runnable_apps, .. } = it.detail { Some(Cell::count(runnable_apps)) } else { None }
        }),
        Column::number("AM Used Resources", |it: &QueueView| {
            if let Fair { am_used, .. } = it.detail { Some(Cell::memory(am_used?.memory())) } else { None }
        }),
    ]
}
