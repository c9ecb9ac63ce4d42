//! Running towards a time, in turns that are short enough to pause between.

use super::{Stop, World};
use crate::model::Millis;

/// Reading the wall clock costs more than a step does, so it is read after so many. No turn has more.
const STEPS_PER_LOOK: u64 = 128;

/// What a run that is made in turns carries from one to the next.
#[derive(Clone, Debug, Default)]
pub struct Pace {
    pub steps: u64,
    steps_at_last_look: u64,
    next_look_for_stall: Millis,
}

impl Pace {
    /// Asks `has_time`, if enough steps have been taken since it last did.
    #[inline]
    pub fn must_pause(&mut self, has_time: &dyn Fn() -> bool) -> bool {
        if self.steps < self.steps_at_last_look + STEPS_PER_LOOK {
            return false;
        }
        self.steps_at_last_look = self.steps;
        !has_time()
    }
}

impl World {
    /// Runs until the run ends, stalls or reaches `until`, calling `after_turn` after each turn.
    pub fn run(&mut self, until: Millis, mut after_turn: impl FnMut(&mut Self)) -> Stop {
        let mut pace = Pace::default();
        loop {
            if let Some(stop) = self.turn_towards(until, &mut pace, &mut after_turn) {
                return stop;
            }
        }
    }

    /// One turn of [`Self::run`], for callers that pause.
    #[inline]
    pub fn turn_towards(&mut self, until: Millis, pace: &mut Pace, after_turn: impl FnOnce(&mut Self)) -> Option<Stop> {
        if self.next_time() > until {
            self.wait_until(until);
            return Some(Stop::Time);
        }
        // A skip must not pass the moment at which the run would have stopped.
        let limit = |world: &Self| if world.has_ended() { 0 } else { world.stalls_after().unwrap_or(until).min(until) };
        pace.steps += self.take_turn(&limit);
        after_turn(self);
        if self.has_ended() {
            return Some(Stop::Ended);
        } else if self.now >= pace.next_look_for_stall && self.is_between_calls() {
            pace.next_look_for_stall = (self.now / 1000 + 1) * 1000;
            return self.has_stalled().then_some(Stop::Stalled);
        }
        None
    }

    /// One step while somebody watches. Otherwise a call with all that follows from it, or a skip over idle
    /// heartbeats after which the next step is no later than `until`. Returns how many steps that counts for.
    pub fn take_turn(&mut self, until: &dyn Fn(&Self) -> Millis) -> u64 {
        if self.may_be_in_lull() && self.skip_lull(until) {
            return 1;
        }
        self.step();
        let mut steps = 1;
        while steps < STEPS_PER_LOOK && !self.rm.kernel.is_watched() {
            match self.follow_up(STEPS_PER_LOOK - steps) {
                0 => break,
                more => steps += more,
            }
        }
        steps
    }
}
