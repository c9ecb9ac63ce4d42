//! Keyboard shortcuts, and pasting a file onto the page.

use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, Element};
use yew::prelude::*;

use super::Intent;
use super::forms::PASTED;
use crate::playback::Stride;

fn is_typing(event: &Event) -> bool {
    let field =
        event.target_dyn_into::<Element>().and_then(|target| target.closest("input, select, textarea, dialog").ok());
    field.flatten().is_some()
}

pub fn shortcut(event: &KeyboardEvent, is_playing: bool, is_menu_open: bool) -> Option<Intent> {
    if event.ctrl_key() || event.meta_key() || event.alt_key() || is_typing(event) {
        return None;
    }
    let intent = match event.key().as_str() {
        "p" if is_playing => Intent::Pause,
        "p" => Intent::Play,
        "e" | "ArrowRight" => Intent::Stride(Stride::Event),
        "b" | "ArrowLeft" => Intent::StepBack,
        "h" => Intent::Stride(Stride::Heartbeat),
        "a" => Intent::Stride(Stride::Allocate),
        "s" => Intent::Stride(Stride::Second),
        "Escape" if is_menu_open => Intent::ShowMenu(None),
        "Escape" => Intent::Select(None),
        _ => return None,
    };
    event.prevent_default();
    Some(intent)
}

pub fn pasted(event: Event) -> Option<Intent> {
    let clipboard = event.dyn_ref::<ClipboardEvent>()?.clipboard_data()?;
    let text = clipboard.get_data("text/plain").ok().filter(|text| !text.trim().is_empty() && !is_typing(&event))?;
    Some(Intent::Import(Ok(vec![(PASTED.into(), text)])))
}
