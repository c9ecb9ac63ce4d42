//! An application from its user's side: its submission, its progress across attempts, and its outcome. This module
//! stands in for a user of `YarnClient`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::application_master::Progress;
use super::dependencies::Dependencies;
use super::timers::Timer;
use super::{Actor, ApplicationMaster, World};
use crate::model::{
    AppId, AttemptId, FinalApplicationStatus, Millis, PreemptionMetrics, Refusal, RefusalKind, RmAppState, Text,
    index_id, units,
};
use crate::rm::{AppAcls, ApplicationSubmissionContext, Call, RmApp};
use crate::scenario::JobPlan;

index_id! {
    /// A job's position in [`World::jobs`].
    JobId
}

#[derive(Clone, Debug)]
pub struct Job {
    pub name: Text,
    pub plan: Arc<JobPlan>,
    /// When the job is, or was, submitted. For a job that waits for others, when it may be at the earliest.
    pub due: Millis,
    pub app: Option<AppId>,
    /// The latest attempt that has had an AM.
    pub attempt: Option<AttemptId>,
    /// What a new master would carry on from.
    pub progress: Progress,
    /// When the job's first AM registered.
    pub started: Option<Millis>,
    /// Why the job's AM gave up.
    pub failure: Option<Refusal>,
    pub preempted: PreemptionMetrics,
    pub(super) next_launch_fails: bool,
    outcome: Option<JobStatus>,
}

/// Where a submitted application stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobStatus {
    /// `None` if the ResourceManager has no record of the application.
    pub state: Option<RmAppState>,
    /// Whether the ResourceManager had a record before it restarted.
    pub is_forgotten: bool,
    pub status: FinalApplicationStatus,
    pub queue: Text,
    pub ended: Option<Millis>,
    pub diagnostics: Option<Text>,
}

impl JobStatus {
    fn of(app: &RmApp) -> Self {
        let queue = app.queue.clone();
        let diagnostics = app.diagnostics.clone();
        Self {
            state: Some(app.state),
            is_forgotten: false,
            status: app.final_status(),
            queue,
            ended: app.ended,
            diagnostics,
        }
    }

    pub fn state_name(&self) -> &'static str {
        self.state.map_or(if self.is_forgotten { "FORGOTTEN" } else { "REFUSED" }, Into::into)
    }
}

impl Job {
    pub(super) fn new(name: Text, plan: Arc<JobPlan>, due: Millis) -> Self {
        Self {
            name,
            plan,
            due,
            app: None,
            attempt: None,
            progress: Progress::default(),
            started: None,
            failure: None,
            preempted: PreemptionMetrics::default(),
            next_launch_fails: false,
            outcome: None,
        }
    }

    pub fn has_ended(&self) -> bool {
        self.outcome.is_some()
    }
}

impl World {
    /// `None` until the job has been submitted.
    pub fn job_status(&self, job: &Job) -> Option<JobStatus> {
        let job_status = job.outcome.clone().or_else(|| self.rm.apps.get(&job.app?).map(|app| JobStatus::of(app)))?;
        Some(JobStatus {
            diagnostics: job_status.diagnostics.or_else(|| Some(job.failure.as_ref()?.text.clone())),
            ..job_status
        })
    }

    /// The AM that is at work for the job.
    pub fn am_of(&self, job: &Job) -> Option<&ApplicationMaster> {
        self.ams.get(&job.attempt?).filter(|_| job.outcome.is_none())
    }

    pub fn find_job(&self, name: &str) -> Option<&Job> {
        self.jobs.iter().find(|job| *job.name == *name)
    }

    pub fn job_of(&self, app: AppId) -> Option<&Job> {
        Some(&self.jobs[self.job_id(app)?])
    }

    pub fn job_id(&self, app: AppId) -> Option<JobId> {
        self.submitted.get((app.0 as usize).checked_sub(1)?).copied()
    }

    /// Takes jobs in order of time, and keeps them a millisecond apart.
    pub(super) fn add_jobs(&mut self, jobs: impl Iterator<Item = (Millis, Text, Arc<JobPlan>)>) {
        let mut earliest = 0;
        let mut first = self.jobs.len();
        for (at, name, plan) in jobs {
            let due = at.max(earliest);
            earliest = due + 1;
            self.jobs.push(Job::new(name, plan, due));
            self.open_jobs += 1;
        }
        // Only the jobs of the set-up, which come first, can have dependencies.
        if first == 0 {
            self.dependencies = Dependencies::among(&self.jobs);
        }
        for copies in self.jobs[first..].chunk_by(|job, next| Arc::ptr_eq(&job.plan, &next.plan)) {
            let end = first + copies.len();
            for job in copies.iter().filter(|job| !self.dependencies.holds(job)) {
                self.timers.add(job.due, Timer::Submit { first, end });
            }
            first = end;
        }
    }

    pub(super) fn submit(&mut self, first: usize, end: usize) {
        // The Fair scheduler breaks no ties in start time, and no real clock stands still.
        if self.last_submission.replace(self.now) == Some(self.now) {
            self.timers.add(self.now + 1, Timer::Submit { first, end });
            return;
        }
        // A copy that was put off keeps its place before the later copies.
        let id = JobId(first + self.jobs[first..end].partition_point(|job| job.app.is_some()));
        self.last_change = self.now;
        self.submitted.push(id);
        let app = AppId(self.submitted.len() as u32);
        let job = &mut self.jobs[id];
        job.app = Some(app);
        job.due = self.now;
        let plan = job.plan.clone();
        let name = job.name.to_string();
        // Spark's client checks its executors against what `getNewApplication` has told it, and then submits nothing.
        let most = self.rm.scheduler.cluster.max_allocation(self.now).memory();
        if let Some(executors) = plan.executors.filter(|it| self.rm.is_started() && it.size.memory() > most) {
            let why = RefusalKind::ExecutorTooLarge.because(format!(
                "each executor needs {} with its overhead, and the cluster’s largest container is {}",
                units::memory(executors.size.memory()),
                units::memory(most)
            ));
            self.end_unknown_job(id, false, &why.text);
            return self.note_refusal("submit", Some(self.jobs[id].name.clone()), why);
        }
        let submission = ApplicationSubmissionContext {
            app,
            name,
            user: plan.spec.user.clone(),
            queue: plan.spec.queue.clone(),
            am: plan.am,
            priority: plan.spec.priority,
            label: plan.spec.label.clone(),
            max_attempts: plan.spec.am.max_attempts.map_or(0, i32::from),
            keep_containers: plan.spec.am.keep_containers,
            acls: AppAcls { view: plan.spec.acls.view.clone(), modify: plan.spec.acls.modify.clone() },
            lifetime: plan.spec.lifetime.map(|span| (span.0 / 1000) as i64),
            reservation: plan.reservation,
        };
        self.background.just_submitted = Some(app);
        match self.call(Actor::Client(app), Call::Submit(Box::new(submission))) {
            Ok(_) if plan.am.is_none() => self.start_unmanaged_am(app),
            Ok(_) => {}
            Err(exception) => {
                self.end_unknown_job(id, false, &exception.why.text);
                self.note_refusal("submit", Some(self.jobs[id].name.clone()), exception.why);
            }
        }
    }

    pub(super) fn count_preemptions(&mut self) {
        while let Some((app, loss)) = self.rm.scheduler.preemption_metrics.pop_first() {
            self.last_change = self.now;
            if let Some(id) = self.job_id(app) {
                self.jobs[id].preempted += loss;
            }
        }
    }

    /// Ends a job of which the ResourceManager has no record.
    pub(super) fn end_unknown_job(&mut self, id: JobId, is_forgotten: bool, why: &str) {
        let queue = self.jobs[id].plan.spec.queue.as_str().into();
        let diagnostics = Some(why.into());
        let status = FinalApplicationStatus::Undefined;
        let ended = Some(self.now);
        self.end_job(id, JobStatus { state: None, is_forgotten, status, queue, ended, diagnostics });
    }

    pub(super) fn close_job(&mut self, app: AppId) {
        let (Some(id), Some(app)) = (self.job_id(app), self.rm.apps.get(&app)) else { return };
        let job_status = JobStatus::of(app);
        let was_rejected = app.state == RmAppState::Failed && app.attempts.is_empty();
        if let Some(why) = job_status.diagnostics.as_ref().filter(|_| was_rejected && self.jobs[id].outcome.is_none()) {
            self.note_refusal(
                "submit",
                Some(self.jobs[id].name.clone()),
                app.refusal_kind.clone().because(why.clone()),
            );
        }
        self.end_job(id, job_status);
    }

    fn end_job(&mut self, id: JobId, outcome: JobStatus) {
        self.last_change = self.now;
        let job = &mut self.jobs[id];
        if job.outcome.is_some() {
            return;
        }
        let has_succeeded = outcome.status == FinalApplicationStatus::Succeeded;
        job.outcome = Some(outcome);
        self.open_jobs -= 1;
        if has_succeeded && id.0 < self.plan.submissions.len() {
            for released in self.dependencies.note_success(job) {
                let due = self.jobs[released].due.max(self.now);
                self.jobs[released].due = due;
                self.timers.add(due, Timer::Submit { first: released.0, end: released.0 + 1 });
            }
        }
    }
}
