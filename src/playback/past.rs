//! The lines that views are drawn from. Which lines those are depends on the position alone, and any that the history
//! lacks are got by a replay.

use std::collections::BTreeMap;
use std::ops::Range;

use rangemap::RangeSet;

use super::history::Logged;
use super::replay::Replay;
use super::{Playback, Position};
use crate::model::Millis;
use crate::trace::{Part, Weight};

/// The recent lines are at most so many, from at most so many segments' length of time.
const RECENT_LINES: usize = 20_000;
const RECENT_SEGMENTS: u64 = 24;
/// How many lines the history may gain before those that no view reads are dropped.
const SPARE_LINES: usize = 3 * RECENT_LINES;

/// A replay on the side, for a stretch that the history lacks.
#[derive(Clone, Debug)]
pub(super) struct Backfill {
    replay: Replay,
    times: Range<Millis>,
}

impl Playback {
    /// The latest lines up to `end`, newest first. `end` is the position, or a later one that the viewer has been at.
    pub fn recent_lines(&self, end: Position) -> impl Iterator<Item = &Logged> {
        let since = self.history.complete_since(end.time).max(self.earliest_recent_time(end));
        self.history.between(Position::start_of(since), end).rev().take(RECENT_LINES)
    }

    /// The lines before those, from around the followed job's submission, start and end. Newest first.
    pub fn milestone_lines(&self, end: Position) -> impl Iterator<Item = &Logged> {
        let oldest_recent = self.recent_lines(end).last().map_or(end, |logged| logged.position);
        let lines = self.milestone_times().into_iter().rev().flat_map(|times| {
            self.history.between(Position::start_of(times.start), Position::end_of(times.end - 1)).rev()
        });
        lines.filter(move |logged| logged.position < oldest_recent)
    }

    /// When the recent lines up to `end` begin, unless they reach back to the start of the run.
    pub fn recent_since(&self, end: Position) -> Option<Millis> {
        let oldest = self.recent_lines(end).nth(RECENT_LINES - 1).map(|logged| logged.position.time);
        oldest.or(Some(self.earliest_recent_time(end)).filter(|&time| time > 0))
    }

    /// The lines that have happened in the last step, and have not been shown yet.
    pub fn unshown_lines(&self) -> impl Iterator<Item = &Logged> {
        self.history.after(self.position).take_while(|logged| logged.position <= self.replay.position)
    }

    /// The lines of the call that `line` belongs to, as far as the viewer has got. Oldest first.
    pub fn lines_of_call(&self, line: &Logged) -> impl DoubleEndedIterator<Item = &Logged> {
        let Position { time, call, .. } = line.position;
        let last = Position { call, ..Position::end_of(time) }.min(self.position);
        self.history.between(Position { call, ..Position::start_of(time) }, last)
    }

    /// The routes that messages have taken so far in the call that is on display.
    pub fn trail(&self) -> Vec<(Part, Part)> {
        let lines = self.shown().into_iter().flat_map(|shown| self.lines_of_call(shown));
        let mut routes: Vec<_> = lines.filter_map(|logged| Some((logged.record.from?, logged.record.to))).collect();
        routes.sort();
        routes.dedup();
        routes
    }

    /// The latest line of note at each part.
    pub fn latest_by_part(&self) -> BTreeMap<Part, &Logged> {
        let mut latest = BTreeMap::new();
        for logged in self.recent_lines(self.position).filter(|logged| logged.record.weight > Weight::Routine) {
            latest.entry(logged.record.to).or_insert(logged);
        }
        latest
    }

    fn earliest_recent_time(&self, end: Position) -> Millis {
        end.time.saturating_sub(RECENT_SEGMENTS * self.segments.length)
    }

    /// The segments in which the followed job was submitted, started and ended, with their neighbours.
    fn milestone_times(&self) -> RangeSet<Millis> {
        let world = self.world();
        let Some(job) = self.followed_job.as_ref().and_then(|name| world.find_job(name)) else {
            return RangeSet::new();
        };
        let Some(status) = world.job_status(job) else { return RangeSet::new() };
        let around = |time: Millis| {
            let start = self.segments.start_of(self.segments.start_of(time).saturating_sub(1));
            let end = self.segments.start_after(self.segments.start_after(time));
            start.max(job.due)..end.min(world.now)
        };
        [Some(job.due), job.started, status.ended]
            .into_iter()
            .flatten()
            .map(around)
            .filter(|it| !it.is_empty())
            .collect()
    }

    /// A stretch that the views need and the history lacks.
    pub(super) fn missing_times(&self) -> Option<Range<Millis>> {
        let (now, earliest) = (self.position.time, self.earliest_recent_time(self.position));
        let since = self.history.complete_since(now);
        if since > earliest && self.recent_lines(self.position).count() < RECENT_LINES {
            // Nobody knows how many lines a stretch has before it is replayed, so the stretches grow.
            let start = since.saturating_sub(2 * (now - since) + 1);
            return Some(start.max(earliest).max(self.segments.submission_start_of(since - 1))..since);
        }
        self.milestone_times().iter().find_map(|times| self.history.first_gap(times))
    }

    /// Works a little on filling the history; returns what is left to do.
    pub(super) fn fill(&mut self, backfill: Option<Box<Backfill>>) -> Option<Box<Backfill>> {
        if let Some(mut backfill) = backfill {
            let Backfill { replay, times } = &mut *backfill;
            if !replay.approach(times.start) {
                return Some(backfill);
            } else if replay.world.next_time() < times.end {
                replay.step(&self.segments, &mut self.history);
                return Some(backfill);
            }
            self.history.mark_complete(times.clone());
        }
        let times = self.missing_times()?;
        let start = self.segments.start_of(times.start);
        Some(Box::new(Backfill { replay: self.replay_from_before(start), times: start..times.end }))
    }

    /// Drops the lines that no view reads, if there are many.
    pub(super) fn trim_history(&mut self) {
        if self.history.len() < self.trimmed_length + SPARE_LINES {
            return;
        }
        let mut needed = self.milestone_times();
        needed.insert(self.recent_since(self.position).unwrap_or(0)..self.world().now + 1);
        self.history.keep_only(&needed);
        self.trimmed_length = self.history.len();
    }
}
