//! What a change takes out of a scenario along the way.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Action, Configuration, Expectation, Scenario, is_scheduler_key};
use crate::config::is_about_scheduling;
use crate::model::Millis;

/// Things of one kind that a change takes out of a scenario. No list is empty.
#[derive(Clone, Debug, PartialEq)]
pub enum Loss {
    Files(Vec<String>),
    /// Keys that were set over the files, with their values.
    SetKeys(Vec<(String, String)>),
    /// Keys of the files that are back at their defaults.
    FileKeys(Vec<String>),
    Actions(Vec<ActionOutline>),
    /// By the application or queue of each; `None` for an expectation of all applications.
    Expectations(Vec<Option<String>>),
    /// By the applications that preferred the nodes.
    PreferredNodes(Vec<String>),
    /// By the applications that waited for one that is gone.
    Dependencies(Vec<String>),
    Apps(Vec<String>),
    /// How many nodes of how many megabytes.
    Nodes(Vec<(u32, i64)>),
}

/// An action without its details, which an edit may change while the action stays.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ActionOutline {
    pub kind: &'static str,
    pub subject: Option<String>,
    pub at: Millis,
}

impl ActionOutline {
    fn of(action: &Action) -> Self {
        let subject = action.kind.app().or(action.kind.node()).map(str::to_owned);
        Self { kind: (&action.kind).into(), subject, at: action.at.0 }
    }
}

/// The loss of `items`, unless there are none.
fn any<T>(loss: fn(Vec<T>) -> Loss, items: Vec<T>) -> Option<Loss> {
    (!items.is_empty()).then(|| loss(items))
}

impl Scenario {
    /// The files and the settings that `after` lacks.
    pub(crate) fn configuration_lost_in(&self, after: &Self) -> Vec<Loss> {
        let gone = self.config.files.iter().filter(|file| !after.config.files.contains(file));
        let mut found = Vec::from_iter(any(Loss::Files, gone.map(|file| file.name().into()).collect()));
        let (Ok(old), Ok(new)) = (Configuration::of(self), Configuration::of(after)) else { return found };
        let is_set = |key: &str| self.config.set.contains_key(key);
        let set = self.config.set.iter().filter(|(key, _)| old.get(key) != new.get(key));
        let set = set.map(|(key, value)| (key.clone(), value.0.clone()));
        found.extend(any(Loss::SetKeys, set.collect()));
        // That the queues went with their file needs no list.
        let unset = old.properties.keys().filter(|key| is_about_scheduling(key) && !is_scheduler_key(key));
        let unset = unset.filter(|key| !new.properties.contains(key) && !is_set(key));
        found.extend(any(Loss::FileKeys, unset.map(str::to_owned).collect()));
        found
    }

    /// The actions, expectations and preferred nodes that `after` lacks, since what they named is gone.
    pub(crate) fn dependents_lost_in(&self, after: &Self) -> Vec<Loss> {
        let mut kept = FxHashMap::<ActionOutline, usize>::default();
        for action in &after.actions {
            *kept.entry(ActionOutline::of(action)).or_default() += 1;
        }
        let mut actions: Vec<_> = self.actions.iter().map(ActionOutline::of).collect();
        actions.retain(|action| kept.get_mut(action).filter(|left| **left > 0).map(|left| *left -= 1).is_none());
        let subject = |it: &Expectation| it.app.clone().or(it.queue.clone());
        let expectations = self.expect.iter().filter(|it| !after.expect.contains(it)).map(subject);
        let hosts = |app: &super::AppSpec| app.stages.iter().map(|stage| stage.hosts.len()).sum::<usize>();
        let hosts_before: FxHashMap<_, _> = self.apps.iter().map(|app| (&app.name, hosts(app))).collect();
        let without_hosts = after.apps.iter().filter(|app| hosts_before.get(&app.name) > Some(&hosts(app)));
        let awaited_before: FxHashMap<_, _> = self.apps.iter().map(|app| (&app.name, app.after.len())).collect();
        let freed = after.apps.iter().filter(|app| awaited_before.get(&app.name) > Some(&app.after.len()));
        let found = [
            any(Loss::Dependencies, freed.map(|app| app.name.clone()).collect()),
            any(Loss::Actions, actions),
            any(Loss::Expectations, expectations.collect()),
            any(Loss::PreferredNodes, without_hosts.map(|app| app.name.clone()).collect()),
        ];
        found.into_iter().flatten().collect()
    }

    /// The nodes, applications and generators that `after` has others in place of.
    pub(crate) fn work_lost_in(&self, after: &Self) -> Vec<Loss> {
        let names = |scenario: &Self| {
            let apps = scenario.apps.iter().map(|app| app.name.clone());
            apps.chain(scenario.generate.iter().map(|generator| generator.name.clone())).collect::<Vec<_>>()
        };
        let kept = FxHashSet::from_iter(names(after));
        let apps = names(self).into_iter().filter(|name| !kept.contains(name));
        let nodes = self.nodes.iter().filter(|spec| !after.nodes.contains(spec));
        let nodes = nodes.map(|spec| (spec.count, spec.memory.0));
        let found = [any(Loss::Apps, apps.collect()), any(Loss::Nodes, nodes.collect())];
        found.into_iter().flatten().collect()
    }
}
