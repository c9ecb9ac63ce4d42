//! The limits on masters, which decide how many of a leaf's applications are active at once.

use super::cs_queue::CsQueue;
use super::leaf_queue::SchedulableEntity;
use crate::kernel::Kernel;
use crate::model::{ByLabel, Decision, Label, Limit, Resource, UserId};
use crate::scheduler::{Cluster, SchedulerApplication};

impl CsQueue {
    pub fn submit_application_attempt(
        &mut self,
        entry: SchedulableEntity,
        runnable: bool,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        self.add_user_if_absent(entry.user, kernel);
        if !runnable {
            return self.leaf_mut().non_runnable.push(entry);
        }
        self.runnable_apps += 1;
        let leaf = self.leaf_mut();
        leaf.users.update(entry.user, |user| user.pending_apps += 1);
        leaf.add_pending(entry);
        if cluster.scale.above_zero(cluster.size()) {
            self.activate_applications(cluster, kernel);
        } else {
            kernel.decided(|| Decision::Blocked { node: None, app: Some(entry.app), limit: Limit::NoNodes });
        }
    }

    pub fn entry_of(&mut self, app: &SchedulerApplication, cluster: &Cluster) -> SchedulableEntity {
        self.leaf_mut().entry_of(app).unwrap_or_else(|| SchedulableEntity::new(app, cluster))
    }

    pub fn remove_application_attempt(&mut self, app: &SchedulerApplication, cluster: &Cluster, kernel: &mut Kernel) {
        self.add_user_if_absent(app.user, kernel);
        let SchedulableEntity { am_resource, label, .. } = self.entry_of(app, cluster);
        self.runnable_apps -= i32::from(self.leaf_mut().remove_non_runnable_app(app.id).is_none());
        let was_active = self.leaf_mut().remove(app);
        if was_active {
            self.inc_am_used_resource(app.user, label, -am_resource);
        }
        let leaf = self.leaf_mut();
        if was_active {
            leaf.users.update(app.user, |user| user.active_apps -= 1);
        } else {
            // Quirk: a held application is counted off too, though it was never counted.
            leaf.users.update(app.user, |user| user.pending_apps -= 1);
        }
        if leaf.users.apps_of(app.user) == 0 {
            leaf.users.remove(app.user);
            leaf.has_miscounted_user |= leaf.pending.has_user(app.user);
        }
        self.activate_applications(cluster, kernel);
    }

    /// Adds `size`, which may be negative, to what masters use.
    pub fn inc_am_used_resource(&mut self, user: UserId, label: Label, size: Resource) {
        self.partitions[label].am_used += size;
        let leaf = self.leaf_mut();
        leaf.users.update(user, |user| {
            user.usage[label].am_used += size;
            leaf.has_miscounted_user |= !Resource::ZERO.fits_in(user.usage[label].am_used);
        });
    }

    /// Activates each pending application whose master fits under both limits. Smaller ones may overtake.
    pub fn activate_applications(&mut self, cluster: &Cluster, kernel: &mut Kernel) {
        for index in 0..self.labels.len() {
            let label = self.labels[index];
            if self.accessible_to_partition(label) {
                let (base, part) = (self.am_limit_base(label, cluster), &mut self.partitions[label]);
                part.am_limit = cluster.scale.calculator.multiply_and_normalize_up(
                    base,
                    part.max_am_percent,
                    cluster.min_allocation(),
                );
            }
        }
        // Quirk: the limit of the first user to get that far is applied to all who follow, whatever their weight.
        let mut user_limits = ByLabel::<Option<Resource>>::default();
        let mut index = 0;
        while let Some((place, entry)) = self.next_pending(index, &user_limits, cluster, kernel) {
            let SchedulableEntity { app, user, am_resource: need, label, .. } = entry;
            let verdict = self.check_am_limit(need, label, cluster).and_then(|()| {
                self.add_user_if_absent(user, kernel);
                let limit = *user_limits[label]
                    .get_or_insert_with(|| self.user_am_resource_limit_per_partition(user, label, cluster));
                self.check_user_am_limit(user, label, need, limit, cluster)
            });
            match verdict {
                Ok(()) => {
                    kernel.decided(|| Decision::Activated { app, queue: self.settings.path.clone() });
                    self.inc_am_used_resource(user, label, need);
                    let leaf = self.leaf_mut();
                    index = place + usize::from(!leaf.activate(entry));
                    leaf.users.update(user, |user| {
                        user.pending_apps -= 1;
                        user.active_apps += 1;
                    });
                }
                Err(limit) => {
                    kernel.decided(|| Decision::Blocked { node: None, app: Some(app), limit });
                    index = place + 1;
                }
            }
        }
    }

    /// The next pending application from `start` on, with its place. A watcher is told of each refusal. Otherwise
    /// those are passed over whose refusal is certain and leaves no trace.
    fn next_pending(
        &self,
        start: usize,
        user_limits: &ByLabel<Option<Resource>>,
        cluster: &Cluster,
        kernel: &Kernel,
    ) -> Option<(usize, SchedulableEntity)> {
        let leaf = self.leaf();
        let may_pass = |label: Label, need: Resource| {
            let is_too_large_for_any_user = user_limits[label]
                .is_some_and(|limit| !leaf.has_miscounted_user && !cluster.scale.calculator.fits_in(need, limit));
            self.has_no_am(label, cluster)
                || (self.check_am_limit(need, label, cluster).is_ok() && !is_too_large_for_any_user)
        };
        let place = if kernel.is_watched() { start } else { leaf.pending.next_candidate(start, may_pass)? };
        Some((place, *leaf.pending.get(place)?))
    }

    /// What the masters' percentage is taken of: the guarantee, or on unlabelled nodes what the queue could grow to
    /// if that is more.
    fn am_limit_base(&self, label: Label, cluster: &Cluster) -> Resource {
        let reachable = if label == Label::NONE { self.leaf().queue_current_limit } else { Resource::ZERO };
        let guaranteed = self.partitions[label].guaranteed;
        if cluster.scale.calculator.fits_in(guaranteed, reachable) { reachable } else { guaranteed }
    }

    /// A leaf's first master in a partition always passes, or a small queue could never run anything.
    fn has_no_am(&self, label: Label, cluster: &Cluster) -> bool {
        self.leaf().active.is_empty() || !cluster.scale.above_zero(self.partitions[label].am_used)
    }

    pub(super) fn check_am_limit(&self, need: Resource, label: Label, cluster: &Cluster) -> Result<(), Limit> {
        let part = &self.partitions[label];
        let (used, limit) = (part.am_used, part.am_limit);
        if cluster.scale.calculator.fits_in(used + need, limit) || self.has_no_am(label, cluster) {
            return Ok(());
        }
        let (queue, percent) = (self.settings.path.clone(), part.max_am_percent);
        Err(Limit::AmLimit { queue, label, need, used, percent, base: self.am_limit_base(label, cluster), limit })
    }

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

    pub(super) fn user_am_resource_limit_per_partition(
        &self,
        user: UserId,
        label: Label,
        cluster: &Cluster,
    ) -> Resource {
        let (leaf, settings, own) = (self.leaf(), &self.leaf().settings, &self.partitions[label]);
        let equal_part = 1.0 / leaf.users.num_active_users().max(1) as f32;
        let weight = leaf.users.get(user).map_or(1.0, |user| user.weight);
        let part = ((settings.min_user_limit_percent / 100.0).max(equal_part) * weight).min(1.0);
        let fraction = if settings.user_limit_factor == -1.0 {
            own.max_am_percent
        } else {
            own.max_am_percent * part * settings.user_limit_factor
        };
        let limit =
            cluster.scale.calculator.multiply_and_normalize_up(own.guaranteed, fraction, cluster.min_allocation());
        cluster.scale.min(limit, own.am_limit)
    }
}
