//! News of ended containers on its way to the master.
//!
//! A node keeps such a report until the master has certainly heard it, which only its next call proves.
//! All attempts of an application share one mailbox.

use crate::kernel::Kernel;
use crate::model::{AttemptId, ContainerId, ContainerStatus, Event, Few, NodeId, Note, RmNodeEvent};

type News = Vec<(NodeId, ContainerStatus)>;

#[derive(Clone, Debug, Default)]
pub struct Mailbox {
    unread: News,
    /// Sent with the last reply, which may have been lost.
    sent: News,
    /// Containers of whose end a master that was alive has not been told.
    pub dropped: Vec<ContainerId>,
}

impl Mailbox {
    pub fn put(&mut self, node: NodeId, completion: ContainerStatus) {
        self.unread.push((node, completion));
    }

    /// The news for a reply. The master is back, so it got the last lot, and the nodes are told so.
    pub fn collect(&mut self, kernel: &mut Kernel) -> impl Iterator<Item = ContainerStatus> {
        acknowledge(&mut self.sent, kernel);
        self.sent = std::mem::take(&mut self.unread);
        sort_by_node(&mut self.sent);
        self.sent.iter().map(|&(_, completion)| completion)
    }

    /// A new master has not heard what the last one did.
    pub fn mark_all_unread(&mut self) {
        self.unread.append(&mut self.sent);
    }

    /// The master's own container has ended, and no successor will want its news.
    pub fn close(&mut self, node: NodeId, master: ContainerStatus, kernel: &mut Kernel) {
        self.sent.push((node, master));
        acknowledge(&mut self.sent, kernel);
        acknowledge(&mut self.unread, kernel);
    }

    /// Late news has reached an attempt that is over. Quirk: what waits for its successor is thrown away with it.
    pub fn discard(&mut self, over: AttemptId, kernel: &mut Kernel) {
        for &(_, ContainerStatus { id, .. }) in self.unread.iter().filter(|(_, it)| it.id.attempt.number > over.number)
        {
            kernel.note(|| Note::ReportDropped(id));
            self.dropped.push(id);
        }
        acknowledge(&mut self.unread, kernel);
    }
}

fn sort_by_node(news: &mut News) {
    if news.len() > 1 {
        news.sort_by_key(|&(node, _)| node);
    }
}

fn acknowledge(news: &mut News, kernel: &mut Kernel) {
    sort_by_node(news);
    for from_one in std::mem::take(news).chunk_by(|(node, _), (next, _)| node == next) {
        let mut ids = Few::with_capacity(from_one.len());
        from_one.iter().for_each(|(_, completion)| ids.push(completion.id));
        kernel.post(Event::Node(from_one[0].0, RmNodeEvent::FinishedContainersPulledByAm(ids)));
    }
}
