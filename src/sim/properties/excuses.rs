//! Why a job need not finish, though the room that comes last is enough for it. Hadoop does the same in each case.

use super::PATIENCE;
use crate::config::CAPACITY;
use crate::model::{Limit, Resource};
use crate::scenario::StageSpec;
use crate::scheduler::{App, Finding, Inquiry};
use crate::sim::{Job, World};

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
pub enum Excuse {
    InsistsOnHost,
    NoShareOfLabel,
    /// A scheduling request whose container is lost before the master has seen it is not asked for again.
    RequestDropped,
    /// An idle label is lent to a queue with no share of it, and what was lent is preempted, over and over.
    Hounded,
    /// The leaf has dropped its record of the user.
    UserForgotten,
    /// The news of a task's end was thrown away with an earlier attempt's.
    ReportDropped,
    /// It waits for a limit or for room while one of the above is stuck.
    HeldUp,
}

pub fn of(world: &World, job: &Job) -> Option<Excuse> {
    let is_held_up = || {
        (world.has_stalled() || world.now >= PATIENCE)
            && world.jobs.iter().any(|other| !other.has_ended() && own(world, other).is_some())
            && crate::why::of_job(world, job).first().is_some_and(|cause| !cause.reason.is_routine())
    };
    own(world, job).or_else(|| is_held_up().then_some(Excuse::HeldUp))
}

fn own(world: &World, job: &Job) -> Option<Excuse> {
    let (spec, scenario) = (&job.plan.spec, &world.plan.scenario);
    let has_share = || {
        scenario.config.set.contains_key(&format!("{CAPACITY}root.a.accessible-node-labels.x.capacity"))
            && world.standing(job).is_some_and(|standing| &*standing.queue == "root.a")
    };
    if spec.stages.iter().any(|stage| stage.strict) {
        Some(Excuse::InsistsOnHost)
    } else if spec.label.is_some() && !has_share() {
        Some(Excuse::NoShareOfLabel)
    } else if !scenario.labels.is_empty() && job.preempted.containers > 20 {
        Some(Excuse::Hounded)
    } else if world.has_stalled() || world.now >= PATIENCE {
        once_stuck(world, job, world.rm.scheduler.cluster.apps.get(&job.app?)?)
    } else {
        None
    }
}

fn once_stuck(world: &World, job: &Job, app: &App) -> Option<Excuse> {
    let (demand, mut inquiry) = (&app.attempt.demand, Inquiry::new(&world.rm.scheduler, &world.rm.kernel));
    let mut findings = demand.open().filter_map(|(key, _)| demand.total(key)).flat_map(|it| inquiry.limits(app, &it));
    let is_awaited = |&id| world.master_of(job).is_some_and(|master| master.node_client.holds(id));
    if findings.any(|it| matches!(it, Finding::Limit(Limit::UserForgotten { .. }))) {
        Some(Excuse::UserForgotten)
    } else if world.rm.apps[&app.id].mailbox.dropped.iter().any(is_awaited) {
        Some(Excuse::ReportDropped)
    } else if job.plan.spec.stages.iter().any(StageSpec::is_scheduling_request)
        && demand.pending == Resource::ZERO
        && world.master_of(job).is_some_and(|master| master.waiting_tasks() > 0)
    {
        Some(Excuse::RequestDropped)
    } else {
        None
    }
}
