//! The middle of the page: a picture of what is happening, and the sentence that says it.

use serde::{Deserialize, Serialize};

use super::operate::OperateView;
use super::{
    Button, ChartsView, ClusterView, CodeView, Colour, CompareView, DecisionView, FlowView, MachineView, OutcomeView,
    SequenceView,
};
use crate::controller::Command;
use crate::controller::page::Page;
use crate::playback::{Lines, Logged, Pane};
use crate::sim::Stop;
use crate::text::Words;
use crate::trace::{Record, Weight};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Picture {
    Cluster(ClusterView),
    Flow(FlowView),
    Decision(DecisionView),
    Code(CodeView),
    Sequence(SequenceView),
    Machines(MachineView),
    Charts(ChartsView),
    Operate(OperateView),
    Outcome(OutcomeView),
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
    /// The deeper views that have something to say about this line.
    pub deeper: Vec<Button>,
}

impl Picture {
    pub fn tab(&self) -> Pane {
        match self {
            Self::Cluster(_) => Pane::Cluster,
            Self::Decision(_) => Pane::Decision,
            Self::Code(_) => Pane::Code,
            Self::Flow(_) => Pane::Flow,
            Self::Sequence(_) => Pane::Sequence,
            Self::Machines(_) => Pane::Machines,
            Self::Charts(_) => Pane::Charts,
            Self::Operate(_) => Pane::Operate,
            Self::Outcome(_) => Pane::Outcome,
            Self::Compare(_) => Pane::Compare,
        }
    }
}

pub fn picture(page: &Page) -> Picture {
    match page.tab {
        Pane::Cluster => Picture::Cluster(super::cluster::cluster(page)),
        Pane::Decision => Picture::Decision(super::decision::decision(page)),
        Pane::Code => Picture::Code(super::code::code(page)),
        Pane::Sequence => Picture::Sequence(super::sequence::sequence(page)),
        Pane::Machines => Picture::Machines(super::machines::machine(page)),
        Pane::Charts => Picture::Charts(super::charts::charts(page)),
        Pane::Operate => Picture::Operate(super::operate::operate(page)),
        Pane::Outcome => Picture::Outcome(super::outcome::outcome(page)),
        Pane::Compare => Picture::Compare(super::compare::compare(page)),
        _ => Picture::Flow(super::flow::flow(page)),
    }
}

pub fn caption(page: &Page) -> CaptionView {
    let (playback, world) = (&page.playback, page.world());
    let record = told_line(page).map(|logged| &logged.record);
    let (label, text) = match record {
        Some(record) if playback.stopped != Some(Stop::Time) => {
            let plain = (page.tab == Pane::Cluster).then(|| super::cluster::caption(page)).flatten();
            plain.unwrap_or_else(|| (Words::label(&record.fact).to_owned(), page.words().fact(&record.fact)))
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
        deeper: record.map(|record| deeper(page, record)).unwrap_or_default(),
    }
}

/// A state machine that stands alone tells of its latest change, whatever else has happened since.
fn told_line(page: &Page) -> Option<&Logged> {
    let (playback, lines @ Lines::Changes { .. }) = (&page.playback, page.lines()) else {
        return page.playback.shown();
    };
    let end = playback.position();
    playback.recent_lines(end).chain(playback.milestone_lines(end)).find(|logged| lines.includes(&logged.record))
}

fn deeper(page: &Page, record: &Record) -> Vec<Button> {
    let ways = [
        (Pane::Decision, "Why?", record.decision_kind().is_some() && matches!(page.tab, Pane::Cluster | Pane::Flow)),
        (Pane::Code, "In Hadoop", !record.frames.is_empty() && matches!(page.tab, Pane::Flow | Pane::Decision)),
    ];
    let open = ways.into_iter().filter(|&(tab, _, is_open)| is_open && page.mode.shows(tab));
    open.map(|(tab, label, _)| Button::new(label, Command::ShowTab(tab))).collect()
}

fn without_a_line(page: &Page) -> (&'static str, &'static str) {
    let (playback, world) = (&page.playback, page.world());
    let has_missed = playback.has_sought_cue && playback.stopped.is_some();
    match playback.standstill() {
        _ if playback.stopped == Some(Stop::Time) => ("not found", "That does not happen within a week."),
        Some(Stop::Ended) if has_missed => ("not found", "That did not happen again, and every application has ended."),
        Some(_) if has_missed => ("not found", "That did not happen again, and nothing can change any more."),
        Some(Stop::Ended) if page.controls().is_some() => ("the end", "Every application has ended."),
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
        None if page.controls().is_some() => ("ready", "Nothing has happened yet."),
        None => ("ready", "Press Play to watch the applications arrive, or step one event at a time."),
    }
}
