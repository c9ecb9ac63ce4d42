//! A reservable queue's plan over time, as it stands at this moment: each reservation is a layer on those before it.

use serde::{Deserialize, Serialize};

use super::{Colour, Steps, fraction, rough_memory};
use crate::model::{Millis, ReservationId, queue_path};
use crate::rm::InMemoryPlan;
use crate::sim::World;

const MAX_PLANS: usize = 4;
const MAX_LAYERS: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanChart {
    pub name: String,
    /// What the chart's height stands for.
    pub range: String,
    /// Whether the chart's height is all that the plan has.
    pub shows_capacity: bool,
    /// What all the reservations add up to, with those that have no layer.
    pub load: Steps,
    /// The lowest first.
    pub layers: Vec<PlanLayer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanLayer {
    pub name: String,
    pub colour: Colour,
    /// It includes the layers below.
    pub top: Steps,
    /// Where the reservation begins, and the height of the layer's middle there.
    pub label_at: (Millis, f32),
}

/// When the last reservation in any plan ends.
pub(super) fn end_of_plans(world: &World) -> Millis {
    world.rm.reservation_system.plans.values().filter_map(|plan| plan.load.end()).max().unwrap_or(0)
}

pub(super) fn plan_charts(world: &World) -> Vec<PlanChart> {
    let plans = world.rm.reservation_system.plans.iter().take(MAX_PLANS);
    plans.map(|(path, plan)| plan_chart(world, path, plan)).collect()
}

fn plan_chart(world: &World, path: &str, plan: &InMemoryPlan) -> PlanChart {
    let (capacity, end) = (plan.total_capacity().memory(), plan.load.end().unwrap_or(0));
    let peak = plan.load.steps().map(|(_, size)| size.memory()).max().unwrap_or(capacity);
    let height = capacity.min(peak.saturating_mul(2));
    let drawn: Vec<_> = plan.reservations.iter().take(MAX_LAYERS).collect();
    let changes = drawn.iter().flat_map(|(_, it)| it.resources.steps()).chain(plan.load.steps());
    let times = Vec::from_iter(std::collections::BTreeSet::from_iter(changes.map(|(time, _)| time)));
    let steps = |memory_at: &dyn Fn(Millis) -> i64| Steps {
        values: times.iter().map(|&time| fraction(memory_at(time), height)).collect(),
        times: times.clone(),
        end,
    };
    let lowest = |count: usize, time| drawn[..count].iter().map(|(_, it)| it.resources.at(time).memory()).sum();
    let layers = drawn.iter().enumerate().map(|(place, &(&id, reservation))| {
        let start = reservation.resources.start().unwrap_or(0);
        PlanLayer {
            name: name_of(world, id),
            colour: Colour(id.0 as usize - 1),
            top: steps(&|time| lowest(place + 1, time)),
            label_at: (start, fraction(i64::midpoint(lowest(place, start), lowest(place + 1, start)), height)),
        }
    });
    PlanChart {
        name: path.trim_start_matches("root.").into(),
        range: format!("plan, 0–{}", rough_memory(height)),
        shows_capacity: height == capacity,
        load: steps(&|time| plan.load.at(time).memory()),
        layers: layers.collect(),
    }
}

fn name_of(world: &World, id: ReservationId) -> String {
    let spec = world.plan.scenario.reservations().find(|&(own, _)| own == id);
    spec.map_or_else(|| id.to_string(), |(_, spec)| format!("{}: {}", id.0, spec.name))
}

/// A short name for a plan's leaf, whose real name is long and differs from the others only at its end.
pub(super) fn name_in_plan(path: &str) -> Option<String> {
    let name = queue_path::name(path);
    let number = name.strip_prefix("reservation_").and_then(|id| id.split_once('_')?.1.parse::<u32>().ok());
    number.map(|number| format!("reservation {number}")).or_else(|| name.contains('.').then(|| "plan default".into()))
}
