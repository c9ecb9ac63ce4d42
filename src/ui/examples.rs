//! The scenarios in `examples/`, for the Examples menu.

use crate::scenario::Scenario;

pub struct Example {
    pub name: &'static str,
    text: &'static str,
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

pub fn find(name: &str) -> Option<&'static Example> {
    EXAMPLES.iter().flat_map(|(_, examples)| *examples).find(|example| example.name == name)
}

/// Of a built-in scenario, without the cost of reading all of it.
pub fn title_of(text: &str) -> Option<&str> {
    text.lines().find_map(|line| line.strip_prefix("title = \"")?.strip_suffix('"'))
}

impl Example {
    pub fn title(&self) -> &'static str {
        title_of(self.text).unwrap_or(self.name)
    }

    pub fn scenario(&self) -> Scenario {
        Scenario::parse(&format!("{}.toml", self.name), self.text).expect("every example is tested")
    }
}
