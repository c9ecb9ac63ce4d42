//! What users ask of the ResourceManager. Models `ClientRMService` and `RMAppManager`.

use std::sync::Arc;

use super::{ApplicationSubmissionContext, Reply, ResourceManager, RmApp, YarnException};
use crate::config::{CapacitySettings, SchedulerSettings};
use crate::model::{
    AppId, Event, EventQueue, Place, RefusalKind, Resource, RmAppEvent, RmAppState, RmStateStoreEvent, units,
};
use crate::scheduler::{PlacementContext, QueueAccess};

fn access_denied(queue: &str, user: &str) -> YarnException {
    YarnException::new(
        YarnException::OTHER,
        RefusalKind::QueueAcl.because(format!("the ACLs of {queue} do not let {user} submit")),
    )
}

impl ResourceManager {
    pub(super) fn submit_application(
        &mut self,
        submission: &ApplicationSubmissionContext,
    ) -> Result<Reply, YarnException> {
        let ApplicationSubmissionContext { app: id, name, user, queue, .. } = submission;
        // A client that missed the answer may safely submit again.
        if self.apps.contains_key(id) {
            return Ok(Reply::None);
        }
        let placed =
            self.scheduler.policy().place_application(PlacementContext { name, user, queue }, &self.files.groups);
        let placed = placed.map_err(|why| YarnException::new(YarnException::OTHER, why))?;
        let queue = placed.as_deref().unwrap_or(queue);
        if queue.is_empty() {
            return Err(YarnException::new(YarnException::OTHER, "no queue is named"));
        }
        // Quirk: Capacity looks up sizes and priorities by the name given, if that is the chosen leaf's in any case.
        let is_namesake = queue.rsplit('.').next().is_some_and(|leaf| leaf.eq_ignore_ascii_case(&submission.queue));
        let as_given = if is_namesake && self.capacity().is_some() { &submission.queue } else { queue };
        let (mut am_resource, mut am_label) = (submission.am, None);
        if let Some(size) = &mut am_resource {
            let max = self.scheduler.maximum_resource_capability(as_given, &self.kernel);
            let given = self.given_am_label(submission.label.as_deref());
            let label = self.normalize_node_label_expression(given, as_given);
            self.check_label_given(given)?;
            self.validate_resource_request(*size, max)?;
            self.check_queue_label_expression(label.as_deref(), Place::ANY, as_given)?;
            am_label = label.map(|label| self.kernel.names.intern_label(&label));
            *size = self.scheduler.normalize_resource(*id, *size, max, &mut self.kernel);
        }
        let priority = self.check_and_get_application_priority(as_given, user, submission.priority)?;
        if let Some(capacity) = self.scheduler.policy().capacity()
            && self.scheduler.policy().queue_path(queue).is_none()
        {
            if self.settings.admins.is_some() && !capacity.has_access_to_dynamic_queue(queue, user, &self.files.groups)
            {
                return Err(access_denied(queue, user));
            }
        } else if placed.is_some() || !self.is_fair() {
            self.check_submit_access(queue, user)?;
        }
        let (policy, settings) = (self.scheduler.policy(), &self.settings);
        let asked_attempts = u32::try_from(submission.max_attempts).ok().filter(|&attempts| attempts > 0);
        let path = policy.queue_path(queue).unwrap_or_else(|| queue.into());
        let app = RmApp {
            id: *id,
            submission: Arc::new(submission.clone()),
            user: self.kernel.names.intern_user(user),
            named_queue: if self.capacity().is_some() { as_given.into() } else { path.clone() },
            queue: path,
            placed_by_rule: placed.is_some(),
            priority,
            am_resource,
            am_label,
            max_attempts: asked_attempts.map_or(settings.default_attempts, |asked| asked.min(settings.max_attempts)),
            submitted: self.kernel.now,
            ..RmApp::default()
        };
        self.apps.insert_sorted(*id, Box::new(app));
        self.kernel.post(Event::App(*id, RmAppEvent::Start));
        // Capacity needs the queue for its limit on lifetimes, before the application is even stored.
        if let Err(why) = self.scheduler.create_queue_for_submission(queue, &mut self.kernel) {
            // Quirk: if a rule chose the queue, the failure to create it and its absence are each a rejection.
            for _ in 0..=u8::from(placed.is_some()) {
                self.kernel.post(Event::App(*id, RmAppEvent::AppRejected { why: why.clone().into() }));
            }
        }
        Ok(Reply::None)
    }

    pub(super) fn capacity(&self) -> Option<&CapacitySettings> {
        match &self.settings.scheduler {
            SchedulerSettings::Capacity(capacity) => Some(capacity),
            _ => None,
        }
    }

    fn is_fair(&self) -> bool {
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

    /// The priority that an application really gets, if the queue's priority ACL lets `user` have it.
    fn check_and_get_application_priority(
        &self,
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
        Err(YarnException::new(YarnException::OTHER, RefusalKind::PriorityAcl(priority).because(why)))
    }

    pub(super) fn force_kill_application(&mut self, id: AppId, user: &str) -> Result<Reply, YarnException> {
        let app = self.verify_user_access_for_rm_app(id, user)?;
        let done = app.state.end_is_stored() || app.am_resource.is_none();
        if !app.state.end_is_stored() {
            self.kernel.post(Event::App(id, RmAppEvent::Kill { by: user.into() }));
        }
        Ok(Reply::Killed { done })
    }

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
            return Err(YarnException::new(YarnException::OTHER, "the Fair scheduler has no application priorities"));
        }
        let priority = self.check_and_get_application_priority(&app.queue, user, Some(asked))?;
        if self.scheduler.update_application_priority(id, priority) {
            self.store.update(id, |stored| stored.priority = priority);
        }
        self.apps.update(id, |app| app.priority = priority);
        Ok(Reply::Priority(priority))
    }

    /// Refuses a request that no container could ever answer.
    pub(super) fn validate_resource_request(&self, size: Resource, max: Resource) -> Result<(), YarnException> {
        let types = &self.settings.resources.names;
        let Some(index) = (0..types.len()).find(|&index| !(0..=max.0[index]).contains(&size.0[index])) else {
            return Ok(());
        };
        let written = |amount| if index == 0 { units::memory(amount) } else { format!("{amount} {}", types[index]) };
        let why = match size.0[index] {
            asked @ ..0 => format!("a container cannot have {}", written(asked)).into(),
            asked => RefusalKind::OverMaxAllocation.because(format!(
                "{} is asked for, and no container may have more than {}",
                written(asked),
                written(max.0[index])
            )),
        };
        Err(YarnException::new("InvalidResourceRequestException", why))
    }

    /// The application, if `user` may change it.
    pub(super) fn verify_user_access_for_rm_app(&self, id: AppId, user: &str) -> Result<&RmApp, YarnException> {
        let unknown =
            || YarnException::new("ApplicationNotFoundException", "the ResourceManager knows no such application");
        let app = self.apps.get(&id).ok_or_else(unknown)?;
        let is_admin = self.settings.admins.as_ref().is_none_or(|admins| admins.allows(user, &self.files.groups));
        // Quirk: anybody may change an application whose Capacity queue has been removed.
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
        Err(YarnException::new(YarnException::OTHER, format!("{user} neither owns it nor administers {}", app.queue)))
    }

    pub(super) fn queue_allows(&self, queue: &str, access: QueueAccess, user: &str) -> bool {
        self.settings.admins.is_none() || self.scheduler.policy().check_access(queue, access, user, &self.files.groups)
    }

    /// Adds an application to the ended ones; the oldest of those leave the store, and then memory.
    pub(super) fn check_app_num_completed_limit(&mut self, id: AppId) {
        self.completed.push_back(id);
        if let Some(&oldest) = self.completed.iter().nth_back(self.settings.completed_in_store) {
            self.kernel.dispatcher.push(EventQueue::Store, Event::Store(RmStateStoreEvent::RemoveApp(oldest)));
        }
        if self.completed.len() > self.settings.completed_in_memory
            && let Some(oldest) = self.completed.pop_front()
        {
            self.apps.remove(&oldest);
        }
    }
}
