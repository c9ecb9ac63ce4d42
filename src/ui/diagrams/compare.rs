//! Two scenarios on one clock, and what the difference between them comes to.

use yew::prelude::*;

use super::Canvas;
use super::charts::{life, queue_row};
use super::plot::{Plot, Rows};
use super::sweep::{heat_map, sweep};
use crate::controller::views::{CompareView, ComparisonView, FigureRow, SolutionView};
use crate::controller::{Command, Download, Moment, units};
use crate::ui::views::widgets::{buttons, download_button, legend, message, note, progress, verdict, verdict_line};

/// The report's padding, on both sides together.
const PADDING: f32 = 24.0;
/// With more differences than this, they start out folded.
const FEW_DIFFERENCES: usize = 2;

pub fn compare(canvas: Canvas, view: &CompareView) -> Html {
    let (canvas, send) = (Canvas { width: canvas.width - PADDING, ..canvas }, canvas.send);
    let content = match view {
        CompareView::Invitation { text, buttons: actions } => {
            html!(<><h2>{ "Compare two set-ups" }</h2><p>{ text }</p><div class="actions">{ buttons(send, actions) }</div></>)
        }
        CompareView::Working(view) => progress(send, view),
        CompareView::Cancelled(again) => {
            html!(<div class="actions">{ buttons(send, std::slice::from_ref(again)) }</div>)
        }
        CompareView::Refused(why) => html!(<p class="callout error">{ why }</p>),
        CompareView::Comparison(view) => comparison(canvas, view),
        CompareView::Sweep(view) => sweep(canvas, view),
        CompareView::HeatMap(view) => heat_map(canvas, view),
        CompareView::Solution(view) => solution(canvas, view),
    };
    html!(<div class="report">{ content }</div>)
}

fn comparison(canvas: Canvas, view: &ComparisonView) -> Html {
    let send = canvas.send;
    html! {
        <>
            if !view.verdict.is_empty() { { verdict(&view.verdict) } }
            if !view.queue_verdicts.is_empty() {
                <ul class="verdict" aria-label="Each queue">
                    { for view.queue_verdicts.iter().map(|(line, fix)| verdict_line(line, buttons(send, fix.as_slice()))) }
                </ul>
            }
            if !view.lost_settings.is_empty() {
                <div class="callout warning">
                    <p>{ "B’s scheduler does not read these settings of A’s. The figures show their loss as much as the change of scheduler." }</p>
                    <ul>for (setting, owners) in &view.lost_settings { <li>{ message(setting) }{ " " }<span class="muted">{ owners }</span></li> }</ul>
                </div>
            }
            <details open={view.differences.len() <= FEW_DIFFERENCES}>
                <summary>{ &view.differences_summary }</summary>
                <ul>for (key, values) in &view.differences { <li><code>{ key }</code>{ " " }{ values }</li> }</ul>
                { note(&view.differences_left_out) }
            </details>
            for caveat in &view.caveats { <p class="callout">{ message(caveat) }</p> }
            { chart(canvas, view) }
            { legend(&[("used", "A"), ("other", "B, on screen"), ("wanted", "wanted; waiting for a master"), ("guarantee", "A’s guarantee")]) }
            if let Some((time, a, b)) = &view.divergence {
                <p>
                    { "They part at " }
                    <button type="button" class="link" onclick={send.on(Command::Seek(Moment::end_of(*time)))}>{ units::clock(*time) }</button>
                    { ". " }<strong>{ "A: " }</strong>{ a }<strong>{ " B: " }</strong>{ b }
                </p>
                if let Some(cause) = &view.release_difference { <p class="callout">{ message(cause) }</p> }
            } else {
                <p>{ "Both make the same decisions throughout." }</p>
            }
            <details>
                <summary>{ &view.caption }</summary>
                <table class="figures">
                    <thead><tr>for column in ["Of", "Measure", "A", "B", "B − A"] { <th scope="col">{ column }</th> }</tr></thead>
                    <tbody>{ for view.rows.iter().map(figure) }</tbody>
                </table>
                { note(&view.rows_left_out) }
            </details>
            <div class="actions">{ buttons(send, &view.buttons) }{ download_button(send, "comparison.csv", Download::Comparison) }</div>
        </>
    }
}

fn solution(canvas: Canvas, view: &SolutionView) -> Html {
    html! {
        <>
            for (index, (heading, lines)) in view.sections.iter().enumerate() {
                if index == 0 { <h2>{ message(heading) }</h2> } else { <h3>{ message(heading) }</h3> }
                { verdict(lines) }
                if index == 0 { <div class="actions">{ buttons(canvas.send, &view.buttons) }</div> }
            }
            <p class="muted">{ &view.extent }</p>
            for caveat in &view.caveats { <p class="callout">{ message(caveat) }</p> }
        </>
    }
}

fn chart(canvas: Canvas, view: &ComparisonView) -> Html {
    let plot = Plot::new(Canvas { height: canvas.height / 2.0, ..canvas }, view.queues.len(), view.axis);
    let mut rows = Rows::default();
    for queue in &view.queues {
        rows.add(plot.height + 10.0, None, queue_row(plot, queue));
    }
    for (a, b) in &view.apps {
        let other = b.as_ref().map(|b| life(plot, b, 10.0));
        let row = html!(<>{ plot.label("name", 15.0, &a.name) }{ life(plot, a, 0.0) }<g style="--colour: var(--other)">{ for other }</g></>);
        rows.add(26.0, Some("--colour: var(--used)".into()), row);
    }
    plot.frame(canvas, "Both runs over time", rows)
}

fn figure(row: &FigureRow) -> Html {
    html! {
        <tr class={row.scope.is_some().then_some("first")}>
            <td><strong>{ row.scope.clone() }</strong></td><td>{ &row.measure }</td>
            for value in &row.values { <td>{ value }</td> }
            <td class={if row.is_telling { "telling" } else { "muted" }}>{ &row.change }</td>
        </tr>
    }
}
