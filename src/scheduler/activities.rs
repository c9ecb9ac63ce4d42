//! The checks that every scheduler tells a watcher of.

use super::Cluster;
use super::cluster::ContainerAllocation;
use crate::kernel::Kernel;
use crate::model::Check;

impl Cluster {
    /// To be called before the container is made, or the node is reserved.
    pub(super) fn record_locality_and_room(&self, placement: &ContainerAllocation, fits: bool, kernel: &mut Kernel) {
        let ContainerAllocation { app, key, node, size: need, locality } = *placement;
        kernel.checked(Some(node), Some(app), || {
            let asks = self.apps[&app].attempt.scheduling_info.asks(key);
            Check::Locality {
                granted: locality,
                names_places: asks.is_some_and(|asks| asks.unique_location_asks() > 1),
            }
        });
        kernel.checked(Some(node), Some(app), || Check::Room { need, free: self.nodes[&node].free(), fits });
    }
}
