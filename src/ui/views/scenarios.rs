//! The list of the user's scenarios.

use web_sys::{HtmlFormElement, HtmlInputElement};
use yew::prelude::*;

use super::widgets::{Icon, button, icon_button};
use crate::storage::Entry;
use crate::ui::library::{ListIntent, Question, ScenarioList};
use crate::ui::{Sender, browser};

#[derive(Properties, PartialEq)]
pub struct ScenariosProps {
    pub list: ScenarioList,
    pub send: Sender,
    /// The id of the scenario that is on screen, if that is stored.
    pub on_screen: Option<String>,
    pub is_unsaved: bool,
    /// For the control that answers a question.
    pub question_ref: NodeRef,
}

impl ScenariosProps {
    fn is_on_screen(&self, id: &str) -> bool {
        self.on_screen.as_deref() == Some(id)
    }
}

#[component]
pub fn Scenarios(props: &ScenariosProps) -> Html {
    let list = &props.list;
    let row = |(id, entry): &(String, Entry)| {
        let content = match list.asking.as_ref().filter(|(asked, _)| asked == id) {
            None => summary(props, id, entry),
            Some((_, Question::Name)) => renaming(props, id, entry),
            Some((_, Question::Deletion)) => deleting(props, id, entry),
        };
        html!(<li key={id.as_str()} aria-current={props.is_on_screen(id).then_some("true")}>{ content }</li>)
    };
    html! {
        <div class="sheet">
            <h2 id="dialog-title">{ "My scenarios" }</h2>
            <div class="fields">
                <p class="hint">{ "What you import or change is saved in this browser as you go, and stays until you delete it." }</p>
                if props.is_unsaved {
                    <p class="callout error">{ "There is no room for the scenario on screen. Delete another, or use Export." }</p>
                }
                if list.entries.is_empty() { <p>{ "You have none yet." }</p> }
                <ul class="scenarios">{ for list.entries.iter().map(row) }</ul>
            </div>
            if list.is_full { <p class="error" role="alert">{ "The browser’s storage is full. Delete a scenario first." }</p> }
            <footer>
                { button("Start an empty one", props.send.on(ListIntent::StartEmpty)) }
                { button("Done", props.send.on(ListIntent::Close)) }
            </footer>
            { icon_button(Icon::Close, "Close", props.send.on(ListIntent::Close)) }
        </div>
    }
}

fn summary(props: &ScenariosProps, id: &str, entry: &Entry) -> Html {
    let action = |verb: &'static str, intent: ListIntent| {
        let label = format!("{verb} {}", entry.name);
        html!(<button type="button" class="quiet small" aria-label={label} onclick={props.send.on(intent)}>{ verb }</button>)
    };
    let facts = [
        props.is_on_screen(id).then(|| "on screen".to_owned()),
        Some(browser::local_time(entry.used)),
        entry.has_comparison().then(|| "with a comparison".into()),
    ];
    html! {
        <>
            <button type="button" class="quiet open" aria-label={format!("Open {}", entry.name)} onclick={props.send.on(ListIntent::Open(id.into()))}>
                <strong>{ &entry.name }</strong>
                <span class="muted">{ facts.into_iter().flatten().collect::<Vec<_>>().join(" · ") }</span>
            </button>
            { action("Rename", ListIntent::Ask(id.into(), Question::Name)) }
            { action("Duplicate", ListIntent::Duplicate(id.into())) }
            { action("Delete", ListIntent::Ask(id.into(), Question::Deletion)) }
        </>
    }
}

fn renaming(props: &ScenariosProps, id: &str, entry: &Entry) -> Html {
    let id = id.to_owned();
    let onsubmit = props.send.maybe(move |event: SubmitEvent| {
        event.prevent_default();
        let input = event.target_dyn_into::<HtmlFormElement>()?.query_selector("input").ok()??;
        let name = wasm_bindgen::JsCast::unchecked_into::<HtmlInputElement>(input).value();
        Some(ListIntent::Rename(id.clone(), name.trim().into()))
    });
    html! {
        <form {onsubmit}>
            <input aria-label="New name" placeholder={entry.name.clone()} ref={&props.question_ref} autocomplete="off" />
            <button type="submit" class="primary">{ "Save" }</button>
            { button("Cancel", props.send.on(ListIntent::Show)) }
        </form>
    }
}

fn deleting(props: &ScenariosProps, id: &str, entry: &Entry) -> Html {
    html! {
        <>
            <span class="open">{ format!("Delete “{}”? This cannot be undone.", entry.name) }</span>
            { button("Delete for good", props.send.on(ListIntent::Delete(id.into()))) }
            <button type="button" ref={&props.question_ref} onclick={props.send.on(ListIntent::Show)}>{ "Keep it" }</button>
        </>
    }
}
