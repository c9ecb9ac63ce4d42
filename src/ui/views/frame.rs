//! The whole page: which regions there are, and the events that concern all of them.

use yew::prelude::*;

use super::{View, apps, dialog, header, lesson, log, nodes, notice, queues, stage, transport};
use crate::playback::Pane;
use crate::ui::{Intent, browser, inspector, keys};

const STYLES: &str = concat!(
    include_str!("../../../www/styles/base.css"),
    include_str!("../../../www/styles/layout.css"),
    include_str!("../../../www/styles/flow.css"),
    include_str!("../../../www/styles/diagrams.css"),
    include_str!("../../../www/styles/cluster.css"),
    include_str!("../../../www/styles/panels.css"),
    include_str!("../../../www/styles/dialog.css"),
);

/// The least room for three columns with everything in view at once.
const DESK: (f32, f32) = (1100.0, 640.0);

pub fn frame(view: View) -> Html {
    let (page, mode) = (view.page, &view.page.mode);
    let (is_playing, is_menu_open) = (page.playback.is_playing, page.menu.is_some());
    let onkeydown = view.maybe(move |event| keys::shortcut(&event, is_playing, is_menu_open));
    let (ondragover, ondrop) = mode.can_edit().then(|| file_handlers(view)).unzip();
    let onpaste = mode.can_edit().then(|| view.maybe(keys::pasted));
    let layout = match view.room.frame {
        _ if mode.is_embedded() => "embedded",
        (width, height) if width < DESK.0 || height < DESK.1 => "stacked",
        _ => "desk",
    };
    let class = classes!(
        "frame",
        layout,
        mode.is_expanded.then_some("expanded"),
        page.study.is_some().then_some("teaching"),
        (!mode.can_edit()).then_some("readonly")
    );
    let theme = page.is_dark.map(|is_dark| if is_dark { "dark" } else { "light" });
    html! {
        <div {class} ref={&view.refs.frame} data-theme={theme} tabindex="-1" role={(mode.views.is_none()).then_some("main")} {ondragover} {ondrop} {onkeydown} {onpaste}>
            <style>{ STYLES }</style>
            <div class="page">
                { header::header(view) }
                if mode.shows(Pane::Apps) || mode.shows(Pane::Queues) {
                    <div class="side">
                        if mode.shows(Pane::Apps) { { apps::apps(view) } }
                        if mode.shows(Pane::Queues) { { queues::queues(view) } }
                    </div>
                }
                <div class="main">{ stage::stage(view) } if mode.shows(Pane::Nodes) && page.tab != Pane::Compare { { nodes::nodes(view) } }</div>
                <div class="aside">
                    { lesson::lesson(view) }
                    if mode.shows(Pane::Inspector) || page.selection.is_some() {
                        <div class="inspector" role="group" aria-label="Inspector" tabindex="0" ref={&view.refs.inspector}>{ inspector::inspector(view) }</div>
                    }
                </div>
                { transport::transport(view) }
                if mode.shows(Pane::Log) { { log::log(view) } }
            </div>
            { notice::notice(view) }
            { dialog::dialog(view) }
            if page.is_file_overhead {
                <div class="drop-zone" ondragleave={view.on(Intent::FileOverhead(false))}>
                    <p>{ "Drop configuration files, a trace, a scenario or a lesson. They never leave this tab." }</p>
                </div>
            }
        </div>
    }
}

fn file_handlers(view: View) -> (Callback<DragEvent>, Callback<DragEvent>) {
    let takes = |event: &DragEvent| {
        let carries_files = event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0));
        carries_files.then(|| event.prevent_default())
    };
    let import = view.importer();
    let ondrop = Callback::from(move |event: DragEvent| {
        if takes(&event).is_some() {
            import.emit(browser::files_of(event.data_transfer().and_then(|data| data.files())));
        }
    });
    (view.maybe(move |event| takes(&event).map(|()| Intent::FileOverhead(true))), ondrop)
}
