//! What a tab's address and history say it is showing, so that a reload or Back finds that again.

use crate::storage::Entry;

/// Only a link shows in the address. The user's own work is named in the history's state, which nobody copies.
#[derive(Clone, PartialEq)]
pub enum Address {
    /// A link's fragment.
    Link(String),
    /// The id of a stored scenario.
    Stored(String),
    /// Work for which the store has no room.
    Unsaved(Entry),
}

impl Address {
    /// `None` on a new visit.
    pub fn read() -> Option<Self> {
        let window = web_sys::window()?;
        if let Some(fragment) = window.location().hash().ok().filter(|hash| !hash.is_empty()) {
            return Some(Self::Link(fragment));
        }
        let state = window.history().ok()?.state().ok()?.as_string()?;
        Some(if state.contains('#') { Self::Unsaved(Entry::parse(&state)) } else { Self::Stored(state) })
    }

    /// Whether it asks for a figure alone, which leaves the stored work alone.
    pub fn is_figure(&self) -> bool {
        let Self::Link(fragment) = self else { return false };
        form_urlencoded::parse(fragment.trim_start_matches('#').as_bytes()).any(|(key, _)| key == "views")
    }

    /// `None` if the browser would not have it.
    pub fn write(&self) -> Option<()> {
        let window = web_sys::window()?;
        let page = window.location().pathname().ok()? + &window.location().search().ok()?;
        let (state, url) = match self {
            Self::Link(fragment) => (None, format!("{page}#{fragment}")),
            Self::Stored(id) => (Some(id.clone()), page),
            Self::Unsaved(entry) => (Some(entry.to_string()), page),
        };
        window.history().ok()?.replace_state_with_url(&state.into(), "", Some(&url)).ok()
    }
}
