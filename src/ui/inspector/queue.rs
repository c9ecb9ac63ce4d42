//! A queue.

use yew::prelude::*;

use super::pieces::{cell, container_link, facts, link, table, time_left, title};
use super::why::remarks;
use crate::model::{Resource, Text};
use crate::scenario::is_within;
use crate::scheduler::{QueueDetail, QueueView};
use crate::ui::Selection;
use crate::ui::forms::QueueForm;
use crate::ui::views::widgets::{badge, button};
use crate::ui::views::{View, shown_queues};
use crate::why;

pub fn queue(view: View, path: &Text) -> Option<Html> {
    let world = view.world();
    let queue = shown_queues(view).into_iter().find(|queue| queue.path == *path)?;
    let size = |size: Resource| Some(view.words().size(size));
    let apps = world.jobs.iter().filter_map(|job| {
        let job_status = world
            .job_status(job)
            .filter(|job_status| job_status.ended.is_none() && is_within(&job_status.queue, path))?;
        let used = world.rm.scheduler.cluster.apps.get(&job.app?).map(|app| app.attempt.used).unwrap_or_default();
        Some([
            link(view, &job.name, Selection::Job(job.name.clone())),
            cell(&job.plan.spec.user),
            cell(view.words().amount(used)),
            badge(job_status.state_name()),
        ])
    });
    let (policy, cluster) = (world.rm.scheduler.policy(), &world.rm.scheduler.cluster);
    let ideal =
        policy.ideal_shares().iter().find(|share| share.queue == *path && share.partition == view.page.partition);
    let victims = policy
        .victims(cluster)
        .into_iter()
        .filter(|victim| world.rm.apps.get(&victim.container.app()).is_some_and(|app| is_within(&app.queue, path)));
    let victims = victims.map(|victim| {
        [
            container_link(view, victim.container),
            cell(view.words().purpose(&victim.beneficiary)),
            cell(time_left(view, victim.due)),
        ]
    });
    let is_fair = matches!(queue.detail, QueueDetail::Fair { .. });
    Some(html! {
        <>
            { title(view, "Queue", path, Some(queue.state.into())) }
            { remarks(view, why::of_queue(world, path)) }
            if queue.detail != QueueDetail::Fifo {
                <div class="actions">
                    { button("Edit…", view.open(QueueForm::Edit(path.clone()))) }
                    { button("Add a child…", view.open(QueueForm::AddUnder(path.clone()))) }
                    if &**path != "root" { { button("Remove…", view.open(QueueForm::Remove(path.clone()))) } }
                </div>
            }
            { facts([
                (if is_fair { "Steady share" } else { "Guarantee" }, size(queue.guaranteed)),
                ("Maximum", size(queue.max.componentwise_min(world.rm.scheduler.cluster.size()))),
                ("Ideal share", ideal.map(|share| view.words().amount(share.ideal))),
                ("Used", size(queue.used)),
                ("Wanted", size(queue.pending)),
                ("Reserved", size(queue.reserved).filter(|_| queue.reserved != Resource::ZERO)),
            ]) }
            { detail(view, &queue) }
            { table("Chosen for preemption", ["Container", "Why", "Time left"], victims) }
            { table("Applications", ["Name", "User", "Uses", "State"], apps) }
        </>
    })
}

fn detail(view: View, queue: &QueueView) -> Html {
    let words = view.words();
    match queue.detail {
        QueueDetail::Fifo | QueueDetail::CapacityParent => Html::default(),
        QueueDetail::CapacityLeaf {
            am_used, am_limit, active_apps, pending_apps, max_apps, max_apps_per_user, ..
        } => facts([
            ("Masters use", Some(format!("{} of {}", words.amount(am_used), words.amount(am_limit)))),
            ("Applications", Some(format!("{active_apps} active, {pending_apps} held back"))),
            ("Takes at most", Some(format!("{max_apps}; {max_apps_per_user} from one user"))),
        ]),
        QueueDetail::Fair { fair_share, min_share, weight, policy, dynamic, runnable_apps, am_used, .. } => facts([
            ("Share just now", Some(words.size(fair_share))),
            ("Minimum share", (min_share != Resource::ZERO).then(|| words.size(min_share))),
            ("Weight", Some(weight.to_string())),
            ("Policy", Some(policy.into())),
            ("Runnable apps", Some(runnable_apps.to_string())),
            ("Masters use", am_used.map(|used| words.size(used))),
            ("Created by", dynamic.then(|| "a placement rule".into())),
        ]),
    }
}
