//! The search for fixes, which begins by itself when an application that is held up is selected.

use std::sync::Arc;

use super::Page;
use crate::model::Text;
use crate::playback::{Moment, Selection};
use crate::scenario::Plan;
use crate::text::Words;
use crate::ui::forms::FormOutcome;
use crate::why::{self, FixSearch, Reason};

pub struct Remedy {
    pub search: FixSearch,
    pub is_running: bool,
    plan: Arc<Plan>,
    job: Text,
    reason: Reason,
}

impl Page {
    /// Keeps the search in step with what is selected, and with what holds that up.
    pub(super) fn follow_selection(&mut self) {
        // Asking is not free on a large cluster, and a search would be out of date before it was done.
        if self.playback.is_playing || self.is_travelling() {
            return self.remedy = None;
        }
        let world = &self.playback.world;
        let job = match &self.selection {
            Some(Selection::Job(name)) => world.find_job(name),
            _ => None,
        };
        let reason = job.and_then(|job| {
            why::of_job(world, job).iter().map(|cause| cause.reason).find(|reason| !reason.is_routine())
        });
        let Some((job, reason)) = job.zip(reason) else { return self.remedy = None };
        self.remedy.take_if(|remedy| {
            !Arc::ptr_eq(&remedy.plan, &world.plan) || remedy.job != job.name || remedy.reason != reason
        });
        if self.remedy.is_none() {
            let search = FixSearch::new(world, job, world.now);
            self.remedy =
                Some(Remedy { search, is_running: true, plan: world.plan.clone(), job: job.name.clone(), reason });
        }
    }

    /// Runs again with the fix, up to the same time, and keeps the run without it to compare with.
    pub(super) fn apply_fix(&mut self, index: usize) {
        let Some(fix) = self.remedy.as_ref().and_then(|remedy| remedy.search.fixes().get(index).cloned()) else {
            return;
        };
        let (now, title) = (self.world().now, Words::new(self.world()).title(&fix));
        let mut scenario = self.world().plan.scenario.draft();
        fix.apply(&mut scenario);
        self.try_out(FormOutcome::set_up(scenario, format!("{title}.")));
        self.playback.seek(Moment::end_of(now));
        if let Some(notice) = self.notice.as_mut().filter(|notice| !notice.is_error) {
            notice.title = format!("{title}. This is the same moment, with that change.");
        }
    }
}
