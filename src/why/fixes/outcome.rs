//! What a rerun shows against the run without the change: what a job gains, and who pays.

use std::cmp::Reverse;

use super::rerun::{JobProgress, NOISE, Rerun, Status};
use crate::model::{FinalApplicationStatus, Millis, Text};
use crate::sim::{Job, Stop, World};

/// How many of the jobs that pay are named.
const NAMED: usize = 3;

/// What becomes of the job that a fix is for.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub job: Text,
    /// The moment that was asked about.
    pub moment: Millis,
    /// How many of the job's tasks run and wait then.
    pub running: u32,
    pub waiting: u32,
    /// How many Spark has then, and how many it aims for.
    pub executors: Option<(usize, u32)>,
    pub gain: Gain,
    pub end: Option<End>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gain {
    /// Both times count from the job's submission.
    Starts {
        after: Millis,
        instead_of: Option<Millis>,
    },
    Done {
        at: Millis,
    },
    RunsOn,
    TasksFurther(u64),
    TasksBegun {
        by: Millis,
        instead_of: Option<Millis>,
    },
    MoreExecutors {
        count: usize,
        wanted: usize,
        instead_of: usize,
    },
    RunsMore {
        instead_of: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Sooner(Millis),
    Later(Millis),
    StillFails { at: Millis },
}

/// Which other jobs are worse off.
#[derive(Clone, Debug, PartialEq)]
pub struct Cost {
    /// The worst first.
    pub losses: Vec<Loss>,
    pub losses_left_out: usize,
    /// Where the rerun was cut short, if it was.
    pub known_until: Option<Millis>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    pub job: Text,
    /// How many more of its containers are preempted.
    pub preempted: u32,
    pub setback: Option<Setback>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setback {
    Fails,
    DoesNotStart,
    DoesNotFinish,
    RunsFewer {
        tasks: u32,
        instead_of: u32,
    },
    EndsLater(Millis),
    /// It had not ended when the rerun was cut short, so much after its earlier end.
    EndsLaterThan(Millis),
    StartsLater(Millis),
}

impl Loss {
    fn weight(&self) -> Millis {
        match self.setback {
            Some(Setback::Fails | Setback::DoesNotStart | Setback::DoesNotFinish) => Millis::MAX,
            Some(Setback::RunsFewer { .. }) => Millis::MAX - 1,
            Some(Setback::EndsLater(delay) | Setback::EndsLaterThan(delay) | Setback::StartsLater(delay)) => delay,
            None => 0,
        }
    }
}

impl Rerun {
    /// What becomes of a job, which stood at `before` without the change and stands at `after` with it.
    pub fn outcome(
        &self,
        number: usize,
        baseline: &Self,
        before: Status,
        after: Status,
        moment: Millis,
    ) -> Option<Outcome> {
        let (job, old) = (self.job(number)?, baseline.job(number)?);
        let gain = match (before.job_progress, after.job_progress, job.started) {
            (JobProgress::Submitted | JobProgress::Failed, _, Some(started))
                if old.started.is_none_or(|it| it > moment) =>
            {
                Gain::Starts { after: started - job.due, instead_of: old.started.map(|it| it - old.due) }
            }
            (_, JobProgress::Succeeded, _) => {
                Gain::Done { at: end_of(&self.world, job).map_or(moment, |(end, _)| end) }
            }
            (JobProgress::Failed, ..) => Gain::RunsOn,
            (JobProgress::Tasks(was), JobProgress::Tasks(now), _) if after.running <= before.running && now > was => {
                Gain::TasksFurther(now - was)
            }
            (JobProgress::Tasks(_), ..) if after.running <= before.running => Gain::TasksBegun {
                by: self.followed[number].reached.unwrap_or(moment),
                instead_of: baseline.followed[number].reached,
            },
            _ => match (before.executors, after.executors) {
                (Some((instead_of, _)), Some((count, wanted))) if count > instead_of => {
                    Gain::MoreExecutors { count, wanted: count.max(wanted as usize), instead_of }
                }
                _ => Gain::RunsMore { instead_of: before.running },
            },
        };
        let end = match (end_of(&self.world, job), end_of(&baseline.world, old)) {
            (Some((end, true)), Some((was, true))) if end + NOISE <= was => Some(End::Sooner(was - end)),
            (Some((end, true)), Some((was, true))) if end >= was + NOISE => Some(End::Later(end - was)),
            (Some((at, false)), _) => Some(End::StillFails { at }),
            _ => None,
        };
        Some(Outcome {
            job: job.name.clone(),
            moment,
            running: after.running,
            waiting: after.waiting,
            executors: after.executors,
            gain,
            end,
        })
    }

    /// Who, besides one followed job, is worse off than in the baseline.
    pub fn cost(&self, number: usize, baseline: &Self) -> Cost {
        let pairs = self.world.jobs.iter().zip(&baseline.world.jobs);
        let others = pairs.filter(|(job, old)| job.name == old.name && job.name != self.followed[number].name);
        let losses = others.map(|(job, old)| Loss {
            job: job.name.clone(),
            preempted: job.preempted.containers.saturating_sub(old.preempted.containers),
            setback: self.setback(job, baseline, old),
        });
        let mut losses: Vec<_> = losses.filter(|loss| loss.preempted > 0 || loss.setback.is_some()).collect();
        losses.sort_by_key(|loss| Reverse(loss.weight()));
        let losses_left_out = losses.len().saturating_sub(NAMED);
        losses.truncate(NAMED);
        Cost { losses, losses_left_out, known_until: (self.stopped == Some(Stop::Time)).then_some(self.world.now) }
    }

    fn setback(&self, job: &Job, baseline: &Self, old: &Job) -> Option<Setback> {
        let (world, was) = (&self.world, &baseline.world);
        let is_overdue = |time: Millis| self.stopped != Some(Stop::Time) || world.now > time + NOISE;
        let running = |world: &World, job| world.am_of(job).map_or(0, |am| am.running_tasks());
        let is_settled = self.stopped != Some(Stop::Time) && baseline.stopped != Some(Stop::Time);
        Some(match (end_of(world, job), end_of(was, old), job.started, old.started) {
            (Some((_, false)), None | Some((_, true)), ..) if is_settled || old.has_ended() => Setback::Fails,
            (.., None, Some(start)) if is_overdue(start) => Setback::DoesNotStart,
            (None, Some((_, true)), ..) if self.stopped != Some(Stop::Time) => Setback::DoesNotFinish,
            (None, Some((end, true)), ..) if is_overdue(end) => Setback::EndsLaterThan(world.now - end),
            (Some((end, true)), Some((old, true)), ..) if end >= old + NOISE => Setback::EndsLater(end - old),
            (None, None, ..) if is_settled && running(world, job) < running(was, old) => {
                Setback::RunsFewer { tasks: running(world, job), instead_of: running(was, old) }
            }
            (None, None, Some(start), Some(old)) if start >= old + NOISE => Setback::StartsLater(start - old),
            _ => return None,
        })
    }
}

/// When the job ended, and whether it had succeeded.
fn end_of(world: &World, job: &Job) -> Option<(Millis, bool)> {
    let job_status = world.job_status(job).filter(|_| job.has_ended())?;
    Some((job_status.ended?, job_status.status == FinalApplicationStatus::Succeeded))
}
