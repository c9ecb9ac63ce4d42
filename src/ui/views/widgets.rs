//! Small pieces that several views use.

use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use crate::controller::views::{Badge, Button, Colour, ProgressView, Tone};
use crate::controller::{Certainty, ChecklistItem, Command, Download, VerdictKind, VerdictLine, Weight};
use crate::ui::{Intent, Menu, Sender, browser};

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
    Maximize,
    Knob,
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
        Icon::Maximize => ("M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10", false),
        Icon::Knob => ("M2 8h6m4 0h2M12 8a2 2 0 1 1-4 0 2 2 0 0 1 4 0z", false),
        Icon::Down => ("m4 6 4 4 4-4", false),
        Icon::Theme => ("M13.5 9.5A6 6 0 1 1 6.5 2.5a5 5 0 0 0 7 7z", false),
    };
    html!(<svg class={classes!("icon", is_filled.then_some("filled"))} viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg>)
}

pub fn button(label: impl Into<AttrValue>, onclick: Callback<MouseEvent>) -> Html {
    html!(<button type="button" {onclick}>{ label.into() }</button>)
}

pub fn buttons(send: &Sender, buttons: &[Button]) -> Html {
    html! {
        for Button { label, command, is_primary } in buttons {
            <button type="button" key={label.as_str()} class={is_primary.then_some("primary")} onclick={send.on(command.clone())}>{ label }</button>
        }
    }
}

pub fn icon_button(symbol: Icon, label: impl Into<AttrValue>, onclick: Callback<MouseEvent>) -> Html {
    let label = label.into();
    html!(<button type="button" class="quiet square" aria-label={label.clone()} title={label} {onclick}>{ icon(symbol) }</button>)
}

/// A region's heading, with what it holds in a few words and the button that adds to it.
pub fn heading(title: &'static str, summary: &str, add: Option<(&'static str, Callback<MouseEvent>)>) -> Html {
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
pub fn badge(Badge { name, tone }: &Badge) -> Html {
    let tone = match tone {
        Tone::Waiting => "waiting",
        Tone::Good => "good",
        Tone::Over => "over",
        Tone::Bad => "bad",
    };
    html!(<span class={classes!("badge", tone)}>{ name }</span>)
}

/// What is known of a cluster, and the commands that would settle the rest.
pub fn checklist(items: &[ChecklistItem]) -> Html {
    let item = |ChecklistItem { topic, certainty, text, command }: &ChecklistItem| {
        let tone = match certainty {
            Certainty::Known => "good",
            Certainty::InPart => "over",
            Certainty::Guessed => "waiting",
        };
        html! {
            <li>
                <span class={classes!("badge", tone)}>{ certainty.label() }</span>
                <span><strong>{ topic.label() }</strong>{ " " }{ text }if let Some(command) = command { <code>{ command }</code> }</span>
            </li>
        }
    };
    html!(<ul class="checklist">{ for items.iter().map(item) }</ul>)
}

/// Which goals hold, and who gains and who loses.
pub fn verdict(lines: &[VerdictLine]) -> Html {
    let lines = lines.iter().map(|line| verdict_line(line, Html::default()));
    html!(<ul class="verdict" aria-label="Verdict" part="verdict">{ for lines }</ul>)
}

pub fn verdict_line(VerdictLine { kind, text }: &VerdictLine, after: Html) -> Html {
    let tone = match kind {
        VerdictKind::Met | VerdictKind::Gains => Some("good"),
        VerdictKind::Missed | VerdictKind::Loses => Some("bad"),
        VerdictKind::Remark => None,
    };
    html! {
        <li class={tone.is_none().then_some("muted")}>
            if tone.is_some() { <span class={classes!("badge", tone)}>{ kind.label().to_lowercase() }</span>{ " " } }
            <span>{ message(text) }</span>{ after }
        </li>
    }
}

pub fn colour_style(Colour(number): Colour) -> String {
    format!("--colour: var(--app-{})", number % COLOURS)
}

/// A fraction as a CSS percentage.
pub fn percent(fraction: f32) -> String {
    format!("{:.2}%", fraction * 100.0)
}

/// What there is to say under a list, such as how many items it leaves out.
pub fn note(text: &Option<String>) -> Html {
    html!(if let Some(text) = text { <p class="muted more">{ text }</p> })
}

/// A configuration key without Capacity's prefix, which may be broken after any dot.
pub fn short_key(key: &str) -> String {
    key.trim_start_matches("yarn.scheduler.capacity").replace('.', ".\u{200B}")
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
pub fn legend(entries: &[(&'static str, &str)]) -> Html {
    html!(<p class="legend" aria-hidden="true">{ for entries.iter().map(|&(class, text)| html!(<span><i {class} />{ text }</span>)) }</p>)
}

pub fn menu(send: &Sender, menu: Menu, is_open: bool, label: &'static str, items: &dyn Fn() -> Html) -> Html {
    html! {
        <div class="menu-anchor">
            <button type="button" class="quiet" aria-expanded={is_open.to_string()} onclick={send.on(Intent::ShowMenu((!is_open).then_some(menu)))}>
                { label }{ icon(Icon::Down) }
            </button>
            if is_open {
                <div class="menu-backdrop" onclick={send.on(Intent::ShowMenu(None))} />
                <div class="menu" role="group" aria-label={label}><div>{ items() }</div></div>
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct SearchProps {
    pub label: AttrValue,
    pub initial: String,
    pub onchange: Callback<String>,
}

/// The field that narrows a long list. It keeps its own text, so that typing never waits for the controller.
#[component]
pub fn Search(SearchProps { label, initial, onchange }: &SearchProps) -> Html {
    let text = use_state(|| initial.clone());
    let (typed, onchange) = (text.clone(), onchange.clone());
    let oninput = Callback::from(move |event: InputEvent| {
        let value = event.target_unchecked_into::<HtmlInputElement>().value();
        typed.set(value.clone());
        onchange.emit(value);
    });
    html!(<input type="search" class="search" aria-label={label} placeholder={label} value={(*text).clone()} {oninput} />)
}

pub fn progress(send: &Sender, ProgressView { label, fraction, cancel }: &ProgressView) -> Html {
    html! {
        <p class="working">
            <span>{ label }{ "…" }</span><progress aria-label={label.clone()} value={fraction.to_string()} />
            { button("Cancel", send.on(cancel.clone())) }
        </p>
    }
}

pub fn download_button(send: &Sender, file: &str, download: Download) -> Html {
    let onclick = send.on(Command::Download(download));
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
    message_with(text, |prose| prose.into())
}

/// The same, with `prose` drawing the rest.
pub fn message_with(text: &str, mut prose: impl FnMut(&str) -> Html) -> Html {
    if text.matches('`').count() % 2 == 1 {
        return prose(text);
    }
    let part = |(index, part): (usize, &str)| if index % 2 == 0 { prose(part) } else { html!(<samp>{ part }</samp>) };
    text.split('`').enumerate().map(part).collect()
}
