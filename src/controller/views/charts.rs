//! The whole run over time: each queue's use, and each application's life.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::plans::{PlanChart, end_of_plans, name_in_plan, plan_charts};
use super::{Button, Colour, fraction, left_out, rough_memory};
use crate::controller::Command;
use crate::controller::page::Page;
use crate::model::{AppId, Millis, Text};
use crate::playback::Selection;
use crate::scenario::{TimeOfDay, is_within};
use crate::sim::{AppRecord, ContainerSpan, Metrics, QueuePoint, QueueSeries};

const MAX_QUEUES: usize = 8;
const MAX_APPS: usize = 40;
pub const MAX_CONTAINERS: usize = 400;
const ZOOM_FACTOR: Millis = 3;
const SHORTEST_STRETCH: Millis = 5000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChartsView {
    pub axis: TimeAxis,
    pub plans: Vec<PlanChart>,
    pub queues: Vec<QueueChart>,
    pub apps: Vec<(Colour, AppLife)>,
    pub notes: Vec<String>,
    pub zoom: Vec<Button>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimeAxis {
    pub start: Millis,
    pub end: Millis,
    /// The time of day at 0s, if times are to be read off a clock.
    pub clock: Option<TimeOfDay>,
}

/// A queue's memory over time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueueChart {
    pub name: String,
    /// What the chart's height stands for.
    pub range: String,
    pub used: Steps,
    /// It includes what is used.
    pub wanted: Steps,
    pub guarantee: Steps,
    /// Unless it is off the chart.
    pub maximum: Option<Steps>,
    /// What the same queue uses in another run.
    pub other: Option<Steps>,
}

/// Fractions of a chart's height, each holding from its time until the next. The first value is zero.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Steps {
    pub times: Vec<Millis>,
    pub values: Vec<f32>,
    pub end: Millis,
}

/// An application waits for its master from `submitted`, and runs from `started`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AppLife {
    pub name: Text,
    pub submitted: Millis,
    pub started: Option<Millis>,
    pub end: Millis,
    /// Packed into as few lanes as they fit.
    pub containers: Vec<Vec<ContainerLife>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContainerLife {
    pub start: Millis,
    pub end: Millis,
    pub was_preempted: bool,
}

impl Page {
    /// From 0s to `end`, unless a figure has a range of its own.
    pub(super) fn time_axis(&self, end: Millis) -> TimeAxis {
        let (from, to) = self.figure().map_or((None, None), |figure| (figure.from, figure.to));
        let start = from.unwrap_or(0);
        TimeAxis { start, end: to.unwrap_or(end).max(start), clock: self.world().plan.scenario.clock }
    }
}

pub fn charts(page: &Page) -> ChartsView {
    let survey = &page.playback.survey;
    let (metrics, end) = (&survey.metrics, survey.metrics.now());
    let (queues, mut apps) = (busiest_queues(page, metrics), chosen_apps(page, metrics));
    // Before anything has been reserved, the plans are those that the run will come to.
    let planned = if end_of_plans(page.world()) > 0 { page.world() } else { &survey.world };
    let whole = page.time_axis(end.max(end_of_plans(planned)));
    let axis = page.zoom.map_or(whole, |(start, end)| TimeAxis { start, end, ..whole });
    if page.zoom.is_some() {
        apps.retain(|app| app.submitted <= axis.end && app.ended.is_none_or(|end| end >= axis.start));
    }
    let mut spans = FxHashMap::<AppId, Vec<&ContainerSpan>>::default();
    if apps.len() == 1 || metrics.spans().len() <= MAX_CONTAINERS {
        let is_drawn = |span: &&ContainerSpan| apps.len() > 1 || apps.iter().any(|app| app.id == span.id.app());
        for span in metrics.spans().iter().filter(is_drawn).take(MAX_CONTAINERS) {
            spans.entry(span.id.app()).or_default().push(span);
        }
    }
    let lives = apps.iter().take(MAX_APPS).map(|app| {
        let containers = lanes(spans.get(&app.id).map_or(&[], Vec::as_slice), end);
        (Colour::of(&survey.world, app.id), AppLife { containers, ..life(app, end) })
    });
    let notes = [
        left_out(queues.len(), MAX_QUEUES, "queue"),
        left_out(apps.len(), MAX_APPS, "application"),
        metrics.omissions(),
    ];
    ChartsView {
        axis,
        zoom: if page.controls().is_none() { zoom_buttons(page, axis, whole) } else { Vec::new() },
        plans: plan_charts(planned),
        queues: queues.iter().take(MAX_QUEUES).map(|queue| queue_chart(queue, end, None)).collect(),
        apps: lives.collect(),
        notes: notes.into_iter().flatten().collect(),
    }
}

/// Zooming keeps the present moment in the middle, if that is in sight.
fn zoom_buttons(page: &Page, TimeAxis { start, end, .. }: TimeAxis, whole: TimeAxis) -> Vec<Button> {
    let stretch = |label: &str, middle: Millis, length: Millis| {
        // Rounding must not leave a stretch that is all but the whole run.
        let last_start = whole.end.checked_sub(length).filter(|&last| last > whole.start + SHORTEST_STRETCH / 5);
        let start = last_start.map(|last| middle.saturating_sub(length / 2).clamp(whole.start, last));
        Button::new(label, Command::Zoom(start.map(|start| (start, start + length))))
    };
    let (length, middle) = (end - start, start.midpoint(end));
    let focus = Some(page.world().now).filter(|now| (start..=end).contains(now)).unwrap_or(middle);
    let mut buttons = vec![stretch("Zoom in", focus, (length / ZOOM_FACTOR).max(SHORTEST_STRETCH))];
    if page.zoom.is_some() {
        buttons.push(stretch("Zoom out", focus, length * ZOOM_FACTOR));
        buttons.extend([stretch("Earlier", start, length), stretch("Later", end, length)]);
    }
    buttons
}

/// The leaves, or those under the selected queue; if they are many, the busiest first.
pub fn busiest_queues<'a>(page: &Page, metrics: &'a Metrics) -> Vec<&'a QueueSeries> {
    let root = if let Some(Selection::Queue(path)) = &page.selection { path } else { "root" };
    let mut queues: Vec<_> = metrics.queues().filter(|queue| queue.is_leaf && is_within(&queue.path, root)).collect();
    if queues.len() > MAX_QUEUES {
        queues.sort_by_cached_key(|queue| std::cmp::Reverse(queue.points.iter().map(wanted).max()));
    }
    queues
}

fn chosen_apps<'a>(page: &Page, metrics: &'a Metrics) -> Vec<&'a AppRecord> {
    let is_chosen = |app: &&AppRecord| match &page.selection {
        Some(Selection::Job(name)) => app.name == *name || metrics.apps().len() <= MAX_APPS,
        Some(Selection::Queue(path)) => is_within(&app.queue, path),
        _ => true,
    };
    metrics.apps().iter().filter(is_chosen).collect()
}

fn wanted(point: &QueuePoint) -> i64 {
    point.used.memory.saturating_add(point.pending.memory)
}

/// `other` is the same queue in another run, with that run's end.
pub fn queue_chart(queue: &QueueSeries, end: Millis, other: Option<(&QueueSeries, Millis)>) -> QueueChart {
    let points = queue.points.iter().chain(other.iter().flat_map(|(other, _)| &other.points));
    let height = |point: &QueuePoint| {
        wanted(point).min(point.max.memory.saturating_mul(5) / 4).max(point.guaranteed.memory).max(point.used.memory)
    };
    let top = points.map(height).max().unwrap_or(0);
    let maximums = || queue.points.iter().map(|point| point.max.memory);
    let top = maximums().filter(|&max| max <= top.saturating_mul(2)).fold(top, i64::max);
    let shows_maximum = maximums().any(|max| max > 0 && max <= top);
    QueueChart {
        name: name_in_plan(&queue.path).unwrap_or_else(|| queue.path.trim_start_matches("root.").into()),
        range: format!("0–{}", rough_memory(top)),
        used: steps(queue, end, top, |point| point.used.memory),
        wanted: steps(queue, end, top, wanted),
        guarantee: steps(queue, end, top, |point| point.guaranteed.memory),
        maximum: shows_maximum.then(|| steps(queue, end, top, |point| point.max.memory)),
        other: other.map(|(other, end)| steps(other, end, top, |point| point.used.memory)),
    }
}

fn steps(queue: &QueueSeries, end: Millis, top: i64, value: fn(&QueuePoint) -> i64) -> Steps {
    let mut steps = Steps { times: Vec::new(), values: Vec::new(), end };
    for point in &queue.points {
        let value = fraction(value(point), top);
        if value != steps.values.last().copied().unwrap_or(0.0) {
            steps.times.push(point.time);
            steps.values.push(value);
        }
    }
    steps
}

/// Without its containers. `end` is that of the run.
pub fn life(app: &AppRecord, end: Millis) -> AppLife {
    let (name, end) = (app.name.clone(), app.ended.unwrap_or(end));
    AppLife { name, submitted: app.submitted, started: app.started, end, containers: Vec::new() }
}

pub fn lanes(spans: &[&ContainerSpan], end: Millis) -> Vec<Vec<ContainerLife>> {
    let mut lanes = Vec::<Vec<ContainerLife>>::new();
    for span in spans {
        let life = ContainerLife { start: span.start, end: span.end.unwrap_or(end), was_preempted: span.was_preempted };
        match lanes.iter_mut().find(|lane| lane.last().is_none_or(|last| last.end <= life.start)) {
            Some(lane) => lane.push(life),
            None => lanes.push(vec![life]),
        }
    }
    lanes
}
