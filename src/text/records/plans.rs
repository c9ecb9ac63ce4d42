//! The reservation system's steps in words.

use super::{Words, listed};
use crate::model::{
    PlanStep, ReservationDefinition, ReservationId, ReservationRequest, ReservedInterval, StageAllocator, queue_path,
    units,
};

impl Words<'_> {
    pub fn reservation(self, id: ReservationId) -> String {
        format!("reservation {}", id.0)
    }

    pub fn stage(self, stage: &ReservationRequest) -> String {
        let gang = if stage.gang > 1 { format!(", {} at a time", stage.gang) } else { String::new() };
        let (count, length) = (units::counted(stage.count, "container"), units::duration(stage.duration));
        format!("{count} of {} for {length} each{gang}", self.size(stage.size))
    }

    pub(super) fn reservation_call(self, it: &ReservationDefinition) -> String {
        let stages: Vec<_> = it.stages.iter().map(|stage| self.stage(stage)).collect();
        let [from, to] = [it.arrival, it.deadline].map(units::clock);
        let name = self.reservation(it.reservation);
        format!("{} asks {} for {name}: {}, between {from} and {to}.", it.user, it.queue, listed(&stages))
    }

    pub(super) fn plan_step(self, step: &PlanStep) -> String {
        match step {
            PlanStep::Placed { reservation, plan, intervals, by } => {
                let how = match by {
                    StageAllocator::LowCostAligned => "spread over the times with the least load",
                    StageAllocator::Greedy => "packed wherever it fits",
                };
                let interval = |it: &ReservedInterval| {
                    format!("{} from {} to {}", self.amount(it.size), units::clock(it.from), units::clock(it.to))
                };
                let intervals = units::some_of(intervals.iter().map(interval), 4);
                format!("The plan of {plan} accepts {}, {how}: {intervals}.", self.reservation(*reservation))
            }
            PlanStep::Dropped { reservation, plan } => {
                format!("{plan} has become too small for its plan, so {} is dropped.", self.reservation(*reservation))
            }
            PlanStep::QueueAdded(path) => format!("The plan follower adds the queue {}.", queue_path::name(path)),
            PlanStep::Entitled { queue, capacity } => format!(
                "The plan follower sets the capacity of {} to {} of the plan.",
                queue_path::name(queue),
                units::percent(*capacity)
            ),
            PlanStep::Expired { queue, apps, moves } => {
                let fate = match (apps, moves) {
                    (0, _) => "it is removed".into(),
                    (_, true) => {
                        format!("it is removed, and the default queue gets {}", units::counted(*apps, "application"))
                    }
                    (_, false) => format!("{} must be killed before it can go", units::counted(*apps, "application")),
                };
                format!("No reservation stands behind {}, so {fate}.", queue_path::name(queue))
            }
        }
    }
}
