//! How the outcome moves with one path, or with two.

use serde::{Deserialize, Serialize};

use crate::controller::Command;
use crate::controller::page::Page;
use crate::playback::Selection;
use crate::scenario::Scalar;
use crate::text::{knob_label, knob_value, sentence, strings};
use crate::whatif::{Measure, Scope, SweepReport, SweepRow, Tally};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepView {
    pub key: String,
    /// Whose figures these are.
    pub scope: String,
    pub panels: Vec<SweepPanel>,
    pub rows: Vec<ValueRow>,
    pub caveats: Vec<String>,
}

/// One measure over all the values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepPanel {
    pub measure: String,
    /// Fractions of the panel's height, with what each stands for.
    pub levels: Vec<(f32, String)>,
    pub points: Vec<SweepPoint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepPoint {
    /// The place of its value.
    pub row: usize,
    /// Over the seeds, as fractions of the panel's height.
    pub mean: f32,
    pub min: f32,
    pub max: f32,
    /// A time that leaves applications out is not the gain that it seems.
    pub is_partial: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueRow {
    pub value: String,
    /// One for each panel, or why the value could not be run.
    pub figures: Result<Vec<String>, String>,
    /// Whether all goals are met, and that in a word or two.
    pub goals: Option<(bool, String)>,
    pub shortfall: Option<String>,
    pub notes: String,
    pub apply: Command,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeatMapView {
    pub caption: String,
    /// What the rows and the columns vary.
    pub down: String,
    pub across: String,
    pub columns: Vec<String>,
    pub rows: Vec<(String, Vec<HeatCell>)>,
    pub caveats: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeatCell {
    pub figure: String,
    /// From 0 for the shortest time to 1 for the longest; `None` where there is none to compare.
    pub heat: Option<f32>,
    pub meets_goals: Option<bool>,
    /// Why it was refused, what it leaves out, or which goal it misses.
    pub detail: String,
    pub apply: Option<Command>,
}

fn scope(page: &Page) -> Scope {
    match &page.selection {
        Some(Selection::Job(name)) => Scope::App(name.clone()),
        Some(Selection::Queue(path)) if &**path != "root" => Scope::Queue(path.clone()),
        _ => Scope::Cluster,
    }
}

fn name_of(scope: &Scope) -> &str {
    if *scope == Scope::Cluster { "the cluster" } else { scope.name() }
}

fn apply(report: &SweepReport, row: &SweepRow) -> Command {
    let values = [(report.key.clone(), row.value.clone())]
        .into_iter()
        .chain(report.second_key.clone().zip(row.second_value.clone()));
    Command::ApplyValues(values.map(|(path, value)| (path, Scalar(value))).collect())
}

fn first_miss(row: &SweepRow) -> Option<String> {
    row.tallies.iter().find(|tally| !tally.is_met()).map(|tally| format!("Not met: {}.", tally.line().text))
}

pub fn heat_map(page: &Page, report: &SweepReport, across: &str) -> HeatMapView {
    let scope = scope(page);
    let (measure, means) = report.heat_map(&scope);
    let cell = |row: &SweepRow| {
        let (mean, shortfall) = (row.get(&scope, measure).map(|spread| spread.mean), row.shortfall(&scope));
        let (refusal, shortfall) =
            (row.refused.as_ref().map(ToString::to_string), shortfall.map(|it| sentence(&it.to_string())));
        let figure = mean.map(|mean| measure.show(mean) + if shortfall.is_some() { "*" } else { "" });
        HeatCell {
            figure: figure.unwrap_or(if refusal.is_some() { "refused" } else { "never" }.into()),
            heat: mean.zip(means).filter(|_| shortfall.is_none()).map(|(mean, means)| means.place_of(mean) as f32),
            meets_goals: row.meets_goals(),
            apply: refusal.is_none().then(|| apply(report, row)),
            detail: [refusal, shortfall, first_miss(row)].into_iter().flatten().collect::<Vec<_>>().join(" "),
        }
    };
    let columns = report.rows[..report.columns]
        .iter()
        .map(|row| knob_value(across, row.second_value.as_deref().unwrap_or_default()));
    let rows = report
        .rows
        .chunks(report.columns)
        .map(|rows| (knob_value(&report.key, &rows[0].value), rows.iter().map(cell).collect()));
    let is_partial = report.rows.iter().any(|row| row.shortfall(&scope).is_some());
    let partial =
        is_partial.then(|| "A time with * leaves out applications that never started or did not succeed.".into());
    HeatMapView {
        caption: format!(
            "The {} for {}, as a mean over the seeds; stronger colour is longer. Press a cell to apply it.",
            measure.label(),
            name_of(&scope)
        ),
        down: knob_label(&report.key),
        across: knob_label(across),
        columns: columns.collect(),
        rows: rows.collect(),
        caveats: strings(&report.caveats).into_iter().chain(partial).collect(),
    }
}

pub fn sweep(page: &Page, report: &SweepReport) -> SweepView {
    let scope = scope(page);
    let third = if matches!(scope, Scope::App(_)) { Measure::Preempted } else { Measure::MemoryUse };
    let measures = [
        Measure::Wait,
        Measure::RunTime,
        report.measure_of_goal(&scope).filter(|&it| it != Measure::Wait).unwrap_or(third),
    ];
    let row = |row: &SweepRow| {
        let figure = |measure| row.get(&scope, measure).map_or("never".into(), |spread| spread.show(measure));
        let notes: Vec<_> = row.notes.iter().filter(|note| !report.caveats.contains(note)).cloned().collect();
        ValueRow {
            value: row.value.clone(),
            figures: row.refused.as_ref().map(ToString::to_string).map_or_else(|| Ok(measures.map(figure).into()), Err),
            shortfall: row.shortfall(&scope).map(|shortfall| sentence(&shortfall.to_string())),
            goals: row.meets_goals().map(|is_met| (is_met, Tally::summary(&row.tallies))),
            notes: first_miss(row).into_iter().chain([strings(notes).join(", ")]).collect::<Vec<_>>().join(" "),
            apply: apply(report, row),
        }
    };
    SweepView {
        key: report.key.clone(),
        scope: name_of(&scope).into(),
        panels: measures.map(|measure| panel(report, &scope, measure)).into(),
        rows: report.rows.iter().map(row).collect(),
        caveats: strings(&report.caveats),
    }
}

fn panel(report: &SweepReport, scope: &Scope, measure: Measure) -> SweepPanel {
    let spreads = || report.rows.iter().enumerate().filter_map(|(index, row)| Some((index, row.get(scope, measure)?)));
    let top = spreads().map(|(_, spread)| spread.max).fold(0.0, f64::max);
    let height = |value: f64| if top > 0.0 { (value / top) as f32 } else { 0.0 };
    let is_time = !matches!(measure, Measure::Preempted | Measure::MemoryUse);
    let points = spreads().map(|(row, spread)| SweepPoint {
        row,
        mean: height(spread.mean),
        min: height(spread.min),
        max: height(spread.max),
        is_partial: is_time && report.rows[row].shortfall(scope).is_some(),
    });
    let levels = [0.0].into_iter().chain((top > 0.0).then_some(top)).map(|value| (height(value), measure.show(value)));
    SweepPanel { measure: measure.label().into(), levels: levels.collect(), points: points.collect() }
}
