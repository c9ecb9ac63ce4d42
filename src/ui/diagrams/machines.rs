//! A state machine, drawn from the table that runs it.
//!
//! The states stand in a column. All arrows into one state share a track, on the right if they go down and on the
//! left if they go up, so that no arrow runs through a state or a label.

use yew::prelude::*;

use super::{Canvas, NARROW, px};
use crate::controller::Command;
use crate::controller::views::MachineView;

const BOX_WIDTH: f32 = 168.0;
const TRACK_GAP: f32 = 9.0;
/// Room for the name of the event that led to a state.
const EVENT_WIDTH: f32 = 140.0;

pub fn machine(canvas: Canvas, view: &MachineView) -> Html {
    html! {
        <>
            { Diagram::new(canvas, view).draw(canvas) }
            <div class="arrows">
                <div class="segments" role="group" aria-label="Machine">
                    for (other, title) in &view.choices {
                        <button type="button" aria-pressed={(*other == view.machine).to_string()} onclick={canvas.send.on(Command::ShowMachine(*other, None))}>{ title }</button>
                    }
                </div>
                <p class="muted">{ &view.subject }{ " · " }<code>{ &view.class }</code></p>
                <p><strong>{ &view.states[view.chosen] }{ ". " }</strong>{ &view.meaning }</p>
                <ul>for (way, meaning) in &view.ways_out { <li><code>{ way }</code><span class="muted">{ meaning }</span></li> }</ul>
            </div>
        </>
    }
}

struct Diagram<'a> {
    view: &'a MachineView,
    /// The target of each track, innermost first: on the left, and on the right.
    tracks: [Vec<usize>; 2],
    pitch: f32,
    has_labels: bool,
}

impl<'a> Diagram<'a> {
    fn new(Canvas { width, height, .. }: Canvas, view: &'a MachineView) -> Self {
        let mut edges = view.edges.clone();
        edges.sort_by_key(|&(from, to)| (std::cmp::Reverse(from.abs_diff(to)), to, from));
        let mut tracks = [Vec::new(), Vec::new()];
        for &(from, to) in edges.iter().filter(|(from, to)| from + 1 != *to) {
            let side = &mut tracks[usize::from(from < to)];
            if !side.contains(&to) {
                side.insert(0, to);
            }
        }
        let pitch = ((height - 10.0) / view.states.len() as f32).clamp(24.0, 52.0);
        Self { view, tracks, pitch, has_labels: width >= NARROW + EVENT_WIDTH }
    }

    fn left(&self) -> f32 {
        22.0 + self.tracks[0].len() as f32 * TRACK_GAP
    }

    fn outside(&self) -> f32 {
        self.left() + BOX_WIDTH + 20.0 + self.tracks[1].len() as f32 * TRACK_GAP
    }

    fn y(&self, row: usize) -> f32 {
        5.0 + (row as f32 + 0.5) * self.pitch
    }

    fn half_height(&self) -> f32 {
        (self.pitch / 2.0 - 4.5).min(14.0)
    }

    fn route(&self, (from, to): (usize, usize)) -> String {
        if from + 1 == to {
            let (x, half) = (self.left() + BOX_WIDTH / 2.0, self.half_height());
            return format!("M{x} {}V{}m-3.5-4l3.5 4l3.5-4", self.y(from) + half, self.y(to) - half);
        }
        // 1 for down the right side, -1 for up the left.
        let (side, edge) = if from < to { (1.0, self.left() + BOX_WIDTH) } else { (-1.0, self.left()) };
        let track = self.tracks[usize::from(from < to)].iter().position(|&target| target == to).unwrap_or(0);
        let (x, bend) = (edge + side * (16.0 + track as f32 * TRACK_GAP), 6.0 * side);
        let (start, end) = (self.y(from) + 3.5 * side, self.y(to) - 3.5 * side);
        format!(
            "M{edge} {start}H{}q{bend} 0 {bend} {bend}V{}q0 {bend} {} {bend}H{edge}m{tip}-3.5l{} 3.5l{tip} 3.5",
            x - bend,
            end - bend,
            -bend,
            -4.5 * side,
            tip = 4.5 * side
        )
    }

    fn draw(&self, canvas: Canvas) -> Html {
        let MachineView { machine, states, edges, path, present, chosen, .. } = self.view;
        let width = self.outside() + if self.has_labels { EVENT_WIDTH } else { 0.0 };
        let height = self.y(states.len()) - self.pitch / 2.0 + 4.0;
        let state = |(index, name): (usize, &String)| {
            let entered = path.iter().rfind(|(_, to, _)| *to == index);
            let is_present = index == *present;
            let is_visited = entered.is_some() || path.iter().any(|(from, ..)| *from == index);
            let class = classes!(
                "state",
                is_visited.then_some("visited"),
                is_present.then_some("present"),
                (index == *chosen).then_some("chosen")
            );
            let choose = Command::ShowMachine(*machine, Some(name.clone()));
            html! {
                <g transform={format!("translate(0 {})", px(self.y(index)))}>
                    <g {class} role="button" tabindex="0" aria-current={is_present.then_some("true")} onclick={canvas.send.on(choose.clone())} onkeydown={canvas.send.on_enter(choose)}>
                        <rect x={px(self.left())} y={px(-self.half_height())} width={px(BOX_WIDTH)} height={px(2.0 * self.half_height())} rx="7" />
                        <text x={px(self.left() + BOX_WIDTH / 2.0)} y="3.5">{ name }</text>
                    </g>
                    if let Some((.., event)) = entered.filter(|_| self.has_labels) {
                        <text class={classes!("cause", is_present.then_some("present"))} x={px(self.outside())} y="3.5">{ format!("on {event}") }</text>
                    }
                </g>
            }
        };
        html! {
            <svg class="diagram" width={px(width)} height={px(height)} viewBox={format!("0 0 {width} {height}")} role="group" aria-label="States">
                <g>{ for edges.iter().map(|&edge| html!(<path class={classes!("edge", (edge.0 == *chosen).then_some("open"))} d={self.route(edge)} />)) }</g>
                <g>
                    for (index, (from, to, _)) in path.iter().enumerate() {
                        <path class={classes!("edge", "taken", (index + 1 == path.len() && to == present).then_some("last"))} d={self.route((*from, *to))} />
                    }
                </g>
                <g>{ for states.iter().enumerate().map(state) }</g>
            </svg>
        }
    }
}
