//! Small pieces that several views use.

use std::rc::Rc;

use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use super::View;
use crate::model::{AppId, units};
use crate::sim::World;
use crate::trace::Weight;
use crate::ui::{Intent, Menu, browser};

/// How many colours the style sheet has for applications.
const COLOURS: usize = 8;

#[derive(Clone, Copy)]
pub enum Icon {
    Play,
    Pause,
    Rewind,
    Back,
    Step,
    Plus,
    Close,
    Down,
    Theme,
    Save,
}

pub fn icon(icon: Icon) -> Html {
    let (path, is_filled) = match icon {
        Icon::Play => ("M4.5 2.5v11l9-5.5z", true),
        Icon::Pause => ("M4 3h2.5v10H4zM9.5 3H12v10H9.5z", true),
        Icon::Rewind => ("M3.5 3v10M13 3.5v9L6.5 8z", true),
        Icon::Back => ("M10 3.5 5.5 8 10 12.5", false),
        Icon::Step => ("M6 3.5 10.5 8 6 12.5", false),
        Icon::Plus => ("M8 3v10M3 8h10", false),
        Icon::Close => ("m4 4 8 8m0-8-8 8", false),
        Icon::Save => ("M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10", false),
        Icon::Down => ("m4 6 4 4 4-4", false),
        Icon::Theme => ("M13.5 9.5A6 6 0 1 1 6.5 2.5a5 5 0 0 0 7 7z", false),
    };
    html!(<svg class={classes!("icon", is_filled.then_some("filled"))} viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg>)
}

pub fn button(label: impl Into<AttrValue>, onclick: Callback<MouseEvent>) -> Html {
    html!(<button type="button" {onclick}>{ label.into() }</button>)
}

pub fn icon_button(symbol: Icon, label: impl Into<AttrValue>, onclick: Callback<MouseEvent>) -> Html {
    let label = label.into();
    html!(<button type="button" class="quiet square" aria-label={label.clone()} title={label} {onclick}>{ icon(symbol) }</button>)
}

/// A region's heading, with what it holds in a few words and the button that adds to it.
pub fn heading(title: &'static str, summary: String, add: Option<(&'static str, Callback<MouseEvent>)>) -> Html {
    html! {
        <div class="heading">
            <h2>{ title }</h2>
            <span class="muted">{ summary }</span>
            if let Some((label, onclick)) = add {
                <button type="button" class="small edit" {onclick}>{ icon(Icon::Plus) }{ label }</button>
            }
        </div>
    }
}

/// A state's name, coloured by how good it is.
pub fn badge(state: &'static str) -> Html {
    let tone = match state {
        "RUNNING" => "good",
        "FINISHED" | "SUCCEEDED" | "SHUTDOWN" | "COMPLETED" | "DONE" => "over",
        "FAILED" | "KILLED" | "REFUSED" | "FORGOTTEN" | "LOST" | "UNHEALTHY" | "SILENT" | "STOPPED" | "HUNG" => "bad",
        _ => "waiting",
    };
    html!(<span class={classes!("badge", tone)}>{ state }</span>)
}

pub fn job_colour(index: usize) -> String {
    format!("--colour: var(--app-{})", index % COLOURS)
}

pub fn app_colour(world: &World, app: AppId) -> String {
    job_colour(world.job_id(app).map_or(0, |job| job.0))
}

/// `part` of `whole` as a CSS percentage.
pub fn share(part: i64, whole: i64) -> String {
    format!("{:.2}%", (part as f64 / whole.max(1) as f64 * 100.0).clamp(0.0, 100.0))
}

/// Memory to three digits, where an exact figure would not fit.
pub fn rough_memory(megabytes: i64) -> String {
    let (amount, unit) = match megabytes.abs() {
        0 => return "0".into(),
        1..1000 => return format!("{megabytes} MB"),
        1000..1_000_000 => (megabytes as f64 / 1024.0, "GB"),
        _ => (megabytes as f64 / 1024.0 / 1024.0, "TB"),
    };
    format!("{} {unit}", if amount.abs() < 100.0 { (amount * 10.0).round() / 10.0 } else { amount.round() })
}

/// As in "3 of 8 GB": a unit that both have is named once.
pub fn memory_of(part: i64, whole: i64) -> String {
    let (part, whole) = (rough_memory(part), rough_memory(whole));
    let number = part.split_once(' ').filter(|(_, unit)| whole.ends_with(unit)).map(|(number, _)| number);
    format!("{} of {whole}", number.unwrap_or(&part))
}

/// Says how many items a list has left out, if any.
pub fn more(total: usize, shown: usize, noun: &str) -> Html {
    html!(if total > shown { <p class="muted more">{ format!("{} not shown", units::counted(total - shown, &format!("more {noun}"))) }</p> })
}

pub fn weight_class(weight: Weight) -> &'static str {
    match weight {
        Weight::Routine => "routine",
        Weight::Detail => "detail",
        Weight::Key => "key",
        Weight::Trouble => "trouble",
    }
}

/// Each entry is a class that colours a swatch, and what that means.
pub fn legend(entries: &[(&'static str, &'static str)]) -> Html {
    html!(<p class="legend" aria-hidden="true">{ for entries.iter().map(|&(class, text)| html!(<span><i {class} />{ text }</span>)) }</p>)
}

pub fn menu(view: View, menu: Menu, label: &'static str, items: impl FnOnce() -> Html) -> Html {
    let is_open = view.page.menu == Some(menu);
    html! {
        <div class="menu-anchor">
            <button type="button" class="quiet" aria-expanded={is_open.to_string()} onclick={view.on(Intent::ShowMenu((!is_open).then_some(menu)))}>
                { label }{ icon(Icon::Down) }
            </button>
            if is_open {
                <div class="menu-backdrop" onclick={view.on(Intent::ShowMenu(None))} />
                <div class="menu" role="group" aria-label={label}><div>{ items() }</div></div>
            }
        </div>
    }
}

pub fn menu_section(heading: &'static str, items: Html) -> Html {
    html!(<section><h2>{ heading }</h2>{ items }</section>)
}

/// The field that narrows one of the long lists.
pub fn search(view: View, list: usize, label: &'static str) -> Html {
    let oninput = view.maybe(move |event: InputEvent| {
        Some(Intent::Search(list, event.target_dyn_into::<HtmlInputElement>()?.value()))
    });
    html!(<input type="search" class="search" aria-label={label} placeholder={label} value={view.page.searches[list].clone()} {oninput} />)
}

pub fn progress(label: &'static str, fraction: f32, cancel: Callback<MouseEvent>) -> Html {
    html!(<p class="working"><span>{ label }{ "…" }</span><progress aria-label={label} value={fraction.to_string()} />{ button("Cancel", cancel) }</p>)
}

pub fn download_button(file: &str, text: Rc<dyn Fn() -> String>) -> Html {
    let name = file.to_owned();
    let onclick = Callback::from(move |_| _ = browser::download(&name, &text()));
    html!(<button type="button" aria-label={format!("Download {file}")} {onclick}>{ icon(Icon::Save) }{ file }</button>)
}

pub fn copy_button(label: &'static str, text: String) -> Html {
    let onclick = Callback::from(move |event: MouseEvent| {
        event.target_dyn_into::<Element>().into_iter().for_each(|button| browser::copy(&text, button))
    });
    html!(<button type="button" class="small copy" {onclick}>{ label }</button>)
}

/// A message, with what it has in backticks set as code.
pub fn message(text: &str) -> Html {
    if text.matches('`').count() % 2 == 1 {
        return text.into();
    }
    let part = |(index, part): (usize, &str)| if index % 2 == 0 { part.into() } else { html!(<samp>{ part }</samp>) };
    text.split('`').enumerate().map(part).collect()
}
