//! A scenario's nodes, from whichever file says most about them.

use super::files::ConfigFile;
use super::recording::{Recording, node};
use super::{Note, hosts};
use crate::config::json::Json;
use crate::config::{Form, HostGroup, NODE_RESOURCE, Properties, Settings, host_groups, pasted};
use crate::scenario::{AppSpec, Certainty, Extras, Memory, NodeSpec, Scenario, Topic, with_spark_overhead};

const USUAL_COUNT: u32 = 4;
const MOST_FITTED: u32 = 1000;
/// A cluster of which only the total is known is split into nodes of at most this many MB.
const LARGEST_GUESS: u64 = 65_536;

/// What keys say about a node.
#[derive(Clone, Default)]
struct Size {
    megabytes: Option<u32>,
    vcores: Option<u32>,
    resources: Extras,
}

impl Size {
    fn read(&mut self, keys: &Properties, settings: &Settings, notes: &mut Vec<Note>) {
        for key in keys.keys() {
            let Some(rest) = key.strip_prefix(NODE_RESOURCE) else { continue };
            let text = keys.get(key).unwrap_or_default();
            let (name, amount) = match (rest, rest.strip_prefix("-type.")) {
                (".memory-mb", _) => ("memory-mb", text.trim().parse().ok()),
                (".cpu-vcores", _) => ("vcores", text.trim().parse().ok()),
                // A type that the configuration does not list is left out later, with a note.
                (_, Some(name)) => {
                    let index = settings.resources.index_of(name);
                    (name, index.map_or(Some(1), |index| settings.resources.amount(index, &text)))
                }
                _ => continue,
            };
            match (name, amount.and_then(|amount| u32::try_from(amount).ok())) {
                ("memory-mb", Some(amount @ 1..=0x4000_0000)) => self.megabytes = Some(amount),
                ("vcores", Some(amount @ 1..=1_000_000)) => self.vcores = Some(amount),
                (_, Some(amount)) if !["memory-mb", "vcores"].contains(&name) => {
                    self.resources.insert(name.into(), amount);
                }
                _ => notes.push(Note::BadNodeSize { key: key.into(), value: text.trim().into() }),
            }
        }
    }

    fn is_given(&self) -> bool {
        self.megabytes.is_some() || self.vcores.is_some() || !self.resources.is_empty()
    }

    fn apply(&self, spec: &mut NodeSpec) {
        spec.memory = self.megabytes.map_or(spec.memory, |megabytes| Memory(megabytes.into()));
        spec.vcores = self.vcores.unwrap_or(spec.vcores);
        spec.resources.extend(self.resources.clone());
    }
}

/// What configuration files say about the nodes.
#[derive(Default)]
struct Layout {
    /// Of every node, unless its group has another.
    size: Size,
    /// How many NodeManagers each group of hosts has.
    groups: Vec<(u32, Size)>,
}

impl Layout {
    fn of(files: &[ConfigFile], settings: &Settings, notes: &mut Vec<Note>) -> Self {
        let mut layout = Self::default();
        files.iter().for_each(|file| layout.size.read(&file.properties, settings, notes));
        let groups = files.iter().map(|file| host_groups_in(file, notes)).filter(|groups| !groups.is_empty()).last();
        for HostGroup { count, keys } in groups.into_iter().flatten() {
            let mut size = layout.size.clone();
            size.read(&keys, settings, notes);
            layout.groups.push((count, size));
        }
        layout
    }

    fn count(&self) -> Option<u32> {
        self.groups.iter().map(|(count, _)| *count).reduce(u32::saturating_add)
    }
}

pub fn host_groups_in(file: &ConfigFile, notes: &mut Vec<Note>) -> Vec<HostGroup> {
    let has_groups = matches!(file.form, Form::Ambari | Form::Cloudera | Form::Emr);
    let json = has_groups.then(|| Json::parse(&file.name, &pasted::content(&file.name, &file.text).0).ok()).flatten();
    let mut assumed = Vec::new();
    let groups = json.map_or(Vec::new(), |json| host_groups(&json, file.form, &mut assumed));
    notes.extend(assumed.into_iter().map(Note::HostGroup));
    groups
}

/// Sets the nodes from `new` files and the recording, and has the recording name the hosts as the scenario does.
/// Returns whether the files list the nodes one by one.
pub fn choose_nodes(
    scenario: &mut Scenario,
    recording: &mut Recording,
    jobs: &[AppSpec],
    new: &[ConfigFile],
    settings: &Settings,
    notes: &mut Vec<Note>,
) -> bool {
    let layout = Layout::of(new, settings, notes);
    let told = certainty(recording, &layout);
    let hosts = hosts::listed(scenario, recording, notes);
    for (topic, certainty) in [Topic::NodeCount, Topic::NodeSize].into_iter().zip(told) {
        // A log that only completes her list takes nothing from what was known.
        let stays_known = !hosts.is_empty() && scenario.imported.get(&topic) == Some(&Certainty::Known);
        scenario.imported.extend(certainty.filter(|_| !stays_known).map(|certainty| (topic, certainty)));
    }
    let are_listed = !hosts.is_empty();
    let nodes = if are_listed { Some(hosts::grouped(hosts)) } else { estimated(scenario, recording, &layout, notes) };
    let is_counted = nodes.is_some();
    if let Some(mut nodes) = nodes {
        if !are_listed {
            hosts::give_names(&mut nodes, &recording.host_names);
        }
        if nodes != scenario.nodes {
            scenario.replace_nodes(nodes);
        }
    } else if scenario.nodes.is_empty() && !jobs.is_empty() && !layout.size.is_given() {
        let spec = fitting(jobs);
        notes.push(Note::NodesFitted { count: spec.count, memory: spec.memory, vcores: spec.vcores });
        scenario.nodes.push(spec);
    } else if scenario.nodes.is_empty() {
        scenario.nodes.push(NodeSpec { count: USUAL_COUNT, ..node("", 8192, 8) });
        notes.push(Note::NodeCountAssumed(USUAL_COUNT));
    }
    if !is_counted {
        resize(&mut scenario.nodes, &layout.size, notes);
    }
    hosts::follow_names(scenario, recording, notes);
    are_listed
}

/// What the files tell of the nodes' number, and of their sizes.
fn certainty(recording: &Recording, layout: &Layout) -> [Option<Certainty>; 2] {
    use Certainty::{Guessed, InPart, Known};
    let is_counted = recording.node_count.or(layout.count()).is_some();
    let has_size = layout.size.megabytes.is_some() || layout.groups.iter().any(|(_, size)| size.megabytes.is_some());
    let size = has_size.then_some(Known);
    match (recording.logged_hosts.is_empty(), recording.implied_hosts.is_empty()) {
        _ if !recording.hosts.is_empty() => [Some(Known); 2],
        (false, true) => [Some(Known); 2],
        (false, false) => [Some(InPart); 2],
        (true, false) => [Some(InPart), size.or(Some(Guessed))],
        _ if recording.totals.is_empty() => [is_counted.then_some(Known), size],
        _ if is_counted => [Some(Known), size.or(Some(InPart))],
        // The totals may only confirm the nodes that there are.
        _ => [has_size.then_some(InPart), size],
    }
}

/// The most megabytes, and the most vcores, that any container of these applications asks for.
pub fn largest_container(apps: &[AppSpec]) -> [i64; 2] {
    let sizes = apps.iter().flat_map(|app| {
        let tasks = app.stages.iter().map(|stage| (stage.memory.unwrap_or(Memory(0)), stage.vcores));
        let executors = app.executors.iter().map(|it| (with_spark_overhead(it.memory, it.overhead), it.cores));
        tasks.chain(executors).chain([(app.am_container_memory(), app.am.vcores.unwrap_or(1))])
    });
    sizes.fold([0, 0], |most, (memory, vcores)| [most[0].max(memory.0), most[1].max(vcores.into())])
}

/// Nodes that each hold two of the largest container, and enough of them for every executor and master.
fn fitting(jobs: &[AppSpec]) -> NodeSpec {
    let [megabytes, vcores] = largest_container(jobs).map(|amount| amount.clamp(1, 1 << 28) as u32);
    let containers = |job: &AppSpec| {
        job.executors
            .as_ref()
            .zip(job.stages.first())
            .map_or(1, |(it, tasks)| 1 + tasks.count / (it.cores / tasks.vcores).max(1))
    };
    let count = jobs.iter().map(containers).fold(0, u32::saturating_add).div_ceil(2).clamp(USUAL_COUNT, MOST_FITTED);
    let mut spec =
        NodeSpec { count, ..node("", 2 * megabytes.next_multiple_of(4096), (2 * vcores).clamp(8, 1_000_000)) };
    for (name, &amount) in
        jobs.iter().flat_map(|job| job.executors.iter().flat_map(|it| &it.resources).chain(&job.am.resources))
    {
        let own = spec.resources.entry(name.clone()).or_default();
        *own = amount.saturating_mul(2).max(*own);
    }
    spec
}

/// The nodes, if the files give their number or what they add up to.
fn estimated(
    scenario: &Scenario,
    recording: &Recording,
    layout: &Layout,
    notes: &mut Vec<Note>,
) -> Option<Vec<NodeSpec>> {
    let count = recording.node_count.or(layout.count()).filter(|&count| count > 0);
    let totals = recording.totals.iter().filter(|(_, (megabytes, _))| *megabytes > 0);
    let adds_up = |(label, &(megabytes, _)): (&String, &(u64, u64))| {
        let own = scenario.nodes.iter().filter(|spec| spec.label.as_deref().unwrap_or("") == label);
        own.map(|spec| spec.memory.0 as u64 * u64::from(spec.count)).sum::<u64>() == megabytes
    };
    if count.is_none() && totals.clone().next().is_some() && totals.clone().all(adds_up) {
        return Some(scenario.nodes.clone());
    }
    let split = totals.map(|(label, &(megabytes, vcores))| {
        let by_size =
            layout.size.megabytes.map_or(megabytes.div_ceil(LARGEST_GUESS).max(2), |each| megabytes / u64::from(each));
        let count = count.filter(|_| label.is_empty()).map_or(by_size, u64::from).clamp(1, u32::MAX.into());
        let each = (megabytes / count).clamp(1, 1 << 30) as u32;
        let vcores = if vcores > 0 {
            (vcores as f64 / count as f64).round() as u32
        } else {
            layout.size.vcores.unwrap_or(each / 1024)
        };
        let label = Some(label.clone()).filter(|label| !label.is_empty());
        NodeSpec { count: count as u32, label, ..node("", each, vcores.clamp(1, 1_000_000)) }
    });
    let mut nodes: Vec<_> = split.collect();
    if !nodes.is_empty() {
        notes.push(Note::TotalsSplit);
        return Some(nodes);
    }
    let model = NodeSpec {
        first: None,
        names: Vec::new(),
        label: None,
        ..scenario.nodes.first().cloned().unwrap_or(node("", 8192, 8))
    };
    let groups = if count == layout.count() { layout.groups.clone() } else { vec![(count?, layout.size.clone())] };
    for (count, size) in groups {
        let mut spec = NodeSpec { count, ..model.clone() };
        size.apply(&mut spec);

        notes.push(Note::NodesListed {
            count,
            memory: spec.memory,
            vcores: spec.vcores,
            gives_memory: size.megabytes.is_some(),
            gives_vcores: size.vcores.is_some(),
        });
        match nodes.last_mut().filter(|last| **last == NodeSpec { count: last.count, ..spec.clone() }) {
            Some(last) => last.count = last.count.saturating_add(count),
            None => nodes.push(spec),
        }
    }
    Some(nodes).filter(|nodes| !nodes.is_empty())
}

fn resize(nodes: &mut [NodeSpec], size: &Size, notes: &mut Vec<Note>) {
    if !size.is_given() {
        return;
    } else if nodes.iter().any(|spec| (spec.memory, spec.vcores) != (nodes[0].memory, nodes[0].vcores)) {
        notes.push(Note::NodeSizesKept);
        return;
    }
    nodes.iter_mut().for_each(|spec| size.apply(spec));
    notes.push(Note::NodesResized { memory: nodes[0].memory, vcores: nodes[0].vcores });
}

/// Hadoop knows only the resource types that its configuration lists.
pub fn drop_unknown_resources(scenario: &mut Scenario, settings: &Settings, notes: &mut Vec<Note>) {
    let mut dropped = std::collections::BTreeSet::new();
    let mut sift = |extras: &mut Extras| {
        dropped
            .extend(extras.extract_if(.., |name, _| settings.resources.index_of(name).is_none()).map(|(name, _)| name));
    };
    scenario.nodes.iter_mut().for_each(|spec| sift(&mut spec.resources));
    for app in scenario.app_specs_mut() {
        sift(&mut app.am.resources);
        app.executors.iter_mut().for_each(|executors| sift(&mut executors.resources));
        app.stages.iter_mut().for_each(|stage| sift(&mut stage.resources));
    }
    if !dropped.is_empty() {
        notes.push(Note::UnknownResources(Vec::from_iter(dropped)));
    }
}
