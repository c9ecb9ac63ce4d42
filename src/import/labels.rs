//! Node labels, which the configuration uses but which Hadoop keeps in a store of its own.

use indexmap::{IndexMap, IndexSet};

use super::Note;
use crate::config::{SchedulerSettings, Settings};
use crate::scenario::{LabelSpec, NodeSpec, Scenario};

/// How many nodes a label gets where no file says.
const NODES_PER_LABEL: u32 = 2;
const MAX_GUESSED: usize = 16;

/// Declares every label in use. Unless the nodes are known one by one, each label that work depends on gets some.
pub fn declare_labels(
    scenario: &mut Scenario,
    recorded: &IndexMap<String, bool>,
    settings: &Settings,
    are_listed: bool,
    notes: &mut Vec<Note>,
) {
    for (name, &exclusive) in recorded {
        scenario.labels.insert(name.clone(), LabelSpec { exclusive });
    }
    let am_label = settings.labels.am_label.as_deref().map(str::trim);
    let mut wanted: IndexSet<String> = am_label.map(str::to_owned).into_iter().collect();
    if let SchedulerSettings::Capacity(capacity) = &settings.scheduler {
        wanted
            .extend(capacity.queues.iter().filter_map(|queue| Some(queue.labels.default.as_ref()?.trim().to_owned())));
    }
    wanted.extend(scenario.apps.iter().filter_map(|app| app.label.clone()));
    wanted.retain(|name| crate::config::check_label_name(name).is_ok());
    let is_new = |name: &&String| !scenario.labels.contains_key(*name);
    let guessed: Vec<_> =
        scenario.nodes.iter().filter_map(|spec| spec.label.as_ref()).chain(&wanted).filter(is_new).cloned().collect();
    for name in IndexSet::<_>::from_iter(guessed) {
        // EMR keeps its masters on nodes that tasks use too.
        let exclusive = am_label != Some(&name);
        notes.push(Note::ExclusivityAssumed { label: name.clone(), exclusive });
        scenario.labels.insert(name, LabelSpec { exclusive });
    }
    wanted.retain(|name| !are_listed && scenario.nodes.iter().all(|spec| spec.label.as_ref() != Some(name)));
    for name in wanted.into_iter().take(MAX_GUESSED) {
        let first = scenario.nodes.iter().any(|spec| spec.first.is_some()).then(|| scenario.pin_node_names());
        let Some(model) = scenario.nodes.first().cloned() else { return };
        notes.push(Note::LabelledNodesAdded { label: name.clone(), count: NODES_PER_LABEL });
        scenario.nodes.push(NodeSpec { count: NODES_PER_LABEL, first, label: Some(name), ..model });
    }
}
