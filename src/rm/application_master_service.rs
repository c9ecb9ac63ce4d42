//! The AMs' way in: who may call, and in what order. Models `ApplicationMasterService` and `ApplicationMasterLauncher`.
//! The calls themselves go down the processor chain.
//!
//! Transcript: `tests/transcripts/rm/allocate.txt`.

use std::sync::Arc;

use super::call::RegisterApplicationMasterRequest;
use super::{AllocateRequest, AllocateResponse, Reply, ResourceManager, YarnException};
use crate::model::{
    AmLauncherEvent, AttemptId, Event, FinalApplicationStatus, Note, RefusalMessage, RmAppAttemptEvent, Token,
};

/// `AllocateResponseLock`: where things stand with one attempt's AM.
#[derive(Clone, Debug, Default)]
pub struct AllocateResponseLock {
    /// The id of the last reply; `None` until the master has registered.
    pub(super) response_id: Option<i64>,
    pub(super) last_response: Arc<AllocateResponse>,
    has_finished: bool,
}

fn unknown_attempt(class: &'static str, attempt: AttemptId) -> YarnException {
    YarnException::new(class, format!("attempt {attempt} is over, or never began"))
}

fn not_registered() -> YarnException {
    YarnException::new(YarnException::NOT_REGISTERED, "the master must register first")
}

impl ResourceManager {
    pub(super) fn register_app_attempt(&mut self, attempt: AttemptId) {
        self.response_map.insert(attempt, AllocateResponseLock::default());
    }

    pub(super) fn unregister_attempt(&mut self, attempt: AttemptId) {
        self.response_map.remove(&attempt);
        self.nm_tokens.unregister_application_attempt(attempt);
    }

    pub(super) fn queue_launcher_event(&mut self, attempt: AttemptId, order: AmLauncherEvent) {
        if order == AmLauncherEvent::Launch {
            self.kernel.note(|| Note::Issued(attempt, Token::Am));
        }
        self.launcher_events.push_back((attempt, order));
    }

    pub(super) fn am_launched(&mut self, attempt: AttemptId, failed: bool) -> Reply {
        self.kernel.post(Event::Attempt(
            attempt,
            if failed { RmAppAttemptEvent::LaunchFailed } else { RmAppAttemptEvent::Launched },
        ));
        Reply::None
    }

    /// `registerApplicationMaster`.
    pub(super) fn register_application_master(
        &mut self,
        call: &RegisterApplicationMasterRequest,
    ) -> Result<Reply, YarnException> {
        let attempt = call.attempt;
        let rules = self.read_rules(call)?;
        let lock = self
            .response_map
            .get_mut(&attempt)
            .ok_or_else(|| unknown_attempt(YarnException::INVALID_AM_REQUEST, attempt))?;
        let submission = &self.apps[&attempt.app].submission;
        // An unmanaged master that keeps its containers may be restarted by its user within one attempt.
        if lock.response_id.is_some() && !(submission.am.is_none() && submission.keep_containers) {
            return Err(YarnException::new(YarnException::INVALID_AM_REQUEST, "the master has already registered"));
        }
        lock.response_id = Some(0);
        self.am_liveliness_monitor.received_ping(attempt, self.kernel.now);
        self.register_through(0, attempt, &rules).map(|registration| Reply::AmRegistered(registration.into()))
    }

    /// `allocate`. Each call carries the id of the last reply, so that a lost reply can be told from a new call.
    pub(super) fn allocate(&mut self, call: &AllocateRequest) -> Result<Reply, YarnException> {
        let attempt = call.attempt;
        let schedule = call.schedule.iter().map(|request| request.read(&mut self.kernel.names));
        let schedule: Vec<_> = schedule.collect::<Result<_, _>>()?;
        self.am_liveliness_monitor.received_ping(attempt, self.kernel.now);
        let lock = self.response_map.get(&attempt).ok_or_else(|| {
            unknown_attempt(YarnException::ATTEMPT_NOT_FOUND, attempt).told_as(RefusalMessage::AttemptNotFound(attempt))
        })?;
        let expected =
            lock.response_id.ok_or_else(|| not_registered().told_as(RefusalMessage::NotRegistered(attempt)))?;
        match call.response_id.unwrap_or(expected) {
            id if id == expected => {}
            // The master never got the last reply, so it is sent again.
            id if id == expected - 1 => return Ok(Reply::Allocated(lock.last_response.clone())),
            id => {
                return Err(YarnException::new(
                    YarnException::INVALID_AM_REQUEST,
                    format!("response id {id} is out of step with {expected}"),
                ));
            }
        }
        let reply = self.allocate_through(0, call, &schedule);
        let reply =
            Arc::new(reply.inspect_err(|exception| self.handle_invalid_resource_exception(attempt, exception))?);
        if let Some(lock) = self.response_map.get_mut(&attempt) {
            lock.response_id = Some(expected + 1);
            lock.last_response = reply.clone();
        }
        Ok(Reply::Allocated(reply))
    }

    /// `DefaultAMSProcessor.handleInvalidResourceException`: a request of a wrong size shows in the diagnostics.
    fn handle_invalid_resource_exception(&mut self, attempt: AttemptId, exception: &YarnException) {
        let message = &exception.why.message;
        if let Some(RefusalMessage::OverMaxAllocation { .. } | RefusalMessage::NegativeRequest { .. }) =
            message.as_deref()
        {
            self.attempt_mut(attempt).invalid_request = message.clone();
        }
    }

    /// `finishApplicationMaster`. The AM must call again until it hears that its end has been stored.
    pub(super) fn finish_application_master(
        &mut self,
        attempt: AttemptId,
        status: FinalApplicationStatus,
    ) -> Result<Reply, YarnException> {
        if self.apps.get(&attempt.app).is_some_and(|app| app.state.end_is_stored()) {
            return Ok(Reply::Unregistered(true));
        }
        let lock = self
            .response_map
            .get_mut(&attempt)
            .ok_or_else(|| unknown_attempt(YarnException::INVALID_AM_REQUEST, attempt))?;
        lock.response_id.ok_or_else(not_registered)?;
        let is_first_time = !lock.has_finished;
        lock.has_finished = true;
        self.am_liveliness_monitor.received_ping(attempt, self.kernel.now);
        Ok(Reply::Unregistered(is_first_time && self.finish_through(0, attempt, status)))
    }
}
