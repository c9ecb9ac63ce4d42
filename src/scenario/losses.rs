//! What a change takes out of a scenario along the way, in sentences that name each thing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Action, ActionKind, Configuration, Expectation, Scenario, is_scheduler_key};
use crate::config::is_about_scheduling;
use crate::model::units;

const MAX_NAMED: usize = 8;

/// A sentence that lists `names`, unless there are none.
fn naming(start: &str, names: Vec<String>) -> Option<String> {
    (!names.is_empty()).then(|| format!("{start}: {}.", units::some_of(names, MAX_NAMED)))
}

impl Scenario {
    /// The files and the settings that `after` lacks.
    pub(crate) fn configuration_lost_in(&self, after: &Self) -> Vec<String> {
        let gone = self.config.files.iter().filter(|file| !after.config.files.contains(file));
        let mut found = Vec::from_iter(naming("Replaced", gone.map(|file| file.name().into()).collect()));
        let (Ok(old), Ok(new)) = (Configuration::of(self), Configuration::of(after)) else { return found };
        let is_set = |key: &str| self.config.set.contains_key(key);
        let set = self.config.set.iter().filter(|(key, _)| old.get(key) != new.get(key));
        let set = set.map(|(key, value)| format!("`{key}={}`", value.0));
        found.extend(naming("Keys that were set over the files, and no longer count", set.collect()));
        // That the queues went with their file needs no list.
        let unset = old.properties.keys().filter(|key| is_about_scheduling(key) && !is_scheduler_key(key));
        let unset = unset.filter(|key| !new.properties.contains(key) && !is_set(key));
        found.extend(naming("Back at Hadoop's default", unset.map(|key| format!("`{key}`")).collect()));
        found
    }

    /// The actions, expectations and preferred nodes that `after` lacks, since what they named is gone.
    pub(crate) fn dependents_lost_in(&self, after: &Self) -> Vec<String> {
        let mut kept = FxHashMap::<String, usize>::default();
        after.actions.iter().for_each(|action| *kept.entry(describe(action)).or_default() += 1);
        let mut actions: Vec<_> = self.actions.iter().map(describe).collect();
        actions.retain(|action| kept.get_mut(action).filter(|left| **left > 0).map(|left| *left -= 1).is_none());
        let subject = |it: &Expectation| it.app.clone().or(it.queue.clone()).unwrap_or("all applications".into());
        let expectations = self.expect.iter().filter(|it| !after.expect.contains(it)).map(subject);
        let hosts = |app: &super::AppSpec| app.stages.iter().map(|stage| stage.hosts.len()).sum::<usize>();
        let hosts_before: FxHashMap<_, _> = self.apps.iter().map(|app| (&app.name, hosts(app))).collect();
        let without_hosts = after.apps.iter().filter(|app| hosts_before.get(&app.name) > Some(&hosts(app)));
        let found = [
            naming("Actions removed", actions),
            naming("Expectations removed, of", expectations.collect()),
            naming("Preferred nodes removed, of", without_hosts.map(|app| app.name.clone()).collect()),
        ];
        found.into_iter().flatten().collect()
    }

    /// The nodes, applications and generators that `after` has others in place of.
    pub(crate) fn work_lost_in(&self, after: &Self) -> Vec<String> {
        let names = |scenario: &Self| {
            let apps = scenario.apps.iter().map(|app| app.name.clone());
            apps.chain(scenario.generate.iter().map(|generator| generator.name.clone())).collect::<Vec<_>>()
        };
        let kept = FxHashSet::from_iter(names(after));
        let apps = names(self).into_iter().filter(|name| !kept.contains(name));
        let nodes = self.nodes.iter().filter(|spec| !after.nodes.contains(spec));
        let nodes = nodes.map(|spec| format!("{} of {}", spec.count, units::memory(spec.memory.0)));
        let found = [naming("Applications replaced", apps.collect()), naming("Nodes replaced", nodes.collect())];
        found.into_iter().flatten().collect()
    }
}

/// Without the details, which an edit may change while the action stays.
fn describe(action: &Action) -> String {
    let kind = <&str>::from(&action.kind).replace('_', " ");
    let subject = match &action.kind {
        ActionKind::Submit(_) | ActionKind::AddNodes(_) => None,
        other => other.app().or(other.node()),
    };
    format!("{kind}{} at {}", subject.map(|name| format!(" {name}")).unwrap_or_default(), units::duration(action.at.0))
}
