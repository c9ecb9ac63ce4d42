//! News of ended containers on its way to the master.
//!
//! A node keeps such a report until the master has certainly heard it, which only its next call proves.
//! All attempts of an application share one record of them.

use crate::kernel::Kernel;
use crate::model::{AttemptId, ContainerId, ContainerStatus, Event, Few, NodeId, Note, RmNodeEvent};

type Statuses = Vec<(NodeId, ContainerStatus)>;

#[derive(Clone, Debug, Default)]
pub struct FinishedContainers {
    just_finished: Statuses,
    /// Sent with the last reply, which may have been lost.
    sent_to_am: Statuses,
    /// Containers of whose end a master that was alive has not been told.
    pub dropped: Vec<ContainerId>,
}

impl FinishedContainers {
    pub fn add(&mut self, node: NodeId, completion: ContainerStatus) {
        self.just_finished.push((node, completion));
    }

    /// The news for a reply. The master is back, so it got the last lot, and the nodes are told so.
    pub fn pull_just_finished_containers(&mut self, kernel: &mut Kernel) -> impl Iterator<Item = ContainerStatus> {
        send_finished_containers_to_nm(&mut self.sent_to_am, kernel);
        self.sent_to_am = std::mem::take(&mut self.just_finished);
        sort_by_node(&mut self.sent_to_am);
        self.sent_to_am.iter().map(|&(_, completion)| completion)
    }

    /// A new master has not heard what the last one did.
    pub fn transfer_to_new_attempt(&mut self) {
        self.just_finished.append(&mut self.sent_to_am);
    }

    /// The master's own container has ended, and no successor will want its news.
    pub fn close(&mut self, node: NodeId, am: ContainerStatus, kernel: &mut Kernel) {
        self.sent_to_am.push((node, am));
        send_finished_containers_to_nm(&mut self.sent_to_am, kernel);
        send_finished_containers_to_nm(&mut self.just_finished, kernel);
    }

    /// Late news has reached an attempt that is over. Quirk: what waits for its successor is thrown away with it.
    pub fn discard(&mut self, over: AttemptId, kernel: &mut Kernel) {
        for &(_, ContainerStatus { id, .. }) in
            self.just_finished.iter().filter(|(_, it)| it.id.attempt.number > over.number)
        {
            kernel.note(|| Note::ReportDropped(id));
            self.dropped.push(id);
        }
        send_finished_containers_to_nm(&mut self.just_finished, kernel);
    }
}

fn sort_by_node(statuses: &mut Statuses) {
    if statuses.len() > 1 {
        statuses.sort_by_key(|&(node, _)| node);
    }
}

fn send_finished_containers_to_nm(statuses: &mut Statuses, kernel: &mut Kernel) {
    sort_by_node(statuses);
    for from_one in std::mem::take(statuses).chunk_by(|(node, _), (next, _)| node == next) {
        let mut ids = Few::with_capacity(from_one.len());
        from_one.iter().for_each(|(_, completion)| ids.push(completion.id));
        kernel.post(Event::Node(from_one[0].0, RmNodeEvent::FinishedContainersPulledByAm(ids)));
    }
}
