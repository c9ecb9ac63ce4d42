//! Calls and containers on their way.

use yew::prelude::*;

use super::layout::Layout;
use super::{blocks, pill_width};
use crate::controller::ContainerId;
use crate::controller::views::{ClusterView, Spot, Travel};
use crate::ui::diagrams::area::Area;
use crate::ui::diagrams::{arrowhead, px};
use crate::ui::views::widgets::colour_style;

type Point = (f32, f32);

/// The style with which a container's block, whose corner is at `place`, flies in from its queue.
pub fn flight(layout: &Layout, view: &ClusterView, container: ContainerId, place: Point) -> Option<String> {
    let travel = view.travels.iter().find(|travel| travel.container == Some(container))?;
    let (x, y) = ends(layout, view, travel)?.0;
    Some(format!("; --from: {:.0}px {:.0}px", x - place.0, y - place.1))
}

pub fn arrow(layout: &Layout, view: &ClusterView, travel: &Travel) -> Option<Html> {
    let (start, end) = ends(layout, view, travel)?;
    let along = match (&travel.from, travel.container) {
        (_, Some(_)) => 1.0 - 56.0 / (end.1 - start.1).abs().max(80.0),
        (Spot::Node(_), _) => 0.55,
        (Spot::Master(_), _) if matches!(travel.to, Spot::Node(_)) => 0.8,
        _ => 0.5,
    };
    let (x, y) = (start.0 + along * (end.0 - start.0), start.1 + along * (end.1 - start.1));
    // Beside a short level arrow, the label would hide the arrow.
    let y = if (end.1 - start.1).abs() < 10.0 { y - 16.0 } else { y };
    let colour = travel.colour.map_or("--colour: var(--used)".into(), colour_style);
    let style = format!("{colour}; --from: {:.0}px {:.0}px", start.0 - x, start.1 - y);
    let width = pill_width(&travel.label);
    Some(html! {
        // A new key for each line restarts the animation.
        <g key={travel.moment.to_string()} class="travel" {style}>
            <path class="way" d={format!("M{} {}L{} {}", start.0, start.1, end.0, end.1)} pathLength="1" />
            <path class="head" d={arrowhead(start, end)} />
            <g class="flying">
                <rect x={px(x - width / 2.0)} y={px(y - 10.0)} width={px(width)} height="20" rx="10" />
                <text x={px(x)} y={px(y + 4.0)}>{ &travel.label }</text>
            </g>
        </g>
    })
}

fn ends(layout: &Layout, view: &ClusterView, travel: &Travel) -> Option<(Point, Point)> {
    let (from, to) = (layout.spot(view, &travel.from)?, layout.spot(view, &travel.to)?);
    if let (Spot::Queue(path), Spot::Node(name)) = (&travel.from, &travel.to) {
        let queue = view.queues.iter().find(|queue| queue.path == *path)?;
        let used: f32 = queue.used.iter().map(|(_, fraction)| fraction).sum();
        let (node, _) = view.nodes.iter().find(|(node, _)| node.name == *name)?;
        let block = blocks(to, node).find(|(block, _)| Some(block.id) == travel.container);
        let x = block.map_or(to.middle().0, |(_, place)| to.x + place.x + (place.width / 2.0).min(24.0));
        return Some(((from.x + 8.0 + used.min(1.0) * (from.width - 16.0), from.y + 42.0), (x, to.y + super::BAR.0)));
    }
    // A heartbeat leaves from its button.
    let from =
        if let Spot::Node(_) = travel.from { Area { x: from.right() - 70.0, width: 60.0, ..from } } else { from };
    Some((edge_towards(from, to), edge_towards(to, from)))
}

/// The point on the edge of `area` that faces `other`. Where they face each other squarely, the smaller decides.
fn edge_towards(area: Area, other: Area) -> Point {
    let smaller = if area.width * area.height < other.width * other.height { area } else { other };
    let (x, y) = smaller.middle();
    let within = |value: f32, start: f32, end: f32| value.min(end - 20.0).max(start + 20.0);
    if other.y >= area.bottom() {
        (within(x, area.x, area.right()), area.bottom())
    } else if other.bottom() <= area.y {
        (within(x, area.x, area.right()), area.y)
    } else {
        (if other.x > area.x { area.right() } else { area.x }, within(y, area.y, area.bottom()))
    }
}
