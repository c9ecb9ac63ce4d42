//! What the ResourceManager's services write to Hadoop's log. Nothing here runs unless somebody watches.

use super::{ApplicationSubmissionContext, Call, NodeAction, Reply, ResourceManager, YarnException};
use crate::model::{
    AppId, AppInQueue, ApplicationSummary, ClientOperation, LogStatement, RmAppState, SchedulerEvent, SchedulerKind,
    Text,
};
use crate::scheduler::PlacementContext;

impl ResourceManager {
    /// Logs the outcome of a call. A refusal whose message is not modelled is left out.
    pub(super) fn log_call(&mut self, call: &Call, answer: &Result<Reply, YarnException>) {
        let refusal = answer.as_ref().err().and_then(|exception| exception.why.message.clone());
        if answer.is_err() && refusal.is_none() {
            return;
        }
        let request = |operation, app, user: &str| LogStatement::ClientRequest {
            operation,
            app,
            user: user.into(),
            refusal: refusal.clone(),
        };
        let statement = match (call, answer) {
            (Call::Kill { app, user }, Err(_)) => request(ClientOperation::Kill, *app, user),
            (Call::Move { app, user, legacy: false, .. }, _) => request(ClientOperation::Move, *app, user),
            (Call::SetPriority { app, user, .. }, _) => request(ClientOperation::UpdatePriority, *app, user),
            (Call::RegisterAm(call), Ok(_)) => {
                let user = self.kernel.names.user(self.apps[&call.attempt.app].user).clone();
                LogStatement::AmRegistered { attempt: call.attempt, user }
            }
            (&Call::RegisterNode { node, size, .. }, Ok(Reply::NodeRegistered(NodeAction::Normal))) => {
                LogStatement::NodeRegistered { node, size }
            }
            (Call::Submit(submission), _) => {
                let ApplicationSubmissionContext { app, ref user, ref label, .. } = **submission;
                let to = AppInQueue { app, user: user.as_str().into(), queue: self.queue_as_given(submission) };
                LogStatement::Submitted { to, label: label.as_deref().map(Text::from), refusal }
            }
            _ => return,
        };
        self.kernel.log(|_| statement);
    }

    /// The queue that a submission names once the placement rules have had their say.
    fn queue_as_given(&self, submission: &ApplicationSubmissionContext) -> Text {
        let ApplicationSubmissionContext { name, user, queue, .. } = submission;
        let placed =
            self.scheduler.policy().place_application(PlacementContext { name, user, queue }, &self.files.groups);
        self.name_in_submission(placed.ok().flatten().as_deref(), submission).into()
    }

    /// The scheduler's event does not carry the attempt's state, so the line is logged from here.
    pub(super) fn log_attempt_done(&mut self, event: &SchedulerEvent) {
        if let SchedulerEvent::AppAttemptRemoved { attempt, .. } = *event
            && let by @ (SchedulerKind::Capacity | SchedulerKind::Fair) = self.scheduler.cluster.scheduler_kind()
            && let Some(ended) = self.apps.get(&attempt.app).and_then(|app| app.attempt(attempt))
        {
            self.kernel.log(|_| LogStatement::AttemptDone { by, attempt, state: ended.state });
        }
    }

    /// `RMAppManager.writeAuditLog` and `logApplicationSummary`. A line whose diagnostics are not modelled is left out.
    pub(super) fn log_completed_app(&mut self, id: AppId) {
        let Some(app) = self.apps.get(&id).filter(|_| self.kernel.is_watched()) else { return };
        let has_failed = app.state == RmAppState::Failed;
        let failure = app.final_diagnostics().filter(|_| has_failed).map(Box::new);
        if failure.is_some() || !has_failed {
            let user = app.submission.user.as_str().into();
            self.kernel.log(|_| LogStatement::AppCompleted { app: id, user, state: app.state, failure });
        }
        if let Some(summary) = self.application_summary(id) {
            self.kernel.log(|_| LogStatement::Summary(Box::new(summary)));
        }
    }

    fn application_summary(&self, id: AppId) -> Option<ApplicationSummary> {
        let app = self.apps.get(&id)?;
        let submission = &app.submission;
        let usage = self.scheduler.cluster.apps.get(&id).map(|app| app.usage(self.kernel.now));
        Some(ApplicationSummary {
            of: AppInQueue { app: id, user: submission.user.as_str().into(), queue: app.queue.clone() },
            name: submission.name.as_str().into(),
            label: submission.label.as_deref().map(Text::from),
            state: app.state,
            status: app.final_status(),
            has_attempt: !app.attempts.is_empty(),
            is_unmanaged: app.am_resource.is_none(),
            am_node: app.attempts.last().and_then(|attempt| attempt.am_container).map(|container| container.node),
            submitted: app.submitted,
            launched: app.launched,
            ended: app.stored_finish_time.or(app.ended)?,
            usage: usage.unwrap_or_default(),
            diagnostics: app.final_diagnostics()?,
        })
    }
}
