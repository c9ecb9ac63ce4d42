//! Draws any form.

use web_sys::{HtmlInputElement, HtmlSelectElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::View;
use super::widgets::{Icon, button, copy_button, download_button, icon_button, message};
use crate::ui::forms::{Control, Dialog, Field, Section};
use crate::ui::{Intent, browser};

pub fn dialog(view: View) -> Html {
    html! {
        <dialog ref={&view.refs.dialog} aria-labelledby="dialog-title" oncancel={view.on(Intent::CloseDialog)}>
            { for view.page.dialog.as_ref().map(|dialog| form(view, dialog)) }
            { for view.page.scenario_list.as_ref().map(|list| super::scenarios::list(view, list)) }
        </dialog>
    }
}

fn form(view: View, dialog: &Dialog) -> Html {
    let sheet = &dialog.sheet;
    let onsubmit = view.maybe(|event: SubmitEvent| {
        event.prevent_default();
        Some(Intent::SubmitForm)
    });
    html! {
        <form {onsubmit} novalidate=true>
            <h2 id="dialog-title">{ &sheet.title }</h2>
            <div class="fields">{ for sheet.sections.iter().map(|shown| section(view, dialog, shown)) }</div>
            if !dialog.other_errors.is_empty() {
                <ul class="error" role="alert">{ for dialog.other_errors.iter().map(|error| html!(<li>{ message(error) }</li>)) }</ul>
            }
            { for dialog.repair.as_deref().map(|repair| super::notice::offer(view, repair)) }
            <footer>
                { button(if sheet.submit.is_some() { "Cancel" } else { "Done" }, view.on(Intent::CloseDialog)) }
                if let Some(label) = sheet.submit { <button type="submit" class="primary">{ label }</button> }
            </footer>
            { icon_button(Icon::Close, "Close", view.on(Intent::CloseDialog)) }
        </form>
    }
}

fn section(view: View, dialog: &Dialog, section: &Section) -> Html {
    let fields = html!(<div class="grid">{ for section.fields.iter().map(|shown| field(view, dialog, shown)) }</div>);
    if section.is_folded {
        let has_error = section.fields.iter().any(|field| dialog.input.error(&field.id).is_some());
        return html!(<details open={has_error}><summary>{ &section.title }</summary>{ fields }</details>);
    }
    html!(<fieldset>if !section.title.is_empty() { <legend>{ &section.title }</legend> }{ fields }</fieldset>)
}

fn field(view: View, dialog: &Dialog, field: &Field) -> Html {
    let (id, name) = (format!("field-{}", field.id), field.id.clone());
    let (value, error) = (dialog.input.get(&field.id).to_owned(), dialog.input.error(&field.id));
    let set = |read: fn(&Event) -> Option<String>| {
        let name = name.clone();
        view.maybe(move |event: Event| Some(Intent::Type(name.clone(), read(&event)?)))
    };
    let (invalid, described) = (error.map(|_| "true"), format!("{id}-note"));
    let label = html!(<label for={id.clone()}>{ field.label }</label>);
    let control = match &field.control {
        Control::Text { placeholder } => {
            let oninput = set(|event| Some(event.target_dyn_into::<HtmlInputElement>()?.value())).reform(Event::from);
            html! {
                <>
                    { label }
                    <input {id} {name} {value} placeholder={placeholder.clone()} {oninput}
                        autocomplete="off" spellcheck="false" aria-invalid={invalid} aria-describedby={described.clone()} />
                </>
            }
        }
        Control::Area { placeholder } => {
            let oninput =
                set(|event| Some(event.target_dyn_into::<HtmlTextAreaElement>()?.value())).reform(Event::from);
            html!(<>{ label }<textarea {id} {name} {value} placeholder={*placeholder} rows="8" spellcheck="false" aria-invalid={invalid} aria-describedby={described.clone()} {oninput} /></>)
        }
        Control::Select(options) => {
            let onchange = set(|event| Some(event.target_dyn_into::<HtmlSelectElement>()?.value()));
            let options = options.iter().map(|(option, text)| html!(<option key={option.as_str()} value={option.clone()} selected={*option == value}>{ text }</option>));
            html!(<>{ label }<select {id} {name} aria-describedby={described.clone()} {onchange}>{ for options }</select></>)
        }
        Control::Radios(options) => {
            let radios = options.iter().map(|&(option, text)| {
                let onchange = view.on(Intent::Type(name.clone(), option.into()));
                html!(<label class="choice"><input type="radio" name={name.clone()} value={option} checked={option == value} {onchange} />{ text }</label>)
            });
            html!(<div role="radiogroup" aria-label={field.label}>{ for radios }</div>)
        }
        Control::Check => {
            let onchange = set(|event| Some(event.target_dyn_into::<HtmlInputElement>()?.checked().to_string()));
            html!(<label class="choice"><input type="checkbox" {name} checked={value == "true"} {onchange} />{ field.label }</label>)
        }
        Control::Set(new_value) => button(field.label, view.on(Intent::Type(name, new_value.clone()))),
        Control::Files => {
            let onchange = view.importer().reform(|event: Event| {
                browser::files_of(event.target_dyn_into::<HtmlInputElement>().and_then(|input| input.files()))
            });
            html!(<>{ label }<input type="file" {id} {name} multiple=true {onchange} /></>)
        }
        Control::Download { file, text } => download_button(file, text.clone()),
        Control::Listing(text) => html! {
            <>
                <span class="label line"><span>{ field.label }</span>{ copy_button("Copy", text.clone()) }</span>
                <pre tabindex="0" role="group" aria-label={field.label}>{ text }</pre>
            </>
        },
        Control::Prose => Html::default(),
    };
    html! {
        <div key={format!("{}/{}/{}", field.id, field.label, if field.id.is_empty() { &*field.hint } else { "" })} class={classes!("field", field.is_wide.then_some("wide"))}>
            { control }
            <div id={described}>
                if let Some(error) = error { <p class="error" role="alert">{ message(error) }</p> }
                if !field.hint.is_empty() { <p class="hint">{ &field.hint }</p> }
                if let Some(key) = &field.key { <code title={key.clone()}>{ key.trim_start_matches("yarn.scheduler.capacity").replace('.', ".\u{200B}") }</code> }
            </div>
        </div>
    }
}
