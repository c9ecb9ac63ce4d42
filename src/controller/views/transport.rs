//! Play, pause, speed, what to run until, and the scrubber.

use serde::{Deserialize, Serialize};

use super::{Button, TimeAxis};
use crate::controller::Command;
use crate::controller::page::Page;
use crate::model::{Millis, units};
use crate::playback::{Cue, Lines, Moment, Selection, Speed, Stride};
use crate::sim::Stop;
use crate::trace::{FactKind, Machine};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TransportView {
    pub play: PlayButton,
    pub speed: Speed,
    pub cues: Vec<Button>,
    /// One step of the smallest kind that the picture on screen can show, forwards and back.
    pub event: Command,
    pub back: Command,
    pub now: Millis,
    /// What the scenario's clock shows, if it has one.
    pub time_of_day: Option<String>,
    /// The scrubber's range and its step.
    pub start: Millis,
    pub end: Millis,
    pub step: Millis,
    /// How far the rest of the run has been worked out, while that goes on.
    pub looking_ahead: Option<String>,
    pub can_stop_looking: bool,
}

/// What the main button would do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum PlayButton {
    Play,
    Replay,
    Pause,
    /// Gives up a long way to a moment or a cue.
    Stop,
}

pub fn transport(page: &Page) -> TransportView {
    let (playback, now) = (&page.playback, page.world().now);
    let survey = &playback.survey;
    let play = match playback.standstill() {
        _ if playback.is_playing => PlayButton::Pause,
        _ if playback.is_travelling() && playback.is_ready() => PlayButton::Stop,
        Some(Stop::Ended) => PlayButton::Replay,
        _ if page.is_at_end_of_range() => PlayButton::Replay,
        _ => PlayButton::Play,
    };
    // Round steps make for round moments; the last reaches past the end.
    let TimeAxis { start, end, clock } = page.time_axis(survey.world.now.max(now));
    let step = (end.min(survey.world.now).saturating_sub(start) / 1000).max(100).next_multiple_of(100);
    let is_looking_ahead = survey.stop.is_none() && survey.world.now > 0;
    let lines = page.lines();
    TransportView {
        play,
        speed: playback.speed,
        cues: cues(page),
        event: Command::Stride(if lines == Lines::All { Stride::Event } else { Stride::Next(lines) }),
        back: Command::StepBack(lines),
        now,
        time_of_day: clock.map(|_| page.time_of_day(now)),
        start,
        end: start + end.saturating_sub(start).next_multiple_of(step),
        step,
        looking_ahead: is_looking_ahead.then(|| units::duration(survey.world.now / 1000 * 1000)),
        // A lesson's goal is judged on the whole run.
        can_stop_looking: page.study.is_none(),
    }
}

fn cues(page: &Page) -> Vec<Button> {
    let changes = |machine| Cue { changes: Some(machine), ..Cue::default() };
    let (subject, app) = match &page.selection {
        Some(Selection::Job(name)) => (&**name, Some(name.to_string())),
        _ => ("an application", None),
    };
    let cues = [
        (format!("{subject} changes state"), Cue { app: app.clone(), ..changes(Machine::Application) }),
        (
            format!("{subject} gets a container"),
            Cue { app, becomes: Some("ALLOCATED".into()), ..changes(Machine::Container) },
        ),
        ("a node is reserved".into(), Cue { becomes: Some("RESERVED".into()), ..changes(Machine::Container) }),
        ("a container is preempted".into(), Cue { fact: Some(FactKind::PreemptionKilled), ..Cue::default() }),
        ("a node changes state".into(), changes(Machine::Node)),
        ("something goes wrong".into(), Cue { trouble: true, ..Cue::default() }),
    ];
    let survey = &page.playback.survey;
    let end = survey.is_whole().then(|| Button::new("the end", Command::Seek(Moment::end_of(survey.world.now))));
    cues.into_iter().map(|(label, cue)| Button::new(label, Command::RunUntil(Box::new(cue)))).chain(end).collect()
}
