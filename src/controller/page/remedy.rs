//! The search for fixes, which begins by itself when an application that is held up is selected.

use std::sync::Arc;

use super::Page;
use crate::controller::forms::FormOutcome;
use crate::controller::jobs::{FoundFixes, JobId, JobNews, JobResult, JobTask};
use crate::model::Text;
use crate::playback::{Moment, Selection};
use crate::scenario::Plan;
use crate::why::{self, Reason};

pub struct Remedy {
    pub search: Search,
    pub found: FoundFixes,
    subject: Subject,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    Running {
        job: JobId,
        progress: f32,
    },
    /// Cancelled, or failed.
    Stopped,
    Done,
}

/// The wait that a search is about.
struct Subject {
    plan: Arc<Plan>,
    app: Text,
    reason: Reason,
}

impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.plan, &other.plan) && self.app == other.app && self.reason == other.reason
    }
}

impl Remedy {
    pub fn job(&self) -> Option<JobId> {
        if let Search::Running { job, .. } = self.search { Some(job) } else { None }
    }

    pub(super) fn hear(&mut self, JobNews { is_done, progress, result }: JobNews) {
        let (Some(job), Some(JobResult::Fixes(found))) = (self.job(), result) else {
            self.search = Search::Stopped;
            return;
        };
        self.found = found;
        self.search = if is_done { Search::Done } else { Search::Running { job, progress } };
    }
}

impl Page {
    /// Keeps the search in step with what is selected, and with what holds that up.
    pub(super) fn follow_selection(&mut self) {
        let subject = self.selected_wait();
        if subject.as_ref() == self.remedy.as_ref().map(|remedy| &remedy.subject) {
            return;
        }
        self.remedy = subject.map(|subject| {
            let scenario = subject.plan.scenario.to_toml();
            let task = JobTask::FindFixes { scenario, app: subject.app.clone(), moment: self.world().now };
            let search = Search::Running { job: self.pool.start(task), progress: 0.0 };
            Remedy { search, found: FoundFixes::default(), subject }
        });
    }

    fn selected_wait(&self) -> Option<Subject> {
        // Asking is not free on a large cluster, and a search would be out of date before it was done.
        let is_at_rest = !self.playback.is_playing && !self.is_travelling();
        let Some(Selection::Job(app)) = self.selection.as_ref().filter(|_| is_at_rest) else { return None };
        let causes = why::of_job(self.world(), self.world().find_job(app)?);
        let reason = causes.iter().map(|cause| cause.reason).find(|reason| !reason.is_routine())?;
        Some(Subject { plan: self.world().plan.clone(), app: app.clone(), reason })
    }

    pub(super) fn search_for_fixes(&mut self, goes_on: bool) {
        match &mut self.remedy {
            Some(remedy) if !goes_on => remedy.search = Search::Stopped,
            // Following the selection starts a new search.
            _ => self.remedy = None,
        }
    }

    /// Runs again with the fix, up to the same time, and keeps the run without it to compare with.
    pub(super) fn apply_fix(&mut self, index: usize) {
        let Some(fix) = self.remedy.as_ref().and_then(|remedy| remedy.found.fixes.get(index).cloned()) else { return };
        let now = self.world().now;
        let mut scenario = self.world().plan.scenario.draft();
        fix.change.apply(&mut scenario);
        self.try_out(FormOutcome::set_up(scenario, format!("{}.", fix.title)));
        self.playback.seek(Moment::end_of(now));
        if let Some(notice) = self.notice.as_mut().filter(|notice| !notice.is_error) {
            notice.title = format!("{}. This is the same moment, with that change.", fix.title);
        }
    }
}
