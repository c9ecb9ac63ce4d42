//! The limits on masters, which decide how many of a leaf's applications are active at once.

use super::leaf::Entry;
use super::queue::Queue;
use crate::kernel::Kernel;
use crate::model::{Decision, Limit, Resource, UserId};
use crate::scheduler::{App, Cluster};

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

    pub fn remove_attempt(&mut self, app: &App, runnable: bool, cluster: &Cluster, kernel: &mut Kernel) -> Entry {
        self.enrol(app.user, kernel);
        self.runnable_apps -= i32::from(runnable);
        let leaf = self.leaf_mut();
        let (entry, was_active) = leaf.remove(app);
        let entry @ Entry { master, .. } = entry.unwrap_or_else(|| Entry::new(app, cluster));
        if was_active {
            leaf.masters_used -= master;
            leaf.users.update(app.user, |user| {
                user.masters_used -= master;
                user.active_apps -= 1;
            });
        } else {
            // Quirk: a held application is counted off too, though it was never counted.
            leaf.users.update(app.user, |user| user.pending_apps -= 1);
        }
        if leaf.users.apps_of(app.user) == 0 {
            leaf.users.remove(app.user);
        }
        self.activate_apps(cluster, kernel);
        entry
    }

    /// Activates each pending application whose master fits under both limits. Smaller ones may overtake.
    pub fn activate_apps(&mut self, cluster: &Cluster, kernel: &mut Kernel) {
        let (base, fraction) = (self.masters_base(cluster), self.leaf().settings.master_fraction);
        self.leaf_mut().masters_limit = cluster.scale.calculator.scale_up(base, fraction, cluster.min_allocation());
        // Quirk: the limit of the first user to get that far is applied to all who follow, whatever their weight.
        let mut user_limit = None;
        let mut index = 0;
        while let Some(&Entry { app, user, master: need, .. }) = self.leaf().pending.get(index) {
            let verdict = self.check_masters(need, cluster).and_then(|()| {
                self.enrol(user, kernel);
                let limit = *user_limit.get_or_insert_with(|| self.user_masters_limit(user, cluster));
                self.check_user_masters(user, need, limit, cluster)
            });
            match verdict {
                Ok(()) => {
                    kernel.decided(|| Decision::Activated { app, queue: self.settings.path.clone() });
                    let leaf = self.leaf_mut();
                    leaf.activate(index);
                    leaf.masters_used += need;
                    leaf.users.update(user, |user| {
                        user.masters_used += need;
                        user.pending_apps -= 1;
                        user.active_apps += 1;
                    });
                }
                Err(limit) => {
                    kernel.decided(|| Decision::Blocked { node: None, app: Some(app), limit });
                    index += 1;
                }
            }
        }
    }

    /// What the masters' percentage is taken of: the guarantee, or what the queue could grow to if that is more.
    fn masters_base(&self, cluster: &Cluster) -> Resource {
        let reachable = self.leaf().published_limit;
        if cluster.scale.calculator.fits(self.guaranteed, reachable) { reachable } else { self.guaranteed }
    }

    /// A leaf's first master always passes, or a small queue could never run anything.
    fn has_no_master(&self, cluster: &Cluster) -> bool {
        self.leaf().active.is_empty() || !cluster.scale.above_zero(self.leaf().masters_used)
    }

    fn check_masters(&self, need: Resource, cluster: &Cluster) -> Result<(), Limit> {
        let leaf = self.leaf();
        let (used, limit) = (leaf.masters_used, leaf.masters_limit);
        if cluster.scale.calculator.fits(used + need, limit) || self.has_no_master(cluster) {
            return Ok(());
        }
        let (queue, percent) = (self.settings.path.clone(), leaf.settings.master_fraction);
        Err(Limit::Masters { queue, need, used, percent, base: self.masters_base(cluster), limit })
    }

    fn check_user_masters(
        &self,
        user: UserId,
        need: Resource,
        limit: Resource,
        cluster: &Cluster,
    ) -> Result<(), Limit> {
        let used = self.leaf().users.get(user).map_or(Resource::ZERO, |user| user.masters_used);
        if cluster.scale.calculator.fits(used + need, limit) || self.has_no_master(cluster) {
            return Ok(());
        }
        Err(Limit::UserMasters { queue: self.settings.path.clone(), user, need, used, limit })
    }

    fn user_masters_limit(&self, user: UserId, cluster: &Cluster) -> Resource {
        let (leaf, settings) = (self.leaf(), &self.leaf().settings);
        let equal_part = 1.0 / leaf.users.competing().max(1) as f32;
        let weight = leaf.users.get(user).map_or(1.0, |user| user.weight);
        let part = ((settings.min_user_limit_percent / 100.0).max(equal_part) * weight).min(1.0);
        let fraction = if settings.user_limit_factor == -1.0 {
            settings.master_fraction
        } else {
            settings.master_fraction * part * settings.user_limit_factor
        };
        let limit = cluster.scale.calculator.scale_up(self.guaranteed, fraction, cluster.min_allocation());
        cluster.scale.min(limit, leaf.masters_limit)
    }
}
