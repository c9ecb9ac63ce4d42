//! Whether a queue takes a new application. Models `CapacityScheduler.addApplication` and
//! `AbstractLeafQueue.validateSubmitApplication`.
//!
//! Transcript: `tests/transcripts/capacity/maximum_applications.txt`.

use super::CapacityScheduler;
use super::cs_queue::CsQueue;
use super::queue_manager::ROOT;
use crate::config::{CapacitySettings, Change, QueueSource};
use crate::kernel::{Checklist, Kernel};
use crate::model::{
    AppAddedEvent, AppInQueue, CheckStage, Condition, Label, QueueState, Refusal, RefusalKind, RefusalMessage,
    Resource, Text, UserId, units,
};
use crate::scheduler::{Cluster, QueueId};

impl CapacityScheduler {
    /// `addApplication`: checks the cluster's `maximum-applications`, finds the leaf, and then checks the leaf's
    /// limits.
    pub(super) fn submit_application(
        &mut self,
        added: &AppAddedEvent,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        self.queues.clear_caches();
        let list = Checklist { app: added.app, stage: CheckStage::Admission };
        let name = self.resolve_reservation_queue_name(added, list.stage)?;
        let apps = self.queues[ROOT].apps;
        let limit = self.settings.max_apps;
        if !list.check(kernel, apps < limit, || Condition::ClusterApps { apps: apps.into(), limit }) {
            let limit = units::counted(self.settings.max_apps, "application");
            return Err(RefusalKind::ClusterApps(self.settings.max_apps)
                .because(format!("the cluster is at its limit of {limit} (maximum-applications)"))
                .told_as(RefusalMessage::SystemAppLimit(added.app)));
        }
        let named =
            AppInQueue { app: added.app, user: kernel.names.user(added.user).clone(), queue: added.queue.clone() };
        let queue = self.leaf_for(&name, added, list, cluster, kernel).map_err(|why| {
            why.told_as(self.queues.find(&added.queue).map(|_| RefusalMessage::NonLeafQueue(named.clone())))
        })?;
        let settings = &self.queues[queue].settings;
        if settings.source == QueueSource::Managed
            && !list.check(kernel, added.placed_by_rule, || Condition::PlacedByRule { queue: settings.path.clone() })
        {
            let why =
                format!("only a mapping rule can place an application in {}, whose parent manages it", settings.path);
            return Err(Refusal::from(why).told_as(RefusalMessage::ManagedQueueNamed(named)));
        }
        self.validate_submit_application(queue, added.user, list, kernel)?;
        self.add_application_to_queues(queue, list, kernel)?;
        Ok(queue)
    }

    /// `addApplicationOnRecovery`: takes back an application from before a restart, whatever the limits now say. A
    /// stopped queue drains instead of refusing.
    ///
    /// Quirk: `addApplicationOnRecovery` ignores a refusal by `submitApplication`, so the application runs without
    /// being counted by the leaf's ancestors.
    pub fn add_application_on_recovery(
        &mut self,
        added: &AppAddedEvent,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        let list = Checklist { app: added.app, stage: CheckStage::Recovery };
        let name = self.resolve_reservation_queue_name(added, list.stage)?;
        let id = self.leaf_for(&name, added, list, cluster, kernel)?;
        let mut next = Some(id);
        while let Some(stopped) = next.filter(|&queue| self.queues[queue].state == QueueState::Stopped) {
            self.queues[stopped].state = QueueState::Draining;
            next = self.queues[stopped].parent;
        }
        if self.validate_submit_application(id, added.user, list, kernel).is_ok() {
            _ = self.add_application_to_queues(id, list, kernel);
        }
        Ok(id)
    }

    /// `AbstractParentQueue.submitApplication`: counts an application into a leaf and its ancestors, which must all be
    /// running.
    pub(super) fn add_application_to_queues(
        &mut self,
        id: QueueId,
        list: Checklist,
        kernel: &mut Kernel,
    ) -> Result<(), Refusal> {
        for (height, ancestor) in self.queues.upwards(id).enumerate().skip(1) {
            let apps = ancestor.apps.into();
            check_running(ancestor, list, kernel, |queue, state| Condition::AncestorCounts {
                queue,
                height,
                state,
                apps,
            })?;
        }
        self.queues.update_upwards(id, |queue| queue.apps += 1);
        self.queues[id].last_submitted = kernel.now;
        Ok(())
    }

    fn leaf_for(
        &mut self,
        name: &str,
        added: &AppAddedEvent,
        list: Checklist,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        let found = match cluster.has(Change::QueuePaths) {
            true => self.find_or_create_queue(name, cluster, kernel),
            false => self.find_by_short_name(name, added.placed_by_rule, cluster, kernel),
        };
        self.check_target(name, found, list, kernel)
    }

    /// The queue that was `found` by this name must be a leaf.
    pub(super) fn check_target(
        &self,
        name: &str,
        found: Result<QueueId, Refusal>,
        list: Checklist,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        let path = || found.as_ref().map_or_else(|_| name.into(), |&id| self.path_of(id));
        list.check(kernel, found.is_ok(), || Condition::QueueExists { queue: path() });
        let leaf = self.check_leaf(found.clone()?);
        list.check(kernel, leaf.is_ok(), || Condition::QueueIsLeaf { queue: path() });
        leaf
    }

    pub fn path_of(&self, queue: QueueId) -> Text {
        self.queues[queue].settings.path.clone()
    }

    pub fn is_leaf(&self, path: &str) -> bool {
        self.queues.find(path).is_some_and(|id| self.queues[id].leaf.is_some())
    }

    pub(super) fn get_and_check_leaf_queue(&self, name: &str) -> Result<QueueId, Refusal> {
        self.check_leaf(self.queues.find(name).ok_or_else(|| self.queues.why_no_queue(name))?)
    }

    fn check_leaf(&self, id: QueueId) -> Result<QueueId, Refusal> {
        let CsQueue { leaf, settings, .. } = &self.queues[id];
        leaf.as_ref()
            .map(|_| id)
            .ok_or_else(|| format!("{} has child queues, and only a leaf takes applications", settings.path).into())
    }

    /// `validateSubmitApplication`: the leaf must be running, and below its limits on applications in all and for this
    /// user.
    ///
    /// Quirk: `AbstractParentQueue.validateSubmitApplication` does not ask its own parent, so only the leaf's parent
    /// must be running too.
    pub(super) fn validate_submit_application(
        &mut self,
        id: QueueId,
        user: UserId,
        list: Checklist,
        kernel: &mut Kernel,
    ) -> Result<(), Refusal> {
        let queue = &mut self.queues[id];
        check_running(queue, list, kernel, |queue, state| Condition::QueueRunning { queue, state })?;
        let path = queue.settings.path.clone();
        let all = queue.leaf().max_apps;
        let per_user = queue.leaf().max_apps_per_user;
        // The leaves of a managed parent may have no capacity for now, so their limits are not enforced.
        let is_limited =
            queue.settings.source != QueueSource::Managed || !self.hadoop.has(Change::MaxApplicationsByLabel);
        let apps = queue.num_applications();
        let in_queue = || Condition::QueueApps { queue: path.clone(), apps, limit: all };
        if is_limited && !list.check(kernel, apps < all.into(), in_queue) {
            return Err(RefusalKind::QueueApps(all)
                .because(format!("{path} is at its limit of {}", units::counted(all, "application")))
                .told_as(RefusalMessage::QueueAppLimit { app: list.app, queue: path, apps }));
        }
        queue.add_user_if_absent(user, kernel);
        let apps = queue.leaf().users.apps_of(user);
        let of_user = || Condition::UserApps { queue: path.clone(), user, apps: apps.into(), limit: per_user };
        if is_limited && !list.check(kernel, apps < per_user, of_user) {
            let name = kernel.names.user(user);
            let limit = units::counted(per_user, "application");
            return Err(RefusalKind::QueueApps(per_user)
                .because(format!("{name} is at the limit of {limit} for one user in {path}"))
                .told_as(RefusalMessage::UserAppLimit { to: queue.with_app(list.app, user, &kernel.names), apps }));
        }
        let Some(parent) = self.queues.upwards(id).nth(1) else { return Ok(()) };
        check_running(parent, list, kernel, |queue, state| Condition::ParentRunning { queue, state })
    }
}

impl CsQueue {
    /// `updateMaximumApplications`: unless the leaf has its own `maximum-applications`, it gets the part of the
    /// cluster's limit that it has of the cluster.
    pub fn update_maximum_applications(&mut self, global: &CapacitySettings, cluster: &Cluster) {
        if self.settings.source == QueueSource::Reservation && !cluster.has(Change::MaxApplicationsByLabel) {
            return self.update_quotas(cluster);
        }
        let settings = self.leaf().settings;
        let base = global.max_apps_per_queue.map_or(global.max_apps, |limit| limit.min(global.max_apps));
        let is_flat = global.max_apps_per_queue.is_some() && !self.settings.is_absolute(global.legacy_mode);
        let all = settings.max_apps.unwrap_or_else(|| {
            if !cluster.has(Change::MaxApplicationsByLabel) {
                return self.max_apps_without_labels(global);
            }
            if is_flat || (!global.legacy_mode && cluster.size() == Resource::ZERO) {
                return base;
            }
            self.labels
                .iter()
                .map(|&label| (base as f32 * self.partitions[label].absolute_capacity) as i32)
                .fold(-1, i32::max)
        });
        // `updateMaxAppsPerUser`.
        let per_user = (all as f32 * (settings.min_user_limit_percent / 100.0) * settings.user_limit_factor) as i32;
        let is_unlimited = settings.user_limit_factor == -1.0 && cluster.has(Change::UnlimitedUserLimitFactor);
        let leaf = self.leaf_mut();
        leaf.max_apps = all;
        leaf.max_apps_per_user = if is_unlimited { all } else { per_user.min(all) };
    }

    /// Without [`Change::MaxApplicationsByLabel`], only the unlabelled nodes count. A managed leaf goes by its template,
    /// whether or not it has been given that capacity.
    fn max_apps_without_labels(&self, global: &CapacitySettings) -> i32 {
        let part = &self.partitions[Label::NONE];
        let share = self.template_share.unwrap_or(part.absolute_capacity);
        match global.max_apps_per_queue {
            Some(limit) if part.min_size.is_zero() => limit,
            limit => (limit.unwrap_or(global.max_apps) as f32 * share) as i32,
        }
    }
}

fn check_running(
    queue: &CsQueue,
    list: Checklist,
    kernel: &mut Kernel,
    condition: impl FnOnce(Text, QueueState) -> Condition,
) -> Result<(), Refusal> {
    let CsQueue { settings, state, .. } = queue;
    if list.check(kernel, *state == QueueState::Running, || condition(settings.path.clone(), *state)) {
        return Ok(());
    }
    let why = RefusalKind::QueueClosed.because(format!("{} is {state} and takes no new applications", settings.path));
    Err(why.told_as(RefusalMessage::QueueStopped { app: list.app, queue: settings.path.clone() }))
}
