//! The scenarios in `examples/`, for the Examples menu.

use crate::lesson;
use crate::scenario::Scenario;
use crate::why::INCIDENTS;

pub struct Example {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! examples {
    ($($name:literal),*) => {
        &[$(Example { name: $name, text: include_str!(concat!("../../examples/", $name, ".toml")) }),*]
    };
}

/// The one that a first visit opens on.
pub const FIRST: &str = "small-cluster";
/// The one that a figure shows if it names none.
pub const FIRST_OF_FIGURES: &str = "first-look";

/// The heading of those that open under What if.
pub const FOR_THE_SOLVER: &str = "Questions for the solver";

/// By heading.
pub const EXAMPLES: &[(&str, &[Example])] = &[
    (
        "Start here",
        examples!["small-cluster", "first-look", "stuck-in-accepted", "user-limits", "reservations", "busy-day"],
    ),
    (FOR_THE_SOLVER, examples!["nightly-pipeline", "three-teams"]),
    ("Schedulers and queues", examples!["fifo", "fair-shares", "gpus", "admission", "moving", "moving-fair"]),
    ("Production features", examples!["weights", "auto-queues", "labels", "preemption", "fair-preemption"]),
    ("Masters", examples!["inside-a-master", "by-hand", "spark", "container-updates", "processor-chain"]),
    ("Placement", examples!["placement-processor", "placement-scheduler"]),
    ("Trouble", examples!["failures", "restart"]),
];

/// The name and the text of each example and incident.
fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
    let examples = EXAMPLES.iter().flat_map(|(_, examples)| *examples).map(|example| (example.name, example.text));
    let incidents = INCIDENTS.iter().flat_map(|(_, incidents)| *incidents);
    examples.chain(incidents.map(|incident| (incident.name, incident.text)))
}

/// An example or an incident.
pub fn find(name: &str) -> Option<Scenario> {
    let (_, text) = built_in().find(|(known, _)| *known == name)?;
    Scenario::parse(&format!("{name}.toml"), text).ok()
}

/// Drops a title and a description that are ours, for a scenario that is no longer what they describe.
pub fn forget_built_in_text(scenario: &mut Scenario) {
    if built_in().chain(lesson::built_in()).any(|(_, text)| title_of(text) == scenario.title.as_deref()) {
        scenario.title = None;
        scenario.description = None;
    }
}

/// Of a built-in scenario, without the cost of reading all of it.
pub fn title_of(text: &str) -> Option<&str> {
    text.lines().find_map(|line| line.strip_prefix("title = \"")?.strip_suffix('"'))
}
