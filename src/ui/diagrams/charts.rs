//! The whole run over time: each queue's use, and each application's life.

use rustc_hash::FxHashMap;
use yew::prelude::*;

use super::plot::{AXIS_HEIGHT, Plot};
use crate::model::{AppId, Millis};
use crate::scenario::is_within;
use crate::sim::{AppRecord, ContainerSpan, Metrics, QueuePoint, QueueSeries};
use crate::ui::Selection;
use crate::ui::views::View;
use crate::ui::views::widgets::{app_colour, legend, more, rough_memory};

const MAX_QUEUES: usize = 8;
const MAX_APPS: usize = 40;
const MAX_CONTAINERS: usize = 400;
const LANE: f32 = 4.0;

pub fn charts(view: View) -> Html {
    let metrics = &view.page.playback.survey.metrics;
    let (queues, apps) = (busiest_queues(view, metrics), chosen_apps(view, metrics));
    let plot = Plot::new(view.room.picture, queues.len(), metrics.now());
    let mut rows = Rows { y: AXIS_HEIGHT + 4.0, drawn: Vec::new() };
    for queue in queues.iter().take(MAX_QUEUES) {
        rows.add(plot.height + 10.0, None, queue_row(plot, queue, metrics.now(), None));
    }
    let mut spans = FxHashMap::<AppId, Vec<&ContainerSpan>>::default();
    if apps.len() == 1 || metrics.spans().len() <= MAX_CONTAINERS {
        let is_drawn = |span: &&ContainerSpan| apps.len() > 1 || apps.iter().any(|app| app.id == span.id.app());
        metrics
            .spans()
            .iter()
            .filter(is_drawn)
            .take(MAX_CONTAINERS)
            .for_each(|span| spans.entry(span.id.app()).or_default().push(span));
    }
    for app in apps.iter().take(MAX_APPS) {
        let (lanes, containers) = container_lanes(plot, spans.get(&app.id).map_or(&[], Vec::as_slice));
        let row =
            html!(<>{ plot.label("name", 10.0, &app.name) }{ life(plot, app, metrics.now(), 0.0) }{ containers }</>);
        rows.add(19.0 + lanes as f32 * LANE, Some(app_colour(&view.page.playback.survey.world, app.id)), row);
    }
    html! {
        <>
            { plot.frame(view, "Queues and applications over time", rows.y, rows.drawn.into_iter().collect()) }
            { legend(&[("used", "memory used"), ("wanted", "wanted; waiting for a master"), ("guarantee", "guarantee"), ("maximum", "maximum")]) }
            { more(queues.len(), MAX_QUEUES, "queue") }{ more(apps.len(), MAX_APPS, "application") }
            if let Some(omissions) = metrics.omissions() { <p class="muted more">{ omissions }</p> }
        </>
    }
}

/// Rows of a chart, one under the other.
pub struct Rows {
    pub y: f32,
    pub drawn: Vec<Html>,
}

impl Rows {
    pub fn add(&mut self, height: f32, style: Option<String>, row: Html) {
        self.drawn.push(html!(<g {style} transform={format!("translate(0 {})", self.y)}>{ row }</g>));
        self.y += height;
    }
}

/// The leaves, or those under the selected queue; if they are many, the busiest first.
pub fn busiest_queues<'a>(view: View, metrics: &'a Metrics) -> Vec<&'a QueueSeries> {
    let root = if let Some(Selection::Queue(path)) = &view.page.selection { path } else { "root" };
    let mut queues: Vec<_> = metrics.queues().filter(|queue| queue.is_leaf && is_within(&queue.path, root)).collect();
    if queues.len() > MAX_QUEUES {
        queues.sort_by_key(|queue| {
            queue.points.iter().map(|point| -point.used.memory.saturating_add(point.pending.memory)).min()
        });
    }
    queues
}

fn chosen_apps<'a>(view: View, metrics: &'a Metrics) -> Vec<&'a AppRecord> {
    let is_chosen = |app: &&AppRecord| match &view.page.selection {
        Some(Selection::Job(name)) => app.name == *name || metrics.apps().len() <= MAX_APPS,
        Some(Selection::Queue(path)) => is_within(&app.queue, path),
        _ => true,
    };
    metrics.apps().iter().filter(is_chosen).collect()
}

/// `other` is the same queue in another run, with that run's end.
pub fn queue_row(plot: Plot, queue: &QueueSeries, end: Millis, other: Option<(&QueueSeries, Millis)>) -> Html {
    let points = queue.points.iter().chain(other.iter().flat_map(|(other, _)| &other.points));
    let wanted = |point: &QueuePoint| point.used.memory.saturating_add(point.pending.memory);
    let top = points
        .map(|point| {
            wanted(point)
                .min(point.max.memory.saturating_mul(5) / 4)
                .max(point.guaranteed.memory)
                .max(point.used.memory)
        })
        .max()
        .unwrap_or(0);
    let top = queue.points.iter().map(|point| point.max.memory).filter(|&max| max <= top * 2).fold(top, i64::max);
    let steps = |queue: &QueueSeries, end, value: &dyn Fn(&QueuePoint) -> i64| {
        plot.steps(queue.points.iter().map(|point| (point.time, value(point))), end, top)
    };
    let area = |value: &dyn Fn(&QueuePoint) -> i64| format!("{}V{}z", steps(queue, end, value), plot.height);
    html! {
        <>
            { plot.label("name", 16.0, queue.path.trim_start_matches("root.")) }{ plot.label("note", 30.0, &format!("0–{}", rough_memory(top))) }
            <path class="wanted" d={area(&wanted)} /><path class="used" d={area(&|point| point.used.memory)} />
            if queue.points.iter().any(|point| point.max.memory > 0 && point.max.memory <= top) { <path class="maximum" d={steps(queue, end, &|point| point.max.memory)} /> }
            <path class="guarantee" d={steps(queue, end, &|point| point.guaranteed.memory)} />
            if let Some((other, end)) = other { <path class="other" d={steps(other, end, &|point| point.used.memory)} /> }
        </>
    }
}

/// Waiting for its master, and then running.
pub fn life(plot: Plot, app: &AppRecord, now: Millis, y: f32) -> Html {
    let end = app.ended.unwrap_or(now);
    html! {
        <>
            { plot.bar("wanted", (app.submitted, app.started.unwrap_or(end)), y + 2.0, 9.0) }
            if let Some(started) = app.started { { plot.bar("running", (started, end), y + 2.0, 9.0) } }
        </>
    }
}

/// Containers packed into as few lanes as they fit, and how many that is.
fn container_lanes(plot: Plot, spans: &[&ContainerSpan]) -> (usize, Html) {
    let mut free_from = Vec::<Millis>::new();
    let bars = spans.iter().map(|span| {
        let end = span.end.unwrap_or(plot.end);
        let lane = free_from.iter().position(|&free| free <= span.start).unwrap_or(free_from.len());
        free_from.resize(free_from.len().max(lane + 1), 0);
        free_from[lane] = end;
        plot.bar(
            if span.was_preempted { "task preempted" } else { "task" },
            (span.start, end),
            13.0 + lane as f32 * LANE,
            LANE - 1.0,
        )
    });
    let bars = bars.collect();
    (free_from.len(), bars)
}
