//! The built-in lessons, examples and incidents, as the header's menus list them.

use super::examples::{EXAMPLES, FIRST, FOR_THE_SOLVER, title_of};
use super::{Command, Opening};
use crate::lesson::TRACKS;
use crate::link::Link;
use crate::playback::{Moment, Pane, Selection};
use crate::why::INCIDENTS;

pub struct Item {
    /// As links write it.
    pub name: &'static str,
    pub title: &'static str,
    pub open: Command,
}

/// Items by heading.
pub type Sections = Vec<(&'static str, Vec<Item>)>;

fn item(name: &'static str, text: &'static str, link: Link) -> Item {
    Item { name, title: title_of(text).unwrap_or(name), open: Command::Open(Opening::Link(link.fragment())) }
}

fn example_link(name: &str) -> Link {
    Link { example: Some(name.into()), ..Link::default() }
}

/// What a first visit opens on.
pub fn first_example() -> Opening {
    Opening::Link(Link { view: Some(Pane::Cluster), ..example_link(FIRST) }.fragment())
}

fn lesson((name, text): (&'static str, &'static str)) -> Item {
    item(name, text, Link { lesson: Some(name.into()), ..Link::default() })
}

pub fn first_lesson() -> Command {
    lesson(TRACKS[0].1[0]).open
}

pub fn lessons() -> Sections {
    TRACKS.iter().map(|&(title, lessons)| (title, lessons.iter().copied().map(lesson).collect())).collect()
}

pub fn examples() -> Sections {
    let sections = EXAMPLES.iter().map(|&(heading, examples)| {
        let link = |name| Link { view: (heading == FOR_THE_SOLVER).then_some(Pane::Outcome), ..example_link(name) };
        (heading, examples.iter().map(|example| item(example.name, example.text, link(example.name))).collect())
    });
    sections.collect()
}

/// Each opens at the moment at which its problem shows, with the application selected.
pub fn incidents() -> Sections {
    let sections = INCIDENTS.iter().map(|&(heading, incidents)| {
        let items = incidents.iter().map(|incident| {
            let (at, select) = (Some(Moment::end_of(incident.at)), Some(Selection::Job(incident.app.into())));
            item(incident.name, incident.text, Link { at, select, ..example_link(incident.name) })
        });
        (heading, items.collect())
    });
    sections.collect()
}
