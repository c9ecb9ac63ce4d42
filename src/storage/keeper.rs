//! Which stored scenario each of a tab's documents is.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Entry, NotStored, Saved, Storage, Store};

/// A scenario that a tab has had on screen, through all its changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DocumentId(pub u32);

/// What is on screen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub document: DocumentId,
    pub ownership: Ownership,
    pub entry: Entry,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ownership {
    /// An example, a lesson or a link that the user only looks at. It is not stored.
    Borrowed,
    /// One of those that she has changed.
    Changed,
    /// She has brought it or made it.
    Brought,
}

/// Where some work has been stored.
#[derive(Debug, PartialEq)]
pub struct Kept {
    pub id: String,
    /// The name that it got, if it has just got an id.
    pub new_name: Option<String>,
    /// Whether another tab had changed the scenario, so that this stands beside it.
    pub is_fork: bool,
}

#[derive(Debug, Default)]
pub struct Keeper(HashMap<DocumentId, Saved>);

impl Keeper {
    pub fn note_opened(&mut self, document: DocumentId, saved: Saved) {
        self.0.insert(document, saved);
    }

    pub fn id_of(&self, document: DocumentId) -> Option<&str> {
        self.0.get(&document).map(|saved| saved.id.as_str())
    }

    pub fn store(&mut self, storage: &Storage<impl Store>, work: &Work) -> Result<Kept, NotStored> {
        let known = self.0.get(&work.document);
        // A file that is dropped twice is one scenario.
        let twin = || storage.find(&work.entry).filter(|_| work.ownership == Ownership::Brought);
        let earlier = known.cloned().or_else(twin);
        let saved = match &earlier {
            Some(earlier) => storage.update(earlier, work.entry.clone())?,
            None => storage.add(work.entry.clone())?,
        };
        let is_new = known.is_none_or(|known| known.id != saved.id);
        let kept = Kept {
            id: saved.id.clone(),
            new_name: is_new.then(|| storage.scenario(&saved.id)).flatten().map(|stored| stored.name),
            is_fork: earlier.is_some_and(|earlier| earlier.id != saved.id),
        };
        self.0.insert(work.document, saved);
        Ok(kept)
    }
}
