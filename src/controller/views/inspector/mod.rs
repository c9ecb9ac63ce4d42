//! The panel that shows whatever is selected, with what can be done to it.

mod blocks;
mod container;
mod job;
mod master;
mod node;
mod overview;
mod part;
mod queue;
mod why;

pub use blocks::{Block, FixView, SettingView, Span};

use crate::controller::page::Page;
use crate::playback::Selection;

pub(super) fn inspector(page: &Page) -> Vec<Block> {
    let shown = page.selection.as_ref().and_then(|selection| match selection {
        Selection::Node(name) => node::node(page, name),
        Selection::Queue(path) => queue::queue(page, path),
        Selection::Job(name) => job::job(page, name),
        Selection::Container(id) => Some(container::container(page, *id)),
        Selection::Part(part) => Some(part::part(page, *part)),
    });
    shown.unwrap_or_else(|| overview::overview(page))
}
