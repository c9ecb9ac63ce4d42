//! A restart. Models `ResourceManager.recover` and `RMAppManager.recoverApplication`.
//!
//! The new ResourceManager has only the state store. Nodes and AMs find that it does not know them, register again, and
//! tell it the rest.
//!
//! Transcript: `tests/transcripts/rm/restart.txt`.

use super::rm_app_attempt::RmAppAttempt;
use super::rm_state_store::{ApplicationAttemptStateData, ApplicationStateData};
use super::{Reply, ResourceManager, RmApp, SERVICES, YarnException};
use crate::model::{
    AppId, AppManagerEvent, AttemptId, Event, NodeId, Note, RecoveryStep, RmAppAttemptEvent, RmAppEvent, RmAppState,
    RmNodeEvent, SchedulerEvent, Text, UpdatedContainerInfo,
};
use crate::scheduler::PlacementContext;

impl ResourceManager {
    pub(super) fn restart(&mut self) -> Result<Reply, YarnException> {
        let old = self.replace(self.files.clone(), self.kernel.now)?;
        self.store = old.store;
        self.node_reports = old.node_reports;
        self.excluded = old.excluded;
        self.set_decommissioned_nms();
        let apps = self.store.stored_apps();
        self.scheduler.take_over_from(&old.scheduler, apps > Some(0), self.kernel.now);
        if let Some((node, _)) = self.scheduler.cluster.labels.assignments().next() {
            self.kernel.post(Event::Scheduler(SchedulerEvent::NodeLabelsUpdate(node)));
        }
        let epoch = self.scheduler.cluster.epoch;
        let step = apps.map_or(RecoveryStep::NothingStored, |apps| RecoveryStep::Loaded { apps, epoch });
        self.kernel.note(|| Note::Recovery(step));
        if apps.is_some() {
            self.recover_reservations(old.reservation_system);
        }
        for id in self.store.ids().collect::<Vec<_>>() {
            self.recover_application(id);
            self.handle_app(id, &RmAppEvent::Recover);
        }
        if self.settings.preserve_work {
            self.scheduler.expect_containers_of(old.scheduler);
        }
        SERVICES.start(&mut self.kernel);
        Ok(Reply::None)
    }

    fn recover_application(&mut self, id: AppId) {
        let Some(stored) = self.store.app(id) else { return };
        let ApplicationStateData {
            ref submission,
            priority,
            am_resource,
            max_attempts,
            submitted,
            expiry,
            launched,
            end,
            ..
        } = *stored;
        let label =
            self.normalize_node_label_expression(self.given_am_label(submission.label.as_deref()), &stored.queue);
        let am_label = am_resource.and(label).map(|label| self.kernel.names.intern_label(&label));
        let policy = self.scheduler.policy();
        let context = PlacementContext { name: &submission.name, user: &submission.user, queue: &stored.queue };
        let max = self.scheduler.maximum_resource_capability(&stored.queue, &self.kernel);
        // The placement rules may turn the application away, but they do not move it. Capacity heeds the rules only
        // where they complete a short name.
        let completes = |path: &Text| path.rsplit('.').next() == Some(&stored.queue);
        let placed = policy.place_application(context, &self.files.groups).ok().flatten();
        let placed = placed.filter(|path| self.capacity().is_none() || completes(path));
        let completed = placed.clone().filter(|_| self.capacity().is_some());
        let app = RmApp {
            id,
            submission: submission.clone(),
            user: self.kernel.names.intern_user(&submission.user),
            queue: completed.or_else(|| policy.queue_path(&stored.queue)).unwrap_or_else(|| stored.queue.clone()),
            named_queue: stored.queue.clone(),
            placed_by_rule: placed.is_some(),
            priority,
            am_resource: am_resource.map(|size| policy.normalize(&self.scheduler.cluster, size, max)),
            am_label,
            max_attempts,
            attempts: stored.attempts.iter().map(load_attempt).collect(),
            submitted,
            expiry,
            launched,
            ended: end.map(|(_, time)| time),
            diagnostics: stored.diagnostics.clone(),
            ..RmApp::default()
        };
        self.apps.insert_sorted(id, Box::new(app));
    }

    /// `RMAppRecoveredTransition`. The scheduler is called directly, so that it is ready before any node or AM is.
    pub(super) fn recover_app(&mut self, id: AppId) -> RmAppState {
        let app = &self.apps[&id];
        let end = self.store.app(id).and_then(|stored| stored.end);
        let attempts = app.attempts.len() as u32;
        if let Some(expiry) = app.expiry.filter(|_| end.is_none()) {
            self.app_lifetime_monitor.register(id, expiry);
        }
        if end.is_none() && attempts == 0 {
            self.scheduler.handle(&SchedulerEvent::AppAdded(Box::new(app.app_added_event())), &mut self.kernel);
            return RmAppState::Submitted;
        } else if end.is_none() {
            self.scheduler.add_application_on_recovery(&app.app_added_event(), &mut self.kernel);
            let usage = self.store.app(id).map(|stored| stored.usage).unwrap_or_default();
            self.scheduler.cluster.apps.update(id, |app| app.meter.ended = usage);
        }
        for number in 1..=attempts {
            self.handle_attempt(AttemptId { app: id, number }, &RmAppAttemptEvent::Recover);
        }
        let Some((state, _)) = end else { return RmAppState::Accepted };
        self.kernel.post(Event::AppManager(id, AppManagerEvent::AppCompleted));
        state
    }

    /// `recoverContainersOnNode`: goes through the containers that a node had when it registered. The node is told to
    /// stop each running container that no attempt owns.
    pub(super) fn recover_containers_on_node(&mut self, node: NodeId, containers: &UpdatedContainerInfo) {
        let running = containers.launched.iter().map(|&id| (id, None));
        let reported = running.chain(containers.finished.iter().map(|done| (done.id, Some(done.exit))));
        for (id, exit) in reported.filter(|_| self.settings.preserve_work) {
            let inherits = self.apps.get(&id.app()).is_some_and(|app| app.submission.keep_containers);
            if !self.scheduler.recover_container(id, node, exit, inherits, &mut self.kernel) && exit.is_none() {
                self.kernel.note(|| Note::Recovery(RecoveryStep::Orphan(id)));
                self.kernel.post(Event::Node(node, RmNodeEvent::CleanupContainer(id)));
            }
        }
    }
}

fn load_attempt(stored: &ApplicationAttemptStateData) -> RmAppAttempt {
    let mut attempt = RmAppAttempt::default();
    attempt.is_recovered = true;
    attempt.am_container = stored.am_container;
    attempt.am_exit = stored.am_exit;
    attempt.reported_status = stored.status;
    attempt.progress = if stored.end.is_some() { 1.0 } else { 0.0 };
    attempt
}
