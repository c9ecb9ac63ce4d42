//! An ApplicationMaster (AM), built as DistributedShell's is. Models `AMRMClientAsyncImpl`.
//!
//! A heartbeat loop sends what has changed in the table of asks, and puts each reply on a queue. A callback thread
//! takes the reply from there to the job's own logic, which has containers started through the node client.

mod am_rm_client;
mod executors;
mod groups_by_place;
mod nm_client;
mod notes;
mod reduce_schedule;
mod stage_tasks;
mod stages;
mod work;

use std::collections::VecDeque;
use std::sync::Arc;

pub use nm_client::{ClientEvent, ClientState};
pub use notes::{AmNote, Callback, ThreadStep};
pub use work::Progress;

use super::record::Log;
use super::timers::Timers;
use super::{NodeManagers, Occurrence};
use crate::config::Settings;
use crate::kernel::IdlePeriod;
use crate::model::{
    AttemptId, Container, ContainerId, ContainerStatus, ContainerUpdateType, ExitStatus, FinalApplicationStatus,
    Millis, Names, Refusal, RefusalKind, RejectedSchedulingRequest, Resource, SchedulerRequestKey,
    UpdateContainerRequest, units,
};
use crate::rm::{
    AllocateRequest, AllocateResponse, Call, RegisterApplicationMasterRequest, RegisterApplicationMasterResponse,
    Reply, YarnException,
};
use crate::scenario::{Framework, JobPlan, Mistake, RetryPolicy};
use am_rm_client::AmRmClient;
use nm_client::{NmClient, StatefulContainer};
use work::{Use, Work};

/// How soon a master calls again while it is registering or unregistering.
const SHORT_INTERVAL: Millis = 100;

#[derive(Clone, Debug)]
pub struct ApplicationMaster {
    pub attempt: AttemptId,
    /// The AM's own container; `None` for an unmanaged AM.
    pub container: Option<Container>,
    pub phase: Phase,
    pub is_hung: bool,
    pub asks: AmRmClient,
    /// Replies that the callback thread has not taken yet.
    pub responses: VecDeque<Result<Arc<AllocateResponse>, YarnException>>,
    pub nm_client: NmClient,
    /// What the AM was told when it registered.
    pub registration: Option<Arc<RegisterApplicationMasterResponse>>,
    /// The latest reply, for whoever drives the AM by hand.
    pub last_response: Option<Result<Arc<AllocateResponse>, YarnException>>,
    /// Why the AM is giving up, until the world has taken note.
    pub(super) unreported_failure: Option<Refusal>,
    plan: Arc<JobPlan>,
    work: Work,
    has_allocated: bool,
    /// Whether the AM keeps a container that it will never start.
    keeps_surplus: bool,
    /// When the AM will exit, once its work is done.
    exits_at: Option<Millis>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Registering,
    Running,
    Unregistering(FinalApplicationStatus),
    Exited(ExitStatus),
}

/// The part of the world that a master can touch.
pub struct AmContext<'a> {
    pub attempt: AttemptId,
    pub now: Millis,
    pub nodes: &'a mut NodeManagers,
    pub names: &'a Names,
    pub retry: RetryPolicy,
    pub settings: &'a Settings,
    pub timers: &'a mut Timers,
    pub log: &'a mut Log,
    pub last_change: &'a mut Millis,
}

impl AmContext<'_> {
    fn note(&mut self, note: AmNote) {
        if !matches!(note, AmNote::ResponseTaken) {
            *self.last_change = self.now;
        }
        self.log.add(self.now, || Occurrence::Am(self.attempt, note));
    }

    /// Tells a watcher of a step that is no change in itself.
    fn tell(&mut self, step: ThreadStep) {
        self.log.add(self.now, || Occurrence::Am(self.attempt, AmNote::Thread(step)));
    }

    /// Notes a callback unless `count` is zero, and returns whether the callback is made.
    fn callback(&mut self, callback: Callback, count: usize) -> bool {
        if count > 0 {
            self.note(AmNote::Callback(callback, count));
        }
        count > 0
    }
}

impl ApplicationMaster {
    /// `salt` decides where a MapReduce job's input lies.
    pub(super) fn new(
        attempt: AttemptId,
        container: Option<Container>,
        plan: Arc<JobPlan>,
        progress: Progress,
        salt: u64,
    ) -> Self {
        Self {
            attempt,
            container,
            phase: Phase::Registering,
            is_hung: false,
            asks: AmRmClient::new(plan.spec.am.mistake != Some(Mistake::KeepsSatisfiedRequests)),
            responses: VecDeque::new(),
            nm_client: NmClient::new(plan.spec.framework == Some(Framework::DistributedShell)),
            registration: None,
            last_response: None,
            unreported_failure: None,
            work: Work::new(plan.clone(), progress, salt),
            plan,
            has_allocated: false,
            keeps_surplus: false,
            exits_at: None,
        }
    }

    pub fn progress(&self) -> Progress {
        self.work.progress()
    }

    pub(super) fn fraction_done(&self) -> f32 {
        self.progress().fraction(&self.plan)
    }

    pub fn running_tasks(&self) -> u32 {
        self.work.running()
    }

    /// No task waits until the AM has asked for containers, or after the AM has given up.
    pub fn waiting_tasks(&self) -> u32 {
        if self.has_allocated && matches!(self.phase, Phase::Registering | Phase::Running) {
            self.work.waiting()
        } else {
            0
        }
    }

    /// For Spark: how many executors the AM has, and how many it aims for.
    pub fn executors(&self) -> Option<(usize, u32)> {
        self.work.executors()
    }

    pub fn has_reduces_ahead_of_maps(&self) -> bool {
        self.work.has_reduces_ahead_of_maps()
    }

    pub fn is_by_hand(&self) -> bool {
        self.plan.spec.am.by_hand
    }

    /// Whether the AM will do nothing but heartbeat until something reaches it from outside.
    pub(super) fn is_at_rest(&self) -> bool {
        let will_expire = self.is_hung || self.is_by_hand() || self.keeps_surplus;
        self.phase == Phase::Running
            && !will_expire
            && !self.nm_client.is_retrying()
            && !self.work.has_timers()
            && self.exits_at.is_none()
    }

    /// Whether the AM's next call would be an empty allocate call, and an empty reply would leave the AM as it is.
    pub(super) fn has_nothing_to_do(&self, now: Millis) -> bool {
        self.steady_interval().is_some()
            && self.exits_at.is_none()
            && self.asks.has_sent_all()
            && !self.nm_client.may_miss_an_end()
            && self.work.is_settled(now)
    }

    /// How long the heartbeat loop sleeps.
    pub(super) fn heartbeat_interval(&self) -> Millis {
        if self.is_heartbeating() { self.plan.heartbeat } else { SHORT_INTERVAL }
    }

    fn is_heartbeating(&self) -> bool {
        self.phase == Phase::Running && (self.has_allocated || self.is_by_hand())
    }

    /// The heartbeat interval, if the loop is going to keep to it.
    pub(super) fn steady_interval(&self) -> Option<Millis> {
        (self.is_heartbeating() && !self.is_hung).then_some(self.plan.heartbeat)
    }

    /// Whether the AM's calls get through.
    pub(super) fn is_connected(&self, nodes: &NodeManagers) -> bool {
        self.container.is_none_or(|container| nodes[container.node].is_reachable())
    }

    /// When the AM may next act by itself.
    pub(super) fn next_timer(&self, idle: &IdlePeriod) -> Millis {
        idle.first_deadline(self.work.timers().chain(self.exits_at))
    }

    pub(super) fn next_call(&mut self) -> Option<Call> {
        let attempt = self.attempt;
        match self.phase {
            Phase::Registering => Some(Call::RegisterAm(RegisterApplicationMasterRequest {
                attempt,
                constraints: self.plan.spec.constraints.clone(),
            })),
            Phase::Running if self.is_by_hand() => None,
            Phase::Running => {
                let mut call = AllocateRequest { attempt, ..AllocateRequest::default() };
                self.complete_call(&mut call);
                Some(Call::Allocate(Box::new(call)))
            }
            Phase::Unregistering(status) => Some(Call::FinishAm { attempt, status }),
            Phase::Exited(_) => None,
        }
    }

    /// Adds whatever the client has been saving up for the next allocate call.
    pub(super) fn complete_call(&mut self, call: &mut AllocateRequest) {
        self.has_allocated = true;
        call.progress = self.fraction_done();
        self.asks.drain_into(call);
    }

    pub(super) fn handle_response(&mut self, answer: Result<Reply, YarnException>, context: &mut AmContext) {
        match answer {
            Ok(Reply::AmRegistered(registration)) => {
                self.phase = Phase::Running;
                self.kill_if_too_large(registration.max);
                self.advance(None, context);
                self.adopt(&registration.previous, context);
                self.registration = Some(registration);
            }
            Ok(Reply::Allocated(reply)) => {
                if context.log.is_watched() && !reply.brings_nothing() {
                    context.tell(ThreadStep::ResponseQueued);
                }
                self.responses.push_back(Ok(reply));
            }
            Ok(Reply::Unregistered(true)) => self.phase = Phase::Exited(ExitStatus::SUCCESS),
            Ok(_) => {}
            // The ResourceManager has restarted, and has forgotten what was asked of it.
            Err(exception) if exception.class == YarnException::NOT_REGISTERED => {
                context.note(AmNote::Resync);
                self.asks.resend_all();
                self.nm_client.note_restart();
                self.phase = Phase::Registering;
            }
            // The heartbeat thread makes this callback itself, so the callback overtakes whatever waits on the queue.
            Err(exception) if exception.class == YarnException::ATTEMPT_NOT_FOUND => {
                context.callback(Callback::ShutdownRequest, 1);
                self.phase = Phase::Exited(ExitStatus(1));
            }
            Err(exception) if self.phase == Phase::Running => self.responses.push_back(Err(exception)),
            Err(exception) => {
                self.unreported_failure = (self.phase == Phase::Registering).then_some(exception.why);
                self.phase = Phase::Exited(ExitStatus(1));
            }
        }
    }

    pub(super) fn has_work(&self) -> bool {
        !self.responses.is_empty() || !self.nm_client.events.is_empty()
    }

    /// One turn of the callback thread, or else of the node client's.
    pub(super) fn work(&mut self, context: &mut AmContext) {
        let Some(response) = self.responses.pop_front() else {
            if let Some(failed) = self.nm_client.handle_next(context) {
                self.asks.release_assigned_container(failed);
                self.work.container_ended(failed, ExitStatus::ABORTED, &mut self.asks, context);
            }
            return;
        };
        context.note(AmNote::ResponseTaken);
        match &response {
            Ok(reply) => self.call_back(reply, context),
            Err(exception) => {
                context.callback(Callback::Error, 1);
                self.give_up(exception.why.clone());
            }
        }
        self.last_response = self.is_by_hand().then_some(response);
    }

    /// `CallbackHandlerThread`. In Hadoop's order, completions come before allocations.
    fn call_back(&mut self, reply: &AllocateResponse, context: &mut AmContext) {
        context.callback(Callback::NodesUpdated, reply.updated_nodes.len());
        context.callback(Callback::ContainersCompleted, reply.completed.len());
        for &completion in &reply.completed {
            self.container_completed(completion, context);
        }
        while let Some(completion) = self.nm_client.take_unreported_end(context) {
            context.callback(Callback::ContainersCompleted, 1);
            self.work.container_ended(completion.id, completion.exit, &mut self.asks, context);
        }
        context.callback(Callback::ContainersUpdated, reply.updated.len());
        for updated in reply.updated.iter() {
            self.nm_client.resized(updated);
        }
        context.callback(Callback::ContainersAllocated, reply.allocated.len());
        for &container in reply.allocated.iter() {
            self.use_container(container, context);
        }
        // A container that has ended since its node reported it is in both lists.
        let is_alive = |container: &&Container| reply.completed.iter().all(|completion| completion.id != container.id);
        self.adopt(&reply.previous.iter().filter(is_alive).copied().collect::<Vec<_>>(), context);
        if context.callback(Callback::RequestsRejected, reply.rejected.len()) {
            let RejectedSchedulingRequest { count, reason, .. } = reply.rejected[0];
            self.give_up(RefusalKind::NoPlacement.because(format!(
                "its request for {} was rejected: {}",
                units::counted(count, "container"),
                <&str>::from(reason)
            )));
        }
        if self.plan.spec.am.heeds_preemption {
            // The task starts over once the release has come back as the container's end.
            for &container in reply.preempt.iter().filter(|&&container| self.nm_client.holds(container)) {
                context.note(AmNote::PreemptionHeeded(container));
                self.asks.release_assigned_container(container);
            }
        }
        self.advance(reply.headroom, context);
    }

    fn container_completed(&mut self, ContainerStatus { id, exit }: ContainerStatus, context: &mut AmContext) {
        let handle = self.nm_client.forget(id).filter(|_| exit.is_for_memory());
        let over_limit = handle.and_then(|handle| handle.check_limit(context)).map(|(_, over)| over);
        if let Some(over) = over_limit {
            context.note(AmNote::KilledForMemory(id, over));
        }
        self.work.container_ended(id, exit, &mut self.asks, context);
        if let Some(over) = over_limit.filter(|_| self.work.has_failed() && self.phase == Phase::Running) {
            self.give_up(over.refusal(false));
        }
    }

    fn use_container(&mut self, container: Container, context: &mut AmContext) {
        match self.work.take(container, &mut self.asks, context) {
            Use::Run(process) => {
                context.tell(ThreadStep::LaunchThreadStarted(container.id));
                context.tell(ThreadStep::EventQueued(container.id, ClientEvent::Start));
                self.nm_client.start_container_async(container, process);
            }
            Use::Surplus => {
                let kept = self.plan.spec.am.mistake == Some(Mistake::KeepsSurplusContainers);
                context.note(AmNote::Surplus { container: container.id, kept });
                if kept { self.keeps_surplus = true } else { self.asks.release_assigned_container(container.id) }
            }
        }
    }

    /// Takes over what an earlier attempt left running. A container that the AM holds already is no news.
    fn adopt(&mut self, containers: &[Container], context: &mut AmContext) {
        let new: Vec<_> = containers.iter().filter(|container| !self.nm_client.holds(container.id)).collect();
        context.callback(Callback::ContainersFromPreviousAttempts, new.len());
        for &container in new {
            // An earlier AM's own container is kept too if its node could not be reached to stop it, and would never
            // end.
            if container.key == SchedulerRequestKey::new(0, -1) {
                self.asks.release_assigned_container(container.id);
                continue;
            }
            match self.work.take(container, &mut self.asks, context) {
                Use::Run(process) => self.nm_client.adopt(container, process),
                Use::Surplus => self.asks.release_assigned_container(container.id),
            }
        }
    }

    fn advance(&mut self, headroom: Option<Resource>, context: &mut AmContext) {
        if self.phase != Phase::Running || !self.work.advance(&mut self.asks, &mut self.nm_client, headroom, context) {
            return;
        }
        if self
            .plan
            .spec
            .am
            .linger
            .is_some_and(|linger| context.now < *self.exits_at.get_or_insert(context.now + linger.0))
        {
            return;
        }
        if self.plan.spec.am.mistake == Some(Mistake::SkipsUnregister) {
            self.phase = Phase::Exited(ExitStatus::SUCCESS);
        } else {
            context.note(AmNote::Done);
            self.finish(FinalApplicationStatus::Succeeded);
        }
    }

    /// `RMContainerAllocator.handleMapContainerRequest` and `handleReduceContainerRequest`: MapReduce checks the size of
    /// every task when the job begins, and kills the job itself.
    fn kill_if_too_large(&mut self, max: Resource) {
        let stages = self.plan.stages.iter().filter(|_| self.plan.spec.framework == Some(Framework::Mapreduce));
        let is_too_large = |size: Resource| size.memory() > max.memory() || size.vcores() > max.vcores();
        let Some((index, stage)) = stages.enumerate().find(|(_, it)| it.spec.count > 0 && is_too_large(it.size)) else {
            return;
        };
        let shown =
            |size: Resource| format!("{} and {}", units::memory(size.memory()), units::counted(size.vcores(), "vcore"));
        let (task, needed, max) = (if index == 0 { "map" } else { "reduce" }, shown(stage.size), shown(max));
        let why = format!("each {task} needs {needed}, and the largest container is {max}, so it killed the job");
        self.unreported_failure = Some(RefusalKind::OverMaxAllocation.because(why));
        self.finish(FinalApplicationStatus::Killed);
    }

    /// Whoever drives a master by hand reads the refusal and tries again.
    fn give_up(&mut self, why: Refusal) {
        self.unreported_failure = Some(why);
        if !self.is_by_hand() {
            self.finish(FinalApplicationStatus::Failed);
        }
    }

    pub(super) fn finish(&mut self, status: FinalApplicationStatus) {
        self.phase = Phase::Unregistering(status);
    }

    pub(super) fn queue(&mut self, container: ContainerId, event: ClientEvent) {
        self.nm_client.events.push_back((container, event));
    }

    pub(super) fn resize(&mut self, container: ContainerId, memory: i64, vcores: Option<i64>) {
        let Some(&StatefulContainer { grant, version, .. }) = self.nm_client.containers.get(&container) else { return };
        let mut size = grant.size;
        size.0[..2].copy_from_slice(&[memory, vcores.unwrap_or(grant.size.vcores())]);
        let kind = if size.fits_in(grant.size) { ContainerUpdateType::Decrease } else { ContainerUpdateType::Increase };
        self.asks.updates.push(UpdateContainerRequest { id: container, version, kind, size });
    }
}
