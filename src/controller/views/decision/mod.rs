//! The scheduler thinking: the decision on display, or else the latest, drawn from its records up to the present line.

mod board;
mod checklist;
mod heartbeat;

use serde::{Deserialize, Serialize};

pub use board::{Board, BoardRow};

use super::Colour;
use crate::controller::page::Page;
use crate::model::{SchedulerEvent, units};
use crate::playback::{Logged, Moment, Selection};
use crate::trace::{DecisionKind, Fact, Weight};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DecisionView {
    pub title: String,
    /// Why this decision is shown, if the line on display is no part of it.
    pub note: Option<String>,
    pub board: Option<Board>,
    pub rows: Vec<DecisionRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DecisionRow {
    pub kind: RowKind,
    /// How far it is indented.
    pub depth: usize,
    pub label: String,
    pub text: String,
    pub colour: Option<Colour>,
    /// How much of its share it uses; 1 is all.
    pub gauge: Option<f32>,
    /// The line that it comes from.
    pub moment: Option<Moment>,
    pub is_current: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum RowKind {
    Heading,
    /// The rule by which the rows below it are sorted.
    Order,
    /// These three are a queue or an application that the node may be offered to.
    Tried,
    Winner,
    NotReached,
    Passed,
    Failed,
    Outcome,
    Remark,
}

impl DecisionRow {
    fn new(kind: RowKind, label: impl Into<String>, text: impl Into<String>) -> Self {
        let (label, text) = (label.into(), text.into());
        Self { kind, depth: 0, label, text, colour: None, gauge: None, moment: None, is_current: false }
    }

    fn of_line(self, page: &Page, logged: &Logged) -> Self {
        Self {
            colour: logged.record.app.map(|app| Colour::of(page.world(), app)),
            moment: Some(logged.moment()),
            is_current: page.playback.cursor().shown == Some(logged.position),
            ..self
        }
    }
}

pub fn decision(page: &Page) -> DecisionView {
    let Some((anchor, note)) = anchor(page) else {
        let note = "The scheduler has decided nothing lately. Press “Next decision” to run to its next one.";
        return DecisionView { title: "No decision yet".into(), note: Some(note.into()), ..DecisionView::default() };
    };
    let call: Vec<_> = page.playback.lines_of_call(anchor).collect();
    let of_kind = |kind| -> Vec<_> {
        call.iter().copied().filter(|logged| logged.record.decision_kind() == Some(kind)).collect()
    };
    let is_placement = !of_kind(DecisionKind::Placement).is_empty();
    let is_commit = call.iter().any(|logged| matches!(logged.record.fact, Fact::Committing { .. }));
    let view = match anchor.record.decision_kind() {
        Some(DecisionKind::Heartbeat) if is_commit => checklist::commit(page, &of_kind(DecisionKind::Heartbeat)),
        _ if is_placement => board::placement(page, anchor),
        Some(DecisionKind::Heartbeat) => heartbeat::heartbeat(page, &of_kind(DecisionKind::Heartbeat), anchor),
        kind => {
            let kind = kind.expect("the anchor is part of a decision");
            checklist::checklist(page, kind, &of_kind(kind))
        }
    };
    DecisionView { note, ..view }
}

/// A line of the decision to draw, and a note if the decision is an earlier one.
fn anchor(page: &Page) -> Option<(&Logged, Option<String>)> {
    let playback = &page.playback;
    let is_part = |logged: &&Logged| logged.record.decision_kind().is_some();
    let shown = playback.shown();
    let of_call = shown.and_then(|shown| [shown].into_iter().chain(playback.lines_of_call(shown).rev()).find(is_part));
    if let Some(line) = of_call {
        return Some((line, None));
    }
    let followed = page.selection.as_ref().filter(|selection| !matches!(selection, Selection::Part(_)));
    let is_wanted = |logged: &&Logged| match followed {
        Some(selection) => selection.is_concerned_by(&logged.record, page.world()),
        None => logged.record.weight > Weight::Routine,
    };
    let line = playback.recent_lines(playback.position()).filter(is_part).find(is_wanted)?;
    let is_update = |logged: &Logged| {
        matches!(logged.record.fact, Fact::SchedulerEvent { event: SchedulerEvent::NodeUpdate(..), .. })
    };
    let is_idle = playback.unshown_lines().next().is_none()
        && shown.is_some_and(|shown| playback.lines_of_call(shown).any(is_update));
    let preface = if is_idle { "Nobody wants a container at this heartbeat. " } else { "" };
    Some((line, Some(format!("{preface}This is the latest decision, from {}.", units::clock(line.record.time)))))
}
