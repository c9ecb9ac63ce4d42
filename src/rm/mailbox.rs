//! News of ended containers on its way to the master.
//!
//! A node keeps such a report until the master has certainly heard it, which only its next call proves.
//! All attempts of an application share one mailbox.

use std::collections::BTreeMap;

use crate::kernel::Kernel;
use crate::model::{Completion, Event, NodeEvent, NodeId};

type ByNode = BTreeMap<NodeId, Vec<Completion>>;

#[derive(Clone, Debug, Default)]
pub struct Mailbox {
    unread: ByNode,
    /// Sent with the last reply, which may have been lost.
    sent: ByNode,
}

impl Mailbox {
    pub fn put(&mut self, node: NodeId, completion: Completion) {
        self.unread.entry(node).or_default().push(completion);
    }

    /// The news for a reply. The master is back, so it got the last lot, and the nodes are told so.
    pub fn collect(&mut self, kernel: &mut Kernel) -> impl Iterator<Item = Completion> {
        acknowledge(&mut self.sent, kernel);
        self.sent = std::mem::take(&mut self.unread);
        self.sent.values().flatten().copied()
    }

    /// A new master has not heard what the last one did.
    pub fn mark_all_unread(&mut self) {
        for (node, completions) in std::mem::take(&mut self.sent) {
            self.unread.entry(node).or_default().extend(completions);
        }
    }

    /// The master's own container has ended, and no successor will want its news.
    pub fn close(&mut self, node: NodeId, master: Completion, kernel: &mut Kernel) {
        self.sent.entry(node).or_default().push(master);
        acknowledge(&mut self.sent, kernel);
        self.discard(kernel);
    }

    pub fn discard(&mut self, kernel: &mut Kernel) {
        acknowledge(&mut self.unread, kernel);
    }
}

fn acknowledge(news: &mut ByNode, kernel: &mut Kernel) {
    for (node, completions) in std::mem::take(news) {
        let ids = completions.iter().map(|completion| completion.id).collect();
        kernel.post(Event::Node(node, NodeEvent::FinishedContainersPulledByAm(ids)));
    }
}
