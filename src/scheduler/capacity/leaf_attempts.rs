//! An attempt's way into and out of a leaf. Models `AbstractLeafQueue.addApplicationAttempt` and
//! `removeApplicationAttempt`.

use super::cs_queue::CsQueue;
use super::ordering_policy::SchedulableEntity;
use crate::kernel::Kernel;
use crate::model::{Limit, LogStatement};
use crate::scheduler::{Cluster, SchedulerApplication};

impl CsQueue {
    /// `submitApplicationAttempt`: a runnable attempt becomes pending, and then active at once if the AM limit allows.
    pub fn submit_application_attempt(
        &mut self,
        entry: SchedulableEntity,
        runnable: bool,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        self.add_user_if_absent(entry.user, kernel);
        if !runnable {
            self.leaf_mut().non_runnable.push(entry);
            kernel.log(|_| LogStatement::NotRunnable(cluster.apps[&entry.app].attempt.id));
            return;
        }
        self.runnable_apps += 1;
        let leaf = self.leaf_mut();
        leaf.users.update(entry.user, |user| user.pending_apps += 1);
        leaf.add_pending(entry);
        if cluster.scale.above_zero(cluster.size()) {
            self.activate_applications(cluster, kernel);
        } else {
            kernel.blocked(None, Some(entry.app), Limit::NoNodes);
            kernel.log(|_| LogStatement::ActivationSkipped(cluster.apps[&entry.app].attempt.id));
        }
    }

    pub fn entry_of(&mut self, app: &SchedulerApplication, cluster: &Cluster) -> SchedulableEntity {
        self.leaf_mut().entry_of(app).unwrap_or_else(|| SchedulableEntity::new(app, cluster))
    }

    /// `removeApplicationAttempt`: the attempt's AM no longer counts, which may let pending applications through.
    pub fn remove_application_attempt(&mut self, app: &SchedulerApplication, cluster: &Cluster, kernel: &mut Kernel) {
        self.add_user_if_absent(app.user, kernel);
        let SchedulableEntity { am_resource, label, .. } = self.entry_of(app, cluster);
        if self.leaf_mut().remove_non_runnable_app(app.id).is_none() {
            self.runnable_apps -= 1;
        }
        if self.leaf_mut().remove(app) {
            self.inc_am_used_resource(app.user, label, -am_resource);
            self.leaf_mut().users.update(app.user, |user| user.active_apps -= 1);
        } else {
            // Quirk: `User.finishApplication` counts a non-runnable application off too, though it was never counted.
            self.leaf_mut().users.update(app.user, |user| user.pending_apps -= 1);
        }
        let leaf = self.leaf_mut();
        if leaf.users.apps_of(app.user) == 0 {
            leaf.users.remove(app.user);
            leaf.has_miscounted_user |= leaf.pending.has_user(app.user);
        }
        self.activate_applications(cluster, kernel);
        kernel.log(|names| {
            LogStatement::RemovedFromLeaf(self.with_app(app.id, app.user, names), self.leaf_counts(app.user))
        });
    }
}
