//! The processors that a master's calls pass through. Each may answer, refuse, or call the next one.
//! Models `AMSProcessingChain`, the three placement handlers and `DefaultAMSProcessor`.

use std::sync::Arc;

use super::{
    AllocateRequest, AllocateResponse, Caller, RegisterApplicationMasterResponse, Request, ResourceManager,
    YarnException,
};
use crate::config::{AmsProcessor, Class, PLACEMENT_HANDLER};
use crate::model::{
    AttemptId, Event, FinalApplicationStatus, Note, Place, PlacementConstraint, PlacementStep, Refusal, RefusalKind,
    ResourceCalculator, ResourceRequest, RmAppAttemptEvent, RmAppAttemptState, SchedulingAsk, Tag, TaggedRequest,
    Token,
};
use crate::scheduler::{Allocation, SchedulerRequest};

fn refuse(why: impl Into<Refusal>) -> YarnException {
    YarnException::new(YarnException::OTHER, why)
}

fn placement_is_disabled() -> YarnException {
    refuse(
        RefusalKind::ConstraintsOff
            .because(format!("placement constraints are off ({PLACEMENT_HANDLER} is `disabled`)")),
    )
}

impl ResourceManager {
    fn enter(&mut self, depth: usize, attempt: AttemptId) -> AmsProcessor {
        let link = self.chain[depth].clone();
        self.kernel.note(|| Note::Processor { attempt, name: link.name().into() });
        link
    }

    fn caller(&self, attempt: AttemptId) -> Caller {
        let app = &self.apps[&attempt.app];
        Caller { attempt, user: self.kernel.names.user(app.user).clone(), queue: app.queue.clone() }
    }

    pub(super) fn register_through(
        &mut self,
        depth: usize,
        attempt: AttemptId,
        rules: &[(Tag, PlacementConstraint<Tag>)],
    ) -> Result<RegisterApplicationMasterResponse, YarnException> {
        match self.enter(depth, attempt) {
            AmsProcessor::Default => return Ok(self.default_register(attempt)),
            AmsProcessor::DisabledPlacement if !rules.is_empty() => return Err(placement_is_disabled()),
            AmsProcessor::DisabledPlacement | AmsProcessor::Volumes => {}
            AmsProcessor::SchedulerPlacement | AmsProcessor::PlacementProcessor => {
                if self.scheduler.cluster.tags.register_application(attempt.app, rules) {
                    for &(tag, _) in rules {
                        self.kernel.note(|| Note::Placement(attempt.app, PlacementStep::RuleRegistered(tag)));
                    }
                }
            }
            AmsProcessor::Custom(class) => {
                let caller = self.caller(attempt);
                self.extensions.processor_mut(&class).register(&caller).map_err(refuse)?;
            }
        }
        self.register_through(depth + 1, attempt, rules)
    }

    /// `schedule` stands for the call's scheduling requests.
    pub(super) fn allocate_through(
        &mut self,
        depth: usize,
        call: &AllocateRequest,
        schedule: &[SchedulingAsk],
    ) -> Result<AllocateResponse, YarnException> {
        match self.enter(depth, call.attempt) {
            AmsProcessor::Default => self.default_allocate(call, schedule),
            AmsProcessor::PlacementProcessor => self.placement_processor_allocate(depth, call, schedule),
            AmsProcessor::Custom(class) => self.extension_allocate(&class, depth, call, schedule),
            AmsProcessor::DisabledPlacement if !schedule.is_empty() => Err(placement_is_disabled()),
            AmsProcessor::SchedulerPlacement
                if !schedule.is_empty() && !self.scheduler.policy().placement_constraint_enabled() =>
            {
                Err(refuse(format!("the {} scheduler takes no scheduling requests", self.settings.scheduler.name())))
            }
            AmsProcessor::DisabledPlacement | AmsProcessor::SchedulerPlacement | AmsProcessor::Volumes => {
                self.allocate_through(depth + 1, call, schedule)
            }
        }
    }

    /// Returns whether the master may exit without asking again.
    pub(super) fn finish_through(&mut self, depth: usize, attempt: AttemptId, status: FinalApplicationStatus) -> bool {
        match self.enter(depth, attempt) {
            AmsProcessor::Default => {
                self.kernel.post(Event::Attempt(attempt, RmAppAttemptEvent::Unregistered(status)));
                return self.apps[&attempt.app].am_resource.is_none();
            }
            AmsProcessor::DisabledPlacement | AmsProcessor::Volumes => {}
            AmsProcessor::SchedulerPlacement | AmsProcessor::PlacementProcessor => {
                self.scheduler.cluster.tags.unregister_application(attempt.app);
                self.app_of(attempt).processor_requests = Default::default();
            }
            AmsProcessor::Custom(class) => {
                let caller = self.caller(attempt);
                self.extensions.processor_mut(&class).finish(&caller);
            }
        }
        self.finish_through(depth + 1, attempt, status)
    }

    /// The scheduling requests are taken out of the call. Quirk: one that is too large is cut down, not refused.
    fn placement_processor_allocate(
        &mut self,
        depth: usize,
        call: &AllocateRequest,
        schedule: &[SchedulingAsk],
    ) -> Result<AllocateResponse, YarnException> {
        let (id, kernel) = (call.attempt.app, &mut self.kernel);
        let app = self.apps.get_mut(&id).expect("an attempt's application outlives it");
        let max = self.scheduler.maximum_resource_capability(&app.queue, kernel);
        let requests = schedule
            .iter()
            .map(|wanted| self.scheduler.normalize_scheduling_request(id, wanted, max, kernel))
            .collect();
        app.processor_requests.dispatch_requests_for_placement(call.attempt, requests, kernel);
        let mut reply = self.allocate_through(depth + 1, call, &[])?;
        if let Some(app) = self.apps.get_mut(&id) {
            reply.rejected = app.processor_requests.handle_rejected_requests(
                id,
                self.settings.am_service.placement_rounds,
                &mut self.kernel,
            );
        }
        Ok(reply)
    }

    fn extension_allocate(
        &mut self,
        class: &Class,
        depth: usize,
        call: &AllocateRequest,
        schedule: &[SchedulingAsk],
    ) -> Result<AllocateResponse, YarnException> {
        let (caller, names) = (self.caller(call.attempt), &self.kernel.names);
        let request =
            |size, count, priority, place| Request { size, count, priority, place: names.place(place).clone() };
        let asks = call.ask.iter().map(|ask| request(ask.size, ask.count, ask.priority, ask.place()));
        let tagged = schedule.iter().map(|it| request(it.request.size, it.count, it.request.key.priority, Place::ANY));
        let mut requests: Vec<_> = asks.chain(tagged).collect();
        self.extensions.processor_mut(class).allocate(&caller, &mut requests).map_err(refuse)?;
        let mut call = call.clone();
        let (asks, tagged) = requests.split_at(call.ask.len());
        call.ask.iter_mut().zip(asks).for_each(|(ask, changed)| (ask.size, ask.count) = (changed.size, changed.count));
        let change = |(wanted, &Request { size, count, .. }): (&SchedulingAsk, _)| SchedulingAsk {
            request: Arc::new(TaggedRequest { size, ..TaggedRequest::clone(&wanted.request) }),
            count,
        };
        let schedule: Vec<_> = schedule.iter().zip(tagged).map(change).collect();
        let reply = self.allocate_through(depth + 1, &call, &schedule)?;
        let processor = self.extensions.processor_mut(class);
        reply.allocated.iter().for_each(|container| processor.allocated(&caller, container.id, container.size));
        Ok(reply)
    }

    fn default_register(&mut self, attempt: AttemptId) -> RegisterApplicationMasterResponse {
        self.kernel.post(Event::Attempt(attempt, RmAppAttemptEvent::Registered));
        let app = &self.apps[&attempt.app];
        let mut previous = Vec::new();
        if app.submission.keep_containers {
            let own = app.attempt(attempt).and_then(|attempt| attempt.am_container).map(|am| am.id);
            previous = self.scheduler.transferred_containers(app.id, own);
            self.nm_tokens.unregister_application_attempt(attempt);
        }
        RegisterApplicationMasterResponse {
            max: self.scheduler.maximum_resource_capability(&app.queue, &self.kernel),
            queue: app.queue.clone(),
            nm_tokens: self.nm_tokens.create_nm_tokens(attempt, &previous, &mut self.kernel),
            previous,
            acls: app.submission.acls.clone(),
            resource_types: self.settings.resources.names.clone(),
            counts_vcores: self.scheduler.cluster.scale.calculator == ResourceCalculator::Dominant,
            profiles: self.profiles.clone(),
        }
    }

    fn default_allocate(
        &mut self,
        call: &AllocateRequest,
        schedule: &[SchedulingAsk],
    ) -> Result<AllocateResponse, YarnException> {
        let AllocateRequest { attempt, release, blacklist, unblacklist, .. } = call;
        let attempt = *attempt;
        // The master counts as alive even if the rest of its call is refused.
        self.kernel
            .post(Event::Attempt(attempt, RmAppAttemptEvent::StatusUpdate { progress: call.progress.clamp(0.0, 1.0) }));
        let ask = &self.label_asks(&self.apps[&attempt.app], &call.ask);
        self.validate_allocate_request(call, ask)?;
        let nodes = self.nodes_for(&self.apps[&attempt.app].queue);
        let (app, kernel) =
            (self.apps.get_mut(&attempt.app).expect("an attempt's application outlives it"), &mut self.kernel);
        let (update, mut update_errors) =
            self.scheduler.validate_update_requests(app.id, &app.queue, &call.update, kernel);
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
        handed_over.clone().for_each(|container| kernel.note(|| Note::Issued(attempt, Token::Container(container.id))));
        let inherits = app.submission.keep_containers;
        Ok(AllocateResponse {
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
        })
    }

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
            return Err(YarnException::new("InvalidResourceBlacklistRequestException", "`*` cannot be blacklisted"));
        }
        match call.release.iter().find(|id| id.attempt != call.attempt && !app.submission.keep_containers) {
            Some(id) => Err(YarnException::new(
                "InvalidContainerReleaseException",
                format!("container {id} is not this attempt's"),
            )),
            None => Ok(()),
        }
    }
}
