//! The state store. Models `RMStateStore`: `NullRMStateStore` while recovery is off, and otherwise
//! `MemoryRMStateStore`.
//!
//! The store holds only what the ResourceManager cannot learn again from nodes and AMs. So it has no requests, and no
//! containers but the AMs' own.
//!
//! Transcript: `tests/transcripts/rm/restart.txt`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{ApplicationSubmissionContext, RmApp, RmApps};
use crate::kernel::Kernel;
use crate::model::{
    AppId, AppUsage, AttemptId, Container, Event, ExitStatus, FinalApplicationStatus, Millis, Resource,
    RmAppAttemptEvent, RmAppAttemptState, RmAppEvent, RmAppState, RmStateStoreEvent, Text,
};

#[derive(Clone, Debug)]
pub struct RmStateStore {
    /// The applications on record; `None` for the null store, which confirms every write and keeps nothing.
    apps: Option<BTreeMap<AppId, ApplicationStateData>>,
}

/// `ApplicationStateData`.
#[derive(Clone, Debug)]
pub struct ApplicationStateData {
    pub submission: Arc<ApplicationSubmissionContext>,
    pub queue: Text,
    pub priority: i32,
    /// The size asked for, and from the launch on the size granted.
    pub am_resource: Option<Resource>,
    pub max_attempts: u32,
    pub submitted: Millis,
    pub expiry: Option<Millis>,
    pub launched: Option<Millis>,
    /// How and when the application ended.
    pub end: Option<(RmAppState, Millis)>,
    pub diagnostics: Option<Text>,
    pub usage: AppUsage,
    /// An attempt is stored once it has a master, or has ended.
    pub attempts: Vec<ApplicationAttemptStateData>,
}

/// `ApplicationAttemptStateData`.
#[derive(Clone, Copy, Debug)]
pub struct ApplicationAttemptStateData {
    pub am_container: Option<Container>,
    pub end: Option<RmAppAttemptState>,
    pub status: Option<FinalApplicationStatus>,
    pub am_exit: Option<ExitStatus>,
}

impl RmStateStore {
    pub(super) fn new(recovery: bool) -> Self {
        Self { apps: recovery.then(BTreeMap::new) }
    }

    /// How many applications the store holds; `None` for the null store.
    pub fn stored_apps(&self) -> Option<usize> {
        self.apps.as_ref().map(BTreeMap::len)
    }

    pub fn app(&self, id: AppId) -> Option<&ApplicationStateData> {
        self.apps.as_ref()?.get(&id)
    }

    pub fn ids(&self) -> impl Iterator<Item = AppId> {
        self.apps.iter().flat_map(BTreeMap::keys).copied()
    }

    /// A write that does not queue, because its caller waits for it.
    pub(super) fn update(&mut self, id: AppId, change: impl FnOnce(&mut ApplicationStateData)) {
        if let Some(record) = self.apps.as_mut().and_then(|apps| apps.get_mut(&id)) {
            change(record);
        }
    }

    pub(super) fn handle(&mut self, event: RmStateStoreEvent, apps: &RmApps, kernel: &mut Kernel) {
        self.write(event, apps, kernel.now);
        kernel.post(match event {
            RmStateStoreEvent::StoreApp(app) => Event::App(app, RmAppEvent::AppNewSaved),
            RmStateStoreEvent::UpdateApp { app, is_end: true } => Event::App(app, RmAppEvent::AppUpdateSaved),
            RmStateStoreEvent::StoreAppAttempt(attempt) => Event::Attempt(attempt, RmAppAttemptEvent::AttemptNewSaved),
            RmStateStoreEvent::UpdateAppAttempt(attempt) => {
                Event::Attempt(attempt, RmAppAttemptEvent::AttemptUpdateSaved)
            }
            RmStateStoreEvent::UpdateApp { is_end: false, .. } | RmStateStoreEvent::RemoveApp(_) => return,
        });
    }

    fn write(&mut self, event: RmStateStoreEvent, apps: &RmApps, now: Millis) -> Option<()> {
        let records = self.apps.as_mut()?;
        match event {
            RmStateStoreEvent::StoreApp(id) => {
                records.insert(id, ApplicationStateData::of(apps.get(&id)?));
            }
            RmStateStoreEvent::RemoveApp(id) => {
                records.remove(&id);
            }
            RmStateStoreEvent::UpdateApp { app: id, is_end } => {
                let record = records.get_mut(&id)?;
                let app = apps.get(&id)?;
                record.launched = app.launched;
                record.am_resource =
                    app.attempts.last().and_then(|it| it.am_container).map(|it| it.size).or(record.am_resource);
                if is_end {
                    let state =
                        if app.target_final_state.has_ended() { app.target_final_state } else { RmAppState::Finished };
                    record.end = Some((state, now));
                    record.diagnostics = app.diagnostics.clone();
                }
            }
            RmStateStoreEvent::StoreAppAttempt(id) | RmStateStoreEvent::UpdateAppAttempt(id) => {
                records.get_mut(&id.app)?.put_attempt(id, apps.get(&id.app)?);
            }
        }
        Some(())
    }
}

impl ApplicationStateData {
    fn of(app: &RmApp) -> Self {
        Self {
            submission: app.submission.clone(),
            queue: app.named_queue.clone(),
            priority: app.priority,
            am_resource: app.submission.am,
            max_attempts: app.max_attempts,
            submitted: app.submitted,
            expiry: app.expiry,
            launched: app.launched,
            end: None,
            diagnostics: None,
            usage: AppUsage::default(),
            attempts: Vec::new(),
        }
    }

    fn put_attempt(&mut self, id: AttemptId, app: &RmApp) {
        let Some(attempt) = app.attempt(id) else { return };
        let am_container = attempt.am_container;
        let am_exit = attempt.am_exit;
        self.attempts.truncate(id.number as usize - 1);
        self.attempts.push(ApplicationAttemptStateData {
            am_container,
            end: attempt.outcome(),
            status: attempt.reported_status,
            am_exit,
        });
    }
}
