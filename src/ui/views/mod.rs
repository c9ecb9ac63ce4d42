//! The page's regions. They hold no state and no knowledge of YARN's rules.

mod apps;
mod dialog;
mod flow;
mod header;
mod log;
mod map;
mod nodes;
mod notice;
mod queues;
mod stage;
mod transport;
pub mod widgets;

use std::rc::Rc;

use yew::prelude::*;

pub use apps::apps;
pub use dialog::dialog;
pub use header::header;
pub use log::log;
pub use nodes::nodes;
pub use notice::notice;
pub use queues::{queue_views, queues};
pub use stage::stage;
pub use transport::transport;

use super::forms::Form;
use super::{Intent, Page, Selection, browser};
use crate::explain::Words;
use crate::sim::World;

/// What every view is given: the page to draw, and where to send intents.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub page: &'a Page,
    pub send: &'a Callback<Intent>,
}

impl<'a> View<'a> {
    pub fn world(self) -> &'a World {
        self.page.world()
    }

    pub fn words(self) -> Words<'a> {
        Words(self.world())
    }

    pub fn on<E: 'static>(self, intent: Intent) -> Callback<E> {
        self.send.reform(move |_| intent.clone())
    }

    pub fn maybe<E: 'static>(self, intent: impl Fn(E) -> Option<Intent> + 'static) -> Callback<E> {
        let send = self.send.clone();
        Callback::from(move |event| intent(event).into_iter().for_each(|intent| send.emit(intent)))
    }

    pub fn select<E: 'static>(self, selection: Selection) -> Callback<E> {
        self.on(Intent::Select(Some(selection)))
    }

    pub fn open<E: 'static>(self, form: impl Form + 'static) -> Callback<E> {
        self.on(Intent::Open(Rc::new(form)))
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
