//! The lines of `RMAuditLogger`: pairs of a key and a value, with tabs between them.

use super::line::Logger;
use super::values::Id;
use super::{HadoopWords, LogLine};
use crate::model::{
    AppId, AppInQueue, AttemptId, AuditedContainer, ClientOperation, ContainerId, Diagnostics, Label, RefusalMessage,
    RmAppState,
};

const CLIENT_SERVICE: &str = "ClientRMService";
const UNAUTHORIZED: &str = "Unauthorized user";
const KILL_REQUEST: &str = "Kill Application Request";

struct Audit(LogLine);

impl Audit {
    fn success(user: &str, operation: &str, target: &str) -> Self {
        Self(Logger::AUDIT.info(format!("USER={user}\tOPERATION={operation}\tTARGET={target}\tRESULT=SUCCESS")))
    }

    fn failure(user: &str, operation: &str, target: &str, description: &str, permissions: &str) -> Self {
        Self(Logger::AUDIT.warn(format!("USER={user}\tOPERATION={operation}\tTARGET={target}\tRESULT=FAILURE")))
            .with("DESCRIPTION", description)
            .with("PERMISSIONS", permissions)
    }

    fn with(self, key: &str, value: impl std::fmt::Display) -> Self {
        Self(LogLine { message: format!("{}\t{key}={value}", self.0.message), ..self.0 })
    }

    fn with_label(self, label: Option<&str>) -> Self {
        match label {
            Some(label) => self.with("NODELABEL", label),
            None => self,
        }
    }

    fn of_app(self, app: AppId) -> Self {
        self.with("APPID", Id(app))
    }
}

impl HadoopWords<'_> {
    pub(super) fn audit_submission(
        self,
        to: &AppInQueue,
        label: Option<&str>,
        refusal: Option<&RefusalMessage>,
    ) -> LogLine {
        const OPERATION: &str = "Submit Application Request";
        let audit = match refusal.map(|refusal| self.refusal(refusal)) {
            None => Audit::success(&to.user, OPERATION, CLIENT_SERVICE),
            Some(why) => {
                Audit::failure(&to.user, OPERATION, CLIENT_SERVICE, "Exception in submitting application", &why)
            }
        };
        audit.of_app(to.app).with("QUEUENAME", &to.queue).with_label(label).0
    }

    pub(super) fn audit_request(
        self,
        operation: ClientOperation,
        app: AppId,
        user: &str,
        refusal: Option<&RefusalMessage>,
    ) -> LogLine {
        let operation = match operation {
            ClientOperation::Kill => KILL_REQUEST,
            ClientOperation::Move => "Move Application Request",
            ClientOperation::UpdatePriority => "Update Application Priority",
        };
        let failure = |description: &str, permissions: &str| {
            Audit::failure(user, operation, CLIENT_SERVICE, description, permissions)
        };
        let audit = match refusal {
            None => Audit::success(user, operation, CLIENT_SERVICE),
            Some(RefusalMessage::AbsentAppToKill(_)) => failure("Trying to kill an absent application", "UNKNOWN"),
            Some(RefusalMessage::AbsentApp(_)) => {
                failure(&format!("Trying to {operation} of an absent application"), "UNKNOWN")
            }
            Some(RefusalMessage::ModifyDenied { .. }) => {
                failure(UNAUTHORIZED, "User doesn't have permissions to MODIFY_APP")
            }
            Some(RefusalMessage::MoveDenied(AppInQueue { queue, .. })) => failure(
                UNAUTHORIZED,
                &format!(
                    "Target queue doesn't exist or user doesn't have permissions to submit to target queue: {queue}"
                ),
            ),
            // These lines do not name the application.
            Some(refusal) => return failure(&self.refusal(refusal), "UNKNOWN").0,
        };
        audit.of_app(app).0
    }

    pub(super) fn audit_kill(self, app: AppId, by: &str) -> LogLine {
        Audit::success(by, KILL_REQUEST, "RMAppImpl").of_app(app).0
    }

    pub(super) fn audit_registration(self, attempt: AttemptId, user: &str) -> LogLine {
        let audit = Audit::success(user, "Register App Master", "ApplicationMasterService");
        audit.of_app(attempt.app).with("APPATTEMPTID", Id(attempt)).0
    }

    pub(super) fn audit_container(self, operation: &str, container: &AuditedContainer) -> LogLine {
        let AuditedContainer { id, size, ref user, ref queue, label } = *container;
        let audit = Audit::success(user, operation, "SchedulerApp")
            .of_app(id.app())
            .with("CONTAINERID", Id(id))
            .with("RESOURCE", self.resource(size))
            .with("QUEUENAME", queue);
        audit.with_label((label != Label::NONE).then(|| self.label(label))).0
    }

    pub(super) fn audit_unknown_release(self, app: AppId, user: &str, container: ContainerId) -> LogLine {
        let description = "Trying to release container not owned by app or with invalid id.";
        let audit = Audit::failure(
            user,
            "AM Released Container",
            "Scheduler",
            description,
            "Unauthorized access or invalid container",
        );
        audit.of_app(app).with("CONTAINERID", Id(container)).0
    }

    pub(super) fn audit_end(self, app: AppId, user: &str, state: RmAppState, failure: Option<&Diagnostics>) -> LogLine {
        const TARGET: &str = "RMAppManager";
        let audit = match (failure.map(|failure| self.diagnostics(failure)), state) {
            (Some(why), _) => Audit::failure(
                user,
                "Application Finished - Failed",
                TARGET,
                &format!("App failed with state: {state}"),
                &why,
            ),
            (None, RmAppState::Killed) => Audit::success(user, "Application Finished - Killed", TARGET),
            (None, _) => Audit::success(user, "Application Finished - Succeeded", TARGET),
        };
        audit.of_app(app).0
    }
}
