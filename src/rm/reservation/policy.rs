//! Whether a plan accepts a reservation that an agent has placed. Models `CapacityOverTimePolicy`, and
//! `NoOverCommitPolicy` beneath it.

use std::collections::BTreeMap;

use super::plan::InMemoryPlan;
use super::resources_over_time::ResourcesOverTime;
use crate::model::{CLUSTER_TIMESTAMP, Millis, PlanningFailure, ReservationDefinition, Resource};

impl InMemoryPlan {
    /// `validate`.
    pub(super) fn validate(
        &self,
        definition: &ReservationDefinition,
        placed: &ResourcesOverTime,
    ) -> Result<(), PlanningFailure> {
        let ReservationDefinition { ref user, arrival, deadline, .. } = *definition;
        let available = self.available(user, arrival, deadline)?;
        let start = placed.start().unwrap_or(arrival);
        let mut times = available.times(start, deadline).chain(placed.times(start, deadline));
        if !times.all(|time| time == deadline || placed.at(time).fits_in(available.at(time))) {
            return Err(PlanningFailure::NoRoom);
        }
        let limit = self.total_capacity().multiply(self.settings.average);
        if self.averages(definition, placed).all(|average| average.fits_in(limit)) {
            Ok(())
        } else {
            Err(PlanningFailure::OverAverage { limit, window: self.settings.window })
        }
    }

    /// What the user would hold on average over the last window, at each moment that Hadoop looks at.
    fn averages(
        &self,
        definition: &ReservationDefinition,
        placed: &ResourcesOverTime,
    ) -> impl Iterator<Item = Resource> {
        let window = self.settings.window;
        let (from, to) = (definition.arrival.saturating_sub(window), definition.deadline.saturating_add(window));
        let earlier = self.consumption(&definition.user, from, to);
        let times = earlier.steps().chain(placed.steps()).map(|(time, _)| time);
        let held = ResourcesOverTime::from_fn(times, |time| earlier.at(time) + placed.at(time));

        let mut integral = Integral { window, sum: [0; 2] };
        let mut so_far = BTreeMap::new();
        for ((start, size), (end, _)) in held.steps().zip(held.steps().skip(1)) {
            for time in (start..end).step_by(window.try_into().unwrap_or(usize::MAX)) {
                so_far.insert(time, integral.per_window());
                integral.add(size, window.min(end - time));
            }
        }
        let last = held.end().unwrap_or(from);
        so_far.insert(last, integral.per_window());

        // Quirk: if the user has other reservations, `validate` also takes a point at `Long.MAX_VALUE`. Adding the
        // window to that overflows, so the whole sum is taken off the first window.
        let mut before_all = Resource::ZERO;
        if earlier.start().is_some() {
            integral.add(held.at(last), (i64::MAX.unsigned_abs() - CLUSTER_TIMESTAMP).saturating_sub(last));
            before_all = integral.per_window();
        }
        let times: Vec<_> = so_far.keys().flat_map(|&time| [time, time.saturating_add(window)]).chain([from]).collect();
        let sum_at = move |time: Millis| so_far.range(..=time).next_back().map(|(_, &sum)| sum);
        times.into_iter().filter(move |time| (from..=to).contains(time)).map(move |time| {
            sum_at(time).unwrap_or_default() - time.checked_sub(window).and_then(&sum_at).unwrap_or(before_all)
        })
    }
}

/// `IntegralResource`: memory and vcores times milliseconds, in Java's arithmetic.
struct Integral {
    window: Millis,
    sum: [i64; 2],
}

impl Integral {
    fn add(&mut self, size: Resource, length: Millis) {
        for (sum, amount) in self.sum.iter_mut().zip(size.0) {
            *sum = sum.wrapping_add(amount.wrapping_mul(length as i64));
        }
    }

    /// `normalizeToResource`.
    fn per_window(&self) -> Resource {
        let [memory, vcores] = self.sum.map(|sum| (sum as f64 / self.window as f64 + 0.5).floor() as i64 as i32);
        Resource::new(memory.into(), vcores.into())
    }
}
