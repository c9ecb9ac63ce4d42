//! What only Capacity writes to Hadoop's log. Nothing here runs unless somebody watches.

use super::CapacityScheduler;
use super::cs_queue::CsQueue;
use super::ordering_policy::SchedulableEntity;
use crate::kernel::Kernel;
use crate::model::{AppId, AppInQueue, ContainerId, Label, LeafCounts, LogStatement, Names, Resource, UserId};
use crate::scheduler::cluster::ContainerAllocation;
use crate::scheduler::{Cluster, SchedulerApplication};

impl CsQueue {
    pub(super) fn with_app(&self, app: AppId, user: UserId, names: &Names) -> AppInQueue {
        AppInQueue { app, user: names.user(user).clone(), queue: self.settings.path.clone() }
    }

    pub(super) fn leaf_counts(&self, user: UserId) -> LeafCounts {
        let leaf = self.leaf();
        let (user_pending, user_active) = leaf.users.get(user).map_or((0, 0), |it| (it.pending_apps, it.active_apps));
        LeafCounts {
            user_pending,
            user_active,
            pending: leaf.pending.len(),
            active: leaf.active.len(),
            non_runnable: leaf.non_runnable.len(),
        }
    }

    /// For a runnable application that has just been submitted to the leaf.
    ///
    /// Quirk: `updateAppsRunnability` takes applications off the non-runnable list only at its end, so the count
    /// includes those that it has `promoted` so far.
    pub(super) fn log_added(&self, app: &SchedulerApplication, promoted: usize, kernel: &mut Kernel) {
        kernel.log(|names| {
            let counts = self.leaf_counts(app.user);
            let counts = LeafCounts { non_runnable: counts.non_runnable + promoted, ..counts };
            LogStatement::AddedToLeaf(self.with_app(app.id, app.user, names), counts)
        });
    }

    /// For an application that has passed both AM limits, and whose master does not count yet.
    pub(super) fn log_activation(
        &self,
        entry: &SchedulableEntity,
        user_limit: Option<Resource>,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        if !kernel.is_watched() {
            return;
        }
        let SchedulableEntity { app, user, am_resource, label, .. } = *entry;
        let exceeds = |used: Resource, limit| !cluster.scale.calculator.fits_in(used + am_resource, limit);
        if exceeds(self.partitions[label].am_used, self.partitions[label].am_limit) {
            kernel.log(|_| LogStatement::AmLimitWaived { is_users: false });
        }
        let used = self.leaf().users.get(user).map_or(Resource::ZERO, |user| user.usage[label].am_used);
        if user_limit.is_some_and(|limit| exceeds(used, limit)) {
            kernel.log(|_| LogStatement::AmLimitWaived { is_users: true });
        }
        kernel.log(|names| LogStatement::Activated(self.with_app(app, user, names)));
    }
}

impl CapacityScheduler {
    /// `AbstractContainerAllocator.getCSAssignmentFromAllocateResult` logs a proposal before it is committed.
    pub(super) fn log_proposal(
        &self,
        placement: &ContainerAllocation,
        reserved: Option<ContainerId>,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        kernel.log(|_| {
            let app = &cluster.apps[&placement.app];
            LogStatement::Proposed {
                attempt: app.attempt.id,
                reserved,
                queue: self.queues[app.queue].settings.name().into(),
                cluster: cluster.size(),
                locality: placement.locality,
                label: app.attempt.scheduling_info.total(placement.key).map_or(Label::NONE, |total| total.label),
            }
        });
    }
}
