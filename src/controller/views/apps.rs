//! The list of applications, those still to come included.

use serde::{Deserialize, Serialize};

use super::cluster::{on_the_way, unheard_ends};
use super::{Badge, Colour, left_out};
use crate::controller::page::Page;
use crate::model::{FinalApplicationStatus, RmAppState, Text, units};
use crate::playback::Selection;
use crate::sim::{ApplicationMaster, Job, JobStatus, World};

const MAX_APPS: usize = 50;
const MAX_TO_FOLLOW: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AppsView {
    /// What the list is narrowed by, if it is long enough for that.
    pub search: Option<String>,
    pub rows: Vec<AppRow>,
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AppRow {
    pub name: Text,
    pub colour: Colour,
    /// `None` until it has been submitted.
    pub state: Option<Badge>,
    pub due: String,
    /// Its user and its queue.
    pub owner: String,
    pub activity: String,
    /// From 0 to 1.
    pub progress: f32,
    pub is_selected: bool,
    pub is_movable: bool,
}

pub fn apps(page: &Page) -> AppsView {
    let world = page.world();
    let coming: Vec<_> = world.coming_jobs().collect();
    let (is_long, wanted) = (world.jobs.len() + coming.len() > MAX_APPS, page.app_search.trim());
    let is_wanted = |job: &Job| {
        !is_long || [&*job.name, &job.plan.spec.user, &job.plan.spec.queue].iter().any(|text| text.contains(wanted))
    };
    let mut jobs: Vec<_> = world.jobs.iter().chain(&coming).enumerate().filter(|(_, job)| is_wanted(job)).collect();
    let total = jobs.len();
    // In a long list the ended ones make way, oldest first.
    let mut excess = total.saturating_sub(MAX_APPS);
    jobs.retain(|(_, job)| {
        let makes_way = excess > 0 && job.has_ended();
        excess -= usize::from(makes_way);
        !makes_way
    });
    AppsView {
        search: is_long.then(|| page.app_search.clone()),
        rows: jobs.into_iter().take(MAX_APPS).map(|(index, job)| row(page, Colour(index), job)).collect(),
        note: if total == 0 && !is_long { Some("None yet.".into()) } else { left_out(total, MAX_APPS, "application") },
    }
}

/// The names for a picture that can follow one application, each with whether it is the one.
pub(super) fn to_follow(page: &Page) -> Vec<(Text, bool)> {
    let named =
        page.world().jobs.iter().map(|job| (job.name.clone(), page.is_selected(&Selection::Job(job.name.clone()))));
    named
        .enumerate()
        .filter(|(index, (_, is_chosen))| *index < MAX_TO_FOLLOW || *is_chosen)
        .map(|(_, app)| app)
        .collect()
}

fn row(page: &Page, colour: Colour, job: &Job) -> AppRow {
    let status = page.world().job_status(job);
    let status = status.as_ref();
    let queue = status.map_or(job.plan.spec.queue.as_str(), |status| &status.queue);
    let has_succeeded = status.is_some_and(|status| status.status == FinalApplicationStatus::Succeeded);
    let state = status.and_then(|status| status.state);
    AppRow {
        name: job.name.clone(),
        colour,
        state: status.map(Badge::from),
        due: page.due(job),
        owner: format!("{} · {}", job.plan.spec.user, queue.trim_start_matches("root.")),
        activity: status.map(|status| activity(page.world(), job, status)).unwrap_or_default(),
        progress: if has_succeeded { 1.0 } else { job.progress.fraction(&job.plan) },
        is_selected: page.is_selected(&Selection::Job(job.name.clone())),
        is_movable: page.can_edit() && matches!(state, Some(RmAppState::Accepted | RmAppState::Running)),
    }
}

fn activity(world: &World, job: &Job, status: &JobStatus) -> String {
    match world.am_of(job) {
        Some(master) if master.is_hung => "master hung".into(),
        Some(master) if master.waiting_tasks() + master.running_tasks() > 0 => tasks(world, master),
        _ if status.state == Some(RmAppState::Finished) && status.status == FinalApplicationStatus::Failed => {
            "job failed".into()
        }
        None if status.state == Some(RmAppState::Accepted) => "no master yet".into(),
        _ => {
            let took = |end| format!("took {}", units::duration((end - job.due) / 100 * 100));
            status.ended.map(took).unwrap_or_default()
        }
    }
}

/// The master's own counts, with what the nodes show already and the master hears of only at its next call.
fn tasks(world: &World, master: &ApplicationMaster) -> String {
    if let Some((count, target)) = master.executors().filter(|&(count, target)| count < target as usize) {
        return format!("{count} of {}", units::counted(target, "executor"));
    }
    let late = |count: usize, what| if count > 0 { format!(" ({count} just {what})") } else { String::new() };
    let (running, waiting) = (master.running_tasks(), master.waiting_tasks());
    let running = format!("{running} running{}", late(unheard_ends(world, master) as usize, "ended"));
    match waiting {
        0 => running,
        _ => {
            let assigned = on_the_way(world, master.attempt.app).min(waiting as usize);
            format!("{running}, {waiting} waiting{}", late(assigned, "assigned"))
        }
    }
}
