//! A stretch of time in which the same heartbeats come round again and again, and change nothing. This module models
//! nothing in Hadoop; `sim::idle` explains the skip.

use crate::model::Millis;

#[derive(Clone, Copy, Debug)]
pub struct IdlePeriod {
    /// After so long, every heartbeat is where it was in its cycle.
    pub period: Millis,
    /// The end of the period that has just been watched.
    pub now: Millis,
}

impl IdlePeriod {
    /// Whether a time stamp was set in the last period, and so will be set in each period that follows.
    pub fn renews(&self, stamp: Millis) -> bool {
        stamp + self.period > self.now
    }

    /// Makes a time stamp what it would be `length` later.
    pub fn advance(&self, stamp: &mut Millis, length: Millis) {
        if self.renews(*stamp) {
            *stamp += length;
        }
    }

    /// The first of these deadlines that may still change something. A deadline that passed two periods ago has had one
    /// period to take effect, and another to show that it had no effect.
    pub fn first_deadline(&self, deadlines: impl IntoIterator<Item = Millis>) -> Millis {
        let is_open = |deadline: &Millis| deadline.saturating_add(2 * self.period) > self.now;
        deadlines.into_iter().filter(is_open).min().unwrap_or(Millis::MAX)
    }
}

/// A function that is given each counter that an idle heartbeat can move, with whether the counter may grow for ever
/// without consequence.
pub type CounterVisitor<'a> = &'a mut dyn FnMut(&mut u32, bool);
