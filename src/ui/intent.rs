//! What components report: a command for the controller, or something that the page's thread settles by itself.

use web_sys::File;
use yew::prelude::*;

use super::browser;
use super::library::ListIntent;
use super::views::terms::OpenTerm;
use crate::controller::forms::FormKind;
use crate::controller::{Command, Selection};

#[derive(Clone)]
pub enum Intent {
    Command(Command),
    ShowMenu(Option<Menu>),
    Define(OpenTerm),
    /// Has the picture fill the window, or give it back.
    Maximize(bool),
    List(ListIntent),
    /// The user's own choice, which is remembered.
    ChooseDark(bool),
    /// The application that is being dragged onto a queue.
    DragApp(Option<AttrValue>),
    FileOverhead(bool),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Menu {
    Lessons,
    Examples,
    Incidents,
    Until,
}

impl From<Command> for Intent {
    fn from(command: Command) -> Self {
        Self::Command(command)
    }
}

impl From<ListIntent> for Intent {
    fn from(intent: ListIntent) -> Self {
        Self::List(intent)
    }
}

/// Where a component sends intents. Its methods make event handlers.
#[derive(Clone, PartialEq)]
pub struct Sender(pub Callback<Intent>);

impl Sender {
    pub fn send(&self, intent: impl Into<Intent>) {
        self.0.emit(intent.into());
    }

    pub fn on<E: 'static>(&self, intent: impl Into<Intent>) -> Callback<E> {
        let intent = intent.into();
        self.0.reform(move |_| intent.clone())
    }

    pub fn maybe<E: 'static, I: Into<Intent>>(&self, intent: impl Fn(E) -> Option<I> + 'static) -> Callback<E> {
        let sender = self.clone();
        Callback::from(move |event| {
            if let Some(intent) = intent(event) {
                sender.send(intent);
            }
        })
    }

    /// For something that is not a button, but acts as one.
    pub fn on_enter(&self, command: Command) -> Callback<KeyboardEvent> {
        self.maybe(move |event: KeyboardEvent| {
            matches!(event.key().as_str(), "Enter" | " ").then(|| {
                event.prevent_default();
                command.clone()
            })
        })
    }

    pub fn select<E: 'static>(&self, selection: Selection) -> Callback<E> {
        self.on(Command::Select(Some(selection)))
    }

    pub fn open<E: 'static>(&self, form: FormKind) -> Callback<E> {
        self.on(Command::OpenForm(form))
    }

    /// Reads files, and then has them imported.
    pub fn import(&self, files: Vec<File>) {
        let sender = self.clone();
        if !files.is_empty() {
            wasm_bindgen_futures::spawn_local(async move { sender.send(Command::Import(browser::read(files).await)) });
        }
    }
}
