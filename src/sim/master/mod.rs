//! An ApplicationMaster, built as DistributedShell's is. A heartbeat loop sends what has changed in the ask
//! table and puts each reply on a queue; a callback thread takes it from there to the job's own logic, which
//! has containers started through the node client. Models `AMRMClientAsyncImpl`.

mod ask_table;
mod executors;
mod node_client;
mod notes;
mod stages;
mod work;

use std::collections::VecDeque;
use std::sync::Arc;

pub use node_client::{ClientEvent, ClientState};
pub use notes::{Callback, MasterNote};
pub use work::Progress;

use super::agenda::Agenda;
use super::record::Log;
use super::{Happening, NodeManagers};
use crate::kernel::IdlePeriod;
use crate::model::{
    AttemptId, Container, ContainerId, ContainerUpdateType, ExitStatus, FinalApplicationStatus, Millis, Names, Refusal,
    RefusalKind, RejectedSchedulingRequest, SchedulerRequestKey, UpdateContainerRequest, units,
};
use crate::rm::{
    AllocateRequest, AllocateResponse, Call, RegisterApplicationMasterRequest, RegisterApplicationMasterResponse,
    Reply, YarnException,
};
use crate::scenario::{Framework, JobPlan, Mistake, RetryPolicy};
use ask_table::AskTable;
use node_client::{Handle, NodeClient};
use work::{Use, Work};

/// How soon a master calls again while it is registering or unregistering.
const SHORT_PAUSE: Millis = 100;

#[derive(Clone, Debug)]
pub struct Master {
    pub attempt: AttemptId,
    /// Its own container; `None` for an unmanaged master.
    pub home: Option<Container>,
    pub phase: Phase,
    pub is_hung: bool,
    pub asks: AskTable,
    /// Replies that the callback thread has not taken yet.
    pub responses: VecDeque<Result<Arc<AllocateResponse>, YarnException>>,
    pub node_client: NodeClient,
    /// What it was told when it registered.
    pub registration: Option<Arc<RegisterApplicationMasterResponse>>,
    /// For whoever drives it by hand.
    pub last_response: Option<Result<Arc<AllocateResponse>, YarnException>>,
    /// Why it is giving up, until the world has taken note.
    pub(super) unreported_failure: Option<Refusal>,
    plan: Arc<JobPlan>,
    work: Work,
    has_allocated: bool,
    /// Whether it sits on a container that will expire.
    is_hoarding: bool,
    /// When it will leave, once its work is done.
    leaves: Option<Millis>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Registering,
    Running,
    Unregistering(FinalApplicationStatus),
    Exited(ExitStatus),
}

/// The part of the world that a master can touch.
pub struct Surroundings<'a> {
    pub attempt: AttemptId,
    pub now: Millis,
    pub nodes: &'a mut NodeManagers,
    pub names: &'a Names,
    pub retry: RetryPolicy,
    /// FIFO gives any node to one that insists on a host, and would do so again if that were handed back.
    pub heeds_strictness: bool,
    pub agenda: &'a mut Agenda,
    pub log: &'a mut Log,
    pub last_change: &'a mut Millis,
}

impl Surroundings<'_> {
    fn note(&mut self, note: MasterNote) {
        if !matches!(note, MasterNote::ResponseTaken) {
            *self.last_change = self.now;
        }
        self.log.add(self.now, || Happening::Master(self.attempt, note));
    }

    /// Notes a callback, unless there is nothing to call it with; returns whether there is.
    fn callback(&mut self, callback: Callback, count: usize) -> bool {
        if count > 0 {
            self.note(MasterNote::Callback(callback, count));
        }
        count > 0
    }
}

impl Master {
    /// `salt` decides where a MapReduce job's input lies.
    pub(super) fn new(
        attempt: AttemptId,
        home: Option<Container>,
        plan: Arc<JobPlan>,
        progress: Progress,
        salt: u64,
    ) -> Self {
        Self {
            attempt,
            home,
            phase: Phase::Registering,
            is_hung: false,
            asks: AskTable::new(plan.spec.am.mistake != Some(Mistake::KeepsSatisfiedRequests)),
            responses: VecDeque::new(),
            node_client: NodeClient::new(plan.spec.framework == Some(Framework::DistributedShell)),
            registration: None,
            last_response: None,
            unreported_failure: None,
            work: Work::new(plan.clone(), progress, salt),
            plan,
            has_allocated: false,
            is_hoarding: false,
            leaves: None,
        }
    }

    pub fn progress(&self) -> Progress {
        self.work.progress()
    }

    pub fn running_tasks(&self) -> u32 {
        self.work.running()
    }

    /// None until it has asked for them, or once it has given up.
    pub fn waiting_tasks(&self) -> u32 {
        if self.has_allocated && matches!(self.phase, Phase::Registering | Phase::Running) {
            self.work.waiting()
        } else {
            0
        }
    }

    /// For Spark: how many executors it has, and how many it aims for.
    pub fn executors(&self) -> Option<(usize, u32)> {
        self.work.executors()
    }

    pub fn is_by_hand(&self) -> bool {
        self.plan.spec.am.by_hand
    }

    /// Whether it will do nothing but heartbeat until something reaches it from outside.
    pub(super) fn is_at_rest(&self) -> bool {
        let will_expire = self.is_hung || self.is_by_hand() || self.is_hoarding;
        self.phase == Phase::Running
            && !will_expire
            && !self.node_client.is_retrying()
            && !self.work.has_timers()
            && self.leaves.is_none()
    }

    /// How long the heartbeat loop sleeps.
    pub(super) fn pause(&self) -> Millis {
        if self.is_in_stride() { self.plan.heartbeat } else { SHORT_PAUSE }
    }

    fn is_in_stride(&self) -> bool {
        self.phase == Phase::Running && (self.has_allocated || self.is_by_hand())
    }

    /// The same, if the loop is going to keep to it.
    pub(super) fn steady_pause(&self) -> Option<Millis> {
        (self.is_in_stride() && !self.is_hung).then_some(self.plan.heartbeat)
    }

    /// Whether its calls get through.
    pub(super) fn is_connected(&self, nodes: &NodeManagers) -> bool {
        self.home.is_none_or(|home| nodes[home.node].is_reachable())
    }

    /// When it may next act by itself.
    pub(super) fn next_timer(&self, idle: &IdlePeriod) -> Millis {
        idle.first_deadline(self.work.timers().chain(self.leaves))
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
        call.progress = self.work.progress().fraction(&self.plan);
        self.asks.drain_into(call);
    }

    pub(super) fn hear(&mut self, answer: Result<Reply, YarnException>, around: &mut Surroundings) {
        match answer {
            Ok(Reply::MasterRegistered(registration)) => {
                self.phase = Phase::Running;
                self.carry_on(around);
                self.adopt(&registration.previous, around);
                self.registration = Some(registration);
            }
            Ok(Reply::Allocated(reply)) => self.responses.push_back(Ok(reply)),
            Ok(Reply::Unregistered(true)) => self.phase = Phase::Exited(ExitStatus::SUCCESS),
            Ok(_) => {}
            // The ResourceManager has restarted, and has forgotten what was asked of it.
            Err(exception) if exception.class == YarnException::NOT_REGISTERED => {
                around.note(MasterNote::Resync);
                self.asks.resend_all();
                self.node_client.doubt_all();
                self.phase = Phase::Registering;
            }
            // The heartbeat thread calls this one itself, so it overtakes whatever waits on the queue.
            Err(exception) if exception.class == YarnException::ATTEMPT_NOT_FOUND => {
                around.callback(Callback::ShutdownRequest, 1);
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
        !self.responses.is_empty() || !self.node_client.events.is_empty()
    }

    /// One turn of the callback thread, or else of the node client's.
    pub(super) fn work(&mut self, around: &mut Surroundings) {
        let Some(response) = self.responses.pop_front() else {
            if let Some(failed) = self.node_client.handle_next(around) {
                self.asks.release(failed);
                self.work.container_ended(failed, ExitStatus::ABORTED, &mut self.asks, around);
            }
            return;
        };
        around.note(MasterNote::ResponseTaken);
        match &response {
            Ok(reply) => self.call_back(reply, around),
            Err(exception) => {
                around.callback(Callback::Error, 1);
                self.give_up(exception.why.clone());
            }
        }
        self.last_response = self.is_by_hand().then_some(response);
    }

    /// In Hadoop's order: completions come before allocations.
    fn call_back(&mut self, reply: &AllocateResponse, around: &mut Surroundings) {
        around.callback(Callback::NodesUpdated, reply.updated_nodes.len());
        around.callback(Callback::ContainersCompleted, reply.completed.len());
        for completion in &reply.completed {
            self.node_client.forget(completion.id);
            self.work.container_ended(completion.id, completion.exit, &mut self.asks, around);
        }
        while let Some(completion) = self.node_client.take_unreported_end(around) {
            around.callback(Callback::ContainersCompleted, 1);
            self.work.container_ended(completion.id, completion.exit, &mut self.asks, around);
        }
        around.callback(Callback::ContainersUpdated, reply.updated.len());
        reply.updated.iter().for_each(|updated| self.node_client.resized(updated));
        around.callback(Callback::ContainersAllocated, reply.allocated.len());
        reply.allocated.iter().for_each(|&container| self.use_container(container, around));
        // One that has ended since its node reported it is in both lists.
        let is_alive = |container: &&Container| reply.completed.iter().all(|completion| completion.id != container.id);
        self.adopt(&reply.previous.iter().filter(is_alive).copied().collect::<Vec<_>>(), around);
        if around.callback(Callback::RequestsRejected, reply.rejected.len()) {
            let RejectedSchedulingRequest { count, reason, .. } = reply.rejected[0];
            self.give_up(RefusalKind::NoPlacement.because(format!(
                "its request for {} was rejected: {}",
                units::counted(count, "container"),
                <&str>::from(reason)
            )));
        }
        self.carry_on(around);
    }

    fn use_container(&mut self, container: Container, around: &mut Surroundings) {
        match self.work.take(container, &mut self.asks, around) {
            Use::Run(duration) => self.node_client.start(container, duration),
            Use::Surplus => {
                let kept = self.plan.spec.am.mistake == Some(Mistake::KeepsSurplusContainers);
                around.note(MasterNote::Surplus { container: container.id, kept });
                if kept { self.is_hoarding = true } else { self.asks.release(container.id) }
            }
        }
    }

    /// Takes over what an earlier attempt left running. What it already holds is no news.
    fn adopt(&mut self, containers: &[Container], around: &mut Surroundings) {
        let new: Vec<_> = containers.iter().filter(|container| !self.node_client.holds(container.id)).collect();
        around.callback(Callback::ContainersFromPreviousAttempts, new.len());
        for &container in new {
            // An earlier master's own is kept too if its node could not be reached to stop it, and would never end.
            if container.key == SchedulerRequestKey::new(0, -1) {
                self.asks.release(container.id);
                continue;
            }
            match self.work.take(container, &mut self.asks, around) {
                Use::Run(_) => self.node_client.adopt(container),
                Use::Surplus => self.asks.release(container.id),
            }
        }
    }

    fn carry_on(&mut self, around: &mut Surroundings) {
        if self.phase != Phase::Running || !self.work.advance(&mut self.asks, around) {
            return;
        }
        if self.plan.spec.am.linger.is_some_and(|linger| around.now < *self.leaves.get_or_insert(around.now + linger.0))
        {
            return;
        }
        if self.plan.spec.am.mistake == Some(Mistake::SkipsUnregister) {
            self.phase = Phase::Exited(ExitStatus::SUCCESS);
        } else {
            around.note(MasterNote::Done);
            self.finish(FinalApplicationStatus::Succeeded);
        }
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
        self.node_client.events.push_back((container, event));
    }

    pub(super) fn resize(&mut self, container: ContainerId, memory: i64, vcores: Option<i64>) {
        let Some(&Handle { grant, version, .. }) = self.node_client.containers.get(&container) else { return };
        let mut size = grant.size;
        size.0[..2].copy_from_slice(&[memory, vcores.unwrap_or(grant.size.vcores())]);
        let kind = if size.fits_in(grant.size) { ContainerUpdateType::Decrease } else { ContainerUpdateType::Increase };
        self.asks.updates.push(UpdateContainerRequest { id: container, version, kind, size });
    }
}
