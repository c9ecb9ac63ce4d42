//! The middle of the page: a picture of what is happening, and the sentence that says it.

use yew::prelude::*;

use super::View;
use super::flow::flow;
use super::log::weight_class;
use super::widgets::app_colour;
use crate::explain::Line;
use crate::sim::Stop;

pub fn stage(view: View) -> Html {
    let line = view.page.playback.current.as_ref().map(|(_, line)| &**line);
    let colour = line.and_then(|line| line.app).map(|app| app_colour(view.world(), app));
    html! {
        <section class={classes!("stage", line.map(|line| weight_class(line.weight)))} style={colour} aria-label="Flow">
            { flow(view, line) }
            { caption(view, line) }
        </section>
    }
}

fn caption(view: View, line: Option<&Line>) -> Html {
    let playback = &view.page.playback;
    let (label, text) = match (playback.stopped, line) {
        (Some(Stop::Ended), _) => {
            ("the end", "Every application has ended. Submit another, change something, or replay.")
        }
        (Some(_), _) => {
            ("at rest", "Nothing can change any more. Select an application that waits to see what holds it up.")
        }
        (None, Some(line)) => (line.label.as_str(), line.text.as_str()),
        (None, None) if !view.world().rm.is_started() => {
            ("stopped", "The ResourceManager has not started yet. Step by events to watch its services come up.")
        }
        (None, None) if view.world().jobs.is_empty() => {
            ("ready", "The ResourceManager is up. Submit an application to give it something to do.")
        }
        (None, None) => (
            "ready",
            "The ResourceManager is up. Press Play to watch the applications arrive, or step one event at a time.",
        ),
    };
    html! {
        <p class="caption" aria-live={if playback.is_playing { "off" } else { "polite" }}><code>{ label }</code><span>{ text }</span></p>
    }
}
