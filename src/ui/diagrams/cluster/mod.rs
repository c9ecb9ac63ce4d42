//! The cluster: users, the ResourceManager with its queues, masters and nodes, and what travels between them.

mod layout;
mod travel;

use yew::prelude::*;

use super::area::Area;
use super::{Canvas, LETTER_WIDTH, clipped, px};
use crate::controller::forms::{FormKind, NodeForm, QueueForm};
use crate::controller::views::{Card, ClusterView, ContainerBlock, NodeView, QueueBar, Spot};
use crate::controller::{Command, Selection};
use crate::ui::views::terms;
use crate::ui::views::widgets::{Icon, colour_style, icon, legend};
use layout::{HEADING, Layout};

const INSET: f32 = 10.0;
const PILL_HEIGHT: f32 = 24.0;
const BOLD_LETTER_WIDTH: f32 = 7.7;
/// A narrower card has room only for a sign on its button.
const ROOM_FOR_LABEL: f32 = 190.0;
/// A node's bar, from the node's top.
const BAR: (f32, f32) = (36.0, 32.0);

pub fn cluster(canvas: Canvas, view: &ClusterView) -> Html {
    let send = canvas.send;
    let layout = Layout::new(view, canvas.width, canvas.height - super::TOOLBAR_HEIGHT);
    let add = |label: &'static str, form| html!(<button type="button" class="small edit" onclick={send.open(form)}>{ icon(Icon::Plus) }{ label }</button>);
    let key = [
        ("task", "container"),
        ("unstarted", "not started yet"),
        ("guarantee", &view.guarantee_name),
        ("wish", "wanted"),
    ];
    let heading = |text, Area { x, y, .. }| terms::in_picture(send, text, x + 2.0, y - HEADING + 16.0);
    let whole = layout.resource_manager;
    html! {
        <>
            <div class="toolbar">
                { add("Submit", FormKind::NewApp) }
                if view.can_add_queue { { add("Add queue", FormKind::Queue(QueueForm::AddUnder("root".into()))) } }
                { add("Add nodes", FormKind::Node(NodeForm::Add)) }
                { legend(&key) }
            </div>
            <svg class="diagram" width={px(canvas.width)} height={px(layout.height)} role="group" aria-label="The cluster">
                { heading("Users", layout.users) }{ heading("Masters", layout.masters) }{ heading("Nodes", layout.nodes) }
                <g class="box whole" transform={whole.origin()}>
                    <rect width={px(whole.width)} height={px(whole.height)} rx="12" />
                    { terms::in_picture(send, "ResourceManager", 16.0, 22.0) }
                    { terms::in_picture(send, "Queues", whole.width - 70.0, 22.0) }
                </g>
                <g>for (row, shown) in view.queues.iter().enumerate() { { queue(canvas, layout.queue(row), shown) } }</g>
                <g>for (row, shown) in view.users.iter().enumerate() { { card(canvas, layout.card(layout.users, row), shown) } }</g>
                <g>
                    for shown in &view.masters {
                        { for layout.spot(view, &Spot::Master(shown.job.clone())).map(|area| card(canvas, area, shown)) }
                    }
                </g>
                if view.masters.is_empty() {
                    <text class="note" x={px(layout.masters.x + 2.0)} y={px(layout.masters.y + 20.0)}>{ "None is running." }</text>
                }
                if view.nodes.is_empty() {
                    <text class="note" x={px(layout.nodes.x + 2.0)} y={px(layout.nodes.y + 20.0)}>{ "There are none, so nothing can run." }</text>
                }
                <g>for index in 0..view.nodes.len() { { node(canvas, &layout, view, index) } }</g>
                <g aria-hidden="true">{ for view.travels.iter().filter_map(|shown| travel::arrow(&layout, view, shown)) }</g>
            </svg>
            if !view.left_out.is_empty() {
                <p class="muted more">{ view.left_out.join("; ") }{ ". The ResourceManager view lists them all." }</p>
            }
        </>
    }
}

/// A group that acts as a button.
fn button(canvas: Canvas, class: Classes, label: String, command: Command, content: Html) -> Html {
    html! {
        <g {class} role="button" tabindex="0" aria-label={label} onclick={canvas.send.on(command.clone())} onkeydown={canvas.send.on_enter(command)}>
            { content }
        </g>
    }
}

fn pill_width(text: &str) -> f32 {
    text.chars().count() as f32 * BOLD_LETTER_WIDTH + 14.0
}

/// A small button whose top right corner is given. `label` is for those who cannot see it.
fn pill(canvas: Canvas, (right, top): (f32, f32), text: &str, label: String, command: &Command) -> Html {
    let width = pill_width(text);
    let content = html! {
        <>
            <rect x={px(right - width)} y={px(top)} width={px(width)} height={px(PILL_HEIGHT)} rx="12" />
            <text x={px(right - width / 2.0)} y={px(top + 16.0)}>{ text }</text>
        </>
    };
    button(canvas, classes!("pill"), label, command.clone(), content)
}

fn card(canvas: Canvas, area: Area, view: &Card) -> Html {
    let action =
        view.action.as_ref().map(|action| (action, if area.width < ROOM_FOR_LABEL { "►" } else { &action.label }));
    let room = area.width - INSET - 6.0;
    let status_room = room - action.map_or(0.0, |(_, text)| pill_width(text));
    let class = classes!("box", "card", view.is_active.then_some("active"), view.is_selected.then_some("selected"));
    let content = html! {
        <>
            <rect width={px(area.width)} height={px(area.height)} rx="8" />
            <rect class="stripe" y="8" width="4" height={px(area.height - 16.0)} rx="2" />
            <text class="name" x={px(INSET + 2.0)} y="19">{ clipped(&view.title, (room / BOLD_LETTER_WIDTH) as usize) }</text>{ " " }
            <text class="note" x={px(INSET + 2.0)} y="39">{ clipped(&view.status, (status_room / LETTER_WIDTH) as usize + 2) }</text>
        </>
    };
    let select = Command::Select(Some(Selection::Job(view.job.clone())));
    let corner = (area.width - 3.0, area.height - PILL_HEIGHT - 3.0);
    html! {
        <g key={&*view.job} transform={area.origin()} style={colour_style(view.colour)}>
            { button(canvas, class, format!("{} {}", view.title, view.status), select, content) }
            if let Some((action, text)) = action { { pill(canvas, corner, text, format!("{}: {}", action.label, view.title), &action.command) } }
        </g>
    }
}

fn queue(canvas: Canvas, area: Area, view: &QueueBar) -> Html {
    let width = area.width - 16.0;
    let mut end = 0.0;
    let mut part = |class: &'static str, &(colour, fraction)| {
        let start = end;
        end = f32::min(end + fraction * width, width);
        html!(<rect {class} style={colour_style(colour)} x={px(8.0 + start)} y="24" width={px(end - start)} height="18" rx="3" />)
    };
    let used: Html = view.used.iter().map(|it| part("task", it)).collect();
    let wanted: Html = view.wanted.iter().map(|it| part("wish", it)).collect();
    let name = clipped(&view.name, 16);
    let room = ((width - 12.0) / LETTER_WIDTH) as usize + 6;
    let content = html! {
        <>
            <rect width={px(area.width)} height={px(area.height)} rx="8" />
            <text class="name" x="8" y="17">{ &name }</text>{ " " }
            <text class="note end" x={px(8.0 + width)} y="17">{ clipped(&view.figures, room.saturating_sub(name.chars().count())) }</text>
            <rect class="track" x="8" y="24" width={px(width)} height="18" rx="3" />
            <g>{ used }</g><g>{ wanted }</g>
            <rect class="guarantee" x={px(6.5 + view.guarantee * width)} y="22" width="3" height="23" />
        </>
    };
    let class = classes!("box", "queue", view.is_selected.then_some("selected"));
    let select = Command::Select(Some(Selection::Queue(view.path.clone())));
    html!(<g key={&*view.path} transform={area.origin()}>{ button(canvas, class, format!("{} {}", view.name, view.figures), select, content) }</g>)
}

/// Each of the node's containers, within the node's own area.
fn blocks(area: Area, view: &NodeView) -> impl Iterator<Item = (&ContainerBlock, Area)> {
    let width = area.width - 2.0 * INSET;
    view.containers.iter().scan(INSET, move |x, block| {
        let place = Area { x: *x, y: BAR.0, width: (block.memory * width).min(INSET + width - *x), height: BAR.1 };
        *x = place.right();
        Some((block, place))
    })
}

fn node(canvas: Canvas, layout: &Layout, cluster: &ClusterView, index: usize) -> Html {
    let (area, (view, heartbeat)) = (layout.node(index), &cluster.nodes[index]);
    let status = match (&view.countdown, &view.state) {
        (Some((text, _)), _) => format!("silent, {text}"),
        (None, Some(state)) => state.name.clone(),
        (None, None) => view.figures.clone(),
    };
    let width = area.width - 2.0 * INSET;
    let content = html! {
        <>
            <rect width={px(area.width)} height={px(area.height)} rx="8" />
            <text class="name" x={px(INSET)} y="22">{ clipped(&view.name, 10) }</text>{ " " }
            <rect class="track" x={px(INSET)} y={px(BAR.0)} width={px(width)} height={px(BAR.1)} rx="4" />
            if let Some((_, left)) = view.countdown {
                <rect class="countdown" x={px(INSET)} y={px(BAR.0 + BAR.1 + 1.0)} width={px(width * left)} height="3" />
            }
            <text class="note" x={px(INSET)} y="85">{ clipped(&status, (width / LETTER_WIDTH) as usize + 2) }</text>
        </>
    };
    let class = classes!("box", (!view.is_in_cluster).then_some("away"), view.is_selected.then_some("selected"));
    let select = Command::Select(Some(Selection::Node(view.name.clone())));
    let container = |(block, place): (&ContainerBlock, Area)| {
        let flight = travel::flight(layout, cluster, block.id, (area.x + place.x, area.y + place.y));
        let class = classes!(
            "block",
            <&str>::from(block.kind),
            flight.is_some().then_some("flying"),
            block.is_selected.then_some("selected")
        );
        let mark = if block.is_master && place.width > 56.0 { "master" } else { &block.mark };
        let content = html! {
            <>
                <title>{ &block.description }</title>
                <rect x={px(place.x + 0.5)} y={px(place.y)} width={px((place.width - 1.0).max(0.5))} height={px(place.height)} rx="4" />
                if place.width > 20.0 {
                    <text x={px(place.middle().0)} y={px(place.y + 20.0)}>{ clipped(mark, (place.width / 7.0) as usize) }</text>
                }
            </>
        };
        let select = Command::Select(Some(Selection::Container(block.id)));
        let style = colour_style(block.colour) + &flight.unwrap_or_default();
        html!(<g key={block.id.to_string()} {style}>{ button(canvas, class, format!("{mark}: {}", block.description), select, content) }</g>)
    };
    html! {
        <g key={&*view.name} transform={area.origin()}>
            { button(canvas, class, format!("{} {status}", view.name), select, content) }
            if let Some(command) = heartbeat { { pill(canvas, (area.width - 3.0, 6.0), "heartbeat", format!("heartbeat: {}", view.name), command) } }
            <g>{ for blocks(area, view).map(container) }</g>
        </g>
    }
}
