//! The event log.

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::View;
use super::widgets::app_colour;
use crate::explain::{Line, Weight};
use crate::model::units;
use crate::ui::{Intent, LogFilter, Selection};

/// Only the newest lines are drawn; the filter searches all that are kept.
const MAX_ROWS: usize = 200;

const LEVELS: [(Weight, &str); 4] = [
    (Weight::Trouble, "Trouble only"),
    (Weight::Key, "Highlights"),
    (Weight::Detail, "Details"),
    (Weight::Routine, "Everything"),
];

pub fn log(view: View) -> Html {
    let (page, filter) = (view.page, &view.page.filter);
    let words: Vec<_> = filter.text.split_whitespace().map(str::to_lowercase).collect();
    let current = page.playback.current.as_ref().map(|(number, _)| *number);
    let passes = |number: u64, line: &Line| {
        let has_words = || {
            let text = format!("{} {}", line.label, line.text).to_lowercase();
            words.iter().all(|word| text.contains(word))
        };
        (line.weight >= filter.least || Some(number) == current)
            && (!filter.only_selected || concerns_selection(view, line))
            && (words.is_empty() || has_words())
    };
    let rows: Vec<_> =
        page.playback.log.iter().rev().filter(|(number, line)| passes(*number, line)).take(MAX_ROWS).collect();
    html! {
        <section class="log" aria-label="Event log">
            { controls(view) }
            <div class="rows" tabindex="0" role="group" aria-label="Events, newest last">
                <ol>
                    for (number, line) in rows.iter().rev() {
                        <li key={*number} class={classes!(weight_class(line.weight), (Some(*number) == current).then_some("current"))}
                            style={line.app.map(|app| app_colour(view.world(), app))} onclick={view.on(Intent::Display(*number, line.clone()))}>
                            <time>{ units::clock(line.time) }</time><code>{ &line.label }</code><span>{ &line.text }</span>
                        </li>
                    }
                </ol>
                if rows.is_empty() { <p class="muted more">{ "No event matches." }</p> }
            </div>
        </section>
    }
}

pub(super) fn weight_class(weight: Weight) -> &'static str {
    match weight {
        Weight::Routine => "routine",
        Weight::Detail => "detail",
        Weight::Key => "key",
        Weight::Trouble => "trouble",
    }
}

fn concerns_selection(view: View, line: &Line) -> bool {
    let job = || view.world().job_of(line.app?);
    match &view.page.selection {
        None => true,
        Some(Selection::Node(node)) => line.node == Some(*node),
        Some(Selection::Job(name)) => job().is_some_and(|job| job.name == *name),
        Some(Selection::Container(id)) => {
            line.text.split([' ', ',', ':']).any(|word| word.trim_end_matches('.') == id.to_string())
        }
        Some(Selection::Part(part)) => line.to == *part || line.from == Some(*part),
        Some(Selection::Queue(path)) => {
            line.text.contains(&**path)
                || job().and_then(|job| view.world().standing(job)).is_some_and(|standing| standing.queue == *path)
        }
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
        <header class="heading">
            <h2>{ "Event log" }</h2>
            <input type="search" placeholder="Filter by any word" aria-label="Filter the log" value={filter.text.clone()} oninput={set_text.reform(Event::from)} />
            <select aria-label="How much to show" onchange={set_level}>
                for (weight, name) in LEVELS {
                    <option selected={weight == filter.least}>{ name }</option>
                }
            </select>
            <label><input type="checkbox" checked={filter.only_selected} onchange={toggle} />{ "Selection only" }</label>
            <button type="button" class="quiet small" onclick={view.on(Intent::SaveLog)}>{ "Save log" }</button>
        </header>
    }
}
