//! Moving an application to another leaf. Models `FairScheduler.moveApplication`.
//!
//! Transcript: `tests/transcripts/fair/move.txt`.

use super::FairScheduler;
use super::queue_manager::ROOT;
use crate::kernel::{Checklist, Kernel};
use crate::model::{
    AppId, CheckStage, Condition, Limit, Note, ReachedAppLimit, Refusal, RefusalKind, RefusalMessage, Text,
    TransferStep, units,
};
use crate::scheduler::{Cluster, QueueId, SchedulerApplication};

impl FairScheduler {
    /// `preValidateMoveApplication`: all that is checked before the state store is written. The limits are checked
    /// afterwards, so a limit causes a roll-back.
    pub fn pre_validate_move_application(
        &self,
        cluster: &Cluster,
        list: Checklist,
        name: &str,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        check_known(cluster, list, kernel)?;
        self.check_target(name, list, kernel).map_err(|why| why.told_as(RefusalMessage::FairBadTarget(name.into())))
    }

    fn check_target(&self, name: &str, list: Checklist, kernel: &mut Kernel) -> Result<QueueId, Refusal> {
        let child = self.queues.reservable_child(name);
        let name = child.as_deref().unwrap_or(name);
        let found = self.queues.find(name).map(|id| &self.queues[id]);
        let path = || found.map_or_else(|| name.into(), |queue| queue.path.clone());
        list.check(kernel, found.is_some_and(|queue| queue.is_leaf), || Condition::QueueIsLeaf { queue: path() });
        match self.queues.find(name) {
            Some(id) if self.queues[id].is_leaf => Ok(id),
            Some(id) => Err(format!("{} is a parent, and only a leaf takes applications", self.queues[id].path).into()),
            None => Err(no_such_queue(name)),
        }
    }

    pub fn why_no_target(&self, name: &str) -> Option<Refusal> {
        self.queues.find(name).is_none().then(|| no_such_queue(name))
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
        let list = Checklist { app, stage: CheckStage::Move };
        check_known(cluster, list, kernel)?;
        if !list.check(kernel, self.attempts.contains_key(&app), || Condition::AttemptRunning) {
            return Err("its attempt has stopped".into());
        }
        let target = self.check_target(to, list, kernel)?;
        self.execute_move(list, target, cluster, kernel)?;
        Ok(self.queues[target].path.clone())
    }

    /// `executeMove`. A non-runnable application may always move, and becomes runnable if the new leaf has room.
    fn execute_move(
        &mut self,
        list: Checklist,
        target: QueueId,
        cluster: &mut Cluster,
        kernel: &mut Kernel,
    ) -> Result<(), Refusal> {
        let id = list.app;
        let app = &cluster.apps[&id];
        let user = app.user;
        let source = app.queue;
        if source == target {
            return Ok(());
        }
        let verdict = self.can_app_be_runnable(user, target, kernel);
        if self.queues[source].runnable_apps.contains(&id) {
            self.verify_move_does_not_violate_constraints(app, target, list, cluster, kernel)?;
            list.check(kernel, verdict.is_ok(), || Condition::StaysRunnable {
                queue: self.queues[target].path.clone(),
                reached: verdict.as_ref().err().and_then(reached_app_limit),
            });
            // Quirk: `executeMove` calls `canAppBeRunnable` while the application still counts in its old queue, so a
            // limit that the application has reached itself stops the move.
            if let Err(Limit::MaxRunningApps { queue, user, limit, .. }) = &verdict {
                let who = user.map_or(queue, |user| kernel.names.user(user));
                let kind = RefusalKind::RunningApps(queue.clone(), *user, *limit);
                let limit = units::counted(*limit, "running application");
                return Err(kind
                    .because(format!("{who} is at the limit of {limit} (maxRunningApps), and this one counts twice"))
                    .told_as(RefusalMessage::NotRunnableAfterMove(id)));
            }
        }
        // Quirk: `removeApp` takes the AM off the old leaf's AM use, and `addApp` never adds it to the new leaf's.
        let was_runnable = self.remove_app(app);
        kernel.note(|| Note::Transfer(id, TransferStep::Removed(self.path_of(source))));
        if was_runnable {
            kernel.note(|| Note::Transfer(id, TransferStep::Untracked));
        }
        cluster.apps[&id].queue = target;
        kernel.note(|| Note::Transfer(id, TransferStep::UsageMoved(cluster.apps[&id].attempt.used)));
        self.add_app(&cluster.apps[&id], verdict.is_ok(), kernel);
        if verdict.is_ok() {
            kernel.note(|| Note::Transfer(id, TransferStep::Tracked));
        }
        if was_runnable {
            kernel.note(|| Note::Transfer(id, TransferStep::Vacated(self.path_of(source))));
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
        list: Checklist,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) -> Result<(), Refusal> {
        let (attempt, target_path) = (app.attempt.id, self.path_of(target));
        let is_shared = |&id: &QueueId| self.queues.upwards(app.queue).any(|own| own == id);
        let ancestor = self.queues.upwards(target).find(is_shared).unwrap_or(ROOT);
        kernel.note(|| Note::Transfer(app.id, TransferStep::CommonAncestor(self.path_of(ancestor))));
        let gaining = self.queues.upwards(target).take_while(|&id| id != ancestor);
        for queue in gaining.map(|id| &self.queues[id]) {
            let running = || Condition::RunningApps {
                queue: queue.path.clone(),
                running: queue.num_runnable_apps,
                limit: queue.settings.max_running_apps,
            };
            let resources = || Condition::MaxResources {
                queue: queue.path.clone(),
                used: queue.used,
                need: app.attempt.used,
                max: queue.max_share(cluster),
            };
            if !list.check(kernel, queue.vacancies() != 0, running) {
                let limit = units::counted(queue.num_runnable_apps, "running application");
                let kind = RefusalKind::RunningApps(queue.path.clone(), None, queue.num_runnable_apps as i32);
                let message =
                    RefusalMessage::MoveOverMaxRunningApps { attempt, target: target_path, queue: queue.path.clone() };
                return Err(kind
                    .because(format!("{} is at its limit of {limit} (maxRunningApps)", queue.path))
                    .told_as(message));
            } else if !list.check(kernel, queue.fits_in_max_share(app.attempt.used, cluster).is_ok(), resources) {
                let total = queue.used + app.attempt.used;
                let max = queue.max_share(cluster);
                let [total, max] = [total, max.componentwise_min(cluster.size())]
                    .map(|size| units::size(size, &cluster.settings.resources.names));
                return Err(RefusalKind::QueueMaximum
                    .because(format!("{} would use {total}, and may use {max} (maxResources)", queue.path))
                    .told_as(RefusalMessage::MoveOverMaxShare {
                        attempt,
                        target: target_path,
                        queue: queue.path.clone(),
                    }));
            }
        }
        Ok(())
    }
}

fn no_such_queue(name: &str) -> Refusal {
    RefusalKind::NoSuchQueue.because(format!("there is no queue `{name}`, and a move creates none"))
}

fn check_known(cluster: &Cluster, list: Checklist, kernel: &mut Kernel) -> Result<(), Refusal> {
    if list.check(kernel, cluster.apps.contains_key(&list.app), || Condition::KnownToScheduler) {
        return Ok(());
    }
    Err("the scheduler does not have this application".into())
}

fn reached_app_limit(limit: &Limit) -> Option<ReachedAppLimit> {
    let &Limit::MaxRunningApps { ref queue, user, running, limit } = limit else { return None };
    Some(ReachedAppLimit { queue: queue.clone(), user, running, limit })
}
