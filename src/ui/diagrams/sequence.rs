//! The latest calls and events as a sequence diagram.

use yew::prelude::*;

use super::{Canvas, clipped, px};
use crate::controller::views::{SequenceRow, SequenceView};
use crate::controller::{Command, Part};
use crate::ui::views::widgets::{colour_style, weight_class};

const HEAD: f32 = 30.0;
const ROW: f32 = 25.0;
const CHARACTER_WIDTH: f32 = 6.1;

const WIDE_LANES: &[&str] = &[
    "Users",
    "Master",
    "Node",
    "Services",
    "Queues",
    "Application",
    "Attempt",
    "RM node",
    "Store",
    "Scheduler",
    "Container",
];
const NARROW_LANES: &[&str] = &["Users", "Master", "Node", "RM", "Scheduler"];

fn lane(part: Part, is_narrow: bool) -> usize {
    let wide = match part {
        Part::Users => 0,
        Part::Master => 1,
        Part::Node => 2,
        Part::MainQueue | Part::StoreQueue | Part::SchedulerQueue | Part::PlacementQueue => 4,
        Part::AppMachine | Part::AppManager => 5,
        Part::AttemptMachine => 6,
        Part::NodeMachine | Part::NodesList => 7,
        Part::Store => 8,
        Part::Scheduler => 9,
        Part::ContainerMachine => 10,
        _ => 3,
    };
    if is_narrow { wide.min(3) + usize::from(wide >= 9) } else { wide }
}

struct Lanes {
    names: &'static [&'static str],
    left: f32,
    width: f32,
}

impl Lanes {
    fn pitch(&self) -> f32 {
        (self.width - self.left - 6.0) / self.names.len() as f32
    }

    fn x(&self, lane: usize) -> f32 {
        self.left + (lane as f32 + 0.5) * self.pitch()
    }
}

pub fn sequence(canvas: Canvas, view: &SequenceView) -> Html {
    let Canvas { width, height, .. } = canvas;
    let lanes = if canvas.is_narrow() {
        Lanes { names: NARROW_LANES, left: 0.0, width }
    } else {
        Lanes { names: WIDE_LANES, left: 40.0, width }
    };
    let fitting = ((height - HEAD - 22.0) / ROW) as usize;
    let rows = &view.rows[view.rows.len().saturating_sub(fitting)..];
    html! {
        <svg class="diagram" width={px(width)} height={px(height - 1.0)} role="img" aria-label="Sequence diagram; the event log has the same lines">
            for (index, name) in lanes.names.iter().enumerate() {
                <g class={classes!("lifeline", (index < 3).then_some("outside"))} transform={format!("translate({} 0)", px(lanes.x(index)))}>
                    <path d={format!("M0 {HEAD}V{}", height - 20.0)} />
                    <rect x={px(1.5 - lanes.pitch() / 2.0)} y="6" width={px(lanes.pitch() - 3.0)} height="22" rx="6" />
                    <text y="21">{ clipped(name, (lanes.pitch() / 5.6) as usize) }</text>
                </g>
            }
            <g>{ for rows.iter().enumerate().map(|(index, shown)| row(canvas, &lanes, index, shown)) }</g>
            <text class="note" x="8" y={px(height - 6.0)}>{ &view.footer }</text>
        </svg>
    }
}

fn row(canvas: Canvas, lanes: &Lanes, index: usize, SequenceRow { from, to, label, line }: &SequenceRow) -> Html {
    let [from, to] = [*from, *to].map(|part| lanes.x(lane(part, lanes.left == 0.0)));
    let arrow = match to - from {
        0.0 => format!("M{from} 15h12a3 3 0 0 1 0 6h-11m4-3l-4 3l4 3"),
        span => format!("M{from} 19H{to}m{0}-4l{1} 4l{0} 4", -6.0 * span.signum(), 6.0 * span.signum()),
    };
    let label = clipped(label, ((lanes.width - lanes.left - 8.0) / CHARACTER_WIDTH) as usize);
    let half = label.chars().count() as f32 * CHARACTER_WIDTH / 2.0;
    let middle = f32::midpoint(from, to).min(lanes.width - half - 4.0).max(lanes.left + half + 4.0);
    let class = classes!(
        "exchange",
        weight_class(line.weight),
        line.is_current.then_some("current"),
        line.is_future.then_some("future")
    );
    let colour = line.colour.map_or("--colour: var(--muted)".into(), colour_style);
    html! {
        <g {class} style={colour} transform={format!("translate(0 {})", HEAD + index as f32 * ROW)} onclick={canvas.send.on(Command::Revisit(line.moment.clone()))}>
            <title>{ &line.text }</title>
            <rect width={px(lanes.width)} height={px(ROW)} />
            if lanes.left > 0.0 { <text class="note" x="6" y="17">{ &line.clock }</text> }
            <path d={arrow} />
            <text class="label" x={px(middle)} y="12">{ label }</text>
        </g>
    }
}
