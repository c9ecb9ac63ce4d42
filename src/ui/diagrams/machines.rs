//! A state machine as a graph, with the way that its subject has taken.

use yew::prelude::*;

use super::{Canvas, arrowhead, follow_choice, px};
use crate::controller::Command;
use crate::controller::views::{Arc, MachineView};
use crate::ui::views::widgets::{colour_style, legend};

const MARGIN: f32 = 16.0;
const LINE_HEIGHT: f32 = 13.0;
/// Of the monospaced font.
const CHARACTER_WIDTH: f32 = 7.2;
/// Graphviz ends a spline so far before its state.
const ARROW_LENGTH: f32 = 10.0;

pub fn machine(canvas: Canvas, view: &MachineView) -> Html {
    if canvas.is_bare {
        let meaning =
            html!(<p class="meaning"><strong>{ &view.states[view.chosen] }{ ". " }</strong>{ &view.meaning }</p>);
        return html!(<div style={view.colour.map(colour_style)}>{ graph(canvas, view) }{ meaning }</div>);
    }
    html! {
        <div style={view.colour.map(colour_style)}>
            <div class="toolbar">
                <div class="segments" role="group" aria-label="Machine">
                    for (other, title) in &view.choices {
                        <button type="button" aria-pressed={(*other == view.machine).to_string()} onclick={canvas.send.on(Command::ShowMachine(*other, None))}>{ title }</button>
                    }
                </div>
                { follow_choice(canvas, &view.apps) }
                <p class="muted">{ &view.subject }{ " · " }<code>{ &view.class }</code></p>
                { legend(&[("present", "now"), ("visited", "visited")]) }
                <p class="meaning"><strong>{ &view.states[view.chosen] }{ ". " }</strong>{ &view.meaning }</p>
            </div>
            { graph(canvas, view) }
            <div class="arrows">
                <h3>{ format!("What each event does in {}", view.states[view.chosen]) }</h3>
                <ul>for (way, meaning) in &view.ways_out { <li><code>{ way }</code><span class="muted">{ meaning }</span></li> }</ul>
            </div>
        </div>
    }
}

fn graph(canvas: Canvas, view: &MachineView) -> Html {
    let (width, height) = (view.graph.size.0 + 2.0 * MARGIN, view.graph.size.1 + 2.0 * MARGIN);
    html! {
        <svg class="diagram" width={px(width)} height={px(height)} viewBox={format!("0 0 {width} {height}")} role="group" aria-label="States">
            <g transform={format!("translate({MARGIN} {MARGIN})")}>
                <g>{ for view.graph.arcs.iter().map(|shown| arc(view, shown)) }</g>
                <g>{ for (0..view.states.len()).map(|index| state(canvas, view, index)) }</g>
            </g>
        </svg>
    }
}

fn arc(view: &MachineView, arc: &Arc) -> Html {
    let [.., before, last] = arc.spline[..] else { return Html::default() };
    let taken: Vec<_> = view.path.iter().filter(|(from, to, _)| (*from, *to) == (arc.from, arc.to)).collect();
    let is_last = view.path.last().is_some_and(|step| taken.contains(&step)) && arc.to == view.present;
    let class = classes!(
        "edge",
        (arc.from == view.chosen).then_some("open"),
        (!taken.is_empty()).then_some("taken"),
        is_last.then_some("last")
    );
    let stretch = ARROW_LENGTH / f32::hypot(last.0 - before.0, last.1 - before.1).max(0.01);
    let tip = (last.0 + stretch * (last.0 - before.0), last.1 + stretch * (last.1 - before.1));
    let points: Vec<_> = arc.spline.iter().map(|(x, y)| format!("{x:.1} {y:.1}")).collect();
    let (events, (x, y)) = match arc.label {
        Some(middle) => (arc.events.iter().collect(), middle),
        None => (Vec::from_iter(taken.last().map(|(.., on)| on)), compact_label(view, arc)),
    };
    let longest = events.iter().map(|event| event.len()).max().unwrap_or(0);
    let left = x - (longest as f32 - 1.0) * CHARACTER_WIDTH / 2.0;
    let left = if arc.label.is_none() {
        left.min(view.graph.size.0 + MARGIN - longest as f32 * CHARACTER_WIDTH).max(0.0)
    } else {
        left
    };
    let top = y - events.len() as f32 * LINE_HEIGHT / 2.0 + 10.0;
    html! {
        <g {class}>
            <title>{ arc.events.join(", ") }</title>
            <path d={format!("M{}C{}L{:.1} {:.1}", points[0], points[1..].join(" "), tip.0, tip.1)} />
            <path class="head" d={arrowhead(last, tip)} />
            for (line, event) in events.into_iter().enumerate() {
                <text class={taken.iter().any(|(.., on)| on == event).then_some("cause")} x={px(left)} y={px(top + line as f32 * LINE_HEIGHT)}>{ event }</text>
            }
        </g>
    }
}

/// Above an arc between neighbours, which is too short for its event, and otherwise on the arc's middle.
fn compact_label(view: &MachineView, arc: &Arc) -> (f32, f32) {
    let [(from, (_, height)), (to, _)] = [arc.from, arc.to].map(|state| view.graph.states[state]);
    let [one, other] = [(arc.spline.len() - 1) / 2, arc.spline.len() / 2].map(|place| arc.spline[place]);
    let (x, y) = (f32::midpoint(one.0, other.0), f32::midpoint(one.1, other.1));
    if (from.1 - to.1).abs() < 1.0 && (y - from.1).abs() < height / 2.0 {
        (f32::midpoint(from.0, to.0), from.1 - height / 2.0 - 7.0)
    } else {
        (x, y)
    }
}

fn state(canvas: Canvas, view: &MachineView, index: usize) -> Html {
    let (name, ((x, y), (width, height))) = (&view.states[index], view.graph.states[index]);
    let is_present = index == view.present;
    let is_visited = view.path.iter().any(|&(from, to, _)| from == index || to == index);
    let class = classes!(
        "state",
        is_visited.then_some("visited"),
        is_present.then_some("present"),
        (index == view.chosen).then_some("chosen")
    );
    let choose = Command::ShowMachine(view.machine, Some(name.clone()));
    html! {
        <g {class} role="button" tabindex="0" aria-current={is_present.then_some("true")} data-current={is_present.then(|| format!("{} {name}", view.machine))}
            onclick={canvas.send.on(choose.clone())} onkeydown={canvas.send.on_enter(choose)}>
            <rect x={px(x - width / 2.0)} y={px(y - height / 2.0)} width={px(width)} height={px(height)} rx="7" />
            <text x={px(x)} y={px(y + 4.0)}>{ name }</text>
        </g>
    }
}
