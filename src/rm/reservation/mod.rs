//! Reserving a part of a queue for a time to come. Models `CapacityReservationSystem`, the calls that `ClientRMService`
//! takes for it, and `ReservationInputValidator`.
//!
//! An `agent` finds a place for a reservation in a queue's `plan`, the `policy` accepts it, and the `follower` gives it
//! a queue when its time has come.
//!
//! Transcript: `tests/transcripts/capacity/plan_queue.txt`.

mod agent;
mod follower;
mod plan;
mod policy;
mod resources_over_time;
mod stage_allocators;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use plan::InMemoryPlan;

use super::{Reply, ResourceManager, YarnException};
use crate::model::{
    Interpreter, Millis, Note, PlanStep, PlanningFailure, ReservationDefinition, ReservationId, Resource, Text,
};
use agent::Agent;
use plan::ReservationAllocation;

/// Our own limit on the intervals that one stage may be tried in, since planning cannot be interrupted.
const MAX_INTERVALS: u64 = 20_000;

#[derive(Clone, Debug, Default)]
pub struct ReservationSystem {
    /// By the path of the reservable queue. There are none while the system is off.
    pub plans: BTreeMap<Text, InMemoryPlan>,
    /// `resQMap`: the plan of every reservation that was ever accepted.
    plan_of: BTreeMap<ReservationId, Text>,
}

impl ReservationSystem {
    /// When the reservation first has any resources.
    pub fn start_of(&self, id: ReservationId) -> Option<Millis> {
        self.plans.get(self.plan_of.get(&id)?)?.reservations.get(&id)?.resources.start()
    }

    /// When the follower will next find a reservation beginning, changing or ending.
    pub fn next_change(&self, now: Millis) -> Option<Millis> {
        let reservations = self.plans.values().flat_map(|plan| plan.reservations.values());
        let changes = reservations
            .flat_map(|it| [Some(it.definition.arrival), Some(it.definition.deadline), it.resources.change_after(now)]);
        changes.flatten().filter(|&time| time > now).min()
    }
}

impl ResourceManager {
    /// `initializeNewPlans`. Quirk: a plan keeps the settings that it began with, whatever a refresh says.
    pub(super) fn initialize_new_plans(&mut self) {
        for (path, &settings) in self.settings.reservations.iter().flat_map(|settings| &settings.plans) {
            if let Some(queue) = self.scheduler.plan_queue(path) {
                let plan = InMemoryPlan::new(settings, queue.scale().of(queue.resources()));
                self.reservation_system.plans.entry(path.clone()).or_insert(plan);
            }
        }
    }

    /// `recover`: the state store has every reservation of the `old` system.
    pub(super) fn recover_reservations(&mut self, old: ReservationSystem) {
        for (path, stored) in old.plans {
            let Some(plan) = self.reservation_system.plans.get_mut(&path) else { continue };
            for (id, reservation) in stored.reservations {
                plan.add_reservation(reservation);
                self.reservation_system.plan_of.insert(id, path.clone());
            }
        }
        self.follow_plans(false);
    }

    /// `submitReservation`. A client that missed the answer may safely submit again.
    pub(super) fn submit_reservation(&mut self, definition: &ReservationDefinition) -> Result<Reply, YarnException> {
        let id = definition.reservation;
        let path = self.scheduler.policy().queue_path(&definition.queue).unwrap_or_default();
        let settings = self.settings.reservations.as_ref().ok_or_else(|| refuse(PlanningFailure::SystemOff))?;
        let plan = self.reservation_system.plans.get_mut(&path).ok_or_else(|| refuse(PlanningFailure::NoPlan))?;
        let (now, step) = (self.kernel.now, settings.step);
        validate_reservation_definition(definition, plan, now, step).map_err(refuse)?;
        if let Some(known) = plan.reservations.get(&id) {
            return if *known.definition == *definition {
                Ok(Reply::None)
            } else {
                Err(refuse(PlanningFailure::IdTaken))
            };
        }
        let agent = Agent { plan, settings, definition, max_allocation: self.settings.resources.max };
        let (resources, by) = agent.create_reservation().map_err(refuse)?;
        let intervals = || resources.intervals().collect();
        self.kernel
            .note(|| Note::Plan(PlanStep::Placed { reservation: id, plan: path.clone(), intervals: intervals(), by }));
        plan.add_reservation(ReservationAllocation {
            definition: Arc::new(definition.clone()),
            resources,
            accepted: now,
        });
        self.reservation_system.plan_of.insert(id, path.clone());
        // `refreshScheduler`: the follower's next round would be too late. Quirk: it finds no plan by a short name.
        if definition.arrival < now.saturating_add(step) && *path == definition.queue {
            self.synchronize_plan(&path, true);
        }
        Ok(Reply::None)
    }

    /// `deleteReservation`. The reservation's queue goes at the follower's next round.
    pub(super) fn delete_reservation(&mut self, id: ReservationId) -> Result<Reply, YarnException> {
        let ReservationSystem { plans, plan_of } = &mut self.reservation_system;
        let plan = plan_of.get(&id).and_then(|path| plans.get_mut(path));
        if plan.ok_or_else(|| refuse(PlanningFailure::Unknown))?.delete_reservation(id) {
            Ok(Reply::None)
        } else {
            Err(YarnException { class: "IllegalArgumentException", ..refuse(PlanningFailure::Unknown) })
        }
    }
}

fn refuse(failure: PlanningFailure) -> YarnException {
    YarnException::new(YarnException::OTHER, failure.to_string())
}

/// `validateReservationDefinition`: refuses what no agent could place.
fn validate_reservation_definition(
    definition: &ReservationDefinition,
    plan: &InMemoryPlan,
    now: Millis,
    step: Millis,
) -> Result<(), PlanningFailure> {
    let ReservationDefinition { arrival, deadline, ref stages, interpreter, .. } = *definition;
    let durations = stages.iter().map(|stage| stage.duration);
    let shortest = durations.clone().min().ok_or(PlanningFailure::NoStages)?;
    let needed = durations.fold(0, if interpreter.is_ordered() { Millis::saturating_add } else { Millis::max });
    let gangs = stages.iter().map(|stage| stage.size.times(stage.gang));
    let gang = gangs.fold(Resource::ZERO, |largest, gang| plan.scale.max(largest, gang));
    let window = deadline.saturating_sub(arrival);
    if deadline <= now {
        Err(PlanningFailure::DeadlinePassed)
    } else if window / shortest.max(step).min(plan.settings.window) > MAX_INTERVALS || deadline.max(needed) > 1 << 50 {
        Err(PlanningFailure::TooManyIntervals(MAX_INTERVALS))
    } else if interpreter == Interpreter::Any {
        Ok(())
    } else if window < needed {
        Err(PlanningFailure::TooLittleTime { needed })
    } else if plan.scale.less_than(plan.total_capacity(), gang) {
        Err(PlanningFailure::GangOverPlan { gang, plan: plan.total_capacity() })
    } else {
        Ok(())
    }
}
