//! The page's state, and what each of the user's intents does to it.

use std::rc::Rc;
use std::sync::Arc;

use super::browser::{self, NamedText};
use super::examples::{EXAMPLES, Example};
use super::forms::{Change, Dialog, Form};
use crate::config::{Problem, Problems};
use crate::explain::{Line, Part, Weight};
use crate::import::{self, Rejected};
use crate::model::{ContainerId, NodeId, Text};
use crate::playback::{Playback, Speed, Stride};
use crate::scenario::{Deed, Plan};
use crate::sim::{Stop, World};

/// How many changes can be undone.
const MAX_UNDO: usize = 50;

pub struct Page {
    pub playback: Playback,
    pub selection: Option<Selection>,
    pub dialog: Option<Dialog>,
    pub notice: Option<Notice>,
    pub filter: LogFilter,
    /// `None` follows the system.
    pub is_dark: Option<bool>,
    /// The application that is being dragged onto a queue.
    pub dragged_app: Option<Text>,
    pub is_file_overhead: bool,
    pub is_menu_open: bool,
    /// The scenarios before the present one, oldest first.
    earlier: Vec<Arc<Plan>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Selection {
    Node(NodeId),
    Queue(Text),
    Job(Text),
    Container(ContainerId),
    Part(Part),
}

/// A message about the last thing that the user did.
pub struct Notice {
    pub title: String,
    pub details: Vec<String>,
    pub is_error: bool,
    /// What a repair of refused files would do, and the files after it.
    pub repair: Option<(String, Vec<NamedText>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LogFilter {
    pub text: String,
    pub least: Weight,
    pub only_selected: bool,
}

#[derive(Clone)]
pub enum Intent {
    TogglePlaying,
    Stride(Stride),
    SetSpeed(Speed),
    /// Back to time zero; to before the ResourceManager's start-up if `true`.
    Rewind(bool),
    Select(Option<Selection>),
    Display(u64, Rc<Line>),
    Filter(LogFilter),
    Act(Deed),
    ForgetAction(usize),
    RemoveApp(String),
    Open(Rc<dyn Form>),
    Type(String, String),
    SubmitForm,
    CloseDialog,
    ShowMenu(bool),
    Load(&'static Example),
    Import(Result<Vec<NamedText>, Problem>),
    Undo,
    Dismiss,
    SaveLog,
    SetDark(bool),
    DragApp(Option<Text>),
    FileOverhead(bool),
}

impl Page {
    pub fn new() -> Self {
        let plan = Plan::new(EXAMPLES[0].1[0].scenario()).expect("every example is tested");
        let mut playback = Playback::new(Arc::new(plan), Speed::Story(Weight::Key));
        playback.skip_start_up();
        Self {
            playback,
            selection: None,
            dialog: None,
            notice: None,
            filter: LogFilter { text: String::new(), least: Weight::Detail, only_selected: false },
            is_dark: None,
            dragged_app: None,
            is_file_overhead: false,
            is_menu_open: false,
            earlier: Vec::new(),
        }
    }

    pub fn world(&self) -> &World {
        &self.playback.world
    }

    pub fn can_undo(&self) -> bool {
        !self.earlier.is_empty()
    }

    pub fn is_selected(&self, selection: &Selection) -> bool {
        self.selection.as_ref() == Some(selection)
    }

    pub fn handle(&mut self, intent: Intent) {
        match intent {
            Intent::TogglePlaying => {
                if !self.playback.is_playing && self.playback.stopped == Some(Stop::Ended) {
                    self.rewind(self.world().plan.clone(), false);
                }
                self.playback.toggle_playing();
            }
            Intent::Stride(stride) => self.playback.stride(stride),
            Intent::SetSpeed(speed) => self.playback.speed = speed,
            Intent::Rewind(to_start_up) => self.rewind(self.world().plan.clone(), to_start_up),
            Intent::Select(selection) => self.selection = selection,
            Intent::Display(number, line) => {
                (self.playback.is_playing, self.playback.current) = (false, Some((number, line)));
                self.playback.trail.clear();
            }
            Intent::Filter(filter) => self.filter = filter,
            Intent::Act(deed) => self.change_or_complain(Change::Now(deed)),
            Intent::ForgetAction(index) => {
                let mut scenario = self.world().plan.scenario.draft();
                scenario.forget_action(index);
                self.change_or_complain(Change::set_up(scenario, "The action is gone."));
            }
            Intent::RemoveApp(name) => {
                let mut scenario = self.world().plan.scenario.draft();
                scenario.replace_app(&name, None);
                self.change_or_complain(Change::set_up(scenario, format!("Removed {name}.")));
            }
            Intent::Open(form) => {
                self.playback.is_playing = false;
                self.dialog = Some(Dialog::open(form, self.world()));
            }
            Intent::Type(field, value) => {
                if let Some(dialog) = &mut self.dialog {
                    dialog.type_in(field, value, &self.playback.world);
                }
            }
            Intent::SubmitForm => self.submit_form(),
            Intent::CloseDialog => self.dialog = None,
            Intent::ShowMenu(is_open) => self.is_menu_open = is_open,
            Intent::Load(example) => {
                self.change_or_complain(Change::set_up(example.scenario(), ""));
                (self.selection, self.is_menu_open) = (None, false);
            }
            Intent::Import(files) => {
                (self.dialog, self.is_file_overhead) = (None, false);
                match files {
                    Ok(files) => self.change_or_complain(Change::Import(files)),
                    Err(problem) => self.complain(Rejected { problems: problem.into(), repair: None }),
                }
            }
            Intent::Undo => {
                if let Some(plan) = self.earlier.pop() {
                    self.rewind(plan, false);
                    self.notice = None;
                }
            }
            Intent::Dismiss => self.notice = None,
            Intent::SaveLog => {
                let lines: Vec<_> = self.playback.log.iter().map(|(_, line)| line.to_string() + "\n").collect();
                browser::download("events.log", &lines.concat());
            }
            Intent::SetDark(is_dark) => self.is_dark = Some(is_dark),
            Intent::DragApp(app) => self.dragged_app = app,
            Intent::FileOverhead(is_overhead) => self.is_file_overhead = is_overhead,
        }
    }

    fn rewind(&mut self, plan: Arc<Plan>, to_start_up: bool) {
        // Nodes and containers are known by numbers that mean something else in another run.
        self.selection.take_if(|selection| matches!(selection, Selection::Node(_) | Selection::Container(_)));
        self.playback = Playback::new(plan, self.playback.speed);
        if !to_start_up {
            self.playback.skip_start_up();
        }
    }

    fn submit_form(&mut self) {
        let Some(mut dialog) = self.dialog.take() else { return };
        match dialog.submit(self.world()).map(|change| self.change(change)) {
            Some(Ok(())) => return,
            Some(Err(Rejected { problems, repair: None })) => dialog.blame(&problems),
            Some(Err(repairable)) => return self.complain(repairable),
            None => {}
        }
        self.dialog = Some(dialog);
    }

    fn change_or_complain(&mut self, change: Change) {
        if let Err(rejected) = self.change(change) {
            self.complain(rejected);
        }
    }

    /// Makes a change, or leaves everything as it was.
    fn change(&mut self, change: Change) -> Result<(), Rejected> {
        let before = self.world().plan.clone();
        let rejected = |problems: Problems| Rejected { problems, repair: None };
        match change {
            Change::Now(deed) => {
                self.playback.act(deed).map_err(rejected)?;
                (self.notice, self.dragged_app) = (None, None);
            }
            Change::SetUp(scenario, title, details) => {
                self.rewind(Arc::new(Plan::new(*scenario).map_err(rejected)?), false);
                let title = (!title.is_empty()).then(|| format!("{title} The run starts again."));
                self.notice = title.map(|title| Notice { title, details, is_error: false, repair: None });
            }
            Change::Import(files) => {
                let imported = import::import(&files, Some(&before.scenario))?;
                let names: Vec<_> = files.iter().map(|(name, _)| name.as_str()).collect();
                self.change(Change::SetUp(
                    Box::new(imported.scenario),
                    format!("Loaded {}.", names.join(", ")),
                    imported.notes,
                ))?;
                self.selection = None;
                return Ok(());
            }
        }
        self.earlier.push(before);
        self.earlier.drain(..self.earlier.len().saturating_sub(MAX_UNDO));
        Ok(())
    }

    fn complain(&mut self, rejected: Rejected) {
        let details = rejected.problems.0.iter().map(Problem::to_string).collect();
        let repair = rejected.repair.map(|repair| (repair.what, repair.files));
        self.notice = Some(Notice {
            title: "That was refused, and nothing has changed.".into(),
            details,
            is_error: true,
            repair,
        });
    }
}
