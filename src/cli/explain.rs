//! `explain`: why each application waits, and what would end the wait.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use indexmap::IndexMap;
use serde::Serialize;

use super::options::{key_and_value, plan};
use super::table::printable;
use super::{Failure, progress};
use crate::config::Origin;
use crate::model::{Millis, Text, units};
use crate::scenario::{Overrides, Scalar};
use crate::sim::{AppSummary, Job, RefusedAction, Stop, World};
use crate::whatif::Task;
use crate::why::{self, Cause, FixSearch, Reason, Remark, RequestAnswers, Setting, Topic, Waits};

/// Each search reruns the scenario dozens of times.
const MAX_SEARCHES: usize = 16;
/// How many nodes' verdicts `--app` shows.
const MAX_NODES: usize = 20;
/// How many applications are named in place of one that is not there.
const MAX_NAMES: usize = 8;

#[derive(Args)]
pub struct Explain {
    /// A scenario file, TOML or JSON
    scenario: PathBuf,
    /// The moment to explain, such as 90s or 5m; by default, when nothing can change any more
    #[arg(long, value_name = "TIME", default_value = "7d", value_parser = units::parse_duration)]
    until: Millis,
    /// Explain only this application, with each node's verdict on its requests
    #[arg(long, value_name = "NAME")]
    app: Option<String>,
    /// Set a configuration key over the scenario's own; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, Scalar)>,
    /// Give the reasons only, without the reruns that look for fixes
    #[arg(long)]
    no_fixes: bool,
}

#[derive(Serialize)]
struct Report {
    time_ms: u64,
    stopped: Stop,
    containers: u64,
    apps: Vec<App>,
    refusals: Vec<RefusedAction>,
    /// What is odd about nodes' figures.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<Remark>,
}

#[derive(Serialize)]
struct App {
    #[serde(flatten)]
    summary: AppSummary,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<Why>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<Remark>,
    waited_ms: IndexMap<Reason, Millis>,
}

#[derive(Serialize)]
struct Why {
    #[serde(flatten)]
    first: Cause,
    also: Vec<Cause>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    requests: Vec<RequestAnswers>,
    fixes: Vec<Fix>,
    #[serde(skip_serializing_if = "Option::is_none")]
    conclusion: Option<String>,
}

#[derive(Serialize)]
struct Fix {
    #[serde(skip_serializing_if = "Option::is_none")]
    set: Option<Overrides>,
    text: String,
    complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    xml: Option<String>,
}

impl Explain {
    pub fn execute(self, json: bool, out: &mut impl Write) -> Result<(), Failure> {
        let (mut world, mut waits) = (World::new(plan(&self.scenario, &self.set)?), Waits::default());
        let stopped = world.run(self.until, |world| waits.observe(world));
        let mut summary = world.summary(stopped);
        let jobs: IndexMap<&Text, &Job> = world.jobs.iter().map(|job| (&job.name, job)).collect();
        if let Some(name) = &self.app {
            summary.apps.retain(|app| *app.name == **name);
            summary.refusals.retain(|refusal| refusal.app.as_deref() == Some(name));
            if summary.apps.is_empty() {
                return Err(self.unknown(name, &world).into());
            }
        }
        let explained = summary.apps.into_iter().map(|app| self.explain(&world, jobs[&app.name], app, &waits));
        let mut apps: Vec<_> = explained.collect();
        if !self.no_fixes {
            seek_fixes(&world, &jobs, &mut apps, self.until);
        }
        let odd = world.rm.scheduler.cluster.nodes.values().filter(|node| !node.used.fits_in(node.size));
        let notes = odd.take(MAX_NODES).flat_map(|node| why::of_node(&world, node.id));
        let notes = notes.filter(|remark| remark.topic == Topic::Overcommitted).collect();
        let report = Report {
            time_ms: world.now,
            stopped,
            containers: summary.containers,
            apps,
            refusals: summary.refusals,
            notes,
        };
        if json { super::write_json(out, &report) } else { Ok(report.write(out)?) }
    }

    fn unknown(&self, name: &str, world: &World) -> crate::config::Problem {
        let why = match world.jobs.iter().find(|job| *job.name == *name) {
            Some(job) => format!("`{name}` is not submitted until {}; give a later --until", units::duration(job.due)),
            None => {
                let names: Vec<_> = world.jobs.iter().take(MAX_NAMES).map(|job| &*job.name).collect();
                let some = if names.is_empty() { String::new() } else { format!("; there are {}", names.join(", ")) };
                format!(
                    "there is no application `{name}`{some}{}",
                    if world.jobs.len() > MAX_NAMES { " and more" } else { "" }
                )
            }
        };
        Origin::new("--app").problem(why)
    }

    fn explain(&self, world: &World, job: &Job, summary: AppSummary, waits: &Waits) -> App {
        let mut causes = why::of_job(world, job).into_iter();
        let why = causes.next().map(|first| {
            let requests = if self.app.is_some() { why::verdicts(world, job, MAX_NODES) } else { Vec::new() };
            Why { first, also: causes.collect(), requests, fixes: Vec::new(), conclusion: None }
        });
        let waited_ms = job.app.into_iter().flat_map(|app| waits.totals(app, world.now)).collect();
        App { summary, why, notes: why::remarks(world, job), waited_ms }
    }
}

/// Fills in the fixes of the applications that wait for more than messages.
fn seek_fixes(world: &World, jobs: &IndexMap<&Text, &Job>, apps: &mut [App], until: Millis) {
    let mut wanting: Vec<_> = apps
        .iter_mut()
        .filter_map(|app| Some((jobs[&app.summary.name], app.why.as_mut()?)))
        .filter(|(_, why)| !why.first.reason.is_routine())
        .collect();
    // A run that has stalled stays as it is, so a fix has until the time that was asked for.
    let mut searches: Vec<_> =
        wanting.iter().take(MAX_SEARCHES).map(|(job, _)| FixSearch::new(world, job, until)).collect();
    if !searches.is_empty() {
        progress::finish(searches.iter_mut().map(|search| search as &mut dyn Task).collect());
    }
    for (index, (job, why)) in wanting.iter_mut().enumerate() {
        let Some(search) = searches.get(index) else {
            why.conclusion =
                Some(format!("Fixes are sought for the first {MAX_SEARCHES} only; ask with --app {}.", job.name));
            continue;
        };
        (why.fixes, why.conclusion) = (search.fixes().iter().map(Fix::from).collect(), search.conclusion());
    }
}

impl From<&why::Fix> for Fix {
    fn from(fix: &why::Fix) -> Self {
        let text = format!("{}: {} {}", fix.title, fix.outcome, fix.cost);
        Self { set: fix.set().cloned(), text, complete: fix.is_complete, xml: fix.xml() }
    }
}

/// Writes a paragraph with `lead` in the margin, broken at spaces.
fn paragraph(out: &mut impl Write, lead: &str, text: &str) -> io::Result<()> {
    const WIDTH: usize = 100;
    let mut line = format!("  {lead:<6}");
    for word in printable(text).split(' ') {
        if line.chars().count() + word.chars().count() >= WIDTH && line.len() > 8 {
            writeln!(out, "{}", std::mem::replace(&mut line, " ".repeat(8)))?;
        }
        line = format!("{line} {word}");
    }
    writeln!(out, "{line}")
}

fn with_settings(out: &mut impl Write, lead: &str, text: &str, settings: &[Setting]) -> io::Result<()> {
    paragraph(out, lead, text)?;
    settings.iter().try_for_each(|Setting { key, value, is_default }| {
        let value = value.split_whitespace().collect::<Vec<_>>().join(" ");
        writeln!(
            out,
            "           {}{}",
            printable(&format!("{key} = {value}")),
            if *is_default { " (default)" } else { "" }
        )
    })
}

impl Report {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let waiting = self.apps.iter().filter(|app| app.why.is_some()).count();
        let stalled = if self.stopped == Stop::Stalled { ", when nothing can change any more" } else { "" };
        let all = units::counted(self.apps.len(), "application");
        writeln!(out, "At {}{stalled}: {waiting} of {all} waiting or refused.", units::duration(self.time_ms))?;
        for app in &self.apps {
            let has_waited = app.waited_ms.keys().any(|reason| !reason.is_routine());
            if app.why.is_some() || !app.notes.is_empty() || has_waited {
                app.write(out)?;
            }
        }
        if !self.notes.is_empty() {
            writeln!(out, "\nNodes")?;
        }
        self.notes.iter().try_for_each(|note| with_settings(out, "Note", &note.text, &note.settings))
    }
}

impl App {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let AppSummary { name, state, queue, running, waiting, .. } = &self.summary;
        let tasks =
            if running + waiting > 0 { format!(", {running} running, {waiting} waiting") } else { String::new() };
        writeln!(out, "\n{}", printable(&format!("{name}: {state} in {queue}{tasks}")))?;
        if let Some(why) = &self.why {
            why.write(out)?;
        }
        self.notes.iter().try_for_each(|note| with_settings(out, "Note", &note.text, &note.settings))?;
        let spells = self.waited_ms.iter().filter(|(reason, _)| !reason.is_routine());
        let spells: Vec<_> =
            spells.map(|(reason, &time)| format!("{} for {}", units::duration(time), reason.code())).collect();
        if spells.is_empty() { Ok(()) } else { paragraph(out, "Waited", &spells.join(", ")) }
    }
}

impl Why {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        for (lead, cause) in [("Why", &self.first)].into_iter().chain(self.also.iter().map(|cause| ("Also", cause))) {
            with_settings(out, lead, &format!("[{}] {}", cause.reason.code(), cause.text), &cause.settings)?;
        }
        for RequestAnswers { request, nodes, nodes_left_out } in &self.requests {
            paragraph(out, "Nodes", &format!("On {request}:"))?;
            nodes.iter().try_for_each(|answer| paragraph(out, "", &format!("{}: {}", answer.node, answer.text)))?;
            if *nodes_left_out > 0 {
                paragraph(out, "", &format!("and {nodes_left_out} more"))?;
            }
        }
        for fix in &self.fixes {
            paragraph(out, if fix.complete { "Fix" } else { "Helps" }, &fix.text)?;
            for (key, value) in fix.set.iter().flatten() {
                writeln!(out, "           --set {}", printable(&shell_word(&format!("{key}={}", value.0))))?;
            }
        }
        self.conclusion.iter().try_for_each(|text| paragraph(out, "Result", text))
    }
}

/// The text as one word of a POSIX shell.
fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "._-=,:%/".contains(c));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
