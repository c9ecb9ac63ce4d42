//! Keyboard shortcuts, and pasting a file onto the page.

use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, Element};
use yew::prelude::*;

use super::Intent;
use crate::controller::{Command, GivenFile, Stride};

fn is_typing(event: &Event) -> bool {
    let field =
        event.target_dyn_into::<Element>().and_then(|target| target.closest("input, select, textarea, dialog").ok());
    field.flatten().is_some()
}

pub fn shortcut(event: &KeyboardEvent, is_playing: bool, is_menu_open: bool) -> Option<Intent> {
    if event.ctrl_key() || event.meta_key() || event.alt_key() || is_typing(event) {
        return None;
    }
    let key = event.key();
    if key == "Escape" && is_menu_open {
        return Some(Intent::ShowMenu(None));
    }
    let command = match key.as_str() {
        "p" if is_playing => Command::Pause,
        "p" => Command::Play,
        "e" | "ArrowRight" => Command::Stride(Stride::Event),
        "b" | "ArrowLeft" => Command::StepBack,
        "h" => Command::Stride(Stride::Heartbeat),
        "a" => Command::Stride(Stride::Allocate),
        "s" => Command::Stride(Stride::Second),
        "Escape" => Command::Select(None),
        _ => return None,
    };
    event.prevent_default();
    Some(command.into())
}

pub fn pasted(event: Event) -> Option<Command> {
    let clipboard = event.dyn_ref::<ClipboardEvent>()?.clipboard_data()?;
    let text = clipboard.get_data("text/plain").ok().filter(|text| !text.trim().is_empty() && !is_typing(&event))?;
    Some(Command::Import(vec![GivenFile::Pasted(text)]))
}
