//! What `www/yarn-playground.js` calls, and what it is told.

use js_sys::Function;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use yew::{AppHandle, Renderer};

use super::component::{Message, Playground, Props};
use super::page::Mode;
use super::{Intent, Page};
use crate::config::Origin;
use crate::link::Link;
use crate::playback::{Logged, Pane, Stride};
use crate::scenario::{FileSpec, Scenario};
use crate::sim::Stop;
use crate::text::Words;
use crate::trace::Weight;

/// The element's callback, which takes a kind of news and its text.
#[derive(Clone, PartialEq)]
pub struct Host(Function);

impl Host {
    pub fn tell(&self, kind: &str, text: &str) {
        _ = self.0.call2(&JsValue::NULL, &kind.into(), &text.into());
    }
}

/// A running playground.
#[wasm_bindgen]
pub struct Mounted(AppHandle<Playground>);

/// Shows a playground inside `root`. `home` is the address of the full playground, if there is one.
#[wasm_bindgen]
pub fn mount(root: web_sys::Element, is_full: bool, home: Option<String>, tell: Function) -> Mounted {
    thread_local!(static HOST: std::cell::OnceCell<Host> = const { std::cell::OnceCell::new() });
    HOST.with(|host| _ = host.set(Host(tell.clone())));
    yew::set_custom_panic_hook(Box::new(|panic| {
        HOST.with(|host| _ = host.get().map(|host| host.tell("failure", &panic.to_string())))
    }));
    let mode = Mode { views: (!is_full).then(|| vec![Pane::Flow, Pane::Nodes]), home, ..Mode::default() };
    Mounted(Renderer::<Playground>::with_root_and_props(root, Props { host: Host(tell), mode }).render())
}

/// The files that a scenario names beside itself.
#[wasm_bindgen(js_name = filesNamedBy)]
pub fn files_named_by(text: &str) -> Vec<String> {
    let files = Scenario::parse("", text).map(|scenario| scenario.config.files).unwrap_or_default();
    files.into_iter().filter_map(|file| if let FileSpec::Path(name) = file { Some(name) } else { None }).collect()
}

#[wasm_bindgen]
impl Mounted {
    /// Removes it from the page and stops its timers.
    pub fn unmount(self) {
        self.0.destroy();
    }

    /// Opens a link's fragment, with files given as names and texts in turn. `done` is as for [`Self::command`].
    pub fn open(&self, source: String, fragment: &str, files: Vec<String>, is_first: bool, done: Function) {
        let files: Vec<_> = files.chunks_exact(2).map(|file| (file[0].clone(), file[1].clone())).collect();
        let link = Link::parse(&source, fragment);
        self.ask(done, move |page| page.arrive(link, files, &source, is_first));
    }

    /// Opens what the tab's address leads to, or else the user's last scenario.
    pub fn resume(&self, is_first: bool, done: Function) {
        self.ask(done, move |page| page.resume(is_first));
    }

    /// `done` is called when it has got there, with why not if it was refused.
    pub fn command(&self, name: &str, argument: &str, done: Function) -> Result<(), String> {
        let intent = match (name, argument) {
            ("play", _) => Intent::Play,
            ("pause", _) => Intent::Pause,
            ("seek", moment) => Intent::Seek(moment.parse()?),
            ("select", "") => Intent::Select(None),
            ("select", selection) => Intent::Select(Some(selection.parse()?)),
            ("theme", theme) => Intent::SetDark(["light", "dark"].contains(&theme).then_some(theme == "dark")),
            ("step", "event") => Intent::Stride(Stride::Event),
            ("step", "heartbeat") => Intent::Stride(Stride::Heartbeat),
            ("step", "allocate") => Intent::Stride(Stride::Allocate),
            ("step", "second") => Intent::Stride(Stride::Second),
            ("step", "back") => Intent::StepBack,
            _ => return Err(format!("`{argument}` is not one of event, heartbeat, allocate, second, back")),
        };
        self.ask(done, move |page| page.handle(intent));
        Ok(())
    }

    /// Shows why the element's files could not be had.
    pub fn refuse(&self, why: String) {
        self.0.send_message(Message::User(Intent::Import(Err(Origin::new("<yarn-playground>").problem(why)))));
    }

    fn ask(&self, done: Function, change: impl FnOnce(&mut Page) + 'static) {
        self.0.send_message(Message::Host(Box::new(change), done));
    }

    /// From now on the host is told of every line.
    pub fn listen(&self) {
        self.0.send_message(Message::Listen);
    }

    /// Its size has changed, or it has come into or gone out of view.
    pub fn moved(&self, is_visible: bool) {
        self.0.send_message(Message::Moved(is_visible));
    }

    /// Not after a trap or an exception, such as for lack of memory: it leaves the page borrowed for ever.
    #[wasm_bindgen(js_name = isSound)]
    pub fn is_sound(&self) -> bool {
        self.0.get_component().is_some()
    }

    /// As JSON.
    pub fn state(&self) -> Option<String> {
        let playground = self.0.get_component()?;
        let playback = &playground.page.playback;
        let summary = playback.world.summary(Stop::Time);
        let state = json!({
            "time_ms": summary.time_ms,
            "moment": playback.position.to_string(),
            "playing": playback.is_playing,
            "ended": playback.world.has_ended(),
            "containers": summary.containers,
            "apps": summary.apps,
            "refusals": summary.refusals,
            "event": playback.current.as_ref().map(|logged| event(logged, Words::new(&playback.world))),
        });
        Some(state.to_string())
    }
}

pub fn event((moment, line): &Logged, words: Words) -> Value {
    json!({
        "time_ms": line.time,
        "moment": moment.to_string(),
        "name": line.label,
        "text": line.text,
        "routine": line.weight == Weight::Routine,
        "app": line.app.map(|app| words.app(app)),
        "node": line.node.map(|node| words.place(node)),
    })
}
