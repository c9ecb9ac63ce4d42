//! Small pieces that several views use.

use yew::prelude::*;

use crate::model::{AppId, units};
use crate::sim::World;

/// How many colours the style sheet has for applications.
const COLOURS: usize = 8;

#[derive(Clone, Copy)]
pub enum Icon {
    Play,
    Pause,
    Rewind,
    Step,
    Plus,
    Close,
    Down,
    Theme,
}

pub fn icon(icon: Icon) -> Html {
    let (path, is_filled) = match icon {
        Icon::Play => ("M4.5 2.5v11l9-5.5z", true),
        Icon::Pause => ("M4 3h2.5v10H4zM9.5 3H12v10H9.5z", true),
        Icon::Rewind => ("M3.5 3v10M13 3.5v9L6.5 8z", true),
        Icon::Step => ("M6 3.5 10.5 8 6 12.5", false),
        Icon::Plus => ("M8 3v10M3 8h10", false),
        Icon::Close => ("m4 4 8 8m0-8-8 8", false),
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
        <header class="heading">
            <h2>{ title }</h2>
            <span class="muted">{ summary }</span>
            if let Some((label, onclick)) = add {
                <button type="button" class="small" {onclick}>{ icon(Icon::Plus) }{ label }</button>
            }
        </header>
    }
}

/// A state's name, coloured by how good it is.
pub fn badge(state: &'static str) -> Html {
    let tone = match state {
        "RUNNING" => "good",
        "FINISHED" | "SUCCEEDED" | "SHUTDOWN" | "COMPLETED" | "DONE" => "over",
        "FAILED" | "KILLED" | "REFUSED" | "LOST" | "UNHEALTHY" | "SILENT" | "STOPPED" | "HUNG" => "bad",
        _ => "waiting",
    };
    html!(<span class={classes!("badge", tone)}>{ state }</span>)
}

pub fn job_colour(index: usize) -> String {
    format!("--colour: var(--app-{})", index % COLOURS)
}

pub fn app_colour(world: &World, app: AppId) -> String {
    job_colour(world.job_index(app).unwrap_or(0))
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

/// Says how many items a list has left out, if any.
pub fn more(total: usize, shown: usize, noun: &str) -> Html {
    html!(if total > shown { <p class="muted more">{ format!("{} not shown", units::counted(total - shown, &format!("more {noun}"))) }</p> })
}
