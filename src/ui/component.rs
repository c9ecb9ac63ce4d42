//! The one component: it owns the page and its timer, and keeps the element around it informed.

use std::sync::Arc;

use js_sys::Function;
use wasm_bindgen::JsValue;
use web_sys::{Element, HtmlDialogElement, HtmlElement};
use yew::prelude::*;

use super::alarm::Alarm;
use super::host::{self, Host};
use super::page::{ListIntent, Mode};
use super::views::{self, Refs, Room, View};
use super::{Intent, Page, browser};
use crate::scenario::Plan;
use crate::text::Words;

/// The engine works for this long at a time, in milliseconds.
const SLICE: f64 = 12.0;
/// Work that nobody watches goes on at once, and is drawn this often.
const PROGRESS_INTERVAL: f64 = 400.0;
/// Playing waits this long between slices.
const REST: u32 = 20;
/// The way to a moment is not drawn unless it takes longer than this.
const PATIENCE: f64 = 100.0;
/// A tab that was in the background does not try to catch up.
const LONGEST_GAP: f64 = 250.0;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub host: Host,
    pub mode: Mode,
}

pub struct Playground {
    pub page: Page,
    alarm: Alarm,
    /// When the last slice began, if it left work for another.
    last_slice: Option<f64>,
    last_drawn: f64,
    /// When work under way is next shown.
    next_drawing: f64,
    is_visible: bool,
    /// The host's callbacks that wait for the run to get somewhere, and to be drawn there.
    waiting: Vec<Function>,
    /// The plan that the host last heard of.
    reported: Option<Arc<Plan>>,
    /// Until the user does something, there is no work to keep, and the address is left as it came.
    is_touched: bool,
    refs: Refs,
    room: Room,
    /// Whether something was selected since the last render.
    has_new_selection: bool,
    has_new_question: bool,
}

pub enum Message {
    User(Intent),
    /// What the host wants done, and its callback.
    Host(Box<dyn FnOnce(&mut Page)>, Function),
    Listen,
    Moved(bool),
    Measured(Room),
    Tick,
}

impl Playground {
    /// For the rest of a slice of some `length`.
    fn work(&mut self, began: f64, length: f64) {
        let elapsed = self.last_slice.map_or(0.0, |last| (began - last).clamp(0.0, LONGEST_GAP));
        self.page.work(elapsed, || browser::now() - began < length);
        let playback = &self.page.playback;
        let goes_on = self.page.is_busy() && (self.is_visible || self.page.is_travelling());
        let rest = if playback.is_playing && !playback.is_hurrying() { REST } else { 0 };
        self.alarm.set(goes_on.then_some(rest));
        self.last_slice = goes_on.then_some(began);
    }

    /// The moment of a run that moves by itself is kept only when it stops, or the user `is_asking` something.
    fn report(&mut self, host: &Host, is_asking: bool) {
        let is_settled = !self.page.is_travelling() && !self.page.playback.is_playing;
        let playback = &mut self.page.playback;
        if let Some(heard) = playback.heard.as_mut().filter(|heard| !heard.is_empty()) {
            let events: Vec<_> =
                heard.drain(..).map(|logged| host::event(&logged, Words::new(&playback.world))).collect();
            host.tell("events", &serde_json::Value::from(events).to_string());
        }
        let plan = &playback.world.plan;
        let is_new = !self.reported.as_ref().is_some_and(|reported| Arc::ptr_eq(reported, plan));
        if is_new {
            host.tell("scenario", &plan.scenario.to_toml());
            self.reported = Some(plan.clone());
        }
        if self.is_touched && self.page.is_full() && (is_new || is_settled || is_asking) {
            self.page.keep();
        }
    }

    fn obey(&mut self, change: impl FnOnce(&mut Page), done: Function) {
        let earlier = self.page.notice.take_if(|notice| notice.is_error);
        change(&mut self.page);
        match self.page.notice.as_ref().filter(|notice| notice.is_error) {
            Some(refusal) => _ = done.call1(&JsValue::NULL, &refusal.details.join("\n").into()),
            None => {
                self.page.notice =
                    self.page.notice.take().or(earlier.filter(|_| !self.is_touched && !self.page.mode.is_embedded()));
                self.waiting.push(done);
            }
        }
    }

    fn measure(&self) -> Room {
        let size = |element: &NodeRef| {
            // An element has no width while it is hidden, or between two layouts.
            let element = element.cast::<Element>().filter(|element| element.client_width() > 0)?;
            Some((element.client_width() as f32, element.client_height() as f32))
        };
        Room {
            frame: size(&self.refs.frame).unwrap_or(self.room.frame),
            picture: size(&self.refs.picture).unwrap_or(self.room.picture),
        }
    }
}

impl Component for Playground {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        Self {
            page: Page::new(context.props().mode.clone()),
            alarm: Alarm::new(context.link().callback(|()| Message::Tick)),
            last_slice: None,
            last_drawn: 0.0,
            next_drawing: 0.0,
            is_visible: true,
            waiting: Vec::new(),
            reported: None,
            is_touched: false,
            refs: Refs::default(),
            room: Room::default(),
            has_new_selection: false,
            has_new_question: false,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let progress =
            |page: &Page| (page.playback.position, page.playback.is_playing, page.is_travelling(), page.is_busy());
        let (began, is_tick, before) = (browser::now(), matches!(message, Message::Tick), progress(&self.page));
        let (was_travelling, is_asking) = (self.page.is_travelling(), matches!(message, Message::User(_)));
        match message {
            Message::User(intent) => {
                self.has_new_selection |= matches!(intent, Intent::Select(Some(_)));
                self.has_new_question |= matches!(intent, Intent::List(ListIntent::Ask(..)));
                self.is_touched |= !matches!(intent, Intent::Dismiss | Intent::ShowMenu(_) | Intent::ChooseDark(_));
                self.page.handle(intent);
            }
            Message::Host(change, done) => self.obey(change, done),
            Message::Listen => _ = self.page.playback.heard.get_or_insert_default(),
            Message::Moved(is_visible) => self.is_visible = is_visible,
            Message::Measured(room) => {
                self.room = room;
                return true;
            }
            Message::Tick => {}
        }
        // Drawing takes about as long as a slice does, so where it is due it takes the slice's place.
        self.work(began, if is_tick && began > self.next_drawing { 0.0 } else { SLICE });
        self.report(&context.props().host, is_asking);
        let is_travelling = self.page.is_travelling();
        if is_travelling && !is_tick {
            self.next_drawing = if was_travelling { self.next_drawing.min(began + PATIENCE) } else { began + PATIENCE };
        }
        // A slice, the drawing and the browser's layout are together too long for one stretch.
        if is_tick && was_travelling && !is_travelling && began <= self.next_drawing {
            self.next_drawing = 0.0;
            self.alarm.set(Some(0));
            return false;
        }
        let is_hurrying = self.page.playback.is_hurrying() && began - self.last_drawn < 2.0 * f64::from(REST);
        let has_news = !is_tick || (before != progress(&self.page) && !is_hurrying);
        began > self.next_drawing || (has_news && !is_travelling)
    }

    fn view(&self, context: &Context<Self>) -> Html {
        views::frame(View {
            page: &self.page,
            send: &context.link().callback(Message::User),
            refs: &self.refs,
            room: self.room,
        })
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        self.last_drawn = browser::now();
        self.next_drawing = self.last_drawn + PROGRESS_INTERVAL;
        if !self.page.is_travelling() {
            self.waiting.drain(..).for_each(|done| _ = done.call0(&JsValue::NULL));
        }
        // Opened and closed by script, so that the browser traps the focus and afterwards gives it back.
        match self.refs.dialog.cast::<HtmlDialogElement>() {
            Some(dialog) if self.page.has_dialog() && !dialog.open() => _ = dialog.show_modal(),
            Some(dialog) if !self.page.has_dialog() => dialog.close(),
            _ => {}
        }
        if std::mem::take(&mut self.has_new_question) {
            self.refs.question.cast::<HtmlElement>().iter().for_each(browser::focus_with_placeholder);
        }
        // In a single column the inspector may be far from what was tapped.
        if std::mem::take(&mut self.has_new_selection) {
            self.refs.inspector.cast::<Element>().iter().for_each(browser::reveal);
        }
        // Shortcuts need the focus, which is lost with any button that goes away.
        if !self.page.mode.is_embedded() {
            self.refs.frame.cast::<HtmlElement>().iter().for_each(browser::take_idle_focus);
        }
        let room = self.measure();
        if room != self.room {
            context.link().send_message(Message::Measured(room));
        }
    }
}
