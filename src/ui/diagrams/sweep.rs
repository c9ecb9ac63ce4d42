//! How the outcome moves with one setting.

use std::rc::Rc;

use yew::prelude::*;

use super::{NARROW, clipped, px};
use crate::text::sentence;
use crate::ui::views::View;
use crate::ui::views::widgets::{button, download_button, message};
use crate::ui::{Intent, Selection};
use crate::whatif::{Measure, Scope, SweepReport, export};

const HEIGHT: f32 = 170.0;
const LEFT: f32 = 48.0;
const TOP: f32 = 30.0;

pub fn sweep(view: View, report: &Rc<SweepReport>) -> Html {
    let (scope, measures) = match &view.page.selection {
        Some(Selection::Job(name)) => (Scope::App(name.clone()), [Measure::Wait, Measure::RunTime, Measure::Preempted]),
        Some(Selection::Queue(path)) if &**path != "root" => {
            (Scope::Queue(path.clone()), [Measure::Wait, Measure::RunTime, Measure::MemoryUse])
        }
        _ => (Scope::Cluster, [Measure::Wait, Measure::RunTime, Measure::MemoryUse]),
    };
    let width = view.room.picture.0 - 24.0;
    let across = if width < NARROW { 1 } else { 3 };
    let panels = measures.iter().enumerate().map(|(index, &measure)| {
        let place = format!(
            "translate({} {})",
            (index % across) as f32 * width / across as f32,
            (index / across) as f32 * HEIGHT
        );
        html!(<g transform={place}>{ panel(report, &scope, measure, width / across as f32) }</g>)
    });
    let rows = report.rows.iter().map(|row| {
        let figure = |&measure: &Measure| html!(<td>{ row.get(&scope, measure).map_or("never".into(), |spread| spread.show(measure)) }</td>);
        let notes: Vec<_> = row.notes.iter().filter(|note| !report.caveats.contains(note)).cloned().collect();
        html! {
            <tr>
                <td><code>{ &row.value }</code></td>
                if let Some(why) = &row.refused { <td colspan="3">{ why }</td> } else { { for measures.iter().map(figure) } }
                <td>
                    if let Some(shortfall) = row.shortfall(&scope) { <strong class="shortfall">{ sentence(&shortfall) }{ " " }</strong> }
                    <span class="muted">{ message(&notes.join(", ")) }</span>
                </td>
            </tr>
        }
    });
    let exported = report.clone();
    html! {
        <>
            <p><code>{ &report.key }</code>{ format!(", for {}. Select an application or a queue for its own figures.", if scope == Scope::Cluster { "the cluster" } else { scope.name() }) }</p>
            <svg class="diagram" width={px(width)} height={px(HEIGHT * (3 / across) as f32)} role="img" aria-label="The table below, plotted">{ for panels }</svg>
            <table>
                <thead><tr><th scope="col">{ "value" }</th>{ for measures.map(|measure| html!(<th scope="col">{ measure.label() }</th>)) }<th scope="col">{ "remarks" }</th></tr></thead>
                <tbody>{ for rows }</tbody>
            </table>
            { for report.caveats.iter().map(|caveat| html!(<p class="callout">{ message(caveat) }</p>)) }
            <div class="actions">
                { button("Close the sweep", view.on(Intent::CancelWhatIf)) }
                { download_button("sweep.csv", Rc::new(move || export::sweep_csv(&exported))) }
            </div>
        </>
    }
}

/// The mean for each value, with a whisker from the lowest seed's to the highest's.
fn panel(report: &SweepReport, scope: &Scope, measure: Measure, width: f32) -> Html {
    let points: Vec<_> =
        report.rows.iter().enumerate().filter_map(|(index, row)| Some((index, row.get(scope, measure)?))).collect();
    // A time that leaves applications out is drawn hollow and off the line, since it is not the gain that it seems.
    let is_partial = |index: usize| {
        matches!(measure, Measure::Wait | Measure::RunTime) && report.rows[index].shortfall(scope).is_some()
    };
    let top = points.iter().map(|(_, spread)| spread.max).fold(0.0, f64::max);
    let (pitch, bottom) = ((width - LEFT - 12.0) / report.rows.len() as f32, HEIGHT - 24.0);
    let x = |index: usize| LEFT + (index as f32 + 0.5) * pitch;
    let y = |value: f64| bottom - if top > 0.0 { (value / top) as f32 * (bottom - TOP) } else { 0.0 };
    let line: String = points
        .iter()
        .filter(|(index, _)| !is_partial(*index))
        .map(|&(index, spread)| format!("L{} {}", x(index), y(spread.mean)))
        .collect();
    let every = (36.0 / pitch).ceil() as usize;
    html! {
        <>
            <text class="name" x={px(LEFT)} y="16">{ measure.label() }</text>
            for value in if top > 0.0 { vec![0.0, top] } else { vec![0.0] } {
                <g class="tick level"><path d={format!("M{LEFT} {}H{}", y(value), width - 12.0)} /><text x={px(LEFT - 4.0)} y={px(y(value) + 3.0)}>{ measure.show(value) }</text></g>
            }
            <path class="trend" d={line.replacen('L', "M", 1)} />
            for &(index, spread) in &points {
                <g class={classes!("point", is_partial(index).then_some("partial"))}><path d={format!("M{} {}V{}", x(index), y(spread.min), y(spread.max))} /><circle cx={px(x(index))} cy={px(y(spread.mean))} r="3" /></g>
            }
            for (index, row) in report.rows.iter().enumerate().step_by(every) {
                <g class="tick"><text x={px(x(index))} y={px(HEIGHT - 9.0)}>{ clipped(&row.value, (pitch * every as f32 / 6.0) as usize) }</text></g>
            }
        </>
    }
}
