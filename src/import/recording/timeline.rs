//! A recording's dates, as times from the start of a run.

use super::{FIRST_DATE, MAX_SPAN, RecordProblem, Recording, RecordingNote};
use crate::model::Millis;
use crate::scenario::{AppSpec, TimeOfDay};

const DAY: Millis = 86_400_000;
/// For so long a run goes on unless it is told otherwise.
const USUAL_RUN: Millis = 7 * DAY;
/// In a workload that is longer than that, a stretch in which nothing was running is cut to this.
const LONGEST_GAP: Millis = 3_600_000;

impl Recording {
    pub(super) fn count_from_start(&mut self) -> Result<(), RecordProblem> {
        self.apps.sort_by_key(|app| app.at);
        self.actions.sort_by_key(|action| action.at);
        let dates = || self.apps.iter().map(|app| app.at.0).filter(|&at| at > FIRST_DATE);
        let start = dates().next().or(self.actions.first().map(|action| action.at.0));
        if let Some(start) = start {
            let is_long = dates().next_back().is_some_and(|last| last - start > USUAL_RUN);
            if is_long && self.actions.is_empty() { self.cut_gaps(start) } else { self.keep_time_of_day(start) }
        }
        let end = |app: &AppSpec| app.at.0 + app.recorded.as_ref().map_or(0, |it| it.run_time.0);
        if let Some(end) = self.apps.iter().map(end).max().filter(|&end| end >= USUAL_RUN) {
            self.note(RecordingNote::LongWorkload { days: end / DAY });
        }
        let of_actions = self.actions.iter().map(|action| action.at.0);
        let is_too_long =
            self.clock.is_some() && self.apps.iter().map(|app| app.at.0).chain(of_actions).any(|time| time > MAX_SPAN);
        if is_too_long { Err(RecordProblem::YearsApart) } else { Ok(()) }
    }

    fn keep_time_of_day(&mut self, start: Millis) {
        let of_apps = self.apps.iter_mut().map(|app| &mut app.at.0).filter(|at| **at > FIRST_DATE);
        for time in of_apps.chain(self.actions.iter_mut().map(|action| &mut action.at.0)) {
            *time = time.saturating_sub(start);
        }
        let clock = TimeOfDay(start % DAY / 1000 * 1000);
        self.clock = Some(clock);
        if !self.has_local_times {
            self.note(RecordingNote::ClockIsUtc(clock));
        }
    }

    fn cut_gaps(&mut self, start: Millis) {
        let (mut shift, mut busy_until, mut gaps) = (start, 0, 0);
        for app in self.apps.iter_mut().filter(|app| app.at.0 > FIRST_DATE) {
            let excess = (app.at.0 - shift).saturating_sub(busy_until + LONGEST_GAP);
            shift += excess;
            gaps += u32::from(excess > 0);
            app.at.0 -= shift;
            busy_until = busy_until.max(app.at.0 + app.recorded.as_ref().map_or(MAX_SPAN, |it| it.run_time.0));
        }
        if gaps > 0 {
            self.note(RecordingNote::GapsCut(gaps));
        }
    }
}
