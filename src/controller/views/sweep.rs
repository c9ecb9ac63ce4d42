//! How the outcome moves with one setting.

use serde::{Deserialize, Serialize};

use crate::controller::page::Page;
use crate::playback::Selection;
use crate::text::sentence;
use crate::text::strings;
use crate::whatif::{Measure, Scope, SweepReport, SweepRow};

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
    pub shortfall: Option<String>,
    pub notes: String,
}

pub fn sweep(page: &Page, report: &SweepReport) -> SweepView {
    let (scope, third) = match &page.selection {
        Some(Selection::Job(name)) => (Scope::App(name.clone()), Measure::Preempted),
        Some(Selection::Queue(path)) if &**path != "root" => (Scope::Queue(path.clone()), Measure::MemoryUse),
        _ => (Scope::Cluster, Measure::MemoryUse),
    };
    let measures = [Measure::Wait, Measure::RunTime, third];
    let row = |row: &SweepRow| {
        let figure = |measure| row.get(&scope, measure).map_or("never".into(), |spread| spread.show(measure));
        let notes: Vec<_> = row.notes.iter().filter(|note| !report.caveats.contains(note)).cloned().collect();
        ValueRow {
            value: row.value.clone(),
            figures: row.refused.as_ref().map(ToString::to_string).map_or_else(|| Ok(measures.map(figure).into()), Err),
            shortfall: row.shortfall(&scope).map(|shortfall| sentence(&shortfall.to_string())),
            notes: strings(notes).join(", "),
        }
    };
    SweepView {
        key: report.key.clone(),
        scope: if scope == Scope::Cluster { "the cluster" } else { scope.name() }.into(),
        panels: measures.map(|measure| panel(report, &scope, measure)).into(),
        rows: report.rows.iter().map(row).collect(),
        caveats: strings(&report.caveats),
    }
}

fn panel(report: &SweepReport, scope: &Scope, measure: Measure) -> SweepPanel {
    let spreads = || report.rows.iter().enumerate().filter_map(|(index, row)| Some((index, row.get(scope, measure)?)));
    let top = spreads().map(|(_, spread)| spread.max).fold(0.0, f64::max);
    let height = |value: f64| if top > 0.0 { (value / top) as f32 } else { 0.0 };
    let is_time = matches!(measure, Measure::Wait | Measure::RunTime);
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
