//! The map of the ResourceManager, with the message that is on display.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::config::AmsProcessor;
use crate::controller::page::Page;
use crate::model::{EventQueue, Subject, units};
use crate::playback::{Moment, Selection};
use crate::text::Words;
use crate::trace::{Part, Record};

/// More than the main queue's box has room for.
const MAX_WAITING: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlowView {
    /// The ResourceManager itself comes first, since the others lie on top of it.
    pub parts: Vec<PartView>,
    /// The first events in the main queue, and how many there are in all.
    pub waiting: Vec<String>,
    pub waiting_count: usize,
    /// The routes that messages have taken so far in the call on display.
    pub trail: Vec<(Part, Part)>,
    pub message: Option<(Moment, Part, Part)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartView {
    pub part: Part,
    pub title: String,
    /// What it is doing, or else what it last did: in as many lengths as there are, the longest first.
    pub status: Vec<String>,
    pub is_receiver: bool,
    pub is_sender: bool,
    pub is_selected: bool,
}

pub fn flow(page: &Page) -> FlowView {
    let (playback, world) = (&page.playback, page.world());
    let (shown, latest) = (playback.shown(), playback.latest_by_part());
    let record = shown.map(|logged| &logged.record);
    let places_in_batches =
        world.plan.settings.am_service.chain.iter().any(|link| matches!(link, AmsProcessor::PlacementProcessor));
    let is_inner =
        |part: &&Part| **part != Part::ResourceManager && (**part != Part::PlacementQueue || places_in_batches);
    let parts =
        [&Part::ResourceManager].into_iter().chain(Part::VARIANTS.iter().filter(is_inner)).map(|&part| PartView {
            part,
            title: part.about().title.into(),
            status: status(page, part, record, latest.get(&part).map(|logged| &logged.record)),
            is_receiver: record.is_some_and(|record| record.to == part),
            is_sender: record.is_some_and(|record| record.from == Some(part)),
            is_selected: page.is_selected(&Selection::Part(part)),
        });
    let is_route = |from: Part, to: Part| from != to && from != Part::ResourceManager && to != Part::ResourceManager;
    let message = shown.and_then(|logged| Some((logged.moment(), logged.record.from?, logged.record.to)));
    let waiting = || world.rm.kernel.dispatcher.waiting(EventQueue::Main);
    FlowView {
        parts: parts.collect(),
        waiting: waiting().take(MAX_WAITING).map(|event| event.name().into()).collect(),
        waiting_count: waiting().count(),
        trail: playback.trail().into_iter().filter(|&(from, to)| is_route(from, to)).collect(),
        message: message.filter(|&(_, from, to)| is_route(from, to)),
    }
}

fn status(page: &Page, part: Part, shown: Option<&Record>, latest: Option<&Record>) -> Vec<String> {
    let (world, words) = (page.world(), page.words());
    let here = shown.filter(|record| record.to == part || record.from == Some(part));
    let status = match (part, part.lane()) {
        (_, Some(queue)) => {
            let mut waiting = world.rm.kernel.dispatcher.waiting(queue);
            match (waiting.next(), waiting.count()) {
                (None, _) => "empty".into(),
                (Some(event), 0) => format!("▸ {}", event.name()),
                (Some(event), others) => format!("▸ {} +{others}", event.name()),
            }
        }
        (Part::Master, _) => match here.and_then(|record| record.app) {
            Some(app) => words.app(app),
            None => format!("{} running", world.ams.len()),
        },
        (Part::Node, _) => match here.and_then(|record| record.node) {
            Some(node) => words.place(node).into(),
            None => units::counted(world.nodes.iter().len(), "node"),
        },
        (Part::Users, _) => {
            here.and_then(|record| world.job_of(record.app?)).map(|job| job.plan.spec.user.clone()).unwrap_or_default()
        }
        (Part::Clock, _) => units::clock(world.now),
        (Part::Scheduler, _) if here.is_none() => world.plan.settings.scheduler.name().into(),
        _ => {
            let last = shown.filter(|record| record.to == part).or(latest);
            return last.map(|record| last_done(page, record)).unwrap_or_default();
        }
    };
    vec![status]
}

fn last_done(page: &Page, record: &Record) -> Vec<String> {
    let Some(change) = record.change else { return vec![Words::label(&record.fact).into()] };
    let name = match change.subject {
        Subject::Attempt(id) => id.to_string(),
        Subject::Container(id) => id.to_string(),
        other => page.words().subject(other),
    };
    vec![
        format!("{name} {} → {}", change.from, change.to),
        format!("{name} → {}", change.to),
        format!("→ {}", change.to),
    ]
}
