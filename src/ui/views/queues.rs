//! The queue tree.

use std::rc::Rc;

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::widgets::{Search, badge, heading, legend, note, percent};
use crate::controller::forms::{FormKind, QueueForm};
use crate::controller::views::{GuaranteeHandle, QueueRow, QueuesView};
use crate::controller::{Command, Selection};
use crate::ui::Sender;

const MAX_INDENTS: usize = 8;

#[derive(Properties, PartialEq)]
pub struct QueuesProps {
    pub view: Rc<QueuesView>,
    pub send: Sender,
    pub dragged_app: Option<AttrValue>,
    /// The move of a guarantee that the controller has yet to carry out.
    pub drag: Option<Command>,
}

#[component]
pub fn Queues(props: &QueuesProps) -> Html {
    let QueuesProps { view, send, .. } = props;
    let add = view.can_add.then(|| ("Add queue", send.open(FormKind::Queue(QueueForm::AddUnder("root".into())))));
    let mut entries = vec![("used", "used"), ("wanted", "wanted"), ("guarantee", &view.guarantee_name)];
    entries.extend(view.rows.iter().any(|row| row.maximum < 1.0).then_some(("beyond", "over max")));
    entries.extend(view.rows.iter().any(|row| row.ghost.is_some()).then_some(("ghost", "before")));
    html! {
        <div class="queues" role="group" aria-label="Queues" part="queues">
            { heading("Queues", &view.scheduler, add) }
            if !view.partitions.is_empty() {
                <div class="segments" role="group" aria-label="Partition">
                    for (label, is_chosen) in &view.partitions {
                        <button type="button" aria-pressed={is_chosen.to_string()} onclick={send.on(Command::ShowPartition(label.to_string()))}>
                            { if label.is_empty() { "No label" } else { label } }
                        </button>
                    }
                </div>
            }
            if let Some(initial) = view.search.clone() {
                <Search label="Find a queue" {initial} onchange={send.maybe(|text| Some(Command::SearchQueues(text)))} />
            }
            <ul>{ for view.rows.iter().map(|queue| row(props, queue)) }</ul>
            { note(&view.left_out) }
            { legend(&entries) }
        </div>
    }
}

fn row(QueuesProps { send, dragged_app, drag, .. }: &QueuesProps, queue: &QueueRow) -> Html {
    let dragged = dragged_app.as_ref().filter(|_| queue.is_leaf);
    let class = classes!("row", queue.is_selected.then_some("selected"), dragged.is_some().then_some("target"));
    let ondragover = dragged.is_some().then(|| Callback::from(|event: DragEvent| event.prevent_default()));
    let ondrop = dragged.map(|app| {
        let command = Command::move_app(app, &queue.path);
        send.maybe(move |event: DragEvent| {
            event.prevent_default();
            Some(command.clone())
        })
    });
    html! {
        <li key={&*queue.path} data-queue={queue.path.to_string()} {ondragover} {ondrop}>
            <button type="button" {class} title={queue.path.to_string()} onclick={send.select(Selection::Queue(queue.path.clone()))}>
                <span class="line" style={format!("padding-left: {}px", 12 * queue.depth.min(MAX_INDENTS))}>
                    <strong>{ &queue.name }</strong>{ for queue.state.iter().map(badge) }<span class="muted end">{ &queue.figures }</span>
                </span>
                <span class="gauge" aria-hidden="true">
                    <i class="beyond" style={format!("left: {}", percent(queue.maximum))} />
                    <i class="wanted" style={format!("width: {}", percent(queue.wanted))} />
                    <i class="used" style={format!("width: {}", percent(queue.used))} />
                    if let Some((used, guarantee)) = queue.ghost {
                        <i class="ghost" style={format!("width: {}", percent(used))} />
                        <i class="guarantee earlier" style={format!("left: {}", percent(guarantee))} />
                    }
                    <i class="guarantee" style={format!("left: {}", percent(queue.guarantee))} />
                </span>
            </button>
            if let Some(shown) = queue.handle { { handle(send, queue, shown, drag.as_ref()) } }
        </li>
    }
}

/// A slider that lies over the bar, with nothing to see or to press but its thumb.
fn handle(
    send: &Sender,
    row: &QueueRow,
    GuaranteeHandle { percent: present, span }: GuaranteeHandle,
    drag: Option<&Command>,
) -> Html {
    let value = match drag {
        Some(Command::DragGuarantee { queue, percent }) if **queue == *row.path => *percent,
        _ => present,
    };
    let queue = row.path.to_string();
    let oninput = send.maybe(move |event: InputEvent| {
        Some(Command::DragGuarantee {
            queue: queue.clone(),
            percent: event.target_dyn_into::<HtmlInputElement>()?.value().parse().ok()?,
        })
    });
    html! {
        <input type="range" class="handle" style={format!("--span: {span}")} min="0" max="100" value={value.to_string()} {oninput}
            aria-label={format!("Guarantee of {}", row.path)} aria-valuetext={format!("{value}%")} title="Drag to change the guarantee" />
    }
}
