//! The cluster: racks of nodes, each a bar filled with its containers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Badge, Colour, Tone, fraction, memory_of};
use crate::controller::page::Page;
use crate::model::{ContainerId, NodeState, Resource, RmContainerState, Text, Victim, units};
use crate::playback::Selection;
use crate::scheduler::{ContainerInfo, SchedulerNode};
use crate::sim::{NodeManager, World};

/// With more nodes than this, a heat map takes the place of their bars.
const MAX_NODES: usize = 48;
/// More containers than this on one node are drawn as one block for each application.
const MAX_BLOCKS: usize = 48;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodesView {
    pub summary: String,
    pub racks: Vec<(Text, Vec<NodeView>)>,
    /// Of a large cluster, a byte for each node: 0 if it is not in the cluster, 1 if empty, then 2 to 5 by quarters.
    #[serde(with = "serde_bytes")]
    pub heat: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeView {
    pub name: Text,
    pub label: Text,
    /// Unless it is running.
    pub state: Option<Badge>,
    /// For a silent node: how long it has until it is given up, in words and as a fraction of the whole wait.
    pub countdown: Option<(String, f32)>,
    pub figures: String,
    /// Whether the line on display is about it.
    pub is_lit: bool,
    pub is_in_cluster: bool,
    pub is_selected: bool,
    pub containers: Vec<ContainerBlock>,
    pub tags: Vec<(String, Colour)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContainerBlock {
    pub id: ContainerId,
    pub kind: ContainerKind,
    pub colour: Colour,
    /// What is written on the block.
    pub mark: String,
    pub is_master: bool,
    pub description: String,
    /// These two are fractions of the node.
    pub memory: f32,
    pub vcores: f32,
    pub is_selected: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum ContainerKind {
    Running,
    Unstarted,
    Reserved,
    /// For preemption.
    Chosen,
    /// Taken away, but its node has yet to stop it.
    Doomed,
}

pub fn nodes(page: &Page) -> NodesView {
    let world = page.world();
    let (cluster, names) = (&world.rm.scheduler.cluster, &world.rm.kernel.names);
    let used: Resource = cluster.nodes.values().map(|node| node.used).sum();
    let is_large = world.nodes.iter().len() > MAX_NODES;
    let victims = world.rm.scheduler.policy().victims(cluster);
    let mut racks = BTreeMap::<Text, Vec<NodeView>>::new();
    for machine in world.nodes.iter() {
        if !is_large || matches!(&page.selection, Some(Selection::Node(name)) if name == names.place(machine.id)) {
            racks.entry(names.place(machine.rack).clone()).or_default().push(node(page, machine, &victims));
        }
    }
    let heat = world.nodes.iter().filter(|_| is_large).map(|machine| cluster.nodes.get(&machine.id).map_or(0, heat));
    NodesView {
        summary: format!("{} in use", memory_of(used.memory(), cluster.size().memory())),
        racks: racks.into_iter().collect(),
        heat: heat.collect(),
    }
}

fn heat(node: &SchedulerNode) -> u8 {
    1 + (fraction(node.used.memory(), node.size.memory()) * 4.0).ceil() as u8
}

pub(super) fn node(page: &Page, machine: &NodeManager, victims: &[Victim]) -> NodeView {
    let (world, id) = (page.world(), machine.id);
    let (cluster, names) = (&world.rm.scheduler.cluster, &world.rm.kernel.names);
    let booked = cluster.nodes.get(&id);
    let tags = world.rm.tags_on(id).map(|(tag, app, count)| {
        (if count > 1 { format!("{tag} ×{count}") } else { tag.to_string() }, Colour::of(world, app))
    });
    NodeView {
        name: names.place(id).clone(),
        label: names.label(cluster.label_of(id)).clone(),
        state: state_of(world, machine),
        countdown: countdown(page, machine),
        figures: figures(world, booked.map_or(Resource::ZERO, |node| node.used), machine.size),
        is_lit: page.playback.shown().is_some_and(|logged| logged.record.node == Some(id)),
        is_in_cluster: booked.is_some(),
        is_selected: page.is_selected(&Selection::Node(names.place(id).clone())),
        containers: booked.map(|node| containers(page, node, victims)).unwrap_or_default(),
        tags: tags.collect(),
    }
}

/// `None` for a node that is running.
pub(super) fn state_of(world: &World, machine: &NodeManager) -> Option<Badge> {
    match world.rm.nodes.get(&machine.id).map(|node| node.state) {
        Some(NodeState::Decommissioned) => Some(NodeState::Decommissioned.into()),
        _ if !machine.is_on => Some(NodeState::Shutdown.into()),
        Some(NodeState::Running) => machine.is_silent.then(|| Badge::new("SILENT", Tone::Bad)),
        Some(state) => Some(state.into()),
        None => Some(Badge::new("UNREGISTERED", Tone::Waiting)),
    }
}

fn countdown(page: &Page, machine: &NodeManager) -> Option<(String, f32)> {
    let monitor = &page.world().rm.nm_liveliness_monitor;
    let left = monitor.deadline(machine.id).filter(|_| machine.is_silent)?.saturating_sub(page.world().now);
    let text = match left {
        0 => "lost at the next check".into(),
        _ => format!("lost in {}", units::duration(left.div_ceil(1000) * 1000)),
    };
    Some((text, left as f32 / monitor.expire_interval.max(1) as f32))
}

fn figures(world: &World, used: Resource, size: Resource) -> String {
    let mut figures =
        format!("{} · {}/{} vcores", memory_of(used.memory(), size.memory()), used.vcores(), size.vcores());
    for (index, name) in world.plan.settings.resources.names.iter().enumerate().skip(2) {
        if size.0[index] > 0 {
            figures += &format!(" · {}/{} {}", used.0[index], size.0[index], name.rsplit('/').next().unwrap_or(name));
        }
    }
    figures
}

fn merged_if_many(node: &SchedulerNode) -> Vec<ContainerInfo> {
    if node.containers.len() <= MAX_BLOCKS {
        return node.containers.iter().filter(|held| held.size.memory() > 0).copied().collect();
    }
    let mut by_app = BTreeMap::new();
    for held in node.containers.iter() {
        by_app.entry(held.id.app()).and_modify(|block: &mut ContainerInfo| block.size += held.size).or_insert(*held);
    }
    by_app.into_values().collect()
}

fn containers(page: &Page, node: &SchedulerNode, victims: &[Victim]) -> Vec<ContainerBlock> {
    let (world, words) = (page.world(), page.words());
    let cluster = &world.rm.scheduler.cluster;
    let block = |id: ContainerId, size: Resource, kind: ContainerKind, mark: String| ContainerBlock {
        id,
        kind,
        colour: Colour::of(world, id.app()),
        mark,
        is_master: cluster.container(id).is_some_and(|container| container.is_am) && kind != ContainerKind::Chosen,
        description: format!(
            "{}’s container {id}, {}, {}",
            words.app(id.app()),
            units::memory(size.memory()),
            <&str>::from(kind)
        ),
        memory: fraction(size.memory(), node.size.memory()),
        vcores: fraction(size.vcores(), node.size.vcores()),
        is_selected: page.is_selected(&Selection::Container(id)),
    };
    let held = merged_if_many(node).into_iter().map(|ContainerInfo { id, size, .. }| {
        if let Some(victim) = victims.iter().find(|victim| victim.container == id) {
            let seconds_left = victim.due.saturating_sub(world.now).div_ceil(1000);
            return block(id, size, ContainerKind::Chosen, format!("{seconds_left}s"));
        }
        let Some(container) = cluster.container(id) else {
            return block(id, size, ContainerKind::Doomed, "✕".into());
        };
        let is_running = container.state == RmContainerState::Running;
        let kind = if is_running { ContainerKind::Running } else { ContainerKind::Unstarted };
        block(id, size, kind, if container.is_am { "AM".into() } else { words.app(id.app()) })
    });
    let reserved = cluster.reservation(node.id).map(|container| ContainerBlock {
        memory: fraction(node.free().memory().min(container.size.memory()), node.size.memory()),
        vcores: 0.0,
        ..block(container.id, container.size, ContainerKind::Reserved, "reserved".into())
    });
    held.chain(reserved).collect()
}
