//! The whole page: which regions there are, and the events that concern all of them.

use yew::prelude::*;

use super::apps::Apps;
use super::figure::figure;
use super::form::Form;
use super::header::{FigureHeader, Header};
use super::inspector::Inspector;
use super::knobs::Knobs;
use super::lesson::{Intro, Lesson};
use super::log::Log;
use super::nodes::Nodes;
use super::notice::Notice;
use super::queues::Queues;
use super::scenarios::Scenarios;
use super::stage::{Caption, Stage};
use super::terms::definition;
use super::transport::Transport;
use super::widgets::{colour_style, weight_class};
use crate::controller::Command;
use crate::controller::views::FrameView;
use crate::ui::diagrams::NARROW;
use crate::ui::library::ListIntent;
use crate::ui::playground::Playground;
use crate::ui::{Intent, Menu, Sender, browser, keys};

const STYLES: &str = concat!(
    include_str!("../../../www/styles/base.css"),
    include_str!("../../../www/styles/layout.css"),
    include_str!("../../../www/styles/flow.css"),
    include_str!("../../../www/styles/diagrams.css"),
    include_str!("../../../www/styles/cluster.css"),
    include_str!("../../../www/styles/panels.css"),
    include_str!("../../../www/styles/cluster-picture.css"),
    include_str!("../../../www/styles/decision.css"),
    include_str!("../../../www/styles/lesson.css"),
    include_str!("../../../www/styles/dialog.css"),
    include_str!("../../../www/styles/what-if.css"),
    include_str!("../../../www/styles/operate.css"),
    include_str!("../../../www/styles/figure.css"),
);

/// The least room for three columns with everything in view at once.
const DESK: (f32, f32) = (1100.0, 600.0);
/// In a lower window the log lies below the fold.
const LOG_FROM: f32 = 760.0;

pub fn frame(page: &Playground) -> Html {
    let (screen, send) = (&page.screen, &page.send);
    let Some(frame) = &screen.frame else { return html!(<p class="loading">{ "Loading YARN Playground…" }</p>) };
    let has_keys = frame.controls.as_ref().is_none_or(|controls| controls.iter().any(|control| control.tells()));
    let (meanings, is_covered) =
        (keys::Keys::of(screen).filter(|_| has_keys), page.menu.is_some() || page.open_term.is_some());
    let onkeydown = send.maybe(move |event| keys::shortcut(&event, meanings.as_ref()?, is_covered));
    let (ondragover, ondrop) = frame.can_edit.then(|| file_handlers(send)).unzip();
    let onpaste = frame.can_edit.then(|| send.maybe(keys::pasted));
    let layout = match page.room.frame {
        _ if frame.controls.is_some() || frame.is_blank => "bare",
        _ if frame.is_embedded => "embedded",
        (width, height) if width < DESK.0 || height < DESK.1 => "stacked",
        _ => "desk",
    };
    let class = classes!(
        "frame",
        layout,
        (layout == "desk" && page.room.frame.1 < LOG_FROM).then_some("short"),
        (layout == "desk" && page.is_maximized).then_some("maximized"),
        frame.is_expanded.then_some("expanded"),
        frame.is_teaching.then_some("teaching"),
        (!frame.can_edit).then_some("readonly")
    );
    let theme = frame.is_dark.map(|is_dark| if is_dark { "dark" } else { "light" });
    let content = match &frame.controls {
        _ if frame.is_blank => Html::default(),
        Some(controls) => figure(page, frame, controls),
        None => {
            html!(<div class="page">{ header(page) }{ side(page) }{ middle(page, frame, layout == "desk") }{ aside(page, frame) }{ bottom(page) }</div>)
        }
    };
    html! {
        <div {class} ref={&page.refs.frame} part="frame" data-theme={theme} tabindex="-1" role={frame.is_full.then_some("main")}
            {ondragover} {ondrop} {onkeydown} {onpaste}>
            <style>{ STYLES }</style>
            { content }
            { definition(send, page.open_term.as_ref()) }
            if layout != "desk" { { notice(page) } }
            { dialog(page, frame) }
            if page.is_file_overhead {
                <div class="drop-zone" ondragleave={send.on(Intent::FileOverhead(false))}>
                    <p>{ "Drop configuration files, a trace, a scenario or a lesson. They never leave this tab." }</p>
                </div>
            }
        </div>
    }
}

fn header(page: &Playground) -> Html {
    let (Some(view), Some(frame), send) = (&page.screen.header, &page.screen.frame, page.send.clone()) else {
        return Html::default();
    };
    if frame.is_embedded {
        return html!(<FigureHeader {view} {send} />);
    }
    html!(<Header {view} {frame} {send} menu={page.menu} is_unsaved={page.library.is_unsaved} />)
}

fn side(page: &Playground) -> Html {
    let (screen, send) = (&page.screen, &page.send);
    html! {
        if screen.knobs.is_some() || screen.apps.is_some() || screen.queues.is_some() {
            <div class="side">
                { knobs(page) }
                if let Some(view) = &screen.apps { <Apps {view} send={send.clone()} /> }
                { queues(page) }
            </div>
        }
    }
}

fn drag(page: &Playground) -> Option<Command> {
    page.pending.as_ref()?.drag.clone()
}

pub fn knobs(page: &Playground) -> Html {
    html!(if let Some(view) = &page.screen.knobs { <Knobs {view} send={page.send.clone()} drag={drag(page)} /> })
}

pub fn queues(page: &Playground) -> Html {
    html! {
        if let Some(view) = &page.screen.queues {
            <Queues {view} send={page.send.clone()} dragged_app={page.dragged_app.clone()} drag={drag(page)} />
        }
    }
}

pub fn inspector(page: &Playground) -> Html {
    html! {
        if let Some(view) = &page.screen.inspector {
            <div class="inspector" role="group" aria-label="Inspector" tabindex="0" part="inspector" ref={&page.refs.inspector}>
                <Inspector {view} send={page.send.clone()} />
            </div>
        }
    }
}

fn notice(page: &Playground) -> Html {
    html!(if let Some(view) = &page.screen.notice { <Notice {view} send={page.send.clone()} /> })
}

/// On a desk a notice takes its room from the picture, so that it covers nothing and the transport stays where it is.
fn middle(page: &Playground, frame: &FrameView, is_desk: bool) -> Html {
    let (screen, send, size) = (&page.screen, &page.send, page.room.picture);
    let (Some(caption), Some(transport)) = (&screen.caption, &screen.transport) else { return Html::default() };
    html! {
        <div class="main">
            <div class={classes!("stage", caption.weight.map(weight_class))} style={caption.colour.map(colour_style)}>
                if let Some(view) = &screen.picture {
                    <Stage {view} send={send.clone()} tabs={frame.tabs.clone()} {size} now={transport.now} picture_ref={page.refs.picture.clone()}
                        title={screen.header.as_ref().and_then(|header| header.title.clone())} is_maximized={is_desk.then_some(page.is_maximized)} is_bare=false />
                }
                <Caption view={caption} send={send.clone()} />
            </div>
            if let Some(view) = &screen.nodes { <Nodes {view} send={send.clone()} is_narrow={size.0 < NARROW} /> }
            if is_desk { { notice(page) } }
        </div>
    }
}

fn aside(page: &Playground, frame: &FrameView) -> Html {
    let (screen, send) = (&page.screen, &page.send);
    html! {
        <div class="aside">
            if let Some(view) = &screen.intro { <Intro {view} send={send.clone()} /> }
            if let Some(view) = &screen.lesson { <Lesson {view} send={send.clone()} takes_focus={!frame.is_embedded} /> }
            { inspector(page) }
        </div>
    }
}

fn bottom(page: &Playground) -> Html {
    let (screen, send) = (&page.screen, &page.send);
    let sought_time = page.pending.as_ref().and_then(|pending| pending.sought_time);
    html! {
        <>
            if let Some(view) = &screen.transport {
                <Transport {view} send={send.clone()} {sought_time} is_menu_open={page.menu == Some(Menu::Until)} />
            }
            if let Some(view) = &screen.log { <Log {view} send={send.clone()} /> }
        </>
    }
}

fn dialog(page: &Playground, frame: &FrameView) -> Html {
    let (library, send) = (&page.library, &page.send);
    let oncancel = if library.list.is_some() { send.on(ListIntent::Close) } else { send.on(Command::CloseForm) };
    let on_screen = library.keeper.id_of(frame.document).map(str::to_owned);
    html! {
        <dialog ref={&page.refs.dialog} aria-labelledby="dialog-title" {oncancel}>
            if let Some(view) = page.screen.form.as_ref().filter(|_| page.shows_form()) { <Form {view} send={send.clone()} /> }
            if let Some(list) = library.list.clone() {
                <Scenarios {list} send={send.clone()} {on_screen} is_unsaved={library.is_unsaved} question_ref={page.refs.question.clone()} />
            }
        </dialog>
    }
}

fn file_handlers(send: &Sender) -> (Callback<DragEvent>, Callback<DragEvent>) {
    let takes = |event: &DragEvent| {
        let carries_files = event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0));
        carries_files.then(|| event.prevent_default())
    };
    let importer = send.clone();
    let ondrop = send.maybe(move |event: DragEvent| {
        takes(&event)?;
        importer.import(browser::files_of(event.data_transfer().and_then(|data| data.files())));
        Some(Intent::FileOverhead(false))
    });
    (send.maybe(move |event| takes(&event).map(|()| Intent::FileOverhead(true))), ondrop)
}
