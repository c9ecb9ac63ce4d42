//! The outcome of the whole run, with the earlier one as a ghost behind it.

use yew::prelude::*;

use super::charts::queue_row;
use super::plot::{Plot, Rows};
use super::{Canvas, px};
use crate::controller::views::{AppLife, OutcomeRow, OutcomeView};
use crate::ui::views::widgets::{buttons, colour_style, legend, note, verdict};

/// The report's padding, on both sides together.
const PADDING: f32 = 24.0;
/// The room at the right for what came of each application.
const RESULT_WIDTH: f32 = 116.0;
const LIFE_HEIGHT: f32 = 8.0;
/// The most that one lane of containers takes.
const LANE: f32 = 5.0;

pub fn outcome(canvas: Canvas, view: &OutcomeView) -> Html {
    let canvas = Canvas { width: canvas.width - if canvas.is_bare { 0.0 } else { PADDING }, ..canvas };
    let plot = Plot {
        right: RESULT_WIDTH,
        ..Plot::new(Canvas { height: canvas.height / 2.0, ..canvas }, view.queues.len(), view.axis)
    };
    // A row's height depends on nothing that a knob changes, so that nothing moves under the user's eyes.
    let height = match view.apps.len() {
        0..=1 => 84.0,
        2..=3 => 52.0,
        4..=6 => 36.0,
        _ => 24.0,
    };
    let mut rows = Rows::default();
    for app in &view.apps {
        rows.add(height, Some(colour_style(app.colour)), row(plot, app, height));
    }
    for queue in &view.queues {
        rows.add(plot.height + 10.0, None, queue_row(plot, queue));
    }
    let entries = [
        Some(("wanted", "waiting")),
        Some(("running", "running")),
        view.apps
            .iter()
            .flat_map(|app| &app.life)
            .any(|life| !life.containers.is_empty())
            .then_some(("task", "containers")),
        view.apps
            .iter()
            .flat_map(|app| &app.life)
            .flat_map(|life| life.containers.iter().flatten())
            .any(|it| it.was_preempted)
            .then_some(("preempted", "preempted")),
        (!view.queues.is_empty()).then_some(("used", "a queue’s memory")),
        view.apps.iter().any(|app| !app.deadlines.is_empty()).then_some(("deadline", "goal")),
        view.has_ghost.then_some(("ghost", "before")),
    ];
    html! {
        <div class="report outcome">
            <div class="summary" aria-live="polite">{ verdict(&view.verdict) }<div class="actions">{ buttons(canvas.send, &view.buttons) }</div></div>
            { plot.frame(canvas, "The whole run: when each application waits, runs and ends", rows) }
            { legend(&entries.into_iter().flatten().collect::<Vec<_>>()) }
            { note(&view.left_out) }
        </div>
    }
}

fn row(plot: Plot, app: &OutcomeRow, height: f32) -> Html {
    html! {
        <>
            { plot.label("name", 14.0, &app.name) }
            if let Some(ghost) = &app.ghost { { plot.bar("ghost", (ghost.submitted, ghost.end), 2.0, LIFE_HEIGHT + 7.0) } }
            if let Some(life) = &app.life { { bars(plot, life, height) } }
            for &time in &app.deadlines { <path class="deadline" d={format!("M{} 0v{}", px(plot.x(time)), LIFE_HEIGHT + 11.0)} /> }
            <text class="result" x={px(plot.width - RESULT_WIDTH + 8.0)} y="14">{ &app.result }</text>
        </>
    }
}

fn bars(plot: Plot, life: &AppLife, height: f32) -> Html {
    let top = LIFE_HEIGHT + 11.0;
    let lane = ((height - top - 3.0) / life.containers.len().max(1) as f32).min(LANE);
    // Containers that follow each other in a lane are told apart.
    let gap = (plot.axis.end - plot.axis.start) / 400;
    let containers =
        life.containers.iter().enumerate().flat_map(|(index, lives)| lives.iter().map(move |life| (index, life)));
    html! {
        <>
            { plot.bar("wanted", (life.submitted, life.started.unwrap_or(life.end)), 5.5, LIFE_HEIGHT) }
            if let Some(started) = life.started { { plot.bar("running", (started, life.end), 5.5, LIFE_HEIGHT) } }
            for (index, container) in containers {
                { plot.bar(if container.was_preempted { "task preempted" } else { "task" }, (container.start, container.end.saturating_sub(gap).max(container.start)), top + index as f32 * lane, 0.8 * lane) }
            }
        </>
    }
}
