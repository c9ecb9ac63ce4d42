//! Forms as data: each says which fields it has, given what has been typed so far, and what change they amount to.

mod actions;
mod app;
mod field;
mod files;
mod input;
mod nodes;
mod queue;
mod settings;
mod share;
mod sweep;

use std::rc::Rc;

pub use actions::{AllocateForm, MoveForm, PriorityForm, ResizeForm};
pub use app::AppForm;
pub use field::{Control, Field, Section, Sheet};
pub use files::{ExportForm, ImportForm, PASTED};
pub use input::Input;
pub use nodes::NodeForm;
pub use queue::QueueForm;
pub use settings::SettingsForm;
pub use share::{ShareForm, shareable_link};
pub use sweep::SweepForm;

use super::browser::NamedText;
use crate::config::Problem;
use crate::import::{ImportError, Repair};
use crate::scenario::{ActionKind, Scenario};
use crate::sim::World;
use crate::whatif::Sweep;

pub trait Form {
    fn sheet(&self, input: &Input, world: &World) -> Sheet;

    /// What the input asks for. It counts only if reading the input has turned up no error.
    fn change(&self, _input: &mut Input, _world: &World) -> Option<FormOutcome> {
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
    Import(Vec<NamedText>),
    Sweep(Box<Sweep>),
}

impl FormOutcome {
    pub fn set_up(scenario: Scenario, title: impl Into<String>) -> Self {
        Self::SetUp(Box::new(scenario), title.into(), Vec::new())
    }
}

/// A form that is being filled in.
pub struct Dialog {
    form: Rc<dyn Form>,
    pub sheet: Sheet,
    pub input: Input,
    /// Those that belong to no field.
    pub other_errors: Vec<String>,
    pub repair: Option<Box<Repair>>,
}

impl Dialog {
    /// `typed_earlier` has the Hadoop keys that the user has set in earlier forms, oldest first.
    pub fn open(form: Rc<dyn Form>, typed_earlier: Vec<String>, world: &World) -> Self {
        let input = Input::after(typed_earlier);
        let mut dialog = Self { form, sheet: Sheet::default(), input, other_errors: Vec::new(), repair: None };
        dialog.lay_out(world);
        dialog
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
