//! `run`: play a scenario and say how it went.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::Failure;
use super::options::{key_and_value, plan};
use super::sink::Sink;
use super::table::{self, printable};
use crate::config::Origin;
use crate::import::{QueueReplay, SimulatedAndRecorded};
use crate::model::{Millis, units};
use crate::rm::wire;
use crate::scenario::Scalar;
use crate::sim::{Metrics, Occurrence, Stop, Summary, World};
use crate::text::Words;
use crate::trace::Tracer;
use crate::whatif::{Verdict, export};

#[derive(Args)]
pub struct Run {
    /// A scenario file, TOML or JSON
    scenario: PathBuf,
    /// Stop at this virtual time at the latest, such as 90s or 5m
    #[arg(long, value_name = "TIME", default_value = "7d", value_parser = units::parse_duration)]
    until: Millis,
    /// Set a configuration key over the scenario's own; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, Scalar)>,
    /// Write every call made to the ResourceManager, one a line, as `rm` and the oracle read them
    #[arg(long, value_name = "FILE")]
    calls: Option<PathBuf>,
    /// Write every step as a sentence, as the page's event log does
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Write each application's times and resource-seconds as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write each queue's use, guarantee, maximum and demand over time as CSV
    #[arg(long, value_name = "FILE")]
    queues_csv: Option<PathBuf>,
    /// Write each container's node, size, start and end as CSV
    #[arg(long, value_name = "FILE")]
    containers_csv: Option<PathBuf>,
    /// Write all of those as one JSON file
    #[arg(long, value_name = "FILE")]
    metrics: Option<PathBuf>,
    /// Write a trace that Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

#[derive(serde::Serialize)]
struct Report {
    #[serde(flatten)]
    summary: Summary,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    replay: Vec<QueueReplay>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    expectations: Vec<Verdict>,
}

impl Run {
    pub fn execute(self, json: bool, out: &mut impl Write) -> Result<(), Failure> {
        let plan = plan(&self.scenario, &self.set)?;
        let formats = [
            (self.csv, export::apps_csv as fn(&Metrics) -> String),
            (self.queues_csv, export::queues_csv),
            (self.containers_csv, export::containers_csv),
            (self.metrics, export::json),
            (self.trace, export::trace),
        ];
        // Opened first, so that a bad path does not cost a whole run.
        let exports =
            formats.into_iter().filter_map(|(path, format)| Some(Sink::create(path?).map(|sink| (sink, format))));
        let exports = exports.collect::<Result<Vec<_>, _>>()?;
        let is_replay = plan.scenario.apps.iter().any(|app| app.recorded.is_some());
        let mut metrics = (is_replay || !exports.is_empty()).then(Metrics::default);
        let mut calls = self.calls.map(Sink::create).transpose()?;
        let mut log = self.log.map(Sink::create).transpose()?;
        let mut world = World::new(plan);
        let mut tracer = Tracer::default();
        world.watch(calls.is_some() || log.is_some());
        let stopped = world.run(self.until, |world| {
            metrics.iter_mut().for_each(|metrics| metrics.observe(world));
            let entries = world.take_entries();
            for entry in &entries {
                if let (Some(calls), Occurrence::Call(_, call)) = (&mut calls, &entry.what) {
                    calls.line(wire::write_call(call, &world.rm.kernel.names));
                }
            }
            if let Some(log) = &mut log {
                for record in tracer.records(world, &entries) {
                    log.line(Words::new(world).line(record));
                }
            }
        });
        calls.into_iter().chain(log).try_for_each(Sink::close)?;
        if let Some(metrics) = &mut metrics {
            metrics.catch_up(&world);
            let omissions = metrics.omissions().filter(|_| !exports.is_empty());
            super::warn(omissions.map(|what| Origin::default().problem(what)).as_slice());
            exports.into_iter().try_for_each(|(sink, format)| sink.fill(&format(metrics)))?;
        }
        let expectations = world.plan.scenario.expect.iter().map(|expectation| expectation.check(&world)).collect();
        let replay = metrics.map(|metrics| crate::import::replay(&world, &metrics)).unwrap_or_default();
        let report = Report { summary: world.summary(stopped), replay, expectations };
        let written = if json { super::write_json(out, &report) } else { report.write(out).map_err(Failure::from) };
        // Decided whatever became of the output, so that `run | head` cannot pass by accident.
        let unmet = report.expectations.iter().filter(|verdict| !verdict.met);
        let unmet: Vec<_> =
            unmet.map(|it| printable(&format!("expected that {}, but {}", it.expected, it.found))).collect();
        if unmet.is_empty() { written } else { Err(Failure::Unmet(unmet.join("\n"))) }
    }
}

impl Report {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        write_summary(out, &self.summary)?;
        write_replay(out, &self.replay)?;
        if !self.expectations.is_empty() {
            writeln!(out, "\nExpectations:")?;
        }
        self.expectations.iter().try_for_each(|Verdict { met, expected, found }| {
            writeln!(
                out,
                "  {:<7}  {}",
                if *met { "met" } else { "NOT MET" },
                printable(&format!("{expected}: {found}"))
            )
        })
    }
}

fn write_summary(out: &mut impl Write, summary: &Summary) -> io::Result<()> {
    let verdict = match summary.stopped {
        Stop::Ended => "Everything had ended",
        Stop::Stalled => "Nothing could change any more",
        Stop::Time => "Stopped",
    };
    let containers = units::counted(summary.containers, "container");
    writeln!(out, "{verdict} at {}, after {containers}.", units::duration(summary.time_ms))?;
    let time = |millis: Option<u64>| millis.map_or("-".into(), units::clock);
    let rows = summary.apps.iter().map(|app| {
        let words = [&app.name, &app.queue, app.state, app.status].map(String::from);
        let counts = [app.running, app.waiting].map(|count| count.to_string());
        let times = [Some(app.submitted_ms), app.started_ms, app.ended_ms].map(time);
        [&words[..], &counts, &times].concat()
    });
    if !summary.apps.is_empty() {
        writeln!(out)?;
        let headings =
            ["APPLICATION", "QUEUE", "STATE", "STATUS", "RUNNING", "WAITING", "SUBMITTED", "STARTED", "ENDED"];
        table::write(out, &headings, rows.collect())?;
    }
    if summary.apps.iter().any(|app| app.preempted > 0) {
        writeln!(out, "\nPreempted:")?;
    }
    for app in summary.apps.iter().filter(|app| app.preempted > 0) {
        let (name, containers) = (printable(&app.name), units::counted(app.preempted, "container"));
        let (megabytes, vcores) = (app.lost_mb_seconds, app.lost_vcore_seconds);
        writeln!(out, "  {name} lost {containers}, with {megabytes} MB-seconds and {vcores} vcore-seconds of work")?;
    }
    if !summary.refusals.is_empty() {
        writeln!(out, "\nRefused:")?;
    }
    summary.refusals.iter().try_for_each(|refusal| {
        let target = refusal.app.as_ref().map(|app| format!(" {app}")).unwrap_or_default();
        writeln!(
            out,
            "  {}",
            printable(&format!("{}  {}{target}: {}", units::clock(refusal.time_ms), refusal.action, refusal.text))
        )
    })
}

fn write_replay(out: &mut impl Write, replay: &[QueueReplay]) -> io::Result<()> {
    if replay.is_empty() {
        return Ok(());
    }
    writeln!(out, "\nSimulated / recorded, summed over the applications that have ended:\n")?;
    let pair = |sums: Option<SimulatedAndRecorded>| {
        sums.map_or("-".into(), |sums| format!("{} / {}", sums.simulated, sums.recorded))
    };
    let rows = replay.iter().map(|row| {
        let [simulated, recorded] = [row.run_time_ms.simulated, row.run_time_ms.recorded].map(|millis| millis / 1000);
        let sums =
            [Some(SimulatedAndRecorded { simulated, recorded }), row.memory_seconds, row.vcore_seconds].map(pair);
        [&[row.queue.to_string(), row.apps.to_string(), row.left_out.to_string()][..], &sums].concat()
    });
    table::write(out, &["QUEUE", "ENDED", "LEFT OUT", "RUN TIME (S)", "MB-SECONDS", "VCORE-SECONDS"], rows.collect())
}
