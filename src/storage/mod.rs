//! What the browser keeps for the user: her scenarios, her progress in lessons, and her theme.
//!
//! Every tab and every figure of a site shares one store. So each scenario has a key of its own, and nothing is written
//! back from memory without a look at what is stored now.

mod entry;
mod keeper;
#[cfg(test)]
mod tests;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use entry::{Content, Entry};
pub use keeper::{DocumentId, Keeper, Ownership, Work};

const SCENARIO_PREFIX: &str = "yarn-playground.scenario.";
const LESSONS_KEY: &str = "yarn-playground.lessons";
const THEME_KEY: &str = "yarn-playground.theme";
/// The one slot of the release at 244cdbb, and the place where it set work aside. Each holds a link's fragment.
const OLD_SLOTS: [(&str, &str); 2] =
    [("yarn-playground.work.unreadable", "Work that was set aside"), ("yarn-playground.work", "My scenario")];

/// The store is full, or switched off.
#[derive(Debug, PartialEq)]
pub struct NotStored;

/// The browser's `localStorage`, and its clock.
pub trait Store {
    fn keys(&self) -> Vec<String>;
    fn get(&self, key: &str) -> Option<String>;
    fn set(&self, key: &str, value: &str) -> Result<(), NotStored>;
    fn remove(&self, key: &str);
    /// In milliseconds since 1970.
    fn now(&self) -> u64;
}

pub struct Storage<S>(pub S);

/// A tab's hold on a stored scenario: which one, and what it held when this tab last read or wrote it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    pub id: String,
    content: Content,
}

impl Saved {
    pub fn of(id: &str, entry: &Entry) -> Self {
        Self { id: id.into(), content: entry.content() }
    }
}

impl<S: Store> Storage<S> {
    /// Each scenario with its id, the one last used first.
    pub fn scenarios(&self) -> Vec<(String, Entry)> {
        let ids = self.0.keys().into_iter().filter_map(|key| Some(key.strip_prefix(SCENARIO_PREFIX)?.to_owned()));
        let mut found: Vec<_> = ids.filter_map(|id| Some((id.clone(), self.scenario(&id)?))).collect();
        found.sort_by(|(one_id, one), (other_id, other)| (other.used, other_id).cmp(&(one.used, one_id)));
        found
    }

    pub fn scenario(&self, id: &str) -> Option<Entry> {
        self.0.get(&format!("{SCENARIO_PREFIX}{id}")).map(|text| Entry::parse(&text))
    }

    fn write(&self, id: &str, entry: &Entry) -> Result<Saved, NotStored> {
        self.0.set(&format!("{SCENARIO_PREFIX}{id}"), &entry.to_string()).map(|()| Saved::of(id, entry))
    }

    /// Stores a further scenario. A name that is taken gets a number.
    pub fn add(&self, entry: Entry) -> Result<Saved, NotStored> {
        let (others, used) = (self.scenarios(), self.0.now());
        let id = (used..).map(|number| number.to_string()).find(|id| others.iter().all(|(taken, _)| taken != id));
        let numbered = (2..).map(|number| format!("{} ({number})", entry.name));
        let mut names = std::iter::once(entry.name.clone()).chain(numbered);
        let name = names.find(|name| others.iter().all(|(_, other)| other.name != *name));
        self.write(&id.unwrap_or_default(), &Entry { name: name.unwrap_or_default(), used, ..entry })
    }

    /// Stores what a tab has made of a scenario. If another tab has changed or deleted that one meanwhile, a mere
    /// change of moment is not stored, and any other change is stored beside it under a new id.
    pub fn update(&self, saved: &Saved, entry: Entry) -> Result<Saved, NotStored> {
        let content = entry.content();
        match self.scenario(&saved.id).filter(|stored| [&saved.content, &content].contains(&&stored.content())) {
            Some(stored) => self.write(&saved.id, &Entry { name: stored.name, used: self.0.now(), ..entry }),
            None if content == saved.content => Ok(saved.clone()),
            None => self.add(entry),
        }
    }

    /// The stored scenario that is just like this one, if there is one.
    pub fn find(&self, entry: &Entry) -> Option<Saved> {
        let (id, _) = self.scenarios().into_iter().find(|(_, stored)| stored.content() == entry.content())?;
        Some(Saved::of(&id, entry))
    }

    pub fn rename(&self, id: &str, name: &str) -> Result<(), NotStored> {
        self.scenario(id).map_or(Ok(()), |entry| self.write(id, &Entry { name: name.into(), ..entry }).map(drop))
    }

    pub fn delete(&self, id: &str) {
        self.0.remove(&format!("{SCENARIO_PREFIX}{id}"));
    }

    /// Moves the old slots into the list. Work for which there is no room stays where it is, and is returned.
    pub fn migrate(&self) -> Option<Entry> {
        let mut left = None;
        for (key, name) in OLD_SLOTS {
            let Some(link) = self.0.get(key).filter(|link| !link.is_empty()) else { continue };
            let entry = Entry { name: name.into(), link: link.clone(), ..Entry::default() };
            // The slot goes first, since the store may have no room for both.
            self.0.remove(key);
            if self.find(&entry).is_none() && self.add(entry.clone()).is_err() {
                _ = self.0.set(key, &link);
                left = Some(entry);
            }
        }
        left
    }

    pub fn progress(&self) -> Progress {
        Progress(form_urlencoded::parse(self.0.get(LESSONS_KEY).unwrap_or_default().as_bytes()).into_owned().collect())
    }

    /// Notes the `step` that a lesson has reached, or with `None` that it is done. A lesson that is done stays so.
    pub fn set_progress(&self, lesson: &str, step: Option<usize>) -> Result<(), NotStored> {
        let mut progress = self.progress();
        if !progress.is_done(lesson) {
            progress.0.insert(lesson.into(), step.map_or("done".into(), |step| step.to_string()));
        }
        self.0.set(LESSONS_KEY, &form_urlencoded::Serializer::new(String::new()).extend_pairs(&progress.0).finish())
    }

    /// `None` until she has chosen.
    pub fn is_dark(&self) -> Option<bool> {
        self.0.get(THEME_KEY).map(|theme| theme == "dark")
    }

    pub fn set_dark(&self, is_dark: bool) -> Result<(), NotStored> {
        self.0.set(THEME_KEY, if is_dark { "dark" } else { "light" })
    }
}

/// By a built-in lesson's name or another's title: the step reached, from 1, or `done`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress(IndexMap<String, String>);

impl Progress {
    pub fn step(&self, lesson: &str) -> Option<usize> {
        self.0.get(lesson)?.parse().ok()
    }

    pub fn is_done(&self, lesson: &str) -> bool {
        self.0.get(lesson).is_some_and(|progress| progress == "done")
    }
}
