//! What users ask of the ResourceManager about an application that it has, and who may ask. Models `ClientRMService`.
//! Submissions are in `rm_app_manager`.
//!
//! Transcript: `tests/transcripts/rm/kill.txt`.

use std::sync::Arc;

use super::{Reply, ResourceManager, RmApp, YarnException};
use crate::config::{CapacitySettings, Change, SchedulerSettings};
use crate::model::{
    AppId, AppInQueue, Diagnostics, Event, LogStatement, RefusalKind, RefusalMessage, RmAppEvent, RmAppState, Text,
};
use crate::scheduler::QueueAccess;

pub(super) fn access_denied(queue: &str, user: &str) -> YarnException {
    YarnException::new(
        YarnException::OTHER,
        RefusalKind::QueueAcl.because(format!("the ACLs of {queue} do not let {user} submit")),
    )
}

impl ResourceManager {
    pub(super) fn capacity(&self) -> Option<&CapacitySettings> {
        match &self.settings.scheduler {
            SchedulerSettings::Capacity(capacity) => Some(capacity),
            _ => None,
        }
    }

    pub(super) fn is_fair(&self) -> bool {
        matches!(self.settings.scheduler, SchedulerSettings::Fair(_))
    }

    pub(super) fn check_submit_access(&self, queue: &str, user: &str) -> Result<(), YarnException> {
        if self.queue_allows(queue, QueueAccess::Submit, user)
            || self.queue_allows(queue, QueueAccess::Administer, user)
        {
            return Ok(());
        }
        Err(access_denied(queue, user))
    }

    /// `checkAndGetApplicationPriority`: the priority that an application really gets, if the queue's priority ACL lets
    /// `user` have it. Only Capacity has priorities.
    pub(super) fn check_and_get_application_priority(
        &self,
        app: AppId,
        queue: &str,
        user: &str,
        asked: Option<i32>,
    ) -> Result<i32, YarnException> {
        let Some(capacity) = self.scheduler.policy().capacity() else { return Ok(0) };
        let groups = &self.files.groups;
        let acl = capacity.priority_acl(queue).filter(|_| self.settings.admins.is_some());
        let asked = asked.or_else(|| acl?.default_for(user, groups));
        let priority = capacity.application_priority(queue, asked, self.settings.max_priority);
        if acl.is_none_or(|acl| acl.allows(user, groups, priority)) {
            return Ok(priority);
        }
        let why = format!("the ACLs of {queue} do not let {user} use priority {priority}");
        let message = RefusalMessage::PriorityDenied { app, user: user.into(), priority };
        Err(YarnException::new(YarnException::OTHER, RefusalKind::PriorityAcl(priority).because(why)).told_as(message))
    }

    /// `forceKillApplication`. The client must call again until it hears that the kill is done.
    pub(super) fn force_kill_application(&mut self, id: AppId, user: &str) -> Result<Reply, YarnException> {
        let app =
            self.verify_user_access_for_rm_app(id, user).map_err(|exception| match self.apps.contains_key(&id) {
                true => exception,
                false => exception.told_as(RefusalMessage::AbsentAppToKill(id)),
            })?;
        let done = app.state.end_is_stored() || app.am_resource.is_none();
        if !app.state.end_is_stored() {
            self.apps[&id].cause_of_end = Some(Arc::new(Diagnostics::Killed { app: id, by: user.into() }));
            self.kernel.post(Event::App(id, RmAppEvent::Kill { by: user.into() }));
        }
        Ok(Reply::Killed { done })
    }

    /// A kill that no user has asked for.
    pub(super) fn kill_for(&mut self, id: AppId, cause: Diagnostics, by: &str) {
        if let Some(app) = self.apps.get_mut(&id).filter(|app| !app.state.is_ending()) {
            app.cause_of_end = Some(Arc::new(cause));
        }
        self.kernel.post(Event::App(id, RmAppEvent::Kill { by: by.into() }));
    }

    /// The queue that an application's report names.
    pub fn reported_queue<'a>(&self, app: &'a RmApp) -> &'a Text {
        if self.settings.hadoop.has(Change::QueuePaths) { &app.queue } else { &app.named_queue }
    }

    /// `updateApplicationPriority`.
    pub(super) fn update_application_priority(
        &mut self,
        id: AppId,
        user: &str,
        asked: i32,
    ) -> Result<Reply, YarnException> {
        let app = self.verify_user_access_for_rm_app(id, user)?;
        if app.state.is_ending() {
            return Ok(Reply::Priority(app.priority));
        } else if !matches!(app.state, RmAppState::Accepted | RmAppState::Running) {
            return Err(YarnException::new(
                YarnException::OTHER,
                format!("an application that is {} has no priority yet", app.state),
            ));
        }
        if self.is_fair() {
            return Err(YarnException::new(YarnException::OTHER, "the Fair scheduler has no application priorities")
                .told_as(RefusalMessage::FairHasNoPriorities));
        }
        let priority = self.check_and_get_application_priority(id, &app.queue, user, Some(asked))?;
        if self.scheduler.update_application_priority(id, priority) {
            self.store.update(id, |stored| stored.priority = priority);
            if self.capacity().is_some() {
                let app = &self.apps[&id];
                self.kernel.log(|names| {
                    let of = AppInQueue { app: id, user: names.user(app.user).clone(), queue: app.queue.clone() };
                    LogStatement::PriorityUpdated { of, priority }
                });
            }
        }
        self.apps.update(id, |app| app.priority = priority);
        Ok(Reply::Priority(priority))
    }

    /// `verifyUserAccessForRMApp`: returns the application if `user` may change it. Its owner may, and so may an
    /// administrator of the cluster or of its queue, and anybody in its `modify` ACL.
    pub(super) fn verify_user_access_for_rm_app(&self, id: AppId, user: &str) -> Result<&RmApp, YarnException> {
        let unknown = || {
            YarnException::new("ApplicationNotFoundException", "the ResourceManager knows no such application")
                .told_as(RefusalMessage::AbsentApp(id))
        };
        let app = self.apps.get(&id).ok_or_else(unknown)?;
        let is_admin = self.settings.admins.as_ref().is_none_or(|admins| admins.allows(user, &self.files.groups));
        // Quirk: `CapacityQueueACLsManager.checkAccess` lets anybody change an application whose queue has been
        // removed.
        let policy = self.scheduler.policy();
        let is_orphan = self.capacity().is_some() && policy.queue_path(&app.queue).is_none();
        let is_ambiguous = policy.capacity().is_some_and(|capacity| capacity.is_ambiguous(&app.queue));
        let administers = || is_orphan || self.queue_allows(&app.queue, QueueAccess::Administer, user);
        if is_admin
            || app.submission.user == user
            || app.submission.acls.let_modify(user, &self.files.groups)
            || (!is_ambiguous && administers())
        {
            return Ok(app);
        }
        let why = format!("{user} neither owns it nor administers {}", app.queue);
        Err(YarnException::new(YarnException::OTHER, why)
            .told_as(RefusalMessage::ModifyDenied { app: id, user: user.into() }))
    }

    pub(super) fn queue_allows(&self, queue: &str, access: QueueAccess, user: &str) -> bool {
        self.settings.admins.is_none() || self.scheduler.policy().check_access(queue, access, user, &self.files.groups)
    }
}
