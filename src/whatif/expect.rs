//! Whether a run does what its scenario expects.

use serde::Serialize;

use crate::model::{FinalApplicationStatus, Millis, units};
use crate::scenario::Expectation;
use crate::sim::{Job, JobStatus, World};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    /// Whether it holds as the run stands. What has not happened yet does not hold.
    pub met: bool,
    /// What was expected, such as "etl starts within 30s".
    pub expected: String,
    /// What happened, such as "etl-2 started after 42s".
    pub found: String,
}

struct Subject<'a> {
    job: &'a Job,
    /// `None` until it is submitted.
    job_status: Option<JobStatus>,
}

/// What was found, either way.
type Check = Result<String, String>;

impl Expectation {
    /// It may be asked at any moment, and changes nothing.
    pub fn check(&self, world: &World) -> Verdict {
        let named = world.jobs.iter().filter(|job| self.selects_name(&job.name));
        let subjects = named.map(|job| Subject { job, job_status: world.job_status(job) });
        let subjects: Vec<_> = subjects.filter(|subject| self.selects_queue(subject.queue())).collect();
        let conditions = self.conditions(&subjects, world.now);
        let expected: Vec<_> = conditions.iter().map(|(condition, _)| condition.as_str()).collect();
        let met = !subjects.is_empty() && conditions.iter().all(|(_, check)| check.is_ok());
        let telling = conditions.iter().filter(|(_, check)| check.is_ok() == met);
        let mut found: Vec<_> = telling.map(|(_, Ok(text) | Err(text))| text.as_str()).collect();
        found.dedup();
        let found = if subjects.is_empty() { "there is no such application".into() } else { found.join("; ") };
        Verdict { met, expected: format!("{} {}", self.who(), expected.join(" and ")), found }
    }

    fn who(&self) -> String {
        let place = self.queue.as_ref().map(|queue| format!(" in {queue}")).unwrap_or_default();
        format!("{}{place}", self.app.as_deref().unwrap_or("every application"))
    }

    fn conditions(&self, subjects: &[Subject], now: Millis) -> Vec<(String, Check)> {
        let mut conditions = Vec::new();
        if let Some(limit) = self.starts_within {
            let check = worst(subjects, |subject| subject.took("started", subject.job.started, limit.0, now));
            conditions.push((format!("starts within {}", units::duration(limit.0)), check));
        }
        if let Some(limit) = self.ends_within {
            let must_succeed = self.state.is_none() && self.status.is_none();
            let check = worst(subjects, |subject| match &subject.job_status {
                Some(it) if must_succeed && it.ended.is_some() && it.status != FinalApplicationStatus::Succeeded => {
                    subject.stands(|_| false)
                }
                job_status => subject.took("ended", job_status.as_ref().and_then(|it| it.ended), limit.0, now),
            });
            let verb = if must_succeed { "succeeds" } else { "ends" };
            conditions.push((format!("{verb} within {}", units::duration(limit.0)), check));
        }
        if let Some(limit) = self.mean_wait_within {
            let all_started = worst(subjects, |subject| subject.took("started", subject.job.started, Millis::MAX, now));
            let waits = subjects.iter().filter_map(|subject| Some(subject.job.started? - subject.job.due));
            let mean = waits.fold(0, Millis::saturating_add).div_ceil(subjects.len().max(1) as u64);
            let check =
                all_started.and(judged(mean <= limit.0, format!("the mean wait was {}", units::duration(mean))));
            conditions.push((format!("starts within {} on average", units::duration(limit.0)), check));
        }
        if let Some(state) = self.state {
            conditions.push((format!("is {state}"), worst(subjects, |it| it.stands(|it| it.state == Some(state)))));
        }
        if let Some(status) = self.status {
            conditions
                .push((format!("has status {status}"), worst(subjects, |it| it.stands(|it| it.status == status))));
        }
        if let Some(most) = self.max_preempted {
            let lost: u64 = subjects.iter().map(|subject| u64::from(subject.job.preempted.containers)).sum();
            let condition = match most {
                0 => "is never preempted".into(),
                _ => format!("loses at most {} to preemption, in all", units::counted(most, "container")),
            };
            conditions.push((
                condition,
                judged(lost <= most.into(), format!("{} preempted", units::counted(lost, "container"))),
            ));
        }
        conditions
    }
}

fn judged(is_met: bool, found: String) -> Check {
    if is_met { Ok(found) } else { Err(found) }
}

/// Tells of the one that does worst. `each` gives how badly, and its check.
fn worst(subjects: &[Subject], each: impl Fn(&Subject) -> (Millis, Check)) -> Check {
    let checks: Vec<_> = subjects.iter().map(each).collect();
    let failures = checks.iter().filter(|(_, check)| check.is_err()).count();
    let worst = checks.into_iter().rev().max_by_key(|(badness, check)| (check.is_err(), *badness));
    let count = subjects.len();
    match worst.map_or(Ok(String::new()), |(_, check)| check) {
        Ok(found) if count > 1 => Ok(format!("{found}, and none of the {count} did worse")),
        Err(found) if count > 1 => Err(format!("{found} ({failures} of {count} fall short)")),
        check => check,
    }
}

impl Subject<'_> {
    fn queue(&self) -> &str {
        self.job_status.as_ref().map_or(&self.job.plan.spec.queue, |job_status| &job_status.queue)
    }

    /// Whether `moment` came within `limit` of its submission.
    fn took(&self, verb: &str, moment: Option<Millis>, limit: Millis, now: Millis) -> (Millis, Check) {
        let (name, since) = (&self.job.name, |moment: Millis| moment.saturating_sub(self.job.due));
        match (moment.map(since), &self.job_status) {
            (Some(took), _) => (took, judged(took <= limit, format!("{name} {verb} after {}", units::duration(took)))),
            (None, Some(JobStatus { ended: None, .. })) => {
                (since(now), Err(format!("{name} had not {verb} after {}", units::duration(since(now)))))
            }
            (None, _) => self.stands(|_| false),
        }
    }

    fn stands(&self, is_as_expected: impl Fn(&JobStatus) -> bool) -> (Millis, Check) {
        let name = &self.job.name;
        let Some(job_status) = &self.job_status else { return (0, Err(format!("{name} had not been submitted yet"))) };
        let status = Some(job_status.status).filter(|&status| status != FinalApplicationStatus::Undefined);
        let status = status.map(|status| format!(" with status {status}")).unwrap_or_default();
        let why = job_status.diagnostics.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
        (Millis::MAX, judged(is_as_expected(job_status), format!("{name} is {}{status}{why}", job_status.state_name())))
    }
}
