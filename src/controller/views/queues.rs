//! The queue tree: each queue's use against its guarantee and its maximum.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Badge, fraction, left_out, memory_of, rough_memory};
use crate::config::SchedulerSettings;
use crate::controller::page::Page;
use crate::link::FigureControl;
use crate::model::{Label, QueueState, Text, queue_path};
use crate::playback::Selection;
use crate::scenario::QueueEdit;
use crate::scheduler::{QueueDetail, QueueView};

const MAX_QUEUES: usize = 80;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueuesView {
    pub scheduler: String,
    pub can_add: bool,
    /// What this scheduler calls a queue's due.
    pub guarantee_name: String,
    /// The labels to choose among, each with whether it is the chosen one. The first is empty.
    pub partitions: Vec<(Text, bool)>,
    /// What the list is narrowed by, if it is long enough for that.
    pub search: Option<String>,
    pub rows: Vec<QueueRow>,
    pub left_out: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueueRow {
    pub path: Text,
    pub name: String,
    pub depth: usize,
    pub is_leaf: bool,
    pub is_selected: bool,
    /// Unless it is running.
    pub state: Option<Badge>,
    pub figures: String,
    /// These four are fractions of the partition's memory. What is wanted includes what is used.
    pub used: f32,
    pub wanted: f32,
    pub guarantee: f32,
    pub maximum: f32,
    /// What it used, and was guaranteed, at the same moment of the earlier run.
    pub ghost: Option<(f32, f32)>,
    pub handle: Option<GuaranteeHandle>,
}

/// A guarantee that can be dragged.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GuaranteeHandle {
    /// Of the parent's guarantee.
    pub percent: u8,
    /// The parent's guarantee, as a fraction of the bar.
    pub span: f32,
}

/// With their figures on the partition that the user has chosen.
pub fn shown_queues(page: &Page) -> Vec<QueueView> {
    let scheduler = &page.world().rm.scheduler;
    match page.partition() {
        Label::NONE => page.world().queues(),
        label => scheduler.policy().queues_in(&scheduler.cluster, label),
    }
}

pub fn queues(page: &Page) -> QueuesView {
    let scheduler = &page.world().plan.settings.scheduler;
    let mut queues = shown_queues(page);
    let is_long = queues.len() > MAX_QUEUES;
    let guarantees: FxHashMap<_, _> =
        queues.iter().map(|queue| (queue.path.clone(), queue.guaranteed.memory())).collect();
    // Root is the whole bar, and a bare figure has no room to spare for it.
    queues.retain(|queue| page.controls().is_none() || &*queue.path != "root");
    queues.retain(|queue| !is_long || queue.path.contains(page.queue_search.trim()));
    QueuesView {
        scheduler: scheduler.name().into(),
        can_add: !matches!(scheduler, SchedulerSettings::Fifo),
        guarantee_name: guarantee_name(scheduler).into(),
        partitions: partitions(page),
        search: is_long.then(|| page.queue_search.clone()),
        rows: queues.iter().take(MAX_QUEUES).map(|queue| row(page, queue, &guarantees)).collect(),
        left_out: left_out(queues.len(), MAX_QUEUES, "queue"),
    }
}

/// What this scheduler calls a queue's due.
pub(super) fn guarantee_name(scheduler: &SchedulerSettings) -> &'static str {
    if matches!(scheduler, SchedulerSettings::Fair(_)) { "fair share" } else { "guarantee" }
}

/// In megabytes.
pub(super) fn guarantee_of(queue: &QueueView) -> i64 {
    match queue.detail {
        // An idle queue has no share just now, and shows the one that it would have.
        QueueDetail::Fair { fair_share, .. } if fair_share.memory() > 0 => fair_share.memory(),
        _ => queue.guaranteed.memory(),
    }
}

/// What the queue uses, against its guarantee. "21 of 19 GB" would look like a mistake, and so would a use that the
/// containers do not add up to.
pub(super) fn use_of(queue: &QueueView, used: i64) -> String {
    let (guarantee, reserved) = (guarantee_of(queue), queue.reserved.memory());
    let counts_reserved = reserved > 0 && !matches!(queue.detail, QueueDetail::Fair { .. });
    let reserved = if counts_reserved { format!(", {} of it reserved", rough_memory(reserved)) } else { String::new() };
    // A guarantee that is a percentage is rounded down, and may miss a whole container by a megabyte.
    match used > guarantee + 1 {
        true => format!("{}, {} of it borrowed{reserved}", rough_memory(used), rough_memory(used - guarantee)),
        false => memory_of(used, guarantee) + &reserved,
    }
}

pub(super) fn partitions(page: &Page) -> Vec<(Text, bool)> {
    let (rm, chosen) = (&page.world().rm, page.partition());
    let labels = rm.scheduler.cluster.labels.iter();
    let labels: Vec<_> = labels.map(|(label, _)| (rm.kernel.names.label(label).clone(), label == chosen)).collect();
    if labels.len() > 1 && rm.scheduler.policy().supports_node_labels() { labels } else { Vec::new() }
}

fn handle(page: &Page, queue: &QueueView, guarantees: &FxHashMap<Text, i64>, size: i64) -> Option<GuaranteeHandle> {
    let plan = &page.world().plan;
    let is_capacity = matches!(plan.settings.scheduler, SchedulerSettings::Capacity(_));
    (is_capacity && page.offers(FigureControl::Guarantees) && page.partition() == Label::NONE).then_some(())?;
    QueueEdit::new(&plan.configuration, false, &queue.path).capacity_for(50)?;
    let parent = guarantees.get(queue_path::parent(&queue.path)?).copied().filter(|&parent| parent > 0)?;
    Some(GuaranteeHandle {
        percent: (100.0 * fraction(queue.guaranteed.memory(), parent)).round() as u8,
        span: fraction(parent, size),
    })
}

fn ghost(page: &Page, queue: &QueueView, size: i64) -> Option<(f32, f32)> {
    let (ghost, _) = page.ghost().filter(|_| page.partition() == Label::NONE)?;
    let points = &ghost.run.metrics.queues().find(|other| other.path == queue.path)?.points;
    let point =
        points[..points.partition_point(|point| point.time <= page.world().now).max(1).min(points.len())].last()?;
    Some((fraction(point.used.memory, size), fraction(point.guaranteed.memory, size)))
}

fn row(page: &Page, queue: &QueueView, guarantees: &FxHashMap<Text, i64>) -> QueueRow {
    let (scheduler, partition) = (&page.world().rm.scheduler, page.partition());
    let (policy, cluster) = (scheduler.policy(), &scheduler.cluster);
    let size = if policy.supports_node_labels() { cluster.labels[partition].size } else { cluster.size() }.memory();
    let ideal = policy.ideal_shares().iter().find(|share| share.queue == queue.path && share.partition == partition);
    let (used, wanted, guarantee) = (queue.used.memory(), queue.pending.memory(), guarantee_of(queue));
    let figures = match ideal.filter(|share| share.to_take.memory() > 0) {
        Some(share) => format!("{} · ideally {}", rough_memory(used), rough_memory(share.ideal.memory())),
        None if wanted > 0 => format!("{} · wants {}", use_of(queue, used), rough_memory(wanted)),
        None => use_of(queue, used),
    };
    QueueRow {
        path: queue.path.clone(),
        name: super::plans::name_in_plan(&queue.path).unwrap_or_else(|| queue_path::name(&queue.path).into()),
        depth: queue_path::depth(&queue.path).saturating_sub(page.controls().is_some().into()),
        is_leaf: queue.is_leaf,
        is_selected: page.is_selected(&Selection::Queue(queue.path.clone())),
        state: (queue.state != QueueState::Running).then(|| queue.state.into()),
        figures,
        used: fraction(used, size),
        wanted: fraction(used.saturating_add(wanted), size),
        guarantee: fraction(guarantee, size),
        maximum: fraction(queue.max.memory(), size),
        ghost: ghost(page, queue, size),
        handle: handle(page, queue, guarantees, size),
    }
}
