//! Forms as data: each says which fields it has, given what has been typed so far, and what change they amount to.

mod actions;
mod app;
mod drain;
mod embed;
mod field;
mod files;
mod goal;
mod input;
mod knob;
mod nodes;
mod queue;
mod reserve;
mod settings;
mod share;
mod solve;
mod sweep;
mod ticket;

use serde::{Deserialize, Serialize};

use actions::{AllocateForm, MoveForm, PriorityForm, ResizeForm};
use app::AppForm;
use drain::DrainForm;
pub use field::{Control, Field, Section, Sheet};
pub use files::PASTED;
use files::{ExportForm, ImportForm};
use goal::GoalForm;
use input::Input;
use knob::KnobForm;
pub use nodes::NodeForm;
pub use queue::QueueForm;
use reserve::ReserveForm;
use settings::SettingsForm;
use share::ShareForm;
pub use share::shareable_link;
use solve::SolveForm;
use sweep::SweepForm;
use ticket::TicketForm;

use super::page::Page;
use super::{Command, hadoop};
use crate::config::Problem;
use crate::import::{File, ImportError, Repair};
use crate::link::Search;
use crate::model::{ContainerId, Text};
use crate::scenario::{ActionKind, Knob, Scenario};
use crate::sim::World;

/// The forms that a button can open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FormKind {
    Import,
    Export,
    Share,
    Settings,
    Sweep,
    Solve,
    Goal,
    /// With the path, if that has been chosen.
    Knob(Option<String>),
    Node(NodeForm),
    Drain(Vec<Text>),
    Queue(QueueForm),
    /// In the queue of this path.
    Reserve(Text),
    NewApp,
    /// These five are about the application of this name.
    EditApp(Text),
    Move(Text),
    Priority(Text),
    Allocate(Text),
    Ticket(Text),
    Resize(ContainerId),
}

impl FormKind {
    /// `None` if what it is about has gone.
    fn form(self, page: &Page) -> Option<Box<dyn Form>> {
        Some(match self {
            Self::Import => Box::new(ImportForm),
            Self::Export => Box::new(ExportForm::new(&page.playback)),
            Self::Share => {
                let (baseline, home) = (page.what_if.baseline.clone(), page.mode.home.clone());
                Box::new(ShareForm { link: page.link(), baseline, home })
            }
            Self::Settings => Box::new(SettingsForm),
            Self::Sweep => Box::new(SweepForm),
            Self::Solve => Box::new(SolveForm),
            Self::Goal => Box::new(GoalForm),
            Self::Knob(path) => Box::new(KnobForm(path)),
            Self::Node(form) => Box::new(form),
            Self::Queue(form) => Box::new(form),
            Self::Drain(nodes) => Box::new(DrainForm(nodes)),
            Self::Reserve(queue) => Box::new(ReserveForm(queue)),
            Self::NewApp => Box::new(AppForm::New),
            Self::EditApp(name) => {
                let coming = || Some(page.world().coming_jobs().find(|job| job.name == name)?.plan);
                Box::new(AppForm::Edit(page.world().find_job(&name).map(|job| job.plan.clone()).or_else(coming)?))
            }
            Self::Move(name) => Box::new(MoveForm(name)),
            Self::Priority(name) => Box::new(PriorityForm(name)),
            Self::Allocate(name) => Box::new(AllocateForm(name)),
            Self::Ticket(name) => Box::new(TicketForm::new(page, &name)?),
            Self::Resize(container) => Box::new(ResizeForm(container)),
        })
    }
}

/// A form as the page draws it. The page keeps what is typed, so that typing never waits for the controller.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FormView {
    pub sheet: Sheet,
    /// Each with the id of its field.
    pub errors: Vec<(String, String)>,
    /// The fields that can be made knobs, each with the command that does it.
    pub knobs: Vec<(String, Command)>,
    /// Those that belong to no field.
    pub other_errors: Vec<String>,
    /// What a repair would do.
    pub repair: Option<String>,
}

trait Form {
    fn sheet(&self, input: &Input, world: &World) -> Sheet;

    /// What the input asks for. It counts only if reading the input has turned up no error.
    fn change(&self, _input: &mut Input, _world: &World) -> Option<FormOutcome> {
        None
    }

    /// The path at which the scenario has the field's value, if the field can be made a knob.
    fn path_of(&self, _field: &Field, _world: &World) -> Option<String> {
        None
    }

    /// Whether the input asks for something that happens on the running cluster.
    fn acts(&self, input: &Input) -> bool {
        input.is_now()
    }

    /// The text of a file that the sheet offers for download.
    fn file(&self, _name: &str, _input: &Input, _world: &World) -> Option<String> {
        None
    }

    /// Whether what is typed into it would be missed if files that are dropped on it closed it.
    fn is_worth_keeping(&self) -> bool {
        true
    }
}

pub enum FormOutcome {
    /// It happens on the running cluster.
    Now(ActionKind),
    /// The run starts again on this scenario; with a title and details for the notice.
    SetUp(Box<Scenario>, String, Vec<String>),
    Import(Vec<File>),
    Search(Search),
    /// The scenario has other knobs or goals, and the same run.
    Question(Box<Scenario>),
}

impl FormOutcome {
    pub fn set_up(scenario: Scenario, title: impl Into<String>) -> Self {
        Self::SetUp(Box::new(scenario), title.into(), Vec::new())
    }
}

/// A form that is being filled in.
pub struct Dialog {
    form: Box<dyn Form>,
    sheet: Sheet,
    pub input: Input,
    knobs: Vec<(String, Command)>,
    /// Those that belong to no field.
    other_errors: Vec<String>,
    pub repair: Option<Box<Repair>>,
}

impl Dialog {
    pub(super) fn open(kind: FormKind, page: &Page) -> Option<Self> {
        let (form, input) = (kind.form(page)?, Input::after(page.typed_keys.clone()));
        let mut dialog =
            Self { form, sheet: Sheet::default(), input, knobs: Vec::new(), other_errors: Vec::new(), repair: None };
        dialog.lay_out(page.world());
        if page.study.is_none() {
            dialog.knobs = dialog.sheet.fields().filter_map(|field| dialog.knob_for(field, page.world())).collect();
        }
        Some(dialog)
    }

    pub fn view(&self) -> FormView {
        let errors =
            self.sheet.fields().filter_map(|field| Some((field.id.clone(), self.input.error(&field.id)?.into())));
        FormView {
            sheet: self.sheet.clone(),
            errors: errors.collect(),
            // Making a knob closes the form, which would lose what has been typed.
            knobs: if self.has_unsent_input() { Vec::new() } else { self.knobs.clone() },
            other_errors: self.other_errors.clone(),
            repair: self.repair.as_ref().map(|repair| repair.to_string()),
        }
    }

    fn knob_for(&self, field: &Field, world: &World) -> Option<(String, Command)> {
        let path = self.form.path_of(field, world)?;
        let values = match &field.control {
            Control::Select(options) => options.iter().map(|(value, _)| value.as_str()).collect::<Vec<_>>().join(","),
            Control::Check => "false,true".into(),
            _ => world.plan.suggested_values(&path)?,
        };
        Some((field.id.clone(), Command::AddKnob(Knob { values: Some(values), ..Knob::at(path) })))
    }

    pub fn file(&self, name: &str, world: &World) -> Option<String> {
        self.form.file(name, &self.input, world)
    }

    pub fn type_in(&mut self, field: String, value: String, world: &World) {
        self.input.type_in(field, value);
        self.lay_out(world);
    }

    /// Twice, since fields come and go with the starting values of others.
    fn lay_out(&mut self, world: &World) {
        for _ in 0..2 {
            self.sheet = self.form.sheet(&self.input, world);
            self.input.follow(&self.sheet);
        }
        let command =
            self.command(world).map(|line| Field::new("command", "On a real cluster", Control::Listing(line)));
        self.sheet.sections.extend(command.map(|field| Section::open("", vec![field.wide()])));
    }

    /// The `yarn` command for what has been typed so far. It is read from a copy, so that no error shows early.
    fn command(&self, world: &World) -> Option<String> {
        let mut input = self.form.acts(&self.input).then(|| self.input.clone())?;
        input.clear_errors();
        match self.form.change(&mut input, world)? {
            FormOutcome::Now(action) if !input.has_errors() => hadoop::command(world, &action),
            _ => None,
        }
    }

    pub fn submit(&mut self, world: &World) -> Option<FormOutcome> {
        self.other_errors.clear();
        self.repair = None;
        self.input.clear_errors();
        self.form.change(&mut self.input, world).filter(|_| !self.input.has_errors())
    }

    pub fn has_unsent_input(&self) -> bool {
        self.form.is_worth_keeping() && self.sheet.submit.is_some() && self.input.has_changes()
    }

    /// For a refusal that is about none of the fields.
    pub fn show_refusal(&mut self, ImportError { problems, repair }: ImportError) {
        self.other_errors = problems.0.iter().map(Problem::to_string).collect();
        self.repair = repair;
    }

    /// Puts each problem beside the field that it is about.
    pub fn blame(&mut self, ImportError { problems, repair }: ImportError) {
        self.repair = repair;
        for problem in &problems.0 {
            let key = problem.key.as_deref().unwrap_or_default();
            let is_named = |field: &&Field| {
                field.key.as_deref() == Some(key) || (key.contains('[') && key.ends_with(&format!(".{}", field.id)))
            };
            match self.sheet.fields().filter(is_named).max_by_key(|field| field.id.len()) {
                Some(field) => self.input.refuse(&field.id, &problem.message()),
                None => self.other_errors.push(problem.to_string()),
            }
        }
    }
}
