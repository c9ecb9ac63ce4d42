//! The scenarios in `examples/`, for the Examples menu.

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

/// By heading. The page opens on the very first.
pub const EXAMPLES: &[(&str, &[Example])] = &[
    ("Start here", examples!["first-look", "stuck-in-accepted", "user-limits", "reservations", "busy-day"]),
    ("Schedulers and queues", examples!["fifo", "fair-shares", "gpus", "admission", "moving", "moving-fair"]),
    ("Production features", examples!["weights", "auto-queues", "labels", "preemption", "fair-preemption"]),
    ("Masters", examples!["inside-a-master", "by-hand", "spark", "container-updates", "processor-chain"]),
    ("Placement", examples!["placement-processor", "placement-scheduler"]),
    ("Trouble", examples!["failures", "restart"]),
];

/// An example or an incident.
pub fn find(name: &str) -> Option<Scenario> {
    let examples = EXAMPLES.iter().flat_map(|(_, examples)| *examples).map(|example| (example.name, example.text));
    let incidents =
        INCIDENTS.iter().flat_map(|(_, incidents)| *incidents).map(|incident| (incident.name, incident.text));
    let (_, text) = examples.chain(incidents).find(|(known, _)| *known == name)?;
    Scenario::parse(&format!("{name}.toml"), text).ok()
}

/// Of a built-in scenario, without the cost of reading all of it.
pub fn title_of(text: &str) -> Option<&str> {
    text.lines().find_map(|line| line.strip_prefix("title = \"")?.strip_suffix('"'))
}
