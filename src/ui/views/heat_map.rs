//! Thousands of nodes, a square each, darker the fuller.

use std::fmt::Write;

use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use super::widgets::legend;
use crate::controller::{Command, Selection};
use crate::ui::Sender;

/// Out of the cluster, empty, and then by quarters. One path for each keeps the page small.
const SHADES: [&str; 6] = ["away", "heat-0", "heat-1", "heat-2", "heat-3", "heat-4"];
/// Wide for each unit of height, with room and on a phone.
const ASPECT: f32 = 7.0;
const NARROW_ASPECT: f32 = 2.0;

/// `heat` has each node's place among the shades.
pub fn heat_map(send: &Sender, heat: &[u8], is_narrow: bool) -> Html {
    let count = heat.len();
    let columns = (count as f32 * if is_narrow { NARROW_ASPECT } else { ASPECT }).sqrt().ceil() as usize;
    let mut paths: [String; SHADES.len()] = Default::default();
    for (y, row) in heat.chunks(columns).enumerate() {
        let mut x = 0;
        for run in row.chunk_by(|shade, next| shade == next) {
            _ = write!(paths[usize::from(run[0])], "M{x} {y}.5h{}", run.len());
            x += run.len();
        }
    }
    let rows = count.div_ceil(columns);
    let grid: String =
        (1..columns).map(|x| format!("M{x} 0v{rows}")).chain((1..rows).map(|y| format!("M0 {y}h{columns}"))).collect();
    let onclick = send.maybe(move |event: MouseEvent| {
        let area = event.target_dyn_into::<Element>()?.closest("svg").ok()??.get_bounding_client_rect();
        let cell = |offset: f64| (offset / area.width() * columns as f64) as usize;
        Some(Command::SelectNodeAt(
            cell(f64::from(event.client_y()) - area.top()) * columns + cell(f64::from(event.client_x()) - area.left()),
        ))
    });
    let onchange = send.maybe(|event: Event| {
        let name = event.target_dyn_into::<HtmlInputElement>()?.value();
        Some(Command::Select(Some(Selection::Node(name.trim().into()))))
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
