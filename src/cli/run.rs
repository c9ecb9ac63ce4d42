//! `run`: play a scenario and say how it went.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::Failure;
use super::options::{key_and_value, lesson_plans, plan};
use super::sink::Sink;
use super::table::{self, printable};
use crate::config::Origin;
use crate::controller::batch::{self, Listener, Metrics, RunReport, Stop, Summary, export};
use crate::import::{QueueReplay, SimulatedAndRecorded};
use crate::model::{Millis, units};
use crate::scenario::Scalar;

#[derive(Args)]
pub struct Run {
    /// A scenario file, TOML or JSON
    scenario: PathBuf,
    /// Play the file as a lesson, with its changes, actions and solutions; the report is that of its last run
    #[arg(long)]
    lesson: bool,
    /// Stop at this virtual time at the latest, such as 90s or 5m
    #[arg(long, value_name = "TIME", default_value = "7d", value_parser = units::parse_duration)]
    until: Millis,
    /// Set a configuration key, or a field such as nodes.count or apps.etl.at; may be repeated
    #[arg(long, value_name = "PATH=VALUE", value_parser = key_and_value)]
    set: Vec<(String, Scalar)>,
    /// Write every call made to the ResourceManager, one a line, as `rm` and the oracle read them
    #[arg(long, value_name = "FILE")]
    calls: Option<PathBuf>,
    /// Write every step as a sentence, as the page's event log does
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Write the lines that a real ResourceManager would log
    #[arg(long, value_name = "FILE")]
    hadoop_log: Option<PathBuf>,
    /// Write every step as a line of JSON, with its thread, its stack of Hadoop's methods and its object
    #[arg(long, value_name = "FILE")]
    steps: Option<PathBuf>,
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

impl Run {
    pub fn execute(self, json: bool, out: &mut impl Write) -> Result<(), Failure> {
        let plans =
            if self.lesson { lesson_plans(&self.scenario, &self.set)? } else { vec![plan(&self.scenario, &self.set)?] };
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
        let mut calls = self.calls.map(Sink::create).transpose()?;
        let mut log = self.log.map(Sink::create).transpose()?;
        let mut hadoop_log = self.hadoop_log.map(Sink::create).transpose()?;
        let mut steps = self.steps.map(Sink::create).transpose()?;
        let reports = plans.into_iter().map(|plan| {
            let listener = Listener {
                on_call: calls.as_mut().map(|sink| Box::new(|call| sink.line(call)) as _),
                on_line: log.as_mut().map(|sink| Box::new(|line| sink.line(line)) as _),
                on_step: steps.as_mut().map(|sink| Box::new(|step| sink.line(step)) as _),
                on_hadoop_line: hadoop_log.as_mut().map(|sink| Box::new(|line| sink.line(line)) as _),
                wants_metrics: !exports.is_empty(),
            };
            batch::Run::report(plan, self.until, listener)
        });
        let report = reports.reduce(|_, later| later).expect("there is a run");
        calls.into_iter().chain(log).chain(steps).chain(hadoop_log).try_for_each(Sink::close)?;
        if let Some(metrics) = report.metrics.as_ref().filter(|_| !exports.is_empty()) {
            super::warn(metrics.omissions().map(|what| Origin::default().problem(what)).as_slice());
            exports.into_iter().try_for_each(|(sink, format)| sink.fill(&format(metrics)))?;
        }
        let written =
            if json { super::write_json(out, &report) } else { write_report(out, &report).map_err(Failure::from) };
        // Decided whatever became of the output, so that `run | head` cannot pass by accident.
        let unmet = report.expectations.iter().filter(|verdict| !verdict.met);
        let unmet: Vec<_> =
            unmet.map(|it| printable(&format!("expected that {}, but {}", it.expected, it.found))).collect();
        if unmet.is_empty() { written } else { Err(Failure::Unmet(unmet.join("\n"))) }
    }
}

fn write_report(out: &mut impl Write, report: &RunReport) -> io::Result<()> {
    write_summary(out, &report.summary)?;
    if !report.held.is_empty() {
        writeln!(
            out,
            "\nNot submitted, since what they come after has not succeeded: {}",
            printable(&units::some_of(&report.held, 20))
        )?;
    }
    write_replay(out, &report.replay)?;
    if !report.expectations.is_empty() {
        writeln!(out, "\nExpectations:")?;
    }
    report.expectations.iter().try_for_each(|verdict| {
        let line = printable(&format!("{}: {}", verdict.expected, verdict.found));
        writeln!(out, "  {:<7}  {}", if verdict.met { "met" } else { "NOT MET" }, line)
    })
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
