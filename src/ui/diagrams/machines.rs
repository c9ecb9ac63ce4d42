//! A state machine, drawn from the table that runs it.
//!
//! The states stand in a column. All arrows into one state share a track, on the right if they go down and on the
//! left if they go up, so that no arrow runs through a state or a label.

use strum::VariantArray;
use yew::prelude::*;

use super::{NARROW, px};
use crate::kernel::TransitionArc;
use crate::model::Subject;
use crate::text::{Line, sentence};
use crate::trace::{Machine, StateChange};
use crate::ui::views::View;
use crate::ui::{Intent, Selection};

const BOX_WIDTH: f32 = 168.0;
const TRACK_GAP: f32 = 9.0;
/// Room for the name of the event that led to a state.
const EVENT_WIDTH: f32 = 140.0;

pub fn machines(view: View, line: Option<&Line>) -> Html {
    let (machine, path) = follow(view, line);
    let subject = path.last().map(|change| change.subject);
    let present = path.last().map_or("NEW", |change| change.to);
    let (states, arrows) = (machine.states(), machine.arrows());
    let chosen = view.page.state.filter(|state| states.contains(state)).unwrap_or(present);
    let name = subject.map_or_else(
        || format!("No {} yet", machine.part().about().title.to_ascii_lowercase()),
        |subject| view.words().subject(subject),
    );
    html! {
        <>
            { Diagram::new(&states, &arrows, view.room.picture).draw(view, machine, &path, chosen) }
            <div class="arrows">
                <div class="segments" role="group" aria-label="Machine">
                    for &other in Machine::VARIANTS {
                        <button type="button" aria-pressed={(other == machine).to_string()} onclick={view.on(Intent::ShowMachine(other, None))}>{ other.part().about().title }</button>
                    }
                </div>
                <p class="muted">{ name }{ " · " }<code>{ machine.part().about().class }</code></p>
                <p><strong>{ chosen }{ ". " }</strong>{ machine.meaning_of(chosen).unwrap_or_default() }</p>
                { ways_out(&arrows, chosen) }
            </div>
        </>
    }
}

/// The machine to show, and the changes of state that its subject has been through.
fn follow(view: View, line: Option<&Line>) -> (Machine, Vec<StateChange>) {
    let page = view.page;
    let is_wanted = |line: &Line, change: &StateChange| {
        let is_selected = match &page.selection {
            Some(Selection::Container(id)) if page.machine.is_none() => change.subject == Subject::Container(*id),
            Some(Selection::Job(_)) if page.machine.is_none() => matches!(change.subject, Subject::App(_)),
            Some(Selection::Node(_)) if page.machine.is_none() => matches!(change.subject, Subject::Node(_)),
            _ => true,
        };
        let is_about = |selection: &Selection| selection.is_concerned_by(line, view.world());
        page.machine.is_none_or(|machine| Machine::of(change.subject) == machine)
            && is_selected
            && page.selection.as_ref().is_none_or(is_about)
    };
    let changes = || {
        page.playback
            .log
            .up_to(page.playback.position)
            .filter_map(|(_, line)| Some((&**line, line.change.filter(|change| change.from != change.to)?)))
    };
    let on_display = line.and_then(|line| Some((line, line.change?)));
    let subject = on_display
        .into_iter()
        .chain(changes().rev())
        .find(|(line, change)| is_wanted(line, change))
        .map(|(_, change)| change.subject);
    let path = changes().map(|(_, change)| change).filter(|change| Some(change.subject) == subject).collect();
    (page.machine.or(subject.map(Machine::of)).unwrap_or(Machine::Application), path)
}

fn ways_out(arrows: &[TransitionArc], state: &str) -> Html {
    let out: Vec<_> = arrows.iter().filter(|arrow| arrow.from.1 == state && !arrow.meaning.is_empty()).collect();
    let mut events: Vec<_> = out.chunk_by(|a, b| a.on == b.on).collect();
    events.sort_by_key(|arrows| arrows.iter().all(|arrow| arrow.to == arrow.from));
    let event = |arrows: &[&TransitionArc]| {
        let targets: Vec<_> =
            arrows.iter().map(|arrow| if arrow.to == arrow.from { "stays" } else { arrow.to.1 }).collect();
        html!(<li><code>{ format!("{} → {}", arrows[0].on, targets.join(" or ")) }</code><span class="muted">{ sentence(arrows[0].meaning) }</span></li>)
    };
    html!(<ul>{ for events.into_iter().map(event) }</ul>)
}

struct Diagram<'a> {
    states: &'a [&'static str],
    /// Pairs of rows, from and to.
    edges: Vec<(usize, usize)>,
    /// The target of each track, innermost first: on the left, and on the right.
    tracks: [Vec<usize>; 2],
    pitch: f32,
    has_labels: bool,
}

impl<'a> Diagram<'a> {
    fn new(states: &'a [&'static str], arrows: &[TransitionArc], (width, height): (f32, f32)) -> Self {
        let row = |name| states.iter().position(|state| *state == name).unwrap_or(0);
        let mut edges: Vec<_> =
            arrows.iter().map(|arrow| (row(arrow.from.1), row(arrow.to.1))).filter(|(from, to)| from != to).collect();
        edges.sort_by_key(|&(from, to)| (std::cmp::Reverse(from.abs_diff(to)), to, from));
        edges.dedup();
        let mut tracks = [Vec::new(), Vec::new()];
        for &(from, to) in edges.iter().filter(|(from, to)| from + 1 != *to) {
            let side = &mut tracks[usize::from(from < to)];
            if !side.contains(&to) {
                side.insert(0, to);
            }
        }
        let pitch = ((height - 10.0) / states.len() as f32).clamp(24.0, 52.0);
        Self { states, edges, tracks, pitch, has_labels: width >= NARROW + 140.0 }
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

    fn draw(&self, view: View, machine: Machine, path: &[StateChange], chosen: &str) -> Html {
        let row = |name| self.states.iter().position(|state| *state == name).unwrap_or(0);
        let width = self.outside() + if self.has_labels { EVENT_WIDTH } else { 0.0 };
        let height = self.y(self.states.len()) - self.pitch / 2.0 + 4.0;
        let state = |(index, &name): (usize, &&'static str)| {
            let entered = path.iter().rfind(|change| change.to == name);
            let is_present = path.last().map_or("NEW", |change| change.to) == name;
            let is_visited = entered.is_some() || path.iter().any(|change| change.from == name);
            let class = classes!(
                "state",
                is_visited.then_some("visited"),
                is_present.then_some("present"),
                (name == chosen).then_some("chosen")
            );
            let intent = Intent::ShowMachine(machine, Some(name));
            html! {
                <g transform={format!("translate(0 {})", px(self.y(index)))}>
                    <g {class} role="button" tabindex="0" aria-current={is_present.then_some("true")} onclick={view.on(intent.clone())} onkeydown={view.on_enter(intent)}>
                        <rect x={px(self.left())} y={px(-self.half_height())} width={px(BOX_WIDTH)} height={px(2.0 * self.half_height())} rx="7" />
                        <text x={px(self.left() + BOX_WIDTH / 2.0)} y="3.5">{ name }</text>
                    </g>
                    if let Some(change) = entered.filter(|_| self.has_labels) {
                        <text class={classes!("cause", is_present.then_some("present"))} x={px(self.outside())} y="3.5">{ format!("on {}", change.on) }</text>
                    }
                </g>
            }
        };
        html! {
            <svg class="diagram" width={px(width)} height={px(height)} viewBox={format!("0 0 {width} {height}")} role="group" aria-label="States">
                <g>{ for self.edges.iter().map(|&edge| html!(<path class={classes!("edge", (self.states[edge.0] == chosen).then_some("open"))} d={self.route(edge)} />)) }</g>
                <g>
                    for (index, change) in path.iter().enumerate() {
                        <path class={classes!("edge", "taken", (index + 1 == path.len()).then_some("last"))} d={self.route((row(change.from), row(change.to)))} />
                    }
                </g>
                <g>{ for self.states.iter().enumerate().map(state) }</g>
            </svg>
        }
    }
}
