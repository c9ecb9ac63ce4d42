//! A scenario's nodes, from whichever file says most about them.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::files::ConfigFile;
use super::recording::{Recording, node};
use crate::config::json::{Json, Loose};
use crate::config::{Form, Settings};
use crate::model::units;
use crate::scenario::{Extras, Memory, NodeSpec, Scenario};

const NODE_KEYS: &str = "yarn.nodemanager.resource";
const USUAL_COUNT: u32 = 4;
/// A cluster of which only the total is known is split into nodes of at most this many MB.
const LARGEST_GUESS: u64 = 65_536;

/// What configuration files say about every node.
#[derive(Default)]
struct Layout {
    count: Option<u32>,
    megabytes: Option<u32>,
    vcores: Option<u32>,
    resources: Extras,
}

impl Layout {
    fn of(files: &[ConfigFile], notes: &mut Vec<String>) -> Self {
        let mut layout = Self::default();
        for file in files {
            for key in file.properties.keys().filter(|key| key.starts_with(NODE_KEYS)) {
                let text = file.properties.get(key).unwrap_or_default();
                let amount = text.trim().parse().ok().filter(|amount| (1..=1 << 30).contains(amount));
                match (&key[NODE_KEYS.len()..], amount) {
                    (".memory-mb", Some(_)) => layout.megabytes = amount,
                    (".cpu-vcores", Some(..=1_000_000)) => layout.vcores = amount,
                    (".memory-mb" | ".cpu-vcores", _) => {
                        notes.push(format!("`{key}` is `{}`, which gives no size.", text.trim()))
                    }
                    (rest, _) => layout.resources.extend(rest.strip_prefix("-type.").map(str::to_owned).zip(amount)),
                }
            }
            if matches!(file.form, Form::Ambari | Form::Cloudera | Form::Emr) {
                layout.count =
                    Json::parse(&file.name, &file.text).ok().and_then(|json| workers(&json)).or(layout.count);
            }
        }
        layout
    }
}

/// The NodeManagers in Ambari's host groups, Cloudera's host templates, or EMR's instance groups and fleets.
fn workers(json: &Json) -> Option<u32> {
    let count = |group: &Value| {
        let roles =
            group["components"].items().iter().map(|it| &it["name"]).chain(group["roleConfigGroupsRefNames"].items());
        let is_worker = roles.filter_map(Value::as_str).any(|role| role.contains("NODEMANAGER"))
            || ["InstanceRole", "InstanceGroupType", "InstanceFleetType"]
                .iter()
                .any(|kind| group[kind] == "CORE" || group[kind] == "TASK");
        let counts = ["cardinality", "InstanceCount", "RequestedInstanceCount", "TargetOnDemandCapacity"];
        let given = counts.iter().find_map(|name| group[name].word()?.split(['+', '-']).next()?.parse::<f64>().ok());
        is_worker.then(|| given.map_or(1, |count| count as u32))
    };
    json.objects().into_iter().filter_map(count).reduce(u32::saturating_add).filter(|&count| count > 0)
}

/// Sets the nodes from `new` files and the recording, and renames the hosts that recorded tasks prefer.
/// Returns whether the files list the nodes one by one.
pub fn settle(scenario: &mut Scenario, recording: &mut Recording, new: &[ConfigFile], notes: &mut Vec<String>) -> bool {
    let layout = Layout::of(new, notes);
    let mut hosts =
        std::mem::take(if recording.hosts.is_empty() { &mut recording.implied_hosts } else { &mut recording.hosts });
    hosts.sort_by_cached_key(|_, spec| (spec.rack.clone(), spec.label.clone(), spec.memory.0, spec.vcores));
    let numbers: FxHashMap<_, _> = hosts.keys().zip(1..).collect();
    let mut strangers = false;
    for stage in recording.apps.iter_mut().flat_map(|app| &mut app.stages) {
        let renamed: Option<_> = stage.hosts.iter().map(|host| Some(format!("n{}", numbers.get(host)?))).collect();
        strangers |= renamed.is_none();
        stage.hosts = renamed.unwrap_or_default();
    }
    if strangers {
        notes.push("Tasks that name a host which is not among the nodes prefer none.".into());
    }
    let are_listed = !hosts.is_empty();
    let nodes = if hosts.is_empty() { estimated(scenario, recording, &layout, notes) } else { Some(grouped(hosts)) };
    let is_counted = nodes.is_some();
    if let Some(nodes) = nodes {
        scenario.replace_nodes(nodes);
    } else if scenario.nodes.is_empty() {
        scenario.nodes.push(NodeSpec { count: USUAL_COUNT, ..node("", 8192, 8) });
        notes.push(format!("No file says how many nodes there are, so there are {USUAL_COUNT}."));
    }
    if !is_counted {
        resize(&mut scenario.nodes, &layout, notes);
    }
    are_listed
}

fn grouped(hosts: IndexMap<String, NodeSpec>) -> Vec<NodeSpec> {
    let hosts: Vec<_> = hosts.into_values().collect();
    hosts.chunk_by(PartialEq::eq).map(|equal| NodeSpec { count: equal.len() as u32, ..equal[0].clone() }).collect()
}

/// Equal nodes, if the files give their number or what they add up to.
fn estimated(
    scenario: &Scenario,
    recording: &Recording,
    layout: &Layout,
    notes: &mut Vec<String>,
) -> Option<Vec<NodeSpec>> {
    let count = recording.node_count.or(layout.count).filter(|&count| count > 0);
    let totals = recording.totals.iter().filter(|(_, (megabytes, _))| *megabytes > 0);
    let split = totals.map(|(label, &(megabytes, vcores))| {
        let by_size =
            layout.megabytes.map_or(megabytes.div_ceil(LARGEST_GUESS).max(2), |each| megabytes / u64::from(each));
        let count = count.filter(|_| label.is_empty()).map_or(by_size, u64::from).clamp(1, u32::MAX.into());
        let each = (megabytes / count).clamp(1, 1 << 30) as u32;
        let vcores = if vcores > 0 {
            (vcores as f64 / count as f64).round() as u32
        } else {
            layout.vcores.unwrap_or(each / 1024)
        };
        let label = Some(label.clone()).filter(|label| !label.is_empty());
        NodeSpec { count: count as u32, label, ..node("", each, vcores.clamp(1, 1_000_000)) }
    });
    let mut nodes: Vec<_> = split.collect();
    if !nodes.is_empty() {
        notes.push("The files give only the cluster's totals, which are split over equal nodes in one rack.".into());
        return Some(nodes);
    }
    nodes.push(NodeSpec {
        count: count?,
        first: None,
        label: None,
        ..scenario.nodes.first().cloned().unwrap_or(node("", 8192, 8))
    });
    notes.push(format!("The files list {}.", units::counted(count?, "NodeManager")));
    resize(&mut nodes, layout, notes);
    Some(nodes)
}

fn resize(nodes: &mut [NodeSpec], layout: &Layout, notes: &mut Vec<String>) {
    if layout.megabytes.is_none() && layout.vcores.is_none() && layout.resources.is_empty() {
        return;
    } else if nodes.iter().any(|spec| (spec.memory, spec.vcores) != (nodes[0].memory, nodes[0].vcores)) {
        return notes.push(format!("The nodes differ in size, so they keep their sizes in spite of `{NODE_KEYS}.*`."));
    }
    for spec in nodes.iter_mut() {
        spec.memory = layout.megabytes.map_or(spec.memory, |megabytes| Memory(megabytes.into()));
        spec.vcores = layout.vcores.unwrap_or(spec.vcores);
        spec.resources.extend(layout.resources.clone());
    }
    let (memory, vcores) = (units::memory(nodes[0].memory.0), units::counted(nodes[0].vcores, "vcore"));
    notes.push(format!("Each node has {memory} and {vcores}, going by `{NODE_KEYS}.*`."));
}

/// Hadoop knows only the resource types that its configuration lists.
pub fn drop_unknown_resources(scenario: &mut Scenario, settings: &Settings, notes: &mut Vec<String>) {
    let mut dropped = std::collections::BTreeSet::new();
    let mut sift = |extras: &mut Extras| {
        dropped
            .extend(extras.extract_if(.., |name, _| settings.resources.index_of(name).is_none()).map(|(name, _)| name));
    };
    scenario.nodes.iter_mut().for_each(|spec| sift(&mut spec.resources));
    for app in scenario.app_specs_mut() {
        sift(&mut app.am.resources);
        app.stages.iter_mut().for_each(|stage| sift(&mut stage.resources));
    }
    if !dropped.is_empty() {
        notes.push(format!("Left out what yarn.resource-types does not list: {}.", Vec::from_iter(dropped).join(", ")));
    }
}
