//! When the threads run that look again and again for something to do: the scheduling thread and the plan follower.
//! This module models nothing in Hadoop.
//!
//! A round is made only if it could find something new. Hadoop promises no more than that its threads run from time to
//! time, so the calls are still a run that Hadoop could have made.

use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg32;

use super::timers::Timer;
use super::{Actor, World};
use crate::model::{AppId, Millis};
use crate::rm::Call;

/// Passes that only count offers follow each other closely for this long, and then ever more slowly.
const EAGER_TIME: Millis = 1000;

#[derive(Clone, Debug, Default)]
pub struct Background {
    pass: Round,
    follower: Round,
    /// The application whose lifetime will be known once its submission has been worked off.
    pub(super) just_submitted: Option<AppId>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Round {
    latest: Millis,
    /// A timer for any other time has been overtaken.
    due: Option<Millis>,
}

impl World {
    /// Sets the timers that the last call has made necessary.
    pub(super) fn wake_background(&mut self) {
        if !self.is_between_calls() {
            return;
        }
        let activity = self.last_activity();
        if self.plan.settings.scheduler.pass_interval().is_some() && activity >= self.background.pass.latest {
            self.pass_after(self.now);
        }
        if !self.rm.reservation_system.plans.is_empty() && activity >= self.background.follower.latest {
            self.follow_plans_after(self.now);
        }
        if let Some(app) = self.background.just_submitted.take()
            && let Some(expiry) = self.rm.app_lifetime_monitor.deadline(app)
        {
            let check = expiry.saturating_add(1).checked_next_multiple_of(self.plan.settings.lifetime_monitor_interval);
            self.timers.add(check.unwrap_or(Millis::MAX), Timer::EndOfLifetime(app));
        }
    }

    pub(super) fn pass_after(&mut self, time: Millis) {
        let Some(interval) = self.plan.settings.scheduler.pass_interval() else { return };
        if let Some(due) = self.background.pass.bring_forward(time, interval, 0) {
            self.timers.add(due, Timer::Pass);
        }
    }

    /// After a recovery the follower waits for the nodes, or else it would find no room for any reservation.
    fn follow_plans_after(&mut self, time: Millis) {
        let Some(settings) = &self.plan.settings.reservations else { return };
        let started = self.rm.scheduler.cluster.started;
        let is_recovering = started > 0 && self.plan.settings.recovery;
        let ready = if is_recovering { started.saturating_add(self.plan.settings.scheduling_wait) } else { 0 };
        // The follower looks ahead to the next step. So, as on a real cluster, a queue is there when its time begins.
        let lead = Millis::from(settings.step > 1);
        if let Some(due) = self.background.follower.bring_forward(time.max(ready), settings.step, lead) {
            self.timers.add(due, Timer::FollowPlans);
        }
    }

    /// On a real cluster the follower's first round is over before the nodes have registered.
    pub(super) fn follow_plans_first(&mut self) {
        self.background.follower.due = Some(0);
        self.timers.add(0, Timer::FollowPlans);
    }

    pub(super) fn make_pass(&mut self) {
        if !self.background.pass.begin(self.now) || !self.rm.scheduler.has_use_for_pass() {
            return;
        }
        self.catch_up();
        let before = self.counts_that_matter();
        // The draw leaves the world's own generator alone, so that the tasks' durations do not depend on the passes.
        let start = Pcg32::seed_from_u64(self.plan.scenario.seed ^ self.now.rotate_left(32)).next_u32() >> 1;
        _ = self.call(Actor::Timer, Call::Schedule { start: start as usize });
        if self.rm.scheduler.policy().backlog() > 0 {
            self.timers.add(self.now, Timer::Commit);
        }
        if before != self.counts_that_matter() {
            let quiet = self.now - self.last_activity().min(self.now);
            self.pass_after(self.now + quiet.saturating_sub(EAGER_TIME) / 8);
        }
        if let Some(deadline) = self.rm.scheduler.deadlines().filter(|&deadline| deadline > self.now).min() {
            self.pass_after(deadline - 1);
        }
    }

    /// The counts of missed offers and renewed reservations that may yet change a decision.
    fn counts_that_matter(&mut self) -> Vec<u32> {
        let mut counts = Vec::new();
        self.rm
            .scheduler
            .visit_counters(&mut |&mut count, may_grow| counts.push(if may_grow { u32::MAX } else { count }));
        counts
    }

    pub(super) fn follow_plans(&mut self) {
        if !self.background.follower.begin(self.now) {
            return;
        }
        _ = self.call(Actor::Timer, Call::FollowPlans);
        let step = self.plan.settings.reservations.as_ref().map_or(1, |settings| settings.step);
        if let Some(change) = self.rm.reservation_system.next_change(self.now.next_multiple_of(step)) {
            self.follow_plans_after(change.saturating_sub(2).max(self.now));
        }
    }
}

impl Round {
    /// Returns the first moment after `time` that is `lead` before a multiple of `interval`, unless a round is due by then.
    fn bring_forward(&mut self, time: Millis, interval: Millis, lead: Millis) -> Option<Millis> {
        let due = time.checked_add(1 + lead)?.checked_next_multiple_of(interval)? - lead;
        self.due.is_none_or(|earlier| earlier > due).then(|| *self.due.insert(due))
    }

    fn begin(&mut self, now: Millis) -> bool {
        let is_due = self.due.take_if(|due| *due == now).is_some();
        if is_due {
            self.latest = now;
        }
        is_due
    }
}
