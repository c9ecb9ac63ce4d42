//! `maxRunningApps`: how many applications may run at once in a queue, and for a user. An application beyond either
//! limit is accepted, but stays non-runnable until another ends. Models `MaxRunningAppsEnforcer`.
//!
//! Transcript: `tests/transcripts/fair/max_running_apps.txt`.

use super::FairScheduler;
use super::queue_manager::ROOT;
use crate::kernel::Kernel;
use crate::model::{AppId, Decision, Limit, UserId};
use crate::scheduler::start_time::by_start_time;
use crate::scheduler::{Cluster, QueueId, SchedulerApplication};

#[derive(Clone, Debug, Default)]
pub struct UserApps {
    num_runnable_apps: usize,
    non_runnable_apps: Vec<AppId>,
}

impl FairScheduler {
    /// `canAppBeRunnable`: the user, the leaf and each ancestor must have room for one more application.
    pub(super) fn can_app_be_runnable(&self, user: UserId, leaf: QueueId, kernel: &Kernel) -> Result<(), Limit> {
        let (running, limit) = self.running_for(user, kernel);
        if running as i64 >= limit.into() {
            return Err(Limit::MaxRunningApps {
                queue: self.queues[leaf].path.clone(),
                user: Some(user),
                running,
                limit,
            });
        }
        match self.queues.upwards(leaf).map(|id| &self.queues[id]).find(|queue| queue.vacancies() <= 0) {
            Some(full) => Err(Limit::MaxRunningApps {
                queue: full.path.clone(),
                user: None,
                running: full.num_runnable_apps,
                limit: full.settings.max_running_apps,
            }),
            None => Ok(()),
        }
    }

    /// How many applications the user runs, and may run.
    fn running_for(&self, user: UserId, kernel: &Kernel) -> (usize, i32) {
        (
            self.users.get(&user).map_or(0, |user| user.num_runnable_apps),
            self.settings.max_apps_of(kernel.names.user(user)),
        )
    }

    /// `trackRunnableApp` or `trackNonRunnableApp`: puts a new attempt into its application's queue.
    pub(super) fn track_app(&mut self, app: &SchedulerApplication, kernel: &mut Kernel) {
        let verdict = self.can_app_be_runnable(app.user, app.queue, kernel);
        self.add_app(app, verdict.is_ok(), kernel);
        if let Err(limit) = verdict {
            self.users.entry(app.user).or_default().non_runnable_apps.push(app.id);
            kernel.blocked(None, Some(app.id), limit);
        }
    }

    /// `untrackRunnableApp` or `untrackNonRunnableApp`: takes an attempt out for good.
    pub(super) fn untrack_app(&mut self, app: &SchedulerApplication, cluster: &Cluster, kernel: &mut Kernel) {
        if self.remove_app(app) {
            self.update_runnability_on_app_removal(app.user, app.queue, cluster, kernel);
        } else {
            self.users.entry(app.user).or_default().non_runnable_apps.retain(|&other| other != app.id);
        }
    }

    /// `FSLeafQueue.addApp`: adds an application, with what it uses, to its queue.
    pub(super) fn add_app(&mut self, app: &SchedulerApplication, runnable: bool, kernel: &mut Kernel) {
        self.queues.update_upwards(app.queue, |queue| {
            queue.used += app.attempt.used;
            queue.num_runnable_apps += usize::from(runnable);
        });
        let leaf = &mut self.queues[app.queue];
        if !runnable {
            leaf.non_runnable_apps.push(app.id);
            return;
        }
        let user = self.users.entry(app.user).or_default();
        user.num_runnable_apps += 1;
        user.non_runnable_apps.retain(|&other| other != app.id);
        leaf.non_runnable_apps.retain(|&other| other != app.id);
        leaf.runnable_apps.push(app.id);
        kernel.decided(|| Decision::Activated { app: app.id, queue: leaf.path.clone() });
    }

    /// `FSLeafQueue.removeApp`: undoes [`Self::add_app`], and returns whether the application was runnable.
    pub(super) fn remove_app(&mut self, app: &SchedulerApplication) -> bool {
        let leaf = &mut self.queues[app.queue];
        let runnable = leaf.runnable_apps.contains(&app.id);
        if runnable {
            leaf.runnable_apps.retain(|&other| other != app.id);
            leaf.am_resource_usage -= self.attempts[&app.id].placed_am.unwrap_or_default();
            self.users.entry(app.user).or_default().num_runnable_apps -= 1;
        } else {
            leaf.non_runnable_apps.retain(|&other| other != app.id);
        }
        self.queues.update_upwards(app.queue, |queue| {
            queue.used -= app.attempt.used;
            queue.num_runnable_apps -= usize::from(runnable);
        });
        runnable
    }

    /// `updateRunnabilityOnAppRemoval`: lets other applications run in place of an application that has left `leaf`.
    /// Only limits that were exactly reached are looked at again. The counts are already without the application that has
    /// left, so such a limit has one vacancy now.
    pub(super) fn update_runnability_on_app_removal(
        &mut self,
        user: UserId,
        leaf: QueueId,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        let mut lists = Vec::new();
        if let Some(highest) = self.queues.upwards(leaf).filter(|&id| self.queues[id].vacancies() == 1).last() {
            self.gather_possibly_runnable_app_lists(highest, &mut lists);
        }
        let (running, limit) = self.running_for(user, kernel);
        if running as i64 + 1 == i64::from(limit) {
            lists.push(self.users[&user].non_runnable_apps.clone());
        }
        // Quirk: `updateRunnabilityOnAppRemoval` starts at most as many applications as it has gathered lists.
        self.update_apps_runnability(&lists, lists.len(), cluster, kernel);
    }

    /// `updateRunnabilityOnReload`: a reload may have raised any limit.
    pub(super) fn update_runnability_on_reload(&mut self, cluster: &Cluster, kernel: &mut Kernel) {
        let mut lists = Vec::new();
        self.gather_possibly_runnable_app_lists(ROOT, &mut lists);
        self.update_apps_runnability(&lists, usize::MAX, cluster, kernel);
    }

    /// `gatherPossiblyRunnableAppLists`: the non-runnable applications of each leaf that has room, from `id` down.
    fn gather_possibly_runnable_app_lists(&self, id: QueueId, lists: &mut Vec<Vec<AppId>>) {
        let queue = &self.queues[id];
        if queue.vacancies() > 0 {
            lists.extend(queue.is_leaf.then(|| queue.non_runnable_apps.clone()));
            for &child in queue.children.iter() {
                self.gather_possibly_runnable_app_lists(child, lists);
            }
        }
    }

    /// `updateAppsRunnability`: tries the applications of all lists, oldest first, until `most` have become runnable.
    fn update_apps_runnability(
        &mut self,
        lists: &[Vec<AppId>],
        mut most: usize,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        for id in by_start_time(lists, |app| cluster.apps[&app].attempt.started) {
            if most == 0 {
                break;
            }
            let app = &cluster.apps[&id];
            if self.queues[app.queue].non_runnable_apps.contains(&app.id)
                && self.can_app_be_runnable(app.user, app.queue, kernel).is_ok()
            {
                // Quirk: `FSLeafQueue.addApp` charges the queue a second time for containers that the attempt inherited
                // while it was non-runnable.
                self.add_app(app, true, kernel);
                most -= 1;
            }
        }
    }

    /// Tells a watcher why each non-runnable application is passed over.
    pub(super) fn report_non_runnable(&self, cluster: &Cluster, kernel: &mut Kernel) {
        for app in self
            .queues
            .ids()
            .into_iter()
            .flat_map(|id| &self.queues[id].non_runnable_apps)
            .map(|app| &cluster.apps[app])
        {
            if let Err(limit) = self.can_app_be_runnable(app.user, app.queue, kernel) {
                kernel.blocked(None, Some(app.id), limit);
            }
        }
    }
}
