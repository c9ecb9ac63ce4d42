//! Play, pause, speed and the strides.

use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::View;
use super::widgets::{Icon, icon, icon_button};
use crate::explain::Weight;
use crate::model::units;
use crate::playback::{Speed, Stride};
use crate::sim::Stop;
use crate::ui::Intent;

const SPEEDS: [(Speed, &str); 6] = [
    (Speed::Story(Weight::Detail), "Every step"),
    (Speed::Story(Weight::Key), "Highlights"),
    (Speed::Clock(1), "Real time"),
    (Speed::Clock(10), "10×"),
    (Speed::Clock(100), "100×"),
    (Speed::Clock(1000), "1000×"),
];

pub fn transport(view: View) -> Html {
    let (playback, world) = (&view.page.playback, view.world());
    let (symbol, label) = match playback.stopped {
        _ if playback.is_playing => (Icon::Pause, "Pause"),
        Some(Stop::Ended) => (Icon::Play, "Replay"),
        _ => (Icon::Play, "Play"),
    };
    let stride = |stride, label: &'static str, title: &'static str, is_possible: bool| html!(<button type="button" {title} disabled={!is_possible} onclick={view.on(Intent::Stride(stride))}>{ icon(Icon::Step) }{ label }</button>);
    let set_speed = view.maybe(|event: Event| {
        let index = usize::try_from(event.target_dyn_into::<HtmlSelectElement>()?.selected_index()).ok()?;
        Some(Intent::SetSpeed(SPEEDS.get(index)?.0))
    });
    html! {
        <div class="transport" role="group" aria-label="Playback">
            { icon_button(Icon::Rewind, "Back to the start", view.on(Intent::Rewind(false))) }
            <button type="button" class="primary play" title="Key: P" onclick={view.on(Intent::TogglePlaying)}>{ icon(symbol) }{ label }</button>
            <select aria-label="Speed" onchange={set_speed}>
                for (speed, name) in SPEEDS {
                    <option selected={speed == playback.speed}>{ name }</option>
                }
            </select>
            <div class="strides" role="group" aria-label="Step">
                <span class="muted">{ "Step one" }</span>
                { stride(Stride::Event, "event", "The smallest next step. Key: E or →", true) }
                { stride(Stride::Heartbeat, "heartbeat", "The next node’s heartbeat, and all that follows. Key: H", world.nodes.iter().any(|node| node.is_reachable())) }
                { stride(Stride::Allocate, "allocate", "The next master’s allocate call, and all that follows. Key: A", !world.has_ended()) }
                { stride(Stride::Second, "second", "To the next full second. Key: S", true) }
            </div>
            <time class="clock" aria-label="Virtual time">{ units::clock(world.now) }</time>
        </div>
    }
}
