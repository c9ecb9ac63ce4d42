//! `compare`: scenarios side by side.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::options::{self, Study};
use super::table::{self, printable};
use super::{Failure, progress};
use crate::controller::batch::{Alternative, Comparison, ComparisonReport, Row, Scope, export};
use crate::model::units;
use crate::scenario::Scalar;
use crate::text::{strings, verdict_lines};

/// Beyond so many, applications are listed only on request.
const FEW_APPS: usize = 20;
const FEW_DIFFERENCES: usize = 4;

#[derive(Args)]
pub struct Compare {
    /// The scenario that the others are measured against
    baseline: PathBuf,
    /// The other scenarios; without any, the baseline with the values of --set
    #[arg(required_unless_present = "set")]
    others: Vec<PathBuf>,
    /// Set a configuration key, or a field such as nodes.count, in the other scenarios; may be repeated
    #[arg(long, value_name = "PATH=VALUE", value_parser = options::key_and_value)]
    set: Vec<(String, Scalar)>,
    /// After the verdict, list every difference and the figures
    #[arg(long)]
    tables: bool,
    /// The same, with every application, however many there are
    #[arg(long)]
    apps: bool,
    #[command(flatten)]
    study: Study,
}

#[derive(Serialize)]
struct Named<'a> {
    scenarios: &'a [String],
    #[serde(flatten)]
    report: &'a ComparisonReport,
}

impl Compare {
    pub fn execute(self, json: bool, out: &mut impl Write) -> Result<(), Failure> {
        let others = if self.others.is_empty() { std::slice::from_ref(&self.baseline) } else { &self.others };
        let mut names = vec![self.baseline.display().to_string()];
        let suffix = if self.set.is_empty() { "" } else { " with --set" };
        names.extend(others.iter().map(|path| format!("{}{suffix}", path.display())));
        let baseline = options::plan(&self.baseline, &[])?;
        let others = others.iter().map(|path| options::plan(path, &self.set)).collect::<Result<_, _>>()?;
        let (mut comparison, csv) =
            (Comparison::new(baseline, others, self.study.effort.limits()), self.study.open_csv()?);
        while !comparison.tasks().is_empty() {
            progress::finish(comparison.tasks());
        }
        let report = comparison.result().expect("every task is done")?;
        csv.map(|sink| sink.fill(&export::comparison_csv(&report, &names))).transpose()?;
        match json {
            true => super::write_json(out, &Named { scenarios: &names, report: &report }),
            false => Ok(self.write_report(out, &report, &names)?),
        }
    }

    fn write_report(&self, out: &mut impl Write, report: &ComparisonReport, names: &[String]) -> io::Result<()> {
        let has_tables = self.tables || self.apps;
        (0..).zip(names).try_for_each(|(index, name)| writeln!(out, "{}  {}", letter(index), printable(name)))?;
        for (index, other) in (1..).zip(&report.alternatives) {
            writeln!(out, "\n{} against A, over {}:", letter(index), units::counted(report.seeds, "seed"))?;
            table::write_verdict(out, &verdict_lines(&other.goals, Some(&other.impacts)))?;
            write_alternative(out, &letter(index), other, if has_tables { usize::MAX } else { FEW_DIFFERENCES })?;
        }
        strings(&report.caveats).iter().try_for_each(|caveat| writeln!(out, "\n{}", printable(caveat)))?;
        if has_tables {
            write_figures(out, report, names, self.apps)
        } else {
            writeln!(out, "\n--tables lists the figures.")
        }
    }
}

/// A, B, and past Z their numbers.
fn letter(index: usize) -> String {
    ('A'..='Z').nth(index).map_or_else(|| format!("#{}", index + 1), String::from)
}

fn write_figures(out: &mut impl Write, report: &ComparisonReport, names: &[String], all_apps: bool) -> io::Result<()> {
    writeln!(out, "\nMean (lowest to highest) over {}:\n", units::counted(report.seeds, "seed"))?;
    let is_app = |row: &Row| matches!(row.scope, Scope::App(_));
    let groups: Vec<_> = report.rows.chunk_by(|one, next| one.scope == next.scope).collect();
    let apps = groups.iter().filter(|rows| is_app(&rows[0])).count();
    let lists_apps = all_apps || apps <= FEW_APPS;
    let mut lines = Vec::new();
    for rows in groups.iter().filter(|rows| lists_apps || !is_app(&rows[0])) {
        for (index, row) in rows.iter().filter(|row| !row.is_blank()).enumerate() {
            let what = [if index == 0 { row.scope.name() } else { "" }, row.measure.label()].map(String::from);
            let values = row.values.iter().map(|value| value.map_or("-".into(), |value| value.show(row.measure)));
            let contrasts = row.contrasts.iter().map(|contrast| contrast.show(row.measure));
            lines.push(what.into_iter().chain(values).chain(contrasts).collect());
        }
    }
    let changes = (1..names.len()).map(|index| format!("{} - A", letter(index)));
    let columns: Vec<_> = (0..names.len()).map(letter).chain(changes).collect();
    table::write(out, &["", ""].into_iter().chain(columns.iter().map(String::as_str)).collect::<Vec<_>>(), lines)?;
    if lists_apps { Ok(()) } else { writeln!(out, "\n--apps lists the {apps} applications.") }
}

fn write_alternative(out: &mut impl Write, letter: &str, alternative: &Alternative, most: usize) -> io::Result<()> {
    if alternative.differences.is_empty() {
        writeln!(out, "\n{letter} is set up as A is.")?;
    } else {
        writeln!(out, "\n{letter} differs from A in:")?;
    }
    for difference in alternative.differences.iter().take(most) {
        let [from, to] = [&difference.from, &difference.to].map(|value| value.as_deref().unwrap_or("(not set)"));
        writeln!(out, "  {}", printable(&format!("{}: {from} → {to}", difference.key)))?;
    }
    if alternative.differences.len() > most {
        writeln!(out, "  and {} more", alternative.differences.len() - most)?;
    }
    let Some(parting) = &alternative.divergence else {
        return writeln!(out, "\nUnder the first seed, A and {letter} make the same decisions throughout.");
    };
    writeln!(out, "\nUnder the first seed, they part at {}:", units::clock(parting.time))?;
    writeln!(
        out,
        "  A  {}\n  {letter}  {}",
        printable(&parting.baseline.to_string()),
        printable(&parting.other.to_string())
    )?;
    parting.release_difference.map_or(Ok(()), |change| writeln!(out, "The cause is {change}"))
}
