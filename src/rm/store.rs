//! The state store. Models `RMStateStore`: `NullRMStateStore` while recovery is off, else one in memory.

use std::collections::BTreeSet;

use crate::kernel::Kernel;
use crate::model::{AppEvent, AppId, AttemptEvent, Event, StoreEvent};

#[derive(Clone, Debug)]
pub struct Store {
    /// The applications on record; `None` for the null store, which confirms every write and keeps nothing.
    apps: Option<BTreeSet<AppId>>,
}

impl Store {
    pub(super) fn new(recovery: bool) -> Self {
        Self { apps: recovery.then(BTreeSet::new) }
    }

    /// How many applications it holds; `None` for the null store.
    pub fn stored_apps(&self) -> Option<usize> {
        self.apps.as_ref().map(BTreeSet::len)
    }

    pub(super) fn handle(&mut self, event: StoreEvent, kernel: &mut Kernel) {
        match (event, &mut self.apps) {
            (StoreEvent::StoreApp(app), Some(apps)) => _ = apps.insert(app),
            (StoreEvent::RemoveApp(app), Some(apps)) => _ = apps.remove(&app),
            _ => {}
        }
        kernel.post(match event {
            StoreEvent::StoreApp(app) => Event::App(app, AppEvent::AppNewSaved),
            StoreEvent::UpdateApp { app, is_end: true } => Event::App(app, AppEvent::AppUpdateSaved),
            StoreEvent::StoreAppAttempt(attempt) => Event::Attempt(attempt, AttemptEvent::AttemptNewSaved),
            StoreEvent::UpdateAppAttempt(attempt) => Event::Attempt(attempt, AttemptEvent::AttemptUpdateSaved),
            StoreEvent::UpdateApp { is_end: false, .. } | StoreEvent::RemoveApp(_) => return,
        });
    }
}
