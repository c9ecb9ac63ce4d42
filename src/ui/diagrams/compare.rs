//! Two scenarios on one clock, and what the difference between them comes to.

use std::rc::Rc;

use yew::prelude::*;

use super::charts::{Rows, busiest_queues, life, queue_row};
use super::plot::{AXIS_HEIGHT, Plot};
use super::sweep::sweep;
use crate::config::{Problems, SchedulerSettings};
use crate::model::units;
use crate::ui::forms::SweepForm;
use crate::ui::page::Work;
use crate::ui::views::View;
use crate::ui::views::widgets::{button, download_button, legend, message, more, progress};
use crate::ui::{Intent, Selection};
use crate::whatif::{ComparisonReport, Row, Scope, Significance, Spread, export};

const MAX_LISTED: usize = 12;
const MAX_ROWS: usize = 80;

pub fn compare(view: View) -> Html {
    html!(<div class="report">{ content(view) }</div>)
}

fn content(view: View) -> Html {
    let what_if = &view.page.what_if;
    match (&what_if.sweep, &what_if.comparison) {
        (Some(Work::Running(task)), _) => progress("Trying each value", task.progress(), view.on(Intent::CancelWhatIf)),
        (Some(Work::Done(report)), _) => sweep(view, report),
        (_, Some((_, Work::Running(task)))) => progress("Running both", task.progress(), view.on(Intent::CancelWhatIf)),
        (_, Some((_, Work::Done(report)))) => outcome(view, report),
        (_, Some((_, Work::Cancelled))) => {
            html!(<div class="actions">{ button("Compare again", view.on(Intent::KeepAsBaseline(what_if.baseline.clone()))) }</div>)
        }
        _ => invitation(view),
    }
}

fn invitation(view: View) -> Html {
    let (page, world) = (view.page, view.world());
    let is_fair = matches!(world.plan.settings.scheduler, SchedulerSettings::Fair(_));
    let (other, label) =
        if is_fair { ("capacity", "Try the Capacity scheduler") } else { ("fair", "Try the Fair scheduler") };
    html! {
        <>
            <h2>{ "What if?" }</h2>
            if page.what_if.baseline.is_some() {
                <p>{ "This scenario is kept as A. Now change anything: a queue, a setting, the nodes, an application. What you get is B, and both are shown here." }</p>
            } else {
                <p>{ "Keep a copy of this scenario, change anything, and see both runs on one clock: who waits less, and who pays." }</p>
            }
            <div class="actions">
                if page.what_if.baseline.is_none() {
                    <button type="button" class="primary" onclick={view.on(Intent::KeepAsBaseline(Some(world.plan.clone())))}>{ "Duplicate as A" }</button>
                    if let Some(plan) = page.previous_plan() { { button("Compare with before the last change", view.on(Intent::KeepAsBaseline(Some(plan)))) } }
                }
                { button(label, view.on(Intent::TryScheduler(other))) }
                { button("Sweep a setting…", view.open(SweepForm)) }
            </div>
        </>
    }
}

fn outcome(view: View, result: &Rc<Result<ComparisonReport, Problems>>) -> Html {
    let report = match &**result {
        Ok(report) => report,
        Err(problems) => return html!(<p class="callout error">{ problems.to_string() }</p>),
    };
    let (alternative, result) = (&report.alternatives[0], result.clone());
    let differences = &alternative.differences;
    let csv =
        move || Result::as_ref(&result).map(|report| export::comparison_csv(report, &["A", "B"])).unwrap_or_default();
    let set = |value: &Option<String>| {
        value.as_deref().map_or("not set", |value| value.rsplit("scheduler.").next().unwrap_or(value)).to_owned()
    };
    let lost = view.page.what_if.without_counterpart.iter().map(|setting| html!(<li>{ message(&setting.to_string()) }{ " " }<span class="muted">{ units::some_of(&setting.owners, 3) }</span></li>));
    html! {
        <>
            if !view.page.what_if.without_counterpart.is_empty() {
                <div class="callout warning">
                    <p>{ "B’s scheduler does not read these settings of A’s. The figures show their loss as much as the change of scheduler." }</p>
                    <ul>{ for lost }</ul>
                </div>
            }
            <details open={differences.len() <= 2}>
                <summary>{ format!("B differs from A in {}", units::counted(differences.len(), "setting")) }</summary>
                <ul>
                    for difference in differences.iter().take(MAX_ROWS) {
                        <li><code>{ &difference.key }</code>{ format!(" {} → {}", set(&difference.from), set(&difference.to)) }</li>
                    }
                </ul>
                { more(differences.len(), MAX_ROWS, "difference") }
            </details>
            { for report.caveats.iter().map(|caveat| html!(<p class="callout">{ message(&caveat.to_string()) }</p>)) }
            { chart(view, report) }
            { legend(&[("used", "A"), ("other", "B, on screen"), ("wanted", "wanted; waiting for a master"), ("guarantee", "A’s guarantee")]) }
            if let Some(parting) = &alternative.divergence {
                <p>
                    { "They part at " }
                    <button type="button" class="link" onclick={view.on(Intent::Seek(crate::playback::Moment::end_of(parting.time)))}>{ units::clock(parting.time) }</button>
                    { ". " }<strong>{ "A: " }</strong>{ parting.baseline.to_string() }<strong>{ " B: " }</strong>{ parting.other.to_string() }
                </p>
            } else {
                <p>{ "Both make the same decisions throughout." }</p>
            }
            { figures(view, report) }
            <div class="actions">
                { button("Make B the new A", view.on(Intent::KeepAsBaseline(Some(view.world().plan.clone())))) }
                { button("Stop comparing", view.on(Intent::KeepAsBaseline(None))) }
                { button("Sweep a setting…", view.open(SweepForm)) }
                { download_button("comparison.csv", Rc::new(csv)) }
            </div>
        </>
    }
}

fn chart(view: View, report: &ComparisonReport) -> Html {
    let [a, b] = &report.metrics[..] else { return Html::default() };
    let (queues, (width, height)) = (busiest_queues(view, a), view.room.picture);
    let plot = Plot::new((width - 24.0, height / 2.0), queues.len(), a.now().max(b.now()));
    let mut rows = Rows { y: AXIS_HEIGHT + 4.0, drawn: Vec::new() };
    for queue in queues.into_iter().take(4) {
        let other = b.queues().find(|other| other.path == queue.path).map(|other| (other, b.now()));
        rows.add(plot.height + 10.0, None, queue_row(plot, queue, a.now(), other));
    }
    for app in a.apps().iter().take(MAX_LISTED) {
        let other = b.apps().iter().find(|other| other.name == app.name).map(|other| life(plot, other, b.now(), 10.0));
        let row = html!(<>{ plot.label("name", 15.0, &app.name) }{ life(plot, app, a.now(), 0.0) }<g style="--colour: var(--other)">{ for other }</g></>);
        rows.add(26.0, Some("--colour: var(--used)".into()), row);
    }
    plot.frame(view, "Both runs over time", rows.y, rows.drawn.into_iter().collect())
}

fn figures(view: View, report: &ComparisonReport) -> Html {
    let is_listed = |row: &&Row| match (&row.scope, &view.page.selection) {
        _ if row.is_blank() => false,
        (Scope::App(name), Some(Selection::Job(selected))) if report.rows.len() > MAX_ROWS => name == selected,
        _ => true,
    };
    let rows: Vec<_> = report.rows.iter().filter(is_listed).collect();
    let row = |(index, row): (usize, &&Row)| {
        let is_first = index == 0 || rows[index - 1].scope != row.scope;
        let value = |spread: &Option<Spread>| html!(<td>{ spread.map_or("never".into(), |spread| spread.show(row.measure)) }</td>);
        let contrast = row.contrasts[0];
        let class = if matches!(contrast.finding, Significance::Same | Significance::WithinSpread) {
            "muted"
        } else {
            "telling"
        };
        html! {
            <tr class={is_first.then_some("first")}>
                <td><strong>{ if is_first { row.scope.name() } else { "" } }</strong></td><td>{ row.measure.label() }</td>
                { for row.values.iter().map(value) }<td {class}>{ contrast.show(row.measure) }</td>
            </tr>
        }
    };
    html! {
        <>
            <table class="figures">
                <caption class="muted">{ format!("Mean (lowest to highest) over {}", units::counted(report.seeds, "seed")) }</caption>
                <thead><tr>{ for ["Of", "Measure", "A", "B", "B − A"].map(|column| html!(<th scope="col">{ column }</th>)) }</tr></thead>
                <tbody>{ for rows.iter().take(MAX_ROWS).enumerate().map(row) }</tbody>
            </table>
            { more(rows.len(), MAX_ROWS, "row") }
        </>
    }
}
