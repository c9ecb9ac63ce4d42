//! The end of the processor chain, where an AM's calls reach its attempt and the scheduler. Models
//! `DefaultAMSProcessor`.
//!
//! Transcript: `tests/transcripts/rm/allocate.txt`.

use super::ams_processing_chain::refuse;
use super::{AllocateRequest, AllocateResponse, RegisterApplicationMasterResponse, ResourceManager, YarnException};
use crate::config::Change;
use crate::kernel::Kernel;
use crate::model::{
    AllocateStep, AttemptId, Event, Note, Place, RefusalMessage, ResourceCalculator, ResourceRequest,
    RmAppAttemptEvent, RmAppAttemptState, SchedulingAsk, Token,
};
use crate::scheduler::{Allocation, SchedulerRequest};

impl ResourceManager {
    /// `registerApplicationMaster`: an AM that keeps containers across attempts is told of those that still run.
    pub(super) fn default_register(&mut self, attempt: AttemptId) -> RegisterApplicationMasterResponse {
        self.kernel.post(Event::Attempt(attempt, RmAppAttemptEvent::Registered));
        let app = &self.apps[&attempt.app];
        let mut previous = Vec::new();
        if app.submission.keep_containers {
            let own = app.attempt(attempt).and_then(|attempt| attempt.am_container).map(|am| am.id);
            previous = self.scheduler.transferred_containers(app.id, own);
            if !previous.is_empty() || self.settings.hadoop.has(Change::TokensAnewForKeptContainers) {
                self.nm_tokens.unregister_application_attempt(attempt);
            }
        }
        RegisterApplicationMasterResponse {
            max: self.scheduler.maximum_resource_capability(&app.queue, &self.kernel),
            queue: self.reported_queue(app).clone(),
            nm_tokens: self.nm_tokens.create_nm_tokens(attempt, &previous, &mut self.kernel),
            previous,
            acls: app.submission.acls.clone(),
            resource_types: self.settings.resources.names.clone(),
            counts_vcores: self.scheduler.cluster.scale.calculator == ResourceCalculator::Dominant,
            profiles: self.profiles.clone(),
        }
    }

    /// `allocate`: checks the call, passes it to the scheduler, and gathers all news for the AM.
    pub(super) fn default_allocate(
        &mut self,
        call: &AllocateRequest,
        schedule: &[SchedulingAsk],
    ) -> Result<AllocateResponse, YarnException> {
        let AllocateRequest { attempt, release, blacklist, unblacklist, .. } = call;
        let attempt = *attempt;
        // The master counts as alive even if the rest of its call is refused.
        let progress = call.progress.clamp(0.0, 1.0);
        self.kernel.post(Event::Attempt(attempt, RmAppAttemptEvent::StatusUpdate { progress }));
        let is_told = self.kernel.is_watched() && !call.asks_nothing();
        if is_told {
            self.kernel.note(|| Note::Allocate(attempt, AllocateStep::Progress(progress)));
        }
        let ask = &self.label_asks(&self.apps[&attempt.app], &call.ask);
        self.validate_allocate_request(call, ask)?;
        let nodes = self.nodes_for(&self.apps[&attempt.app].queue);
        let app = self.apps.get_mut(&attempt.app).expect("an attempt's application outlives it");
        let kernel = &mut self.kernel;
        if is_told {
            note_validation(call, app.submission.keep_containers, kernel);
        }
        let (update, mut update_errors) =
            self.scheduler.validate_update_requests(app.id, &app.queue, &call.update, kernel);
        if is_told {
            kernel.note(|| Note::Allocate(attempt, AllocateStep::UpdatesValidated(call.update.len())));
        }
        let state = app.attempt(attempt).map(|attempt| attempt.state);
        let is_done = app.state.end_is_stored()
            || matches!(state, Some(RmAppAttemptState::FinalSaving | RmAppAttemptState::Finishing));
        let request = SchedulerRequest { ask, schedule, update: &update, release, blacklist, unblacklist };
        let Allocation { containers: allocated, updated, previous, preempt, headroom } = if is_done {
            Allocation::default()
        } else {
            self.scheduler.allocate(attempt, &request, kernel).map_err(refuse)?
        };
        update_errors.extend(self.scheduler.pull_update_container_errors(app.id));
        let handed_over = allocated.iter().chain(updated.iter().map(|updated| &updated.container));
        for container in handed_over.clone() {
            kernel.note(|| Note::Issued(attempt, Token::Container(container.id)));
        }
        let inherits = app.submission.keep_containers;
        let response = AllocateResponse {
            nm_tokens: self.nm_tokens.create_nm_tokens(attempt, previous.iter().chain(handed_over), kernel),
            allocated,
            completed: app
                .finished_containers
                .pull_just_finished_containers(kernel)
                .filter(|done| inherits || done.id.attempt == attempt)
                .collect(),
            updated,
            update_errors,
            rejected: Vec::new(),
            previous,
            preempt,
            updated_nodes: app
                .updated_nodes
                .drain(..)
                .map(|(node, life)| (node, self.nodes[&node].state_in(life)))
                .collect(),
            headroom: Some(headroom),
            nodes,
        };
        if is_told || (kernel.is_watched() && !response.brings_nothing()) {
            note_gathering(attempt, &response, kernel);
        }
        Ok(response)
    }

    /// `RMServerUtils.normalizeAndValidateRequests`, `validateBlacklistRequest` and `validateContainerReleaseRequest`.
    /// `labelled` are the call's asks with the labels that they inherit.
    fn validate_allocate_request(
        &self,
        call: &AllocateRequest,
        labelled: &[ResourceRequest],
    ) -> Result<(), YarnException> {
        let app = &self.apps[&call.attempt.app];
        if !call.ask.is_empty() {
            let max = self.scheduler.maximum_resource_capability(&app.queue, &self.kernel);
            for (ask, labelled) in call.ask.iter().zip(labelled) {
                let inherited = app.submission.label.as_deref().filter(|_| ask.place() == Place::ANY);
                self.check_label_given(ask.label.as_deref().or(inherited))?;
                self.validate_resource_request(ask.size, max)?;
                self.check_queue_label_expression(labelled.label.as_deref(), ask.place(), &app.queue)?;
            }
        }
        if call.blacklist.contains(&Place::ANY) {
            return Err(YarnException::new("InvalidResourceBlacklistRequestException", "`*` cannot be blacklisted")
                .told_as(RefusalMessage::AnyBlacklisted));
        }
        match call.release.iter().find(|id| id.attempt != call.attempt && !app.submission.keep_containers) {
            Some(id) => Err(YarnException::new(
                "InvalidContainerReleaseException",
                format!("container {id} is not this attempt's"),
            )
            .told_as(RefusalMessage::ForeignContainer(*id, call.attempt))),
            None => Ok(()),
        }
    }
}

/// An AM that keeps containers across attempts may release any, so its releases are not checked.
fn note_validation(call: &AllocateRequest, keeps_containers: bool, kernel: &mut Kernel) {
    let mut note = |step| kernel.note(|| Note::Allocate(call.attempt, step));
    note(AllocateStep::AsksValidated(call.ask.len()));
    note(AllocateStep::BlacklistValidated(call.blacklist.len()));
    if !keeps_containers {
        note(AllocateStep::ReleasesValidated(call.release.len()));
    }
}

fn note_gathering(attempt: AttemptId, response: &AllocateResponse, kernel: &mut Kernel) {
    let mut note = |step| kernel.note(|| Note::Allocate(attempt, step));
    note(AllocateStep::NodeUpdatesAdded(response.updated_nodes.len()));
    note(AllocateStep::CompletedAdded(response.completed.len()));
    note(AllocateStep::PreemptionAdded(response.preempt.len()));
}
