//! The page's regions. They hold no state and no knowledge of YARN's rules.

mod apps;
mod dialog;
mod frame;
mod header;
mod heat_map;
mod lesson;
mod log;
mod nodes;
mod notice;
mod queues;
mod scenarios;
mod stage;
mod transport;
pub mod widgets;

use yew::prelude::*;

pub use frame::frame;
pub use queues::shown_queues;

use super::forms::Form;
use super::{Intent, Page, Selection, browser};
use crate::sim::World;
use crate::text::Words;

/// What every view is given: the page to draw, and where to send intents.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub page: &'a Page,
    pub send: &'a Callback<Intent>,
    pub refs: &'a Refs,
    pub room: Room,
}

/// The elements that have to be measured, opened or scrolled to.
#[derive(Default)]
pub struct Refs {
    pub frame: NodeRef,
    pub picture: NodeRef,
    pub inspector: NodeRef,
    pub dialog: NodeRef,
    /// The control that answers a question in the list of scenarios.
    pub question: NodeRef,
}

/// Widths and heights in pixels, as last measured.
#[derive(Clone, Copy, PartialEq)]
pub struct Room {
    pub frame: (f32, f32),
    pub picture: (f32, f32),
}

impl Default for Room {
    fn default() -> Self {
        Self { frame: (1440.0, 900.0), picture: (800.0, 360.0) }
    }
}

impl<'a> View<'a> {
    pub fn world(self) -> &'a World {
        self.page.world()
    }

    pub fn words(self) -> Words<'a> {
        Words::new(self.world())
    }

    pub fn on<E: 'static>(self, intent: Intent) -> Callback<E> {
        self.send.reform(move |_| intent.clone())
    }

    pub fn maybe<E: 'static>(self, intent: impl Fn(E) -> Option<Intent> + 'static) -> Callback<E> {
        let send = self.send.clone();
        Callback::from(move |event| intent(event).into_iter().for_each(|intent| send.emit(intent)))
    }

    /// For something that is not a button, but acts as one.
    pub fn on_enter(self, intent: Intent) -> Callback<KeyboardEvent> {
        self.maybe(move |event: KeyboardEvent| {
            matches!(event.key().as_str(), "Enter" | " ").then(|| event.prevent_default()).map(|()| intent.clone())
        })
    }

    pub fn select<E: 'static>(self, selection: Selection) -> Callback<E> {
        self.on(Intent::Select(Some(selection)))
    }

    pub fn open<E: 'static>(self, form: impl Form + 'static) -> Callback<E> {
        self.on(Intent::open(form))
    }

    /// Reads files, and then has them imported.
    pub fn importer(self) -> Callback<Vec<web_sys::File>> {
        let send = self.send.clone();
        Callback::from(move |files: Vec<web_sys::File>| {
            let send = send.clone();
            if !files.is_empty() {
                wasm_bindgen_futures::spawn_local(async move { send.emit(Intent::Import(browser::read(files).await)) });
            }
        })
    }
}
