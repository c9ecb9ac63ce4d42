//! Taking nodes out of service. Models `NodesListManager`'s exclude list, and `DecommissioningNodesWatcher`.
//!
//! A graceful refresh lets a node finish its work. Its heartbeats tell the watcher how far it has got, and the
//! scheduler shrinks the node as its containers end.
//!
//! Transcript: `tests/transcripts/rm/decommission.txt`.

use indexmap::IndexMap;

use super::{ExcludedHost, Reply, ResourceManager};
use crate::kernel::IdlePeriod;
use crate::model::{DrainStep, Event, Millis, NodeId, NodeState, Note, RmNodeEvent, Subject};

/// The poll leaves a node to its heartbeats unless it has been silent for this long.
const SILENCE_BEFORE_POLL: Millis = 5000;
/// How long the watcher remembers a node that has been decommissioned.
const RETENTION: Millis = 60_000;

/// `DecommissioningNodeContext`.
#[derive(Clone, Copy, Debug)]
pub struct Drain {
    /// The timeout runs from the node's first heartbeat after the refresh.
    since: Millis,
    /// `None` for no limit.
    pub deadline: Option<Millis>,
    last_update: Millis,
    pub step: Option<DrainStep>,
}

#[derive(Clone, Debug, Default)]
pub struct DecommissioningNodesWatcher(IndexMap<NodeId, Drain>);

impl DecommissioningNodesWatcher {
    pub fn get(&self, node: NodeId) -> Option<&Drain> {
        self.0.get(&node)
    }

    /// The first moment at which a node that heartbeats is out of time.
    pub(super) fn idle_until(&self, idle: &IdlePeriod) -> Millis {
        let heard = self.0.values().filter(|drain| idle.renews(drain.last_update));
        heard.filter_map(|drain| drain.deadline).min().unwrap_or(Millis::MAX)
    }

    pub(super) fn skip(&mut self, idle: &IdlePeriod, length: Millis) {
        for drain in self.0.values_mut() {
            idle.advance(&mut drain.last_update, length);
        }
    }
}

impl ResourceManager {
    /// `refreshNodes` and `handleExcludeNodeList`: a node that has left the list is taken back, if it is still draining.
    pub(super) fn refresh_nodes(&mut self, exclude: &[ExcludedHost], is_graceful: bool) -> Reply {
        self.excluded = exclude.iter().map(|host| (host.node, host.timeout)).collect();
        let mut nodes: Vec<_> = self.nodes.values().filter(|node| node.state.is_active()).collect();
        nodes.sort_by_key(|node| (self.excluded.contains_key(&node.id), node.registration));
        for node in nodes {
            let is_draining = node.state == NodeState::Decommissioning;
            let event = match self.excluded.get(&node.id).map(|it| it.unwrap_or(self.settings.decommission_timeout)) {
                None if is_draining => RmNodeEvent::Recommission,
                Some(_) if !is_graceful => RmNodeEvent::Decommission,
                Some(timeout) if !is_draining || node.decommissioning_timeout != timeout => {
                    RmNodeEvent::GracefulDecommission(timeout)
                }
                _ => continue,
            };
            self.kernel.post(Event::Node(node.id, event));
        }
        Reply::None
    }

    /// `setDecommissionedNMs`: after a start, each excluded host counts as decommissioned, though it has never called.
    pub(super) fn set_decommissioned_nms(&mut self) {
        for &id in self.excluded.keys() {
            super::rm_node::decommission_unknown(Subject::Node(id), &mut self.kernel);
        }
    }

    /// Whether the node is told to shut down, whatever it asks.
    pub(super) fn is_disallowed(&self, id: NodeId) -> bool {
        self.excluded.contains_key(&id)
            && self.nodes.get(&id).is_none_or(|node| node.state != NodeState::Decommissioning)
    }

    /// `update` and `checkReadyToBeDecommissioned`, on a heartbeat.
    pub(super) fn is_ready_to_be_decommissioned(&mut self, id: NodeId) -> bool {
        let (node, now) = (&self.nodes[&id], self.kernel.now);
        if node.state != NodeState::Decommissioning {
            self.decommissioning_watcher.0.shift_remove(&id);
            return false;
        }
        let new = Drain { since: now, deadline: None, last_update: now, step: None };
        let drain = self.decommissioning_watcher.0.entry(id).or_insert(new);
        drain.last_update = now;
        drain.deadline = u64::try_from(node.decommissioning_timeout).ok().map(|seconds| drain.since + seconds * 1000);
        let step = match (self.node_reports[&id].running.len(), node.running_apps().len()) {
            (0, 0) => DrainStep::Ready,
            _ if drain.deadline.is_some_and(|deadline| now >= deadline) => DrainStep::Timeout,
            (0, apps) => DrainStep::WaitApp(apps),
            (containers, _) => DrainStep::WaitContainer(containers),
        };
        if drain.step.replace(step) != Some(step) {
            self.kernel.note(|| Note::Drain(id, step));
            self.kernel.mark_activity();
        }
        matches!(step, DrainStep::Ready | DrainStep::Timeout)
    }

    /// `PollTimerTask`: ends the draining of a node that has fallen silent and is out of time.
    pub(super) fn check_decommissioning(&mut self) -> Reply {
        let now = self.kernel.now;
        self.decommissioning_watcher.0.retain(|&id, drain| {
            let (silence, state) = (now - drain.last_update, self.nodes[&id].state);
            let is_overdue = silence >= SILENCE_BEFORE_POLL && drain.deadline.is_some_and(|deadline| deadline < now);
            if is_overdue && state == NodeState::Decommissioning {
                self.kernel.note(|| Note::Drain(id, DrainStep::TimeoutWhileSilent));
                self.kernel.post(Event::Node(id, RmNodeEvent::Decommission));
                return true;
            }
            !(is_overdue || silence > RETENTION && state == NodeState::Decommissioned)
        });
        Reply::None
    }
}
