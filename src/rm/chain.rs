//! The processors that a master's calls pass through. Each may answer, refuse, or call the next one.
//! Models `AMSProcessingChain`, `DisabledPlacementProcessor` and `DefaultAMSProcessor`.

use std::sync::Arc;

use strum::IntoStaticStr;

use super::call::RegisterCall;
use super::{AllocateCall, AllocateReply, Refusal, Registration, ResourceManager};
use crate::model::{AttemptEvent, AttemptId, AttemptState, Event, FinalStatus, Note, Place, Token};
use crate::scheduler::{Allocation, Container, Wishes};

/// Each converts to the name of its Hadoop class.
#[derive(Clone, Copy, Debug, IntoStaticStr)]
pub enum Link {
    /// Refuses whatever uses placement constraints.
    #[strum(serialize = "DisabledPlacementProcessor")]
    DisabledPlacement,
    /// Always the last; it talks to the scheduler.
    #[strum(serialize = "DefaultAMSProcessor")]
    Default,
}

/// The chain, first link first.
pub fn assemble() -> Arc<[Link]> {
    Arc::new([Link::DisabledPlacement, Link::Default])
}

fn placement_is_disabled() -> Refusal {
    let why = "placement constraints are off (yarn.resourcemanager.placement-constraints.handler is `disabled`)";
    Refusal::new(Refusal::OTHER, why)
}

impl ResourceManager {
    fn enter(&mut self, depth: usize, attempt: AttemptId) -> Link {
        let link = self.chain[depth];
        self.kernel.note(|| Note::Processor { attempt, name: link.into() });
        link
    }

    pub(super) fn register_through(&mut self, depth: usize, call: &RegisterCall) -> Result<Registration, Refusal> {
        match self.enter(depth, call.attempt) {
            Link::DisabledPlacement if !call.constraints.is_empty() => Err(placement_is_disabled()),
            Link::DisabledPlacement => self.register_through(depth + 1, call),
            Link::Default => Ok(self.register_by_default(call.attempt)),
        }
    }

    pub(super) fn allocate_through(&mut self, depth: usize, call: &AllocateCall) -> Result<AllocateReply, Refusal> {
        match self.enter(depth, call.attempt) {
            Link::DisabledPlacement if !call.schedule.is_empty() => Err(placement_is_disabled()),
            Link::DisabledPlacement => self.allocate_through(depth + 1, call),
            Link::Default => self.allocate_by_default(call),
        }
    }

    /// Returns whether the master may exit without asking again.
    pub(super) fn finish_through(&mut self, depth: usize, attempt: AttemptId, status: FinalStatus) -> bool {
        match self.enter(depth, attempt) {
            Link::DisabledPlacement => self.finish_through(depth + 1, attempt, status),
            Link::Default => {
                self.kernel.post(Event::Attempt(attempt, AttemptEvent::Unregistered(status)));
                self.apps[&attempt.app].master.is_none()
            }
        }
    }

    fn register_by_default(&mut self, attempt: AttemptId) -> Registration {
        self.kernel.post(Event::Attempt(attempt, AttemptEvent::Registered));
        let app = &self.apps[&attempt.app];
        let mut previous = Vec::new();
        if let Some(scheduled) = self.scheduler.cluster.apps.get(&app.id).filter(|_| app.submission.keep_containers) {
            let own = app.attempt(attempt).and_then(|attempt| attempt.master).map(|master| master.id);
            previous.extend(scheduled.attempt.live.values().filter(|live| Some(live.id) != own).map(Container::grant));
            self.node_tokens.revoke_attempt(attempt);
        }
        Registration {
            max: self.scheduler.max_allocation(&app.queue, &self.kernel),
            queue: app.queue.clone(),
            node_tokens: self.node_tokens.issue(attempt, &previous, &mut self.kernel),
            previous,
        }
    }

    fn allocate_by_default(&mut self, call: &AllocateCall) -> Result<AllocateReply, Refusal> {
        let AllocateCall { attempt, ask, release, blacklist, unblacklist, .. } = call;
        let attempt = *attempt;
        // The master counts as alive even if the rest of its call is refused.
        self.kernel
            .post(Event::Attempt(attempt, AttemptEvent::StatusUpdate { progress: call.progress.clamp(0.0, 1.0) }));
        self.check_allocate(call)?;
        let app = &self.apps[&attempt.app];
        let state = app.attempt(attempt).map(|attempt| attempt.state);
        let is_done =
            app.state.end_is_stored() || matches!(state, Some(AttemptState::FinalSaving | AttemptState::Finishing));
        let Allocation { containers: allocated, headroom } = if is_done {
            Allocation::default()
        } else {
            self.scheduler.allocate(attempt, &Wishes { ask, release, blacklist, unblacklist }, &mut self.kernel)
        };
        allocated
            .iter()
            .for_each(|container| self.kernel.note(|| Note::Issued(attempt, Token::Container(container.id))));
        let app = self.apps.get_mut(&attempt.app).expect("an attempt's application outlives it");
        let inherits = app.submission.keep_containers;
        Ok(AllocateReply {
            node_tokens: self.node_tokens.issue(attempt, &allocated, &mut self.kernel),
            allocated,
            completed: app
                .mailbox
                .collect(&mut self.kernel)
                .filter(|done| inherits || done.id.attempt == attempt)
                .collect(),
            updated_nodes: app
                .changed_nodes
                .drain(..)
                .map(|(node, life)| (node, self.nodes[&node].state_in(life)))
                .collect(),
            headroom: Some(headroom),
            nodes: self.scheduler.cluster.nodes.len(),
        })
    }

    fn check_allocate(&self, call: &AllocateCall) -> Result<(), Refusal> {
        let app = &self.apps[&call.attempt.app];
        if !call.ask.is_empty() {
            let max = self.scheduler.max_allocation(&app.queue, &self.kernel);
            for ask in &call.ask {
                let inherited = app.submission.label.as_deref().filter(|_| ask.place() == Place::ANY);
                self.check_request(ask.size, ask.label.as_deref().or(inherited), max)?;
            }
        }
        if call.blacklist.contains(&Place::ANY) {
            return Err(Refusal::new("InvalidResourceBlacklistRequestException", "`*` cannot be blacklisted"));
        }
        match call.release.iter().find(|id| id.attempt != call.attempt && !app.submission.keep_containers) {
            Some(id) => {
                Err(Refusal::new("InvalidContainerReleaseException", format!("container {id} is not this attempt's")))
            }
            None => {
                let verdict = self.scheduler.policy().check_asks(&self.scheduler.cluster, app.id, &call.ask);
                verdict.map_err(|why| Refusal::new(Refusal::OTHER, why))
            }
        }
    }
}
