//! What has changed in the scheduler, for whoever measures a run without watching it. This module models nothing in
//! Hadoop.

use crate::model::{AppId, ContainerId, NodeId, Resource};

#[derive(Clone, Copy, Debug)]
pub enum JournalEntry {
    /// The container may have come, gone or changed its size.
    Changed(ContainerId),
    /// The scheduler has decided to allocate or to reserve a container.
    Placed {
        container: ContainerId,
        node: NodeId,
        size: Resource,
        is_reserved: bool,
    },
    Preempted(ContainerId),
    Moved(AppId),
    /// A new ResourceManager has begun with no containers.
    Reset,
}

/// The journal records nothing until it is first read.
#[derive(Clone, Debug, Default)]
pub struct Journal(Option<Vec<JournalEntry>>);

impl Journal {
    pub fn add(&mut self, entry: JournalEntry) {
        if let Some(entries) = &mut self.0 {
            entries.push(entry);
        }
    }

    /// The entries that have not been read yet.
    pub fn unread(&self) -> &[JournalEntry] {
        self.0.as_deref().unwrap_or_default()
    }

    /// Swaps the new entries for an empty buffer, so that neither side allocates.
    pub fn read_into(&mut self, empty: &mut Vec<JournalEntry>) {
        std::mem::swap(self.0.get_or_insert_default(), empty);
    }
}
