//! Moving an application to another leaf.

use super::Fair;
use crate::kernel::Kernel;
use crate::model::{AppId, Limit, Refusal, RefusalKind, units};
use crate::scheduler::policy::QueueId;
use crate::scheduler::{Cluster, SchedulerApplication};

impl Fair {
    /// All that is checked before the state store is written. The limits come after it, so they cause a roll-back.
    pub(super) fn move_target(&self, app: AppId, name: &str, cluster: &Cluster) -> Result<QueueId, Refusal> {
        if !cluster.apps.contains_key(&app) {
            return Err("the scheduler does not have this application".into());
        }
        let child = self.tree.reservable_child(name);
        let name = child.as_deref().unwrap_or(name);
        match self.tree.find(name) {
            Some(id) if self.tree[id].is_leaf => Ok(id),
            Some(id) => Err(format!("{} is a parent, and only a leaf takes applications", self.tree[id].path).into()),
            None => {
                Err(RefusalKind::NoSuchQueue.because(format!("there is no queue `{name}`, and a move creates none")))
            }
        }
    }

    pub(super) fn move_to(
        &mut self,
        id: AppId,
        target: QueueId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Result<(), Refusal> {
        let app = &cluster.apps[&id];
        let (user, source) = (app.user, app.queue);
        if !self.members.contains_key(&id) {
            return Err("its attempt has stopped".into());
        } else if source == target {
            return Ok(());
        }
        let verdict = self.check_running(user, target, kernel);
        if self.tree[source].runnable.contains(&id) {
            self.check_room(app, target, cluster)?;
            // Quirk: it still counts where it is, so a limit that it has reached itself stops the move.
            if let Err(Limit::MaxRunningApps { queue, user, limit, .. }) = &verdict {
                let who = user.map_or(queue, |user| kernel.names.user(user));
                let kind = RefusalKind::RunningApps(queue.clone(), *user, *limit);
                let limit = units::counted(*limit, "running application");
                return Err(kind
                    .because(format!("{who} is at the limit of {limit} (maxRunningApps), and this one counts twice")));
            }
        }
        // Quirk: its master is taken off the old queue's books and never put on the new one's.
        let was_runnable = self.leave(app);
        cluster.app_mut(id).queue = target;
        self.join(&cluster.apps[&id], verdict.is_ok(), kernel);
        if was_runnable {
            self.release_after(user, source, cluster, kernel);
        }
        Ok(())
    }

    /// Checks each queue from the target up to the common ancestor, which itself gains nothing.
    fn check_room(&self, app: &SchedulerApplication, target: QueueId, cluster: &Cluster) -> Result<(), Refusal> {
        let gaining = self.tree.upwards(target).take_while(|&id| self.tree.upwards(app.queue).all(|own| own != id));
        for queue in gaining.map(|id| &self.tree[id]) {
            if queue.vacancies() == 0 {
                let limit = units::counted(queue.running, "running application");
                let kind = RefusalKind::RunningApps(queue.path.clone(), None, queue.running as i32);
                return Err(kind.because(format!("{} is at its limit of {limit} (maxRunningApps)", queue.path)));
            } else if queue.check_max(&app.attempt.used, cluster).is_err() {
                let (total, max) = (queue.used + app.attempt.used, queue.max_share(cluster));
                let [total, max] = [total, max.componentwise_min(cluster.size())]
                    .map(|size| units::size(size, &cluster.settings.resources.names));
                return Err(RefusalKind::QueueMaximum
                    .because(format!("{} would use {total}, and may use {max} (maxResources)", queue.path)));
            }
        }
        Ok(())
    }
}
