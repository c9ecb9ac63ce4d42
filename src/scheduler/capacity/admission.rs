//! Whether a queue takes a new application.

use super::Capacity;
use super::tree::ROOT;
use crate::kernel::Kernel;
use crate::model::{Admission, QueueState, UserId, units};
use crate::scheduler::policy::QueueId;

impl Capacity {
    pub(super) fn admit_app(&mut self, admission: &Admission, kernel: &Kernel) -> Result<QueueId, String> {
        if self.tree[ROOT].apps >= self.settings.max_apps {
            let limit = units::counted(self.settings.max_apps, "application");
            return Err(format!("the cluster is at its limit of {limit} (maximum-applications)"));
        }
        let queue = self.find_leaf(&admission.queue)?;
        self.check_vacancy(queue, admission.user, kernel)?;
        self.tree.update_upwards(queue, |queue| queue.apps += 1);
        Ok(queue)
    }

    fn find_leaf(&self, name: &str) -> Result<QueueId, String> {
        match self.tree.find(name) {
            Some(queue) if self.tree[queue].leaf.is_some() => Ok(queue),
            Some(queue) => {
                Err(format!("{} has child queues, and only a leaf takes applications", self.tree[queue].settings.path))
            }
            None => {
                let namesakes = self.tree.iter().filter(|queue| queue.settings.name() == name);
                match namesakes.map(|queue| &*queue.settings.path).collect::<Vec<_>>().join(" or ") {
                    paths if paths.is_empty() => Err(format!("there is no queue `{name}`")),
                    paths => Err(format!("`{name}` could be {paths}; give the full path")),
                }
            }
        }
    }

    fn check_vacancy(&mut self, id: QueueId, user: UserId, kernel: &Kernel) -> Result<(), String> {
        if let Some(closed) = self.tree.upwards(id).find(|queue| queue.state != QueueState::Running) {
            return Err(format!("{} is {} and takes no new applications", closed.settings.path, closed.state));
        }
        let queue = &mut self.tree[id];
        let (path, (all, per_user)) = (queue.settings.path.clone(), queue.app_limits(&self.settings));
        if (queue.leaf().active.len() + queue.leaf().pending.len()) as i64 >= all.into() {
            return Err(format!("{path} is at its limit of {}", units::counted(all, "application")));
        }
        queue.enrol(user, kernel);
        if queue.leaf().users.apps_of(user) >= per_user {
            let (name, limit) = (kernel.names.user(user), units::counted(per_user, "application"));
            return Err(format!("{name} is at the limit of {limit} for one user in {path}"));
        }
        Ok(())
    }
}
