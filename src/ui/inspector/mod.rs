//! The panel that shows whatever is selected, with what can be done to it.

mod container;
mod job;
mod master;
mod node;
mod overview;
mod part;
mod pieces;
mod queue;
mod why;

use yew::prelude::*;

use super::Selection;
use super::views::View;

pub fn inspector(view: View) -> Html {
    let shown = view.page.selection.as_ref().and_then(|selection| match selection {
        Selection::Node(name) => node::node(view, name),
        Selection::Queue(path) => queue::queue(view, path),
        Selection::Job(name) => job::job(view, name),
        Selection::Container(id) => Some(container::container(view, *id)),
        Selection::Part(part) => Some(part::part(view, *part)),
    });
    shown.unwrap_or_else(|| overview::overview(view))
}
