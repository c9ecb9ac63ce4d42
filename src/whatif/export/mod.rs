//! Measurements as files for other tools.

mod csv;
mod trace;

use serde::Serialize;

pub use csv::{apps_csv, comparison_csv, containers_csv, queues_csv, sweep_csv};
pub use trace::trace;

use crate::model::{ContainerId, Millis};
use crate::sim::{AppRecord, ClusterPoint, ContainerSpan, Metrics, QueueSeries};

/// The CSV files have the same fields as columns.
#[derive(Default, Serialize)]
struct AppRow<'a> {
    name: &'a str,
    user: &'a str,
    queue: &'a str,
    state: &'a str,
    status: &'a str,
    submitted_ms: Millis,
    started_ms: Option<Millis>,
    ended_ms: Option<Millis>,
    mb_seconds: f64,
    vcore_seconds: f64,
    preempted: u32,
    lost_mb_seconds: f64,
}

#[derive(Default, Serialize)]
struct ContainerRow<'a> {
    id: Option<ContainerId>,
    app: &'a str,
    node: &'a str,
    memory_mb: i64,
    vcores: i64,
    start_ms: Millis,
    end_ms: Option<Millis>,
    is_master: bool,
    was_preempted: bool,
}

#[derive(Serialize)]
struct QueueWork<'a> {
    queue: &'a str,
    mb_seconds: f64,
    vcore_seconds: f64,
}

#[derive(Serialize)]
struct Everything<'a> {
    time_ms: Millis,
    resolution_ms: Millis,
    omissions: Option<String>,
    cluster: &'a [ClusterPoint],
    queues: Vec<&'a QueueSeries>,
    work: Vec<QueueWork<'a>>,
    apps: Vec<AppRow<'a>>,
    containers: Vec<ContainerRow<'a>>,
}

impl<'a> AppRow<'a> {
    fn of(app: &'a AppRecord) -> Self {
        Self {
            name: &app.name,
            user: &app.user,
            queue: &app.queue,
            state: app.state,
            status: app.status,
            submitted_ms: app.submitted,
            started_ms: app.started,
            ended_ms: app.ended,
            mb_seconds: app.work.mb_seconds(),
            vcore_seconds: app.work.vcore_seconds(),
            preempted: app.preempted,
            lost_mb_seconds: app.lost.mb_seconds(),
        }
    }
}

impl<'a> ContainerRow<'a> {
    fn of(span: &'a ContainerSpan, metrics: &'a Metrics) -> Self {
        Self {
            id: Some(span.id),
            app: metrics.app(span.id.app()).map_or("", |app| &app.name),
            node: &span.node,
            memory_mb: span.size.memory,
            vcores: span.size.vcores,
            start_ms: span.start,
            end_ms: span.end,
            is_master: span.is_am,
            was_preempted: span.was_preempted,
        }
    }
}

/// Everything that was measured.
pub fn json(metrics: &Metrics) -> String {
    let work = metrics.work_by_queue().map(|(queue, work)| QueueWork {
        queue,
        mb_seconds: work.mb_seconds(),
        vcore_seconds: work.vcore_seconds(),
    });
    let everything = Everything {
        time_ms: metrics.now(),
        resolution_ms: metrics.resolution(),
        omissions: metrics.omissions(),
        cluster: metrics.cluster(),
        queues: metrics.queues().collect(),
        work: work.collect(),
        apps: metrics.apps().iter().map(AppRow::of).collect(),
        containers: metrics.spans().iter().map(|span| ContainerRow::of(span, metrics)).collect(),
    };
    serde_json::to_string(&everything).expect("these are all plain records") + "\n"
}
