//! How a node that is being drained stops taking containers. Models that part of `AbstractYarnScheduler.nodeUpdate`, and
//! `signalContainersIfOvercommitted`.
//!
//! Transcript: `tests/transcripts/rm/decommission.txt`.

use std::cmp::Reverse;

use super::Scheduler;
use crate::config::Change;
use crate::kernel::Kernel;
use crate::model::{Event, NodeId, Resource, ResourceOption, RmNodeEvent, SchedulerEvent};

impl Scheduler {
    /// The node's size follows its use down, so that the room which a container leaves goes to nobody.
    ///
    /// Quirk: the new size takes two events to arrive. Fair fills the room on this very heartbeat, and then has to kill
    /// what no longer fits.
    pub(super) fn shrink_if_decommissioning(&self, id: NodeId, kernel: &mut Kernel) {
        let node = &self.cluster.nodes[&id];
        if node.is_decommissioning && (node.size != node.used || !self.cluster.has(Change::DrainWaitsForAms)) {
            let option = ResourceOption { size: node.used, kills_excess: true };
            kernel.post(Event::Node(id, RmNodeEvent::ResourceUpdate(option.into())));
        }
    }

    /// Has the youngest containers killed, or else their masters warned, until the rest fit. Masters go last.
    pub(super) fn signal_containers_if_overcommitted(&self, id: NodeId, kills: bool, kernel: &mut Kernel) {
        let node = &self.cluster.nodes[&id];
        let fits = |free| self.cluster.scale.calculator.fits_in(Resource::ZERO, free);
        if !node.kills_excess || fits(node.free()) {
            return;
        }
        let mut containers: Vec<_> = node.containers.iter().collect();
        containers.sort_by_key(|container| (container.is_am, Reverse(container.created)));
        let signal =
            if kills { SchedulerEvent::MarkContainerForKillable } else { SchedulerEvent::MarkContainerForPreemption };
        let mut free = node.free();
        for container in containers {
            kernel.post(Event::Scheduler(signal(container.id)));
            free += container.size;
            if fits(free) {
                break;
            }
        }
    }
}
