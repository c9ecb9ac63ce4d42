//! The event log.

use web_sys::{Element, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::View;
use super::widgets::{app_colour, message, weight_class};
use crate::model::units;
use crate::playback::Moment;
use crate::text::Line;
use crate::trace::Weight;
use crate::ui::{Intent, LogFilter};

/// Only the newest lines are drawn, and more as the user scrolls up; the filter searches all that are kept.
const FIRST_ROWS: usize = 40;
const MORE_ROWS: usize = 200;
/// How near the top more are drawn, in pixels.
const SCROLL_MARGIN: i32 = 200;

const LEVELS: [(Weight, &str); 4] = [
    (Weight::Trouble, "Trouble only"),
    (Weight::Key, "Highlights"),
    (Weight::Detail, "Details"),
    (Weight::Routine, "Everything"),
];

pub fn log(view: View) -> Html {
    let (page, filter) = (view.page, &view.page.filter);
    let words: Vec<_> = filter.text.split_whitespace().map(str::to_lowercase).collect();
    let current = page.playback.current.as_ref().map(|(moment, _)| *moment);
    let passes = |moment: Moment, line: &Line| {
        let has_words = || {
            let text = format!("{} {}", line.label, line.text).to_lowercase();
            words.iter().all(|word| text.contains(word))
        };
        (line.weight >= filter.least || Some(moment) == current)
            && (!filter.only_selected
                || page.selection.as_ref().is_none_or(|selection| selection.is_concerned_by(line, view.world())))
            && (words.is_empty() || has_words())
    };
    let most = page.log_rows.max(FIRST_ROWS);
    let rows: Vec<_> = page
        .playback
        .log
        .up_to(page.playback.position.max(page.log_end))
        .rev()
        .filter(|(moment, line)| passes(*moment, line))
        .take(most)
        .collect();
    let has_more = rows.len() == most;
    let onscroll = view.maybe(move |event: Event| {
        // The list is upside down, so its scroll position counts down from zero.
        let list = event.target_dyn_into::<Element>()?;
        let above = list.scroll_height() - list.client_height() + list.scroll_top();
        (has_more && above < SCROLL_MARGIN).then_some(Intent::ShowLogRows(most + MORE_ROWS))
    });
    html! {
        <div class="log" role="group" aria-label="Event log">
            { controls(view) }
            <div class="rows" tabindex="0" role="group" aria-label="Events, newest last" {onscroll}>
                <ol>
                    for (moment, line) in rows.iter().rev() {
                        <li key={moment.to_string()} class={classes!(weight_class(line.weight), (Some(*moment) == current).then_some("current"), (*moment > page.playback.position).then_some("future"))}
                            style={line.app.map(|app| app_colour(view.world(), app))} onclick={view.on(Intent::Revisit(*moment))}>
                            <time>{ units::clock(line.time) }</time><code>{ &line.label }</code><span>{ message(&line.text) }</span>
                        </li>
                    }
                </ol>
                if rows.is_empty() { <p class="muted more">{ "No event matches." }</p> }
            </div>
        </div>
    }
}

fn controls(view: View) -> Html {
    let filter = &view.page.filter;
    let change = |edit: fn(&Event, LogFilter) -> Option<LogFilter>| {
        let filter = filter.clone();
        view.maybe(move |event: Event| edit(&event, filter.clone()).map(Intent::Filter))
    };
    let set_text = change(|event, filter| {
        Some(LogFilter { text: event.target_dyn_into::<HtmlInputElement>()?.value(), ..filter })
    });
    let set_level = change(|event, filter| {
        let index = usize::try_from(event.target_dyn_into::<HtmlSelectElement>()?.selected_index()).ok()?;
        Some(LogFilter { least: LEVELS.get(index)?.0, ..filter })
    });
    let toggle = change(|_, filter| Some(LogFilter { only_selected: !filter.only_selected, ..filter }));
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
            <button type="button" class="quiet small" onclick={view.on(Intent::SaveLog)}>{ "Save log" }</button>
        </div>
    }
}
