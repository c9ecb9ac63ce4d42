//! Running towards a time, in batches of steps that are short enough to pause between. This module models nothing in
//! Hadoop.

use super::{Stop, World};
use crate::model::Millis;

/// Reading the wall clock costs more than a step does, so the clock is read only after so many steps. No batch has
/// more.
const MAX_BATCH_STEPS: u64 = 128;

/// What a run that is made in batches carries from one to the next.
#[derive(Clone, Debug, Default)]
pub struct RunState {
    pub steps: u64,
    steps_at_last_check: u64,
    next_stall_check: Millis,
}

impl RunState {
    /// Asks `has_time`, if enough steps have been taken since it last did.
    pub fn must_pause(&mut self, has_time: &dyn Fn() -> bool) -> bool {
        if self.steps < self.steps_at_last_check + MAX_BATCH_STEPS {
            return false;
        }
        self.steps_at_last_check = self.steps;
        !has_time()
    }
}

impl World {
    /// Runs until the run ends, stalls or reaches `until`, calling `after_batch` after each batch.
    pub fn run(&mut self, until: Millis, mut after_batch: impl FnMut(&mut Self)) -> Stop {
        let mut run_state = RunState::default();
        loop {
            if let Some(stop) = self.batch_towards(until, &mut run_state, &mut after_batch) {
                return stop;
            }
        }
    }

    /// One batch of [`Self::run`], for callers that pause.
    pub fn batch_towards(
        &mut self,
        until: Millis,
        run_state: &mut RunState,
        after_batch: impl FnOnce(&mut Self),
    ) -> Option<Stop> {
        let stop = self.run_batch(until, run_state, after_batch);
        if stop.is_some() {
            self.catch_up();
        }
        stop
    }

    fn run_batch(
        &mut self,
        until: Millis,
        run_state: &mut RunState,
        after_batch: impl FnOnce(&mut Self),
    ) -> Option<Stop> {
        if self.next_time() > until {
            self.wait_until(until);
            return Some(Stop::Time);
        }
        // A skip must not pass the moment at which the run would have stopped.
        let limit = |world: &Self| if world.has_ended() { 0 } else { world.stalls_after().unwrap_or(until).min(until) };
        // Sleeping nodes must not carry the run past its end, or past a look for a stall.
        let may_end = self.open_jobs == 0 && self.actions.is_empty();
        self.pause_at(if may_end { self.now } else { run_state.next_stall_check });
        run_state.steps += self.skip_or_step(until, &limit);
        after_batch(self);
        if self.has_ended() {
            return Some(Stop::Ended);
        } else if self.now >= run_state.next_stall_check && self.is_between_calls() {
            run_state.next_stall_check = (self.now / 1000 + 1) * 1000;
            return self.has_stalled().then_some(Stop::Stalled);
        }
        None
    }

    /// One step while somebody watches. Otherwise a call with all that follows from it, or a skip over idle calls, none
    /// of them after `until`. Returns how many steps that counts for.
    pub fn step_batch(&mut self, until: Millis) -> u64 {
        self.skip_or_step(until, &|_| until)
    }

    /// After a skip of whole periods, the next step is no later than `limit`, which may be costly to ask.
    fn skip_or_step(&mut self, until: Millis, limit: &dyn Fn(&Self) -> Millis) -> u64 {
        self.pause_at(until.saturating_add(1));
        if (self.may_be_idle() && self.skip_idle_time(limit)) || self.pass_sleeping_nodes() {
            return 1;
        }
        self.step();
        let mut steps = 1;
        while steps < MAX_BATCH_STEPS && !self.rm.kernel.is_watched() {
            match self.follow_up(MAX_BATCH_STEPS - steps) {
                0 => break,
                more => steps += more,
            }
        }
        steps
    }
}
