//! The page. One component holds a [`Page`]; views are functions of it, and report what the user does as an
//! [`Intent`].

mod browser;
mod component;
mod examples;
mod forms;
mod inspector;
mod page;
mod views;

use wasm_bindgen::prelude::*;
use yew::{AppHandle, Callback, Renderer};

use component::{Playground, Props};
use page::{Intent, LogFilter, Page, Selection};

/// A running playground.
#[wasm_bindgen]
pub struct Mounted(AppHandle<Playground>);

#[wasm_bindgen]
impl Mounted {
    /// Removes it from the page and stops its timers.
    pub fn unmount(self) {
        self.0.destroy();
    }
}

/// Shows a playground inside `root`. The callbacks get its scenario after each change, and the message of a panic.
#[wasm_bindgen]
pub fn mount(root: web_sys::Element, on_scenario: js_sys::Function, on_failure: js_sys::Function) -> Mounted {
    thread_local!(static ON_FAILURE: std::cell::OnceCell<js_sys::Function> = const { std::cell::OnceCell::new() });
    ON_FAILURE.with(|cell| _ = cell.set(on_failure));
    yew::set_custom_panic_hook(Box::new(|panic| {
        ON_FAILURE.with(|cell| _ = cell.get().map(|report| report.call1(&JsValue::NULL, &panic.to_string().into())));
    }));
    let on_scenario = Callback::from(move |toml: String| _ = on_scenario.call1(&JsValue::NULL, &toml.into()));
    Mounted(Renderer::<Playground>::with_root_and_props(root, Props { on_scenario }).render())
}
