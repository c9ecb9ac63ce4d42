//! An application's diagnostics. Models `RMAppImpl.getDiagnostics` and `RMAppAttemptImpl.getDiagnostics`.
//!
//! Hadoop writes why a master waits whenever its scheduler looks at the application, and keeps that text until the next
//! look. Here nothing is kept: the answer is what Hadoop would write if it looked now.

use super::{ResourceManager, RmApp};
use crate::model::{
    AppId, AttemptFailure, Diagnostics, ExitStatus, FinalFailure, RmAppAttemptState, RmAppState, SchedulerKind,
};
use crate::scheduler::Inquiry;

impl ResourceManager {
    /// `None` where Hadoop's text is not modelled. One `inquiry` can serve for many applications.
    pub fn diagnostics(&self, id: AppId, inquiry: &mut Inquiry) -> Option<Diagnostics> {
        use RmAppAttemptState::*;
        let app = self.apps.get(&id)?;
        if app.state.has_ended() {
            return app.final_diagnostics();
        }
        let attempt = app.attempts.last()?;
        let cluster = &self.scheduler.cluster;
        match attempt.state {
            Launched | Running | Finishing if attempt.is_recovered => Some(Diagnostics::Recovered),
            Running | Finishing => Some(attempt.diagnostics()),
            Launched => Some(Diagnostics::Launched),
            AllocatedSaving | Allocated if cluster.scheduler_kind() != SchedulerKind::Fair => {
                Some(Diagnostics::Assigned(cluster.container(attempt.am_container?.id)?.created))
            }
            Scheduled => {
                let app = cluster.apps.get(&id)?;
                let wait = inquiry.am_wait(app, |node| self.nm_liveliness_monitor.last_heard(node))?;
                Some(Diagnostics::Waiting(self.kernel.now, Box::new(wait)))
            }
            _ => None,
        }
    }

    /// `getAppAttemptFailedDiagnostics`, for an application whose latest attempt has failed.
    pub(super) fn final_failure(&self, id: AppId) -> Option<FinalFailure> {
        let app = self.apps.get(&id)?;
        let attempt = app.attempts.last()?;
        let cause = match attempt.am_exit {
            Some(ExitStatus::PREEMPTED) => AttemptFailure::Preempted,
            // The other causes of this status each have a text of their own.
            Some(ExitStatus::ABORTED) if self.nodes.get(&attempt.am_container?.node)?.state.is_active() => return None,
            Some(ExitStatus::ABORTED) => AttemptFailure::NodeLost,
            Some(exit) => AttemptFailure::Exited(exit),
            None => attempt.failure_without_exit()?,
        };
        Some(FinalFailure {
            attempt: app.latest_attempt_id(),
            cause,
            is_recovered: attempt.is_recovered,
            is_unmanaged: app.am_resource.is_none(),
            max_attempts: app.max_attempts,
            global_max_attempts: self.settings.max_attempts,
        })
    }
}

impl RmApp {
    /// `None` too for an application that ended before a restart.
    pub(super) fn final_diagnostics(&self) -> Option<Diagnostics> {
        match self.state {
            RmAppState::Finished if self.target_final_state == RmAppState::New => None,
            RmAppState::Finished => self.attempts.last().map(|attempt| attempt.diagnostics()),
            _ => self.cause_of_end.as_deref().cloned(),
        }
    }
}
