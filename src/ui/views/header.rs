//! The bar at the top.

use yew::prelude::*;

use super::View;
use super::widgets::{Icon, icon_button, menu, menu_section};
use crate::lesson::BUILT_IN;
use crate::link::Link;
use crate::playback::{Moment, Selection};
use crate::ui::examples::{EXAMPLES, Example, title_of};
use crate::ui::forms::{ImportForm, SettingsForm, ShareForm, shareable_link};
use crate::ui::local_storage::storage;
use crate::ui::page::ListIntent;
use crate::ui::{Intent, Menu};
use crate::why::{INCIDENTS, Incident};

fn quiet(label: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html!(<button type="button" class="quiet" {onclick}>{ label }</button>)
}

pub fn header(view: View) -> Html {
    let page = view.page;
    if page.mode.is_embedded() {
        return embedded(view);
    }
    let is_dark = page.is_dark.unwrap_or_else(|| {
        let query =
            web_sys::window().and_then(|window| window.match_media("(prefers-color-scheme: dark)").ok().flatten());
        query.is_some_and(|query| query.matches())
    });
    let share = ShareForm { link: page.link(), baseline: page.what_if.baseline.clone(), home: page.mode.home.clone() };
    html! {
        <div class="top">
            <h1><span class="logo" aria-hidden="true" />{ "YARN Playground" }</h1>
            <nav aria-label="Scenario">
                { menu(view, Menu::Lessons, "Lessons", || lessons(view)) }
                { menu(view, Menu::Examples, "Examples", || examples(view)) }
                { menu(view, Menu::Incidents, "Incidents", || incidents(view)) }
                if page.is_full() { { quiet("My scenarios", view.on(Intent::List(ListIntent::Show))) } }
                { quiet("Import", view.open(ImportForm)) }
                { quiet("Export", view.on(Intent::OpenExport)) }
                { quiet("Settings", view.open(SettingsForm)) }
            </nav>
            <div class="corner">
                if page.is_unsaved { <button type="button" class="quiet unsaved" onclick={view.on(Intent::List(ListIntent::Show))}>{ "Not saved" }</button> }
                if page.can_undo() { { quiet("Undo", view.on(Intent::Undo)) } }
                if let Some(home) = &page.mode.home { <a class="quiet" href={format!("{home}manual/index.html")}>{ "Manual" }</a> }
                { quiet("Share", view.open(share)) }
                { icon_button(Icon::Theme, if is_dark { "Light theme" } else { "Dark theme" }, view.on(Intent::ChooseDark(!is_dark))) }
                if page.mode.is_expanded { { icon_button(Icon::Close, "Back to the document", view.on(Intent::Expand(false))) } }
            </div>
        </div>
    }
}

fn embedded(view: View) -> Html {
    const OPEN: &str = "Open in the full playground";
    let (page, plan) = (view.page, view.world().plan.clone());
    let opener = match page.mode.home.clone() {
        None => quiet(OPEN, view.on(Intent::Expand(true))),
        Some(home) => {
            // Packing is too slow for every frame, so the address is completed when the link is about to be used.
            let (link, href, baseline) = (page.link(), home.clone(), page.what_if.baseline.clone());
            let complete = Callback::from(move |event: Event| {
                let (link, _) = shareable_link(&link, &plan.scenario, baseline.as_deref(), false);
                event
                    .target_unchecked_into::<web_sys::HtmlAnchorElement>()
                    .set_href(&format!("{home}#{}", link.fragment()));
            });
            html!(<a class="quiet" {href} target="_blank" onclick={complete.reform(Event::from)} onpointerdown={complete.reform(Event::from)}>{ OPEN }</a>)
        }
    };
    html! {
        <div class="top">
            <strong><span class="logo" aria-hidden="true" />{ view.world().plan.scenario.title.as_deref().unwrap_or("YARN Playground") }</strong>
            <div class="corner">if page.can_undo() { { quiet("Undo", view.on(Intent::Undo)) } }{ opener }</div>
        </div>
    }
}

fn lessons(view: View) -> Html {
    let progress = storage().progress();
    let item = |&(name, text): &(&str, &'static str)| {
        let reached = if progress.is_done(name) {
            Some("✓ done".into())
        } else {
            progress.step(name).map(|step| format!("step {step}"))
        };
        let link = Link { lesson: Some(name.into()), ..Link::default() };
        html! {
            <button type="button" class="quiet" onclick={view.on(Intent::Follow(Box::new(link)))}>
                { title_of(text).unwrap_or(name) }<span class="muted">{ reached }</span>
            </button>
        }
    };
    BUILT_IN.iter().map(item).collect()
}

fn opener(view: View, name: &'static str, text: &'static str, link: Link) -> Html {
    let link = Link { example: Some(name.into()), ..link };
    quiet(title_of(text).unwrap_or(name), view.on(Intent::Follow(Box::new(link))))
}

fn examples(view: View) -> Html {
    let item = |example: &Example| opener(view, example.name, example.text, Link::default());
    EXAMPLES.iter().map(|(heading, examples)| menu_section(heading, examples.iter().map(item).collect())).collect()
}

fn incidents(view: View) -> Html {
    let item = |incident: &Incident| {
        let (at, select) = (Some(Moment::end_of(incident.at)), Some(Selection::Job(incident.app.into())));
        opener(view, incident.name, incident.text, Link { at, select, ..Link::default() })
    };
    INCIDENTS.iter().map(|(heading, incidents)| menu_section(heading, incidents.iter().map(item).collect())).collect()
}
