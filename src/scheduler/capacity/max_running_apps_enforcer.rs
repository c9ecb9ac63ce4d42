//! `max-parallel-apps`: how many applications may run at once in a queue, and for a user. An application beyond either
//! limit is accepted, but stays non-runnable until another ends. Models `CSMaxRunningAppsEnforcer`.
//!
//! Transcript: `tests/transcripts/capacity/max_parallel_apps.txt`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::CapacityScheduler;
use super::ordering_policy::SchedulableEntity;
use super::queue_manager::ROOT;

use crate::kernel::Kernel;
use crate::model::{AppId, Few, Limit, UserId};
use crate::scheduler::start_time::by_start_time;
use crate::scheduler::{Cluster, QueueId, SchedulerApplication};

#[derive(Clone, Debug, Default)]
pub struct CsMaxRunningAppsEnforcer(FxHashMap<UserId, UserApps>);

#[derive(Clone, Debug, Default)]
struct UserApps {
    runnable: i32,
    non_runnable: AppList,
    /// The applications that failed their latest check. Only a quirk of [`CapacityScheduler::update_apps_runnability`]
    /// makes this set differ from `non_runnable`.
    refused: FxHashSet<AppId>,
}

/// Non-runnable applications, in the order in which they came.
type AppList = Vec<AppId>;

impl CsMaxRunningAppsEnforcer {
    pub fn is_runnable(&self, app: &SchedulerApplication) -> bool {
        self.0.get(&app.user).is_none_or(|user| !user.refused.contains(&app.id))
    }

    fn of(&mut self, user: UserId) -> &mut UserApps {
        self.0.entry(user).or_default()
    }
}

impl CapacityScheduler {
    fn user_max_parallel_apps(&self, user: UserId, kernel: &Kernel) -> i32 {
        let own = self.settings.parallel_apps_of_users.get(&**kernel.names.user(user));
        own.copied().unwrap_or(self.settings.parallel_apps_per_user)
    }

    /// `exceedUserMaxParallelApps` and `exceedQueueMaxParallelApps`: the application's user, its leaf and each ancestor
    /// must have room for one more.
    pub(super) fn check_max_parallel_apps(&self, app: &SchedulerApplication, kernel: &Kernel) -> Result<(), Limit> {
        let check = |queue: &super::CsQueue, user, running: i32, limit| {
            if running < limit {
                return Ok(());
            }
            Err(Limit::MaxRunningApps {
                queue: queue.settings.path.clone(),
                user,
                running: running.max(0) as usize,
                limit,
            })
        };
        let running = self.max_running_enforcer.0.get(&app.user).map_or(0, |user| user.runnable);
        check(&self.queues[app.queue], Some(app.user), running, self.user_max_parallel_apps(app.user, kernel))?;
        let mut queues = self.queues.upwards(app.queue);
        queues.try_for_each(|queue| check(queue, None, queue.runnable_apps, queue.settings.max_parallel_apps))
    }

    /// `trackApp`, for a new attempt.
    pub(super) fn track_app(&mut self, app: &SchedulerApplication, cluster: &Cluster, kernel: &mut Kernel) {
        let runnable = self.check_runnability_with_update(app, kernel);
        if runnable {
            self.count_runnable(app, 1);
        } else {
            self.max_running_enforcer.of(app.user).non_runnable.push(app.id);
        }
        self.queues[app.queue].submit_application_attempt(
            SchedulableEntity::new(app, cluster),
            runnable,
            cluster,
            kernel,
        );
        if runnable {
            self.queues[app.queue].log_added(app, 0, kernel);
        }
    }

    /// `untrackApp`, and then `updateRunnabilityOnAppRemoval`: other applications may run in place of an attempt that
    /// has ended.
    pub(super) fn update_runnability_on_app_removal(
        &mut self,
        app: &SchedulerApplication,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        self.queues[app.queue].remove_application_attempt(app, cluster, kernel);
        if self.max_running_enforcer.of(app.user).refused.remove(&app.id) {
            self.max_running_enforcer.of(app.user).non_runnable.retain(|&other| other != app.id);
            return;
        }
        self.count_runnable(app, -1);
        // Only limits that were exactly reached are looked at again.
        let just_freed = |running: i32, limit: i32| running + 1 == limit;
        let ancestors = std::iter::successors(Some(app.queue), |&queue| self.queues[queue].parent);
        let highest = ancestors
            .filter(|&id| just_freed(self.queues[id].runnable_apps, self.queues[id].settings.max_parallel_apps))
            .last();
        let mut lists = highest.map(|queue| self.gather_possibly_runnable_app_lists(queue)).unwrap_or_default();
        let limit = self.user_max_parallel_apps(app.user, kernel);
        let user = self.max_running_enforcer.of(app.user);
        if just_freed(user.runnable, limit) {
            lists.push(user.non_runnable.clone());
        }
        let most = lists.len();
        self.update_apps_runnability(lists, most, cluster, kernel);
    }

    /// `updateRunnabilityOnReload`: a refresh may have raised any limit.
    pub(super) fn update_runnability_on_reload(&mut self, cluster: &Cluster, kernel: &mut Kernel) {
        self.update_apps_runnability(self.gather_possibly_runnable_app_lists(ROOT), usize::MAX, cluster, kernel);
    }

    /// `checkRunnabilityWithUpdate`: checks the limits, and remembers the verdict.
    fn check_runnability_with_update(&mut self, app: &SchedulerApplication, kernel: &mut Kernel) -> bool {
        match self.check_max_parallel_apps(app, kernel) {
            Ok(()) => {
                self.max_running_enforcer.of(app.user).refused.remove(&app.id);
                true
            }
            Err(limit) => {
                self.max_running_enforcer.of(app.user).refused.insert(app.id);
                kernel.blocked(None, Some(app.id), limit);
                false
            }
        }
    }

    /// Counts for the user and for the leaf's ancestors. The leaf counts for itself, as attempts come and go.
    fn count_runnable(&mut self, app: &SchedulerApplication, change: i32) {
        self.max_running_enforcer.of(app.user).runnable += change;
        if let Some(parent) = self.queues[app.queue].parent {
            self.queues.update_upwards(parent, |queue| queue.runnable_apps += change);
        }
    }

    /// `gatherPossiblyRunnableAppLists`: the non-runnable applications of each leaf that has room, from `id` down.
    fn gather_possibly_runnable_app_lists(&self, id: QueueId) -> Vec<AppList> {
        let queue = &self.queues[id];
        match &queue.leaf {
            _ if queue.runnable_apps >= queue.settings.max_parallel_apps => Vec::new(),
            Some(leaf) => vec![leaf.non_runnable.iter().map(|entry| entry.app).collect()],
            None => queue.children.iter().flat_map(|&child| self.gather_possibly_runnable_app_lists(child)).collect(),
        }
    }

    /// `updateAppsRunnability`: tries the applications of all lists, oldest first, until `most` have become runnable.
    ///
    /// Quirk: after a move a list can be out of order, so `updateAppsRunnability` meets an application that is in two
    /// lists again later. The application is then counted twice; or, if that second try fails, it runs but is never
    /// counted off.
    fn update_apps_runnability(
        &mut self,
        lists: Vec<AppList>,
        mut most: usize,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        let started = |app| cluster.apps.get(&app).map_or(0, |app| app.attempt.started);
        let mut last = None;
        let mut promoted = Few::<QueueId, 4>::new();
        for id in by_start_time(&lists, started) {
            if most == 0 {
                break;
            }
            let is_repeat = last == Some(id);
            last = Some(id);
            let Some(app) = cluster.apps.get(&id) else { continue };
            if is_repeat || !self.check_runnability_with_update(app, kernel) {
                continue;
            }
            self.max_running_enforcer.of(app.user).non_runnable.retain(|&other| other != id);
            self.count_runnable(app, 1);
            let queue = &mut self.queues[app.queue];
            let entry =
                queue.leaf_mut().remove_non_runnable_app(id).unwrap_or_else(|| SchedulableEntity::new(app, cluster));
            queue.submit_application_attempt(entry, true, cluster, kernel);
            promoted.push(app.queue);
            queue.log_added(app, promoted.iter().filter(|&&leaf| leaf == app.queue).count(), kernel);
            most -= 1;
        }
    }
}
