//! YARN's terms as buttons, each of which opens its definition in place.

use std::rc::Rc;

use web_sys::Element;
use yew::prelude::*;

use crate::controller::glossary::{Term, find_terms};
use crate::ui::{Intent, Sender};

/// The definition's width, and the least distance to the window's edge.
const WIDTH: f64 = 300.0;
const MARGIN: f64 = 8.0;

/// A term that has been opened, and where in the window it is.
#[derive(Clone, PartialEq)]
pub struct OpenTerm {
    term: &'static Term,
    style: Rc<str>,
}

/// Marks each term where it first comes up in one passage.
pub struct Terms<'a> {
    send: &'a Sender,
    known: Vec<&'static Term>,
}

impl<'a> Terms<'a> {
    pub fn new(send: &'a Sender) -> Self {
        Self { send, known: Vec::new() }
    }

    pub fn within(&mut self, text: &str) -> Html {
        let part = |(text, term): (&str, Option<&'static Term>)| match term {
            // A real button would let a line break before the comma that follows it.
            Some(term) => html! {
                <span class="term" role="button" tabindex="0" onclick={open(self.send, term)} onkeydown={open_by_key(self.send, term)}>{ text }</span>
            },
            None => text.into(),
        };
        find_terms(text, &mut self.known).into_iter().map(part).collect()
    }

    /// The same for a text with code in backticks.
    pub fn within_message(&mut self, text: &str) -> Html {
        super::widgets::message_with(text, |prose| self.within(prose))
    }
}

/// A heading in an SVG, which is a term.
pub fn in_picture(send: &Sender, text: &'static str, x: f32, y: f32) -> Html {
    let Some(term) = Term::named(text) else { return Html::default() };
    html!(<text class="term" x={x.to_string()} y={y.to_string()} role="button" tabindex="0" onclick={open(send, term)} onkeydown={open_by_key(send, term)}>{ text }</text>)
}

fn open_by_key(send: &Sender, term: &'static Term) -> Callback<KeyboardEvent> {
    let opens = open(send, term);
    Callback::from(move |event: KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | " ") {
            event.prevent_default();
            opens.emit(event);
        }
    })
}

fn open<E: AsRef<Event> + 'static>(send: &Sender, term: &'static Term) -> Callback<E> {
    send.maybe(move |event: E| {
        let (place, window) =
            (event.as_ref().target_dyn_into::<Element>()?.get_bounding_client_rect(), web_sys::window()?);
        let (width, height) = (window.inner_width().ok()?.as_f64()?, window.inner_height().ok()?.as_f64()?);
        let left = place.left().min(width - WIDTH - MARGIN).max(MARGIN);
        let level = match place.bottom() < height / 2.0 {
            true => format!("top: {}px", place.bottom() + 4.0),
            false => format!("bottom: {}px", height - place.top() + 4.0),
        };
        Some(Intent::Define(OpenTerm { term, style: format!("left: {left}px; {level}; width: {WIDTH}px").into() }))
    })
}

/// The live region is always there, so that a screen reader hears what is put into it.
pub fn definition(send: &Sender, open: Option<&OpenTerm>) -> Html {
    html! {
        <div aria-live="polite">
            if let Some(OpenTerm { term, style }) = open {
                <div class="menu-backdrop" onclick={send.on(Intent::ShowMenu(None))} />
                <p class="definition" style={style.to_string()}><strong>{ term.forms[0] }</strong>{ " " }{ term.definition }</p>
            }
        </div>
    }
}
