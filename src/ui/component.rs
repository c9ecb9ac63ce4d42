//! The one component: it owns the page, its timer, and the events that concern the whole of it.

use std::sync::Arc;

use gloo_timers::callback::Timeout;
use web_sys::{Element, HtmlDialogElement};
use yew::prelude::*;

use super::views::{self, View};
use super::{Intent, Page, browser, inspector};
use crate::playback::Stride;
use crate::scenario::Plan;

/// The engine works for this long at a time, in milliseconds, and then rests for that long.
const SLICE: f64 = 12.0;
const REST: u32 = 24;
/// A tab that was in the background does not try to catch up.
const LONGEST_GAP: f64 = 250.0;

const STYLES: &str = concat!(
    include_str!("../../www/styles/base.css"),
    include_str!("../../www/styles/layout.css"),
    include_str!("../../www/styles/flow.css"),
    include_str!("../../www/styles/cluster.css"),
    include_str!("../../www/styles/panels.css"),
    include_str!("../../www/styles/dialog.css"),
);

#[derive(Properties, PartialEq)]
pub struct Props {
    pub on_scenario: Callback<String>,
}

pub struct Playground {
    page: Page,
    timer: Option<Timeout>,
    last_slice: f64,
    /// The plan whose scenario the host last heard of.
    reported: Option<Arc<Plan>>,
    dialog: NodeRef,
    inspector: NodeRef,
    /// Whether something was selected since the last render.
    has_new_selection: bool,
}

pub enum Message {
    User(Intent),
    Tick,
}

impl Playground {
    fn work(&mut self, context: &Context<Self>) {
        let began = browser::now();
        let elapsed = if self.timer.is_some() { (began - self.last_slice).clamp(0.0, LONGEST_GAP) } else { 0.0 };
        self.last_slice = began;
        self.page.playback.work(elapsed, || browser::now() - began < SLICE);
        let link = context.link().clone();
        self.timer = self.page.playback.is_busy().then(|| Timeout::new(REST, move || link.send_message(Message::Tick)));
    }

    fn report_scenario(&mut self, context: &Context<Self>) {
        let plan = &self.page.world().plan;
        if !self.reported.as_ref().is_some_and(|reported| Arc::ptr_eq(reported, plan)) {
            context.props().on_scenario.emit(plan.scenario.to_toml());
            self.reported = Some(plan.clone());
        }
    }
}

impl Component for Playground {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let (dialog, inspector) = Default::default();
        let mut playground = Self {
            page: Page::new(),
            timer: None,
            last_slice: 0.0,
            reported: None,
            dialog,
            inspector,
            has_new_selection: false,
        };
        playground.work(context);
        playground
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let progress = |page: &Page| {
            (page.playback.log.back().map(|(number, _)| *number), page.world().now, page.playback.is_busy())
        };
        let before = matches!(message, Message::Tick).then(|| progress(&self.page));
        if let Message::User(intent) = message {
            self.has_new_selection |= matches!(intent, Intent::Select(Some(_)));
            self.page.handle(intent);
            self.report_scenario(context);
        }
        self.work(context);
        before != Some(progress(&self.page))
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let view = View { page: &self.page, send: &context.link().callback(Message::User) };
        let carries_files =
            |event: &DragEvent| event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0));
        let ondragover = view.maybe(move |event: DragEvent| {
            carries_files(&event).then(|| event.prevent_default()).map(|()| Intent::FileOverhead(true))
        });
        let ondrop = {
            let import = view.importer();
            move |event: DragEvent| {
                if carries_files(&event) {
                    event.prevent_default();
                    import.emit(browser::files_of(event.data_transfer().and_then(|data| data.files())));
                }
            }
        };
        let theme = self.page.is_dark.map(|is_dark| if is_dark { "dark" } else { "light" });
        html! {
            <div class="frame" data-theme={theme} tabindex="-1" {ondragover} {ondrop} onkeydown={view.maybe(shortcut)} onpaste={view.maybe(pasted)}>
                <style>{ STYLES }</style>
                <div class="page">
                    { views::header(view) }
                    <div class="side">{ views::apps(view) }{ views::queues(view) }</div>
                    <div class="main">{ views::stage(view) }{ views::nodes(view) }</div>
                    <aside class="inspector" aria-label="Inspector" ref={&self.inspector}>{ inspector::inspector(view) }</aside>
                    { views::transport(view) }
                    { views::log(view) }
                </div>
                { views::notice(view) }
                { views::dialog(view, &self.dialog) }
                if self.page.is_file_overhead {
                    <div class="drop-zone" ondragleave={view.on(Intent::FileOverhead(false))}>
                        <p>{ "Drop configuration files or a scenario. They never leave this tab." }</p>
                    </div>
                }
            </div>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        // Opened and closed by script, so that the browser traps the focus and afterwards gives it back.
        match self.dialog.cast::<HtmlDialogElement>() {
            Some(dialog) if self.page.dialog.is_some() && !dialog.open() => _ = dialog.show_modal(),
            Some(dialog) if self.page.dialog.is_none() => dialog.close(),
            _ => {}
        }
        // In a single column the inspector may be far from what was tapped.
        if let Some(inspector) =
            self.inspector.cast::<Element>().filter(|_| std::mem::take(&mut self.has_new_selection))
        {
            let options = web_sys::ScrollIntoViewOptions::new();
            options.set_block(web_sys::ScrollLogicalPosition::Nearest);
            inspector.scroll_into_view_with_scroll_into_view_options(&options);
        }
    }
}

fn is_typing(event: &Event) -> bool {
    event
        .target_dyn_into::<Element>()
        .is_some_and(|target| matches!(target.closest("input, select, textarea, dialog"), Ok(Some(_))))
}

fn shortcut(event: KeyboardEvent) -> Option<Intent> {
    if event.ctrl_key() || event.meta_key() || event.alt_key() || is_typing(&event) {
        return None;
    }
    let intent = match event.key().as_str() {
        "p" => Intent::TogglePlaying,
        "e" | "ArrowRight" => Intent::Stride(Stride::Event),
        "h" => Intent::Stride(Stride::Heartbeat),
        "a" => Intent::Stride(Stride::Allocate),
        "s" => Intent::Stride(Stride::Second),
        "Escape" => Intent::Select(None),
        _ => return None,
    };
    event.prevent_default();
    event.stop_propagation();
    Some(intent)
}

fn pasted(event: Event) -> Option<Intent> {
    let clipboard = wasm_bindgen::JsCast::dyn_ref::<web_sys::ClipboardEvent>(&event)?.clipboard_data()?;
    let text = clipboard.get_data("text/plain").ok().filter(|text| !text.trim().is_empty() && !is_typing(&event))?;
    Some(Intent::Import(Ok(vec![(super::forms::PASTED.into(), text)])))
}
