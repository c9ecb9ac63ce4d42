//! The list of applications, those still to come included.

use yew::prelude::*;

use super::View;
use super::widgets::{badge, heading, job_colour, more, search};
use crate::model::{FinalApplicationStatus, RmAppState, units};
use crate::sim::Job;
use crate::ui::forms::AppForm;
use crate::ui::{Intent, Selection};

const MAX_APPS: usize = 50;

pub fn apps(view: View) -> Html {
    let world = view.world();
    let (is_long, wanted) = (world.jobs.len() > MAX_APPS, view.page.searches[0].trim());
    let is_wanted = |job: &Job| {
        !is_long || [&*job.name, &job.plan.spec.user, &job.plan.spec.queue].iter().any(|text| text.contains(wanted))
    };
    let mut jobs: Vec<_> = world.jobs.iter().enumerate().filter(|(_, job)| is_wanted(job)).collect();
    let total = jobs.len();
    // In a long list the ended ones make way, oldest first.
    let mut excess = total.saturating_sub(MAX_APPS);
    jobs.retain(|(_, job)| {
        let makes_way = excess > 0 && job.has_ended();
        excess -= usize::from(makes_way);
        !makes_way
    });
    html! {
        <div class="apps" role="group" aria-label="Applications">
            { heading("Applications", String::new(), Some(("Submit", view.open(AppForm::New)))) }
            if is_long { { search(view, 0, "Find by name, user or queue") } }
            <ul>{ for jobs.into_iter().take(MAX_APPS).map(|(index, job)| row(view, index, job)) }</ul>
            if world.jobs.is_empty() { <p class="muted more">{ "None yet." }</p> }
            { more(total, MAX_APPS, "application") }
        </div>
    }
}

fn row(view: View, index: usize, job: &Job) -> Html {
    let world = view.world();
    let job_status = world.job_status(job);
    let queue = job_status.as_ref().map_or(job.plan.spec.queue.as_str(), |job_status| &job_status.queue);
    let activity = match (&job_status, world.am_of(job)) {
        (_, Some(master)) if master.is_hung => "master hung".into(),
        (_, Some(master)) if master.waiting_tasks() > 0 => {
            format!("{} running, {} waiting", master.running_tasks(), master.waiting_tasks())
        }
        (_, Some(master)) if master.running_tasks() > 0 => format!("{} running", master.running_tasks()),
        (Some(job_status), _)
            if job_status.state == Some(RmAppState::Finished)
                && job_status.status == FinalApplicationStatus::Failed =>
        {
            "job failed".into()
        }
        (Some(job_status), None) if job_status.state == Some(RmAppState::Accepted) => "no master yet".into(),
        (Some(job_status), _) => job_status
            .ended
            .map(|end| format!("took {}", units::duration((end - job.due) / 100 * 100)))
            .unwrap_or_default(),
        (None, _) => String::new(),
    };
    let succeeded =
        job_status.as_ref().is_some_and(|job_status| job_status.status == FinalApplicationStatus::Succeeded);
    let progress = if succeeded { 1.0 } else { job.progress.fraction(&job.plan) };
    let selection = Selection::Job(job.name.clone());
    let class = classes!(
        "row",
        view.page.is_selected(&selection).then_some("selected"),
        job_status.is_none().then_some("future")
    );
    let is_movable = job_status
        .as_ref()
        .is_some_and(|job_status| matches!(job_status.state, Some(RmAppState::Accepted | RmAppState::Running)));
    let name = job.name.clone();
    let ondragstart = view.maybe(move |event: DragEvent| {
        // Firefox starts no drag that carries nothing.
        event.data_transfer()?.set_data("application/x-yarn-app", &name).ok()?;
        Some(Intent::DragApp(Some(name.clone())))
    });
    html! {
        <li key={index} data-app={job.name.to_string()} style={job_colour(index)} draggable={(is_movable && view.page.mode.can_edit()).to_string()} {ondragstart} ondragend={view.on(Intent::DragApp(None))}>
            <button type="button" {class} onclick={view.select(selection)}>
                <span class="line">
                    <i class="swatch" /><strong>{ &*job.name }</strong>
                    <span class="end">{ job_status.as_ref().map_or_else(|| html!(<span class="muted">{ format!("at {}", units::duration(job.due)) }</span>), |job_status| badge(job_status.state_name())) }</span>
                </span>
                <span class="line muted"><span>{ format!("{} · {}", job.plan.spec.user, queue.trim_start_matches("root.")) }</span><span class="end">{ activity }</span></span>
                <span class="progress" aria-hidden="true"><i style={format!("width: {:.1}%", progress * 100.0)} /></span>
            </button>
        </li>
    }
}
