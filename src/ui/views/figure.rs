//! A bare figure: its author's controls above its views, and nothing else.

use yew::prelude::*;

use super::apps::Apps;
use super::frame::{inspector, knobs, queues};
use super::log::Log;
use super::nodes::Nodes;
use super::stage::{Caption, Stage};
use super::transport::{play_button, scrubber};
use super::widgets::{Icon, colour_style, icon, icon_button, weight_class};
use crate::controller::views::{FrameView, PlayButton, TransportView};
use crate::controller::{Command, FigureControl, Stride};
use crate::ui::diagrams::NARROW;
use crate::ui::playground::Playground;

pub fn figure(page: &Playground, frame: &FrameView, controls: &[FigureControl]) -> Html {
    let (screen, send, size) = (&page.screen, &page.send, page.room.picture);
    let (Some(caption), Some(transport)) = (&screen.caption, &screen.transport) else { return Html::default() };
    let buttons: Vec<_> = controls.iter().filter_map(|&wanted| control(page, transport, wanted)).collect();
    let tells = controls.iter().any(|control| control.tells());
    html! {
        <div class="figure">
            { knobs(page) }
            if !buttons.is_empty() { <div class="controls" role="group" aria-label="Playback" part="controls">{ for buttons }</div> }
            if screen.picture.is_some() || tells {
                <div class={classes!("stage", caption.weight.map(weight_class))} style={caption.colour.map(colour_style)}>
                    if let Some(view) = &screen.picture {
                        <Stage {view} send={send.clone()} tabs={frame.tabs.clone()} {size} now={transport.now} picture_ref={page.refs.picture.clone()}
                            title={None::<String>} is_maximized={None::<bool>} is_bare=true />
                    }
                    if tells { <Caption view={caption} send={send.clone()} /> }
                </div>
            }
            { queues(page) }
            if let Some(view) = &screen.nodes { <Nodes {view} send={send.clone()} is_narrow={page.room.frame.0 < NARROW} /> }
            if let Some(view) = &screen.apps { <Apps {view} send={send.clone()} /> }
            { inspector(page) }
            if let Some(view) = &screen.log { <Log {view} send={send.clone()} /> }
        </div>
    }
}

/// `None` for a control that is not in the row of buttons.
fn control(page: &Playground, transport: &TransportView, control: FigureControl) -> Option<Html> {
    const OPEN: &str = "Open in the full playground";
    let send = &page.send;
    let is_over = transport.play == PlayButton::Replay;
    let step = |label: &'static str, command| html!(<button type="button" disabled={is_over} onclick={send.on(command)}>{ label }{ icon(Icon::Step) }</button>);
    Some(match control {
        FigureControl::Play => play_button(send, transport.play),
        FigureControl::Step => html! {
            <>
                { icon_button(Icon::Rewind, "Back to the start", send.on(Command::Rewind)) }
                { icon_button(Icon::Back, "Back one step", send.on(transport.back.clone())) }
                { step("Step", transport.event.clone()) }
            </>
        },
        FigureControl::Heartbeat => step("Next heartbeat", Command::Stride(Stride::Heartbeat)),
        FigureControl::Allocate => step("Next allocate", Command::Stride(Stride::Allocate)),
        FigureControl::Second => step("Next second", Command::Stride(Stride::Second)),
        FigureControl::Time => scrubber(send, transport, page.pending.as_ref().and_then(|pending| pending.sought_time)),
        FigureControl::Open => match page.screen.header.as_ref()?.link.clone() {
            Some(href) => html!(<a class="quiet corner" {href} target="_blank">{ OPEN }</a>),
            None => {
                html!(<button type="button" class="quiet corner" onclick={send.on(Command::Expand(true))}>{ OPEN }</button>)
            }
        },
        FigureControl::Knobs | FigureControl::Guarantees => return None,
    })
}
