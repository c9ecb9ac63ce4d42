//! A node.

use yew::prelude::*;

use super::pieces::{act, cell, container_link, countdown, facts, joined, table, title};
use super::why::remarks;
use crate::scenario::ActionKind;
use crate::ui::forms::NodeForm;
use crate::ui::views::View;
use crate::ui::views::widgets::button;
use crate::why;

pub fn node(view: View, name: &str) -> Option<Html> {
    let (world, words) = (view.world(), view.words());
    let id = world.rm.kernel.names.find_node(name)?;
    let machine = world.nodes.get(id)?;
    let (cluster, monitor) = (&world.rm.scheduler.cluster, &world.rm.nm_liveliness_monitor);
    let booked = cluster.nodes.get(&id);
    let number = name.strip_prefix('n')?.parse().ok()?;
    let node = || name.to_owned();
    let tags = world.rm.tags_on(id).map(|(tag, app, count)| format!("{tag} ×{count} ({})", words.app(app)));
    let containers = booked.into_iter().flat_map(|node| node.containers.iter()).map(|slot| {
        let state = cluster.container(slot.id).map_or("being stopped", |container| container.state.into());
        [container_link(view, slot.id), cell(words.app(slot.id.app())), cell(words.size(slot.size)), cell(state)]
    });
    Some(html! {
        <>
            { title(view, "Node", name, world.rm.nodes.get(&id).map(|node| node.state.into())) }
            { remarks(view, why::of_node(world, id)) }
            <div class="actions">
                if machine.is_on {
                    { act(view, "Heartbeat now", ActionKind::Heartbeat { node: node() }) }
                    if machine.is_healthy { { act(view, "Turn unhealthy", ActionKind::Unhealthy { node: node() }) } }
                    if !machine.is_silent { { act(view, "Go silent", ActionKind::Silence { node: node() }) } }
                    if machine.is_silent || !machine.is_healthy { { act(view, "Recover", ActionKind::Recover { node: node() }) } }
                }
                { button("Edit…", view.open(NodeForm::Edit(number))) }
                { button("Remove…", view.open(NodeForm::Remove(number))) }
            </div>
            { facts([
                ("Rack", Some(words.place(machine.rack).into())),
                ("Label", Some(world.rm.kernel.names.label(cluster.label_of(id)).to_string())),
                ("Size", Some(words.size(machine.size))),
                ("Free", booked.map(|node| words.size(node.free()))),
                ("Reserved for", cluster.reservation(id).map(|held| format!("{}, {}", words.app(held.id.app()), words.size(held.size)))),
                ("Tags", joined(tags)),
            ]) }
            { countdown(view, "Lost, unless it heartbeats, in", monitor.deadline(id), monitor.expire_interval) }
            { table("Containers", ["Id", "Application", "Size", "State"], containers) }
        </>
    })
}
