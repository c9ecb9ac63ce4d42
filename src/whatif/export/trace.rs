//! The Chrome trace format, which Perfetto opens: queues as counters, applications and containers as slices.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde_json::{Value, json};

use super::{AppRow, ContainerRow};
use crate::model::Millis;
use crate::sim::Metrics;

/// The format groups tracks by "process". Each node is one too, after these.
const QUEUES: usize = 1;
const APPLICATIONS: usize = 2;

/// A "process" and one of its "threads". No two threads share a number, and none has that of a process.
type Track = (usize, usize);

struct Writer {
    events: Vec<String>,
    tracks: usize,
}

impl Writer {
    fn add(&mut self, event: &Value) {
        self.events.push(event.to_string());
    }

    fn group(&mut self, pid: usize, name: &str) {
        self.add(&json!({ "ph": "M", "name": "process_name", "pid": pid, "args": { "name": name } }));
    }

    fn track(&mut self, pid: usize, name: &str) -> Track {
        self.tracks += 1;
        self.add(
            &json!({ "ph": "M", "name": "thread_name", "pid": pid, "tid": self.tracks, "args": { "name": name } }),
        );
        (pid, self.tracks)
    }

    fn slice(&mut self, (pid, tid): Track, name: &str, start: Millis, end: Millis, args: &Value) {
        let (ts, dur) = (micros(start), micros(end.saturating_sub(start)));
        self.add(&json!({ "ph": "X", "name": name, "pid": pid, "tid": tid, "ts": ts, "dur": dur, "args": args }));
    }

    fn counter(&mut self, name: &str, time: Millis, args: &Value) {
        self.add(&json!({ "ph": "C", "name": name, "pid": QUEUES, "ts": micros(time), "args": args }));
    }

    fn queues(&mut self, metrics: &Metrics) {
        self.group(QUEUES, "Queues (MB)");
        for point in metrics.cluster() {
            self.counter("cluster", point.time, &json!({ "size": point.size.memory, "used": point.used.memory }));
        }
        for queue in metrics.queues() {
            for point in &queue.points {
                let [used, guaranteed, max, pending] =
                    [point.used, point.guaranteed, point.max, point.pending].map(|amount| amount.memory);
                let amounts = json!({ "used": used, "guaranteed": guaranteed, "max": max, "pending": pending });
                self.counter(&queue.path, point.time, &amounts);
            }
        }
    }

    fn applications(&mut self, metrics: &Metrics) {
        self.group(APPLICATIONS, "Applications");
        for app in metrics.apps() {
            let (track, end) = (self.track(APPLICATIONS, &app.name), app.ended.unwrap_or(metrics.now()));
            let args = json!(AppRow::of(app));
            self.slice(track, "waiting", app.submitted, app.started.unwrap_or(end), &args);
            app.started.into_iter().for_each(|started| self.slice(track, "running", started, end, &args));
        }
    }

    /// Slices of one track must not overlap, so a node has as many as it ever had containers at once.
    fn containers(&mut self, metrics: &Metrics) {
        let mut nodes = IndexMap::<&str, BinaryHeap<Reverse<(Millis, Track)>>, FxBuildHasher>::default();
        for span in metrics.spans() {
            let node = nodes.entry(&span.node);
            let pid = APPLICATIONS + 1 + node.index();
            let tracks = node.or_insert_with(|| {
                self.group(pid, &span.node);
                BinaryHeap::new()
            });
            let is_free = tracks.peek().is_some_and(|&Reverse((free, _))| free <= span.start);
            let track = match is_free.then(|| tracks.pop()).flatten() {
                Some(Reverse((_, track))) => track,
                None => self.track(pid, &format!("slot {}", tracks.len() + 1)),
            };
            let (row, end) = (ContainerRow::of(span, metrics), span.end.unwrap_or(metrics.now()));
            let role = if span.is_am { " (master)" } else { "" };
            let fate = if span.was_preempted { " (preempted)" } else { "" };
            self.slice(track, &format!("{}{role}{fate}", row.app), span.start, end, &json!(row));
            tracks.push(Reverse((end, track)));
        }
    }
}

fn micros(time: Millis) -> u64 {
    time.saturating_mul(1000)
}

pub fn trace(metrics: &Metrics) -> String {
    let mut writer = Writer { events: Vec::new(), tracks: APPLICATIONS + metrics.spans().len() };
    writer.queues(metrics);
    writer.applications(metrics);
    writer.containers(metrics);
    let (events, about) = (writer.events.join(",\n"), json!({ "omissions": metrics.omissions() }));
    format!("{{\"displayTimeUnit\":\"ms\",\"otherData\":{about},\"traceEvents\":[\n{events}\n]}}\n")
}
