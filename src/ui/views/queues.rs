//! The queue tree: each queue's use against its guarantee and its maximum.

use yew::prelude::*;

use super::View;
use super::widgets::{badge, heading, legend, memory_of, more, rough_memory, search, share};
use crate::config::SchedulerSettings;
use crate::model::{Label, QueueState};
use crate::scenario::ActionKind;
use crate::scheduler::{QueueDetail, QueueView};
use crate::ui::forms::QueueForm;
use crate::ui::{Intent, Selection};

const MAX_QUEUES: usize = 80;

/// With their figures on the partition that the user has chosen.
pub fn shown_queues(view: View) -> Vec<QueueView> {
    let scheduler = &view.world().rm.scheduler;
    match view.page.partition {
        Label::NONE => view.world().queues(),
        label => scheduler.policy().queues_in(&scheduler.cluster, label),
    }
}

pub fn queues(view: View) -> Html {
    let scheduler = &view.world().plan.settings.scheduler;
    let add = (!matches!(scheduler, SchedulerSettings::Fifo))
        .then(|| ("Add queue", view.open(QueueForm::AddUnder("root".into()))));
    let (mut queues, wanted) = (shown_queues(view), &view.page.searches[1]);
    let is_long = queues.len() > MAX_QUEUES;
    queues.retain(|queue| !is_long || queue.path.contains(wanted.trim()));
    let guarantee = if matches!(scheduler, SchedulerSettings::Fair(_)) { "fair share" } else { "guarantee" };
    html! {
        <div class="queues" role="group" aria-label="Queues">
            { heading("Queues", scheduler.name().into(), add) }
            { partitions(view) }
            if is_long { { search(view, 1, "Find a queue") } }
            <ul>{ for queues.iter().take(MAX_QUEUES).map(|queue| row(view, queue)) }</ul>
            { more(queues.len(), MAX_QUEUES, "queue") }
            { legend(&[("used", "used"), ("wanted", "wanted"), ("guarantee", guarantee), ("beyond", "over max")]) }
        </div>
    }
}

fn partitions(view: View) -> Html {
    let rm = &view.world().rm;
    let labels: Vec<_> = rm.scheduler.cluster.labels.iter().map(|(label, _)| label).collect();
    if labels.len() < 2 || !rm.scheduler.policy().supports_node_labels() {
        return Html::default();
    }
    html! {
        <div class="segments" role="group" aria-label="Partition">
            for label in labels {
                <button type="button" aria-pressed={(label == view.page.partition).to_string()} onclick={view.on(Intent::ShowPartition(label))}>
                    { if label == Label::NONE { "No label" } else { rm.kernel.names.label(label) } }
                </button>
            }
        </div>
    }
}

fn row(view: View, queue: &QueueView) -> Html {
    let scheduler = &view.world().rm.scheduler;
    let cluster = if scheduler.policy().supports_node_labels() {
        scheduler.cluster.labels[view.page.partition].size
    } else {
        scheduler.cluster.size()
    }
    .memory();
    let ideal = scheduler
        .policy()
        .ideal_shares()
        .iter()
        .find(|share| share.queue == queue.path && share.partition == view.page.partition);
    let ideal = ideal
        .filter(|share| share.to_take.memory() > 0)
        .map(|share| format!(" · ideally {}", rough_memory(share.ideal.memory())));
    let guarantee = match queue.detail {
        // An idle queue has no share just now, and shows the one that it would have.
        QueueDetail::Fair { fair_share, .. } if fair_share.memory() > 0 => fair_share.memory(),
        _ => queue.guaranteed.memory(),
    };
    let (used, wanted, max) = (queue.used.memory(), queue.pending.memory(), queue.max.memory().min(cluster));
    let figures = match (ideal, wanted) {
        (Some(ideal), _) => format!("{}{ideal}", rough_memory(used)),
        (_, ..=0) => memory_of(used, guarantee),
        _ => format!("{} · wants {}", memory_of(used, guarantee), rough_memory(wanted)),
    };
    let selection = Selection::Queue(queue.path.clone());
    let dragged = view.page.dragged_app.clone().filter(|_| queue.is_leaf);
    let class =
        classes!("row", view.page.is_selected(&selection).then_some("selected"), dragged.is_some().then_some("target"));
    let ondragover = dragged.is_some().then(|| Callback::from(|event: DragEvent| event.prevent_default()));
    let ondrop = dragged.map(|app| {
        let kind = ActionKind::Move {
            app: app.to_string(),
            queue: queue.path.to_string(),
            user: None,
            fault: false,
            hadoop_2_6: false,
        };
        view.maybe(move |event: DragEvent| {
            event.prevent_default();
            Some(Intent::Act(kind.clone()))
        })
    });
    html! {
        <li key={&*queue.path} data-queue={queue.path.to_string()} {ondragover} {ondrop}>
            <button type="button" {class} title={queue.path.to_string()} onclick={view.select(selection)}>
                <span class="line" style={format!("padding-left: {}px", 12 * queue.path.matches('.').count().min(8))}>
                    <strong>{ queue.path.rsplit('.').next().unwrap_or_default() }</strong>
                    if queue.state != QueueState::Running { { badge(queue.state.into()) } }
                    <span class="muted end">{ figures }</span>
                </span>
                <span class="gauge" aria-hidden="true">
                    <i class="beyond" style={format!("left: {}", share(max, cluster))} />
                    <i class="wanted" style={format!("width: {}", share(used.saturating_add(wanted), cluster))} />
                    <i class="used" style={format!("width: {}", share(used, cluster))} />
                    <i class="guarantee" style={format!("left: {}", share(guarantee, cluster))} />
                </span>
            </button>
        </li>
    }
}
