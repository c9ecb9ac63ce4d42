//! A run from zero that follows some jobs.

use std::sync::Arc;

use crate::model::{FinalApplicationStatus, Millis, Text};
use crate::scenario::Plan;
use crate::sim::{Job, JobId, RunState, Stop, World};
use crate::why::Reason;
use crate::why::diagnosis::{Diagnoser, Obstacle};

/// Heartbeats fall differently after any change, so smaller differences in time mean nothing.
pub const NOISE: Millis = 3000;

/// How far a job has come, as a number that only grows until it fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum JobProgress {
    Failed,
    Submitted,
    /// The job's master has registered, and so many tasks are running or done.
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
    /// Whether the job asks for a container that is larger than any node, or than is allowed.
    pub is_oversize: bool,
    /// Whether the job is oversize, has been refused, or has stopped for good without a task running.
    pub is_stranded: bool,
    pub running: u32,
    pub waiting: u32,
    /// How many Spark has, and how many it aims for.
    pub executors: Option<(usize, u32)>,
}

/// A job that a rerun follows.
#[derive(Clone, Debug)]
pub struct Followed {
    pub name: Text,
    id: Option<JobId>,
    pub goal: Option<JobProgress>,
    /// When the job reached its goal.
    pub reached: Option<Millis>,
}

#[derive(Clone, Debug)]
pub struct Rerun {
    pub world: World,
    pub followed: Vec<Followed>,
    /// How many jobs have been searched for the names.
    searched: usize,
    /// When the rerun last looked at the followed jobs.
    last_look: Millis,
    pub run_state: RunState,
    pub stopped: Option<Stop>,
}

impl Rerun {
    /// Follows the jobs with these names, each towards its goal if that is known. A job's number is its place in this list.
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

    /// Returns whether the run has got to `until` or to `most_steps`, or nothing can change any more.
    pub fn advance(&mut self, until: Millis, most_steps: u64, has_time: &dyn Fn() -> bool) -> bool {
        self.stopped = self.stopped.filter(|&stop| stop != Stop::Time);
        while self.stopped.is_none() {
            self.stopped = self.world.batch_towards(until, &mut self.run_state, |_| {});
            if self.stopped.is_some() || (self.world.now > self.last_look && self.world.is_between_calls()) {
                self.follow();
                self.stopped = self.stopped.or((self.run_state.steps >= most_steps).then_some(Stop::Time));
            }
            // What an instant's later calls have done is seen at the next instant.
            if self.world.last_activity() >= self.last_look {
                self.world.pause_at(self.last_look + 1);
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
                executors: None,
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
        Status {
            job_progress,
            goal,
            waits: !blocked_requests.is_empty(),
            is_oversize,
            is_stranded,
            running,
            waiting,
            executors: am.and_then(|am| am.executors()),
        }
    }
}
