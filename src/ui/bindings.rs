//! What the scripts in `www/` call. One module has all three roles: the page's views, a controller, and a job of the
//! pool. `www/yarn-playground-page.d.ts` declares these.

use std::cell::OnceCell;

use js_sys::Function;
use serde::Serialize;
use serde_wasm_bindgen::{Error, Serializer, from_value};
use wasm_bindgen::prelude::*;
use yew::{AppHandle, Callback, Renderer};

use super::browser;
use super::playground::{Message, Playground, Props};
use crate::controller::{self, Request};

fn to_value(value: &impl Serialize) -> Result<JsValue, Error> {
    value.serialize(&Serializer::new().serialize_missing_as_null(true))
}

/// Has `tell` called with the message of a panic, just before the trap that follows it.
#[wasm_bindgen(js_name = onPanic)]
pub fn on_panic(tell: Function) {
    // A hook must be `Send`, which a JavaScript function is not.
    thread_local!(static TELL: OnceCell<Function> = const { OnceCell::new() });
    _ = TELL.with(|cell| cell.set(tell));
    yew::set_custom_panic_hook(Box::new(|panic| {
        TELL.with(|cell| _ = cell.get().map(|tell| tell.call1(&JsValue::NULL, &panic.to_string().into())));
    }));
}

/// The files that a scenario names beside itself.
#[wasm_bindgen(js_name = filesNamedBy)]
pub fn files_named_by(text: &str) -> Vec<String> {
    controller::files_named_by(text)
}

/// A playground's views.
#[wasm_bindgen]
pub struct Views(AppHandle<Playground>);

#[wasm_bindgen]
impl Views {
    /// Draws inside `root`. `post` takes each request for the controller.
    #[wasm_bindgen(constructor)]
    pub fn new(root: web_sys::Element, post: Function) -> Self {
        let post = Callback::from(move |request: Request| {
            _ = post.call1(&JsValue::NULL, &to_value(&request).expect("a request is plain data"));
        });
        Self(Renderer::<Playground>::with_root_and_props(root, Props { post }).render())
    }

    pub fn unmount(self) {
        self.0.destroy();
    }

    /// `drawn` is called once the update is in the document.
    pub fn show(&self, update: JsValue, drawn: Function) -> Result<(), Error> {
        let drawn = Callback::from(move |()| _ = drawn.call0(&JsValue::NULL));
        self.0.send_message(Message::Update(from_value(update)?, drawn));
        Ok(())
    }

    /// Passes a script's call on to the controller.
    pub fn call(&self, id: u32, call: JsValue) -> Result<(), Error> {
        self.0.send_message(Message::Script(id, from_value(call)?));
        Ok(())
    }

    /// The same for a call that opens what the tab's address leads to, or else the user's last scenario.
    pub fn resume(&self, id: u32, is_first: bool) {
        self.0.send_message(Message::Resume { id, is_first });
    }

    pub fn measure(&self) {
        self.0.send_message(Message::Resized);
    }

    /// Has `answer` called soon. After a trap or an exception, such as for lack of memory, Yew takes no more messages.
    pub fn ping(&self, answer: Function) {
        self.0.send_message(Message::Ping(Callback::from(move |()| _ = answer.call0(&JsValue::NULL))));
    }
}

#[wasm_bindgen]
pub struct Controller(controller::Controller);

#[wasm_bindgen]
impl Controller {
    #[wasm_bindgen(constructor)]
    pub fn new(setup: JsValue) -> Result<Self, Error> {
        Ok(Self(controller::Controller::new(from_value(setup)?)))
    }

    pub fn handle(&mut self, request: JsValue) -> Result<bool, Error> {
        Ok(self.0.handle(from_value(request)?))
    }

    pub fn work(&mut self) -> Result<JsValue, Error> {
        to_value(&self.0.work(&browser::now))
    }
}

#[wasm_bindgen]
pub struct Job(controller::Job);

#[wasm_bindgen]
impl Job {
    #[wasm_bindgen(constructor)]
    pub fn new(task: JsValue) -> Result<Self, Error> {
        Ok(Self(controller::Job::new(from_value(task)?)))
    }

    pub fn work(&mut self) -> Result<JsValue, Error> {
        to_value(&self.0.work(&browser::now))
    }
}
