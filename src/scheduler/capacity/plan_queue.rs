//! A reservable queue, with a leaf for each reservation that is under way and a default leaf for the rest of its
//! capacity. Models `PlanQueue` and `ReservationQueue`, and what `CapacitySchedulerPlanFollower` does to them.
//!
//! Transcript: `tests/transcripts/capacity/plan_queue.txt`.

use std::sync::Arc;

use super::CapacityScheduler;
use super::cs_queue::CsQueue;
use crate::config::{Change, PartitionSettings, QueueSettings};
use crate::kernel::Kernel;
use crate::model::{
    AppAddedEvent, AppId, CheckStage, Label, Note, PlanStep, Refusal, RefusalKind, Resource, Scale, Text,
};
use crate::scheduler::{Cluster, QueueId};

/// `CSQueueUtils.EPSILON`.
const SLACK: f32 = 0.001;
/// Quirk: `PlanQueue` goes by this, whatever `maximum-applications` says for the cluster.
const DEFAULT_MAX_APPLICATIONS: f32 = 10_000.0;

/// The name of the default leaf that the plan follower makes. It takes the place of the leaf that the configuration
/// has brought about, which is named after the plan's short name.
pub fn default_queue_of(plan: &str) -> String {
    format!("{plan}-default")
}

impl CapacityScheduler {
    fn find_plan(&self, name: &str) -> Option<&QueueSettings> {
        Some(&*self.queues[self.queues.find(name)?].settings).filter(|queue| queue.creation.is_reservable)
    }

    /// `handleMoveToPlanQueue`: what is sent to a reservable queue goes to its default leaf.
    ///
    /// Quirk: `getDefaultReservationQueueName` adds to the name as it was given. So that must be the short name until the
    /// plan follower has run, and the full path from then on.
    pub fn handle_move_to_plan_queue(&self, name: &str) -> String {
        if self.find_plan(name).is_some() { default_queue_of(name) } else { name.into() }
    }

    /// `resolveReservationQueueName`: the same for a submission, unless it names a reservation.
    pub(super) fn resolve_reservation_queue_name(
        &self,
        added: &AppAddedEvent,
        stage: CheckStage,
    ) -> Result<String, Refusal> {
        let (Some(reservation), Some(plan)) = (added.reservation, self.find_plan(&added.queue)) else {
            return Ok(self.handle_move_to_plan_queue(&added.queue));
        };
        let name = reservation.to_string();
        let parent = self.queues.find(&name).and_then(|id| self.queues[id].parent);
        match parent.map(|parent| self.path_of(parent)) {
            Some(parent) if parent == added.queue => Ok(name),
            Some(parent) => Err(format!("{name} belongs to {parent}, which must be named by this full path").into()),
            None if stage == CheckStage::Recovery => Ok(default_queue_of(&added.queue)),
            None => Err(RefusalKind::InactiveReservation.because(format!("{name} is not under way in {}", plan.path))),
        }
    }

    pub fn plan_queue<'a>(&'a mut self, path: &str, cluster: &'a mut Cluster) -> Option<PlanQueue<'a>> {
        let id = self.find_plan(path).and(self.queues.find(path))?;
        Some(PlanQueue { capacity: self, cluster, id })
    }
}

impl CsQueue {
    /// `ReservationQueue.updateQuotas`: each leaf has the limits on applications that the whole plan would have.
    pub(super) fn update_quotas(&mut self, cluster: &Cluster) {
        let settings = self.leaf().settings;
        let all = settings.max_apps.unwrap_or((DEFAULT_MAX_APPLICATIONS * self.template_share.unwrap_or(0.0)) as i32);
        let per_user = (all as f32 * (settings.min_user_limit_percent / 100.0) * settings.user_limit_factor) as i32;
        let is_unlimited = settings.user_limit_factor == -1.0 && cluster.has(Change::UnlimitedUserLimitFactor);
        self.leaf_mut().max_apps = all;
        self.leaf_mut().max_apps_per_user = if is_unlimited { all } else { per_user };
    }
}

/// The leaves are given by their short names.
pub struct PlanQueue<'a> {
    capacity: &'a mut CapacityScheduler,
    cluster: &'a mut Cluster,
    id: QueueId,
}

impl PlanQueue<'_> {
    pub fn scale(&self) -> Scale {
        self.cluster.scale
    }

    fn share_of(&self, queue: QueueId) -> Resource {
        self.cluster.size().multiply(self.capacity.queues[queue].partitions[Label::NONE].absolute_capacity)
    }

    /// `getPlanResources`: the queue's guarantee is all that the plan can hand out.
    pub fn resources(&self) -> Resource {
        self.share_of(self.id)
    }

    /// `getReservationQueueResourceIfExists`.
    pub fn resources_of(&self, leaf: &str) -> Resource {
        self.find(leaf).map_or(Resource::ZERO, |leaf| self.share_of(leaf))
    }

    pub fn default_leaf(&self) -> String {
        default_queue_of(&self.capacity.path_of(self.id))
    }

    pub fn leaves(&self) -> Vec<String> {
        let queues = &self.capacity.queues;
        queues[self.id].children.iter().map(|&leaf| queues[leaf].settings.name().into()).collect()
    }

    fn find(&self, leaf: &str) -> Option<QueueId> {
        let queues = &self.capacity.queues;
        queues[self.id].children.iter().copied().find(|&child| queues[child].settings.name() == leaf)
    }

    pub fn path_of(&self, leaf: &str) -> Text {
        format!("{}.{leaf}", self.capacity.path_of(self.id)).into()
    }

    /// `addReservationQueue`: makes a leaf without capacity, unless there is one of that name.
    pub fn add_leaf(&mut self, name: &str, kernel: &mut Kernel) {
        let path = self.path_of(name);
        let capacity = &mut *self.capacity;
        // Every leaf of a plan has the same settings, and a plan always has a leaf.
        let Some(&sibling) =
            capacity.queues[self.id].children.first().filter(|_| capacity.queues.find(&path).is_none())
        else {
            return;
        };
        let partitions = vec![PartitionSettings::percentage(Text::default(), 0.0, 0.0)];
        let settings = QueueSettings { path: path.clone(), partitions, ..(*capacity.queues[sibling].settings).clone() };
        let id = capacity.queues.add(Arc::new(settings), Some(self.id), &mut kernel.names);
        let [plan, leaf] = capacity.queues.both_mut(self.id, id);
        leaf.state = plan.state;
        leaf.note_template_share(plan);
        leaf.update_quotas(self.cluster);
        leaf.leaf_mut().cached_limit_for_headroom = self.cluster.size();
        leaf.set_queue_resource_limits_info();
        capacity.queues[self.id].children.push(id);
        capacity.queues.index_names();
        capacity.queues.clear_caches();
        kernel.note(|| Note::Plan(PlanStep::QueueAdded(path)));
        kernel.mark_activity();
    }

    /// The part of the plan that a leaf is entitled to.
    pub fn entitlement(&self, leaf: &str) -> Option<f32> {
        Some(self.capacity.queues[self.find(leaf)?].partitions[Label::NONE].capacity)
    }

    /// `setEntitlement`, which does nothing if the leaves would then have more than the whole plan.
    ///
    /// Quirk: only the leaf's fractions change. Its guarantee and its maximum stay the resources that they were, which
    /// for a new leaf is none at all, until a change to the cluster calls `updateClusterResource`.
    pub fn set_entitlement(&mut self, leaf: &str, capacity: f32, max_capacity: f32) {
        let Some(id) = self.find(leaf) else { return };
        let queues = &mut self.capacity.queues;
        let entitled = |leaf: QueueId| queues[leaf].partitions[Label::NONE].capacity;
        let sum =
            queues[self.id].children.iter().fold(0.0, |sum, &leaf| sum + entitled(leaf)) - entitled(id) + capacity;
        if !(0.0..1.0 + SLACK).contains(&sum) || !(0.0..=1.0).contains(&capacity) {
            return;
        }
        let [plan, leaf] = queues.both_mut(self.id, id);
        let part = &mut leaf.partitions[Label::NONE];
        part.capacity = capacity;
        part.max_capacity = max_capacity;
        part.update_absolute_capacities(&plan.partitions[Label::NONE], false);
        let settings = Arc::make_mut(&mut leaf.settings);
        settings.partitions[0] = PartitionSettings::percentage(Text::default(), capacity, max_capacity);
        settings.capacity = capacity;
        queues.clear_caches();
    }

    /// `getAppsInQueue`: the pending applications, and then the active ones.
    pub fn apps_in(&self, leaf: &str) -> Vec<AppId> {
        let Some(leaf) = self.find(leaf).map(|id| self.capacity.queues[id].leaf()) else { return Vec::new() };
        leaf.pending.iter().chain(&leaf.active).map(|entry| entry.app).collect()
    }

    /// `moveAppsInQueueSync`, for one application. Quirk: the scheduler is called directly, so the ResourceManager goes
    /// on reporting the application's earlier queue.
    pub fn move_to_default_leaf(&mut self, app: AppId, kernel: &mut Kernel) {
        let mark = kernel.mark();
        _ = self.capacity.move_application(self.cluster, app, &self.default_leaf(), kernel);
        // One step tells of all these moves.
        kernel.forget_notes_since(mark);
    }

    /// `removeQueue`, which leaves a leaf that still counts an application.
    pub fn remove_leaf(&mut self, leaf: &str) {
        if let Some(id) = self.find(leaf).filter(|&id| self.capacity.queues[id].num_applications() == 0) {
            self.capacity.queues.remove(id);
        }
    }
}
