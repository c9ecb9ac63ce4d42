//! Snapshots and traces of a cluster, gathered into one description of its nodes and its work.

mod dynoyarn;
mod log;
mod printouts;
mod report;
mod rest;
mod rest_queues;
mod rumen;
mod sls;
mod synth;
mod tasks;
mod timeline;
mod trace;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

pub use log::{LogExtract, Oversize, first_log_time};
pub use printouts::{Printout, resource_after};
pub use report::{RecordProblem, RecordingNote, Treatment};

use super::files::ConfigFile;
use crate::config::json::{Json, Loose};
use crate::config::{Origin, Problem, Properties};
use crate::model::Millis;
use crate::scenario::{Action, ActionKind, AppSpec, MAX_APPS, MAX_NODES, Memory, NodeSpec, TimeOfDay};

/// No time in a trace is later, counted from 1970 or from the start.
const MAX_MILLIS: u64 = 1 << 43;
/// No task runs for longer: five years.
const MAX_SPAN: Millis = 157_000_000_000;
/// A time past this, four months, is a date and not counted from the start.
const FIRST_DATE: Millis = 10_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Scheduler,
    Metrics,
    Nodes,
    Apps,
    SlsJobs,
    SlsNodes,
    Synth,
    Rumen,
    DynoYarn,
}

impl Kind {
    /// A record may be a whole reply, or what `jq` has taken out of a reply.
    fn of(record: &Value) -> Option<Self> {
        let marks = [
            ("nodeHostName", Self::Nodes),
            ("availMemoryMB", Self::Nodes),
            ("startedTime", Self::Apps),
            ("schedulerInfo", Self::Scheduler),
            ("rootQueue", Self::Scheduler),
            ("activeNodes", Self::Metrics),
            ("rack", Self::SlsNodes),
            ("scheduler", Self::Scheduler),
            ("clusterMetrics", Self::Metrics),
            ("nodes", Self::Nodes),
            ("node", Self::Nodes),
            ("apps", Self::Apps),
            ("app", Self::Apps),
            ("job.tasks", Self::SlsJobs),
            ("num.nodes", Self::SlsJobs),
            ("workloads", Self::Synth),
            ("mapTasks", Self::Rumen),
            ("resourceRequestSpecs", Self::DynoYarn),
        ];
        // A scenario has `nodes` and `apps` too, but as lists.
        let has = |mark: &str| {
            record.get(mark).is_some_and(|it| !matches!(mark, "nodes" | "apps") || !it.is_array())
                && record.get("version").is_none()
        };
        let is_root_queue = record["queueName"] == "root" && record.get("queues").is_some();
        marks.iter().find(|(mark, _)| has(mark)).map(|&(_, kind)| kind).or(is_root_queue.then_some(Self::Scheduler))
    }
}

pub fn is_recording(json: &Json) -> bool {
    records(json).any(|(_, record)| Kind::of(record).is_some())
}

/// A record without the members that a whole reply wraps it in.
fn unwrapped<'a>(record: &'a Value, wrappers: &[&str]) -> &'a Value {
    wrappers.iter().fold(record, |record, wrapper| record.get(wrapper).unwrap_or(record))
}

/// The values of a stream or of a list, each with the line on which it, or its list, starts.
fn records(json: &Json) -> impl Iterator<Item = (u32, &Value)> {
    json.values.iter().flat_map(|(line, value)| value.items().iter().map(move |record| (*line, record)))
}

#[derive(Default)]
pub struct Recording {
    /// The machines that a list of nodes gives, by host name.
    pub hosts: IndexMap<String, NodeSpec>,
    /// The machines that a trace implies, which count only if there is no such list.
    pub implied_hosts: IndexMap<String, NodeSpec>,
    /// The machines that a log names. They complete any other list.
    pub logged_hosts: IndexMap<String, NodeSpec>,
    /// Those of which nothing but the name is known.
    pub host_names: Vec<String>,
    /// Memory and vcores in all, by label; the empty name stands for no label.
    pub totals: IndexMap<String, (u64, u64)>,
    pub node_count: Option<u32>,
    /// Whether each label is exclusive, where that is known.
    pub labels: IndexMap<String, bool>,
    /// Their stages name hosts as the files do.
    pub apps: Vec<AppSpec>,
    /// They name hosts as the files do.
    pub actions: Vec<Action>,
    /// The time of day of the first submission, if the times are dates.
    pub clock: Option<TimeOfDay>,
    pub queue_file: Option<ConfigFile>,
    /// What a log says of Capacity's queues: each one's part of its parent, by its last name.
    pub shares: IndexMap<String, f64>,
    /// Keys that hold unless the configuration has them.
    pub defaults: Vec<(String, String)>,
    pub notes: Vec<RecordingNote>,
    /// The records of the current file that were left out.
    skipped: Vec<Problem>,
    bytes_of_jobs: usize,
    log: Option<log::Log>,
    /// Whether the dates are those of a log, and not UTC.
    has_local_times: bool,
    /// Where in `apps` each application of a reply or a job history stands, by its id.
    app_ids: FxHashMap<String, usize>,
    /// The names that people know applications by, by id.
    job_names: FxHashMap<String, String>,
    /// The ids of the nodes that replies have listed.
    node_ids: FxHashSet<String>,
    /// The names that a note is due on, by what is to be said of them.
    named: IndexMap<Treatment, Vec<String>>,
}

impl Recording {
    /// `keys` may give the sizes that a trace leaves out.
    pub fn add(&mut self, file: &str, json: &Json, keys: &Properties) -> Result<(), Problem> {
        let (sizes, apps_before) = (trace::Sizes::of(keys), self.apps.len());
        // A trace's later records may lack the member by which its first is known.
        let Some(mut kind) = records(json).find_map(|(_, record)| Kind::of(record)) else { return Ok(()) };
        for (line, record) in records(json) {
            let origin = Origin::new(file).at_line(line);
            kind = Kind::of(record).unwrap_or(kind);
            let read = match kind {
                Kind::Scheduler => self.add_scheduler(unwrapped(record, &["scheduler", "schedulerInfo"])),
                Kind::Metrics => self.add_metrics(unwrapped(record, &["clusterMetrics"])),
                Kind::Nodes => self.add_rest_nodes(file, unwrapped(record, &["nodes", "node"])),
                Kind::Apps => self.add_rest_apps(file, unwrapped(record, &["apps", "app"]), keys),
                Kind::SlsNodes => self.add_rack(record, &sizes),
                Kind::Synth => self.add_synth(record, &sizes),
                Kind::SlsJobs => self.add_sls_job(record, &sizes),
                Kind::Rumen => self.add_rumen_job(record, &sizes),
                Kind::DynoYarn => self.add_dynoyarn_app(record),
            };
            match read {
                // The simulator that these traces are for passes over a bad job too.
                Err(why) if matches!(kind, Kind::SlsJobs | Kind::Rumen | Kind::DynoYarn) => {
                    self.skipped.push(origin.clone().problem(why));
                }
                read => read.map_err(|why| origin.clone().problem(why))?,
            }
            if self.apps.len() > MAX_APPS {
                return Err(origin.problem(RecordProblem::TooManyApps));
            } else if self.hosts.len().max(self.implied_hosts.len()) > MAX_NODES {
                return Err(origin.problem(RecordProblem::TooManyNodes));
            }
        }
        let skipped = std::mem::take(&mut self.skipped);
        match skipped.first() {
            Some(first) if self.apps.len() == apps_before => return Err(first.clone()),
            Some(first) => self.note(RecordingNote::JobsSkipped { count: skipped.len(), first: first.clone() }),
            None => {}
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        let has_hosts = [&self.hosts, &self.implied_hosts, &self.logged_hosts].iter().any(|hosts| !hosts.is_empty());
        let has_nodes = has_hosts || self.node_count.is_some() || !self.host_names.is_empty();
        !has_nodes && self.totals.is_empty() && self.apps.is_empty() && self.queue_file.is_none()
    }

    /// Has one note say `what` of all the names that it is said of.
    fn note_of(&mut self, what: Treatment, name: &str) {
        self.named.entry(what).or_default().push(name.into());
    }

    /// Adds an application whose name is its id. Of two records with one id, the longer run counts.
    fn add_once(&mut self, app: AppSpec) {
        let Some(&index) = self.app_ids.get(&app.name) else {
            self.app_ids.insert(app.name.clone(), self.apps.len());
            self.apps.push(app);
            return;
        };
        self.note_of(Treatment::ListedTwice, &app.name);
        let run_time = |app: &AppSpec| app.recorded.as_ref().map(|recorded| recorded.run_time);
        if run_time(&app) > run_time(&self.apps[index]) {
            self.apps[index] = app;
        }
    }

    fn note(&mut self, note: RecordingNote) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Counts dates from the first of them, gives every application a name of its own, and completes the notes.
    pub fn finish(&mut self, keys: &Properties) -> Result<(), RecordProblem> {
        self.finish_log(keys)?;
        self.count_from_start()?;
        let names = self.name_apps();
        for (what, subjects) in std::mem::take(&mut self.named) {
            let names = subjects.into_iter().map(|subject| names.get(&subject).cloned().unwrap_or(subject)).collect();
            self.notes.push(RecordingNote::Treated { what, names });
        }
        Ok(())
    }

    /// Until now, applications and the actions on them go by their ids. Returns the name for each id.
    fn name_apps(&mut self) -> FxHashMap<String, String> {
        let (mut uses, mut names) = (FxHashMap::<String, u32>::default(), FxHashMap::default());
        for app in &mut self.apps {
            let id = app.name.clone();
            if let Some(name) = self.job_names.get(&id).filter(|name| !name.trim().is_empty() && **name != id) {
                (app.name, app.id) = (name.clone(), Some(id.clone()));
            }
            // A name with a number added may be taken as well.
            loop {
                let count = uses.entry(app.name.clone()).or_default();
                *count += 1;
                if *count == 1 {
                    break;
                }
                app.name += &format!(" ({count})");
                self.named.entry(Treatment::Renamed).or_default().push(app.name.clone());
            }
            names.entry(id).or_insert(app.name.clone());
        }
        for action in &mut self.actions {
            if let ActionKind::Kill { app, .. } | ActionKind::Move { app, .. } | ActionKind::SetPriority { app, .. } =
                &mut action.kind
            {
                app.clone_from(&names[app]);
            }
        }
        names
    }
}

/// A member that must be a number from 0 to `most` if it is there.
fn amount(record: &Value, name: &str, most: u64) -> Result<Option<u64>, RecordProblem> {
    let value = &record[name];
    let fitting = value.number().filter(|number| (0.0..=most as f64).contains(number));
    match fitting {
        None if !value.is_null() => {
            Err(RecordProblem::OutOfRange { name: name.into(), value: value.to_string(), most })
        }
        _ => Ok(fitting.map(|number| number.round() as u64)),
    }
}

/// Megabytes or vcores; 0 counts as not given.
fn quantity(record: &Value, name: &str) -> Result<Option<u32>, RecordProblem> {
    let most = if name.to_ascii_lowercase().contains("core") { 1_000_000 } else { 1 << 30 };
    Ok(amount(record, name, most)?.filter(|&amount| amount > 0).map(|amount| amount as u32))
}

pub fn node(rack: &str, megabytes: u32, vcores: u32) -> NodeSpec {
    let parts: Vec<_> = rack.split('/').map(str::trim).filter(|part| !part.is_empty()).collect();
    let rack = if parts.is_empty() { "/default-rack".into() } else { format!("/{}", parts.join("/")) };
    NodeSpec { rack, memory: Memory(megabytes.into()), vcores, ..NodeSpec::default() }
}
