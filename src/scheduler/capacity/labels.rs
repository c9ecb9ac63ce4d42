//! What node labels mean for running and for waiting applications. Models `FiCaSchedulerApp.nodePartitionUpdated`. The
//! rules for placing a container on a labelled node are in `heartbeat` and `regular_container_allocator`.
//!
//! Transcripts: `tests/transcripts/capacity/exclusive_label.txt` and `non_exclusive_label.txt`.

use super::CapacityScheduler;
use crate::config::QueueLabels;
use crate::kernel::Kernel;
use crate::model::{Label, Limit, NodeId, Place, Resource};
use crate::scheduler::{Cluster, Exclusivity, SchedulerApplication};

impl CapacityScheduler {
    pub fn queue_labels(&self, queue: &str) -> Option<&QueueLabels> {
        Some(&self.queues[self.queues.find(queue)?].settings.labels)
    }

    /// `getDefaultNodeLabelExpression` of the application's leaf; empty if the leaf has none.
    pub fn default_label(&self, app: &SchedulerApplication) -> &str {
        self.queues[app.queue].settings.labels.default.as_deref().unwrap_or_default()
    }
    /// `nodePartitionUpdated`: moves the charges for a node's containers from the node's `earlier` partition to its
    /// present partition.
    ///
    /// Quirk: `updateLabelsOnNode` includes containers that have ended but are still on the node, so the two
    /// partitions' figures stay wrong for good.
    pub fn node_partition_updated(&mut self, node: NodeId, earlier: Label, cluster: &Cluster, kernel: &Kernel) {
        let node = &cluster.nodes[&node];
        for (slot, app) in node.containers.iter().filter_map(|slot| Some((slot, cluster.apps.get(&slot.id.app())?))) {
            for (label, size) in [(earlier, -slot.size), (node.label, slot.size)] {
                self.inc_used_resource(app.queue, app.user, label, size, cluster, kernel);
                if slot.is_am {
                    self.queues[app.queue].inc_am_used_resource(app.user, label, size);
                }
            }
            if slot.is_am {
                self.relabel_am(app, slot.size, earlier, node.label);
            }
        }
        self.preemption.records.node_relabelled(node, earlier, cluster);
    }

    /// Counts the attempt's AM, of `size`, in another partition from now on.
    ///
    /// Quirk: `nodePartitionUpdated` takes the AM off `from` even if it was counted elsewhere. What stays behind there
    /// counts again if the node ever gets that label.
    fn relabel_am(&mut self, app: &SchedulerApplication, size: Resource, from: Label, to: Label) {
        let Some(entry) = self.queues[app.queue].leaf_mut().entry_of(app) else { return };
        let mut counted = self.relabelled_ams.swap_remove(&app.id).unwrap_or_default();
        counted[entry.label] = entry.am_resource;
        counted[from] -= size;
        counted[to] += size;
        self.queues.update_entries(app, |entry| {
            entry.am_resource = counted[to];
            entry.label = to;
        });
        self.relabelled_ams.insert(app.id, counted);
    }

    /// Checks that each of the application's requests has any node that it could be given. A heartbeat never reaches a
    /// request that has no such node, so only an inquiry can report it.
    pub fn check_labels(&self, app: &SchedulerApplication, cluster: &Cluster) -> Result<(), Limit> {
        let lenders =
            cluster.labels.iter().any(|(_, it)| it.nodes > 0 && it.exclusivity == Some(Exclusivity::NonExclusive));
        let may_borrow = lenders && (!app.attempt.is_waiting_for_am_container || cluster.settings.labels.ams_borrow);
        let wanted = app.attempt.scheduling_info.open().filter_map(|(_, asks)| Some(asks.at(Place::ANY)?.label));
        wanted.filter(|&label| label != Label::NONE || !may_borrow).try_for_each(|label| {
            if cluster.labels[label].nodes == 0 {
                return Err(Limit::NoNodeWithLabel { label });
            }
            let mut queues = self.queues.upwards(app.queue).filter(|_| label != Label::NONE);
            match queues
                .find(|queue| !queue.accessible_to_partition(label) || queue.partitions[label].max == Resource::ZERO)
            {
                Some(queue) => Err(Limit::LabelClosed {
                    queue: queue.settings.path.clone(),
                    label,
                    is_accessible: queue.accessible_to_partition(label),
                }),
                None => Ok(()),
            }
        })
    }
}
