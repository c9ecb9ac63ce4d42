//! Nodes that keep the names of their hosts.

use std::mem::take;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Note;
use super::recording::Recording;
use crate::scenario::{ActionKind, Certainty, NodeSpec, Scenario, Topic, is_host_name};

type Hosts = IndexMap<String, NodeSpec>;

/// The host in a node's id, with whatever a host's name cannot have made a hyphen.
fn host_name(id: &str) -> String {
    let letters = id.split(':').next().unwrap_or(id).chars().take(240);
    let name: String = letters.map(|letter| if is_host_name(&letter.to_string()) { letter } else { '-' }).collect();
    if name.is_empty() { "host".into() } else { name }
}

/// A name for each id. Where a host runs several NodeManagers, the later ones get a number.
fn distinct_names<'a>(ids: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut uses = FxHashMap::<String, u32>::default();
    let distinct = |id: &String| {
        let mut name = host_name(id);
        loop {
            let count = uses.entry(name.clone()).or_default();
            *count += 1;
            if *count == 1 {
                return name;
            }
            name += &format!("-{count}");
        }
    };
    ids.map(distinct).collect()
}

fn named_in(scenario: &Scenario) -> Hosts {
    let mut hosts = Hosts::new();
    for mut group in scenario.nodes.clone() {
        let names = take(&mut group.names);
        hosts.extend(names.into_iter().map(|name| (name, NodeSpec { count: 1, first: None, ..group.clone() })));
    }
    hosts
}

/// Finds a host among some, whether or not either name has its domain.
struct Directory<'a> {
    full: FxHashSet<&'a str>,
    by_short_name: FxHashMap<&'a str, &'a str>,
}

impl<'a> Directory<'a> {
    fn of(names: impl Iterator<Item = &'a String>) -> Self {
        let full: FxHashSet<_> = names.map(String::as_str).collect();
        Self { by_short_name: full.iter().filter_map(|&name| Some((name.split_once('.')?.0, name))).collect(), full }
    }

    fn find(&self, name: &str) -> Option<&'a str> {
        let without_domain = || self.full.get(name.split_once('.')?.0);
        self.full.get(name).or(self.by_short_name.get(name)).or_else(without_domain).copied()
    }
}

/// The nodes that the recording gives one by one, by name. A log lacks racks and labels, so it never takes the place of
/// a list, be that in the recording or in the scenario. It adds to a list that has any of its hosts.
pub fn listed(scenario: &Scenario, recording: &mut Recording, notes: &mut Vec<Note>) -> Hosts {
    let by_name = |hosts: Hosts| distinct_names(hosts.keys()).into_iter().zip(hosts.into_values()).collect::<Hosts>();
    let [given, implied, mut logged] =
        [&mut recording.hosts, &mut recording.implied_hosts, &mut recording.logged_hosts]
            .map(|hosts| by_name(take(hosts)));
    let are_sizes_known = scenario.imported.get(&Topic::NodeSize).is_none_or(|&it| it == Certainty::Known);
    let mut hosts = if given.is_empty() && !logged.is_empty() && are_sizes_known { named_in(scenario) } else { given };
    if hosts.is_empty() {
        return logged.into_iter().chain(implied).collect();
    }
    let (directory, count) = (Directory::of(hosts.keys()), logged.len());
    logged.retain(|name, _| directory.find(name).is_none());
    if count > 0 && logged.len() == count {
        notes.push(Note::LogOfOtherHosts);
    } else {
        hosts.extend(logged);
    }
    hosts
}

pub fn grouped(mut hosts: Hosts) -> Vec<NodeSpec> {
    hosts.sort_by_cached_key(|_, spec| (spec.rack.clone(), spec.label.clone(), spec.memory.0, spec.vcores));
    let hosts: Vec<_> = hosts.into_iter().collect();
    let group = |equal: &[(String, NodeSpec)]| {
        let names = equal.iter().map(|(name, _)| name.clone()).collect();
        NodeSpec { count: equal.len() as u32, names, ..equal[0].1.clone() }
    };
    hosts.chunk_by(|one, other| one.1 == other.1).map(group).collect()
}

/// Names the first group's nodes after these hosts. The others are named too, since a host may well be called `n2`.
pub fn give_names(nodes: &mut [NodeSpec], ids: &[String]) {
    if let Some(group) =
        nodes.first_mut().filter(|group| !ids.is_empty() && group.count as usize <= crate::scenario::MAX_NODES)
    {
        let others: Vec<_> = (1..=group.count).map(|number| format!("unlisted-{number}")).collect();
        group.names = distinct_names(ids.iter().chain(&others).take(group.count as usize));
    }
}

/// Has the recording's tasks and actions name the scenario's nodes, and drops their mentions of other hosts.
pub fn follow_names(scenario: &Scenario, recording: &mut Recording, notes: &mut Vec<Note>) {
    let directory = Directory::of(scenario.nodes.iter().flat_map(|group| &group.names));
    let name_of = |id: &String| directory.find(&host_name(id)).map(String::from);
    let mut has_strangers = false;
    for stage in recording.apps.iter_mut().flat_map(|app| &mut app.stages) {
        let renamed: Option<_> = stage.hosts.iter().map(name_of).collect();
        has_strangers |= renamed.is_none();
        stage.hosts = renamed.unwrap_or_default();
    }
    notes.extend(has_strangers.then_some(Note::UnknownHosts));
    let actions_before = recording.actions.len();
    recording.actions.retain_mut(|action| match &mut action.kind {
        ActionKind::Silence { node }
        | ActionKind::Unhealthy { node }
        | ActionKind::Recover { node }
        | ActionKind::RemoveNode { node } => name_of(node).map(|name| *node = name).is_some(),
        _ => true,
    });
    notes.extend((recording.actions.len() < actions_before).then_some(Note::ActionsOnUnknownHosts));
}
