//! A container.

use yew::prelude::*;

use super::pieces::{act, countdown, facts, joined, link, node_link, time_left, title};
use crate::model::{ContainerId, units};
use crate::scenario::ActionKind;
use crate::ui::Selection;
use crate::ui::forms::ResizeForm;
use crate::ui::views::View;
use crate::ui::views::widgets::button;

pub fn container(view: View, id: ContainerId) -> Html {
    let (world, words) = (view.world(), view.words());
    let (cluster, job) = (&world.rm.scheduler.cluster, world.job_of(id.app()));
    let reserved = || cluster.apps.get(&id.app())?.attempt.reserved.iter().find(|container| container.id == id);
    let owner = job.map(|job| link(view, &job.name, Selection::Job(job.name.clone())));
    let Some(container) = cluster.container(id).or_else(reserved) else {
        return html!(<>{ title(view, "Container", &id.to_string(), None) }<p>{ "This container of " }{ for owner }{ " has ended." }</p></>);
    };
    let handle = job.and_then(|job| world.am_of(job)?.nm_client.containers.get(&id));
    let tags = container.tags().into_iter().flat_map(|tags| tags.iter()).map(|&tag| world.rm.kernel.names.tag(tag));
    html! {
        <>
            { title(view, "Container", &id.to_string(), Some(container.state.into())) }
            <p>
                { if container.is_am { "The master of " } else { "A container of " } }{ for owner }
                { ", on " }{ node_link(view, container.node) }{ "." }
            </p>
            if let Some(victim) = world.rm.scheduler.policy().victims(cluster).iter().find(|victim| victim.container == id) {
                <p class="callout error">{ format!("It has been chosen for preemption, {}.", words.purpose(&victim.beneficiary)) }</p>
                { countdown(view, "Its time is up in", Some(victim.due), victim.due - victim.chosen) }
            }
            if handle.is_some() {
                <div class="actions">
                    { act(view, "Query", ActionKind::QueryContainer { container: id }) }
                    { button("Resize…", view.open(ResizeForm(id))) }
                    { act(view, "Stop", ActionKind::StopContainer { container: id }) }
                </div>
            }
            { facts([
                ("Size", Some(words.size(container.size))),
                ("Version", Some(container.version().to_string())),
                ("Priority", Some(container.key.priority.to_string())),
                ("Allocated at", Some(units::clock(container.created))),
                ("Tags", joined(tags)),
                ("In the node client", handle.map(|handle| handle.state.to_string())),
                ("Ends in", world.nodes.get(container.node).and_then(|node| node.end_of(id)).filter(|&end| end > world.now).map(|end| time_left(view, end))),
            ]) }
            { countdown(view, "Expires, unless it is started, in", cluster.allocation_expirer.deadline(id), cluster.allocation_expirer.expire_interval) }
        </>
    }
}
