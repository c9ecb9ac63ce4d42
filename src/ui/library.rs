//! The user's scenarios in the browser's storage: keeping the one on screen, and the list of them all.
//!
//! Methods return the commands that tell the controller what has come of them.

use super::address::Address;
use super::local_storage::storage;
use crate::controller::{Command, Opening, ScriptCall, StorageNews, Unsaved, catalog};
use crate::storage::{DocumentId, Entry, Keeper, NotStored, Ownership, Work};

#[derive(Default)]
pub struct Library {
    pub keeper: Keeper,
    /// `None` while the list is closed.
    pub list: Option<ScenarioList>,
    /// Whether the store has refused what is on screen.
    pub is_unsaved: bool,
    /// What was last to be kept, for another try when there is room.
    last_work: Option<Work>,
    has_told_of_progress: bool,
}

#[derive(Clone, PartialEq)]
pub struct ScenarioList {
    /// With their ids.
    pub entries: Vec<(String, Entry)>,
    /// The id of the row that waits for a new name or a confirmation.
    pub asking: Option<(String, Question)>,
    /// Whether the last change found no room.
    pub is_full: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    Name,
    Deletion,
}

#[derive(Clone)]
pub enum ListIntent {
    Show,
    Close,
    StartEmpty,
    Open(String),
    Ask(String, Question),
    Rename(String, String),
    Duplicate(String),
    Delete(String),
}

fn stored(id: &str) -> Option<Opening> {
    storage().scenario(id).map(|entry| Opening::Stored { id: Some(id.into()), entry })
}

/// The scenario that was last used, if there is one `other_than` this id.
fn latest(other_than: Option<&str>) -> Option<Opening> {
    let (id, entry) = storage().scenarios().into_iter().find(|(id, _)| Some(&**id) != other_than)?;
    Some(Opening::Stored { id: Some(id), entry })
}

impl Library {
    /// The call that opens what `address` leads to, or else the scenario that was last used.
    pub fn resume(&mut self, address: Option<Address>, is_first: bool) -> ScriptCall {
        let is_figure = address.as_ref().is_some_and(Address::is_figure);
        let unmoved = if is_figure { None } else { storage().migrate() };
        self.is_unsaved = matches!(address, Some(Address::Unsaved(_)));
        let wanted = address.and_then(|address| match address {
            Address::Link(fragment) => Some(Opening::Link(fragment)),
            Address::Stored(id) => stored(&id),
            Address::Unsaved(entry) => Some(Opening::Stored { id: None, entry }),
        });
        ScriptCall::Resume {
            wanted: wanted.or(unmoved.map(|entry| Opening::Stored { id: None, entry })).or_else(|| latest(None)),
            fallback: if is_first && !is_figure { latest(None) } else { None },
            is_first,
        }
    }

    /// For a lesson that nothing was on screen before.
    pub fn leave_lesson(&self, lesson: DocumentId) -> Command {
        Command::OpenAfresh(latest(self.keeper.id_of(lesson)).unwrap_or_else(catalog::first_example))
    }

    /// Stores `work` if it is the user's, and has the address lead back to it.
    pub fn keep(&mut self, work: Work) -> Option<Command> {
        let kept = (work.ownership != Ownership::Borrowed).then(|| self.keeper.store(&storage(), &work));
        let was_unsaved = std::mem::replace(&mut self.is_unsaved, kept == Some(Err(NotStored)));
        let document = work.document;
        let (address, news) = match kept {
            None => (Address::Link(work.entry.link.clone()), None),
            Some(Err(NotStored)) => {
                let news = (!was_unsaved).then_some(StorageNews::NoRoomFor(Unsaved::Scenario));
                (Address::Unsaved(work.entry.clone()), news)
            }
            Some(Ok(kept)) => {
                let news = kept.new_name.map(|name| match kept.is_fork {
                    true => StorageNews::Forked { document, name },
                    false => StorageNews::Renamed { document, name },
                });
                (Address::Stored(kept.id), news)
            }
        };
        // Browsers limit how often a page may write its address, and a knob that is dragged would exceed that.
        if Address::read().as_ref() != Some(&address) {
            address.write();
        }
        self.last_work = Some(work);
        news.map(Command::Stored)
    }

    /// `step` is `None` at the lesson's end. A store that has no room is told of once.
    pub fn note_progress(&mut self, lesson: &str, step: Option<usize>) -> Option<Command> {
        let is_news =
            storage().set_progress(lesson, step).is_err() && !std::mem::replace(&mut self.has_told_of_progress, true);
        is_news.then_some(Command::Stored(StorageNews::NoRoomFor(Unsaved::Progress)))
    }

    pub fn handle(&mut self, intent: ListIntent, on_screen: DocumentId) -> Option<Command> {
        let earlier = self.list.take();
        let is_on_screen = |id: &str| self.keeper.id_of(on_screen) == Some(id);
        let (mut asking, mut outcome, mut command) = (None, Ok(()), None);
        match intent {
            ListIntent::Close => return None,
            ListIntent::StartEmpty => return Some(Command::StartEmpty),
            ListIntent::Open(id) => {
                return Some(stored(&id).map_or(Command::Stored(StorageNews::Missing), Command::Open));
            }
            ListIntent::Show => command = Some(Command::Pause),
            ListIntent::Ask(id, question) => asking = Some((id, question)),
            ListIntent::Rename(_, name) if name.is_empty() => {}
            ListIntent::Rename(id, name) => {
                outcome = storage().rename(&id, &name);
                let news = StorageNews::Renamed { document: on_screen, name };
                command = (outcome.is_ok() && is_on_screen(&id)).then_some(Command::Stored(news));
            }
            ListIntent::Duplicate(id) => {
                outcome = storage().scenario(&id).map_or(Ok(()), |it| storage().add(it).map(drop))
            }
            ListIntent::Delete(id) => {
                storage().delete(&id);
                command = match is_on_screen(&id) {
                    true => Some(Command::Stored(StorageNews::Deleted(on_screen))),
                    // There may be room now for what is on screen.
                    false => self.last_work.take_if(|_| self.is_unsaved).and_then(|work| self.keep(work)),
                };
            }
        }
        let mut entries = storage().scenarios();
        // Rows stay under the pointer while the list is open.
        if let Some(list) = earlier {
            entries.sort_by_key(|(id, _)| list.entries.iter().position(|(shown, _)| shown == id));
        }
        self.list = Some(ScenarioList { entries, asking, is_full: outcome.is_err() });
        command
    }
}
