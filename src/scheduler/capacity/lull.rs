//! The counters that go on counting while nothing is placed.

use std::collections::BTreeSet;

use super::Capacity;
use super::request::wants_another;
use crate::kernel::CounterVisitor;
use crate::scheduler::Cluster;

impl Capacity {
    pub(super) fn tally_patience(&self, cluster: &mut Cluster, tally: CounterVisitor) {
        // No delay lasts for more offers than there are nodes.
        let nodes = cluster.nodes.len();
        let (calculator, min) = (cluster.scale.calculator, cluster.min_allocation());
        // Only these are offered nodes, however many others wait.
        let active =
            self.tree.iter().flat_map(|queue| &queue.leaf).flat_map(|leaf| &leaf.active).map(|entry| entry.app);
        let reserving = cluster.nodes.values().filter_map(|node| Some(node.reserved?.app()));
        for id in active.chain(reserving).collect::<BTreeSet<_>>() {
            let Some(app) = cluster.apps.get_mut(&id) else { continue };
            let (attempt, mut previous) = (&mut app.attempt, None);
            let range = (min, self.tree[app.queue].settings.max_allocation);
            while let Some(key) = attempt.demand.next_key(previous) {
                previous = Some(key);
                let Some(wants) = attempt.demand.wants(key) else { continue };
                // More renewals only ever make it want another reservation.
                let is_eager = wants.iter().all(|(_, want)| wants_another(attempt, key, want.size, range, calculator));
                let goes_anywhere = wants.places() == 1;
                let Some(patience) = attempt.patience.get_mut(&key) else { continue };
                let (missed, offers) = (patience.missed as usize, patience.unlabelled_offers as usize);
                tally(&mut patience.missed, goes_anywhere || missed > nodes);
                tally(&mut patience.unlabelled_offers, offers >= nodes);
                tally(&mut patience.renewals, is_eager);
            }
        }
    }
}
