//! Who may submit to a queue, and who may administer it. Models `ConfiguredYarnAuthorizer`, with
//! `CapacityScheduler.checkAccess`.
//!
//! Transcript: `tests/transcripts/capacity/acls.txt`.

use super::CapacityScheduler;
use crate::config::{Groups, QueueSettings};
use crate::scheduler::{QueueAccess, QueueId};

impl CapacityScheduler {
    /// `checkAccess`. A queue that never existed is open to all, since the submission fails later anyway.
    pub fn check_access(&self, queue: &str, access: QueueAccess, user: &str, groups: &Groups) -> bool {
        let queue = self.queues.find(queue).or_else(|| self.queues.find_removed(queue));
        queue.is_none_or(|queue| self.has_access(queue, access, user, groups))
    }

    /// `ConfiguredYarnAuthorizer.checkPermission`: access to a queue is access to everything below it.
    fn has_access(&self, id: QueueId, access: QueueAccess, user: &str, groups: &Groups) -> bool {
        self.queues.upwards(id).filter(|queue| queue.acls_in_force).any(|queue| match access {
            QueueAccess::Submit => queue.settings.submitters.allows(user, groups),
            QueueAccess::Administer => queue.settings.administrators.allows(user, groups),
        })
    }

    /// Whether `user` may submit to a queue that does not exist yet. The ACLs of its ancestors count, and so do the
    /// ACLs that templates would give it (`getPermissionsForDynamicQueue`). If the queue once existed, its old ACLs
    /// count too.
    ///
    /// Quirk: `RMAppManager.createAndPopulateNewRMApp` checks nothing if the queue has no parent and can get none.
    pub fn has_access_to_dynamic_queue(&self, path: &str, user: &str, groups: &Groups) -> bool {
        let Some((parent, missing)) = self.parent_of_dynamic_queue(path) else { return true };
        let nearest = self.queues.find_removed(path).or(path.starts_with("root.").then_some(parent));
        let may_submit = |id| {
            self.has_access(id, QueueAccess::Submit, user, groups)
                || self.has_access(id, QueueAccess::Administer, user, groups)
        };
        self.templates_give_access(parent, &missing, user, groups) || nearest.is_some_and(may_submit)
    }

    /// The nearest ancestor that exists, and the names of the queues that are missing below it.
    fn parent_of_dynamic_queue<'a>(&self, path: &'a str) -> Option<(QueueId, Vec<&'a str>)> {
        let (parent, name) = path.rsplit_once('.')?;
        match self.queues.find(parent) {
            Some(id) if *self.queues[id].settings.path == *parent => Some((id, vec![name])),
            _ => self.determine_missing_parents(path).ok(),
        }
    }

    fn templates_give_access(&self, parent: QueueId, missing: &[&str], user: &str, groups: &Groups) -> bool {
        let mut queue = QueueSettings::clone(&self.queues[parent].settings);
        for (level, name) in (1..).zip(missing) {
            if queue.name().is_empty() {
                break;
            }
            let Ok(child) = self.settings.templates.child(&queue, name, level == missing.len()) else { break };
            if child.submitters.allows(user, groups) || child.administrators.allows(user, groups) {
                return true;
            }
            queue = child;
        }
        false
    }
}
