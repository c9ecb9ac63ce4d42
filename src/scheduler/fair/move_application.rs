//! Moving an application to another leaf. Models `FairScheduler.moveApplication`.
//!
//! Transcript: `tests/transcripts/fair/move.txt`.

use super::FairScheduler;
use crate::kernel::Kernel;
use crate::model::{AppId, Limit, Refusal, RefusalKind, Text, units};
use crate::scheduler::{Cluster, QueueId, SchedulerApplication};

impl FairScheduler {
    /// `preValidateMoveApplication`: all that is checked before the state store is written. The limits are checked
    /// afterwards, so a limit causes a roll-back.
    pub fn pre_validate_move_application(&self, cluster: &Cluster, app: AppId, name: &str) -> Result<QueueId, Refusal> {
        if !cluster.apps.contains_key(&app) {
            return Err("the scheduler does not have this application".into());
        }
        let child = self.queues.reservable_child(name);
        let name = child.as_deref().unwrap_or(name);
        match self.queues.find(name) {
            Some(id) if self.queues[id].is_leaf => Ok(id),
            Some(id) => Err(format!("{} is a parent, and only a leaf takes applications", self.queues[id].path).into()),
            None => {
                Err(RefusalKind::NoSuchQueue.because(format!("there is no queue `{name}`, and a move creates none")))
            }
        }
    }

    /// `moveApplication`: returns the path of the new leaf.
    pub fn move_application(
        &mut self,
        cluster: &mut Cluster,
        app: AppId,
        to: &str,
        kernel: &mut Kernel,
    ) -> Result<Text, Refusal> {
        self.changes.note_all();
        let target = self.pre_validate_move_application(cluster, app, to)?;
        self.execute_move(app, target, cluster, kernel)?;
        Ok(self.queues[target].path.clone())
    }

    /// `executeMove`. A non-runnable application may always move, and becomes runnable if the new leaf has room.
    fn execute_move(
        &mut self,
        id: AppId,
        target: QueueId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Result<(), Refusal> {
        let app = &cluster.apps[&id];
        let user = app.user;
        let source = app.queue;
        if !self.attempts.contains_key(&id) {
            return Err("its attempt has stopped".into());
        } else if source == target {
            return Ok(());
        }
        let verdict = self.can_app_be_runnable(user, target, kernel);
        if self.queues[source].runnable_apps.contains(&id) {
            self.verify_move_does_not_violate_constraints(app, target, cluster)?;
            // Quirk: `executeMove` calls `canAppBeRunnable` while the application still counts in its old queue, so a
            // limit that the application has reached itself stops the move.
            if let Err(Limit::MaxRunningApps { queue, user, limit, .. }) = &verdict {
                let who = user.map_or(queue, |user| kernel.names.user(user));
                let kind = RefusalKind::RunningApps(queue.clone(), *user, *limit);
                let limit = units::counted(*limit, "running application");
                return Err(kind
                    .because(format!("{who} is at the limit of {limit} (maxRunningApps), and this one counts twice")));
            }
        }
        // Quirk: `removeApp` takes the AM off the old leaf's AM use, and `addApp` never adds it to the new leaf's.
        let was_runnable = self.remove_app(app);
        cluster.apps[&id].queue = target;
        self.add_app(&cluster.apps[&id], verdict.is_ok(), kernel);
        if was_runnable {
            self.update_runnability_on_app_removal(user, source, cluster, kernel);
        }
        Ok(())
    }

    /// `verifyMoveDoesNotViolateConstraints`: checks `maxRunningApps` and `maxResources` of each queue from the target
    /// up to the common ancestor. That ancestor gains nothing, and is not checked.
    fn verify_move_does_not_violate_constraints(
        &self,
        app: &SchedulerApplication,
        target: QueueId,
        cluster: &Cluster,
    ) -> Result<(), Refusal> {
        let gaining = self.queues.upwards(target).take_while(|&id| self.queues.upwards(app.queue).all(|own| own != id));
        for queue in gaining.map(|id| &self.queues[id]) {
            if queue.vacancies() == 0 {
                let limit = units::counted(queue.num_runnable_apps, "running application");
                let kind = RefusalKind::RunningApps(queue.path.clone(), None, queue.num_runnable_apps as i32);
                return Err(kind.because(format!("{} is at its limit of {limit} (maxRunningApps)", queue.path)));
            } else if queue.fits_in_max_share(app.attempt.used, cluster).is_err() {
                let total = queue.used + app.attempt.used;
                let max = queue.max_share(cluster);
                let [total, max] = [total, max.componentwise_min(cluster.size())]
                    .map(|size| units::size(size, &cluster.settings.resources.names));
                return Err(RefusalKind::QueueMaximum
                    .because(format!("{} would use {total}, and may use {max} (maxResources)", queue.path)));
            }
        }
        Ok(())
    }
}
