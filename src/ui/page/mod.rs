//! The page's state, and what each of the user's intents does to it.

mod changes;
mod document;
mod importing;
mod intent;
mod lessons;
mod opening;
mod remedy;
mod scenarios;
mod what_if;

use std::rc::Rc;
use std::sync::Arc;

pub use intent::{Intent, Menu};
pub use lessons::Study;
pub use opening::Mode;
pub use remedy::Remedy;
pub use scenarios::{ListIntent, Question, ScenarioList};
pub use what_if::{EFFORT, WhatIf, Work};

use super::forms::{Dialog, ExportForm, FormOutcome};
use super::local_storage::storage;
use super::{browser, examples};
use crate::import::Repair;
use crate::model::{Label, Text};
use crate::playback::{Moment, Pane, Playback, Selection, Speed};
use crate::scenario::Plan;
use crate::sim::{Stop, World};
use crate::storage::Entry;
use crate::trace::{Machine, Weight};
use changes::Earlier;
use document::{Document, SharedDocument, Source};

pub struct Page {
    pub mode: Mode,
    pub playback: Playback,
    pub selection: Option<Selection>,
    pub tab: Pane,
    /// The machine in the diagram, and the state whose arrows are listed; `None` follows the run.
    pub machine: Option<Machine>,
    pub state: Option<&'static str>,
    /// The nodes whose queues are shown.
    pub partition: Label,
    /// What long lists of applications and of queues are narrowed by.
    pub searches: [String; 2],
    pub dialog: Option<Dialog>,
    pub scenario_list: Option<ScenarioList>,
    pub notice: Option<Notice>,
    pub menu: Option<Menu>,
    pub filter: LogFilter,
    /// The log shows its lines up to here even after a jump back, so that they stay under the pointer.
    pub log_end: Moment,
    /// How many of its lines the user has scrolled to.
    pub log_rows: usize,
    /// `None` follows the system.
    pub is_dark: Option<bool>,
    /// The application that is being dragged onto a queue.
    pub dragged_app: Option<Text>,
    pub is_file_overhead: bool,
    /// Whether there has been an intent since the last slice of work.
    pub(super) is_freshly_asked: bool,
    /// The scenarios before the present one, oldest first, each with where its run had got to.
    earlier: Vec<Earlier>,
    pub document: SharedDocument,
    last_kept: Option<(SharedDocument, Entry)>,
    /// Whether the store has refused what is on screen, and whether it has refused progress in a lesson.
    pub is_unsaved: bool,
    is_progress_unsaved: bool,
    /// The Hadoop keys that she has set in forms, oldest first.
    typed_keys: Vec<String>,
    pub what_if: WhatIf,
    pub remedy: Option<Remedy>,
    pub study: Option<Study>,
    /// What the user was working on, and what she could have undone.
    before_lesson: Option<(Earlier, Vec<Earlier>)>,
}

/// A message about the last thing that the user did.
#[derive(Default)]
pub struct Notice {
    pub title: String,
    pub details: Vec<String>,
    pub is_error: bool,
    pub repair: Option<Box<Repair>>,
    /// Whether the runs before and after the change are A and B.
    pub offers_comparison: bool,
    /// Whether it tells of a change, which Undo would take back.
    pub is_undoable: bool,
}

impl Notice {
    fn titled(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    fn of_change(title: impl Into<String>, details: Vec<String>) -> Self {
        Self { details, is_undoable: true, ..Self::titled(title) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct LogFilter {
    pub text: String,
    pub least: Weight,
    pub only_selected: bool,
}

impl Page {
    pub fn new(mode: Mode) -> Self {
        let plan = examples::find(examples::FIRST).and_then(|first| Plan::new(first).ok());
        let plan = Arc::new(plan.expect("every example is tested"));
        let name = plan.scenario.title.clone().unwrap_or_default();
        let document = Document::new(name, Source::BuiltIn(examples::FIRST.into()), &plan);
        let mut playback = Playback::new(plan, Speed::Story(Weight::Key));
        playback.skip_start_up();
        Self {
            mode,
            playback,
            selection: None,
            tab: Pane::Flow,
            machine: None,
            state: None,
            partition: Label::NONE,
            searches: Default::default(),
            dialog: None,
            notice: None,
            menu: None,
            filter: LogFilter { text: String::new(), least: Weight::Detail, only_selected: false },
            log_end: Moment::default(),
            log_rows: 0,
            is_dark: None,
            dragged_app: None,
            is_file_overhead: false,
            is_freshly_asked: true,
            earlier: Vec::new(),
            what_if: WhatIf::default(),
            document,
            last_kept: None,
            is_unsaved: false,
            is_progress_unsaved: false,
            typed_keys: Vec::new(),
            scenario_list: None,
            remedy: None,
            study: None,
            before_lesson: None,
        }
    }

    pub fn world(&self) -> &World {
        &self.playback.world
    }

    pub fn can_undo(&self) -> bool {
        !self.earlier.is_empty()
    }

    /// This scenario before its last change.
    pub fn previous_plan(&self) -> Option<Arc<Plan>> {
        let earlier = self.earlier.last().filter(|earlier| Rc::ptr_eq(&earlier.document, &self.document));
        earlier.map(|earlier| earlier.plan.clone())
    }

    pub fn has_dialog(&self) -> bool {
        self.dialog.is_some() || self.scenario_list.is_some()
    }

    pub fn is_selected(&self, selection: &Selection) -> bool {
        self.selection.as_ref() == Some(selection)
    }

    pub fn is_busy(&self) -> bool {
        self.playback.is_busy()
            || self.is_travelling()
            || self.remedy.as_ref().is_some_and(|remedy| remedy.is_running)
            || (self.tab == Pane::Compare && self.what_if.is_busy())
    }

    /// Whether the run is on its way to where the user or a lesson wants it.
    pub fn is_travelling(&self) -> bool {
        self.playback.is_travelling() || self.study.as_ref().is_some_and(|study| study.course.is_under_way())
    }

    pub fn work(&mut self, elapsed: f64, has_time: impl Fn() -> bool) {
        if let Some(Study { course, .. }) = &mut self.study {
            while course.is_under_way() && has_time() {
                self.playback.travel(&has_time);
                course.direct(&mut self.playback);
            }
        }
        let was_moving = self.is_travelling() || self.playback.is_playing;
        self.playback.work(elapsed, &has_time);
        if std::mem::take(&mut self.is_freshly_asked) || was_moving {
            self.follow_selection();
        }
        if let Some(remedy) = self.remedy.as_mut().filter(|remedy| remedy.is_running) {
            remedy.is_running = !remedy.search.work(&has_time);
        }
        if self.tab == Pane::Compare {
            self.what_if.follow(&self.playback.world.plan);
            self.what_if.work(&has_time);
        }
    }

    pub fn handle(&mut self, intent: Intent) {
        self.is_freshly_asked = true;
        let playback = &mut self.playback;
        if intent.moves_the_run() {
            (self.log_end, self.log_rows, self.state) = Default::default();
            self.notice.take_if(|notice| !notice.is_error && notice.details.is_empty());
        }
        if !matches!(intent, Intent::ShowMenu(_)) {
            self.menu = None;
        }
        match intent {
            Intent::Play => {
                if playback.stopped == Some(Stop::Ended) {
                    self.rewind(self.world().plan.clone());
                }
                self.playback.play();
            }
            Intent::Pause => playback.pause(),
            Intent::Stride(stride) => playback.stride(stride),
            Intent::StepBack => playback.step_back(),
            Intent::RunUntil(cue) => playback.run_until(cue),
            Intent::Seek(moment) => playback.seek(moment),
            Intent::Revisit(moment) => {
                self.log_end = self.log_end.max(playback.position);
                playback.seek(moment);
            }
            Intent::SetSpeed(speed) => playback.speed = speed,
            Intent::Rewind => self.rewind(self.world().plan.clone()),
            Intent::RewindToStartUp => playback.seek(Moment::default()),
            Intent::CancelSurvey => playback.survey.cancel(),
            Intent::Select(selection) => (self.selection, self.machine) = (selection, None),
            Intent::ShowTab(tab) => {
                (self.tab, self.notice) = (tab, self.notice.take().filter(|notice| notice.is_error))
            }
            Intent::ShowMachine(machine, state) => {
                (self.tab, self.machine, self.state) = (Pane::Machines, Some(machine), state)
            }
            Intent::ShowPartition(label) => self.partition = label,
            Intent::Search(list, text) => self.searches[list] = text,
            Intent::Filter(filter) => self.filter = filter,
            Intent::Act(kind) => self.change_or_complain(FormOutcome::Now(kind)),
            Intent::Edit(title, edit) => self.edit(title, &*edit),
            Intent::TryScheduler(scheduler) => self.try_scheduler(scheduler),
            Intent::KeepAsBaseline(plan) => self.keep_as_baseline(plan),
            Intent::ApplyFix(index) => self.apply_fix(index),
            Intent::SearchForFixes(goes_on) => self.remedy.iter_mut().for_each(|remedy| remedy.is_running = goes_on),
            Intent::CancelWhatIf => self.what_if.cancel(),
            Intent::GoToStep(index) => self.go_to_step(index),
            Intent::Answer(choice) => self.study.iter_mut().for_each(|study| study.course.choice = Some(choice)),
            Intent::LeaveLesson(is_done) => self.leave_lesson(is_done),
            Intent::OpenExport => {
                let (world, survey) = (&playback.world, &playback.survey);
                let latest = if survey.world.now >= world.now { &survey.world } else { world };
                let form = ExportForm {
                    metrics: Rc::new(survey.metrics.clone()),
                    configuration: latest.configuration.clone(),
                };
                self.handle(Intent::open(form));
            }
            Intent::SelectNodeAt(index) => {
                let node = playback.world.nodes.iter().nth(index);
                self.selection =
                    node.map(|node| Selection::Node(playback.world.rm.kernel.names.place(node.id).clone()));
            }
            Intent::Open(form) => {
                playback.pause();
                self.dialog = Some(Dialog::open(form, self.typed_keys.clone(), self.world()));
            }
            Intent::Type(field, value) => {
                if let Some(dialog) = &mut self.dialog {
                    dialog.type_in(field, value, &playback.world);
                }
            }
            Intent::SubmitForm => self.submit_form(),
            Intent::CloseDialog => (self.dialog, self.scenario_list) = (None, None),
            Intent::ShowMenu(menu) => self.menu = menu,
            Intent::Follow(link) => self.follow(Ok(*link), Vec::new(), "the link"),
            Intent::Import(files) => self.take_files(files, None),
            Intent::Repair(repair) => self.take_files(Ok(repair.files.clone()), Some(&repair)),
            Intent::List(intent) => self.handle_list(intent),
            Intent::Undo => self.undo(),
            Intent::Dismiss => self.notice = None,
            Intent::ShowLogRows(rows) => self.log_rows = rows,
            Intent::SaveLog => {
                let lines: Vec<_> =
                    playback.log.up_to(playback.position).map(|(_, line)| line.to_string() + "\n").collect();
                browser::download("events.log", &lines.concat());
            }
            Intent::SetDark(is_dark) => self.is_dark = is_dark,
            Intent::ChooseDark(is_dark) => {
                self.is_dark = Some(is_dark);
                if self.is_full() && storage().set_dark(is_dark).is_err() {
                    self.tell_of_full_store("Your choice of theme is not saved.");
                }
            }
            Intent::Expand(is_expanded) => self.mode.is_expanded = is_expanded,
            Intent::DragApp(app) => self.dragged_app = app,
            Intent::FileOverhead(is_overhead) => self.is_file_overhead = is_overhead,
        }
    }

    fn rewind(&mut self, plan: Arc<Plan>) {
        // A container's number means something else in another run.
        self.selection.take_if(|selection| matches!(selection, Selection::Container(_)));
        self.playback.start_again(plan);
        (self.log_end, self.log_rows, self.partition) = (Moment::default(), 0, Label::NONE);
    }
}
