//! The list of the user's scenarios.

use web_sys::{HtmlFormElement, HtmlInputElement};
use yew::prelude::*;

use super::View;
use super::widgets::{Icon, button, icon_button};
use crate::storage::Entry;
use crate::ui::page::{ListIntent, Question, ScenarioList};
use crate::ui::{Intent, browser};

pub fn list(view: View, list: &ScenarioList) -> Html {
    let row = |(id, entry): &(String, Entry)| {
        let content = match list.asking.as_ref().filter(|(asked, _)| asked == id) {
            None => summary(view, id, entry),
            Some((_, Question::Name)) => renaming(view, id, entry),
            Some((_, Question::Deletion)) => deleting(view, id, entry),
        };
        html!(<li key={id.as_str()} aria-current={view.page.is_on_screen(id).then_some("true")}>{ content }</li>)
    };
    html! {
        <div class="sheet">
            <h2 id="dialog-title">{ "My scenarios" }</h2>
            <div class="fields">
                <p class="hint">{ "What you import or change is saved in this browser as you go, and stays until you delete it." }</p>
                if view.page.is_unsaved {
                    <p class="callout error">{ "There is no room for the scenario on screen. Delete another, or use Export." }</p>
                }
                if list.entries.is_empty() { <p>{ "You have none yet." }</p> }
                <ul class="scenarios">{ for list.entries.iter().map(row) }</ul>
            </div>
            if let Some(error) = &list.error { <p class="error" role="alert">{ error }</p> }
            <footer>
                { button("Start an empty one", view.on(Intent::List(ListIntent::StartEmpty))) }
                { button("Done", view.on(Intent::CloseDialog)) }
            </footer>
            { icon_button(Icon::Close, "Close", view.on(Intent::CloseDialog)) }
        </div>
    }
}

fn summary(view: View, id: &str, entry: &Entry) -> Html {
    let action = |verb: &'static str, intent: ListIntent| {
        let label = format!("{verb} {}", entry.name);
        html!(<button type="button" class="quiet small" aria-label={label} onclick={view.on(Intent::List(intent))}>{ verb }</button>)
    };
    let facts = [
        view.page.is_on_screen(id).then(|| "on screen".to_owned()),
        Some(browser::local_time(entry.used)),
        entry.has_comparison().then(|| "with a comparison".into()),
    ];
    html! {
        <>
            <button type="button" class="quiet open" aria-label={format!("Open {}", entry.name)} onclick={view.on(Intent::List(ListIntent::Open(id.into())))}>
                <strong>{ &entry.name }</strong>
                <span class="muted">{ facts.into_iter().flatten().collect::<Vec<_>>().join(" · ") }</span>
            </button>
            { action("Rename", ListIntent::Ask(id.into(), Question::Name)) }
            { action("Duplicate", ListIntent::Duplicate(id.into())) }
            { action("Delete", ListIntent::Ask(id.into(), Question::Deletion)) }
        </>
    }
}

fn renaming(view: View, id: &str, entry: &Entry) -> Html {
    let id = id.to_owned();
    let onsubmit = view.maybe(move |event: SubmitEvent| {
        event.prevent_default();
        let input = event.target_dyn_into::<HtmlFormElement>()?.query_selector("input").ok()??;
        let name = wasm_bindgen::JsCast::unchecked_into::<HtmlInputElement>(input).value();
        Some(Intent::List(ListIntent::Rename(id.clone(), name)))
    });
    html! {
        <form {onsubmit}>
            <input aria-label="New name" placeholder={entry.name.clone()} ref={&view.refs.question} autocomplete="off" />
            <button type="submit" class="primary">{ "Save" }</button>
            { button("Cancel", view.on(Intent::List(ListIntent::Show))) }
        </form>
    }
}

fn deleting(view: View, id: &str, entry: &Entry) -> Html {
    html! {
        <>
            <span class="open">{ format!("Delete “{}”? This cannot be undone.", entry.name) }</span>
            { button("Delete for good", view.on(Intent::List(ListIntent::Delete(id.into())))) }
            <button type="button" ref={&view.refs.question} onclick={view.on(Intent::List(ListIntent::Show))}>{ "Keep it" }</button>
        </>
    }
}
