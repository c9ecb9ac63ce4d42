//! The browser's `localStorage`, which may be switched off.

use crate::storage::{NotStored, Storage, Store};

pub struct LocalStorage(Option<web_sys::Storage>);

pub fn storage() -> Storage<LocalStorage> {
    Storage(LocalStorage(web_sys::window().and_then(|window| window.local_storage().ok()?)))
}

impl Store for LocalStorage {
    fn keys(&self) -> Vec<String> {
        let Some(store) = &self.0 else { return Vec::new() };
        (0..store.length().unwrap_or(0)).filter_map(|index| store.key(index).ok()?).collect()
    }

    fn get(&self, key: &str) -> Option<String> {
        self.0.as_ref()?.get_item(key).ok()?
    }

    fn set(&self, key: &str, value: &str) -> Result<(), NotStored> {
        self.0.as_ref().and_then(|store| store.set_item(key, value).ok()).ok_or(NotStored)
    }

    fn remove(&self, key: &str) {
        self.0.iter().for_each(|store| _ = store.remove_item(key));
    }

    fn now(&self) -> u64 {
        super::browser::now() as u64
    }
}
