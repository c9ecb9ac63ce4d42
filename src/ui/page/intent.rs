//! What a user can ask of the page.

use std::rc::Rc;
use std::sync::Arc;

use super::{ListIntent, LogFilter};
use crate::config::Problem;
use crate::import::Repair;
use crate::link::Link;
use crate::model::{Label, Text};
use crate::playback::{Cue, Moment, Pane, Selection, Speed, Stride};
use crate::scenario::{ActionKind, Plan, Scenario};
use crate::trace::Machine;
use crate::ui::browser::NamedText;
use crate::ui::forms::Form;

#[derive(Clone)]
pub enum Intent {
    Play,
    Pause,
    Stride(Stride),
    StepBack,
    RunUntil(Cue),
    Seek(Moment),
    /// A seek to a line of the log.
    Revisit(Moment),
    SetSpeed(Speed),
    Rewind,
    RewindToStartUp,
    CancelSurvey,
    Select(Option<Selection>),
    /// By its place among all nodes.
    SelectNodeAt(usize),
    ShowTab(Pane),
    ShowMachine(Machine, Option<&'static str>),
    ShowPartition(Label),
    /// 0 for the applications, 1 for the queues.
    Search(usize, String),
    Filter(LogFilter),
    Act(ActionKind),
    /// A change to the set-up, with what the notice says of it.
    Edit(String, Rc<dyn Fn(&mut Scenario)>),
    /// Changes to this scheduler, and keeps the scenario before that to compare with.
    TryScheduler(&'static str),
    KeepAsBaseline(Option<Arc<Plan>>),
    CancelWhatIf,
    ApplyFix(usize),
    SearchForFixes(bool),
    GoToStep(usize),
    Answer(usize),
    /// `true` at its end.
    LeaveLesson(bool),
    Open(Rc<dyn Form>),
    OpenExport,
    Type(String, String),
    SubmitForm,
    CloseDialog,
    ShowMenu(Option<Menu>),
    Follow(Box<Link>),
    Import(Result<Vec<NamedText>, Problem>),
    Repair(Box<Repair>),
    List(ListIntent),
    Undo,
    Dismiss,
    ShowLogRows(usize),
    SaveLog,
    /// The host's choice.
    SetDark(Option<bool>),
    /// The user's, which is remembered.
    ChooseDark(bool),
    Expand(bool),
    DragApp(Option<Text>),
    FileOverhead(bool),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Menu {
    Lessons,
    Examples,
    Incidents,
    Until,
}

impl Intent {
    pub fn edit(title: impl Into<String>, edit: impl Fn(&mut Scenario) + 'static) -> Self {
        Self::Edit(title.into(), Rc::new(edit))
    }

    pub fn open(form: impl Form + 'static) -> Self {
        Self::Open(Rc::new(form))
    }

    pub(super) fn moves_the_run(&self) -> bool {
        matches!(
            self,
            Self::Play
                | Self::Stride(_)
                | Self::StepBack
                | Self::RunUntil(_)
                | Self::Seek(_)
                | Self::Act(_)
                | Self::RewindToStartUp
        )
    }
}
