//! Names and sizes as a reader knows them.

use std::ops::Deref;

use crate::model::{AppId, AttemptId, Label, Names, Place, Resource, ResourceCalculator, Subject, Text, UserId, units};
use crate::trace::Naming;

/// Writes the ids and sizes of one run. Only the run's names are in reach, and nothing of its state.
#[derive(Clone, Copy)]
pub struct Words<'a>(&'a dyn Naming);

impl<'a> Words<'a> {
    pub fn new(run: &'a impl Naming) -> Self {
        Self(run)
    }

    pub(super) fn names(self) -> &'a Names {
        self.0.names()
    }

    pub(super) fn resource_types(self) -> &'a [Text] {
        self.0.resource_types()
    }

    pub(super) fn resource_units(self) -> &'a [Text] {
        self.0.resource_units()
    }

    pub(super) fn calculator(self) -> ResourceCalculator {
        self.0.calculator()
    }

    pub fn app(self, app: AppId) -> String {
        self.0.app_name(app).map_or_else(|| format!("application {app}"), Text::to_string)
    }

    pub fn master(self, attempt: AttemptId) -> String {
        format!("{}’s master", self.app(attempt.app))
    }

    pub fn place(self, place: impl Into<Place>) -> &'a str {
        self.names().place(place)
    }

    pub fn user(self, user: UserId) -> &'a str {
        self.names().user(user)
    }

    pub fn subject(self, subject: Subject) -> String {
        match subject {
            Subject::App(app) => self.app(app),
            Subject::Attempt(attempt) => format!("{}’s attempt {}", self.app(attempt.app), attempt.number),
            Subject::Container(container) => format!("{}’s container {container}", self.app(container.app())),
            Subject::Node(node) => self.place(node).to_owned(),
        }
    }

    /// The nodes of a label, as a plural without an article.
    pub fn partition(self, label: Label) -> String {
        match label {
            Label::NONE => "nodes without a label".into(),
            _ => format!("nodes labelled {}", self.names().label(label)),
        }
    }

    /// Where something holds, with a space in front; nothing for the nodes without a label.
    pub fn on_partition(self, label: Label) -> String {
        if label == Label::NONE { String::new() } else { format!(" on {}", self.partition(label)) }
    }

    pub fn size(self, size: Resource) -> String {
        units::size(size, self.resource_types())
    }

    /// The amount of one resource type in `size`.
    pub(super) fn of_type(self, size: Resource, index: usize) -> String {
        match index {
            0 => units::memory(size.memory()),
            1 => units::counted(size.vcores(), "vcore"),
            _ => format!("{} {}", size.0[index], self.resource_types()[index]),
        }
    }

    /// A size in the types that the scheduler counts.
    pub fn amount(self, size: Resource) -> String {
        match self.0.calculator() {
            ResourceCalculator::Memory => units::memory(size.memory()),
            ResourceCalculator::Dominant => format!("‹{}›", self.size(size)),
        }
    }
}

/// Data with its sentences.
#[derive(Clone, Debug)]
pub struct Worded<T> {
    pub data: T,
    pub text: String,
}

impl<T> Deref for Worded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.data
    }
}

impl<T: PartialEq> PartialEq for Worded<T> {
    fn eq(&self, other: &Self) -> bool {
        self.data == other.data
    }
}
