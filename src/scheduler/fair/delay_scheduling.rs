//! Delay scheduling: a request that names hosts lets some nodes pass, in the hope of a node that is closer to its data.
//! Models `FSAppAttempt.getAllowedLocalityLevel`.
//!
//! Transcript: `tests/transcripts/fair/delay_scheduling.txt`.

use super::FairScheduler;
use crate::config::LocalityDelay;
use crate::kernel::{CounterVisitor, Kernel};
use crate::model::{AppId, Limit, Millis, NodeType, Place, SchedulerRequestKey};
use crate::scheduler::cluster::ContainerAllocation;
use crate::scheduler::{Cluster, SchedulerApplication, SchedulerNode};

/// How far from its hosts a request key will go by now.
#[derive(Clone, Copy, Debug)]
pub struct AllowedLocality {
    allowed: NodeType,
    /// The offers since `allowed` last widened.
    missed: u32,
    /// When `allowed` last widened, or else the first offer.
    since: Millis,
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
    /// `getAllowedLocalityLevel` and `getAllowedLocalityLevelByTime`: where the key stands after one more offer.
    ///
    /// A key starts at node level. It widens to the rack after `locality.threshold.node` times the number of nodes in
    /// offers, and to anywhere after `locality.threshold.rack` times that number more. Under continuous scheduling the
    /// two `locality-delay-*-ms` count instead. If either is negative, as both are by default, no key waits. The first
    /// offer only starts the count, even with a threshold of 0.
    pub(super) fn allowed_locality_level(
        &self,
        app: AppId,
        key: SchedulerRequestKey,
        nodes: usize,
        now: Millis,
    ) -> AllowedLocality {
        let widened = |allowed| AllowedLocality { allowed, missed: 0, since: now };
        if self.settings.locality_delay.is_none() {
            return widened(NodeType::OffSwitch);
        }
        let Some(level) = self.attempts[&app].delays.get(&key) else {
            return AllowedLocality { missed: 1, ..widened(NodeType::Node) };
        };
        let level = AllowedLocality { missed: level.missed.saturating_add(1), ..*level };
        let is_over = match self.delay_at(level, NodeType::Rack, nodes, now) {
            Limit::LocalityDelay { missed, threshold, .. } => missed > threshold,
            Limit::LocalityWait { waited, delay, .. } => waited > delay,
            _ => false,
        };
        match level.allowed {
            NodeType::Node if is_over => widened(NodeType::Rack),
            NodeType::Rack if is_over => widened(NodeType::OffSwitch),
            _ => level,
        }
    }

    /// How far a key has come in waiting at its level, as the reason for declining a node that is `offered`.
    fn delay_at(&self, level: AllowedLocality, offered: NodeType, nodes: usize, now: Millis) -> Limit {
        let index = usize::from(level.allowed != NodeType::Node);
        match self.settings.locality_delay {
            Some(LocalityDelay::Offers(parts)) => {
                let threshold = (nodes as f64 * f64::from(parts[index])) as u32;
                Limit::LocalityDelay { offered, missed: level.missed, threshold }
            }
            Some(LocalityDelay::Time(delays)) => {
                Limit::LocalityWait { offered, waited: now - level.since, delay: delays[index] }
            }
            None => Limit::StrictLocality,
        }
    }

    /// When each key that waits by the clock will widen.
    pub fn locality_deadlines(&self) -> Vec<Millis> {
        let Some(LocalityDelay::Time(delays)) = self.settings.locality_delay else { return Vec::new() };
        let levels = self.attempts.values().flat_map(|fs_attempt| fs_attempt.delays.after(None));
        let waiting = levels.map(|(_, level)| level).filter(|level| level.allowed != NodeType::OffSwitch);
        let end =
            |level: &AllowedLocality| level.since.saturating_add(delays[usize::from(level.allowed != NodeType::Node)]);
        waiting.map(|level| end(level).saturating_add(1)).collect()
    }

    /// Counts the offer, and picks an ask.
    pub(super) fn choose_locality(
        &mut self,
        app: &SchedulerApplication,
        key: SchedulerRequestKey,
        node: &SchedulerNode,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) -> Result<ContainerAllocation, Limit> {
        let level = self.allowed_locality_level(app.id, key, cluster.nodes.len(), kernel.now);
        if self.settings.locality_delay.is_some() {
            self.attempt_mut(app.id).delays.insert(key, level);
        }
        let picked = self.pick_ask(app, key, node, level, cluster, kernel.now);
        if let Err(Limit::LocalityWait { .. }) = picked {
            kernel.last_delay = kernel.now;
        }
        picked
    }

    /// The middle of `FSAppAttempt.assignContainer`: the ask for this host, else the ask for its rack, else the ask for
    /// anywhere, as far as the allowed level and `relax` permit. A key that names no place never waits.
    pub(super) fn pick_ask(
        &self,
        app: &SchedulerApplication,
        key: SchedulerRequestKey,
        node: &SchedulerNode,
        level: AllowedLocality,
        cluster: &Cluster,
        now: Millis,
    ) -> Result<ContainerAllocation, Limit> {
        let allowed = level.allowed;
        let Some(asks) = app.attempt.scheduling_info.asks(key) else { return Err(Limit::StrictLocality) };
        let relaxes = |place| asks.at(place).is_none_or(|ask| ask.relax);
        let delayed = |offered| self.delay_at(level, offered, cluster.nodes.len(), now);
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
        let counts_offers = matches!(self.settings.locality_delay, Some(LocalityDelay::Offers(_)));
        for delay in self.attempts.values_mut().flat_map(|fs_attempt| fs_attempt.delays.values_mut()) {
            // The level is visited too, or a count that has started again could pass for a count that stood still.
            visit(&mut (delay.allowed as u32), false);
            visit(&mut delay.missed, delay.allowed == NodeType::OffSwitch || !counts_offers);
        }
    }
}
