//! Checks of `after`, by which applications wait for others.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{ActionKind, FieldProblem, Scenario};

/// What is wrong with the scenario's dependencies, each with the path of the application that has it.
pub(super) fn problems(scenario: &Scenario, is_submitted: impl Fn(&str) -> bool) -> Vec<(String, FieldProblem)> {
    let mut found = Vec::new();
    for (index, action) in scenario.actions.iter().enumerate() {
        if matches!(&action.kind, ActionKind::Submit(spec) if !spec.after.is_empty()) {
            found.push((format!("actions[{index}].submit"), FieldProblem::AfterInAction));
        }
    }
    if scenario.apps.iter().all(|app| app.after.is_empty()) {
        return found;
    }
    let mut places: FxHashMap<String, usize> = FxHashMap::default();
    for (place, app) in scenario.apps.iter().enumerate().filter(|(_, app)| app.count as usize <= super::MAX_APPS) {
        places.extend(app.names().chain([app.name.clone()]).map(|name| (name, place)));
        if places.len() > 2 * super::MAX_APPS {
            return found;
        }
    }
    for (place, app) in scenario.apps.iter().enumerate() {
        let is_generator = |name: &String| scenario.generate.iter().any(|generator| generator.name == *name);
        let unknown =
            app.after.iter().filter(|name| !places.contains_key(*name) && !is_generator(name) && !is_submitted(name));
        found.extend(unknown.map(|name| (format!("apps[{place}]"), why_unknown(scenario, name))));
    }
    let awaited = |place: usize| scenario.apps[place].after.iter().filter_map(|name| places.get(name).copied());
    if let Some(cycle) = find_cycle(scenario.apps.len(), awaited) {
        let names = cycle.iter().map(|&place| scenario.apps[place].name.clone()).collect();
        found.push((format!("apps[{}]", cycle[0]), FieldProblem::WaitsForItself(names)));
    }
    found
}

fn why_unknown(scenario: &Scenario, name: &str) -> FieldProblem {
    let is_action =
        scenario.actions.iter().any(|action| matches!(&action.kind, ActionKind::Submit(spec) if spec.name == name));
    if is_action { FieldProblem::AwaitsAction(name.into()) } else { FieldProblem::NoSuchApp(name.into()) }
}

/// A depth-first search with a stack of its own, since a chain may be as long as the list of applications.
fn find_cycle<Next: Iterator<Item = usize>>(count: usize, awaited: impl Fn(usize) -> Next) -> Option<Vec<usize>> {
    let mut is_seen = vec![false; count];
    for start in 0..count {
        let mut way = IndexMap::from([(start, awaited(start))]);
        while let Some((_, rest)) = way.last_mut() {
            let Some(next) = rest.next() else {
                way.pop();
                continue;
            };
            if let Some(first) = way.get_index_of(&next) {
                return Some(way.into_keys().skip(first).collect());
            } else if !std::mem::replace(&mut is_seen[next], true) {
                way.insert(next, awaited(next));
            }
        }
    }
    None
}
