//! A state machine, from the table that runs it, with the way that one subject has taken through it.

mod graph;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use graph::Layout;
pub use graph::{Arc, Graph};

use super::Colour;
use crate::controller::page::Page;
use crate::kernel::TransitionArc;
use crate::model::{AttemptId, Subject, Text};
use crate::playback::{Logged, Selection};
use crate::sim::World;
use crate::text::sentence;
use crate::trace::{Machine, StateChange};

/// States are given by their place in `states`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MachineView {
    pub machine: Machine,
    /// Every machine, with its title.
    pub choices: Vec<(Machine, String)>,
    pub subject: String,
    pub class: String,
    pub states: Vec<String>,
    pub colour: Option<Colour>,
    /// The applications that can be followed, each with whether it is.
    pub apps: Vec<(Text, bool)>,
    pub graph: Graph,
    /// The arcs that the subject is known to have taken, oldest first, each with its event.
    pub path: Vec<(usize, usize, String)>,
    pub present: usize,
    /// The state that is explained.
    pub chosen: usize,
    pub meaning: String,
    /// For each event in the chosen state: where it leads, and what that means.
    pub ways_out: Vec<(String, String)>,
}

pub fn machine(page: &Page) -> MachineView {
    let pinned = page.controls().map(|_| page.pinned_machine()).or(page.machine);
    let subject = selected_subject(page).or_else(|| latest_subject(page, pinned));
    let machine = pinned.or(subject.map(Machine::of)).unwrap_or(Machine::Application);
    let mut path: Vec<_> = changes(page).map(|(_, change)| change).filter(|it| Some(it.subject) == subject).collect();
    path.reverse();
    let (states, arrows, about) = (machine.states(), machine.arrows(), machine.part().about());
    let place = |name: &str| states.iter().position(|state| *state == name);
    let row = |name: &str| place(name).unwrap_or(0);
    let present = subject.and_then(|subject| present_state(page, subject)).or(path.last().map(|change| change.to));
    let present = present.map_or(0, row);
    let chosen = page.state.as_deref().and_then(place).unwrap_or(present);
    let app = subject.and_then(|subject| match subject {
        Subject::App(app) => Some(app),
        Subject::Attempt(attempt) => Some(attempt.app),
        Subject::Container(container) => Some(container.app()),
        Subject::Node(_) => None,
    });
    MachineView {
        machine,
        choices: Machine::VARIANTS.iter().map(|&other| (other, other.part().about().title.into())).collect(),
        subject: subject.map_or_else(|| nobody(page, machine), |subject| page.words().subject(subject)),
        class: about.class.into(),
        colour: app.map(|app| Colour::of(page.world(), app)),
        apps: super::apps::to_follow(page),
        graph: Graph::of(machine, if page.controls().is_some() { Layout::Compact } else { Layout::Full }),
        path: path.iter().map(|change| (row(change.from), row(change.to), change.on.into())).collect(),
        present,
        chosen,
        meaning: machine.meaning_of(states[chosen]).unwrap_or_default().into(),
        ways_out: ways_out(&arrows, states[chosen]),
        states: states.iter().map(|&state| state.into()).collect(),
    }
}

fn nobody(page: &Page, machine: Machine) -> String {
    let kind = machine.part().about().title.to_ascii_lowercase();
    match page.playback.recent_since(page.playback.position()) {
        Some(_) => format!("No {kind} has changed its state lately"),
        None => format!("No {kind} yet"),
    }
}

/// The changes of state that are known, newest first.
fn changes(page: &Page) -> impl Iterator<Item = (&Logged, StateChange)> {
    let end = page.playback.position();
    let lines = page.playback.recent_lines(end).chain(page.playback.milestone_lines(end));
    lines.filter_map(|logged| Some((logged, logged.record.change?)))
}

/// What is selected, or its latest attempt, if that is what the machine is about.
fn selected_subject(page: &Page) -> Option<Subject> {
    let world = page.world();
    let subject = match (page.selection.as_ref()?, page.machine) {
        (Selection::Job(name), Some(Machine::Attempt)) => {
            let app = world.find_job(name)?.app?;
            let attempts = world.rm.apps.get(&app)?.attempts.len();
            Subject::Attempt(AttemptId { app, number: attempts.try_into().ok().filter(|&number| number > 0)? })
        }
        (Selection::Job(name), _) => Subject::App(world.find_job(name)?.app?),
        (Selection::Container(id), _) => Subject::Container(*id),
        (Selection::Node(name), _) => Subject::Node(world.rm.kernel.names.find_node(name)?),
        (Selection::Queue(_) | Selection::Part(_), _) => return None,
    };
    // The line on display may be about an earlier attempt.
    let shown = page.playback.shown().and_then(|logged| logged.record.change).map(|change| change.subject);
    let subject = match (subject, shown) {
        (Subject::Attempt(latest), Some(Subject::Attempt(shown))) if shown.app == latest.app => Subject::Attempt(shown),
        _ => subject,
    };
    page.machine.is_none_or(|machine| machine == Machine::of(subject)).then_some(subject)
}

/// The subject of the line on display, or else of the latest change, that fits the machine and the selection.
fn latest_subject(page: &Page, pinned: Option<Machine>) -> Option<Subject> {
    let shown = page.playback.shown().and_then(|logged| Some((logged, logged.record.change?)));
    let is_wanted = |(logged, change): &(&Logged, StateChange)| {
        pinned.is_none_or(|machine| Machine::of(change.subject) == machine)
            && page.selection.as_ref().is_none_or(|selection| selection.is_concerned_by(&logged.record, page.world()))
    };
    shown.into_iter().chain(changes(page)).find(is_wanted).map(|(_, change)| change.subject)
}

/// As far as the viewer knows: the world may be ahead of her by the rest of one step.
fn present_state(page: &Page, subject: Subject) -> Option<&'static str> {
    let mut unshown = page.playback.unshown_lines().filter_map(|logged| logged.record.change);
    unshown.find(|change| change.subject == subject).map(|change| change.from).or(state_in(page.world(), subject))
}

/// `None` if the ResourceManager no longer knows the subject.
fn state_in(world: &World, subject: Subject) -> Option<&'static str> {
    let rm = &world.rm;
    Some(match subject {
        Subject::App(app) => world.job_status(world.job_of(app)?)?.state?.into(),
        Subject::Attempt(id) => rm.apps.get(&id.app)?.attempts.get(id.number as usize - 1)?.state.into(),
        Subject::Container(id) => rm.scheduler.cluster.container(id)?.state.into(),
        Subject::Node(node) => rm.nodes.get(&node)?.state.into(),
    })
}

fn ways_out(arrows: &[TransitionArc], state: &str) -> Vec<(String, String)> {
    let out: Vec<_> = arrows.iter().filter(|arrow| arrow.from.1 == state && !arrow.meaning.is_empty()).collect();
    let mut events: Vec<_> = out.chunk_by(|a, b| a.on == b.on).collect();
    events.sort_by_key(|arrows| arrows.iter().all(|arrow| arrow.to == arrow.from));
    let way = |arrows: &[&TransitionArc]| {
        let targets: Vec<_> =
            arrows.iter().map(|arrow| if arrow.to == arrow.from { "stays" } else { arrow.to.1 }).collect();
        (format!("{} → {}", arrows[0].on, targets.join(" or ")), sentence(arrows[0].meaning))
    };
    events.into_iter().map(way).collect()
}
