//! `max-parallel-apps`: how many applications may run at once in a queue, and for a user.
//! Models `CSMaxRunningAppsEnforcer`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Capacity;
use super::leaf::Entry;
use super::tree::ROOT;
use crate::kernel::Kernel;
use crate::model::{AppId, Decision, Limit, Millis, UserId};
use crate::scheduler::heap::Heap;
use crate::scheduler::policy::QueueId;
use crate::scheduler::{Cluster, SchedulerApplication};

#[derive(Clone, Debug, Default)]
pub struct UserCounts(FxHashMap<UserId, UserCount>);

#[derive(Clone, Debug, Default)]
struct UserCount {
    runnable: i32,
    held: Line,
    /// Those that failed their latest check. They are the held ones, but for a quirk of [`Capacity::release`].
    refused: FxHashSet<AppId>,
}

/// Held applications, in the order in which they came.
type Line = Vec<AppId>;

impl UserCounts {
    pub fn is_runnable(&self, app: &SchedulerApplication) -> bool {
        self.0.get(&app.user).is_none_or(|user| !user.refused.contains(&app.id))
    }

    fn of(&mut self, user: UserId) -> &mut UserCount {
        self.0.entry(user).or_default()
    }
}

impl Capacity {
    fn user_parallel_limit(&self, user: UserId, kernel: &Kernel) -> i32 {
        let own = self.settings.parallel_apps_of_users.get(&**kernel.names.user(user));
        own.copied().unwrap_or(self.settings.parallel_apps_per_user)
    }

    /// Whether the application's user and all its queues have room for one more.
    pub(super) fn check_parallel(&self, app: &SchedulerApplication, kernel: &Kernel) -> Result<(), Limit> {
        let check = |queue: &super::Queue, user, running: i32, limit| {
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
        let running = self.parallel.0.get(&app.user).map_or(0, |user| user.runnable);
        check(&self.tree[app.queue], Some(app.user), running, self.user_parallel_limit(app.user, kernel))?;
        let mut queues = self.tree.upwards(app.queue);
        queues.try_for_each(|queue| check(queue, None, queue.runnable_apps, queue.settings.max_parallel_apps))
    }

    pub(super) fn run_or_hold(&mut self, app: &SchedulerApplication, cluster: &Cluster, kernel: &mut Kernel) {
        let runnable = self.may_run(app, kernel);
        if runnable {
            self.count_runnable(app, 1);
        } else {
            self.parallel.of(app.user).held.push(app.id);
        }
        self.tree[app.queue].add_attempt(Entry::new(app, cluster), runnable, cluster, kernel);
    }

    pub(super) fn end_attempt(&mut self, app: &SchedulerApplication, cluster: &Cluster, kernel: &mut Kernel) {
        self.tree[app.queue].remove_attempt(app, cluster, kernel);
        if self.parallel.of(app.user).refused.remove(&app.id) {
            return self.parallel.of(app.user).held.retain(|&held| held != app.id);
        }
        self.count_runnable(app, -1);
        // Only limits that were exactly reached are looked at again.
        let just_freed = |running: i32, limit: i32| running + 1 == limit;
        let ancestors = std::iter::successors(Some(app.queue), |&queue| self.tree[queue].parent);
        let highest = ancestors
            .filter(|&id| just_freed(self.tree[id].runnable_apps, self.tree[id].settings.max_parallel_apps))
            .last();
        let mut lines = highest.map(|queue| self.lines_with_room(queue)).unwrap_or_default();
        let limit = self.user_parallel_limit(app.user, kernel);
        let user = self.parallel.of(app.user);
        if just_freed(user.runnable, limit) {
            lines.push(user.held.clone());
        }
        let most = lines.len();
        self.release(lines, most, cluster, kernel);
    }

    /// After a refresh, which may have raised any limit.
    pub(super) fn release_all_that_fit(&mut self, cluster: &Cluster, kernel: &mut Kernel) {
        self.release(self.lines_with_room(ROOT), usize::MAX, cluster, kernel);
    }

    fn may_run(&mut self, app: &SchedulerApplication, kernel: &mut Kernel) -> bool {
        let verdict = self.check_parallel(app, kernel);
        let refused = &mut self.parallel.of(app.user).refused;
        _ = if verdict.is_ok() { refused.remove(&app.id) } else { refused.insert(app.id) };
        let blocked = |limit| kernel.decided(|| Decision::Blocked { node: None, app: Some(app.id), limit });
        verdict.map_err(blocked).is_ok()
    }

    /// Leaves count for themselves, as attempts come and go.
    fn count_runnable(&mut self, app: &SchedulerApplication, change: i32) {
        self.parallel.of(app.user).runnable += change;
        if let Some(parent) = self.tree[app.queue].parent {
            self.tree.update_upwards(parent, |queue| queue.runnable_apps += change);
        }
    }

    fn lines_with_room(&self, id: QueueId) -> Vec<Line> {
        let queue = &self.tree[id];
        match &queue.leaf {
            _ if queue.runnable_apps >= queue.settings.max_parallel_apps => Vec::new(),
            Some(leaf) => vec![leaf.held.iter().map(|entry| entry.app).collect()],
            None => queue.children.iter().flat_map(|&child| self.lines_with_room(child)).collect(),
        }
    }

    /// Tries the oldest at the head of any line, until `most` have been let through. Quirk: after a move a line can be out
    /// of order, so that one that is in two lines is tried again later. It is then counted twice; or, if that try fails, it
    /// runs but is never counted off.
    fn release(&mut self, lines: Vec<Line>, mut most: usize, cluster: &Cluster, kernel: &mut Kernel) {
        let started = |app| cluster.apps.get(app).map_or(0, |app| app.attempt.started);
        // Attempts that were recovered together are of one age, so the order at ties shows.
        let (mut heads, by_age) = (Heap::default(), |a: &(Millis, _), b: &(Millis, _)| a.0.cmp(&b.0));
        lines.iter().for_each(|line| heads.push((line.first().map_or(Millis::MAX, started), &line[..]), by_age));
        let mut last = None;
        while most > 0
            && let Some((_, &[id, ref rest @ ..])) = heads.pop(by_age)
        {
            heads.push((rest.first().map_or(Millis::MAX, started), rest), by_age);
            let is_repeat = last.replace(id) == Some(id);
            let Some(app) = cluster.apps.get(&id).filter(|app| !is_repeat && self.may_run(app, kernel)) else {
                continue;
            };
            self.parallel.of(app.user).held.retain(|&held| held != id);
            self.count_runnable(app, 1);
            let queue = &mut self.tree[app.queue];
            let entry = queue.leaf_mut().release_held(id).unwrap_or_else(|| Entry::new(app, cluster));
            queue.add_attempt(entry, true, cluster, kernel);
            most -= 1;
        }
    }
}
