//! The map of the ResourceManager with the current message on it.

use strum::VariantArray;
use yew::prelude::*;

use super::map::{Area, Layout, ROADS};
use super::{NARROW, clipped};
use crate::config::AmsProcessor;
use crate::model::{Subject, units};
use crate::text::Line;
use crate::trace::{Part, Record};
use crate::ui::views::View;
use crate::ui::{Intent, Selection};

/// The width of a character of a part's second line, which is monospaced.
const CHARACTER_WIDTH: f32 = 6.05;
const CHIP_HEIGHT: f32 = 22.0;

pub fn flow(view: View, line: Option<&Line>) -> Html {
    let layout = if view.room.picture.0 < NARROW { Layout::Tall } else { Layout::Wide };
    let playback = &view.page.playback;
    let places_in_batches =
        view.world().plan.settings.am_service.chain.iter().any(|link| matches!(link, AmsProcessor::PlacementProcessor));
    let is_drawn =
        |part: &&Part| **part != Part::ResourceManager && (**part != Part::PlacementQueue || places_in_batches);
    let is_route =
        |&(from, to): &(Part, Part)| from != to && from != Part::ResourceManager && to != Part::ResourceManager;
    let travel =
        line.and_then(|line| Some((line.from?, line.to))).filter(is_route).map(|(from, to)| layout.route(from, to));
    let class = if layout == Layout::Wide { "diagram map wide" } else { "diagram map tall" };
    html! {
        <svg {class} viewBox={layout.view_box()} role="group" aria-label="Map of the ResourceManager">
            { part(view, layout, Part::ResourceManager, line) }
            <g aria-hidden="true">
                for (text, x, y) in layout.captions() {
                    <text class="column" x={x.to_string()} y={y.to_string()}>{ text }</text>
                }
                for &(from, to) in ROADS.iter().filter(|_| layout == Layout::Wide) {
                    <path class="road" d={layout.route(from, to)} />
                }
            </g>
            <g aria-hidden="true">
                for &(from, to) in playback.trail.iter().filter(|route| is_route(route) && layout == Layout::Wide) {
                    <path class="trail" d={layout.route(from, to)} />
                }
            </g>
            <g>{ for Part::VARIANTS.iter().filter(is_drawn).map(|&drawn| part(view, layout, drawn, line)) }</g>
            <g aria-hidden="true">
                // A new key for each line restarts the animation.
                for ((moment, _), route) in playback.current.iter().zip(travel) {
                    <g key={moment.to_string()} class="message">
                        <path d={route.clone()} pathLength="1" />
                        <path class="dot" d={route.clone()} pathLength="1" />
                    </g>
                }
            </g>
        </svg>
    }
}

fn part(view: View, layout: Layout, part: Part, line: Option<&Line>) -> Html {
    let Area { x, y, width, height } = layout.area(part);
    let selection = Selection::Part(part);
    let class = classes!(
        "part",
        (part == Part::ResourceManager).then_some("whole"),
        (part < Part::AdminService).then_some("outside"),
        part.lane().map(|_| "lane"),
        line.is_some_and(|line| line.to == part).then_some("lit"),
        line.is_some_and(|line| line.from == Some(part)).then_some("sender"),
        view.page.is_selected(&selection).then_some("selected"),
    );
    let title = part.about().title;
    let onkeydown = view.on_enter(Intent::Select(Some(selection.clone())));
    let inset = if layout == Layout::Wide { 9.0 } else { 5.0 };
    let room = ((width - 1.5 * inset) / CHARACTER_WIDTH) as usize;
    html! {
        <g {class} transform={format!("translate({x} {y})")} role="button" tabindex="0" onclick={view.select(selection)} {onkeydown}>
            <rect width={width.to_string()} height={height.to_string()} rx={if part == Part::ResourceManager { "12" } else { "7" }} />
            <text class="title" x={(inset + if part == Part::ResourceManager { 4.0 } else { 0.0 }).to_string()} y="16">{ short_title(title, width) }</text>{ " " }
            if part == Part::MainQueue {
                { waiting_events(view, width, height, room) }
            } else if part != Part::ResourceManager {
                <text class="status" x={inset.to_string()} y="30">{ clipped(&status(view, part, line, room), room) }</text>
            }
        </g>
    }
}

/// A narrow box has room for one word of a long title.
fn short_title(title: &'static str, width: f32) -> &'static str {
    match title {
        _ if width > 100.0 => title,
        "Client service" => "Clients",
        "Master service" => "Masters",
        "Admin service" => "Admin",
        "Resource tracker" => "Tracker",
        "Liveness monitors" => "Monitors",
        "Token managers" => "Tokens",
        "NodeManager" if width < 90.0 => "Node mgr",
        "App manager" if width < 90.0 => "App mgr",
        _ => title,
    }
}

/// A part's second line: what it is doing, or else what it last did.
fn status(view: View, part: Part, line: Option<&Line>, room: usize) -> String {
    let (world, words) = (view.world(), view.words());
    if let Some(waiting) = part.lane().map(|lane| world.rm.kernel.dispatcher.waiting(lane).collect::<Vec<_>>()) {
        let others = if waiting.len() > 1 { format!(" +{}", waiting.len() - 1) } else { String::new() };
        return waiting.first().map_or("empty".into(), |event| format!("▸ {}{others}", event.name()));
    }
    let here = line.filter(|line| line.to == part || line.from == Some(part));
    let latest = line.filter(|line| line.to == part).or(view.page.playback.latest.get(&part).map(|line| &**line));
    match (part, latest) {
        (Part::Master, _) => {
            here.and_then(|line| line.app).map_or_else(|| format!("{} running", world.ams.len()), |app| words.app(app))
        }
        (Part::Node, _) => here
            .and_then(|line| line.node)
            .map_or_else(|| units::counted(world.nodes.iter().len(), "node"), |node| words.place(node).into()),
        (Part::Users, _) => {
            here.and_then(|line| world.job_of(line.app?)).map(|job| job.plan.spec.user.clone()).unwrap_or_default()
        }
        (Part::Clock, _) => units::clock(world.now),
        (Part::Scheduler, _) if here.is_none() => world.plan.settings.scheduler.name().into(),
        (_, Some(Line { record: Record { change: Some(change), .. }, .. })) => {
            let name = match change.subject {
                Subject::Attempt(id) => id.to_string(),
                Subject::Container(id) => id.to_string(),
                other => words.subject(other),
            };
            let forms = [format!("{name} {} → {}", change.from, change.to), format!("{name} → {}", change.to)];
            forms.into_iter().find(|form| form.chars().count() <= room).unwrap_or_else(|| format!("→ {}", change.to))
        }
        (_, Some(line)) => line.label.clone(),
        (_, None) => String::new(),
    }
}

fn waiting_events(view: View, width: f32, height: f32, room: usize) -> Html {
    let waiting: Vec<_> = view.world().rm.kernel.dispatcher.waiting(crate::model::EventQueue::Main).collect();
    let slots = ((height - 26.0) / CHIP_HEIGHT) as usize;
    let chip = |slot: usize| {
        let event = waiting.get(slot);
        let text = match event {
            Some(_) if slot + 1 == slots && waiting.len() > slots => format!("and {} more", waiting.len() - slot),
            Some(event) => clipped(event.name(), room - 1),
            None => String::new(),
        };
        html! {
            <g class={if event.is_some() { "chip" } else { "chip vacant" }} transform={format!("translate(7 {})", 25.0 + slot as f32 * CHIP_HEIGHT)}>
                <rect width={(width - 14.0).to_string()} height="18" rx="4" /><text x="6" y="12.5">{ text }</text>
            </g>
        }
    };
    html!({ for (0..slots).map(chip) })
}
