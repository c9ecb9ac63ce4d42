//! What Capacity reports of an application whose master has no container, or whose queue it cannot find. Models the
//! calls of `FiCaSchedulerApp.updateAMContainerDiagnostics`.

use super::CapacityScheduler;
use super::queue_capacities::SchedulingMode;
use crate::kernel::Kernel;
use crate::model::{
    AmLimits, AmWait, AppInQueue, Label, Limit, PendingReason, QueueCapacities, RefusalMessage, SkipReason,
    SkippedOffer,
};
use crate::scheduler::{Cluster, Exclusivity, Finding, SchedulerApplication, SchedulerNode};

impl CapacityScheduler {
    /// For an application that the AM limits have not let through. `findings` are those of its admission.
    pub fn pending_diagnostics(
        &self,
        app: &SchedulerApplication,
        findings: &[Finding],
        cluster: &Cluster,
    ) -> Option<AmWait> {
        let reason = match findings.first()? {
            Finding::Limit(Limit::MaxRunningApps { .. })
            | Finding::Miscounted { .. }
            | Finding::NotRechecked { for_am_limit: false } => return None,
            _ if !cluster.scale.above_zero(cluster.size()) => PendingReason::EmptyCluster,
            Finding::Limit(Limit::AmLimit { .. }) => PendingReason::QueueAmLimit,
            Finding::Limit(Limit::UserAmLimit { .. }) => PendingReason::UserAmLimit,
            _ => return None,
        };
        let (queue, label) = (&self.queues[app.queue], app.am_label);
        let limits = AmLimits {
            label,
            need: app.am_resource?,
            queue_limit: queue.partitions[label].am_limit,
            user_limit: queue.user_am_resource_limit_per_partition(app.user, label, cluster),
            used: queue.partitions[label].am_used,
        };
        Some(AmWait::Pending(reason, limits))
    }

    pub fn queue_capacities(&self, app: &SchedulerApplication, cluster: &Cluster) -> QueueCapacities {
        let label = app.am_label;
        let (part, partition) = (&self.queues[app.queue].partitions[label], cluster.labels[label].size);
        let scale = cluster.scale_of(label);
        let used = if scale.above_zero(partition) { scale.divide(part.used, partition) } else { 0.0 };
        QueueCapacities {
            label,
            partition,
            guaranteed: (part.absolute_capacity, part.guaranteed),
            used: (used, part.used),
            max: (part.absolute_max_capacity, part.max),
        }
    }

    /// Whether a heartbeat of this node gets as far as the application.
    pub fn reaches(&self, app: &SchedulerApplication, node: &SchedulerNode, cluster: &Cluster) -> bool {
        let lends = cluster.labels[node.label].exclusivity == Some(Exclusivity::NonExclusive);
        let mode = SchedulingMode { label: node.label, ignores_exclusivity: lends && app.am_label == Label::NONE };
        let limit = cluster.labels[mode.requested_partition()].size;
        mode.requested_partition() == app.am_label
            && node.reserved.is_none()
            && cluster.scale.calculator.has_room(cluster.min_allocation(), node.free())
            && self.queues.upwards(app.queue).all(|queue| {
                queue.has_pending_resource_request(mode, cluster)
                    && queue
                        .can_assign_to_this_queue(mode, limit, self.unreservable(queue.unreservable), cluster)
                        .is_ok()
            })
    }

    /// What the leaf notes when `limit` keeps an application's master off a node.
    pub fn skipped_offer(limit: &Limit, node: &SchedulerNode, kernel: &Kernel) -> Option<SkippedOffer> {
        let reason = match *limit {
            Limit::User { user, used, ref limit, .. } => {
                return Some(SkippedOffer::UserLimit {
                    user: kernel.names.user(user).clone(),
                    limit: limit.limit,
                    used,
                });
            }
            Limit::Blacklisted => Some(SkipReason::Blacklisted),
            Limit::AmCannotBorrow { .. } => Some(SkipReason::IgnoresExclusivity),
            Limit::NodeTooSmall { .. } | Limit::AlreadyReserved { .. } => None,
            _ => return None,
        };
        Some(SkippedOffer::Node { node: node.id, label: node.label, size: node.size, free: node.free(), reason })
    }

    /// `checkAndGetApplicationLifetime` and `handleQueueCreationError`, for a queue that could not be found or made.
    pub fn missing_queue_message(&self, to: AppInQueue, is_placed_by_rule: bool) -> Option<RefusalMessage> {
        if self.is_ambiguous(&to.queue) {
            return Some(RefusalMessage::AmbiguousQueue(to));
        } else if !is_placed_by_rule {
            return Some(RefusalMessage::UnknownQueue(to));
        }
        let parent = &self.queues[self.queues.find(to.queue.rsplit_once('.')?.0)?];
        let (managed, children) = (parent.settings.creation.managed.as_ref(), parent.children.len());
        let limit = managed.map(|it| it.max_queues).or(parent.settings.creation.flexible)?;
        let message = RefusalMessage::ChildQueueLimit { to, limit, children, is_managed: managed.is_some() };
        (children as i64 >= limit.into()).then_some(message)
    }
}
