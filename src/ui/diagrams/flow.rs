//! The map of the ResourceManager with the current message on it.

use yew::prelude::*;

use super::area::Area;
use super::map::{Layout, ROADS};
use super::{Canvas, clipped, px};
use crate::controller::views::{FlowView, PartView};
use crate::controller::{Command, Part, Selection};
use crate::ui::views::widgets::legend;

/// The width of a character of a part's second line, which is monospaced.
const CHARACTER_WIDTH: f32 = 7.2;
/// Around the map, on both sides together.
const PADDING: f32 = 10.0;
const CHIP_HEIGHT: f32 = 22.0;

pub fn flow(canvas: Canvas, view: &FlowView) -> Html {
    let layout = Layout::new(canvas.width - PADDING, canvas.height - PADDING);
    let parts = |parts: &[PartView]| parts.iter().map(|shown| part(canvas, layout, view, shown)).collect::<Html>();
    let (whole, inner) = view.parts.split_at(1);
    html! {
        <><svg class="diagram map" width={px(layout.width)} height={px(layout.height)} role="group" aria-label="Map of the ResourceManager">
            { parts(whole) }
            <g aria-hidden="true">
                for (text, x, y) in layout.captions() {
                    <text class="column" x={x.to_string()} y={y.to_string()}>{ text }</text>
                }
                for &(from, to) in ROADS.iter().filter(|_| layout.is_wide) {
                    <path class="road" d={layout.route(from, to)} />
                }
            </g>
            <g aria-hidden="true">
                for &(from, to) in view.trail.iter().filter(|_| layout.is_wide) {
                    <path class="trail" d={layout.route(from, to)} />
                }
            </g>
            <g>{ parts(inner) }</g>
            <g aria-hidden="true">
                // A new key for each line restarts the animation.
                for (moment, from, to) in view.message.iter() {
                    <g key={moment.to_string()} class="message">
                        <path d={layout.route(*from, *to)} pathLength="1" />
                        <path class="dot" d={layout.route(*from, *to)} pathLength="1" />
                    </g>
                }
            </g>
        </svg>
        { legend(&[("lit", "takes the present step"), ("outside", "outside the ResourceManager")]) }</>
    }
}

fn part(canvas: Canvas, layout: Layout, flow: &FlowView, view: &PartView) -> Html {
    let (part, is_whole) = (view.part, view.part == Part::ResourceManager);
    let Area { x, y, width, height } = layout.area(part);
    let class = classes!(
        "part",
        is_whole.then_some("whole"),
        (part < Part::AdminService).then_some("outside"),
        part.lane().map(|_| "lane"),
        view.is_receiver.then_some("lit"),
        view.is_sender.then_some("sender"),
        view.is_selected.then_some("selected"),
    );
    let select = Command::Select(Some(Selection::Part(part)));
    let inset = if layout.is_wide { 7.0 } else { 4.0 };
    let top = if height > 80.0 { 17.0 } else { height / 2.0 - 3.0 };
    let room = ((width - 1.5 * inset) / CHARACTER_WIDTH) as usize;
    let status = view.status.iter().find(|form| form.chars().count() <= room).or(view.status.last());
    html! {
        <g {class} transform={format!("translate({x} {y})")} role="button" tabindex="0"
            onclick={canvas.send.on(select.clone())} onkeydown={canvas.send.on_enter(select)}>
            <rect width={width.to_string()} height={height.to_string()} rx={if is_whole { "12" } else { "7" }} />
            <text class="title" x={(inset + if is_whole { 4.0 } else { 0.0 }).to_string()} y={px(top)}>{ short_title(view, width) }</text>{ " " }
            if part == Part::MainQueue {
                { waiting_events(flow, width, height, room) }
            } else if !is_whole {
                <text class="status" x={inset.to_string()} y={px(top + 15.0)}>{ status.map(|status| clipped(status, room)) }</text>
            }
        </g>
    }
}

/// A narrow box has room for one word of a long title.
fn short_title(view: &PartView, width: f32) -> &str {
    match view.part {
        _ if width > view.title.len() as f32 * 7.7 + 12.0 => &view.title,
        Part::ClientService => "Clients",
        Part::MasterService => "Masters",
        Part::AdminService => "Admin",
        Part::Tracker => "Tracker",
        Part::Monitors => "Monitors",
        Part::Tokens => "Tokens",
        Part::Node => "Node mgr",
        Part::AppManager => "App mgr",
        _ => &view.title,
    }
}

fn waiting_events(view: &FlowView, width: f32, height: f32, room: usize) -> Html {
    let slots = ((height - 26.0) / CHIP_HEIGHT) as usize;
    let chip = |slot: usize| {
        let event = view.waiting.get(slot);
        let text = match event {
            Some(_) if slot + 1 == slots && view.waiting_count > slots => {
                format!("and {} more", view.waiting_count - slot)
            }
            Some(event) => clipped(event, room - 1),
            None => String::new(),
        };
        html! {
            <g class={if event.is_some() { "chip" } else { "chip vacant" }} transform={format!("translate(7 {})", 25.0 + slot as f32 * CHIP_HEIGHT)}>
                <rect width={(width - 14.0).to_string()} height="18" rx="4" /><text x="6" y="13.5">{ text }</text>
            </g>
        }
    };
    (0..slots).map(chip).collect()
}
