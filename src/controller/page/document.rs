//! Which of the user's scenarios is on screen, and what the browser is to keep of it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use super::{Notice, Page, Study};
use crate::config::Origin;
use crate::controller::forms::shareable_link;
use crate::controller::{Effect, StorageNews, Unsaved, catalog};
use crate::link::{Link, Packed};
use crate::scenario::{Plan, Scenario};
use crate::storage::{DocumentId, Entry, Ownership, Work};

/// A scenario through all its changes. The steps that Undo leads back to share it with the page.
pub type SharedDocument = Rc<RefCell<Document>>;

pub struct Document {
    pub id: DocumentId,
    pub name: String,
    pub source: Source,
    /// What it was when it was opened.
    opened: Arc<Plan>,
    pub(super) opened_baseline: Option<Arc<Plan>>,
    /// Whether it has been the user's at any time. It then stays so, even if she undoes every change.
    was_hers: bool,
    /// The texts of its plans as they were last packed or read. Packing a large one takes too long for every step.
    packed: Vec<(Arc<Plan>, Packed)>,
    /// The same for a figure's link to the full playground, with the scenario and the baseline that it holds.
    shared: Option<(Vec<Arc<Plan>>, Link)>,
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
    pub fn new(id: DocumentId, name: impl Into<String>, source: Source, opened: &Arc<Plan>) -> SharedDocument {
        let document = Self {
            id,
            name: name.into(),
            source,
            opened: opened.clone(),
            opened_baseline: None,
            was_hers: false,
            packed: Vec::new(),
            shared: None,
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
    pub(super) fn new_document(&mut self, name: &str, source: Source, opened: &Arc<Plan>) -> SharedDocument {
        self.last_document_id.0 += 1;
        Document::new(self.last_document_id, name, source, opened)
    }

    pub(super) fn start_empty(&mut self) {
        let plan = Plan::new(Scenario::empty()).expect("an empty scenario has nothing to refuse");
        let plan = Arc::new(plan);
        let document = self.new_document("Untitled", Source::Own, &plan);
        self.show(document, plan);
        self.notice = Some(Notice::titled("This scenario is empty. Add nodes, and submit an application."));
    }

    /// Whether this is the whole playground. A figure shares its store, and must leave the scenarios there alone.
    pub fn is_full(&self) -> bool {
        self.mode.views.is_none()
    }

    /// Whether what is on screen is the user's, and not just an example, a lesson or a link that she is looking at.
    pub fn is_hers(&self) -> bool {
        let document = self.document.borrow();
        let is_changed = !Arc::ptr_eq(&document.opened, &self.world().plan)
            || document.opened_baseline.as_ref().map(Arc::as_ptr) != self.what_if.baseline.as_ref().map(Arc::as_ptr);
        document.source == Source::Own || document.was_hers || (is_changed && self.study.is_none())
    }

    /// Has the page's thread keep what is on screen, unless it has that already.
    pub fn keep(&mut self) {
        let (is_hers, entry) = (self.is_hers(), self.entry());
        let mut document = self.document.borrow_mut();
        document.was_hers = is_hers;
        let ownership = match document.source {
            Source::Own => Ownership::Brought,
            _ if is_hers => Ownership::Changed,
            _ => Ownership::Borrowed,
        };
        let work = Work { document: document.id, ownership, entry };
        if self.last_kept.as_ref() != Some(&work) {
            self.last_kept = Some(work.clone());
            self.effects.push(Effect::Keep(work));
        }
    }

    fn entry(&self) -> Entry {
        let (is_hers, mut document) = (self.is_hers(), self.document.borrow_mut());
        let link = match (&self.study, document.source.clone()) {
            (Some(Study { course, link }), _) => {
                let link = Link { answer: course.choice.map(|choice| choice + 1), ..link.clone() };
                let Link { at, shown, .. } = self.link_to_moment();
                match course.is_edited(&self.playback) {
                    true => Link { edited: Some(document.text_of(&self.world().plan)), at, shown, ..link },
                    false => link,
                }
            }
            (None, Source::BuiltIn(name)) if !is_hers => Link { example: Some(name), ..self.link() },
            _ => Link { text: Some(document.text_of(&self.world().plan)), ..self.link() },
        };
        let baseline = self.what_if.baseline.as_ref().filter(|_| self.study.is_none());
        let baseline = baseline.map(|plan| document.text_of(plan));
        Entry { name: document.name.clone(), used: 0, link: Link { baseline, ..link }.fragment() }
    }

    /// The link that the Share form gives at first.
    pub fn link_for_sharing(&self) -> Link {
        let (plan, baseline) = (&self.world().plan, self.what_if.baseline.as_ref());
        let plans: Vec<_> = [plan].into_iter().chain(baseline).cloned().collect();
        let mut document = self.document.borrow_mut();
        document.shared.take_if(|(known, _)| !known.iter().map(Arc::as_ptr).eq(plans.iter().map(Arc::as_ptr)));
        let pack = || shareable_link(&self.link(), &plan.scenario, baseline.map(|plan| &**plan), false).0;
        let (_, texts) = document.shared.get_or_insert_with(|| (plans, pack()));
        Link { text: texts.text.clone(), baseline: texts.baseline.clone(), ..self.link() }
    }

    pub(super) fn hear_from_storage(&mut self, news: StorageNews) {
        match news {
            StorageNews::Renamed { document, name } => self.rename(document, name),
            StorageNews::Forked { document, name } => {
                let why = format!("Another tab has changed this scenario, so yours is saved as “{name}”.");
                self.notice.get_or_insert_with(|| Notice::titled("Saved separately.")).details.push(why);
                self.rename(document, name);
            }
            StorageNews::Deleted(document) => {
                if self.document.borrow().id == document {
                    self.resume(Some(catalog::first_example()), None, false);
                }
                self.earlier.retain(|earlier| earlier.document.borrow().id != document);
            }
            StorageNews::Missing => {
                self.complain(Origin::default().problem("Another tab has deleted that scenario.").into());
            }
            StorageNews::NoRoomFor(unsaved) => self.tell_of_full_store(unsaved),
        }
    }

    fn rename(&mut self, id: DocumentId, name: String) {
        let mut documents = self.earlier.iter().map(|earlier| &earlier.document).chain([&self.document]);
        if let Some(document) = documents.find(|document| document.borrow().id == id) {
            document.borrow_mut().name = name;
        }
    }

    fn tell_of_full_store(&mut self, unsaved: Unsaved) {
        let title = match unsaved {
            Unsaved::Scenario => "This scenario is not saved.",
            Unsaved::Progress => "Your progress is not saved.",
            Unsaved::Theme => "Your choice of theme is not saved.",
        };
        let why = "The browser’s storage is full or switched off. Delete something under My scenarios, or use Export.";
        let earlier = self.notice.take().into_iter().flat_map(|notice| notice.details);
        let details = std::iter::once(why.to_owned()).chain(earlier).collect();
        self.notice = Some(Notice { details, is_error: true, ..Notice::titled(title) });
    }
}
