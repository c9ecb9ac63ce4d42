//! The latest calls and events as a sequence diagram.

use yew::prelude::*;

use super::{NARROW, clipped, px};
use crate::model::units;
use crate::playback::Moment;
use crate::text::Line;
use crate::trace::{Part, Weight};
use crate::ui::Intent;
use crate::ui::views::View;
use crate::ui::views::widgets::{app_colour, weight_class};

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

pub fn sequence(view: View) -> Html {
    let (page, (width, height)) = (view.page, view.room.picture);
    let lanes = if width < NARROW {
        Lanes { names: NARROW_LANES, left: 0.0, width }
    } else {
        Lanes { names: WIDE_LANES, left: 40.0, width }
    };
    let current = page.playback.current.as_ref().map(|(moment, _)| *moment);
    let is_shown = |&(moment, line): &(Moment, &std::rc::Rc<Line>)| {
        let is_wanted = page.selection.as_ref().is_none_or(|selection| selection.is_concerned_by(line, view.world()));
        is_wanted && (line.weight >= page.filter.least.min(Weight::Detail) || Some(moment) == current)
    };
    let end = page.playback.position.max(page.log_end);
    let rows: Vec<_> =
        page.playback.log.up_to(end).rev().filter(is_shown).take(((height - HEAD - 22.0) / ROW) as usize).collect();
    let footer = match &page.selection {
        Some(selection) => format!("Only what concerns {}", selection.to_string().replacen(':', " ", 1)),
        None => "Select an application or a node to follow just that".into(),
    };
    html! {
        <svg class="diagram" width={px(width)} height={px(height - 1.0)} role="img" aria-label="Sequence diagram; the event log has the same lines">
            for (index, name) in lanes.names.iter().enumerate() {
                <g class={classes!("lifeline", (index < 3).then_some("outside"))} transform={format!("translate({} 0)", px(lanes.x(index)))}>
                    <path d={format!("M0 {HEAD}V{}", height - 20.0)} />
                    <rect x={px(1.5 - lanes.pitch() / 2.0)} y="6" width={px(lanes.pitch() - 3.0)} height="22" rx="6" />
                    <text y="21">{ clipped(name, (lanes.pitch() / 5.6) as usize) }</text>
                </g>
            }
            <g>{ for rows.iter().rev().enumerate().map(|(index, (moment, line))| row(view, &lanes, index, *moment, line)) }</g>
            <text class="note" x="8" y={px(height - 6.0)}>{ footer }</text>
        </svg>
    }
}

fn row(view: View, lanes: &Lanes, index: usize, moment: Moment, line: &Line) -> Html {
    let [from, to] = [line.from.unwrap_or(line.to), line.to].map(|part| lanes.x(lane(part, lanes.left == 0.0)));
    let arrow = match to - from {
        0.0 => format!("M{from} 15h12a3 3 0 0 1 0 6h-11m4-3l-4 3l4 3"),
        span => format!("M{from} 19H{to}m{0}-4l{1} 4l{0} 4", -6.0 * span.signum(), 6.0 * span.signum()),
    };
    let label = match line.change.filter(|change| change.from != change.to) {
        Some(change) => format!("{} → {}", line.label, change.to),
        None => line.label.clone(),
    };
    let label = clipped(&label, ((lanes.width - lanes.left - 8.0) / CHARACTER_WIDTH) as usize);
    let half = label.chars().count() as f32 * CHARACTER_WIDTH / 2.0;
    let middle = f32::midpoint(from, to).min(lanes.width - half - 4.0).max(lanes.left + half + 4.0);
    let playback = &view.page.playback;
    let is_current = playback.current.as_ref().is_some_and(|(current, _)| *current == moment);
    let class = classes!(
        "exchange",
        weight_class(line.weight),
        is_current.then_some("current"),
        (moment > playback.position).then_some("future")
    );
    let colour = line.app.map_or("--colour: var(--muted)".into(), |app| app_colour(view.world(), app));
    html! {
        <g {class} style={colour} transform={format!("translate(0 {})", HEAD + index as f32 * ROW)} onclick={view.on(Intent::Revisit(moment))}>
            <title>{ &line.text }</title>
            <rect width={px(lanes.width)} height={px(ROW)} />
            if lanes.left > 0.0 { <text class="note" x="6" y="17">{ units::clock(line.time) }</text> }
            <path d={arrow} />
            <text class="label" x={px(middle)} y="12">{ label }</text>
        </g>
    }
}
