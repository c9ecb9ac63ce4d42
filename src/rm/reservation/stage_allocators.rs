//! The two ways to place one stage of a reservation. Models `StageAllocatorLowCostAligned` and
//! `StageAllocatorGreedyRLE`.
//!
//! Each adds what it places to the `modifications`, which later stages must fit beside. `Ok(None)` means that the stage
//! has no room.

use std::collections::BTreeSet;
use std::ops::Range;

use super::agent::Agent;
use super::resources_over_time::ResourcesOverTime;
use crate::model::{Millis, PlanningFailure, ReservationRequest, ReservedInterval, Resource};

type StageAllocation = Result<Option<Vec<ReservedInterval>>, PlanningFailure>;

/// `DurationInterval`: a stretch of time as long as the stage. The best comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct DurationInterval {
    /// The bits of a cost, which sort as the cost does because it is never negative.
    cost: u64,
    /// Counted from the side that is favoured.
    index: u64,
    gangs_that_fit: i32,
}

impl Agent<'_> {
    /// Cuts the window into intervals, and gives a few gangs at a time to whichever interval has the least load.
    pub(super) fn low_cost_aligned(
        &self,
        stage: &ReservationRequest,
        window: Range<Millis>,
        modifications: &mut ResourcesOverTime,
    ) -> StageAllocation {
        let available = self.plan.available(&self.definition.user, window.start, window.end)?;
        let (duration, step) = (self.rounded_duration(stage), self.settings.step);
        let count = window.end.saturating_sub(window.start) / duration;
        let load = self
            .plan
            .load
            .overlapping(self.definition.arrival.next_multiple_of(step), self.definition.deadline / step * step);
        let span = |index: u64| self.interval_at(&window, index * duration, duration);
        let assess = |index, modifications: &ResourcesOverTime| -> Result<_, PlanningFailure> {
            let Range { start, end } = span(index);
            let times = available.times(start, end).chain(modifications.times(start, end));
            let mut gangs_that_fit = i32::MAX;
            for time in times.filter(|&time| time < window.end) {
                let (room, taken) = (available.at(time), modifications.at(time));
                if modifications.start().is_some_and(|first| first <= time) && !taken.fits_in(room) {
                    return Err(PlanningFailure::NoRoom);
                } else if time < end {
                    gangs_that_fit = gangs_that_fit.min(self.gangs_in(room - taken, stage));
                }
            }
            let cost = self.total_cost(start..end, &load, modifications).to_bits();
            Ok((gangs_that_fit > 0).then_some(DurationInterval { cost, index, gangs_that_fit }))
        };

        let mut by_cost = BTreeSet::new();
        for index in 0..count {
            by_cost.extend(assess(index, modifications)?);
        }
        let mut gangs_left = stage.count / stage.gang;
        let at_a_time = (gangs_left / count.clamp(1, i32::MAX as u64) as i32 / self.settings.smoothness_factor).max(1);
        let mut placed = ResourcesOverTime::default();
        while gangs_left > 0
            && let Some(best) = by_cost.pop_first()
        {
            let gangs = at_a_time.min(gangs_left).min(best.gangs_that_fit);
            gangs_left -= gangs;
            let interval = stage.gangs_over(span(best.index), gangs);
            modifications.add(interval);
            placed.add(interval);
            by_cost.extend(assess(best.index, modifications)?);
        }
        Ok(all_or_nothing(placed.intervals().collect(), gangs_left, modifications))
    }

    /// `getDurationIntervalTotalCost`: the part of the plan that is taken, summed over the steps.
    fn total_cost(&self, span: Range<Millis>, load: &ResourcesOverTime, modifications: &ResourcesOverTime) -> f64 {
        let times = load.times(span.start, span.end).chain(modifications.times(span.start, span.end));
        let taken = ResourcesOverTime::from_fn(times, |time| load.at(time) + modifications.at(time));
        let ends = taken.steps().skip(1).map(|(time, _)| time).chain([span.end]);
        let cost = |((from, size), to): ((Millis, Resource), Millis)| {
            let part = self.plan.scale.calculator.ratio(size, self.plan.total_capacity());
            f64::from(part) * (to - from) as f64 / self.settings.step as f64
        };
        taken.steps().zip(ends).map(cost).sum()
    }

    /// Puts as many gangs as fit at the favoured end of the window, and moves on past the tightest spot.
    ///
    /// Quirk: `computeStageAllocation` never takes what it places off what is available. Where its own intervals
    /// overlap, only the policy notices.
    pub(super) fn greedy(
        &self,
        stage: &ReservationRequest,
        mut window: Range<Millis>,
        modifications: &mut ResourcesOverTime,
    ) -> StageAllocation {
        if window.start.saturating_add(stage.duration) > window.end {
            return Ok(None);
        }
        let available = self.plan.available(&self.definition.user, window.start, window.end)?;
        let times = available.times(window.start, window.end).chain(modifications.times(window.start, window.end));
        let room = ResourcesOverTime::from_fn(times, |time| available.at(time) - modifications.at(time));
        let (duration, is_left) = (self.rounded_duration(stage), self.settings.allocate_left);
        let mut gangs_left = stage.count / stage.gang;
        let mut placed = Vec::new();
        while gangs_left > 0 && window.start + duration <= window.end {
            let span = self.interval_at(&window, 0, duration);
            let fit = |time| (self.gangs_in(room.at(time), stage).min(gangs_left), time);
            // The tightest spot is the last that is met, or the first at which nothing fits.
            let tighter = |so_far: (i32, Millis), next: (i32, Millis)| {
                if so_far.0 > 0 && next.0 <= so_far.0 { next } else { so_far }
            };
            let tightest = if is_left {
                room.times(span.start, span.end - 1).map(fit).reduce(tighter)
            } else {
                // Quirk: going backwards, the step that ends where the interval begins counts as well.
                room.times(span.start.saturating_sub(1).max(window.start), span.end - 1).rev().map(fit).reduce(tighter)
            };
            let Some((gangs, time)) = tightest else { break };
            if gangs > 0 {
                gangs_left -= gangs;
                let interval = stage.gangs_over(span.clone(), gangs);
                modifications.add(interval);
                placed.push(interval);
            }
            if is_left {
                window.start = room.change_after(time).map_or(span.end, |change| change.min(span.end));
            } else {
                window.end = time.max(span.start);
            }
        }
        Ok(all_or_nothing(placed, gangs_left, modifications))
    }

    /// The interval that lies `offset` from the favoured end of the window.
    fn interval_at(&self, window: &Range<Millis>, offset: Millis, duration: Millis) -> Range<Millis> {
        let start = if self.settings.allocate_left { window.start + offset } else { window.end - offset - duration };
        start..start + duration
    }

    fn gangs_in(&self, room: Resource, stage: &ReservationRequest) -> i32 {
        self.plan.scale.divide(room, stage.size.times(stage.gang)).floor() as i32
    }
}

fn all_or_nothing(
    placed: Vec<ReservedInterval>,
    gangs_left: i32,
    modifications: &mut ResourcesOverTime,
) -> Option<Vec<ReservedInterval>> {
    if gangs_left == 0 {
        return Some(placed);
    }
    for interval in placed {
        modifications.remove(interval);
    }
    None
}
