//! Wakes the page for its next slice of work.

use std::cell::Cell;
use std::rc::Rc;

use gloo_timers::callback::Timeout;
use wasm_bindgen::prelude::*;
use web_sys::MessageChannel;
use yew::Callback;

pub struct Alarm {
    wake: Callback<()>,
    timer: Option<Timeout>,
    /// Browsers stretch a timer of no length to 4 ms, which would be a third of a slice. A message is not held up.
    channel: MessageChannel,
    is_posted: Rc<Cell<bool>>,
    _listener: Closure<dyn Fn()>,
}

impl Alarm {
    pub fn new(wake: Callback<()>) -> Self {
        let (channel, is_posted) = (MessageChannel::new().unwrap_throw(), Rc::new(Cell::new(false)));
        let (on_message, was_posted) = (wake.clone(), is_posted.clone());
        let listener = Closure::<dyn Fn()>::new(move || {
            was_posted.set(false);
            on_message.emit(());
        });
        channel.port1().set_onmessage(Some(listener.as_ref().unchecked_ref()));
        Self { wake, timer: None, channel, is_posted, _listener: listener }
    }

    /// In so many milliseconds, or never. A message that is already on its way still arrives.
    pub fn set(&mut self, rest: Option<u32>) {
        let wake = self.wake.clone();
        self.timer = rest.filter(|&rest| rest > 0).map(|rest| Timeout::new(rest, move || wake.emit(())));
        if rest == Some(0) && !self.is_posted.replace(true) {
            _ = self.channel.port2().post_message(&JsValue::NULL);
        }
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        self.channel.port1().set_onmessage(None);
        self.channel.port1().close();
    }
}
