//! The threads of a master. Every master is shown with DistributedShell's code, on top of Hadoop's two clients.

use super::{Names, Stack, Thread};
use crate::rm::Reply;
use crate::sim::{AmNote, Callback, ClientEvent, ClientState, ThreadStep};
use crate::trace::Fact;

const ALLOCATED: &str = "ApplicationMaster$RMCallbackHandler.onContainersAllocated";
const COMPLETED: &str = "ApplicationMaster$RMCallbackHandler.onContainersCompleted";
const STARTED: &str = "ApplicationMaster$NMCallbackHandler.onContainerStarted";
const CLIENT_ALLOCATE: &str = "AMRMClientImpl.allocate";
const ADD_REQUEST: Names = &[
    "AMRMClientAsyncImpl.addContainerRequest",
    "AMRMClientImpl.addContainerRequest",
    "AMRMClientImpl.addResourceRequest",
    "AMRMClientImpl.addResourceRequestToAsk",
];

fn main(names: Names) -> Stack {
    Stack::on(Thread::AmMain, &["ApplicationMaster.main"]).then(names)
}

fn heartbeat(names: Names) -> Stack {
    Stack::on(Thread::AmHeartbeat, &["AMRMClientAsyncImpl$HeartbeatThread.work"]).then(names)
}

fn callback_thread() -> Stack {
    Stack::on(Thread::AmCallback, &["AMRMClientAsyncImpl$CallbackHandlerThread.work"])
}

fn node_client_pool() -> Stack {
    Stack::on(Thread::NmClientPool, &["NMClientAsyncImpl$ContainerEventProcessor.run"])
}

/// What the master is in the midst of, within one step of the world.
#[derive(Default)]
pub(super) struct MasterThreads {
    /// Whether the master has just been answered its registration, on its main thread.
    has_registered: bool,
    /// The callback that is running.
    callback: Option<Stack>,
    /// The part of the node client that will make the next callback.
    node_client: Option<Stack>,
}

impl MasterThreads {
    pub fn hear(&mut self, answer: &Fact) {
        self.has_registered = matches!(answer, Fact::Reply(Reply::AmRegistered(_)));
    }

    pub fn stack_of(&mut self, note: AmNote) -> Stack {
        match note {
            AmNote::Thread(step) => self.thread_step(step),
            AmNote::ResponseTaken => callback_thread(),
            AmNote::Callback(callback, _) => {
                let stack = self.callback(callback);
                self.callback.insert(stack).clone()
            }
            AmNote::RequestsAdded { .. } if self.has_registered => main(&["ApplicationMaster.run"]).then(ADD_REQUEST),
            AmNote::RequestsAdded { .. } => self.caller(COMPLETED).then(ADD_REQUEST),
            AmNote::RequestSatisfied { removed: true, .. } => self
                .caller(ALLOCATED)
                .then(&["AMRMClientAsyncImpl.removeContainerRequest", "AMRMClientImpl.removeContainerRequest"]),
            AmNote::Surplus { kept: false, .. } => self
                .caller(ALLOCATED)
                .then(&["AMRMClientAsyncImpl.releaseAssignedContainer", "AMRMClientImpl.releaseAssignedContainer"]),
            AmNote::RequestSatisfied { .. } | AmNote::Surplus { .. } => self.caller(ALLOCATED),
            AmNote::NmClient { from, on, to, .. } => {
                let (handler, call) = node_client(from, on, to.is_some());
                self.node_client.insert(handler).clone().then(call)
            }
            AmNote::NodeUnreachable { .. } => node_client_pool(),
            AmNote::Resync => heartbeat(&[CLIENT_ALLOCATE]),
            AmNote::Done => main(&["ApplicationMaster.finish"]),
            AmNote::Exited(_) => main(&[]),
            AmNote::StageStarted(_)
            | AmNote::ExecutorTarget { .. }
            | AmNote::ExecutorIdle(_)
            | AmNote::ReducesRampedDown(_)
            | AmNote::ReducePreempted(_)
            | AmNote::PreemptionHeeded(_)
            | AmNote::KilledForMemory(..) => Stack::outside(),
        }
    }

    /// The stack of the running callback if it is the one in which DistributedShell takes this step. Other masters take
    /// the step elsewhere too, in code that is not Hadoop's.
    fn caller(&self, expected: &str) -> Stack {
        match &self.callback {
            Some(callback) if callback.is_in(expected) => callback.clone(),
            Some(callback) => Stack::on(callback.thread, &[]),
            None => Stack::on(Thread::AmCallback, &[]),
        }
    }

    fn thread_step(&self, step: ThreadStep) -> Stack {
        match step {
            ThreadStep::Booted => main(&["ApplicationMaster.init"]),
            ThreadStep::Registering => main(&[
                "ApplicationMaster.run",
                "AMRMClientAsyncImpl.registerApplicationMaster",
                "AMRMClientImpl.registerApplicationMaster",
            ]),
            ThreadStep::Unregistering => main(&[
                "ApplicationMaster.finish",
                "AMRMClientAsyncImpl.unregisterApplicationMaster",
                "AMRMClientImpl.unregisterApplicationMaster",
            ]),
            ThreadStep::AsksCopied => heartbeat(&[CLIENT_ALLOCATE, "AMRMClientImpl.cloneAsks"]),
            ThreadStep::ResponseQueued => heartbeat(&[]),
            ThreadStep::LaunchThreadStarted(_) => {
                callback_thread().then(&[ALLOCATED, "ApplicationMaster.createLaunchContainerThread"])
            }
            ThreadStep::EventQueued(_, ClientEvent::Start) => Stack::on(
                Thread::AmLaunch,
                &["ApplicationMaster$LaunchContainerRunnable.run", "NMClientAsyncImpl.startContainerAsync"],
            ),
            ThreadStep::EventQueued(..) => self.caller(STARTED).then(&["NMClientAsyncImpl.getContainerStatusAsync"]),
            ThreadStep::EventTaken(..) => Stack::on(Thread::NmClientDispatcher, &["NMClientAsyncImpl$1.work"]),
        }
    }

    fn callback(&self, callback: Callback) -> Stack {
        let of_rm = |name| callback_thread().then(&[name]);
        let of_node = |name| self.node_client.clone().unwrap_or_else(node_client_pool).then(&[name]);
        match callback {
            Callback::NodesUpdated => of_rm("ApplicationMaster$RMCallbackHandler.onNodesUpdated"),
            Callback::ContainersCompleted => of_rm(COMPLETED),
            Callback::ContainersUpdated => of_rm("ApplicationMaster$RMCallbackHandler.onContainersUpdated"),
            Callback::ContainersAllocated => of_rm(ALLOCATED),
            Callback::ContainersFromPreviousAttempts if self.has_registered => main(&["ApplicationMaster.run"]),
            Callback::ContainersFromPreviousAttempts => {
                of_rm("AMRMClientAsync$AbstractCallbackHandler.onContainersReceivedFromPreviousAttempts")
            }
            Callback::RequestsRejected => of_rm("ApplicationMaster$RMCallbackHandler.onRequestsRejected"),
            Callback::Error => of_rm("ApplicationMaster$RMCallbackHandler.onError"),
            Callback::ShutdownRequest => heartbeat(&["ApplicationMaster$RMCallbackHandler.onShutdownRequest"]),
            Callback::ContainerStarted => of_node(STARTED),
            Callback::ContainerStatusReceived => {
                of_node("ApplicationMaster$NMCallbackHandler.onContainerStatusReceived")
            }
            Callback::ContainerResourceUpdated => {
                of_node("ApplicationMaster$NMCallbackHandler.onContainerResourceUpdated")
            }
            Callback::ContainerStopped => of_node("ApplicationMaster$NMCallbackHandler.onContainerStopped"),
            Callback::StartContainerError => of_node("ApplicationMaster$NMCallbackHandler.onStartContainerError"),
            Callback::GetContainerStatusError => {
                of_node("ApplicationMaster$NMCallbackHandler.onGetContainerStatusError")
            }
            Callback::UpdateContainerResourceError => {
                of_node("ApplicationMaster$NMCallbackHandler.onUpdateContainerResourceError")
            }
            Callback::StopContainerError => of_node("ApplicationMaster$NMCallbackHandler.onStopContainerError"),
        }
    }
}

/// The part of the node client that handles an event, and its call to the node.
fn node_client(from: ClientState, on: ClientEvent, is_valid: bool) -> (Stack, Names) {
    let machine =
        node_client_pool().then(&["NMClientAsyncImpl$StatefulContainer.handle", "StateMachineFactory.doTransition"]);
    let (transition, call): (_, Names) = match (on, from) {
        (ClientEvent::Query, _) => return (node_client_pool(), &["NMClientImpl.getContainerStatus"]),
        _ if !is_valid => return (machine, &[]),
        (ClientEvent::Start, _) => (
            "NMClientAsyncImpl$StatefulContainer$StartContainerTransition.transition",
            &["NMClientImpl.startContainer"],
        ),
        (ClientEvent::Update, _) => (
            "NMClientAsyncImpl$StatefulContainer$UpdateContainerResourceTransition.transition",
            &["NMClientImpl.updateContainerResource"],
        ),
        (ClientEvent::Stop, ClientState::Prep) => {
            ("NMClientAsyncImpl$StatefulContainer$OutOfOrderTransition.transition", &[])
        }
        (ClientEvent::Stop, _) => {
            ("NMClientAsyncImpl$StatefulContainer$StopContainerTransition.transition", &["NMClientImpl.stopContainer"])
        }
    };
    (machine.then(&[transition]), call)
}
