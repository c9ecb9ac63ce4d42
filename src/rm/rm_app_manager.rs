//! An application's submission, and its retirement after its end. Models `RMAppManager`.
//!
//! Transcript: `tests/transcripts/rm/application_lifecycle.txt`.

use std::sync::Arc;

use super::client_rm_service::access_denied;
use super::{ApplicationSubmissionContext, Reply, ResourceManager, RmApp, YarnException};
use crate::config::Change;
use crate::model::{
    AppId, AppInQueue, Event, EventQueue, LogStatement, Place, RefusalKind, RefusalMessage, Resource, RmAppEvent,
    RmStateStoreEvent, queue_path, units,
};
use crate::scheduler::PlacementContext;

impl ResourceManager {
    /// `submitApplication` and `createAndPopulateNewRMApp`: applies the placement rules, checks the AM's size, the
    /// priority and the ACLs, and starts the application. The queue's own limits are checked later, by the scheduler.
    pub(super) fn submit_application(
        &mut self,
        submission: &ApplicationSubmissionContext,
    ) -> Result<Reply, YarnException> {
        let ApplicationSubmissionContext { app: id, name, user, queue, .. } = submission;
        // A client that missed the answer may safely submit again.
        if self.apps.contains_key(id) {
            return Ok(Reply::None);
        }
        if submission.lifetime.is_some_and(|seconds| seconds <= 0) {
            return Err(YarnException::new(YarnException::OTHER, "a lifetime must be above 0"));
        }
        let placed =
            self.scheduler.policy().place_application(PlacementContext { name, user, queue }, &self.files.groups);
        let placed = placed.map_err(|why| {
            YarnException::new(YarnException::OTHER, why)
                .told_as(self.capacity().map(|_| RefusalMessage::RejectedByMappingRule))
        })?;
        let queue = placed.as_deref().unwrap_or(queue);
        if queue.is_empty() {
            return Err(YarnException::new(YarnException::OTHER, "no queue is named"));
        }
        let as_given = self.name_in_submission(placed.as_deref(), submission);
        if as_given != submission.queue {
            let queue = if self.capacity().is_some() { queue_path::name(queue) } else { queue };
            self.kernel.log(|_| LogStatement::Placed {
                app: *id,
                queue: queue.into(),
                asked: submission.queue.as_str().into(),
            });
        }
        let to = |queue: &str| AppInQueue { app: *id, user: user.as_str().into(), queue: queue.into() };
        let mut am_resource = submission.am;
        let mut am_label = None;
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
        let priority = self.check_and_get_application_priority(*id, as_given, user, submission.priority)?;
        if let Some(capacity) = self.scheduler.policy().capacity()
            && self.scheduler.policy().queue_path(queue).is_none()
        {
            let has_access = if self.settings.hadoop.has(Change::FlexibleQueueCreation) {
                self.settings.admins.is_none() || capacity.has_access_to_dynamic_queue(queue, user, &self.files.groups)
            } else {
                let parent = placed.as_deref().and_then(queue_path::parent);
                let parent = parent.filter(|parent| self.scheduler.policy().has_queue(parent));
                parent.is_none_or(|parent| self.check_submit_access(parent, user).is_ok())
            };
            if !has_access {
                return Err(access_denied(queue, user).told_as(self.submit_denied(to(as_given))));
            }
        } else if placed.is_some() || !self.is_fair() {
            self.check_submit_access(queue, user).map_err(|denied| denied.told_as(self.submit_denied(to(as_given))))?;
        }
        let policy = self.scheduler.policy();
        let settings = &self.settings;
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
        Ok(Reply::None)
    }

    /// How the submission names its queue once a rule has `placed` it there, if any has.
    ///
    /// Quirk: `copyPlacementQueueToSubmissionContext` keeps the name that was given if it equals the chosen leaf's short
    /// name in any letter case. Capacity then looks up sizes and priorities by that name.
    pub(super) fn name_in_submission<'a>(
        &self,
        placed: Option<&'a str>,
        submission: &'a ApplicationSubmissionContext,
    ) -> &'a str {
        let Some(queue) = placed else { return &submission.queue };
        let is_namesake = queue_path::name(queue).eq_ignore_ascii_case(&submission.queue);
        match self.capacity() {
            Some(_) if is_namesake => &submission.queue,
            Some(_) if !self.settings.hadoop.has(Change::QueuePaths) => queue_path::name(queue),
            _ => queue,
        }
    }

    fn submit_denied(&self, to: AppInQueue) -> RefusalMessage {
        let mut paths = std::iter::successors(Some(&*to.queue), |path| Some(path.rsplit_once('.')?.0));
        let nearest = paths.find(|path| self.scheduler.policy().has_queue(path));
        let by_acl_of = nearest.filter(|_| self.is_fair()).map(Into::into);
        RefusalMessage::SubmitDenied { to, by_acl_of }
    }

    /// `SchedulerUtils.validateResourceRequest`: refuses a request that no container could ever answer.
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
        let message = match size.0[index] {
            ..0 => RefusalMessage::NegativeRequest { index, asked: size },
            _ => RefusalMessage::OverMaxAllocation {
                index,
                asked: size,
                max,
                configured_max: self.settings.resources.max,
            },
        };
        Err(YarnException::new("InvalidResourceRequestException", why).told_as(message))
    }

    /// `checkAppNumCompletedLimit`: adds an application to the ended applications. The oldest of those leave the store,
    /// and then memory.
    pub(super) fn check_app_num_completed_limit(&mut self, id: AppId) {
        self.log_completed_app(id);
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
