//! Thousands of nodes, a square each, darker the fuller.

use std::fmt::Write;

use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use super::View;
use super::widgets::legend;
use crate::ui::{Intent, Selection};

/// Out of the cluster, empty, and then by quarters. One path for each keeps the page small.
const SHADES: [&str; 6] = ["away", "heat-0", "heat-1", "heat-2", "heat-3", "heat-4"];
/// Wide for each unit of height.
const ASPECT: f32 = 7.0;

pub fn heat_map(view: View) -> Html {
    let world = view.world();
    let count = world.nodes.iter().len();
    let columns = (count as f32 * if view.room.picture.0 < 500.0 { 2.0 } else { ASPECT }).sqrt().ceil() as usize;
    let mut paths: [String; SHADES.len()] = Default::default();
    let mut run = (0, 0, 0);
    let mut close = |(shade, start, length): (usize, usize, usize)| {
        _ = write!(paths[shade], "M{} {}.5h{length}", start % columns, start / columns)
    };
    for (index, machine) in world.nodes.iter().enumerate() {
        let booked = world.rm.scheduler.cluster.nodes.get(&machine.id);
        let shade = booked.map_or(0, |node| {
            1 + ((node.used.memory() * 4 + node.size.memory() - 1) / node.size.memory().max(1)).clamp(0, 4) as usize
        });
        if shade != run.0 || index % columns == 0 {
            close(std::mem::replace(&mut run, (shade, index, 0)));
        }
        run.2 += 1;
    }
    close(run);
    let rows = count.div_ceil(columns);
    let grid: String =
        (1..columns).map(|x| format!("M{x} 0v{rows}")).chain((1..rows).map(|y| format!("M0 {y}h{columns}"))).collect();
    let onclick = view.maybe(move |event: MouseEvent| {
        let area = event.target_dyn_into::<Element>()?.closest("svg").ok()??.get_bounding_client_rect();
        let cell = |offset: f64| (offset / area.width() * columns as f64) as usize;
        Some(Intent::SelectNodeAt(
            cell(f64::from(event.client_y()) - area.top()) * columns + cell(f64::from(event.client_x()) - area.left()),
        ))
    });
    let onchange = view.maybe(|event: Event| {
        let name = event.target_dyn_into::<HtmlInputElement>()?.value();
        Some(Intent::Select(Some(Selection::Node(name.trim().into()))))
    });
    html! {
        <div class="heat-map">
            <svg viewBox={format!("0 0 {columns} {rows}")} role="img" aria-label="How full each node is" {onclick}>
                for (class, path) in SHADES.into_iter().zip(paths) { <path {class} d={path} /> }
                <path class="gaps" d={grid} />
            </svg>
            <div class="line">
                <input aria-label="Find a node" placeholder="Find a node, such as n42" {onchange} />
                { legend(&[("heat-0", "empty"), ("heat-2", "half"), ("heat-4", "full"), ("away", "not in the cluster")]) }
            </div>
        </div>
    }
}
