//! `maxRunningApps`: which applications may run, and which are held back. Models `MaxRunningAppsEnforcer`.

use super::Fair;
use super::tree::ROOT;
use crate::kernel::Kernel;
use crate::model::{AppId, Decision, Limit, Millis, UserId};
use crate::scheduler::heap::Heap;
use crate::scheduler::policy::QueueId;
use crate::scheduler::{Cluster, SchedulerApplication};

#[derive(Clone, Debug, Default)]
pub struct User {
    running: usize,
    held: Vec<AppId>,
}

impl Fair {
    /// Whether one more of the user's applications may run in a leaf.
    pub(super) fn check_running(&self, user: UserId, leaf: QueueId, kernel: &Kernel) -> Result<(), Limit> {
        let (running, limit) = self.running_for(user, kernel);
        if running as i64 >= limit.into() {
            return Err(Limit::MaxRunningApps {
                queue: self.tree[leaf].path.clone(),
                user: Some(user),
                running,
                limit,
            });
        }
        self.tree.upwards(leaf).map(|id| &self.tree[id]).find(|queue| queue.vacancies() <= 0).map_or(Ok(()), |full| {
            let limit = full.settings.max_running_apps;
            Err(Limit::MaxRunningApps { queue: full.path.clone(), user: None, running: full.running, limit })
        })
    }

    /// How many applications the user runs, and may run.
    fn running_for(&self, user: UserId, kernel: &Kernel) -> (usize, i32) {
        (self.users.get(&user).map_or(0, |user| user.running), self.settings.max_apps_of(kernel.names.user(user)))
    }

    /// Puts a new attempt into its application's queue.
    pub(super) fn enqueue(&mut self, app: &SchedulerApplication, kernel: &mut Kernel) {
        let verdict = self.check_running(app.user, app.queue, kernel);
        self.join(app, verdict.is_ok(), kernel);
        if let Err(limit) = verdict {
            self.users.entry(app.user).or_default().held.push(app.id);
            kernel.decided(|| Decision::Blocked { node: None, app: Some(app.id), limit });
        }
    }

    /// Takes an attempt out for good.
    pub(super) fn dequeue(&mut self, app: &SchedulerApplication, cluster: &Cluster, kernel: &mut Kernel) {
        if self.leave(app) {
            self.release_after(app.user, app.queue, cluster, kernel);
        } else {
            self.users.entry(app.user).or_default().held.retain(|&held| held != app.id);
        }
    }

    /// Adds an application, with what it uses, to its queue.
    pub(super) fn join(&mut self, app: &SchedulerApplication, runnable: bool, kernel: &mut Kernel) {
        self.tree.update_upwards(app.queue, |queue| {
            queue.used += app.attempt.used;
            queue.running += usize::from(runnable);
        });
        let leaf = &mut self.tree[app.queue];
        if !runnable {
            return leaf.held.push(app.id);
        }
        let user = self.users.entry(app.user).or_default();
        user.running += 1;
        user.held.retain(|&held| held != app.id);
        leaf.held.retain(|&held| held != app.id);
        leaf.runnable.push(app.id);
        kernel.decided(|| Decision::Activated { app: app.id, queue: leaf.path.clone() });
    }

    /// Undoes [`Self::join`]; returns whether the application was runnable.
    pub(super) fn leave(&mut self, app: &SchedulerApplication) -> bool {
        let leaf = &mut self.tree[app.queue];
        let runnable = leaf.runnable.contains(&app.id);
        if runnable { &mut leaf.runnable } else { &mut leaf.held }.retain(|&other| other != app.id);
        if runnable {
            leaf.masters_used -= self.members[&app.id].master.unwrap_or_default();
            self.users.entry(app.user).or_default().running -= 1;
        }
        self.tree.update_upwards(app.queue, |queue| {
            queue.used -= app.attempt.used;
            queue.running -= usize::from(runnable);
        });
        runnable
    }

    /// Lets others run in place of one that has left `leaf`. Only limits that were just reached are looked at.
    pub(super) fn release_after(&mut self, user: UserId, leaf: QueueId, cluster: &Cluster, kernel: &mut Kernel) {
        let mut lines = Vec::new();
        if let Some(highest) = self.tree.upwards(leaf).filter(|&id| self.tree[id].vacancies() == 1).last() {
            self.gather_lines(highest, &mut lines);
        }
        let (running, limit) = self.running_for(user, kernel);
        if running as i64 + 1 == i64::from(limit) {
            lines.push(self.users[&user].held.clone());
        }
        self.release(&lines, lines.len(), cluster, kernel);
    }

    pub(super) fn release_all(&mut self, cluster: &Cluster, kernel: &mut Kernel) {
        let mut lines = Vec::new();
        self.gather_lines(ROOT, &mut lines);
        self.release(&lines, usize::MAX, cluster, kernel);
    }

    /// The held applications of each leaf that has room, from `id` down.
    fn gather_lines(&self, id: QueueId, lines: &mut Vec<Vec<AppId>>) {
        let queue = &self.tree[id];
        if queue.vacancies() > 0 {
            lines.extend(queue.is_leaf.then(|| queue.held.clone()));
            queue.children.iter().for_each(|&child| self.gather_lines(child, lines));
        }
    }

    /// Makes up to `most` applications runnable, always trying the oldest that heads a line.
    fn release(&mut self, lines: &[Vec<AppId>], mut most: usize, cluster: &Cluster, kernel: &mut Kernel) {
        let (mut heads, by_age) = (Heap::default(), |a: &(Millis, _), b: &(Millis, _)| a.0.cmp(&b.0));
        lines.iter().for_each(|line| heads.push((self.head_time(line), &line[..]), by_age));
        while most > 0
            && let Some((_, [first, rest @ ..])) = heads.pop(by_age)
        {
            heads.push((self.head_time(rest), rest), by_age);
            let app = &cluster.apps[first];
            if self.tree[app.queue].held.contains(&app.id) && self.check_running(app.user, app.queue, kernel).is_ok() {
                // Quirk: containers that it inherited while it was held are charged a second time.
                self.join(app, true, kernel);
                most -= 1;
            }
        }
    }

    fn head_time(&self, line: &[AppId]) -> Millis {
        line.first().map_or(Millis::MAX, |app| self.members[app].started)
    }

    /// Tells a watcher why each held application is passed over.
    pub(super) fn report_held(&self, cluster: &Cluster, kernel: &mut Kernel) {
        for app in self.tree.ids().into_iter().flat_map(|id| &self.tree[id].held).map(|app| &cluster.apps[app]) {
            if let Err(limit) = self.check_running(app.user, app.queue, kernel) {
                kernel.decided(|| Decision::Blocked { node: None, app: Some(app.id), limit });
            }
        }
    }
}
