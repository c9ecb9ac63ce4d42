//! The bar at the top.

use std::rc::Rc;

use yew::prelude::*;

use super::Props;
use super::widgets::{Icon, icon_button, menu};
use crate::controller::forms::FormKind;
use crate::controller::views::{FrameView, HeaderView};
use crate::controller::{Command, catalog};
use crate::ui::library::ListIntent;
use crate::ui::local_storage::storage;
use crate::ui::{Intent, Menu, Sender, browser};

#[derive(Properties, PartialEq)]
pub struct HeaderProps {
    pub view: Rc<HeaderView>,
    pub frame: Rc<FrameView>,
    pub send: Sender,
    pub menu: Option<Menu>,
    pub is_unsaved: bool,
}

fn quiet(label: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html!(<button type="button" class="quiet" {onclick}>{ label }</button>)
}

#[component]
pub fn Header(HeaderProps { view, frame, send, menu: open_menu, is_unsaved }: &HeaderProps) -> Html {
    let is_dark = frame.is_dark.unwrap_or_else(browser::prefers_dark);
    let menu = |which, label, items: &dyn Fn() -> Html| menu(send, which, *open_menu == Some(which), label, items);
    html! {
        <div class="top">
            <h1><span class="logo" aria-hidden="true" />{ "YARN Playground" }</h1>
            <nav aria-label="Scenario">
                { menu(Menu::Lessons, "Lessons", &|| lessons(send)) }
                { menu(Menu::Examples, "Examples", &|| sections(send, catalog::examples())) }
                { menu(Menu::Incidents, "Incidents", &|| sections(send, catalog::incidents())) }
                if frame.is_full { { quiet("My scenarios", send.on(ListIntent::Show)) } }
                { quiet("Import", send.open(FormKind::Import)) }
                { quiet("Export", send.open(FormKind::Export)) }
                { quiet("Settings", send.open(FormKind::Settings)) }
            </nav>
            <div class="corner">
                if *is_unsaved { <button type="button" class="quiet unsaved" onclick={send.on(ListIntent::Show)}>{ "Not saved" }</button> }
                if view.can_undo { { quiet("Undo", send.on(Command::Undo)) } }
                if let Some(home) = &view.home { <a class="quiet" href={format!("{home}manual/index.html")}>{ "Manual" }</a> }
                { quiet("Share", send.open(FormKind::Share)) }
                { icon_button(Icon::Theme, if is_dark { "Light theme" } else { "Dark theme" }, send.on(Intent::ChooseDark(!is_dark))) }
                if frame.is_expanded { { icon_button(Icon::Close, "Back to the document", send.on(Command::Expand(false))) } }
            </div>
        </div>
    }
}

#[component]
pub fn FigureHeader(Props { view, send }: &Props<HeaderView>) -> Html {
    const OPEN: &str = "Open in the full playground";
    html! {
        <div class="top">
            <strong><span class="logo" aria-hidden="true" />{ view.title.as_deref().unwrap_or("YARN Playground") }</strong>
            <div class="corner">
                if view.can_undo { { quiet("Undo", send.on(Command::Undo)) } }
                if view.has_left_lesson { { quiet("Reopen the lesson", send.on(Command::ReopenLesson)) } }
                if let Some(href) = view.link.clone() {
                    <a class="quiet" {href} target="_blank">{ OPEN }</a>
                } else {
                    { quiet(OPEN, send.on(Command::Expand(true))) }
                }
            </div>
        </div>
    }
}

fn lessons(send: &Sender) -> Html {
    let progress = storage().progress();
    let item = |catalog::Item { name, title, open }| {
        let reached = match progress.is_done(name) {
            true => Some("✓ done".into()),
            false => progress.step(name).map(|step| format!("step {step}")),
        };
        html!(<button type="button" class="quiet" onclick={send.on(open)}>{ title }<span class="muted">{ reached }</span></button>)
    };
    let track = |(heading, items): (&str, Vec<_>)| html!(<section><h2>{ heading }</h2>{ for items.into_iter().map(item) }</section>);
    catalog::lessons().into_iter().map(track).collect()
}

fn sections(send: &Sender, sections: catalog::Sections) -> Html {
    html! {
        for (heading, items) in sections {
            <section><h2>{ heading }</h2>{ for items.into_iter().map(|item| quiet(item.title, send.on(item.open))) }</section>
        }
    }
}
