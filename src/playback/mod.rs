//! A run as somebody watches it: one line at a time, by strides, playing, or back and forth.
//!
//! All that it offers to views is a function of its [`Cursor`], however the viewer got there. It does its work in
//! slices, so that whoever drives it can take further commands.

mod checkpoints;
mod cue;
mod focus;
mod goal;
mod history;
mod lines;
mod moment;
mod past;
mod play;
mod replay;
mod seek;
mod segments;
mod stride;
mod survey;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::Arc;

pub use cue::Cue;
pub use focus::{Lanes, OperateTab, Pane, Selection};
pub use history::Logged;
pub use lines::Lines;
pub use moment::{Mark, Moment, Position};
pub use play::Speed;
pub use stride::Stride;
pub use survey::{HORIZON, Survey};

use crate::config::Problems;
use crate::model::{Millis, Text};
use crate::scenario::{ActionKind, Plan};
use crate::sim::{Stop, World};
use crate::trace::Weight;
use goal::Goal;
use history::History;
use replay::Replay;
use segments::Segments;
use stride::{Aim, Wanted};

pub struct Playback {
    pub survey: Survey,
    pub speed: Speed,
    pub is_playing: bool,
    /// Why playing, or the search for a cue, stopped by itself.
    pub stopped: Option<Stop>,
    /// Whether the run's last move was a search for a cue.
    pub has_sought_cue: bool,
    /// The lines that playing stops to tell.
    pub told: Lines,
    /// The job whose earlier life the views want to show.
    pub followed_job: Option<Text>,
    /// The lines that have been played or stepped through since somebody last took them, if anybody listens.
    pub heard: Option<Vec<Logged>>,
    /// The world on screen. It may be ahead of `position` by the rest of one step.
    replay: Replay,
    position: Position,
    shown: Option<Position>,
    segments: Segments,
    history: History,
    /// How many lines the history had when it was last trimmed.
    trimmed_length: usize,
    goals: VecDeque<Goal>,
    /// Where the viewer was before each of her latest steps by one event.
    before_events: Vec<Cursor>,
    /// Real milliseconds for which the line on display is still to be left alone.
    hold: f64,
    /// Whether playing has stopped at the present stall already.
    knows_stalled: bool,
    last_look_for_stall: Millis,
}

/// How far the viewer has got, and the line at or before that which is on display.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cursor {
    pub position: Position,
    pub shown: Option<Position>,
}

impl Playback {
    /// On its way to where the ResourceManager is up and nothing has been submitted.
    pub fn new(plan: Arc<Plan>, speed: Speed) -> Self {
        Self {
            survey: Survey::new(plan.clone()),
            speed,
            is_playing: false,
            stopped: None,
            has_sought_cue: false,
            told: Lines::All,
            followed_job: None,
            heard: None,
            segments: Segments::of(&plan),
            replay: Replay::new(plan),
            position: Position::default(),
            shown: None,
            history: History::default(),
            trimmed_length: 0,
            goals: [Goal::Begin(Aim::Ready)].into(),
            before_events: Vec::new(),
            hold: 0.0,
            knows_stalled: false,
            last_look_for_stall: 0,
        }
    }

    /// A new run, for the same viewer.
    pub fn start_again(&mut self, plan: Arc<Plan>) {
        *self = Self { heard: self.heard.take(), ..Self::new(plan, self.speed) };
    }

    pub fn world(&self) -> &World {
        &self.replay.world
    }

    pub fn cursor(&self) -> Cursor {
        Cursor { position: self.position, shown: self.shown }
    }

    pub fn position(&self) -> Position {
        self.position
    }

    /// The position, as links write it.
    pub fn moment(&self) -> Moment {
        let Position { time, call, step, .. } = self.position;
        match self.history.get(self.position) {
            _ if !self.replay.is_watched() => Moment::end_of(time),
            Some(logged) => logged.moment(),
            None => Moment { time, mark: Mark::Step { call, step } },
        }
    }

    /// The line on display.
    pub fn shown(&self) -> Option<&Logged> {
        let shown = self.shown?;
        self.recent_lines(self.position).find(|logged| logged.position == shown)
    }

    /// Why there is nothing more to tell, if no line is on display for that reason.
    pub fn standstill(&self) -> Option<Stop> {
        let world = self.world();
        if self.is_playing || self.shown().is_some() || world.jobs.is_empty() {
            return None;
        }
        if world.has_ended() { Some(Stop::Ended) } else { world.has_stalled().then_some(Stop::Stalled) }
    }

    pub fn act(&mut self, kind: ActionKind) -> Result<(), Problems> {
        self.act_all(vec![kind])
    }

    /// Adds actions at the present moment. Whatever was known of the future no longer holds.
    pub fn act_all(&mut self, kinds: Vec<ActionKind>) -> Result<(), Problems> {
        let aim = match &kinds[..] {
            // Others may be due at the same instant, and go first.
            [ActionKind::Submit(spec)] if spec.at.0 == 0 => {
                Aim::Line(Wanted::Cue(Box::new(Cue { app: spec.names().next(), ..Cue::default() })))
            }
            // These are worth stepping through; the others are done for their effect.
            [ActionKind::Submit(_) | ActionKind::Move { .. } | ActionKind::Restart {}] => {
                Aim::Action { is_settled: false }
            }
            _ => Aim::Action { is_settled: true },
        };
        self.replay.world.act_all(kinds)?;
        let known = if self.replay.is_watched() { self.replay.position } else { Position::start_of(self.world().now) };
        self.history.forget_after(known);
        self.segments = Segments::of(&self.world().plan);
        self.survey = Survey::new(self.world().plan.clone());
        self.knows_stalled = false;
        self.goals.clear();
        if self.replay.is_watched() {
            self.goals.push_back(Goal::Begin(aim));
        } else if !self.is_playing {
            self.watch_again();
        }
        Ok(())
    }

    /// Whether it is on its way to somewhere that the viewer has asked for.
    pub fn is_travelling(&self) -> bool {
        !self.goals.is_empty()
    }

    /// Whether [`Self::work`] has anything to do.
    pub fn is_busy(&self) -> bool {
        self.is_playing || self.is_travelling() || self.survey.stop.is_none()
    }

    /// Works for as long as `has_time` allows. `elapsed` is the real time since the last slice, in milliseconds.
    pub fn work(&mut self, elapsed: f64, has_time: &dyn Fn() -> bool) {
        self.travel(has_time);
        if self.is_playing && !self.is_travelling() {
            self.play_on(elapsed, has_time);
        }
        self.survey.work(has_time);
    }

    /// Gives up all that was under way, for a jump.
    fn stop(&mut self) {
        self.goals.clear();
        self.before_events.clear();
        self.is_playing = false;
        self.stopped = None;
        self.knows_stalled = false;
    }

    /// Takes one step of the world, and shows nothing of it yet; returns the stride whose call the step made, if any.
    fn step(&mut self) -> Option<Stride> {
        self.trim_history();
        let stride = self.replay.step(&self.segments, &mut self.history);
        self.position = Position { line: 0, ..self.replay.position };
        stride
    }

    /// For when every line of the last step has been passed.
    fn wait_until(&mut self, time: Millis) {
        self.replay.wait_until(time, &mut self.history);
        self.position = self.replay.position;
    }

    /// Moves on to the next line of the last step, if there is one, and returns its position.
    fn pass_next_line(&mut self) -> Option<Position> {
        if self.position >= self.replay.position {
            return None;
        }
        self.position.line += 1;
        if let Some(heard) = &mut self.heard {
            heard.extend(self.history.get(self.position).cloned());
        }
        Some(self.position)
    }

    /// Among equals the later line is the outcome, except among routine lines, where the first names the caller.
    fn outweighs_shown(&self, position: Position) -> bool {
        let weight = |position| self.history.get(position).map(|logged| logged.record.weight);
        let shown = self.shown.and_then(weight);
        shown.is_none() || (weight(position) >= shown && weight(position) > Some(Weight::Routine))
    }
}
