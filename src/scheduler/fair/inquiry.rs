//! Fair's answers to an [`Inquiry`](crate::scheduler::Inquiry). This module models nothing in Hadoop.

use super::FairScheduler;
use crate::kernel::Kernel;
use crate::model::{Limit, Millis, Resource, SchedulerRequestKey};
use crate::scheduler::{Cluster, Finding, SchedulerApplication, SchedulerNode};

impl FairScheduler {
    pub fn admission_findings(&self, app: &SchedulerApplication, kernel: &Kernel) -> Vec<Finding> {
        if !self.queues[app.queue].non_runnable_apps.contains(&app.id) {
            return Vec::new();
        }
        let verdict = self.can_app_be_runnable(app.user, app.queue, kernel);
        vec![verdict.map_or_else(Finding::Limit, |()| Finding::NotRechecked { for_am_limit: false })]
    }

    pub fn limit_findings(&self, app: &SchedulerApplication, need: Resource, cluster: &Cluster) -> Vec<Finding> {
        let ams = self.check_am_share_limit(app, cluster).err().map(Finding::Limit);
        let maxima =
            self.queues.upwards(app.queue).filter_map(|id| match self.queues[id].fits_in_max_share(need, cluster) {
                Err(Limit::QueueMax { queue, used, limit }) => Some(Finding::Maximum { queue, used, max: limit }),
                _ => None,
            });
        // A maximum of the whole cluster only repeats that the nodes are full.
        let binds =
            |finding: &Finding| !matches!(finding, Finding::Maximum { max, .. } if cluster.size().fits_in(*max));
        ams.into_iter().chain(maxima.filter(binds)).collect()
    }

    pub fn lacks_preemption_timeout(&self, app: &SchedulerApplication) -> bool {
        self.preemption_timeouts(app.queue).longest().is_none()
    }

    pub fn verdict(
        &self,
        app: &SchedulerApplication,
        key: SchedulerRequestKey,
        node: &SchedulerNode,
        cluster: &Cluster,
        now: Millis,
    ) -> Result<(), Limit> {
        if app.attempt.is_place_blacklisted(node) {
            return Err(Limit::Blacklisted);
        }
        // The queues' maxima are the last of these checks, and have nothing to do with the node.
        match self.has_container_for_node(app, key, node, cluster) {
            Ok(()) | Err(Limit::QueueMax { .. }) => {}
            Err(limit) => return Err(limit),
        }
        let need = self
            .pick_ask(app, key, node, self.allowed_locality_level(app.id, key, cluster.nodes.len(), now), cluster, now)?
            .size;
        if need.fits_in(node.free()) { Ok(()) } else { Err(Limit::NoRoom { need, free: node.free() }) }
    }
}
