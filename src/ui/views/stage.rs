//! The middle of the page: a picture of what is happening, and the sentence that says it.

use std::rc::Rc;

use web_sys::Element;
use yew::prelude::*;

use super::Props;
use super::terms::Terms;
use super::widgets::{Icon, buttons, icon_button};
use crate::controller::views::{CaptionView, Picture};
use crate::controller::{Command, Millis, Pane, units};
use crate::ui::diagrams::{self, Canvas};
use crate::ui::svg_file::svg_file;
use crate::ui::{Intent, Sender, browser};

/// In pixels.
const BARE_HEIGHT: f32 = 200.0;

#[derive(Properties, PartialEq)]
pub struct StageProps {
    pub view: Rc<Picture>,
    pub send: Sender,
    pub tabs: Vec<Pane>,
    /// The picture's width and height.
    pub size: (f32, f32),
    pub now: Millis,
    /// The scenario's.
    pub title: Option<String>,
    /// Whether the picture fills the window; `None` where it cannot.
    pub is_maximized: Option<bool>,
    pub is_bare: bool,
    pub picture_ref: NodeRef,
}

#[component]
pub fn Stage(props: &StageProps) -> Html {
    let ((width, height), tab) = (props.size, props.view.tab());
    // Most pictures of a bare figure are as high as their content, so their measured height says nothing.
    let height = if props.is_bare && tab != Pane::Flow { BARE_HEIGHT } else { height };
    let canvas = Canvas { width, height, now: props.now, is_bare: props.is_bare, send: &props.send };
    let picture = match &*props.view {
        Picture::Cluster(view) => diagrams::cluster(canvas, view),
        Picture::Flow(view) => diagrams::flow(canvas, view),
        Picture::Decision(view) => diagrams::decision(canvas, view),
        Picture::Code(view) => diagrams::code(canvas, view),
        Picture::Sequence(view) => diagrams::sequence(canvas, view),
        Picture::Machines(view) => diagrams::machine(canvas, view),
        Picture::Charts(view) => diagrams::charts(canvas, view),
        Picture::Operate(view) => super::operate::operate(canvas, view),
        Picture::Outcome(view) => diagrams::outcome(canvas, view),
        Picture::Compare(view) => diagrams::compare(canvas, view),
    };
    use_current_in_sight(props);
    html! {
        <>
            if props.tabs.len() > 1 { { tabs(props, tab) } }
            <div key={tab.to_string()} class={classes!("picture", tab.to_string())} ref={&props.picture_ref} role="group" aria-label={tab.title()} tabindex="0" part="picture">
                { picture }
            </div>
        </>
    }
}

/// Scrolls to what a picture marks as `data-current`, but only when that has changed, so that the user can look around.
#[hook]
fn use_current_in_sight(props: &StageProps) {
    let (last, picture, layout) = (use_mut_ref(|| None), props.picture_ref.clone(), (props.view.tab(), props.size));
    use_effect(move || {
        let Some(picture) = picture.cast::<Element>() else { return };
        let Some(current) = picture.query_selector("[data-current]").ok().flatten() else { return };
        let seen = Some((layout, current.get_attribute("data-current")));
        if last.replace(seen.clone()) != seen {
            browser::scroll_within(&picture, &current);
        }
    });
}

#[component]
pub fn Caption(Props { view, send }: &Props<CaptionView>) -> Html {
    html! {
        <div class="caption" part="caption">
            <p aria-live={if view.is_playing { "off" } else { "polite" }}>
                <code>{ &view.label }</code><span>{ Terms::new(send).within_message(&view.text) }</span>
            </p>
            <div class="deeper">{ buttons(send, &view.deeper) }</div>
        </div>
    }
}

fn tabs(props: &StageProps, chosen: Pane) -> Html {
    let StageProps { send, tabs, .. } = props;
    let picture = props.picture_ref.clone();
    let heading =
        format!("{}: {}, at {}", props.title.as_deref().unwrap_or("YARN"), chosen.title(), units::clock(props.now));
    let save = Callback::from(move |_| {
        if let Some(svg) = picture.cast::<Element>().and_then(|picture| svg_file(&picture, &heading)) {
            browser::download(&format!("{chosen}.svg"), &svg);
        }
    });
    html! {
        <div class="tabs" role="group" aria-label="View">
            for &tab in tabs {
                <button type="button" class={Pane::DEPTHS.contains(&tab).then_some("depth")} aria-pressed={(tab == chosen).to_string()} onclick={send.on(Command::ShowTab(tab))}>{ tab.title() }</button>
            }
            <span class="tools">
                if !matches!(chosen, Pane::Decision | Pane::Code | Pane::Operate) && !props.is_bare {
                    <button type="button" class="quiet small" aria-label="Save as SVG" title="Save this diagram, for slides" onclick={save}>{ "SVG" }</button>
                }
                if let Some(is_maximized) = props.is_maximized {
                    { icon_button(Icon::Maximize, if is_maximized { "Show the other panels" } else { "Fill the window" }, send.on(Intent::Maximize(!is_maximized))) }
                }
            </span>
        </div>
    }
}
