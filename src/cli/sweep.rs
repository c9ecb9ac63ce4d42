//! `sweep`: one path over several values, or two as a heat map.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::options::{self, Study};
use super::table::{self, printable};
use super::{Failure, files, progress};
use crate::config::{Origin, rooted_path};
use crate::controller::batch::{self, Axis, Measure, Scope, Spread, SweepReport, SweepRow, Tally, export};
use crate::model::units;
use crate::scenario::Grain;
use crate::text::strings;

const BAR_WIDTH: f64 = 20.0;
const SHADES: [char; 4] = ['░', '▒', '▓', '█'];

/// The first two are always shown; the rest if any value has one above zero.
const COLUMNS: [Measure; 6] = [
    Measure::Wait,
    Measure::RunTime,
    Measure::MemoryUse,
    Measure::NotStarted,
    Measure::NotSucceeded,
    Measure::Preempted,
];

#[derive(Args)]
pub struct Sweep {
    /// A scenario file, TOML or JSON
    scenario: PathBuf,
    /// A key, or a field such as nodes.count, and its values: 1,2,4 (with ; if values have commas), 0.1..0.5 or
    /// 1024..4096:512. With a second, every combination is run
    #[arg(value_name = "PATH=VALUES", required = true, num_args = 1..=2, value_parser = |text: &str| options::axis(text, Grain::Coarse))]
    axes: Vec<Axis>,
    /// Show this queue's figures instead of the cluster's
    #[arg(long, conflicts_with = "app")]
    queue: Option<String>,
    /// Show this application's figures instead of the cluster's
    #[arg(long, value_name = "NAME")]
    app: Option<String>,
    #[command(flatten)]
    study: Study,
}

impl Sweep {
    pub fn execute(self, json: bool, out: &mut impl Write) -> Result<(), Failure> {
        let scenario = files::parse_scenario(&self.scenario, &files::read_text(&self.scenario)?)?;
        let mut sweep = batch::Sweep::new(scenario, self.axes.clone(), self.study.effort.limits())?;
        let csv = self.study.open_csv()?;
        progress::finish(sweep.tasks());
        super::warn(&sweep.warnings());
        let report = sweep.result().expect("every task is done");
        csv.map(|sink| sink.fill(&export::sweep_csv(&report))).transpose()?;
        let scope = self.scope(&report)?;
        if json {
            return super::write_json(out, &report);
        }
        match &report.second_key {
            Some(across) => write_heat_map(out, &report, across, &scope)?,
            None => write_table(out, &report, &scope)?,
        }
        Ok(write_remarks(out, &report, &scope)?)
    }

    fn scope(&self, report: &SweepReport) -> Result<Scope, Failure> {
        let (flag, kind, name) = match (&self.queue, &self.app) {
            (Some(queue), _) => ("--queue", "queue", queue),
            (_, Some(app)) => ("--app", "app", app),
            _ => return Ok(Scope::Cluster),
        };
        let scopes = report.rows.iter().flat_map(|row| &row.figures).map(|figure| &figure.scope);
        let mut scopes = scopes.filter(|scope| scope.kind() == kind);
        let whole_name = if self.queue.is_some() { rooted_path(name) } else { name.clone() };
        // `batch` is root.batch if there is one, and only otherwise a leaf of that name further down.
        let exact = scopes.clone().find(|scope| scope.name() == whole_name);
        let is_leaf_of_that_name =
            |scope: &&Scope| matches!(scope, Scope::Queue(path) if path.rsplit('.').next() == Some(name));
        match exact.or_else(|| scopes.find(is_leaf_of_that_name)) {
            Some(scope) => Ok(scope.clone()),
            // The reasons are the answer then.
            None if report.rows.iter().all(|row| row.refused.is_some()) => Ok(Scope::Cluster),
            None => Err(Origin::new(flag).problem(format!("no run has figures for `{name}`")).into()),
        }
    }
}

fn write_table(out: &mut impl Write, report: &SweepReport, scope: &Scope) -> io::Result<()> {
    let (key, name, seeds) = (printable(&report.key), printable(scope.name()), units::counted(report.seeds, "seed"));
    writeln!(out, "{key}\n{name}, mean (lowest to highest) over {seeds}:\n")?;
    let has_goals = report.rows.iter().any(|row| !row.tallies.is_empty());
    let is_shown = |measure: &Measure| {
        COLUMNS[..2].contains(measure) || report.means(scope, *measure).is_some_and(|it| it.max > 0.0)
    };
    let columns: Vec<_> = COLUMNS.into_iter().filter(is_shown).collect();
    // The bars go to the column that the key moves most.
    let plotted = report.most_moved(scope, &columns);
    let line = |row: &SweepRow| {
        let value = if row.value.is_empty() { "(not set)" } else { &row.value };
        if row.refused.is_some() {
            return vec![value.into(), "refused".into()];
        }
        let cells = columns.iter().map(|&it| row.get(scope, it).map_or("-".into(), |spread| spread.show(it)));
        // A short bar would look like a good result.
        let is_partial =
            |(measure, _): &(Measure, Spread)| COLUMNS[..2].contains(measure) && row.shortfall(scope).is_some();
        let length = plotted
            .filter(|it| !is_partial(it))
            .and_then(|(measure, means)| Some(row.get(scope, measure)?.mean / means.max * BAR_WIDTH));
        let goals = has_goals.then(|| Tally::summary(&row.tallies));
        [value.into()]
            .into_iter()
            .chain(goals)
            .chain(cells)
            .chain(length.map(|length| "#".repeat(length.ceil() as usize)))
            .collect()
    };
    let mut headings: Vec<_> = columns.iter().map(|measure| measure.label().to_uppercase()).collect();
    headings.extend(plotted.map(|(measure, _)| format!("{}, TO SCALE", measure.label().to_uppercase())));
    let headings: Vec<_> =
        ["VALUE"].into_iter().chain(has_goals.then_some("GOALS")).chain(headings.iter().map(String::as_str)).collect();
    table::write(out, &headings, report.rows.iter().map(line).collect())
}

fn write_heat_map(out: &mut impl Write, report: &SweepReport, across: &str, scope: &Scope) -> io::Result<()> {
    let (measure, means) = report.heat_map(scope);
    let (name, seeds) = (printable(scope.name()), units::counted(report.seeds, "seed"));
    writeln!(out, "Down: {}\nAcross: {}", printable(&report.key), printable(across))?;
    writeln!(out, "{name}, {}, mean over {seeds}; darker is longer:\n", measure.label())?;
    let cell = |row: &SweepRow| {
        let Some((spread, means)) = row.get(scope, measure).zip(means) else {
            return if row.refused.is_some() { "refused" } else { "never" }.into();
        };
        let shade = SHADES[((means.place_of(spread.mean) * SHADES.len() as f64) as usize).min(SHADES.len() - 1)];
        let partial = if row.shortfall(scope).is_some() { "*" } else { "" };
        let mark = row.meets_goals().map_or("", |is_met| if is_met { " ✓" } else { " ✕" });
        format!("{shade}{shade} {}{partial}{mark}", measure.show(spread.mean))
    };
    let lines = report
        .rows
        .chunks(report.columns)
        .map(|rows| [rows[0].value.clone()].into_iter().chain(rows.iter().map(cell)).collect());
    let headings =
        report.rows[..report.columns].iter().map(|row| printable(row.second_value.as_deref().unwrap_or_default()));
    let headings: Vec<_> = [String::new()].into_iter().chain(headings).collect();
    table::write(out, &headings.iter().map(String::as_str).collect::<Vec<_>>(), lines.collect())?;
    if report.rows.iter().any(|row| row.meets_goals().is_some()) {
        writeln!(out, "\n✓ every goal is met, with every seed.")?;
    }
    if report.rows.iter().any(|row| row.shortfall(scope).is_some()) {
        writeln!(out, "\n* leaves out applications that never started or did not succeed.")?;
    }
    Ok(())
}

/// A heat map has too many cells to tell more of than why some were refused.
fn write_remarks(out: &mut impl Write, report: &SweepReport, scope: &Scope) -> io::Result<()> {
    let mut gap = "\n";
    for row in &report.rows {
        let mut remarks: Vec<_> = strings(&row.refused).iter().flat_map(|why| why.lines()).map(String::from).collect();
        if report.second_key.is_none() {
            let notes = strings(row.notes.iter().filter(|note| !report.caveats.contains(note)));
            let notes = [notes, strings(row.shortfall(scope))].concat();
            remarks.extend((!notes.is_empty()).then(|| notes.join(", ")));
            remarks.extend(
                row.tallies.iter().find(|tally| !tally.is_met()).map(|tally| format!("not met: {}", tally.line().text)),
            );
        }
        let values = row.second_value.iter().fold(row.value.clone(), |first, second| format!("{first} and {second}"));
        for remark in remarks {
            writeln!(out, "{}{}", std::mem::take(&mut gap), printable(&format!("{values}: {remark}")))?;
        }
    }
    report.caveats.iter().try_for_each(|caveat| writeln!(out, "\n{}", printable(&caveat.to_string())))
}
