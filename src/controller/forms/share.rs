//! The link to what is on screen.

use std::sync::Arc;

use indexmap::IndexSet;

use super::{Control, Field, Form, Input, Section, Sheet, embed};
use crate::lesson::Lesson;
use crate::link::{Link, Packed};
use crate::model::units;
use crate::scenario::{Plan, Scenario};
use crate::sim::World;
use crate::text::strings;

/// The field that asks for files as they are.
pub(super) const WHOLE_FILES: &str = "whole-files";

/// The link with its scenario or lesson and its comparison, and what of the user's files is left out of those unless
/// it `is_whole`.
pub fn shareable_link(
    link: &Link,
    scenario: &Scenario,
    baseline: Option<&Plan>,
    is_whole: bool,
) -> (Link, Vec<String>) {
    const READABLE: &str = "what is on screen has been read before";
    let mut left_out = IndexSet::new();
    let mut pack = |whole: String, (shared, omitted): (String, Vec<String>)| {
        left_out.extend(omitted);
        Packed::new(if is_whole { &whole } else { &shared })
    };
    let mut pack_scenario = |scenario: &Scenario| {
        let shared = scenario.for_sharing().expect(READABLE);
        pack(scenario.to_toml(), (shared.scenario.to_toml(), strings(shared.left_out)))
    };
    let mut link = link.clone();
    if let Some(lesson) = &link.text {
        let text = lesson.unpack().expect(READABLE);
        link.text = Some(pack(text.clone(), Lesson::for_sharing(&text).expect(READABLE)));
    } else if link.lesson.is_none() {
        link.text = Some(pack_scenario(scenario));
        link.baseline = baseline.map(|plan| pack_scenario(&plan.scenario));
    }
    (link, left_out.into_iter().collect())
}

/// The choice between whole files and their scheduling keys, if there is a difference.
pub(super) fn whole_files_fields(left_out: &[String], input: &Input) -> Vec<Field> {
    if left_out.is_empty() {
        return Vec::new();
    }
    let choice = Field::check(WHOLE_FILES, "Include my files whole", false).wide();
    if input.is_checked(WHOLE_FILES) {
        return vec![choice.hint("Whoever gets this can read everything in them, passwords too.")];
    }
    let hint = format!(
        "Only the keys about scheduling and frameworks are in it. Left out: {}.",
        units::counted(left_out.len(), "item")
    );
    vec![choice.hint(hint), Field::new("left-out", "Left out", Control::Listing(left_out.join("\n"))).wide()]
}

pub struct ShareForm {
    pub link: Link,
    pub baseline: Option<Arc<Plan>>,
    pub home: Option<String>,
}

impl Form for ShareForm {
    fn sheet(&self, input: &Input, world: &World) -> Sheet {
        let home = self.home.as_deref().unwrap_or("./");
        let (link, left_out) =
            shareable_link(&self.link, &world.plan.scenario, self.baseline.as_deref(), input.is_checked(WHOLE_FILES));
        let address = Field::new("link", "Link", Control::Listing(format!("{home}#{}", link.fragment())))
            .hint("It holds the scenario, your actions, your comparison, sweep or search, and this moment. No server sees it.");
        let sections = vec![
            Section::open("", [address.wide()].into_iter().chain(whole_files_fields(&left_out, input)).collect()),
            Section::open("Embed it", embed::fields(self, link, input, world)),
        ];
        Sheet { title: "Share".into(), sections, submit: None }
    }
}
