//! The nodes that the scheduler does not count.

use crate::sim::{NodeManager, World};

/// Why a node is not among the scheduler's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Absence {
    Unhealthy,
    Silent,
    /// The node has been removed or shut down.
    Gone,
    /// The exclude file names the node, which is draining or has been shut down.
    Excluded,
    Unregistered,
    /// The node has registered before, but the scheduler has dropped it.
    Rejoining,
}

impl Absence {
    pub(super) fn of(world: &World, node: &NodeManager) -> Self {
        match node {
            _ if world.rm.excluded.contains_key(&node.id) => Self::Excluded,
            NodeManager { is_on: false, .. } => Self::Gone,
            NodeManager { is_silent: true, .. } => Self::Silent,
            NodeManager { is_healthy: false, .. } => Self::Unhealthy,
            NodeManager { has_registered: false, .. } => Self::Unregistered,
            _ => Self::Rejoining,
        }
    }
}

/// How many nodes are absent for each reason.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AbsentNodes {
    pub unhealthy: usize,
    pub silent: usize,
    pub gone: usize,
    pub excluded: usize,
    pub joining: usize,
}

impl AbsentNodes {
    pub(super) fn of(world: &World) -> Self {
        let is_counted = |id| world.rm.scheduler.cluster.nodes.get(&id).is_some_and(|node| !node.is_decommissioning);
        let mut absent = Self::default();
        for node in world.nodes.iter().filter(|node| !is_counted(node.id)) {
            match Absence::of(world, node) {
                Absence::Unhealthy => absent.unhealthy += 1,
                Absence::Silent => absent.silent += 1,
                Absence::Excluded => absent.excluded += 1,
                Absence::Gone => absent.gone += 1,
                Absence::Unregistered | Absence::Rejoining => absent.joining += 1,
            }
        }
        absent
    }
}
