//! The reservations of one reservable queue. Models `InMemoryPlan` and `SimpleCapacityReplanner`.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::resources_over_time::ResourcesOverTime;
use crate::config::PlanSettings;
use crate::model::{Millis, PlanningFailure, ReservationDefinition, ReservationId, Resource, Scale};

/// `ReservationAllocation`: a reservation, and where it has been placed.
#[derive(Clone, Debug)]
pub struct ReservationAllocation {
    pub definition: Arc<ReservationDefinition>,
    pub resources: ResourcesOverTime,
    pub accepted: Millis,
}

#[derive(Clone, Debug)]
pub struct InMemoryPlan {
    pub settings: PlanSettings,
    /// Its `whole` is the plan's total capacity, as the plan follower last found it.
    pub scale: Scale,
    /// In the order of their acceptance.
    pub reservations: IndexMap<ReservationId, ReservationAllocation>,
    /// What all the reservations add up to.
    pub load: ResourcesOverTime,
    by_user: FxHashMap<String, ResourcesOverTime>,
}

impl InMemoryPlan {
    pub fn new(settings: PlanSettings, scale: Scale) -> Self {
        let (reservations, load, by_user) = Default::default();
        Self { settings, scale, reservations, load, by_user }
    }

    pub fn total_capacity(&self) -> Resource {
        self.scale.whole
    }

    pub(super) fn add_reservation(&mut self, reservation: ReservationAllocation) {
        let own = self.by_user.entry(reservation.definition.user.clone()).or_default();
        for interval in reservation.resources.intervals() {
            own.add(interval);
            self.load.add(interval);
        }
        self.reservations.insert(reservation.definition.reservation, reservation);
    }

    /// Returns whether the plan had the reservation.
    pub(super) fn delete_reservation(&mut self, id: ReservationId) -> bool {
        let Some(reservation) = self.reservations.shift_remove(&id) else { return false };
        let user = &reservation.definition.user;
        let own = self.by_user.entry(user.clone()).or_default();
        for interval in reservation.resources.intervals() {
            own.remove(interval);
            self.load.remove(interval);
        }
        if own.is_zero() {
            self.by_user.remove(user);
        }
        true
    }

    /// `getReservationsAtTime`. A reservation is under way from its arrival to its deadline, wherever it was placed.
    pub(super) fn reservations_at(&self, time: Millis) -> Vec<&ReservationAllocation> {
        let window = |it: &ReservationAllocation| (it.definition.arrival, it.definition.deadline);
        let mut found: Vec<_> =
            self.reservations.values().filter(|it| (window(it).0..window(it).1).contains(&time)).collect();
        found.sort_by_key(|it| window(it));
        found
    }

    /// `getConsumptionForUserOverTime`.
    pub(super) fn consumption(&self, user: &str, from: Millis, to: Millis) -> ResourcesOverTime {
        self.by_user.get(user).map(|own| own.overlapping(from, to)).unwrap_or_default()
    }

    /// `getAvailableResourceOverTime`: what is left of the plan, or of the user's part of it, whichever is less.
    pub(super) fn available(&self, user: &str, from: Millis, to: Millis) -> Result<ResourcesOverTime, PlanningFailure> {
        let total = self.total_capacity();
        if !self.load.times(from, to).all(|time| self.load.at(time).fits_in(total)) {
            return Err(PlanningFailure::NoRoom);
        }
        let (own, quota) = (self.consumption(user, from, to), total.multiply(self.settings.instantaneous_max));
        let times = self.load.times(from, to).chain(own.times(from, to)).filter(|&time| time == from || time < to);
        Ok(ResourcesOverTime::from_fn(times, |time| self.scale.min(total - self.load.at(time), quota - own.at(time))))
    }

    /// `archiveCompletedReservations`: forgets the reservations that no longer count against their users.
    pub(super) fn archive_completed_reservations(&mut self, now: Millis) {
        let is_done = |it: &&ReservationAllocation| it.definition.deadline.saturating_add(self.settings.window) <= now;
        let done: Vec<_> = self.reservations.values().filter(is_done).map(|it| it.definition.reservation).collect();
        for id in done {
            self.delete_reservation(id);
        }
    }

    /// `SimpleCapacityReplanner.plan`: drops the latest reservations until the rest fit the plan, and returns them.
    pub(super) fn replan(&mut self, now: Millis, step: Millis) -> Vec<ReservationId> {
        let mut dropped = Vec::new();
        let mut time = now;
        while time < now.saturating_add(self.settings.enforcement_window) {
            let mut current = self.reservations_at(time);
            current.sort_by_key(|it| Reverse((it.accepted, it.definition.reservation)));
            for id in current.into_iter().map(|it| it.definition.reservation).collect::<Vec<_>>() {
                if self.scale.above_zero(self.load.at(time) - self.total_capacity()) {
                    self.delete_reservation(id);
                    dropped.push(id);
                }
            }
            // Hadoop looks at every step. Only those after a change can differ.
            let Some(change) = self.load.change_after(time) else { break };
            time = now + (change - now).next_multiple_of(step);
        }
        dropped
    }
}
