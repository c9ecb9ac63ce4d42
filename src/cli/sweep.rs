//! `sweep`: one key over several values.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::options::{self, Study};
use super::table::{self, printable};
use super::{Failure, files, progress};
use crate::config::{Origin, rooted_path};
use crate::controller::batch::{self, Measure, Scope, Spread, SweepReport, SweepRow, export};
use crate::model::units;
use crate::text::strings;

const BAR_WIDTH: f64 = 20.0;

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
    /// The key and its values: KEY=1,2,4 (with ; if values have commas), KEY=0.1..0.5 or KEY=1024..4096:512
    #[arg(value_name = "KEY=VALUES", value_parser = key_and_values)]
    sweep: (String, Vec<String>),
    /// Show this queue's figures instead of the cluster's
    #[arg(long, conflicts_with = "app")]
    queue: Option<String>,
    /// Show this application's figures instead of the cluster's
    #[arg(long, value_name = "NAME")]
    app: Option<String>,
    #[command(flatten)]
    study: Study,
}

fn key_and_values(text: &str) -> Result<(String, Vec<String>), String> {
    let (key, values) = options::key_and_value(text)?;
    Ok((key, batch::Sweep::parse_values(&values.0).map_err(|why| why.to_string())?))
}

impl Sweep {
    pub fn execute(self, json: bool, out: &mut impl Write) -> Result<(), Failure> {
        let scenario = files::parse_scenario(&self.scenario, &files::read_text(&self.scenario)?)?;
        let mut sweep = batch::Sweep::new(scenario, &self.sweep.0, self.sweep.1.clone(), self.study.effort())?;
        let csv = self.study.open_csv()?;
        progress::finish(sweep.tasks());
        super::warn(&sweep.warnings());
        let report = sweep.result().expect("every task is done");
        csv.map(|sink| sink.fill(&export::sweep_csv(&report))).transpose()?;
        let scope = self.scope(&report)?;
        if json { super::write_json(out, &report) } else { Ok(write_report(out, &report, &scope)?) }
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

fn write_report(out: &mut impl Write, report: &SweepReport, scope: &Scope) -> io::Result<()> {
    let (key, name, seeds) = (printable(&report.key), printable(scope.name()), units::counted(report.seeds, "seed"));
    writeln!(out, "{key}\n{name}, mean (lowest to highest) over {seeds}:\n")?;
    let means = |measure| Spread::of(report.rows.iter().filter_map(|row| Some(row.get(scope, measure)?.mean)));
    let is_shown = |measure: &Measure| COLUMNS[..2].contains(measure) || means(*measure).is_some_and(|it| it.max > 0.0);
    let columns: Vec<_> = COLUMNS.into_iter().filter(is_shown).collect();
    // The bars go to the column that the key moves most.
    let moved = columns.iter().filter_map(|&measure| Some((measure, means(measure).filter(|it| it.min < it.max)?)));
    let plotted = moved.min_by(|(_, one), (_, other)| (one.min / one.max).total_cmp(&(other.min / other.max)));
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
        [value.into()].into_iter().chain(cells).chain(length.map(|length| "#".repeat(length.ceil() as usize))).collect()
    };
    let mut headings: Vec<_> = columns.iter().map(|measure| measure.label().to_uppercase()).collect();
    headings.extend(plotted.map(|(measure, _)| format!("{}, TO SCALE", measure.label().to_uppercase())));
    let headings: Vec<_> = ["VALUE"].into_iter().chain(headings.iter().map(String::as_str)).collect();
    table::write(out, &headings, report.rows.iter().map(line).collect())?;
    let mut gap = "\n";
    for row in &report.rows {
        let notes: Vec<_> = row.notes.iter().filter(|note| !report.caveats.contains(note)).cloned().collect();
        let notes = [strings(notes), strings(row.shortfall(scope))].concat();
        let notes = (!notes.is_empty()).then(|| notes.join(", "));
        for remark in strings(&row.refused).iter().flat_map(|why| why.lines()).chain(notes.as_deref()) {
            writeln!(out, "{}{}", std::mem::take(&mut gap), printable(&format!("{}: {remark}", row.value)))?;
        }
    }
    report.caveats.iter().try_for_each(|caveat| writeln!(out, "\n{}", printable(&caveat.to_string())))
}
