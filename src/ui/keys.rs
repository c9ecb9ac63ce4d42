//! Keyboard shortcuts, and pasting a file onto the page.

use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, Element};
use yew::prelude::*;

use super::Intent;
use super::screen::Screen;
use super::views::onward;
use crate::controller::views::PlayButton;
use crate::controller::{Command, GivenFile, Stride};

fn is_within(event: &Event, selector: &str) -> bool {
    event.target_dyn_into::<Element>().and_then(|target| target.closest(selector).ok()?).is_some()
}

fn is_typing(event: &Event) -> bool {
    is_within(event, "input:not([type=range], [type=checkbox]), select, textarea, dialog")
}

/// `is_covered` tells whether a menu or a definition is open.
pub fn shortcut(event: &KeyboardEvent, keys: &Keys, is_covered: bool) -> Option<Intent> {
    if event.ctrl_key() || event.meta_key() || event.alt_key() || is_typing(event) {
        return None;
    }
    let key = event.key();
    if key == "Escape" && is_covered {
        return Some(Intent::ShowMenu(None));
    } else if key.starts_with("Arrow") && is_within(event, "input") {
        // The slider has its own use for these.
        return None;
    }
    let command = match key.as_str() {
        "p" => keys.play.clone(),
        "e" | "ArrowRight" => keys.event.clone(),
        "b" | "ArrowLeft" => keys.back.clone(),
        "n" => keys.next.clone()?,
        "h" => Command::Stride(Stride::Heartbeat),
        "a" => Command::Stride(Stride::Allocate),
        "s" => Command::Stride(Stride::Second),
        "Escape" => Command::Select(None),
        _ => return None,
    };
    event.prevent_default();
    Some(command.into())
}

/// The commands of those keys whose meaning depends on what is on screen.
pub struct Keys {
    play: Command,
    event: Command,
    back: Command,
    next: Option<Command>,
}

impl Keys {
    pub fn of(screen: &Screen) -> Option<Self> {
        let transport = screen.transport.as_ref()?;
        Some(Self {
            play: if transport.play == PlayButton::Pause { Command::Pause } else { Command::Play },
            event: transport.event.clone(),
            back: transport.back.clone(),
            next: screen.lesson.as_ref().map(|lesson| onward(lesson).1),
        })
    }
}

pub fn pasted(event: Event) -> Option<Command> {
    let clipboard = event.dyn_ref::<ClipboardEvent>()?.clipboard_data()?;
    let text = clipboard.get_data("text/plain").ok().filter(|text| !text.trim().is_empty() && !is_typing(&event))?;
    Some(Command::Import(vec![GivenFile::Pasted(text)]))
}
