//! What users ask of the ResourceManager. Models `ClientRMService` and `RMAppManager`.

use std::sync::Arc;

use super::{App, Refusal, Reply, ResourceManager, Submission};
use crate::model::{AppEvent, AppId, AppState, Event, Lane, Resource, StoreEvent, units};
use crate::scheduler::{Applicant, QueueAccess};

impl ResourceManager {
    pub(super) fn submit(&mut self, submission: &Submission) -> Result<Reply, Refusal> {
        let Submission { app: id, name, user, queue, .. } = submission;
        // A client that missed the answer may safely submit again.
        if self.apps.contains_key(id) {
            return Ok(Reply::None);
        }
        let placed = self.scheduler.policy().place(Applicant { name, user, queue }, &self.files.groups);
        let placed = placed.map_err(|why| Refusal::new(Refusal::OTHER, why))?;
        let queue = placed.as_deref().unwrap_or(queue);
        if queue.is_empty() {
            return Err(Refusal::new(Refusal::OTHER, "no queue is named"));
        }
        let mut master = submission.am;
        if let Some(size) = &mut master {
            let max = self.scheduler.max_allocation(queue, &self.kernel);
            self.check_request(*size, submission.label.as_deref(), max)?;
            *size = self.scheduler.normalize(*id, *size, max, &mut self.kernel);
        }
        if !self.queue_allows(queue, QueueAccess::Submit, user)
            && !self.queue_allows(queue, QueueAccess::Administer, user)
        {
            return Err(Refusal::new(Refusal::OTHER, format!("the ACLs of {queue} do not let {user} submit")));
        }
        let (policy, settings) = (self.scheduler.policy(), &self.settings);
        let asked_attempts = u32::try_from(submission.max_attempts).ok().filter(|&attempts| attempts > 0);
        let app = App {
            id: *id,
            submission: Arc::new(submission.clone()),
            user: self.kernel.names.intern_user(user),
            queue: policy.queue_path(queue).unwrap_or_else(|| queue.into()),
            placed_by_rule: placed.is_some(),
            priority: policy.priority(queue, submission.priority, settings.max_priority),
            master,
            max_attempts: asked_attempts.map_or(settings.default_attempts, |asked| asked.min(settings.max_attempts)),
            submitted: self.kernel.now,
            ..App::default()
        };
        self.apps.insert(*id, app);
        self.kernel.post(Event::App(*id, AppEvent::Start));
        Ok(Reply::None)
    }

    pub(super) fn kill(&mut self, id: AppId, user: &str) -> Result<Reply, Refusal> {
        let app = self.app_for(id, user)?;
        let done = app.state.end_is_stored() || app.master.is_none();
        if !app.state.end_is_stored() {
            self.kernel.post(Event::App(id, AppEvent::Kill { by: user.into() }));
        }
        Ok(Reply::Killed { done })
    }

    pub(super) fn set_priority(&mut self, id: AppId, user: &str, asked: i32) -> Result<Reply, Refusal> {
        let app = self.app_for(id, user)?;
        if app.state.is_ending() {
            return Ok(Reply::Priority(app.priority));
        } else if !matches!(app.state, AppState::Accepted | AppState::Running) {
            return Err(Refusal::new(
                Refusal::OTHER,
                format!("an application that is {} has no priority yet", app.state),
            ));
        }
        let priority = self.scheduler.policy().priority(&app.queue, Some(asked), self.settings.max_priority);
        self.scheduler.set_priority(id, priority);
        self.apps.entry(id).and_modify(|app| app.priority = priority);
        Ok(Reply::Priority(priority))
    }

    /// Refuses a request that no container could ever answer.
    pub(super) fn check_request(&self, size: Resource, label: Option<&str>, max: Resource) -> Result<(), Refusal> {
        if let Some(label) = label.filter(|label| !label.is_empty()) {
            return Err(Refusal::new(
                "InvalidLabelResourceRequestException",
                format!("no node has the label `{label}`"),
            ));
        }
        let types = &self.settings.resources.names;
        let Some(index) = (0..types.len()).find(|&index| !(0..=max.0[index]).contains(&size.0[index])) else {
            return Ok(());
        };
        let written = |amount| if index == 0 { units::memory(amount) } else { format!("{amount} {}", types[index]) };
        let why = match size.0[index] {
            asked @ ..0 => format!("a container cannot have {}", written(asked)),
            asked => format!(
                "{} is asked for, and no container may have more than {}",
                written(asked),
                written(max.0[index])
            ),
        };
        Err(Refusal::new("InvalidResourceRequestException", why))
    }

    /// The application, if `user` may change it.
    pub(super) fn app_for(&self, id: AppId, user: &str) -> Result<&App, Refusal> {
        let unknown = || Refusal::new("ApplicationNotFoundException", "the ResourceManager knows no such application");
        let app = self.apps.get(&id).ok_or_else(unknown)?;
        let is_admin = self.settings.admins.as_ref().is_none_or(|admins| admins.allows(user, &self.files.groups));
        if is_admin || app.submission.user == user || self.queue_allows(&app.queue, QueueAccess::Administer, user) {
            return Ok(app);
        }
        Err(Refusal::new(Refusal::OTHER, format!("{user} neither owns it nor administers {}", app.queue)))
    }

    pub(super) fn queue_allows(&self, queue: &str, access: QueueAccess, user: &str) -> bool {
        self.settings.admins.is_none()
            || self.scheduler.policy().allows(queue, access, user, &self.files.groups).unwrap_or(true)
    }

    /// Adds an application to the ended ones; the oldest of those leave the store, and then memory.
    pub(super) fn retire_app(&mut self, id: AppId) {
        self.completed.push_back(id);
        if let Some(&oldest) = self.completed.iter().nth_back(self.settings.completed_in_store) {
            self.kernel.dispatcher.push(Lane::Store, Event::Store(StoreEvent::RemoveApp(oldest)));
        }
        if self.completed.len() > self.settings.completed_in_memory
            && let Some(oldest) = self.completed.pop_front()
        {
            self.apps.remove(&oldest);
        }
    }
}
