//! A part of the map: what it is for, and what it holds just now.

use strum::VariantArray;
use yew::prelude::*;

use super::pieces::{act, block, cell, facts, link, table, time_left, title};
use crate::kernel::CompositeService;
use crate::model::{EventQueue, EventType, Service, ServiceState, units};
use crate::rm::SERVICES;
use crate::scenario::ActionKind;
use crate::trace::{Fact, Part};
use crate::ui::views::View;
use crate::ui::views::widgets::button;
use crate::ui::{Intent, Selection};

pub fn part(view: View, part: Part) -> Html {
    let (about, rm) = (part.about(), &view.world().rm);
    let inside = match part {
        Part::ResourceManager => whole(view),
        Part::MasterService => chain(view),
        Part::Monitors => monitors(view),
        Part::Store => facts([(
            "Holds",
            Some(
                rm.store
                    .stored_apps()
                    .map_or("nothing: recovery is off".into(), |apps| units::counted(apps, "application")),
            ),
        )]),
        Part::Launcher => {
            let orders = rm
                .launcher_events
                .iter()
                .map(|(attempt, order)| [cell(view.words().master(*attempt)), cell(<&str>::from(order))]);
            table("Its queue", ["Whom", "What"], orders)
        }
        _ => part.lane().map(|lane| waiting(view, lane)).unwrap_or_default(),
    };
    html! {
        <>
            { title(view, "Part", about.title, None) }
            <p>{ about.text }</p>
            if !about.class.is_empty() { <p class="muted">{ "In Hadoop’s source: " }<code>{ about.class }</code></p> }
            if let Some(line) = view.page.playback.latest.get(&part) { { block("Last seen here", html!(<p>{ &line.text }</p>)) } }
            { inside }
        </>
    }
}

/// Starting up is a single call, so the ResourceManager is ahead of its story, and the story is asked first.
fn state_of(view: View, service: Service) -> ServiceState {
    view.page.playback.untold_service_state(service).unwrap_or(view.world().rm.kernel.services.get(service))
}

fn whole(view: View) -> Html {
    fn list(view: View, composite: &CompositeService, depth: usize, rows: &mut Vec<[Html; 2]>) {
        let link = link(view, composite.service, Selection::Part(Part::of_service(composite.service)));
        let name = html!(<span style={format!("padding-left: {depth}em")}>{ link }</span>);
        rows.push([name, cell(state_of(view, composite.service))]);
        composite.parts.iter().for_each(|part| list(view, part, depth + 1, rows));
    }
    let mut rows = Vec::new();
    list(view, &SERVICES, 0, &mut rows);
    html! {
        <>
            <div class="actions">
                { act(view, "Restart it", ActionKind::Restart {}) }
                { button("Step through its start-up", view.on(Intent::RewindToStartUp)) }
            </div>
            { table("Services, in order", ["Service", "State"], rows.into_iter()) }
        </>
    }
}

/// The processor chain, with the link that the call on display has reached.
fn chain(view: View) -> Html {
    let current = view.page.playback.current.as_ref().map(|(_, line)| &line.fact);
    let links = view.world().rm.chain.iter().map(|link| {
        html!(<li aria-current={matches!(current, Some(Fact::Processor(name)) if **name == *link.name()).then_some("step")}><code>{ link.name() }</code></li>)
    });
    block("The processor chain", html!(<ol class="chain">{ for links }</ol>))
}

fn monitors(view: View) -> Html {
    let (rm, words) = (&view.world().rm, view.words());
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
        timers.into_iter().map(|(at, what)| [cell(what), cell(time_left(view, at))]),
    )
}

fn waiting(view: View, lane: EventQueue) -> Html {
    let dispatcher = &view.world().rm.kernel.dispatcher;
    let events = (1..).zip(dispatcher.waiting(lane)).map(|(place, event)| [cell(place), cell(event.name())]);
    let handlers = EventType::VARIANTS
        .iter()
        .filter(|_| lane == EventQueue::Main)
        .flat_map(|&family| dispatcher.handlers(family).iter().map(move |handler| [cell(family), cell(handler)]));
    html!(<>{ table("Waiting", ["No.", "Event"], events) }{ table("Registered handlers", ["Event type", "Handler"], handlers) }</>)
}
