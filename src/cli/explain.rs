//! `explain`: why each application waits, and what would end the wait.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::options::{key_and_value, plan};
use super::table::printable;
use super::{Failure, progress};
use crate::config::{Origin, Problem};
use crate::controller::batch::{
    AppExplanation, AppSummary, Explanation, MAX_SEARCHES, NotThere, Report, Setting, Stop, Why,
};
use crate::model::{Millis, units};
use crate::scenario::Scalar;
use crate::text::{RequestAnswers, listed};

/// How many applications are named in a list.
const MAX_NAMES: usize = 8;

#[derive(Args)]
pub struct Explain {
    /// A scenario file, TOML or JSON
    scenario: PathBuf,
    /// The moment to explain, such as 90s or 5m; by default, when nothing can change any more
    #[arg(long, value_name = "TIME", default_value = "7d", value_parser = units::parse_duration)]
    until: Millis,
    /// Explain the longest wait up to --until, at a moment in the middle of it
    #[arg(long)]
    longest_wait: bool,
    /// Explain only the application with this name or imported id, with each node's verdict on its requests
    #[arg(long, value_name = "NAME")]
    app: Option<String>,
    /// Set a configuration key, or a field such as nodes.count or apps.etl.at; may be repeated
    #[arg(long, value_name = "PATH=VALUE", value_parser = key_and_value)]
    set: Vec<(String, Scalar)>,
    /// Give the reasons only, without the reruns that look for fixes
    #[arg(long)]
    no_fixes: bool,
}

impl Explain {
    pub fn execute(self, json: bool, out: &mut impl Write) -> Result<(), Failure> {
        let explain = if self.longest_wait { Explanation::at_longest_wait } else { Explanation::new };
        let explanation = explain(plan(&self.scenario, &self.set)?, self.until, self.app.as_deref());
        let mut explanation = explanation.map_err(|why| not_there(self.app.as_deref().unwrap_or_default(), why))?;
        let wanting = if self.no_fixes { Vec::new() } else { explanation.report.causes_that_want_fixes() };
        if !json {
            explanation.report.write_reasons(out)?;
            if !wanting.is_empty() {
                let causes = units::counted(wanting.len().min(MAX_SEARCHES), "cause");
                writeln!(out, "\nLooking for fixes for {causes}, by running the scenario again with each change.")?;
            }
            // The reasons are not to wait for the search.
            out.flush()?;
        }
        explanation.seek_fixes(&wanting, progress::finish);
        let report = &explanation.report;
        if json { super::write_json(out, report) } else { Ok(report.write_fixes(out, &wanting)?) }
    }
}

fn not_there(name: &str, why: NotThere) -> Problem {
    Origin::new(if name.is_empty() { "--longest-wait" } else { "--app" }).problem(match why {
        NotThere::NeverWaits(Some(name)) => format!("`{name}` never waits, and is not refused"),
        NotThere::NeverWaits(None) => "no application waits, or is refused".into(),
        NotThere::NotSubmittedUntil(due) => {
            format!("`{name}` is not submitted until {}; give a later --until", units::duration(due))
        }
        NotThere::Held(awaited) => {
            format!(
                "`{name}` has not been submitted, since it waits for {} to succeed",
                units::some_of(awaited, MAX_NAMES)
            )
        }
        NotThere::Unknown(names) if names.is_empty() => format!("there is no application `{name}`"),
        NotThere::Unknown(names) => {
            let more = if names.len() > MAX_NAMES { " and more" } else { "" };
            format!(
                "there is no application `{name}`; there are {}{more}",
                names[..names.len().min(MAX_NAMES)].join(", ")
            )
        }
    })
}

/// Writes a paragraph with `lead` in the margin, broken at spaces.
pub(super) fn paragraph(out: &mut impl Write, lead: &str, text: &str) -> io::Result<()> {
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
    /// Each cause once, under the first application that waits for it.
    fn write_reasons(&self, out: &mut impl Write) -> io::Result<()> {
        let waiting = self.apps.iter().filter(|app| app.why.is_some()).count();
        let stalled = if self.stopped == Stop::Stalled { ", when nothing can change any more" } else { "" };
        let all = units::counted(self.apps.len(), "application");
        let clock = self.time_of_day.map(|time| format!(" ({time})")).unwrap_or_default();
        writeln!(out, "At {}{clock}{stalled}: {waiting} of {all} waiting or refused.", units::duration(self.time_ms))?;
        for alike in &self.causes {
            self.write_cause(out, alike)?;
        }
        for app in self.apps.iter().filter(|app| app.why.is_none()) {
            if !app.notes.is_empty()
                || app.hadoop_diagnostics.is_some()
                || app.waited_ms.keys().any(|reason| !reason.is_routine())
            {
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
            let AppExplanation { summary, why: Some(why), .. } = &self.apps[alike[0]] else { continue };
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

impl AppExplanation {
    fn write_heading(&self, out: &mut impl Write) -> io::Result<()> {
        let AppSummary { name, id, state, status, queue, running, waiting, executors, .. } = &self.summary;
        let tasks = match executors.filter(|it| it.wanted + it.running > 0) {
            Some(it) => {
                format!(", {} of {}", it.running, crate::model::units::counted(it.wanted.max(it.running), "executor"))
            }
            None if running + waiting > 0 => format!(", {running} running, {waiting} waiting"),
            None if *state == "FINISHED" && *status != "SUCCEEDED" => format!(", with status {status}"),
            None => String::new(),
        };
        let id = id.as_ref().map(|id| format!(" ({id})")).unwrap_or_default();
        writeln!(out, "\n{}", printable(&format!("{name}{id}: {state} in {queue}{tasks}")))
    }

    /// Each text stays on one line, so that it can be searched for.
    fn write_hadoops_words(&self, out: &mut impl Write) -> io::Result<()> {
        for (kind, text) in [("diagnostics", &self.hadoop_diagnostics), ("exception", &self.hadoop_exception)] {
            if let Some(text) = text {
                writeln!(out, "  Hadoop {kind}: {}", printable(text.replace('\n', " ").trim_end()))?;
            }
        }
        Ok(())
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        self.write_heading(out)?;
        if let Some(why) = &self.why {
            why.write_reasons(out)?;
        }
        self.notes.iter().try_for_each(|note| with_settings(out, "Note", &note.text, &note.settings))?;
        self.write_hadoops_words(out)?;
        let spells = self.waited_ms.iter().filter(|(reason, _)| !reason.is_routine());
        let spells: Vec<_> =
            spells.map(|(reason, &time)| format!("{} for {}", units::duration(time), reason.code())).collect();
        if spells.is_empty() { Ok(()) } else { paragraph(out, "Waited", &spells.join(", ")) }
    }
}

impl Why {
    pub(super) fn write_causes(&self, out: &mut impl Write) -> io::Result<()> {
        for (lead, cause) in [("Why", &self.first)].into_iter().chain(self.also.iter().map(|cause| ("Also", cause))) {
            with_settings(out, lead, &format!("[{}] {}", cause.reason.code(), cause.text), &cause.settings)?;
        }
        Ok(())
    }

    fn write_reasons(&self, out: &mut impl Write) -> io::Result<()> {
        self.write_causes(out)?;
        for RequestAnswers { request, nodes, nodes_left_out } in &self.requests {
            paragraph(out, "Nodes", &format!("On {request}:"))?;
            nodes.iter().try_for_each(|answer| paragraph(out, "", &format!("{}: {}", answer.node, answer.text)))?;
            if *nodes_left_out > 0 {
                paragraph(out, "", &format!("and {nodes_left_out} more"))?;
            }
        }
        Ok(())
    }

    pub(super) fn write_fixes(&self, out: &mut impl Write) -> io::Result<()> {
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
