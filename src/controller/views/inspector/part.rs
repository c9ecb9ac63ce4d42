//! A part of the map: what it is for, and what it holds just now.

use strum::VariantArray;

use super::blocks::{Block, Span, act, cell, facts, paragraph, section, table, time_left, title};
use crate::controller::Command;
use crate::controller::page::Page;
use crate::controller::views::Button;
use crate::kernel::CompositeService;
use crate::model::{EventQueue, EventType, Service, ServiceState, units};
use crate::playback::{Moment, Selection};
use crate::rm::SERVICES;
use crate::scenario::ActionKind;
use crate::trace::{Fact, Part};

pub fn part(page: &Page, part: Part) -> Vec<Block> {
    let about = part.about();
    let mut blocks = vec![title("Part", about.title, None), paragraph(about.text)];
    if !about.class.is_empty() {
        blocks.push(Block::Aside(vec![cell("In Hadoop’s source: "), Span::Code(about.class.into())]));
    }
    if let Some(logged) = page.playback.latest_by_part().get(&part) {
        blocks.push(section("Last seen here", vec![paragraph(page.words().fact(&logged.record.fact))]));
    }
    match part {
        Part::ResourceManager => blocks.extend(whole(page)),
        Part::MasterService => blocks.push(chain(page)),
        Part::Monitors => blocks.extend(monitors(page)),
        Part::Store => blocks.push(store(page)),
        Part::Launcher => blocks.extend(launcher(page)),
        _ => blocks.extend(part.lane().into_iter().flat_map(|queue| waiting(page, queue)).flatten()),
    }
    blocks
}

/// Starting up is a single step, so the ResourceManager may be ahead of what the viewer has been shown.
fn state_of(page: &Page, service: Service) -> ServiceState {
    let next = page.playback.unshown_lines().find_map(|logged| match logged.record.fact {
        Fact::Service(other, next) if other == service => Some(next),
        _ => None,
    });
    match next {
        Some(ServiceState::Stopped) => ServiceState::Started,
        Some(ServiceState::Started) => ServiceState::Inited,
        Some(_) => ServiceState::NotInited,
        None => page.world().rm.kernel.services.get(service),
    }
}

fn whole(page: &Page) -> Vec<Block> {
    fn list(page: &Page, composite: &CompositeService, depth: usize, rows: &mut Vec<[Span; 2]>) {
        let (text, selection) = (composite.service.to_string(), Selection::Part(Part::of_service(composite.service)));
        rows.push([Span::Link { text, selection, depth }, cell(state_of(page, composite.service))]);
        for part in composite.parts {
            list(page, part, depth + 1, rows);
        }
    }
    let mut rows = Vec::new();
    list(page, &SERVICES, 0, &mut rows);
    let actions = Block::Actions(vec![
        act("Restart it", ActionKind::Restart {}),
        Button::new("Step through its start-up", Command::Seek(Moment::START)),
    ]);
    [actions].into_iter().chain(table("Services, in order", ["Service", "State"], rows.into_iter())).collect()
}

fn chain(page: &Page) -> Block {
    let shown = page.playback.shown().map(|logged| &logged.record.fact);
    let links =
        page.world().rm.chain.iter().map(|link| {
            (link.name().to_owned(), matches!(shown, Some(Fact::Processor(name)) if **name == *link.name()))
        });
    section("The processor chain", vec![Block::Chain(links.collect())])
}

fn store(page: &Page) -> Block {
    let apps = page.world().rm.store.stored_apps().map(|apps| units::counted(apps, "application"));
    facts([("Holds", apps.or(Some("nothing: recovery is off".into())))])
}

fn launcher(page: &Page) -> Option<Block> {
    let events = page.world().rm.launcher_events.iter();
    let rows = events.map(|(attempt, event)| [cell(page.words().master(*attempt)), cell(<&str>::from(event))]);
    table("Orders that wait", ["Whom", "What"], rows)
}

fn monitors(page: &Page) -> Option<Block> {
    let (rm, words) = (&page.world().rm, page.words());
    let nodes = rm.nm_liveliness_monitor.deadlines().map(|(node, at)| (at, words.place(node).to_owned()));
    let masters = rm
        .am_liveliness_monitor
        .deadlines()
        .chain(rm.am_finishing_monitor.deadlines())
        .map(|(attempt, at)| (at, words.master(attempt)));
    let containers =
        rm.scheduler.cluster.allocation_expirer.deadlines().map(|(id, at)| (at, format!("container {id}")));
    let mut timers: Vec<_> = nodes.chain(masters).chain(containers).collect();
    timers.sort();
    table(
        "Timers, soonest first",
        ["Watching", "Gives up in"],
        timers.into_iter().map(|(at, what)| [cell(what), cell(time_left(page, at))]),
    )
}

fn waiting(page: &Page, lane: EventQueue) -> [Option<Block>; 2] {
    let dispatcher = &page.world().rm.kernel.dispatcher;
    let events = (1..).zip(dispatcher.waiting(lane)).map(|(place, event)| [cell(place), cell(event.name())]);
    let handlers = EventType::VARIANTS
        .iter()
        .filter(|_| lane == EventQueue::Main)
        .flat_map(|&family| dispatcher.handlers(family).iter().map(move |handler| [cell(family), cell(handler)]));
    [table("Waiting", ["No.", "Event"], events), table("Registered handlers", ["Event type", "Handler"], handlers)]
}
