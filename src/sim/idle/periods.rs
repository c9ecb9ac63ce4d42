//! Skipping the time in which nothing can change, with exactly the result of going through that time. This module
//! models nothing in Hadoop.
//!
//! Once there has been no activity for a whole period, every cache and background figure has caught up. The next period
//! is then observed. If that period moves only counters that no longer matter, all later periods will be the same, up
//! to the first deadline. So the clock, the time stamps and those counters can be carried over any number of periods at
//! once.

use crate::config::SchedulerSettings;
use crate::kernel::IdlePeriod;
use crate::model::Millis;
use crate::sim::timers::Timer;
use crate::sim::{Actor, World};

/// The period that is being watched.
#[derive(Clone, Debug, Default)]
pub struct IdleDetector {
    began: Millis,
    /// When it is next worth asking whether time can be skipped.
    pub(super) next_check: Millis,
    /// The scheduler's counters as the period began, each with whether it may grow.
    counts: Vec<(u32, bool)>,
}

impl World {
    pub(super) fn next_idle_check(&self) -> Millis {
        self.idle_detector.next_check.max(self.last_activity().saturating_add(self.plan.settings.node_heartbeat))
    }

    /// Periods are counted from the end of an instant whose last call was a heartbeat, since every period has that.
    pub(in crate::sim) fn may_be_idle(&self) -> bool {
        self.now >= self.next_idle_check()
            && !self.rm.kernel.is_watched()
            && (matches!(self.caller, Actor::Node(_) | Actor::Am(_)) || self.frequent_timers().next().is_some())
            && self.rm.kernel.now == self.now
            && self.next_time() > self.now
    }

    /// The intervals of timers that may have the last call of every instant in which anybody calls, because they fall
    /// on each heartbeat or because there is none. Every period has their instants too.
    fn frequent_timers(&self) -> impl Iterator<Item = Millis> {
        let scheduler = &self.plan.settings.scheduler;
        let heartbeat = self.plan.settings.node_heartbeat;
        let intervals = [Some(self.liveness_interval()), scheduler.monitor_interval(), self.steady_updates()];
        intervals.into_iter().flatten().filter(move |&interval| {
            interval <= heartbeat
                && (heartbeat.is_multiple_of(interval) || self.nodes.iter().all(|node| !node.is_reachable()))
        })
    }

    /// The interval of Fair's updates, unless a period that includes them would be too long. In that case each update
    /// ends an idle period.
    pub(in crate::sim) fn steady_updates(&self) -> Option<Millis> {
        let SchedulerSettings::Fair(fair) = &self.plan.settings.scheduler else { return None };
        let period = || least_common_multiple(self.plan.settings.node_heartbeat, fair.update_interval);
        Some(fair.update_interval).filter(|&interval| interval <= 10_000 || period() <= 3_600_000)
    }

    /// Returns whether any time was skipped.
    pub(in crate::sim) fn skip_idle_time(&mut self, until: &dyn Fn(&Self) -> Millis) -> bool {
        let idle = IdlePeriod { period: self.period(), now: self.now };
        let settled = self.last_activity().saturating_add(idle.period);
        if self.now < settled {
            // A master with an odd interval may leave before then.
            self.idle_detector.next_check = settled.min(self.now + self.plan.settings.node_heartbeat);
            return false;
        }
        let mut counts = self.counts();
        let is_steady = self.idle_detector.began >= settled
            && self.idle_detector.began + idle.period == self.now
            && counts.len() == self.idle_detector.counts.len()
            && counts
                .iter()
                .zip(&self.idle_detector.counts)
                .all(|(&(now, _), &(then, may_grow))| now == then || (may_grow && now > then));
        let end = if is_steady { self.end_of(&idle, until(self)) } else { self.now };
        let periods = end.saturating_sub(self.timers.next_time()) / idle.period;
        if periods > 0 {
            self.skip(&idle, periods);
            counts = self.counts();
        }
        self.idle_detector = IdleDetector { began: self.now, next_check: self.now.saturating_add(idle.period), counts };
        periods > 0
    }

    /// The least common multiple of the intervals of nodes, masters, Fair's updates and frequent timers.
    fn period(&self) -> Millis {
        let timers = self.frequent_timers().chain(self.steady_updates());
        let intervals = self.ams.values().map(|am| am.heartbeat_interval()).chain(timers);
        intervals.fold(self.plan.settings.node_heartbeat, least_common_multiple)
    }

    fn counts(&mut self) -> Vec<(u32, bool)> {
        let mut counts = Vec::new();
        self.rm.scheduler.visit_counters(&mut |&mut count, may_grow| counts.push((count, may_grow)));
        counts
    }

    /// How often something comes round, if it is known to go on doing so.
    fn interval(&self, timer: Timer) -> Option<Millis> {
        let interval = match timer {
            Timer::AmCall(attempt) => self.ams.get(&attempt)?.steady_interval(),
            Timer::UpdateShares(interval) => interval.and(self.steady_updates()),
            Timer::CheckLiveness => Some(self.liveness_interval()),
            Timer::CheckQueues => self.plan.settings.scheduler.queue_check_interval(),
            Timer::Preempt => self.rm.settings.scheduler.monitor_interval(),
            _ => None,
        };
        interval.map(|interval| interval.max(1))
    }

    /// The first moment that must not be skipped.
    fn end_of(&mut self, idle: &IdlePeriod, until: Millis) -> Millis {
        let own = [self.next_task_end(), self.next_kill(), self.rm.idle_until(idle)];
        let ams = self.ams.values().map(|am| am.next_timer(idle));
        let action = self.next_action().map(|action| action.at.0);
        let mut end = ams.chain(action).chain(own).fold(until, Millis::min);
        let mut liveness_check = Millis::MAX;
        for (due, timer) in self.timers.besides_nodes() {
            match (timer, self.interval(timer)) {
                _ if due >= end => break,
                (Timer::CheckLiveness, _) => liveness_check = due,
                // Whatever has found nothing to do since things settled will find nothing again.
                (_, Some(interval)) if due.saturating_sub(interval) >= self.last_activity() + idle.period => {}
                _ => end = due,
            }
        }
        if liveness_check < end { end.min(self.first_expiry(liveness_check, idle)) } else { end }
    }

    /// The first check of liveness, from the one that is `due`, that may give up on something.
    fn first_expiry(&mut self, due: Millis, idle: &IdlePeriod) -> Millis {
        self.catch_up();
        let interval = self.liveness_interval();
        let idle_firings = self.rm.all_alive_until(idle).checked_sub(due).map_or(0, |time| time / interval + 1);
        due.saturating_add(idle_firings.saturating_mul(interval))
    }

    fn skip(&mut self, idle: &IdlePeriod, periods: u64) {
        let mut before = self.idle_detector.counts.iter();
        self.rm.scheduler.visit_counters(&mut |count, _| {
            let growth = before.next().map_or(0, |&(before, _)| u64::from(*count - before));
            *count = count.saturating_add(growth.saturating_mul(periods).try_into().unwrap_or(u32::MAX));
        });
        self.rm.skip(idle, periods * idle.period);
        self.now += periods * idle.period;

        let due = self.timers.besides_nodes().take_while(|&(due, _)| due <= self.now);
        let interval = |timer| self.interval(timer).expect("an idle period ends before anything that does not recur");
        let intervals: Vec<_> = due.map(|(_, timer)| interval(timer)).collect();
        for (timer, firings) in self.timers.pass_until(self.now, &intervals) {
            if let Timer::AmCall(attempt) = timer
                && let am = &self.ams[&attempt]
                && !am.is_by_hand()
                && am.is_connected(&self.nodes)
            {
                self.rm.count_allocate_calls(attempt, firings);
            }
        }
        self.sleep.is_behind = true;
    }
}

/// Too long to skip anything, and short enough to add to any time.
const ENDLESS: Millis = 1 << 60;

fn least_common_multiple(a: Millis, b: Millis) -> Millis {
    let mut divisor = a;
    let mut rest = b;
    while rest > 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (a / divisor).saturating_mul(b).min(ENDLESS)
}
