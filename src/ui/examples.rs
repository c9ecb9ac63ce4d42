//! The scenarios in `examples/`, for the Examples menu.

use crate::scenario::Scenario;

pub struct Example {
    file: &'static str,
    text: &'static str,
}

macro_rules! examples {
    ($($name:literal),*) => {
        &[$(Example { file: concat!($name, ".toml"), text: include_str!(concat!("../../examples/", $name, ".toml")) }),*]
    };
}

/// By heading. The page opens on the very first.
pub const EXAMPLES: &[(&str, &[Example])] = &[
    ("Start here", examples!["first-look", "stuck-in-accepted", "user-limits", "reservations"]),
    ("Schedulers and queues", examples!["fifo", "fair-shares", "gpus", "admission", "moving", "moving-fair"]),
    ("Masters", examples!["inside-a-master", "by-hand", "spark", "container-updates", "processor-chain"]),
    ("Placement", examples!["placement-processor", "placement-scheduler"]),
    ("Trouble", examples!["failures", "restart"]),
];

impl Example {
    pub fn title(&self) -> &'static str {
        let title = self.text.lines().find_map(|line| line.strip_prefix("title = \"")?.strip_suffix('"'));
        title.unwrap_or(self.file)
    }

    pub fn scenario(&self) -> Scenario {
        Scenario::parse(self.file, self.text).expect("every example is tested")
    }
}
