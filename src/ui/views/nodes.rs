//! The cluster: racks of nodes, each a bar filled with its containers.

use std::collections::BTreeMap;

use yew::prelude::*;

use super::View;
use super::heat_map::heat_map;
use super::widgets::{app_colour, badge, heading, memory_of, share};
use crate::model::{NodeState, Resource, RmContainerState, Victim, units};
use crate::scheduler::{ContainerInfo, SchedulerNode};
use crate::sim::NodeManager;
use crate::ui::Selection;
use crate::ui::forms::NodeForm;

/// With more nodes than this, a heat map takes the place of their bars.
const MAX_NODES: usize = 48;
/// More containers than this on one node are drawn as one block for each application.
const MAX_SEGMENTS: usize = 48;

pub fn nodes(view: View) -> Html {
    let world = view.world();
    let cluster = &world.rm.scheduler.cluster;
    let used: Resource = cluster.nodes.values().map(|node| node.used).sum();
    let summary = format!("{} in use", memory_of(used.memory(), cluster.size().memory()));
    let mut racks = BTreeMap::<&str, Vec<&NodeManager>>::new();
    let is_large = world.nodes.iter().len() > MAX_NODES;
    let is_selected = |node: &&NodeManager| matches!(&view.page.selection, Some(Selection::Node(name)) if **name == *view.words().place(node.id));
    let victims = world.rm.scheduler.policy().victims(cluster);
    for node in world.nodes.iter().filter(|node| !is_large || is_selected(node)) {
        racks.entry(view.words().place(node.rack)).or_default().push(node);
    }
    html! {
        <div class="nodes" role="group" aria-label="Nodes">
            { heading("Nodes", summary, Some(("Add nodes", view.open(NodeForm::Add)))) }
            <div class="racks">
                for (rack, nodes) in &racks {
                    <div class="rack"><h3>{ *rack }</h3><div class="machines">{ for nodes.iter().map(|machine| node(view, machine, &victims)) }</div></div>
                }
                if is_large { { heat_map(view) } }
                if world.nodes.iter().len() == 0 { <p class="muted more">{ "There are no nodes, so nothing can run." }</p> }
            </div>
        </div>
    }
}

fn node(view: View, machine: &NodeManager, victims: &[Victim]) -> Html {
    let (world, id) = (view.world(), machine.id);
    let name = view.words().place(id);
    let booked = world.rm.scheduler.cluster.nodes.get(&id);
    let used = booked.map_or(Resource::ZERO, |node| node.used);
    let state = match world.rm.nodes.get(&id).map(|node| node.state) {
        _ if !machine.is_on => Some("SHUTDOWN"),
        Some(NodeState::Running) if machine.is_silent => Some("SILENT"),
        Some(NodeState::Running) => None,
        Some(state) => Some(state.into()),
        None => Some("UNREGISTERED"),
    };
    let extras =
        world.plan.settings.resources.names.iter().enumerate().skip(2).filter(|&(index, _)| machine.size.0[index] > 0);
    let extras = extras.map(|(index, name)| {
        format!(" · {}/{} {}", used.0[index], machine.size.0[index], name.rsplit('/').next().unwrap_or(name))
    });
    let memory = memory_of(used.memory(), machine.size.memory());
    let figures =
        format!("{memory} · {}/{} vcores{}", used.vcores(), machine.size.vcores(), extras.collect::<String>());
    let label = world.rm.kernel.names.label(world.rm.scheduler.cluster.label_of(id));
    let is_lit = view.page.playback.current.as_ref().is_some_and(|(_, line)| line.node == Some(id));
    let selection = Selection::Node(name.into());
    let class = classes!(
        "node",
        is_lit.then_some("lit"),
        booked.is_none().then_some("away"),
        view.page.is_selected(&selection).then_some("selected")
    );
    html! {
        <div {class} data-node={name.to_owned()}>
            <button type="button" class="name" onclick={view.select(selection)}>
                <strong>{ name }</strong>if !label.is_empty() { <span class="partition">{ &**label }</span> }{ for state.map(badge) }<span class="muted">{ figures }</span>
            </button>
            <div class="bar memory">{ for booked.map(|node| containers(view, node, victims)) }</div>
            <div class="bar vcores" title="vcores" aria-hidden="true">
                for slot in booked.iter().flat_map(|node| blocks(node)) {
                    <span style={format!("{}; width: {}", app_colour(world, slot.id.app()), share(slot.size.vcores(), machine.size.vcores()))} />
                }
            </div>
            <div class="tags">
                for (tag, app, count) in world.rm.tags_on(id) {
                    <span class="tag" style={app_colour(world, app)}>{ if count > 1 { format!("{tag} ×{count}") } else { tag.to_string() } }</span>
                }
            </div>
        </div>
    }
}

fn blocks(node: &SchedulerNode) -> Vec<ContainerInfo> {
    if node.containers.len() <= MAX_SEGMENTS {
        return node.containers.iter().filter(|slot| slot.size.memory() > 0).copied().collect();
    }
    let mut by_app = BTreeMap::new();
    for slot in node.containers.iter() {
        by_app.entry(slot.id.app()).and_modify(|block: &mut ContainerInfo| block.size += slot.size).or_insert(*slot);
    }
    by_app.into_values().collect()
}

fn containers(view: View, node: &SchedulerNode, victims: &[Victim]) -> Html {
    let (world, words) = (view.world(), view.words());
    let cluster = &world.rm.scheduler.cluster;
    let segment = |slot: &ContainerInfo, width: i64, kind: &'static str, mark: String| {
        let selection = Selection::Container(slot.id);
        let label = format!(
            "{}’s container {}, {}, {kind}",
            words.app(slot.id.app()),
            slot.id,
            units::memory(slot.size.memory())
        );
        let class = classes!("container", kind, view.page.is_selected(&selection).then_some("selected"));
        let style = format!("{}; width: {}", app_colour(world, slot.id.app()), share(width, node.size.memory()));
        html!(<button type="button" key={slot.id.to_string()} {class} {style} title={label.clone()} aria-label={format!("{mark}: {label}")} onclick={view.select(selection)}>{ mark }</button>)
    };
    let held = blocks(node).into_iter().map(|slot| {
        let container = cluster.container(slot.id);
        if let Some(victim) = victims.iter().find(|victim| victim.container == slot.id) {
            return segment(
                &slot,
                slot.size.memory(),
                "chosen",
                format!("{}s", victim.due.saturating_sub(world.now).div_ceil(1000)),
            );
        }
        let kind = match container.map(|container| container.state) {
            None => "doomed",
            Some(RmContainerState::Running) => "running",
            Some(_) => "unstarted",
        };
        let mark = match container {
            None => "✕".into(),
            Some(container) if container.is_am => "AM".into(),
            Some(_) => words.app(slot.id.app()),
        };
        segment(&slot, slot.size.memory(), kind, mark)
    });
    let reserved = cluster.reservation(node.id).map(|container| {
        let slot = ContainerInfo { id: container.id, size: container.size, launched: false, is_am: false };
        segment(&slot, node.free().memory().min(container.size.memory()), "reserved", "reserved".into())
    });
    held.chain(reserved).collect()
}
