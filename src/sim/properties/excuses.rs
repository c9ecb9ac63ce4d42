//! Why a job need not finish, though the room that comes last is enough for it. Hadoop does the same in each case.

use super::PATIENCE;
use crate::config::CAPACITY;
use crate::model::Limit;
use crate::scheduler::{App, Finding, Inquiry};
use crate::sim::{Job, World};
use crate::why::{self, Reason};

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
    /// An application that has ended still counts against `max-parallel-apps`.
    Miscounted,
    /// The news of a task's end was thrown away with an earlier attempt's.
    ReportDropped,
    /// It waits for a limit or for room while one of the above is stuck.
    HeldUp,
}

/// Only a job that is stuck has one, or one that is preempted again and again.
pub fn of(world: &World, job: &Job) -> Option<Excuse> {
    let is_held_up = || {
        world.jobs.iter().any(|other| !other.has_ended() && own(world, other).is_some())
            && first_reason(world, job).is_some_and(|reason| !reason.is_routine())
    };
    own(world, job).or_else(|| (is_stuck(world) && is_held_up()).then_some(Excuse::HeldUp))
}

fn is_stuck(world: &World) -> bool {
    world.has_stalled() || world.now >= PATIENCE
}

fn first_reason(world: &World, job: &Job) -> Option<Reason> {
    why::of_job(world, job).first().map(|cause| cause.reason)
}

fn own(world: &World, job: &Job) -> Option<Excuse> {
    let (spec, scenario) = (&job.plan.spec, &world.plan.scenario);
    if !scenario.labels.is_empty() && job.preempted.containers > 20 {
        return Some(Excuse::Hounded);
    }
    let app = world.rm.scheduler.cluster.apps.get(&job.app?).filter(|_| is_stuck(world))?;
    let has_share = scenario.config.set.contains_key(&format!("{CAPACITY}root.a.accessible-node-labels.x.capacity"))
        && world.standing(job).is_some_and(|standing| &*standing.queue == "root.a");
    let is_strict = spec.stages.get(job.progress.stage).is_some_and(|stage| stage.strict) && !app.attempt.awaits_master;
    match first_reason(world, job)? {
        Reason::NoNodeFits | Reason::NoNodes | Reason::Blacklisted | Reason::Label if is_strict => {
            Some(Excuse::InsistsOnHost)
        }
        Reason::Label if spec.label.is_some() && !has_share => Some(Excuse::NoShareOfLabel),
        Reason::LostRequest => Some(Excuse::RequestDropped),
        Reason::LostReport => Some(Excuse::ReportDropped),
        _ => in_the_books(world, app),
    }
}

fn in_the_books(world: &World, app: &App) -> Option<Excuse> {
    let (demand, mut inquiry) = (&app.attempt.demand, Inquiry::new(&world.rm.scheduler, &world.rm.kernel));
    let admission = inquiry.admission(app);
    let limits = demand.open().filter_map(|(key, _)| demand.total(key)).flat_map(|want| inquiry.limits(app, &want));
    admission.into_iter().chain(limits).find_map(|finding| match finding {
        Finding::Miscounted { .. } => Some(Excuse::Miscounted),
        Finding::Limit(Limit::UserForgotten { .. }) => Some(Excuse::UserForgotten),
        _ => None,
    })
}
