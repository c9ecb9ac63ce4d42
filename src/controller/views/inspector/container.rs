//! A container.

use super::blocks::{Block, Span, act, countdown, error, facts, joined, link, node_link, open, time_left, title};
use crate::controller::forms::FormKind;
use crate::controller::page::Page;
use crate::model::{ContainerId, units};
use crate::playback::Selection;
use crate::scenario::ActionKind;

pub fn container(page: &Page, id: ContainerId) -> Vec<Block> {
    let (world, words) = (page.world(), page.words());
    let (cluster, job) = (&world.rm.scheduler.cluster, world.job_of(id.app()));
    let reserved = || cluster.apps.get(&id.app())?.attempt.reserved.iter().find(|container| container.id == id);
    let plain = |text: &str| Span::Plain(text.into());
    let owner = job.map_or(plain(&words.app(id.app())), |job| link(&job.name, Selection::Job(job.name.clone())));
    let Some(container) = cluster.container(id).or_else(reserved) else {
        let sentence = vec![plain("This container of "), owner, plain(" has ended.")];
        return vec![title("Container", &id.to_string(), None), Block::Paragraph(sentence)];
    };
    let role = plain(if container.is_am { "The master of " } else { "A container of " });
    let mut blocks = vec![
        title("Container", &id.to_string(), Some(container.state.into())),
        Block::Paragraph(vec![role, owner, plain(", on "), node_link(page, container.node), plain(".")]),
    ];
    if let Some(victim) = world.rm.scheduler.policy().victims(cluster).iter().find(|victim| victim.container == id) {
        blocks.push(error(format!("It has been chosen for preemption, {}.", words.purpose(&victim.beneficiary))));
        blocks.extend(countdown(page, "Its time is up in", Some(victim.due), victim.due - victim.chosen));
    }
    let handle = job.and_then(|job| world.am_of(job)?.nm_client.containers.get(&id));
    if handle.is_some() {
        blocks.push(Block::Actions(vec![
            act("Query", ActionKind::QueryContainer { container: id }),
            open("Resize…", FormKind::Resize(id)),
            act("Stop", ActionKind::StopContainer { container: id }),
        ]));
    }
    let tags = container.tags.iter().flat_map(|tags| tags.iter()).map(|&tag| world.rm.kernel.names.tag(tag));
    let end = world.nodes.get(container.node).and_then(|node| node.end_of(id)).filter(|&end| end > world.now);
    blocks.push(facts([
        ("Size", Some(words.size(container.size))),
        ("Version", Some(container.version.to_string())),
        ("Priority", Some(container.key.priority.to_string())),
        ("Assigned at", Some(units::clock(container.created))),
        ("Tags", joined(tags)),
        ("In the node client", handle.map(|handle| handle.state.to_string())),
        ("Ends in", end.map(|end| time_left(page, end))),
    ]));
    let expirer = &cluster.allocation_expirer;
    blocks.extend(countdown(page, "Expires, unless it is started, in", expirer.deadline(id), expirer.expire_interval));
    blocks
}
