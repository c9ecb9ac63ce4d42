//! The bar at the top.

use yew::prelude::*;

use super::View;
use super::widgets::{Icon, icon, icon_button};
use crate::ui::Intent;
use crate::ui::examples::EXAMPLES;
use crate::ui::forms::{ExportForm, ImportForm, SettingsForm};

pub fn header(view: View) -> Html {
    let page = view.page;
    let is_dark = page.is_dark.unwrap_or_else(|| {
        let query =
            web_sys::window().and_then(|window| window.match_media("(prefers-color-scheme: dark)").ok().flatten());
        query.is_some_and(|query| query.matches())
    });
    let quiet = |label: &'static str, onclick| html!(<button type="button" class="quiet" {onclick}>{ label }</button>);
    let close_on_escape =
        view.maybe(|event: KeyboardEvent| (event.key() == "Escape").then_some(Intent::ShowMenu(false)));
    html! {
        <header class="top">
            <h1><span class="logo" aria-hidden="true" />{ "YARN Playground" }</h1>
            <nav aria-label="Scenario">
                <div class="menu-anchor" onkeydown={close_on_escape}>
                    <button type="button" class="quiet" aria-expanded={page.is_menu_open.to_string()} onclick={view.on(Intent::ShowMenu(!page.is_menu_open))}>
                        { "Examples" }{ icon(Icon::Down) }
                    </button>
                    if page.is_menu_open { { menu(view) } }
                </div>
                { quiet("Import", view.open(ImportForm)) }
                { quiet("Export", view.open(ExportForm)) }
                { quiet("Settings", view.open(SettingsForm)) }
                if page.can_undo() { { quiet("Undo", view.on(Intent::Undo)) } }
            </nav>
            { icon_button(Icon::Theme, if is_dark { "Light theme" } else { "Dark theme" }, view.on(Intent::SetDark(!is_dark))) }
        </header>
    }
}

fn menu(view: View) -> Html {
    html! {
        <>
            <div class="menu-backdrop" onclick={view.on(Intent::ShowMenu(false))} />
            <div class="menu"><div>
                for (heading, examples) in EXAMPLES {
                    <section>
                        <h2>{ *heading }</h2>
                        for example in *examples {
                            <button type="button" class="quiet" onclick={view.on(Intent::Load(example))}>{ example.title() }</button>
                        }
                    </section>
                }
            </div></div>
        </>
    }
}
