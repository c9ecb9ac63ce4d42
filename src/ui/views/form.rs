//! Draws any form.

use std::collections::HashMap;

use web_sys::{HtmlInputElement, HtmlSelectElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::Props;
use super::notice::repair_offer;
use super::preview::Preview;
use super::widgets::{Icon, button, copy_button, download_button, icon_button, message, short_key};
use crate::controller::forms::{Control, Field, FormView, Section};
use crate::controller::{Command, Download};
use crate::ui::{Sender, browser};

/// A form that is being filled in.
#[derive(Clone, Copy)]
struct Filling<'a> {
    view: &'a FormView,
    /// By the id of each field.
    typed: &'a UseStateHandle<HashMap<String, String>>,
    send: &'a Sender,
}

impl<'a> Filling<'a> {
    fn error(self, field: &Field) -> Option<&'a str> {
        self.view.errors.iter().find(|(id, _)| *id == field.id).map(|(_, error)| error.as_str())
    }

    /// A handler that gives `field` the value that `read` finds in an event.
    fn set<E: 'static>(self, field: &Field, read: impl Fn(E) -> Option<String> + 'static) -> Callback<E> {
        let (id, typed) = (field.id.clone(), self.typed.clone());
        self.send.maybe(move |event| {
            let (value, mut values) = (read(event)?, (*typed).clone());
            values.insert(id.clone(), value.clone());
            typed.set(values);
            Some(Command::Type(id.clone(), value))
        })
    }

    fn set_to<E: 'static>(self, field: &Field, value: &str) -> Callback<E> {
        let value = value.to_owned();
        self.set(field, move |_| Some(value.clone()))
    }
}

#[component]
pub fn Form(Props { view, send }: &Props<FormView>) -> Html {
    let typed = use_state(HashMap::new);
    let (form, sheet) = (Filling { view, typed: &typed, send }, &view.sheet);
    let onsubmit = send.maybe(|event: SubmitEvent| {
        event.prevent_default();
        Some(Command::SubmitForm)
    });
    html! {
        <form {onsubmit} novalidate=true>
            <h2 id="dialog-title">{ &sheet.title }</h2>
            <div class="fields">{ for sheet.sections.iter().map(|shown| section(form, shown)) }</div>
            if !view.other_errors.is_empty() {
                <ul class="error" role="alert">for error in &view.other_errors { <li>{ message(error) }</li> }</ul>
            }
            if let Some(repair) = &view.repair { { repair_offer(send, repair) } }
            <footer>
                { button(if sheet.submit.is_some() { "Cancel" } else { "Done" }, send.on(Command::CloseForm)) }
                if let Some(label) = &sheet.submit { <button type="submit" class="primary">{ label }</button> }
            </footer>
            { icon_button(Icon::Close, "Close", send.on(Command::CloseForm)) }
        </form>
    }
}

fn section(form: Filling, section: &Section) -> Html {
    let fields = html!(<div class="grid">{ for section.fields.iter().map(|shown| field(form, shown)) }</div>);
    if section.is_folded {
        let has_error = section.fields.iter().any(|field| form.error(field).is_some());
        return html!(<details open={has_error}><summary>{ &section.title }</summary>{ fields }</details>);
    }
    html!(<fieldset>if !section.title.is_empty() { <legend>{ &section.title }</legend> }{ fields }</fieldset>)
}

fn field(form: Filling, field: &Field) -> Html {
    let key = format!("{}/{}/{}", field.id, field.label, if field.id.is_empty() { &*field.hint } else { "" });
    html! {
        <div {key} class={classes!("field", field.is_wide.then_some("wide"))}>
            { control(form, field) }
            if let Some((_, command)) = form.view.knobs.iter().find(|(id, _)| *id == field.id) {
                { icon_button(Icon::Knob, format!("Make a knob of it: {}", field.label), form.send.on(command.clone())) }
            }
            <div id={format!("field-{}-note", field.id)}>
                if let Some(error) = form.error(field) { <p class="error" role="alert">{ message(error) }</p> }
                if !field.hint.is_empty() { <p class="hint">{ &field.hint }</p> }
                if let Some(key) = &field.key { <code title={key.clone()}>{ short_key(key) }</code> }
            </div>
        </div>
    }
}

fn control(form: Filling, field: &Field) -> Html {
    let (id, name) = (format!("field-{}", field.id), field.id.clone());
    let value = form.typed.get(&field.id).unwrap_or(&field.initial).clone();
    let (invalid, described) = (form.error(field).map(|_| "true"), format!("{id}-note"));
    let label = html!(<label for={id.clone()}>{ &field.label }</label>);
    match &field.control {
        Control::Text { placeholder } => {
            let oninput =
                form.set(field, |event: InputEvent| Some(event.target_dyn_into::<HtmlInputElement>()?.value()));
            html! {
                <>
                    { label }
                    <input {id} {name} {value} placeholder={placeholder.clone()} {oninput}
                        autocomplete="off" spellcheck="false" aria-invalid={invalid} aria-describedby={described} />
                </>
            }
        }
        Control::Area { placeholder } => {
            let oninput =
                form.set(field, |event: InputEvent| Some(event.target_dyn_into::<HtmlTextAreaElement>()?.value()));
            html! {
                <>
                    { label }
                    <textarea {id} {name} {value} placeholder={placeholder.clone()} {oninput}
                        rows="8" spellcheck="false" aria-invalid={invalid} aria-describedby={described} />
                </>
            }
        }
        Control::Select(options) => {
            let onchange = form.set(field, |event: Event| Some(event.target_dyn_into::<HtmlSelectElement>()?.value()));
            html! {
                <>
                    { label }
                    <select {id} {name} aria-describedby={described} {onchange}>
                        for (option, text) in options {
                            <option key={option.as_str()} value={option.clone()} selected={*option == value}>{ text }</option>
                        }
                    </select>
                </>
            }
        }
        Control::Radios(options) => html! {
            <div role="radiogroup" aria-label={field.label.clone()}>
                for (option, text) in options {
                    <label class="choice">
                        <input type="radio" name={name.clone()} value={option.clone()} checked={*option == value} onchange={form.set_to(field, option)} />
                        { text }
                    </label>
                }
            </div>
        },
        Control::Check => {
            let is_checked = value == "true";
            let onchange = form.set_to(field, &(!is_checked).to_string());
            html!(<label class="choice"><input type="checkbox" {name} checked={is_checked} {onchange} />{ &field.label }</label>)
        }
        Control::Set(new_value) => button(field.label.clone(), form.set_to(field, new_value)),
        Control::Files => {
            let send = form.send.clone();
            let onchange = Callback::from(move |event: Event| {
                send.import(browser::files_of(
                    event.target_dyn_into::<HtmlInputElement>().and_then(|input| input.files()),
                ));
            });
            html!(<>{ label }<input type="file" {id} {name} multiple=true {onchange} /></>)
        }
        Control::Download(file) => download_button(form.send, file, Download::FromForm(file.clone())),
        Control::Checklist(items) => super::widgets::checklist(items),
        Control::Listing(text) => html! {
            <>
                <span class="label line"><span>{ &field.label }</span>{ copy_button("Copy", text.clone()) }</span>
                <pre tabindex="0" role="group" aria-label={field.label.clone()}>{ text }</pre>
            </>
        },
        Control::Preview(address) => {
            let onmeasure = form.set(field, |height: i32| Some(height.to_string()));
            html!(<><span class="label">{ &field.label }</span><div><Preview key={address.as_str()} address={address.clone()} {onmeasure} /></div></>)
        }
        Control::Prose => Html::default(),
    }
}
