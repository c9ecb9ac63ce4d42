//! An amount of resources that changes in steps. Models `RLESparseResourceAllocation`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Included};

use crate::model::{Millis, ReservedInterval, Resource};

/// Each entry holds until the next. Neighbours differ, and there is nothing before the first entry.
#[derive(Clone, Debug, Default)]
pub struct ResourcesOverTime(BTreeMap<Millis, Resource>);

impl ResourcesOverTime {
    /// The steps that `value` makes, given all the times at which it may change.
    pub fn from_fn(times: impl IntoIterator<Item = Millis>, value: impl Fn(Millis) -> Resource) -> Self {
        let mut steps: Vec<_> = BTreeSet::from_iter(times).into_iter().map(|time| (time, value(time))).collect();
        steps.dedup_by_key(|&mut (_, size)| size);
        Self(BTreeMap::from_iter(steps))
    }

    pub fn is_zero(&self) -> bool {
        self.0.values().all(|size| size.is_zero())
    }

    /// `getEarliestStartTime`.
    pub fn start(&self) -> Option<Millis> {
        self.0.keys().next().copied()
    }

    /// `getLatestNonNullTime`.
    pub fn end(&self) -> Option<Millis> {
        self.0.keys().next_back().copied()
    }

    /// `getCapacityAtTime`.
    pub fn at(&self, time: Millis) -> Resource {
        self.0.range(..=time).next_back().map_or(Resource::ZERO, |(_, &size)| size)
    }

    pub fn steps(&self) -> impl Iterator<Item = (Millis, Resource)> {
        self.0.iter().map(|(&time, &size)| (time, size))
    }

    /// `from`, and then each change up to and including `to`.
    pub fn times(&self, from: Millis, to: Millis) -> impl DoubleEndedIterator<Item = Millis> {
        std::iter::once(from).chain(self.0.range((Excluded(from), Included(to.max(from)))).map(|(&time, _)| time))
    }

    pub fn change_after(&self, time: Millis) -> Option<Millis> {
        self.times(time, Millis::MAX).nth(1)
    }

    /// `getRangeOverlapping`: the entries that have a say from `from` to `to`.
    pub fn overlapping(&self, from: Millis, to: Millis) -> Self {
        let first = self.0.range(..=from).next_back().map_or(0, |(&time, _)| time);
        Self(self.0.range(first..).take_while(|&(&time, _)| time <= to).map(|(&time, &size)| (time, size)).collect())
    }

    /// `toIntervalMap`, without the intervals in which there is nothing.
    pub fn intervals(&self) -> impl Iterator<Item = ReservedInterval> {
        let ends = self.0.keys().skip(1);
        let intervals = self.steps().zip(ends).map(|((from, size), &to)| ReservedInterval { from, to, size });
        intervals.filter(|interval| !interval.size.is_zero())
    }

    /// `addInterval`.
    pub fn add(&mut self, ReservedInterval { from, to, size }: ReservedInterval) {
        if size.is_zero() || from >= to {
            return;
        }
        for edge in [to, from] {
            self.0.insert(edge, self.at(edge));
        }
        for (_, amount) in self.0.range_mut(from..to) {
            *amount += size;
        }
        for edge in [from, to] {
            if self.0.range(..edge).next_back().is_some_and(|(_, before)| *before == self.0[&edge]) {
                self.0.remove(&edge);
            }
        }
    }

    /// `removeInterval`.
    pub fn remove(&mut self, interval: ReservedInterval) {
        self.add(ReservedInterval { size: -interval.size, ..interval });
    }
}
