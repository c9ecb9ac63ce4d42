//! Delay scheduling: a request that names hosts lets some nodes pass, in the hope of a node that is closer to its data.
//! Models `FSAppAttempt.getAllowedLocalityLevel`.
//!
//! Transcript: `tests/transcripts/fair/delay_scheduling.txt`.

use super::FairScheduler;
use crate::kernel::CounterVisitor;
use crate::model::{AppId, Limit, NodeType, Place, SchedulerRequestKey};
use crate::scheduler::cluster::ContainerAllocation;
use crate::scheduler::{Cluster, SchedulerApplication, SchedulerNode};

/// How far from its hosts a request key will go by now.
#[derive(Clone, Copy, Debug)]
pub struct AllowedLocality {
    allowed: NodeType,
    /// The offers since `allowed` last widened.
    missed: u32,
}

impl AllowedLocality {
    /// A container that is more local than the allowed level narrows the level again.
    ///
    /// Quirk: `resetAllowedLocalityLevel` does not reset the missed offers, so they count towards widening once more.
    pub fn reset_allowed_locality_level(&mut self, locality: NodeType) {
        self.allowed = self.allowed.min(locality);
    }
}

impl FairScheduler {
    /// `getAllowedLocalityLevel`: where the key stands after one more offer, and how many offers it lets pass at that
    /// level.
    ///
    /// A key starts at node level. It widens to the rack after `locality.threshold.node` times the number of nodes in
    /// offers, and to anywhere after `locality.threshold.rack` times that number more. If either threshold is negative,
    /// as both are by default, no key waits. The first offer only starts the count, even with a threshold of 0.
    pub(super) fn allowed_locality_level(
        &self,
        app: AppId,
        key: SchedulerRequestKey,
        nodes: usize,
    ) -> (AllowedLocality, u32) {
        let Some([at_node, at_rack]) = self.settings.locality_thresholds else {
            return (AllowedLocality { allowed: NodeType::OffSwitch, missed: 0 }, 0);
        };
        let threshold = |allowed| match allowed {
            NodeType::Node => (nodes as f64 * f64::from(at_node)) as u32,
            NodeType::Rack => (nodes as f64 * f64::from(at_rack)) as u32,
            NodeType::OffSwitch => 0,
        };
        let delay = match self.attempts[&app].delays.get(&key) {
            None => AllowedLocality { allowed: NodeType::Node, missed: 1 },
            Some(&AllowedLocality { allowed, missed }) => {
                let missed = missed.saturating_add(1);
                match allowed {
                    NodeType::Node if missed > threshold(allowed) => {
                        AllowedLocality { allowed: NodeType::Rack, missed: 0 }
                    }
                    NodeType::Rack if missed > threshold(allowed) => {
                        AllowedLocality { allowed: NodeType::OffSwitch, missed: 0 }
                    }
                    _ => AllowedLocality { allowed, missed },
                }
            }
        };
        (delay, threshold(delay.allowed))
    }

    /// Counts the offer, and picks an ask.
    pub(super) fn choose_locality(
        &mut self,
        app: &SchedulerApplication,
        key: SchedulerRequestKey,
        node: &SchedulerNode,
        cluster: &Cluster,
    ) -> Result<ContainerAllocation, Limit> {
        let (delay, threshold) = self.allowed_locality_level(app.id, key, cluster.nodes.len());
        if self.settings.locality_thresholds.is_some() {
            self.attempt_mut(app.id).delays.insert(key, delay);
        }
        Self::pick_ask(app, key, node, (delay, threshold))
    }

    /// The middle of `FSAppAttempt.assignContainer`: the ask for this host, else the ask for its rack, else the ask for
    /// anywhere, as far as the allowed level and `relax` permit. A key that names no place never waits.
    pub(super) fn pick_ask(
        app: &SchedulerApplication,
        key: SchedulerRequestKey,
        node: &SchedulerNode,
        (AllowedLocality { allowed, missed }, threshold): (AllowedLocality, u32),
    ) -> Result<ContainerAllocation, Limit> {
        let Some(asks) = app.attempt.scheduling_info.asks(key) else { return Err(Limit::StrictLocality) };
        let relaxes = |place| asks.at(place).is_none_or(|ask| ask.relax);
        let delayed = |offered| Limit::LocalityDelay { offered, missed, threshold };
        let (ask, locality) = match (asks.open_at(node.id), asks.open_at(node.rack), asks.open_at(Place::ANY)) {
            (Some(host), Some(_), _) => (host, NodeType::Node),
            _ if !relaxes(node.rack.into()) => return Err(Limit::StrictLocality),
            (_, Some(rack), _) if allowed != NodeType::Node => (rack, NodeType::Rack),
            (_, Some(_), _) => return Err(delayed(NodeType::Rack)),
            (.., Some(total))
                if total.relax && (asks.unique_location_asks() == 1 || allowed == NodeType::OffSwitch) =>
            {
                (total, NodeType::OffSwitch)
            }
            _ if relaxes(Place::ANY) => return Err(delayed(NodeType::OffSwitch)),
            _ => return Err(Limit::StrictLocality),
        };
        Ok(ContainerAllocation { app: app.id, key, node: node.id, size: ask.size, locality })
    }

    /// Visits each counter, with whether it can grow for ever without changing a decision. See `sim::idle`.
    pub fn visit_counters(&mut self, visit: CounterVisitor) {
        for delay in self.attempts.values_mut().flat_map(|fs_attempt| fs_attempt.delays.values_mut()) {
            // The level is visited too, or a count that has started again could pass for a count that stood still.
            visit(&mut (delay.allowed as u32), false);
            visit(&mut delay.missed, delay.allowed == NodeType::OffSwitch);
        }
    }
}
