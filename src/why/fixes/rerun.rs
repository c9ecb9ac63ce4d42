//! A run from zero that follows some jobs, and what it shows against the run without a change.

use std::sync::Arc;

use crate::model::{FinalApplicationStatus, Millis, Text, units};
use crate::scenario::Plan;
use crate::sim::{Job, JobId, RunState, Stop, World};
use crate::text::listed;
use crate::why::Reason;
use crate::why::diagnosis::{Diagnoser, Obstacle};

/// Heartbeats fall differently after any change, so smaller differences in time mean nothing.
pub const NOISE: Millis = 3000;
/// How many of those who pay are named.
const NAMED: usize = 3;

/// How far a job has come, as a number that only grows until it fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum JobProgress {
    Failed,
    Submitted,
    /// Its master has registered, and so many tasks are running or done.
    Tasks(u64),
    Succeeded,
}

impl JobProgress {
    pub fn of(world: &World, job: &Job) -> Self {
        if job.has_ended() {
            let succeeded = world.job_status(job).is_some_and(|it| it.status == FinalApplicationStatus::Succeeded);
            return if succeeded { Self::Succeeded } else { Self::Failed };
        } else if job.failure.is_some() && !job.plan.spec.am.by_hand {
            return Self::Failed;
        }
        let Some(am) = world.am_of(job).filter(|it| it.registration.is_some()) else { return Self::Submitted };
        Self::Tasks(tasks_done(job) + u64::from(am.running_tasks()))
    }
}

fn tasks_done(job: &Job) -> u64 {
    let earlier: u64 = job.plan.stages.iter().take(job.progress.stage).map(|it| u64::from(it.spec.count)).sum();
    earlier + u64::from(job.progress.done)
}

/// How a job stands at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Status {
    pub job_progress: JobProgress,
    /// The progress at which this wait is over: the waiting tasks have begun, or else one more task has.
    pub goal: JobProgress,
    pub waits: bool,
    /// Whether it asks for a container that is larger than any node, or than is allowed.
    pub is_oversize: bool,
    /// Whether it is that, has been refused, or has stopped for good without a task running.
    pub is_stranded: bool,
    pub running: u32,
    pub waiting: u32,
}

/// A job that a rerun follows.
#[derive(Clone, Debug)]
pub struct Followed {
    name: Text,
    id: Option<JobId>,
    pub goal: Option<JobProgress>,
    /// When the job reached that.
    pub reached: Option<Millis>,
}

#[derive(Clone, Debug)]
pub struct Rerun {
    pub world: World,
    pub followed: Vec<Followed>,
    /// How many jobs have been searched for the names.
    searched: usize,
    /// When it last looked at the followed jobs.
    last_look: Millis,
    pub run_state: RunState,
    pub stopped: Option<Stop>,
}

impl Rerun {
    /// Follows the jobs with these names, each towards its goal if that is known. They go by their number in this list.
    pub fn new(plan: Arc<Plan>, jobs: impl IntoIterator<Item = (Text, Option<JobProgress>)>) -> Self {
        let followed = jobs.into_iter().map(|(name, goal)| Followed { name, id: None, goal, reached: None });
        Self {
            world: World::new(plan),
            followed: followed.collect(),
            searched: 0,
            last_look: 0,
            run_state: RunState::default(),
            stopped: None,
        }
    }

    pub fn job(&self, number: usize) -> Option<&Job> {
        Some(&self.world.jobs[self.followed[number].id?])
    }

    /// Returns whether it has got to `until` or to `most_steps`, or nothing can change any more.
    pub fn advance(&mut self, until: Millis, most_steps: u64, has_time: &dyn Fn() -> bool) -> bool {
        self.stopped = self.stopped.filter(|&stop| stop != Stop::Time);
        while self.stopped.is_none() {
            self.stopped = self.world.batch_towards(until, &mut self.run_state, |_| {});
            if self.stopped.is_some() || (self.world.now > self.last_look && self.world.is_between_calls()) {
                self.follow();
                self.stopped = self.stopped.or((self.run_state.steps >= most_steps).then_some(Stop::Time));
            }
            if self.stopped.is_none() && self.run_state.must_pause(has_time) {
                return false;
            }
        }
        true
    }

    fn follow(&mut self) {
        let world = &self.world;
        for followed in self.followed.iter_mut().filter(|followed| followed.reached.is_none()) {
            if followed.id.is_none() {
                let found = world.jobs[self.searched..].iter().position(|job| job.name == followed.name);
                followed.id = found.map(|at| JobId(self.searched + at));
            }
            if let (Some(goal), Some(id)) = (followed.goal, followed.id)
                && JobProgress::of(world, &world.jobs[id]) >= goal
            {
                followed.reached = Some(world.now);
            }
        }
        self.searched = world.jobs.len();
        self.last_look = world.now;
    }

    /// How each followed job stands now.
    pub fn statuses(&self) -> Vec<Status> {
        let mut diagnoser = Diagnoser::new(&self.world);
        diagnoser.makes_dry_runs = false;
        (0..self.followed.len()).map(|number| self.status(number, &mut diagnoser)).collect()
    }

    fn status(&self, number: usize, diagnoser: &mut Diagnoser) -> Status {
        let Some(job) = self.job(number) else {
            let (job_progress, goal) = (JobProgress::Failed, JobProgress::Tasks(1));
            return Status {
                job_progress,
                goal,
                waits: true,
                is_oversize: false,
                is_stranded: false,
                running: 0,
                waiting: 0,
            };
        };
        let (job_progress, blocked_requests, am) =
            (JobProgress::of(&self.world, job), diagnoser.blocked_requests(job), self.world.am_of(job));
        let (running, waiting) = am.map_or((0, 0), |am| (am.running_tasks(), am.waiting_tasks()));
        let goal = match job_progress {
            JobProgress::Tasks(begun) => JobProgress::Tasks(begun + u64::from(waiting.max(1))),
            _ => JobProgress::Tasks(tasks_done(job) + 1),
        };
        let is_oversize = blocked_requests.iter().any(|blocked| {
            blocked.reason == Reason::OverMaxAllocation || matches!(blocked.obstacle, Obstacle::TooLarge { .. })
        });
        let hangs = !blocked_requests.is_empty() && running == 0 && self.stopped == Some(Stop::Stalled);
        let is_stranded = is_oversize || hangs || blocked_requests.iter().any(|blocked| blocked.reason.is_refusal());
        Status { job_progress, goal, waits: !blocked_requests.is_empty(), is_oversize, is_stranded, running, waiting }
    }

    /// What becomes of a job, which stood at `before` without the change and stands at `after` with it.
    pub fn outcome(&self, number: usize, baseline: &Self, before: Status, after: Status, moment: Millis) -> String {
        let (Some(job), Some(old)) = (self.job(number), baseline.job(number)) else { return String::new() };
        let (name, tasks) = (&job.name, |count| units::counted(count, "task"));
        let at_moment = match after.job_progress {
            JobProgress::Succeeded => String::new(),
            _ if after.waiting > 0 => {
                format!(" At {} it runs {}, and {} still wait.", rough(moment), tasks(after.running), after.waiting)
            }
            _ => String::new(),
        };
        let main = match (before.job_progress, job.started) {
            (JobProgress::Submitted | JobProgress::Failed, Some(started))
                if old.started.is_none_or(|it| it > moment) =>
            {
                let instead = old.started.map(|it| format!(" instead of {}", rough(it - old.due))).unwrap_or_default();
                format!("{name} starts after {}{instead}.{at_moment}", rough(started - job.due))
            }
            _ if after.job_progress == JobProgress::Succeeded => {
                format!("{name} is done at {}.", rough(end_of(&self.world, job).map_or(moment, |(end, _)| end)))
            }
            (JobProgress::Failed, _) => format!("{name} runs on instead of failing.{at_moment}"),
            (JobProgress::Tasks(was), _) if after.running <= before.running => {
                match (after.job_progress, self.followed[number].reached) {
                    (JobProgress::Tasks(now), _) if now > was => {
                        format!("{name} is {} further at {}.", tasks((now - was) as u32), rough(moment))
                    }
                    (_, reached) => {
                        let instead = baseline.followed[number]
                            .reached
                            .map(|it| format!(" instead of {}", rough(it)))
                            .unwrap_or_default();
                        format!(
                            "{name}’s waiting tasks have all begun by {}{instead}.",
                            rough(reached.unwrap_or(moment))
                        )
                    }
                }
            }
            _ => {
                let rest = if after.waiting > 0 { format!("; {} still wait", after.waiting) } else { String::new() };
                format!("{name} runs {} instead of {}{rest}.", tasks(after.running), before.running)
            }
        };
        let end = match (end_of(&self.world, job), end_of(&baseline.world, old)) {
            (Some((end, true)), Some((was, true))) if end.abs_diff(was) >= NOISE => {
                format!(" It ends {} {}.", rough(end.abs_diff(was)), if end < was { "sooner" } else { "later" })
            }
            (Some((end, false)), _) => format!(" It still fails or is killed, at {}.", rough(end)),
            _ => String::new(),
        };
        main + &end
    }

    /// Who, besides one followed job, is worse off than in the baseline.
    pub fn cost(&self, number: usize, baseline: &Self) -> String {
        let pairs = self.world.jobs.iter().zip(&baseline.world.jobs);
        let others = pairs.filter(|(job, old)| job.name == old.name && job.name != self.followed[number].name);
        let mut losses: Vec<_> = others.filter_map(|(job, old)| self.loss(job, baseline, old)).collect();
        losses.sort_by_key(|&(weight, _)| std::cmp::Reverse(weight));
        let rest = losses.len().saturating_sub(NAMED);
        let mut named: Vec<_> = losses.into_iter().take(NAMED).map(|(_, text)| text).collect();
        named.extend((rest > 0).then(|| format!("{rest} more {} worse off", if rest == 1 { "is" } else { "are" })));
        match (named.is_empty(), self.stopped) {
            (true, Some(Stop::Time)) => format!("No other application is worse off up to {}.", rough(self.world.now)),
            (true, _) => "No other application is worse off.".into(),
            (false, _) => format!("{}.", named.join("; ")),
        }
    }

    /// What one job loses, and how much that weighs.
    fn loss(&self, job: &Job, baseline: &Self, old: &Job) -> Option<(Millis, String)> {
        let (world, was) = (&self.world, &baseline.world);
        let is_overdue = |time: Millis| self.stopped != Some(Stop::Time) || world.now > time + NOISE;
        let running = |world: &World, job| world.am_of(job).map_or(0, |am| am.running_tasks());
        let is_settled = self.stopped != Some(Stop::Time) && baseline.stopped != Some(Stop::Time);
        let delay = match (end_of(world, job), end_of(was, old), job.started, old.started) {
            (Some((_, false)), None | Some((_, true)), ..) if is_settled || old.has_ended() => {
                Some((Millis::MAX, "fails".into()))
            }
            (.., None, Some(start)) if is_overdue(start) => Some((Millis::MAX, "does not start".into())),
            (None, Some((end, true)), ..) if is_overdue(end) => Some((Millis::MAX, "does not finish".into())),
            (Some((end, true)), Some((old, true)), ..) if end >= old + NOISE => {
                Some((end - old, format!("ends {} later", rough(end - old))))
            }
            (None, None, ..) if is_settled && running(world, job) < running(was, old) => {
                let (now, before) = (units::counted(running(world, job), "task"), running(was, old));
                Some((Millis::MAX - 1, format!("runs {now} instead of {before}")))
            }
            (None, None, Some(start), Some(old)) if start >= old + NOISE => {
                Some((start - old, format!("starts {} later", rough(start - old))))
            }
            _ => None,
        };
        let killed = job.preempted.containers.saturating_sub(old.preempted.containers);
        let killed = (killed > 0).then(|| format!("loses {} to preemption", units::counted(killed, "container")));
        let weight = delay.as_ref().map_or(0, |&(weight, _)| weight);
        let parts: Vec<_> = killed.into_iter().chain(delay.map(|(_, text)| text)).collect();
        (!parts.is_empty()).then(|| (weight, format!("{} {}", job.name, listed(&parts))))
    }
}

/// When the job ended, and whether it had succeeded.
fn end_of(world: &World, job: &Job) -> Option<(Millis, bool)> {
    let job_status = world.job_status(job).filter(|_| job.has_ended())?;
    Some((job_status.ended?, job_status.status == FinalApplicationStatus::Succeeded))
}

/// To the nearest second.
pub fn rough(time: Millis) -> String {
    units::duration((time + 500) / 1000 * 1000)
}
