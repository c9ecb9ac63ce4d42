//! The AM limit, which decides how many of a leaf's applications are active at once. Models
//! `AbstractLeafQueue.activateApplications`.
//!
//! An AM does none of its application's work, so a queue full of AMs would never finish anything.
//! `maximum-am-resource-percent` therefore caps what AMs may use, in the queue and for each user. An application stays
//! pending until its AM fits under both caps.
//!
//! Transcripts: `tests/transcripts/capacity/am_limit.txt` and `user_am_limit.txt`.

use super::cs_queue::CsQueue;
use super::ordering_policy::SchedulableEntity;
use crate::config::Change;
use crate::kernel::Kernel;
use crate::model::{ByLabel, Check, Decision, Label, Limit, Resource, UserId};
use crate::scheduler::Cluster;

impl CsQueue {
    /// `activateApplications`: activates each pending application whose AM fits under the queue's AM limit and its
    /// user's AM limit. A refusal does not end the search, so an application with a smaller AM may overtake.
    pub fn activate_applications(&mut self, cluster: &Cluster, kernel: &mut Kernel) {
        self.calculate_am_resource_limits(cluster);
        // Quirk: `activateApplications` computes the user AM limit once for each partition. So the limit of the first
        // user to get that far is applied to all who follow, whatever their weights.
        let mut user_limits = ByLabel::<Option<Resource>>::default();
        let mut start = 0;
        while let Some((place, entry)) = self.next_pending(start, &user_limits, cluster, kernel) {
            let SchedulableEntity { app, user, am_resource, label, .. } = entry;
            let verdict = self.check_am_limit(am_resource, label, cluster).and_then(|()| {
                self.add_user_if_absent(user, kernel);
                let limit = *user_limits[label]
                    .get_or_insert_with(|| self.user_am_resource_limit_per_partition(user, label, cluster));
                self.check_user_am_limit(user, label, am_resource, limit, cluster)
            });
            start = place + 1;
            if let Err(limit) = verdict {
                kernel.blocked(None, Some(app), limit);
                continue;
            }
            let part = &self.partitions[label];
            kernel.checked(None, Some(app), || Check::AmLimit {
                need: am_resource,
                used: part.am_used,
                limit: part.am_limit,
            });
            kernel.decided(|| Decision::Activated { app, queue: self.settings.path.clone() });
            self.log_activation(&entry, user_limits[label], cluster, kernel);
            self.inc_am_used_resource(user, label, am_resource);
            let leaf = self.leaf_mut();
            leaf.users.update(user, |user| {
                user.pending_apps -= 1;
                user.active_apps += 1;
            });
            // Quirk: a change of priority can leave the pending list out of order. `activateApplications` may then fail
            // to find the application in it, so the application stays pending although it is active.
            if leaf.activate(entry) {
                // The next application has moved up.
                start = place;
            }
        }
    }

    /// `calculateAndGetAMResourceLimitPerPartition`, for each partition: the AM limit is `maximum-am-resource-percent`
    /// of the base, rounded up to the minimum allocation.
    fn calculate_am_resource_limits(&mut self, cluster: &Cluster) {
        for &label in &self.labels {
            if self.accessible_to_partition(label) {
                let base = self.am_limit_base(label, cluster);
                let part = &mut self.partitions[label];
                part.am_limit = cluster.scale.calculator.multiply_and_normalize_up(
                    base,
                    part.max_am_percent,
                    cluster.min_allocation(),
                );
            }
        }
    }

    /// What the percentage is taken of: the queue's guarantee. On unlabelled nodes the base is what the queue could
    /// grow to, if that is more, so a queue in an idle cluster may run more AMs.
    fn am_limit_base(&self, label: Label, cluster: &Cluster) -> Resource {
        let reachable = if label == Label::NONE { self.leaf().queue_current_limit } else { Resource::ZERO };
        let guaranteed = self.partitions[label].guaranteed;
        if cluster.scale.calculator.fits_in(guaranteed, reachable) { reachable } else { guaranteed }
    }

    /// A leaf's first AM in a partition passes both limits, or a small queue could never run anything.
    pub(super) fn has_no_am(&self, label: Label, cluster: &Cluster) -> bool {
        self.leaf().active.is_empty() || !cluster.scale.above_zero(self.partitions[label].am_used)
    }

    /// The queue's AM limit: the new AM must fit beside the AMs of all active applications.
    pub(super) fn check_am_limit(&self, need: Resource, label: Label, cluster: &Cluster) -> Result<(), Limit> {
        let part = &self.partitions[label];
        let used = part.am_used;
        let limit = part.am_limit;
        if cluster.scale.calculator.fits_in(used + need, limit) || self.has_no_am(label, cluster) {
            return Ok(());
        }
        let queue = self.settings.path.clone();
        let percent = part.max_am_percent;
        Err(Limit::AmLimit { queue, label, need, used, percent, base: self.am_limit_base(label, cluster), limit })
    }

    /// The user's AM limit: the new AM must fit beside the AMs of the same user's active applications.
    pub(super) fn check_user_am_limit(
        &self,
        user: UserId,
        label: Label,
        need: Resource,
        limit: Resource,
        cluster: &Cluster,
    ) -> Result<(), Limit> {
        let used = self.leaf().users.get(user).map_or(Resource::ZERO, |user| user.usage[label].am_used);
        if cluster.scale.calculator.fits_in(used + need, limit) || self.has_no_am(label, cluster) {
            return Ok(());
        }
        Err(Limit::UserAmLimit { queue: self.settings.path.clone(), label, user, need, used, limit })
    }

    /// `getUserAMResourceLimitPerPartition`: `maximum-am-resource-percent` of the queue's guarantee, times the user's
    /// part of the queue and `user-limit-factor`. The queue's AM limit caps the result.
    pub(super) fn user_am_resource_limit_per_partition(
        &self,
        user: UserId,
        label: Label,
        cluster: &Cluster,
    ) -> Resource {
        let leaf = self.leaf();
        let settings = &self.leaf().settings;
        let own = &self.partitions[label];
        let equal_part = 1.0 / leaf.users.num_active_users().max(1) as f32;
        let weight = leaf.users.get(user).map_or(1.0, |user| user.weight);
        let part = ((settings.min_user_limit_percent / 100.0).max(equal_part) * weight).min(1.0);
        let fraction = if settings.user_limit_factor == -1.0 && cluster.has(Change::UnlimitedUserLimitFactor) {
            own.max_am_percent
        } else {
            own.max_am_percent * part * settings.user_limit_factor
        };
        let limit =
            cluster.scale.calculator.multiply_and_normalize_up(own.guaranteed, fraction, cluster.min_allocation());
        cluster.scale.min(limit, own.am_limit)
    }

    /// `incAMUsedResource`: adds `size`, which may be negative, to what AMs use. An AM counts from its application's
    /// activation, before it has a container.
    pub fn inc_am_used_resource(&mut self, user: UserId, label: Label, size: Resource) {
        self.partitions[label].am_used += size;
        let leaf = self.leaf_mut();
        leaf.users.update(user, |user| {
            user.usage[label].am_used += size;
            // No part of the rule: a use below zero ends a shortcut in `pending_ordering_policy`.
            leaf.has_miscounted_user |= !Resource::ZERO.fits_in(user.usage[label].am_used);
        });
    }
}
