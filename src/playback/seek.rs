//! Going to any place in the run, backwards too: from a checkpoint, by a replay.

use super::goal::Goal;
use super::replay::Replay;
use super::{Cursor, Lines, Mark, Moment, Playback, Position};
use crate::model::Millis;
use crate::trace::Weight;

/// Among how many of the latest lines a seek to a time looks for news to show.
const NEWS_LINES: usize = 2000;

impl Playback {
    pub fn seek(&mut self, moment: Moment) {
        self.seek_showing(moment.clone(), moment);
    }

    /// Goes to `moment`, with the line at `shown` on display, or else the last before that.
    pub fn seek_showing(&mut self, moment: Moment, shown: Moment) {
        self.stop();
        self.goals.extend([Goal::Find(moment), Goal::Fill(None), Goal::Show(shown)]);
    }

    /// Goes back to a place of this plan's run that the viewer has been at.
    pub fn return_to(&mut self, cursor: Cursor) {
        self.stop();
        self.goals.extend([Goal::Seek(cursor.position), Goal::Restore(cursor.shown)]);
    }

    /// Takes back the last step by one event, or else goes to the last of these `lines` before the one on display.
    pub fn step_back(&mut self, lines: Lines) {
        self.pause_for_step();
        self.goals.push_back(Goal::Back(lines));
    }

    /// Goes over the present segment again if some of it went unwatched.
    pub(super) fn watch_again(&mut self) {
        if !self.replay.is_watched() {
            let now = self.world().now;
            self.goals.extend([Goal::Seek(Position::end_of(now)), Goal::Fill(None), Goal::Show(Moment::end_of(now))]);
        }
    }

    /// Where stepping back leads.
    pub(super) fn previous_cursor(&mut self, lines: Lines) -> Cursor {
        if let Some(cursor) = self.before_events.pop() {
            return cursor;
        }
        let present = self.shown.filter(|shown| shown.time == self.position.time).unwrap_or(self.position);
        let earlier =
            self.recent_lines(present).find(|logged| logged.position < present && lines.includes(&logged.record));
        let earlier = earlier.or_else(|| self.recent_lines(present).last()).map(|logged| logged.position);
        let earlier = earlier.filter(|&position| position < present);
        let before_this_instant = present.time.checked_sub(1).map_or(Position::default(), Position::end_of);
        Cursor { position: earlier.unwrap_or(before_this_instant), shown: earlier }
    }

    /// Puts the line at `moment` on display, or else the last before it.
    pub(super) fn show(&mut self, moment: &Moment) {
        let end = self.history.find(moment).unwrap_or(Position::end_of(moment.time));
        let lines = || self.recent_lines(self.position).skip_while(|logged| logged.position > end);
        // Whoever seeks a time, not a line, wants the latest news rather than the latest heartbeat.
        let news = lines().take(NEWS_LINES).find(|logged| logged.record.weight >= Weight::Key);
        let shown = news.filter(|_| moment.mark == Mark::End).or(lines().next()).map(|logged| logged.position);
        self.shown = shown;
    }

    /// Works a little on getting to `target`; returns whether it is there.
    pub(super) fn approach(&mut self, target: Position, has_time: &dyn Fn() -> bool) -> bool {
        let start = self.segments.start_of(target.time);
        let previous_start = self.segments.start_of(start.saturating_sub(1));
        let is_near = self.replay.is_watched() && self.position <= target && self.world().now >= previous_start;
        if !is_near {
            self.approach_segment(start, has_time);
            return false;
        }
        let next_time = self.world().next_time();
        if self.replay.position >= target {
            // A target that this run does not have may lie before the step that has passed it.
            self.position = target.max(Position { line: 0, ..self.replay.position });
        } else if next_time > target.time || (next_time == target.time && target == Position::start_of(target.time)) {
            self.wait_until(target.time);
        } else {
            self.step();
            return false;
        }
        true
    }

    /// Works a little on having the world watched from `start`.
    fn approach_segment(&mut self, start: Millis, has_time: &dyn Fn() -> bool) {
        // The survey has to get there in any case, and it leaves checkpoints for the history to be filled from.
        if self.survey.stop.is_none() && self.survey.world.now < start {
            return self.survey.work(has_time);
        }
        let checkpoint = self.survey.checkpoints.before(start);
        if self.world().now >= start || checkpoint.is_some_and(|checkpoint| checkpoint.now > self.world().now) {
            self.replay = self.replay_from_before(start);
        }
        self.replay.approach(start);
        self.position = self.replay.position;
        self.shown = None;
    }

    pub(super) fn replay_from_before(&self, time: Millis) -> Replay {
        let checkpoint = self.survey.checkpoints.before(time);
        checkpoint.map_or_else(|| Replay::new(self.world().plan.clone()), Replay::from_checkpoint)
    }
}
