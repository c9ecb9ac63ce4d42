//! The queue tree.

use std::rc::Rc;

use yew::prelude::*;

use super::widgets::{Search, badge, heading, legend, note, percent};
use crate::controller::forms::{FormKind, QueueForm};
use crate::controller::views::{QueueRow, QueuesView};
use crate::controller::{Command, Selection};
use crate::ui::Sender;

const MAX_INDENTS: usize = 8;

#[derive(Properties, PartialEq)]
pub struct QueuesProps {
    pub view: Rc<QueuesView>,
    pub send: Sender,
    pub dragged_app: Option<AttrValue>,
}

#[component]
pub fn Queues(props: &QueuesProps) -> Html {
    let QueuesProps { view, send, .. } = props;
    let add = view.can_add.then(|| ("Add queue", send.open(FormKind::Queue(QueueForm::AddUnder("root".into())))));
    html! {
        <div class="queues" role="group" aria-label="Queues">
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
            { legend(&[("used", "used"), ("wanted", "wanted"), ("guarantee", &view.guarantee_name), ("beyond", "over max")]) }
        </div>
    }
}

fn row(QueuesProps { send, dragged_app, .. }: &QueuesProps, queue: &QueueRow) -> Html {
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
                    <i class="guarantee" style={format!("left: {}", percent(queue.guarantee))} />
                </span>
            </button>
        </li>
    }
}
