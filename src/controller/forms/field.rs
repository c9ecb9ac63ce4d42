//! What a form is made of.

use serde::{Deserialize, Serialize};

use super::Input;
use crate::sim::World;
use crate::text::ChecklistItem;

/// The field that says whether an edit happens now or changes the set-up.
pub const WHEN: &str = "when";
/// The option that stands for none of those listed.
pub const OTHER: &str = "…";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    pub title: String,
    pub sections: Vec<Section>,
    /// The label of the button; `None` for a sheet that only shows things.
    pub submit: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    pub title: String,
    pub is_folded: bool,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub id: String,
    pub label: String,
    pub control: Control,
    /// Its value until the user gives another.
    pub initial: String,
    pub hint: String,
    /// The Hadoop key behind it.
    pub key: Option<String>,
    pub is_wide: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Control {
    Text {
        placeholder: String,
    },
    Area {
        placeholder: String,
    },
    /// Values with their labels.
    Select(Vec<(String, String)>),
    Radios(Vec<(String, String)>),
    Check,
    /// A button that gives the field this value.
    Set(String),
    Files,
    /// A button that saves the file of this name.
    Download(String),
    Listing(String),
    Checklist(Vec<ChecklistItem>),
    /// The figure at this address, live. The field's value becomes the height that the figure takes, in pixels.
    Preview(String),
    /// Nothing but the hint.
    Prose,
}

impl Sheet {
    pub fn new(title: impl Into<String>, submit: &'static str, sections: Vec<Section>) -> Self {
        Self { title: title.into(), sections, submit: Some(submit.into()) }
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.sections.iter().flat_map(|section| &section.fields)
    }
}

impl Section {
    pub fn open(title: impl Into<String>, fields: Vec<Field>) -> Self {
        Self { title: title.into(), is_folded: false, fields }
    }

    pub fn folded(title: impl Into<String>, fields: Vec<Field>) -> Self {
        Self { is_folded: true, ..Self::open(title, fields) }
    }

    pub fn when(is_now: bool) -> Self {
        const CHOICES: &[(&str, &str)] = &[
            ("set-up", "Change the set-up, and run again from the start"),
            ("now", "Do it now, as on a live cluster, where Hadoop may refuse"),
        ];
        let choices = CHOICES.iter().map(|&(value, label)| (value.into(), label.into())).collect();
        let field = Field::new(WHEN, "When", Control::Radios(choices)).starting(CHOICES[usize::from(is_now)].0);
        Self::open("When", vec![field.wide()])
    }
}

impl Field {
    pub fn new(id: impl Into<String>, label: &'static str, control: Control) -> Self {
        let (id, label) = (id.into(), label.into());
        Self { id, label, control, initial: String::new(), hint: String::new(), key: None, is_wide: false }
    }

    pub fn text(id: impl Into<String>, label: &'static str, initial: impl ToString) -> Self {
        Self::new(id, label, Control::Text { placeholder: String::new() }).starting(initial)
    }

    /// It may be left empty, which means `otherwise`.
    pub fn optional(
        id: impl Into<String>,
        label: &'static str,
        initial: Option<impl ToString>,
        otherwise: &str,
    ) -> Self {
        let initial = initial.map(|value| value.to_string()).unwrap_or_default();
        Self::new(id, label, Control::Text { placeholder: otherwise.into() }).starting(initial)
    }

    pub fn check(id: impl Into<String>, label: &'static str, initial: bool) -> Self {
        Self::new(id, label, Control::Check).starting(initial)
    }

    pub fn select(id: impl Into<String>, label: &'static str, initial: &str, options: &[(&str, &str)]) -> Self {
        let mut options: Vec<_> = options.iter().map(|&(value, text)| (value.to_owned(), text.to_owned())).collect();
        if options.iter().all(|(value, _)| value != initial) {
            options.push((initial.into(), initial.into()));
        }
        Self::new(id, label, Control::Select(options)).starting(initial)
    }

    /// A choice whose last option brings up a field for anything else; [`Input::picked_or_typed`] reads the two.
    pub fn pick_or_type(
        id: &str,
        label: &'static str,
        initial: &str,
        options: &[(&str, &str)],
        input: &Input,
    ) -> Vec<Self> {
        let picked = Self::select(id, label, initial, &[options, &[(OTHER, "Another…")]].concat());
        let typed = (input.get(id) == OTHER).then(|| Self::text(format!("{id}{OTHER}"), "Namely", ""));
        [picked].into_iter().chain(typed).collect()
    }

    pub fn prose(text: impl Into<String>) -> Self {
        Self::new("", "", Control::Prose).hint(text).wide()
    }

    /// A Hadoop setting, whose default is `otherwise`.
    pub fn setting(world: &World, key: &str, label: &'static str, otherwise: &str) -> Self {
        Self::optional(key, label, world.configuration.get(key), otherwise).keyed(key)
    }

    /// A Hadoop setting with a few values, of which the first is the default.
    pub fn choice(world: &World, key: &str, label: &'static str, options: &[(&str, &str)]) -> Self {
        let value = world.configuration.get(key);
        Self::select(key, label, value.as_deref().map_or(options[0].0, str::trim), options).keyed(key)
    }

    /// A Hadoop setting that is off by default.
    pub fn switch(world: &World, key: &str, label: &'static str) -> Self {
        let is_on = world.configuration.get(key).is_some_and(|value| value.trim().eq_ignore_ascii_case("true"));
        Self::check(key, label, is_on).keyed(key)
    }

    pub fn starting(self, initial: impl ToString) -> Self {
        Self { initial: initial.to_string(), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    pub fn keyed(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    pub fn wide(self) -> Self {
        Self { is_wide: true, ..self }
    }
}
