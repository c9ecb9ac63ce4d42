//! The middle of the page: a picture of what is happening, and the sentence that says it.

use serde::{Deserialize, Serialize};

use super::{ChartsView, Colour, CompareView, FlowView, MachineView, SequenceView};
use crate::controller::page::Page;
use crate::playback::Pane;
use crate::sim::Stop;
use crate::trace::Weight;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Picture {
    Flow(FlowView),
    Sequence(SequenceView),
    Machines(MachineView),
    Charts(ChartsView),
    Compare(CompareView),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaptionView {
    pub label: String,
    pub text: String,
    /// Of the line on display.
    pub weight: Option<Weight>,
    pub colour: Option<Colour>,
    /// A screen reader is not to read out what plays by.
    pub is_playing: bool,
}

impl Picture {
    pub fn tab(&self) -> Pane {
        match self {
            Self::Flow(_) => Pane::Flow,
            Self::Sequence(_) => Pane::Sequence,
            Self::Machines(_) => Pane::Machines,
            Self::Charts(_) => Pane::Charts,
            Self::Compare(_) => Pane::Compare,
        }
    }
}

pub fn picture(page: &Page) -> Picture {
    match page.tab {
        Pane::Sequence => Picture::Sequence(super::log::sequence(page)),
        Pane::Machines => Picture::Machines(super::machines::machine(page)),
        Pane::Charts => Picture::Charts(super::charts::charts(page)),
        Pane::Compare => Picture::Compare(super::compare::compare(page)),
        _ => Picture::Flow(super::flow::flow(page)),
    }
}

pub fn caption(page: &Page) -> CaptionView {
    let (playback, world) = (&page.playback, page.world());
    let record = playback.shown().map(|logged| &logged.record);
    let (label, text) = match record {
        Some(record) if playback.stopped != Some(Stop::Time) => {
            (record.fact.name().to_owned(), page.words().fact(&record.fact))
        }
        _ => {
            let (label, text) = without_a_line(page);
            (label.into(), text.into())
        }
    };
    CaptionView {
        label,
        text,
        weight: record.map(|record| record.weight),
        colour: record.and_then(|record| record.app).map(|app| Colour::of(world, app)),
        is_playing: playback.is_playing,
    }
}

fn without_a_line(page: &Page) -> (&'static str, &'static str) {
    let (playback, world) = (&page.playback, page.world());
    match playback.standstill() {
        _ if playback.stopped == Some(Stop::Time) => ("not found", "That does not happen within a week."),
        Some(Stop::Ended) => ("the end", "Every application has ended. Submit another, change something, or replay."),
        Some(_) => {
            ("at rest", "Nothing can change any more. Select an application that waits to see what holds it up.")
        }
        None if playback.is_hurrying() => ("running", "This is too fast to tell. Pause to see what has just happened."),
        None if page.is_travelling() && world.now > 0 => ("on the way", "The run is being brought to that moment."),
        None if !world.rm.is_started() => {
            ("stopped", "The ResourceManager has not started yet. Step by events to watch its services come up.")
        }
        None if world.jobs.is_empty() => {
            ("ready", "The ResourceManager is up. Submit an application to give it something to do.")
        }
        None => ("ready", "Press Play to watch the applications arrive, or step one event at a time."),
    }
}
