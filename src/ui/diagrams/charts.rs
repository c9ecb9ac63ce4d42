//! The whole run over time: each queue's use, and each application's life.

use yew::prelude::*;

use super::plot::{Plot, Rows};
use super::{Canvas, px};
use crate::controller::views::{AppLife, ChartsView, PlanChart, PlanLayer, QueueChart, Steps};
use crate::ui::views::widgets::{buttons, colour_style, legend};

const LANE: f32 = 4.0;

pub fn charts(canvas: Canvas, view: &ChartsView) -> Html {
    let plot = Plot::new(canvas, view.plans.len() + view.queues.len(), view.axis);
    let mut rows = Rows::default();
    for plan in &view.plans {
        rows.add(plot.height + 10.0, None, plan_row(plot, plan));
    }
    for queue in &view.queues {
        rows.add(plot.height + 10.0, None, queue_row(plot, queue));
    }
    for (colour, app) in &view.apps {
        let row = html!(<>{ plot.label("name", 10.0, &app.name) }{ life(plot, app, 0.0) }{ containers(plot, app) }</>);
        rows.add(19.0 + app.containers.len() as f32 * LANE, Some(colour_style(*colour)), row);
    }
    html! {
        <>
            if !view.zoom.is_empty() { <div class="zoom" role="group" aria-label="Zoom">{ buttons(canvas.send, &view.zoom) }</div> }
            { plot.frame(canvas, "Queues and applications over time", rows) }
            { legend(&[("used", "memory used"), ("wanted", "wanted; waiting for a master"), ("guarantee", "guarantee"), ("maximum", "maximum")]) }
            for note in &view.notes { <p class="muted more">{ note }</p> }
        </>
    }
}

fn area(plot: Plot, steps: &Steps) -> String {
    format!("{}V{}z", plot.steps(steps), plot.height)
}

/// Each layer is painted over the one above it.
fn plan_row(plot: Plot, plan: &PlanChart) -> Html {
    let label = |layer: &PlanLayer| {
        let (x, y) = (plot.x(layer.label_at.0) + 4.0, plot.height * (1.0 - layer.label_at.1) + 4.0);
        html!(<text class="layer-name" x={px(x)} y={px(y)}>{ &layer.name }</text>)
    };
    html! {
        <>
            { plot.label("name", 16.0, &plan.name) }{ plot.label("note", 30.0, &plan.range) }
            <path class="wanted" d={area(plot, &plan.load)} />
            for layer in plan.layers.iter().rev() {
                <path class="running" style={colour_style(layer.colour)} d={area(plot, &layer.top)} />
            }
            if plan.shows_capacity { <path class="guarantee" d={format!("M{} 0H{}", plot.left, plot.x(plot.axis.end))} /> }
            { for plan.layers.iter().map(label) }
        </>
    }
}

pub fn queue_row(plot: Plot, queue: &QueueChart) -> Html {
    html! {
        <>
            { plot.label("name", 16.0, &queue.name) }{ plot.label("note", 30.0, &queue.range) }
            <path class="wanted" d={area(plot, &queue.wanted)} /><path class="used" d={area(plot, &queue.used)} />
            if let Some(maximum) = &queue.maximum { <path class="maximum" d={plot.steps(maximum)} /> }
            <path class="guarantee" d={plot.steps(&queue.guarantee)} />
            if let Some(other) = &queue.other { <path class="other" d={plot.steps(other)} /> }
        </>
    }
}

/// Waiting for its master, and then running.
pub fn life(plot: Plot, app: &AppLife, y: f32) -> Html {
    html! {
        <>
            { plot.bar("wanted", (app.submitted, app.started.unwrap_or(app.end)), y + 2.0, 9.0) }
            if let Some(started) = app.started { { plot.bar("running", (started, app.end), y + 2.0, 9.0) } }
        </>
    }
}

fn containers(plot: Plot, app: &AppLife) -> Html {
    let lives = app.containers.iter().enumerate().flat_map(|(lane, lives)| lives.iter().map(move |life| (lane, life)));
    let bars = lives.map(|(lane, life)| {
        let class = if life.was_preempted { "task preempted" } else { "task" };
        plot.bar(class, (life.start, life.end), 13.0 + lane as f32 * LANE, LANE - 1.0)
    });
    bars.collect()
}
