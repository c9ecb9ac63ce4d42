//! The list of the user's scenarios, and opening one of them.

use std::rc::Rc;
use std::sync::Arc;

use super::document::{Document, Source};
use super::{Notice, Page};
use crate::config::Origin;
use crate::import::ImportError;
use crate::link::Link;
use crate::scenario::{Plan, Scenario};
use crate::storage::{Entry, NotStored, Saved};
use crate::ui::address::Address;
use crate::ui::examples;
use crate::ui::local_storage::storage;

/// The list while it is open.
pub struct ScenarioList {
    /// With their ids.
    pub entries: Vec<(String, Entry)>,
    /// The id of the row that waits for a new name or a confirmation.
    pub asking: Option<(String, Question)>,
    pub error: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    Name,
    Deletion,
}

#[derive(Clone)]
pub enum ListIntent {
    Show,
    StartEmpty,
    Open(String),
    Ask(String, Question),
    Rename(String, String),
    Duplicate(String),
    Delete(String),
}

impl Page {
    pub(super) fn handle_list(&mut self, intent: ListIntent) {
        let (mut asking, mut stored) = (None, Ok(()));
        match intent {
            ListIntent::Show => self.playback.pause(),
            ListIntent::StartEmpty => return self.start_empty(),
            ListIntent::Open(id) => return self.open_stored(&id),
            ListIntent::Ask(id, question) => asking = Some((id, question)),
            ListIntent::Rename(id, name) => stored = self.rename(&id, name.trim()),
            ListIntent::Duplicate(id) => {
                stored = storage().scenario(&id).map_or(Ok(()), |it| storage().add(it).map(drop))
            }
            ListIntent::Delete(id) => self.delete(&id),
        }
        let mut entries = storage().scenarios();
        // Rows stay under the pointer while the list is open.
        if let Some(list) = &self.scenario_list {
            entries.sort_by_key(|(id, _)| list.entries.iter().position(|(shown, _)| shown == id));
        }
        let error = stored.err().map(|NotStored| "The browser’s storage is full. Delete a scenario first.".into());
        self.scenario_list = Some(ScenarioList { entries, asking, error });
    }

    pub fn is_on_screen(&self, id: &str) -> bool {
        self.document.borrow().saved.as_ref().is_some_and(|saved| saved.id == id)
    }

    fn rename(&mut self, id: &str, name: &str) -> Result<(), NotStored> {
        if name.is_empty() {
            return Ok(());
        }
        storage().rename(id, name)?;
        if self.is_on_screen(id) {
            self.document.borrow_mut().name = name.into();
        }
        Ok(())
    }

    fn delete(&mut self, id: &str) {
        storage().delete(id);
        if self.is_on_screen(id) {
            let deleted = self.document.clone();
            self.follow(Ok(Link { example: Some(examples::FIRST.into()), ..Link::default() }), Vec::new(), "");
            self.earlier.retain(|earlier| !Rc::ptr_eq(&earlier.document, &deleted));
        }
        // There may be room now for what is on screen.
        self.last_kept = None;
    }

    fn start_empty(&mut self) {
        let plan = Scenario::parse("", "version = 1").and_then(Plan::new).expect("a scenario needs only its version");
        let plan = Arc::new(plan);
        self.show(Document::new("Untitled", Source::Own, &plan), plan);
        self.notice = Some(Notice::titled("This scenario is empty. Add nodes, and submit an application."));
        self.scenario_list = None;
    }

    /// Opens what the tab's address leads to, or else the scenario that was last used.
    pub fn resume(&mut self, is_first: bool) {
        let address = Address::read();
        let link = address.as_ref().and_then(|address| match address {
            Address::Link(fragment) => Some(Link::parse("the link", fragment)),
            _ => None,
        });
        let is_figure = matches!(&link, Some(Ok(Link { views: Some(_), .. })));
        let unmoved = (!is_figure).then(|| storage().migrate()).flatten();
        if is_first && !is_figure {
            self.is_dark = storage().is_dark();
        }
        let before = self.document.clone();
        match (address, link) {
            (_, Some(link)) => self.follow(link, Vec::new(), "the link"),
            (Some(Address::Unsaved(entry)), _) => {
                self.open_entry(None, &entry);
                self.is_unsaved = true;
            }
            (Some(Address::Stored(id)), _) if storage().scenario(&id).is_some() => self.open_stored(&id),
            _ => match &unmoved {
                Some(entry) => self.open_entry(None, entry),
                None => self.open_latest(None),
            },
        }
        if is_first && !is_figure && Rc::ptr_eq(&before, &self.document) && self.notice.is_some() {
            // What was asked for is refused, so her own work stands behind the message.
            let refusal = self.notice.take();
            self.open_latest(None);
            self.notice = refusal;
        }
        if is_first {
            self.forget_arrival();
        }
    }

    /// Opens the scenario that was last used, if there is one `other_than` this id.
    pub(super) fn open_latest(&mut self, other_than: Option<&str>) {
        if let Some((id, entry)) = storage().scenarios().into_iter().find(|(id, _)| Some(&**id) != other_than) {
            self.open_entry(Some(&id), &entry);
        }
    }

    fn open_stored(&mut self, id: &str) {
        self.scenario_list = None;
        match storage().scenario(id) {
            Some(entry) => self.open_entry(Some(id), &entry),
            None => self.complain(Origin::default().problem("Another tab has deleted that scenario.").into()),
        }
    }

    fn open_entry(&mut self, id: Option<&str>, entry: &Entry) {
        if let Err(rejected) = self.try_entry(id, entry) {
            self.complain(rejected);
        }
    }

    fn try_entry(&mut self, id: Option<&str>, entry: &Entry) -> Result<(), ImportError> {
        let source = format!("your scenario “{}”", entry.name);
        let link = Link::parse(&source, &entry.link)?;
        if link.text.is_none() {
            return Err(Origin::new(source).problem("it is damaged, and holds no scenario").into());
        }
        self.open(link, Vec::new(), &source)?;
        let mut document = self.document.borrow_mut();
        document.name.clone_from(&entry.name);
        document.source = Source::Own;
        document.saved = id.map(|id| Saved::of(id, entry));
        Ok(())
    }
}
