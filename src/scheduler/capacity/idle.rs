//! Capacity's counters that go on counting while nothing is placed. This module models nothing in Hadoop; `sim::idle`
//! explains the skip.

use std::collections::BTreeSet;

use super::CapacityScheduler;
use super::regular_container_allocator::should_alloc_or_reserve_new_container;
use crate::kernel::CounterVisitor;
use crate::scheduler::Cluster;

impl CapacityScheduler {
    /// Visits each counter, with whether it can grow for ever without changing a decision.
    pub fn visit_counters(&self, cluster: &mut Cluster, visit: CounterVisitor) {
        // No delay lasts for more offers than there are nodes.
        let nodes = cluster.nodes.len();
        let calculator = cluster.scale.calculator;
        let min = cluster.min_allocation();
        // Only active applications and holders of reservations are offered nodes, however many other applications wait.
        let active =
            self.queues.iter().flat_map(|queue| &queue.leaf).flat_map(|leaf| &leaf.active).map(|entry| entry.app);
        let reserving = cluster.nodes.values().filter_map(|node| Some(node.reserved?.app()));
        for id in active.chain(reserving).collect::<BTreeSet<_>>() {
            let Some(app) = cluster.apps.get_mut(&id) else { continue };
            let attempt = &mut app.attempt;
            let mut previous = None;
            let range = (min, self.queues[app.queue].settings.max_allocation);
            while let Some(key) = attempt.scheduling_info.next_key(previous) {
                previous = Some(key);
                let Some(asks) = attempt.scheduling_info.asks(key) else { continue };
                // More renewals can only make a key want another reservation.
                let is_eager = asks
                    .iter()
                    .all(|(_, ask)| should_alloc_or_reserve_new_container(attempt, key, ask.size, range, calculator));
                let goes_anywhere = asks.unique_location_asks() == 1;
                let Some(opportunities) = attempt.scheduling_opportunities.get_mut(&key) else { continue };
                let missed = opportunities.missed as usize;
                let offers = opportunities.missed_non_partitioned as usize;
                visit(&mut opportunities.missed, goes_anywhere || missed > nodes);
                visit(&mut opportunities.missed_non_partitioned, offers >= nodes);
                visit(&mut opportunities.re_reservations, is_eager);
            }
        }
    }
}
