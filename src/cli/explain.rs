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
use crate::text::{RequestAnswers, Worded, Words, listed};
use crate::whatif::Task;
use crate::why::{self, Cause, CauseKey, Explainer, FixSearch, Reason, Remark, Setting, Topic, Waits};

/// For how many causes fixes are sought. Each search reruns the scenario dozens of times.
const MAX_SEARCHES: usize = 16;
/// For how many applications of one cause the reruns are judged.
const MAX_FOLLOWED: usize = 16;
/// How many nodes' verdicts `--app` shows.
const MAX_NODES: usize = 20;
/// How many applications are named in a list.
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
    notes: Vec<Worded<Remark>>,
    /// For each cause, the places in `apps` of those that wait for it.
    #[serde(skip)]
    causes: IndexMap<CauseKey, Vec<usize>>,
}

#[derive(Serialize)]
struct App {
    #[serde(flatten)]
    summary: AppSummary,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<Why>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<Worded<Remark>>,
    waited_ms: IndexMap<Reason, Millis>,
}

#[derive(Serialize)]
struct Why {
    #[serde(flatten)]
    first: Worded<Cause>,
    also: Vec<Worded<Cause>>,
    /// The first application that waits for the same cause, unless that is this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    same_as: Option<Text>,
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
        waits.catch_up(&world);
        let mut summary = world.summary(stopped);
        let jobs: IndexMap<&Text, &Job> = world.jobs.iter().map(|job| (&job.name, job)).collect();
        if let Some(name) = &self.app {
            summary.apps.retain(|app| *app.name == **name);
            summary.refusals.retain(|refusal| refusal.app.as_deref() == Some(name));
            if summary.apps.is_empty() {
                return Err(self.unknown(name, &world).into());
            }
        }
        let words = Words::new(&world);
        let mut explainer = Explainer::new(&world);
        let (mut apps, mut causes) = (Vec::<App>::new(), IndexMap::<_, Vec<usize>>::new());
        for summary in summary.apps {
            let job = jobs[&summary.name];
            let why = explainer.causes(job).map(|(key, also)| {
                let mut also: Vec<_> = also.into_iter().map(|cause| words.cause(cause)).collect();
                let alike = causes.entry(key).or_default();
                let same_as = alike.first().map(|&first| apps[first].summary.name.clone());
                alike.push(apps.len());
                let requests = if self.app.is_some() { why::verdicts(&world, job, MAX_NODES) } else { Vec::new() };
                let requests = requests.iter().map(|request| words.answers(request)).collect();
                Why { first: also.remove(0), also, same_as, requests, fixes: Vec::new(), conclusion: None }
            });
            let waited_ms = waits.of_job(&world, job).into_iter().collect();
            let notes = explainer.remarks(job).into_iter().map(|remark| words.remark(remark)).collect();
            apps.push(App { summary, why, notes, waited_ms });
        }
        let odd = world.rm.scheduler.cluster.nodes.values().filter(|node| !node.used.fits_in(node.size));
        let notes = odd.take(MAX_NODES).flat_map(|node| why::of_node(&world, node.id));
        let notes =
            notes.filter(|remark| remark.topic == Topic::Overcommitted).map(|remark| words.remark(remark)).collect();
        let mut report = Report {
            time_ms: world.now,
            stopped,
            containers: summary.containers,
            apps,
            refusals: summary.refusals,
            notes,
            causes,
        };
        let wanting = if self.no_fixes { Vec::new() } else { report.causes_that_want_fixes() };
        if !json {
            report.write_reasons(out)?;
            if !wanting.is_empty() {
                let causes = units::counted(wanting.len().min(MAX_SEARCHES), "cause");
                writeln!(out, "\nLooking for fixes for {causes}, by running the scenario again with each change.")?;
            }
            // The reasons are not to wait for the search.
            out.flush()?;
        }
        seek_fixes(&world, &jobs, &mut report.apps, &wanting, self.until);
        if json { super::write_json(out, &report) } else { Ok(report.write_fixes(out, &wanting)?) }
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
}

/// Fills in the fixes, with one search for each cause. `causes` has the places in `apps` of those that wait for each.
fn seek_fixes(world: &World, jobs: &IndexMap<&Text, &Job>, apps: &mut [App], causes: &[Vec<usize>], until: Millis) {
    let search = |alike: &Vec<usize>| {
        let followed: Vec<_> = alike.iter().take(MAX_FOLLOWED).map(|&place| jobs[&apps[place].summary.name]).collect();
        // A run that has stalled stays as it is, so a fix has until the time that was asked for.
        FixSearch::for_several(world, followed[0], &followed[1..], until)
    };
    let mut searches: Vec<_> = causes.iter().take(MAX_SEARCHES).map(search).collect();
    if !searches.is_empty() {
        progress::finish(searches.iter_mut().map(|search| search as &mut dyn Task).collect());
    }
    for (index, alike) in causes.iter().enumerate() {
        for (number, &place) in alike.iter().enumerate() {
            let App { summary, why: Some(why), .. } = &mut apps[place] else { continue };
            let ask = format!("ask with --app {}", summary.name);
            why.conclusion = match searches.get(index) {
                None => Some(format!("Fixes are sought for the first {MAX_SEARCHES} causes only; {ask}.")),
                Some(_) if number >= MAX_FOLLOWED => {
                    Some(format!("Fixes are tried for the first {MAX_FOLLOWED} that wait for one cause only; {ask}."))
                }
                Some(search) => {
                    why.fixes = search.fixes_for(number).iter().map(|fix| Fix::new(fix, Words::new(world))).collect();
                    let conclusion = search.conclusion_for(number);
                    conclusion
                        .map(|text| if number == 0 { text.to_string() } else { format!("{text} For more, {ask}.") })
                }
            };
        }
    }
}

impl Fix {
    fn new(fix: &why::Fix, words: Words) -> Self {
        let text = format!("{}: {} {}", words.title(fix), fix.outcome, fix.cost);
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
        let value = value.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        writeln!(
            out,
            "           {}{}",
            printable(&format!("{key} = {value}")),
            if *is_default { " (default)" } else { "" }
        )
    })
}

impl Report {
    /// The causes that are more than messages on their way.
    fn causes_that_want_fixes(&self) -> Vec<Vec<usize>> {
        let is_routine = |place: usize| self.apps[place].why.as_ref().is_none_or(|why| why.first.reason.is_routine());
        self.causes.values().filter(|alike| !is_routine(alike[0])).cloned().collect()
    }

    /// Each cause once, under the first application that waits for it.
    fn write_reasons(&self, out: &mut impl Write) -> io::Result<()> {
        let waiting = self.apps.iter().filter(|app| app.why.is_some()).count();
        let stalled = if self.stopped == Stop::Stalled { ", when nothing can change any more" } else { "" };
        let all = units::counted(self.apps.len(), "application");
        writeln!(out, "At {}{stalled}: {waiting} of {all} waiting or refused.", units::duration(self.time_ms))?;
        for alike in self.causes.values() {
            self.write_cause(out, alike)?;
        }
        for app in self.apps.iter().filter(|app| app.why.is_none()) {
            if !app.notes.is_empty() || app.waited_ms.keys().any(|reason| !reason.is_routine()) {
                app.write(out)?;
            }
        }
        if !self.notes.is_empty() {
            writeln!(out, "\nNodes")?;
        }
        self.notes.iter().try_for_each(|note| with_settings(out, "Note", &note.text, &note.settings))
    }

    fn write_cause(&self, out: &mut impl Write, alike: &[usize]) -> io::Result<()> {
        let (first, others) = (&self.apps[alike[0]], &alike[1..]);
        first.write(out)?;
        if !others.is_empty() {
            paragraph(out, "Same", &format!("The same cause holds up {}.", self.names(others)))?;
        }
        for app in others.iter().take(MAX_NAMES).map(|&place| &self.apps[place]) {
            let mut own_notes = app.notes.iter().filter(|note| !first.notes.contains(note)).peekable();
            if own_notes.peek().is_some() {
                app.write_heading(out)?;
            }
            own_notes.try_for_each(|note| with_settings(out, "Note", &note.text, &note.settings))?;
        }
        Ok(())
    }

    /// The fixes for the first application of each cause.
    fn write_fixes(&self, out: &mut impl Write, causes: &[Vec<usize>]) -> io::Result<()> {
        for alike in causes.iter().take(MAX_SEARCHES) {
            let App { summary, why: Some(why), .. } = &self.apps[alike[0]] else { continue };
            writeln!(out, "\n{}", printable(&format!("For {} [{}]", summary.name, why.first.reason.code())))?;
            why.write_fixes(out)?;
        }
        if let Some(rest) = causes.get(MAX_SEARCHES..).filter(|rest| !rest.is_empty()) {
            let firsts: Vec<_> = rest.iter().map(|alike| alike[0]).collect();
            let text = format!("No fixes were sought for {}; ask with --app.", self.names(&firsts));
            writeln!(out, "\n{}", printable(&text))?;
        }
        Ok(())
    }

    /// The names of the applications at these places, as far as there is room.
    fn names(&self, places: &[usize]) -> String {
        let named = places.iter().take(MAX_NAMES).map(|&place| self.apps[place].summary.name.to_string());
        let rest = (places.len() > MAX_NAMES).then(|| format!("{} more", places.len() - MAX_NAMES));
        listed(&named.chain(rest).collect::<Vec<_>>())
    }
}

impl App {
    fn write_heading(&self, out: &mut impl Write) -> io::Result<()> {
        let AppSummary { name, state, queue, running, waiting, .. } = &self.summary;
        let tasks =
            if running + waiting > 0 { format!(", {running} running, {waiting} waiting") } else { String::new() };
        writeln!(out, "\n{}", printable(&format!("{name}: {state} in {queue}{tasks}")))
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        self.write_heading(out)?;
        if let Some(why) = &self.why {
            why.write_reasons(out)?;
        }
        self.notes.iter().try_for_each(|note| with_settings(out, "Note", &note.text, &note.settings))?;
        let spells = self.waited_ms.iter().filter(|(reason, _)| !reason.is_routine());
        let spells: Vec<_> =
            spells.map(|(reason, &time)| format!("{} for {}", units::duration(time), reason.code())).collect();
        if spells.is_empty() { Ok(()) } else { paragraph(out, "Waited", &spells.join(", ")) }
    }
}

impl Why {
    fn write_reasons(&self, out: &mut impl Write) -> io::Result<()> {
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
        Ok(())
    }

    fn write_fixes(&self, out: &mut impl Write) -> io::Result<()> {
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
