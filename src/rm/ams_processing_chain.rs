//! The processors that an AM's calls pass through. Each processor may answer, refuse, or call the next. Models
//! `AMSProcessingChain` and the three placement handlers. The last processor is always `default_ams_processor`.

use std::sync::Arc;

use super::{
    AllocateRequest, AllocateResponse, Caller, RegisterApplicationMasterResponse, Request, ResourceManager,
    YarnException,
};
use crate::config::{AmsProcessor, Class, PLACEMENT_HANDLER};
use crate::model::{
    AttemptId, DispatcherStep, Event, FinalApplicationStatus, Note, Place, PlacementConstraint, PlacementStep, Refusal,
    RefusalKind, RefusalMessage, RmAppAttemptEvent, SchedulingAsk, Tag, TaggedRequest,
};

pub(super) fn refuse(why: impl Into<Refusal>) -> YarnException {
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
            AmsProcessor::DisabledPlacement if !rules.is_empty() => {
                return Err(placement_is_disabled().told_as(RefusalMessage::ConstraintsAtRegistration(attempt)));
            }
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
            AmsProcessor::DisabledPlacement if !schedule.is_empty() => {
                Err(placement_is_disabled().told_as(RefusalMessage::SchedulingRequestsOff(call.attempt)))
            }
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

    /// Returns whether the AM may exit without asking again.
    pub(super) fn finish_through(&mut self, depth: usize, attempt: AttemptId, status: FinalApplicationStatus) -> bool {
        match self.enter(depth, attempt) {
            AmsProcessor::Default => {
                self.kernel.post(Event::Attempt(attempt, RmAppAttemptEvent::Unregistered(status)));
                return self.apps[&attempt.app].am_resource.is_none();
            }
            AmsProcessor::DisabledPlacement | AmsProcessor::Volumes => {}
            AmsProcessor::SchedulerPlacement => self.scheduler.cluster.tags.unregister_application(attempt.app),
            AmsProcessor::PlacementProcessor => {
                self.scheduler.cluster.tags.unregister_application(attempt.app);
                self.app_of(attempt).processor_requests = Default::default();
                self.kernel.note(|| Note::Dispatcher(attempt.app, DispatcherStep::Cleared));
            }
            AmsProcessor::Custom(class) => {
                let caller = self.caller(attempt);
                self.extensions.processor_mut(&class).finish(&caller);
            }
        }
        self.finish_through(depth + 1, attempt, status)
    }

    /// `PlacementConstraintProcessor.allocate`: the scheduling requests are taken out of the call.
    ///
    /// Quirk: `dispatchRequestsForPlacement` cuts down a request that is too large, instead of refusing it.
    fn placement_processor_allocate(
        &mut self,
        depth: usize,
        call: &AllocateRequest,
        schedule: &[SchedulingAsk],
    ) -> Result<AllocateResponse, YarnException> {
        let id = call.attempt.app;
        let kernel = &mut self.kernel;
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
        let caller = self.caller(call.attempt);
        let names = &self.kernel.names;
        let request =
            |size, count, priority, place| Request { size, count, priority, place: names.place(place).clone() };
        let asks = call.ask.iter().map(|ask| request(ask.size, ask.count, ask.priority, ask.place()));
        let tagged = schedule.iter().map(|it| request(it.request.size, it.count, it.request.key.priority, Place::ANY));
        let mut requests: Vec<_> = asks.chain(tagged).collect();
        self.extensions.processor_mut(class).allocate(&caller, &mut requests).map_err(refuse)?;
        let mut call = call.clone();
        let (asks, tagged) = requests.split_at(call.ask.len());
        for (ask, changed) in call.ask.iter_mut().zip(asks) {
            ask.size = changed.size;
            ask.count = changed.count;
        }
        let change = |(wanted, &Request { size, count, .. }): (&SchedulingAsk, _)| SchedulingAsk {
            request: Arc::new(TaggedRequest { size, ..TaggedRequest::clone(&wanted.request) }),
            count,
        };
        let schedule: Vec<_> = schedule.iter().zip(tagged).map(change).collect();
        let reply = self.allocate_through(depth + 1, &call, &schedule)?;
        let processor = self.extensions.processor_mut(class);
        for container in reply.allocated.iter() {
            processor.allocated(&caller, container.id, container.size);
        }
        Ok(reply)
    }
}
