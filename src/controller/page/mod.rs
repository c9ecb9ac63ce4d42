//! The page's state, and what each of the user's commands does to it.

mod changes;
mod document;
mod figure;
mod importing;
mod knobs;
mod lessons;
mod opening;
mod operate;
mod remedy;
mod what_if;

use std::rc::Rc;
use std::sync::Arc;

pub use figure::Mode;
pub use lessons::Study;
pub use operate::{PAGE_ROWS, Tables};
pub use remedy::{Remedy, Search};
pub use what_if::{DEFAULT_BUDGET, Exploration, RUN_LIMITS, WhatIf, Work};

use super::forms::{Dialog, FormOutcome};
use super::jobs::{JobId, JobNews, Pool};
use super::{Command, Download, Effect, LogFilter, Setup, examples};
use crate::import::Repair;
use crate::model::{Label, Millis};
use crate::playback::{Lanes, Pane, Playback, Position, Selection, Speed};
use crate::scenario::Plan;
use crate::sim::{Stop, World};
use crate::storage::{self, DocumentId, Progress};
use crate::text::Words;
use crate::trace::{Machine, Record, Weight};
use changes::Earlier;
use document::{Document, SharedDocument, Source};
use knobs::{Ghost, Turning};

pub struct Page {
    pub mode: Mode,
    pub playback: Playback,
    pub selection: Option<Selection>,
    pub tab: Pane,
    /// The machine in the diagram, and the state whose arrows are listed; `None` follows the run.
    pub machine: Option<Machine>,
    pub state: Option<String>,
    pub lanes: Lanes,
    /// The label of the nodes whose queues are shown.
    pub partition: String,
    /// What long lists are narrowed by.
    pub app_search: String,
    pub queue_search: String,
    pub tables: Tables,
    /// The stretch of time that the charts show, unless it is the whole run.
    pub zoom: Option<(Millis, Millis)>,
    pub dialog: Option<Dialog>,
    pub notice: Option<Notice>,
    pub filter: LogFilter,
    /// The log shows its lines up to here even after a jump back, so that they stay under the pointer.
    /// With the world as it was there, which knows the names in those lines.
    log_end: Option<(Position, World)>,
    /// How many of the log's lines the user has scrolled to.
    pub log_rows: usize,
    /// `None` follows the system.
    pub is_dark: Option<bool>,
    /// Whether there has been a command since the last slice of work.
    is_freshly_asked: bool,
    /// The scenarios before the present one, oldest first, each with where its run had got to.
    earlier: Vec<Earlier>,
    pub document: SharedDocument,
    last_document_id: DocumentId,
    last_kept: Option<storage::Work>,
    /// The Hadoop keys that the user has set in forms, oldest first.
    pub typed_keys: Vec<String>,
    pub what_if: WhatIf,
    turning: Turning,
    ghost: Option<Ghost>,
    pub remedy: Option<Remedy>,
    pub study: Option<Study>,
    /// A figure's lesson that has been left. A figure has no menu to find it in.
    pub left_lesson: Option<Study>,
    /// What the user was working on before the lesson, and what she could have undone.
    before_lesson: Option<(Earlier, Vec<Earlier>)>,
    /// How far the user has got in each lesson, as the page's thread last said.
    pub progress: Progress,
    pub pool: Pool,
    /// For the page's thread to carry out.
    pub effects: Vec<Effect>,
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

impl Page {
    pub fn new(Setup { is_full, home, threads }: Setup) -> Self {
        let first = if is_full { examples::FIRST } else { examples::FIRST_OF_FIGURES };
        let plan = examples::find(first).and_then(|first| Plan::new(first).ok());
        let plan = Arc::new(plan.expect("every example is tested"));
        let name = plan.scenario.title.clone().unwrap_or_default();
        Self {
            mode: Mode { views: (!is_full).then(|| vec![Pane::Flow, Pane::Nodes]), home, ..Mode::default() },
            document: Document::new(DocumentId::default(), name, Source::BuiltIn(first.into()), &plan),
            playback: Playback::new(plan, Speed::Story(Weight::Key)),
            selection: None,
            tab: Pane::Flow,
            machine: None,
            state: None,
            lanes: Lanes::default(),
            partition: String::new(),
            app_search: String::new(),
            queue_search: String::new(),
            tables: Tables::default(),
            zoom: None,
            dialog: None,
            notice: None,
            filter: LogFilter { text: String::new(), least: Weight::Detail, only_selected: false, is_hadoops: false },
            log_end: None,
            log_rows: 0,
            is_dark: None,
            is_freshly_asked: true,
            earlier: Vec::new(),
            last_document_id: DocumentId::default(),
            last_kept: None,
            typed_keys: Vec::new(),
            what_if: WhatIf::default(),
            turning: Turning::default(),
            ghost: None,
            remedy: None,
            study: None,
            left_lesson: None,
            before_lesson: None,
            progress: Progress::default(),
            pool: Pool::new(threads),
            effects: Vec::new(),
        }
    }

    pub fn world(&self) -> &World {
        self.playback.world()
    }

    /// Whether what is on screen is what a first visit opens on, or has grown out of that.
    pub fn is_first_example(&self) -> bool {
        self.study.is_none() && self.document.borrow().source == Source::BuiltIn(examples::FIRST.into())
    }

    pub fn can_undo(&self) -> bool {
        !self.earlier.is_empty()
    }

    /// This scenario before its last change.
    pub fn previous_plan(&self) -> Option<Arc<Plan>> {
        let earlier = self.earlier.last().filter(|earlier| Rc::ptr_eq(&earlier.document, &self.document));
        earlier.map(|earlier| earlier.plan.clone())
    }

    pub fn is_selected(&self, selection: &Selection) -> bool {
        self.selection.as_ref() == Some(selection)
    }

    /// The chosen partition; that of the nodes without a label while this run has no such label.
    pub fn partition(&self) -> Label {
        let rm = &self.world().rm;
        let exists = |label: &Label| rm.scheduler.cluster.labels.iter().any(|(known, _)| known == *label);
        rm.kernel.names.find_label(&self.partition).filter(exists).unwrap_or(Label::NONE)
    }

    /// Up to where the log and the sequence diagram show lines, and the world at that position.
    pub fn log_end(&self) -> (Position, &World) {
        match &self.log_end {
            Some((end, world)) if *end > self.playback.position() => (*end, world),
            _ => (self.playback.position(), self.world()),
        }
    }

    /// Whether [`Self::work`] has anything to do that does not wait for the pool.
    pub fn is_busy(&self) -> bool {
        self.playback.is_busy()
            || self.is_travelling()
            || self.is_ghost_running()
            || (self.tab == Pane::Compare && self.what_if.has_work)
    }

    /// Whether the run is on its way to where the user or a lesson wants it.
    pub fn is_travelling(&self) -> bool {
        self.playback.is_travelling()
            || self.turning.is_awaited
            || self.study.as_ref().is_some_and(|study| study.course.is_under_way())
    }

    pub fn work(&mut self, elapsed: f64, has_time: &dyn Fn() -> bool) {
        self.take_wanted_value();
        let was_moving = self.is_travelling() || self.playback.is_playing;
        self.playback.followed_job = self.selection.as_ref().and_then(|selection| selection.job(self.world()));
        self.playback.told = self.lines();
        if let Some(Study { course, .. }) = &mut self.study {
            while course.is_under_way() && has_time() {
                self.playback.travel(has_time);
                course.direct(&mut self.playback);
            }
        }
        self.playback.work(elapsed, has_time);
        self.keep_to_range();
        self.work_on_ghost(has_time);
        if std::mem::take(&mut self.is_freshly_asked) || was_moving {
            self.follow_selection();
        }
        if self.tab == Pane::Compare {
            self.what_if.follow(&self.playback.world().plan);
            self.what_if.work(&mut self.pool, has_time);
        }
        let wanted: Vec<_> = self.what_if.jobs().chain(self.remedy.as_ref().and_then(Remedy::job)).collect();
        self.pool.keep_only(&wanted);
    }

    pub fn hear_from_job(&mut self, id: JobId, news: JobNews) {
        if news.is_done {
            self.pool.note_done(id);
        }
        match self.remedy.as_mut().filter(|remedy| remedy.job() == Some(id)) {
            Some(remedy) => remedy.hear(news),
            None => self.what_if.hear(id, news),
        }
    }

    pub fn handle(&mut self, command: Command) {
        self.is_freshly_asked = true;
        if !command.is_part_of_drag() {
            self.take_wanted_value();
            // A run on its way back to the moment of a turn goes on, so that the next turn still finds that moment.
            self.turning.is_awaited &= self.playback.is_travelling() && !command.moves_the_run();
        }
        if command.moves_the_run() {
            self.reset_log();
            self.state = None;
            self.notice.take_if(|notice| !notice.is_error && notice.details.is_empty());
        }
        match command {
            Command::Play => self.play(),
            Command::Pause => self.playback.pause(),
            Command::Stride(stride) => self.playback.stride(stride),
            Command::StepBack(lines) => self.playback.step_back(lines),
            Command::RunUntil(cue) => self.playback.run_until(*cue),
            Command::Seek(moment) => self.playback.seek(moment),
            Command::Revisit(moment) => {
                self.log_end.get_or_insert_with(|| (self.playback.position(), self.playback.world().clone()));
                self.playback.seek(moment);
            }
            Command::SetSpeed(speed) => self.playback.speed = speed,
            Command::Rewind => self.rewind(self.world().plan.clone()),
            Command::CancelSurvey => self.playback.survey.cancel(),

            Command::Select(_) | Command::SelectNodeAt(_) if self.is_selection_pinned() => {}
            Command::Select(selection) => self.select(selection),
            Command::SelectNodeAt(index) => {
                let (nodes, names) = (&self.world().nodes, &self.world().rm.kernel.names);
                self.select(nodes.iter().nth(index).map(|node| Selection::Node(names.place(node.id).clone())));
            }
            Command::ShowTab(tab) => self.show_tab(tab),
            Command::ShowMachine(machine, state) => {
                self.tab = Pane::Machines;
                self.machine = Some(machine);
                self.state = state;
            }
            Command::ShowPartition(label) => self.partition = label,
            Command::ShowLanes(lanes) => self.lanes = lanes,
            Command::SearchApps(text) => self.app_search = text,
            Command::SearchQueues(text) => self.queue_search = text,
            Command::Operate(command) => self.handle_table(command),
            Command::Zoom(stretch) => self.zoom = stretch,
            Command::GoToWait(name) => self.go_to_wait(name),
            Command::FilterLog(filter) => self.filter = filter,
            Command::ShowLogRows(rows) => self.log_rows = rows,
            Command::SetDark(is_dark) => self.is_dark = is_dark,
            Command::Expand(is_expanded) => self.mode.is_expanded = is_expanded,
            Command::Dismiss => self.notice = None,

            Command::Act(kind) => self.change_or_complain(FormOutcome::Now(kind)),
            Command::RemoveApp(name) => {
                self.edit(format!("Removed {name}."), |scenario| scenario.replace_app(&name, None));
            }
            Command::ForgetAction(index) => self.forget_action(index),
            Command::OpenForm(kind) => {
                self.playback.pause();
                self.dialog = Dialog::open(kind, self);
            }
            Command::Type(field, value) => {
                if let Some(dialog) = &mut self.dialog {
                    dialog.type_in(field, value, self.playback.world());
                }
            }
            Command::SubmitForm => self.submit_form(),
            Command::CloseForm => self.dialog = None,
            Command::Undo => self.undo(),

            Command::Turn { path, value } => self.ask_for_value(path, value),
            Command::DragGuarantee { queue, percent } => self.ask_for_guarantee(&queue, percent),
            Command::AddKnob(knob) => self.add_knob(knob),
            Command::RemoveKnob(path) => self.remove_knob(&path),
            Command::RemoveGoal(index) => self.remove_goal(index),
            Command::ResetKnobs => self.reset_knobs(),
            Command::ApplyValues(values) => self.apply_values(values),
            Command::TryScheduler(scheduler) => self.try_scheduler(&scheduler),
            Command::KeepAsBaseline(baseline) => self.keep_as_baseline(baseline),
            Command::CancelWhatIf => self.what_if.cancel(),
            Command::ApplyFix(index) => self.apply_fix(index),
            Command::SearchForFixes(goes_on) => self.search_for_fixes(goes_on),

            Command::GoToStep(index) => self.go_to_step(index),
            Command::Answer(choice) => {
                if let Some(study) = &mut self.study {
                    study.course.choice = Some(choice);
                }
            }
            Command::SolveGoal => self.solve_goal(),
            Command::LeaveLesson { is_done } => self.leave_lesson(is_done),
            Command::ReopenLesson => self.reopen_lesson(),

            Command::Open(opening) => self.resume(Some(opening), None, false),
            Command::OpenAfresh(opening) => self.resume(Some(opening), Some(super::catalog::first_example()), true),
            Command::StartEmpty => self.start_empty(),
            Command::Import(files) => self.take_files(files),
            Command::Repair => self.repair(),
            Command::Download(download) => self.download(download),
            Command::Stored(news) => self.hear_from_storage(news),
        }
    }

    fn play(&mut self) {
        if self.playback.standstill() == Some(Stop::Ended) || self.is_at_end_of_range() {
            self.rewind(self.world().plan.clone());
        }
        self.playback.play();
    }

    /// A figure gains the view, if it is led to one that it lacks.
    fn show_tab(&mut self, tab: Pane) {
        self.tab = tab;
        self.mode
            .views
            .iter_mut()
            .filter(|views| !self.mode.is_expanded && !views.contains(&tab))
            .for_each(|views| views.push(tab));
        self.notice.take_if(|notice| !notice.is_error);
    }

    pub fn select(&mut self, selection: Option<Selection>) {
        self.is_freshly_asked = true;
        self.selection = selection;
        if self.controls().is_none() {
            self.machine = None;
        }
    }

    fn download(&mut self, download: Download) {
        let (file, text) = match download {
            Download::Log => ("events.log".into(), Some(self.log_text())),
            Download::Comparison => ("comparison.csv".into(), self.what_if.comparison_csv()),
            Download::Sweep => ("sweep.csv".into(), self.what_if.sweep_csv()),
            Download::FromForm(file) => {
                let text = self.dialog.as_ref().and_then(|dialog| dialog.file(&file, self.world()));
                (file, text)
            }
        };
        self.effects.extend(text.map(|text| Effect::Download { file, text }));
    }

    fn log_text(&self) -> String {
        let (lines, words) = (self.playback.recent_lines(self.playback.position()), Words::new(self.world()));
        let text = |record: &Record| match self.filter.is_hadoops {
            true => words.hadoop().lines(record).iter().map(|line| line.written_at(record.time) + "\n").collect(),
            false => words.line(record) + "\n",
        };
        let mut lines: Vec<String> = lines.map(|logged| text(&logged.record)).collect();
        lines.reverse();
        lines.concat()
    }

    fn reset_log(&mut self) {
        self.log_end = None;
        self.log_rows = 0;
    }

    fn rewind(&mut self, plan: Arc<Plan>) {
        // A container's number means something else in another run.
        self.selection.take_if(|selection| matches!(selection, Selection::Container(_)));
        self.playback.start_again(plan);
        self.reset_log();
    }
}
