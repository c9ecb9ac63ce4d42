//! The middle of the page: a picture of what is happening, and the sentence that says it.

use web_sys::Element;
use yew::prelude::*;

use super::View;
use super::widgets::{app_colour, message, weight_class};
use crate::playback::Pane;
use crate::sim::Stop;
use crate::text::Line;
use crate::ui::{Intent, browser, diagrams};

pub fn stage(view: View) -> Html {
    let page = view.page;
    let line = page.playback.current.as_ref().map(|(_, line)| &**line);
    let colour = line.and_then(|line| line.app).map(|app| app_colour(view.world(), app));
    let picture = match page.tab {
        Pane::Sequence => diagrams::sequence(view),
        Pane::Machines => diagrams::machines(view, line),
        Pane::Charts => diagrams::charts(view),
        Pane::Compare => diagrams::compare(view),
        _ => diagrams::flow(view, line),
    };
    html! {
        <div class={classes!("stage", line.map(|line| weight_class(line.weight)))} style={colour}>
            if page.mode.shows(page.tab) {
                { tabs(view) }
                <div class={classes!("picture", page.tab.to_string())} ref={&view.refs.picture} role="group" aria-label={title(page.tab)} tabindex={(page.tab != Pane::Flow).then_some("0")}>{ picture }</div>
            }
            { caption(view, line) }
        </div>
    }
}

fn title(tab: Pane) -> &'static str {
    match tab {
        Pane::Sequence => "Sequence",
        Pane::Machines => "States",
        Pane::Charts => "Charts",
        Pane::Compare => "Compare",
        _ => "Flow",
    }
}

fn tabs(view: View) -> Html {
    let (page, picture) = (view.page, view.refs.picture.clone());
    let tabs: Vec<_> = Pane::TABS.iter().filter(|&&tab| page.mode.shows(tab)).collect();
    if tabs.len() < 2 {
        return Html::default();
    }
    let file = format!("{}.svg", page.tab);
    let save = Callback::from(move |_| {
        _ = picture.cast::<Element>().and_then(|picture| browser::download(&file, &browser::svg_in(&picture)?))
    });
    html! {
        <div class="tabs" role="group" aria-label="View">
            for &tab in tabs {
                <button type="button" aria-pressed={(tab == page.tab).to_string()} onclick={view.on(Intent::ShowTab(tab))}>{ title(tab) }</button>
            }
            <button type="button" class="quiet small save" aria-label="Save as SVG" title="Save this diagram, for slides" onclick={save}>{ "SVG" }</button>
        </div>
    }
}

fn caption(view: View, line: Option<&Line>) -> Html {
    let (playback, world) = (&view.page.playback, view.world());
    let (label, text) = match (playback.stopped, line) {
        (Some(Stop::Ended), _) => {
            ("the end", "Every application has ended. Submit another, change something, or replay.")
        }
        (Some(Stop::Stalled), _) => {
            ("at rest", "Nothing can change any more. Select an application that waits to see what holds it up.")
        }
        (Some(Stop::Time), _) => ("not found", "That does not happen within a week."),
        _ if playback.is_hurrying() => ("running", "This is too fast to tell. Pause to see what has just happened."),
        (None, Some(line)) => (line.label.as_str(), line.text.as_str()),
        (None, None) if !world.rm.is_started() => {
            ("stopped", "The ResourceManager has not started yet. Step by events to watch its services come up.")
        }
        (None, None) if world.jobs.is_empty() => {
            ("ready", "The ResourceManager is up. Submit an application to give it something to do.")
        }
        (None, None) => ("ready", "Press Play to watch the applications arrive, or step one event at a time."),
    };
    html! {
        <p class="caption" aria-live={if playback.is_playing { "off" } else { "polite" }}><code>{ label }</code><span>{ message(text) }</span></p>
    }
}
