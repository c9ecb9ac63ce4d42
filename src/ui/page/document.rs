//! Which of the user's scenarios is on screen, and keeping it in the browser.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use super::{ListIntent, Notice, Page};
use crate::link::{Link, Packed};
use crate::scenario::Plan;
use crate::storage::{Entry, NotStored, Saved};
use crate::ui::address::Address;
use crate::ui::local_storage::storage;

/// A scenario through all its changes. The steps that Undo leads back to share it with the page.
pub type SharedDocument = Rc<RefCell<Document>>;

pub struct Document {
    pub name: String,
    pub source: Source,
    /// What it was when it was opened.
    opened: Arc<Plan>,
    pub(super) opened_baseline: Option<Arc<Plan>>,
    pub saved: Option<Saved>,
    /// The texts of its plans as they were last packed or read. Packing a large one takes too long for every step.
    packed: Vec<(Arc<Plan>, Packed)>,
}

#[derive(Clone, PartialEq)]
pub enum Source {
    /// An example or an incident, by its name.
    BuiltIn(String),
    Link,
    /// She has brought it or made it, so it is stored at once. The others are stored at her first change.
    Own,
}

impl Document {
    pub fn new(name: impl Into<String>, source: Source, opened: &Arc<Plan>) -> SharedDocument {
        let document = Self {
            name: name.into(),
            source,
            opened: opened.clone(),
            opened_baseline: None,
            saved: None,
            packed: Vec::new(),
        };
        Rc::new(RefCell::new(document))
    }

    pub(super) fn remember_text(&mut self, plan: &Arc<Plan>, text: Packed) {
        self.packed.push((plan.clone(), text));
    }

    fn text_of(&mut self, plan: &Arc<Plan>) -> Packed {
        let known = self.packed.iter().position(|(known, _)| Arc::ptr_eq(known, plan));
        let text = known.map_or_else(|| Packed::new(&plan.scenario.to_toml()), |index| self.packed.remove(index).1);
        // The scenario and its comparison are all that is asked for again.
        self.packed.drain(..self.packed.len().saturating_sub(1));
        self.remember_text(plan, text.clone());
        text
    }
}

impl Page {
    /// Whether this is the whole playground. A figure shares its store, and must leave the scenarios there alone.
    pub fn is_full(&self) -> bool {
        self.mode.views.is_none()
    }

    /// Whether what is on screen is the user's, and not just an example, a lesson or a link that she is looking at.
    pub fn is_hers(&self) -> bool {
        let document = self.document.borrow();
        let is_changed = !Arc::ptr_eq(&document.opened, &self.world().plan)
            || document.opened_baseline.as_ref().map(Arc::as_ptr) != self.what_if.baseline.as_ref().map(Arc::as_ptr);
        document.source == Source::Own || document.saved.is_some() || (is_changed && self.study.is_none())
    }

    /// Stores what is on screen if it is hers, and has the address lead back to it.
    pub fn keep(&mut self) {
        let entry = self.entry();
        if self.last_kept.as_ref().is_some_and(|(of, last)| Rc::ptr_eq(of, &self.document) && *last == entry) {
            return;
        }
        self.last_kept = Some((self.document.clone(), entry.clone()));
        let address = if self.is_hers() {
            self.store(&entry).map_or(Address::Unsaved(entry), Address::Stored)
        } else {
            Address::Link(entry.link)
        };
        let was_unsaved = std::mem::replace(&mut self.is_unsaved, matches!(address, Address::Unsaved(_)));
        if self.is_unsaved && !was_unsaved {
            self.tell_of_full_store("This scenario is not saved.");
        }
        if was_unsaved && !self.is_unsaved && self.scenario_list.is_some() {
            self.handle_list(ListIntent::Show);
        }
        address.write();
    }

    fn entry(&self) -> Entry {
        let (is_hers, mut document) = (self.is_hers(), self.document.borrow_mut());
        let link = match document.source.clone() {
            _ if self.study.is_some() => self.link(),
            Source::BuiltIn(name) if !is_hers => Link { example: Some(name), ..self.link() },
            _ => Link { text: Some(document.text_of(&self.world().plan)), ..self.link() },
        };
        let baseline = self.what_if.baseline.as_ref().filter(|_| self.study.is_none());
        let baseline = baseline.map(|plan| document.text_of(plan));
        Entry { name: document.name.clone(), used: 0, link: Link { baseline, ..link }.fragment() }
    }

    /// Returns its id.
    fn store(&mut self, entry: &Entry) -> Result<String, NotStored> {
        let (storage, mut document) = (storage(), self.document.borrow_mut());
        // A file that is dropped twice is one scenario.
        let twin = || storage.find(entry).filter(|_| document.source == Source::Own);
        let earlier = document.saved.clone().or_else(twin);
        let saved = match &earlier {
            Some(earlier) => storage.update(earlier, entry.clone())?,
            None => storage.add(entry.clone())?,
        };
        if document.saved.as_ref().is_none_or(|before| before.id != saved.id) {
            document.name = storage.scenario(&saved.id).map_or(entry.name.clone(), |stored| stored.name);
        }
        if earlier.is_some_and(|earlier| earlier.id != saved.id) {
            let why = format!("Another tab has changed this scenario, so yours is saved as “{}”.", document.name);
            self.notice.get_or_insert_with(|| Notice::titled("Saved separately.")).details.push(why);
        }
        Ok(document.saved.insert(saved).id.clone())
    }

    pub(super) fn tell_of_full_store(&mut self, title: &str) {
        let why = "The browser’s storage is full or switched off. Delete something under My scenarios, or use Export.";
        let earlier = self.notice.take().into_iter().flat_map(|notice| notice.details);
        let details = std::iter::once(why.to_owned()).chain(earlier).collect();
        self.notice = Some(Notice { details, is_error: true, ..Notice::titled(title) });
    }
}
