//! What a user can ask of the page. Views carry the commands that their buttons send.

use serde::{Deserialize, Serialize};

use super::forms::FormKind;
use crate::import::Oversize;
use crate::model::{Millis, Text};
use crate::playback::{Cue, Lanes, Lines, Moment, OperateTab, Pane, Selection, Speed, Stride};
use crate::scenario::{ActionKind, Knob, Overrides};
use crate::storage::{DocumentId, Entry};
use crate::trace::{Machine, Weight};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    Play,
    Pause,
    Stride(Stride),
    StepBack(Lines),
    RunUntil(Box<Cue>),
    Seek(Moment),
    /// A seek to a line of the log, which keeps the later lines in sight.
    Revisit(Moment),
    SetSpeed(Speed),
    Rewind,
    CancelSurvey,

    Select(Option<Selection>),
    /// By its place among all nodes.
    SelectNodeAt(usize),
    ShowTab(Pane),
    /// With the state whose arrows are listed.
    ShowMachine(Machine, Option<String>),
    /// By its label, which is empty for the nodes that have none.
    ShowPartition(String),
    ShowLanes(Lanes),
    SearchApps(String),
    SearchQueues(String),
    Operate(TableCommand),
    /// Has the charts show this stretch of time, or else the whole run.
    Zoom(Option<(Millis, Millis)>),
    /// Selects the application, and goes to the middle of its longest wait or to its refusal.
    GoToWait(Text),
    FilterLog(LogFilter),
    ShowLogRows(usize),
    /// `None` follows the system.
    SetDark(Option<bool>),
    /// Has a figure fill the window, or return to its box.
    Expand(bool),
    Dismiss,

    Act(ActionKind),
    /// By the name of its description in the scenario, with all its copies.
    RemoveApp(String),
    /// By its place among the scenario's actions.
    ForgetAction(usize),
    OpenForm(FormKind),
    /// A field's id and its new value.
    Type(String, String),
    SubmitForm,
    CloseForm,
    Undo,

    /// Runs again with this value at a path, up to the same moment.
    Turn {
        path: String,
        value: String,
    },
    /// The same for a queue's guarantee, as a percentage of its parent's.
    DragGuarantee {
        queue: String,
        percent: u8,
    },
    AddKnob(Knob),
    RemoveKnob(String),
    /// By its place among the scenario's expectations.
    RemoveGoal(usize),
    ResetKnobs,
    ApplyValues(Overrides),
    /// Changes to this scheduler, and keeps the scenario before that to compare with.
    TryScheduler(String),
    KeepAsBaseline(Option<Baseline>),
    CancelWhatIf,
    /// By its place among those that are offered.
    ApplyFix(usize),
    SearchForFixes(bool),

    /// From 0.
    GoToStep(usize),
    Answer(usize),
    SolveGoal,
    LeaveLesson {
        is_done: bool,
    },
    /// Takes up a figure's lesson again.
    ReopenLesson,

    Open(Opening),
    /// The same, for when nothing is to lead back to what was on screen.
    OpenAfresh(Opening),
    StartEmpty,
    Import(Vec<GivenFile>),
    /// Accepts the repair that the form, or else the notice, offers.
    Repair,
    Download(Download),
    /// What has become of the user's work in the browser's storage.
    Stored(StorageNews),
}

/// What can be done to the tables of Operate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TableCommand {
    Show(OperateTab),
    Filter(String),
    /// By a column's name: one way, then the other, then as at first.
    Sort(String),
    ShowMore,
    /// Ticks this node, or takes its tick away.
    Tick(Text),
    /// The same for all that the filter lets through.
    TickAll(bool),
    ActOnTicked(NodeAction),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum NodeAction {
    TurnUnhealthy,
    Silence,
    Recover,
    Remove,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogFilter {
    pub text: String,
    pub least: Weight,
    pub only_selected: bool,
    /// Whether the lines are those of Hadoop's own log.
    pub is_hadoops: bool,
}

/// Which scenario becomes A.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Baseline {
    Present,
    BeforeLastChange,
    /// The one that is A already, for a comparison that was cancelled.
    Same,
}

/// Something to put on screen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Opening {
    /// A link's fragment.
    Link(String),
    /// One of the user's scenarios. It has no id if the store had no room for it.
    Stored { id: Option<String>, entry: Entry },
}

/// A file that was dropped, chosen or pasted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum GivenFile {
    Pasted(String),
    Read {
        name: String,
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
    },
    /// Over [`super::MAX_FILE_BYTES`], and no log that can be read in pieces.
    TooLarge {
        name: String,
        why: Oversize,
    },
    Unreadable {
        name: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Download {
    Log,
    Comparison,
    Sweep,
    /// The file of this name that the open form offers.
    FromForm(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StorageNews {
    /// By the user, or by the store, where the name was taken.
    Renamed {
        document: DocumentId,
        name: String,
    },
    /// Another tab had changed the scenario, so it was stored beside that under this name.
    Forked {
        document: DocumentId,
        name: String,
    },
    Deleted(DocumentId),
    /// The user asked for a scenario that another tab has deleted.
    Missing,
    NoRoomFor(Unsaved),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Unsaved {
    Scenario,
    Progress,
    Theme,
}

impl Command {
    /// What dragging an application onto a queue does.
    pub fn move_app(app: &str, queue: &str) -> Self {
        let (app, queue) = (app.into(), queue.into());
        Self::Act(ActionKind::Move { app, queue, user: None, fault: false, hadoop_2_6: false })
    }

    pub(super) fn moves_the_run(&self) -> bool {
        matches!(
            self,
            Self::Play
                | Self::Stride(_)
                | Self::StepBack(_)
                | Self::RunUntil(_)
                | Self::Seek(_)
                | Self::Act(_)
                | Self::GoToWait(_)
        )
    }

    /// Whether many of its kind come in a row, of which only the last matters.
    pub(super) fn is_part_of_drag(&self) -> bool {
        matches!(self, Self::Turn { .. } | Self::DragGuarantee { .. })
    }

    /// Until the user has sent one that does, there is nothing to keep, and the address is left as it came.
    pub(super) fn counts_as_work(&self) -> bool {
        !matches!(self, Self::Dismiss | Self::SetDark(_) | Self::Stored(StorageNews::NoRoomFor(_)))
    }
}
