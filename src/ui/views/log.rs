//! The event log.

use web_sys::{Element, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::Props;
use super::widgets::{colour_style, message, weight_class};
use crate::controller::views::{LogRow, LogView};
use crate::controller::{Command, Download, LogFilter, Weight};
use crate::ui::Sender;

/// How near the top more rows are asked for, in pixels.
const SCROLL_MARGIN: i32 = 200;

const LEVELS: [(Weight, &str); 4] = [
    (Weight::Trouble, "Trouble only"),
    (Weight::Key, "Highlights"),
    (Weight::Detail, "Details"),
    (Weight::Routine, "Everything"),
];

#[component]
pub fn Log(Props { view, send }: &Props<LogView>) -> Html {
    // Kept here, so that typing never waits for the controller.
    let filter = use_state(|| view.filter.clone());
    let more_rows = view.more_rows;
    let onscroll = send.maybe(move |event: Event| {
        // The list is upside down, so its scroll position counts down from zero.
        let list = event.target_dyn_into::<Element>()?;
        let above = list.scroll_height() - list.client_height() + list.scroll_top();
        more_rows.filter(|_| above < SCROLL_MARGIN).map(Command::ShowLogRows)
    });
    html! {
        <div class="log" role="group" aria-label="Event log">
            { controls(send, &filter) }
            <div class="rows" tabindex="0" role="group" aria-label="Events, newest last" {onscroll}>
                <ol>{ for view.rows.iter().map(|shown| row(send, shown)) }</ol>
                if let Some(note) = &view.note { <p class="muted more">{ note }</p> }
            </div>
        </div>
    }
}

fn row(send: &Sender, row: &LogRow) -> Html {
    let class =
        classes!(weight_class(row.weight), row.is_current.then_some("current"), row.is_future.then_some("future"));
    html! {
        <li key={format!("{} {}", row.moment, row.number)} {class} style={row.colour.map(colour_style)} onclick={send.on(Command::Revisit(row.moment.clone()))}>
            <time>{ &row.clock }</time><code>{ &row.name }</code><span>{ message(&row.text) }</span>
        </li>
    }
}

fn controls(send: &Sender, filter: &UseStateHandle<LogFilter>) -> Html {
    let change = |edit: fn(&Event, LogFilter) -> Option<LogFilter>| {
        let filter = filter.clone();
        send.maybe(move |event: Event| {
            let changed = edit(&event, (*filter).clone())?;
            filter.set(changed.clone());
            Some(Command::FilterLog(changed))
        })
    };
    let set_text = change(|event, filter| {
        Some(LogFilter { text: event.target_dyn_into::<HtmlInputElement>()?.value(), ..filter })
    });
    let set_level = change(|event, filter| {
        let index = usize::try_from(event.target_dyn_into::<HtmlSelectElement>()?.selected_index()).ok()?;
        Some(LogFilter { least: LEVELS.get(index)?.0, ..filter })
    });
    let toggle = change(|_, filter| Some(LogFilter { only_selected: !filter.only_selected, ..filter }));
    let switch = change(|_, filter| Some(LogFilter { is_hadoops: !filter.is_hadoops, ..filter }));
    html! {
        <div class="heading">
            <h2>{ "Event log" }</h2>
            <input type="search" placeholder="Filter by any word" aria-label="Filter the log" value={filter.text.clone()} oninput={set_text.reform(Event::from)} />
            <select aria-label="How much to show" onchange={set_level}>
                for (weight, name) in LEVELS {
                    <option selected={weight == filter.least}>{ name }</option>
                }
            </select>
            <label><input type="checkbox" checked={filter.only_selected} onchange={toggle} />{ "Selection only" }</label>
            <label><input type="checkbox" checked={filter.is_hadoops} onchange={switch} />{ "Hadoop’s own log" }</label>
            <button type="button" class="quiet small" onclick={send.on(Command::Download(Download::Log))}>{ "Save log" }</button>
        </div>
    }
}
