//! Capacity's queues, where they are known only by name.

use indexmap::{IndexMap, IndexSet};

use super::files::ConfigFile;
use crate::config::{CAPACITY, DOMINANT_CALCULATOR, Problem, Settings};
use crate::scenario::{ActionKind, Scenario, divide};

/// Any other queues take this file's place.
pub const FILE: &str = "estimated-queues.xml";
/// The queue that holds what the known queues leave of their parent.
const OTHERS: &str = "others";

/// The queues that applications are submitted or moved to.
pub fn named_in(scenario: &Scenario) -> Vec<String> {
    let targets = scenario.actions.iter().filter_map(|action| match &action.kind {
        ActionKind::Move { queue, .. } => Some(queue),
        _ => None,
    });
    Vec::from_iter(scenario.apps.iter().map(|app| &app.queue).chain(targets).cloned().collect::<IndexSet<_>>())
}

/// `shares` are the parts of their parents that queues are known to have. Their siblings split the rest evenly.
pub fn file(queues: &[String], shares: &IndexMap<String, f64>, settings: &Settings) -> Result<ConfigFile, Problem> {
    let mut children = IndexMap::<String, IndexSet<&str>>::new();
    for queue in queues {
        let names = queue.strip_prefix("root.").unwrap_or(queue).split('.');
        names.filter(|name| !name.is_empty() && !name.contains(',')).fold("root".to_owned(), |parent, name| {
            children.entry(parent.clone()).or_default().insert(name);
            format!("{parent}.{name}")
        });
    }
    let mut keys =
        vec![("user-limit-factor".to_owned(), "-1".to_owned()), ("maximum-am-resource-percent".into(), "0.5".into())];
    keys.extend(
        (settings.resources.names.len() > 2).then(|| ("resource-calculator".into(), DOMINANT_CALCULATOR.into())),
    );
    for (parent, mut names) in children {
        let rest = 1.0 - names.iter().filter_map(|&name| shares.get(name)).sum::<f64>();
        if rest > 0.001 && names.iter().all(|&name| shares.contains_key(name)) {
            names.insert(OTHERS);
        }
        let unknown = names.iter().filter(|&&name| !shares.contains_key(name)).count() as f64;
        let weight = |name: &&str| shares.get(*name).copied().unwrap_or(rest / unknown).max(0.001);
        let percents = divide(100.0, &names.iter().map(weight).collect::<Vec<_>>());
        keys.extend(names.iter().zip(percents).map(|(name, it)| (format!("{parent}.{name}.capacity"), it.to_string())));
        keys.push((format!("{parent}.queues"), Vec::from_iter(names).join(",")));
    }
    keys.iter_mut().for_each(|(key, _)| key.insert_str(0, CAPACITY));
    ConfigFile::of_keys(FILE, keys.iter().map(|(key, value)| (&**key, &**value)))
}
