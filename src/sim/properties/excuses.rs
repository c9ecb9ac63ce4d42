//! Why a job need not finish, though the room that comes last is enough for it. Hadoop does the same in each case.

use super::{CheckedRun, TIME_LIMIT};
use crate::config::{CAPACITY, Change};
use crate::model::{Limit, Millis};
use crate::scenario::ActionKind;
use crate::scheduler::{Finding, Inquiry, SchedulerApplication};
use crate::sim::{Job, World};
use crate::why::{self, Reason};

/// A job is repeatedly preempted if it has lost more than so many borrowed containers, the last of them so recently.
const MOST_LOSSES: usize = 20;
const RECENTLY: Millis = 120_000;

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
pub enum Excuse {
    InsistsOnHost,
    NoShareOfLabel,
    /// A scheduling request whose container is lost before the master has seen it is not asked for again.
    RequestDropped,
    /// An idle label is lent to it, and what was lent is preempted, over and over.
    RepeatedlyPreempted,
    /// The leaf has dropped its record of the user.
    UserForgotten,
    /// An application that has ended still counts against `max-parallel-apps`.
    Miscounted,
    /// The news of a task's end was thrown away with an earlier attempt's.
    ReportDropped,
    /// It has blacklisted the node that it had reserved, and may look at no other while that reservation stands.
    ReservedOnBlacklisted,
    /// Its master was asked for while all nodes were drained, and so has no size.
    RequestEmptied,
    /// Multi-node placement proposes its reserved node again and again, which each time restarts its wait for locality.
    ProposesReservedNode,
    /// It waits for a limit or for room that one of the above holds, and gets on once that one is killed.
    HeldUp,
}

/// Only a job that is stuck has one.
pub fn of(run: &CheckedRun, job: &Job) -> Option<Excuse> {
    if !is_stuck(&run.world) {
        return None;
    }
    own(run, job).or_else(|| is_held_up(run, job).then_some(Excuse::HeldUp))
}

fn is_held_up(run: &CheckedRun, job: &Job) -> bool {
    use Reason::*;
    let world = &run.world;
    let waits_for_others = matches!(
        first_reason(world, job),
        Some(AmLimit | UserAmLimit | MaxAmShare | MaxRunningApps | UserLimit | QueueMax)
            | Some(ClusterFull | NoNodeFits | NodeReserved | OthersFirst)
    );
    let excused: Vec<_> = world.jobs.iter().filter(|it| !it.has_ended() && own(run, it).is_some()).collect();
    if !waits_for_others || excused.is_empty() {
        return false;
    }
    let mut without = run.clone();
    for other in excused {
        without.world.act(ActionKind::Kill { app: other.name.to_string(), user: None }).expect("the job exists");
    }
    let deadline = world.now + TIME_LIMIT;
    let is_open = |world: &World| world.find_job(&job.name).is_some_and(|job| !job.has_ended());
    let verdict = without.run_while(|world| is_open(world) && world.now < deadline && !world.has_stalled());
    let job = without.world.find_job(&job.name).expect("no job goes away");
    verdict.is_ok() && (job.has_ended() || of(&without, job).is_some())
}

fn is_stuck(world: &World) -> bool {
    world.has_stalled() || world.now >= TIME_LIMIT
}

fn first_reason(world: &World, job: &Job) -> Option<Reason> {
    why::of_job(world, job).first().map(|cause| cause.reason)
}

fn own(CheckedRun { world, checker, .. }: &CheckedRun, job: &Job) -> Option<Excuse> {
    let spec = &job.plan.spec;
    let scenario = &world.plan.scenario;
    let losses = checker.preempted_borrowers.get(&job.app?).map_or(&[][..], Vec::as_slice);
    if losses.len() > MOST_LOSSES && losses.last().is_some_and(|&last| world.now - last <= RECENTLY) {
        return Some(Excuse::RepeatedlyPreempted);
    }
    let app = world.rm.scheduler.cluster.apps.get(&job.app?)?;
    let has_share = scenario.config.set.contains_key(&format!("{CAPACITY}root.a.accessible-node-labels.x.capacity"))
        && world.job_status(job).is_some_and(|job_status| &*job_status.queue == "root.a")
        && world.rm.settings.hadoop.has(Change::RootHasEveryLabel)
        && world.rm.reservation_system.plans.is_empty();
    let is_strict = spec.stages.get(job.progress.stage).is_some_and(|stage| stage.strict)
        && !app.attempt.is_waiting_for_am_container;
    let is_reserved_on_blacklisted =
        app.attempt.reserved.iter().any(|it| app.attempt.blacklist.contains(&it.node.into()))
            && scenario.config.set.contains_key(&format!("{CAPACITY}reservations-continue-look-all-nodes"));
    match first_reason(world, job)? {
        Reason::NoNodeFits | Reason::NoNodes | Reason::Blacklisted | Reason::Label if is_strict => {
            Some(Excuse::InsistsOnHost)
        }
        Reason::Label if spec.label.is_some() && !has_share => Some(Excuse::NoShareOfLabel),
        Reason::NodeReserved if is_reserved_on_blacklisted => Some(Excuse::ReservedOnBlacklisted),
        Reason::Decommissioning if app.attempt.scheduling_info.pending.is_zero() => Some(Excuse::RequestEmptied),
        Reason::LocalityDelay if world.rm.scheduler.policy().is_multi_node() && !app.attempt.reserved.is_empty() => {
            Some(Excuse::ProposesReservedNode)
        }
        Reason::LostRequest => Some(Excuse::RequestDropped),
        Reason::LostReport => Some(Excuse::ReportDropped),
        _ => in_scheduler_state(world, app),
    }
}

fn in_scheduler_state(world: &World, app: &SchedulerApplication) -> Option<Excuse> {
    let demand = &app.attempt.scheduling_info;
    let mut inquiry = Inquiry::new(&world.rm.scheduler, &world.rm.kernel);
    let admission = inquiry.admission(app);
    let limits = demand.open().filter_map(|(key, _)| demand.total(key)).flat_map(|ask| inquiry.limits(app, &ask));
    admission.into_iter().chain(limits).find_map(|finding| match finding {
        Finding::Miscounted { .. } => Some(Excuse::Miscounted),
        Finding::Limit(Limit::UserForgotten { .. }) => Some(Excuse::UserForgotten),
        _ => None,
    })
}
