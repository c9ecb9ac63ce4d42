//! Whether a run does what its scenario expects.

use serde::{Deserialize, Serialize};

use crate::model::{FinalApplicationStatus, Millis, RmAppState, Text};
use crate::scenario::{Expectation, TimeOfDay};
use crate::sim::{Job, JobStatus, World};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// Whether the expectation holds as the run stands. What has not happened yet does not hold.
    pub met: bool,
    pub app: Option<String>,
    pub queue: Option<String>,
    /// How many applications `app` and `queue` select.
    pub subjects: usize,
    /// A condition has no check if there is no application to check.
    pub checks: Vec<(Condition, Option<Check>)>,
}

/// A length of time counts from an application's submission.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Condition {
    StartsWithin(Millis),
    SucceedsWithin(Millis),
    EndsWithin(Millis),
    SucceedsBy(TimeOfDay),
    EndsBy(TimeOfDay),
    MeanWaitWithin(Millis),
    State(RmAppState),
    Status(FinalApplicationStatus),
    MaxPreempted(u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub is_met: bool,
    /// Of the application that does worst, or of all together.
    pub observed: Observed,
    /// How many applications fail a condition that each must meet.
    pub failures: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Observed {
    Reached {
        job: Text,
        milestone: Milestone,
        after: Millis,
    },
    NotReached {
        job: Text,
        milestone: Milestone,
        after: Millis,
    },
    /// So long after the deadline; negative if before it.
    EndedAt {
        job: Text,
        clock: TimeOfDay,
        late: i64,
    },
    NotSubmitted(Text),
    /// The job waits for these to succeed.
    Held(Text, Vec<String>),
    Stands(Text, JobStatus),
    MeanWait(Millis),
    /// How many containers were preempted.
    Preempted(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Milestone {
    Start,
    End,
}

struct Subject<'a> {
    job: &'a Job,
    /// `None` until the job is submitted.
    job_status: Option<JobStatus>,
    world: &'a World,
}

/// How one application does against one condition.
struct Outcome {
    is_met: bool,
    badness: Millis,
    observed: Observed,
}

impl Expectation {
    /// This may be asked at any moment, and changes nothing.
    pub fn check(&self, world: &World) -> Verdict {
        let named = world.jobs.iter().filter(|job| self.selects_name(&job.name));
        let subjects = named.map(|job| Subject { job, job_status: world.job_status(job), world });
        let subjects: Vec<_> = subjects.filter(|subject| self.selects_queue(subject.queue())).collect();
        let checks: Vec<_> = self.conditions().map(|condition| (condition, condition.check(&subjects))).collect();
        let met = !subjects.is_empty() && checks.iter().flat_map(|(_, check)| check).all(|check| check.is_met);
        Verdict { met, app: self.app.clone(), queue: self.queue.clone(), subjects: subjects.len(), checks }
    }

    fn conditions(&self) -> impl Iterator<Item = Condition> {
        let must_succeed = self.state.is_none() && self.status.is_none();
        let ends_within = if must_succeed { Condition::SucceedsWithin } else { Condition::EndsWithin };
        let ends_by = if must_succeed { Condition::SucceedsBy } else { Condition::EndsBy };
        let conditions = [
            self.starts_within.map(|limit| Condition::StartsWithin(limit.0)),
            self.ends_within.map(|limit| ends_within(limit.0)),
            self.ends_by.map(ends_by),
            self.mean_wait_within.map(|limit| Condition::MeanWaitWithin(limit.0)),
            self.state.map(Condition::State),
            self.status.map(Condition::Status),
            self.max_preempted.map(Condition::MaxPreempted),
        ];
        conditions.into_iter().flatten()
    }
}

impl Verdict {
    /// Each of the scenario's expectations, as the run stands.
    pub fn all(world: &World) -> Vec<Self> {
        world.plan.scenario.expect.iter().map(|expectation| expectation.check(world)).collect()
    }

    /// By how much the conditions on times are missed. This only tells a near miss from a wide one.
    pub(super) fn lateness(&self) -> Millis {
        let missed = self.checks.iter().filter_map(|(_, check)| check.as_ref()).filter(|check| !check.is_met);
        let each = missed.map(|check| match check.observed {
            Observed::Reached { after: time, .. } | Observed::MeanWait(time) | Observed::Preempted(time) => time,
            Observed::EndedAt { late, .. } => late.unsigned_abs(),
            _ => Millis::MAX,
        });
        each.fold(0, Millis::saturating_add)
    }
}

/// One expectation over several seeds.
#[derive(Clone, Debug, PartialEq)]
pub struct Tally {
    /// Under the first seed with which it fails, or else under the first of all.
    pub verdict: Verdict,
    pub seeds_met: usize,
    pub seeds: usize,
}

impl Tally {
    /// A tally for each expectation, from the verdicts of each run.
    pub fn all(runs: &[&[Verdict]]) -> Vec<Self> {
        let tally = |index: usize| {
            let verdicts = || runs.iter().map(|verdicts| &verdicts[index]);
            let verdict = verdicts().find(|verdict| !verdict.met).unwrap_or(&runs[0][index]).clone();
            Self { verdict, seeds_met: verdicts().filter(|verdict| verdict.met).count(), seeds: runs.len() }
        };
        (0..runs.first().map_or(0, |verdicts| verdicts.len())).map(tally).collect()
    }

    /// Whether it holds under every seed.
    pub fn is_met(&self) -> bool {
        self.verdict.met
    }
}

impl Condition {
    fn check(self, subjects: &[Subject]) -> Option<Check> {
        let of_all = |is_met, observed| Some(Check { is_met, observed, failures: 0 });
        match self {
            Self::StartsWithin(limit) => worst(subjects, |it| it.reaches(Milestone::Start, limit)),
            Self::EndsWithin(limit) => worst(subjects, |it| it.reaches(Milestone::End, limit)),
            Self::SucceedsWithin(limit) => {
                worst(subjects, |it| it.failure().unwrap_or(it.reaches(Milestone::End, limit)))
            }
            Self::EndsBy(deadline) => worst(subjects, |it| it.ends_by(deadline)),
            Self::SucceedsBy(deadline) => worst(subjects, |it| it.failure().unwrap_or(it.ends_by(deadline))),
            Self::MeanWaitWithin(limit) => {
                let all_started = worst(subjects, |it| it.reaches(Milestone::Start, Millis::MAX))?;
                let waits = subjects.iter().filter_map(|subject| Some(subject.job.started? - subject.job.due));
                let mean = waits.fold(0, Millis::saturating_add).div_ceil(subjects.len() as u64);
                if all_started.is_met { of_all(mean <= limit, Observed::MeanWait(mean)) } else { Some(all_started) }
            }
            Self::State(state) => worst(subjects, |it| it.stands(|it| it.state == Some(state))),
            Self::Status(status) => worst(subjects, |it| it.stands(|it| it.status == status)),
            Self::MaxPreempted(most) => {
                let lost: u64 = subjects.iter().map(|subject| u64::from(subject.job.preempted.containers)).sum();
                of_all(lost <= most.into(), Observed::Preempted(lost)).filter(|_| !subjects.is_empty())
            }
        }
    }
}

/// The check of a condition that each application must meet.
fn worst(subjects: &[Subject], each: impl Fn(&Subject) -> Outcome) -> Option<Check> {
    let outcomes: Vec<_> = subjects.iter().map(each).collect();
    let failures = outcomes.iter().filter(|outcome| !outcome.is_met).count();
    let worst = outcomes.into_iter().rev().max_by_key(|outcome| (!outcome.is_met, outcome.badness))?;
    Some(Check { is_met: worst.is_met, observed: worst.observed, failures })
}

impl Subject<'_> {
    fn queue(&self) -> &str {
        self.job_status.as_ref().map_or(&self.job.plan.spec.queue, |job_status| &job_status.queue)
    }

    /// Whether the job has reached the `milestone` within `limit` of its submission.
    fn reaches(&self, milestone: Milestone, limit: Millis) -> Outcome {
        let moment = match milestone {
            Milestone::Start => self.job.started,
            Milestone::End => self.job_status.as_ref().and_then(|it| it.ended),
        };
        let (job, after) = (self.job.name.clone(), moment.unwrap_or(self.world.now).saturating_sub(self.job.due));
        match (moment, &self.job_status) {
            (Some(_), _) => Outcome {
                is_met: after <= limit,
                badness: after,
                observed: Observed::Reached { job, milestone, after },
            },
            (None, Some(JobStatus { ended: None, .. })) => {
                Outcome { is_met: false, badness: after, observed: Observed::NotReached { job, milestone, after } }
            }
            (None, _) => self.stands(|_| false),
        }
    }

    fn ends_by(&self, deadline: TimeOfDay) -> Outcome {
        let Some(ended) = self.job_status.as_ref().and_then(|it| it.ended) else {
            return Outcome { badness: Millis::MAX, ..self.reaches(Milestone::End, 0) };
        };
        let start = self.world.plan.scenario.clock.unwrap_or_default();
        let late = ended as i64 - start.until(deadline) as i64;
        let observed = Observed::EndedAt { job: self.job.name.clone(), clock: start.after(ended), late };
        Outcome { is_met: late <= 0, badness: ended, observed }
    }

    /// `None` unless the job has ended without success.
    fn failure(&self) -> Option<Outcome> {
        let status = self.job_status.as_ref()?;
        (status.ended.is_some() && status.status != FinalApplicationStatus::Succeeded).then(|| self.stands(|_| false))
    }

    fn stands(&self, is_as_expected: impl Fn(&JobStatus) -> bool) -> Outcome {
        let job = self.job.name.clone();
        match self.job_status.clone() {
            Some(it) => {
                Outcome { is_met: is_as_expected(&it), badness: Millis::MAX, observed: Observed::Stands(job, it) }
            }
            None if self.world.dependencies.holds(self.job) => {
                let awaited = self.world.dependencies.awaited_by(self.job).cloned().collect();
                Outcome { is_met: false, badness: 0, observed: Observed::Held(job, awaited) }
            }
            None => Outcome { is_met: false, badness: 0, observed: Observed::NotSubmitted(job) },
        }
    }
}
