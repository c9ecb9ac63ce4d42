//! How long each application has waited, and for what. The history is kept outside the world, as the metrics are.

use std::collections::BTreeMap;

use super::Reason;
use super::diagnosis::Diagnoser;
use crate::model::{AppId, Millis};
use crate::sim::{Job, World};

/// The least time between two looks.
const INTERVAL: Millis = 250;
/// Looks are paid for in the verdicts of one node. A run starts with so many, and each call earns some more, so a
/// small run is looked at all the time and a large run is not slowed much. A heartbeat that was passed earns as much, so
/// sleeping nodes change no history.
const ALLOWANCE: i64 = 200_000;
const EARNED_BY_CALL: i64 = 3;
/// What examining an application costs beyond its nodes' verdicts.
const COST_OF_APP: usize = 16;
/// Beyond so many intervals, an application's older intervals are joined.
const MAX_INTERVALS: usize = 256;
/// A job that waits for less than this in all has hardly waited.
const LEAST_WAIT: Millis = 3000;

/// A stretch of time in which one reason came first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WaitInterval {
    pub reason: Reason,
    pub start: Millis,
    pub end: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorstWait {
    /// For all reasons together. A refusal counts as a wait without end.
    pub total: Millis,
    /// The one that has held it longest.
    pub reason: Reason,
    /// The middle of the longest wait for that reason, or the time of the refusal.
    pub moment: Millis,
}

#[derive(Clone, Debug, Default)]
pub struct Waits {
    /// An interval that has not ended ends at `Millis::MAX`.
    intervals: BTreeMap<AppId, Vec<WaitInterval>>,
    /// The applications that were waiting at the last look, each with how much it held then.
    waiting: BTreeMap<AppId, (Reason, usize)>,
    last_look: Millis,
    next_look: Millis,
    spent: i64,
    heartbeats_passed: u64,
}

impl Waits {
    /// To be called after every batch of a world's steps.
    #[inline]
    pub fn observe(&mut self, world: &mut World) {
        let passed =
            world.heartbeats_passed() - std::mem::replace(&mut self.heartbeats_passed, world.heartbeats_passed());
        if world.is_between_calls() {
            self.spent = (self.spent - EARNED_BY_CALL * passed.max(1) as i64).max(0);
        }
        if world.now >= self.next_look && world.next_time() > world.now {
            self.next_look = world.now + INTERVAL;
            if self.spent < ALLOWANCE { self.look(world) } else { self.end_intervals_of_served(world) }
        }
        world.pause_at(self.next_look);
    }

    /// Takes in the applications that have come since the last look; to be called when the run has stopped.
    pub fn catch_up(&mut self, world: &World) {
        if self.spent >= ALLOWANCE {
            self.look(world);
        }
    }

    /// Stands in for a look that cannot be afforded. Only the running masters are visited, however many others wait.
    fn end_intervals_of_served(&mut self, world: &World) {
        for am in world.ams.values() {
            let app = am.attempt.app;
            let waited_for_am = |&(_, held): &(Reason, usize)| held == 0 && am.container.is_some();
            if self.waiting.get(&app).is_some_and(|it| waited_for_am(it) || am.waiting_tasks() == 0) {
                self.waiting.remove(&app);
                end_last(&mut self.intervals, app, world.now);
            }
        }
    }

    fn look(&mut self, world: &World) {
        let last_look = std::mem::replace(&mut self.last_look, world.now);
        let (apps, mut diagnoser) = (&world.rm.scheduler.cluster.apps, Diagnoser::new(world));
        let mut waiting = BTreeMap::new();
        for (&id, app) in apps.iter() {
            let Some(job) = world.job_of(id) else { continue };
            let held = app.attempt.live.len();
            // Who is ahead matters only once the application has been passed over.
            diagnoser.makes_dry_runs = self.waiting.get(&id).is_some_and(|&(_, before)| before == held);
            let first = diagnoser
                .blocked_requests(job)
                .first()
                .map(|blocked| blocked.reason)
                .filter(|reason| !reason.is_refusal());
            waiting.extend(first.map(|reason| (id, (reason, held))));
        }
        self.spent += (diagnoser.effort + 2 * apps.len() + COST_OF_APP * waiting.len()) as i64;
        let reason_in = |waiting: &BTreeMap<AppId, (Reason, usize)>, id| waiting.get(id).map(|it| it.0);
        for (id, _) in self.waiting.iter().filter(|(id, it)| reason_in(&waiting, id) != Some(it.0)) {
            end_last(&mut self.intervals, *id, world.now);
        }
        for (&id, &(reason, _)) in waiting.iter().filter(|(id, it)| reason_in(&self.waiting, id) != Some(it.0)) {
            let intervals = self.intervals.entry(id).or_default();
            if intervals.len() >= MAX_INTERVALS {
                coarsen(intervals);
            }
            // An application that came while no look could be afforded, and still has no master, has waited since then.
            let came = world.job_of(id).filter(|job| job.attempt.is_none() && job.due > last_look).map(|job| job.due);
            let start = came.filter(|due| due + 4 * INTERVAL < world.now).unwrap_or(world.now);
            intervals.push(WaitInterval { reason, start, end: Millis::MAX });
        }
        self.waiting = waiting;
    }

    /// The application's intervals of waiting up to `until`, in order.
    pub fn intervals(&self, app: AppId, until: Millis) -> impl Iterator<Item = WaitInterval> {
        let intervals =
            self.intervals.get(&app).into_iter().flatten().take_while(move |interval| interval.start < until);
        intervals.map(move |interval| WaitInterval { end: interval.end.min(until), ..*interval })
    }

    /// How long the job has waited for each reason by the world's time, longest first.
    pub fn of_job(&self, world: &World, job: &Job) -> Vec<(Reason, Millis)> {
        let until = world.job_status(job).and_then(|job_status| job_status.ended).unwrap_or(world.now);
        job.app.map(|app| self.totals(app, until)).unwrap_or_default()
    }

    /// What has held the job up most, if anything has but the time that messages take. `world` is the observed one.
    pub fn worst_of(&self, world: &World, job: &Job) -> Option<WorstWait> {
        let status = world.job_status(job)?;
        let until = status.ended.unwrap_or(world.now);
        let may_be_refused = job.has_ended() && (job.failure.is_some() || job.attempt.is_none());
        let refusal = may_be_refused.then(|| Diagnoser::new(world).blocked_requests(job).first().map(|it| it.reason));
        if let Some(reason) = refusal.flatten() {
            return Some(WorstWait { total: Millis::MAX, reason, moment: until });
        }
        let waits: Vec<_> = self.intervals(job.app?, until).filter(|interval| !interval.reason.is_routine()).collect();
        let (reason, _) = sum(waits.iter().copied()).into_iter().max_by_key(|&(_, length)| length)?;
        let longest = waits.iter().filter(|it| it.reason == reason).max_by_key(|it| it.end - it.start)?;
        let total = waits.iter().map(|interval| interval.end - interval.start).sum();
        (total >= LEAST_WAIT).then_some(WorstWait { total, reason, moment: longest.start.midpoint(longest.end) })
    }

    /// How long the application had waited for each reason by `until`, longest first.
    pub fn totals(&self, app: AppId, until: Millis) -> Vec<(Reason, Millis)> {
        let mut totals: Vec<_> = sum(self.intervals(app, until)).into_iter().collect();
        totals.sort_by_key(|&(_, length)| std::cmp::Reverse(length));
        totals
    }
}

fn end_last(intervals: &mut BTreeMap<AppId, Vec<WaitInterval>>, app: AppId, now: Millis) {
    if let Some(last) = intervals.get_mut(&app).and_then(|intervals| intervals.last_mut()) {
        last.end = now;
    }
}

fn sum(intervals: impl Iterator<Item = WaitInterval>) -> BTreeMap<Reason, Millis> {
    let mut totals = BTreeMap::new();
    for interval in intervals {
        *totals.entry(interval.reason).or_default() += interval.end - interval.start;
    }
    totals
}

/// Joins the intervals of one reason within each run of neighbours. Totals stay as they are; only the order blurs.
fn coarsen(intervals: &mut Vec<WaitInterval>) {
    let joined = intervals.chunks(MAX_INTERVALS / 8).flat_map(|neighbours| {
        let mut start = neighbours[0].start;
        sum(neighbours.iter().copied()).into_iter().map(move |(reason, length)| {
            start += length;
            WaitInterval { reason, start: start - length, end: start }
        })
    });
    *intervals = joined.collect();
}
