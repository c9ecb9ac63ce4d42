//! What the inspector's pages are built from.

use serde::{Deserialize, Serialize};

use crate::controller::Command;
use crate::controller::forms::FormKind;
use crate::controller::page::Page;
use crate::controller::views::{Badge, Button, ProgressView, left_out};
use crate::model::{ContainerId, Millis, NodeId, units};
use crate::playback::Selection;
use crate::scenario::ActionKind;
use crate::text::ChecklistItem;

const MAX_ROWS: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
pub enum Block {
    Title {
        kind: String,
        name: String,
        state: Option<Badge>,
        can_close: bool,
    },
    Paragraph(Vec<Span>),
    /// A paragraph that matters less.
    Aside(Vec<Span>),
    Callout {
        kind: CalloutKind,
        heading: Option<String>,
        text: String,
        settings: Vec<SettingView>,
    },
    /// A callout that can be folded away.
    Warnings {
        summary: String,
        warnings: Vec<String>,
        left_out: Option<String>,
    },
    Actions(Vec<Button>),
    /// Labels with their values.
    Facts(Vec<(String, String)>),
    Table {
        heading: String,
        columns: Vec<String>,
        rows: Vec<Vec<Span>>,
        left_out: Option<String>,
    },
    /// A timer, with the fraction of its time that is left.
    Countdown {
        label: String,
        left: f32,
    },
    Section {
        heading: String,
        blocks: Vec<Block>,
    },
    /// The best first.
    Fixes(Vec<FixView>),
    Progress(ProgressView),
    Checklist(Vec<ChecklistItem>),
    /// Classes in order, each with whether the call on display has reached it.
    Chain(Vec<(String, bool)>),
    /// What the containers' colours and marks mean.
    ContainerKey,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Span {
    /// Somebody else's text, exactly as it is.
    Plain(String),
    /// A text of ours, with code in backticks.
    Message(String),
    Code(String),
    Badge(Badge),
    /// `depth` indents it within a tree.
    Link {
        text: String,
        selection: Selection,
        depth: usize,
    },
    Remove {
        label: String,
        command: Command,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum CalloutKind {
    Plain,
    Warning,
    Error,
}

/// A configuration key with the value that is in force.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettingView {
    pub key: String,
    pub value: String,
    /// Makes a knob of it.
    pub turn: Option<Command>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FixView {
    pub title: String,
    pub outcome: String,
    pub cost: String,
    pub xml: Option<String>,
}

pub fn title(kind: &str, name: &str, state: Option<Badge>) -> Block {
    Block::Title { kind: kind.into(), name: name.into(), state, can_close: true }
}

pub fn paragraph(text: impl Into<String>) -> Block {
    Block::Paragraph(vec![Span::Plain(text.into())])
}

pub fn error(text: String) -> Block {
    Block::Callout { kind: CalloutKind::Error, heading: None, text, settings: Vec::new() }
}

pub fn section(heading: &str, blocks: Vec<Block>) -> Block {
    Block::Section { heading: heading.into(), blocks }
}

pub fn act(label: &str, kind: ActionKind) -> Button {
    Button::new(label, Command::Act(kind))
}

pub fn open(label: &str, form: FormKind) -> Button {
    Button::new(label, Command::OpenForm(form))
}

/// Those without a value are left out.
pub fn facts<const N: usize>(facts: [(&str, Option<String>); N]) -> Block {
    let known = facts.into_iter().filter_map(|(label, value)| Some((label.into(), value.filter(|it| !it.is_empty())?)));
    Block::Facts(known.collect())
}

/// `None` if there are no rows.
pub fn table<const N: usize>(
    heading: &str,
    columns: [&str; N],
    mut rows: impl Iterator<Item = [Span; N]>,
) -> Option<Block> {
    let shown: Vec<_> = rows.by_ref().take(MAX_ROWS).map(Vec::from).collect();
    let total = shown.len() + rows.count();
    let (heading, columns) = (heading.into(), columns.map(String::from).into());
    (total > 0).then(|| Block::Table { heading, columns, rows: shown, left_out: left_out(total, MAX_ROWS, "row") })
}

pub fn cell(value: impl ToString) -> Span {
    Span::Message(value.to_string())
}

pub fn link(text: impl ToString, selection: Selection) -> Span {
    Span::Link { text: text.to_string(), selection, depth: 0 }
}

pub fn node_link(page: &Page, node: NodeId) -> Span {
    let name = page.words().place(node);
    link(name, Selection::Node(name.into()))
}

pub fn container_link(id: ContainerId) -> Span {
    link(id, Selection::Container(id))
}

pub fn joined(items: impl IntoIterator<Item = impl ToString>) -> Option<String> {
    Some(items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

/// How long is left until `deadline`, to the second.
pub fn time_left(page: &Page, deadline: Millis) -> String {
    match deadline.saturating_sub(page.world().now) {
        0 => "the next check".into(),
        left => units::duration(left.div_ceil(1000) * 1000),
    }
}

/// A timer that was set to `interval`; `None` if it is not running.
pub fn countdown(page: &Page, what: &str, deadline: Option<Millis>, interval: Millis) -> Option<Block> {
    let left = deadline?.saturating_sub(page.world().now) as f32 / interval.max(1) as f32;
    Some(Block::Countdown { label: format!("{what}: {}", time_left(page, deadline?)), left })
}
