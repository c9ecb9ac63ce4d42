//! The limits on masters, which decide how many of a leaf's applications are active at once.

use super::leaf::Entry;
use super::queue::Queue;
use crate::kernel::Kernel;
use crate::model::{ByLabel, Decision, Label, Limit, Resource, UserId};
use crate::scheduler::{Cluster, SchedulerApplication};

impl Queue {
    pub fn add_attempt(&mut self, entry: Entry, runnable: bool, cluster: &Cluster, kernel: &mut Kernel) {
        self.enrol(entry.user, kernel);
        if !runnable {
            return self.leaf_mut().held.push(entry);
        }
        self.runnable_apps += 1;
        let leaf = self.leaf_mut();
        leaf.users.update(entry.user, |user| user.pending_apps += 1);
        leaf.add_pending(entry);
        if cluster.scale.above_zero(cluster.size()) {
            self.activate_apps(cluster, kernel);
        } else {
            kernel.decided(|| Decision::Blocked { node: None, app: Some(entry.app), limit: Limit::NoNodes });
        }
    }

    pub fn entry_of(&mut self, app: &SchedulerApplication, cluster: &Cluster) -> Entry {
        self.leaf_mut().entry_of(app).unwrap_or_else(|| Entry::new(app, cluster))
    }

    pub fn remove_attempt(&mut self, app: &SchedulerApplication, cluster: &Cluster, kernel: &mut Kernel) {
        self.enrol(app.user, kernel);
        let Entry { master, label, .. } = self.entry_of(app, cluster);
        self.runnable_apps -= i32::from(self.leaf_mut().release_held(app.id).is_none());
        let was_active = self.leaf_mut().remove(app);
        if was_active {
            self.count_master(app.user, label, -master);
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
        self.activate_apps(cluster, kernel);
    }

    /// Adds `size`, which may be negative, to what masters use.
    pub fn count_master(&mut self, user: UserId, label: Label, size: Resource) {
        self.parts[label].masters_used += size;
        let leaf = self.leaf_mut();
        leaf.users.update(user, |user| {
            user.usage[label].masters_used += size;
            leaf.has_miscounted_user |= !Resource::ZERO.fits_in(user.usage[label].masters_used);
        });
    }

    /// Activates each pending application whose master fits under both limits. Smaller ones may overtake.
    pub fn activate_apps(&mut self, cluster: &Cluster, kernel: &mut Kernel) {
        for index in 0..self.labels.len() {
            let label = self.labels[index];
            if self.may_use(label) {
                let (base, part) = (self.masters_base(label, cluster), &mut self.parts[label]);
                part.masters_limit = cluster.scale.calculator.multiply_and_normalize_up(
                    base,
                    part.master_fraction,
                    cluster.min_allocation(),
                );
            }
        }
        // Quirk: the limit of the first user to get that far is applied to all who follow, whatever their weight.
        let mut user_limits = ByLabel::<Option<Resource>>::default();
        let mut index = 0;
        while let Some((place, entry)) = self.next_to_judge(index, &user_limits, cluster, kernel) {
            let Entry { app, user, master: need, label, .. } = entry;
            let verdict = self.check_masters(need, label, cluster).and_then(|()| {
                self.enrol(user, kernel);
                let limit = *user_limits[label].get_or_insert_with(|| self.user_masters_limit(user, label, cluster));
                self.check_user_masters(user, label, need, limit, cluster)
            });
            match verdict {
                Ok(()) => {
                    kernel.decided(|| Decision::Activated { app, queue: self.settings.path.clone() });
                    self.count_master(user, label, need);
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
    fn next_to_judge(
        &self,
        start: usize,
        user_limits: &ByLabel<Option<Resource>>,
        cluster: &Cluster,
        kernel: &Kernel,
    ) -> Option<(usize, Entry)> {
        let leaf = self.leaf();
        let may_pass = |label: Label, need: Resource| {
            let is_too_large_for_any_user = user_limits[label]
                .is_some_and(|limit| !leaf.has_miscounted_user && !cluster.scale.calculator.fits_in(need, limit));
            self.has_no_master(label, cluster)
                || (self.check_masters(need, label, cluster).is_ok() && !is_too_large_for_any_user)
        };
        let place = if kernel.is_watched() { start } else { leaf.pending.next_candidate(start, may_pass)? };
        Some((place, *leaf.pending.get(place)?))
    }

    /// What the masters' percentage is taken of: the guarantee, or on unlabelled nodes what the queue could grow to
    /// if that is more.
    fn masters_base(&self, label: Label, cluster: &Cluster) -> Resource {
        let reachable = if label == Label::NONE { self.leaf().published_limit } else { Resource::ZERO };
        let guaranteed = self.parts[label].guaranteed;
        if cluster.scale.calculator.fits_in(guaranteed, reachable) { reachable } else { guaranteed }
    }

    /// A leaf's first master in a partition always passes, or a small queue could never run anything.
    fn has_no_master(&self, label: Label, cluster: &Cluster) -> bool {
        self.leaf().active.is_empty() || !cluster.scale.above_zero(self.parts[label].masters_used)
    }

    pub(super) fn check_masters(&self, need: Resource, label: Label, cluster: &Cluster) -> Result<(), Limit> {
        let part = &self.parts[label];
        let (used, limit) = (part.masters_used, part.masters_limit);
        if cluster.scale.calculator.fits_in(used + need, limit) || self.has_no_master(label, cluster) {
            return Ok(());
        }
        let (queue, percent) = (self.settings.path.clone(), part.master_fraction);
        Err(Limit::AmLimit { queue, label, need, used, percent, base: self.masters_base(label, cluster), limit })
    }

    pub(super) fn check_user_masters(
        &self,
        user: UserId,
        label: Label,
        need: Resource,
        limit: Resource,
        cluster: &Cluster,
    ) -> Result<(), Limit> {
        let used = self.leaf().users.get(user).map_or(Resource::ZERO, |user| user.usage[label].masters_used);
        if cluster.scale.calculator.fits_in(used + need, limit) || self.has_no_master(label, cluster) {
            return Ok(());
        }
        Err(Limit::UserAmLimit { queue: self.settings.path.clone(), label, user, need, used, limit })
    }

    pub(super) fn user_masters_limit(&self, user: UserId, label: Label, cluster: &Cluster) -> Resource {
        let (leaf, settings, own) = (self.leaf(), &self.leaf().settings, &self.parts[label]);
        let equal_part = 1.0 / leaf.users.competing().max(1) as f32;
        let weight = leaf.users.get(user).map_or(1.0, |user| user.weight);
        let part = ((settings.min_user_limit_percent / 100.0).max(equal_part) * weight).min(1.0);
        let fraction = if settings.user_limit_factor == -1.0 {
            own.master_fraction
        } else {
            own.master_fraction * part * settings.user_limit_factor
        };
        let limit =
            cluster.scale.calculator.multiply_and_normalize_up(own.guaranteed, fraction, cluster.min_allocation());
        cluster.scale.min(limit, own.masters_limit)
    }
}
