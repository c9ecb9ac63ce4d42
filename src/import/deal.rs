//! Moves applications whose queue takes no work to the queues that do.

use crate::config::{SchedulerSettings, Settings};
use crate::model::QueueState;
use crate::scenario::Scenario;

pub fn deal(scenario: &mut Scenario, settings: &Settings, notes: &mut Vec<String>) {
    let leaves: Vec<_> = match &settings.scheduler {
        SchedulerSettings::Fifo => Vec::new(),
        SchedulerSettings::Capacity(capacity) => {
            let open = capacity.queues.iter().filter(|it| it.leaf.is_some() && it.state == QueueState::Running);
            open.map(|queue| queue.path.to_string()).collect()
        }
        SchedulerSettings::Fair(fair) => fair.leaves.iter().map(|path| path.to_string()).collect(),
    };
    let mut turns = leaves.iter().cycle();
    for app in scenario.app_specs_mut() {
        let is_open = leaves.iter().any(|path| *path == app.queue || path.ends_with(&format!(".{}", app.queue)));
        if let Some(leaf) = (!is_open).then(|| turns.next()).flatten() {
            notes.push(format!("`{}` now goes to {leaf}, since `{}` takes no applications.", app.name, app.queue));
            app.queue = leaf.clone();
        }
    }
}
