//! A master's calls to NodeManagers: a queue of events, a state machine for each container, and a policy
//! for nodes that do not answer. Models `NMClientAsyncImpl`.

use std::collections::VecDeque;

use strum::{Display, IntoStaticStr};

use super::work::Process;
use super::{AmContext, AmNote, Callback, ThreadStep};
use crate::model::{
    ByContainer, Container, ContainerId, ContainerStatus, ContainerUpdateType, ExitStatus, Millis, OverMemoryLimit,
    UpdatedContainer,
};
use crate::scenario::Duration;
use crate::sim::node_manager::STOPPED;
use crate::sim::timers::Timer;

#[derive(Clone, Debug)]
pub struct NmClient {
    pub events: VecDeque<(ContainerId, ClientEvent)>,
    pub containers: ByContainer<StatefulContainer>,
    /// DistributedShell asks for each container's status as soon as it has started.
    queries_after_start: bool,
    /// The containers that were held when the ResourceManager restarted. The ResourceManager may never tell of their
    /// end.
    held_at_restart: Vec<ContainerId>,
}

#[derive(Clone, Debug)]
pub struct StatefulContainer {
    pub grant: Container,
    pub state: ClientState,
    /// How often the container has been resized.
    pub version: i32,
    /// When the container's node first failed to answer, while the client keeps trying.
    pub retrying_since: Option<Millis>,
    process: Process,
    /// When the container's task will be done, if it is left to run.
    done_at: Option<Millis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Display, IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
pub enum ClientState {
    Prep,
    Running,
    Done,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Display, IntoStaticStr)]
pub enum ClientEvent {
    #[strum(serialize = "START_CONTAINER")]
    Start,
    #[strum(serialize = "QUERY_CONTAINER")]
    Query,
    #[strum(serialize = "UPDATE_CONTAINER_RESOURCE")]
    Update,
    #[strum(serialize = "STOP_CONTAINER")]
    Stop,
}

/// The state and the callback that follow, if the node `answered` and if it did not.
fn transition(from: ClientState, on: ClientEvent, answered: bool) -> Option<(ClientState, Callback)> {
    use {Callback::*, ClientEvent::*, ClientState::*};
    let (success, failure) = match (from, on) {
        (_, Query) => ((from, ContainerStatusReceived), (from, GetContainerStatusError)),
        (Prep, Start) => ((Running, ContainerStarted), (Failed, StartContainerError)),
        // The stop has overtaken the start.
        (Prep, Stop) => ((Done, StartContainerError), (Done, StartContainerError)),
        (Running, Update) => ((Running, ContainerResourceUpdated), (Running, UpdateContainerResourceError)),
        (Running, Stop) => ((Done, ContainerStopped), (Failed, StopContainerError)),
        _ => return None,
    };
    Some(if answered { success } else { failure })
}

impl StatefulContainer {
    /// When and why its NodeManager would kill it, if it were started now.
    pub(super) fn check_limit(&self, context: &AmContext) -> Option<(Millis, OverMemoryLimit)> {
        context.settings.containers_monitor.check_limit(
            self.grant.size.memory(),
            self.process.uses.megabytes(),
            context.now,
        )
    }

    fn set_end(&mut self, context: &mut AmContext) {
        let (node, id) = (&mut context.nodes[self.grant.node], self.grant.id);
        self.done_at =
            self.process.duration.0.map(|millis| context.now + millis).filter(|&end| node.is_running(id, end));
        if let Some(end) = self.done_at {
            node.stop(id, ExitStatus::SUCCESS, end, context.timers);
        }
    }
}

impl NmClient {
    pub(super) fn new(queries_after_start: bool) -> Self {
        Self {
            events: VecDeque::new(),
            containers: ByContainer::default(),
            queries_after_start,
            held_at_restart: Vec::new(),
        }
    }

    pub fn holds(&self, container: ContainerId) -> bool {
        self.containers.contains_key(&container)
    }

    pub(super) fn is_retrying(&self) -> bool {
        self.containers.values().any(|handle| handle.retrying_since.is_some())
    }

    pub(super) fn start_container_async(&mut self, grant: Container, process: Process) {
        let handle = StatefulContainer {
            grant,
            state: ClientState::Prep,
            version: 0,
            retrying_since: None,
            process,
            done_at: None,
        };
        self.containers.insert(grant.id, handle);
        self.events.push_back((grant.id, ClientEvent::Start));
    }

    pub(super) fn adopt(&mut self, grant: Container, process: Process) {
        let handle = StatefulContainer {
            grant,
            state: ClientState::Running,
            version: 0,
            retrying_since: None,
            process,
            done_at: None,
        };
        self.containers.insert(grant.id, handle);
    }

    /// The ResourceManager tells the node of a decrease itself; an increase is for the master to pass on.
    pub(super) fn resized(&mut self, updated: &UpdatedContainer) {
        let Some(handle) = self.containers.get_mut(&updated.container.id) else { return };
        handle.grant.size = updated.container.size;
        handle.version = updated.version;
        if updated.kind == ContainerUpdateType::Increase {
            self.events.push_back((updated.container.id, ClientEvent::Update));
        }
    }

    pub(super) fn forget(&mut self, container: ContainerId) -> Option<StatefulContainer> {
        self.containers.remove(&container)
    }

    /// Lets a task that has been waiting in its container do its work.
    pub(super) fn begin_work(&mut self, container: ContainerId, duration: Duration, context: &mut AmContext) {
        let Some(handle) = self.containers.get_mut(&container) else { return };
        handle.process.duration = duration;
        if handle.state == ClientState::Running {
            handle.set_end(context);
        }
    }

    pub(super) fn note_restart(&mut self) {
        self.held_at_restart = self.containers.values().map(|handle| handle.grant.id).collect();
    }

    pub(super) fn may_miss_an_end(&self) -> bool {
        !self.held_at_restart.is_empty()
    }

    /// A container from before a restart whose end its node has reported to nobody who remembers. A real node would
    /// report it again when it registers, which the calls have no way to say.
    pub(super) fn take_unreported_end(&mut self, context: &AmContext) -> Option<ContainerStatus> {
        self.held_at_restart.retain(|id| self.containers.contains_key(id));
        let mut handles = self.held_at_restart.iter().filter_map(|id| self.containers.get(id));
        let &StatefulContainer { grant: Container { id, node, .. }, done_at, .. } =
            handles.find(|StatefulContainer { grant, state, .. }| {
                let node = &context.nodes[grant.node];
                *state != ClientState::Prep
                    && !node.is_running(grant.id, context.now)
                    && node.end_of(grant.id).is_none()
            })?;
        self.forget(id);
        let is_done = context.nodes[node].is_on && done_at.is_some_and(|time| time <= context.now);
        Some(ContainerStatus { id, exit: if is_done { ExitStatus::SUCCESS } else { ExitStatus::ABORTED } })
    }

    /// Handles the oldest event. Returns the event's container if that has turned out never to start.
    pub(super) fn handle_next(&mut self, context: &mut AmContext) -> Option<ContainerId> {
        let (container, on) = self.events.pop_front()?;
        let handle = self.containers.get_mut(&container)?;
        if handle.retrying_since.is_none() {
            context.tell(ThreadStep::EventTaken(container, on));
        }
        let node = handle.grant.node;
        let from = handle.state;
        let now = context.now;
        let answered = context.nodes[node].is_reachable();
        let outcome = transition(from, on, answered);
        let needs_node = outcome != transition(from, on, !answered);
        if needs_node && !answered && now - *handle.retrying_since.get_or_insert(now) < context.retry.max_wait {
            context.note(AmNote::NodeUnreachable { container, node });
            context.timers.add(now + context.retry.interval, Timer::RetryNode(context.attempt, container, on));
            return None;
        }
        handle.retrying_since = None;
        context.note(AmNote::NmClient { container, node, from, on, to: outcome.map(|(to, _)| to) });
        let (to, callback) = outcome?;
        handle.state = to;
        context.callback(callback, 1);
        match callback {
            Callback::ContainerStarted => {
                context.nodes[node].start(container);
                if let Some((time, over)) = handle.check_limit(context) {
                    context.nodes[node].stop(container, over.exit_status(), time, context.timers);
                }
                handle.set_end(context);
                if self.queries_after_start {
                    context.tell(ThreadStep::EventQueued(container, ClientEvent::Query));
                    self.events.push_back((container, ClientEvent::Query));
                }
            }
            Callback::ContainerResourceUpdated => context.nodes[node].resized.push(container),
            Callback::ContainerStopped => context.nodes[node].stop(container, STOPPED, now, context.timers),
            Callback::StartContainerError => return Some(container),
            _ => {}
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::{Callback::*, ClientEvent::*, ClientState::*, transition};

    #[test]
    fn a_stop_that_overtakes_the_start_ends_the_container_without_the_node() {
        assert_eq!(transition(Prep, Stop, false), Some((Done, StartContainerError)));
        assert_eq!(transition(Done, Start, true), None);
    }

    #[test]
    fn a_query_is_valid_in_any_state_and_changes_none() {
        assert_eq!(transition(Failed, Query, true), Some((Failed, ContainerStatusReceived)));
        assert_eq!(transition(Running, Query, false), Some((Running, GetContainerStatusError)));
    }
}
