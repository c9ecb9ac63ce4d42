//! Finds a place in a plan for a reservation. Models `AlignedPlannerWithGreedy`, `IterativePlanner` and the two
//! `StageExecutionInterval`s.

use std::collections::BTreeSet;
use std::ops::Range;

use super::plan::InMemoryPlan;
use super::resources_over_time::ResourcesOverTime;
use crate::config::ReservationSettings;
use crate::model::{
    Interpreter, Millis, PlanningFailure, ReservationDefinition, ReservationRequest, ReservedInterval, Resource,
    StageAllocator,
};

pub struct Agent<'a> {
    pub plan: &'a InMemoryPlan,
    pub settings: &'a ReservationSettings,
    pub definition: &'a ReservationDefinition,
    pub max_allocation: Resource,
}

impl Agent<'_> {
    /// `TryManyReservationAgents.createReservation`: spreads the reservation out if it can, and else packs it.
    pub fn create_reservation(&self) -> Result<(ResourcesOverTime, StageAllocator), PlanningFailure> {
        let attempt = |allocator| {
            let placed = self.compute_job_allocation(allocator)?;
            self.plan.validate(self.definition, &placed).map(|()| (placed, allocator))
        };
        attempt(StageAllocator::LowCostAligned).or_else(|_| attempt(StageAllocator::Greedy))
    }

    /// `computeJobAllocation`: places the stages one by one, from the first or from the last.
    fn compute_job_allocation(&self, allocator: StageAllocator) -> Result<ResourcesOverTime, PlanningFailure> {
        let interpreter = self.definition.interpreter;
        let mut stages = self.definition.stages.clone();
        if !self.settings.allocate_left {
            stages.reverse();
        }
        let mut placed = ResourcesOverTime::default();
        let mut modifications = ResourcesOverTime::default();
        for (index, stage) in stages.iter().enumerate() {
            self.validate_input_stage(stage)?;
            let window = self.unconstrained_interval(&placed);
            let intervals = match allocator {
                StageAllocator::LowCostAligned => {
                    self.low_cost_aligned(stage, self.interval_by_demand(&stages[index..], window), &mut modifications)?
                }
                StageAllocator::Greedy => self.greedy(stage, window, &mut modifications)?,
            };
            let Some(intervals) = intervals else {
                if interpreter == Interpreter::Any {
                    continue;
                }
                return Err(PlanningFailure::NoRoom);
            };
            if interpreter == Interpreter::OrderNoGap && !self.leaves_no_gap(&placed, &intervals) {
                return Err(PlanningFailure::Gap);
            }
            for interval in intervals {
                placed.add(interval);
            }
            if interpreter == Interpreter::Any {
                break;
            }
        }
        if placed.is_zero() { Err(PlanningFailure::NoRoom) } else { Ok(placed) }
    }

    fn validate_input_stage(&self, stage: &ReservationRequest) -> Result<(), PlanningFailure> {
        if stage.gang < 1 || stage.count < 1 || stage.count % stage.gang != 0 {
            Err(PlanningFailure::UnevenGangs)
        } else if self.plan.scale.less_than(self.max_allocation, stage.size) {
            Err(PlanningFailure::OverMaxAllocation)
        } else {
            Ok(())
        }
    }

    pub(super) fn rounded_duration(&self, stage: &ReservationRequest) -> Millis {
        stage.duration.max(1).next_multiple_of(self.settings.step)
    }

    /// `StageExecutionIntervalUnconstrained`: all the time that the stages placed so far have left.
    fn unconstrained_interval(&self, placed: &ResourcesOverTime) -> Range<Millis> {
        let ReservationDefinition { arrival, deadline, interpreter, .. } = *self.definition;
        match (interpreter.is_ordered(), self.settings.allocate_left) {
            (false, _) => arrival..deadline,
            (true, true) => placed.end().unwrap_or(arrival)..deadline,
            (true, false) => arrival..placed.start().unwrap_or(deadline),
        }
    }

    /// `StageExecutionIntervalByDemand`: ordered stages share the spare time by their memory times their duration. The
    /// first of the `remaining` stages is the one to place.
    fn interval_by_demand(&self, remaining: &[ReservationRequest], window: Range<Millis>) -> Range<Millis> {
        if !self.definition.interpreter.is_ordered() {
            return window;
        }
        let weight = |it: &ReservationRequest| it.duration as f64 * it.size.memory() as f64 * f64::from(it.count);
        let needed: f64 = remaining.iter().map(|stage| self.rounded_duration(stage) as f64).sum();
        let spare = window.end as f64 - window.start as f64 - needed;
        let ratio = weight(&remaining[0]) / remaining.iter().map(weight).sum::<f64>();
        let length = self.rounded_duration(&remaining[0]) as f64 + spare * ratio;
        let step = self.settings.step;
        if self.settings.allocate_left {
            window.start..(window.start as f64 + length) as Millis / step * step
        } else {
            ((window.end as f64 - length) as Millis).next_multiple_of(step)..window.end
        }
    }

    /// `validateOrderNoGap`: the stage touches the stages placed before it, and is all in one piece.
    fn leaves_no_gap(&self, placed: &ResourcesOverTime, stage: &[ReservedInterval]) -> bool {
        let touches = if self.settings.allocate_left {
            placed.end().is_none_or(|end| stage.iter().any(|interval| interval.from <= end))
        } else {
            placed.start().is_none_or(|start| stage.iter().any(|interval| interval.to >= start))
        };
        let mut loose_ends = BTreeSet::new();
        for end in stage.iter().flat_map(|interval| [interval.from, interval.to]) {
            if !loose_ends.remove(&end) {
                loose_ends.insert(end);
            }
        }
        touches && loose_ends.len() == 2
    }
}
