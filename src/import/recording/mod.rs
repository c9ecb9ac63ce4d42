//! Snapshots and traces of a cluster, gathered into one description of its nodes and its work.

mod dynoyarn;
mod rest;
mod rest_queues;
mod rumen;
mod sls;
mod synth;
mod tasks;
mod trace;

use indexmap::IndexMap;
use serde_json::Value;

use super::files::ConfigFile;
use crate::config::json::{Json, Loose};
use crate::config::{Origin, Problem, Properties};
use crate::model::{Millis, sort, units};
use crate::scenario::{AppSpec, MAX_APPS, MAX_NODES, Memory, NodeSpec};

/// No time in a trace is later, counted from 1970 or from the start.
const MAX_MILLIS: u64 = 1 << 43;
/// No task runs for longer: five years.
const MAX_SPAN: Millis = 157_000_000_000;
/// A time past this, four months, is a date and not counted from the start.
const FIRST_DATE: Millis = 10_000_000_000;
/// A longer stretch in which nothing was running is cut to this.
const LONGEST_LULL: Millis = 3_600_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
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
    pub fn of(json: &Json) -> Option<Self> {
        let marks = [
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
        let has = |record: &Value, mark: &str| {
            record.get(mark).is_some_and(|it| !matches!(mark, "nodes" | "apps") || !it.is_array())
                && record.get("version").is_none()
        };
        records(json).find_map(|(_, record)| marks.iter().find(|(mark, _)| has(record, mark))).map(|&(_, kind)| kind)
    }
}

/// The values of a stream or of a list, each with the line on which it, or its list, starts.
fn records(json: &Json) -> impl Iterator<Item = (u32, &Value)> {
    json.values.iter().flat_map(|(line, value)| value.items().iter().map(move |record| (*line, record)))
}

#[derive(Debug, Default)]
pub struct Recording {
    /// The machines that a list of nodes gives, by host name.
    pub hosts: IndexMap<String, NodeSpec>,
    /// Those that a trace implies, which count only if there is no such list.
    pub implied_hosts: IndexMap<String, NodeSpec>,
    /// Memory and vcores in all, by label; the empty name stands for no label.
    pub totals: IndexMap<String, (u64, u64)>,
    pub node_count: Option<u32>,
    /// Whether each label is exclusive, where that is known.
    pub labels: IndexMap<String, bool>,
    /// Their stages name hosts as the files do.
    pub apps: Vec<AppSpec>,
    pub queue_file: Option<ConfigFile>,
    /// Keys that hold unless the configuration has them.
    pub defaults: Vec<(String, String)>,
    pub notes: Vec<String>,
    /// The records of the current file that were left out.
    skipped: Vec<Problem>,
    bytes_of_jobs: usize,
}

impl Recording {
    /// `keys` may give the sizes that a trace leaves out.
    pub fn add(&mut self, file: &str, json: &Json, kind: Kind, keys: &Properties) -> Result<(), Problem> {
        let (sizes, apps_before) = (trace::Sizes::of(keys), self.apps.len());
        for (line, record) in records(json) {
            let origin = Origin::new(file).at_line(line);
            let read = match kind {
                Kind::Scheduler => self.add_scheduler(&record["scheduler"]["schedulerInfo"]),
                Kind::Metrics => self.add_metrics(&record["clusterMetrics"]),
                Kind::Nodes => self.add_rest_nodes(record),
                Kind::Apps => self.add_rest_apps(record, keys),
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
                return Err(origin.problem(format!("over the limit of {MAX_APPS} applications")));
            } else if self.hosts.len().max(self.implied_hosts.len()) > MAX_NODES {
                return Err(origin.problem(format!("over the limit of {MAX_NODES} nodes")));
            }
        }
        let skipped = std::mem::take(&mut self.skipped);
        match skipped.first() {
            Some(first) if self.apps.len() == apps_before => return Err(first.clone()),
            Some(first) => self.note(format!(
                "Left out {} that could not be read; the first: {first}.",
                units::counted(skipped.len(), "job")
            )),
            None => {}
        }
        Ok(())
    }

    fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Counts dates from the first submission, cuts long lulls short, and makes every name unique.
    pub fn settle_apps(&mut self) {
        sort::by_key(&mut self.apps, |app| app.at);
        let (mut shift, mut busy_until, mut lulls) = (None, 0, 0);
        for app in self.apps.iter_mut().filter(|app| app.at.0 > FIRST_DATE) {
            let shift = shift.get_or_insert(app.at.0);
            let excess = (app.at.0 - *shift).saturating_sub(busy_until + LONGEST_LULL);
            (*shift, lulls) = (*shift + excess, lulls + u32::from(excess > 0));
            app.at.0 -= *shift;
            busy_until = busy_until.max(app.at.0 + app.recorded.as_ref().map_or(MAX_SPAN, |it| it.run_time.0));
        }
        if lulls > 0 {
            self.note(format!("Cut {} in which nothing ran down to an hour each.", units::counted(lulls, "long gap")));
        }
        let end = self.apps.iter().map(|app| app.at.0 + app.recorded.as_ref().map_or(0, |it| it.run_time.0)).max();
        if let Some(days) = end.map(|end| end / 86_400_000).filter(|&days| days >= 7) {
            self.note(format!("The workload spans {days} days; `run` stops after 7 unless `--until` says otherwise."));
        }
        let mut uses = IndexMap::<String, u32>::new();
        for app in &mut self.apps {
            // A name with a number added may be taken as well.
            loop {
                let count = uses.entry(app.name.clone()).or_default();
                *count += 1;
                if *count == 1 {
                    break;
                }
                app.name += &format!(" ({count})");
            }
        }
    }
}

/// A member that must be a number from 0 to `most` if it is there.
fn amount(record: &Value, name: &str, most: u64) -> Result<Option<u64>, String> {
    let value = &record[name];
    let fitting = value.number().filter(|number| (0.0..=most as f64).contains(number));
    match fitting {
        None if !value.is_null() => {
            Err(format!("`{name}` is {:.40}, not a number from 0 to {most}", value.to_string()))
        }
        _ => Ok(fitting.map(|number| number.round() as u64)),
    }
}

/// Megabytes or vcores; 0 counts as not given.
fn quantity(record: &Value, name: &str) -> Result<Option<u32>, String> {
    let most = if name.to_ascii_lowercase().contains("core") { 1_000_000 } else { 1 << 30 };
    Ok(amount(record, name, most)?.filter(|&amount| amount > 0).map(|amount| amount as u32))
}

pub fn node(rack: &str, megabytes: u32, vcores: u32) -> NodeSpec {
    let parts: Vec<_> = rack.split('/').map(str::trim).filter(|part| !part.is_empty()).collect();
    let rack = if parts.is_empty() { "/default-rack".into() } else { format!("/{}", parts.join("/")) };
    let (memory, resources) = (Memory(megabytes.into()), Default::default());
    NodeSpec { count: 1, first: None, rack, memory, vcores, resources, label: None }
}
