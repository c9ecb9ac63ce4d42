//! Tables for a spreadsheet.

use serde::Serialize;
use serde_json::{Value, json};

use super::{AppRow, ContainerRow};
use crate::sim::Metrics;
use crate::whatif::{ComparisonReport, Spread, SweepReport};

/// A spreadsheet takes a cell that starts with one of these for a formula, unless an apostrophe comes first.
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

fn cell(value: &Value) -> String {
    let Value::String(text) = value else { return if value.is_null() { String::new() } else { value.to_string() } };
    let is_risky = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(FORMULA_STARTS);
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    let text = format!("{}{text}", if is_risky && !is_number { "'" } else { "" });
    if text.contains([',', ';', '"', '\t', '\r', '\n']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

fn table(headings: &str, rows: impl Iterator<Item = Value>) -> String {
    let mut text = format!("{headings}\n");
    for row in rows {
        let fields = row.as_object().into_iter().flat_map(|record| record.values());
        text += &row.as_array().into_iter().flatten().chain(fields).map(cell).collect::<Vec<_>>().join(",");
        text.push('\n');
    }
    text
}

/// The headings are the names of the fields.
fn records<T: Default + Serialize>(rows: impl Iterator<Item = T>) -> String {
    let blank = json!(T::default());
    let headings: Vec<_> = blank.as_object().into_iter().flat_map(|record| record.keys()).map(String::as_str).collect();
    table(&headings.join(","), rows.map(|row| json!(row)))
}

pub fn apps_csv(metrics: &Metrics) -> String {
    records(metrics.apps().iter().map(AppRow::of))
}

pub fn containers_csv(metrics: &Metrics) -> String {
    records(metrics.spans().iter().map(|span| ContainerRow::of(span, metrics)))
}

/// A row holds until the next row of its queue.
pub fn queues_csv(metrics: &Metrics) -> String {
    let rows = metrics.queues().flat_map(|queue| {
        queue.points.iter().map(|point| {
            let amounts = [point.used, point.guaranteed, point.max, point.pending];
            let numbers = amounts.map(|amount| amount.memory).into_iter().chain(amounts.map(|amount| amount.vcores));
            [json!(queue.path), json!(point.time)].into_iter().chain(numbers.map(Value::from)).collect()
        })
    });
    let headings = "queue,time_ms,used_mb,guaranteed_mb,max_mb,pending_mb,\
        used_vcores,guaranteed_vcores,max_vcores,pending_vcores";
    table(headings, rows)
}

fn spread_cells(spread: Option<Spread>) -> [Value; 3] {
    spread.map(|spread| [spread.mean, spread.min, spread.max].map(Value::from)).unwrap_or_default()
}

/// A row for each figure of each scenario, which go by `names`.
pub fn comparison_csv(report: &ComparisonReport, names: &[impl AsRef<str>]) -> String {
    let rows = report.rows.iter().flat_map(|row| {
        let contrasts = std::iter::once(None).chain(row.contrasts.iter().map(Some));
        names.iter().zip(&row.values).zip(contrasts).map(|((name, &value), contrast)| {
            let what = [name.as_ref(), row.scope.kind(), row.scope.name(), row.measure.into()].map(Value::from);
            let numbers = [value, contrast.and_then(|contrast| contrast.change)].map(spread_cells).concat();
            [&what[..], &numbers, &[json!(contrast.map(|contrast| contrast.finding))]].concat().into()
        })
    });
    table("scenario,scope,name,measure,mean,min,max,change_mean,change_min,change_max,finding", rows)
}

/// A row for each figure of each value, and one for each value that was refused. An expectation's figure is the part of
/// the seeds with which it holds.
pub fn sweep_csv(report: &SweepReport) -> String {
    let rows = report.rows.iter().flat_map(|row| {
        let refusal = row.refused.iter().map(|why| json!([row.value, "", "", "", "", "", "", why.to_string()]));
        let figures = row.figures.iter().map(|figure| {
            let (scope, Spread { mean, min, max, .. }) = (&figure.scope, figure.spread);
            json!([row.value, scope.kind(), scope.name(), figure.measure, mean, min, max, ""])
        });
        let expectations = (1..).zip(&row.tallies).map(|(number, tally)| {
            let [all, any] = [tally.is_met(), tally.seeds_met > 0].map(u8::from);
            json!([row.value, "expectation", number, "met", tally.seeds_met as f64 / tally.seeds as f64, all, any, ""])
        });
        refusal.chain(figures).chain(expectations).map(|mut cells| {
            cells.as_array_mut().into_iter().for_each(|cells| cells.extend(row.second_value.clone().map(Value::from)));
            cells
        })
    });
    let second = if report.second_key.is_some() { ",second_value" } else { "" };
    table(&format!("value,scope,name,measure,mean,min,max,refused{second}"), rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_and_numbers_stay_numbers() {
        let cells = json!(["=1+1", " @SUM(A1)", "-2+3", "+cmd", "\t=1", "a;=1", "say \"a,b\"\n", "-1", -2.5, null]);
        let written = "h\n'=1+1,' @SUM(A1),'-2+3,'+cmd,\"'\t=1\",\"a;=1\",\"say \"\"a,b\"\"\n\",-1,-2.5,\n";
        assert_eq!(table("h", std::iter::once(cells)), written);
    }
}
