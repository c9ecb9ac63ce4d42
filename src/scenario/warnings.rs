//! Warnings about what a scenario says to no effect.
//!
//! A file has many keys that are not about scheduling, but a key that somebody sets one by one is meant to do
//! something.

use rustc_hash::FxHashSet;

use super::{
    ActionKind, AppSpec, Configuration, MemoryUse, NoEffect, NodeSpec, SLOW_START_KEY, Scenario, is_field, is_within,
};
use crate::config::spelling::likely;
use crate::config::{
    CAPACITY, NODE_RESOURCE, Origin, PMEM_CHECK, Problem, SchedulerSettings, Settings, VMEM_CHECK, VMEM_RATIO,
    is_about_scheduling, rooted_path,
};

/// Enough to go on with, and few enough that locating them all stays quick.
const MAX_LOCATED: usize = 20;

/// The warnings that `settings` does not have already.
pub(super) fn warnings(scenario: &Scenario, configuration: &Configuration, settings: &Settings) -> Vec<Problem> {
    let mut found = unread_keys(scenario, configuration, settings);
    found.extend(node_sizes(scenario, configuration, settings));
    found.extend(idle_memory_checks(scenario, configuration));
    found.extend(unread_allocations(scenario, configuration, settings));
    found.extend(overrides_of_nothing(scenario, settings));
    found.extend(empty_groups(scenario));
    found.extend(loose_knobs(scenario));
    let warned: FxHashSet<_> = settings.warnings.iter().filter_map(|warning| warning.key.as_ref()).collect();
    found.retain(|problem| problem.key.as_ref().is_none_or(|key| !warned.contains(key)));
    found
}

fn unread_keys(scenario: &Scenario, configuration: &Configuration, settings: &Settings) -> Vec<Problem> {
    let properties = &configuration.properties;
    let is_read = |key: &str| is_about_scheduling(key) || settings.relevant_keys.iter().any(|it| it == key);
    let mut unread: Vec<_> = scenario.config.set.keys().map(|key| key.trim()).filter(|key| !is_read(key)).collect();
    if !unread.is_empty() {
        let variables: FxHashSet<_> = properties.keys().flat_map(|key| properties.variables_of(key)).collect();
        unread.retain(|key| !variables.contains(*key));
    }
    let warning = |key: &str| {
        let why = match key.split('.').next() {
            Some("nodes" | "apps" | "seed") => NoEffect::FieldAsKey,
            _ if key == SLOW_START_KEY => NoEffect::SlowStartAsKey,
            _ => NoEffect::UnreadKey,
        };
        Some(properties.origin(key)?.clone().problem(why).about(key))
    };
    unread.into_iter().filter_map(warning).collect()
}

/// An import sizes the nodes by these keys. Once the nodes are listed, their own sizes count.
fn node_sizes(scenario: &Scenario, configuration: &Configuration, settings: &Settings) -> Vec<Problem> {
    let properties = &configuration.properties;
    let warning = |key: &str| {
        let name = match key.strip_prefix(NODE_RESOURCE)? {
            ".memory-mb" => "memory-mb",
            ".cpu-vcores" => "vcores",
            rest => rest.strip_prefix("-type.")?,
        };
        let size_of = |spec: &NodeSpec| match name {
            "memory-mb" => spec.memory.0,
            "vcores" => spec.vcores.into(),
            _ => spec.resources.get(name).map_or(0, |&amount| amount.into()),
        };
        let value = properties.get(key)?;
        let amount = settings.resources.index_of(name).and_then(|index| settings.resources.amount(index, &value));
        // A file's -1 leaves the size to the NodeManager, and so says nothing against the nodes.
        let is_silent = amount.is_none() && !scenario.config.set.contains_key(key);
        let agrees = scenario.nodes.is_empty() || scenario.nodes.iter().any(|spec| Some(size_of(spec)) == amount);
        let why = NoEffect::NodesAreListed;
        (!is_silent && !agrees).then_some(properties.origin(key)?.clone().problem(why).about(key))
    };
    properties.keys().filter_map(warning).collect()
}

fn idle_memory_checks(scenario: &Scenario, configuration: &Configuration) -> Vec<Problem> {
    let states_use = |app: &AppSpec| {
        let of_tasks = app.stages.iter().map(|stage| stage.uses).chain(app.executors.iter().map(|it| it.uses));
        of_tasks.chain([app.am.uses]).any(|uses| uses != MemoryUse::default())
    };
    let is_idle = |key: &&str| scenario.config.set.contains_key(*key) && !scenario.app_specs().any(states_use);
    let warning = |key| Some(configuration.properties.origin(key)?.clone().problem(NoEffect::NoMemoryUse).about(key));
    [VMEM_CHECK, VMEM_RATIO, PMEM_CHECK].into_iter().filter(is_idle).filter_map(warning).collect()
}

fn unread_allocations(scenario: &Scenario, configuration: &Configuration, settings: &Settings) -> Vec<Problem> {
    if configuration.allocations.is_none() || matches!(settings.scheduler, SchedulerSettings::Fair(_)) {
        return Vec::new();
    }
    let why = NoEffect::AllocationFileUnread { scheduler: settings.scheduler.name() };
    let foreign = scenario.source.foreign_keys.iter().filter(|(key, _)| key.starts_with("fair."));
    let found: Vec<_> = foreign.map(|(key, origin)| origin.clone().problem(why.clone()).about(key)).collect();
    if found.is_empty() { vec![Origin::default().problem(why)] } else { found }
}

/// Keys from outside the scenario, such as those of `--set`, that name a queue, a user or a key which it lacks.
fn overrides_of_nothing(scenario: &Scenario, settings: &Settings) -> Vec<Problem> {
    let Some(own_keys) = &scenario.source.own_keys else { return Vec::new() };
    let mut own = scenario.draft();
    own.config.set.clone_from(own_keys);
    let Ok(before) = Configuration::of(&own) else { return Vec::new() };
    let apps: Vec<_> = own.app_specs().collect();
    let warning = |(key, origin): (&String, &Origin)| {
        let is_unset = scenario.config.set.get(key)?.0.is_empty();
        let why = if is_unset {
            before.get(key).is_none().then_some(NoEffect::NothingToUnset)
        } else if let Some(user) = user_named_by(key) {
            let is_known = apps.iter().any(|app| app.user == user) || !scenario.generate.is_empty();
            (!is_known).then(|| NoEffect::NoSuchUser(user.into()))
        } else if key.starts_with("fair.") && matches!(settings.scheduler, SchedulerSettings::Fair(_)) {
            new_to_fair(key, &before, &apps)
        } else {
            None
        };
        Some(origin.clone().problem(why?).about(key))
    };
    scenario.source.foreign_keys.iter().filter_map(warning).collect()
}

fn user_named_by(key: &str) -> Option<&str> {
    let (owner, _) = key.rsplit_once('.')?;
    let weighted = || Some(owner.split_once(".user-settings.")?.1);
    owner.strip_prefix("fair.user.").or(owner.strip_prefix(&format!("{CAPACITY}user."))).or_else(weighted)
}

fn new_to_fair(key: &str, before: &Configuration, apps: &[&AppSpec]) -> Option<NoEffect> {
    let SchedulerSettings::Fair(fair) = before.settings().ok()?.scheduler else {
        return Some(NoEffect::SelectsFair);
    };
    let (path, _) = key.strip_prefix("fair.")?.rsplit_once('.')?;
    let is_used = |app: &&AppSpec| [&app.queue, &app.user].iter().any(|name| is_within(&rooted_path(name), path));
    if path == "root" || fair.declares(path) || apps.iter().any(is_used) {
        return None;
    }
    let meant = likely(path, fair.queues.iter().map(|queue| &*queue.path), 2);

    Some(NoEffect::NoSuchQueue { path: path.into(), meant: meant.map(str::to_owned) })
}

fn loose_knobs(scenario: &Scenario) -> Vec<Problem> {
    let fields = scenario.knobs.iter().enumerate().filter(|(_, knob)| is_field(&knob.path));
    let loose = fields.filter_map(|(index, knob)| Some((index, scenario.field_at(&knob.path).err()?)));
    loose.map(|(index, why)| scenario.source.problem(&format!("knobs[{index}].path"), why)).collect()
}

fn empty_groups(scenario: &Scenario) -> Vec<Problem> {
    let nodes = scenario.nodes.iter().enumerate().map(|(index, spec)| (spec.count, "nodes", index, ""));
    let apps = scenario.apps.iter().enumerate().map(|(index, spec)| (spec.count, "apps", index, ""));
    let actions = scenario.actions.iter().enumerate().filter_map(|(index, action)| match &action.kind {
        ActionKind::Submit(spec) => Some((spec.count, "actions", index, ".submit")),
        ActionKind::AddNodes(spec) => Some((spec.count, "actions", index, ".add_nodes")),
        _ => None,
    });
    let empty = nodes.chain(apps).chain(actions).filter(|&(count, ..)| count == 0).take(MAX_LOCATED);
    let why = NoEffect::CountIsZero;
    empty
        .map(|(_, list, index, inner)| scenario.source.problem(&format!("{list}[{index}]{inner}.count"), why.clone()))
        .collect()
}
