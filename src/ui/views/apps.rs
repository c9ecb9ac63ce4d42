//! The list of applications.

use yew::prelude::*;

use super::Props;
use super::widgets::{Search, badge, colour_style, heading, note, percent};
use crate::controller::forms::FormKind;
use crate::controller::views::{AppRow, AppsView};
use crate::controller::{Command, Selection};
use crate::ui::{Intent, Sender};

#[component]
pub fn Apps(Props { view, send }: &Props<AppsView>) -> Html {
    html! {
        <div class="apps" role="group" aria-label="Applications" part="apps">
            { heading("Applications", "", Some(("Submit", send.open(FormKind::NewApp)))) }
            if let Some(initial) = view.search.clone() {
                <Search label="Find by name, user or queue" {initial} onchange={send.maybe(|text| Some(Command::SearchApps(text)))} />
            }
            <ul>{ for view.rows.iter().map(|app| row(send, app)) }</ul>
            { note(&view.note) }
        </div>
    }
}

fn row(send: &Sender, app: &AppRow) -> Html {
    let class = classes!("row", app.is_selected.then_some("selected"), app.state.is_none().then_some("future"));
    let name = AttrValue::from(app.name.to_string());
    let dragged = name.clone();
    let ondragstart = send.maybe(move |event: DragEvent| {
        // Firefox starts no drag that carries nothing.
        event.data_transfer()?.set_data("application/x-yarn-app", &dragged).ok()?;
        Some(Intent::DragApp(Some(dragged.clone())))
    });
    html! {
        <li key={app.colour.0} data-app={&name} style={colour_style(app.colour)} draggable={app.is_movable.to_string()} {ondragstart} ondragend={send.on(Intent::DragApp(None))}>
            <button type="button" {class} onclick={send.select(Selection::Job(app.name.clone()))}>
                <span class="line">
                    <i class="swatch" /><strong>{ &name }</strong>
                    <span class="end">if let Some(state) = &app.state { { badge(state) } } else { <span class="muted">{ &app.due }</span> }</span>
                </span>
                <span class="line muted"><span>{ &app.owner }</span><span class="end">{ &app.activity }</span></span>
                <span class="progress" aria-hidden="true"><i style={format!("width: {}", percent(app.progress))} /></span>
            </button>
        </li>
    }
}
