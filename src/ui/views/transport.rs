//! Play, pause, speed, the strides and the scrubber.

use std::rc::Rc;

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::widgets::{Icon, icon, icon_button, menu};
use crate::controller::views::{PlayButton, TransportView};
use crate::controller::{Command, Millis, Moment, Speed, Stride, Weight, units};
use crate::ui::{Menu, Sender};

const SPEEDS: [(Speed, &str); 6] = [
    (Speed::Story(Weight::Detail), "Every step"),
    (Speed::Story(Weight::Key), "Highlights"),
    (Speed::Clock(1), "Real time"),
    (Speed::Clock(10), "10×"),
    (Speed::Clock(100), "100×"),
    (Speed::Clock(1000), "1000×"),
];

const STRIDES: [(Stride, &str, &str); 3] = [
    (Stride::Heartbeat, "heartbeat", "The next node’s heartbeat, and all that follows. Key: H"),
    (Stride::Allocate, "allocate", "The next master’s allocate call, and all that follows. Key: A"),
    (Stride::Second, "second", "To the next full second. Key: S"),
];

#[derive(Properties, PartialEq)]
pub struct TransportProps {
    pub view: Rc<TransportView>,
    pub send: Sender,
    /// Where the scrubber stands while the run is on its way there.
    pub sought_time: Option<Millis>,
    pub is_menu_open: bool,
}

#[component]
pub fn Transport(props: &TransportProps) -> Html {
    let TransportProps { view, send, is_menu_open, .. } = props;
    let set_speed = send.maybe(|event: Event| {
        let index = usize::try_from(event.target_dyn_into::<HtmlSelectElement>()?.selected_index()).ok()?;
        Some(Command::SetSpeed(SPEEDS.get(index)?.0))
    });
    let cues = || html!(for cue in &view.cues { <button type="button" class="quiet" onclick={send.on(cue.command.clone())}>{ &cue.label }</button> });
    html! {
        <div class="transport" role="group" aria-label="Playback" part="controls">
            { icon_button(Icon::Rewind, "Back to the start", send.on(Command::Rewind)) }
            { icon_button(Icon::Back, "Back one event", send.on(view.back.clone())) }
            { play_button(send, view.play) }
            <select aria-label="Speed" onchange={set_speed}>
                for (speed, name) in SPEEDS {
                    <option selected={speed == view.speed}>{ name }</option>
                }
            </select>
            { menu(send, Menu::Until, *is_menu_open, "Run until", &cues) }
            <div class="strides" role="group" aria-label="Step">
                <span class="muted">{ "Step by" }</span>
                <button type="button" title="The next thing that this picture can show. Key: E or →" onclick={send.on(view.event.clone())}>{ icon(Icon::Step) }{ "event" }</button>
                for (stride, label, title) in STRIDES {
                    <button type="button" {title} onclick={send.on(Command::Stride(stride))}>{ icon(Icon::Step) }{ label }</button>
                }
            </div>
            { scrubber(send, view, props.sought_time) }
        </div>
    }
}

pub fn play_button(send: &Sender, button: PlayButton) -> Html {
    let (symbol, label, command) = match button {
        PlayButton::Play => (Icon::Play, "Play", Command::Play),
        PlayButton::Replay => (Icon::Play, "Replay", Command::Play),
        PlayButton::Pause => (Icon::Pause, "Pause", Command::Pause),
        PlayButton::Stop => (Icon::Pause, "Stop", Command::Pause),
    };
    html!(<button type="button" class="primary play" title="Key: P" onclick={send.on(command)}>{ icon(symbol) }{ label }</button>)
}

pub fn scrubber(send: &Sender, view: &TransportView, sought_time: Option<Millis>) -> Html {
    let oninput = send.maybe(|event: InputEvent| {
        Some(Command::Seek(Moment::end_of(event.target_dyn_into::<HtmlInputElement>()?.value().parse().ok()?)))
    });
    html! {
        <div class="scrubber">
            <input type="range" aria-label="Time" aria-valuetext={units::clock(view.now)} min={view.start.to_string()} max={view.end.to_string()}
                step={view.step.to_string()} value={sought_time.unwrap_or(view.now).to_string()} {oninput} />
            <time class="clock">{ units::clock(view.now) }</time>
            if let Some(time) = &view.time_of_day { <time class="muted" title="The time of day">{ format!("at {time}") }</time> }
            if let Some(reached) = &view.looking_ahead {
                <button type="button" class="quiet small" disabled={!view.can_stop_looking} onclick={send.on(Command::CancelSurvey)}
                    title="The rest of the run is being worked out. Press to stop that.">
                    { format!("Looking ahead: {reached}") }{ icon(Icon::Close) }
                </button>
            }
        </div>
    }
}
