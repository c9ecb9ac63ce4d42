//! What Fair reports of an application whose master has no container. Models the calls of
//! `FSAppAttempt.updateAMDiagnosticMsg`.

use super::FairScheduler;
use crate::model::{AmWait, Limit};
use crate::scheduler::{Cluster, SchedulerApplication, SchedulerNode};

impl FairScheduler {
    /// What a runnable application notes when it is offered this node.
    pub fn diagnostics(&self, app: &SchedulerApplication, node: &SchedulerNode, cluster: &Cluster) -> Option<AmWait> {
        let need = self.pending_am_resource(app)?;
        let is_reserved = node.reserved.is_some_and(|container| container.app() == app.id);
        if (node.reserved.is_some() && !is_reserved) || app.attempt.is_place_blacklisted(node) {
            return None;
        } else if self.check_am_share_limit(app, cluster).is_err() {
            return Some(AmWait::MaxAmShare { need });
        }
        match self.has_container_for_node(app, app.attempt.scheduling_info.next_key(None)?, node, cluster) {
            Err(Limit::QueueMax { .. }) => {
                Some(AmWait::MaxShare { need, max: self.queues[app.queue].max_share(cluster) })
            }
            Ok(()) if !need.fits_in(node.free()) => Some(AmWait::NoRoom { need, is_reserved }),
            _ => None,
        }
    }
}
