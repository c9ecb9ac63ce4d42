//! A node.

use super::blocks::{Block, act, cell, container_link, countdown, facts, joined, open, paragraph, table, title};
use super::why::remarks;
use crate::controller::forms::{FormKind, NodeForm};
use crate::controller::page::Page;
use crate::scenario::{ActionKind, NodePlan};
use crate::sim::NodeManager;
use crate::why;

pub fn node(page: &Page, name: &str) -> Option<Vec<Block>> {
    let (world, words) = (page.world(), page.words());
    let id = world.rm.kernel.names.find_node(name)?;
    let machine = world.nodes.get(id)?;
    let (cluster, monitor) = (&world.rm.scheduler.cluster, &world.rm.nm_liveliness_monitor);
    let booked = cluster.nodes.get(&id);
    let tags = world.rm.tags_on(id).map(|(tag, app, count)| format!("{tag} ×{count} ({})", words.app(app)));
    let reserved = cluster.reservation(id).map(|it| format!("{}, {}", words.app(it.id.app()), words.size(it.size)));
    let containers = booked.into_iter().flat_map(|node| node.containers.iter()).map(|held| {
        let state = cluster.container(held.id).map_or("being stopped", |container| container.state.into());
        [container_link(held.id), cell(words.app(held.id.app())), cell(words.size(held.size)), cell(state)]
    });
    let mut blocks = vec![title("Node", name, world.rm.nodes.get(&id).map(|node| node.state.into()))];
    blocks.extend(remarks(page, why::of_node(world, id)));
    let drain = world.rm.decommissioning_watcher.get(id).filter(|_| booked.is_some_and(|it| it.is_decommissioning));
    blocks.extend(drain.and_then(|drain| drain.step).map(|step| paragraph(format!("{name} {}.", step.text()))));
    let timeout =
        world.rm.nodes.get(&id).map_or(0, |node| u64::from(node.decommissioning_timeout.unsigned_abs()) * 1000);
    blocks.extend(countdown(page, "Shut down at the latest in", drain.and_then(|drain| drain.deadline), timeout));
    let is_excluded = world.rm.excluded.contains_key(&id);
    blocks.push(actions(world.plan.all_nodes().find(|node| *node.name == *name)?, machine, is_excluded));
    blocks.push(facts([
        ("Rack", Some(words.place(machine.rack).into())),
        ("Label", Some(world.rm.kernel.names.label(cluster.label_of(id)).to_string())),
        ("Size", Some(words.size(machine.size))),
        ("Free", booked.map(|node| words.size(node.free()))),
        ("Reserved for", reserved),
        ("Tags", joined(tags)),
    ]));
    blocks.extend(countdown(page, "Lost, unless it heartbeats, in", monitor.deadline(id), monitor.expire_interval));
    blocks.extend(table("Containers", ["Id", "Application", "Size", "State"], containers));
    Some(blocks)
}

fn actions(&NodePlan { number, ref name, .. }: &NodePlan, machine: &NodeManager, is_excluded: bool) -> Block {
    let node = || name.to_string();
    let mut buttons = Vec::new();
    if machine.is_on {
        buttons.push(act("Heartbeat now", ActionKind::Heartbeat { node: node() }));
        if machine.is_healthy {
            buttons.push(act("Turn unhealthy", ActionKind::Unhealthy { node: node() }));
        }
        if !machine.is_silent {
            buttons.push(act("Go silent", ActionKind::Silence { node: node() }));
        }
        if machine.is_silent || !machine.is_healthy {
            buttons.push(act("Recover", ActionKind::Recover { node: node() }));
        }
    }
    if is_excluded {
        buttons.push(act("Recommission", ActionKind::Recommission { nodes: vec![node()] }));
    } else if machine.is_on {
        buttons.push(open("Drain…", FormKind::Drain(vec![name.clone()])));
    }
    buttons.push(open("Edit…", FormKind::Node(NodeForm::Edit(number))));
    buttons.push(open("Remove…", FormKind::Node(NodeForm::Remove(number))));
    Block::Actions(buttons)
}
