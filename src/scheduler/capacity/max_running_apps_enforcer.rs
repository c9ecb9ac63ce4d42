//! `max-parallel-apps`: how many applications may run at once in a queue, and for a user.
//! Models `CSMaxRunningAppsEnforcer`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::CapacityScheduler;
use super::leaf_queue::SchedulableEntity;
use super::queue_manager::ROOT;
use crate::java::PriorityQueue;
use crate::kernel::Kernel;
use crate::model::{AppId, Decision, Limit, Millis, UserId};
use crate::scheduler::{Cluster, QueueId, SchedulerApplication};

#[derive(Clone, Debug, Default)]
pub struct CsMaxRunningAppsEnforcer(FxHashMap<UserId, UserApps>);

#[derive(Clone, Debug, Default)]
struct UserApps {
    runnable: i32,
    non_runnable: AppList,
    /// Those that failed their latest check. They are the held ones, but for a quirk of
    /// [`CapacityScheduler::update_apps_runnability`].
    refused: FxHashSet<AppId>,
}

/// Held applications, in the order in which they came.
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

    /// Whether the application's user and all its queues have room for one more.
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
    }

    pub(super) fn update_runnability_on_app_removal(
        &mut self,
        app: &SchedulerApplication,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        self.queues[app.queue].remove_application_attempt(app, cluster, kernel);
        if self.max_running_enforcer.of(app.user).refused.remove(&app.id) {
            return self.max_running_enforcer.of(app.user).non_runnable.retain(|&held| held != app.id);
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

    /// After a refresh, which may have raised any limit.
    pub(super) fn update_runnability_on_reload(&mut self, cluster: &Cluster, kernel: &mut Kernel) {
        self.update_apps_runnability(self.gather_possibly_runnable_app_lists(ROOT), usize::MAX, cluster, kernel);
    }

    fn check_runnability_with_update(&mut self, app: &SchedulerApplication, kernel: &mut Kernel) -> bool {
        let verdict = self.check_max_parallel_apps(app, kernel);
        let refused = &mut self.max_running_enforcer.of(app.user).refused;
        _ = if verdict.is_ok() { refused.remove(&app.id) } else { refused.insert(app.id) };
        let blocked = |limit| kernel.decided(|| Decision::Blocked { node: None, app: Some(app.id), limit });
        verdict.map_err(blocked).is_ok()
    }

    /// Leaves count for themselves, as attempts come and go.
    fn count_runnable(&mut self, app: &SchedulerApplication, change: i32) {
        self.max_running_enforcer.of(app.user).runnable += change;
        if let Some(parent) = self.queues[app.queue].parent {
            self.queues.update_upwards(parent, |queue| queue.runnable_apps += change);
        }
    }

    fn gather_possibly_runnable_app_lists(&self, id: QueueId) -> Vec<AppList> {
        let queue = &self.queues[id];
        match &queue.leaf {
            _ if queue.runnable_apps >= queue.settings.max_parallel_apps => Vec::new(),
            Some(leaf) => vec![leaf.non_runnable.iter().map(|entry| entry.app).collect()],
            None => queue.children.iter().flat_map(|&child| self.gather_possibly_runnable_app_lists(child)).collect(),
        }
    }

    /// Tries the oldest at the head of any line, until `most` have been let through. Quirk: after a move a line can be
    /// out of order, so that one that is in two lines is tried again later. It is then counted twice; or, if that try
    /// fails, it runs but is never counted off.
    fn update_apps_runnability(
        &mut self,
        lists: Vec<AppList>,
        mut most: usize,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) {
        let started = |app| cluster.apps.get(app).map_or(0, |app| app.attempt.started);
        // Attempts that were recovered together are of one age, so the order at ties shows.
        let (mut heads, by_age) = (PriorityQueue::default(), |a: &(Millis, _), b: &(Millis, _)| a.0.cmp(&b.0));
        lists.iter().for_each(|list| heads.push((list.first().map_or(Millis::MAX, started), &list[..]), by_age));
        let mut last = None;
        while most > 0
            && let Some((_, &[id, ref rest @ ..])) = heads.pop(by_age)
        {
            heads.push((rest.first().map_or(Millis::MAX, started), rest), by_age);
            let is_repeat = last.replace(id) == Some(id);
            let Some(app) =
                cluster.apps.get(&id).filter(|app| !is_repeat && self.check_runnability_with_update(app, kernel))
            else {
                continue;
            };
            self.max_running_enforcer.of(app.user).non_runnable.retain(|&held| held != id);
            self.count_runnable(app, 1);
            let queue = &mut self.queues[app.queue];
            let entry =
                queue.leaf_mut().remove_non_runnable_app(id).unwrap_or_else(|| SchedulableEntity::new(app, cluster));
            queue.submit_application_attempt(entry, true, cluster, kernel);
            most -= 1;
        }
    }
}
