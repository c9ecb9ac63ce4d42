//! Calls and events as a sequence diagram, with a lane for each class or thread that takes part.

use serde::{Deserialize, Serialize};

use super::log::{LogRow, lines, row};
use crate::controller::page::Page;
use crate::model::{MoveStep, Text, units};
use crate::playback::{Lanes, Logged, Moment, Selection};
use crate::rm::{Call, Reply};
use crate::sim::{AmNote, ThreadStep};
use crate::text::Words;
use crate::trace::{Fact, Part, Record, Thread, Weight};

/// Only the newest lines are drawn, and more on request.
const FIRST_ROWS: usize = 120;
const MORE_ROWS: usize = 300;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SequenceView {
    pub title: String,
    /// The applications that can be followed, each with whether it is.
    pub apps: Vec<(Text, bool)>,
    pub by: Lanes,
    /// Each with whether it is outside the ResourceManager.
    pub lanes: Vec<(String, bool)>,
    /// Oldest first.
    pub rows: Vec<SequenceRow>,
    /// How many rows to ask for in order to see earlier ones, if there are any.
    pub more_rows: Option<usize>,
    /// Where to go for the lines that are too old to be at hand, and what to say of them.
    pub gap: Option<(Moment, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SequenceRow {
    /// These two are places among the lanes.
    pub from: usize,
    pub to: usize,
    pub label: String,
    /// Whether it has waited in a dispatcher.
    pub is_event: bool,
    pub line: LogRow,
}

#[derive(Clone)]
struct Arrow<'a> {
    logged: &'a Logged,
    /// Among the arrows of its line.
    number: usize,
    ends: [Lane; 2],
    label: String,
    is_event: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Lane {
    Part(Part),
    Thread(Thread),
}

impl Lane {
    fn is_outside(self) -> bool {
        match self {
            Self::Part(part) => part < Part::AdminService,
            Self::Thread(thread) => thread.is_masters(),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Part(Part::Users | Part::Master | Part::Clock) | Self::Thread(Thread::Outside) => self.title(),
            Self::Part(part) => part.about().class,
            Self::Thread(thread) => thread.name(),
        }
    }

    fn title(self) -> &'static str {
        if let Self::Part(part) = self { part.about().title } else { "Others" }
    }
}

pub fn sequence(page: &Page) -> SequenceView {
    let (end, most) = (page.log_end().0, page.log_rows.max(FIRST_ROWS));
    let all = lines(page, page.selection.as_ref(), page.filter.least.min(Weight::Detail));
    // A forwarded event is drawn once, when it reaches the scheduler.
    let is_drawn = |logged: &&Logged| {
        !matches!(logged.record.fact, Fact::EventForwarded(_)) || page.playback.cursor().shown == Some(logged.position)
    };
    let (from, chosen) = page.figure().map_or((0, &[][..]), |figure| (figure.from.unwrap_or(0), &figure.lanes));
    let is_chosen = |Arrow { logged, ends, .. }: &Arrow| {
        // Within one lane a bare figure shows only changes of state.
        (ends[0] != ends[1] || logged.record.change.is_some() || page.controls().is_none())
            && (chosen.is_empty() || ends.iter().all(|lane| matches!(lane, Lane::Part(part) if chosen.contains(part))))
    };
    let in_range = all.take_while(|logged| logged.position.time >= from).filter(is_drawn);
    let mut drawn: Vec<_> = in_range.flat_map(|logged| arrows(page, logged)).filter(is_chosen).take(most).collect();
    drawn.reverse();
    let mut lanes: Vec<Lane> = Vec::new();
    for lane in chosen.iter().map(|&part| Lane::Part(part)).chain(drawn.iter().flat_map(|arrow| arrow.ends)) {
        if !lanes.contains(&lane) {
            lanes.push(lane);
        }
    }
    // Parts stand in the order of the map, or of the author's list, and threads in the order in which they first work.
    if chosen.is_empty() {
        lanes.sort_by_key(|&lane| (!lane.is_outside(), if let Lane::Part(part) = lane { Ok(part) } else { Err(()) }));
    }
    let place = |lane| lanes.iter().position(|&known| known == lane).unwrap_or(0);
    let rows = drawn.iter().map(|arrow| SequenceRow {
        from: place(arrow.ends[0]),
        to: place(arrow.ends[1]),
        label: arrow.label.clone(),
        is_event: arrow.is_event,
        line: LogRow { number: arrow.number, ..row(page, arrow.logged) },
    });
    let gap = page.playback.recent_since(end).filter(|&since| since > from).map(|since| {
        (Moment::end_of(since), format!("Some lines before {} are left out. Go there", units::clock(since)))
    });
    SequenceView {
        title: match &page.selection {
            Some(selection) => format!("Calls and events of {}", subject_of(selection)),
            None => "All calls and events".into(),
        },
        apps: super::apps::to_follow(page),
        by: page.lanes,
        rows: rows.collect(),
        lanes: lanes.iter().map(|lane| (lane.name().into(), lane.is_outside())).collect(),
        more_rows: (drawn.len() == most).then_some(most + MORE_ROWS),
        gap: gap.filter(|_| drawn.len() < most),
    }
}

fn subject_of(selection: &Selection) -> String {
    match selection {
        Selection::Job(name) | Selection::Node(name) | Selection::Queue(name) => name.to_string(),
        Selection::Container(id) => format!("container {id}"),
        Selection::Part(part) => format!("the {}", part.about().title),
    }
}

/// Newest first. A submission has two: `ClientRMService` hands it straight on to `RMAppManager`.
fn arrows<'a>(page: &Page, logged: &'a Logged) -> impl Iterator<Item = Arrow<'a>> + use<'a> {
    let record = &logged.record;
    let is_event = is_event(record) || handed_to(record).is_some();
    let own = Arrow { logged, number: 0, ends: ends(page, logged), label: label(record), is_event };
    let is_submission = matches!(record.fact, Fact::Call(Call::Submit(_))) && page.lanes == Lanes::Class;
    let onward =
        is_submission.then(|| Arrow { number: 1, ends: [record.to, Part::AppManager].map(Lane::Part), ..own.clone() });
    onward.into_iter().chain([own])
}

/// The sender's lane and the receiver's.
fn ends(page: &Page, logged: &Logged) -> [Lane; 2] {
    let record = &logged.record;
    let parts = match record.fact {
        // The service's last check is where it hands the move on. 2.6 posts an event, which is a line of its own.
        Fact::Move(_, MoveStep::Checked { .. }) if !is_of_2_6(record) => [record.to, Part::AppManager],
        Fact::Move(_, MoveStep::Checked { .. }) => [record.to; 2],
        _ => [record.sender().unwrap_or(record.to), record.to],
    };
    if page.lanes == Lanes::Class {
        return parts.map(Lane::Part);
    }
    if let Some(receiver) = handed_to(record) {
        return [record.thread, receiver].map(Lane::Thread);
    }
    let is_allocate = matches!(record.fact, Fact::Call(Call::Allocate(_)) | Fact::Reply(Reply::Allocated(_)));
    let thread_of = |part: Part, thread: Thread| match part {
        Part::Master if thread.is_masters() => Lane::Thread(thread),
        Part::Master if is_allocate => Lane::Thread(Thread::AmHeartbeat),
        Part::Master if thread == Thread::MasterCalls => Lane::Thread(Thread::AmMain),
        _ if part < Part::AdminService => Lane::Part(part),
        _ => Lane::Thread(thread),
    };
    // An event was posted by the thread that last ran the sender's code. Anything else is a call within one thread.
    let is_event = is_event(record);
    let mut earlier = page.playback.lines_of_call(logged).rev().filter(|other| other.position < logged.position);
    let poster = earlier.find(|other| is_event && other.record.to == parts[0]);
    let poster = poster.or_else(|| page.playback.lines_of_call(logged).next().filter(|_| is_event)).unwrap_or(logged);
    [thread_of(parts[0], poster.record.thread), thread_of(parts[1], record.thread)]
}

fn is_event(record: &Record) -> bool {
    record.from.is_some_and(|from| from.lane().is_some())
}

/// The master's thread that this step leaves work for.
fn handed_to(record: &Record) -> Option<Thread> {
    let Fact::Master { note: AmNote::Thread(step), .. } = record.fact else { return None };
    match step {
        ThreadStep::ResponseQueued => Some(Thread::AmCallback),
        ThreadStep::LaunchThreadStarted(_) => Some(Thread::AmLaunch),
        ThreadStep::EventQueued(..) => Some(Thread::NmClientDispatcher),
        ThreadStep::EventTaken(..) => Some(Thread::NmClientPool),
        _ => None,
    }
}

fn is_of_2_6(record: &Record) -> bool {
    record.frames.iter().any(|frame| frame.is_of_2_6())
}

/// A call or an event by its name, and any other step by the method that takes it.
fn label(record: &Record) -> String {
    let name = Words::label(&record.fact);
    match (&record.fact, record.change) {
        (_, Some(change)) => format!("{name} → {}", change.to),
        (Fact::Move(_, MoveStep::Checked { .. }), _) if !is_of_2_6(record) => "moveApplicationAcrossQueue".into(),
        _ if is_event(record) => name.into(),
        (
            Fact::Call(_)
            | Fact::Reply(_)
            | Fact::Master { .. }
            | Fact::Exception(_)
            | Fact::Allocated { .. }
            | Fact::Blocked { .. },
            _,
        ) => name.into(),
        _ => record.frames.last().and_then(|frame| frame.name().rsplit('.').next()).unwrap_or(name).into(),
    }
}
