//! Play, pause, speed, the strides and the scrubber.

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::View;
use super::widgets::{Icon, icon, icon_button, menu};
use crate::model::units;
use crate::playback::{Cue, Moment, Speed, Stride};
use crate::sim::Stop;
use crate::trace::{FactKind, Machine, Weight};
use crate::ui::{Intent, Menu, Selection};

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
    let (symbol, label, intent) = match playback.stopped {
        _ if playback.is_playing => (Icon::Pause, "Pause", Intent::Pause),
        _ if playback.is_travelling() && world.now > 0 => (Icon::Pause, "Stop", Intent::Pause),
        Some(Stop::Ended) => (Icon::Play, "Replay", Intent::Play),
        _ => (Icon::Play, "Play", Intent::Play),
    };
    let stride = |stride, label: &'static str, title: &'static str| html!(<button type="button" {title} onclick={view.on(Intent::Stride(stride))}>{ icon(Icon::Step) }{ label }</button>);
    let set_speed = view.maybe(|event: Event| {
        let index = usize::try_from(event.target_dyn_into::<HtmlSelectElement>()?.selected_index()).ok()?;
        Some(Intent::SetSpeed(SPEEDS.get(index)?.0))
    });
    html! {
        <div class="transport" role="group" aria-label="Playback">
            { icon_button(Icon::Rewind, "Back to the start", view.on(Intent::Rewind)) }
            { icon_button(Icon::Back, "Back one event", view.on(Intent::StepBack)) }
            <button type="button" class="primary play" title="Key: P" onclick={view.on(intent)}>{ icon(symbol) }{ label }</button>
            <select aria-label="Speed" onchange={set_speed}>
                for (speed, name) in SPEEDS {
                    <option selected={speed == playback.speed}>{ name }</option>
                }
            </select>
            { menu(view, Menu::Until, "Run until", || cues(view)) }
            <div class="strides" role="group" aria-label="Step">
                <span class="muted">{ "Step one" }</span>
                { stride(Stride::Event, "event", "The smallest next step. Key: E or →") }
                { stride(Stride::Heartbeat, "heartbeat", "The next node’s heartbeat, and all that follows. Key: H") }
                { stride(Stride::Allocate, "allocate", "The next master’s allocate call, and all that follows. Key: A") }
                { stride(Stride::Second, "second", "To the next full second. Key: S") }
            </div>
            { scrubber(view) }
        </div>
    }
}

fn cues(view: View) -> Html {
    let changes = |machine| Cue { changes: Some(machine), ..Cue::default() };
    let (subject, app) = match &view.page.selection {
        Some(Selection::Job(name)) => (&**name, Some(name.to_string())),
        _ => ("an application", None),
    };
    let cues = [
        (format!("{subject} changes state"), Cue { app: app.clone(), ..changes(Machine::Application) }),
        (
            format!("{subject} gets a container"),
            Cue { app, becomes: Some("ALLOCATED".into()), ..changes(Machine::Container) },
        ),
        ("a node is reserved".into(), Cue { becomes: Some("RESERVED".into()), ..changes(Machine::Container) }),
        ("a container is preempted".into(), Cue { fact: Some(FactKind::PreemptionKilled), ..Cue::default() }),
        ("a node changes state".into(), changes(Machine::Node)),
        ("something goes wrong".into(), Cue { trouble: true, ..Cue::default() }),
    ];
    let survey = &view.page.playback.survey;
    let end = survey.is_whole().then(|| ("the end".to_owned(), Intent::Seek(Moment::end_of(survey.world.now))));
    let items = cues.into_iter().map(|(label, cue)| (label, Intent::RunUntil(cue))).chain(end);
    items
        .map(|(label, intent)| html!(<button type="button" class="quiet" onclick={view.on(intent)}>{ label }</button>))
        .collect()
}

fn scrubber(view: View) -> Html {
    let (survey, now) = (&view.page.playback.survey, view.world().now);
    // Round steps make for round moments; the last reaches past the end.
    let step = (survey.world.now / 1000).max(100).next_multiple_of(100);
    let end = survey.world.now.max(now).next_multiple_of(step);
    let oninput = view.maybe(|event: InputEvent| {
        Some(Intent::Seek(Moment::end_of(event.target_dyn_into::<HtmlInputElement>()?.value().parse().ok()?)))
    });
    html! {
        <div class="scrubber">
            <input type="range" aria-label="Time" aria-valuetext={units::clock(now)} min="0" max={end.to_string()} step={step.to_string()} value={now.min(end).to_string()} {oninput} />
            <time class="clock">{ units::clock(now) }</time>
            if survey.stop.is_none() && survey.world.now > 0 {
                // A lesson's goal is judged on the whole run.
                <button type="button" class="quiet small" disabled={view.page.study.is_some()} title="The rest of the run is being worked out. Press to stop that." onclick={view.on(Intent::CancelSurvey)}>
                    { format!("Looking ahead: {}", units::duration(survey.world.now / 1000 * 1000)) }{ icon(Icon::Close) }
                </button>
            }
        </div>
    }
}
