use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use super::*;
use crate::link::{Link, Packed};
use crate::playback::Moment;

#[derive(Default)]
struct Memory {
    items: RefCell<BTreeMap<String, String>>,
    quota: Cell<Option<usize>>,
    clock: Cell<u64>,
}

impl Store for Memory {
    fn keys(&self) -> Vec<String> {
        self.items.borrow().keys().cloned().collect()
    }

    fn get(&self, key: &str) -> Option<String> {
        self.items.borrow().get(key).cloned()
    }

    fn set(&self, key: &str, value: &str) -> Result<(), NotStored> {
        let others: usize = self.items.borrow().iter().filter(|(it, _)| *it != key).map(|(_, it)| it.len()).sum();
        if self.quota.get().is_some_and(|quota| others + value.len() > quota) {
            return Err(NotStored);
        }
        self.items.borrow_mut().insert(key.into(), value.into());
        Ok(())
    }

    fn remove(&self, key: &str) {
        self.items.borrow_mut().remove(key);
    }

    fn now(&self) -> u64 {
        self.clock.replace(self.clock.get() + 1)
    }
}

fn entry(text: &str, seconds: u64) -> Entry {
    let link = Link { text: Some(Packed::new(text)), at: Some(Moment::end_of(seconds * 1000)), ..Link::default() };
    Entry { name: "a&b #1".into(), link: link.fragment(), ..Entry::default() }
}

/// Each scenario's name and text.
fn listed(storage: &Storage<Memory>) -> Vec<String> {
    let text = |entry: &Entry| Link::parse("", &entry.link).unwrap().text.unwrap().unpack().unwrap();
    storage.scenarios().iter().map(|(_, entry)| format!("{}: {}", entry.name, text(entry))).collect()
}

#[test]
fn an_older_tab_overwrites_nothing_and_loses_nothing() {
    let storage = Storage(Memory::default());
    let older = storage.add(entry("first", 0)).unwrap();
    storage.update(&older, entry("newer tab's", 0)).unwrap();
    assert_eq!(storage.update(&older, entry("first", 5)).unwrap(), older);
    assert_eq!(listed(&storage), ["a&b #1: newer tab's"]);
    let beside = storage.update(&older, entry("older tab's", 5)).unwrap();
    assert_eq!(listed(&storage), ["a&b #1 (2): older tab's", "a&b #1: newer tab's"]);
    storage.delete(&beside.id);
    storage.update(&beside, entry("older tab's", 9)).unwrap();
    assert_eq!(listed(&storage), ["a&b #1: newer tab's"]);
}

#[test]
fn a_name_and_a_comparison_outlast_an_older_tabs_step() {
    let storage = Storage(Memory::default());
    let saved = storage.add(entry("first", 0)).unwrap();
    storage.rename(&saved.id, "Nightly").unwrap();
    let link = Link { baseline: Some(Packed::new("first")), text: Some(Packed::new("first")), ..Link::default() };
    storage.update(&saved, Entry { link: link.fragment(), ..Entry::default() }).unwrap();
    storage.update(&saved, entry("first", 5)).unwrap();
    assert_eq!(listed(&storage), ["Nightly: first"]);
    assert!(storage.scenario(&saved.id).unwrap().has_comparison());
}

#[test]
fn the_old_slots_move_into_the_list_once_and_stay_if_there_is_no_room() {
    let (storage, work) = (Storage(Memory::default()), entry("old work", 3).link);
    storage.0.set("yarn-playground.work", &work).unwrap();
    storage.0.quota.set(Some(work.len()));
    assert_eq!(storage.migrate().unwrap().link, work);
    assert_eq!(storage.0.get("yarn-playground.work").unwrap(), work);
    storage.0.quota.set(Some(work.len() + 60));
    assert_eq!(storage.migrate(), None);
    storage.0.quota.set(None);
    storage.0.set("yarn-playground.work", &work).unwrap();
    storage.0.set("yarn-playground.work.unreadable", "v=1&scenario=cut").unwrap();
    storage.migrate();
    let links: Vec<_> = storage.scenarios().into_iter().map(|(_, entry)| entry.link).collect();
    assert_eq!((links, storage.0.keys().len()), (vec!["v=1&scenario=cut".into(), work], 2));
}

#[test]
fn progress_in_one_lesson_leaves_the_others_alone() {
    let storage = Storage(Memory::default());
    storage.0.set("yarn-playground.lessons", "limits=done&application=3").unwrap();
    storage.set_progress("limits", Some(2)).unwrap();
    storage.set_progress("A teacher's", Some(4)).unwrap();
    let progress = storage.progress();
    assert!(progress.is_done("limits"));
    assert_eq!(["application", "A teacher's"].map(|lesson| progress.step(lesson)), [Some(3), Some(4)]);
}
