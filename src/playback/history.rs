//! The lines of the stretches of a run that have been watched, and which stretches those are.

use std::collections::BTreeMap;
use std::ops::{Bound, Range};

use rangemap::RangeSet;

use super::{Mark, Moment, Position};
use crate::model::Millis;
use crate::trace::Record;

/// A line of the log: a record, with its place in the run.
#[derive(Clone, Debug)]
pub struct Logged {
    pub position: Position,
    /// Among the lines of its kind in its step, from 1.
    pub(super) occurrence: u32,
    pub record: Record,
}

impl Logged {
    pub fn moment(&self) -> Moment {
        let Position { time, call, step, .. } = self.position;
        let name = <&str>::from(self.record.fact.kind()).into();
        Moment { time, mark: Mark::Fact { call, step, name, occurrence: self.occurrence } }
    }
}

#[derive(Clone, Debug, Default)]
pub struct History {
    lines: BTreeMap<Position, Logged>,
    /// The instants of which every line is here.
    complete: RangeSet<Millis>,
}

impl History {
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn add(&mut self, logged: Logged) {
        self.lines.insert(logged.position, logged);
    }

    pub fn mark_complete(&mut self, times: Range<Millis>) {
        if !times.is_empty() {
            self.complete.insert(times);
        }
    }

    pub fn get(&self, position: Position) -> Option<&Logged> {
        self.lines.get(&position)
    }

    /// The lines from `first` to `last`, both included.
    pub fn between(&self, first: Position, last: Position) -> impl DoubleEndedIterator<Item = &Logged> {
        (first <= last).then(|| self.lines.range(first..=last)).into_iter().flatten().map(|(_, logged)| logged)
    }

    /// The lines after `position`, oldest first.
    pub fn after(&self, position: Position) -> impl Iterator<Item = &Logged> {
        self.lines.range((Bound::Excluded(position), Bound::Unbounded)).map(|(_, logged)| logged)
    }

    /// The time from which no line is missing up to the start of the instant at `time`.
    pub fn complete_since(&self, time: Millis) -> Millis {
        time.checked_sub(1).and_then(|before| self.complete.get(&before)).map_or(time, |times| times.start)
    }

    /// The first stretch within `times` whose lines are missing.
    pub fn first_gap(&self, times: &Range<Millis>) -> Option<Range<Millis>> {
        self.complete.gaps(times).next()
    }

    /// Where `moment` is; `None` if that cannot be told without more of its instant. A moment that names nothing in
    /// this run stands for the nearest place before.
    pub fn find(&self, moment: &Moment) -> Option<Position> {
        let time = moment.time;
        let (found, bound) = match moment.mark {
            Mark::End => return Some(Position::end_of(time)),
            Mark::Step { call, step } => return Some(Position { time, call, step, line: 0 }),
            Mark::Line { call, number: 0 } => return Some(Position { time, call, step: call.min(1), line: 0 }),
            Mark::Fact { call, step, .. } => {
                let last = Position { time, call, step, line: u32::MAX };
                (self.between(Position { line: 0, ..last }, last).find(|logged| logged.moment() == *moment), last)
            }
            Mark::Line { call, number } => {
                let last = Position { call, ..Position::end_of(time) };
                let lines = self.between(Position { call, ..Position::start_of(time) }, last);
                let mut numbered: Vec<_> = lines.filter(|logged| logged.record.fact.kind().is_numbered()).collect();
                numbered.sort_by_key(|logged| (logged.position.step, logged.record.reported));
                (numbered.get(number as usize - 1).copied(), last)
            }
        };
        let nearest = || self.between(Position::start_of(time), bound).next_back().map(|logged| logged.position);
        let fallback = || self.complete.contains(&time).then(|| nearest().unwrap_or(Position::start_of(time)));
        found.map(|logged| logged.position).or_else(fallback)
    }

    /// For when the future has changed.
    pub fn forget_after(&mut self, position: Position) {
        self.lines.retain(|&other, _| other <= position);
        self.complete.remove(position.time..Millis::MAX);
    }

    pub fn keep_only(&mut self, times: &RangeSet<Millis>) {
        self.lines.retain(|position, _| times.contains(&position.time));
        self.complete = &self.complete & times;
    }
}
