//! The masters' way in: who may call, and in what order. Models `ApplicationMasterService` and
//! `ApplicationMasterLauncher`. The calls themselves go down the processor chain.

use std::sync::Arc;

use super::call::RegisterCall;
use super::{AllocateCall, AllocateReply, Reply, ResourceManager, YarnException};
use crate::model::{AmLauncherEvent, AttemptId, Event, FinalApplicationStatus, Note, RmAppAttemptEvent, Token};

/// Where things stand with one attempt's master.
#[derive(Clone, Debug, Default)]
pub struct Conversation {
    /// The id of the last reply; `None` until the master has registered.
    pub(super) response_id: Option<i64>,
    last_reply: Arc<AllocateReply>,
    has_finished: bool,
}

fn unknown_attempt(class: &'static str, attempt: AttemptId) -> YarnException {
    YarnException::new(class, format!("attempt {attempt} is over, or never began"))
}

fn not_registered() -> YarnException {
    YarnException::new(YarnException::NOT_REGISTERED, "the master must register first")
}

impl ResourceManager {
    pub(super) fn expect_master(&mut self, attempt: AttemptId) {
        self.masters.insert(attempt, Conversation::default());
    }

    pub(super) fn forget_master(&mut self, attempt: AttemptId) {
        self.masters.remove(&attempt);
        self.node_tokens.revoke_attempt(attempt);
    }

    pub(super) fn queue_launch_order(&mut self, attempt: AttemptId, order: AmLauncherEvent) {
        if order == AmLauncherEvent::Launch {
            self.kernel.note(|| Note::Issued(attempt, Token::Master));
        }
        self.launch_orders.push_back((attempt, order));
    }

    pub(super) fn master_launched(&mut self, attempt: AttemptId, failed: bool) -> Reply {
        self.kernel.post(Event::Attempt(
            attempt,
            if failed { RmAppAttemptEvent::LaunchFailed } else { RmAppAttemptEvent::Launched },
        ));
        Reply::None
    }

    pub(super) fn register_master(&mut self, call: &RegisterCall) -> Result<Reply, YarnException> {
        let attempt = call.attempt;
        let rules = self.read_rules(call)?;
        let conversation =
            self.masters.get_mut(&attempt).ok_or_else(|| unknown_attempt(YarnException::BAD_MASTER_CALL, attempt))?;
        let submission = &self.apps[&attempt.app].submission;
        // An unmanaged master that keeps its containers may be restarted by its user within one attempt.
        if conversation.response_id.is_some() && !(submission.am.is_none() && submission.keep_containers) {
            return Err(YarnException::new(YarnException::BAD_MASTER_CALL, "the master has already registered"));
        }
        conversation.response_id = Some(0);
        self.master_monitor.received_ping(attempt, self.kernel.now);
        self.register_through(0, attempt, &rules).map(|registration| Reply::MasterRegistered(registration.into()))
    }

    pub(super) fn allocate(&mut self, call: &AllocateCall) -> Result<Reply, YarnException> {
        let attempt = call.attempt;
        let schedule = call.schedule.iter().map(|request| request.read(&mut self.kernel.names));
        let schedule: Vec<_> = schedule.collect::<Result<_, _>>()?;
        self.master_monitor.received_ping(attempt, self.kernel.now);
        let conversation =
            self.masters.get(&attempt).ok_or_else(|| unknown_attempt(YarnException::ATTEMPT_NOT_FOUND, attempt))?;
        let expected = conversation.response_id.ok_or_else(not_registered)?;
        match call.response_id.unwrap_or(expected) {
            id if id == expected => {}
            // The master never got the last reply, so it is sent again.
            id if id == expected - 1 => return Ok(Reply::Allocated(conversation.last_reply.clone())),
            id => {
                return Err(YarnException::new(
                    YarnException::BAD_MASTER_CALL,
                    format!("response id {id} is out of step with {expected}"),
                ));
            }
        }
        let reply = Arc::new(self.allocate_through(0, call, &schedule)?);
        if let Some(conversation) = self.masters.get_mut(&attempt) {
            conversation.response_id = Some(expected + 1);
            conversation.last_reply = reply.clone();
        }
        Ok(Reply::Allocated(reply))
    }

    pub(super) fn finish_master(
        &mut self,
        attempt: AttemptId,
        status: FinalApplicationStatus,
    ) -> Result<Reply, YarnException> {
        if self.apps.get(&attempt.app).is_some_and(|app| app.state.end_is_stored()) {
            return Ok(Reply::Unregistered(true));
        }
        let conversation =
            self.masters.get_mut(&attempt).ok_or_else(|| unknown_attempt(YarnException::BAD_MASTER_CALL, attempt))?;
        conversation.response_id.ok_or_else(not_registered)?;
        let is_first_time = !std::mem::replace(&mut conversation.has_finished, true);
        self.master_monitor.received_ping(attempt, self.kernel.now);
        Ok(Reply::Unregistered(is_first_time && self.finish_through(0, attempt, status)))
    }
}
