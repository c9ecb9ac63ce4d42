//! Queues that a submission brings about. Models `CapacitySchedulerQueueManager.createQueue`.
//!
//! A _managed_ parent (`auto-create-child-queue.enabled`) makes leaves from one template; see `managed_parent_queue`. A
//! _flexible_ parent (`auto-queue-creation-v2.enabled`) makes leaves and parents, with weights.
//!
//! Transcripts: `tests/transcripts/capacity/auto_created_queues.txt` and `managed_parent.txt`.

use std::sync::Arc;

use super::CapacityScheduler;
use super::queue_manager::ROOT;
use crate::config::Change;
use crate::config::QueueSource;
use crate::kernel::Kernel;
use crate::model::{Decision, Label, QueueState, Refusal, RefusalKind, units};
use crate::scheduler::{Cluster, QueueId};

impl CapacityScheduler {
    /// `getOrCreateQueueFromPlacementContext`: the queue that goes by `name`. If there is no such queue and a parent
    /// allows it, a leaf is made, with any parents that the leaf lacks.
    pub fn find_or_create_queue(
        &mut self,
        name: &str,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        self.queues.clear_caches();
        if let Some(queue) = self.queues.find(name) {
            return Ok(queue);
        } else if name.split('.').any(|part| part.trim().is_empty()) {
            return Err(self.queues.why_no_queue(name));
        }
        let (mut queue, missing) = self.determine_missing_parents(name)?;
        for (level, part) in (1..).zip(&missing) {
            queue = match self.queues.find(&format!("{}.{part}", self.queues[queue].settings.path)) {
                Some(existing) => existing,
                None => self.create_queue(queue, part, level == missing.len(), cluster, kernel).map_err(|why| {
                    RefusalKind::NoSuchQueue
                        .because(format!("there is no queue `{name}`, and it cannot be created: {why}"))
                })?,
            };
        }
        Ok(queue)
    }

    /// `determineMissingParents`: the nearest queue on the path that exists, and the names of the queues to make below
    /// it.
    pub(super) fn determine_missing_parents<'a>(&self, name: &'a str) -> Result<(QueueId, Vec<&'a str>), Refusal> {
        let ancestors = || {
            name.rmatch_indices('.').filter_map(|(dot, _)| Some((self.queues.find(&name[..dot])?, &name[dot + 1..])))
        };
        let nearest = ancestors().next();
        let (parent, rest) = nearest.ok_or_else(|| self.queues.why_no_queue(name))?;
        let settings = &self.queues[parent].settings;
        let missing: Vec<_> = rest.split('.').map(str::trim).collect();
        if settings.creation.managed.is_some() && missing.len() == 1 {
            return Ok((parent, missing));
        } else if settings.creation.flexible.is_none() || settings.creation.managed.is_some() {
            return Err(self.queues.why_no_queue(name));
        }
        let listed =
            self.queues.upwards(parent).map(|queue| &queue.settings).find(|it| it.source == QueueSource::Listed);
        let listed = listed.unwrap_or(settings);
        let levels = settings.depth() - listed.depth() + missing.len();
        match listed.creation.max_depth {
            limit if levels as i64 > limit.into() => Err(RefusalKind::NoSuchQueue.because(format!(
                "there is no queue `{name}`, and it would be {levels} levels below {}, which allows {limit} (maximum-queue-depth)",
                listed.path
            ))),
            _ => Ok((parent, missing)),
        }
    }

    /// `AbstractParentQueue.createNewQueue`, or `createLegacyAutoQueue` under a managed parent.
    fn create_queue(
        &mut self,
        parent: QueueId,
        name: &str,
        is_leaf: bool,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) -> Result<QueueId, String> {
        let above = self.queues[parent].settings.clone();
        let legacy_mode = self.settings.legacy_mode;
        let managed = above.creation.managed.as_ref();
        let flexible = above.creation.flexible;
        let most = managed.map(|it| it.max_queues).or(flexible).unwrap_or(0);
        if self.queues[parent].children.len() as i64 >= most.into() {
            return Err(format!(
                "{} is at its limit of {} (max-queues)",
                above.path,
                units::counted(most, "child queue")
            ));
        } else if managed.is_some() {
            self.queues.check_room_for_leaf(parent)?;
        } else if legacy_mode && !self.children_have_weights(parent) {
            return Err(format!("the children of {} would have to have weights, such as `2w`", above.path));
        }
        let settings = Arc::new(self.settings.templates.child(&above, name, is_leaf).map_err(|why| why.to_string())?);
        let id = self.queues.add(settings, Some(parent), &mut kernel.names);
        let is_stopped = self.queues[parent].state != QueueState::Running;
        let queue = &mut self.queues[id];
        queue.acls_in_force = false;
        if !queue.settings.state_is_set {
            queue.state = if is_stopped { QueueState::Stopped } else { QueueState::Running };
        }
        self.queues[parent].children.push(id);
        self.queues[parent].last_submitted = kernel.now;
        self.queues.index_names();
        if managed.is_some() {
            self.queues.initial_leaf_queue_configuration(id, legacy_mode, cluster);
        }
        if cluster.has(Change::SharesBeforeLimits) {
            self.update_children(parent, cluster, kernel);
        } else {
            self.set_up_managed_leaf(id, parent, cluster, kernel);
        }
        let queue = &self.queues[id];
        kernel.decided(|| Decision::QueueCreated {
            queue: queue.settings.path.clone(),
            guaranteed: queue.partitions[Label::NONE].guaranteed,
        });
        Ok(id)
    }

    /// Divides a parent afresh after it has gained or lost a child.
    ///
    /// Quirk: without the legacy mode, `updateClusterResource` starts from the parent's parent, so the parent's siblings
    /// are worked out afresh too.
    pub(super) fn update_children(&mut self, parent: QueueId, cluster: &Cluster, kernel: &mut Kernel) {
        let top = if self.settings.legacy_mode { parent } else { self.queues[parent].parent.unwrap_or(ROOT) };
        self.update_cluster_resource(top, cluster.size(), &self.settings.clone(), cluster, kernel);
    }

    fn children_have_weights(&self, parent: QueueId) -> bool {
        let parent = &self.queues[parent];
        let has_weight =
            |&child: &QueueId| parent.labels.iter().any(|&label| self.queues[child].partitions[label].weight.is_some());
        parent.children.is_empty() || parent.children.iter().any(has_weight)
    }
}
