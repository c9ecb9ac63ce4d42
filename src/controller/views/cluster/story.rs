//! The call on display, as the Cluster view tells it: what travels, and the sentence.

use serde::{Deserialize, Serialize};

use crate::controller::page::Page;
use crate::controller::views::Colour;
use crate::model::{ContainerId, MoveStep, SchedulingStep, Text, units};
use crate::playback::{Logged, Moment};
use crate::rm::{Call, Reply};
use crate::sim::AmNote;
use crate::trace::{Fact, Record};

/// Somewhere in the picture. A user and a master are known by their job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Spot {
    User(Text),
    Master(Text),
    Queue(Text),
    Node(Text),
    ResourceManager,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Travel {
    pub moment: Moment,
    pub from: Spot,
    pub to: Spot,
    pub label: String,
    pub colour: Option<Colour>,
    /// The container that leaves its queue's share and lands on the node.
    pub container: Option<ContainerId>,
}

/// The line on display if it is seen in the cluster. Otherwise the latest of its call that is, or else the call itself.
fn told_line(page: &Page) -> Option<&Logged> {
    let shown = page.playback.shown()?;
    let mut seen = [shown].into_iter().chain(page.playback.lines_of_call(shown).rev());
    seen.find(|logged| logged.record.is_seen_in_cluster()).or_else(|| opening_call(page, shown))
}

fn opening_call<'a>(page: &'a Page, line: &Logged) -> Option<&'a Logged> {
    let is_call =
        |logged: &&Logged| matches!(logged.record.fact, Fact::Call(Call::Heartbeat { .. } | Call::Allocate(_)));
    page.playback.lines_of_call(line).next().filter(is_call)
}

/// A label and a sentence; `None` if the line on display has nothing to do with the picture.
pub fn caption(page: &Page) -> Option<(String, String)> {
    let (line, words) = (told_line(page)?, page.words());
    let is_over = page.world().is_between_calls() && page.playback.unshown_lines().next().is_none();
    let is_in_vain = is_over && !line.record.is_seen_in_cluster();
    let outcome = is_in_vain.then(|| "Nothing new comes of it.".to_owned()).or_else(|| precedence(page, line));
    let sentences = [Some(words.plainly(&line.record)), outcome];
    let label = match line.record.fact {
        Fact::Call(Call::Submit(_)) => "submit",
        Fact::Call(Call::Heartbeat { .. }) => "heartbeat",
        Fact::Call(Call::AmLaunched { .. }) | Fact::Master { .. } => "start",
        Fact::Allocated { .. } => "container",
        Fact::Transition { arc, .. } => arc.to,
        ref fact => fact.name(),
    };
    Some((label.to_lowercase(), sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")))
}

/// Why a container has gone to this application, if another wanted one and was never asked.
fn precedence(page: &Page, line: &Logged) -> Option<String> {
    if !matches!(line.record.fact, Fact::Allocated { .. }) {
        return None;
    }
    let before = page.playback.lines_of_call(line).rev().skip_while(|logged| logged.position >= line.position);
    let round: Vec<_> = before.take_while(|logged| !logged.record.begins_round()).collect();
    if round.iter().any(|logged| matches!(logged.record.fact, Fact::Blocked { .. })) {
        return None;
    }
    round.iter().rev().find_map(|logged| match &logged.record.fact {
        Fact::Scheduling { step: SchedulingStep::Sorted(order), .. } => page.words().precedence(order),
        _ => None,
    })
}

/// The call that has set things off, and then the line that is told.
pub(super) fn travels(page: &Page) -> Vec<Travel> {
    let Some(line) = told_line(page) else { return Vec::new() };
    let call = opening_call(page, line).filter(|call| call.position != line.position);
    call.into_iter().chain([line]).filter_map(|logged| travel(page, logged)).collect()
}

fn travel(page: &Page, logged: &Logged) -> Option<Travel> {
    let (world, record) = (page.world(), &logged.record);
    let job = || Some(world.job_of(record.app?)?.name.clone());
    let node = || Some(Spot::Node(page.words().place(record.node?).into()));
    let rm = Spot::ResourceManager;
    let (from, to, label) = match &record.fact {
        Fact::Call(Call::Submit(_)) => (Spot::User(job()?), rm, "submit".into()),
        Fact::Call(Call::Kill { .. }) => (Spot::User(job()?), rm, "kill".into()),
        Fact::Move(_, MoveStep::Moved { .. }) => (Spot::User(job()?), rm, "move".into()),
        Fact::Call(Call::Heartbeat { .. }) => (node()?, rm, "heartbeat".into()),
        Fact::Call(Call::AmLaunched { .. }) => (rm, host_of_master(page, record)?, "start the master".into()),
        Fact::Call(Call::Allocate(_)) => {
            let wanted = record.fact.count().filter(|&count| count > 0);
            (Spot::Master(job()?), rm, wanted.map_or("allocate".into(), |count| format!("allocate {count}")))
        }
        Fact::Reply(Reply::Allocated(reply)) => {
            (rm, Spot::Master(job()?), units::counted(reply.allocated.len(), "container"))
        }
        Fact::Master { note: AmNote::NmClient { .. }, .. } => (Spot::Master(job()?), node()?, "start a task".into()),
        &Fact::Allocated { size, .. } | &Fact::Reserved { size, .. } => {
            let queue = world.job_status(world.job_of(record.app?)?)?.queue;
            (Spot::Queue(queue), node()?, units::memory(size.memory()))
        }
        _ => return None,
    };
    let container = match record.fact {
        Fact::Allocated { container, .. } | Fact::Reserved { container, .. } => Some(container),
        _ => None,
    };
    let colour = record.app.map(|app| Colour::of(world, app));
    Some(Travel { moment: logged.moment(), from, to, label, colour, container })
}

fn host_of_master(page: &Page, record: &Record) -> Option<Spot> {
    let world = page.world();
    let container = world.am_of(world.job_of(record.app?)?)?.container.as_ref()?;
    Some(Spot::Node(page.words().place(container.node).into()))
}
