//! A queue.

use super::blocks::{Block, Span, cell, container_link, facts, link, open, table, time_left, title};
use super::why::remarks;
use crate::controller::Command;
use crate::controller::forms::{FormKind, QueueForm};
use crate::controller::page::Page;
use crate::controller::views::queues::shown_queues;
use crate::model::{Resource, Text, queue_path, units};
use crate::playback::Selection;
use crate::scenario::{ActionKind, is_within};
use crate::scheduler::{QueueDetail, QueueView};
use crate::why;

pub fn queue(page: &Page, path: &Text) -> Option<Vec<Block>> {
    let (world, words) = (page.world(), page.words());
    let queue = shown_queues(page).into_iter().find(|queue| queue.path == *path)?;
    let (policy, cluster) = (world.rm.scheduler.policy(), &world.rm.scheduler.cluster);
    let ideal = policy.ideal_shares().iter().find(|share| share.queue == *path && share.partition == page.partition());
    let size = |size: Resource| Some(words.size(size));
    let is_fair = matches!(queue.detail, QueueDetail::Fair { .. });
    let mut blocks = vec![title("Queue", path, Some(queue.state.into()))];
    blocks.extend(remarks(page, why::of_queue(world, path)));
    if queue.detail != QueueDetail::Fifo {
        blocks.extend(actions(page, path));
    }
    blocks.push(facts([
        (if is_fair { "Steady share" } else { "Guarantee" }, size(queue.guaranteed)),
        ("Maximum", size(queue.max.componentwise_min(cluster.size()))),
        ("Ideal share", ideal.map(|share| words.amount(share.ideal))),
        ("Used", size(queue.used)),
        ("Wanted", size(queue.pending)),
        ("Reserved", size(queue.reserved).filter(|_| queue.reserved != Resource::ZERO)),
    ]));
    blocks.extend(detail(page, &queue));
    blocks.extend(reservations(page, path));
    blocks.extend(victims(page, path));
    blocks.extend(apps(page, path));
    Some(blocks)
}

/// `None` for a plan's leaf, which is the follower's to change.
fn actions(page: &Page, path: &Text) -> Option<Block> {
    let is_plan = |path: &str| page.world().rm.reservation_system.plans.contains_key(path);
    if queue_path::parent(path).is_some_and(is_plan) {
        return None;
    }
    let mut buttons = vec![
        open("Edit…", FormKind::Queue(QueueForm::Edit(path.clone()))),
        match is_plan(path) {
            true => open("Reserve…", FormKind::Reserve(path.clone())),
            false => open("Add a child…", FormKind::Queue(QueueForm::AddUnder(path.clone()))),
        },
    ];
    if &**path != "root" {
        buttons.push(open("Remove…", FormKind::Queue(QueueForm::Remove(path.clone()))));
    }
    Some(Block::Actions(buttons))
}

fn reservations(page: &Page, path: &str) -> Option<Block> {
    let (world, words) = (page.world(), page.words());
    let plan = world.rm.reservation_system.plans.get(path)?;
    let rows = world.plan.scenario.reservations().filter_map(|(id, spec)| {
        let placed = &plan.reservations.get(&id)?.resources;
        let [start, end] = [placed.start()?, placed.end()?].map(units::duration);
        let most = placed.steps().map(|(_, size)| size).fold(Resource::ZERO, Resource::componentwise_max);
        let command = Command::Act(ActionKind::DeleteReservation { name: spec.name.clone() });
        Some([
            Span::Plain(spec.name.clone()),
            cell(format!("{start} to {end}")),
            cell(words.amount(most)),
            Span::Remove { label: format!("Delete {}", spec.name), command },
        ])
    });
    table("Reservations", ["Name", "Time", "At most", ""], rows)
}

fn detail(page: &Page, queue: &QueueView) -> Option<Block> {
    let words = page.words();
    match queue.detail {
        QueueDetail::Fifo | QueueDetail::CapacityParent => None,
        QueueDetail::CapacityLeaf {
            am_used, am_limit, active_apps, pending_apps, max_apps, max_apps_per_user, ..
        } => Some(facts([
            ("Masters use", Some(format!("{} of {}", words.amount(am_used), words.amount(am_limit)))),
            ("Applications", Some(format!("{active_apps} active, {pending_apps} held back"))),
            ("Takes at most", Some(format!("{max_apps}; {max_apps_per_user} from one user"))),
        ])),
        QueueDetail::Fair { fair_share, min_share, weight, policy, dynamic, runnable_apps, am_used, .. } => {
            Some(facts([
                ("Share just now", Some(words.size(fair_share))),
                ("Minimum share", (min_share != Resource::ZERO).then(|| words.size(min_share))),
                ("Weight", Some(weight.to_string())),
                ("Policy", Some(policy.into())),
                ("Runnable apps", Some(runnable_apps.to_string())),
                ("Masters use", am_used.map(|used| words.size(used))),
                ("Created by", dynamic.then(|| "a placement rule".into())),
            ]))
        }
    }
}

fn victims(page: &Page, path: &str) -> Option<Block> {
    let rm = &page.world().rm;
    let victims = rm.scheduler.policy().victims(&rm.scheduler.cluster).into_iter();
    let rows = victims
        .filter(|victim| rm.apps.get(&victim.container.app()).is_some_and(|app| is_within(&app.queue, path)))
        .map(|victim| {
            let purpose = cell(page.words().purpose(&victim.beneficiary));
            [container_link(victim.container), purpose, cell(time_left(page, victim.due))]
        });
    table("Chosen for preemption", ["Container", "Why", "Time left"], rows)
}

fn apps(page: &Page, path: &str) -> Option<Block> {
    let world = page.world();
    let rows = world.jobs.iter().filter_map(|job| {
        let status = world.job_status(job).filter(|it| it.ended.is_none() && is_within(&it.queue, path))?;
        let used = world.rm.scheduler.cluster.apps.get(&job.app?).map(|app| app.attempt.used).unwrap_or_default();
        Some([
            link(&job.name, Selection::Job(job.name.clone())),
            cell(&job.plan.spec.user),
            cell(page.words().amount(used)),
            Span::Badge((&status).into()),
        ])
    });
    table("Applications", ["Name", "User", "Uses", "State"], rows)
}
