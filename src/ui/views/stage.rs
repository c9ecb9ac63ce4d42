//! The middle of the page: a picture of what is happening, and the sentence that says it.

use std::rc::Rc;

use web_sys::Element;
use yew::prelude::*;

use super::widgets::message;
use crate::controller::views::{CaptionView, Picture};
use crate::controller::{Command, Millis, Pane};
use crate::ui::diagrams::{self, Canvas};
use crate::ui::{Sender, browser};

#[derive(Properties, PartialEq)]
pub struct StageProps {
    pub view: Rc<Picture>,
    pub send: Sender,
    pub tabs: Vec<Pane>,
    /// The picture's width and height.
    pub size: (f32, f32),
    pub now: Millis,
    pub picture_ref: NodeRef,
}

#[derive(Properties, PartialEq)]
pub struct CaptionProps {
    pub view: Rc<CaptionView>,
}

#[component]
pub fn Stage(props: &StageProps) -> Html {
    let ((width, height), tab) = (props.size, props.view.tab());
    let canvas = Canvas { width, height, now: props.now, send: &props.send };
    let picture = match &*props.view {
        Picture::Flow(view) => diagrams::flow(canvas, view),
        Picture::Sequence(view) => diagrams::sequence(canvas, view),
        Picture::Machines(view) => diagrams::machine(canvas, view),
        Picture::Charts(view) => diagrams::charts(canvas, view),
        Picture::Compare(view) => diagrams::compare(canvas, view),
    };
    html! {
        <>
            if props.tabs.len() > 1 { { tabs(props, tab) } }
            <div class={classes!("picture", tab.to_string())} ref={&props.picture_ref} role="group" aria-label={title(tab)}
                tabindex={(tab != Pane::Flow).then_some("0")}>{ picture }</div>
        </>
    }
}

#[component]
pub fn Caption(CaptionProps { view }: &CaptionProps) -> Html {
    html! {
        <p class="caption" aria-live={if view.is_playing { "off" } else { "polite" }}>
            <code>{ &view.label }</code><span>{ message(&view.text) }</span>
        </p>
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

fn tabs(StageProps { send, tabs, picture_ref, .. }: &StageProps, chosen: Pane) -> Html {
    let picture = picture_ref.clone();
    let save = Callback::from(move |_| {
        if let Some(svg) = picture.cast::<Element>().and_then(|picture| browser::svg_in(&picture)) {
            browser::download(&format!("{chosen}.svg"), &svg);
        }
    });
    html! {
        <div class="tabs" role="group" aria-label="View">
            for &tab in tabs {
                <button type="button" aria-pressed={(tab == chosen).to_string()} onclick={send.on(Command::ShowTab(tab))}>{ title(tab) }</button>
            }
            <button type="button" class="quiet small save" aria-label="Save as SVG" title="Save this diagram, for slides" onclick={save}>{ "SVG" }</button>
        </div>
    }
}
