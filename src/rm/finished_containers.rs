//! News of ended containers on its way to the AM. Models `justFinishedContainers` and `finishedContainersSentToAM` of
//! `RMAppAttemptImpl`.
//!
//! A node keeps such a report until the AM has certainly heard it, which only the AM's next call proves. All attempts
//! of an application share one record of the reports.

use crate::kernel::Kernel;
use crate::model::{AttemptId, ContainerId, ContainerStatus, Event, NodeId, Note, RmNodeEvent};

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

    /// Whether a call has nothing to tell the AM or the nodes.
    pub fn is_empty(&self) -> bool {
        self.just_finished.is_empty() && self.sent_to_am.is_empty()
    }

    /// `pullJustFinishedContainers`: the news for a reply. This call proves that the AM got the last reply, so the
    /// nodes may forget the news in that reply.
    pub fn pull_just_finished_containers(&mut self, kernel: &mut Kernel) -> impl Iterator<Item = ContainerStatus> {
        send_finished_containers_to_nm(&mut self.sent_to_am, kernel);
        self.sent_to_am = std::mem::take(&mut self.just_finished);
        self.sent_to_am.sort_by_key(|&(node, _)| node);
        self.sent_to_am.iter().map(|&(_, completion)| completion)
    }

    /// `transferStateFromAttempt`: a new AM has not heard what the last AM was sent.
    pub fn transfer_to_new_attempt(&mut self) {
        self.just_finished.append(&mut self.sent_to_am);
    }

    /// `amContainerFinished`: the AM's own container has ended, and no successor will want its news.
    pub fn close(&mut self, node: NodeId, am: ContainerStatus, kernel: &mut Kernel) {
        self.sent_to_am.push((node, am));
        send_finished_containers_to_nm(&mut self.sent_to_am, kernel);
        send_finished_containers_to_nm(&mut self.just_finished, kernel);
    }

    /// Late news has reached an attempt that is over. Quirk: `addJustFinishedContainer` then empties the shared record,
    /// which throws away what waits for the next attempt.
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

fn send_finished_containers_to_nm(statuses: &mut Statuses, kernel: &mut Kernel) {
    // Hadoop walks a concurrent map of nodes, which the oracle pins to the order of their hosts.
    statuses.sort_by_key(|&(node, _)| kernel.names.place(node));
    for from_one in std::mem::take(statuses).chunk_by(|(node, _), (next, _)| node == next) {
        let ids = from_one.iter().map(|(_, completion)| completion.id).collect();
        kernel.post(Event::Node(from_one[0].0, RmNodeEvent::FinishedContainersPulledByAm(ids)));
    }
}
