//! What each region of the page shows, as plain data in the user's words. Each view is a function of the [`Page`].

mod apps;
mod badge;
mod charts;
mod cluster;
mod code;
mod compare;
mod decision;
mod flow;
mod frame;
pub mod inspector;
mod knobs;
mod lesson;
mod log;
mod machines;
mod nodes;
pub mod operate;
mod outcome;
mod plans;
mod queues;
mod sequence;
mod solution;
mod stage;
mod sweep;
mod transport;

use serde::{Deserialize, Serialize};

pub use apps::{AppRow, AppsView};
pub use badge::{Badge, Tone};
pub use charts::{AppLife, ChartsView, QueueChart, Steps, TimeAxis};
pub use cluster::{Card, ClusterView, QueueBar, Spot, Travel};
pub use code::{CodeView, FrameRow};
pub use compare::{CompareView, ComparisonView, FigureRow};
pub use decision::{Board, BoardRow, DecisionRow, DecisionView, RowKind};
pub use flow::{FlowView, PartView};
pub use frame::{FrameView, HeaderView, IntroView, NoticeView};
pub use knobs::{KnobKind, KnobView, KnobsView};
pub use lesson::{GoalView, LessonView, QuestionView};
pub use log::{LogRow, LogView};
pub use machines::{Arc, MachineView};
pub use nodes::{ContainerBlock, ContainerKind, NodeView, NodesView};
pub use outcome::{OutcomeRow, OutcomeView};
pub use plans::{PlanChart, PlanLayer};
pub use queues::{GuaranteeHandle, QueueRow, QueuesView};
pub use sequence::{SequenceRow, SequenceView};
pub use solution::SolutionView;
#[cfg(test)]
pub use stage::picture;
pub use stage::{CaptionView, Picture};
pub use sweep::{HeatCell, HeatMapView, SweepPanel, SweepView};
pub use transport::{PlayButton, TransportView};

use super::Command;
use super::forms::FormView;
use super::page::Page;
use crate::link::FigureControl;
use crate::model::{AppId, Millis, units};
use crate::playback::Pane;
use crate::sim::{Job, World};
use crate::text::Words;

/// A part of the page that changes on its own. `None` stands for one that is not shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Region {
    Frame(FrameView),
    Header(HeaderView),
    Knobs(Option<KnobsView>),
    Apps(Option<AppsView>),
    Queues(Option<QueuesView>),
    Picture(Option<Picture>),
    Caption(CaptionView),
    Nodes(Option<NodesView>),
    Intro(Option<IntroView>),
    Lesson(Option<LessonView>),
    Inspector(Option<Vec<inspector::Block>>),
    Transport(TransportView),
    Log(Option<LogView>),
    Notice(Option<NoticeView>),
    Form(Option<FormView>),
}

pub(super) fn regions(page: &Page) -> Vec<Region> {
    let shows = |pane| page.shows(pane);
    vec![
        Region::Frame(frame::frame(page)),
        Region::Header(frame::header(page)),
        Region::Knobs(page.shows_knobs().then(|| knobs::knobs(page))),
        Region::Apps(shows(Pane::Apps).then(|| apps::apps(page))),
        Region::Queues(shows(Pane::Queues).then(|| queues::queues(page))),
        Region::Picture(shows(page.tab).then(|| stage::picture(page))),
        Region::Caption(stage::caption(page)),
        Region::Nodes(shows(Pane::Nodes).then(|| nodes::nodes(page))),
        Region::Intro(frame::intro(page)),
        Region::Lesson(lesson::lesson(page)),
        Region::Inspector(
            (shows(Pane::Inspector) || (page.selection.is_some() && !page.is_selection_pinned()))
                .then(|| inspector::inspector(page)),
        ),
        Region::Transport(transport::transport(page)),
        Region::Log(shows(Pane::Log).then(|| log::log(page))),
        Region::Notice(frame::notice(page)),
        Region::Form(page.dialog.as_ref().map(|dialog| dialog.view())),
    ]
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Button {
    pub label: String,
    pub command: Command,
    pub is_primary: bool,
}

impl Button {
    fn new(label: impl Into<String>, command: Command) -> Self {
        Self { label: label.into(), command, is_primary: false }
    }

    fn primary(self) -> Self {
        Self { is_primary: true, ..self }
    }
}

/// Work under way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgressView {
    pub label: String,
    /// From 0 to 1.
    pub fraction: f32,
    pub cancel: Command,
}

/// Which application something belongs to, as a number that picks its colour.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Colour(pub usize);

impl Colour {
    fn of(world: &World, app: AppId) -> Self {
        Self(world.job_id(app).map_or(0, |job| job.0))
    }
}

impl Page {
    /// A picture that needs the room, or that has the panels' contents in it, puts them away. A figure shows just what
    /// its author has asked for.
    pub(super) fn shows(&self, pane: Pane) -> bool {
        let is_put_away = match pane {
            Pane::Nodes if self.tab == Pane::Compare => true,
            Pane::Apps | Pane::Queues | Pane::Nodes | Pane::Log
                if self.tab == Pane::Operate && !self.mode.is_embedded() =>
            {
                true
            }
            _ if self.mode.is_embedded() && self.study.is_none() => false,
            Pane::Nodes if self.tab == Pane::Decision => true,
            Pane::Apps | Pane::Nodes | Pane::Inspector | Pane::Log if self.tab == Pane::Outcome => true,
            Pane::Inspector => self.study.is_some(),
            Pane::Apps | Pane::Queues | Pane::Nodes => {
                matches!(self.tab, Pane::Cluster | Pane::Code | Pane::Machines | Pane::Sequence)
            }
            Pane::Log => self.tab == Pane::Cluster,
            _ => false,
        };
        self.mode.shows(pane) && !is_put_away
    }

    pub(super) fn shows_knobs(&self) -> bool {
        self.offers(FigureControl::Knobs) && (self.controls().is_some() || self.tab == Pane::Outcome)
    }

    /// When a job that has not been submitted will be.
    fn due(&self, job: &Job) -> String {
        match self.world().dependencies.holds(job) {
            true => format!("after {}", units::some_of(self.world().dependencies.awaited_by(job), 2)),
            false if self.world().plan.scenario.clock.is_some() => format!("at {}", self.time_of_day(job.due)),
            false => format!("at {}", units::duration(job.due)),
        }
    }

    /// To the second, on the scenario's clock. Without one, the run begins at midnight and its days are not counted off.
    fn time_of_day(&self, time: Millis) -> String {
        let seconds = self.world().plan.scenario.clock.map_or(time, |clock| clock.after(time).0) / 1000;
        format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
    }

    fn words(&self) -> Words<'_> {
        Words::new(self.world())
    }
}

/// `part` of `whole`, from 0 to 1.
fn fraction(part: i64, whole: i64) -> f32 {
    (part as f64 / whole.max(1) as f64).clamp(0.0, 1.0) as f32
}

/// Says how many items a list has left out, if any.
fn left_out(total: usize, shown: usize, noun: &str) -> Option<String> {
    (total > shown).then(|| format!("{} not shown", units::counted(total - shown, &format!("more {noun}"))))
}

/// Memory to three digits, where an exact figure would not fit.
fn rough_memory(megabytes: i64) -> String {
    let (amount, unit) = match megabytes.abs() {
        0 => return "0".into(),
        1..1000 => return format!("{megabytes} MB"),
        1000..1_000_000 => (megabytes as f64 / 1024.0, "GB"),
        _ => (megabytes as f64 / 1024.0 / 1024.0, "TB"),
    };
    format!("{} {unit}", if amount.abs() < 100.0 { (amount * 10.0).round() / 10.0 } else { amount.round() })
}

/// As in "3 of 8 GB": a unit that both have is named once.
fn memory_of(part: i64, whole: i64) -> String {
    let (part, whole) = (rough_memory(part), rough_memory(whole));
    let number = part.split_once(' ').filter(|(_, unit)| whole.ends_with(unit)).map(|(number, _)| number);
    format!("{} of {whole}", number.unwrap_or(&part))
}
