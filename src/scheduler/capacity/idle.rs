//! The offers that Capacity has no use for, and its counters that go on counting while nothing is placed. This module
//! models nothing in Hadoop; `sim::idle` explains the skip.

use std::collections::BTreeSet;

use super::CapacityScheduler;
use super::queue_capacities::SchedulingMode;
use super::queue_manager::ROOT;
use super::regular_container_allocator::should_alloc_or_reserve_new_container;
use crate::kernel::CounterVisitor;
use crate::scheduler::{Cluster, Exclusivity, SchedulerNode};

impl CapacityScheduler {
    pub fn has_pending_requests(&self, cluster: &Cluster) -> bool {
        self.queues[ROOT].partitions.iter().any(|(_, partition)| cluster.scale.above_zero(partition.pending))
    }

    /// With multi-node placement, any node's heartbeat renews the reservations of the others.
    pub fn has_no_use_for_any_node(&self, cluster: &Cluster) -> bool {
        let renews = self.multi_node.is_some() && cluster.reserved_nodes > 0;
        self.committer.is_some() || !(renews || self.has_pending_requests(cluster))
    }

    /// Whether the offer would end before it reaches any queue below the root.
    pub fn has_no_use_for(&self, node: &SchedulerNode, cluster: &Cluster) -> bool {
        if self.committer.is_some() || self.multi_node.is_some() {
            return self.has_no_use_for_any_node(cluster);
        }
        let label = node.label;
        let is_wanted = |ignores_exclusivity| {
            self.queues[ROOT].has_pending_resource_request(SchedulingMode { label, ignores_exclusivity }, cluster)
        };
        let lends = cluster.labels[label].exclusivity == Some(Exclusivity::NonExclusive);
        !(is_wanted(false) || (lends && is_wanted(true)))
            || !cluster.scale.calculator.has_room(cluster.min_allocation(), node.free())
    }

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
