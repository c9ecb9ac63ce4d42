//! Who may submit to a queue, and who may administer it. Models `FairScheduler.checkAccess` and `FSQueue.hasAccess`.
//!
//! Transcript: `tests/transcripts/fair/acls.txt`.

use super::FairScheduler;
use super::queue_manager::paths_upwards;
use crate::config::{Groups, rooted_path};
use crate::scheduler::QueueAccess;

impl FairScheduler {
    /// `checkAccess`. A queue that does not exist has no administrators, and takes submissions if its nearest ancestor
    /// does.
    pub fn check_access(&self, queue: &str, access: QueueAccess, user: &str, groups: &Groups) -> bool {
        let path = rooted_path(queue);
        match access {
            _ if self.queues.find(&path).is_some() => self.acls_allow(&path, access, user, groups),
            QueueAccess::Submit => self.may_submit(&self.queues[self.queues.nearest(&path)].path, user, groups),
            QueueAccess::Administer => false,
        }
    }

    pub(super) fn may_submit(&self, path: &str, user: &str, groups: &Groups) -> bool {
        [QueueAccess::Submit, QueueAccess::Administer].iter().any(|&access| self.acls_allow(path, access, user, groups))
    }

    /// Access to a queue is access to everything below it.
    fn acls_allow(&self, path: &str, access: QueueAccess, user: &str, groups: &Groups) -> bool {
        paths_upwards(path).filter_map(|path| self.acls.get(path)).any(|queue| match access {
            QueueAccess::Submit => queue.submitters.allows(user, groups),
            QueueAccess::Administer => queue.administrators.allows(user, groups),
        })
    }
}
